//! The constants that set the speed of the sparse method. No value depends on them.
//!
//! They come from profiles, and none is known to be the best. Where a benchmark in
//! `benches/engines.rs` runs the code that a constant governs, the constant names it: change the
//! number, and run `cargo bench --bench engines NAME`.

use super::super::kernel::PROBE_BATCH_HEAPS;
use crate::generator::engine::taps::PAGE_BATCH_HEAPS;

// When it takes over from the dense method.

/// Common heaps in a row before it starts. They cost about as much as its set-up.
/// Benchmark: `sparse::many`.
pub const CALM_HEAPS: u64 = 384;
/// The set-up grows with the reach, so it waits one heap more for this many. An estimate, not
/// measured.
pub const REACH_PER_CALM_HEAP: u64 = 1024;
/// With values beyond a byte and more rare heaps than this, the dense method is quicker. An
/// estimate, not measured.
pub const MOST_WIDE_RARE_HEAPS: usize = 1 << 12;

// Steps and ranges.

/// Benchmark: `sparse::few_on_two_threads`.
pub const RANGES_PER_STEP: usize = 8;
/// Ranges that are ordered ahead. They are committed in order, so a worker may be done with its
/// first long before that is taken. An estimate, not measured.
pub const RANGES_PER_WORKER: usize = 2;
/// Benchmark: `sparse::few`.
pub const MOST_RANGE_HEAPS: usize = 32 * PROBE_BATCH_HEAPS;
/// Of stage 1, so that a step ends soon. A bound, not measured.
pub const MOST_CYCLES_PER_RANGE: f64 = 3e7;
/// A bound, not measured.
pub const SINGLY_REPLAYED_HEAPS_PER_STEP: u64 = 1024;
/// With fewer, a replay keeps to one thread. An estimate, not measured.
pub const LEAST_SHARED_RARE_HEAPS: usize = 100;
/// The plan is made again when the heaps have grown by this factor, since the values drift. An
/// estimate, not measured.
pub const PLAN_GROWTH_FACTOR: u64 = 8;

// Stage 1.

/// From this many taps on, pages are quicker than bytes.
/// Benchmark: `sparse::some`.
pub const LEAST_PAGED_TAPS: usize = 300;
/// Unless a larger share of the taps is near. An estimate, not measured.
pub const MOST_NEAR_SHARE: f64 = 0.25;
/// Latest values from which stage 1 is planned. An estimate, not measured.
pub const SAMPLE_HEAPS: u64 = 1 << 13;
/// Longer blocks read the far taps' sources from L1 more often, and leave more taps to the chain.
/// Benchmark: `sparse::many`.
pub const PAGE_BLOCK_HEAPS: usize = 2 * PAGE_BATCH_HEAPS;
/// The blocks of a far tier's task. An estimate, not measured.
pub const PAGE_BLOCKS_PER_PASS: usize = 2;
/// For one tap, half a page and a vector of heaps.
/// Benchmark: `mark_page` in `benches/kernels.rs`.
pub const CYCLES_PER_MARKED_VECTOR: f64 = 1.4;
/// For a heap whose candidate lies above the marked pages. An estimate, not measured.
pub const CYCLES_PER_WALKED_TAP: f64 = 3.0;
/// For a heap's near taps and its mex. An estimate, not measured.
pub const PAGE_CHAIN_CYCLES: f64 = 25.0;

// Stage 2.

/// The farthest that a probe reaches back. Planes cover this many heaps before each range. An
/// estimate, not measured.
pub const PROBE_REACH_HEAPS: usize = 4 * PROBE_BATCH_HEAPS;
/// The planes of open heaps, which should stay in L2.
/// Benchmark: `sparse::many`.
pub const CACHED_PLANE_BYTES: usize = 640 << 10;
/// Of one plane: a shift for each bit of a byte, with a few patterns of echoes. A bound, not
/// measured.
pub const MOST_VIEWS: usize = 24;
/// For a heap, and for the square of the packed values: more rare values need more probes each.
/// From profiles of 0.167, 0.161, 0.6 and 4.3244.
pub const CYCLES_PER_SQUARED_VALUE: f64 = 0.01;

// Choosing probes. A number *in all* is divided by the packed values of the game.

/// More cost more than scanning for the witnesses that they would find.
/// Benchmark: `sparse::wide`.
pub const MOST_PROBES_PER_VALUE: usize = 2048;
/// A rare value has probes enough once they leave one heap in so many open.
/// Benchmark: `sparse::some`.
pub const HEAPS_PER_OPEN_HEAP_IN_ALL: usize = 20_000;
/// Benchmark: `sparse::wide`.
pub const LEAST_HEAPS_PER_OPEN_HEAP: usize = 128;
/// Benchmark: `sparse::few`.
pub const MOST_HEAPS_PER_OPEN_HEAP: usize = 2048;
/// Learning a probe costs about as much as scanning for so many witnesses.
/// Benchmark: `sparse::many`.
pub const SCANS_PER_LEARNED_PROBE: usize = 16;
/// So many witnesses of one heap are compared, and the best becomes a probe.
/// Benchmark: `sparse::some`.
pub const WITNESSES_COMPARED_IN_ALL: usize = 300;
/// Benchmark: `sparse::few`.
pub const MOST_WITNESSES_COMPARED: usize = 32;
/// The open heaps that each of those is tried on.
/// Benchmark: `sparse::some`.
pub const SAMPLED_OPEN_HEAPS: usize = 32;
/// The open heaps that a partner's frequency counts for, since a small sample says little.
/// Benchmark: `sparse::some`.
pub const PRIOR_HEAPS: usize = 64;
/// From this heap on, the probes are learned afresh and with more care. An estimate, not measured.
pub const LONG_RUN_HEAPS: u64 = 1 << 25;
/// They then compare this many times the witnesses, on a sample larger by its square. An estimate,
/// not measured.
pub const LONG_RUN_FACTOR: usize = 4;
