//! Each kernel against a plain loop.

use fastrand::Rng;

use super::{Progression, apply_to_column, apply_to_columns, apply_with_number, mark_progressions};
use crate::base::values::Values;
use crate::game::rule::syntax::{BINARY, Binary, UNARY};
use crate::generator::vector::Platform;

#[test]
fn columns_have_the_exact_results() {
    let mut rng = Rng::with_seed(5);
    let mut applied = 0;
    for round in 0..6000 {
        let (_, operator, _) = BINARY[round % BINARY.len()];
        let bounds = [(); 2]
            .map(|()| [3, 1000, 1 << 25, 1 << 31, 1 << 50, 1 << 53, 1 << 62][rng.usize(..7)]);
        let len = rng.usize(..70);
        let [left, right] = bounds.map(|bound: i64| {
            let number = |_| {
                [bound, -bound, bound - 1, rng.i64(-bound..=bound), rng.i64(1..=bound)]
                    [rng.usize(..5)]
            };
            (0..len).map(number).collect::<Vec<_>>()
        });
        for platform in Platform::all() {
            let mut results = left.clone();
            let bound = apply_to_columns(
                platform,
                operator,
                &mut results,
                &right,
                bounds.map(i64::unsigned_abs),
            );
            let Some(bound) = bound else {
                assert_eq!(results, left);
                continue;
            };
            for ((&x, &y), result) in left.iter().zip(&right).zip(results) {
                assert_eq!(
                    Ok(result),
                    operator.apply(x, y),
                    "{operator:?} of {x} and {y} on {platform:?}"
                );
                assert!(result.unsigned_abs() <= bound);
            }
            applied += 1;
        }
    }
    assert!(applied > 3000);
}

#[test]
fn columns_with_one_number_or_none_have_the_exact_results() {
    let mut rng = Rng::with_seed(12);
    let mut applied = 0;
    for round in 0..4000 {
        let bound = [3, 1000, 1 << 31, 1 << 50, 1 << 62][rng.usize(..5)];
        let number = [rng.i64(-1..70), rng.i64(1..=bound), 1 << rng.u32(..52)][rng.usize(..3)];
        let least = [0, -bound][rng.usize(..2)];
        // Roots and quotients are hardest next to where they change.
        let hard = |_| {
            let x = rng.i64(least..=bound);
            let near = [x, bound, x.abs().isqrt().pow(2), x - x % number.max(1)][rng.usize(..4)];
            (near - rng.i64(0..2)).max(least)
        };
        let column: Vec<i64> = (0..40).map(hard).collect();
        let unary = UNARY[round % UNARY.len()].1;
        let binary =
            [Binary::Divide, Binary::Remainder, Binary::ShiftLeft, Binary::ShiftRight][round % 4];
        for platform in Platform::all() {
            let mut check =
                |found: Option<u64>, results: &[i64], exact: &dyn Fn(i64) -> Option<i64>| {
                    for (&x, &result) in column.iter().zip(results) {
                        let expected = if found.is_some() { exact(x) } else { Some(x) };
                        assert_eq!(
                            Some(result),
                            expected,
                            "{unary:?} or {binary:?} of {x} and {number} on {platform:?}"
                        );
                        assert!(found.is_none_or(|bound| result.unsigned_abs() <= bound));
                    }
                    applied += u32::from(found.is_some());
                };
            let mut results = column.clone();
            check(apply_to_column(platform, unary, &mut results, bound as u64), &results, &|x| {
                unary.apply(x).ok()
            });
            let mut results = column.clone();
            let found = apply_with_number(platform, binary, &mut results, number, bound as u64);
            check(found, &results, &|x| binary.apply(x, number).ok());
        }
    }
    assert!(applied > 4000);
}

#[test]
fn progressions_are_read_as_a_plain_loop_reads_them() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..400 {
        let bound = 1 << rng.u32(..18);
        let count = [1, 2, 63, 64, 65, 512, 513, 1100][rng.usize(..8)];
        let values: Values = (0..3 * (count - 1) + 1).map(|_| rng.u64(..bound)).collect();
        let values = values.as_slice();
        let mut part = |_| {
            let step = rng.isize(-3..=3);
            let slack = rng.usize(..values.len() - step.unsigned_abs() * (count - 1));
            Progression { start: if step < 0 { values.len() - 1 - slack } else { slack }, step }
        };
        let parts: Vec<_> = (0..1 + count % 3).map(&mut part).collect();
        let mut expected = vec![0; bound as usize];
        let moves = [0, rng.usize(..count)][rng.usize(..2)]..count;
        for turn in moves.clone() {
            expected[parts.iter().fold(0, |sum, part| sum ^ values.get(part.skip(turn).start))
                as usize] = 1;
        }
        for platform in Platform::all() {
            let mut marks = vec![0; bound as usize];
            mark_progressions(platform, values, &parts, moves.clone(), &mut marks);
            assert!(marks == expected, "{count} of {parts:?} on {platform:?}");
        }
    }
}
