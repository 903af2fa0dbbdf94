//! The heaps that a history has dropped, as gaps that are replayed side by side.
//!
//! A gap runs from the end of one held stretch to the end of the next. Its replay must arrive at
//! the values of that second stretch, or else the two contradict each other.

use std::collections::HashSet;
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
            let to = self.history.replay_goal(next, reach);
            let wanted = next..to.end().min(heaps.end).min(tail.start);
            next = wanted.end;
            gaps.push(Gap { from: self.history.replay_start(wanted.start, reach), wanted, to });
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
        let mut next = gap.from.end();
        // A landmark may start in the gap and end after it.
        let overlaps = |mark: &&Stretch| mark.end() > next && mark.start < gap.to.end();
        let (_, landmarks, tail) = self.history.parts();
        let held: Vec<_> = landmarks.chain([tail]).filter(overlaps).collect();
        while next < gap.to.end() {
            let values = replay.read(setup, next..gap.to.end())?;
            let end = next + values.len() as u64;
            let among = |heaps: Range<u64>| {
                let [first, end] =
                    [heaps.start, heaps.end].map(|heap| heap.clamp(next, end) - next);
                values.range(first as usize..end as usize)
            };
            let differs = |mark: &&Stretch| {
                let stored = mark.from(next.max(mark.start));
                stored.is_some_and(|stored| {
                    among(mark.start..mark.end()).differences(stored).next().is_some()
                })
            };
            if held.iter().any(differs) {
                invalid!(
                    "the values before heap {end} do not follow from those before heap {}",
                    gap.from.end()
                );
            }
            let wanted = among(gap.wanted.clone());
            if !wanted.is_empty() {
                visit(wanted);
            }
            next = end;
        }
        Ok(())
    }
}

/// Reads a computation's heaps in any order, and gives out no dropped one before its gap's replay
/// has arrived. It serves one computation, and only until that advances.
#[derive(Default)]
pub struct GapReader {
    /// The values of the latest two rounds, each ascending. The two parts of a split lie far apart.
    rounds: [Vec<Stretch>; 2],
    /// The gaps whose replays have arrived, by their ends.
    arrived: HashSet<u64>,
    /// It reads on through those, and through gaps that are too long to hold.
    cursor: Cursor,
    /// Where the latest read ended.
    next: u64,
}

impl GapReader {
    /// The first values of `heaps`, at least one. The first heap must have been computed.
    pub fn read<'a>(
        &'a mut self,
        source: &'a Computation,
        mut heaps: Range<u64>,
    ) -> Result<Slice<'a>> {
        if self.ready_at(heaps.start).is_none()
            && let gaps @ [first, ..] = &source.gaps(heaps.clone())[..]
        {
            if heaps.start != self.next || !self.arrived.contains(&first.to.end()) {
                self.replay_round(source, gaps.to_vec())?;
            }
            heaps.end = first.wanted.end;
        }
        let values = match self.ready_at(heaps.start) {
            Some((round, place)) => {
                let ready = &self.rounds[round][place];
                let values = ready.values.as_slice().skip((heaps.start - ready.start) as usize);
                values.take(heaps.end - heaps.start)
            }
            None => self.cursor.read(source, heaps.clone())?,
        };
        self.next = heaps.start + values.len() as u64;
        Ok(values)
    }

    fn ready_at(&self, heap: u64) -> Option<(usize, usize)> {
        self.rounds.iter().enumerate().find_map(|(round, all)| {
            let place = all.partition_point(|ready| ready.end() <= heap);
            all.get(place).filter(|ready| ready.start <= heap).map(|_| (round, place))
        })
    }

    fn replay_round(&mut self, source: &Computation, mut gaps: Vec<Gap>) -> Result<()> {
        let width = source.history.width();
        let room = source.setup.budget.scratch() / 2 / width as u64;
        if let [only] = &mut gaps[..] {
            let neighbours = NEIGHBOURS.min(room / 8);
            only.wanted = only.wanted.start.saturating_sub(neighbours).max(only.from.end())
                ..(only.wanted.end + neighbours).min(only.to.end());
        }
        let first = gaps[0].wanted.start;
        let fitting = gaps.partition_point(|gap| gap.wanted.end - first <= room / 4 * 3);
        // Of the round before, a little is worth keeping.
        let older = std::mem::take(&mut self.rounds[0]);
        let heaps = older.iter().map(|ready| ready.values.len() as u64).sum::<u64>();
        self.rounds[1] = if heaps <= room / 4 + 1 { older } else { Vec::new() };
        let arrived = if fitting == 0 {
            source.fold_gaps(&gaps, |_| (), |(), _| {})?.len()
        } else {
            let empty = |gap: &Gap| {
                let mut values = Values::zeroed(0, width);
                values.try_grow((gap.wanted.end - gap.wanted.start) as usize);
                Stretch { start: gap.wanted.start, values }
            };
            let append = |ready: &mut Stretch, values: Slice| ready.values.extend(values);
            self.rounds[0] = source.fold_gaps(&gaps[..fitting], empty, append)?;
            self.rounds[0].len()
        };
        self.arrived.extend(gaps[..arrived].iter().map(|gap| gap.to.end()));
        Ok(())
    }
}
