//! The engine against the reference, with every change of method at tiny sizes and at the usual
//! ones.

use fastrand::Rng;

use super::General;
use super::kernel::{PairMarker, PairValues, WORD_VALUES};
use super::new_pairs::NewPairs;
use crate::base::values::Values;
use crate::game::Game;
use crate::generator::engine::tests::{
    assert_same, by_definition, check_method, game, random_code, setup,
};
use crate::generator::engine::{Engine, History, Method, Setup};
use crate::generator::vector::Platform;

const ANY_DIGIT: &str = "0 0 0 1 2 3 4 4! 5 6 7 7! 8 8! 9 9! A B! C C! D E F F!";
const TWO_WAY_DIGIT: &str = "0 0 1 2 3 4 4! 5 6 6! 7";
const USUAL: u64 = 1 << 20;
const TINY: u64 = 1 << 10;

/// Runs the engine in uneven steps. Between them it adopts stretches of `stored`, as far as that
/// goes.
fn run(
    game: &Game,
    len: u64,
    stored: &[u64],
    setup: &Setup,
    rng: &mut Rng,
) -> crate::base::error::Result<Vec<u64>> {
    let mut engine = General::new(game.code().unwrap());
    let mut history = History::new(setup);
    let (threads, mut setup) = (setup.budget.threads, setup.clone());
    setup.budget.goal = if rng.bool() { len } else { u64::MAX };
    while history.len() < len {
        // A block that looked ahead may be followed by one that does not.
        setup.budget.threads = if rng.u8(..8) == 0 { 1 } else { threads };
        let until = len.min(history.len() + [1, 63, 64, 65, 300, len][rng.usize(..6)]);
        match stored.get(history.len() as usize..until as usize).filter(|_| rng.bool()) {
            Some(stretch) => {
                history.extend(stretch.iter().copied().collect::<Values>().as_slice())?
            }
            None => drop(engine.step(&mut history, &setup, until)?),
        }
        assert!(history.len() <= until);
    }
    Ok(history.tail().iter().collect())
}

fn check_against(game: &Game, expected: &[u64], rng: &mut Rng) {
    let len = expected.len();
    for platform in Platform::all() {
        for (least_held, stored) in [(USUAL, 0), (TINY, 0), (TINY, len)] {
            let setup = setup(platform, [1, 1, 2, 5, 64][rng.usize(..5)], least_held);
            let values = run(game, len as u64, &expected[..stored], &setup, rng).unwrap();
            assert_same(&values, expected, &format!("{game} with {stored} stored and {setup:?}"));
        }
    }
}

fn check(notation: &str, len: u64, rng: &mut Rng) {
    let game = game(notation);
    check_against(&game, &by_definition(&game, len), rng);
}

fn random_repeating_code(
    rng: &mut Rng,
    digits: &str,
    prefix_len: usize,
    block_len: usize,
) -> String {
    format!(
        "{}[{}]",
        random_code(rng, digits, prefix_len),
        &random_code(rng, digits, block_len)[2..]
    )
}

#[test]
fn three_way_codes_match_the_reference() {
    let mut rng = Rng::with_seed(1);
    for round in 0..60 {
        let first = ["0", "0", "4", "8", "8!", "C!"][rng.usize(..6)];
        let code = random_code(&mut rng, ANY_DIGIT, 1 + round % 5);
        check(&format!("{first}{}8{}", &code[1..], ["", "!"][round % 2]), 330, &mut rng);
    }
    // Steady growth, small values among large ones, scattered gaps, and only small values.
    for notation in ["0.F6", "0.8", "0.205200C", "0.9", "0.9C!", "0.8!", "0.F!", "0.B"] {
        check(notation, 1100, &mut rng);
    }
}

#[test]
fn repeating_three_way_codes_match_the_reference() {
    let mut rng = Rng::with_seed(2);
    for round in 0..24 {
        check(&random_repeating_code(&mut rng, ANY_DIGIT, round % 3, 1 + round % 4), 200, &mut rng);
    }
    ["0.[8]", "0.[08!]", "0.8[3]"].into_iter().for_each(|notation| check(notation, 270, &mut rng));
}

#[test]
fn repeating_codes_with_fewer_parts_match_the_reference() {
    let mut rng = Rng::with_seed(3);
    for round in 0..30 {
        check(
            &random_repeating_code(&mut rng, TWO_WAY_DIGIT, round % 4, 1 + round % 5),
            450,
            &mut rng,
        );
        check(
            &random_repeating_code(&mut rng, "0 1 2 3", round % 4, 1 + round % 5),
            1000,
            &mut rng,
        );
    }
    ["lasker", "0.[37]", "0.[6]", "0.[4!]"]
        .into_iter()
        .for_each(|notation| check(notation, 700, &mut rng));
}

#[test]
fn repeating_subtraction_codes_match_the_reference() {
    let mut rng = Rng::with_seed(3);
    for round in 0..30 {
        let mut digits =
            |len: usize| (0..len).map(|_| ['0', '3'][rng.usize(..2)]).collect::<String>();
        let notation = format!(
            "0.{}[{}]",
            digits([0, 1, 5, 70][round % 4]),
            digits([2, 3, 4, 7, 90][round % 5])
        );
        check(&notation, 1500, &mut rng);
    }
    check("0.[033]", 9000, &mut rng);
}

