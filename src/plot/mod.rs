//! Pictures of values against heaps. Heaps are counted into columns, so any number of them fits.

mod draw;

use std::ops::Range;
use std::time::Duration;

pub use draw::{png, svg};

use crate::engine::Mask;
use crate::error::Result;
use crate::period::Period;
use crate::rules::{Game, Rules};
use crate::sequence::{Limits, Sequence};
use crate::stats;

const MOST_COLUMNS: u64 = 540;
/// Heaps looked at in a column whose values are too large to count.
const SAMPLES: u64 = 256;
/// With more than one heap in this many rare, there is no sparse space to show.
const SPARSE_FROM: u64 = 5;

/// The heaps of one column that have one value.
struct Cell {
    value: u64,
    /// Even heaps and odd ones.
    counts: [u64; 2],
}

pub struct Picture {
    game: Game,
    heaps: Range<u64>,
    columns: Vec<Vec<Cell>>,
    /// The sparse space of the heaps shown, with its number of rare heaps.
    rare: Option<(Mask, u64)>,
    period: Option<Period>,
}

impl Picture {
    pub fn of(sequence: &mut Sequence, heaps: Range<u64>) -> Result<Self> {
        let (len, game) = (heaps.end - heaps.start, sequence.game().clone());
        let count = len.min(MOST_COLUMNS);
        let edge = |step: u64, steps: u64, heaps: &Range<u64>| {
            heaps.start + (u128::from(heaps.end - heaps.start) * u128::from(step) / u128::from(steps)) as u64
        };
        let largest_counted = (sequence.config().memory / MOST_COLUMNS / 256).min(1 << 14);
        let (mut columns, mut totals) = (Vec::new(), Some(Vec::new()));
        for column in (0..count).map(|column| edge(column, count, &heaps)..edge(column + 1, count, &heaps)) {
            let tally = stats::of_heaps(sequence, column.clone(), largest_counted)?;
            let Some(counts) = tally.counts() else {
                let samples = SAMPLES.min(column.end - column.start);
                let cell = |sample| Ok(Cell { value: sequence.value(edge(sample, samples, &column))?, counts: [1, 0] });
                columns.push((0..samples).map(cell).collect::<Result<_>>()?);
                totals = None;
                continue;
            };
            columns.push(
                (0..)
                    .zip(counts)
                    .filter(|(_, counts)| **counts != [0; 2])
                    .map(|(value, &counts)| Cell { value, counts })
                    .collect(),
            );
            if let Some(totals) = &mut totals {
                totals.resize(totals.len().max(counts.len()), [0; 2]);
                totals
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(counts.as_flattened())
                    .for_each(|(total, count)| *total += count);
            }
        }
        let rare = match (game.rules(), totals) {
            (Rules::Code(code), Some(totals)) if code.most_parts() == 2 => {
                Some(Mask::best(&totals, Mask::parity_of(code)))
            }
            _ => None,
        };
        // A proof can take twice the heaps that are shown.
        let limits =
            Limits { last_heap: Some(heaps.end.min(1 << 60) * 3 + 1000), time: Some(Duration::from_millis(500)) };
        match sequence.search_until(limits, &mut |_| Ok(())) {
            Ok(()) | Err(crate::Error::Memory { .. }) => {}
            Err(error) => return Err(error),
        }
        Ok(Self {
            game,
            heaps,
            columns,
            rare: rare.filter(|&(_, rare)| rare <= len / SPARSE_FROM),
            period: sequence.proved(),
        })
    }
}
