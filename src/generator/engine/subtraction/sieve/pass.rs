//! One value's pass over one segment: the body of the sieve's outer loop.

use std::cmp::Reverse;
use std::ops::Range;

use super::classes::{Class, Level, MoveClasses, below};
use super::cost::Prices;
use super::walk::{Link, Sources, Walk, Way};
use crate::generator::engine::subtraction::kernel::{self, SHEET, Sheet};
use crate::generator::vector::Platform;

/// Consecutive new heaps: the same whole sheets of every class.
#[derive(Default)]
pub struct Segment {
    first_lane: usize,
    /// The sheets of each class.
    sheets: usize,
    /// A bit for each heap that has no value yet, class after class.
    unvalued: Vec<Sheet>,
    unvalued_count: usize,
    /// Those that the pass in hand has not reached yet.
    open: Vec<Sheet>,
    /// In the order of the heaps.
    pub values: Vec<u32>,
}

impl Segment {
    /// Says which heaps it is to hold next.
    pub fn place(&mut self, first_lane: usize, sheets: usize) {
        self.first_lane = first_lane;
        self.sheets = sheets;
    }

    /// Makes ready for the first pass. The heaps that no pass takes have the value `otherwise`.
    pub fn clear(&mut self, modulus: usize, otherwise: u32) {
        let sheets = self.sheets;
        self.unvalued_count = sheets * modulus * SHEET;
        self.unvalued.clear();
        self.unvalued.resize(sheets * modulus, [u64::MAX; SHEET / 64]);
        self.values.clear();
        self.values.reserve_exact(self.unvalued_count);
        self.values.resize(self.unvalued_count, otherwise);
    }

    /// Whether every heap has its value.
    pub fn is_full(&self) -> bool {
        self.unvalued_count == 0
    }

    /// The lanes from the start of `sheet` to the end of the segment.
    fn lanes_from(&self, sheet: usize) -> Range<usize> {
        self.first_lane + sheet * SHEET..self.first_lane + self.sheets * SHEET
    }

    /// Where the sheets of a class are kept, from `sheet` on.
    fn sheets_from(&self, class: usize, sheet: usize) -> Range<usize> {
        class * self.sheets + sheet..(class + 1) * self.sheets
    }

    /// Clears the sums of the two lists from the link's target, from `sheet` on.
    fn clear_pairs(&mut self, platform: Platform, link: &Link, sheet: usize, lists: [&[u32]; 2]) {
        let first_sum = link.sum_at(self.lanes_from(sheet).start);
        let sheets = self.sheets_from(link.target, sheet);
        kernel::clear_pairs(platform, &mut self.open[sheets], first_sum, lists);
    }
}

pub struct Pass<'a> {
    platform: Platform,
    moves: &'a MoveClasses,
    value: u32,
    heaps: &'a mut [Class],
    segment: &'a mut Segment,
    /// For each class of the segment, the links that walk a list over a plane, densest source
    /// first.
    walks: Vec<Vec<Link<'a>>>,
    pairs: Vec<Link<'a>>,
    /// For each class, the sheet in hand and the heaps in it that took the value.
    in_hand: Vec<Sheet>,
    taken: Vec<Vec<u32>>,
}

impl<'a> Pass<'a> {
    pub fn new(
        platform: Platform,
        moves: &'a MoveClasses,
        value: u32,
        level: &'a mut Level,
        segment: &'a mut Segment,
    ) -> Self {
        let modulus = moves.modulus();
        Self {
            platform,
            moves,
            value,
            heaps: &mut level.classes,
            segment,
            walks: vec![Vec::new(); modulus],
            pairs: Vec::new(),
            in_hand: vec![[0; SHEET / 64]; modulus],
            taken: vec![Vec::new(); modulus],
        }
    }

    pub fn run(mut self) {
        self.segment.open.clone_from(&self.segment.unvalued);
        self.choose_links();
        self.clear_pairs_of_earlier_heaps();
        let stack_sheets = self.moves.layout.stack_sheets;
        let mut live = Vec::new();
        for first in (0..self.segment.sheets).step_by(stack_sheets) {
            let stack = first..self.segment.sheets.min(first + stack_sheets);
            for target in 0..self.moves.modulus() {
                self.walk(target, Sources::Far, stack.start, stack.clone());
            }
            for sheet in stack {
                live.clear();
                let classes = 0..self.moves.modulus();
                live.extend(
                    classes.filter(|&target| {
                        self.walk(target, Sources::Near, first, sheet..sheet + 1)
                    }),
                );
                if !live.is_empty() {
                    self.take_open_heaps(&live, sheet);
                }
            }
        }
    }

