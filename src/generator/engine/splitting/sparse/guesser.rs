//! Stage 1: the least common value that is no option, for heap after heap.

use super::super::Space;
use super::super::kernel::PROBE_BATCH_HEAPS;
use super::paged::{self, PageChain};
use super::tuning;
use crate::base::budget::Budget;
use crate::base::values::Values;
use crate::generator::engine::pipeline::{Check, Demand, Pipeline, Plan};
use crate::generator::engine::taps::{Candidates, PAGE_BATCH_HEAPS, TapChain};
use crate::generator::engine::{History, Method, Setup};

/// What is done with each range of candidates, on any thread.
pub trait Sequel: Send + Sync + 'static {
    type Result: Send + 'static;
    /// How many values before a range it reads.
    const REACH: usize;

    /// Roughly, the cycles for a heap, and the bytes for a worker.
    fn costs(&self) -> (f64, u64);

    /// Takes those packed values, and then the candidates of the heaps from `start` on. One that is
    /// too large for the method is the largest number of its width.
    fn run(&self, start: u64, packed: Values) -> Self::Result;
}

pub struct Guesser<R> {
    stages: Stages<R>,
    cycles_per_heap: f64,
}

enum Stages<R> {
    /// Few taps, on packed values that fit a byte.
    Bytes(Pipeline<TapChain, R>),
    Pages(Pipeline<PageChain, R>),
}

/// Whether some method can take these values and taps within `copies` times its memory.
pub fn handles(space: &Space, budget: &Budget, copies: u64) -> bool {
    match space.packed_width() {
        Some(1) => budget.has_scratch(copies * space.tap_bytes()),
        Some(_) => has_room_for_pages(space, budget, copies),
        None => false,
    }
}

impl<R: Send + 'static> Guesser<R> {
    /// Starts at the end of `history`, which must be well beyond the last rare heap.
    pub fn new<S: Sequel<Result = R>>(
        space: &Space,
        history: &History,
        setup: &Setup,
        sequel: S,
    ) -> Self {
        debug_assert!(history.len() > space.reach() && handles(space, &setup.budget, 1));
        let fits_bytes = space.packed_width() == Some(1);
        let prefers_bytes =
            setup.tuning.methods.takes(Method::ByteTaps, !has_many_far_taps(space, setup));
        if fits_bytes && (prefers_bytes || !has_room_for_pages(space, &setup.budget, 2)) {
            let latest = |count| space.pack_latest(setup.tuning.platform, history, count);
            let candidates = Candidates::new(space.taps(), &latest(tuning::SAMPLE_HEAPS as usize));
            let cycles_per_heap = candidates.cycles_per_heap();
            let check = check_of(sequel, Values::U8);
            let pipeline = candidates.start(setup, (history.len(), latest), None, check);
            return Self { stages: Stages::Bytes(pipeline), cycles_per_heap };
        }
        let narrowed = |packed: Vec<u16>| {
            Values::U8(packed.iter().map(|&value| value.min(255) as u8).collect())
        };
        let check = check_of(sequel, if fits_bytes { narrowed } else { Values::U16 });
        let (pipeline, cycles_per_heap) = paged::start(space, history, setup, check);
        Self { stages: Stages::Pages(pipeline), cycles_per_heap }
    }

    /// The most heaps in a range, so that a step ends soon. A power of two.
    pub fn longest_range(&self) -> usize {
        ((tuning::MOST_CYCLES_PER_RANGE / self.cycles_per_heap) as usize)
            .clamp(PROBE_BATCH_HEAPS, tuning::MOST_RANGE_HEAPS)
            .next_power_of_two()
    }

    pub fn plan(&self) -> &Plan {
        match &self.stages {
            Stages::Bytes(pipeline) => pipeline.plan(),
            Stages::Pages(pipeline) => pipeline.plan(),
        }
    }

    pub fn next(&mut self, demand: Demand) -> R {
        match &mut self.stages {
            Stages::Bytes(pipeline) => pipeline.next(demand),
            Stages::Pages(pipeline) => pipeline.next(demand),
        }
    }
}

fn check_of<V: 'static, S: Sequel>(sequel: S, wrap: fn(Vec<V>) -> Values) -> Check<V, S::Result> {
    let (cycles, bytes) = sequel.costs();
    let run = move |start, packed| sequel.run(start, wrap(packed));
    Check { cycles, bytes, ..Check::new(S::REACH, run) }
}

fn has_room_for_pages(space: &Space, budget: &Budget, copies: u64) -> bool {
    let bytes = paged::bytes(space);
    bytes <= u32::MAX.into() && budget.has_scratch(copies * bytes)
}

fn has_many_far_taps(space: &Space, setup: &Setup) -> bool {
    let near = space.rare.partition_point(|rare| rare.heap < PAGE_BATCH_HEAPS as u64);
    let near_share = near as f64 / space.rare.len() as f64;
    space.rare.len() * space.splits.len() >= setup.tuning.threshold(tuning::LEAST_PAGED_TAPS, 40)
        && near_share <= setup.tuning.threshold(tuning::MOST_NEAR_SHARE, 0.9)
}
