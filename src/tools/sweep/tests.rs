//! Rows that come through a standard form, against searches of the games themselves.

use super::cousins::Cousin;
use super::finding::Finding;
use super::*;
use crate::base::shares::Shares;
use crate::game::Game;
use crate::generator::engine::Quantity;
use crate::generator::sequence::{Job, Read, Sequence};
use crate::{Error, Options};

fn options(memory: u64) -> Options {
    Options { threads: Some(1), memory: Some(memory), ..Options::default() }
}

fn rows(families: &[&str], last_heap: u64, outcomes: bool, options: &Options) -> Vec<SweepRow> {
    let sweep =
        Sweep::builder(families).last_heap(last_heap).outcomes(outcomes).build(options).unwrap();
    let mut all = Vec::new();
    let keep = |rows: &[SweepRow]| {
        all.extend_from_slice(rows);
        Ok::<(), Error>(())
    };
    sweep.run(options, keep).unwrap();
    all
}

fn assert_rows_are_computed(families: &[&str], last_heap: u64, outcomes: bool, options: &Options) {
    for row in rows(families, last_heap, outcomes, options) {
        let mut own = options.sequence(&row.game);
        let found = own.find_period(last_heap, &Job::new(), outcomes).unwrap();
        let mut finding = Finding::of(&mut own, found).unwrap();
        let is_proved = row.status == crate::Status::Proved;
        if is_proved {
            // A search may stop anywhere after its proof, and the rare heaps are counted up to
            // there.
            assert!(row.last_heap <= last_heap, "{row:?}");
            finding.len = row.last_heap + 1;
            finding.census = finding::Census::of(&mut own, &row.game, 0, finding.len).unwrap();
        }
        let mut computed = SweepRow::new(row.game.clone(), finding, row.index, row.settings);
        if is_proved && computed.proof.is_some() {
            computed.proof = row.proof.clone();
        }
        assert_eq!(row, computed, "to heap {last_heap}");
        if row.proof.as_deref() == Some("guy-smith") {
            let again = options.sequence(&row.game).period(row.last_heap).unwrap();
            assert!(again.is_some_and(|found| found.proof.is_some()), "{row:?}");
        }
    }
}

#[test]
fn derived_rows_are_the_computed_ones() {
    let options = options(1 << 30);
    for outcomes in [false, true] {
        assert_rows_are_computed(&["0.???", "4.??"], 1500, outcomes, &options);
        assert_rows_are_computed(
            &["0.0?8", "0.2?C", "8.?", "C.2?", "0.A?", "0.E?", "0.?8"],
            400,
            outcomes,
            &options,
        );
    }
}

/// A form and its cousin need different numbers of heaps to prove a saltus.
#[test]
fn derived_rows_are_the_computed_ones_with_a_saltus() {
    for last_heap in [30, 90, 250, 700] {
        assert_rows_are_computed(
            &["0.28", "0.A2", "0.8", "0.2B", "0.6F", "8.0"],
            last_heap,
            false,
            &options(1 << 30),
        );
    }
}

/// These limits cross the first pattern, the first proof and each new largest value of every game.
#[test]
fn derived_rows_are_the_computed_ones_at_every_limit() {
    let options = options(1 << 30);
    let families = [
        "0.4", "0.07", "4.0", "4.4", "0.6", "0.04", "0.26", "0.44", "0.45", "0.24", "0.8", "0.A2",
        "8.0",
    ];
    for last_heap in 0..260 {
        assert_rows_are_computed(&families, last_heap, false, &options);
        assert_rows_are_computed(&families, last_heap, true, &options);
    }
    // Here a window certificate comes long before Guy and Smith's theorem.
    for last_heap in (3200..7600).step_by(97) {
        assert_rows_are_computed(&["0.644", "0.055"], last_heap, false, &options);
    }
}

