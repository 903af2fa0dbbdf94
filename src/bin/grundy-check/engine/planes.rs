//! Witnesses for many heaps at once. A *plane* has a bit for each heap, which is set if the heap
//! has one certain value.
//!
//! Take a move that leaves the heap d back, beside a small part of value x. It leads to w from
//! every heap whose heap d back has the value w ^ x. Those heaps are the plane of w ^ x, moved up
//! by d.
//!
//! So that a plane moves by whole bytes, the heaps are cut into eight *lanes*. Bit j of a plane's
//! bytes follows lane j, from `REACH` heaps before it.

use std::cmp::Reverse;
use std::ops::Range;

use super::mask::Mask;
use crate::game::Code;

/// No move that is tried here goes further back.
pub const REACH: usize = 1 << 13;
/// The bytes of heaps that try a move together.
const TILE: usize = 128;
pub const TILE_HEAPS: usize = 8 * TILE;
/// Larger values are not worth a plane each.
const MOST_PLANES: usize = 1 << 11;
/// For a value. The few heaps that are left then are quicker to search one by one.
const MOST_MOVES: usize = 2048;
const MOVES_PER_PLANE: usize = 128;

/// For each value of a small part, how far back some moves go that leave such a part.
pub struct Planes(Vec<Vec<usize>>);

impl Planes {
    /// For heaps beyond twice the reach, from the values of the heaps below the reach.
    pub fn new(code: &Code, first_values: &[u16]) -> Self {
        let mut distances = vec![Vec::new(); MOST_PLANES];
        // Neighbouring heaps are often alike, so this order jumps about.
        for part in (1..REACH).map(|index| index * 2531 % REACH) {
            if let Some(listed) = distances.get_mut(usize::from(first_values[part])) {
                let all = code.takes_leaving(2).map(|take| take as usize + part);
                listed.extend(all.filter(|&distance| distance <= REACH));
                listed.truncate(MOVES_PER_PLANE);
            }
        }
        Self(distances)
    }

    /// `values` are those of the `REACH` heaps before `heaps`, and then theirs, in whole tiles.
    /// Returns the heaps that may have a rare value below their own without a witness.
    #[inline(always)]
    pub fn unsettled(&self, mask: Mask, heaps: Range<u64>, values: &[u16]) -> Vec<u64> {
        let count = usize::from(values.iter().fold(0, |largest, &value| value.max(largest))) + 1;
        if count > MOST_PLANES {
            return heaps.collect();
        }
        let lane_heaps = (values.len() - REACH) / 8;
        let length = REACH + lane_heaps;
        let mut planes = vec![0u8; count * length];
        for lane in 0..8 {
            for (place, &value) in values[lane * lane_heaps..][..length].iter().enumerate() {
                planes[usize::from(value) * length + place] |= 1 << lane;
            }
        }
        let mut frequency = vec![0; count];
        values.iter().step_by(13).for_each(|&value| frequency[usize::from(value)] += 1);
        let mut frequent: Vec<_> = (0..count).filter(|&value| frequency[value] > 0).collect();
        frequent.sort_by_key(|&value| Reverse(frequency[value]));

        // The heaps whose value is above the wanted one, and those that lack some witness.
        let mut above = vec![0u8; lane_heaps];
        let mut unsettled = vec![0u8; lane_heaps];
        for wanted in (0..count).rev() {
            // A tile and a lane are an even number of heaps.
            let where_rare: [u8; TILE] = std::array::from_fn(|place| {
                0xff * u8::from(mask.is_rare(heaps.start + place as u64, wanted as u16))
            });
            if where_rare != [0; TILE] {
                let moved = |&value: &usize| {
                    self.0[wanted ^ value].iter().map(move |back| value * length + REACH - back)
                };
                let starts: Vec<_> = frequent.iter().flat_map(moved).take(MOST_MOVES).collect();
                for place in (0..lane_heaps).step_by(TILE) {
                    let open = std::array::from_fn(|at| above[place + at] & where_rare[at]);
                    add(&mut unsettled[place..], &strike(open, &planes[place..], &starts));
                }
            }
            add(&mut above, &planes[wanted * length + REACH..]);
        }
        let mut left = Vec::new();
        for (place, &lanes) in unsettled.iter().enumerate().filter(|(_, lanes)| **lanes != 0) {
            let set = (0..8).filter(|lane| lanes >> lane & 1 == 1);
            left.extend(set.map(|lane| heaps.start + (lane * lane_heaps + place) as u64));
        }
        left.sort_unstable();
        left
    }
}

/// The bits of `open` that are set in none of the tiles of `planes` with these `starts`.
#[inline(always)]
fn strike(mut open: [u8; TILE], planes: &[u8], starts: &[usize]) -> [u8; TILE] {
    for some in starts.chunks(16) {
        if open.iter().fold(0, |any, byte| any | byte) == 0 {
            break;
        }
        let mut given = [0; TILE];
        for &start in some {
            add(&mut given, &planes[start..][..TILE]);
        }
        open.iter_mut().zip(given).for_each(|(open, given)| *open &= !given);
    }
    open
}

#[inline(always)]
fn add(bits: &mut [u8], more: &[u8]) {
    bits.iter_mut().zip(more).for_each(|(bits, more)| *bits |= more);
}
