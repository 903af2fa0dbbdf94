//! Every engine against the reference, on every platform that this CPU runs.

mod depths;
pub mod replay;

use fastrand::Rng;

use super::*;
use crate::base::budget::Budget;
use crate::base::values::Values;
use crate::game::Game;
use crate::generator::vector::Platform;

/// Methods change at tiny sizes, unless the history is as long as in real runs.
pub fn setup(platform: Platform, threads: usize, least_held: u64) -> Setup {
    let tuning = Tuning {
        platform,
        by_definition: false,
        least_held,
        tiny_thresholds: least_held < 1 << 20,
        methods: Default::default(),
    };
    Setup { budget: Budget::new(threads, 1 << 30), tuning }
}

pub fn game(notation: &str) -> Game {
    notation.parse().unwrap()
}

pub fn random_code(rng: &mut Rng, digits: &str, len: usize) -> String {
    let digits: Vec<&str> = digits.split(' ').collect();
    let body: String = (0..len).map(|_| digits[rng.usize(..digits.len())]).collect();
    format!("{}.{body}", ["0", "0", "4"][rng.usize(..3)])
}

pub const OCTAL: &str = "0 1 2 3 4 5 6 7";

pub fn random_set(rng: &mut Rng) -> String {
    let (largest, widest) =
        ([12, 70, 300, 9000, 40_000][rng.usize(..5)], [0, 0, 0, 3, 200][rng.usize(..5)]);
    let count = [2, 5, 12, 60][rng.usize(..4)];
    let item = |_| {
        let first = rng.u64(1..=largest);
        format!("{first}..{}", first + rng.u64(..=widest))
    };
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

/// Computes `len` values in steps that end at and around the kernels' boundaries.
pub fn compute(computation: &mut Computation, len: u64, rng: &mut Rng) -> Vec<u64> {
    let mut values = Vec::new();
    while computation.len() < len {
        let start = computation.len();
        let step = [1, 64, 1024, 8192, 65_536, len][rng.usize(..6)] + rng.u64(..3);
        computation.advance(len.min(start + (step - 1).max(1))).unwrap();
        values.extend(computation.history.latest(computation.len() - start).iter());
    }
    values
}

pub fn by_definition(game: &Game, len: u64) -> Vec<u64> {
    let mut setup = setup(Platform::portable(), 1, 1 << 20);
    setup.tuning.by_definition = true;
    compute(&mut Computation::new(game, Quantity::Values, &setup), len, &mut Rng::with_seed(0))
}

/// The value of `heap` by the definition, given those of smaller heaps.
pub fn value_from(game: &Game, heap: u64, value_of: impl Fn(u64) -> u64) -> u64 {
    let value_of = |part| std::ops::ControlFlow::<(), _>::Continue(value_of(part));
    let value =
        value_by_definition(&mut game.moves(heap), heap, &Budget::new(1, 1 << 30), value_of);
    value.unwrap().continue_value().unwrap()
}

pub fn assert_same(got: &[u64], expected: &[u64], context: &str) {
    assert_eq!(got.len(), expected.len(), "{context}");
    assert_eq!(
        got.iter().zip(expected).position(|(a, b)| a != b),
        None,
        "first wrong heap of {context}"
    );
}

/// What a checkpoint of `computation` gives back.
fn saved_and_restored(computation: &Computation) -> Computation {
    computation.restored(computation.saved()).expect("a checkpoint's own parts fit together")
}

/// Does one of the things that a driver may do between two steps, or nothing.
fn disturb(computation: &mut Computation, expected: &[u64], rng: &mut Rng) -> &'static str {
    match rng.u8(..5) {
        0 => {
            *computation = saved_and_restored(computation);
            "restored"
        }
        1 => {
            computation.setup.budget.threads += 2;
            "given more threads"
        }
        2 => {
            let stored: Values =
                expected[computation.len() as usize..].iter().copied().take(70).collect();
            computation.adopt(stored.as_slice()).unwrap();
            "given stored values"
        }
        3 => {
            computation.free_working_space();
            "freed of its working space"
        }
        _ => "left alone",
    }
}

/// Checks a game with `method` forced, and with it turned off.
pub fn check_method(notation: &str, method: Method, len: u64, rng: &mut Rng) {
    let game = game(notation);
    let expected = by_definition(&game, len);
    for switch in [method::Methods::force, method::Methods::turn_off] {
        let mut setup = setup(Platform::fastest(), rng.usize(1..3), 1 << 20);
        switch(&mut setup.tuning.methods, method);
        let values = compute(&mut Computation::new(&game, Quantity::Values, &setup), len, rng);
        assert_same(&values, &expected, &format!("{notation} with {setup:?}"));
    }
}

#[test]
fn the_methods_for_two_way_splits_match_the_reference_when_forced_and_when_turned_off() {
    let mut rng = Rng::with_seed(21);
    check_method("0.354", Method::Sparse, 8000, &mut rng);
    check_method("0.354", Method::ByteTaps, 8000, &mut rng);
    check_method("0.004", Method::Screen, 8000, &mut rng);
}

