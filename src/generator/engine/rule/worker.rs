//! The value of one position, by the fast ways or else by the definition.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::gang::{Gang, GangOptions, GangPlan, GangScratch, GangWalk, Latest};
use super::gather::{Gatherer, Scratch};
use super::kernel::GANG;
use super::lines::Step;
use super::options::Options;
use super::plan::KindPlan;
use super::table::Table;
use crate::base::error::{Error, Result};
use crate::game::rule::{Sets, Stop, Walker};
use crate::game::{Evaluator, Position, Rule};
use crate::generator::engine::{Mex, Setup};
use crate::generator::vector::Platform;

/// What is worked out once for a rule.
pub struct Plans {
    pub kinds: Vec<KindPlan>,
    pub gangs: Option<GangPlan>,
    pub sets: Sets,
}

/// No two share a cache line.
#[repr(align(128))]
pub struct Worker {
    plans: Arc<Plans>,
    walker: Walker,
    scratch: Scratch,
    options: Options,
    gang_scratch: GangScratch,
    gang_options: GangOptions,
    evaluator: Evaluator,
    /// How many positions had options along a line.
    pub positions_on_lines: u64,
}

impl Worker {
    pub fn new(rule: &Arc<Rule>, plans: &Arc<Plans>, platform: Platform) -> Self {
        Self {
            plans: Arc::clone(plans),
            walker: Walker::new(rule.names.len(), rule.work).sharing(&plans.sets),
            scratch: Scratch::new(rule.names.len(), platform),
            gang_scratch: GangScratch::new(rule.names.len(), platform),
            gang_options: GangOptions::default(),
            options: Options::default(),
            evaluator: Evaluator::new(rule),
            positions_on_lines: 0,
        }
    }

    /// `table` holds every position below `from`.
    pub fn value(&mut self, from: Position, table: &Table, setup: &Setup) -> Result<u64> {
        if !setup.tuning.by_definition && self.gather(from, table, setup)? {
            self.positions_on_lines += u64::from(self.options.lines != 0);
            return Ok(self.options.mex(&from, table));
        }
        let mut options = Mex::default();
        self.evaluator.each_move(from, &setup.budget, |parts| {
            options.insert(parts.iter().fold(0, |sum, part| sum ^ table.value(part)));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(options.take())
    }

    /// Gathers the `options` of a heap before the latest heaps below it are known. False if that
    /// cannot be done.
    pub fn gather_ahead(
        &mut self,
        heap: u64,
        table: &Table,
        setup: &Setup,
        options: &mut Options,
    ) -> Result<bool> {
        std::mem::swap(&mut self.options, options);
        let is_gathered = self.gather(heap.into(), table, setup);
        std::mem::swap(&mut self.options, options);
        is_gathered
    }

    /// The most positions in a gang, if gangs can run the rule.
    pub fn gang_len(&self) -> Option<usize> {
        self.plans.gangs.as_ref().map(|_| GANG.min(self.walker.turns_at_once()))
    }

    /// Gathers the `options` of a gang. False at any doubt.
    pub fn gather_gang(
        &mut self,
        gang: Gang,
        table: &Table,
        setup: &Setup,
        options: &mut GangOptions,
    ) -> Result<bool> {
        let Some(plan) = &self.plans.gangs else { return Ok(false) };
        is_certain(
            GangWalk::new(
                gang,
                table,
                &setup.budget,
                &mut self.walker,
                &mut self.gang_scratch,
                options,
            )
            .run(plan),
        )
    }

    /// Finds the `values` of a gang that starts where `table` ends. False at any doubt.
    pub fn gang_values(
        &mut self,
        gang: Gang,
        table: &Table,
        setup: &Setup,
        values: &mut Latest,
    ) -> Result<bool> {
        let mut options = std::mem::take(&mut self.gang_options);
        let is_gathered = self.gather_gang(gang, table, setup, &mut options)?;
        if is_gathered {
            values.start(table.largest);
            options.finish(values);
        }
        self.gang_options = options;
        Ok(is_gathered)
    }

    /// A direction whose lines would have spared this worker a loop.
    pub fn take_wanted_step(&mut self) -> Option<Step> {
        self.scratch.wanted_step.take()
    }

    /// False at any doubt.
    fn gather(&mut self, from: Position, table: &Table, setup: &Setup) -> Result<bool> {
        let Self { plans, walker, scratch, options, .. } = self;
        options.clear(table);
        if from.heap() == Some(0) {
            return Ok(true);
        }
        walker.start(from.coordinates());
        let mut gatherer = Gatherer {
            from,
            place: table.strides.index(from.coordinates()),
            table,
            setup,
            options,
            scratch,
        };
        is_certain(plans.kinds.iter().try_for_each(|kind| gatherer.add_kind(kind, walker)))
    }
}

fn is_certain(walked: Result<(), Stop>) -> Result<bool> {
    match walked {
        Ok(()) => Ok(true),
        // A fast way works ahead, so it may ask for memory that no position needs, or before an
        // earlier one's fault.
        Err(Stop::Failed(error)) if matches!(*error, Error::Memory { .. }) => Ok(false),
        Err(Stop::Failed(error)) => Err(*error),
        Err(Stop::Fault(_) | Stop::Broken(_) | Stop::Limit(_) | Stop::Enough) => Ok(false),
    }
}
