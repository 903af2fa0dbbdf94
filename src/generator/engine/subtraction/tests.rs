//! Each method against the reference, on every platform that this CPU runs.

use fastrand::Rng;

use super::kernel::SIEVE_BATCH_HEAPS;
use super::present::Present;
use super::sieve::cost::{self, SieveChoice};
use super::sieve::extent::SieveExtent;
use super::*;
use crate::Error;
use crate::base::budget::Budget;
use crate::base::values::Values;
use crate::generator::engine::Computation;
use crate::generator::engine::tests::{
    assert_same, by_definition, check_against, check_method, compute, game, setup,
};
use crate::generator::vector::Platform;

fn set_of(moves: impl Iterator<Item = u64>) -> String {
    format!("sub:{}", moves.map(|taken| taken.to_string()).collect::<Vec<_>>().join(","))
}

fn random_moves(rng: &mut Rng, count: usize, largest: u64) -> String {
    set_of((0..count).map(|_| rng.u64(1..=largest)))
}

fn as_outcomes(values: &[u64]) -> Vec<u64> {
    values.iter().map(|&value| value.min(1)).collect()
}

fn history_of(values: &[u64], setup: &Setup) -> History {
    let mut history = History::new(setup);
    history.extend(values.iter().copied().collect::<Values>().as_slice()).unwrap();
    history
}

/// Runs a sieve from a random heap, with a modulus and a memory that no cost model chose.
fn check_sieve(
    game: &Game,
    quantity: Quantity,
    expected: &[u64],
    platform: Platform,
    rng: &mut Rng,
) {
    let len = expected.len() as u64;
    let setup = setup(platform, [1, 2, 3, 7, 64][rng.usize(..5)], 1 << 12);
    let start = rng.usize(1..expected.len() / 2);
    let mut history = history_of(&expected[..start], &setup);
    let mut runs = game.takes(len);
    let longest = runs.last().unwrap().last as usize;
    // No heap has this move, but cut to 32 bits it would be a short one.
    runs.push(Run::single((1 << 32) + 11));
    let moduli = [1, 1, 2, 2, 3, 4, 5, 6, 7, 30];
    let mut modulus = moduli[rng.usize(..10)];
    let (mut spent, mut choices) = (None, Vec::new());
    // Each sieve is offered the lists of the last, which mostly fit.
    while history.len() < len {
        let done = history.len() as usize;
        modulus = if rng.u8(..5) == 0 { moduli[rng.usize(..10)] } else { modulus };
        let new = rng.usize(1..8) * modulus * SIEVE_BATCH_HEAPS - usize::from(rng.u8(..5) == 0);
        let extent = SieveExtent {
            past: if rng.bool() { done } else { done.min(longest) },
            new: new.min(expected.len() - done),
        };
        let spare_bytes = [0, 1 << 16, 1 << 30, 1 << 30][rng.usize(..4)];
        let choice = SieveChoice { modulus, extent, spare_bytes, cycles_per_heap: 0.0 };
        let horizon = (done + extent.new) as u64;
        let mut sieve = Sieve::new(&runs, quantity, &choice, spent, &history, &setup).unwrap();
        while history.len() < horizon {
            let until = horizon.min(history.len() + [1, 5000, len][rng.usize(..3)]);
            sieve.extend(&mut history, &setup, until).unwrap();
            assert!(history.len() <= until);
        }
        spent = Some(sieve);
        choices.push(choice);
    }
    let context = format!("{:.40} from {start} with {choices:?} and {setup:?}", game.to_string());
    assert_same(&history.tail().iter().collect::<Vec<_>>(), expected, &context);
}

