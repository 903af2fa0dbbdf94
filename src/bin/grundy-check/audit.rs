//! Compares the claimed values with the rules, a stretch at a time.
//!
//! A stretch starts from the claimed values before it, so the stretches are independent. If all
//! pass, each claimed value is the mex of its claimed options, and by induction on the heap every
//! one is true.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use crate::engine::{Method, Past};
use crate::failure::Result;
use crate::file::{Claim, MOST_HEAPS, batches};
use crate::journal::Journal;
use crate::sequence::Sequence;

/// How far back a stretch looks for witnesses at first. Few lie deeper, and reading so many values
/// costs little.
const WITNESS_REACH: u64 = 1 << 16;

/// The stretches that this run takes on.
#[derive(Clone, Copy, PartialEq)]
pub enum Share {
    All,
    Shard { index: usize, count: usize },
    Sample(usize),
}

pub struct Audit<'a> {
    pub sequence: Sequence<'a>,
    share: Share,
    journal: Journal,
    /// Where the comparison with the rules has got to.
    compared_to: u64,
    /// The stretches that have passed.
    pub passed: Vec<Range<u64>>,
    /// A depth within which all their heaps have their witnesses.
    pub depth: AtomicU64,
}

impl<'a> Audit<'a> {
    pub fn new(sequence: Sequence<'a>, share: Share, journal: Journal) -> Self {
        Self {
            sequence,
            share,
            journal,
            compared_to: 0,
            passed: Vec::new(),
            depth: AtomicU64::new(0),
        }
    }

    /// Confirms the claimed values below `end` from the rules. Only the first call is divided among
    /// shards, because the later ones depend on what a shard has seen.
    pub fn confirm_below(&mut self, end: u64) -> Result<()> {
        require!(end <= MOST_HEAPS, Error, "the check needs {end} heaps, which is too many");
        self.sequence.list_rare_below(end)?;
        // A rare heap long after the others is most likely false. Every later stretch would hold
        // all the values back to it, so it is tried before they start.
        if let Some(pair) = self
            .sequence
            .rare_below(end)
            .windows(2)
            .find(|pair| pair[1].0 > 2 * pair[0].0 + (1 << 22))
        {
            self.confirm_stretch(pair[1].0..pair[1].0 + 1)?;
        }
        let share = if self.compared_to == 0 { self.share } else { Share::All };
        let stretches = share.pick(self.stretches(self.compared_to..end));
        self.in_parallel("values", &stretches, |heaps| self.confirm_stretch(heaps))?;
        self.passed.extend(stretches);
        self.compared_to = self.compared_to.max(end);
        Ok(())
    }

    /// Confirms that the stored values keep the period. The claimed values past them keep it by
    /// definition.
    pub fn confirm_pattern(&mut self, claim: Claim) -> Result<()> {
        let stretches =
            self.share.pick(self.stretches(claim.first_repeat()..self.sequence.file.end()));
        self.in_parallel("period", &stretches, |heaps| {
            let Some(heap) = self.first_break(heaps, claim.period, claim.saltus)? else {
                return Ok(0);
            };
            fail!(
                False,
                "heap {heap} does not follow by the period from heap {}",
                heap - claim.period
            )
        })?;
        self.passed.extend(
            stretches.into_iter().map(|heaps| heaps.start.max(self.compared_to)..heaps.end),
        );
        Ok(())
    }

    /// Confirms that each of these heaps' ranges holds one that breaks its pattern. `pattern_of`
    /// gives the period, the saltus, and what is false if it holds.
    pub fn confirm_breaks(
        &self,
        step: &str,
        ranges: Vec<Range<u64>>,
        pattern_of: impl Fn(&Range<u64>) -> (u64, u64, String) + Sync,
    ) -> Result<()> {
        self.in_parallel(step, &self.share.pick(ranges), |heaps| {
            let (period, saltus, otherwise) = pattern_of(&heaps);
            require!(self.first_break(heaps, period, saltus)?.is_some(), False, "{otherwise}");
            Ok(0)
        })
    }

    /// The first of these heaps whose value is not `saltus` more than that of the heap `period`
    /// before it.
    fn first_break(&self, heaps: Range<u64>, period: u64, saltus: u64) -> Result<Option<u64>> {
        let [mut earlier, mut later] = [self.sequence.reader(), self.sequence.reader()];
        for batch in batches(heaps) {
            let old_values = earlier.read(batch.start - period..batch.end - period)?;
            let pairs = old_values.into_iter().zip(later.read(batch.clone())?);
            if let Some((heap, _)) =
                batch.zip(pairs).find(|(_, (old, new))| old.checked_add(saltus) != Some(*new))
            {
                return Ok(Some(heap));
            }
        }
        Ok(None)
    }

