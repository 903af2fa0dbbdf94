//! The heaps of a rule, in gangs.

use std::sync::Arc;

use super::{Gang, GangOptions, Latest};
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::Rule;
use crate::generator::engine::rule::lines::Lines;
use crate::generator::engine::rule::table::{Strides, Table};
use crate::generator::engine::rule::team::Team;
use crate::generator::engine::{History, Setup};
use crate::generator::vector::Platform;

pub struct GangsOfHeaps {
    team: Team,
    jobs: Vec<Job>,
    latest: Latest,
    /// The heaps that `largest` covers.
    seen: usize,
    largest: u64,
    /// None is ever opened.
    lines: Lines,
}

#[derive(Default)]
struct Job {
    first: u64,
    len: u64,
    options: GangOptions,
    is_gathered: bool,
}

impl GangsOfHeaps {
    /// `None` unless gangs can run the rule.
    pub fn new(rule: &Arc<Rule>, platform: Platform) -> Option<Self> {
        let team = Team::new(rule, platform);
        let lines = Lines::new(0.into());
        let has_gangs = team.gang_len().is_some();
        has_gangs.then(|| Self {
            team,
            jobs: Vec::new(),
            latest: Latest::default(),
            seen: 0,
            largest: 0,
            lines,
        })
    }

    /// Takes in the heaps that have joined the history.
    pub fn catch_up(&mut self, history: &History) {
        self.largest = self.largest.max(history.tail().skip(self.seen).max());
        self.seen = history.len() as usize;
    }

    /// Appends the values of so many `gangs`, which are gathered side by side, up to `until`. False
    /// at any doubt.
    pub fn add(
        &mut self,
        gangs: usize,
        history: &mut History,
        setup: &Setup,
        until: u64,
    ) -> Result<bool> {
        if history.len() == 0 {
            return history.push(0).map(|()| true);
        }
        self.catch_up(history);
        let gang_len =
            setup.tuning.threshold(usize::MAX, 13).min(self.team.gang_len().unwrap_or(1)) as u64;
        let gangs = (until - history.len()).div_ceil(gang_len).min(gangs as u64) as usize;
        self.jobs.resize_with(gangs.max(self.jobs.len()), Job::default);
        let jobs = &mut self.jobs[..gangs];
        for (job, first) in jobs.iter_mut().zip((history.len()..).step_by(gang_len as usize)) {
            job.first = first;
            job.len = gang_len.min(until - first);
        }
        let table = Table {
            values: history.tail(),
            strides: Strides::OF_HEAPS,
            largest: self.largest,
            lines: &self.lines,
        };
        self.team.run(jobs, setup, |worker, job| {
            let gang = Gang { first: job.first.into(), len: job.len as usize };
            job.is_gathered = worker.gather_gang(gang, &table, setup, &mut job.options)?;
            Ok(())
        })?;
        if !jobs.iter().all(|job| job.is_gathered) {
            return Ok(false);
        }
        self.latest.start(self.largest);
        jobs.iter_mut().for_each(|job| job.options.finish(&mut self.latest));
        history.extend(Slice::U32(self.latest.values())).map(|()| true)
    }
}
