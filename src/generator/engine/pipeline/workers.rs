//! The threads that do a schedule's tasks: the caller, and *helpers* from its rayon pool.
//!
//! Whoever takes a task, and sees that another is ready, calls one more worker: the latest to fall
//! asleep, or else a new helper. So only as many are awake as have work. Helpers go back to the
//! pool once nothing has happened for a while, and not at every pause, since a thread that returns
//! to a large pool searches it for a millisecond.
//!
//! There is no deadlock, on any pool. A task never waits for one that has not started, and never
//! enters rayon. The caller sleeps only while some task is running. And it does any task that is
//! ready, so it needs no helper ever to start.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError};

use super::threads::{self, AtomicBool, Mutex, MutexGuard, Thread};
use crate::generator::engine::pipeline::plan::Plan;
use crate::generator::engine::pipeline::schedule::{Demand, Schedule, Task};
use crate::generator::engine::pipeline::stages::Chain;

/// Hands out the results of consecutive ranges of heaps.
pub struct Pipeline<C: Chain, R> {
    shared: Arc<Shared<C, R>>,
    plan: Plan,
}

struct Shared<C: Chain, R> {
    state: Mutex<State<C, R>>,
    /// No more tasks are to start. It is set without the lock, which a fork may have left taken.
    is_over: AtomicBool,
}

struct State<C: Chain, R> {
    schedule: Schedule<C, R>,
    running_tasks: usize,
    finished_tasks: u64,
    /// Those that have been spawned and have not left.
    helpers: usize,
    sleepers: Vec<Arc<Sleeper>>,
    /// From a task, for the caller to pass on.
    panic: Option<Box<dyn Any + Send>>,
}

type Locked<'a, C, R> = MutexGuard<'a, State<C, R>>;

struct Sleeper {
    thread: Thread,
    is_caller: bool,
    is_called: AtomicBool,
}

impl Sleeper {
    fn new(is_caller: bool) -> Arc<Self> {
        Arc::new(Self { thread: threads::current(), is_caller, is_called: AtomicBool::new(false) })
    }

    fn call(&self) {
        self.is_called.store(true, Ordering::Release);
        self.thread.unpark();
    }

    /// A helper may wake without a call.
    fn wait_for_call(&self) {
        let patience = match self.is_caller {
            true => threads::SPINS_BEFORE_SLEEP,
            false => threads::YIELDS_BEFORE_SLEEP,
        };
        let mut turns = 0..patience;
        while !self.is_called.load(Ordering::Acquire) {
            match (turns.next(), self.is_caller) {
                // On a busy machine a yield takes milliseconds, and all would wait for the caller.
                (Some(_), true) => std::hint::spin_loop(),
                (Some(_), false) => threads::yield_now(),
                (None, true) => threads::park(),
                (None, false) => return threads::nap(),
            }
        }
    }
}

impl<C: Chain, R: Send + 'static> Pipeline<C, R> {
    pub fn new(schedule: Schedule<C, R>) -> Self {
        let plan = schedule.plan.clone();
        let state = Mutex::new(State {
            schedule,
            running_tasks: 0,
            finished_tasks: 0,
            helpers: 0,
            sleepers: Vec::new(),
            panic: None,
        });
        Self { shared: Arc::new(Shared { state, is_over: AtomicBool::new(false) }), plan }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Works until the next range is done. That may have been ordered under an earlier demand.
    pub fn next(&mut self, demand: Demand) -> R {
        let shared = &self.shared;
        let mut state = shared.lock();
        state.schedule.order(demand);
        loop {
            if let Some(panic) = state.panic.take() {
                drop(state);
                resume_unwind(panic);
            }
            if let Some(result) = state.schedule.take_result() {
                shared.pass_on(state);
                return result;
            }
            state = match state.schedule.take_task() {
                Some(task) => shared.run(state, task),
                None => {
                    assert!(state.running_tasks > 0, "the pipeline is stuck");
                    shared.sleep(state, Sleeper::new(true))
                }
            };
        }
    }
}

impl<C: Chain, R> Drop for Pipeline<C, R> {
    fn drop(&mut self) {
        self.shared.is_over.store(true, Ordering::Relaxed);
        if !self.plan.has_forked()
            && let Ok(mut state) = self.shared.state.try_lock()
        {
            state.sleepers.drain(..).for_each(|sleeper| sleeper.call());
        }
    }
}

impl<C: Chain, R: Send + 'static> Shared<C, R> {
    fn lock(&self) -> Locked<'_, C, R> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn help(self: &Arc<Self>) {
        let mut state = self.lock();
        // This may be a thread that has left other work to help, so its shift ends some time.
        let shift = threads::TASKS_PER_SHIFT * state.schedule.plan.workers as u64;
        let shift_end = state.finished_tasks + shift;
        let mut slept_at = None;
        while state.finished_tasks < shift_end && !self.is_over.load(Ordering::Relaxed) {
            state = match state.schedule.take_task() {
                Some(task) => self.run(state, task),
                None if state.running_tasks == 0 && slept_at == Some(state.finished_tasks) => break,
                None => {
                    slept_at = Some(state.finished_tasks);
                    self.sleep(state, Sleeper::new(false))
                }
            };
        }
        state.helpers -= 1;
        self.pass_on(state);
    }

    fn run<'a>(
        self: &'a Arc<Self>,
        mut state: Locked<'a, C, R>,
        task: Task<C, R>,
    ) -> Locked<'a, C, R> {
        state.running_tasks += 1;
        #[cfg(test)]
        let has_company = state.helpers > 0;
        self.pass_on(state);
        #[cfg(test)]
        has_company.then(threads::dawdle);
        let outcome = catch_unwind(AssertUnwindSafe(task));

        let mut state = self.lock();
        state.running_tasks -= 1;
        state.finished_tasks += 1;
        match outcome {
            Ok(finished) => state.schedule.finish(finished),
            Err(panic) => {
                state.panic = Some(panic);
                self.is_over.store(true, Ordering::Relaxed);
            }
        }
        if (state.panic.is_some() || state.schedule.has_result())
            && let Some(place) = state.sleepers.iter().position(|sleeper| sleeper.is_caller)
        {
            state.sleepers.remove(place).call();
        }
        state
    }

    /// For a worker that stops looking for tasks: sees to it that none is left lying.
    fn pass_on(self: &Arc<Self>, mut state: Locked<C, R>) {
        let has_workers =
            !state.sleepers.is_empty() || state.helpers + 1 < state.schedule.plan.workers;
        if !has_workers || self.is_over.load(Ordering::Relaxed) || !state.schedule.has_task() {
            return;
        }
        if let Some(sleeper) = state.sleepers.pop() {
            drop(state);
            sleeper.call();
        } else {
            state.helpers += 1;
            drop(state);
            // A busy pool may start it much later, and should not hold the memory till then.
            let shared = Arc::downgrade(self);
            threads::spawn(move || shared.upgrade().iter().for_each(Self::help));
        }
    }

    fn sleep<'a>(&'a self, mut state: Locked<'a, C, R>, sleeper: Arc<Sleeper>) -> Locked<'a, C, R> {
        state.sleepers.push(Arc::clone(&sleeper));
        drop(state);
        sleeper.wait_for_call();
        let mut state = self.lock();
        state.sleepers.retain(|other| !Arc::ptr_eq(other, &sleeper));
        state
    }
}
