//! The theorem `nim-like`, against its statement in `docs/proofs.md`, whose letters are used here.

use fastrand::Rng;

use super::{continued, pattern};
use crate::base::values::Slice;
use crate::game::Game;
use crate::generator::engine::tests::{by_definition, game, random_code};
use crate::generator::period::Proof;
use crate::generator::period::nim_like::{Claim, applies, prove};

/// A pattern that `values` follow. They need not be the game's, since the conditions only read
/// them.
#[derive(Debug)]
struct Statement {
    game: Game,
    values: Vec<u64>,
    n0: u64,
    p: u64,
    s: u64,
}

impl Statement {
    fn g(&self, heap: u64) -> u64 {
        self.values[heap as usize]
    }

    /// The values of the smaller and the larger heap of each split of `n`.
    fn splits(&self, n: u64) -> Vec<(u64, u64)> {
        let code = self.game.code().unwrap();
        let mut splits = Vec::new();
        for taken in (0..=code.prefix_len()).filter(|&taken| code.digit(taken).leaves(2)) {
            let rest = n - taken;
            splits.extend((1..=rest / 2).map(|a| (self.g(a), self.g(rest - a))));
        }
        splits
    }

    fn meets_condition_1(&self, n: u64) -> bool {
        (0..self.n0 + self.p).all(|early| self.g(n) > self.g(early))
    }

    fn meets_condition_2(&self, n: u64) -> bool {
        let s = self.s;
        self.splits(n).into_iter().all(|(a, b)| {
            let sum = (a / s + b / s) * s + (a ^ b) % s;
            sum < self.g(n) || !(sum - self.g(n)).is_multiple_of(2 * s)
        })
    }

    fn meets_condition_3(&self, n: u64, floor: u64) -> bool {
        let code = self.game.code().unwrap();
        let rests = (self.n0..n).filter(|rest| code.digit(n - rest).leaves(1));
        let mut steady: Vec<u64> = rests.map(|rest| self.g(rest)).collect();
        steady.extend(self.splits(n).into_iter().filter(|&(a, _)| a < self.s).map(|(a, b)| a ^ b));
        (floor..self.g(n)).all(|value| steady.contains(&value))
    }

    /// The names of the conditions that fail.
    fn failures(&self) -> Vec<&'static str> {
        let Self { n0, p, s, .. } = *self;
        let len = self.values.len() as u64;
        let t = self.game.code().unwrap().prefix_len();
        if len < 2 * n0 + 3 * p + t {
            return vec!["N"];
        }
        let reached = &self.values[..(len - p - t) as usize];
        let bound = (0..).find(|value| !reached.contains(value)).unwrap();
        if bound < s {
            return vec!["B >= s"];
        }
        let conditions = [
            (
                "B - s to B - 1",
                (bound - s..bound).all(|value| reached[n0 as usize..].contains(&value)),
            ),
            ("1", (len - p..len).all(|n| self.meets_condition_1(n))),
            ("2", (len - p..len).all(|n| self.meets_condition_2(n))),
            ("3", (len - p..len).all(|n| self.meets_condition_3(n, bound - s))),
        ];
        conditions.into_iter().filter(|&(_, holds)| !holds).map(|(name, _)| name).collect()
    }

    fn is_accepted(&self) -> bool {
        let code = self.game.code().unwrap();
        Claim {
            values: Slice::U64(&self.values),
            code,
            preperiod: self.n0,
            period: self.p,
            saltus: self.s,
        }
        .holds()
    }
}

/// Values that rise much as a game's do, and about as many as the theorem asks for.
fn random_statement(rng: &mut Rng) -> Statement {
    let digits = rng.usize(..3);
    let game = game(&format!("{}[3]", random_code(rng, "0 3 3 4 7 7", digits)));
    let n0 = rng.u64(1..4);
    let s = 1 << rng.u32(..3);
    let p = s + rng.u64(..2);
    let floor = rng.u64(..=n0);
    let mut first_period: Vec<u64> = (0..p).map(|place| floor + place % s).collect();
    rng.shuffle(&mut first_period);
    let mut start: Vec<u64> = (0..n0).chain(first_period).collect();
    if rng.bool() {
        start[rng.usize(..(n0 + p) as usize)] = rng.u64(..floor + 4 * s);
    }
    let needed = 2 * n0 + 3 * p + game.code().unwrap().prefix_len();
    let len = needed - 1 + rng.u64(..5);
    Statement { game, values: continued(&start, p as usize, s, len as usize), n0, p, s }
}

