//! Which task can be done next. Nothing here waits, or knows of threads.
//!
//! A task takes what it changes out of the schedule, and brings it back when it is finished. So
//! tasks share only what they read, and need no locks.
//!
//! | Task | Needs |
//! |---|---|
//! | chain | the marks of the next block, from every tier |
//! | mark | some blocks' marks from the farther tiers, and the values that its own tier reads |
//! | push | new values that a tier lacks for its next marks, and nobody reading that tier |
//! | check | the values of a range |
//!
//! They are handed out in this order, nearer tiers first: what the chain needs soonest.

use std::collections::VecDeque;
use std::mem::{replace, take};
use std::ops::Range;
use std::sync::Arc;

use super::plan::Plan;
use super::stages::{Chain, Check, Tier};

/// What the caller wants next, and will probably want after it. All are numbers of heaps, counted
/// from the first that has not been handed out.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// The length of a range, before it is rounded up to whole blocks.
    pub range: usize,
    /// The heaps that are certainly wanted: one at least.
    pub wanted: u64,
    /// With helpers, the ranges that start within this many are computed too.
    pub ahead: u64,
    /// No block starts beyond this many, which are at least those wanted.
    pub limit: u64,
}

/// All that a pipeline holds. Its places are blocks, counted from its first.
pub struct Schedule<C: Chain, R> {
    pub(super) plan: Plan,
    first_heap: u64,
    /// `None` while a task has it.
    chain: Option<Box<ChainStage<C>>>,
    /// The blocks whose values are known.
    chained: usize,
    /// The farthest first.
    tiers: Vec<TierStage<C>>,
    /// The blocks from `chained` on that the farthest tier has started.
    ring: VecDeque<Slot<C::Mark>>,
    marks_per_block: usize,
    spare_marks: Vec<Vec<C::Mark>>,
    check: Check<C::Value, R>,
    /// The ranges that were asked for and not handed out. They lie end to end.
    orders: VecDeque<Order<C::Value, R>>,
    /// Where the last order ends. No task goes beyond it.
    horizon: usize,
}

pub struct ChainStage<C: Chain> {
    chain: C,
    /// The latest values.
    values: Vec<C::Value>,
}

struct TierStage<C: Chain> {
    /// Each task that marks has a clone. `None` while a task pushes.
    tier: Option<Arc<C::Tier>>,
    lead: usize,
    blocks_per_task: usize,
    /// The blocks that it has started to mark, and those whose values it has taken in.
    started: usize,
    pushed: usize,
    /// The values that came since.
    inbox: Vec<C::Value>,
    /// It takes turns with the inbox, so that no thread frees what another allocated.
    spare_inbox: Vec<C::Value>,
}

struct Slot<M> {
    marks: Vec<M>,
    /// How many tiers have finished with them.
    tiers_done: usize,
}

struct Order<V, R> {
    blocks: Range<usize>,
    /// From when they are known until a task checks them.
    values: Option<Vec<V>>,
    result: Option<R>,
}

/// A piece of work with all that it needs. Running it gives what the schedule is to take back.
pub type Task<C, R> = Box<dyn FnOnce() -> Finished<C, R> + Send>;

pub enum Finished<C: Chain, R> {
    Chain {
        stage: Box<ChainStage<C>>,
        end: usize,
        marks: Vec<C::Mark>,
        /// The values for a check, if a range ends here.
        range: Option<Vec<C::Value>>,
    },
    Mark {
        first: usize,
        blocks: Vec<Vec<C::Mark>>,
    },
    Push {
        index: usize,
        tier: Arc<C::Tier>,
        emptied: Vec<C::Value>,
    },
    Check {
        end: usize,
        result: R,
    },
}

/// A task that can be done, with the index of its tier or order.
enum Ready {
    Chain,
    Mark(usize, Range<usize>),
    Push(usize),
    Check(usize),
}