#[test]
fn derived_rows_are_the_computed_ones_where_values_were_dropped() {
    let options = options(4 << 20);
    for last_heap in [400_000, 700_000] {
        assert_rows_are_computed(&["0.6", "0.454", "4.404"], last_heap, false, &options);
    }
}

/// Guy and Smith's theorem would need twice these heaps, but the window's proof is enough.
#[test]
fn a_late_period_is_derived_where_values_were_dropped() {
    let (options, last_heap) = (options(2 << 20), 550_000);
    let game: Game = "4.406".parse().unwrap();
    let standard = game.standard().unwrap();
    let mut form = options.sequence(&standard.form);
    let has_pattern = form.period(last_heap).unwrap().is_some();
    assert!(!form.computation().history.is_whole());
    let derived = Cousin { game: &game, shift: standard.shift, form: &mut form, has_pattern }
        .derive(last_heap, false);
    assert!(
        derived
            .unwrap()
            .is_some_and(|finding| finding.found.is_some_and(|found| 2 * found.end() > last_heap))
    );
    assert_rows_are_computed(&["4.406"], last_heap, false, &options);
}

#[test]
fn nearly_every_cousin_is_derived() {
    let options = options(1 << 30);
    let games = rows(&["0.???"], 0, false, &options).into_iter().map(|row| row.game);
    let mut counts = [0; 2];
    for game in games.filter(|game| game.shape().most_parts == 2) {
        let Some(standard) = game.standard().filter(|standard| standard.shift > 0) else {
            continue;
        };
        let mut form = options.sequence(&standard.form);
        let has_pattern = form.period(3000).unwrap().is_some();
        let derived = Cousin { game: &game, shift: standard.shift, form: &mut form, has_pattern }
            .derive(3000, false);
        counts[usize::from(derived.unwrap().is_some())] += 1;
    }
    assert!(counts[1] > 20 * counts[0], "{counts:?}");
}

#[test]
fn a_row_does_not_depend_on_its_family() {
    let options = options(1 << 30);
    for row in rows(&["0.??", "4.?"], 700, false, &options) {
        let alone = rows(&[&row.game.to_string()], 700, false, &options).remove(0);
        assert_eq!(SweepRow { index: row.index, settings: row.settings, ..alone }, row);
    }
}

#[test]
fn a_game_takes_over_idle_threads_and_keeps_its_values() {
    for (text, last_heap) in [
        ("0.007", 20_000),
        ("0.6", 60_000),
        ("0.161", 90_000),
        ("0.F6", 1500),
        ("sub:squares", 200_000),
    ] {
        let game: Game = text.parse().unwrap();
        let shares = Shares::new(3, 3 << 30, 3);
        let mut setup = options(1 << 30).setup();
        setup.budget.share = [(); 3].map(|()| Some(shares.join()))[0].clone();
        let mut sequence = Sequence::with_setup(&game, Quantity::Values, &setup);
        sequence.value(last_heap / 2).unwrap();
        assert_eq!(sequence.budget().threads, 1);
        (0..2).for_each(|_| shares.leave());
        let values = sequence.values(0..=last_heap).unwrap();
        assert_eq!(sequence.budget().threads, 3, "{text}");
        assert!(
            values == options(1 << 30).sequence(&game).values(0..=last_heap).unwrap(),
            "{text}"
        );
    }
}

#[test]
fn a_stream_that_has_failed_is_not_written_again() {
    /// It takes the header, and counts the attempts after that.
    struct Full<'a>(&'a mut usize);
    impl std::io::Write for Full<'_> {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            if !bytes.starts_with(b"sub:") {
                return Ok(bytes.len());
            }
            *self.0 += 1;
            Err(std::io::ErrorKind::StorageFull.into())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let (options, mut attempts) = (crate::Options::new().threads(2), 0);
    let sweep = crate::Sweep::builder(&["subsets:1..10"]).build(&options).unwrap();
    assert!(sweep.write(&options, Full(&mut attempts)).is_err());
    assert_eq!(attempts, 1);
}
