//! Reading dropped heaps again, from histories whose gaps are laid out by hand.

use std::ops::Range;

use super::{assert_same, by_definition, game, setup};
use crate::Error;
use crate::base::values::Values;
use crate::generator::engine::{Computation, Cursor, Quantity, Saved, Snapshot, Stretch};
use crate::generator::vector::Platform;

/// A game with preperiod 403 and period 78. Any 90 values in a row are enough to replay it.
pub const LATE_PERIOD: &str = "sub:6,8,17,19,25";

/// A computation of the first `len` heaps that holds them all.
pub fn computed(notation: &str, len: u64) -> Computation {
    let mut computation = Computation::new(
        &game(notation),
        Quantity::Values,
        &setup(Platform::portable(), 1, 1 << 20),
    );
    while computation.len() < len {
        computation.advance(len).unwrap();
    }
    computation
}

/// A computation that holds only these heaps of `values`: a head, any landmarks, and a tail.
pub fn holding(
    notation: &str,
    values: &[u64],
    held: &[Range<u64>],
    snapshot: Option<Snapshot>,
) -> Computation {
    let stretch = |heaps: &Range<u64>| {
        let values: Values = heaps.clone().map(|heap| values[heap as usize]).collect();
        Stretch { start: heaps.start, values }
    };
    let [head, landmarks @ .., tail] = held else { panic!("a history has a head and a tail") };
    let landmarks = landmarks.iter().map(stretch).collect();
    let saved = Saved { head: stretch(head).values, landmarks, tail: stretch(tail), snapshot };
    computed(notation, 0).restored(saved).expect("the parts fit together")
}

/// The second landmark is too short to replay from.
const HELD: [Range<u64>; 5] = [0..100, 250..350, 400..410, 700..800, 900..1000];

fn with_gaps() -> (Computation, Vec<u64>) {
    let values = by_definition(&game(LATE_PERIOD), 1000);
    (holding(LATE_PERIOD, &values, &HELD, None), values)
}

fn assert_collects(cursor: &mut Cursor, source: &Computation, heaps: Range<usize>, values: &[u64]) {
    let collected = cursor.collect(source, heaps.start as u64..heaps.end as u64).unwrap();
    let collected: Vec<u64> = collected.as_slice().iter().collect();
    assert_same(&collected, &values[heaps.clone()], &format!("heaps {heaps:?}"));
}

#[test]
fn one_pass_crosses_every_gap() {
    let (source, values) = with_gaps();
    assert_collects(&mut Cursor::default(), &source, 0..1000, &values);
}

#[test]
fn a_cursor_may_jump_either_way() {
    let (source, values) = with_gaps();
    let mut cursor = Cursor::default();
    // The edges of each gap, small steps back, and leaps after which the replay has dropped its
    // start.
    for start in
        [100, 99, 249, 240, 350, 399, 410, 699, 690, 351, 800, 899, 150, 650, 680, 420, 5, 950]
    {
        assert_collects(&mut cursor, &source, start..start + 7, &values);
    }
}

#[test]
fn a_read_gives_no_more_than_was_asked_for() {
    let (source, values) = with_gaps();
    let mut cursor = Cursor::default();
    // After the first read, the replay has more values at hand than the second wants.
    for heaps in [120..200, 130..133, 20..23, 260..263, 950..953] {
        let read: Vec<u64> = cursor.read(&source, heaps.clone()).unwrap().iter().collect();
        assert!(!read.is_empty(), "{heaps:?}");
        assert!(values[heaps.start as usize..heaps.end as usize].starts_with(&read), "{heaps:?}");
    }
}

/// A replay takes every heap for common, which is known only of those that were computed.
#[test]
fn a_splitting_game_is_replayed_up_to_its_last_heap_and_no_further() {
    let whole = computed("kayles", 500);
    let values: Vec<u64> = whole.history.tail().iter().collect();
    let source = holding("kayles", &values, &[0..150, 350..500], whole.snapshot());
    assert_collects(&mut Cursor::default(), &source, 140..360, &values);
    let read: Vec<u64> = Cursor::default().read(&source, 340..900).unwrap().iter().collect();
    assert!(!read.is_empty() && values[340..].starts_with(&read));
}

#[test]
fn a_cancelled_read_stops() {
    let (source, _) = with_gaps();
    source.setup.budget.cancel.stop();
    assert!(matches!(Cursor::default().collect(&source, 0..10), Err(Error::Interrupted)));
}
