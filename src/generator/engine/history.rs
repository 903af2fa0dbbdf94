//! The values that a computation holds: all of them at first, and later the first ones (the
//! head), the latest (the tail), and landmarks and milestones from which those between can be
//! replayed.

use super::milestones::Milestones;
use super::{Setup, Stretch};
use crate::base::error::{Error, Result};
use crate::base::values::{Slice, Values, width_of};

/// Landmarks lie this fraction of the heaps apart. It bounds both a replay's lead-in and how far
/// a period search overshoots.
const LANDMARK_SPACING: u64 = 50;
/// What the period search spends on a landmark, at most.
const LANDMARK_OVERHEAD: u64 = 1 << 17;
const USUAL_LANDMARK_BYTES: u64 = 128 << 20;
/// A landmark waits for the end of a step, and the fastest engines take about this many heaps in
/// one.
const LONGEST_STEP: u64 = 8 << 20;

/// Most games of a sweep end within this many values, and growing takes a lock of the allocator.
const FIRST_CAPACITY: usize = 1 << 10;

/// How much of the past a computation needs.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    /// The number of latest values from which the next one can be replayed.
    pub reach: u64,
    /// The number of first values, and of latest values, to hold.
    pub keep: u64,
}

pub struct History {
    /// Empty while the tail starts at heap 0. As wide as the tail.
    head: Stretch,
    landmarks: Vec<Stretch>,
    milestones: Milestones,
    tail: Stretch,
    memory: u64,
    least_spacing: u64,
    /// Whether a landmark was given up that more memory would have kept.
    lacks_landmarks: bool,
}

impl History {
    pub fn new(setup: &Setup) -> Self {
        Self {
            head: Stretch::default(),
            landmarks: Vec::new(),
            milestones: Milestones::default(),
            tail: Stretch::default(),
            memory: setup.budget.memory,
            least_spacing: setup.tuning.least_held / 4,
            lacks_landmarks: false,
        }
    }

    /// The history that [`Self::parts`] gave, or `None` if these cannot be its parts.
    pub fn from_parts(
        setup: &Setup,
        head: Values,
        landmarks: Vec<Stretch>,
        tail: Stretch,
    ) -> Option<Self> {
        let ordered = landmarks.is_sorted_by_key(Stretch::end)
            && landmarks.iter().all(|mark| mark.end() <= tail.end());
        let head_fits = head.len() as u64 <= tail.start;
        (ordered && head_fits).then(|| {
            let mut history = Self { landmarks, ..Self::new(setup) };
            history.replace_ends(head, tail);

            history
        })
    }

    /// A checkpoint lists milestones among its landmarks. They are those with no margin beyond the
    /// `reach`.
    pub fn sort_out_milestones(&mut self, reach: u64) {
        let is_milestone = |mark: &mut Stretch| mark.values.len() as u64 <= reach;
        self.milestones.0.extend(self.landmarks.extract_if(.., is_milestone));
        self.lacks_landmarks = self.has_unusual_gap();
    }

    /// The head, the landmarks and milestones in any order, and the tail.
    pub fn parts(&self) -> (&Stretch, impl Iterator<Item = &Stretch>, &Stretch) {
        (&self.head, self.landmarks.iter().chain(&self.milestones.0), &self.tail)
    }

    #[inline]
    pub fn len(&self) -> u64 {
        self.tail.end()
    }

    pub fn is_whole(&self) -> bool {
        self.tail.start == 0
    }

    /// Whether the first `count` and the latest `count` values are held.
    pub fn holds(&self, count: u64) -> bool {
        self.is_whole() || self.head.values.len().min(self.tail.values.len()) as u64 >= count
    }

    pub fn width(&self) -> usize {
        self.tail.values.width()
    }

