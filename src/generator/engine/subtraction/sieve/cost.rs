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

use super::super::kernel::{MOST_CLASSES, SIEVE_BATCH_HEAPS};
use super::super::tuning;
use super::extent::{SieveExtent, block_batches};
use super::prices::Prices;
use crate::base::values::Slice;
use crate::game::Run;
use crate::generator::engine::{History, Method, Quantity, Setup};
use crate::generator::vector::{self, Platform};

/// A sieve that fits the memory.
#[derive(Clone, Copy, Debug)]
pub struct SieveChoice {
    pub modulus: usize,
    pub extent: SieveExtent,
    /// The memory that is left for the planes of values.
    pub spare_bytes: u64,
    pub cycles_per_heap: f64,
}

/// The cheapest sieve for at most `new` more heaps, whose moves are `runs`. `None` if none fits the
/// memory.
pub fn choose(
    runs: &[Run],
    quantity: Quantity,
    new: usize,
    history: &History,
    setup: &Setup,
) -> Option<SieveChoice> {
    let past = history.latest(runs.last()?.last);
    let needs = Needs::new(runs, past, setup);
    let spare_bytes =
        |extent, modulus| setup.budget.scratch().checked_sub(needs.bytes(extent, modulus));
    let longest = longest_extent(past, new);
    let halvings = std::iter::successors(Some(longest.new), |&new| {
        (new >= 2 * SIEVE_BATCH_HEAPS).then_some(new / 2)
    });
    let extent = (halvings.map(|new| SieveExtent { past: past.len(), new }))
        .find(|&extent| extent.is_addressable() && spare_bytes(extent, 1).is_some())?;

    let sample = SieveSample::new(runs, &needs, quantity, extent, history, setup.tuning.platform);
    // A short run would spend much of its time on the heaps that round it up to batches.
    let most_classes =
        extent.new / setup.tuning.threshold(2 * SIEVE_BATCH_HEAPS, SIEVE_BATCH_HEAPS / 2);
    let has_classes = setup.tuning.methods.allows(Method::ResidueClasses);
    let largest_modulus = if has_classes { most_classes.min(MOST_CLASSES) } else { 1 };
    let priced = |modulus: usize| {
        let spare_bytes = spare_bytes(extent, modulus)?;
        Some(SieveChoice {
            modulus,
            extent,
            spare_bytes,
            cycles_per_heap: sample.cycles_per_heap(modulus),
        })
    };
    let mut best = priced(1)?;
    loop {
        let multiples = (2..=tuning::MOST_MODULUS_FACTOR).map(|factor| factor * best.modulus);
        let may_gain = |&modulus: &usize| {
            modulus <= largest_modulus && sample.overhead(modulus) < best.cycles_per_heap
        };
        let mut choices: Vec<_> = multiples.take_while(may_gain).map(|m| (m, None)).collect();
        setup.budget.each_piece(&mut choices, 1, |_, one| one[0].1 = priced(one[0].0));
        let choices = choices.into_iter().filter_map(|(_, choice)| choice);
        match choices.reduce(|kept, next| if next.is_clearly_cheaper(&kept) { next } else { kept })
        {
            Some(next) if next.is_clearly_cheaper(&best) => best = next,
            _ => return Some(best.in_whole_batches()),
        }
    }
}

/// The least working space in which a sieve can take `new` more heaps, or as many as one ever does.
pub fn least_bytes(runs: &[Run], new: usize, history: &History, setup: &Setup) -> u64 {
    let past = history.latest(runs.last().map_or(0, |run| run.last));
    Needs::new(runs, past, setup).bytes(longest_extent(past, new), 1)
}

fn longest_extent(past: Slice, new: usize) -> SieveExtent {
    SieveExtent { past: past.len(), new: new.min(tuning::MOST_SIEVE_HEAPS.max(4 * past.len())) }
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

    fn bytes(&self, extent: SieveExtent, modulus: usize) -> u64 {
        // Values are taken to grow no faster than the heaps.
        let new_values = self.values * extent.new as u64 / extent.past.max(1) as u64;
        let most_values = (self.values + new_values).min(self.moves + 1);
        self.listed_bytes + extent.least_bytes(modulus, self.moves, most_values, self.threads)
    }
}

impl SieveChoice {
    /// With no heaps that only round it up, so that the next sieve can take over its lists.
    fn in_whole_batches(mut self) -> Self {
        let unit = self.modulus * SIEVE_BATCH_HEAPS;
        if self.extent.new > unit {
            self.extent.new -= self.extent.new % unit;
        }
        self
    }

    fn is_clearly_cheaper(&self, other: &Self) -> bool {
        self.cycles_per_heap < tuning::CLEAR_GAIN_SHARE * other.cycles_per_heap
    }
}

