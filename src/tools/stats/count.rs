//! Exact counts of losing sums, from the histogram of the values.
//!
//! Give each heap the sign (-1)^popcount(value & m). Averaged over all masks m, the product of a
//! sum's signs is 1 if its nim-sum is 0, and else 0. For one mask, with N heaps whose signs add up
//! to W: the tuples of K heaps add up to W^K, and the multisets to c(K), where (k + 1) c(k + 1) = W
//! c(k) + (N + k - 1) c(k - 1). The Walsh-Hadamard transform gives every W.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use num_bigint::BigInt;

use crate::base::budget::Budget;
use crate::base::error::{Error, Result, Setting};
use crate::base::setters::setters;
use crate::game::Game;
use crate::generator::engine::walsh_hadamard;
use crate::generator::sequence::{Source, Wanted};

/// Word operations allowed, which take some tens of seconds.
const MOST_WORK: f64 = 1e10;
/// The memory that counting takes for each value up to the largest.
const BYTES_PER_VALUE: u64 = 160;
const LARGEST_VALUE: u64 = 1 << 26;

/// Which positions to count.
///
/// ```
/// let mut squares = grundy::Sequence::new(&"sub:squares".parse()?);
/// assert_eq!(grundy::Counting::new(3).run(&mut squares, 0..=29)?.losing, "1160");
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counting {
    /// The number of heaps in a position.
    pub heaps: u64,
    /// Count tuples, in which the order of the heaps matters, and not multisets.
    pub ordered: bool,
    /// Give the counts modulo this.
    pub modulus: Option<u64>,
}

/// The numbers of positions that a [`Counting`] found. They may have any size, so they are decimal
/// text.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Count {
    /// `None` for a file of values.
    pub game: Option<Game>,
    /// The least size of a heap.
    #[serde(skip)]
    pub from: u64,
    /// The largest.
    #[serde(skip)]
    pub last_heap: u64,
    /// The positions that the player to move loses.
    pub losing: String,
    /// The others.
    pub winning: String,
}

impl Counting {
    /// The exact numbers of multisets of this many heaps.
    pub fn new(heaps: u64) -> Self {
        Self { heaps, ordered: false, modulus: None }
    }

    setters!(ordered: bool, modulus: impl Into<Option<u64>>);

    /// Counts the positions whose heaps have these `sizes`. Of a rule with coordinates, they bound
    /// each coordinate.
    pub fn run(&self, source: &mut dyn Source, sizes: impl RangeBounds<u64>) -> Result<Count> {
        if self.modulus == Some(0) {
            return Err(Error::Invalid("the modulus must be at least 1".into()));
        }
        if source.is_misere() && self.heaps != 1 {
            return Err(Error::Invalid(
                "misère values do not decide sums, so only single heaps can be counted".into(),
            ));
        }
        let sizes = Wanted::new(sizes)?.of(source)?;
        let budget = source.budget().clone();
        let largest_counted = LARGEST_VALUE.min(budget.memory / BYTES_PER_VALUE);
        // One heap loses if its value is 0, whatever else it might be.
        let outcomes = (self.heaps <= 1).then(|| source.outcomes_alone()).flatten();
        let places = source.select(sizes.clone())?.places;
        let tally = match outcomes {
            Some(mut outcomes) => super::tally(&mut *outcomes, places, largest_counted),
            None => super::tally(source, places, largest_counted),
        }?;
        let histogram =
            tally.histogram().ok_or_else(|| too_many_values(tally.largest().value, &budget))?;
        drop(tally);
        let [losing, winning] = self.count(&histogram, &budget)?.map(|count| count.to_string());
        Ok(Count {
            game: source.known_game().cloned(),
            from: sizes.start,
            last_heap: sizes.end - 1,
            losing,
            winning,
        })
    }

    /// The numbers of losing and of winning sums.
    fn count(&self, histogram: &[u64], budget: &Budget) -> Result<[BigInt; 2]> {
        let balances = Balances::of(histogram, budget);
        let [losing, all] = match self.modulus {
            Some(modulus) if self.ordered => self.tuples_modulo(&balances, modulus)?,
            _ if self.exact_work(&balances) <= MOST_WORK => self.exactly(&balances)?,
            Some(modulus) => self.multisets_modulo(&balances, modulus)?,
            None => {
                return Err(Error::needs(
                    Setting::Modulus,
                    self.too_long("use a modulus, or fewer heaps"),
                ));
            }
        };
        let winning = all - &losing;
        let reduced = |count: BigInt| match self.modulus {
            Some(modulus) => (count % modulus + modulus) % modulus,
            None => count,
        };
        Ok([losing, winning].map(reduced))
    }

    fn too_long(&self, remedy: &str) -> String {
        format!("counting sums of {} heaps would take too long; {remedy}", self.heaps)
    }

    fn exact_work(&self, balances: &Balances) -> f64 {
        let words = self.heaps as f64 * (balances.sizes as f64 + 1.0).log2() / 64.0 + 1.0;
        let passes = if self.ordered { words.sqrt() * 16.0 } else { 3.0 * self.heaps as f64 };
        (balances.distinct.len() + 1) as f64 * words * passes
    }

    fn exactly(&self, balances: &Balances) -> Result<[BigInt; 2]> {
        let [scaled, all] = balances.total(&|balance| match self.ordered {
            true => Ok(BigInt::from(balance).pow(self.heaps as u32)),
            false => multisets(balance, balances.sizes, self.heaps, balances.budget),
        })?;
        Ok([scaled / &balances.masks, all])
    }

