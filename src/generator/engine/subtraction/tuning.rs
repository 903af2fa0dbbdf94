//! The constants that set the speed of the subtraction engine. No value depends on them.
//!
//! They come from profiles, and none is known to be the best. Where a benchmark in
//! `benches/engines.rs` runs the code that a constant governs, the constant names it: change the
//! number, and run `cargo bench --bench engines NAME`.

// Plans.

/// Most small sets repeat before this heap, so no method is weighed against another until then. An
/// estimate, not measured.
pub const FIRST_HORIZON_HEAPS: u64 = 1 << 11;
/// So that making a later plan is lost in its heaps.
/// Benchmark: `subtraction::cubes`.
pub const LEAST_PLAN_HEAPS: u64 = 1 << 14;
/// With fewer, the sieve is not priced. An estimate, not measured.
pub const LEAST_SIEVED_MOVES: u64 = 64;
/// Trying this many moves takes the other methods most of an hour. If the sieve lacks only memory,
/// a run says so. A bound, not measured.
pub const HOPELESS_TRIES: u64 = 1 << 45;

// Steps. These are bounds, which let a step end within some milliseconds.

pub const TAPS_CYCLES_PER_STEP: f64 = 2e7;
pub const LEAST_TAPS_STEP_HEAPS: u64 = 1 << 10;
pub const PRODUCTS_CYCLES_PER_STEP: f64 = 5e7;
pub const SLIDING_CYCLES_PER_STEP: u64 = 1 << 25;
pub const OUTCOME_SHIFTS_PER_STEP: usize = 1 << 25;
/// How far the sieve runs ahead for the sake of its threads, since a stop loses that work.
pub const SIEVE_CYCLES_AHEAD: f64 = 1e9;
/// The sieve lists this many earlier heaps between two checks for cancelling.
pub const HEAPS_LISTED_AT_ONCE: usize = 1 << 21;

// Taps.

/// The history takes in one range while the next are computed. An estimate, not measured.
pub const TAPS_RANGES_PER_STEP: usize = 8;

// Products.

/// Longer passes read the slices from cache more often, and leave more moves to the chain.
/// Benchmark: `subtraction::squares`.
pub const PRODUCT_BATCHES_PER_PASS: usize = 16;
/// The heaps that are handed out together: whole passes. An estimate, not measured.
pub const PRODUCT_RANGE_HEAPS: usize = 1 << 14;
/// A plan starts with copies of the values, and so many are worth a thread. An estimate, not
/// measured.
pub const PRODUCT_PIECE_HEAPS: usize = 1 << 18;
/// Latest values from which the frequency of each row is judged. An estimate, not measured.
pub const PRODUCT_SAMPLE_HEAPS: u64 = 1 << 14;

// The sieve.

/// Of one class. Pairs are added in a random order, so these should fit L1.
/// Benchmark: `subtraction::primes`.
pub const MOST_SIEVE_BATCHES_PER_BLOCK: usize = 64;
/// So that their values stay in the last-level cache.
/// Benchmark: `subtraction::primes_on_two_threads`.
pub const MOST_SIEVE_BLOCK_HEAPS: usize = 1 << 21;
/// With more than one, threads idle less while the relay fills and drains.
/// Benchmark: `subtraction::primes_on_two_threads`.
pub const SIEVE_BLOCKS_PER_THREAD: usize = 4;
/// Fewer are sorted into their classes by one thread. An estimate, not measured.
pub const LEAST_SHARED_RUNS: usize = 1 << 13;
/// A block walks every list once, so it has at least one heap for this many that are held. A bound,
/// not measured.
pub const HELD_HEAPS_PER_BLOCK_HEAP: usize = 64;
/// More share a burst better, but leave more moves too short for that.
/// Benchmark: `subtraction::outcomes_of_squares`.
pub const BATCHES_PER_STACK: usize = 16;
/// The pieces into which a long walk of one value is divided. Chosen on 16 simulated cores.
pub const BATCHES_PER_SHARED_WALK: usize = 2;
/// Such a piece then takes some tens of microseconds. Chosen on 16 simulated cores.
pub const LEAST_SHARED_WALK_NUMBERS: usize = 2000;
/// What a burst of moves may span of a plane: 28 KB.
/// Benchmark: `subtraction::outcomes_of_squares`.
pub const MOST_BURST_BITS: u32 = 28 << 13;
/// Walked before the first look at whether a batch is still open. Fewer would not pay for the look.
/// Benchmark: `subtraction::primes`.
pub const FIRST_BURST_NUMBERS: usize = 64;
/// Each burst is this many times as long as the one before.
/// Benchmark: `subtraction::primes`.
pub const BURST_GROWTH_FACTOR: usize = 4;
/// Or four times the heaps in reach, if that is more. The next sieve drops those out of reach. A
/// bound, not measured.
pub const MOST_SIEVE_HEAPS: usize = 1 << 24;
/// Each plan lists the moves further on one thread, and divides them all into classes anew. So the
/// horizon grows by this factor, or by up to twice that if it then reaches the goal.
/// Benchmark: `subtraction::primes_on_two_threads`.
pub const SIEVE_GROWTH_FACTOR: u64 = 4;
/// Over twice what a sieve takes beside its moves.
pub const AMPLE_SIEVE_BYTES_PER_HEAP: u64 = 32;
/// A modulus grows by factors up to this one, which allows for a square or a cube of a small prime.
/// A bound, not measured.
pub const MOST_MODULUS_FACTOR: usize = 16;
/// A larger modulus must cost less than this share, since chance alone makes some classes look
/// empty. An estimate, not measured.
pub const CLEAR_GAIN_SHARE: f64 = 0.93;
/// The values that are priced. The rest are taken to be like them. An estimate, not measured.
pub const SAMPLED_VALUES: usize = 24;
/// So that pricing takes a few cycles for each new heap. An estimate, not measured.
pub const NEW_HEAPS_PER_SAMPLED_HEAP: usize = 128;
pub const LEAST_SIEVE_SAMPLE_HEAPS: usize = 1 << 12;
pub const MOST_SIEVE_SAMPLE_HEAPS: usize = 1 << 16;

