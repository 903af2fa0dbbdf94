//! Stage 2 against brute force on made-up values, and the whole sparse method against the reference
//! engine.

use fastrand::Rng;

use super::super::kernel::PROBE_BATCH_HEAPS;
use super::super::{Mask, Space};
use super::Replayer;
use super::checker::below_bound;
use super::tuning;
use super::witness::{Unsettled, Witnesses};
use crate::base::values::{Slice, Values};
use crate::generator::engine::tests::{assert_same, by_definition, check, compute, game, setup};
use crate::generator::engine::{Computation, Cursor, Engine, History, Quantity, Setup};
use crate::generator::vector::Platform;

/// Made-up heaps. Unlike a game's, they often lack a witness, so a false one would show.
struct Scene {
    space: Space,
    /// The values of the first heaps.
    head: Values,
    /// The heap of the first candidate.
    start: u64,
    /// The packed values of the [`tuning::PROBE_REACH_HEAPS`] heaps before it, and then the
    /// candidates.
    packed: Values,
    ranks: Values,
}

impl Scene {
    fn random(notation: &str, rng: &mut Rng) -> Self {
        let mut space = Space::new(game(notation).code().unwrap());
        space.mask = Mask { bits: 3, parity: space.allowed_parity().filter(|_| rng.bool()) };
        let width = rng.usize(1..=2);
        let common_values = [5, 8, 24][rng.usize(..3)];
        // Half of the values are raised: to planes that are made apart, or to where they are nearly
        // an absent one.
        let raises = if width == 1 {
            [0, 64, 255 - common_values]
        } else {
            [256, 256, 1024 - common_values]
        };
        let raise = raises[rng.usize(..3)];
        let common_value = |rng: &mut Rng| rng.u64(..common_values) + raise * rng.u64(..2);
        space.max_value = 2 * (raise + common_values) - 1;
        let small_heaps = [12, 70, 1500, tuning::PROBE_REACH_HEAPS as u64][rng.usize(..4)];
        // About as many small heaps are common whatever their number, so that some witnesses lie
        // deep.
        let small_value =
            |heap| space.mask.unpack(heap, common_value(rng), rng.u64(..small_heaps) < 40);
        let head: Values = (0..small_heaps).map(small_value).collect();
        let absent = (1 << (8 * width)) - 1;
        let packed_value = |_| if rng.u8(..10) == 0 { absent } else { common_value(rng) };
        let packed: Values =
            (0..tuning::PROBE_REACH_HEAPS + PROBE_BATCH_HEAPS).map(packed_value).collect();
        let mut ranks: Values =
            (0..PROBE_BATCH_HEAPS).map(|_| rng.u64(..=common_values.min(9))).collect();
        ranks.widen(width);
        let start = [small_heaps + 300, 1 << 20, 1 << 30][rng.usize(..3)];
        Self { space, head, start, packed, ranks }
    }

    fn absent(&self) -> u64 {
        (1 << (8 * self.packed.width())) - 1
    }

    fn refresh(&self, witnesses: &mut Witnesses) {
        let recent = self.packed.as_slice().take(tuning::PROBE_REACH_HEAPS as u64);
        *witnesses = witnesses.refreshed(
            &setup(Platform::fastest(), 1, 1 << 20),
            &self.space,
            self.head.as_slice(),
            self.start,
            recent,
        );
    }

    /// Holds one block against brute force. Counts the witnesses that were not found, and those
    /// that were.
    fn check(&self, witnesses: &Witnesses, setup: &Setup, counts: &mut [usize; 2]) {
        let ranks = self.ranks.as_slice();
        let unsettled = witnesses.unsettled(setup.tuning.platform, self.packed.as_slice(), ranks);
        assert!(unsettled.is_sorted());
        let small = self.small_parts();
        let code = &self.space.code;
        for index in 0..ranks.len() {
            for rare in u64::from(code.takes_any_large_heap_whole())..ranks.get(index) {
                let nearest = self.nearest_witness(&small, index, rare);
                let is_settled = unsettled.binary_search(&Unsettled { index, rare }).is_err();
                if is_settled {
                    assert!(
                        nearest.is_some_and(|depth| depth as u64 <= witnesses.depth()),
                        "{code}, {index}"
                    );
                } else {
                    assert!(
                        nearest.is_none_or(|depth| depth > tuning::PROBE_REACH_HEAPS - 256),
                        "{code}, {index}"
                    );
                }
                counts[usize::from(is_settled)] += 1;
            }
        }
    }

