//! The numbered conditions of the theorems that look at single moves, as `docs/proofs.md` words
//! them.
//!
//! Each function takes the values of the theorem's N heaps. They keep the pattern, and N meets the
//! theorem's bound.

use std::collections::HashMap;
use std::iter::successors;

use crate::file::Claim;
use crate::game::{Code, Game, base_of_powers};
use crate::value_set::ValueSet;

/// The name of the first condition that fails, if any does.
pub type Verdict = Result<(), &'static str>;

fn condition(name: &'static str, holds: bool) -> Verdict {
    if holds { Ok(()) } else { Err(name) }
}

/// n0, p and s.
fn letters(claim: Claim) -> [usize; 3] {
    [claim.preperiod, claim.period, claim.saltus].map(|number| number as usize)
}

/// The ways to leave so many tokens as exactly so many heaps, in ascending order. Heap 0 stands for
/// no heap.
pub fn splits(total: usize, heaps: u64) -> impl Iterator<Item = [usize; 3]> {
    let smallest = if heaps == 3 { 1..=total / 3 } else { 0..=0 };
    let middle = move |smallest: usize| {
        if heaps >= 2 { smallest.max(1)..=(total - smallest) / 2 } else { 0..=0 }
    };
    let all = smallest.flat_map(move |a| middle(a).map(move |b| [a, b, total - a - b]));
    all.filter(move |_| (total == 0) == (heaps == 0))
}

/// The sum of the values' high parts and the xor of their low parts. With q = s, this is S in
/// `nim-like`.
fn weight([a, b, c]: [usize; 3], q: usize) -> usize {
    let low_bits = q - 1;
    (a & !low_bits) + (b & !low_bits) + (c & !low_bits) + ((a ^ b ^ c) & low_bits)
}

pub fn nim_like(code: &Code, claim: Claim, g: &[usize]) -> Verdict {
    let [n0, p, s] = letters(claim);
    let within_reach = &g[..g.len() - p - code.length() as usize];
    let b = ValueSet::from_iter(within_reach.iter().copied()).mex();
    let from_n0 = ValueSet::from_iter(within_reach[n0..].iter().copied());
    condition("the condition on B", b >= s && from_n0.holds_all(b - s..b))?;
    for n in g.len() - p..g.len() {
        condition("condition 1", g[..n0 + p].iter().all(|&early| early < g[n]))?;
        let single_heaps = (n0..n).filter(|rest| code.digit((n - rest) as u64).may_leave(1));
        let mut steady = ValueSet::from_iter(single_heaps.map(|rest| g[rest]));
        for [_, smaller, larger] in
            code.takes_leaving(2).flat_map(|take| splits(n - take as usize, 2))
        {
            let excess = weight([0, g[smaller], g[larger]], s).checked_sub(g[n]);
            condition("condition 2", excess.is_none_or(|excess| excess % (2 * s) != 0))?;
            if g[smaller] < s {
                steady.insert(g[smaller] ^ g[larger]);
            }
        }
        condition("condition 3", steady.holds_all(b - s..g[n]))?;
    }
    Ok(())
}

/// The weights of some moves, and the values of those that are steady and of those that are level.
#[derive(Default)]
struct Moves {
    weights: ValueSet,
    steady: ValueSet,
    level: ValueSet,
}

impl Moves {
    /// The moves that leave `total` tokens as so many heaps, if they take at most t.
    fn leaving(total: usize, heaps: u64, n0: usize, q: usize, g: &[usize]) -> Self {
        let mut moves = Self::default();
        for [a, b, c] in splits(total, heaps) {
            let value = g[a] ^ g[b] ^ g[c];
            let cancel = |first: usize, second: usize| g[first] ^ g[second] < q;
            moves.weights.insert(weight([g[a], g[b], g[c]], q));
            if value < q || cancel(a, b) || cancel(a, c) || cancel(b, c) {
                moves.steady.insert(value);
            }
            if (a >= n0 && (cancel(a, b) || cancel(a, c))) || (b >= n0 && cancel(b, c)) {
                moves.level.insert(value);
            }
        }
        moves
    }
}

pub fn saltus(code: &Code, claim: Claim, g: &[usize]) -> Verdict {
    let [n0, p, s] = letters(claim);
    let q = 1 << s.trailing_zeros();
    let b = (g[..n0].iter().fold(0, |largest, &value| value.max(largest)) + 1).next_multiple_of(q);
    let heaviest = 3 * (g.iter().fold(0, |largest, &value| value.max(largest)) + q);
    let mut known = HashMap::new();
    for n in g.len() - 2 * p..g.len() {
        let mut from_n = Moves::default();
        for take in 0..=n {
            for heaps in (0..=3).filter(|&heaps| code.digit(take as u64).may_leave(heaps)) {
                let moves = known
                    .entry((n - take, heaps))
                    .or_insert_with(|| Moves::leaving(n - take, heaps, n0, q, g));
                from_n.weights.add(&moves.weights);
                from_n.steady.add(&moves.steady);
                from_n.level.add(if take as u64 > code.length() {
                    &moves.steady
                } else {
                    &moves.level
                });
            }
        }
        condition(
            "condition 1",
            !(g[n]..heaviest).step_by(2 * q).any(|weight| from_n.weights.contains(weight)),
        )?;
        condition("condition 2", from_n.level.holds_all(0..b + s))?;
        condition("condition 3", from_n.steady.holds_all(b + s..g[n]))?;
    }
    Ok(())
}

pub fn residues(game: &Game, claim: Claim, outcomes: bool, g: &[usize]) -> Verdict {
    let [n0, p, _] = letters(claim);
    let takes = game.takes_below(g.len() as u64);
    for n in g.len() - p..g.len() {
        let to_n0_or_more =
            takes.iter().flat_map(|&(least, most)| least as usize..=(n - n0).min(most as usize));
        condition(
            "condition 1",
            ValueSet::from_iter(to_n0_or_more.map(|take| g[n - take])).holds_all(0..g[n]),
        )?;
    }
    let long = long_residues(game, (g.len() - n0 - p) as u64, claim.period);
    let f = |n: usize| g[n0 + (n + p - n0 % p) % p];
    for r in (0..p).filter(|&r| long.contains(r)) {
        condition("condition 2", (0..n0 + p).all(|m| g[m] != f(m + r) || (outcomes && g[m] == 1)))?;
    }
    Ok(())
}

/// R: the residues modulo p of the moves that take more than `short` tokens, which is at least p.
fn long_residues(game: &Game, short: u64, p: u64) -> ValueSet {
    let numbers =
        game.takes.iter().flat_map(|&(least, most)| (least.max(short + 1)..=most).take(p as usize));
    let mut residues = ValueSet::from_iter(numbers.map(|take| (take % p) as usize));
    for name in &game.named {
        residues.add(&match base_of_powers(name) {
            Some(base) => {
                // The least long power fits, because it is the base or else the product of two
                // short moves.
                let least = successors(Some(1), |power| base.checked_mul(*power))
                    .find(|&power| power > short);
                let later = successors(least.map(|power| power % p), |residue| {
                    Some(residue * (base % p) % p)
                });
                later.take(p as usize).map(|residue| residue as usize).collect()
            }
            None => {
                (0..p).filter(|&r| name != "primes" || gcd(r, p) == 1).map(|r| r as usize).collect()
            }
        });
    }
    residues
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
