//! The theorems of `docs/proofs.md`: which games each covers, and how many heaps it needs. The
//! letters are those of the proofs, so n0 is the preperiod, p the period and s the saltus.
//!
//! The claimed values keep the period from n0 for ever, since `confirm` sees to that. So the
//! pattern holds below any heap up to which the audit has confirmed them, and a theorem may be
//! applied from a later heap than n0.

use std::collections::BTreeSet;
use std::iter::successors;
use std::sync::atomic::Ordering::Relaxed;

use crate::audit::Audit;
use crate::conditions;
use crate::engine::{Method, read_as};
use crate::failure::{Result, fit_in_memory};
use crate::file::{Claim, Contents, MOST_HEAPS};
use crate::game::{Code, ENDLESS, Game};

/// In the order of their numbers in a file, from 1.
const NAMES: [&str; 9] = [
    "guy-smith",
    "subtraction",
    "all-but",
    "window",
    "single-range",
    "nim-like",
    "saltus",
    "residues",
    "pumping",
];

pub fn name(proof: u64) -> Result<&'static str> {
    let Some((name, _)) = NAMES.into_iter().zip(1..).find(|&(_, number)| number == proof) else {
        fail!(Error, "its period rests on proof number {proof}, which this checker does not know")
    };
    Ok(name)
}

/// How many values must be at hand for the claim to give all the others. It is refused here, before
/// any are computed, if its theorem is for other games.
pub fn heaps_to_hold(claim: Claim, game: &Game, file: &Contents) -> Result<u64> {
    let name = name(claim.proof)?;
    let code_with = |test: fn(&Code) -> bool| game.code.as_ref().is_some_and(test);
    let finite = game.longest_take() != ENDLESS && !code_with(|code| !code.block.is_empty());
    let plain_code = code_with(|code| !code.has_digit(|digit| digit.unequal));
    let heaps_left = game.code.as_ref().map_or(1, Code::most_heaps_left);
    let no_saltus = claim.saltus == 0;
    let covered = match name {
        "subtraction" => finite && heaps_left == 1 && no_saltus,
        "single-range" => finite && game.only_subtracts && game.takes.len() == 1 && no_saltus,
        "guy-smith" => finite && plain_code && no_saltus,
        "window" => {
            code_with(|code| code.block.is_empty() || code.ends_in(1))
                && heaps_left <= 2
                && no_saltus
        }
        "all-but" => {
            game.only_subtracts && game.takes.last().is_some_and(|takes| takes.1 == ENDLESS)
        }
        "nim-like" => {
            plain_code
                && code_with(|code| code.ends_in(3))
                && heaps_left <= 2
                && claim.saltus.is_power_of_two()
        }
        "saltus" => plain_code && !no_saltus,
        "residues" => !game.named.is_empty() && no_saltus,
        "pumping" => game.code.is_some() && no_saltus,
        _ => false,
    };
    require!(covered, False, "`{name}` does not cover this game with saltus {}", claim.saltus);
    let covers_outcomes = matches!(name, "subtraction" | "single-range" | "residues");
    require!(
        covers_outcomes || !file.holds_outcomes,
        False,
        "`{name}` is for values, not outcomes"
    );
    Ok(if name == "single-range" { 0 } else { claim.first_repeat() })
}

/// Confirms a claim that `heaps_to_hold` has let pass.
pub fn confirm(claim: Claim, audit: &mut Audit) -> Result<()> {
    let game = audit.sequence.game;
    let from_one = Claim { preperiod: claim.preperiod.max(1), ..claim };
    let Claim { preperiod: n0, period: p, .. } = from_one;
    match (name(claim.proof)?, &game.code, &game.takes[..]) {
        ("single-range", _, &[(least, most)]) => {
            let sum = least + most;
            require!(
                claim.preperiod == 0 && p == sum,
                False,
                "`single-range` gives period {sum} from heap 0"
            );
            audit.confirm_below(p.min(audit.sequence.file.end()))?;
            // This theorem says itself that they are the least.
            return audit.confirm_pattern(claim);
        }
        ("subtraction", ..) => audit.confirm_below(n0 + p + game.longest_take())?,
        ("all-but", _, &[.., (all_from, _)]) => {
            audit.confirm_below((n0 + p).saturating_add(2 * (all_from - 1) + 1))?
        }
        ("guy-smith", Some(code), _) => {
            audit.confirm_below(code.most_heaps_left() * (n0 + p) + code.length())?
        }
        ("window", Some(code), _) => window(code, from_one, audit)?,
        ("nim-like", Some(code), _) => {
            let heaps_needed = |p| 2 * n0 + 3 * p + code.length();
            search(from_one, audit, heaps_needed, |claim, values| {
                conditions::nim_like(code, claim, values)
            })?
        }
        ("saltus", Some(code), _) => {
            let heaps_needed = |p| code.most_heaps_left() * (n0 + p) + 2 * p + code.length();
            let suited = suited_to_block(from_one, code, 2)?;
            search(suited, audit, heaps_needed, |claim, values| {
                conditions::saltus(code, claim, values)
            })?
        }
        ("residues", ..) => {
            let outcomes = audit.sequence.file.holds_outcomes;
            let heaps_needed = |p| claim.preperiod + 2 * p;
            search(claim, audit, heaps_needed, |claim, values| {
                conditions::residues(game, claim, outcomes, values)
            })?
        }
        ("pumping", Some(code), _) => {
            let k = code.most_heaps_left();
            let room = if code.has_digit(|digit| digit.unequal) { k * (k + 1) / 2 } else { k };
            let h = room + u64::from(!code.block.is_empty());
            audit.confirm_below(
                k * n0 + h * suited_to_block(claim, code, 1)?.period + code.length(),
            )?
        }
        (name, ..) => fail!(False, "`{name}` does not cover this game"),
    }
    audit.confirm_pattern(claim)?;
    confirm_least(claim, audit)
}

