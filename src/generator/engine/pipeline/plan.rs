//! Where the tiers are cut, and how many workers pay. No value depends on either.
//!
//! A tier's *lead* is its least distance in blocks, and so how far it can work ahead of the chain.
//! A short lead allows few tasks at a time, and short ones. So the leads grow geometrically, until
//! one has room for every worker. For the squares up to 9 million, in blocks of 512:
//!
//! | Workers | Moves on the chain | Leads |
//! |---|---|---|
//! | 1 | 90 of 3026 | 16 |
//! | 2 | 221 | 96 |
//! | 16 | 39 | 3, 12, 48, 192, 384, 768 |

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::tuning;
use crate::generator::engine::Setup;

/// What an engine's stages take, roughly. Cycles are for one heap.
#[derive(Clone, Copy)]
pub struct Costs {
    /// The chain computes a multiple of this many heaps, and a block is such a multiple.
    pub batch_heaps: usize,
    pub block_heaps: usize,
    /// The blocks that a tier's kernel does best to mark together.
    pub blocks_per_pass: usize,
    /// Without its moves.
    pub chain_cycles: f64,
    pub move_cycles: f64,
    pub check_cycles: f64,
    /// The working space of one worker alone.
    pub least_bytes: u64,
    /// What each further worker adds to it, and each heap of the longest lead.
    pub bytes_per_worker: u64,
    pub bytes_per_lead_heap: u64,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub block_heaps: usize,
    /// The threads that pay, with the caller's.
    pub workers: usize,
    /// The threads that there were to plan for.
    threads: usize,
    /// The process that the helpers live in, if there are any.
    process: Option<u32>,
    /// The nearest first.
    pub(super) tiers: Vec<TierPlan>,
}

#[derive(Clone, Debug)]
pub(super) struct TierPlan {
    /// Its moves, by their places in the ascending list of all.
    pub moves: Range<usize>,
    pub lead: usize,
    pub blocks_per_task: usize,
}

impl Plan {
    /// For moves with these `distances`, which ascend.
    pub fn new(distances: &[usize], costs: &Costs, setup: &Setup) -> Self {
        Self::for_cores(cores(), distances, costs, setup)
    }

    pub(super) fn for_cores(
        cores: usize,
        distances: &[usize],
        costs: &Costs,
        setup: &Setup,
    ) -> Self {
        let planner = Planner { distances, costs, setup };
        let fits = |plan: &Self| {
            let more_bytes = costs.bytes_per_worker * (plan.workers as u64 - 1)
                + costs.bytes_per_lead_heap * plan.lead_heaps() as u64;
            setup.budget.has_scratch(costs.least_bytes + more_bytes)
        };
        let mut plans =
            (2..=planner.paying_workers(cores)).rev().map(|workers| planner.plan(workers));
        plans.find(fits).unwrap_or_else(|| planner.plan(1))
    }

    /// Whether its pipeline can go on. If not, a new one must take its place: there are more
    /// threads now, or the process has forked, and left the helpers' tasks behind.
    pub fn suits(&self, setup: &Setup) -> bool {
        self.threads == setup.budget.threads && !self.has_forked()
    }

    pub(super) fn has_forked(&self) -> bool {
        self.process.is_some_and(|process| process != std::process::id())
    }

    /// How many of the shortest moves are left to the chain, out of `all`.
    pub fn chain_moves(&self, all: usize) -> usize {
        self.tiers.first().map_or(all, |tier| tier.moves.start)
    }

    /// How far the farthest tier can work ahead of the chain.
    pub fn lead_heaps(&self) -> usize {
        self.tiers.last().map_or(0, |tier| tier.lead * self.block_heaps)
    }
}

/// Asking the system reads several files, so the answer is kept. A lock might not survive a fork.
fn cores() -> usize {
    static CORES: AtomicUsize = AtomicUsize::new(0);
    if CORES.load(Ordering::Relaxed) == 0 {
        let cores = std::thread::available_parallelism().map_or(usize::MAX, usize::from);
        CORES.store(cores, Ordering::Relaxed);
    }
    CORES.load(Ordering::Relaxed)
}

