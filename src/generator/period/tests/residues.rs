//! The theorem `residues`, against its statement in `docs/proofs.md`, whose letters are used here.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::{at_leisure, continued, pattern, preperiod_of, random_infinite_set};
use crate::base::values::Slice;
use crate::game::Game;
use crate::generator::engine::Quantity;
use crate::generator::engine::tests::{by_definition, game};
use crate::generator::period::Proof;
use crate::generator::period::residues::{ResiduesClaim, applies, powers_modulo, prove};

/// For the small periods here, the long moves below this have every residue that any prime or
/// number has.
const FAR: u64 = 400;

/// A pattern that `values` follow. They need not be the game's, since the conditions only read
/// them.
#[derive(Debug)]
struct Statement {
    game: Game,
    quantity: Quantity,
    values: Vec<u64>,
    n0: u64,
    p: u64,
}

impl Statement {
    fn g(&self, heap: u64) -> u64 {
        self.values[heap as usize]
    }

    fn f(&self, heap: u64) -> u64 {
        self.g((self.n0..self.n0 + self.p).find(|early| early % self.p == heap % self.p).unwrap())
    }

    /// The moves below [`FAR`], and the powers up to 2^62.
    fn moves(&self) -> Vec<u64> {
        let notation = self.game.to_string();
        let powers = notation.split(',').filter_map(|item| item.split_once("powers:"));
        let far = powers.flat_map(|(_, base)| game(&format!("sub:powers:{base}")).takes(1 << 62));
        self.game.takes(FAR).into_iter().chain(far).flat_map(|run| run.first..=run.last).collect()
    }

    /// The names of the conditions that fail.
    fn failures(&self) -> Vec<&'static str> {
        let Self { n0, p, .. } = *self;
        let len = self.values.len() as u64;
        if len < n0 + 2 * p {
            return vec!["N"];
        }
        let moves = self.moves();
        let reaches =
            |n: u64, value: u64| moves.iter().any(|&x| x + n0 <= n && self.g(n - x) == value);
        let meets_1 = (len - p..len).all(|n| (0..self.g(n)).all(|value| reaches(n, value)));
        let mut asked =
            (0..n0 + p).filter(|&m| self.quantity == Quantity::Values || self.g(m) == 0);
        let meets_2 =
            asked.all(|m| moves.iter().all(|&x| x <= len - n0 - p || self.g(m) != self.f(m + x)));
        [("1", meets_1), ("2", meets_2)]
            .into_iter()
            .filter(|&(_, holds)| !holds)
            .map(|(name, _)| name)
            .collect()
    }

    fn claim(&self) -> ResiduesClaim<'_> {
        let set = self.game.subtraction_set().unwrap();
        ResiduesClaim {
            values: Slice::U64(&self.values),
            set,
            quantity: self.quantity,
            preperiod: self.n0,
            period: self.p,
        }
    }

    fn is_accepted(&self) -> bool {
        at_leisure(|effort| self.claim().holds(effort))
    }
}

/// A game's first values, carried on with any short period to about as many heaps as the theorem
/// asks for.
fn random_statement(rng: &mut Rng) -> Statement {
    let game = random_infinite_set(rng, 14);
    let quantity = rng.choice([Quantity::Values, Quantity::Outcomes]).unwrap();
    let n0 = rng.u64(1..5);
    let p = rng.u64(1..9);
    let mut start = by_definition(&game, n0 + p);
    if rng.bool() {
        start[rng.usize(..(n0 + p) as usize)] = rng.u64(..5);
    }
    if quantity == Quantity::Outcomes {
        start.iter_mut().for_each(|value| *value = 1.min(*value));
    }
    let len = n0 + 2 * p + rng.u64(..10) - 1;
    Statement { game, quantity, values: continued(&start, p as usize, 0, len as usize), n0, p }
}

