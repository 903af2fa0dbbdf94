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
pub const PAGE_BLOCK_HEAPS: usize = 4 * PAGE_BATCH_HEAPS;
/// For one tap at one heap. An estimate, not measured.
pub const CYCLES_PER_MARKED_PAGE: f64 = 0.04;
/// For a heap whose candidate lies above the marked pages. An estimate, not measured.
pub const CYCLES_PER_WALKED_TAP: f64 = 3.0;
/// For a heap's near taps and its mex. An estimate, not measured.
pub const PAGE_CHAIN_CYCLES: f64 = 60.0;

// Stage 2.

/// The farthest that a probe reaches back. Planes cover this many heaps before each range. An
/// estimate, not measured.
pub const PROBE_REACH_HEAPS: usize = 4 * PROBE_BATCH_HEAPS;
/// Planes that stay in L2. With longer ranges each probe would be a load from farther away.
/// Benchmark: `sparse::many`.
pub const CACHED_PLANE_BYTES: usize = 384 << 10;
/// A longer list costs more than looking for the witnesses that it would find.
/// Benchmark: `sparse::wide`.
pub const MOST_PROBES_PER_LIST: usize = 4096;
/// Each digit tries this many parts before any tries the rest, since one may have witnesses where
/// another has none.
/// Benchmark: `sparse::wide`.
pub const FIRST_PARTS_PER_DIGIT: usize = 1024;
/// For a heap, and for the square of the packed values: there are more lists, and longer ones.
/// From profiles of 0.167, 0.161, 0.6 and 4.3244.
pub const CYCLES_PER_SQUARED_VALUE: f64 = 0.014;

// Choosing probes. A number *in all* is divided by the packed values of the game: see `Learning` in
// `witness.rs`.

/// Benchmark: `sparse::some`.
pub const WITNESSES_COMPARED_IN_ALL: usize = 1280;
/// Benchmark: `sparse::wide`.
pub const LEAST_WITNESSES_COMPARED: usize = 4;
/// Benchmark: `sparse::few`.
pub const MOST_WITNESSES_COMPARED: usize = 64;
/// Benchmark: `sparse::some`.
pub const SAMPLE_HEAPS_IN_ALL: usize = 1024;
/// Benchmark: `sparse::some`.
pub const HEAPS_PER_OPEN_HEAP_IN_ALL: usize = 40_000;
/// Benchmark: `sparse::wide`.
pub const LEAST_HEAPS_PER_OPEN_HEAP: usize = 256;
/// Benchmark: `sparse::few`.
pub const MOST_HEAPS_PER_OPEN_HEAP: usize = 2048;
/// What each pass of a new bundle adds to the cost of its first probe.
/// Benchmark: `sparse::some`.
pub const BUNDLE_PERCENT_IN_ALL: usize = 800;
/// Shifting a bundle's hits costs as much as this many passes over them. An estimate, not measured.
pub const PASSES_PER_SHIFT: usize = 3;
/// The open heaps that a partner's frequency counts for, since a small sample says little.
/// Benchmark: `sparse::some`.
pub const PRIOR_HEAPS: usize = 64;
/// From this heap on, the lists are learned afresh and with more care. An estimate, not measured.
pub const LONG_RUN_HEAPS: u64 = 1 << 25;
/// They then compare this many times the witnesses, on a sample larger by its square. An estimate,
/// not measured.
pub const LONG_RUN_FACTOR: usize = 4;
