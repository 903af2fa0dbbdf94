//! Lists against a filter over the reference engine's values.

use super::*;
use crate::generator::engine::Mask;
use crate::{EngineChoice, Options, Sequence, Tallying};

const FAR: u64 = 10u64.pow(18);

fn sequence(game: &str) -> Sequence {
    Options { threads: Some(1), ..Options::default() }.sequence(&game.parse().unwrap())
}

fn list(game: &str, select: Select, most: Option<u64>, heaps: impl RangeBounds<u64>) -> Vec<u64> {
    Listing { most, ..Listing::new(select) }.run(&mut sequence(game), heaps).unwrap().heaps
}

/// The values of heaps 0 to `last`, each from the definition.
fn by_definition(game: &str, last: u64) -> Vec<u64> {
    let options = Options { engine: EngineChoice::Reference, ..Options::default() };
    let mut computation = crate::generator::engine::Computation::new(
        &game.parse().unwrap(),
        crate::generator::engine::Quantity::Values,
        &options.setup(),
    );
    while computation.len() <= last {
        computation.advance(last + 1).unwrap();
    }
    computation.history.tail().iter().collect()
}

fn assert_lists(game: &str, select: Select, expected: &[u64], last: u64) {
    for from in [0, 1, 7, 70, 333, last] {
        let expected: Vec<u64> = expected.iter().copied().filter(|&heap| heap >= from).collect();
        assert_eq!(
            list(game, select, None, from..=last),
            expected,
            "{game}, {select:?} from {from}"
        );
        let first = &expected[..expected.len().min(5)];
        assert_eq!(
            list(game, select, Some(5), from..=last),
            first,
            "{game}, {select:?} from {from}"
        );
    }
}

#[test]
fn values_and_records_are_those_of_the_definition() {
    let last = 1500;
    for game in [
        "kayles",
        "0.6",
        "0.4",
        "lasker",
        "nim",
        "allbut:2,3",
        "sub:2,5,7",
        "sub:3..14",
        "sub:40",
        "sub:squares",
    ] {
        let values = by_definition(game, last);
        let having = |test: &dyn Fn(usize) -> bool| {
            (0..=last).filter(|&heap| test(heap as usize)).collect::<Vec<_>>()
        };
        for value in [0, 1, 2, 4, 9, 256, 400] {
            assert_lists(game, Select::Value(value), &having(&|heap| values[heap] == value), last);
        }
        let records = having(&|heap| values[..heap].iter().all(|&earlier| earlier < values[heap]));
        assert_lists(game, Select::Records, &records, last);
    }
}

#[test]
fn rare_heaps_are_those_that_stats_counts() {
    let last = 1500;
    // 0.53 has an odd period, and 0.106 a parity rule.
    for text in ["kayles", "0.6", "0.53", "0.106", "0.104", "4.7", "lasker", "grundy"] {
        let rare = Tallying::new().run(&mut sequence(text), ..=last).unwrap().rare.unwrap();
        let game: Game = text.parse().unwrap();
        let parity = Mask::parity_of(game.code().unwrap()).filter(|_| rare.uses_parity);
        let mask = Mask { bits: rare.mask, parity };
        let values = (0..).zip(by_definition(text, last));
        let expected: Vec<u64> =
            values.filter(|&(heap, value)| !mask.is_common(heap, value)).map(|hit| hit.0).collect();
        assert_eq!((expected.len() as u64, expected.last().copied()), (rare.count, rare.last));
        assert_lists(text, Select::Rare, &expected, last);
    }
    assert!(Listing::new(Select::Rare).run(&mut sequence("0.31"), ..=last).is_err());
}

#[test]
fn a_period_ends_a_list_that_has_no_more() {
    assert_eq!(list("kayles", Select::Value(0), Some(5), ..), [0]);
    assert_eq!(list("kayles", Select::Records, Some(99), ..), [0, 1, 2, 3, 5, 11, 15, 27]);
    assert_eq!(list("kayles", Select::Rare, None, ..=FAR).last(), Some(&70));
    assert_eq!(list("lasker", Select::Value(FAR), Some(5), ..), [FAR - 1]);
    assert_eq!(list("sub:1..3", Select::Value(4), Some(5), ..), [0; 0]);
    assert_eq!(list("sub:1..3", Select::Records, Some(5), ..), [0, 1, 2, 3]);
}

#[test]
fn far_heaps_come_at_once() {
    assert_eq!(list("kayles", Select::Value(1), Some(3), FAR..), [FAR, FAR + 4, FAR + 9]);
    assert_eq!(list("nim", Select::Records, Some(2), FAR..), [FAR, FAR + 1]);
    assert_eq!(list("sub:1..999999999999999999", Select::Value(0), Some(3), ..), [0, FAR, 2 * FAR]);
    assert_eq!(list("sub:1..999999999999999999", Select::Value(0), Some(99), ..).len(), 10);
    assert_eq!(
        list("sub:1,2,4", Select::Value(1), Some(9), MAX_HEAP - 4..),
        [MAX_HEAP - 3, MAX_HEAP]
    );
}
