//! Exact counts of losing sums, from the histogram of the values.
//!
//! Give each heap the sign (-1)^popcount(value & m). Averaged over all masks m, the product of a sum's
//! signs is 1 if its nim-sum is 0, and else 0. For one mask, with N heaps whose signs add up to W:
//! the tuples of K heaps add up to W^K, and the multisets to c(K), where
//! (k + 1) c(k + 1) = W c(k) + (N + k - 1) c(k - 1). The Walsh-Hadamard transform gives every W.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use rayon::prelude::*;

use crate::engine::{Config, walsh_hadamard};
use crate::error::{Error, Result};

/// Word operations allowed, which take some tens of seconds.
const MOST_WORK: f64 = 1e10;

pub struct Question {
    pub heaps: u64,
    pub ordered: bool,
    pub modulus: Option<u64>,
}

/// The numbers of losing and of winning sums.
pub fn count(histogram: &[u64], question: &Question, config: &Config) -> Result<[BigInt; 2]> {
    let mut balances: Vec<i128> = histogram.iter().map(|&count| count.into()).collect();
    balances.resize(histogram.len().next_power_of_two(), 0);
    walsh_hadamard(&mut balances);
    let (sizes, masks) = (balances[0], BigInt::from(balances.len()));
    let mut distinct = BTreeMap::<i128, u64>::new();
    balances.into_iter().for_each(|balance| *distinct.entry(balance).or_default() += 1);

    let Question { heaps, ordered, modulus } = *question;
    let words = heaps as f64 * (sizes as f64 + 1.0).log2() / 64.0 + 1.0;
    let exact_work =
        (distinct.len() + 1) as f64 * words * if ordered { words.sqrt() * 16.0 } else { 3.0 * heaps as f64 };
    let total = |term: &(dyn Fn(i128) -> Result<BigInt> + Sync)| -> Result<[BigInt; 2]> {
        let terms = distinct.par_iter().map(|(&balance, &times)| Ok(term(balance)? * times));
        Ok([terms.try_reduce(BigInt::default, |a, b| Ok(a + b))?, term(sizes)?])
    };
    let too_large = |remedy| Error::Limit(format!("counting sums of {heaps} heaps would take too long; {remedy}"));
    let [losing, all] = match modulus {
        Some(modulus) if ordered => {
            // The sum is a multiple of the number of masks, and stays one modulo this.
            let [scaled, all] = total(&|balance| Ok(BigInt::from(balance).modpow(&heaps.into(), &(&masks * modulus))))?;
            [scaled / masks, all]
        }
        _ if exact_work <= MOST_WORK => {
            let exact = |balance: i128| {
                if ordered {
                    Ok(BigInt::from(balance).pow(heaps as u32))
                } else {
                    multisets(balance, sizes, heaps, config)
                }
            };
            let [scaled, all] = total(&exact)?;
            [scaled / masks, all]
        }
        Some(modulus) if 20.0 * (distinct.len() + 2) as f64 * heaps as f64 <= MOST_WORK => {
            let factorial = (1..=heaps).fold(1, |product, factor| product * u128::from(factor) % u128::from(modulus));
            let inverse = (&masks * factorial).modinv(&modulus.into());
            let inverse = inverse.ok_or_else(|| too_large("use an odd prime modulus above the number of heaps"))?;
            let [scaled, all] = total(&|balance| Ok(scaled_multisets(balance, sizes, heaps, modulus).into()))?;
            [scaled * &inverse, all * inverse * masks]
        }
        Some(_) => return Err(too_large("use fewer heaps")),
        None => return Err(too_large("use --mod, or fewer heaps")),
    };
    let winning = all - &losing;
    Ok([losing, winning]
        .map(|count| modulus.map_or_else(|| count.clone(), |modulus| (&count % modulus + modulus) % modulus)))
}

/// c(heaps).
fn multisets(balance: i128, sizes: i128, heaps: u64, config: &Config) -> Result<BigInt> {
    let (mut before, mut current) = (BigInt::ZERO, BigInt::from(1));
    for k in 0..heaps {
        config.check_cancelled()?;
        let next = (&current * balance + before * (sizes + i128::from(k) - 1)) / (k + 1);
        before = std::mem::replace(&mut current, next);
    }
    Ok(current)
}

/// heaps! c(heaps), which needs no division, modulo `modulus`.
fn scaled_multisets(balance: i128, sizes: i128, heaps: u64, modulus: u64) -> u128 {
    let (reduced, modulus) = (|number: i128| number.rem_euclid(modulus.into()) as u128, u128::from(modulus));
    let (balance, mut before, mut current) = (reduced(balance), 0, 1);
    for k in 0..i128::from(heaps) {
        (before, current) =
            (current, (current * balance % modulus + before * reduced(k * (sizes + k - 1)) % modulus) % modulus);
    }
    current
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::kernel::Platform;

    fn ask(histogram: &[u64], heaps: u64, ordered: bool, modulus: Option<u64>) -> [BigInt; 2] {
        count(histogram, &Question { heaps, ordered, modulus }, &Config::new(Platform::portable(), 1, 1 << 30)).unwrap()
    }

    fn enumerate(values: &[usize], heaps: u64, ordered: bool, nim_sum: usize, counts: &mut [u64; 2]) {
        match heaps {
            0 => counts[usize::from(nim_sum != 0)] += 1,
            _ => (0..values.len()).for_each(|at| {
                enumerate(&values[if ordered { 0 } else { at }..], heaps - 1, ordered, nim_sum ^ values[at], counts)
            }),
        }
    }

    #[test]
    fn counts_match_enumeration() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let values: Vec<usize> = (0..rng.usize(1..9)).map(|_| rng.usize(..6)).collect();
            let histogram: Vec<u64> =
                (0..6).map(|value| values.iter().filter(|&&other| other == value).count() as u64).collect();
            let (heaps, ordered, modulus, mut expected) = (rng.u64(..6), rng.bool(), rng.u64(1..50), [0; 2]);
            enumerate(&values, heaps, ordered, 0, &mut expected);
            assert_eq!(ask(&histogram, heaps, ordered, None), expected.map(BigInt::from));
            assert_eq!(
                ask(&histogram, heaps, ordered, Some(modulus)),
                expected.map(|count| BigInt::from(count % modulus))
            );
        }
    }

    #[test]
    fn many_heaps_are_counted_modulo_a_prime() {
        // Of one heap worth 0 and one worth 1, a multiset loses when it holds the second an even number of times.
        assert_eq!(ask(&[1, 1], 1_000_000, false, Some(1_000_000_007)), [500_001, 500_000].map(BigInt::from));
    }
}
