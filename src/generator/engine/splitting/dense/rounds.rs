//! The order in which a batch of heaps visits its splits. A split is named by its smaller part.
//!
//! ```text
//! 1                                      front
//! | rounds of scattered spans, each longer | deep round | deep round  | deep round    | ...
//! ```
//!
//! Neighbouring splits tend to be worth similar values, so spans from all over the front strike
//! out far more than as many in a row. Beyond the front the order is plain, so that witnesses are
//! found at the least depth.

use std::ops::Range;

use num_integer::gcd;

use super::super::kernel::SPAN_SPLITS;
use super::block::DenseBlock;
use super::tuning;

const SPAN_LEN: u64 = SPAN_SPLITS as u64;
/// No more splits are read at once, but in a fringe.
pub const MOST_JOINED_SPLITS: u64 = 8 * SPAN_LEN;
/// Stepping round a circle by this share of it spreads the visits most evenly.
const GOLDEN_SHARE: f64 = 0.618_033_988_749_895;

/// Some of the splits in a range of smaller parts.
#[derive(Clone)]
pub struct Round {
    pub parts: Range<u64>,
    /// Whether most of its splits are likely to be worth a missing value, so that screening is of
    /// no use.
    pub is_struck: bool,
    /// In the front, how many of a heap's lowest missing values to look for at the first visit.
    pub targets: usize,
    /// The whole spans among the parts, which every total has. The rest is the fringe.
    spanned: Range<u64>,
    has_fringe: bool,
    /// The spans are a circle, and this is the number from one visit to the next.
    stride: u64,
    visits: Range<u64>,
}

impl Round {
    /// All of `parts`. Every total has the splits in `shared`.
    fn whole(parts: Range<u64>, shared: &Range<u64>, is_struck: bool) -> Self {
        let end = parts.end.min(shared.end).max(parts.start);
        let spans = end.saturating_sub(parts.start.max(shared.start)) / SPAN_LEN;
        let spanned = end - spans * SPAN_LEN..end;
        Self {
            parts,
            is_struck,
            targets: 0,
            spanned,
            has_fringe: true,
            stride: 1,
            visits: 0..spans,
        }
    }

    fn circle(&self) -> u64 {
        (self.spanned.end - self.spanned.start) / SPAN_LEN
    }

    /// The parts of each span to visit.
    pub fn spans(&self) -> impl Iterator<Item = Range<u64>> {
        self.pieces(1)
    }

    /// The same parts, with neighbouring spans joined.
    pub fn joined_spans(&self) -> impl Iterator<Item = Range<u64>> {
        self.pieces(if self.stride == 1 { MOST_JOINED_SPLITS / SPAN_LEN } else { 1 })
    }

    fn pieces(&self, spans_each: u64) -> impl Iterator<Item = Range<u64>> {
        let circle = self.circle().max(1);
        let mut span =
            (u128::from(self.visits.start) * u128::from(self.stride) % u128::from(circle)) as u64;
        self.visits.clone().step_by(spans_each as usize).map(move |visit| {
            let spans = spans_each.min(self.visits.end - visit);
            let first = self.spanned.start + span * SPAN_LEN;
            span += spans * self.stride;
            if span >= circle {
                span -= circle;
            }
            first..first + spans * SPAN_LEN
        })
    }

    /// The parts to visit that are in no span.
    pub fn fringe(&self) -> impl Iterator<Item = Range<u64>> {
        let sides = [self.parts.start..self.spanned.start, self.spanned.end..self.parts.end];
        sides.into_iter().filter(|side| self.has_fringe && !side.is_empty())
    }
}

/// The rounds of a batch: those of the front, of which the first is struck out, and then the deep
/// ones.
#[derive(Default)]
pub struct Rounds {
    pub list: Vec<Round>,
    pub front_rounds: usize,
}

/// What the rounds of a batch have to cover.
pub struct RoundLimits {
    /// The largest smaller part of the front, and of all rounds.
    pub front: u64,
    pub deepest: u64,
    /// The smaller parts that every total has, with a known larger part.
    pub shared: Range<u64>,
    /// What is struck out before any round leaves as few values missing as this many splits of the
    /// front.
    pub head_start: u64,
}

impl Rounds {
    pub fn plan(&mut self, block: &DenseBlock, extent: &RoundLimits) {
        self.list.clear();
        let front = Round::whole(1..extent.front + 1, &extent.shared, true);
        if block.is_screened {
            self.plan_screened_front(front, extent.head_start.div_ceil(SPAN_LEN).max(1), block);
        } else {
            self.list.push(front);
        }
        self.front_rounds = self.list.len();
        self.plan_deep(block, extent);
    }

    /// The fringe comes first. Then each round about doubles what has been visited, counting a head
    /// start of spans.
    fn plan_screened_front(&mut self, front: Round, head_start: u64, block: &DenseBlock) {
        let circle = front.circle();
        let scattered = Round {
            is_struck: false,
            has_fringe: false,
            stride: scattering_stride(circle),
            ..front.clone()
        };
        self.list.push(Round { visits: 0..0, ..front });
        let mut visited = 0;
        while visited < circle {
            let behind = head_start + visited;
            // The first targets include frequent values, which are hit again and again until the
            // round ends.
            let len = if visited == 0 { behind / 2 } else { behind }.max(block.shortest_round);
            let left = circle - visited;
            let is_last = left <= len + len / 2;
            let end = if is_last { circle } else { visited + len };
            let targets = block
                .breadth
                .widen(tuning::TARGETS_PER_RATIO * left / behind + tuning::SPARE_TARGETS);
            self.list.push(Round { targets, visits: visited..end, ..scattered.clone() });
            visited = end;
        }
    }

    fn plan_deep(&mut self, block: &DenseBlock, extent: &RoundLimits) {
        let mut depth = extent.front;
        while depth < extent.deepest {
            let len = depth
                .next_power_of_two()
                .clamp(tuning::LEAST_DEEP_ROUND_SPLITS, tuning::MOST_DOUBLING_SPLITS);
            let len = len.max(depth / tuning::DEEPENING_DIVISOR / SPAN_LEN * SPAN_LEN);
            let next = extent.deepest.min(depth + len);
            self.list.push(Round::whole(depth + 1..next + 1, &extent.shared, depth < block.struck));
            depth = next;
        }
    }
}

/// A stride that visits each of `circle` spans once, and at all times has visited them evenly.
fn scattering_stride(circle: u64) -> u64 {
    let golden = (circle as f64 * GOLDEN_SHARE) as u64;
    (golden.max(1)..circle).find(|&stride| gcd(stride, circle) == 1).unwrap_or(1)
}
