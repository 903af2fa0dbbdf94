//! The inner loops. Each is written once, in safe code over `fearless_simd`'s vectors, and compiled
//! for every instruction set that [`Platform`] can detect.

/// Calls a `#[simd]` function with the token of a [`Platform`]: `kernel!(platform, simd => sum(simd, values))`.
///
/// `fearless_simd::dispatch!` would inline the function into one of its own, and every kernel would have
/// that one's name in a profile.
macro_rules! kernel {
    ($platform:expr, $simd:ident => $call:expr) => {
        match $platform.0 {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512($simd) => $call,
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2($simd) => $call,
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Sse4_2($simd) => $call,
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Sse2($simd) => $call,
            #[cfg(target_arch = "x86_64")]
            level => unreachable!("x86-64 has no {level:?}"),
            #[cfg(not(target_arch = "x86_64"))]
            level => fearless_simd::dispatch!(level, $simd => $call),
        }
    };
}

mod bands;
mod bit_planes;
mod chain;
mod columns;
mod folds;
mod gangs;
mod gather;
mod hits;
mod matches;
mod packing;
mod pages;
mod pairs;
mod planes;
mod probes;
mod products;
mod progressions;
mod rows;
mod screen;
mod strike;
mod sums;
mod targets;
mod tries;

use fearless_simd::{Level, Simd, SimdBase};

pub use bands::{BAND, Band, Part, ROW_GROWTH, Row, STRIP, Strip, Take, Triples, add_xored, is_full, transposed};
pub use bit_planes::{BitSlices, list_ones, write_slices};
pub use chain::{NARROW_PAIRS, NearTaps, chain};
pub use columns::{
    add_coordinates, apply_to_column, apply_to_columns, apply_with_number, column_bound, column_extremes,
    count_nonzero, fill_ramp,
};
pub use folds::{largest, present_values, weighted_sum};
pub use gangs::{GANG, NO_OPTION, SetWords, look_up_places, mark_lanes, start_sums, xor_run};
pub use gather::{ABSENT, GROUP, Plane, Tap, Taps, gather};
pub use matches::{Packed, last_match};
pub use packing::LaneMask;
pub use pages::{PAGE, PageTaps, RUN, mark_page, spread_pages};
pub use pairs::{PairMarker, PairValues, WORD};
pub use planes::or_shifted;
pub use probes::{LANES, ProbeGroup, clear_hits};
pub use products::{COLUMNS, LINE, Line, SLICES, Sliced, add_options, options_as_bytes};
pub use progressions::{Progression, mark_progressions, xor_progression};
pub use screen::{CHUNK, Columns, Layer, Screened, Tile, screen_pairs};
pub use strike::{ACROSS, Lane, MISSING, Marks, find_split, strike_across, strike_each};
pub use sums::{
    BitPlane, MOST_CLASSES, SHEET, Sheet, ShortMoves, clear_aligned, clear_pairs, clear_shifted, is_open, take_in_order,
};
pub use targets::{Coverage, MARKS_A_WORD, Quota, Targets, merge_marks};
pub use tries::{FreeValues, TapStretches, try_free_values};

/// An instruction set that this CPU runs.
#[derive(Clone, Copy, Debug)]
pub struct Platform(Level);

impl Platform {
    pub fn fastest() -> Self {
        Self(Level::new())
    }

    /// No optional CPU feature.
    pub fn portable() -> Self {
        Self(Level::baseline())
    }

    /// The platform of this [`Self::name`], if this CPU runs it.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|platform| platform.name() == name)
    }

    /// Every platform that this CPU runs, slowest first.
    pub fn all() -> Vec<Self> {
        let best = Level::new();
        let mut levels = vec![Level::baseline()];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        levels.extend([best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)].into_iter().flatten());
        levels.push(best);
        levels.dedup_by_key(|level| Self(*level).name());
        levels.into_iter().map(Self).collect()
    }

    #[inline(always)]
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "portable",
        }
    }

    /// Whether a byte shuffle is one instruction. Without it, kernels compare instead.
    #[inline(always)]
    pub fn has_shuffles(self) -> bool {
        self.name() != "portable"
    }

    pub fn vector_bytes(self) -> usize {
        #[inline(always)]
        fn bytes<S: Simd>(_: S) -> usize {
            S::u8s::LEN
        }
        fearless_simd::dispatch!(self.0, simd => bytes(simd))
    }
}

#[inline(always)]
fn load<S: Simd, V: SimdBase<S>>(simd: S, source: &[V::Element], at: usize) -> V {
    V::from_slice(simd, &source[at..at + V::LEN])
}

#[cfg(test)]
mod tests;
