//! Counts of values over consecutive heaps.

use crate::base::budget::Budget;
use crate::base::values::{Slice, each_width};
use crate::generator::engine::Mask;
use crate::generator::vector::{Platform, count_bytes};

/// What `stats` counts values up to.
pub const LARGEST_COUNTED: u64 = 1 << 20;
/// Bytes that are worth a thread, and whose counts fit 32 bits.
const PIECE: usize = 1 << 17;

#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    /// The heaps counted are `first..end`.
    pub first: u64,
    pub end: u64,
    pub last_value: u64,
    /// For each value, its number of even and of odd heaps, and the latest of each.
    pub(super) counts: Vec<[u64; 2]>,
    pub(super) latest: Vec<[u64; 2]>,
    /// The heap and value of each new maximum. Without a histogram, the last alone.
    pub(super) records: Vec<[u64; 2]>,
    pub(super) has_histogram: bool,
    /// With a larger value there is no histogram, and only zeros are counted.
    pub(super) largest_counted: u64,
}

pub struct Record {
    pub heap: u64,
    pub value: u64,
}

impl Tally {
    pub fn new(first: u64, largest_counted: u64) -> Self {
        Self {
            first,
            end: first,
            last_value: 0,
            counts: vec![[0; 2]],
            latest: vec![[0; 2]],
            records: Vec::new(),
            has_histogram: true,
            largest_counted,
        }
    }

    /// The largest value, at its first heap.
    pub fn largest(&self) -> Record {
        let [heap, value] = self.records.last().copied().unwrap_or([self.first, 0]);
        Record { heap, value }
    }

    /// The number of losing heaps.
    pub fn zeros(&self) -> u64 {
        self.counts[0][0] + self.counts[0][1]
    }

    pub fn last_zero(&self) -> u64 {
        self.latest[0][0].max(self.latest[0][1])
    }

    pub fn counts(&self) -> Option<&[[u64; 2]]> {
        self.has_histogram.then_some(&self.counts)
    }

    pub fn histogram(&self) -> Option<Vec<u64>> {
        self.counts().map(|counts| counts.iter().map(|[even, odd]| even + odd).collect())
    }

    pub fn records(&self) -> Option<&[[u64; 2]]> {
        self.has_histogram.then_some(&self.records)
    }

    /// The latest even and odd heap of each value, with the value.
    pub fn latest_heaps(&self) -> impl Iterator<Item = (u64, u64)> {
        let entries = (0..).zip(self.counts.iter().zip(&self.latest));
        entries.flat_map(|(value, (counts, latest))| {
            (0..2).filter(|&parity| counts[parity] > 0).map(move |parity| (latest[parity], value))
        })
    }

    /// The last heap that is rare under `mask`.
    pub fn last_rare(&self, mask: Mask) -> Option<u64> {
        self.latest_heaps()
            .filter(|&(heap, value)| !mask.is_common(heap, value))
            .map(|(heap, _)| heap)
            .max()
    }

    pub(super) fn drop_histogram(&mut self) {
        self.has_histogram = false;
        self.counts.truncate(1);
        self.latest.truncate(1);
        self.records.drain(..self.records.len().saturating_sub(1));
    }

    /// Notes `value` as a record, if it is one.
    pub(super) fn note_record(&mut self, heap: u64, value: u64) {
        if self.records.is_empty() || value > self.largest().value {
            self.records.push([heap, value]);
            if value > self.largest_counted || !self.has_histogram {
                self.drop_histogram();
            } else {
                self.counts.resize(value as usize + 1, [0; 2]);
                self.latest.resize(value as usize + 1, [0; 2]);
            }
        }
    }

    /// Counts the values of the next heaps.
    pub fn add(&mut self, values: Slice, platform: Platform, budget: &Budget) {
        match values {
            Slice::U8(bytes) if bytes.len() >= 1024 => self.add_bytes(bytes, platform, budget),
            _ => each_width!(Slice, values, values => {
                for (heap, &value) in (self.end..).zip(values) {
                    self.add_one(heap, Into::<u64>::into(value));
                }
            }),
        }
        self.end += values.len() as u64;
        self.last_value = values.get(values.len() - 1);
    }

