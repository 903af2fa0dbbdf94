//! Codes that end in `[3]` and leave at most two heaps, such as Lasker's Nim, where the saltus is
//! a power of two. The conditions are numbered as in `docs/proofs.md`.

use super::{Period, Proof, observe};
use crate::engine::Mex;
use crate::rules::Code;
use crate::values::Slice;

pub fn applies(code: &Code) -> bool {
    code.takes_any_large_amount() && code.most_parts() <= 2 && !code.has_unequal_parts()
}

pub fn prove(values: Slice, code: &Code) -> Option<Period> {
    let found = observe(values).filter(|found| found.saltus.is_power_of_two())?;
    // A multiple of the period makes more parts small, in the sense of condition 3.
    let holds =
        |times| conditions_hold(values, code, found.preperiod.max(1), times * found.period, times * found.saltus);
    [1, 2, 4, 8].into_iter().any(holds).then(|| found.by(Proof::NimLike))
}

/// Checks the last period of `values`, which follow the pattern from `preperiod` on.
fn conditions_hold(values: Slice, code: &Code, preperiod: u64, period: u64, saltus: u64) -> bool {
    let (len, longest) = (values.len() as u64, code.prefix_len());
    if len < 2 * preperiod + 3 * period + longest {
        return false;
    }
    let value = |heap: u64| values.get(heap as usize);
    let always_reached = len - period - longest;
    let mut reached = Mex::default();
    (0..always_reached).for_each(|heap| reached.insert(value(heap)));
    let bound = reached.take();
    let Some(floor) = bound.checked_sub(saltus) else { return false };
    let covers = |options: &mut dyn Iterator<Item = u64>, until: u64| {
        let mut above_floor = Mex::default();
        options.filter_map(|option| option.checked_sub(floor)).for_each(|option| above_floor.insert(option));
        floor + above_floor.take() >= until
    };
    let early_max = values.take(preperiod + period).max();

    covers(&mut (preperiod..always_reached).map(value), bound)
        && (len - period..len).all(|heap| {
            let totals = code.prefix().filter(|(_, digit)| digit.leaves(2)).map(|(taken, _)| heap - taken);
            let splits = totals.flat_map(|total| (1..=total / 2).map(move |part| (value(part), value(total - part))));
            let could_meet = |(a, b): (u64, u64)| {
                let uncancelled = (a / saltus + b / saltus) * saltus + (a ^ b) % saltus;
                uncancelled.checked_sub(value(heap)).is_some_and(|excess| excess.is_multiple_of(2 * saltus))
            };
            let takes = (preperiod..heap).filter(|&rest| code.digit(heap - rest).leaves(1)).map(value);
            let steady_splits = splits.clone().filter(|&(small, _)| small < saltus).map(|(small, large)| small ^ large);
            value(heap) > early_max
                && !splits.clone().any(could_meet)
                && covers(&mut takes.chain(steady_splits), value(heap))
        })
}
