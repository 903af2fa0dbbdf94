//! What a period says of far heaps, and how it is named and stored.

use std::convert::Infallible;

use serde::ser::{SerializeMap, Serializer};

use super::pattern;
use crate::generator::period::divisors::least_divisor;
use crate::generator::period::{Period, Proof, Status, theorem_named};

#[test]
fn a_far_heap_reduces_to_the_first_period() {
    let found = pattern(5, 3, 2);
    assert_eq!(found.end(), 8);
    for heap in 0..30 {
        let (mut reduced, mut laps) = (heap, 0);
        while reduced >= 8 {
            reduced -= 3;
            laps += 1;
        }
        assert_eq!(found.reduce(heap), (reduced, laps), "heap {heap}");
    }
}

#[test]
fn a_raised_value_never_wraps() {
    let found = pattern(5, 3, 2);
    assert_eq!(found.raise(7, 10).unwrap(), 27);
    assert_eq!(found.raise(1, u64::MAX / 2).unwrap(), u64::MAX);
    assert!(found.raise(2, u64::MAX / 2).is_err());
    assert!(found.raise(0, u64::MAX / 2 + 1).is_err());
}

#[test]
fn only_a_theorem_makes_a_period_proved() {
    let observed = pattern(5, 3, 2);
    assert_eq!(observed.proof(), None);
    assert_eq!(Status::of(None), Status::None);
    assert_eq!(Status::of(Some(observed)), Status::Observed);
    assert_eq!(Status::of(Some(observed.by(Proof::AllBut))), Status::Proved);
}

/// Files hold the numbers and scripts read the names, so neither may change.
#[test]
fn each_theorem_keeps_its_number_and_its_name() {
    for (proof, number, name) in [
        (Proof::GuySmith, 1, "guy-smith"),
        (Proof::Subtraction, 2, "subtraction"),
        (Proof::AllBut, 3, "all-but"),
        (Proof::Window, 4, "window"),
        (Proof::SingleRange, 5, "single-range"),
        (Proof::NimLike, 6, "nim-like"),
        (Proof::Saltus, 7, "saltus"),
        (Proof::Residues, 8, "residues"),
        (Proof::Pumping, 9, "pumping"),
    ] {
        let proved = pattern(9, 1, 7).by(proof);
        assert_eq!(proved.proof(), Some(name));
        assert_eq!(Period::to_words(Some(proved)), [number, 9, 1, 7]);
        assert_eq!(Period::from_words([number, 9, 1, 7]), Some(proved));
        assert_eq!(theorem_named(&name.to_uppercase()), Some(name));
    }
    assert_eq!(theorem_named("guy"), None);
}

#[test]
fn each_status_keeps_its_word() {
    for (status, word) in
        [(Status::Proved, "proved"), (Status::Observed, "observed"), (Status::None, "none")]
    {
        assert_eq!(status.word(), word);
        assert_eq!(serde_json::to_value(status).unwrap(), word);
        assert_eq!(Status::from_cell(&word.to_uppercase()).unwrap(), status);
    }
    assert!(Status::from_cell("unproved").is_err());
}

#[test]
fn json_has_the_same_keys_with_a_period_and_without() {
    let json = |found| {
        let mut serializer = serde_json::Serializer::new(Vec::new());
        let mut map = serializer.serialize_map(None).unwrap();
        Period::serialize_entries(found, &mut map).unwrap();
        map.end().unwrap();
        String::from_utf8(serializer.into_inner()).unwrap()
    };
    let found = pattern(5, 3, 2);
    assert_eq!(
        json(Some(found.by(Proof::Saltus))),
        r#"{"preperiod":5,"period":3,"saltus":2,"proof":"saltus"}"#
    );
    assert_eq!(json(Some(found)), r#"{"preperiod":5,"period":3,"saltus":2,"proof":null}"#);
    assert_eq!(json(None), r#"{"preperiod":null,"period":null,"saltus":null,"proof":null}"#);
}

#[test]
fn nothing_unproved_is_stored_or_read_back() {
    assert_eq!(Period::to_words(None), [0; 4]);
    assert_eq!(Period::to_words(Some(pattern(5, 3, 2))), [0; 4]);
    assert_eq!(Period::from_words([0, 5, 3, 2]), None, "no theorem");
    assert_eq!(Period::from_words([1000, 5, 3, 2]), None, "an unknown theorem");
    assert_eq!(Period::from_words([1, 5, 0, 2]), None, "an empty period");
}

#[test]
fn a_saltus_is_shown_only_if_there_is_one() {
    assert_eq!(pattern(5, 3, 0).to_string(), "period 3 from heap 5");
    assert_eq!(pattern(5, 3, 1).to_string(), "period 3 with saltus 1 from heap 5");
}

#[test]
fn every_multiple_of_a_period_reduces_to_it() {
    for least in 1..=30 {
        for times in 1..=30 {
            let Ok(found) =
                least_divisor::<Infallible>(least * times, |shift| Ok(shift.is_multiple_of(least)));
            assert_eq!(found, least, "from {times} periods");
        }
    }
}

#[test]
fn a_divisor_that_cannot_be_tested_is_not_passed_over() {
    assert_eq!(least_divisor(12, |_| Err("cancelled")), Err("cancelled"));
}
