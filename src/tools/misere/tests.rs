//! Quotients against published figures and against the game tree.

use fastrand::Rng;

use super::candidate::Candidate;
use super::monoid::Monoid;
use super::pieces::{Pieces, after};
use super::search::PartialQuotient;
use super::splits::Splits;
use super::tree::Tree;
use crate::base::budget::Budget;
use crate::game::Game;

fn quotient(game: &str, last_heap: u64, threads: usize) -> PartialQuotient {
    let mut quotient = PartialQuotient::new(&game.parse().unwrap());
    quotient.extend(last_heap, &Budget::new(threads, 1 << 30)).unwrap();
    quotient
}

fn size(quotient: &PartialQuotient) -> (usize, usize) {
    (quotient.verified.monoid.order(), quotient.verified.monoid.count_losing())
}

/// The figures are Plambeck and Siegel's.
#[test]
fn solved_games_have_their_published_quotients() {
    for (game, order, period) in [("0.123", 20, 5), ("kayles", 40, 12), ("0.644", 172, 442)] {
        let found = quotient(game, u64::MAX, 1);
        assert_eq!((size(&found).0, found.period.unwrap().period), (order, period), "{game}");
    }
    assert_eq!(size(&quotient("0.07", 33, 1)), (638, 109));
}

#[test]
fn a_wrong_claim_about_earlier_heaps_is_found() {
    let (game, budget) = ("sub:1".parse().unwrap(), Budget::new(1, 1 << 30));
    // Heap 2 owes a move where heap 1 did already, so no sum needs the last heap to fail.
    let mut nobody_loses = Candidate::unverified(Monoid::trivial(), vec![0, 0, 0]);
    assert_eq!(nobody_loses.least_failure(&game, &budget).unwrap(), Some(vec![1]));
}

#[test]
fn grouped_splits_have_the_plain_products() {
    let (mut rng, kayles) = (Rng::with_seed(2), quotient("kayles", 99, 1));
    let monoid = &kayles.verified.monoid;
    for round in 0..60 {
        let usual: Vec<_> = (0..6).map(|_| rng.u32(..40)).collect();
        let element = |heap: usize| match rng.u32(..400) {
            0 => rng.u32(..40),
            _ => usual[heap % (1 + round % 3) + 3 * usize::from(rng.u8(..) < 9)],
        };
        let (elements, mut splits): (Vec<_>, _) =
            ((0..4000).map(element).collect(), Splits::default());
        for total in (3..4000).step_by(37).flat_map(|total| [total, total - 1]) {
            let largest_smaller = (total - round % 2) / 2;
            let mut expected = monoid.no_elements();
            for part in 1..=largest_smaller {
                expected.set(monoid.times(elements[part], elements[total - part]) as usize, true);
            }
            assert_eq!(
                splits.products(monoid, &elements, total, largest_smaller),
                expected,
                "{round} {total}"
            );
        }
    }
}

#[test]
fn threads_change_nothing() {
    let [alone, shared] = [1, 5].map(|threads| quotient("0.64", 14, threads));
    assert_eq!(size(&alone).0, 2248);
    assert_eq!(
        (&alone.verified.elements, &alone.changes),
        (&shared.verified.elements, &shared.changes)
    );
}

/// Asks the quotient itself, where a referee might fall back on the tree.
#[test]
fn every_kind_of_game_has_the_outcomes_of_its_tree() {
    let (mut rng, budget) = (Rng::with_seed(1), Budget::new(1, 1 << 30));
    let mut lost = 0;
    for round in 0..300 {
        let [a, b, c] = [(); 3].map(|()| rng.u8(..8));
        let notation = match round % 6 {
            0 => format!("0.{a}!{b}!{c}!"),
            1 => format!("0.{a}{:X}", b + 8),
            2 => format!("0.{a}[{b}{c}]"),
            3 => format!("rule: n-1-{a}; n/2, n/(3+{b}) if n > {c}"),
            _ => format!("{}.{a}{b}{c}", 4 * (round / 6 % 2)),
        };
        let game: Game = notation.parse().unwrap();
        let mut quotient = PartialQuotient::new(&game);
        // What it holds is right even if it ran out of memory.
        _ = quotient.extend(12, &Budget::new(1, 2 << 20));
        let largest = if quotient.covers(12) { 12 } else { quotient.last_heap() };
        let mut tree = Tree::new(Pieces::new(vec![game], &budget));
        let monoid = &quotient.verified.monoid;
        for count in (1..6).cycle().take(25) {
            let heaps: Vec<_> = (0..count).map(|_| rng.u64(..=largest.min(20 / count))).collect();
            let product = heaps
                .iter()
                .fold(0, |product, &heap| monoid.times(product, quotient.element(heap)));
            let pieces: Vec<_> =
                heaps.iter().map(|&heap| tree.pieces.number(0, heap.into()).unwrap()).collect();
            let is_lost = !tree.is_win(after(&[], 0, &pieces)).unwrap();
            assert_eq!(monoid.is_losing[product as usize], is_lost, "{notation} {heaps:?}");
            lost += u32::from(is_lost);
        }
    }
    assert!(lost > 1000, "{lost}");
}
