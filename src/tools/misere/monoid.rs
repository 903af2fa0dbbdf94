//! A finite commutative monoid that some heaps generate, with its losing elements.
//!
//! Sums are written with their heaps descending, and compared lexicographically. Elements are
//! numbered in the order of their *least sums*, so the empty sum is element 0.
//!
//! No whole table is kept. A row of it is made when it is first needed, and most never are.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use bitvec::vec::BitVec;

pub type Element = u32;
/// The element of the empty sum.
pub const ONE: Element = 0;
/// A set of elements.
pub type Elements = BitVec<usize>;
/// Heaps, descending.
pub type HeapSum = Vec<usize>;

pub struct Monoid {
    pub generators: Vec<Generator>,
    /// For each element but the first, its least sum's first generator, and the element of the
    /// rest.
    least: Vec<(u32, Element)>,
    pub is_losing: Vec<bool>,
    rows: Vec<OnceLock<Box<Row>>>,
    /// Of the rows that have been made.
    row_bytes: AtomicU64,
}

/// A heap whose element is no product of those of smaller heaps.
pub struct Generator {
    pub heap: usize,
    /// Its product with each element.
    pub times: Vec<Element>,
}

/// The products of one element.
pub struct Row {
    pub times: Vec<Element>,
    /// The contexts in which it loses.
    pub losing: Elements,
    /// The elements by their products, and where those of each product start.
    cofactors: OnceLock<(Vec<Element>, Vec<u32>)>,
}

impl Monoid {
    pub fn new(
        generators: Vec<Generator>,
        least: Vec<(u32, Element)>,
        is_losing: Vec<bool>,
    ) -> Self {
        let rows = least.iter().map(|_| OnceLock::new()).collect();
        Self { generators, least, is_losing, rows, row_bytes: AtomicU64::new(0) }
    }

    /// That of no heaps. A player without a move has won.
    pub fn trivial() -> Self {
        Self::new(Vec::new(), vec![(0, ONE)], vec![false])
    }

    pub fn order(&self) -> usize {
        self.least.len()
    }

    pub fn count_losing(&self) -> usize {
        self.is_losing.iter().filter(|&&is_losing| is_losing).count()
    }

    pub fn bytes(&self) -> u64 {
        (self.order() * (32 + 4 * self.generators.len())) as u64
            + self.row_bytes.load(Ordering::Relaxed)
    }

    pub fn no_elements(&self) -> Elements {
        BitVec::repeat(false, self.order())
    }

    /// The places of the generators in an element's least sum, descending.
    pub fn factors(&self, element: Element) -> impl Iterator<Item = usize> {
        let rests = std::iter::successors(Some(element), |&rest| Some(self.least[rest as usize].1));
        rests.take_while(|&rest| rest != ONE).map(|rest| self.least[rest as usize].0 as usize)
    }

    pub fn least_sum(&self, element: Element) -> impl Iterator<Item = usize> {
        self.factors(element).map(|place| self.generators[place].heap)
    }

    #[inline]
    pub fn times(&self, a: Element, b: Element) -> Element {
        match self.rows[b as usize].get() {
            Some(row) => row.times[a as usize],
            None => self.factors(b).fold(a, |a, place| self.generators[place].times[a as usize]),
        }
    }

    #[inline]
    pub fn row(&self, element: Element) -> &Row {
        self.rows[element as usize].get_or_init(|| {
            let mut times = Vec::with_capacity(self.order());
            times.push(element);
            for &(place, rest) in &self.least[1..] {
                times.push(self.generators[place as usize].times[times[rest as usize] as usize]);
            }
            let word = |products: &[Element]| {
                let bits = products.iter().map(|&product| self.is_losing[product as usize]);
                bits.rfold(0, |word, bit| word << 1 | usize::from(bit))
            };
            let mut losing =
                BitVec::from_vec(times.chunks(usize::BITS as usize).map(word).collect());
            losing.truncate(self.order());
            self.row_bytes.fetch_add(128 + 33 * self.order() as u64 / 8, Ordering::Relaxed);
            Box::new(Row { times, losing, cofactors: OnceLock::new() })
        })
    }

    /// The elements that `factor` takes to `product`.
    #[inline]
    pub fn cofactors(&self, factor: Element, product: Element) -> &[Element] {
        let row = self.row(factor);
        let (sorted, starts) = row.cofactors.get_or_init(|| {
            let mut starts = vec![0; self.order() + 1];
            row.times.iter().for_each(|&product| starts[product as usize] += 1);
            (1..starts.len()).for_each(|product| starts[product] += starts[product - 1]);
            let mut sorted = vec![ONE; self.order()];
            for (element, &product) in row.times.iter().enumerate().rev() {
                starts[product as usize] -= 1;
                sorted[starts[product as usize] as usize] = element as Element;
            }
            self.row_bytes.fetch_add(8 * self.order() as u64, Ordering::Relaxed);
            (sorted, starts)
        });
        &sorted[starts[product as usize] as usize..starts[product as usize + 1] as usize]
    }

    /// The least i and p for which the powers i + p and i of `element` are equal.
    pub fn index_and_period(&self, element: Element) -> (usize, usize) {
        let mut powers = vec![ONE];
        loop {
            let next = self.times(powers[powers.len() - 1], element);
            if let Some(index) = powers.iter().position(|&power| power == next) {
                return (index, powers.len() - index);
            }
            powers.push(next);
        }
    }
}

/// The least element that is in both sets.
pub fn first_shared(a: &Elements, b: &Elements) -> Option<Element> {
    let mut words = a.as_raw_slice().iter().zip(b.as_raw_slice()).map(|(a, b)| a & b).enumerate();
    let (place, word) = words.find(|&(_, word)| word != 0)?;
    Some(place as u32 * usize::BITS + word.trailing_zeros())
}

/// Adds `more` to `set`, a word at a time.
pub fn unite(set: &mut Elements, more: &Elements) {
    set.as_raw_mut_slice().iter_mut().zip(more.as_raw_slice()).for_each(|(own, more)| *own |= more);
}