struct Planner<'a> {
    distances: &'a [usize],
    costs: &'a Costs,
    setup: &'a Setup,
}

impl Planner<'_> {
    /// The number of moves that are too short for this lead.
    fn moves_within(&self, lead: usize) -> usize {
        self.distances.partition_point(|&distance| distance < lead * self.costs.block_heaps)
    }

    /// What a heap costs the chain, if the nearest tier has this lead.
    fn chain_cycles(&self, lead: usize) -> f64 {
        self.costs.chain_cycles + self.costs.move_cycles * self.moves_within(lead) as f64
    }

    fn all_cycles(&self) -> f64 {
        let Costs { chain_cycles, move_cycles, check_cycles, .. } = *self.costs;
        chain_cycles + move_cycles * self.distances.len() as f64 + check_cycles
    }

    /// The least lead at which the chain need not wait for other threads.
    fn least_lead(&self) -> usize {
        let hand_over = self.setup.tuning.threshold(tuning::HAND_OVER_CYCLES, 0.0);
        let mut lead = tuning::LEAST_LEAD_BLOCKS;
        while ((lead - 1) * self.costs.block_heaps) as f64 * self.chain_cycles(lead) < hand_over {
            lead += 1;
        }
        lead
    }

    /// Enough to keep up with the chain, and one more for what the caller does with the values.
    fn paying_workers(&self, cores: usize) -> usize {
        let threads = self.setup.budget.threads;
        if threads == 1 || self.setup.tuning.tiny_thresholds {
            return threads;
        }
        let needed = self.all_cycles() / self.chain_cycles(self.least_lead());
        threads.min(cores).min((tuning::WORKERS_PER_NEEDED * needed).ceil() as usize + 1)
    }

    /// Moves on the chain need no hand-over, so it keeps them while it is not what bounds the run.
    fn first_lead(&self, workers: usize) -> usize {
        if workers == 1 {
            return self.costs.blocks_per_pass;
        }
        let affordable = tuning::MOST_CHAIN_SHARE * self.all_cycles() / workers as f64;
        let longest = tuning::MOST_CHAIN_PASSES * self.costs.blocks_per_pass;
        let least = self.least_lead();
        (least..=longest).rev().find(|&lead| self.chain_cycles(lead) <= affordable).unwrap_or(least)
    }

    fn plan(&self, workers: usize) -> Plan {
        let Costs { batch_heaps, block_heaps, blocks_per_pass, move_cycles, .. } = *self.costs;
        let all = self.distances.len();
        let mut lead = self.first_lead(workers);
        // The time in which the chain goes on by one heap.
        let pace = self.chain_cycles(lead).max(self.all_cycles() / workers as f64);
        let mut tiers = Vec::new();
        while self.moves_within(lead) < all {
            let first = self.moves_within(lead);
            let is_last =
                workers == 1 || lead >= tuning::TASKS_PER_WORKER * workers * blocks_per_pass;
            // Each tier copies the values, so a cheap one takes a wider range.
            let is_cheap = move_cycles * ((self.moves_within(4 * lead) - first) as f64) < pace;
            let next_lead = if is_cheap { 4 * lead } else { 2 * lead };
            let end = if is_last { all } else { self.moves_within(next_lead) };
            let blocks_per_task = match workers {
                1 => blocks_per_pass,
                _ => (lead / tuning::TASKS_PER_LEAD).clamp(1, blocks_per_pass),
            };
            if end > first {
                tiers.push(TierPlan { moves: first..end, lead, blocks_per_task });
            }
            if is_last {
                break;
            }
            lead = next_lead;
        }
        let block_heaps = if tiers.is_empty() { batch_heaps } else { block_heaps };
        let process = (workers > 1).then(std::process::id);
        Plan { block_heaps, workers, threads: self.setup.budget.threads, process, tiers }
    }
}
