//! The constants that set the speed of the dense method. No value depends on them.
//!
//! They come from profiles, and none is known to be the best. Where a benchmark in
//! `benches/engines.rs` runs the code that a constant governs, the constant names it: change the
//! number, and run `cargo bench --bench engines NAME`.

// Steps, windows and batches. `Window` in `plan.rs` shows how they work together.

/// For each thread. A bound, not measured.
pub const CYCLES_PER_STEP: u64 = 1 << 25;
/// Under a tenth of a second, beside which filling and draining the window is short. Chosen on 16
/// simulated cores.
pub const CYCLES_PER_WORKER_IN_BLOCK: u64 = 1 << 28;
/// Filling a tile takes a tenth as long as screening it for this many heaps.
/// Benchmark: `dense::quadratic`.
pub const MOST_BATCH_HEAPS: usize = 128;
/// Spare batches keep workers busy while an opened one waits for its turn. Chosen on 16 simulated
/// cores.
pub const THREADS_PER_SPARE_BATCH: usize = 4;
/// Shorter batches cost more than further workers gain. Chosen on 64 simulated cores.
pub const LEAST_SHARED_BATCH_HEAPS: usize = 16;
/// With this many rare heaps for each heap of a lone batch, closing seldom finds the value that
/// opening proved missing.
/// Benchmark: `dense::late_sparse`.
pub const RARE_HEAPS_PER_LONE_HEAP: usize = 32;
/// The same for a window of several batches. Further values are then proved missing, in reserve.
/// Chosen on 64 simulated cores.
pub const RARE_HEAPS_PER_SHARED_HEAP: usize = 24;
/// And once its batches are as short as they can be.
/// Benchmark: `dense::on_two_threads`.
pub const RARE_HEAPS_PER_WINDOW_HEAP: usize = 8;
/// On two threads, a reserve costs what it saves if a window has a heap for this many rare heaps.
/// Benchmark: `dense::on_two_threads`.
pub const RARE_HEAPS_PER_RESERVE: usize = 8;
/// With fewer for each heap, a block is too little work to share.
/// Benchmark: `dense::on_two_threads`.
pub const LEAST_SHARED_SPLITS: u64 = 1 << 11;

/// The sparse method first learns probes for each value, and more for each the more there are. That
/// costs as much as one heap here for so many packed values squared, so it does not start sooner.
/// From profiles of 0.565 and 0.6.
pub const SQUARED_VALUES_PER_HEAP: u64 = 4;
/// Nor does it start unless the work is to go this many times as far. From a profile of 0.565.
pub const GOAL_PER_LEARNING_HEAP: u64 = 4;

// What is struck out before the screen.

/// Benchmark: `dense::quadratic`.
pub const STRUCK_SPLITS_PER_VALUE: u64 = 4;
/// One more is struck out for this many in the front.
/// Benchmark: `dense::quadratic`.
pub const FRONT_SPLITS_PER_STRUCK_SPLIT: u64 = 128;
/// With fewer, frequent values can still be missing, and flood the screen with hits. An estimate,
/// not measured.
pub const LEAST_STRUCK_SPLITS: u64 = 64;
/// A split with an unusual part leaves as few values missing as this many others.
/// Benchmark: `dense::quadratic`.
pub const SPLITS_PER_UNUSUAL_SPLIT: u64 = 2;
/// In finding unusual parts, values count as alike if they differ only in this many low bits.
/// Benchmark: `dense::quadratic`.
pub const ALIKE_BITS: u32 = 2;
/// A part is unusual among as many neighbours as there are values below the ceiling, and at least
/// this many. An estimate, not measured.
pub const LEAST_NEIGHBOUR_HEAPS: usize = 256;
/// The parts are chosen again when the heaps have grown by one part in this many.
/// Benchmark: `dense::quadratic`.
pub const UNUSUAL_GROWTH_DIVISOR: u64 = 8;
/// Parts that all totals take before the next ones, so that their other parts stay in L2.
/// Benchmark: `dense::quadratic`.
pub const PARTS_PER_PASS: usize = 1024;

// The screen.

/// It pays for its set-up if the front has this many times the splits that are struck out anyway,
/// and the next number more. An estimate, not measured.
pub const LEAST_FRONT_PER_STRUCK_SPLIT: u64 = 2;
/// An estimate, not measured.
pub const LEAST_SCREENED_SPLITS: u64 = 1536;
/// In the time that an outlier is struck out, the screen passes one split for this many bytes of a
/// vector.
/// Benchmark: `dense::late_sparse`.
pub const VECTOR_BYTES_PER_SCREENED_SPLIT: u64 = 3;
/// With more, striking out every split is faster than screening.
/// Benchmark: `dense::quadratic`.
pub const MOST_LAYERS_PER_TOTAL: usize = 40;
/// What one heap may ask for in one visit, and the targets that about fill so many layers. A bound,
/// not measured.
pub const MOST_LAYERS_PER_HEAP: usize = 31;
pub const MOST_TARGETS: usize = 400;
/// Filling a tile takes about as long as screening this many totals without one.
/// Benchmark: `dense::quadratic`.
pub const LEAST_TILED_TOTALS: usize = 4;

// The rounds.

/// They take about as long to screen as a round takes to set up.
/// Benchmark: `dense::quadratic`.
pub const LEAST_ROUND_SPANS: u64 = 8;
/// Once a share f of the front has been visited, about 4 (1/f - 1) values below a heap's own are
/// still missing. That varies widely, so a round looks for this many times (1/f - 1).
/// Benchmark: `dense::quadratic`.
pub const TARGETS_PER_RATIO: u64 = 8;
/// And for this many more.
/// Benchmark: `dense::quadratic`.
pub const SPARE_TARGETS: u64 = 7;
/// Both grow, by up to the next factor, while there are more second visits than this.
/// Benchmark: `dense::many_missing`.
pub const SECOND_VISITS_PER_HEAP: f64 = 0.3;
pub const MOST_BREADTH: f64 = 2.5;
/// The heaps over which that factor follows the second visits. An estimate, not measured.
pub const HEAPS_PER_ADJUSTMENT: usize = 1 << 11;
/// So many that few heaps need a third visit.
/// Benchmark: `dense::quadratic`.
pub const SECOND_VISIT_TARGETS: usize = 40;
/// The first deep rounds double the depth, by at least and at most this much. An estimate, not
/// measured.
pub const LEAST_DEEP_ROUND_SPLITS: u64 = 64;
pub const MOST_DOUBLING_SPLITS: u64 = 512;
/// Each later one adds one part in this many, which is the most by which a depth is overstated. A
/// bound, not measured.
pub const DEEPENING_DIVISOR: u64 = 8;
/// Opening goes no deeper than this many fronts and this many splits more. A bound, not measured.
pub const OPENING_DEPTH_FRONTS: u64 = 8;
pub const OPENING_DEPTH_SPLITS: u64 = 1 << 13;
