//! What one thread needs to evaluate positions, by the fast methods or else by the definition.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::batch::{Batch, BatchOptions, BatchScratch, BatchWalk, LatestValues};
use super::lines::LineStep;
use super::lookup::Lookup;
use super::plan::RulePlan;
use super::single::{GatherPass, GatherScratch, Gatherer, OptionMarks};
use crate::base::error::{Error, Result};
use crate::game::rule::{WalkStop, Walked, Walker};
use crate::game::{Evaluator, Position};
use crate::generator::engine::{Mex, Setup};
use crate::generator::vector::Platform;

pub enum Evaluated {
    Value(u64),
    /// A move leaves this, which the table lacks.
    Needs(Position),
}

/// No two share a cache line.
#[repr(align(128))]
pub struct RuleWorker {
    plan: Arc<RulePlan>,
    walker: Walker,
    evaluator: Evaluator,
    scratch: GatherScratch,
    marks: OptionMarks,
    batch_scratch: BatchScratch,
    batch_options: BatchOptions,
}

impl RuleWorker {
    pub fn new(plan: &Arc<RulePlan>, platform: Platform) -> Self {
        Self {
            plan: Arc::clone(plan),
            walker: plan.walker(),
            evaluator: Evaluator::new(&plan.rule),
            scratch: GatherScratch::default(),
            marks: OptionMarks::default(),
            batch_scratch: BatchScratch::new(plan.rule.names.len(), platform),
            batch_options: BatchOptions::default(),
        }
    }

    /// All that it has done, in the unit of [`Rule::work`](crate::game::Rule).
    pub fn work_done(&self) -> u64 {
        (self.walker.turns_taken() + self.evaluator.turns_taken()) * self.plan.rule.work
    }

    /// A direction whose lines would have spared this worker a loop.
    pub fn take_wanted_step(&mut self) -> Option<LineStep> {
        self.scratch.wanted_step.take()
    }

    pub fn value(&mut self, from: Position, table: &Lookup, setup: &Setup) -> Result<Evaluated> {
        if !setup.tuning.by_definition && self.gather(from, GatherPass::Whole, table, setup)? {
            return Ok(Evaluated::Value(self.marks.mex(&from, table)));
        }
        let (mut options, mut lacking) = (Mex::default(), None);
        self.evaluator.each_move(from, &setup.budget, |parts| {
            lacking = table.sum(parts, &from).map(|option| options.insert(option)).err();
            Ok(if lacking.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(lacking.map_or_else(|| Evaluated::Value(options.take()), Evaluated::Needs))
    }

    /// Makes one of two passes over the moves of `heap`, whose `marks` are kept between them. False
    /// at any doubt.
    pub fn gather_into(
        &mut self,
        marks: &mut OptionMarks,
        heap: u64,
        pass: GatherPass,
        table: &Lookup,
        setup: &Setup,
    ) -> Result<bool> {
        std::mem::swap(&mut self.marks, marks);
        let is_gathered = self.gather(heap.into(), pass, table, setup);
        std::mem::swap(&mut self.marks, marks);
        is_gathered
    }

    /// False at any doubt.
    fn gather(
        &mut self,
        from: Position,
        pass: GatherPass,
        table: &Lookup,
        setup: &Setup,
    ) -> Result<bool> {
        let Self { plan, walker, scratch, marks, .. } = self;
        let gatherer = Gatherer { from, pass, table, setup, marks, scratch };
        is_certain(gatherer.run(&plan.rule.kinds, &plan.loops, walker))
    }

    /// Gathers the `options` of a batch. False at any doubt.
    pub fn gather_batch(
        &mut self,
        batch: Batch,
        table: &Lookup,
        setup: &Setup,
        options: &mut BatchOptions,
    ) -> Result<bool> {
        let Self { plan, walker, batch_scratch, .. } = self;
        let Some(batches) = &plan.batches else { return Ok(false) };
        let walk = BatchWalk::new(batch, table, &setup.budget, walker, batch_scratch, options);
        is_certain(walk.run(batches))
    }

    /// Finds the `values` of a batch that starts where `table` ends. False at any doubt.
    pub fn batch_values(
        &mut self,
        batch: Batch,
        table: &Lookup,
        setup: &Setup,
        values: &mut LatestValues,
    ) -> Result<bool> {
        let mut options = std::mem::take(&mut self.batch_options);
        let is_gathered = self.gather_batch(batch, table, setup, &mut options)?;
        if is_gathered {
            values.start(table.largest);
            values.append(&options);
        }
        self.batch_options = options;
        Ok(is_gathered)
    }
}

fn is_certain(walked: Walked) -> Result<bool> {
    match walked {
        Ok(()) => Ok(true),
        // A batch works ahead, so it may ask for memory that no position needs, or before an
        // earlier one's fault.
        Err(WalkStop::Failed(error)) if matches!(*error, Error::Memory { .. }) => Ok(false),
        Err(WalkStop::Failed(error)) => Err(*error),
        Err(WalkStop::Fault(_) | WalkStop::Limit(_) | WalkStop::Enough) => Ok(false),
    }
}
