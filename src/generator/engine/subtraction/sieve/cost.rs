//! What the sieve will cost, and the modulus that makes it cheapest. No value depends on any of
//! this.
//!
//! ```text
//! sample the latest heaps of a few values, and the longest moves
//! modulus = 1
//! while some small multiple of the modulus is clearly cheaper:
//!     modulus = the cheapest of them
//! ```
//!
//! A modulus is priced from the sample's counts by class, as if heaps lay at random within a class.
//! All prices are in cycles, rounded from profiles on AVX2.

use super::{Extent, segment_sheets};
use crate::base::values::Slice;
use crate::game::Run;
use crate::generator::engine::subtraction::kernel::{MOST_CLASSES, SHEET};
use crate::generator::engine::{History, Method, Quantity, Setup};
use crate::generator::vector::{self, Platform};

/// Adding one heap to one move.
const PAIR: f64 = 2.2;
/// Finding, for one number of a list, the numbers of the other list that bring it into a segment.
const RUN_OF_PAIRS: f64 = 50.0;
/// One value's visit to one sheet, and to each link of that sheet.
const SHEET_VISIT: f64 = 400.0;
const LINK_VISIT: f64 = 150.0;
/// Fetching a sheet of a plane from memory.
const FETCHING: f64 = 80.0;
/// Giving a heap its value, and how much more that takes for each class.
const TAKING: f64 = 110.0;
const TAKING_A_CLASS: f64 = 4.0;
/// Listing an earlier heap, or handing out a new one.
const COPYING: f64 = 15.0;

/// A sieve covers at most this many heaps, or four times the heaps in reach if that is more.
/// Starting the next one drops the heaps that are out of reach.
const LONGEST_SIEVE: usize = 1 << 24;
/// A modulus grows by factors up to this one, which allows for a square or a cube of a small prime.
const LARGEST_FACTOR: usize = 16;
/// A larger modulus must cost less than this share, since chance alone makes some classes look
/// empty.
const CLEAR_GAIN: f64 = 0.93;
/// Values that are priced. The rest are taken to be like them.
const SAMPLED_VALUES: usize = 24;
/// The sample has one heap for this many new ones, so that pricing takes a few cycles for each.
const HEAPS_FOR_A_SAMPLED_ONE: usize = 128;
const SAMPLE_LIMITS: (usize, usize) = (1 << 12, 1 << 16);

/// The prices that depend on the width of a vector.
pub struct Prices {
    /// One number of a list, walked over a plane for one sheet, without a shift of its own and with
    /// one.
    pub aligned: f64,
    pub shifted: f64,
}

impl Prices {
    pub fn on(platform: Platform) -> Self {
        // A load of 64 bytes always spans two cache lines, so it is not twice as good as one of 32.
        let loads = (SHEET / 8 / platform.vector_bytes()).max(12) as f64;
        Self { aligned: 1.15 * loads, shifted: 2.2 * loads }
    }

    /// The share of its lanes that a class of heaps must fill for a plane to beat pairs.
    pub fn least_heap_density(&self) -> f64 {
        self.aligned / (PAIR * SHEET as f64)
    }

    /// The same for a class of moves.
    pub fn least_move_density(&self) -> f64 {
        self.shifted / (PAIR * SHEET as f64)
    }
}

/// A sieve that fits the memory.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub modulus: usize,
    pub extent: Extent,
    /// The memory that is left for the planes of values.
    pub spare_bytes: u64,
    pub cycles_a_heap: f64,
}

