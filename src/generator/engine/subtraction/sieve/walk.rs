//! Walking lists over planes, for a stack of sheets.
//!
//! ```text
//! for each round:
//!     for each link:
//!         for each sheet that is still open:
//!             clear what the link's burst of that round reaches
//! ```
//!
//! The sheets are innermost because a burst reads nearly the same stretch of a plane for each of
//! them, and that stretch fits the first-level cache. The links take turns, since any one may be
//! the only one to reach some heap.

use std::ops::Range;

use super::classes::{Class, MoveClass, below};
use crate::generator::engine::Setup;
use crate::generator::engine::subtraction::kernel::{self, BitPlane, SHEET, Sheet};
use crate::generator::vector::Platform;

/// The sheets of a stack. More share a burst better, but leave more moves too short for that.
const STACK_SHEETS: usize = 16;
/// The lanes that a burst of moves may span: 28 KB of a plane.
const BURST_SPAN: u32 = 28 << 13;
/// Numbers of a list that are walked before the first look at whether a sheet is still open.
/// Fewer would not pay for the look.
const FIRST_BURST: usize = 64;
/// Each burst is this many times as long as the one before.
const BURST_GROWTH: usize = 4;

/// How walks are cut up. No value depends on it.
#[derive(Clone, Copy)]
pub struct Layout {
    pub stack_sheets: usize,
    pub burst_span: u32,
    first_burst: usize,
}

impl Layout {
    pub fn new(setup: &Setup) -> Self {
        Self {
            stack_sheets: setup.tuning.threshold(STACK_SHEETS, 2),
            burst_span: setup.tuning.threshold(BURST_SPAN, 9000),
            first_burst: setup.tuning.threshold(FIRST_BURST, 2),
        }
    }

    /// The places in a list of the numbers of one round.
    pub fn burst(self, round: usize) -> Range<usize> {
        let end_of = |round: usize| {
            self.first_burst.saturating_mul(BURST_GROWTH.saturating_pow(round as u32))
        };
        round.checked_sub(1).map_or(0, end_of)..end_of(round)
    }
}

/// How a class of heaps is added to a class of moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// The list of moves, over the plane of heaps.
    WalkMoves,
    /// The list of heaps, over the plane of moves.
    WalkHeaps,
    /// Both lists.
    Pairs,
}

/// The moves from one class of earlier heaps to one class of the segment.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub source: usize,
    pub target: usize,
    pub moves: &'a MoveClass,
    pub carry: usize,
    pub way: Way,
}

impl Link<'_> {
    /// What a heap's lane and a move's add up to, if they lead to `lane`.
    pub fn sum_at(&self, lane: usize) -> isize {
        lane as isize - self.carry as isize
    }
}

/// The two parts of a link's work. Together they cover every sum with a heap of an earlier sheet.
#[derive(Clone, Copy)]
pub enum Sources {
    /// Moves that span a stack or more, or else heaps before the stack. These need no value from
    /// within it.
    Far,
    Near,
}

/// One part of the links into one class.
pub struct Walk<'a> {
    pub platform: Platform,
    pub layout: Layout,
    pub links: &'a [Link<'a>],
    pub heaps: &'a [Class],
    pub sources: Sources,
    /// Where the stack starts.
    pub stack_lane: usize,
}

/// What one link walks in one round.
#[derive(Clone, Copy)]
enum Step<'a> {
    Moves { groups: &'a [Vec<u32>], plane: &'a BitPlane },
    Heaps { heaps: &'a [u32], plane: &'a BitPlane },
}

impl Walk<'_> {
    /// Clears what the links reach in some sheets of the stack. Returns whether any heap is left
    /// open.
    pub fn clear(&self, sheets: &mut [Sheet], first_lane: usize) -> bool {
        debug_assert!(sheets.len() <= u64::BITS as usize);
        let lanes = first_lane..first_lane + sheets.len() * SHEET;
        // A bit for each sheet that has an open heap.
        let mut live = 0u64;
        for (index, sheet) in sheets.iter().enumerate() {
            live |= u64::from(kernel::is_open(self.platform, sheet)) << index;
        }
        let mut round = 0;
        let mut has_more = true;
        while live != 0 && has_more {
            has_more = false;
            for link in self.links {
                let Some(step) = self.step(link, round, &lanes).filter(|_| live != 0) else {
                    continue;
                };
                has_more = true;
                for (index, sheet) in sheets.iter_mut().enumerate() {
                    if live >> index & 1 == 1
                        && !self.clear_sheet(link, step, sheet, first_lane + index * SHEET)
                    {
                        live ^= 1 << index;
                    }
                }
            }
            round += 1;
        }
        live != 0
    }

    /// `None` once the link has nothing more for `lanes`.
    fn step<'a>(&'a self, link: &Link<'a>, round: usize, lanes: &Range<usize>) -> Option<Step<'a>> {
        let source = &self.heaps[link.source];
        match (link.way, &source.plane, &link.moves.all.plane) {
            (Way::WalkMoves, Some(plane), _) => {
                let bursts = match self.sources {
                    Sources::Far => &link.moves.far,
                    Sources::Near => &link.moves.near,
                };
                Some(Step::Moves { groups: &bursts.get(round)?.groups, plane })
            }
            (Way::WalkHeaps, _, Some(plane)) => {
                let all = source.reaching(lanes.clone(), &link.moves.all);
                let (far, near) = all.split_at(below(all, self.stack_lane).len());
                let heaps = match self.sources {
                    Sources::Far => far,
                    Sources::Near => near,
                };
                // The latest heaps come first.
                let burst = self.layout.burst(round);
                let heaps = &heaps[heaps.len().saturating_sub(burst.end)
                    ..heaps.len().saturating_sub(burst.start)];
                (!heaps.is_empty()).then_some(Step::Heaps { heaps, plane })
            }
            _ => unreachable!("a list is walked only over a plane"),
        }
    }

    /// Returns whether any heap of the sheet is left open.
    fn clear_sheet(&self, link: &Link, step: Step, sheet: &mut Sheet, first_lane: usize) -> bool {
        let first_sum = link.sum_at(first_lane);
        match step {
            Step::Moves { groups, plane } => {
                // A longer move would lead from before the first heap of the value.
                let first_heap =
                    self.heaps[link.source].lanes.first().map_or(0, |&lane| lane as usize);
                groups.iter().all(|group| {
                    let moves = below(group, first_lane + SHEET - first_heap);
                    moves.is_empty()
                        || kernel::clear_aligned(self.platform, sheet, first_sum, moves, plane)
                })
            }
            Step::Heaps { heaps, plane } => {
                let heaps = link.moves.all.joining(heaps, first_lane..first_lane + SHEET);
                heaps.is_empty()
                    || kernel::clear_shifted(self.platform, sheet, first_sum, heaps, plane)
            }
        }
    }
}
