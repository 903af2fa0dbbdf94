//! The depth that each step reports against brute force, since the window certificate takes it on
//! trust.

use fastrand::Rng;

use super::{OCTAL, game, random_code, setup};
use crate::game::Code;
use crate::generator::engine::{Computation, Mex, Quantity};
use crate::generator::vector::Platform;

/// The mex of the moves from `heap` that leave nothing, or leave a heap within `depth` of it.
fn value_by_near_moves(code: &Code, values: &[u64], heap: u64, depth: u64) -> u64 {
    let value = |part: u64| values[part as usize];
    let mut options = Mex::default();
    if code.digit(heap).leaves(0) {
        options.insert(0);
    }
    for (taken, digit) in code.prefix().filter(|&(taken, _)| taken < heap && taken <= depth) {
        let rest = heap - taken;
        if digit.leaves(1) {
            options.insert(value(rest));
        }
        if digit.leaves(2) {
            let parts = 1..=digit.largest_smaller_part(rest).min(depth - taken);
            parts.for_each(|part| options.insert(value(part) ^ value(rest - part)));
        }
    }
    options.take()
}

/// Returns the number of heaps whose depth was known, and left out some of their splits.
fn check_depths(notation: &str, len: u64, rng: &mut Rng) -> u64 {
    let game = game(notation);
    let setup =
        setup(rng.choice(Platform::all()).unwrap(), 1, [1 << 8, 1 << 10, 1 << 20][rng.usize(..3)]);
    let mut computation = Computation::new(&game, Quantity::Values, &setup);
    let mut values = Vec::new();
    let mut checked = 0;
    while computation.len() < len {
        let start = computation.len();
        // A sweep hands out threads between steps.
        computation.setup.budget.threads = [1, 1, 2, 5][rng.usize(..4)];
        computation.advance(len.min(start + [1, 9, 70, 700][rng.usize(..4)])).unwrap();
        values.extend(computation.history.latest(computation.len() - start).iter());
        let Some(depth) = computation.deciding_depth(start).filter(|&depth| depth < start / 2)
        else {
            continue;
        };
        for heap in start..computation.len() {
            let near_value = value_by_near_moves(game.code().unwrap(), &values, heap, depth);
            assert_eq!(
                near_value, values[heap as usize],
                "{notation}, heap {heap}, depth {depth} with {setup:?}"
            );
        }
        checked += computation.len() - start;
    }
    checked
}

#[test]
fn the_moves_within_each_steps_depth_give_its_values() {
    let mut rng = Rng::with_seed(1);
    let mut checked = 0;
    for round in 0..60 {
        let digits = [OCTAL, "0 1 2 3 4 4! 5! 6 6! 7!"][round % 2];
        let code = random_code(&mut rng, digits, 1 + round % 7);
        let last = ["4", "5", "6", "7", "6!", "4[1]"][rng.usize(..6)];
        checked += check_depths(&format!("{code}{last}"), 6000, &mut rng);
    }
    for notation in ["0.104", "0.106", "0.454", "0.356", "0.337332", "4.5750275"] {
        checked += check_depths(notation, 26_000, &mut rng);
    }
    assert!(checked > 100_000, "{checked}");
}