/// Checks adopting, computing, restoring and replaying, with a history so short that most values
/// are dropped.
pub fn check_against(game: &Game, quantity: Quantity, expected: &[u64], rng: &mut Rng) {
    let len = expected.len() as u64;
    for platform in Platform::all() {
        let setup = setup(
            platform,
            [1, 1, 2, 5, 64][rng.usize(..5)],
            [1 << 10, 1 << 12, 1 << 20][rng.usize(..3)],
        );
        let context = format!("{game} with {setup:?}");
        let mut computation = Computation::new(game, quantity, &setup);
        let stored: Values =
            expected.iter().copied().take(rng.usize(..2) * rng.usize(..expected.len())).collect();
        while computation.len() < stored.len() as u64 {
            computation
                .adopt(stored.as_slice().skip(computation.len() as usize).take(rng.u64(1..3000)))
                .unwrap();
        }
        let pause = rng.usize(stored.len()..expected.len());
        assert_same(
            &compute(&mut computation, pause as u64, rng),
            &expected[stored.len()..pause],
            &context,
        );
        let context =
            format!("{context}, {} at heap {pause}", disturb(&mut computation, expected, rng));
        let rest = &expected[computation.len() as usize..];
        assert_same(&compute(&mut computation, len, rng), rest, &context);
        let from = rng.u64(..len);
        let replayed = Cursor::default().collect(&computation, from..len).unwrap();
        assert_same(
            &replayed.as_slice().iter().collect::<Vec<_>>(),
            &expected[from as usize..],
            &context,
        );
    }
}

/// Holds whichever engine [`choose`] gives the game against the reference. Fewer than 5000 heaps
/// are seldom trimmed.
pub fn check(notation: &str, len: u64, rng: &mut Rng) {
    let game = game(notation);
    check_against(&game, Quantity::Values, &by_definition(&game, len), rng);
}

#[test]
fn octal_codes_match_the_reference() {
    let mut rng = Rng::with_seed(1);
    for round in 0..90 {
        let notation = random_code(&mut rng, OCTAL, [2, 3, 3, 4, 5, 7][round % 6]);
        check(&notation, rng.u64(1..6000), &mut rng);
    }
    for notation in
        ["0.454", "0.106", "0.104", "0.167", "0.161", "4.404", "0.356", "0.6", "0.004", "0.127"]
    {
        check(notation, 14_000, &mut rng);
    }
}

#[test]
fn long_codes_and_large_values_match_the_reference() {
    let mut rng = Rng::with_seed(2);
    for len in [20, 41, 70, 150] {
        check(&random_code(&mut rng, OCTAL, len), 1200, &mut rng);
        check(&random_code(&mut rng, "0 0 0 0 0 0 0 0 1 2 3 3 3 3 3 3 6", len), 2500, &mut rng);
    }
    check(&format!("4.{}", "3".repeat(4500)), 5000, &mut rng);
}

#[test]
fn splitting_games_outgrow_sixteen_bits() {
    // Up to its length this is Lasker's Nim, whose values swap heaps 4k + 3 and 4k + 4.
    let game = game(&format!("4.{}", "3".repeat(65_600)));
    let setup = setup(Platform::fastest(), 1, 1 << 20);
    let mut computation = Computation::new(&game, Quantity::Values, &setup);
    let lasker: Values =
        (0..65_530u64).map(|n| [n.saturating_sub(1), n, n, n + 1][n as usize % 4]).collect();
    while computation.len() < 65_530 {
        computation.adopt(lasker.as_slice().skip(computation.len() as usize)).unwrap();
    }
    compute(&mut computation, 65_640, &mut Rng::with_seed(0));
    let values = computation.history.tail();
    for heap in 65_530..65_640 {
        assert_eq!(
            value_from(&game, heap, |part| values.get(part as usize)),
            values.get(heap as usize)
        );
    }
    assert!(values.max() > 65_536);
}

#[test]
fn unequal_parts_and_whole_takes_match_the_reference() {
    let mut rng = Rng::with_seed(3);
    for notation in ["grundy", "0.6[1]", "4!.0[1]", "0.6!", "0.16!7", "0.4!54!"] {
        check(notation, 9000, &mut rng);
    }
    for round in 0..40 {
        let code = random_code(&mut rng, "0 1 2 3 4 4! 5! 6 6! 7!", 1 + round % 4);
        check(&format!("{code}{}", ["", "[1]"][round % 2]), 2500, &mut rng);
    }
}

