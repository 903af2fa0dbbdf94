//! The order in which a group of heaps visits its splits. A split is named by its smaller part.
//!
//! ```text
//! 1                                      front
//! | rounds of scattered chunks, each longer | deep round | deep round  | deep round    | ...
//! ```
//!
//! Neighbouring splits tend to be worth similar values, so chunks from all over the front strike
//! out far more than as many in a row. Beyond the front the order is plain, so that witnesses are
//! found at the least depth.

use std::ops::Range;

use super::plan::Block;
use crate::generator::engine::splitting::kernel::CHUNK;

const CHUNK_LEN: u64 = CHUNK as u64;
/// Stepping round a circle by this share of it spreads the visits most evenly.
const GOLDEN_SHARE: f64 = 0.618_033_988_749_895;
/// Once a share f of the front has been visited, about 4 (1/f - 1) values below a heap's own are
/// still missing. That varies widely between heaps, so a round looks for this many times (1/f - 1),
/// and the next few more.
const TARGETS_A_RATIO: u64 = 8;
const SPARE_TARGETS: u64 = 7;
/// A deep round adds one part in this many to the depth, which is the most by which a depth is
/// overstated.
const DEEPENING: u64 = 8;
/// Before that, deep rounds double the depth, by at least and at most this much.
const FIRST_DEEP_ROUNDS: (u64, u64) = (64, 2 * CHUNK_LEN);

/// Some of the splits in a range of smaller parts.
#[derive(Clone)]
pub struct Round {
    pub parts: Range<u64>,
    /// Whether most of its splits are likely to be worth a missing value, so that screening is of
    /// no use.
    pub is_struck: bool,
    /// In the front, how many of a heap's lowest missing values to look for at the first visit.
    pub targets: usize,
    /// The whole chunks among the parts, which every total has. The rest is the fringe.
    chunked: Range<u64>,
    has_fringe: bool,
    /// The chunks are a circle, and this is the number from one visit to the next.
    stride: u64,
    visits: Range<u64>,
}

impl Round {
    /// All of `parts`. Every total has the splits in `shared`.
    fn whole(parts: Range<u64>, shared: &Range<u64>, is_struck: bool) -> Self {
        let end = parts.end.min(shared.end).max(parts.start);
        let chunks = end.saturating_sub(parts.start.max(shared.start)) / CHUNK_LEN;
        let chunked = end - chunks * CHUNK_LEN..end;
        Self {
            parts,
            is_struck,
            targets: 0,
            chunked,
            has_fringe: true,
            stride: 1,
            visits: 0..chunks,
        }
    }

    fn circle(&self) -> u64 {
        (self.chunked.end - self.chunked.start) / CHUNK_LEN
    }

    pub fn chunk_count(&self) -> usize {
        (self.visits.end - self.visits.start) as usize
    }

    /// The parts of each chunk to visit.
    pub fn chunks(&self) -> impl Iterator<Item = Range<u64>> {
        self.pieces(1)
    }

    /// The same parts, with neighbouring chunks joined.
    pub fn runs(&self) -> impl Iterator<Item = Range<u64>> {
        self.pieces(if self.stride == 1 { self.chunk_count().max(1) } else { 1 })
    }

    fn pieces(&self, chunks_each: usize) -> impl Iterator<Item = Range<u64>> {
        let circle = self.circle().max(1);
        let mut chunk =
            (u128::from(self.visits.start) * u128::from(self.stride) % u128::from(circle)) as u64;
        (0..self.chunk_count() / chunks_each).map(move |_| {
            let first = self.chunked.start + chunk * CHUNK_LEN;
            chunk += self.stride;
            chunk -= if chunk >= circle { circle } else { 0 };
            first..first + chunks_each as u64 * CHUNK_LEN
        })
    }

    /// The parts to visit that are in no chunk.
    pub fn fringe(&self) -> impl Iterator<Item = Range<u64>> {
        let sides = [self.parts.start..self.chunked.start, self.chunked.end..self.parts.end];
        sides.into_iter().filter(|side| self.has_fringe && !side.is_empty())
    }
}

/// The rounds of a group: those of the front, of which the first is struck out, and then the deep
/// ones.
#[derive(Default)]
pub struct Rounds {
    pub list: Vec<Round>,
    pub front_rounds: usize,
}

/// What the rounds of a group have to cover.
pub struct Extent {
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
    pub fn plan(&mut self, block: &Block, extent: &Extent) {
        self.list.clear();
        let front = Round::whole(1..extent.front + 1, &extent.shared, true);
        if block.is_screened {
            self.plan_screened_front(
                front,
                extent.head_start.div_ceil(CHUNK_LEN).max(1),
                block.shortest_round,
            );
        } else {
            self.list.push(front);
        }
        self.front_rounds = self.list.len();
        self.plan_deep(block, extent);
    }

    /// The fringe comes first. Then each round about doubles what has been visited, counting a head
    /// start of chunks.
    fn plan_screened_front(&mut self, front: Round, head_start: u64, shortest: u64) {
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
            let len = if visited == 0 { behind / 2 } else { behind }.max(shortest);
            let left = circle - visited;
            let is_last = left <= len + len / 2;
            let end = if is_last { circle } else { visited + len };
            let targets = (TARGETS_A_RATIO * left / behind + SPARE_TARGETS) as usize;
            self.list.push(Round { targets, visits: visited..end, ..scattered.clone() });
            visited = end;
        }
    }

    fn plan_deep(&mut self, block: &Block, extent: &Extent) {
        let mut depth = extent.front;
        while depth < extent.deepest {
            let len = depth.next_power_of_two().clamp(FIRST_DEEP_ROUNDS.0, FIRST_DEEP_ROUNDS.1);
            let len = len.max(depth / DEEPENING / CHUNK_LEN * CHUNK_LEN);
            let next = extent.deepest.min(depth + len);
            self.list.push(Round::whole(depth + 1..next + 1, &extent.shared, depth < block.struck));
            depth = next;
        }
    }
}

/// A stride that visits each of `circle` chunks once, and at all times has visited them evenly.
fn scattering_stride(circle: u64) -> u64 {
    let golden = (circle as f64 * GOLDEN_SHARE) as u64;
    (golden.max(1)..circle).find(|&stride| gcd(stride, circle) == 1).unwrap_or(1)
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
