//! The driver against the reference: periods copied, tables extended, checkpoints resumed.

use std::fs;
use std::time::Duration;

use fastrand::Rng;

use super::*;
use crate::Tallying;
use crate::base::budget::Budget;
use crate::base::deadline::Deadline;
use crate::base::error::Setting;
use crate::base::values::Slice;
use crate::generator::engine::tests::{by_definition, game, setup};
use crate::generator::store::checkpoint::{Checkpoint, Purpose};
use crate::generator::vector::Platform;
use crate::internals::{exercise_checkpoint, reseal_checkpoint};
use crate::tools::stats::{self, Stats, Tally};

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

fn fresh(notation: &str, least_held: u64) -> Sequence {
    Sequence::with_setup(
        &game(notation),
        Quantity::Values,
        &setup(Platform::fastest(), 2, least_held),
    )
}

#[test]
fn reads_in_any_order_match_the_reference() {
    let mut rng = Rng::with_seed(1);
    for notation in GAMES {
        let (expected, mut sequence) =
            (by_definition(&game(notation), 7000), fresh(notation, 1 << 9));
        for _ in 0..40 {
            let first = rng.usize(..7000);
            let last = rng.usize(first..7000);
            assert_eq!(
                sequence.values(first as u64..=last as u64).unwrap(),
                expected[first..=last],
                "{notation}"
            );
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
            let (heaps, mut expected) =
                (first as u64..end as u64, Tally::new(first as u64, largest_counted));
            let plain = Budget::new(1, 0);
            values[first..end].iter().for_each(|&value| {
                expected.add(Slice::U64(&[value]), Platform::portable(), &plain)
            });
            assert_eq!(
                stats::tally(&mut fresh(notation, 1 << 20), heaps.clone(), largest_counted)
                    .unwrap(),
                expected,
                "{notation} {heaps:?}"
            );
        }
    }
}

#[test]
fn a_period_too_long_to_hold_is_replayed() {
    let mut tight = setup(Platform::fastest(), 1, 1 << 15);
    tight.budget.memory = 1 << 21;
    let mut sequence = Sequence::with_setup(&game("0.16"), Quantity::Values, &tight);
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
    for (index, notation) in
        ["0.161", "0.3144", "sub:squares", "sub:26,104,313,417"].into_iter().enumerate()
    {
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

fn saving_to(path: &Path) -> Job {
    Job::new().checkpoint(path.to_path_buf())
}

fn stats(mut sequence: Sequence, job: &Job, last_heap: u64) -> Result<Stats> {
    Tallying::new().job(job.clone()).run(&mut sequence, ..=last_heap)
}

#[test]
fn interrupted_statistics_go_on_under_other_settings() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(3));
    for (index, notation) in
        ["0.167", "0.3144", "grundy", "0.56", "sub:fibonacci", "sub:26,104,313,417", "0.F6"]
            .into_iter()
            .enumerate()
    {
        let (path, last_heap) =
            (folder.path().join(index.to_string()), if notation == "0.F6" { 900 } else { 600_000 });
        let saving = saving_to(&path);
        for fifth in 0..4 {
            let settings = setup(
                rng.choice(Platform::all().split_off(1)).unwrap_or(Platform::portable()),
                rng.usize(1..4),
                1 << rng.u8(10..21),
            );
            let sequence = Sequence::with_setup(&game(notation), Quantity::Values, &settings);
            stats(sequence, &saving, last_heap / 6 * fifth).unwrap();
        }
        let one_step = saving.clone().time(Duration::ZERO);
        assert!(
            stats(fresh(notation, 1 << 12), &one_step, last_heap).unwrap().last_heap
                > last_heap / 2
        );
        let resumed = stats(fresh(notation, 1 << 14), &saving, last_heap).unwrap();
        assert_eq!(
            resumed,
            stats(fresh(notation, 1 << 20), &Job::new(), last_heap).unwrap(),
            "{notation}"
        );
    }
}

