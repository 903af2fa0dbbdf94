//! The theorem `saltus`, against its statement in `docs/proofs.md`, whose letters are used here.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{at_leisure, continued, final_patterns, pattern, preperiod_of, random_repeating_code};
use crate::Error;
use crate::base::budget::Budget;
use crate::base::values::Slice;
use crate::game::Game;
use crate::generator::engine::tests::{by_definition, game};
use crate::generator::period::effort::Effort;
use crate::generator::period::saltus::{SaltusClaim, applies, most_heaps_used, prove};
use crate::generator::period::{Period, Proof};

/// A pattern that `values` follow. They need not be the game's, since the conditions only read
/// them.
#[derive(Debug)]
struct Statement {
    game: Game,
    values: Vec<u64>,
    pattern: Period,
}

/// What the theorem asks about one move.
struct Move {
    value: u64,
    weight: u64,
    is_steady: bool,
    is_level: bool,
}

impl Statement {
    fn q(&self) -> u64 {
        (0..64).map(|power| 1 << power).rfind(|&q| self.pattern.saltus.is_multiple_of(q)).unwrap()
    }

    fn xor(&self, heaps: &[u64]) -> u64 {
        heaps.iter().fold(0, |xor, &heap| xor ^ self.values[heap as usize])
    }

    fn classify(&self, n: u64, parts: &[u64]) -> Move {
        let q = self.q();
        let without = |free: usize| [&parts[..free], &parts[free + 1..]].concat();
        // As in the product, three heaps must have a free one.
        let whole = (parts.len() < 3).then(|| parts.to_vec());
        let rests: Vec<_> =
            (0..parts.len()).map(without).chain(whole).filter(|rest| self.xor(rest) < q).collect();
        let takes_much = n - parts.iter().sum::<u64>() > self.game.code().unwrap().prefix_len();
        let can_grow = |rest: &Vec<u64>| {
            rest.len() == 2 && rest.iter().all(|&heap| heap >= self.pattern.preperiod)
        };
        Move {
            value: self.xor(parts),
            weight: q * parts.iter().map(|&heap| self.values[heap as usize] / q).sum::<u64>()
                + self.xor(parts) % q,
            is_steady: !rests.is_empty(),
            is_level: rests.iter().any(|rest| takes_much || can_grow(rest)),
        }
    }

    /// Whether heap `n` meets each of the three conditions.
    fn conditions_at(&self, n: u64) -> [bool; 3] {
        let moves: Vec<_> =
            self.game.options(n).iter().map(|parts| self.classify(n, parts)).collect();
        let q = self.q();
        let g = self.values[n as usize];
        let early = &self.values[..self.pattern.preperiod as usize];
        let b = (0..).step_by(q as usize).find(|b| early.iter().all(|value| value < b)).unwrap();
        let b_plus_s = b + self.pattern.saltus;
        [
            moves
                .iter()
                .all(|option| option.weight < g || !(option.weight - g).is_multiple_of(2 * q)),
            (0..b_plus_s)
                .all(|value| moves.iter().any(|option| option.is_level && option.value == value)),
            (b_plus_s..g)
                .all(|value| moves.iter().any(|option| option.is_steady && option.value == value)),
        ]
    }

    fn least_len(&self) -> u64 {
        let code = self.game.code().unwrap();
        let Period { preperiod: n0, period: p, .. } = self.pattern;
        u64::from(code.most_parts().max(1)) * (n0 + p) + 2 * p + code.prefix_len()
    }