#[test]
fn the_sieve_matches_the_reference_with_any_modulus() {
    let mut rng = Rng::with_seed(1);
    let odd_moves = set_of((0..900).map(|_| rng.u64(..30_000) | 1));
    let cases = [
        ("sub:squares".into(), 120_000),
        ("sub:cubes".into(), 200_000),
        ("sub:primes".into(), 50_000),
        ("sub:primes,squares".into(), 40_000),
        ("sub:3,5,4095,4096,4097,8191,8192,12288,28672".into(), 100_000),
        ("sub:1,7,30,63,9000".into(), 60_000),
        ("sub:5000..5600,triangular".into(), 50_000),
        // Most heaps are reached by the odd moves alone, and the rest only by one of the others.
        (format!("{odd_moves},2,4100,20000"), 70_000),
        (random_moves(&mut rng, 150, 90_000), 120_000),
        (random_moves(&mut rng, 1200, 60_000), 70_000),
        (random_moves(&mut rng, 2500, 6000), 30_000),
    ];
    for (notation, len) in cases {
        let game = game(&notation);
        let values = by_definition(&game, len);
        for platform in Platform::all() {
            check_sieve(&game, Quantity::Values, &values, platform, &mut rng);
            check_sieve(&game, Quantity::Values, &values, platform, &mut rng);
            check_sieve(&game, Quantity::Outcomes, &as_outcomes(&values), platform, &mut rng);
        }
    }
}

/// A single move has no other to cover for it where it just reaches across a batch, or a stack of
/// two.
#[test]
fn the_sieve_misses_no_move_at_the_edge_of_a_batch() {
    let setup = setup(Platform::fastest(), 1, 1 << 12);
    for (modulus, lanes) in [
        (1, SIEVE_BATCH_HEAPS),
        (1, 2 * SIEVE_BATCH_HEAPS),
        (2, SIEVE_BATCH_HEAPS),
        (2, 2 * SIEVE_BATCH_HEAPS),
    ] {
        for taken in (lanes - 1) * modulus..=(lanes + 1) * modulus {
            let len = 5 * taken;
            let expected: Vec<u64> = (0..len).map(|heap| (heap / taken % 2) as u64).collect();
            // The first heap with a move ends the first batch; or else a run of one value starts
            // it.
            for start in
                [(taken + 1).saturating_sub(SIEVE_BATCH_HEAPS * modulus).max(1), taken, 2 * taken]
            {
                let mut history = history_of(&expected[..start], &setup);
                let extent = SieveExtent { past: start.min(taken), new: len - start };
                let choice =
                    SieveChoice { modulus, extent, spare_bytes: 1 << 30, cycles_per_heap: 0.0 };
                let runs = [Run::single(taken as u64)];
                let mut sieve =
                    Sieve::new(&runs, Quantity::Values, &choice, None, &history, &setup).unwrap();
                while history.len() < len as u64 {
                    sieve.extend(&mut history, &setup, len as u64).unwrap();
                }
                let context = format!("sub:{taken} from {start}, modulo {modulus}");
                assert_same(&history.tail().iter().collect::<Vec<_>>(), &expected, &context);
            }
        }
    }
}

/// Runs the products from a random heap, with rows that no cost model chose.
fn check_products(game: &Game, expected: &[u64], rows: usize, platform: Platform, rng: &mut Rng) {
    let len = expected.len() as u64;
    let mut setup = setup(platform, [1, 2, 3, 16, 64][rng.usize(..5)], 1 << 12);
    let start = rng.usize(1..expected.len() / 2);
    let mut history = history_of(&expected[..start], &setup);
    let choice = products::cost::ProductChoice { rows, cycles_per_heap: 1000.0 };
    let mut products = Products::new(&game.takes(len - 1), len, choice, &history, &setup);
    while history.len() < len {
        let until = len.min(history.len() + [1, 700, len][rng.usize(..3)]);
        products.extend(&mut history, &setup, until).unwrap();
        assert!(history.len() <= until);
        // As in a sweep, whose last games take over idle threads.
        setup.budget.threads += usize::from(rng.u8(..8) == 0);
    }
    let context = format!("{:.40} from {start} with {rows} rows and {setup:?}", game.to_string());
    assert_same(&history.tail().iter().collect::<Vec<_>>(), expected, &context);
}

#[test]
fn the_products_match_the_reference_with_any_rows() {
    let mut rng = Rng::with_seed(6);
    // The rows lie around each change in the number of slices, and around the largest value.
    let cases = [
        ("sub:squares".into(), 40_000, vec![1, 2, 3, 4]),
        ("sub:3,511,512,513,1023,1024,1025,2047,2048,2049".into(), 20_000, vec![1]),
        ("sub:2,7,30".into(), 5000, vec![1]),
        (random_moves(&mut rng, 1500, 2500), 12_000, vec![5, 15, 16]),
        ("sub:1..700,triangular".into(), 5000, vec![15, 31, 32, 35, 50]),
        ("sub:1..2100,cubes".into(), 6000, vec![63, 64, 100, 127]),
    ];
    for (notation, len, rows) in cases {
        let game = game(&notation);
        let values = by_definition(&game, len);
        for platform in Platform::all() {
            rows.iter().for_each(|&rows| check_products(&game, &values, rows, platform, &mut rng));
        }
    }
}

