//! The constants that set the speed of the pipeline. No value depends on them.

use std::time::Duration;

/// From the end of a block until a worker that slept has marked another with it. The chain has
/// this much to do meanwhile. An estimate: about 20 microseconds.
pub const HAND_OVER_CYCLES: f64 = 6e4;
/// With less, the nearest tier has only the time of one block for each of its own.
pub const LEAST_LEAD_BLOCKS: usize = 3;
/// The chain keeps more moves only while it costs less than this part of one worker's share, so
/// that it can catch up after a stall. An estimate, not measured.
pub const MOST_CHAIN_SHARE: f64 = 0.5;
/// Nor does it keep those that reach back more than this many passes of a tier's kernel, since
/// their sources would leave the cache. An estimate, not measured.
pub const MOST_CHAIN_PASSES: usize = 6;
/// A tier's task takes at most this part of its lead, so that it ends in time. An estimate, not
/// measured.
pub const TASKS_PER_LEAD: usize = 6;
/// A lead with this many whole tasks for each worker keeps them all busy, and no tier needs more.
/// An estimate, not measured.
pub const TASKS_PER_WORKER: usize = 3;
/// Workers for each one that the costs call for, since those are rough.
pub const WORKERS_PER_NEEDED: f64 = 2.0;

/// A helper with nothing to do offers its core this often before it sleeps. The next task is mostly
/// a few microseconds away, and waking a sleeper holds up the chain. An estimate, not measured.
pub const YIELDS_BEFORE_SLEEP: usize = 64;
/// The caller keeps its core instead, for some microseconds. An estimate, not measured.
pub const SPINS_BEFORE_SLEEP: usize = 512;
/// A helper that sleeps this long while nothing happens goes back to the pool. It should outlast
/// the caller's work between two steps. An estimate, not measured.
pub const NAP: Duration = Duration::from_millis(4);
/// A helper also goes back after about this many tasks, and another is called. A bound, not
/// measured: mostly some tens of milliseconds.
pub const TASKS_PER_SHIFT: u64 = 1 << 10;
