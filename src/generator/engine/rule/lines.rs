//! Running sets of values, for moves that take any amount along a line.
//!
//! In Wythoff's game a position may move to every earlier one of its row, its column and its
//! diagonal. If each such line keeps the set of its values so far, those moves are three sets to
//! join, and no loop.
//!
//! Nothing is read off the rule's text. A worker notices that a loop has run from the position next
//! to its own to the edge of the table, and asks for the lines of that direction.

use super::table::Strides;
use crate::base::budget::Budget;
use crate::game::Position;
use crate::game::rule::MOST_COORDINATES;

/// Four coordinates can shrink together in 15 ways.
const MOST_DIRECTIONS: usize = 16;

/// What one step along a line takes off each coordinate. It is not all zeros.
pub type Step = [u64; MOST_COORDINATES];
/// A bit for each of the open directions.
pub type Directions = u32;
/// The bits of consecutive values, which are joined at once.
pub type Group = [u64; 4];
pub const GROUP_VALUES: usize = 8 * size_of::<Group>();

pub struct Lines {
    corner: Position,
    directions: Vec<Direction>,
    /// In each line's set.
    groups: usize,
    /// Whether the sets outgrew the memory, and were given up.
    is_closed: bool,
}

/// A line is known by its *foot*, the position from which no step is left. A foot lies near the
/// face of some axis.
struct Direction {
    step: Step,
    /// For each axis, the number of its first line, and how the feet near its face are numbered.
    faces: [(usize, Strides); MOST_COORDINATES],
    lines: usize,
    sets: Vec<Group>,
}

impl Direction {
    fn new(step: Step, corner: Position) -> Self {
        let mut faces = [(0, Strides::OF_HEAPS); MOST_COORDINATES];
        let mut lines = 0;
        for axis in (0..corner.coordinates().len()).filter(|&axis| step[axis] > 0) {
            let mut face = corner;
            face.coordinates_mut()[axis] = corner.coordinates()[axis].min(step[axis] - 1);
            let strides = Strides::up_to(face);
            faces[axis] = (lines, strides);
            lines += strides.index(face.coordinates()) + 1;
        }
        Self { step, faces, lines, sets: Vec::new() }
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
        let foot = position
            .coordinates()
            .iter()
            .zip(&self.step)
            .map(|(coordinate, step)| coordinate - steps_left * step);
        first_line
            + foot
                .zip(&strides.0)
                .map(|(coordinate, stride)| coordinate as usize * stride)
                .sum::<usize>()
    }
}

impl Lines {
    /// For the positions up to `corner`, with no direction open.
    pub fn new(corner: Position) -> Self {
        Self { corner, directions: Vec::new(), groups: 1, is_closed: false }
    }

    pub fn is_empty(&self) -> bool {
        self.directions.is_empty()
    }

    /// The bit of the direction with this step, if it is open.
    #[inline]
    pub fn find(&self, step: &Step) -> Option<Directions> {
        // Word by word, since a vector load of words that were just stored has to wait for them.
        let is_same = |direction: &Direction| {
            direction.step.iter().zip(step).all(|(own, other)| own == other)
        };
        self.directions.iter().position(is_same).map(|place| 1 << place)
    }

    pub fn may_open(&self) -> bool {
        !self.is_closed && self.directions.len() < MOST_DIRECTIONS
    }

    /// Opens a direction, if it is new and there is room. If so, every value so far must be added
    /// again.
    pub fn open(&mut self, step: Step, budget: &Budget) -> bool {
        if !self.may_open() || self.find(&step).is_some() {
            return false;
        }
        self.directions.push(Direction::new(step, self.corner));
        self.resize(self.groups, budget);
        !self.is_closed
    }

    /// Adds the value of a position, after those of all the positions below it.
    #[inline]
    pub fn add(&mut self, position: &Position, value: u64, budget: &Budget) {
        let value = value as usize;
        let group = value / GROUP_VALUES;
        if group >= self.groups {
            self.resize((group + 1).max(self.groups + self.groups / 2), budget);
        }
        for direction in &mut self.directions {
            let place = direction.line_of(position) * self.groups + group;
            direction.sets[place][value % GROUP_VALUES / 64] |= 1 << (value % 64);
        }
    }

    /// Gives each set this many groups, or else closes every direction.
    fn resize(&mut self, groups: usize, budget: &Budget) {
        let lines = self.directions.iter().map(|direction| direction.lines as u64).sum::<u64>();
        // The old sets of one direction are held beside the new.
        let old =
            self.directions.iter().map(|direction| direction.sets.len() as u64).max().unwrap_or(0);
        let bytes = lines
            .saturating_mul(groups as u64)
            .saturating_add(old)
            .saturating_mul(size_of::<Group>() as u64);
        self.is_closed |= !budget.has_scratch(bytes);
        for direction in &mut self.directions {
            let mut sets = Vec::new();
            self.is_closed =
                self.is_closed || sets.try_reserve_exact(direction.lines * groups).is_err();
            if self.is_closed {
                break;
            }
            sets.resize(direction.lines * groups, Group::default());
            let copies = sets.chunks_mut(groups).zip(direction.sets.chunks(self.groups));
            copies.for_each(|(new, old)| new[..old.len()].copy_from_slice(old));
            direction.sets = sets;
        }
        self.groups = groups;
        if self.is_closed {
            self.directions.clear();
        }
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
        let mut sets: [&[Group]; MOST_DIRECTIONS] = Default::default();
        let mut count = 0;
        for (_, direction) in
            self.directions.iter().enumerate().filter(|(place, _)| directions >> place & 1 == 1)
        {
            sets[count] =
                &direction.sets[direction.line_of(position) * self.groups..][..self.groups];
            count += 1;
        }
        for group in 0..self.groups {
            let joined = sets[..count].iter().fold(Group::default(), |joined, set| {
                std::array::from_fn(|word| joined[word] | set[group][word])
            });
            for (word, present) in joined.into_iter().enumerate() {
                let mut missing = !present;
                while missing != 0 {
                    let value =
                        group * GROUP_VALUES + word * 64 + missing.trailing_zeros() as usize;
                    if !marked(value) {
                        return value;
                    }
                    missing &= missing - 1;
                }
            }
        }
        let mut value = self.groups * GROUP_VALUES;
        while marked(value) {
            value += 1;
        }
        value
    }
}
