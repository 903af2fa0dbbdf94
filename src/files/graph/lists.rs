//! Many lists of numbers in one array.

/// Items are put in order this many at a time, which the cache holds.
const BLOCK: usize = 1 << 16;

/// Lists of numbers, one for each index, in one array.
#[derive(Default)]
pub struct Lists {
    pub ends: Vec<u32>,
    pub items: Vec<u32>,
}

impl Lists {
    /// Groups `items` by their `indices`, which are below `len`, keeping their order. It makes no
    /// copy of either.
    pub fn grouped(len: usize, mut indices: Vec<u32>, mut items: Vec<u32>) -> Self {
        let mut ends = vec![0; len];
        indices.iter().for_each(|&index| ends[index as usize] += 1);
        let is_grouped = indices.is_sorted();
        let mut total = 0;
        for end in &mut ends {
            let start = total;
            total += *end;
            *end = if is_grouped { total } else { start };
        }
        if !is_grouped {
            // Each index becomes its item's place, which moves each list's start on to its end.
            for index in &mut indices {
                let next = &mut ends[*index as usize];
                *index = *next;
                *next += 1;
            }
            move_to_places(&mut items, &mut indices);
        }
        Self { ends, items }
    }

    #[inline]
    pub fn get(&self, index: u32) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.items[start as usize..self.ends[index as usize] as usize]
    }
}

/// Moves each item to its place. Following the cycles would wait for memory at every step, so each
/// item is first swapped into its block.
fn move_to_places(items: &mut [u32], places: &mut [u32]) {
    let mut unfilled: Vec<usize> = (0..items.len()).step_by(BLOCK).collect();
    let mut ordered = vec![0; BLOCK.min(items.len())];
    for block in 0..unfilled.len() {
        let range = block * BLOCK..items.len().min((block + 1) * BLOCK);
        for at in unfilled[block]..range.end {
            while places[at] as usize >= range.end {
                let free = &mut unfilled[places[at] as usize / BLOCK];
                items.swap(at, *free);
                places.swap(at, *free);
                *free += 1;
            }
        }
        range.clone().for_each(|at| ordered[places[at] as usize - range.start] = items[at]);
        items[range.clone()].copy_from_slice(&ordered[..range.len()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouping_keeps_the_order_of_each_list() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in [0, 1, 100, BLOCK, 3 * BLOCK + 5] {
            let indices: Vec<u32> = (0..len).map(|_| rng.u32(..1000)).collect();
            let mut expected = vec![Vec::new(); 1001];
            (0..).zip(&indices).for_each(|(item, &index)| expected[index as usize].push(item));
            let lists = Lists::grouped(expected.len(), indices, (0..len as u32).collect());
            assert!((0..).zip(&expected).all(|(index, list)| lists.get(index) == list), "{len}");
        }
    }
}
