//! Taps that come in twos. A rare heap is a tap under each splitting digit, so what it gives one
//! heap under the first, it gives a later heap under the next. Gathering it once halves the work.

use fearless_simd::{prelude::*, u8x64};

use super::gather::{BYTE_BATCH_HEAPS, Plane, Tap, gather_pairs};
use super::tuning;
use crate::generator::vector::load;

/// The chain is compiled for each number of pairs of planes up to this.
pub const MOST_ECHOED_PAIRS: usize = 4;

/// Each of these stands for two: itself, and the same `echo` heaps farther back.
#[derive(Default)]
pub struct EchoedTaps {
    list: Vec<Tap>,
    echo: usize,
}

/// What they gave the latest two batches, by plane.
pub struct Echoes {
    planes: [[u8; 2 * BYTE_BATCH_HEAPS]; 2 * MOST_ECHOED_PAIRS],
    next_batch: Option<usize>,
}

impl Echoes {
    pub const NONE: Self = Self { planes: [[0; _]; _], next_batch: None };
}

impl EchoedTaps {
    /// Takes as many twos as it can out of the ascending `taps`, if that pays.
    pub fn take_from(taps: &mut Vec<Tap>) -> Self {
        let split = |echo: usize| {
            let (mut list, mut others) = (Vec::new(), Vec::new());
            let mut is_echo = vec![false; taps.len()];
            for (index, &tap) in taps.iter().enumerate() {
                match taps.binary_search(&Tap { offset: tap.offset + echo, ..tap }) {
                    _ if is_echo[index] => {}
                    Ok(later) => {
                        is_echo[later] = true;
                        list.push(tap);
                    }
                    Err(_) => others.push(tap),
                }
            }
            (Self { list, echo }, others)
        };
        let best = (1..=tuning::LONGEST_ECHO_HEAPS).map(split).min_by_key(|split| split.1.len());
        let Some((echoed, others)) = best.filter(|best| best.0.list.len() >= tuning::LEAST_ECHOES)
        else {
            return Self::default();
        };
        *taps = others;
        echoed
    }

    /// Adds to the `planes` of the batch at `values[batch]`. It reads one batch beyond the taps.
    #[inline(always)]
    pub fn add_to<S: Simd, const PAIRS: usize, const PLANES: usize>(
        &self,
        simd: S,
        echoes: &mut Echoes,
        (values, batch): (&[u8], usize),
        planes: &mut [Plane; PLANES],
    ) {
        if self.list.is_empty() {
            return;
        }
        let mut at =
            echoes.next_batch.filter(|&next| next == batch).unwrap_or(batch - BYTE_BATCH_HEAPS);
        while at <= batch {
            let mut latest = [Plane::EMPTY; PLANES];
            gather_pairs::<S, PAIRS, false>(simd, &self.list, values, at, 0, &mut latest);
            for (both, latest) in echoes.planes.iter_mut().zip(&latest) {
                both.copy_within(BYTE_BATCH_HEAPS.., 0);
                both[BYTE_BATCH_HEAPS..].copy_from_slice(&latest.0);
            }
            at += BYTE_BATCH_HEAPS;
        }
        echoes.next_batch = Some(at);
        for (plane, both) in planes.iter_mut().zip(&echoes.planes) {
            let own: u8x64<S> = load(simd, both, BYTE_BATCH_HEAPS);
            let echoed: u8x64<S> = load(simd, both, BYTE_BATCH_HEAPS - self.echo);
            (own | echoed | u8x64::from_slice(simd, &plane.0)).store_slice(&mut plane.0);
        }
    }
}
