//! Running sets of values, for moves that take any amount along a line.
//!
//! In Wythoff's game a position may move to every earlier one of its row, its column and its
//! diagonal. If each such line keeps the set of its values so far, those moves are three sets to
//! join, and no loop.
//!
//! Nothing is read off the rule's text. A worker notices that a loop has run from the position next
//! to its own to the edge of the table, and asks for the lines of that direction.

use std::ops::Range;

use super::ramp::Ramp;
use super::strides::Strides;
use crate::base::budget::Budget;
use crate::game::Position;
use crate::game::rule::MOST_COORDINATES;

/// Four coordinates can shrink together in 15 ways.
const MOST_DIRECTIONS: usize = 16;

/// What one step along a line takes off each coordinate. It is not all zeros.
pub type LineStep = [u64; MOST_COORDINATES];
/// A bit for each of the open directions.
pub type Directions = u32;
/// The bits of consecutive values, which are joined at once.
type SetChunk = [u64; 4];
const VALUES_PER_CHUNK: usize = 8 * size_of::<SetChunk>();

pub struct Lines {
    corner: Position,
    directions: Vec<Direction>,
    chunks_per_set: usize,
    /// Those whose sets outgrew their use or the memory, and were given up.
    closed: Vec<LineStep>,
}

/// A line is known by its *foot*, the position from which no step is left. A foot lies near the
/// face of some axis.
struct Direction {
    step: LineStep,
    /// For each axis, the number of its first line, and how the feet near its face are numbered.
    faces: [(usize, Strides); MOST_COORDINATES],
    lines: usize,
    sets: Vec<SetChunk>,
    /// For each line, how many of its first chunks are full.
    full_chunks: Vec<usize>,
}

impl Direction {
    fn new(step: LineStep, corner: Position) -> Self {
        let mut faces = [(0, Strides::OF_HEAPS); MOST_COORDINATES];
        let mut lines = 0;
        for axis in (0..corner.coordinates().len()).filter(|&axis| step[axis] > 0) {
            let mut face = corner;
            face.coordinates_mut()[axis] = corner.coordinates()[axis].min(step[axis] - 1);
            let strides = Strides::up_to(face);
            faces[axis] = (lines, strides);
            lines += strides.index(face.coordinates()) + 1;
        }
        Self { step, faces, lines, sets: Vec::new(), full_chunks: Vec::new() }
    }

    #[inline]
    fn line_of(&self, position: &Position) -> usize {
        let mut nearest = (u64::MAX, 0);
        for (axis, (&coordinate, &step)) in
            position.coordinates().iter().zip(&self.step).enumerate()
        {
            // Most steps need no division.
            let steps_left = if step == 1 {
                coordinate
            } else {
                coordinate.checked_div(step).unwrap_or(u64::MAX)
            };
            nearest = nearest.min((steps_left, axis));
        }
        let (steps_left, axis) = nearest;
        let (first_line, strides) = &self.faces[axis];
        let mut line = *first_line;
        for (axis, coordinate) in position.coordinates().iter().enumerate() {
            let foot = coordinate - steps_left * self.step[axis];
            line += foot as usize * strides.0[axis];
        }
        line
    }

    /// Gives each set more chunks. False if the system refuses the memory.
    fn widen(&mut self, old_chunks: usize, chunks: usize) -> bool {
        let mut sets = Vec::new();
        if sets.try_reserve_exact(self.lines * chunks).is_err() {
            return false;
        }
        sets.resize(self.lines * chunks, SetChunk::default());
        for (new, old) in sets.chunks_mut(chunks).zip(self.sets.chunks(old_chunks)) {
            new[..old_chunks].copy_from_slice(old);
        }
        self.sets = sets;
        self.full_chunks.resize(self.lines, 0);
        true
    }
}

