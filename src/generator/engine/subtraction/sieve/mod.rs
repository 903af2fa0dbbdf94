//! Subtraction games with many moves, a value at a time.
//!
//! The heaps of value v are the losing heaps of the same game, played on the heaps that have no
//! smaller value. So a segment of new heaps is sieved like this:
//!
//! ```text
//! for each value v, from 0:
//!     open = the heaps of the segment that have no value yet
//!     for each sheet of the segment:
//!         clear from open every heap that is a move plus an earlier heap of value v
//!         for each heap of the sheet that is still open, in ascending order:
//!             give it the value v, and clear the heaps of the sheet that have a move to it
//! ```
//!
//! Nearly all the time goes into the first step, which adds two sets.
//!
//! 1. **Lists and planes.** Each set is a list, and a dense one is a bit plane too. Walking one
//!    set's list over the other's plane serves a whole sheet with a few loads. The shorter list is
//!    walked. If neither set has a plane, each pair is added singly.
//! 2. **Stopping early.** A sheet is left as soon as none of its heaps is open. But one heap that
//!    really has the value keeps its sheet open to the last move.
//! 3. **Residue classes.** So heaps and moves are split by their residue modulo a small number. A
//!    value tends to keep to classes between which few moves lead. Its own classes then need only
//!    those few moves, and the others stop early. [`cost`] chooses the modulus, which may be 1.
//! 4. **Stacks.** What lies far enough back is applied to several sheets at once, while it is in
//!    cache. See [`walk`].
//! 5. **A wavefront.** A value needs its own heaps in the segments before, and the value before in
//!    its own segment. So each thread takes a segment, and hands the heaps of each value on to the
//!    thread with the next one.
//!
//! Heap number `lane * modulus + class`, counted from the first heap held, is bit `lane` of its
//! class.

mod classes;
pub mod cost;
mod pass;
mod walk;

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

use classes::{Level, MoveClasses};
use cost::Prices;
use pass::{Pass, Segment};
use walk::Layout;

use crate::base::error::Result;
use crate::base::values::{Slice, Value, each_width};
use crate::game::Run;
use crate::generator::engine::subtraction::kernel::{BitPlane, SHEET, ShortMoves};
use crate::generator::engine::{History, Quantity, Setup};
use crate::generator::vector;

/// Sheets of one class in a segment. Pairs are added in a random order, so these should fit L1.
const SEGMENT_SHEETS: usize = 64;
/// Heaps in a segment, at most, so that their values stay in the last-level cache.
const SEGMENT_HEAPS: usize = 1 << 21;
/// Segments in the wavefront for each thread, at most. With more than one, threads idle less
/// while it fills and drains.
const SEGMENTS_A_THREAD: usize = 4;
/// A segment walks every list once, so it is never shorter than the heaps held divided by this.
const LEAST_SEGMENT_SHARE: usize = 64;
/// Earlier heaps that are listed between two checks for cancelling: some milliseconds' work.
const LISTED_AT_ONCE: usize = 1 << 21;

/// The extent of a sieve.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The earlier heaps that a move reaches.
    pub past: usize,
    /// The heaps to compute.
    pub new: usize,
}

impl Extent {
    /// The bytes that a sieve needs. It also uses what is left over, for the planes of values.
    fn least_bytes(self, modulus: usize, moves: u64, values: u64, threads: usize) -> u64 {
        let rounding = 2 * SHEET * modulus;
        let heaps = (self.past + self.new + rounding) as u64;
        let in_hand = (self.new + rounding).min(SEGMENTS_A_THREAD * threads * SEGMENT_HEAPS) as u64;
        // Lists grow by doubling, so a number may take 8 bytes. A move is in two lists.
        let lists = 8 * heaps + 16 * moves;
        let classes =
            modulus as u64 * (2 * ShortMoves::BYTES as u64 + 2 * Level::BYTES_A_CLASS * values);
        lists + heaps / 8 + 5 * in_hand + classes
    }

    /// The moves of `runs` that join two of the heaps, ascending. Longer ones might not fit 32
    /// bits.
    fn moves(self, runs: &[Run]) -> impl DoubleEndedIterator<Item = u32> {
        debug_assert!(self.is_addressable());
        let clipped = move |taken: u64| taken.min((self.past + self.new) as u64) as u32;
        runs.iter().flat_map(move |run| clipped(run.first)..clipped(run.last + 1))
    }

