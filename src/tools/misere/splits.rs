//! The products of all splits of one total.
//!
//! Once the heaps far outnumber their elements, nearly every split repeats a product. So the heaps
//! are grouped by element and parity, and the smallest groups are tried first. A group is left once
//! every product is known that it could have with itself or a later group.

use super::monoid::{Element, Elements, Monoid};

/// The smallest parts are tried plainly, which finds most products.
const FIRST_PARTS: usize = 64;
/// Up to this many, all are.
const FEW_PARTS: usize = 512;

#[derive(Default)]
pub struct Splits {
    groups: Vec<Group>,
    /// The heaps from 1 to this are in the groups.
    last_grouped: usize,
    /// The groups are put in order again once they have this heap.
    next_ordering: usize,
}

struct Group {
    element: Element,
    parity: usize,
    heaps: Vec<u32>,
    /// Its products with itself and the later groups, for an even total and for an odd one.
    possible: [Elements; 2],
}

impl Splits {
    /// The products of the splits whose smaller part is up to `largest_smaller`, which is half of
    /// `total` or, for unequal parts, just less. `elements` are those of the heaps.
    pub fn products(
        &mut self,
        monoid: &Monoid,
        elements: &[Element],
        total: usize,
        largest_smaller: usize,
    ) -> Elements {
        let is_few = largest_smaller <= FEW_PARTS;
        let mut found = monoid.no_elements();
        for part in 1..=if is_few { largest_smaller } else { FIRST_PARTS } {
            found.set(
                monoid.row(elements[part]).times[elements[total - part] as usize] as usize,
                true,
            );
        }
        if is_few {
            return found;
        }
        self.group(monoid, &elements[..total]);
        for Group { element, heaps, possible, .. } in &self.groups {
            let (times, possible) = (&monoid.row(*element).times, &possible[total % 2]);
            let words = possible.as_raw_slice().iter().zip(found.as_raw_slice());
            let mut missing: u32 =
                words.map(|(possible, found)| (possible & !found).count_ones()).sum();
            for part in heaps.iter().map(|&heap| heap as usize) {
                if missing == 0 || part >= total {
                    break;
                }
                let product = times[elements[total - part] as usize] as usize;
                if !found[product] && part.min(total - part) <= largest_smaller {
                    found.set(product, true);
                    missing -= u32::from(possible[product]);
                }
            }
        }
        found
    }

    fn group(&mut self, monoid: &Monoid, elements: &[Element]) {
        for (heap, &element) in elements.iter().enumerate().skip(self.last_grouped + 1) {
            let parity = heap % 2;
            match self
                .groups
                .iter_mut()
                .rfind(|group| (group.element, group.parity) == (element, parity))
            {
                Some(group) => group.heaps.push(heap as u32),
                None => {
                    let (heaps, possible) = (vec![heap as u32], Default::default());
                    self.groups.push(Group { element, parity, heaps, possible });
                    self.next_ordering = 0;
                }
            }
            self.last_grouped = heap;
        }
        if self.last_grouped < self.next_ordering {
            return;
        }
        self.next_ordering = self.last_grouped + self.last_grouped / 8;
        self.groups.sort_by_key(|group| group.heaps.len());
        for rank in 0..self.groups.len() {
            let Group { element, parity, .. } = self.groups[rank];
            let mut possible = [(); 2].map(|()| monoid.no_elements());
            for other in &self.groups[rank..] {
                possible[parity ^ other.parity]
                    .set(monoid.row(element).times[other.element as usize] as usize, true);
            }
            self.groups[rank].possible = possible;
        }
    }
}