    /// The names of the conditions that fail.
    fn failures(&self) -> Vec<&'static str> {
        let len = self.values.len() as u64;
        let p = self.pattern.period;
        if !(2 * p).is_multiple_of(self.game.code().unwrap().block().len().max(1) as u64) {
            return vec!["block"];
        }
        if len < self.least_len() {
            return vec!["N"];
        }
        let met: Vec<_> = (len - 2 * p..len).map(|n| self.conditions_at(n)).collect();
        (0..3)
            .filter(|&index| met.iter().any(|met| !met[index]))
            .map(|index| ["1", "2", "3"][index])
            .collect()
    }

    fn claim(&self) -> SaltusClaim<'_> {
        SaltusClaim {
            values: Slice::U64(&self.values),
            code: self.game.code().unwrap(),
            pattern: self.pattern,
        }
    }

    fn is_accepted(&self) -> bool {
        at_leisure(|effort| self.claim().holds(effort))
    }
}

/// A short pattern in a game's first values, carried on to about as many heaps as the theorem asks
/// for.
fn random_statement(rng: &mut Rng) -> Option<Statement> {
    let digits = rng.choice(["3 3 7 B F F", "0 1 2 3 3 6 7", "1 3 5 7 8 9 B C D E F"]).unwrap();
    let game =
        Some(random_repeating_code(rng, digits)).filter(|game| applies(game.code().unwrap()))?;
    let mut start = by_definition(&game, rng.u64(6..16));
    let found = final_patterns(&start)
        .find(|found| found.saltus > 0 && 2 * found.end() <= start.len() as u64 + 4)?;
    let times = rng.choice([1, 1, 2]).unwrap();
    let pattern =
        pattern(found.preperiod.max(1) + rng.u64(..2), times * found.period, times * found.saltus);
    start = continued(&start, found.period as usize, found.saltus, pattern.end() as usize);
    if rng.u8(..3) == 0 {
        let heap = rng.usize(1..start.len());
        start[heap] = rng.u64(..=start[heap] + 2);
    }
    let mut statement = Statement { game, values: Vec::new(), pattern };
    let len = statement.least_len() + rng.choice([0, 1, 1, 2, 5, 9]).unwrap() - 1;
    statement.values = continued(&start, pattern.period as usize, pattern.saltus, len as usize);
    Some(statement).filter(|_| len < 40)
}

/// Returns the conditions that fail. The two halves of the test are also compared alone, since one
/// can hide the other.
fn check(statement: &Statement) -> Vec<&'static str> {
    let failures = statement.failures();
    assert_eq!(statement.is_accepted(), failures.is_empty(), "{statement:?} fails {failures:?}");
    if failures != ["N"] && failures != ["block"] {
        let meets_1 = at_leisure(|effort| statement.claim().no_weight_can_meet(effort));
        assert_eq!(meets_1, !failures.contains(&"1"), "{statement:?}");
        let meets_2_and_3 =
            at_leisure(|effort| statement.claim().lower_values_stay_reached(effort));
        assert_eq!(meets_2_and_3, failures.iter().all(|&name| name == "1"), "{statement:?}");
    }
    failures
}

#[test]
fn a_claim_is_accepted_exactly_when_the_statement_holds() {
    let mut rng = Rng::with_seed(1);
    let mut seen = BTreeMap::new();
    for statement in (0..1500).filter_map(|_| random_statement(&mut rng)) {
        *seen.entry(check(&statement)).or_insert(0) += 1;
    }
    for failures in [&[][..], &["block"], &["N"], &["1"], &["2"], &["3"]] {
        assert!(seen.get(failures) >= Some(&3), "{seen:?}");
    }
}

/// Made-up values whose verdict turns on a single move. Random ones seldom do.
#[test]
fn one_move_can_decide_a_condition() {
    for (notation, start, pattern, len, failures) in [
        // A pair and a third heap whose low parts share a bit.
        ("4.F3", &[0, 5, 1][..], pattern(1, 2, 4), 15, &["1", "2", "3"][..]),
        // A block whose digits do not read the same backwards.
        ("0.64[262]", &[0, 0, 0, 2, 3], pattern(2, 3, 2), 19, &["1", "2"]),
        // A part whose value is just q, and so has a high part.
        ("0.76[47]", &[0, 2, 0], pattern(2, 1, 1), 10, &["1", "2"]),
        // A steady split whose parts share a bit.
        ("0.666[4]", &[0, 1, 1, 2], pattern(2, 2, 2), 16, &[]),
    ] {
        let values = continued(start, pattern.period as usize, pattern.saltus, len);
        assert_eq!(
            check(&Statement { game: game(notation), values, pattern }),
            failures,
            "{notation}"
        );
    }
}

