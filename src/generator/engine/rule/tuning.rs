//! The numbers on which the speed of rules depends, and no value.
//!
//! Each says where it comes from: a benchmark of `benches/rules.rs`, a bound, or a guess. *Work* is
//! counted in plain operations of some nanoseconds each: see [`Rule::work`](crate::game::Rule).

// Batches or single positions

/// What a single position pays for a turn that is interpreted, in turns of one lane of a batch.
/// The middle of the ratios of `batches`, which go from 11 to 52.
pub const PLAIN_TURN_COST: u64 = 24;
/// Likewise for a linear loop, whose turns then cost next to nothing. A compromise: it would be
/// about 50 by `crossover`, where most moves wait, and 350 by `progressions`, where few do.
pub const LINEAR_LOOP_COST: u64 = 100;
/// A guess. Several, since a rule may treat even and odd heaps differently.
pub const POSITIONS_PER_SAMPLE: u64 = 4;
/// A bound: a sample follows a position's loops for some milliseconds at most.
pub const WORK_PER_SAMPLED_POSITION: u64 = 1 << 20;
/// A guess. Heaps are sampled again once they have grown by a quarter, and by this many.
pub const LEAST_HEAPS_PER_SAMPLE: u64 = 32;

// Batches

/// A guess: a few columns of this many numbers stay in the first-level cache.
pub const BATCH_LANES: usize = 256;
/// A guess. A shorter row is not worth a batch.
pub const LEAST_ROW_POSITIONS: usize = 8;
/// A bound. A heavy rule has shorter batches, since work cannot be stopped within a turn.
pub const WORK_PER_BATCH_TURN: u64 = 1 << 19;
/// A bound on the work of one lane. A batch gives no value until it ends, so with more it would
/// hold up the first values, or a fault, for too long.
pub const WORK_PER_LANE: u64 = 1 << 24;
/// A bound: a lane may do this much more for each position before it, as most loops grow so.
pub const WORK_PER_EARLIER_POSITION: u64 = 256;
/// A bound on the parts that wait for values of the batch itself. Each takes 1.5 KB.
pub const MOST_WAITING_PARTS: usize = 1 << 15;
/// A guess. So many waves go singly, so that a time limit always leaves a table to report.
pub const WAVES_BEFORE_BATCHES: u64 = 20;

// Single positions

/// A guess. A shorter line is not worth a set.
pub const LEAST_LINE_POSITIONS: i64 = 8;
/// A bound: the values that are looked up between two chances to stop.
pub const LOOKUPS_PER_CHECK: usize = 1 << 20;

/// A guess: clearing this many marks takes as long as listing one option and clearing that.
pub const MARKS_PER_LISTED_OPTION: usize = 256;

// Tables or the positions that play reaches

/// A guess: a table is about this many times as fast for each position.
pub const TABLE_ADVANTAGE: u64 = 64;
/// Bounds on the box that is filled for a table whose coordinates grow: so many positions, and so
/// many for each that is wanted.
pub const LEAST_HULL_ALLOWED: u64 = 1 << 22;
pub const MOST_HULL_PER_POSITION: u64 = 1 << 10;

// Counting work

/// Guesses, each at what takes as long as one interpreted turn.
pub const LANES_PER_TURN: u64 = 16;
pub const LOOKUPS_PER_TURN: u64 = 128;
/// A bound: one step of the engine takes some milliseconds.
pub const WORK_PER_BLOCK: u64 = 1 << 21;

// Threads

/// Waking a thread takes tens of microseconds, so each gets about that much at least. Chosen on 16
/// simulated cores.
pub const WORK_PER_WORKER: u64 = 3 << 10;
/// A guess. Positions differ in cost, so each worker takes several pieces.
pub const PIECES_PER_WORKER: usize = 8;
/// A guess. Each batch of heaps that is gathered beside another leaves one thread more waiting
/// moves to add, so there is one for so much work in each.
pub const WORK_PER_BATCH_AHEAD: u64 = 1 << 16;
/// A guess. The late pass walks each loop again on one thread, so an early pass needs loops of
/// this many turns.
pub const EARLY_TURNS_PER_LOOP: u64 = 1 << 11;
/// A guess. Likewise for each of a heap's marks, which must move from one core to another.
pub const EARLY_TURNS_PER_MARK: u64 = 4;
/// A guess. With more heaps in an early pass, threads are woken less often and the late pass grows.
pub const EARLY_HEAPS_PER_PASS: u64 = 256;
/// A bound: a worker's share of an early pass takes some milliseconds.
pub const EARLY_TURNS_PER_WORKER: u64 = 1 << 26;
/// Bounds on what a wave evaluates before it stores the values.
pub const WAVE_POSITIONS_AT_ONCE: usize = 1 << 12;
pub const WAVE_BATCHES_PER_WORKER: usize = 32;

// Kernels

/// A guess. Up to this many words in each lane's set, a vector pass over each word beats a store
/// for each lane.
pub const MOST_WORDS_BY_PASSES: usize = 4;
/// A guess: the moves of a linear loop whose values are worked out before any is marked.
pub const MOVES_PER_MARKING: usize = 512;
/// A guess: enough pairs go through Euclid's algorithm together to hide a division's latency.
pub const GCD_LANES: usize = 32;
