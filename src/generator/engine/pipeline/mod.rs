//! Heap after heap on many threads, where every move reads the value a fixed distance back.
//!
//! A move that reaches back k blocks can be applied k blocks early. So the moves are sorted by
//! distance into *tiers*, and only the shortest are left to the *chain*, which takes the mex.
//!
//! ```text
//!  handed out | checked, a range at a time | chain | near tier |      far tier      |
//! ------------+----------------------------+-------+-----------+--------------------+--> heaps
//!                                              |         ^                ^
//!                                              '---------'----------------'  new values
//! ```
//!
//! The marks of a block pass from the farthest tier to the nearest, and on to the chain. Any number
//! of workers mark different blocks and check different ranges, and no stage waits for the whole of
//! another. They go on while the caller uses a range, as far ahead as it allows.
//!
//! An engine brings the [`Chain`], the [`Tier`]s and the check. [`plan`] cuts the tiers,
//! [`schedule`] says what can be done next, and [`workers`] has threads do it.

mod plan;
mod schedule;
mod stages;
mod tuning;
mod workers;

pub use plan::{Costs, Plan};
pub use schedule::{Demand, Schedule, make_room, roomy};
pub use stages::{Chain, Check, Tier};
pub use workers::Pipeline;

/// What [`workers`] needs of threads. The tests build it again on a model checker's.
mod threads {
    pub use std::sync::atomic::AtomicBool;
    pub use std::sync::{Mutex, MutexGuard};
    pub use std::thread::{Thread, current, park, yield_now};

    pub use rayon::spawn;

    pub(super) use super::tuning::{SPINS_BEFORE_SLEEP, TASKS_PER_SHIFT, YIELDS_BEFORE_SLEEP};

    pub fn nap() {
        std::thread::park_timeout(super::tuning::NAP);
    }

    /// Holds a worker up now and then, so that tasks end in ever different orders.
    #[cfg(test)]
    pub fn dawdle() {
        if fastrand::u8(..16) == 0 {
            std::thread::sleep(std::time::Duration::from_micros(fastrand::u64(..200)));
        }
    }
}

#[cfg(test)]
mod tests;
