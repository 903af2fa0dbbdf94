//! Noticing, in a stream, that a landmark has come round again (after Brent).
//!
//! Each landmark's last m windows are hashed, and the stream is probed once in m heaps, so some probe
//! meets every recurrence. A match of hashes is only a lead: it is confirmed on the values.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use crate::engine::{Computation, History, Stretch};
use crate::values::{Slice, each_width};

/// Longer windows would cost more to probe than they spare in false leads.
const LONGEST_WINDOW: u64 = 1 << 16;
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
    /// The weight of each place in a window.
    weights: Vec<u32>,

    /// Where the latest window with each fingerprint starts.
    starts: HashMap<u32, u64, BuildHasherDefault<Spread>>,
    indexed_until: u64,
    probed_until: u64,
}

impl Fingerprints {
    /// Whether a recurrence would be noticed.
    pub fn is_watching(&self) -> bool {
        !self.starts.is_empty()
    }

    /// Looks at the heaps that are new since the last call, and returns a shift at which a window recurs.
    pub fn watch(&mut self, computation: &Computation) -> Option<u64> {
        let (history, len) = (&computation.history, computation.len());
        let (reach, landmarks) = (computation.engine.window()?.reach, history.landmarks());
        let window = reach.min(LONGEST_WINDOW);
        let has_many_stale =
            self.starts.len() as u64 > 2 * History::landmark_margin(reach, len) * landmarks.len() as u64;
        if window != self.weights.len() as u64 || has_many_stale {
            self.starts.clear();
            landmarks.last().filter(|mark| mark.values.len() as u64 >= reach)?;
            let powers = std::iter::successors(Some(1u32), |power| Some(power.wrapping_mul(BASE)));
            self.weights = powers.take(window as usize).collect();
            self.weights.reverse();
            self.indexed_until = 0;
        }
        // The oldest landmarks are too short for this stride, which costs a sixteenth in overshoot.
        let stride = History::landmark_margin(reach, len / 16);
        let first_probe = (self.probed_until + 1).max(history.tail_start() + window).next_multiple_of(stride);
        self.probed_until = len;
        let shift = (first_probe..=len).step_by(stride as usize).find_map(|end| self.probe(computation, end - window));
        for landmark in &landmarks[landmarks.partition_point(|mark| mark.end() <= self.indexed_until)..] {
            self.index(computation, landmark);
        }
        shift
    }

    fn fingerprint(&self, computation: &Computation, values: Slice) -> u32 {
        each_width!(Slice, values, values => computation.config.platform.vectorize(#[inline(always)] || {
            let terms = values.iter().zip(&self.weights).map(|(&value, weight)| weight.wrapping_mul(Into::<u64>::into(value) as u32));
            terms.fold(0, u32::wrapping_add)
        }))
    }

    fn index(&mut self, computation: &Computation, landmark: &Stretch) {
        self.indexed_until = landmark.end();
        let (values, window) = (landmark.values.as_slice(), self.weights.len());
        let Some(margin) = values.len().checked_sub(window) else { return };
        let first = margin.saturating_sub(History::landmark_margin(window as u64, landmark.end()) as usize);
        let mut fingerprint = self.fingerprint(computation, values.skip(first));
        for start in first..values.len() - window {
            let rest = fingerprint.wrapping_sub(self.weights[0].wrapping_mul(values.get(start) as u32));
            fingerprint = rest.wrapping_mul(BASE).wrapping_add(values.get(start + window) as u32);
            self.starts.insert(fingerprint, landmark.start + start as u64 + 1);
        }
    }

    fn probe(&self, computation: &Computation, start: u64) -> Option<u64> {
        let window = |start| computation.history.from(start).map(|values| values.take(self.weights.len() as u64));
        let latest = window(start)?;
        let &earlier = self.starts.get(&self.fingerprint(computation, latest)).filter(|&&earlier| earlier < start)?;
        latest.differences(window(earlier)?).next().is_none().then_some(start - earlier)
    }
}
