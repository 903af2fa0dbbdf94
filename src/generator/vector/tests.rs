//! Each kernel against a plain loop, on every platform, at sizes around its vectors.

use fastrand::Rng;

use super::*;
use crate::base::values::Values;

pub const SIZES: [usize; 12] = [0, 1, 15, 16, 17, 63, 64, 65, 127, 128, 129, 700];

/// `values` at one byte each, or at two.
fn at_width(values: &[u64], width: usize) -> Values {
    let mut stored: Values = values.iter().copied().collect();
    stored.widen(width);
    stored
}

pub fn ones_of(platform: Platform, plane: &[u64]) -> Vec<usize> {
    let mut places = Vec::new();
    list_ones(platform, plane, &mut places);
    places.into_iter().map(|place| place as usize).collect()
}

#[test]
fn bit_slices_give_the_planes_of_values() {
    const LEN: usize = 5120;
    let mut rng = Rng::with_seed(4);
    for (platform, bits) in
        Platform::all().into_iter().flat_map(|platform| [3, 5, 8, 10].map(|bits| (platform, bits)))
    {
        let values: Vec<u64> = (0..LEN).map(|_| rng.u64(..1 << bits)).collect();
        let heaps_where = |test: &dyn Fn(u64) -> bool| {
            (0..LEN).filter(|&heap| test(values[heap])).collect::<Vec<_>>()
        };
        let mut slices = BitSlices::default();
        slices.fill(
            platform,
            at_width(&values, if bits > 8 { 2 } else { rng.usize(1..=2) }).as_slice(),
            bits,
        );
        let mut planes = vec![0; (LEN / 64) << bits];
        slices.equal_to(platform, 0, &mut planes, LEN / 64);
        for (value, plane) in (0..).zip(planes.chunks_exact_mut(LEN / 64)) {
            assert_eq!(
                ones_of(platform, plane),
                heaps_where(&|other| other == value),
                "{platform:?}, {value}"
            );
            slices.above(platform, value as usize, plane);
            assert_eq!(
                ones_of(platform, plane),
                heaps_where(&|other| other > value),
                "{platform:?}, {value}"
            );
        }
    }
}

#[test]
fn bytes_are_counted_by_the_parity_of_their_places() {
    let mut rng = Rng::with_seed(5);
    // One value fills every lane's counter, and the longest length has several tiles.
    for (len, largest) in SIZES
        .into_iter()
        .chain([40_001])
        .flat_map(|len| [0, 3, 4, 7, 8, 15, 16, 31, 32, 255].map(|largest: u8| (len, largest)))
    {
        let bytes: Vec<u8> = (0..len).map(|_| rng.u8(..=largest)).collect();
        let mut expected = [[0; 2]; 256];
        bytes.iter().enumerate().for_each(|(at, &byte)| expected[usize::from(byte)][at % 2] += 1);
        for platform in Platform::all() {
            assert!(count_bytes(platform, &bytes) == expected, "{platform:?}, {len}, {largest}");
        }
    }
}