    /// Cuts heaps into stretches, in the same way on every machine. They grow with the heap, as a
    /// start costs more.
    fn stretches(&self, heaps: Range<u64>) -> Vec<Range<u64>> {
        if matches!(self.sequence.method, Method::General(_)) && !heaps.is_empty() {
            return vec![heaps];
        }
        let gaps = &self.sequence.gaps;
        let first_gap = gaps.first().map(|gap| gap.start);
        let reach = self.first_reach(first_gap.unwrap_or(0));
        let longest = reach.saturating_mul(16).max(1 << 24).max(heaps.end >> 16);
        let mut stretches = Vec::new();
        let mut start = heaps.start;
        while start < heaps.end {
            // Among gaps, what a stretch reads before its first heap is replayed, so that should be
            // a small part of it.
            let shortest =
                if start > first_gap.unwrap_or(u64::MAX) { reach.saturating_mul(16) } else { 0 };
            let mut end = start.saturating_add((start / 32).max(shortest).clamp(1024, longest));
            // The next stretch starts to read at a landmark, so that it has no gap to replay from
            // the beginning.
            if let Some(gap) = gaps.iter().find(|gap| gap.contains(&end.saturating_sub(reach))) {
                end = gap.end.saturating_add(reach);
            }
            stretches.push(start..end.min(heaps.end));
            start = end;
        }
        stretches
    }

    /// How many values a stretch reads before its first heap.
    fn first_reach(&self, heap: u64) -> u64 {
        match self.sequence.method {
            Method::Splitting(..) => (2 * self.sequence.reach_at(heap)).max(WITNESS_REACH),
            _ => self.sequence.reach_at(heap),
        }
    }

    /// Returns a depth within which the heaps have their witnesses.
    fn confirm_stretch(&self, heaps: Range<u64>) -> Result<u64> {
        let sequence = &self.sequence;
        let (rare, reach) = (sequence.rare_below(heaps.start), self.first_reach(heaps.start));
        let mut reader = sequence.reader();
        let mut engine = sequence.method.start(&mut reader, heaps.clone(), rare, reach)?;
        for (batch, is_gap) in sequence.parts(heaps) {
            let claims = if is_gap { Vec::new() } else { reader.read(batch.clone())? };
            let mut claims = batch.clone().zip(claims);
            let mut next = batch.start;
            while next < batch.end {
                let values = engine.next_values(batch.end - next)?;
                next += values.len() as u64;
                // A gap claims the guesses that this engine has just made from the same values and
                // rare heaps, so there is nothing to replay a second time.
                let (heap, value) = (next - 1, values[values.len() - 1]);
                let is_guess = !(is_gap && sequence.is_rare(heap, value));
                require!(
                    is_guess,
                    False,
                    "heap {heap} has the rare value {value}, which no replay gives"
                );
                for (value, (heap, claimed)) in values.into_iter().zip(&mut claims) {
                    let source =
                        if heap < sequence.file.end() { "in the file" } else { "by the period" };
                    require!(
                        value == claimed,
                        False,
                        "heap {heap} is {claimed} {source}, but {value} by the rules and earlier \
                         heaps"
                    );
                }
            }
        }
        Ok(engine.depth())
    }

    /// A false value may upset the later stretches too, so the failure that counts is the earliest.
    fn in_parallel(
        &self,
        step: &str,
        stretches: &[Range<u64>],
        check: impl Fn(Range<u64>) -> Result<u64> + Sync,
    ) -> Result<()> {
        let heaps = stretches.iter().map(|heaps| heaps.end - heaps.start).sum();
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
        let progress = ProgressBar::new(heaps).with_finish(ProgressFinish::AndClear);
        let progress = progress.with_style(style.expect("it parses")).with_message(step.to_owned());
        let confirm = |heaps: &Range<u64>| {
            let depth = self.journal.once(step, heaps.clone(), || check(heaps.clone()))?;
            self.depth.fetch_max(depth, Relaxed);
            progress.inc(heaps.end - heaps.start);
            Ok(())
        };
        let failure = stretches.par_iter().with_max_len(1).map(confirm).find_first(Result::is_err);
        failure.unwrap_or(Ok(()))
    }
}

impl Share {
    fn pick(self, mut stretches: Vec<Range<u64>>) -> Vec<Range<u64>> {
        match self {
            Self::All => stretches,
            Self::Shard { index, count } => {
                stretches.into_iter().skip(index).step_by(count).collect()
            }
            Self::Sample(size) => {
                let random = RandomState::new();
                stretches.sort_by_cached_key(|heaps| random.hash_one(heaps));
                stretches.truncate(size);
                stretches.sort_by_key(|heaps| heaps.start);
                stretches
            }
        }
    }
}
