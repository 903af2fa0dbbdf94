//! The dense method on its own against the definition, on every platform that this CPU runs.

use fastrand::Rng;

use super::super::Mask;
use super::*;
use crate::base::error::Error;
use crate::game::Rules;
use crate::generator::engine::Retention;
use crate::generator::engine::tests::{
    assert_same, by_definition, game, random_code, setup, value_from,
};
use crate::generator::vector::Platform;

/// The dense method, which never hands over to the sparse one.
struct Run {
    dense: Dense,
    space: Space,
    history: History,
    setup: Setup,
}

impl Run {
    /// Goes on from `values`, which need not be the game's own.
    fn new(notation: &str, values: &[u64], setup: Setup) -> Self {
        let game = game(notation);
        let Rules::Code(code) = game.rules() else { panic!("{notation} is no code") };
        let mut run = Self {
            dense: Dense::default(),
            space: Space::new(code),
            history: History::new(&setup),
            setup,
        };
        for (heap, &value) in (0..).zip(values) {
            run.history.push(value).unwrap();
            run.space.register(heap, value);
        }
        run
    }

    fn block(&mut self, until: u64) -> Result<Scanned> {
        self.dense.compute_block(&mut self.space, &mut self.history, &self.setup, u64::MAX, until)
    }

    fn compute(&mut self, len: u64) {
        while self.history.len() < len {
            assert!(!self.block(len).unwrap().starved);
        }
    }

    fn choose_mask(&mut self) {
        self.space.choose_mask(Platform::fastest(), self.history.tail());
        self.dense = Dense::default();
    }

    fn values(&self) -> Vec<u64> {
        self.history.tail().iter().collect()
    }
}

/// Every platform, with tiny thresholds and with the usual ones.
fn setups(rng: &mut Rng) -> Vec<Setup> {
    let both = |platform| {
        [1 << 10, 1 << 20]
            .map(|least_held| setup(platform, [1, 1, 2, 3, 16, 64][rng.usize(..6)], least_held))
    };
    Platform::all().into_iter().flat_map(both).collect()
}

fn check_game(notation: &str, len: u64, rng: &mut Rng) {
    let expected = by_definition(&game(notation), len);
    for setup in setups(rng) {
        let context = format!("{notation} with {setup:?}");
        let mut run = Run::new(notation, &[], setup);
        while run.history.len() < len {
            run.compute(len.min(run.history.len() + rng.u64(1..len / 2)));
            run.choose_mask();
        }
        assert_same(&run.values(), &expected, &context);
    }
}

/// Appends the values that the definition gives after `values`.
fn continued(notation: &str, values: &[u64], count: usize) -> Vec<u64> {
    let game = game(notation);
    let mut values = values.to_vec();
    for heap in (values.len() as u64..).take(count) {
        values.push(value_from(&game, heap, |part| values[part as usize]));
    }
    values
}

fn check_continuation(notation: &str, values: &[u64], count: usize, rng: &mut Rng) {
    let expected = continued(notation, values, count);
    for setup in setups(rng) {
        let context = format!("{notation} after {} values with {setup:?}", values.len());
        let mut run = Run::new(notation, values, setup);
        run.choose_mask();
        run.compute(expected.len() as u64);
        assert_same(&run.values(), &expected, &context);
    }
}

#[test]
fn dense_and_sparse_games_match_the_reference() {
    let mut rng = Rng::with_seed(1);
    for notation in [
        "0.004",
        "0.007",
        "0.06",
        "0.6",
        "4.007",
        "0.106",
        "grundy",
        "0.006!",
        "0.04!4",
        "0.0404!004",
    ] {
        check_game(notation, 7000, &mut rng);
    }
}