/// The least multiple of the claim such that the length of the block divides so many periods.
fn suited_to_block(claim: Claim, code: &Code, periods: u64) -> Result<Claim> {
    let block = code.block.len().max(1) as u64;
    let suited = claim.times(block / conditions::gcd(block, periods * claim.period));
    require!(suited.period <= MOST_HEAPS, Error, "its theorem needs too many heaps");
    Ok(suited)
}

/// The depth D is whatever the audit needed. If that is more than was allowed for, the theorem
/// needs more heaps, whose witnesses may be deeper again. This ends, because in a period a deep
/// witness can be moved up by p.
fn window(code: &Code, claim: Claim, audit: &mut Audit) -> Result<()> {
    require!(
        !matches!(audit.sequence.method, Method::General(_)),
        Error,
        "`window` needs values of 16 bits"
    );
    let mut depth = 1;
    loop {
        let end = claim.preperiod.max(depth + 1) + depth + claim.period;
        audit.confirm_below(end)?;
        let last_rare = audit.sequence.rare_below(end).last().map_or(0, |rare| rare.0);
        let none_in_period = last_rare < claim.preperiod;
        require!(
            none_in_period,
            False,
            "condition 1 of `window` fails: heap {last_rare} is rare, and in the period"
        );
        let needed = audit.depth.load(Relaxed).max(last_rare + code.length());
        if needed <= depth {
            return Ok(());
        }
        depth = needed;
    }
}

/// A file says neither which multiple of the period met the conditions, nor at how many heaps.
/// Conditions that hold go on holding, so the heaps are doubled until they do for p, 2p, 4p or any
/// further multiple that has room.
fn search(
    claim: Claim,
    audit: &mut Audit,
    heaps_needed: impl Fn(u64) -> u64,
    conditions: impl Fn(Claim, &[usize]) -> conditions::Verdict,
) -> Result<()> {
    let mut end = heaps_needed(claim.period);
    let name = name(claim.proof)?;
    // The conditions of `saltus` may take cubic time, so they are not followed to the end of a long
    // file.
    let least_limit =
        if name == "saltus" { 1 << 10 } else { audit.sequence.file.end().max(1 << 14) };
    let limit = (64 * end).max(least_limit);
    // The conditions rest on every value, so this first call keeps the later ones from being
    // divided among shards.
    audit.confirm_below(1)?;
    loop {
        audit.confirm_below(fit_in_memory(end)? as u64)?;
        let values = read_as(&mut audit.sequence.reader(), 0..end)?;
        let Err(condition) = conditions(claim, &values) else { return Ok(()) };
        let multiples = successors(Some(claim.times(2)), |multiple| Some(multiple.times(2)));
        let mut with_room = multiples.take_while(|multiple| heaps_needed(multiple.period) <= end);
        if with_room.any(|multiple| conditions(multiple, &values).is_ok()) {
            return Ok(());
        }
        require!(
            end < limit,
            False,
            "its period holds for {end} heaps, but {condition} of `{name}` fails"
        );
        end *= 2;
    }
}

fn confirm_least(claim: Claim, audit: &Audit) -> Result<()> {
    let Claim { preperiod, period, saltus, .. } = claim;
    let end = claim.first_repeat();
    let before = Vec::from_iter((preperiod > 0).then_some(end - 1..end));
    audit.confirm_breaks("preperiod", before, |_| {
        let heap = preperiod - 1;
        (
            period,
            saltus,
            format!("its preperiod is not the least: the period holds from heap {heap}"),
        )
    })?;
    // The least period divides every other and starts at the same heap. So if p is not the least, p
    // over some prime is a period too, with the saltus over that prime.
    let primes = prime_factors(period).into_iter().filter(|&prime| saltus.is_multiple_of(prime));
    let repeats = primes.map(|prime| preperiod + period / prime..end).collect();
    audit.confirm_breaks("divisors", repeats, |heaps| {
        let shorter = heaps.start - preperiod;
        let otherwise = format!("its period is not the least: {shorter} is a period too");
        (shorter, saltus / (period / shorter), otherwise)
    })
}

fn prime_factors(mut number: u64) -> BTreeSet<u64> {
    let mut primes = BTreeSet::new();
    while number > 1 {
        let prime =
            (2..=number.isqrt()).find(|&divisor| number.is_multiple_of(divisor)).unwrap_or(number);
        primes.insert(prime);
        number /= prime;
    }
    primes
}
