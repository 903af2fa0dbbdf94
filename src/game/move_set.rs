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
        Self::merge_from(&mut runs, 0);
        runs
    }

    /// The same, where those before `start` are merged already, and lie before the others.
    fn merge_from(runs: &mut Vec<Self>, start: usize) {
        runs[start..].sort_unstable();
        let mut kept = start.saturating_sub(1);
        for index in kept + 1..runs.len() {
            if runs[index].first <= runs[kept].last + 1 {
                runs[kept].last = runs[kept].last.max(runs[index].last);
            } else {
                kept += 1;
                runs[kept] = runs[index];
            }
        }
        runs.truncate(kept + 1);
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
            Self::Primes => {
                let mut primes = Vec::new();
                each_prime(0, limit, |prime| primes.push(prime));
                primes
            }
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

fn each_prime(first: u64, limit: u64, visit: impl FnMut(u64)) {
    // The sieve cannot start a listing at the very end of its last segment, so it goes further.
    let sieve = primal_sieve::Sieve::new(first.max(limit) as usize + 30);
    let primes = sieve.primes_from(first as usize).map(|prime| prime as u64);
    primes.take_while(|&prime| prime <= limit).for_each(visit);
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
        let mut runs = Vec::new();
        self.extend_runs(&mut runs, 1, limit);
        runs
    }

    /// Adds the members from `first` to `limit` to the `runs` of those before.
    pub fn extend_runs(&self, runs: &mut Vec<Run>, first: u64, limit: u64) {
        let start = runs.len();
        let clip = |run: &Run| Run { first: run.first.max(first), last: run.last.min(limit) };
        runs.reserve_exact(self.numbers.partition_point(|run| run.first <= limit));
        runs.extend(self.numbers.iter().map(clip).filter(|run| run.first <= run.last));
        for name in &self.names {
            let add = |member| runs.push(Run::single(member));
            match name {
                // They may be very many, so they are in no other list on the way.
                Named::Primes => each_prime(first, limit, add),
                _ => name.members(limit).into_iter().filter(|&n| n >= first).for_each(add),
            }
        }
        Run::merge_from(runs, start);
        runs.shrink_to_fit();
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

#[cfg(test)]
mod tests {
    use crate::game::Game;

    /// The primes' sieve has segments of 983,040 numbers.
    #[test]
    fn runs_that_are_listed_in_two_steps_are_the_same() {
        let game: Game = "sub:4..9,30..40,primes,squares".parse().unwrap();
        let set = game.subtraction_set().unwrap();
        let small = (0..50).flat_map(|limit| (0..=limit).map(move |cut| (cut, limit)));
        let ends = [(1_966_079, 1_966_080), (1_966_080, 1_966_080), (1_966_079, 1_966_079)];
        for (cut, limit) in small.chain(ends) {
            let mut runs = set.runs(cut);
            set.extend_runs(&mut runs, cut + 1, limit);
            assert!(runs == set.runs(limit), "{cut} and then {limit}");
        }
        let first: Vec<_> = set.runs(42).iter().map(|run| (run.first, run.last)).collect();
        assert_eq!(
            first,
            [(1, 9), (11, 11), (13, 13), (16, 17), (19, 19), (23, 23), (25, 25), (29, 41)]
        );
    }
}
