//! The driver against the reference: periods copied, tables extended, checkpoints resumed.

use std::fs;
use std::sync::atomic::Ordering;

use fastrand::Rng;

use super::checkpoint::{Checkpoint, Task};
use super::*;
use crate::engine::kernel::Platform;
use crate::engine::tests::{by_definition, config, game};
use crate::internals::{exercise_checkpoint, reseal_checkpoint};
use crate::stats::{self, Tally};

const GAMES: [&str; 12] = [
    "kayles",
    "0.356",
    "0.167",
    "0.106",
    "sub:2,5,7",
    "sub:3..14",
    "sub:4..4",
    "sub:1..300",
    "sub:squares",
    "allbut:2,3,7",
    "nim",
    "lasker",
];

fn fresh(notation: &str, least_window: u64) -> Sequence {
    Sequence::configured(&game(notation), Quantity::Values, &config(Platform::fastest(), 2, least_window))
}

#[test]
fn reads_in_any_order_match_the_reference() {
    let mut rng = Rng::with_seed(1);
    for notation in GAMES {
        let (expected, mut sequence) = (by_definition(&game(notation), 7000), fresh(notation, 1 << 9));
        for _ in 0..40 {
            let first = rng.usize(..7000);
            let last = rng.usize(first..7000);
            assert_eq!(sequence.values(first as u64..=last as u64).unwrap(), expected[first..=last], "{notation}");
        }
    }
}

#[test]
fn tallies_that_skip_periods_match_plain_counts() {
    let mut rng = Rng::with_seed(2);
    for notation in GAMES {
        let values = by_definition(&game(notation), 7000);
        for largest_counted in [0, 5, 1 << 20].repeat(6) {
            let first = rng.usize(..2) * rng.usize(..7000);
            let end = rng.usize(first + 1..=7000);
            let (heaps, mut expected) = (first as u64..end as u64, Tally::new(first as u64, largest_counted));
            let plain = config(Platform::portable(), 1, 0);
            values[first..end].iter().for_each(|&value| expected.add(Slice::U64(&[value]), &plain));
            assert_eq!(
                stats::of_heaps(&mut fresh(notation, 1 << 20), heaps.clone(), largest_counted).unwrap(),
                expected,
                "{notation} {heaps:?}"
            );
        }
    }
}

#[test]
fn a_period_too_long_to_hold_is_replayed() {
    let tight = Config { memory: 1 << 21, ..config(Platform::fastest(), 1, 1 << 15) };
    let mut sequence = Sequence::configured(&game("0.16"), Quantity::Values, &tight);
    let (far, near) = (105_351 + 149_459 * 10u64.pow(9), 105_351);
    for offset in [0, 80_000, 149_000] {
        let expected = fresh("0.16", 1 << 20).values(near + offset..=near + offset + 2000).unwrap();
        assert_eq!(sequence.values(far + offset..=far + offset + 2000).unwrap(), expected);
    }
    assert!(sequence.cycle.is_none());
}

#[test]
fn a_table_is_extended_without_computing_what_it_holds() {
    let folder = tempfile::tempdir().unwrap();
    for (index, notation) in ["0.161", "0.3144", "sub:squares", "sub:26,104,313,417"].into_iter().enumerate() {
        let path = folder.path().join(index.to_string());
        for last_heap in [70, 30_000, 300_000, 400_000] {
            fresh(notation, 1 << 12).write_table(&path, last_heap).unwrap();
        }
        let mut stored = Sequence::open(&path, &Options::default()).unwrap();
        let expected = fresh(notation, 1 << 20).values(0..=401_000).unwrap();
        assert!(stored.values(0..=400_000).unwrap() == expected[..=400_000], "{notation}");
        assert_eq!(stored.computation.len(), 0);
        assert!(stored.values(400_001..=401_000).unwrap() == expected[400_001..], "{notation}");
    }
}