    /// How far back the nearest witness of the packed `rare` value reaches from the candidate at
    /// `index`.
    fn nearest_witness(&self, small: &[(usize, u64)], index: usize, rare: u64) -> Option<usize> {
        let present =
            |at| Some(self.packed.as_slice().get(at)).filter(|&value| value != self.absent());
        let before = |offset: usize| {
            (tuning::PROBE_REACH_HEAPS + index).checked_sub(offset).and_then(present)
        };
        let takes = self.space.takes.iter().filter(|&&taken| !self.space.take_keeps_class(taken));
        let by_taking =
            takes.map(|&taken| taken as usize).filter(|&taken| before(taken) == Some(rare));
        let by_splitting = self.space.splits.iter().filter_map(|&(taken, _)| {
            let mut moves = small.iter().map(|&(part, value)| (part + taken as usize, value));
            moves
                .find(|&(offset, value)| before(offset) == Some(value ^ rare))
                .map(|(offset, _)| offset)
        });
        by_taking.chain(by_splitting).min()
    }

    /// The common heaps that are the smaller part under every digit, with their packed values.
    fn small_parts(&self) -> Vec<(usize, u64)> {
        let mask = self.space.mask;
        let parts = (0..).zip(self.head.as_slice().iter()).skip(1);
        let smaller =
            parts.filter(|&(part, _)| 2 * part + self.space.code.prefix_len() < self.start);
        let common = smaller.filter(|&(part, value)| mask.is_common(part, value));
        common.map(|(part, value)| (part as usize, mask.pack(value))).collect()
    }
}

#[test]
fn a_heap_is_settled_only_by_a_true_witness_within_the_depth() {
    let mut rng = Rng::with_seed(1);
    let long_code = format!("0.4{}4{}6", "0".repeat(55), "0".repeat(70));
    let mut counts = [0; 2];
    for notation in ["0.6", "0.454", "0.206", "4.0306", "4!.0[1]", &long_code].repeat(4) {
        let scene = Scene::random(notation, &mut rng);
        let setup = setup(rng.choice(Platform::all()).unwrap(), rng.usize(1..3), 1 << 20);
        let mut witnesses = Witnesses::default();
        scene.refresh(&mut witnesses);
        // The first call learns probes, and the second applies them.
        scene.check(&witnesses, &setup, &mut counts);
        scene.check(&witnesses, &setup, &mut counts);
    }
    assert!(counts.iter().all(|&count| count > 10_000), "{counts:?}");
}

#[test]
fn a_far_digit_tries_only_the_parts_that_keep_it_within_reach() {
    let mut rng = Rng::with_seed(3);
    let far_digit = format!("0.{}4", "0".repeat(tuning::PROBE_REACH_HEAPS / 2));
    let mut scenes = std::iter::repeat_with(|| Scene::random(&far_digit, &mut rng));
    let scene = scenes
        .find(|scene| scene.head.len() == tuning::PROBE_REACH_HEAPS && scene.start >= 1 << 20)
        .unwrap();
    let mut witnesses = Witnesses::default();
    let mut counts = [0; 2];
    scene.refresh(&mut witnesses);
    scene.check(&witnesses, &setup(Platform::fastest(), 1, 1 << 20), &mut counts);
    assert!(counts.iter().all(|&count| count > 0), "{counts:?}");
}