/// The cheapest sieve for at most `new` more heaps, whose moves are `runs`. `None` if none fits the
/// memory.
pub fn choose(
    runs: &[Run],
    quantity: Quantity,
    new: usize,
    history: &History,
    setup: &Setup,
) -> Option<Choice> {
    let past = history.latest(runs.last()?.last);
    let needs = Needs::new(runs, past, setup);
    let spare_bytes =
        |extent, modulus| setup.budget.scratch().checked_sub(needs.bytes(extent, modulus));
    let longest = longest_extent(past, new);
    let halvings =
        std::iter::successors(Some(longest.new), |&new| (new >= 2 * SHEET).then_some(new / 2));
    let extent = (halvings.map(|new| Extent { past: past.len(), new }))
        .find(|&extent| extent.is_addressable() && spare_bytes(extent, 1).is_some())?;

    let sample = Sample::new(runs, quantity, extent, history, setup.tuning.platform);
    // A short run would spend much of its time on the heaps that round it up to sheets.
    let most_classes = extent.new / setup.tuning.threshold(2 * SHEET, SHEET / 2);
    let has_classes = setup.tuning.methods.allows(Method::ResidueClasses);
    let largest_modulus = if has_classes { most_classes.min(MOST_CLASSES) } else { 1 };
    let priced = |modulus: usize| {
        let spare_bytes = spare_bytes(extent, modulus)?;
        Some(Choice { modulus, extent, spare_bytes, cycles_a_heap: sample.cycles_a_heap(modulus) })
    };
    let mut best = priced(1)?;
    loop {
        let multiples = (2..=LARGEST_FACTOR).map(|factor| factor * best.modulus);
        let may_gain = |&modulus: &usize| {
            modulus <= largest_modulus && sample.overhead(modulus) < best.cycles_a_heap
        };
        let choices = multiples.take_while(may_gain).filter_map(priced);
        match choices.reduce(|kept, next| if next.is_clearly_cheaper(&kept) { next } else { kept })
        {
            Some(next) if next.is_clearly_cheaper(&best) => best = next,
            _ => return Some(best),
        }
    }
}

/// The least working space in which a sieve can take `new` more heaps, or as many as one ever does.
pub fn least_bytes(runs: &[Run], new: usize, history: &History, setup: &Setup) -> u64 {
    let past = history.latest(runs.last().map_or(0, |run| run.last));
    Needs::new(runs, past, setup).bytes(longest_extent(past, new), 1)
}

fn longest_extent(past: Slice, new: usize) -> Extent {
    Extent { past: past.len(), new: new.min(LONGEST_SIEVE.max(4 * past.len())) }
}

/// What a sieve's memory depends on, beside its extent and its modulus.
struct Needs {
    listed_bytes: u64,
    moves: u64,
    values: u64,
    threads: usize,
}

impl Needs {
    fn new(runs: &[Run], past: Slice, setup: &Setup) -> Self {
        Self {
            listed_bytes: size_of_val(runs) as u64,
            moves: runs.iter().map(|run| run.len()).sum(),
            values: vector::largest(setup.tuning.platform, past) + 1,
            threads: setup.budget.threads,
        }
    }

    fn bytes(&self, extent: Extent, modulus: usize) -> u64 {
        // Values are taken to grow no faster than the heaps.
        let new_values = self.values * extent.new as u64 / extent.past.max(1) as u64;
        let most_values = (self.values + new_values).min(self.moves + 1);
        self.listed_bytes + extent.least_bytes(modulus, self.moves, most_values, self.threads)
    }
}

impl Choice {
    fn is_clearly_cheaper(&self, other: &Self) -> bool {
        self.cycles_a_heap < CLEAR_GAIN * other.cycles_a_heap
    }
}

struct Sample {
    prices: Prices,
    extent: Extent,
    /// The longest moves, and how many moves each stands for.
    moves: Vec<u32>,
    move_weight: f64,
    /// The heaps that the moves span.
    reach: f64,
    /// For each sampled value, its heaps among the latest `span`.
    heaps: Vec<Vec<u32>>,
    span: usize,
    /// How many values each sampled one stands for.
    stride: usize,
}

impl Sample {
    fn new(
        runs: &[Run],
        quantity: Quantity,
        extent: Extent,
        history: &History,
        platform: Platform,
    ) -> Self {
        let size = (extent.new / HEAPS_FOR_A_SAMPLED_ONE).clamp(SAMPLE_LIMITS.0, SAMPLE_LIMITS.1);
        // The other methods are priced with the moves that this many heaps have.
        let priced_heaps = (extent.past + extent.new / 4) as u64;
        let runs = &runs[..runs.partition_point(|run| run.first <= priced_heaps)];
        let moves: Vec<u32> = extent.moves(runs).rev().take(size).collect();
        let move_count: u64 = runs.iter().map(|run| run.len()).sum();

        let values = match quantity {
            Quantity::Values => {
                vector::largest(platform, history.latest(extent.past.max(size) as u64)) as usize + 1
            }
            Quantity::Outcomes => 1,
        };
        let stride = values.div_ceil(SAMPLED_VALUES);
        let latest = history.latest((size * stride) as u64);
        Self {
            prices: Prices::on(platform),
            extent,
            move_weight: move_count as f64 / moves.len().max(1) as f64,
            reach: moves.first().map_or(0.0, |&longest| longest.into()),
            moves,
            heaps: heaps_by_value(latest, values, stride),
            span: latest.len(),
            stride,
        }
    }