#[test]
fn the_shortcuts_change_no_value() {
    let mut rng = Rng::with_seed(8);
    check_method("0.01D", Method::FirstGaps, 600, &mut rng);
    check_method("0.[37]", Method::ClosedBands, 600, &mut rng);
}

#[test]
fn codes_longer_than_a_block_match_the_reference() {
    let mut rng = Rng::with_seed(4);
    let seldom = format!("{}1 2 3 4 6! 8 8!", "0 ".repeat(60));
    for len in [63, 64, 65, 150] {
        check(&random_code(&mut rng, &seldom, len), 400, &mut rng);
        check(&random_repeating_code(&mut rng, &seldom, len, 200 - len), 300, &mut rng);
        check(&random_code(&mut rng, TWO_WAY_DIGIT, len), 900, &mut rng);
    }
}

/// Such codes come here when their values outgrow 16 bits.
#[test]
fn octal_codes_match_the_reference() {
    let mut rng = Rng::with_seed(5);
    for round in 0..20 {
        check(&format!("{}4", random_code(&mut rng, TWO_WAY_DIGIT, round % 5)), 2000, &mut rng);
    }
}

#[test]
fn pairs_are_counted_at_every_width() {
    let mut rng = Rng::with_seed(6);
    let mut marker = PairMarker::default();
    for round in 0..400 {
        let limit = [2, 16, 64, 256, 4096, 1 << 17][round % 6];
        let len = rng.usize(..700);
        let parts: Values = (0..2 * len).map(|_| rng.u64(..limit as u64) >> rng.u32(..4)).collect();
        let small = parts.as_slice().take(len as u64);
        let large = parts.as_slice().skip(len);
        let mut counts = vec![0; limit.max(WORD_VALUES)];
        small.iter().zip(large.iter().rev()).for_each(|(a, b)| counts[(a ^ b) as usize] += 1);

        let least = rng.usize(..2) * rng.usize(..limit) / WORD_VALUES * WORD_VALUES;
        let counts_twice = rng.bool();
        let set = |times: usize| -> Vec<u64> {
            let word = |counts: &[usize]| {
                counts.iter().rev().fold(0, |word, &count| word << 1 | u64::from(count >= times))
            };
            counts[least..].chunks(WORD_VALUES).map(word).collect()
        };
        let expected = [set(1), if counts_twice { set(2) } else { Vec::new() }];
        for platform in Platform::all() {
            let mut found = PairValues::default();
            marker.prepare(least..limit, counts_twice);
            marker.find(platform, small, large, &mut found);
            assert_eq!([found.once, found.twice], expected, "round {round} on {platform:?}");
        }
        let (mut found, cut) = (PairValues::default(), rng.usize(..=len));
        for (small, large) in [(0..cut, len - cut..len), (cut..len, 0..len - cut)]
            .map(|(a, b)| (small.range(a), large.range(b)))
        {
            found.add_singly(small, large, least..limit, counts_twice);
        }
        assert_eq!([found.once, found.twice], expected, "round {round}, singly");
    }
}

/// A game's values seldom show a lost pair, since others give the same options.
#[test]
fn looking_ahead_changes_no_pair() {
    let mut rng = Rng::with_seed(9);
    let setup = setup(Platform::fastest(), 3, TINY);
    let known: Values = (0..1500).map(|_| rng.u64(..1000)).collect();
    let [mut plain, mut eager] = [(); 2].map(|()| NewPairs::new(true));
    for block in [128..256, 256..384, 384..576, 576..640, 640..832, 832..1024] {
        for pairs in [&mut plain, &mut eager] {
            pairs.find(known.as_slice(), block.clone(), 0..1024, &setup);
        }
        for (plain, eager) in plain.by_total.iter().zip(&eager.by_total) {
            assert!(plain.once == eager.once && plain.twice == eager.twice, "in {block:?}");
        }
        eager.look_ahead(known.as_slice(), 1024, &setup);
    }
}

#[test]
fn a_run_stops_at_its_memory_and_can_go_on_with_more() {
    let game = game("0.F6");
    let roomy = setup(Platform::fastest(), 1, USUAL);
    let mut tight = roomy.clone();
    tight.budget.memory = 1 << 20;
    let mut engine = General::new(game.code().unwrap());
    let mut history = History::new(&roomy);
    let error = (0..100).find_map(|_| engine.step(&mut history, &tight, 4000).err());
    assert!(matches!(error, Some(crate::Error::Memory { .. })), "{error:?}");
    assert!(history.len() > 1000);

    while history.len() < 4000 {
        engine.step(&mut history, &roomy, 4000).unwrap();
    }
    let expected = run(&game, 4000, &[], &roomy, &mut Rng::with_seed(7)).unwrap();
    assert_same(&history.tail().iter().collect::<Vec<_>>(), &expected, "0.F6");
}