#[test]
fn old_probes_settle_nothing_falsely_when_the_values_change() {
    let mut rng = Rng::with_seed(2);
    let setup = setup(Platform::fastest(), 1, 1 << 20);
    let mut counts = [0; 2];
    for _ in 0..10 {
        let mut scene = Scene::random("0.454", &mut rng);
        let mut witnesses = Witnesses::default();
        scene.refresh(&mut witnesses);
        scene.check(&witnesses, &setup, &mut counts);

        // Some values stay away for a block, and probes still point at their planes.
        let absent = scene.absent();
        scene.packed = scene
            .packed
            .as_slice()
            .iter()
            .map(|value| if value < 8 { value } else { absent })
            .collect();
        scene.check(&witnesses, &setup, &mut counts);

        // With more values, ranges are shorter and the planes lie elsewhere. This one fills them.
        scene.space.max_value = 2047;
        scene.refresh(&mut witnesses);
        while scene.ranks.len() < witnesses.longest_range() {
            scene.packed.extend(scene.packed.clone().as_slice().take(PROBE_BATCH_HEAPS as u64));
            scene.ranks.extend(scene.ranks.clone().as_slice().take(PROBE_BATCH_HEAPS as u64));
        }
        scene.check(&witnesses, &setup, &mut counts);
    }
    assert!(counts.iter().all(|&count| count > 10_000), "{counts:?}");
}

#[test]
fn candidates_are_checked_up_to_the_first_that_reaches_the_bound() {
    for (candidates, usable) in
        [([3, 7, 0, 7], 4), ([3, 7, 8, 0], 2), ([3, 9, 8, 0], 1), ([8, 0, 0, 0], 0)]
    {
        assert_eq!(
            below_bound(Platform::fastest(), 8, Slice::U8(&candidates)).len(),
            usable,
            "{candidates:?}"
        );
    }
}

#[test]
fn without_room_for_the_taps_a_replay_goes_heap_by_heap() {
    for notation in ["0.104", "0.106", "0.454"] {
        let game = game(notation);
        let mut computation =
            Computation::new(&game, Quantity::Values, &setup(Platform::fastest(), 1, 1 << 9));
        let expected = compute(&mut computation, 8000, &mut Rng::with_seed(5));
        let space = computation.sparse_space().unwrap();
        let start = space.reach() as usize + 1;

        let mut setup = computation.setup.clone();
        let mut history = History::new(&setup);
        history.extend(expected[..start].iter().copied().collect::<Values>().as_slice()).unwrap();
        setup.budget.memory = 0;
        let mut replayer = Replayer::new(space.clone());
        while history.len() < 8000 {
            let len = history.len();
            replayer.step(&mut history, &setup, 8000).unwrap();
            assert!(history.len() > len, "{notation}");
        }
        assert_same(&history.tail().iter().collect::<Vec<_>>(), &expected, notation);
    }
}

#[test]
fn a_replay_from_altered_values_stops_at_one_above_the_largest() {
    let game = game("0.454");
    let mut computation =
        Computation::new(&game, Quantity::Values, &setup(Platform::fastest(), 1, 1 << 9));
    let mut values = compute(&mut computation, 2000, &mut Rng::with_seed(6));
    let space = computation.sparse_space().unwrap();
    Rng::with_seed(7).shuffle(&mut values[1000..]);

    for memory in [0, computation.setup.budget.memory] {
        let mut setup = computation.setup.clone();
        let mut history = History::new(&setup);
        history.extend(values.iter().copied().collect::<Values>().as_slice()).unwrap();
        setup.budget.memory = memory;
        let mut replayer = Replayer::new(space.clone());
        let error =
            (0..1000).find_map(|_| replayer.step(&mut history, &setup, u64::MAX).err()).unwrap();
        assert!(error.to_string().contains("contradict"), "{error}");
    }
}

/// With tiny thresholds these run on bytes, on pages of one byte and on pages of two, and meet rare
/// heaps late.
#[test]
fn short_sparse_games_match_the_reference_and_replay() {
    let mut rng = Rng::with_seed(2);
    for (notation, len) in [
        ("0.104", 3000),
        ("0.106", 4000),
        ("0.454", 3000),
        ("0.167", 4500),
        ("0.45", 2500),
        ("0.356", 4000),
    ] {
        let game = game(notation);
        let expected = by_definition(&game, len);
        for threads in [1, 2, 3, 16, 64] {
            let mut computation = Computation::new(
                &game,
                Quantity::Values,
                &setup(Platform::fastest(), threads, 1 << 9),
            );
            assert_same(&compute(&mut computation, len, &mut rng), &expected, notation);
            assert_eq!(
                computation.sparse_space().map(|space| space.max_value),
                expected.iter().copied().max()
            );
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
        setup.budget.cancel.stop();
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