    /// Whether the heaps can be numbered in 32 bits, with room to round up to sheets.
    fn is_addressable(self) -> bool {
        self.past.saturating_add(self.new) <= (u32::MAX - u32::MAX / 8) as usize
    }
}

pub struct Sieve {
    moves: MoveClasses,
    /// The heaps of each value.
    levels: Vec<Level>,
    /// Heaps that no level up to this many takes get this as their value.
    most_levels: usize,
    /// The first lane that is not computed, and the lane at which the moves run out. Both start a
    /// sheet.
    next_lane: usize,
    end_lane: usize,
    /// How many more planes of values there is memory for.
    spare_planes: u64,
    /// The latest segments, in order. Some of their values may be yet to hand out.
    segments: Vec<Segment>,
    /// The next value to hand out: its segment, and its place there.
    unread: (usize, usize),
}

impl Sieve {
    /// `runs` must hold every move of the heaps in `extent`.
    pub fn new(
        runs: &[Run],
        quantity: Quantity,
        choice: &cost::Choice,
        history: &History,
        setup: &Setup,
    ) -> Result<Self> {
        let cost::Choice { modulus, extent, spare_bytes, .. } = *choice;
        let next_lane = extent.past.div_ceil(modulus).next_multiple_of(SHEET);
        let end_lane = next_lane + extent.new.div_ceil(modulus).next_multiple_of(SHEET);
        let mut sieve = Self {
            moves: MoveClasses::new(
                extent.moves(runs),
                modulus,
                &Prices::on(setup.tuning.platform),
                Layout::new(setup),
            ),
            levels: Vec::new(),
            most_levels: if quantity == Quantity::Outcomes { 1 } else { u32::MAX as usize },
            next_lane,
            end_lane,
            spare_planes: spare_bytes / BitPlane::bytes(end_lane) as u64,
            segments: Vec::new(),
            unread: (0, 0),
        };
        sieve.list_past_heaps(history.latest(extent.past as u64), setup)?;
        Ok(sieve)
    }

    fn modulus(&self) -> usize {
        self.moves.modulus()
    }

    /// Puts the heaps before `next_lane` into the lists of their values. Each thread has a band of
    /// values.
    fn list_past_heaps(&mut self, past: Slice, setup: &Setup) -> Result<()> {
        let modulus = self.modulus();
        let values = vector::largest(setup.tuning.platform, past) as usize + 1;
        self.levels.resize_with(values.min(self.most_levels), || Level::new(modulus));
        let first_heap = self.next_lane * modulus - past.len();
        let band_len = self.levels.len().div_ceil(setup.budget.threads);
        let batch = setup.tuning.threshold(LISTED_AT_ONCE, 5000);
        for done in (0..past.len()).step_by(batch) {
            setup.budget.check_stop()?;
            let values = past.skip(done).take(batch as u64);
            setup.budget.each_piece(&mut self.levels, band_len, |first_value, band| {
                each_width!(Slice, values, values => list_heaps(band, first_value, values, first_heap + done));
            });
        }
        Ok(())
    }

    /// Appends some values, up to `until` in all. After an error the sieve is of no more use.
    pub fn extend(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let wanted = until - history.len();
        if self.unread.0 == self.segments.len() {
            self.add_planes(setup);
            self.cut_segments(wanted as usize, setup);
            self.run_wavefront(setup)?;
        }
        let (segment, place) = self.unread;
        let unread = &self.segments[segment].values[place..];
        let count = unread.len().min(wanted.min(setup.tuning.least_held) as usize);
        history.extend(Slice::U32(&unread[..count]))?;
        self.unread =
            if count == unread.len() { (segment + 1, 0) } else { (segment, place + count) };
        Ok(())
    }

    /// Gives planes to the classes that have become dense enough, while memory lasts.
    fn add_planes(&mut self, setup: &Setup) {
        let least_heaps =
            Prices::on(setup.tuning.platform).least_heap_density() * self.next_lane as f64;
        let mut dense: Vec<_> = (self.levels.iter_mut().flat_map(|level| &mut level.classes))
            .filter(|class| class.plane.is_none() && class.lanes.len() as f64 > least_heaps)
            .take(self.spare_planes as usize)
            .collect();
        self.spare_planes -= dense.len() as u64;
        setup.budget.each_piece(&mut dense, 1, |_, class| {
            class[0].plane = Some(BitPlane::new(&class[0].lanes, self.end_lane));
        });
    }

