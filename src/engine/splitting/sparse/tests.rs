//! Stage 2 against brute force on made-up values, and the whole sparse method against the reference engine.

use fastrand::Rng;

use super::witness::{REACH, Unsettled, Witnesses};
use crate::base::values::Values;
use crate::engine::splitting::{Mask, Space};
use crate::engine::tests::{assert_same, by_definition, check, compute, game, setup};
use crate::engine::{Computation, Cursor, Quantity};
use crate::kernel::{LANES, Platform};

/// Made-up heaps. Unlike a game's, they often lack a witness, so a false one would show.
struct Scene {
    space: Space,
    /// The values of the first heaps.
    head: Values,
    /// The heap of the first candidate.
    start: u64,
    /// The packed values of the [`REACH`] heaps before it, and then the candidates.
    packed: Values,
    ranks: Values,
}

impl Scene {
    fn random(notation: &str, rng: &mut Rng) -> Self {
        let mut space = Space::new(game(notation).code().unwrap());
        space.mask = Mask { bits: 3, parity: space.allowed_parity().filter(|_| rng.bool()) };
        let width = rng.usize(1..=2);
        let common_values = [5, 8, 24][rng.usize(..3)];
        // Two bytes hold values on both sides of 256.
        let spread = |value: u64| if width == 2 && value % 2 == 1 { value + 256 } else { value };
        space.max_value = 2 * spread(common_values - 1) + 2 * spread(common_values - 2) + 1;
        let small_heaps = [12, 70, 1500, REACH as u64][rng.usize(..4)];
        // About as many small heaps are common whatever their number, so that some witnesses lie deep.
        let small_value = |heap| space.mask.unpack(heap, spread(rng.u64(..common_values)), rng.u64(..small_heaps) < 40);
        let head: Values = (0..small_heaps).map(small_value).collect();
        let absent = (1 << (8 * width)) - 1;
        let packed_value = |_| if rng.u8(..10) == 0 { absent } else { spread(rng.u64(..common_values)) };
        let packed: Values = (0..REACH + LANES).map(packed_value).collect();
        let mut ranks: Values = (0..LANES).map(|_| rng.u64(..=common_values.min(9))).collect();
        ranks.widen(width);
        let start = [small_heaps + 300, 1 << 20, 1 << 30][rng.usize(..3)];
        Self { space, head, start, packed, ranks }
    }

    /// How far back the nearest witness of the packed `rare` value reaches from the candidate at `index`.
    fn nearest_witness(&self, small: &[(usize, u64)], index: usize, rare: u64) -> Option<usize> {
        let before = |offset: usize| (REACH + index).checked_sub(offset).map(|at| self.packed.as_slice().get(at));
        let takes = self.space.takes.iter().filter(|&&taken| !self.space.take_keeps_class(taken));
        let by_taking = takes.map(|&taken| taken as usize).filter(|&taken| before(taken) == Some(rare));
        let by_splitting = self.space.splits.iter().filter_map(|&(taken, _)| {
            let mut moves = small.iter().map(|&(part, value)| (part + taken as usize, value));
            moves.find(|&(offset, value)| before(offset) == Some(value ^ rare)).map(|(offset, _)| offset)
        });
        by_taking.chain(by_splitting).min()
    }

    /// The common heaps that are the smaller part under every digit, with their packed values.
    fn small_parts(&self) -> Vec<(usize, u64)> {
        let mask = self.space.mask;
        let parts = (0..).zip(self.head.as_slice().iter()).skip(1);
        let smaller = parts.filter(|&(part, _)| 2 * part + self.space.code.prefix_len() < self.start);
        let common = smaller.filter(|&(part, value)| mask.is_common(part, value));
        common.map(|(part, value)| (part as usize, mask.pack(value))).collect()
    }
}