    /// The values held from heap 0 on.
    #[inline]
    pub fn head(&self) -> Slice<'_> {
        if self.is_whole() { self.tail() } else { self.head.values.as_slice() }
    }

    #[inline]
    pub fn tail(&self) -> Slice<'_> {
        self.tail.values.as_slice()
    }

    pub fn tail_start(&self) -> u64 {
        self.tail.start
    }

    /// At most the latest `count` values.
    pub fn latest(&self, count: u64) -> Slice<'_> {
        self.tail.latest(count)
    }

    /// The largest of the values that are held.
    pub fn largest_held(&self) -> u64 {
        let stretches = self.landmarks.iter().chain([&self.head, &self.tail]);
        stretches.map(|stretch| stretch.values.as_slice().max()).max().unwrap_or(0)
    }

    pub fn landmarks(&self) -> &[Stretch] {
        &self.landmarks
    }

    /// The values of the head or the tail from `heap` on.
    #[inline]
    pub fn at_an_end(&self, heap: u64) -> Option<Slice<'_>> {
        self.tail.from(heap).or_else(|| self.head.from(heap))
    }

    /// The values held from `heap` on, up to the next gap.
    pub fn from(&self, heap: u64) -> Option<Slice<'_>> {
        let landmark = || {
            self.landmarks
                .get(self.landmarks.partition_point(|mark| mark.end() <= heap))?
                .from(heap)
        };
        self.at_an_end(heap).or_else(landmark)
    }

    /// The last stretch of at least `reach` values that ends by `heap`, which must not be held.
    pub fn replay_start(&self, heap: u64, reach: u64) -> &Stretch {
        let usable = |mark: &&Stretch| mark.end() >= self.head.end() && mark.holds(reach);
        let last = [&self.landmarks, &self.milestones.0].map(|marks| {
            marks[..marks.partition_point(|mark| mark.end() <= heap)].iter().rfind(usable)
        });
        last.into_iter().flatten().max_by_key(|mark| mark.end()).unwrap_or(&self.head)
    }

    /// The first stretch of at least `reach` values that ends after `heap`, which is not held.
    pub fn replay_goal(&self, heap: u64, reach: u64) -> &Stretch {
        let first = [&self.landmarks, &self.milestones.0].map(|marks| {
            let later = &marks[marks.partition_point(|mark| mark.end() <= heap)..];
            later.iter().find(|mark| mark.holds(reach) && mark.end() < self.tail.start)
        });
        first.into_iter().flatten().min_by_key(|mark| mark.end()).unwrap_or(&self.tail)
    }

    fn allowance(&self) -> u64 {
        self.memory / 8 * 5
    }

    /// The largest `keep` that memory allows, with room to slide and to replay.
    pub fn largest_keep(&self) -> u64 {
        self.allowance() / 3 / self.width() as u64
    }

    /// The error for wanting to hold this many values.
    pub fn too_large(&self, values: u64) -> Error {
        self.shortage(values.saturating_mul(self.width() as u64))
    }

    fn shortage(&self, bytes: u64) -> Error {
        let purpose = format!("going on from heap {}", self.len());
        Error::Memory { purpose, needed: bytes.saturating_mul(2), allowed: self.memory }
    }

    pub fn check_room(&self, values: u64) -> Result<()> {
        if values > self.allowance() / self.width() as u64 {
            Err(self.too_large(values))
        } else {
            Ok(())
        }
    }

    /// Makes room for `count` more values up to `largest`, and lends the tail to append them to.
    pub fn reserve(&mut self, count: usize, largest: u64) -> Result<&mut Values> {
        let needed = self.tail.values.len() + count;
        let width = width_of(largest).max(self.width());
        if needed > self.tail.values.capacity() || width > self.width() {
            self.enlarge(needed, width)?;
        }
        Ok(&mut self.tail.values)
    }

    /// Gives the tail room for at least `needed` values of `width` bytes.
    fn enlarge(&mut self, needed: usize, width: usize) -> Result<()> {
        // While values widen, both copies exist.
        let bytes_each = if width > self.width() { width + self.width() } else { width } as u64;
        let room = (self.allowance() / bytes_each).saturating_sub(self.head.values.len() as u64);
        let bytes = (needed + self.head.values.len()) as u64 * bytes_each;
        if needed as u64 > room {
            return Err(self.shortage(bytes));
        }
        self.head.values.widen(width);
        self.tail.values.widen(width);
        let capacity = (needed + needed / 2).max(FIRST_CAPACITY).min(room as usize);
        if self.tail.values.try_grow(capacity) { Ok(()) } else { Err(self.shortage(bytes)) }
    }

    pub fn push(&mut self, value: u64) -> Result<()> {
        self.reserve(1, value).map(|tail| tail.push(value))
    }

    pub fn extend(&mut self, values: Slice) -> Result<()> {
        let largest = if values.width() > self.width() { values.max() } else { 0 };
        self.reserve(values.len(), largest).map(|tail| tail.extend(values))
    }

    /// Takes back the values from heap `len` on, which proved uncertain.
    pub fn truncate(&mut self, len: u64) {
        debug_assert!(
            (self.tail.start..=self.len()).contains(&len),
            "only the tail can be taken back"
        );
        debug_assert!(
            self.landmarks.iter().all(|mark| mark.end() <= len),
            "a landmark holds uncertain values"
        );
        self.tail.values.truncate((len - self.tail.start) as usize);
    }

    pub fn replace_ends(&mut self, mut head: Values, mut tail: Stretch) {
        debug_assert!(head.len() as u64 <= tail.start, "the head runs into the tail");
        head.widen(tail.values.width());
        tail.values.widen(head.width());
        self.head.values = head;
        self.tail = tail;
    }

    /// Drops the values that need not be kept, once there are enough to be worth moving the rest.
    pub fn trim(&mut self, retention: Retention) {
        let slack = (retention.keep / 2).max(4 * self.least_spacing);
        let kept = if self.is_whole() { retention.keep.saturating_mul(2) } else { retention.keep };
        if self.tail.values.len() as u64 >= kept.saturating_add(slack) {
            if self.is_whole() {
                self.head.values = self.tail().take(retention.keep).into();
            }
            self.keep_latest(retention.keep);
            debug_assert!(
                self.head.end() <= self.tail.start && self.head.values.width() == self.width()
            );
        }
    }

    pub fn keep_latest(&mut self, count: u64) {
        let dropped = (self.tail.values.len() as u64).saturating_sub(count);
        self.tail.values.drop_first(dropped as usize);
        self.tail.start += dropped;
    }

    /// How far a landmark extends beyond the reach: one heap for each snippet that the period
    /// search indexes.
    pub fn landmark_margin(reach: u64, heap: u64) -> u64 {
        (reach / 2).max(heap >> 16).clamp(1 << 10, 1 << 12)
    }

    /// Copies the latest values into milestones and a landmark, if any are due.
    pub fn leave_landmark(&mut self, retention: Retention) {
        self.milestones.extend(&self.tail, retention.reach, self.least_spacing / 4, self.memory);
        let size =
            retention.reach.saturating_add(Self::landmark_margin(retention.reach, self.len()));
        if !self.is_landmark_due(size) {
            return;
        }
        let cost = size * self.width() as u64 + LANDMARK_OVERHEAD;
        let usual_room = (USUAL_LANDMARK_BYTES / cost).max(8) as usize;
        let room = usual_room.min((self.memory / 8 / cost) as usize);
        self.landmarks.retain(|mark| mark.values.len() as u64 >= retention.reach);
        self.lacks_landmarks |= room < usual_room && self.landmarks.len() >= room;
        self.thin_landmarks(room.saturating_sub(1));
        if room > 0 {
            self.landmarks.push(Stretch::ending_at(self.len(), self.latest(size)));
        }
        debug_assert!(self.landmarks.is_sorted_by_key(Stretch::end));
    }

    fn is_landmark_due(&self, size: u64) -> bool {
        let len = self.len();
        let first_due = size.saturating_mul(2).max(self.least_spacing / 4);
        len >= first_due
            && self.landmarks.last().is_none_or(|mark| len >= mark.end() + self.spacing(len, size))
    }

    /// How far apart landmarks of `size` values lie near `heap`, while there is room for all.
    fn spacing(&self, heap: u64, size: u64) -> u64 {
        let least_spacing = self.least_spacing.max(size.saturating_mul(8)).min(heap / 8);
        (heap / LANDMARK_SPACING).max(least_spacing)
    }

    pub fn lacks_landmarks(&self) -> bool {
        self.lacks_landmarks
    }

    /// Each landmark, with the heap at which the next one ends, or else the history.
    fn gaps(&self) -> impl Iterator<Item = (&Stretch, u64)> {
        self.landmarks
            .iter()
            .zip(self.landmarks.iter().skip(1).map(Stretch::end).chain([self.len()]))
    }

    /// Whether the landmarks look thinned. A checkpoint does not say how much memory its run had.
    fn has_unusual_gap(&self) -> bool {
        let is_unusual = |(mark, next): (&Stretch, u64)| {
            next - mark.end() > (2 * self.spacing(next, mark.values.len() as u64)).max(LONGEST_STEP)
        };
        if self.landmarks.len() < 3 { !self.is_whole() } else { self.gaps().any(is_unusual) }
    }

    /// How many heaps later than it could be proved a period may be noticed: it must first reach a
    /// landmark.
    pub fn longest_unwatched(&self) -> u64 {
        let before_first = self.landmarks.first().map_or(self.len(), Stretch::end);
        let longest_gap =
            self.gaps().map(|(mark, next)| next - mark.end()).fold(before_first, u64::max);
        // The search passes over the landmarks of the first sixteenth.
        longest_gap + self.len() / 16
    }

    /// Drops landmarks until `most` are left.
    fn thin_landmarks(&mut self, most: usize) {
        while self.landmarks.len() > most {
            // Losing the one between the closest neighbours keeps the spacing geometric.
            let ratio = |index: usize| {
                self.landmarks[index + 1].end() as f64 / self.landmarks[index - 1].end() as f64
            };
            let closest =
                (1..self.landmarks.len() - 1).min_by(|&a, &b| ratio(a).total_cmp(&ratio(b)));
            self.landmarks.remove(closest.unwrap_or(0));
        }
    }
}