    fn choose_links(&mut self) {
        let mut sources: Vec<usize> = (0..self.moves.modulus()).collect();
        sources.sort_by_key(|&source| Reverse(self.heaps[source].lanes.len()));
        for target in 0..self.moves.modulus() {
            let unvalued = &self.segment.unvalued[self.segment.sheets_from(target, 0)];
            if !unvalued.iter().any(|sheet| kernel::is_open(self.platform, sheet)) {
                continue;
            }
            for &source in &sources {
                let (moves, carry) = self.moves.between(source, target);
                if !moves.all.lanes.is_empty() {
                    let way = self.cheapest_way(&self.heaps[source], &moves.all);
                    let links =
                        if way == Way::Pairs { &mut self.pairs } else { &mut self.walks[target] };
                    links.push(Link { source, target, moves, carry, way });
                }
            }
        }
    }

    fn cheapest_way(&self, heaps: &Class, moves: &Class) -> Way {
        match (&heaps.plane, &moves.plane) {
            (None, None) => Way::Pairs,
            (Some(_), None) => Way::WalkMoves,
            (None, Some(_)) => Way::WalkHeaps,
            (Some(_), Some(_)) => {
                let prices = Prices::on(self.platform);
                let first = self.segment.first_lane;
                let by_moves = prices.aligned * below(&moves.lanes, first + SHEET).len() as f64;
                let by_heaps =
                    prices.shifted * heaps.reaching(first..first + SHEET, moves).len() as f64;
                if by_moves <= by_heaps { Way::WalkMoves } else { Way::WalkHeaps }
            }
        }
    }

    /// Pairs are added for the whole segment at once, since too few of them fall into one sheet.
    fn clear_pairs_of_earlier_heaps(&mut self) {
        let lanes = self.segment.lanes_from(0);
        for link in &self.pairs {
            let heaps = self.heaps[link.source].reaching(lanes.clone(), &link.moves.all);
            let moves = below(&link.moves.all.lanes, lanes.end);
            self.segment.clear_pairs(self.platform, link, 0, [heaps, moves]);
        }
    }

    /// Clears what some of the earlier heaps reach in `sheets`, of the stack that starts at the
    /// sheet `stack`. Returns whether any heap is left open.
    fn walk(
        &mut self,
        target: usize,
        sources: Sources,
        stack: usize,
        sheets: Range<usize>,
    ) -> bool {
        let walk = Walk {
            platform: self.platform,
            layout: self.moves.layout,
            links: &self.walks[target],
            heaps: self.heaps,
            sources,
            stack_lane: self.segment.lanes_from(stack).start,
        };
        let first_lane = self.segment.lanes_from(sheets.start).start;
        let first_sheet = self.segment.sheets_from(target, sheets.start).start;
        walk.clear(&mut self.segment.open[first_sheet..][..sheets.len()], first_lane)
    }

    /// Finishes a sheet whose open heaps, in the `live` classes, have no move to the value in an
    /// earlier sheet.
    fn take_open_heaps(&mut self, live: &[usize], sheet: usize) {
        for &class in live {
            self.in_hand[class] = self.segment.open[self.segment.sheets_from(class, sheet).start];
        }
        kernel::take_in_order(
            self.platform,
            &mut self.in_hand,
            live,
            &self.moves.short,
            &mut self.taken,
        );
        live.iter().for_each(|&class| self.record_taken(class, sheet));
        for link in self.pairs.iter().filter(|link| !self.taken[link.source].is_empty()) {
            let lists = [&self.taken[link.source][..], &link.moves.all.lanes];
            self.segment.clear_pairs(self.platform, link, sheet + 1, lists);
        }
        live.iter().for_each(|&class| self.taken[class].clear());
    }

    /// Gives the value to the heaps taken from a sheet, and numbers them by lane.
    fn record_taken(&mut self, class: usize, sheet: usize) {
        let modulus = self.moves.modulus();
        let segment = &mut *self.segment;
        let first_lane = segment.lanes_from(sheet).start as u32;
        let unvalued = &mut segment.unvalued[class * segment.sheets + sheet];
        let values = &mut segment.values[sheet * SHEET * modulus + class..];
        unvalued
            .iter_mut()
            .zip(&self.in_hand[class])
            .for_each(|(unvalued, taken)| *unvalued &= !taken);
        for bit in &mut self.taken[class] {
            values[*bit as usize * modulus] = self.value;
            *bit += first_lane;
        }
        segment.unvalued_count -= self.taken[class].len();
        self.heaps[class].extend(&self.taken[class]);
    }
}
