//! Compares the claimed values with the rules, a stretch at a time.
//!
//! A stretch starts from the claimed values before it, so the stretches are independent. If all
//! pass, each claimed value is the mex of its claimed options, and by induction on the heap every
//! one is true.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressFinish};
use rayon::prelude::*;

use crate::engine::{Method, Past};
use crate::failure::Result;
use crate::file::{Claim, MOST_HEAPS, batches};
use crate::sequence::Sequence;

/// How far back a stretch looks for witnesses at first. Few lie deeper, and reading so many values
/// costs little.
const WITNESS_REACH: u64 = 1 << 18;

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
    /// Where the comparison with the rules has got to.
    compared_to: u64,
    /// The stretches that have passed.
    pub passed: Vec<Range<u64>>,
    /// A depth within which all their heaps have their witnesses.
    pub depth: AtomicU64,
}

impl<'a> Audit<'a> {
    pub fn new(sequence: Sequence<'a>, share: Share) -> Self {
        Self { sequence, share, compared_to: 0, passed: Vec::new(), depth: AtomicU64::new(0) }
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
        in_parallel(&stretches, |heaps| self.confirm_stretch(heaps))?;
        self.passed.extend(stretches);
        self.compared_to = self.compared_to.max(end);
        Ok(())
    }

    /// Confirms that the stored values keep the period. The claimed values past them keep it by
    /// definition.
    pub fn confirm_pattern(&mut self, claim: Claim) -> Result<()> {
        let stretches =
            self.share.pick(self.stretches(claim.first_repeat()..self.sequence.file.end()));
        in_parallel(&stretches, |heaps| {
            let Some(heap) = self.first_break(heaps, claim.period, claim.saltus)? else {
                return Ok(());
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

    /// The first of these heaps whose value is not `saltus` more than that of the heap `period`
    /// before it.
    pub fn first_break(&self, heaps: Range<u64>, period: u64, saltus: u64) -> Result<Option<u64>> {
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
                if start > first_gap.unwrap_or(u64::MAX) { reach.saturating_mul(4) } else { 0 };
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

    fn confirm_stretch(&self, heaps: Range<u64>) -> Result<()> {
        let mut reader = self.sequence.reader();
        let rare = self.sequence.rare_below(heaps.start);
        let reach = self.first_reach(heaps.start);
        let mut engine = self.sequence.method.start(&mut reader, heaps.clone(), rare, reach)?;
        for batch in batches(heaps) {
            for (claimed, heap) in reader.read(batch.clone())?.into_iter().zip(batch) {
                let value = engine.next_value()?;
                if value != claimed {
                    let source = self.sequence.source_of(heap);
                    fail!(
                        False,
                        "heap {heap} is {claimed} {source}, but {value} by the rules and earlier \
                         heaps"
                    );
                }
            }
        }
        self.depth.fetch_max(engine.depth(), Relaxed);
        Ok(())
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

/// A false value may upset the later stretches too, so the failure that counts is the earliest.
fn in_parallel(
    stretches: &[Range<u64>],
    check: impl Fn(Range<u64>) -> Result<()> + Sync,
) -> Result<()> {
    let heaps = stretches.iter().map(|heaps| heaps.end - heaps.start).sum();
    let progress = ProgressBar::new(heaps).with_finish(ProgressFinish::AndClear);
    let failure = |heaps: &Range<u64>| {
        check(heaps.clone()).map(|()| progress.inc(heaps.end - heaps.start)).err()
    };
    stretches.par_iter().with_max_len(1).find_map_first(failure).map_or(Ok(()), Err)
}
