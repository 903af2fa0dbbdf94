//! The mask of a sparse space. Any mask gives true values, and a good one gives them quickly.

use crate::failure::Result;
use crate::file::{Contents, WINDOW};
use crate::game::Code;

/// The number of values that a sparse space can tell apart.
pub const VALUES: usize = 1 << 16;

/// A rare heap other than heap 0, and its value.
pub type Rare = (u64, u16);

/// A mask, with the rare heaps so far.
pub struct Space {
    pub mask: Mask,
    /// For even and for odd heaps, the common values, ascending.
    pub common: [Vec<u16>; 2],
    pub rare: Vec<Rare>,
}

impl Space {
    pub fn new(mask: Mask, rare: &[Rare]) -> Self {
        let common = |heap| (0..=u16::MAX).filter(|&value| !mask.is_rare(heap, value)).collect();
        Self { mask, common: [0, 1].map(common), rare: rare.to_vec() }
    }

    pub fn last_rare(&self) -> u64 {
        self.rare.last().map_or(0, |rare| rare.0)
    }
}

#[derive(Clone, Copy)]
pub struct Mask {
    bits: u16,
    /// Under a parity rule, the parity of every take that may split.
    parity: Option<u64>,
}

impl Mask {
    pub fn is_rare(self, heap: u64, value: u16) -> bool {
        let from_heap = self.parity.map_or(0, |parity| heap + parity);
        (u64::from((value & self.bits).count_ones()) + from_heap).is_multiple_of(2)
    }

    /// The place of a common value among the common values, from the least up. The lowest bit of
    /// the mask follows from the higher ones, so this drops it, and the rank of an xor is the xor
    /// of the ranks. That also gives a rare value a rank.
    pub fn rank(self, value: u16) -> u16 {
        let below = (self.bits & self.bits.wrapping_neg()) - 1;
        value & below | value >> 1 & !below
    }

    /// The value of this rank that is common for the heap, of which only the parity counts.
    pub fn common(self, heap: u16, rank: u16) -> u16 {
        let lowest = self.bits & self.bits.wrapping_neg();
        let value = rank & (lowest - 1) | (rank & !(lowest - 1)) << 1;
        value | (lowest * u16::from(self.is_rare(heap.into(), value)))
    }

    /// The mask with the fewest rare heaps, or nothing if the values have outgrown 16 bits.
    pub fn choose(code: &Code, file: &Contents) -> Result<Option<Self>> {
        let parity = (0..2).find(|&parity| code.takes_leaving(2).all(|take| take % 2 == parity));
        // A replay gives what the writer left out only under the writer's mask.
        if let Some([bits, parity_rule]) = file.sparse_space.filter(|_| !file.gaps().is_empty()) {
            let mask = Self { bits: bits as u16, parity: parity_rule.checked_sub(1) };
            require!(mask.bits != 0, False, "its mask tells no values apart");
            require!(
                mask.parity.is_none() || mask.parity == parity,
                False,
                "its parity rule does not suit the game"
            );
            return Ok(Some(mask));
        }

        // The window theorem allows no rare heap in the period, so there one outweighs all the
        // others.
        let window = file.claim.filter(|claim| claim.proof == WINDOW);
        let heavy_from = window.map_or(u64::MAX, |claim| claim.preperiod.max(1));
        let parity = parity.filter(|_| window.is_none_or(|claim| claim.period % 2 == 0));
        let end = file.claim.map_or(u64::MAX, |claim| claim.first_repeat().saturating_add(1));
        let mut weights = vec![[0; 2]; VALUES];
        let mut has_wide_value = false;
        file.for_each_stored(end, |heap, value| match weights.get_mut(value as usize) {
            Some(weight) => {
                weight[(heap % 2) as usize] += if heap < heavy_from { 1 } else { 1 << 48 }
            }
            None => has_wide_value = true,
        })?;
        let seen: Vec<_> = (0..VALUES).filter(|&value| weights[value] != [0; 2]).collect();
        weights.truncate(seen.last().map_or(0, |largest| largest + 1).next_power_of_two().max(2));
        let best =
            scores(&weights, None).chain(scores(&weights, parity)).min_by_key(|&(score, _)| score);
        // A wide value among few others is a false one, which the quicker engine will find.
        let outgrown = has_wide_value && seen.len() > 4096;
        Ok(best.filter(|_| !outgrown).map(|(_, mask)| mask))
    }
}

/// Each mask, with the weight that it calls rare less the weight that it calls common. This is the
/// Walsh-Hadamard transform. `weights[value]` holds the weights of that value's even and odd heaps.
fn scores(weights: &[[i128; 2]], parity: Option<u64>) -> impl Iterator<Item = (i128, Mask)> {
    let sign = |heap: u64| if (Mask { bits: 0, parity }).is_rare(heap, 0) { 1 } else { -1 };
    let mut excess: Vec<_> =
        weights.iter().map(|[even, odd]| even * sign(0) + odd * sign(1)).collect();
    for bit in (0..excess.len().ilog2()).map(|place| 1 << place) {
        for low in (0..excess.len()).filter(|index| index & bit == 0) {
            (excess[low], excess[low | bit]) =
                (excess[low] + excess[low | bit], excess[low] - excess[low | bit]);
        }
    }
    (1..excess.len()).map(move |bits| (excess[bits], Mask { bits: bits as u16, parity }))
}
