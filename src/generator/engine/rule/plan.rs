//! What is worked out once for a rule: which methods can run it.

use std::sync::Arc;

use super::batch::BatchPlan;
use super::single::LinearLoop;
use super::tuning::{BATCH_LANES, WORK_PER_BATCH_TURN};
use crate::game::Rule;
use crate::game::rule::{Sets, Walker};
use crate::generator::engine::{Method, Tuning};

pub struct RulePlan {
    pub rule: Arc<Rule>,
    /// The innermost loop of each kind of move, if it is linear.
    pub loops: Vec<Option<LinearLoop>>,
    pub batches: Option<BatchPlan>,
    /// The most positions in a batch.
    pub batch_len: usize,
    sets: Sets,
}

impl RulePlan {
    pub fn new(rule: &Arc<Rule>, tuning: &Tuning) -> Self {
        let allows = |method| !tuning.by_definition && tuning.methods.allows(method);
        let linear_loop = |kind| LinearLoop::new(kind).filter(|linear| allows(linear.method()));
        let lanes_in_time = (WORK_PER_BATCH_TURN / rule.work).max(1) as usize;
        Self {
            rule: Arc::clone(rule),
            loops: rule.kinds.iter().map(linear_loop).collect(),
            batches: BatchPlan::new(rule).filter(|_| allows(Method::Batches)),
            batch_len: tuning.threshold(BATCH_LANES, 7).min(lanes_in_time),
            sets: Sets::default(),
        }
    }

    /// All of a plan's walkers share the lists of the named sets.
    pub fn walker(&self) -> Walker {
        Walker::new(self.rule.names.len(), self.rule.work).sharing(&self.sets)
    }
}