struct SieveSample {
    prices: Prices,
    extent: SieveExtent,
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

impl SieveSample {
    fn new(
        runs: &[Run],
        needs: &Needs,
        quantity: Quantity,
        extent: SieveExtent,
        history: &History,
        platform: Platform,
    ) -> Self {
        let size = (extent.new / tuning::NEW_HEAPS_PER_SAMPLED_HEAP)
            .clamp(tuning::LEAST_SIEVE_SAMPLE_HEAPS, tuning::MOST_SIEVE_SAMPLE_HEAPS);
        // The other methods are priced with the moves that this many heaps have.
        let priced_heaps = (extent.past + extent.new.min(extent.past) / 4) as u64;
        let (runs, later) = runs.split_at(runs.partition_point(|run| run.first <= priced_heaps));
        let moves: Vec<u32> = extent.moves(runs).rev().take(size).collect();
        let move_count = needs.moves - later.iter().map(|run| run.len()).sum::<u64>();

        let values = match quantity {
            Quantity::Values => {
                needs.values.max(vector::largest(platform, history.latest(size as u64)) + 1)
                    as usize
            }
            Quantity::Outcomes => 1,
        };
        let stride = values.div_ceil(tuning::SAMPLED_VALUES);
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
        let taking = taken_share
            * (tuning::CYCLES_PER_TAKEN_HEAP + tuning::TAKING_CYCLES_PER_CLASS * modulus as f64);
        let copying = tuning::CYCLES_PER_COPIED_HEAP
            * (1.0 + self.extent.past as f64 / self.extent.new as f64);
        let visits = (self.heaps.len() * self.stride) as f64 * tuning::CYCLES_PER_BATCH_VISIT
            / SIEVE_BATCH_HEAPS as f64;
        taking + copying + visits
    }

    fn cycles_per_heap(&self, modulus: usize) -> f64 {
        let moves = count_by_class(&self.moves, modulus, self.move_weight);
        let cycles_per_quotient = |heaps: &Vec<u32>| {
            let densities = count_by_class(heaps, modulus, modulus as f64 / self.span as f64);
            (0..modulus)
                .map(|target| self.cycles_per_batch(target, &densities, &moves))
                .sum::<f64>()
                / SIEVE_BATCH_HEAPS as f64
        };
        let sampled: f64 = self.heaps.iter().map(cycles_per_quotient).sum();
        self.overhead(modulus) + sampled * self.stride as f64 / modulus as f64
    }

    /// What one value costs in a batch of class `target`, from its density and the moves in each
    /// class.
    fn cycles_per_batch(&self, target: usize, densities: &[f64], moves: &[f64]) -> f64 {
        let modulus = densities.len();
        let quotients = self.reach / modulus as f64;
        let block_batches = block_batches(modulus)
            .min(self.extent.new.div_ceil(SIEVE_BATCH_HEAPS * modulus))
            as f64;
        // Source 0 takes the moves of class `target`, and each later source those of the class
        // before.
        let moves_by_source = moves[..=target].iter().rev().chain(moves[target + 1..].iter().rev());
        let mut in_pairs = 0.0;
        let mut in_walks = 0.0;
        let mut hits_per_heap = 0.0;
        for (&density, &moves) in
            densities.iter().zip(moves_by_source).filter(|&(_, &moves)| moves > 0.0)
        {
            let heaps = density * quotients;
            // A block's batches share what is fetched of a plane, unless the moves lie far apart.
            let fetched_batches = moves.min(quotients / SIEVE_BATCH_HEAPS as f64 / block_batches);
            let walk_moves =
                self.prices.aligned * moves + tuning::CYCLES_PER_FETCHED_BATCH * fetched_batches;
            let walk = walk_moves.min(self.prices.shifted * heaps);
            let pairs = tuning::CYCLES_PER_PAIR * SIEVE_BATCH_HEAPS as f64 * density * moves;
            if pairs < walk {
                in_pairs += tuning::CYCLES_PER_LINK_VISIT
                    + pairs
                    + tuning::CYCLES_PER_PAIR_LOOKUP * heaps.min(moves) / block_batches;
            } else {
                in_walks += tuning::CYCLES_PER_LINK_VISIT + walk;
                hits_per_heap += density * moves;
            }
        }
        // A batch with no heap of the value stops when its last heap is hit, as in collecting
        // coupons.
        let stops_after = ((SIEVE_BATCH_HEAPS as f64).ln() / hits_per_heap).min(1.0);
        let may_stop = (-densities[target] * SIEVE_BATCH_HEAPS as f64).exp();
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
