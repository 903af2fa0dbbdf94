//! Each kernel against a plain loop, on every platform, at sizes around its vectors.

use fastrand::Rng;

use super::*;
use crate::generator::engine::taps::PAGE_BATCH_HEAPS;
use crate::generator::vector::{Platform, write_slices};

#[test]
fn products_add_what_the_moves_give() {
    let mut rng = Rng::with_seed(9);
    for (slices, rows, count) in
        [(8, 1, 0), (8, 2, 1), (8, 15, 9), (9, 31, 17), (10, 33, 8), (11, 127, 70)]
    {
        let values: Vec<u16> =
            (0..5 * PRODUCT_BATCH_HEAPS).map(|_| rng.u16(..1 << slices)).collect();
        let moves: Vec<u32> =
            (0..count).map(|_| rng.u32(1..=2 * PRODUCT_BATCH_HEAPS as u32)).collect();
        let tracked = rows * ROW_VALUES;
        let mut before = vec![BatchBits::default(); 2 * tracked];
        before.iter_mut().for_each(|batch| batch.0[rng.usize(..8)] = 1 << rng.u32(..64));
        let mut expected = before.clone();
        for (heap, &taken) in (0..2 * PRODUCT_BATCH_HEAPS)
            .flat_map(|heap| moves.iter().map(move |taken| (heap, taken)))
        {
            let option = usize::from(values[2 * PRODUCT_BATCH_HEAPS + heap - taken as usize]);
            if option < tracked {
                expected[heap / PRODUCT_BATCH_HEAPS * tracked + option].0
                    [heap % PRODUCT_BATCH_HEAPS / 64] |= 1 << (heap % 64);
            }
        }
        for platform in Platform::all() {
            let mut words = vec![0; slices * values.len() / 64];
            write_slices(
                platform,
                crate::base::values::Slice::U16(&values),
                &mut words,
                values.len() / 64,
            );
            let mut options = before.clone();
            add_options(
                platform,
                Sliced { words: &words, slices },
                2 * PRODUCT_BATCH_HEAPS,
                &moves,
                rows,
                &mut options.chunks_mut(tracked).collect::<Vec<_>>(),
            );
            assert!(options == expected, "{platform:?}, {rows} rows, {count} moves");

            let mut planes = vec![[0; PAGE_BATCH_HEAPS]; tracked / 8];
            options_as_bytes(platform, &options[..tracked], 1, &mut planes);
            for (value, heap) in (0..tracked).flat_map(|value| {
                (PAGE_BATCH_HEAPS..2 * PAGE_BATCH_HEAPS).map(move |heap| (value, heap))
            }) {
                let in_bytes = planes[value / 8][heap - PAGE_BATCH_HEAPS] >> (value % 8) & 1;
                assert_eq!(
                    u64::from(in_bytes),
                    options[value].0[heap / 64] >> (heap % 64) & 1,
                    "{platform:?}"
                );
            }
        }
    }
}
