//! The constants that set the speed of the engine for any code. No value depends on them.
//!
//! They come from profiles, and none is known to be the best. Where a benchmark in
//! `benches/engines.rs` runs the code that a constant governs, the constant names it: change the
//! number, and run `cargo bench --bench engines NAME`.

use super::kernel::BATCH_HEAPS;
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
/// What moving one band's batch into its row costs. An estimate, not measured.
pub const WORK_PER_STORED_BATCH: usize = BATCH_HEAPS;
/// A piece of bands is at most one part in this many of a thread's share of what is left.
/// Benchmark: `general::on_two_threads`.
pub const PIECES_PER_SHARE: usize = 4;

// Three-way splits.

/// A heap is left out above this many bands with a gap.
/// Benchmark: `general::many_gaps`.
pub const GAPS_PER_HEAP: u8 = 2;
/// The lowest rows, which are tried with every part and not only with the largest of three.
/// Benchmark: `general::three_way`.
pub const RICH_ROWS: usize = 128;

/// How many items of this much work make a piece for one thread.
pub fn piece_len(work: usize, setup: &Setup) -> usize {
    setup.tuning.threshold(LEAST_WORK_PER_PIECE.div_ceil(work.max(1)), 1)
}
