//! In a misère quotient, the products of all splits of a total in two.
//!
//! Heaps are grouped by element and parity. Of the two parts of a split, one is in a group that
//! comes no later than the other's. So each group is tried against itself and the later ones, and
//! only until all that it could give with them is known.

use std::collections::{BTreeMap, BTreeSet};

pub type Element = u16;

pub struct Splits<'a> {
    table: &'a [Vec<Element>],
    /// Of each heap from 0.
    elements: &'a [usize],
    /// The smallest first, which saves most.
    groups: Vec<Group<'a>>,
    /// By the total, and whether the parts must differ.
    found: BTreeMap<(usize, bool), Vec<bool>>,
}

struct Group<'a> {
    /// The products of its element.
    times: &'a [Element],
    heaps: Vec<usize>,
    /// What it could give, for an even total and for an odd one.
    possible: [Vec<Element>; 2],
}

impl<'a> Splits<'a> {
    pub fn new(table: &'a [Vec<Element>], elements: &'a [usize]) -> Self {
        let mut by_kind = BTreeMap::<_, Vec<usize>>::new();
        (1..elements.len())
            .for_each(|heap| by_kind.entry((elements[heap], heap % 2)).or_default().push(heap));
        let mut kinds = Vec::from_iter(by_kind);
        kinds.sort_by_key(|(_, heaps)| heaps.len());
        let group = |rank: usize| {
            let ((x, parity), heaps) = kinds[rank].clone();
            let possible = [0, 1].map(|of_total| {
                let partners =
                    kinds[rank..].iter().filter(|((_, other), _)| parity ^ other == of_total);
                Vec::from_iter(BTreeSet::from_iter(partners.map(|((y, _), _)| table[x][*y])))
            });
            Group { times: &table[x], heaps, possible }
        };
        Self {
            table,
            elements,
            groups: (0..kinds.len()).map(group).collect(),
            found: BTreeMap::new(),
        }
    }

    /// Whether each element is one.
    pub fn products(&mut self, total: usize, unequal: bool) -> &[bool] {
        self.found.entry((total, unequal)).or_insert_with(|| {
            let mut is_product = vec![false; self.table.len()];
            for Group { times, heaps, possible } in &self.groups {
                let mut wanted = &possible[total % 2][..];
                for &part in heaps.iter().take_while(|&&part| part < total) {
                    if !unequal || 2 * part != total {
                        is_product[usize::from(times[self.elements[total - part]])] = true;
                    }
                    // For a few heaps, looking would cost more than it saves.
                    while heaps.len() > wanted.len()
                        && let [first, rest @ ..] = wanted
                        && is_product[usize::from(*first)]
                    {
                        wanted = rest;
                    }
                    if wanted.is_empty() {
                        break;
                    }
                }
            }
            is_product
        })
    }

    pub fn forget_below(&mut self, total: usize) {
        self.found.retain(|&(other, _), _| other >= total);
    }
}