#[test]
fn random_codes_match_the_reference() {
    let mut rng = Rng::with_seed(2);
    for round in 0..30 {
        let digits =
            ["0 0 0 1 2 3 4 5 6 7", "0 0 0 1 2 4 4! 6 6! 7!", "0 0 0 0 0 0 0 0 0 0 0 0 2 4"]
                [round % 3];
        let code = random_code(&mut rng, digits, [4, 6, 90][round % 3]);
        check_game(&format!("{code}4{}", ["", "[1]"][round % 2]), 2000, &mut rng);
    }
}

/// Each value has so few splits that a round which is left out, or a hit which is lost, changes
/// some heap.
#[test]
fn values_of_every_width_are_found() {
    let mut rng = Rng::with_seed(3);
    for (ceiling, top_bits) in [(128, 0), (256, 0), (512, 0), (4096, 0), (512, 1), (512, 15)] {
        let random = |heap: u64| {
            rng.u64(..ceiling) | if heap.is_multiple_of(8) { rng.u64(..=top_bits) << 12 } else { 0 }
        };
        let values: Vec<u64> = (0..12 * ceiling).map(random).collect();
        check_continuation("0.06", &values, 150, &mut rng);
        check_continuation("0.4!04", &values[..values.len() / 2], 150, &mut rng);
    }
}

/// With odd values common, a few even ones are the outliers, on both sides of the half.
#[test]
fn outliers_give_the_common_values() {
    let mut rng = Rng::with_seed(4);
    for notation in ["0.6", "0.6!", "4!.04"] {
        let random = |heap: u64| 2 * rng.u64(..32) + u64::from(heap > 30 && rng.u8(..) > 4);
        let values: Vec<u64> = (0..6000).map(random).collect();
        check_continuation(notation, &values, 300, &mut rng);
    }
}

/// A run of `0.4` whose next heap is worth 5 if it finds 2, for which only the smaller part `depth`
/// serves.
fn run_with_witness_at(depth: usize, setup: Setup) -> Run {
    let mut values = vec![1; 40_000];
    // Parts 1 to 3 give 1, 3 and 4 with the 1s, and only the first two are rare. The 1s give 0.
    values[1..4].copy_from_slice(&[0, 2, 5]);
    values[depth] = 3;
    let mut run = Run::new("0.4", &values, setup);
    run.space.use_mask(Platform::fastest(), Mask { bits: 1, parity: None }, run.history.tail());
    run
}

#[test]
fn the_depth_covers_the_deepest_witness_and_little_more() {
    let mut rng = Rng::with_seed(5);
    for setup in setups(&mut rng) {
        for depth in [4, 70, 1000, 9000, 19_999] {
            let mut run = run_with_witness_at(depth, setup.clone());
            let reported = run.block(40_001).unwrap().depth as usize;
            assert_eq!(run.history.latest(1).get(0), 5);
            assert!(
                (depth..=depth + depth / 8 + 512).contains(&reported),
                "{reported} for {depth} with {setup:?}"
            );
        }
    }
}

#[test]
fn a_witness_that_was_dropped_starves_the_heap() {
    let mut rng = Rng::with_seed(6);
    for setup in setups(&mut rng).into_iter().filter(|setup| setup.tuning.tiny_thresholds) {
        for (depth, is_held) in [(2999, true), (3000, false)] {
            let mut run = run_with_witness_at(depth, setup.clone());
            run.history.trim(Retention { reach: 100, keep: 3000 });
            assert_eq!(run.block(40_001).unwrap().starved, !is_held);
            assert_eq!(run.history.len(), 40_000 + u64::from(is_held));
        }
    }
}

#[test]
fn blocks_shrink_to_fit_the_memory() {
    let expected = by_definition(&game("0.007"), 6000);
    let mut run = Run::new("0.007", &[], setup(Platform::fastest(), 4, 1 << 10));
    for (memory, len) in [(1 << 20, 4000), (1 << 18, 5000), (1 << 15, 6000)] {
        run.setup.budget.memory = memory;
        run.compute(len);
    }
    assert_same(&run.values(), &expected, "0.007");
    run.setup.budget.memory = 1 << 10;
    assert!(matches!(run.block(7000), Err(Error::Memory { .. })));
}
