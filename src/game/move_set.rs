//! Sets of amounts to take: ranges of numbers, and named infinite sets.

use std::fmt;
use std::iter::successors;

/// The numbers `first..=last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Run {
    pub first: u64,
    pub last: u64,
}

impl Run {
    pub fn single(number: u64) -> Self {
        Self { first: number, last: number }
    }

    pub fn len(self) -> u64 {
        self.last - self.first + 1
    }

    /// Sorts runs, and joins those that overlap or touch.
    pub fn merged(mut runs: Vec<Self>) -> Vec<Self> {
        runs.sort_unstable();
        runs.dedup_by(|next, kept| {
            let joins = next.first <= kept.last + 1;
            if joins {
                kept.last = kept.last.max(next.last);
            }
            joins
        });
        runs
    }
}

/// An infinite set. The variants are in the alphabetical order of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Named {
    Cubes,
    Factorials,
    Fibonacci,
    Powers(u64),
    Primes,
    Squares,
    Triangular,
}

impl Named {
    pub const PLAIN: [(&str, Self); 6] = [
        ("cubes", Self::Cubes),
        ("factorials", Self::Factorials),
        ("fibonacci", Self::Fibonacci),
        ("primes", Self::Primes),
        ("squares", Self::Squares),
        ("triangular", Self::Triangular),
    ];

    pub(super) fn members(self, limit: u64) -> Vec<u64> {
        let terms = |term: fn(u64) -> Option<u64>| {
            (1..).map_while(term).take_while(|&n| n <= limit).collect()
        };
        // The members from 1 on, each with a companion number that starts at 2.
        let orbit = |step: &dyn Fn(u64, u64) -> Option<[u64; 2]>| {
            successors(Some([1, 2]), |&[n, other]| step(n, other))
                .map(|[n, _]| n)
                .take_while(|&n| n <= limit)
                .collect()
        };
        match self {
            Self::Cubes => terms(|n| n.checked_pow(3)),
            Self::Squares => terms(|n| n.checked_mul(n)),
            Self::Triangular => terms(|n| Some(n.checked_mul(n + 1)? / 2)),
            Self::Factorials => orbit(&|n, factor| Some([n.checked_mul(factor)?, factor + 1])),
            Self::Fibonacci => orbit(&|n, next| Some([next, n.saturating_add(next)])),
            Self::Powers(base) => orbit(&|n, _| Some([n.checked_mul(base)?, 0])),
            Self::Primes => primes(limit),
        }
    }

    /// About how many members there are up to `limit`, never too few.
    pub(super) fn estimate(self, limit: u64) -> u64 {
        match self {
            Self::Primes => limit / u64::from(limit.max(4).ilog2() / 2) + 2,
            Self::Squares | Self::Triangular | Self::Cubes => 2 * limit.isqrt(),
            _ => 92,
        }
    }
}

fn primes(limit: u64) -> Vec<u64> {
    let sieve = primal_sieve::Sieve::new(limit as usize);
    let mut primes = sieve.primes_from(0).map(|prime| prime as u64);
    (0..sieve.prime_pi(limit as usize)).map(|_| primes.next().unwrap_or(0)).collect()
}

/// A non-empty set of positive numbers, in canonical form.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MoveSet {
    numbers: Vec<Run>,
    names: Vec<Named>,
}

impl MoveSet {
    pub fn new(numbers: Vec<Run>, mut names: Vec<Named>) -> Self {
        names.sort_unstable();
        names.dedup();
        Self { numbers: Run::merged(numbers), names }
    }

    /// The members that are listed as numbers or ranges, ascending.
    pub fn numbers(&self) -> &[Run] {
        &self.numbers
    }

    pub fn names(&self) -> &[Named] {
        &self.names
    }

    /// The largest member of a finite set.
    pub fn largest(&self) -> Option<u64> {
        self.numbers.last().filter(|_| self.names.is_empty()).map(|run| run.last)
    }

    /// The largest number that the set lists, or has as the base of its powers.
    pub fn largest_written(&self) -> u64 {
        let bases =
            self.names.iter().map(|&name| if let Named::Powers(base) = name { base } else { 0 });
        bases.chain(self.numbers.last().map(|run| run.last)).max().unwrap_or(0)
    }

    pub fn single_run(&self) -> Option<Run> {
        (self.numbers.len() == 1 && self.names.is_empty()).then(|| self.numbers[0])
    }

    /// An upper estimate of the length of [`Self::runs`], which costs nothing.
    pub fn estimate_runs(&self, limit: u64) -> u64 {
        let listed = self.numbers.partition_point(|run| run.first <= limit) as u64;
        self.names.iter().map(|name| name.estimate(limit)).fold(listed, u64::saturating_add)
    }

    /// The members up to `limit`.
    pub fn runs(&self, limit: u64) -> Vec<Run> {
        let listed = self.numbers.iter().take_while(|run| run.first <= limit);
        let clipped = listed.map(|run| Run { first: run.first, last: run.last.min(limit) });
        let named = self.names.iter().flat_map(|name| name.members(limit)).map(Run::single);
        Run::merged(clipped.chain(named).collect())
    }

    /// The positive numbers up to `limit` that are not members.
    pub fn gaps(&self, limit: u64) -> Vec<Run> {
        let runs = self.runs(limit);
        let firsts = [1].into_iter().chain(runs.iter().map(|run| run.last + 1));
        let lasts = runs.iter().map(|run| run.first - 1).chain([limit]);
        firsts
            .zip(lasts)
            .filter(|(first, last)| first <= last)
            .map(|(first, last)| Run { first, last })
            .collect()
    }
}

impl fmt::Display for MoveSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut separator = "";
        for &Run { first, last } in &self.numbers {
            match last - first {
                0 => write!(f, "{separator}{first}"),
                1 => write!(f, "{separator}{first},{last}"),
                _ => write!(f, "{separator}{first}..{last}"),
            }?;
            separator = ",";
        }
        for name in &self.names {
            if let Named::Powers(base) = name {
                write!(f, "{separator}powers:{base}")?;
            } else if let Some((text, _)) = Named::PLAIN.iter().find(|(_, plain)| plain == name) {
                write!(f, "{separator}{text}")?;
            }
            separator = ",";
        }
        Ok(())
    }
}
