//! The first heap at which two sources differ.

use std::ops::{Range, RangeBounds};

use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::setters::setters;
use crate::generator::period::Period;
use crate::generator::sequence::{Source, Wanted, heap_after};

/// A way to compare two games, tables or files of values.
///
/// ```
/// use grundy::{Comparing, Sequence};
///
/// let (mut a, mut b) = (Sequence::new(&"0.161".parse()?), Sequence::new(&"0.36".parse()?));
/// assert_eq!(Comparing::new().run(&mut a, &mut b, 0..=1000)?.heap, Some(519));
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Comparing {
    /// Compare heap n + `shift` of the first source with heap n of the second. The range and the
    /// result count the heaps of the second.
    pub shift: u64,
}

/// How two sources compare.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Whether they agree on every heap compared.
    pub equal: bool,
    /// The first heap compared.
    pub from: u64,
    /// The last heap that both have of those asked for.
    pub last_heap: u64,
    /// The first heap at which they differ.
    pub heap: Option<u64>,
    /// Their values there.
    pub values: Option<[u64; 2]>,
}

impl Comparing {
    /// Heap against heap.
    pub fn new() -> Self {
        Self::default()
    }

    setters!(shift: u64);

    /// Compares those of `heaps` that both have. Two proved periods settle any number of heaps at
    /// once.
    pub fn run(
        &self,
        a: &mut dyn Source,
        b: &mut dyn Source,
        heaps: impl RangeBounds<u64>,
    ) -> Result<Comparison> {
        a.check_heaps("a comparison").and(b.check_heaps("a comparison"))?;
        let shift = self.shift;
        let wanted = Wanted::new(heaps)?;
        let in_a = wanted.later_by(shift)?.offered_by(a);
        let in_b = wanted.offered_by(b);
        let earlier = |heap: u64| if heap == u64::MAX { heap } else { heap.saturating_sub(shift) };
        let shared = earlier(in_a.start).max(in_b.start)..earlier(in_a.end).min(in_b.end);
        if shared.end == u64::MAX {
            return Err(Error::needs(Setting::LastHeap, "two games go on for ever"));
        }
        if shared.is_empty() {
            invalid!(
                "the two have no heap in common; check the last heap, and where each file starts"
            );
        }
        heap_after((shared.end - 1).saturating_add(shift))?;
        a.budget().announce(shared.end);
        let (heap, values) = first_difference(a, b, shift, shared.clone())?.unzip();
        Ok(Comparison {
            equal: heap.is_none(),
            from: shared.start,
            last_heap: shared.end - 1,
            heap,
            values,
        })
    }
}

/// The first of `heaps` of `b` at which the sources differ, with their values.
fn first_difference(
    a: &mut dyn Source,
    b: &mut dyn Source,
    shift: u64,
    heaps: Range<u64>,
) -> Result<Option<(u64, [u64; 2])>> {
    let earlier =
        |period: Period| Period { preperiod: period.preperiod.saturating_sub(shift), ..period };
    let mut next = heaps.start;
    while next < heaps.end
        && !agree_for_good(a.settled().map(earlier), b.settled(), heaps.start..next)
    {
        let in_a = a.read(next + shift..heaps.end + shift)?;
        let in_b = b.read(next..heaps.end)?;
        if let Some(index) = in_a.differences(in_b).next() {
            return Ok(Some((next + index as u64, [in_a.get(index), in_b.get(index)])));
        }
        next += in_a.len().min(in_b.len()) as u64;
    }
    Ok(None)
}

/// Whether two periodic sequences that agree on `equal` agree for good. By Fine and Wilf's theorem,
/// applied to their steps, they do once that holds for both periods' lengths together.
fn agree_for_good(a: Option<Period>, b: Option<Period>, equal: Range<u64>) -> bool {
    a.zip(b).is_some_and(|(a, b)| {
        equal.end
            > equal
                .start
                .max(a.preperiod)
                .max(b.preperiod)
                .saturating_add(a.period)
                .saturating_add(b.period)
    })
}
