//! The heaps that a history has dropped, as gaps that are replayed side by side.
//!
//! A gap runs from the end of one held stretch to the end of the next. Its replay must arrive at
//! the values of that second stretch, or else the two contradict each other.

use std::ops::Range;

use super::replay::{Cursor, Replay, Replayable};
use super::{Computation, Setup, Stretch};
use crate::base::error::{Error, Result, invalid};
use crate::base::values::{Slice, Values};

/// Each thread has this many gaps at least in a round, so that few wait for the last.
const LEAST_GAPS_PER_THREAD: usize = 4;
/// Or as many as have these heaps, which take some tens of milliseconds.
const HEAPS_PER_THREAD: u64 = 1 << 24;
/// A read of a few heaps keeps this many on either side, since a search for moves comes back.
const NEIGHBOURS: u64 = 1 << 21;

#[derive(Clone)]
pub struct Gap<'a> {
    /// Those of its heaps that are wanted.
    pub wanted: Range<u64>,
    /// Where the replay starts, and what it must arrive at.
    from: &'a Stretch,
    to: &'a Stretch,
    end: u64,
}

impl Computation {
    /// The first gaps of `heaps`, enough for one round of all threads. There are none unless the
    /// first heap has been dropped.
    pub fn gaps(&self, heaps: Range<u64>) -> Vec<Gap<'_>> {
        let (head, _, tail) = self.history.parts();
        let Some(reach) = self.reach().filter(|_| (head.end()..tail.start).contains(&heaps.start))
        else {
            return Vec::new();
        };
        let threads = self.setup.budget.threads;
        let (mut gaps, mut next) = (Vec::new(), heaps.start);
        while next < heaps.end.min(tail.start)
            && (gaps.len() < LEAST_GAPS_PER_THREAD * threads
                || next - heaps.start < HEAPS_PER_THREAD * threads as u64)
        {
            let (to, end) = self.history.replay_goal(next, reach);
            let wanted = next..end.min(heaps.end);
            next = wanted.end;
            gaps.push(Gap {
                from: self.history.replay_start(wanted.start, reach),
                wanted,
                to,
                end,
            });
        }
        gaps
    }

    /// Replays each gap on one thread, and folds its wanted values into a result. Returns those of
    /// the first gaps, one at least: an error waits until its gap is the first.
    pub fn fold_gaps<T: Send>(
        &self,
        gaps: &[Gap],
        start: impl Fn(&Gap) -> T + Sync,
        add: impl Fn(&mut T, Slice) + Sync,
    ) -> Result<Vec<T>> {
        let mut results: Vec<Result<T>> = gaps.iter().map(|_| Err(Error::Interrupted)).collect();
        let mut workers = vec![(); self.replays_that_fit().min(gaps.len())];
        // A thread that waited for others in a replay might take up a second gap meanwhile.
        let mut setup = self.setup.clone();
        if workers.len() > 1 {
            setup.budget.threads = 1;
        }
        self.setup.budget.share_out(&mut workers, gaps.iter().zip(&mut results), |(), task| {
            let (gap, result) = task;
            let mut folded = start(gap);
            *result = self.replay(gap, &setup, |values| add(&mut folded, values)).map(|()| folded);
            result.is_ok()
        });
        let mut results = results.into_iter();
        let first = results.next().transpose()?;
        Ok(first.into_iter().chain(results.map_while(Result::ok)).collect())
    }

    /// How many replays the threads and the memory allow at once.
    fn replays_that_fit(&self) -> usize {
        /// A replay's own history and taps, and the values of a step.
        const BYTES_PER_REACH: u64 = 64;
        const LEAST_BYTES: u64 = 2 << 20;
        let each = LEAST_BYTES + BYTES_PER_REACH * self.reach().unwrap_or(0);
        self.setup.budget.threads.min((self.setup.budget.scratch() / 2 / each) as usize).max(1)
    }

    fn replay(&self, gap: &Gap, setup: &Setup, mut visit: impl FnMut(Slice)) -> Result<()> {
        let mut replay = Replay::after(self, gap.from)?;
        let mut next = gap.wanted.start;
        while next < gap.wanted.end {
            let values = replay.read(setup, next..gap.wanted.end)?;
            next += values.len() as u64;
            visit(values);
        }
        if !replay.arrives(setup, gap.to, gap.end)? {
            invalid!(
                "the values before heap {} do not follow from those before heap {}",
                gap.end,
                gap.from.end()
            );
        }
        Ok(())
    }
}

/// Reads a computation's heaps in any order, and gives out no dropped one before its gap's replay
/// has arrived. It serves one computation, and only until that advances.
#[derive(Default)]
pub struct GapReader {
    /// The values of the latest round, ascending.
    ready: Vec<Stretch>,
    /// For gaps that are too long to hold. Their replays have arrived at these heaps.
    cursor: Cursor,
    arrived: Range<u64>,
}

impl GapReader {
    /// The first values of `heaps`, at least one. The first heap must have been computed.
    pub fn read<'a>(&'a mut self, source: &'a Computation, heaps: Range<u64>) -> Result<Slice<'a>> {
        let (head, _, tail) = source.history.parts();
        let is_dropped = (head.end()..tail.start).contains(&heaps.start);
        if is_dropped
            && self.ready_at(heaps.start).is_none()
            && !self.arrived.contains(&heaps.start)
        {
            self.replay_round(source, heaps.clone())?;
        }
        if let Some(place) = self.ready_at(heaps.start) {
            let ready = &self.ready[place];
            let values = ready.values.as_slice().skip((heaps.start - ready.start) as usize);
            return Ok(values.take(heaps.end - heaps.start));
        }
        let end = if is_dropped { heaps.end.min(self.arrived.end) } else { heaps.end };
        self.cursor.read(source, heaps.start..end)
    }

    fn ready_at(&self, heap: u64) -> Option<usize> {
        let place = self.ready.partition_point(|ready| ready.end() <= heap);
        self.ready.get(place).filter(|ready| ready.start <= heap).map(|_| place)
    }

    fn replay_round(&mut self, source: &Computation, heaps: Range<u64>) -> Result<()> {
        *self = Self::default();
        let width = source.history.width();
        let room = source.setup.budget.scratch() / 2 / width as u64;
        let mut gaps = source.gaps(heaps.clone());
        if let [only] = &mut gaps[..] {
            let neighbours = NEIGHBOURS.min(room / 4);
            only.wanted = only.wanted.start.saturating_sub(neighbours).max(only.from.end())
                ..(only.wanted.end + neighbours).min(only.end);
        }
        let first = gaps[0].wanted.start;
        let fitting = gaps.partition_point(|gap| gap.wanted.end - first <= room);
        if fitting == 0 {
            let ends = source.fold_gaps(&gaps, |gap| gap.end, |_, _| {})?;
            self.arrived = gaps[0].from.end()..ends[ends.len() - 1];
            return Ok(());
        }
        let empty = |gap: &Gap| {
            let mut values = Values::zeroed(0, width);
            values.try_grow((gap.wanted.end - gap.wanted.start) as usize);
            Stretch { start: gap.wanted.start, values }
        };
        let append = |ready: &mut Stretch, values: Slice| ready.values.extend(values);
        self.ready = source.fold_gaps(&gaps[..fitting], empty, append)?;
        Ok(())
    }
}