    #[inline(always)]
    fn add_one(&mut self, heap: u64, value: u64) {
        if value >= self.counts.len() as u64 || self.records.is_empty() {
            self.note_record(heap, value);
        }
        if value < self.counts.len() as u64 {
            self.counts[value as usize][heap as usize % 2] += 1;
            self.latest[value as usize][heap as usize % 2] = heap;
        }
    }

    fn add_bytes(&mut self, bytes: &[u8], platform: Platform, budget: &Budget) {
        let mut pieces = vec![[[0; 2]; 256]; bytes.len().div_ceil(PIECE)];
        budget.each_piece(&mut pieces, 1, |index, piece| {
            let bytes = &bytes[index * PIECE..bytes.len().min((index + 1) * PIECE)];
            piece[0] = count_bytes(platform, bytes);
        });
        let total = |value: usize, place: usize| {
            pieces.iter().map(|piece| u64::from(piece[value][place])).sum::<u64>()
        };
        let present = |&value: &usize| total(value, 0) + total(value, 1) > 0;
        let largest = (0..256).rfind(present).unwrap_or(0) as u64;
        let mut at = 0;
        while self.records.is_empty() || self.largest().value < largest {
            let max = self.records.last().map(|&[_, value]| value);
            at += bytes[at..].iter().take_while(|&&byte| Some(u64::from(byte)) <= max).count();
            self.note_record(self.end + at as u64, bytes[at].into());
        }
        for (value, place) in
            (0..self.counts.len().min(256)).flat_map(|value| [(value, 0), (value, 1)])
        {
            let Some(piece) = pieces.iter().rposition(|piece| piece[value][place] > 0) else {
                continue;
            };
            let latest =
                memchr::memrchr_iter(value as u8, &bytes[..bytes.len().min((piece + 1) * PIECE)])
                    .find(|at| at % 2 == place);
            let heap = self.end + latest.unwrap_or(place) as u64;
            self.counts[value][heap as usize % 2] += total(value, place);
            self.latest[value][heap as usize % 2] = heap;
        }
    }

    /// Counts `times` copies of the next heaps. For more than one, they must be an even number.
    pub fn add_repeated(&mut self, next: &Self, times: u64) {
        let beyond = (next.end - next.first) * (times - 1);
        next.records.iter().for_each(|&[heap, value]| self.note_record(heap, value));
        for (heap, value) in next
            .latest_heaps()
            .filter(|&(_, value)| value == 0 || self.has_histogram)
            .collect::<Vec<_>>()
        {
            let value = value as usize;
            let parity = heap as usize % 2;
            self.counts[value][parity] += times * next.counts[value][parity];
            self.latest[value][parity] = heap + beyond;
        }
        self.end = next.end + beyond;
        self.last_value = next.last_value;
    }

    /// Passes over heaps that hold no zero and not the largest value, at the cost of the histogram.
    pub fn skip_to(&mut self, heap: u64) {
        self.drop_histogram();
        self.end = heap;
    }

    /// The stored form of a tally that starts at heap 0.
    pub fn to_words(&self) -> Vec<u64> {
        let lengths =
            [self.end, self.last_value, self.has_histogram.into(), self.counts.len() as u64];
        [
            &lengths,
            self.counts.as_flattened(),
            self.latest.as_flattened(),
            self.records.as_flattened(),
        ]
        .concat()
    }

    pub fn from_words(words: &[u64]) -> Option<Self> {
        let Some((&[end, last_value, has_histogram, values], rest)) = words.split_first_chunk()
        else {
            return words.is_empty().then(|| Self::new(0, LARGEST_COUNTED));
        };
        let (counts, rest) = rest.as_chunks().0.split_at_checked(usize::try_from(values).ok()?)?;
        let (latest, records) = rest.split_at_checked(counts.len())?;
        let tally = Self {
            first: 0,
            end,
            last_value,
            counts: counts.to_vec(),
            latest: latest.to_vec(),
            records: records.to_vec(),
            has_histogram: has_histogram == 1,
            largest_counted: LARGEST_COUNTED,
        };
        let counted = tally
            .counts
            .as_flattened()
            .iter()
            .try_fold(0u64, |sum, &count| sum.checked_add(count))?;
        let is_sound = match tally.has_histogram {
            true => counted == end && tally.largest().value.checked_add(1) == Some(values),
            false => counted <= end && values == 1,
        };
        is_sound.then_some(tally)
    }
}
