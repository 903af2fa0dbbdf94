//! Each rule against a plain statement of it, on sequences so short that they often lie on its
//! boundary.
//!
//! Every mutant of `.cargo/mutants.toml` meets these tests unoptimised, so each should take
//! milliseconds. Longer ones belong in [`slow`].

mod arithmetic;
mod effort;
mod fingerprints;
mod observed;
mod outcomes;
mod pumping;
mod recurrence;
mod reproof;
mod residues;
mod saltus;
mod search;
mod slow;
mod theorems;
mod window;

use fastrand::Rng;

use super::Period;
use super::effort::Effort;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::Game;
use crate::generator::engine::Quantity;
use crate::generator::engine::tests::game;

/// Runs a test of conditions with time and memory to spare.
fn at_leisure<T>(test: impl FnOnce(&mut Effort) -> Result<T>) -> T {
    test(&mut Effort::at_last(&Budget::new(1, 1 << 30), &game("nim"), 0)).unwrap()
}

/// What the search proves, if these are the first values of the game.
fn proved_from(game: &Game, values: &[u64]) -> Option<Period> {
    at_leisure(|effort| {
        super::search::prove_stored(game, Quantity::Values, Slice::U64(values), effort)
    })
}

/// A code with up to three digits from this list, and half of the time a repeating block of up to
/// three more.
fn random_repeating_code(rng: &mut Rng, digits: &str) -> Game {
    let digits: Vec<&str> = digits.split(' ').collect();
    let first = rng.choice(["0", "0", "0", "4"]).unwrap();
    let [prefix, block] = [rng.usize(1..4), rng.usize(1..4)]
        .map(|len| (0..len).map(|_| digits[rng.usize(..digits.len())]).collect::<String>());
    game(&if rng.bool() {
        format!("{first}.{prefix}")
    } else {
        format!("{first}.{prefix}[{block}]")
    })
}

/// A few small numbers, with the primes, some powers or both.
fn random_infinite_set(rng: &mut Rng, largest: u64) -> Game {
    let numbers: String =
        (0..rng.usize(..4)).map(|_| format!("{},", rng.u64(1..=largest))).collect();
    let first = rng.u64(1..=largest);
    let range = if rng.u8(..4) == 0 {
        format!("{first}..{},", first + rng.u64(2..5))
    } else {
        String::new()
    };
    let powers = format!("powers:{}", rng.u64(2..8));
    let named =
        rng.choice(["primes", &powers, &powers, &format!("primes,{powers}")]).unwrap().to_string();
    game(&format!("sub:{numbers}{range}{named}"))
}

fn pattern(preperiod: u64, period: u64, saltus: u64) -> Period {
    Period { preperiod, period, saltus, proof: None }
}

/// `len` values: `start`, whose last `period` values then repeat and gain `saltus` each time.
fn continued(start: &[u64], period: usize, saltus: u64, len: usize) -> Vec<u64> {
    let mut values = start.to_vec();
    while values.len() < len {
        values.push(values[values.len() - period] + saltus);
    }
    values.truncate(len);
    values
}

/// `len` values with a short preperiod and a short period. Few values occur, so that chance matches
/// abound.
fn random_pattern(rng: &mut Rng, saltus: u64, len: usize) -> Vec<u64> {
    let preperiod = rng.usize(..6);
    let period = rng.usize(1..6);
    let start: Vec<u64> = (0..preperiod + period).map(|_| rng.u64(..3)).collect();
    continued(&start, period, saltus, len)
}

/// The least preperiod with which `values` follow a period and a saltus.
fn preperiod_of(values: &[u64], period: usize, saltus: u64) -> u64 {
    (0..values.len() - period)
        .rfind(|&heap| values[heap] + saltus != values[heap + period])
        .map_or(0, |heap| heap as u64 + 1)
}

/// For each period, shortest first, the longest pattern with which `values` end.
fn final_patterns(values: &[u64]) -> impl Iterator<Item = Period> {
    (1..values.len()).filter_map(|period| {
        let last = values.len() - 1;
        let saltus = values[last].checked_sub(values[last - period])?;
        Some(pattern(preperiod_of(values, period, saltus), period as u64, saltus))
    })
}

/// The shortest pattern that covers half of the values and three periods.
fn observe_by_brute_force(values: &[u64]) -> Option<Period> {
    let len = values.len() as u64;
    final_patterns(values).take_while(|found| 3 * found.period <= len).find(|found| {
        let covered = len - found.preperiod;
        2 * covered >= len && covered >= 3 * found.period
    })
}
