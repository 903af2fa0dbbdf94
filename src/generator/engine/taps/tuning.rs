//! The constants that set the speed of the taps. No value depends on them.
//!
//! They come from profiles, and none is known to be the best. Where a benchmark in
//! `benches/engines.rs` runs the code that a constant governs, the constant names it: change the
//! number, and run `cargo bench --bench engines NAME`.

/// What a block should take, so that handing work to another thread is lost in it.
/// Benchmark: `subtraction::fibonacci`.
pub const CYCLES_PER_BLOCK: f64 = 3e5;
/// Beyond this, the planes of a block leave L2.
/// Benchmark: `subtraction::fibonacci`.
pub const MOST_BLOCK_HEAPS: usize = 1 << 13;
/// Taps on bytes that are applied to every batch before the next, so that their sources stay in L1.
/// Benchmark: `subtraction::cubes`.
pub const TAPS_PER_TILE: usize = 128;
/// The same for the bundles of taps on pages.
/// Benchmark: `sparse::many`.
pub const BUNDLES_PER_TILE: usize = 32;
/// Splitting digits that lie farther apart are not gathered together. A bound, not measured.
pub const LONGEST_ECHO_HEAPS: usize = 4;
/// Fewer twos save less than joining them costs. An estimate, not measured.
pub const LEAST_ECHOES: usize = 8;
/// With more than 32 values, pulling this many near taps costs more than pushing a row.
/// Benchmark: `sparse::near_taps`.
pub const LEAST_PUSHED_TAPS: usize = 12;
/// With a larger share of values from 64 up, too many heaps pull as well for pushing to gain. An
/// estimate, not measured.
pub const MOST_HIGH_SHARE: f64 = 0.25;
/// With more of a batch in doubt, as in 4.404, following the doubts costs more than trying every
/// heap. From a profile of that game.
pub const MOST_HEAPS_IN_DOUBT: u32 = 56;
/// Latest values from which the frequency of high values is judged. An estimate, not measured.
pub const SAMPLE_HEAPS: usize = 1 << 13;

// What a heap costs. These are estimates from profiles, and choose how many values are tracked.

/// The chain with 16 or 32 values, and what each 16 add to it.
pub const NARROW_CHAIN_CYCLES: f64 = 3.0;
pub const CHAIN_CYCLES_PER_PAIR: f64 = 1.5;
/// The chain with more values, and each near tap of a heap that pulls.
pub const WIDE_CHAIN_CYCLES: f64 = 20.0;
pub const CYCLES_PER_PULLED_TAP: f64 = 2.0;
/// Each other tap, and what each 16 values add to it.
pub const CYCLES_PER_TAP: f64 = 8.0 / 160.0;
pub const TAP_CYCLES_PER_PAIR: f64 = 3.0 / 160.0;
/// A value that is not tracked: leaving either chain, and then walking each tap.
pub const NARROW_RESTART_CYCLES: f64 = 3000.0;
pub const WIDE_RESTART_CYCLES: f64 = 200.0;
pub const CYCLES_PER_WALKED_TAP: f64 = 16.0;