#[test]
fn a_period_is_found_across_checkpoints() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c.state");
    let found = (1..).find_map(|leg| {
        let mut sequence = fresh("0.16", 1 << 12);
        let mut saved = Checkpoint::open(&path, Purpose::Period).unwrap();
        let resumed = saved.load(&sequence.computation, MAX_HEAP).unwrap();
        assert_eq!(resumed.map_or(0, |resumed| resumed.computation.len()), (leg - 1) * 20_000);
        assert!(
            leg == 1 || matches!(Checkpoint::open(&path, Purpose::Period), Err(Error::Refused(_)))
        );
        drop(saved);
        sequence.find_period(leg * 20_000 - 1, &saving_to(&path), false).unwrap();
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

#[test]
fn a_later_checkpoint_is_told_from_a_damaged_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c.state");
    let search = || fresh("kayles", 1 << 10).find_period(1000, &saving_to(&path), false);
    search().unwrap();
    let mut bytes = fs::read(&path).unwrap();
    bytes[8] = 2;
    fs::write(&path, &bytes).unwrap();
    assert!(matches!(search(), Err(Error::Damaged { .. })));
    reseal_checkpoint(&mut bytes);
    fs::write(&path, &bytes).unwrap();
    assert!(matches!(search(), Err(Error::Refused(why)) if why.contains("version 2")));
}

fn with_memory(notation: &str, memory: u64) -> Sequence {
    Options { threads: Some(1), memory: Some(memory), ..Options::default() }
        .sequence(&game(notation))
}

/// The last heaps are near the least from which these periods can be proved.
#[test]
fn less_memory_never_turns_a_proof_into_no_period() {
    for (notation, last_heap, preperiod, period) in [
        ("0.16", 280_000, 105_351, 149_459),
        ("0.56", 345_000, 326_640, 144),
        ("sub:26,104,313,417", 18_173 + 1_019_643 + 416, 18_173, 1_019_643),
    ] {
        for memory in [1 << 30, 8 << 20, 2 << 20, 1 << 19] {
            match with_memory(notation, memory).period(last_heap) {
                Err(Error::Memory { .. }) if memory < 8 << 20 => {}
                found => {
                    let proved = found.unwrap().filter(|found| found.proof().is_some());
                    let proved = proved.map(|proved| (proved.preperiod, proved.period));
                    assert_eq!(proved, Some((preperiod, period)), "{notation} in {memory} bytes");
                }
            }
        }
    }
    assert_eq!(with_memory("0.16", 2 << 20).period(250_000).unwrap(), None);
}

#[test]
fn a_search_that_is_cut_off_vouches_only_for_what_it_watched() {
    let mut sequence = with_memory("0.16", 1200 << 10);
    sequence.value(280_000).unwrap();
    assert_eq!(sequence.proved(), None, "with so few landmarks the period should go unnoticed");
    sequence.set_deadline(Some(Deadline::passed()));
    assert_eq!(sequence.period(10_000_000).unwrap(), None);
    assert!(sequence.searched() < 105_351 + 149_459);

    sequence.set_deadline(None);
    assert_eq!(sequence.period(280_000).unwrap().map(|found| found.period), Some(149_459));
    assert_eq!(sequence.searched(), 280_001);
}

#[test]
fn a_deadline_ends_statistics_and_tables() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    let mut sequence = fresh("0.6", 1 << 20);
    sequence.write_table(&path, 99).unwrap();
    sequence.write_table_by(Some(Deadline::passed()), &path, 1_000_000).unwrap();
    assert_eq!(Table::open(&path).unwrap().len(), 100);

    sequence.set_deadline(Some(Deadline::passed()));
    assert!(matches!(
        Tallying::new().run(&mut sequence, ..=1_000_000),
        Err(Error::Needs { setting: Setting::Time, .. })
    ));
}
