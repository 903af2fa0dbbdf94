//! The probes that have been learned, and applying them all to a range of heaps.

use std::sync::Arc;

use super::super::kernel::{self, Probe, Stacked};
use super::small::SmallMove;
use super::tuning::{self, PROBE_REACH_HEAPS};
use crate::base::values::Slice;
use crate::generator::vector::{self, BitSlices, Platform};

/// The words of a cache line. Planes start at one, so that no store is split.
const LINE_WORDS: usize = 8;
/// The planes of this many values are made together.
const PLANES_PER_PASS: usize = 8;

#[derive(Clone, Default)]
pub struct Probes {
    /// Shared with earlier versions, as far as they are alike.
    by_partner: Vec<Arc<PartnerProbes>>,
    /// How many each packed rare value has been given. A search that found none counts as one.
    counts: Vec<usize>,
}

/// The probes that read the plane of one packed common value.
#[derive(Clone, Default)]
struct PartnerProbes {
    /// The shifts of each view.
    views: Vec<u64>,
    /// By rare value.
    probes: Vec<Probe>,
}

/// Working space, with a bit for each heap.
#[derive(Default)]
pub struct Planes {
    slices: BitSlices,
    partners: Vec<u64>,
    views: Vec<u64>,
    open: Vec<u64>,
}

impl Planes {
    /// What they take for a range of this many `heaps` and packed `values`, at most.
    pub fn bytes(heaps: usize, values: usize) -> usize {
        let long_planes = u16::BITS as usize + PLANES_PER_PASS + tuning::MOST_VIEWS;
        (long_planes * (PROBE_REACH_HEAPS + heaps) + values * heaps) / 8
    }
}

impl Probes {
    pub fn count(&self, rare: u16) -> usize {
        self.counts.get(usize::from(rare)).copied().unwrap_or(0)
    }

    pub fn add(&mut self, rare: u16, witnesses: &[SmallMove]) {
        *grown_to(&mut self.counts, rare) += witnesses.len().max(1);
        witnesses.iter().for_each(|&witness| self.insert(rare, witness));
    }

    fn insert(&mut self, rare: u16, witness: SmallMove) {
        let PartnerProbes { views, probes } =
            Arc::make_mut(grown_to(&mut self.by_partner, witness.partner));
        let shifts = witness.echoes << (witness.offset % 8);
        if !views.contains(&shifts) && views.len() < tuning::MOST_VIEWS {
            views.push(shifts);
        }
        let Some(view) = views.iter().position(|&view| view == shifts) else { return };
        let start = (PROBE_REACH_HEAPS / 8 - witness.offset / 8) as u16;
        let place = probes.partition_point(|probe| probe.rare <= rare);
        probes.insert(place, Probe { rare, view: view as u16, start });
    }

    /// For each of the first `rare_values`, the heaps whose rank exceeds it and that no probe hits.
    pub fn open_heaps<'a>(
        &self,
        platform: Platform,
        (packed, ranks): (Slice, Slice),
        rare_values: usize,
        planes: &'a mut Planes,
    ) -> Stacked<'a> {
        let slices = &mut planes.slices;
        let mut open = stacked(&mut planes.open, rare_values, ranks.len() / 64);
        slices.fill(platform, ranks, usize::BITS - rare_values.leading_zeros());
        (0..rare_values).for_each(|rare| slices.above(platform, rare, open.plane(rare)));

        // With a bit to spare, an absent value matches no plane. Without one it matches the last,
        // which no probe reads.
        let values = vector::present_values(platform, packed).max(self.by_partner.len());
        let bits = usize::BITS - values.max(1).next_multiple_of(PLANES_PER_PASS).leading_zeros();
        slices.fill(platform, packed, bits.min(8 * packed.width() as u32));

        let words = packed.len() / 64;
        // Each plane comes after a line, whose last word a view reads.
        let stride = LINE_WORDS + words;
        let partners = stacked(&mut planes.partners, PLANES_PER_PASS + 1, stride).words;
        let mut views = stacked(&mut planes.views, tuning::MOST_VIEWS, words);
        for (pass, lists) in self.by_partner.chunks(PLANES_PER_PASS).enumerate() {
            let planes = &mut partners[LINE_WORDS..][..PLANES_PER_PASS * stride];
            slices.equal_to(platform, pass * PLANES_PER_PASS, planes, stride);
            for (list, plane) in lists.iter().zip(partners.chunks_exact(stride)) {
                for (view, &shifts) in list.views.iter().enumerate() {
                    kernel::make_view(
                        platform,
                        &plane[LINE_WORDS - 1..],
                        shifts,
                        views.plane(view),
                    );
                }
                let needed = list.probes.partition_point(|at| usize::from(at.rare) < rare_values);
                kernel::clear_hits(platform, &list.probes[..needed], &views, &mut open);
            }
        }
        open
    }
}

fn grown_to<T: Default>(list: &mut Vec<T>, index: u16) -> &mut T {
    list.resize_with(list.len().max(usize::from(index) + 1), T::default);
    &mut list[usize::from(index)]
}

/// Room in `words` for `planes`, which hold anything.
fn stacked(words: &mut Vec<u64>, planes: usize, plane_words: usize) -> Stacked<'_> {
    let len = planes * plane_words;
    if words.len() < len + LINE_WORDS {
        *words = vec![0; len + LINE_WORDS];
    }
    let skipped = words.as_ptr().align_offset(8 * LINE_WORDS).min(LINE_WORDS);
    Stacked { words: &mut words[skipped..][..len], plane_words }
}