/// The table in `docs/proofs.md`.
#[test]
fn a_pattern_that_fails_one_condition_may_break_at_the_next_heap() {
    for (notation, pattern, len, failure) in [
        ("0.8B", pattern(1, 2, 1), 15, "1"),
        ("0.070C", pattern(70, 2, 1), 227, "2"),
        ("4.721[6]", pattern(67, 12, 12), 258, "3"),
        ("0.334[2]", pattern(29, 2, 1), 38, "N"),
        ("0.07[022]", pattern(1, 2, 1), 13, "block"),
    ] {
        let game = game(notation);
        let mut values = crate::Sequence::new(&game).values(0..=len).unwrap();
        let holds = |values: &[u64]| {
            preperiod_of(values, pattern.period as usize, pattern.saltus) <= pattern.preperiod
        };
        assert!(!holds(&values), "{notation}");
        values.pop();
        assert!(holds(&values), "{notation}");
        let statement = Statement { game, values, pattern };
        assert!(!statement.is_accepted(), "{notation}");
        let claim = statement.claim();
        let meets_1 = at_leisure(|effort| claim.no_weight_can_meet(effort));
        let meets_2_and_3 = at_leisure(|effort| claim.lower_values_stay_reached(effort));
        if failure != "block" {
            assert_eq!(
                [meets_1, meets_2_and_3],
                [failure != "1", failure != "2" && failure != "3"],
                "{notation}"
            );
        }
    }
}

#[test]
fn it_is_for_codes_without_unequal_parts_that_may_rise() {
    for (notation, expected) in
        [("0.8", true), ("0.[2]", true), ("0.77", false), ("0.F7!", false), ("4!.[3]", false)]
    {
        assert_eq!(applies(game(notation).code().unwrap()), expected, "{notation}");
    }
}

#[test]
fn the_period_is_multiplied_to_suit_the_block() {
    // Only multiples of 3 are taken, so G(n) = n div 3.
    let thirds = game("0.[003]");
    let found = pattern(0, 3, 1);
    let values = by_definition(&thirds, 40);
    let proved =
        at_leisure(|effort| prove(Slice::U64(&values), thirds.code().unwrap(), found, effort));
    assert_eq!(proved, Some(found.by(Proof::Saltus)));

    // The last multiple is 16 times the least, and is given 4 times k (n0 + p) + 2p + t heaps.
    let used = |notation, found| most_heaps_used(game(notation).code().unwrap(), found);
    assert_eq!(used("0.F", pattern(5, 7, 1)), 4 * (3 * (5 + 112) + 2 * 112 + 1));
    assert_eq!(used("0.F[12]", pattern(5, 7, 1)), 4 * (3 * (5 + 112) + 2 * 112 + 1));
    assert_eq!(used("0.F[1222]", pattern(5, 7, 1)), 4 * (3 * (5 + 224) + 2 * 224 + 1));
    assert_eq!(used("0.F[122]", pattern(5, 7, 1)), 4 * (3 * (5 + 336) + 2 * 336 + 1));
    assert_eq!(used("0.F", pattern(0, 1, 1)), 1024);
}

#[test]
fn values_too_large_for_the_working_space_are_refused() {
    let statement = Statement {
        game: game("0.F"),
        values: continued(&[0], 1, 999, 20),
        pattern: pattern(1, 1, 999),
    };
    let budget = Budget::new(1, 1 << 16);
    let refused = statement.claim().holds(&mut Effort::at_last(&budget, &statement.game, 20));
    assert!(matches!(refused, Err(Error::Memory { .. })), "{refused:?}");
}