impl Lines {
    /// For the positions up to `corner`, with no direction open.
    pub fn new(corner: Position) -> Self {
        Self { corner, directions: Vec::new(), chunks_per_set: 1, closed: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.directions.is_empty()
    }

    /// The bit of the direction with this step, if it is open.
    #[inline]
    pub fn find(&self, step: &LineStep) -> Option<Directions> {
        // Word by word, since a vector load of words that were just stored has to wait for them.
        let is_same = |direction: &Direction| {
            direction.step.iter().zip(step).all(|(own, other)| own == other)
        };
        self.directions.iter().position(is_same).map(|place| 1 << place)
    }

    /// Opens a direction, if it is new and there is room. If so, every value so far must be added
    /// again.
    pub fn open(&mut self, step: LineStep, budget: &Budget) -> bool {
        let is_full = self.directions.len() + self.closed.len() >= MOST_DIRECTIONS;
        if is_full || self.closed.contains(&step) || self.find(&step).is_some() {
            return false;
        }
        self.directions.push(Direction::new(step, self.corner));
        self.resize(self.chunks_per_set, budget);
        self.find(&step).is_some()
    }

    /// Adds the value of a position, after those of all the positions below it.
    #[inline]
    pub fn add(&mut self, position: &Position, value: u64, budget: &Budget) {
        let value = value as usize;
        let chunk = value / VALUES_PER_CHUNK;
        if chunk >= self.chunks_per_set {
            self.resize((chunk + 1).max(self.chunks_per_set + self.chunks_per_set / 2), budget);
        }
        for direction in &mut self.directions {
            let line = direction.line_of(position);
            let set = &mut direction.sets[line * self.chunks_per_set..][..self.chunks_per_set];
            let word = &mut set[chunk][value % VALUES_PER_CHUNK / 64];
            *word |= 1 << (value % 64);
            if *word == u64::MAX {
                let full = &mut direction.full_chunks[line];
                *full += set[*full..].iter().take_while(|chunk| **chunk == [u64::MAX; 4]).count();
            }
        }
    }

    /// Gives each set this many chunks. It closes a direction whose lines are shorter than that,
    /// since their loops then cost less, and those with the most lines while memory is short.
    fn resize(&mut self, chunks: usize, budget: &Budget) {
        self.directions.sort_by_key(|direction| direction.lines);
        let most_lines = self.corner.positions_up_to() / chunks as u64;
        let mut all_chunks = 0u64;
        self.directions.retain_mut(|direction| {
            all_chunks = all_chunks.saturating_add(direction.lines as u64 * chunks as u64);
            // The old sets of one direction are held beside the new.
            let held = all_chunks.saturating_add(direction.sets.len() as u64);
            let is_kept = direction.lines as u64 <= most_lines
                && budget.has_scratch(held.saturating_mul(size_of::<SetChunk>() as u64))
                && direction.widen(self.chunks_per_set, chunks);
            self.closed.extend((!is_kept).then_some(direction.step));
            is_kept
        });
        self.chunks_per_set = chunks;
    }

    /// The least value that is not `marked`, and that no earlier position has on these lines
    /// through `position`.
    #[inline]
    pub fn least_missing(
        &self,
        position: &Position,
        directions: Directions,
        marked: impl Fn(usize) -> bool,
    ) -> usize {
        let mut sets: [&[SetChunk]; MOST_DIRECTIONS] = Default::default();
        let (mut count, mut full_chunks) = (0, 0);
        let chunks = self.chunks_per_set;
        for (bit, direction) in self.directions.iter().enumerate() {
            if directions >> bit & 1 == 1 {
                let line = direction.line_of(position);
                sets[count] = &direction.sets[line * chunks..][..chunks];
                full_chunks = direction.full_chunks[line].max(full_chunks);
                count += 1;
            }
        }
        for chunk in full_chunks..chunks {
            let joined = sets[..count].iter().fold(SetChunk::default(), |joined, set| {
                std::array::from_fn(|word| joined[word] | set[chunk][word])
            });
            for (word, present) in joined.into_iter().enumerate() {
                let mut missing = !present;
                while missing != 0 {
                    let value =
                        chunk * VALUES_PER_CHUNK + word * 64 + missing.trailing_zeros() as usize;
                    if !marked(value) {
                        return value;
                    }
                    missing &= missing - 1;
                }
            }
        }
        let mut value = chunks * VALUES_PER_CHUNK;
        while marked(value) {
            value += 1;
        }
        value
    }
}

/// The step of the line through `from`, if some `moves` go to just its earlier positions. `ramps`
/// are the coordinates of what they leave.
#[inline]
pub fn step_of_line(ramps: &[Ramp], moves: &Range<i64>, from: &Position) -> Option<LineStep> {
    let leaves_one_part = ramps.len() == from.coordinates().len();
    if !leaves_one_part {
        return None;
    }
    let (first, last) = (moves.start, moves.end - 1);
    let moves_away = ramps.iter().all(|ramp| ramp.step <= 0);
    let (nearest, farthest) = if moves_away { (first, last) } else { (last, first) };
    let count = moves.end - moves.start;
    let mut step = LineStep::default();
    let mut reaches_edge = false;
    for ((ramp, &from), step) in ramps.iter().zip(from.coordinates()).zip(&mut step) {
        let size = ramp.step.abs();
        let after_steps = |steps: i64| from as i64 - steps * size;
        if ramp.at(nearest) != after_steps(1) || ramp.at(farthest) != after_steps(count) {
            return None;
        }
        reaches_edge |= ramp.at(farthest) < size;
        *step = size as u64;
    }
    reaches_edge.then_some(step)
}