    fn tuples_modulo(&self, balances: &Balances, modulus: u64) -> Result<[BigInt; 2]> {
        // The sum is a multiple of the number of masks, and stays one modulo this.
        let wider = &balances.masks * modulus;
        let [scaled, all] = balances
            .total(&|balance| Ok(BigInt::from(balance).modpow(&self.heaps.into(), &wider)))?;
        Ok([scaled / &balances.masks, all])
    }

    fn multisets_modulo(&self, balances: &Balances, modulus: u64) -> Result<[BigInt; 2]> {
        if 20.0 * (balances.distinct.len() + 2) as f64 * self.heaps as f64 > MOST_WORK {
            return Err(Error::Limit(self.too_long("use fewer heaps")));
        }
        let factorial = (1..=self.heaps)
            .fold(1, |product, factor| product * u128::from(factor) % u128::from(modulus));
        let Some(inverse) = (&balances.masks * factorial).modinv(&modulus.into()) else {
            return Err(Error::Limit(
                self.too_long("use an odd prime modulus above the number of heaps"),
            ));
        };
        let [scaled, all] = balances.total(&|balance| {
            Ok(scaled_multisets(balance, balances.sizes, self.heaps, modulus).into())
        })?;
        Ok([scaled * &inverse, all * inverse * &balances.masks])
    }
}

fn too_many_values(max_value: u64, budget: &Budget) -> Error {
    if max_value > LARGEST_VALUE {
        return Error::Limit(format!(
            "counting takes values up to 2^26, and these reach {max_value}; use smaller heaps"
        ));
    }
    Error::Memory {
        purpose: "counting".into(),
        needed: max_value * BYTES_PER_VALUE,
        allowed: budget.memory,
    }
}

/// The W of every mask.
struct Balances<'a> {
    /// Each W, with the number of masks that have it.
    distinct: BTreeMap<i128, u64>,
    /// N, which is the W of mask 0.
    sizes: i128,
    masks: BigInt,
    budget: &'a Budget,
}

impl<'a> Balances<'a> {
    fn of(histogram: &[u64], budget: &'a Budget) -> Self {
        let mut balances: Vec<i128> = histogram.iter().map(|&count| count.into()).collect();
        balances.resize(histogram.len().next_power_of_two(), 0);
        walsh_hadamard(&mut balances);
        let mut distinct = BTreeMap::new();
        balances.iter().for_each(|&balance| *distinct.entry(balance).or_default() += 1);
        Self { distinct, sizes: balances[0], masks: balances.len().into(), budget }
    }

    /// The sum of `term` over all masks, and the term of mask 0.
    fn total(&self, term: &(dyn Fn(i128) -> Result<BigInt> + Sync)) -> Result<[BigInt; 2]> {
        let threads = self.budget.threads;
        let mut sums: Vec<Result<BigInt>> = (0..threads).map(|_| Ok(BigInt::ZERO)).collect();
        self.budget.each_piece(&mut sums, 1, |thread, sum| {
            let share = self.distinct.iter().skip(thread).step_by(threads);
            sum[0] = share.map(|(&balance, &times)| Ok(term(balance)? * times)).sum();
        });
        Ok([sums.into_iter().sum::<Result<_>>()?, term(self.sizes)?])
    }
}

/// c(heaps).
fn multisets(balance: i128, sizes: i128, heaps: u64, budget: &Budget) -> Result<BigInt> {
    let mut before = BigInt::ZERO;
    let mut current = BigInt::from(1);
    for k in 0..heaps {
        budget.check_stop()?;
        let next = (&current * balance + before * (sizes + i128::from(k) - 1)) / (k + 1);
        before = std::mem::replace(&mut current, next);
    }
    Ok(current)
}

/// heaps! c(heaps), which needs no division, modulo `modulus`.
fn scaled_multisets(balance: i128, sizes: i128, heaps: u64, modulus: u64) -> u128 {
    let reduced = |number: i128| number.rem_euclid(modulus.into()) as u128;
    let modulus = u128::from(modulus);
    let balance = reduced(balance);
    let mut before = 0;
    let mut current = 1;
    for k in 0..i128::from(heaps) {
        let next = (current * balance % modulus + before * reduced(k * (sizes + k - 1)) % modulus)
            % modulus;
        before = std::mem::replace(&mut current, next);
    }
    current
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ask(histogram: &[u64], heaps: u64, ordered: bool, modulus: Option<u64>) -> [BigInt; 2] {
        Counting { heaps, ordered, modulus }.count(histogram, &Budget::new(2, 1 << 30)).unwrap()
    }

    fn enumerate(
        values: &[usize],
        heaps: u64,
        ordered: bool,
        nim_sum: usize,
        counts: &mut [u64; 2],
    ) {
        match heaps {
            0 => counts[usize::from(nim_sum != 0)] += 1,
            _ => (0..values.len()).for_each(|at| {
                enumerate(
                    &values[if ordered { 0 } else { at }..],
                    heaps - 1,
                    ordered,
                    nim_sum ^ values[at],
                    counts,
                )
            }),
        }
    }

    #[test]
    fn counts_match_enumeration() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let values: Vec<usize> = (0..rng.usize(1..9)).map(|_| rng.usize(..6)).collect();
            let histogram: Vec<u64> = (0..6)
                .map(|value| values.iter().filter(|&&other| other == value).count() as u64)
                .collect();
            let (heaps, ordered, modulus, mut expected) =
                (rng.u64(..6), rng.bool(), rng.u64(1..50), [0; 2]);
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
        // Of one heap worth 0 and one worth 1, a multiset loses when it holds the second an even
        // number of times.
        assert_eq!(
            ask(&[1, 1], 1_000_000, false, Some(1_000_000_007)),
            [500_001, 500_000].map(BigInt::from)
        );
    }
}
