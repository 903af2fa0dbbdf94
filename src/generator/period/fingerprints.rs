//! Noticing, in a stream, that a landmark has come round again (after Brent).
//!
//! A snippet is a stretch of values as long as the reach. Each landmark's last m snippets are
//! hashed, and the stream is probed once in m heaps, so some probe
//! meets every recurrence. A match of hashes is only a lead: it is confirmed on the values.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use crate::base::values::Slice;
use crate::generator::engine::{Computation, History, Stretch};
use crate::generator::vector;

/// Longer snippets would cost more to probe than they spare in false leads.
const MOST_SNIPPET_HEAPS: u64 = 1 << 16;
const BASE: u32 = 0x9e37_79b1;

/// Spreads a fingerprint over the 64 bits that the map looks at.
#[derive(Default)]
struct Spread(u64);

impl Hasher for Spread {
    fn write(&mut self, bytes: &[u8]) {
        let word = bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        self.0 = word.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(24);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[derive(Default)]
pub struct Fingerprints {
    /// The weight of each place in a snippet.
    weights: Vec<u32>,

    /// Where the latest snippet with each fingerprint starts.
    starts: HashMap<u32, u64, BuildHasherDefault<Spread>>,
    indexed_until: u64,
    probed_until: u64,
}

impl Fingerprints {
    /// Whether a recurrence would be noticed.
    pub fn is_watching(&self) -> bool {
        !self.starts.is_empty()
    }

    /// Looks at the heaps that are new since the last call, and returns a shift at which a snippet
    /// recurs.
    pub fn watch(&mut self, computation: &Computation) -> Option<u64> {
        let reach = computation.retention()?.reach;
        let landmarks = computation.history.landmarks();
        let snippet_len = reach.min(MOST_SNIPPET_HEAPS) as usize;
        let most_in_use =
            History::landmark_margin(reach, computation.len()) * landmarks.len() as u64;
        if snippet_len != self.weights.len() || self.starts.len() as u64 > 2 * most_in_use {
            self.starts.clear();
            landmarks.last().filter(|mark| mark.values.len() as u64 >= reach)?;
            self.start_afresh(snippet_len);
        }
        let shift = self.probe_new_heaps(computation, reach);
        for landmark in
            &landmarks[landmarks.partition_point(|mark| mark.end() <= self.indexed_until)..]
        {
            self.index(computation, landmark);
        }
        shift
    }

    fn start_afresh(&mut self, snippet_len: usize) {
        let powers = std::iter::successors(Some(1u32), |power| Some(power.wrapping_mul(BASE)));
        self.weights = powers.take(snippet_len).collect();
        self.weights.reverse();
        self.indexed_until = 0;
    }

    fn probe_new_heaps(&mut self, computation: &Computation, reach: u64) -> Option<u64> {
        let len = computation.len();
        let snippet_len = self.weights.len() as u64;
        // The oldest landmarks are too short for this stride, which costs a sixteenth in overshoot.
        let stride = History::landmark_margin(reach, len / 16);
        let first_held = computation.history.tail_start() + snippet_len;
        let first_end = (self.probed_until + 1).max(first_held).next_multiple_of(stride);
        self.probed_until = len;
        (first_end..=len)
            .step_by(stride as usize)
            .find_map(|end| self.probe(computation, end - snippet_len))
    }

    fn fingerprint(&self, computation: &Computation, values: Slice) -> u32 {
        vector::weighted_sum(computation.setup.tuning.platform, values, &self.weights)
    }

    fn index(&mut self, computation: &Computation, landmark: &Stretch) {
        self.indexed_until = landmark.end();
        let values = landmark.values.as_slice();
        let snippet = self.weights.len();
        let Some(margin) = values.len().checked_sub(snippet) else { return };
        let first = margin
            .saturating_sub(History::landmark_margin(snippet as u64, landmark.end()) as usize);
        let mut fingerprint = self.fingerprint(computation, values.skip(first));
        for start in first..values.len() - snippet {
            let rest =
                fingerprint.wrapping_sub(self.weights[0].wrapping_mul(values.get(start) as u32));
            fingerprint = rest.wrapping_mul(BASE).wrapping_add(values.get(start + snippet) as u32);
            self.starts.insert(fingerprint, landmark.start + start as u64 + 1);
        }
    }

    fn probe(&self, computation: &Computation, start: u64) -> Option<u64> {
        let snippet = |start| {
            computation.history.from(start).map(|values| values.take(self.weights.len() as u64))
        };
        let latest = snippet(start)?;
        let &earlier = self
            .starts
            .get(&self.fingerprint(computation, latest))
            .filter(|&&earlier| earlier < start)?;
        latest.differences(snippet(earlier)?).next().is_none().then_some(start - earlier)
    }
}