impl<C: Chain, R: Send + 'static> Schedule<C, R> {
    /// Starts at `first_heap`. `past` ends just before it, and is as long as the chain and the
    /// check reach. `tier_of` makes the tier of some moves, given their places and `past`.
    pub fn new(
        plan: Plan,
        (first_heap, past): (u64, Vec<C::Value>),
        chain: C,
        tier_of: impl Fn(Range<usize>, &[C::Value]) -> C::Tier,
        check: Check<C::Value, R>,
    ) -> Self {
        debug_assert!(past.len() >= chain.reach().max(check.reach));
        let tiers = plan.tiers.iter().rev().map(|tier| TierStage {
            tier: Some(Arc::new(tier_of(tier.moves.clone(), &past))),
            lead: tier.lead,
            blocks_per_task: tier.blocks_per_task,
            started: 0,
            pushed: 0,
            inbox: Vec::new(),
            spare_inbox: Vec::new(),
        });
        Self {
            first_heap,
            tiers: tiers.collect(),
            plan,
            marks_per_block: chain.marks_per_block(),
            chain: Some(Box::new(ChainStage { chain, values: past })),
            chained: 0,
            ring: VecDeque::new(),
            spare_marks: Vec::new(),
            check,
            orders: VecDeque::new(),
            horizon: 0,
        }
    }

    /// Orders the next range, unless that has been done, and those that may be computed ahead.
    pub(super) fn order(&mut self, Demand { range, wanted, ahead, limit }: Demand) {
        // Alone, a worker gains nothing by going past what is wanted.
        let (ahead, limit) = if self.plan.workers > 1 { (ahead, limit) } else { (0, wanted) };
        let first = self.orders.front().map_or(self.horizon, |order| order.blocks.start);
        let mut ordered = self.heap_of(self.horizon) - self.heap_of(first);
        while ordered < ahead.clamp(1, limit) {
            let heaps = (limit - ordered).min(range as u64) as usize;
            let blocks = self.horizon..self.horizon + heaps.div_ceil(self.plan.block_heaps);
            ordered += (blocks.len() * self.plan.block_heaps) as u64;
            self.horizon = blocks.end;
            self.orders.push_back(Order { blocks, values: None, result: None });
        }
    }

    pub(super) fn has_result(&self) -> bool {
        self.orders.front().is_some_and(|order| order.result.is_some())
    }

    /// The result of the next range, once it is there.
    pub(super) fn take_result(&mut self) -> Option<R> {
        let result = self.orders.front_mut()?.result.take()?;
        self.orders.pop_front();
        Some(result)
    }

    pub(super) fn has_task(&self) -> bool {
        self.most_urgent().is_some()
    }

    fn most_urgent(&self) -> Option<Ready> {
        let can_chain = self.chain.is_some()
            && self.chained < self.horizon
            && self.is_marked(self.chained, self.tiers.len());
        if can_chain {
            return Some(Ready::Chain);
        }
        let check = || self.orders.iter().position(|order| order.values.is_some());
        let mut tiers = (0..self.tiers.len()).rev();
        tiers.find_map(|index| self.ready_in_tier(index)).or_else(|| check().map(Ready::Check))
    }

    /// Whether this many tiers have finished with a block.
    fn is_marked(&self, block: usize, tiers: usize) -> bool {
        self.ring.get(block - self.chained).map_or(0, |slot| slot.tiers_done) == tiers
    }

    fn ready_in_tier(&self, index: usize) -> Option<Ready> {
        let stage = &self.tiers[index];
        let tier = stage.tier.as_ref().filter(|_| stage.started < self.horizon)?;
        let blocks = stage.started..self.horizon.min(stage.started + stage.blocks_per_task);
        let blocks_read = blocks.end.saturating_sub(stage.lead);
        if blocks_read <= stage.pushed {
            let is_next = blocks.clone().all(|block| self.is_marked(block, index));
            return is_next.then_some(Ready::Mark(index, blocks));
        }
        (blocks_read <= self.chained && Arc::strong_count(tier) == 1).then_some(Ready::Push(index))
    }

    pub(super) fn take_task(&mut self) -> Option<Task<C, R>> {
        match self.most_urgent()? {
            Ready::Chain => self.chain_task(),
            Ready::Mark(index, blocks) => self.mark_task(index, blocks),
            Ready::Push(index) => self.push_task(index),
            Ready::Check(index) => self.check_task(index),
        }
    }

    fn heap_of(&self, block: usize) -> u64 {
        self.first_heap + block as u64 * self.plan.block_heaps as u64
    }

    fn chain_task(&mut self) -> Option<Task<C, R>> {
        let order = &self.orders.iter().find(|order| order.blocks.end > self.chained)?.blocks;
        let end = if self.tiers.is_empty() { order.end } else { self.chained + 1 };
        let heaps = (end - self.chained) * self.plan.block_heaps;
        let checked_heaps = self.check.reach + order.len() * self.plan.block_heaps;
        let ends_range = end == order.end;
        let mut marks = self.ring.front_mut().map(|slot| take(&mut slot.marks)).unwrap_or_default();
        let mut stage = self.chain.take()?;
        Some(Box::new(move || {
            let ChainStage { chain, values } = &mut *stage;
            make_room(values, chain.reach().max(checked_heaps - heaps), heaps);
            chain.append(values, heaps, &mut marks);
            let range = ends_range.then(|| values[values.len() - checked_heaps..].to_vec());
            Finished::Chain { stage, end, marks, range }
        }))
    }

    fn mark_task(
        &mut self,
        index: usize,
        Range { start, end }: Range<usize>,
    ) -> Option<Task<C, R>> {
        while self.chained + self.ring.len() < end {
            let marks = self.spare_marks.pop().unwrap_or_default();
            self.ring.push_back(Slot { marks, tiers_done: 0 });
        }
        let slots = self.ring.range_mut(start - self.chained..end - self.chained);
        let mut blocks: Vec<_> = slots.map(|slot| take(&mut slot.marks)).collect();
        let (heap, marks_per_block) = (self.heap_of(start), self.marks_per_block);
        let stage = &mut self.tiers[index];
        stage.started = end;
        let ahead = (start - stage.pushed) * self.plan.block_heaps;
        let tier = stage.tier.clone()?;
        Some(Box::new(move || {
            // The farthest tier finds them empty.
            blocks.iter_mut().for_each(|marks| marks.resize(marks_per_block, C::Mark::default()));
            tier.mark(heap, ahead, &mut blocks);
            Finished::Mark { first: start, blocks }
        }))
    }

    fn push_task(&mut self, index: usize) -> Option<Task<C, R>> {
        let block_heaps = self.plan.block_heaps;
        let stage = &mut self.tiers[index];
        stage.pushed = self.chained;
        let mut tier = stage.tier.take()?;
        let mut values = replace(&mut stage.inbox, take(&mut stage.spare_inbox));
        Some(Box::new(move || {
            let alone = Arc::get_mut(&mut tier).expect("no task is marking with this tier");
            values.chunks(block_heaps).for_each(|block| alone.push(block));
            values.clear();
            Finished::Push { index, tier, emptied: values }
        }))
    }

    fn check_task(&mut self, index: usize) -> Option<Task<C, R>> {
        let Range { start, end } = self.orders[index].blocks;
        let (heap, check) = (self.heap_of(start), Arc::clone(&self.check.run));
        let values = self.orders[index].values.take()?;
        Some(Box::new(move || Finished::Check { end, result: check(heap, values) }))
    }

    pub(super) fn finish(&mut self, finished: Finished<C, R>) {
        match finished {
            Finished::Chain { stage, end, mut marks, range } => {
                let block = &stage.values[stage.values.len() - self.plan.block_heaps..];
                self.tiers.iter_mut().for_each(|tier| tier.inbox.extend_from_slice(block));
                if self.ring.pop_front().is_some() {
                    marks.clear();
                    self.spare_marks.push(marks);
                }
                if range.is_some() {
                    self.order_ending_at(end).values = range;
                }
                (self.chain, self.chained) = (Some(stage), end);
            }
            Finished::Mark { first, blocks } => {
                for (slot, marks) in self.ring.range_mut(first - self.chained..).zip(blocks) {
                    *slot = Slot { marks, tiers_done: slot.tiers_done + 1 };
                }
            }
            Finished::Push { index, tier, emptied } => {
                (self.tiers[index].tier, self.tiers[index].spare_inbox) = (Some(tier), emptied);
            }
            Finished::Check { end, result } => self.order_ending_at(end).result = Some(result),
        }
    }

    fn order_ending_at(&mut self, end: usize) -> &mut Order<C::Value, R> {
        let index = self.orders.partition_point(|order| order.blocks.end < end);
        &mut self.orders[index]
    }
}

/// Makes room for `more` values, and keeps the latest `kept` if it has to drop some.
pub fn make_room<V>(values: &mut Vec<V>, kept: usize, more: usize) {
    if values.len() + more > values.capacity() {
        values.drain(..values.len().saturating_sub(kept));
        values.reserve_exact(roomy(kept).max(kept + 4 * more) - values.len());
    }
}

/// The capacity that [`make_room`] gives many values. Starting with it saves a copy.
pub fn roomy(kept: usize) -> usize {
    kept + kept / 4
}