#[test]
fn the_products_are_refused_beyond_their_limits() {
    let roomy = setup(Platform::fastest(), 1, 1 << 20);
    let history = history_of(&by_definition(&game("sub:squares"), 3000), &roomy);
    let is_offered = |first: u64, last: u64, setup: &Setup| {
        products::cost::choose(&[Run { first, last }], &history, setup).is_some()
    };
    assert!(is_offered(1, 32_766, &roomy));
    assert!(!is_offered(1, 32_767, &roomy));
    assert!(is_offered(1 << 22, 1 << 22, &roomy));
    assert!(!is_offered(
        1 << 22,
        1 << 22,
        &Setup { budget: Budget::new(1, 16 << 20), ..roomy.clone() }
    ));
    assert!(!is_offered(1 << 32, 1 << 32, &Setup { budget: Budget::new(1, 1 << 50), ..roomy }));
}

#[test]
fn methods_hand_over_to_each_other() {
    let mut rng = Rng::with_seed(2);
    let notations = [
        "sub:1,4,primes".into(),
        // The values pass 240 while the byte kernels are at work.
        "sub:1..236,cubes".into(),
        format!("{},3000..3300", random_moves(&mut rng, 80, 2000)),
        format!("{},1..2000", random_moves(&mut rng, 200, 20_000)),
        random_moves(&mut rng, 1500, 7000),
    ];
    for notation in notations {
        let game = game(&notation);
        let values = by_definition(&game, 45_000);
        check_against(&game, Quantity::Values, &values, &mut rng);
        check_against(&game, Quantity::Outcomes, &as_outcomes(&values), &mut rng);
    }
}

/// The switch overrides the estimates, so that each method meets sets that it would never get.
#[test]
fn each_method_matches_the_reference_when_forced_and_when_turned_off() {
    let mut rng = Rng::with_seed(3);
    let methods = [
        Method::Taps,
        Method::Products,
        Method::Sieve,
        Method::ResidueClasses,
        Method::MarkedMoves,
        Method::FewMoves,
    ];
    for notation in
        ["sub:2,7,30", "sub:1..61,70", "sub:1..63,70", "sub:squares", "sub:70..400,primes"]
    {
        methods.iter().for_each(|&method| check_method(notation, method, 25_000, &mut rng));
    }
}

#[test]
fn a_goal_moves_the_horizons_of_the_sieve_and_no_value() {
    let mut rng = Rng::with_seed(8);
    let game = game("sub:primes");
    let expected = by_definition(&game, 45_000);
    for (goal, threads) in [(10_000, 3), (45_000, 1), (45_000, 3), (u64::MAX, 3)] {
        let mut setup = setup(Platform::fastest(), threads, 1 << 20);
        setup.budget.goal = goal;
        let values =
            compute(&mut Computation::new(&game, Quantity::Values, &setup), 45_000, &mut rng);
        assert_same(&values, &expected, &format!("the primes with {setup:?}"));
    }
    let horizons = [7000, 7001].map(|goal| SubtractionEngine::farthest_horizon(1000, goal));
    assert_eq!(horizons, [8000, 4000]);
}

#[test]
fn less_memory_gives_the_same_values() {
    let mut rng = Rng::with_seed(4);
    let cases = [("sub:primes", 2 << 20), ("sub:1..300,squares", 1 << 18)];
    for (notation, least_memory) in cases {
        let game = game(notation);
        let expected = by_definition(&game, 12_000);
        for memory in [least_memory, 2 * least_memory, 8 * least_memory] {
            let setup = Setup::new(Platform::fastest(), Budget::new(2, memory));
            let values =
                compute(&mut Computation::new(&game, Quantity::Values, &setup), 12_000, &mut rng);
            assert_same(&values, &expected, &format!("{notation:.20} in {memory} bytes"));
        }
    }
}

