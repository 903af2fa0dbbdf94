//! Noticing a recurrence in a stream. Only values are looked at, so these are random ones.

use fastrand::Rng;

use super::continued;
use crate::base::values::Slice;
use crate::generator::engine::tests::{game, setup};
use crate::generator::engine::{Computation, Quantity};
use crate::generator::period::fingerprints::Fingerprints;
use crate::generator::vector::Platform;

/// In short streams, the heaps between two probes.
const STRIDE: u64 = 1024;
const PIECE: usize = 300;

fn random_values(len: usize) -> Vec<u64> {
    let mut rng = Rng::with_seed(1);
    (0..len).map(|_| rng.u64(..4)).collect()
}

/// Streams `values` through a short history, and lists each shift found with the number of heaps by
/// then.
fn leads_in(notation: &str, values: &[u64]) -> Vec<(u64, u64)> {
    let mut computation =
        Computation::new(&game(notation), Quantity::Values, &setup(Platform::portable(), 1, 512));
    let mut fingerprints = Fingerprints::default();
    let mut leads = Vec::new();
    for piece in values.chunks(PIECE) {
        computation.adopt(Slice::U64(piece)).unwrap();
        leads.extend(fingerprints.watch(&computation).map(|shift| (shift, computation.len())));
        assert_eq!(fingerprints.is_watching(), !computation.history.landmarks().is_empty());
    }
    leads
}

#[test]
fn a_period_longer_than_the_tail_is_noticed_when_a_landmark_first_comes_round() {
    let first_landmark_end = 2400;
    for period in [2500, 3001, 3700] {
        let deadline = (first_landmark_end + period + PIECE) as u64;
        let values = continued(&random_values(period), period, 0, (deadline + STRIDE) as usize);
        let leads = leads_in("sub:1,3", &values);
        assert!(
            leads.iter().all(|&(shift, _)| shift == period as u64),
            "period {period}: {leads:?}"
        );
        assert!(
            leads.first().is_some_and(|&(_, len)| len <= deadline),
            "period {period}: {leads:?}"
        );
    }
}

#[test]
fn a_late_period_is_noticed_from_a_late_landmark() {
    let values = continued(&random_values(9000), 2000, 0, 12_000);
    assert_eq!(leads_in("sub:1,3", &values).first().map(|&(shift, _)| shift), Some(2000));
}

#[test]
fn values_without_a_period_give_no_lead() {
    assert_eq!(leads_in("sub:1,3", &random_values(6000)), []);
}

#[test]
fn endless_rules_are_not_watched() {
    assert_eq!(leads_in("sub:squares", &[0; 4000]), []);
}
