//! The search for an earlier copy of the last values, against trying every shift.

use fastrand::Rng;

use super::{continued, final_patterns, pattern, random_pattern};
use crate::base::values::{Slice, Values};
use crate::generator::period::recurrence::{
    end_occurs_before, least_shift, repeating_end, rising_end,
};

fn least_shift_by_brute_force(values: &[u64], count: usize, longest: usize) -> Option<usize> {
    let end = &values[values.len().checked_sub(count)?..];
    (1..=longest.min(values.len() - count))
        .find(|shift| values[..values.len() - shift].ends_with(end))
}

fn check_least_shift(values: &[u64], count: usize, longest: usize) {
    let narrowest: Values = values.iter().copied().collect();
    assert_eq!(
        least_shift(narrowest.as_slice(), count, longest),
        least_shift_by_brute_force(values, count, longest),
        "the last {count} of {values:?}, up to {longest} back"
    );
    let occurs_anywhere = least_shift_by_brute_force(values, count, values.len()).is_some();
    assert_eq!(
        end_occurs_before(narrowest.as_slice(), count as u64),
        occurs_anywhere,
        "{count} of {values:?}"
    );
}

/// Values are searched as bytes. These share theirs, so that a match can begin inside a value.
#[test]
fn short_ends_are_found_at_every_width() {
    let mut rng = Rng::with_seed(1);
    let alphabets: [&[u64]; 3] = [&[0, 1], &[0, 1, 0x100, 0x101], &[0, 1, 0x1_0000, 0x100_0000]];
    for alphabet in alphabets {
        for _ in 0..250 {
            let values: Vec<u64> =
                (0..rng.usize(..16)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect();
            check_least_shift(&values, rng.usize(1..4), rng.usize(..16));
        }
    }
}

/// Only every so many heaps are probed at first, and a copy may lie anywhere between them.
#[test]
fn a_single_copy_is_found_at_every_shift() {
    let mut rng = Rng::with_seed(3);
    for (count, largest) in [(127, 3), (200, 300)] {
        for shift in (1..=140).chain(4060..=4210) {
            let start: Vec<u64> = (0..4300).map(|_| rng.u64(..largest)).collect();
            check_least_shift(&continued(&start, shift, 0, 4300 + count), count, 4200);
        }
    }
}

/// The search starts with the last 64 values, and must go on when only those recur.
#[test]
fn long_ends_are_not_taken_for_their_last_values() {
    let mut rng = Rng::with_seed(2);
    for odd_one in [1, 0x100] {
        for _ in 0..20 {
            let period = rng.usize(70..100);
            let mut start = vec![0; period + rng.usize(..3)];
            start[rng.usize(..period)] = odd_one;
            let values = continued(&start, period, 0, rng.usize(150..220));
            check_least_shift(&values, rng.usize(65..110), rng.usize(80..120));
        }
    }
}

#[test]
fn a_repeating_end_is_traced_back_to_its_first_heap() {
    let mut rng = Rng::with_seed(3);
    for len in (0..20).cycle().take(300) {
        let values = random_pattern(&mut rng, 0, len);
        let count = rng.u64(1..6);
        let expected = final_patterns(&values)
            .find(|found| found.saltus == 0 && found.end() + count <= len as u64);
        assert_eq!(
            repeating_end(Slice::U64(&values), count as usize, len),
            expected,
            "{count} of {values:?}"
        );
    }
}

#[test]
fn a_rising_end_is_traced_back_to_its_first_heap() {
    for (start, preperiod) in [(&[0, 4, 1][..], 0), (&[9, 0, 4, 1], 1), (&[0, 4, 9, 5, 9, 6], 3)] {
        // Four values and their copies are just enough, and the copies lie just near enough.
        let values = continued(start, 3, 5, preperiod + 3 + 4);
        assert_eq!(rising_end(Slice::U64(&values), 4, 3), Some(pattern(preperiod as u64, 3, 5)));
        assert_eq!(rising_end(Slice::U64(&values), 5, 3), None);
        assert_eq!(rising_end(Slice::U64(&values), 4, 2), None);
    }
}

#[test]
fn falling_values_have_no_saltus() {
    assert_eq!(rising_end(Slice::U8(&[9, 8, 7, 6, 5, 4]), 2, 3), None);
    assert_eq!(rising_end(Slice::U8(&[]), 2, 3), None);
}

/// In one byte, the step from 200 to 44 looks like a rise of 100.
#[test]
fn a_step_that_wraps_is_no_part_of_a_pattern() {
    assert_eq!(rising_end(Slice::U8(&[100, 200, 44, 144, 244]), 4, 1), Some(pattern(2, 1, 100)));
}