/// Cancels `sequence` once it has passed `heap`.
fn cancel_after(sequence: &mut Sequence, heap: u64) {
    let cancelled = sequence.config().cancelled.clone();
    sequence.report_to(Arc::new(move |done| _ = cancelled.fetch_or(done > heap, Ordering::Relaxed)));
}

#[test]
fn interrupted_statistics_go_on_under_other_settings() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(3));
    for (index, notation) in
        ["0.167", "0.3144", "grundy", "0.56", "sub:fibonacci", "sub:26,104,313,417", "0.F6"].into_iter().enumerate()
    {
        let (path, last_heap) = (folder.path().join(index.to_string()), if notation == "0.F6" { 900 } else { 600_000 });
        for fifth in 0..4 {
            let settings = config(
                rng.choice(Platform::all().split_off(1)).unwrap_or(Platform::portable()),
                rng.usize(1..4),
                1 << rng.u8(10..21),
            );
            let mut sequence = Sequence::configured(&game(notation), Quantity::Values, &settings);
            cancel_after(&mut sequence, last_heap / 6 * fifth);
            assert!(
                matches!(stats::of_game(&mut sequence, last_heap, Some(&path)), Ok(_) | Err(Error::Interrupted)),
                "{notation}"
            );
        }
        let resumed = stats::of_game(&mut fresh(notation, 1 << 14), last_heap, Some(&path)).unwrap();
        assert_eq!(resumed, stats::of_game(&mut fresh(notation, 1 << 20), last_heap, None).unwrap(), "{notation}");
    }
}

#[test]
fn a_period_is_found_across_checkpoints() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c.state");
    let found = (1..).find_map(|leg| {
        let mut sequence = fresh("0.16", 1 << 12);
        let (mut checkpoint, _) = Checkpoint::resume(&path, Task::Period, &mut sequence, MAX_HEAP).unwrap();
        assert_eq!(sequence.known(), (leg - 1) * 20_000);
        sequence.search_until(Limits { last_heap: Some(leg * 20_000 - 1), time: None }, &mut |_| Ok(())).unwrap();
        checkpoint.save(&sequence, &[]).unwrap();
        assert!(matches!(
            Checkpoint::resume(&path, Task::Period, &mut fresh("0.16", 1 << 12), MAX_HEAP),
            Err(Error::Refused(_))
        ));
        assert!(leg <= 16, "the proof should need about n0 + p heaps");
        sequence.proved()
    });
    assert_eq!(
        found.map(|found| (found.preperiod, found.period, found.proof())),
        Some((105_351, 149_459, Some("window")))
    );
}

#[test]
fn a_changed_checkpoint_is_refused_and_left_alone() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(4));
    let path = folder.path().join("c.state");
    exercise_checkpoint(&path, "0.454", 9000).unwrap();
    let good = fs::read(&path).unwrap();
    for (notation, last_heap) in [("0.161", 10_000), ("0.454", 8999)] {
        assert_eq!(exercise_checkpoint(&path, notation, last_heap), None);
    }
    assert!(matches!(
        Checkpoint::resume(&path, Task::Period, &mut fresh("0.454", 1 << 10), 10_000),
        Err(Error::Refused(_))
    ));
    assert!(fs::read(&path).unwrap() == good);
    for _ in 0..400 {
        let (mut bytes, reach) = (good.clone(), [200, 2000, good.len()][rng.usize(..3)]);
        let at = rng.usize(..reach);
        if rng.u8(..8) == 0 {
            bytes.truncate(at)
        } else {
            bytes[at] ^= 1 << rng.u8(..8)
        }
        fs::write(&path, &bytes).unwrap();
        assert_eq!(exercise_checkpoint(&path, "0.454", 10_000), None);
        assert!(fs::read(&path).unwrap() == bytes);
        // With a checksum that fits, nonsense is still no reason to panic.
        reseal_checkpoint(&mut bytes);
        fs::write(&path, &bytes).unwrap();
        exercise_checkpoint(&path, "0.454", 10_000);
    }
}