    /// Lays out the next segments, which cover `wanted` heaps unless that is too many.
    fn cut_segments(&mut self, wanted: usize, setup: &Setup) {
        let modulus = self.modulus();
        let threads = setup.budget.threads;
        let most_segments = if threads == 1 { 1 } else { SEGMENTS_A_THREAD * threads };
        let longest = setup.tuning.threshold(segment_sheets(modulus), 3);
        let lanes = wanted.div_ceil(modulus).max(self.next_lane / LEAST_SEGMENT_SHARE);
        let sheets =
            lanes.min(self.end_lane - self.next_lane).div_ceil(SHEET).min(most_segments * longest);
        debug_assert!(sheets > 0, "the sieve was asked for heaps beyond its moves");

        let count = sheets.div_ceil(longest).next_multiple_of(threads).min(sheets);
        self.segments.resize_with(count, Segment::default);
        for (index, segment) in self.segments.iter_mut().enumerate() {
            let share = (sheets + index) / count;
            segment.place(self.next_lane, share);
            self.next_lane += share * SHEET;
        }
        self.unread = (0, 0);
    }

    /// Sieves every segment. The levels pass through them in order, along a chain of channels.
    fn run_wavefront(&mut self, setup: &Setup) -> Result<()> {
        let (first_sender, mut last_receiver) = channel();
        self.levels.drain(..).for_each(move |level| send(&first_sender, level));
        let mut stages = Vec::new();
        for segment in &mut self.segments {
            let (to_next, receiver) = channel();
            stages.push(Stage {
                segment,
                from_previous: std::mem::replace(&mut last_receiver, receiver),
                to_next,
            });
        }
        // Stages start in order, so a thread only ever waits for one that is already running.
        let mut results: Vec<_> =
            stages.iter().take(setup.budget.threads).map(|_| Ok(())).collect();
        let waiting = Mutex::new(stages.into_iter());
        let next_stage = || waiting.lock().expect("nothing panics under this lock").next();
        setup.budget.each_piece(&mut results, 1, |_, result| {
            result[0] = std::iter::from_fn(next_stage)
                .try_for_each(|stage| stage.run(&self.moves, self.most_levels, setup));
        });
        // After an error the last stage may never have started, and its channel would not close.
        results.into_iter().collect::<Result<()>>()?;
        self.levels.extend(last_receiver);
        Ok(())
    }
}

/// A segment's place in the wavefront.
struct Stage<'a> {
    segment: &'a mut Segment,
    from_previous: Receiver<Level>,
    to_next: Sender<Level>,
}

impl Stage<'_> {
    /// Gives every heap its value. After an error, the later stages' values are wrong too.
    fn run(self, moves: &MoveClasses, most_levels: usize, setup: &Setup) -> Result<()> {
        self.segment.clear(moves.modulus(), most_levels as u32);
        for value in 0..most_levels as u32 {
            setup.budget.check_stop()?;
            let wants_more = !self.segment.is_full();
            // The channel closes after the largest value so far. Any further one has no heaps yet.
            let mut level = match self.from_previous.recv() {
                Ok(level) => level,
                Err(_) if wants_more => Level::new(moves.modulus()),
                Err(_) => break,
            };
            if wants_more {
                Pass::new(setup.tuning.platform, moves, value, &mut level, self.segment).run();
            }
            send(&self.to_next, level);
        }
        Ok(())
    }
}

/// A receiver is gone only if its stage has failed, and then nothing is kept of the wavefront.
fn send(sender: &Sender<Level>, level: Level) {
    drop(sender.send(level));
}

/// Adds to the levels of `band`, which starts at `first_value`, their heaps among `values`.
fn list_heaps<T: Value>(band: &mut [Level], first_value: usize, values: &[T], first_heap: usize) {
    let modulus = band[0].classes.len();
    let mut lane = first_heap / modulus;
    let mut class = first_heap % modulus;
    for &value in values {
        if let Some(level) = band.get_mut((value.into() as usize).wrapping_sub(first_value)) {
            level.classes[class].lanes.push(lane as u32);
        }
        class += 1;
        if class == modulus {
            class = 0;
            lane += 1;
        }
    }
}

/// The sheets of each class in a segment of full length.
fn segment_sheets(modulus: usize) -> usize {
    (SEGMENT_HEAPS / (SHEET * modulus)).clamp(1, SEGMENT_SHEETS)
}