#[test]
fn a_claim_is_accepted_exactly_when_the_statement_holds() {
    let mut rng = Rng::with_seed(1);
    let mut seen = BTreeMap::new();
    for _ in 0..1000 {
        let statement = random_statement(&mut rng);
        let failures = statement.failures();
        assert_eq!(
            statement.is_accepted(),
            failures.is_empty(),
            "{statement:?} fails {failures:?}"
        );
        if failures != ["N"] {
            let meets_1 = at_leisure(|effort| statement.claim().lower_values_recur(effort));
            let meets_2 =
                at_leisure(|effort| statement.claim().no_long_move_meets_its_value(effort));
            assert_eq!(
                [meets_1, meets_2],
                ["1", "2"].map(|name| !failures.contains(&name)),
                "{statement:?}"
            );
        }
        *seen.entry(failures).or_insert(0) += 1;
    }
    for failures in [&[][..], &["N"], &["1"], &["2"]] {
        assert!(seen.get(failures) >= Some(&3), "{seen:?}");
    }
}

#[test]
fn a_pattern_that_fails_one_condition_may_break_at_the_next_heap() {
    for (notation, n0, p, len, failure) in
        [("sub:powers:4", 0, 2, 4, "2"), ("sub:8,9,16,28,primes", 71, 6, 124, "1")]
    {
        let game = game(notation);
        let mut values = by_definition(&game, len + 1);
        assert!(preperiod_of(&values, p as usize, 0) > n0, "{notation}");
        values.pop();
        assert_eq!(preperiod_of(&values, p as usize, 0), n0, "{notation}");
        let statement = Statement { game, quantity: Quantity::Values, values, n0, p };
        assert_eq!(statement.failures(), [failure], "{notation}");
        assert!(!statement.is_accepted(), "{notation}");
    }
}

#[test]
fn a_move_beyond_every_heap_counts_by_its_residue() {
    let values = by_definition(&game("sub:1,primes"), 40);
    for (far, is_proved) in
        [("1000000000001..1000000000003", true), ("1000000000001..1000000000004", false)]
    {
        let game = game(&format!("sub:1,{far},primes"));
        let set = game.subtraction_set().unwrap();
        let proved = at_leisure(|effort| prove(Slice::U64(&values), set, Quantity::Values, effort));
        assert_eq!(proved, is_proved.then(|| pattern(0, 4, 0).by(Proof::Residues)), "{far}");
    }
}

/// The move 8 is long up to 11 heaps, and no further.
#[test]
fn a_move_is_long_only_if_it_passes_the_heaps_at_hand() {
    for (len, meets_2) in [(11, false), (12, true)] {
        let values = continued(&[0, 1, 2, 3], 4, 0, len);
        let statement = Statement {
            game: game("sub:1,8,primes"),
            quantity: Quantity::Values,
            values,
            n0: 0,
            p: 4,
        };
        assert_eq!(statement.failures().contains(&"2"), !meets_2, "{len}");
        assert_eq!(
            at_leisure(|effort| statement.claim().no_long_move_meets_its_value(effort)),
            meets_2,
            "{len}"
        );
    }
}

#[test]
fn other_named_sets_have_every_residue() {
    for (notation, expected) in [
        ("sub:primes", true),
        ("sub:3,powers:2,primes", true),
        ("sub:1,3", false),
        ("sub:primes,squares", false),
    ] {
        assert_eq!(applies(game(notation).subtraction_set().unwrap()), expected, "{notation}");
    }
    let values = continued(&[0, 1], 2, 0, 20);
    assert!(
        !Statement { game: game("sub:cubes"), quantity: Quantity::Values, values, n0: 0, p: 2 }
            .is_accepted()
    );
}

/// The first long power may have a residue that never returns, as 100 has modulo 24.
#[test]
fn the_long_powers_have_just_their_own_residues() {
    for (base, modulus) in (2..=10u64).flat_map(|base| (1..=30).map(move |modulus| (base, modulus)))
    {
        let residue = |exponent| (0..exponent).fold(1, |residue, _| residue * base % modulus);
        for (least, first_exponent) in [(base * base, 2), (base * base + 1, 3), (base.pow(18), 18)]
        {
            let expected: BTreeSet<u64> = (first_exponent..60).map(residue).collect();
            let listed: BTreeSet<u64> = powers_modulo(base, least, modulus).collect();
            assert_eq!(listed, expected, "the powers of {base} from {least} up, modulo {modulus}");
        }
    }
}
