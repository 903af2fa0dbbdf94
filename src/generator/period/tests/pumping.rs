//! The theorem `pumping`, at the edge of its bound on N.

use super::{continued, pattern, preperiod_of};
use crate::base::values::Slice;
use crate::generator::engine::tests::{by_definition, game};
use crate::generator::period::Proof;
use crate::generator::period::pumping::{applies, heaps_needed, prove};

#[test]
fn it_is_for_codes_that_repeat_or_have_unequal_parts() {
    for (notation, expected) in
        [("0.77", false), ("0.F", false), ("0.77!", true), ("4!.0", true), ("0.[12]", true)]
    {
        assert_eq!(applies(game(notation).code().unwrap()), expected, "{notation}");
    }
}

/// The pattern has n0 = 2 and p = 5, and P is its least multiple that suits the block.
#[test]
fn each_kind_of_code_needs_k_n0_plus_h_p_plus_t_heaps() {
    for (notation, k, h, multiple, t) in [
        ("0.3[1]", 1, 2, 5, 1),
        ("0.00[1]", 1, 2, 5, 2),
        ("0.377[1]", 2, 3, 5, 3),
        ("0.F[1]", 3, 4, 5, 1),
        ("4!.0", 2, 3, 5, 0),
        ("0.74!", 2, 3, 5, 2),
        ("0.F4!", 3, 6, 5, 2),
        ("0.1[7!]", 2, 4, 5, 1),
        ("0.F![1]", 3, 7, 5, 1),
        ("0.7[12]", 2, 3, 10, 1),
        ("0.7[12222]", 2, 3, 5, 1),
        ("0.7[1222222222]", 2, 3, 10, 1),
    ] {
        let game = game(notation);
        let code = game.code().unwrap();
        let needed = k * 2 + h * multiple + t;
        let values = continued(&[0, 7, 1, 2, 3, 4, 5], 5, 0, needed);
        assert_eq!(
            prove(Slice::U64(&values), code),
            Some(pattern(2, 5, 0).by(Proof::Pumping)),
            "{notation}"
        );
        assert_eq!(prove(Slice::U64(&values[..needed - 1]), code), None, "{notation}");
    }
}

#[test]
fn a_pattern_from_heap_zero_is_applied_from_heap_one() {
    let game = game("0.77!");
    let needed =
        |preperiod, period| heaps_needed(game.code().unwrap(), pattern(preperiod, period, 0));
    assert_eq!([needed(0, 5), needed(1, 5), needed(2, 5)], [Some(19), Some(19), Some(21)]);
    assert_eq!(needed(1, u64::MAX / 2), None);
}

/// Each pattern lasts for as many heaps as `guy-smith` would ask, and then breaks.
#[test]
fn neither_kind_of_room_can_go() {
    for (notation, preperiod, period, broken_at) in [("0.16!", 3, 3, 15), ("0.00000[2]", 0, 1, 7)] {
        let game = game(notation);
        let values = by_definition(&game, broken_at + 1);
        let unbroken = &values[..broken_at as usize];
        assert_eq!(preperiod_of(unbroken, period, 0), preperiod, "{notation}");
        assert!(preperiod_of(&values, period, 0) > preperiod, "{notation}");
        assert_eq!(prove(Slice::U64(unbroken), game.code().unwrap()), None, "{notation}");
    }
}