#[test]
fn a_cancelled_sieve_appends_nothing_and_can_go_on() {
    let game = game("sub:primes");
    let expected = by_definition(&game, 12_000);
    let setup = setup(Platform::fastest(), 2, 1 << 20);
    let mut history = history_of(&expected[..5000], &setup);
    let mut engine = SubtractionEngine::new(&game, Quantity::Values);
    let cancelled = Setup { budget: Budget::new(2, 1 << 30), ..setup };
    cancelled.budget.cancel.stop();
    assert!(matches!(engine.step(&mut history, &cancelled, 12_000), Err(Error::Interrupted)));
    assert_eq!(history.len(), 5000);
    while history.len() < 12_000 {
        engine.step(&mut history, &setup, 12_000).unwrap();
    }
    assert_same(&history.tail().iter().collect::<Vec<_>>(), &expected, "the primes");
}

/// With more blocks than threads, some stages are never started.
#[test]
fn a_cancelled_relay_ends() {
    let game = game("sub:squares");
    let setup = setup(Platform::fastest(), 2, 1 << 12);
    let mut history = history_of(&by_definition(&game, 5000), &setup);
    let extent = SieveExtent { past: 5000, new: 200_000 };
    let choice = SieveChoice { modulus: 1, extent, spare_bytes: 0, cycles_per_heap: 0.0 };
    let mut sieve =
        Sieve::new(&game.takes(205_000), Quantity::Values, &choice, None, &history, &setup)
            .unwrap();
    setup.budget.cancel.stop();
    assert!(matches!(sieve.extend(&mut history, &setup, 205_000), Err(Error::Interrupted)));
    assert_eq!(history.len(), 5000);
}

#[test]
fn a_run_that_would_crawl_without_the_sieve_asks_for_memory() {
    let game = game("sub:primes");
    let roomy = setup(Platform::fastest(), 1, 1 << 19);
    let cramped = Setup { budget: Budget::new(1, 8 << 20), ..roomy.clone() };
    let reach = |setup: &Setup| {
        let mut computation = Computation::new(&game, Quantity::Values, setup);
        while computation.len() < 400_000 {
            computation.advance(400_000)?;
        }
        Ok(())
    };
    reach(&roomy).unwrap();
    assert!(
        matches!(reach(&cramped), Err(Error::Memory { purpose, .. }) if purpose.contains("sieving"))
    );
}

/// Far out, a plan for a finite set spans billions of heaps, which no sieve takes at once.
#[test]
fn the_memory_asked_for_is_that_of_one_sieve() {
    let game = game(&random_moves(&mut Rng::with_seed(7), 100, 2000));
    let setup = setup(Platform::fastest(), 1, 1 << 20);
    let history = history_of(&by_definition(&game, 3000), &setup);
    assert!(cost::least_bytes(&game.takes(2000), 1 << 40, &history, &setup) < 1 << 28);
}

#[test]
fn the_cost_model_finds_the_modulus_of_a_set() {
    let mut rng = Rng::with_seed(5);
    for modulus in [2, 3, 5] {
        let notation = set_of((0..4000).map(|_| modulus * rng.u64(..100_000 / modulus) + 1));
        let game = game(&format!("{notation},{modulus}"));
        let setup = setup(Platform::fastest(), 1, 1 << 20);
        let mut computation = Computation::new(&game, Quantity::Values, &setup);
        compute(&mut computation, 200_000, &mut rng);
        let choice = cost::choose(
            &game.takes(400_000),
            Quantity::Values,
            200_000,
            &computation.history,
            &setup,
        );
        assert!(
            choice.unwrap().modulus.is_multiple_of(modulus as usize),
            "{choice:?} for {modulus}"
        );
    }
}

#[test]
fn the_next_absent_value_is_found_at_every_height() {
    let mut present = Present::default();
    for value in 0..300_000 {
        present.grow(value + 1);
        present.insert(value);
        assert_eq!(present.next_absent(value / 2), value + 1);
    }
    for gap in [262_144, 4095, 64, 0] {
        present.remove_if(false, gap);
        assert!(present.next_absent(gap) > gap);
        present.remove_if(true, gap);
        assert_eq!(present.next_absent(0), gap);
    }
}