#[test]
fn a_claim_holds_exactly_when_every_condition_does() {
    let mut rng = Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..700 {
        let statement = random_statement(&mut rng);
        let failures = statement.failures();
        assert_eq!(
            statement.is_accepted(),
            failures.is_empty(),
            "{statement:?} fails {failures:?}"
        );
        accepted += u32::from(failures.is_empty());
    }
    assert!(accepted > 50, "only {accepted} claims held");
}

#[test]
fn each_condition_refuses_a_claim_on_its_own() {
    for (condition, notation, start, n0, s, len) in [
        ("N", "0.[3]", &[0, 0][..], 1, 1, 4),
        ("B >= s", "0.0[3]", &[3, 1], 1, 1, 7),
        ("B - s to B - 1", "4.7[3]", &[3, 0], 1, 1, 6),
        ("1", "0.[3]", &[0, 1, 4], 1, 1, 8),
        ("1", "0.77[3]", &[7, 1, 0, 1, 0], 2, 2, 15),
        ("2", "4.[3]", &[0, 1, 2], 2, 1, 8),
        // The excess is an even multiple of s, and no multiple of 3.
        ("2", "4.7[3]", &[0, 3, 1], 2, 1, 8),
        // The lower bits of the two parts cancel.
        ("2", "4.[3]", &[0, 3, 1, 2], 2, 2, 11),
        ("3", "0.0[3]", &[0, 2, 0, 3, 1], 1, 4, 17),
    ] {
        let p = start.len() as u64 - n0;
        let statement = Statement {
            game: game(notation),
            values: continued(start, p as usize, s, len),
            n0,
            p,
            s,
        };
        assert_eq!(statement.failures(), [condition]);
        assert!(!statement.is_accepted(), "{statement:?}");
    }
}

/// This game has period 1 and saltus 1 from heap 5, but meets the conditions only with twice both.
#[test]
fn a_multiple_of_the_period_may_carry_the_proof() {
    let game = game("0.734[3]");
    let lasting = pattern(5, 1, 1).by(Proof::NimLike);
    for len in 12..24 {
        let values = by_definition(&game, len);
        let holds = |p| {
            Statement { game: game.clone(), values: values.clone(), n0: 5, p, s: p }
                .failures()
                .is_empty()
        };
        assert!(!holds(1));
        assert_eq!(
            prove(Slice::U64(&values), game.code().unwrap()),
            holds(2).then_some(lasting),
            "{len} heaps"
        );
        assert!(holds(2) || len < 23, "enough heaps were tried");
    }
}

#[test]
fn only_codes_that_end_in_threes_and_split_plainly_are_covered() {
    for (notation, is_covered) in [
        ("4.[3]", true),
        ("0.1[3]", true),
        ("0.77", false),
        ("0.[37]", false),
        ("8.[3]", false),
        ("4!.[3]", false),
    ] {
        let game = game(notation);
        assert_eq!(applies(game.code().unwrap(), game.shape()), is_covered, "{notation}");
    }
}

#[test]
fn laskers_nim_is_proved_from_fourteen_heaps() {
    let lasker = game("lasker");
    let values = by_definition(&lasker, 14);
    let code = lasker.code().unwrap();
    assert_eq!(prove(Slice::U64(&values), code), Some(pattern(1, 4, 4).by(Proof::NimLike)));
    assert_eq!(prove(Slice::U64(&values[..13]), code), None);
}

#[test]
fn a_saltus_that_is_no_power_of_two_is_not_covered() {
    let values = continued(&[0, 2, 1], 3, 3, 60);
    assert_eq!(prove(Slice::U64(&values), game("0.1[3]").code().unwrap()), None);
}