    /// What a heap costs whatever the moves.
    fn overhead(&self, modulus: usize) -> f64 {
        let sampled_heaps: usize = self.heaps.iter().map(Vec::len).sum();
        let taken_share = ((sampled_heaps * self.stride) as f64 / self.span as f64).min(1.0);
        let taking = taken_share * (TAKING + TAKING_A_CLASS * modulus as f64);
        let copying = COPYING * (1.0 + self.extent.past as f64 / self.extent.new as f64);
        let visits = (self.heaps.len() * self.stride) as f64 * SHEET_VISIT / SHEET as f64;
        taking + copying + visits
    }

    fn cycles_a_heap(&self, modulus: usize) -> f64 {
        let moves = count_by_class(&self.moves, modulus, self.move_weight);
        let cycles_a_lane = |heaps: &Vec<u32>| {
            let densities = count_by_class(heaps, modulus, modulus as f64 / self.span as f64);
            (0..modulus).map(|target| self.cycles_a_sheet(target, &densities, &moves)).sum::<f64>()
                / SHEET as f64
        };
        let sampled: f64 = self.heaps.iter().map(cycles_a_lane).sum();
        self.overhead(modulus) + sampled * self.stride as f64 / modulus as f64
    }

    /// What one value costs in a sheet of class `target`, from its density and the moves in each
    /// class.
    fn cycles_a_sheet(&self, target: usize, densities: &[f64], moves: &[f64]) -> f64 {
        let modulus = densities.len();
        let lanes = self.reach / modulus as f64;
        let segment_sheets =
            segment_sheets(modulus).min(self.extent.new.div_ceil(SHEET * modulus)) as f64;
        // Source 0 takes the moves of class `target`, and each later source those of the class
        // before.
        let moves_by_source = moves[..=target].iter().rev().chain(moves[target + 1..].iter().rev());
        let mut in_pairs = 0.0;
        let mut in_walks = 0.0;
        let mut hits_a_heap = 0.0;
        for (&density, &moves) in
            densities.iter().zip(moves_by_source).filter(|&(_, &moves)| moves > 0.0)
        {
            let heaps = density * lanes;
            // A segment's sheets share what is fetched of a plane, unless the moves lie far apart.
            let fetched_sheets = moves.min(lanes / SHEET as f64 / segment_sheets);
            let walk_moves = self.prices.aligned * moves + FETCHING * fetched_sheets;
            let walk = walk_moves.min(self.prices.shifted * heaps);
            let pairs = PAIR * SHEET as f64 * density * moves;
            if pairs < walk {
                in_pairs += LINK_VISIT + pairs + RUN_OF_PAIRS * heaps.min(moves) / segment_sheets;
            } else {
                in_walks += LINK_VISIT + walk;
                hits_a_heap += density * moves;
            }
        }
        // A sheet with no heap of the value stops when its last heap is hit, as in collecting
        // coupons.
        let stops_after = ((SHEET as f64).ln() / hits_a_heap).min(1.0);
        let may_stop = (-densities[target] * SHEET as f64).exp();
        in_pairs + in_walks * (1.0 - may_stop * (1.0 - stops_after))
    }
}

/// For every `stride`-th value below `values`, its places in `latest`.
fn heaps_by_value(latest: Slice, values: usize, stride: usize) -> Vec<Vec<u32>> {
    let mut heaps = vec![Vec::new(); values.div_ceil(stride)];
    for (heap, value) in (0..).zip(latest.iter().map(|value| value as usize)) {
        if value < values && value.is_multiple_of(stride) {
            heaps[value / stride].push(heap);
        }
    }
    heaps
}

fn count_by_class(numbers: &[u32], modulus: usize, weight: f64) -> Vec<f64> {
    let mut counts = vec![0u32; modulus];
    numbers.iter().for_each(|&number| counts[(number % modulus as u32) as usize] += 1);
    counts.into_iter().map(|count| f64::from(count) * weight).collect()
}
