//! What a plot shows. Heaps are counted into columns, so any number of them fits.

use std::ops::Range;
use std::time::Duration;

use crate::base::error::Result;
use crate::game::Game;
use crate::generator::engine::Mask;
use crate::generator::period::Period;
use crate::generator::sequence::Source;
use crate::tools::stats;

/// Up to this many heaps, each has a column of its own.
const MOST_POINTS: u64 = 3000;
const MOST_COLUMNS: u64 = 540;
/// Heaps looked at in a column whose values are too large to count.
const SAMPLES: u64 = 256;
/// With more than one heap in this many rare, there is no sparse space to show.
const SPARSE_FROM: u64 = 5;
/// How long a period is looked for beyond the heaps shown.
const PROOF_TIME: Duration = Duration::from_millis(500);

/// The heaps of one column that have one value.
pub struct Cell {
    pub value: u64,
    /// Even heaps and odd ones.
    pub counts: [u64; 2],
}

pub struct Picture {
    pub game: Option<Game>,
    pub heaps: Range<u64>,
    pub columns: Vec<Vec<Cell>>,
    /// The sparse space of the heaps shown, with its number of rare heaps.
    pub rare: Option<(Mask, u64)>,
    pub period: Option<Period>,
}

impl Picture {
    pub fn shows_each_heap(&self) -> bool {
        self.heaps.end - self.heaps.start == self.columns.len() as u64
    }

    pub fn of(source: &mut dyn Source, heaps: Range<u64>) -> Result<Self> {
        let len = heaps.end - heaps.start;
        let count = if len <= MOST_POINTS { len } else { MOST_COLUMNS };
        let mut columns = Vec::new();
        let mut is_exact = true;
        for index in 0..count {
            let column = edge(&heaps, index, count)..edge(&heaps, index + 1, count);
            let counted = count_column(source, column.clone())?;
            is_exact &= counted.is_some();
            columns.push(counted.map_or_else(|| sample_column(source, column), Ok)?);
        }
        let game = source.known_game().cloned();
        let rare = game
            .as_ref()
            .filter(|_| is_exact)
            .and_then(|game| stats::best_mask(game, &totals(&columns)));
        // A proof can take twice the heaps that are shown.
        let last_heap = heaps.end.min(1 << 60) * 3 + 1000;
        let period = source
            .sequence_mut()
            .map_or(Ok(None), |sequence| sequence.look_for_proof(last_heap, PROOF_TIME))?;
        Ok(Self {
            game,
            heaps,
            columns,
            rare: rare.filter(|&(_, rare)| rare <= len / SPARSE_FROM),
            period,
        })
    }
}

/// Where part `index` starts, of `parts` equal parts of `heaps`.
fn edge(heaps: &Range<u64>, index: u64, parts: u64) -> u64 {
    heaps.start
        + (u128::from(heaps.end - heaps.start) * u128::from(index) / u128::from(parts)) as u64
}

/// `None` if the values are too large to count.
fn count_column(source: &mut dyn Source, heaps: Range<u64>) -> Result<Option<Vec<Cell>>> {
    let largest_counted = (source.budget().memory / MOST_COLUMNS / 256).min(1 << 14);
    let tally = stats::tally(source, heaps, largest_counted)?;
    Ok(tally.counts().map(|counts| {
        let present = (0..).zip(counts).filter(|(_, counts)| **counts != [0; 2]);
        present.map(|(value, &counts)| Cell { value, counts }).collect()
    }))
}

fn sample_column(source: &mut dyn Source, heaps: Range<u64>) -> Result<Vec<Cell>> {
    let samples = SAMPLES.min(heaps.end - heaps.start);
    (0..samples)
        .map(|index| {
            Ok(Cell { value: source.read_one(edge(&heaps, index, samples))?, counts: [1, 0] })
        })
        .collect()
}

/// For each value, its even and its odd heaps in all the columns.
fn totals(columns: &[Vec<Cell>]) -> Vec<[u64; 2]> {
    let mut totals = Vec::new();
    for &Cell { value, counts: [even, odd] } in columns.iter().flatten() {
        totals.resize(totals.len().max(value as usize + 1), [0; 2]);
        totals[value as usize][0] += even;
        totals[value as usize][1] += odd;
    }
    totals
}
