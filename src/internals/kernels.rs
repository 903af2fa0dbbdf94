//! Work for the benchmarks of the kernels.

use std::hint::black_box;

use crate::generator::engine::Mex;
use crate::generator::engine::splitting::kernel::{self, PROBE_BATCH_HEAPS, Probe, Stacked};
use crate::generator::engine::taps::{self, BYTE_BATCH_HEAPS, NearTaps, Plane, Tap, Taps};
use crate::generator::vector::Platform;

/// The heaps or splits that one call of a kernel's workload covers.
pub const WORKLOAD: usize = 4 * PROBE_BATCH_HEAPS;

/// The instruction sets that this CPU runs.
pub fn platforms() -> Vec<&'static str> {
    Platform::all().into_iter().map(Platform::name).collect()
}

fn platform(name: &str) -> Platform {
    Platform::named(name).unwrap_or_else(Platform::portable)
}

/// `taps` taps on `16 * pairs` values. With `near`, they are the ones that the sequential step
/// handles.
pub fn tap_workload(
    platform_name: &str,
    taps: usize,
    pairs: usize,
    near: bool,
    mut values: Vec<u8>,
) -> impl FnMut() + use<> {
    let platform = platform(platform_name);
    let tap = |index: usize| Tap {
        offset: if near { 2 * index + 1 } else { WORKLOAD + 7 * index },
        xor: (index % 16) as u8,
    };
    let list: Vec<Tap> = (0..taps).map(tap).collect();
    let far = Taps::new(list.clone(), pairs);
    let none = Taps::new(Vec::new(), pairs);
    let chained = near.then(|| NearTaps::new(list, pairs, 0.0));
    let mut planes = vec![Plane::EMPTY; WORKLOAD / BYTE_BATCH_HEAPS * 2 * pairs];
    move || match &chained {
        Some(near) => taps::chain(
            platform,
            near,
            &none,
            &[],
            &mut values[..BYTE_BATCH_HEAPS + WORKLOAD],
            BYTE_BATCH_HEAPS,
            &|_, _| 0,
        ),
        None => taps::gather(platform, &far, &values, values.len(), black_box(&mut planes)),
    }
}

/// 64 probes that need no shift.
pub fn probe_workload(platform_name: &str) -> impl FnMut() + use<> {
    let platform = platform(platform_name);
    let probes: Vec<_> =
        (0..64).map(|index| Probe { rare: 0, view: 0, start: 67 * index }).collect();
    let (mut view, mut open) = (vec![0; WORKLOAD / 8], vec![u64::MAX; WORKLOAD / 64]);
    move || {
        let [views, mut open] =
            [&mut view, &mut open].map(|words| Stacked { plane_words: words.len(), words });
        kernel::clear_hits(platform, &probes, &views, black_box(&mut open));
    }
}

/// 256 taps on one page of values.
pub fn page_workload(platform_name: &str) -> impl FnMut() + use<> {
    let platform = platform(platform_name);
    let arrays = vec![0; 2 * WORKLOAD];
    let taps = taps::PageTaps::new((0..256).map(|index| (7 * index, index as u8 % 32)));
    let mut planes = vec![0; 4 * WORKLOAD];
    move || taps::mark_page(platform, &taps, &arrays, black_box(&mut planes), WORKLOAD, WORKLOAD)
}

/// Splits of 10-bit values in a tile, with one layer of targets that none is worth.
pub fn split_workload(platform_name: &str, values: Vec<u16>) -> impl FnMut() + use<> {
    const TILED: usize = 16 * kernel::SPAN_SPLITS;
    let platform = platform(platform_name);
    let mut marks = vec![kernel::MISSING; 1024];
    let mut tile = kernel::Tile::default();
    let lags = WORKLOAD / TILED;
    let large = values[TILED..].chunks(kernel::SPAN_SPLITS + lags);
    tile.fill(platform, &mut values[..TILED].chunks(kernel::SPAN_SPLITS).zip(large), 1024);
    let total = |lag| kernel::Screened { lag, layers: &[kernel::Layer::EMPTY], first_mark: 0 };
    let totals: Vec<_> = (0..lags).map(total).collect();
    move || _ = black_box(tile.screen(platform, &totals, &mut marks))
}

pub fn mex(values: &[u64]) -> u64 {
    let mut set = Mex::default();
    values.iter().for_each(|&value| set.insert(value));
    set.take()
}