#[test]
fn a_heap_is_settled_only_by_a_true_witness_within_the_depth() {
    let mut rng = Rng::with_seed(1);
    let long_code = format!("0.4{}4{}6", "0".repeat(55), "0".repeat(70));
    let mut with_witness = [0; 2];
    for notation in ["0.6", "0.454", "0.206", "4.0306", "4!.0[1]", &long_code].repeat(4) {
        let scene = Scene::random(notation, &mut rng);
        let setup = setup(rng.choice(Platform::all()).unwrap(), rng.usize(1..3), 1 << 20);
        let [packed, ranks] = [scene.packed.as_slice(), scene.ranks.as_slice()];
        let mut witnesses = Witnesses::default();
        witnesses.refresh(
            setup.tuning.platform,
            &scene.space,
            scene.head.as_slice(),
            scene.start,
            packed.take(REACH as u64),
        );
        let small = scene.small_parts();
        // The first call learns probes, and the second applies them.
        for _ in 0..2 {
            let unsettled = witnesses.unsettled(&setup, &scene.space, packed, ranks);
            assert!(unsettled.is_sorted());
            let first_needed = u64::from(scene.space.code.takes_any_large_heap_whole());
            for (index, rare) in
                (0..LANES).flat_map(|index| (first_needed..ranks.get(index)).map(move |rare| (index, rare)))
            {
                let nearest = scene.nearest_witness(&small, index, rare);
                let is_settled = unsettled.binary_search(&Unsettled { index, rare }).is_err();
                assert!(
                    !is_settled || nearest.is_some_and(|depth| depth as u64 <= witnesses.depth()),
                    "{notation}, {index}"
                );
                assert!(is_settled || nearest.is_none_or(|depth| depth > REACH - 256), "{notation}, {index}");
                with_witness[usize::from(is_settled)] += 1;
            }
        }
    }
    assert!(with_witness.iter().all(|&count| count > 10_000), "{with_witness:?}");
}

/// With tiny thresholds these run on bytes, on pages of one byte and on pages of two, and meet rare heaps late.
#[test]
fn short_sparse_games_match_the_reference_and_replay() {
    let mut rng = Rng::with_seed(2);
    for (notation, len) in
        [("0.104", 3000), ("0.106", 4000), ("0.454", 3000), ("0.167", 4500), ("0.45", 2500), ("0.356", 4000)]
    {
        let game = game(notation);
        let expected = by_definition(&game, len);
        for threads in [1, 2] {
            let mut computation =
                Computation::new(&game, Quantity::Values, &setup(Platform::fastest(), threads, 1 << 9));
            assert_same(&compute(&mut computation, len, &mut rng), &expected, notation);
            assert_eq!(computation.sparse_space().map(|space| space.max_value), expected.iter().copied().max());
            let replayed = Cursor::default().collect(&computation, 0..len).unwrap();
            assert_same(&replayed.as_slice().iter().collect::<Vec<_>>(), &expected, notation);
        }
    }
}

/// Once cancelled, the checker looks for no deep witness. It must not take the candidate on trust.
#[test]
fn a_cancelled_run_appends_only_certain_values() {
    for notation in ["0.104", "0.106", "0.167", "0.356", "0.127"] {
        let game = game(notation);
        let expected = by_definition(&game, 9000);
        let setup = setup(Platform::fastest(), 1, 1 << 19);
        setup.budget.cancel.0.store(true, std::sync::atomic::Ordering::Relaxed);
        let mut computation = Computation::new(&game, Quantity::Values, &setup);
        assert_same(&compute(&mut computation, 9000, &mut Rng::with_seed(5)), &expected, notation);
    }
}

#[test]
fn values_above_a_packed_byte_match_the_reference() {
    check("4.3244", 13_000, &mut Rng::with_seed(3));
}

/// Its splitting digits lie too far apart to echo each other.
#[test]
fn a_long_code_on_pages_matches_the_reference() {
    let mut rng = Rng::with_seed(4);
    for digits in ["0.6", "0.454", "0.16"] {
        check(&format!("{digits}{}4", "0".repeat(130)), 4000, &mut rng);
    }
}