#[test]
fn hexadecimal_and_repeating_codes_match_the_reference() {
    let mut rng = Rng::with_seed(4);
    let digits = "0 0 1 2 3 3 4 5 6 7 7! 8 8! 9 A B! C C! D E F F!";
    for round in 0..120 {
        let code = random_code(&mut rng, digits, round % 4).replacen(
            "4.",
            ["4.", "8.", "C!.", "4!."][rng.usize(..4)],
            1,
        );
        let block =
            &random_code(&mut rng, if round % 2 == 0 { digits } else { "0 1 2 3" }, 1 + round % 3)
                [2..];
        check(
            &if round % 5 < 2 { format!("{code}{block}") } else { format!("{code}[{block}]") },
            130,
            &mut rng,
        );
    }
    ["0.F6", "0.FF", "0.9C!", "lasker", "0.[37]"]
        .into_iter()
        .for_each(|notation| check(notation, 400, &mut rng));
}

#[test]
fn subtraction_games_match_the_reference() {
    let mut rng = Rng::with_seed(5);
    let mut notations: Vec<_> = (0..50).map(|_| format!("sub:{}", random_set(&mut rng))).collect();
    let named = [
        "squares",
        "cubes",
        "primes",
        "fibonacci",
        "triangular",
        "factorials",
        "powers:3",
        "2,7..300,squares,primes",
    ];
    notations.extend(named.map(|set| format!("sub:{set}")));
    notations.push(format!(
        "sub:{}",
        (0..3000).map(|_| rng.u64(1..9000).to_string()).collect::<Vec<_>>().join(",")
    ));
    for notation in notations {
        let game = game(&notation);
        let moves: u64 = game.takes(60_000).iter().map(|run| run.len()).sum();
        let mut expected = by_definition(&game, if moves < 400 { 60_000 } else { 15_000 });
        check_against(&game, Quantity::Values, &expected, &mut rng);
        expected.iter_mut().for_each(|value| *value = (*value).min(1));
        check_against(&game, Quantity::Outcomes, &expected, &mut rng);
    }
}

#[test]
fn other_games_without_splits_match_the_reference() {
    let mut rng = Rng::with_seed(6);
    for len in 1..25 {
        check(&format!("0.{}", &random_code(&mut rng, "0 1 2 3", len * len)[2..]), 6000, &mut rng);
        check(&format!("allbut:{}", random_set(&mut rng)), 2500, &mut rng);
    }
    ["nim", "0.0", "0.303[3]", "0.[03]", "0.3[033]"]
        .into_iter()
        .for_each(|notation| check(notation, 5000, &mut rng));
}

/// Too long for the reference, so checked against the definition at the rare heaps and at random
/// ones.
#[test]
fn late_rare_heaps_are_found_in_a_trimmed_history() {
    let mut rng = Rng::with_seed(7);
    for (notation, len) in [("0.5253", 1_500_000), ("0.3144", 500_000), ("0.376", 1_200_000)] {
        let game = game(notation);
        let mut whole =
            Computation::new(&game, Quantity::Values, &setup(Platform::fastest(), 1, 1 << 22));
        let values = compute(&mut whole, len, &mut rng);
        let mask = whole.snapshot().unwrap().mask;
        let late: Vec<u64> =
            (len / 8..len).filter(|&heap| !mask.is_common(heap, values[heap as usize])).collect();
        assert!(!late.is_empty(), "{notation}");
        for heap in late.iter().rev().take(5).copied().chain((0..20).map(|_| rng.u64(..len))) {
            assert_eq!(
                value_from(&game, heap, |part| values[part as usize]),
                values[heap as usize]
            );
        }
        check_against(&game, Quantity::Values, &values, &mut rng);
    }
}

#[test]
fn a_witness_beyond_memory_stops_the_run() {
    let mut tight = setup(Platform::fastest(), 1, 1 << 12);
    tight.budget.memory = 400_000;
    let game = game("0.376");
    let mut computation = Computation::new(&game, Quantity::Values, &tight);
    let error = std::iter::repeat_with(|| computation.advance(2_000_000)).find_map(Result::err);
    assert!(
        matches!(error, Some(crate::Error::Memory { needed, .. }) if needed > tight.budget.memory),
        "{error:?}"
    );
    let mut roomy =
        Computation::new(&game, Quantity::Values, &setup(Platform::fastest(), 1, 1 << 22));
    let expected = compute(&mut roomy, computation.len(), &mut Rng::with_seed(0));
    assert!(
        computation
            .history
            .tail()
            .iter()
            .eq(expected[computation.history.tail_start() as usize..].iter().copied())
    );
}

#[test]
fn adopted_rare_heaps_count_against_the_memory() {
    let game = game("0.007");
    let stored: Values = by_definition(&game, 6000).into_iter().collect();
    let adopt_all = |memory: u64| {
        let setup = Setup::new(Platform::fastest(), Budget::new(1, memory));
        let mut computation = Computation::new(&game, Quantity::Values, &setup);
        while computation.len() < 6000 {
            computation.adopt(stored.as_slice().skip(computation.len() as usize))?;
        }
        Ok(())
    };
    adopt_all(1 << 20).unwrap();
    assert!(matches!(adopt_all(1 << 16), Err(crate::Error::Memory { purpose, .. })
            if purpose.contains("rare heaps")));
}
