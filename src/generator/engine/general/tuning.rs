//! The constants that set the speed of the engine for any code. No value depends on them.
//!
//! They come from profiles, and none is known to be the best. Where a benchmark in
//! `benches/engines.rs` runs the code that a constant governs, the constant names it: change the
//! number, and run `cargo bench --bench engines NAME`.

use crate::generator::engine::Setup;

// Work is counted in two-way splits marked, of about a cycle each.

/// A bound, not measured.
pub const WORK_PER_STEP: usize = 1 << 23;
/// The least that is worth handing to another thread: a few microseconds.
/// Benchmark: `general::on_two_threads`.
pub const LEAST_WORK_PER_PIECE: usize = 1 << 13;
/// What a band's options cost in a block, without three-way splits and with them. An estimate, not
/// measured.
pub const WORK_PER_BAND: usize = 1 << 6;
pub const WORK_PER_THREE_WAY_BAND: usize = 1 << 11;
/// The bytes that move into their rows in one unit of work. An estimate, not measured.
pub const STORED_BYTES_PER_WORK: usize = 4;
/// Splits that are marked in one unit of work, if values are few or only high ones matter. An
/// estimate, not measured.
pub const SIFTED_SPLITS_PER_WORK: usize = 16;

// Blocks. A long one has tasks for many threads, and reads each row in one stretch. But the chain's
// cost for each heap grows with its length.

/// A block has a batch for so much work in each heap, divided by the threads.
/// Benchmark: `general::three_way`.
pub const HEAP_WORK_PER_BATCH: usize = 1 << 13;
/// More do not count there, or the mexes would outweigh a block's other work. An estimate, not
/// measured.
pub const MOST_HASTENING_THREADS: usize = 8;
/// Benchmark: `general::three_way`.
pub const MOST_BATCHES_PER_BLOCK: usize = 8;
/// A bound, since a block cannot be stopped: a fraction of a second.
pub const MOST_WORK_PER_BLOCK: usize = 1 << 29;

// Three-way splits.

/// A heap is left out above this many bands with a gap.
/// Benchmark: `general::many_gaps`.
pub const GAPS_PER_HEAP: u8 = 2;
/// The lowest rows, which are tried with every part and not only with the largest of three.
/// Benchmark: `general::three_way`.
pub const RICH_ROWS: usize = 128;

/// A gap that outlasts this many rows is nearly always real.
/// Benchmark: `general::three_way`.
pub const FIRST_ROWS: usize = 256;
/// A block's values are guessed at most this often.
/// Benchmark: `general::on_two_threads`.
pub const MOST_GUESSES: usize = 3;

/// How many items of this much work make a piece for one thread.
pub fn piece_len(work: usize, setup: &Setup) -> usize {
    setup.tuning.threshold(LEAST_WORK_PER_PIECE.div_ceil(work.max(1)), 1)
}