// Few moves.

/// One range of more is quicker to slide. An estimate, not measured.
pub const MOST_FEW_MOVES: u64 = 32;

// Sliding counts.

/// The longest runs, by which all are priced. A bound, not measured.
pub const SLIDING_SAMPLE_RUNS: usize = 1 << 14;

/// Fewer single moves do not pay for clearing the marks. An estimate, not measured.
pub const LEAST_MARKED_MOVES: u64 = 16;

// The prices by which a method is chosen. All are estimates from profiles. To judge them, force
// each method in the benchmarks: the one chosen should be the fastest.

/// Sliding counts, for a heap: its mex, each range, and each marked move.
pub const SLIDING_HEAP_CYCLES: u64 = 30;
pub const CYCLES_PER_RANGE: u64 = 16;
pub const CYCLES_PER_MARKED_MOVE: u64 = 4;
/// Outcomes, for 64 heaps: in all, each move that is shifted singly, and each far move.
pub const OUTCOME_WORD_CYCLES: f64 = 100.0;
pub const CYCLES_PER_MIDDLE_SHIFT: f64 = 3.0;
pub const CYCLES_PER_FAR_SHIFT: f64 = 0.7;
/// Taps, for a heap: each tap at the very least, and each where the value was not planned for.
pub const LEAST_CYCLES_PER_TAP: f64 = 0.06;
pub const CYCLES_PER_WALKED_TAP: f64 = 16.0;
/// The taps' own estimate holds for vectors of this size, and scales with them.
pub const TAPS_PRICED_VECTOR_BYTES: f64 = 80.0;
/// Taps are planned for values in steps of 16, so on average for this many above the largest.
pub const PLANNED_MARGIN_VALUES: u8 = 8;
/// Heaps from which the growth of the values is judged.
pub const TAPS_SAMPLE_HEAPS: usize = 1 << 13;
/// Products, for a heap: its mex, each near move, unpacking each move, each row of each move, and
/// each move where the value is not tracked.
pub const PRODUCT_CHAIN_CYCLES: f64 = 50.0;
pub const CYCLES_PER_NEAR_MOVE: f64 = 2.0;
pub const CYCLES_PER_UNPACKED_MOVE: f64 = 0.09;
pub const CYCLES_PER_ROW: f64 = 0.018;
pub const CYCLES_PER_WALKED_MOVE: f64 = 12.0;
/// Those hold for vectors of 64 bytes. Shorter ones are slower by this over their size.
pub const PRODUCTS_PRICED_VECTOR_BYTES: f64 = 72.0;
/// The sieve: adding one heap to one move.
pub const CYCLES_PER_PAIR: f64 = 2.2;
/// Finding, for one number of a list, the numbers of the other that bring it into a block.
pub const CYCLES_PER_PAIR_LOOKUP: f64 = 50.0;
/// Each load of a plane, without a shift of its own and with one.
pub const CYCLES_PER_ALIGNED_LOAD: f64 = 1.15;
pub const CYCLES_PER_SHIFTED_LOAD: f64 = 2.2;
/// One value's visit to one batch, and to each link of that batch.
pub const CYCLES_PER_BATCH_VISIT: f64 = 400.0;
pub const CYCLES_PER_LINK_VISIT: f64 = 150.0;
/// Fetching a batch of a plane from memory.
pub const CYCLES_PER_FETCHED_BATCH: f64 = 80.0;
/// Giving a heap its value, and how much more that takes for each class.
pub const CYCLES_PER_TAKEN_HEAP: f64 = 110.0;
pub const TAKING_CYCLES_PER_CLASS: f64 = 4.0;
/// Listing an earlier heap, or handing out a new one.
pub const CYCLES_PER_COPIED_HEAP: f64 = 15.0;
