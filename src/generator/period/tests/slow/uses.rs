//! What is answered through a proved period is what the definition gives.

use crate::generator::engine::tests::{by_definition, game};
use crate::{Counting, Job, Options, PeriodSearch, Sequence, Tallying, Verification};

/// Each is proved from less than half of [`LEN`] heaps.
const PROVED: [(&str, &str); 8] = [
    ("0.3F", "saltus"),
    ("0.B8", "saltus"),
    ("0.[003]", "saltus"),
    ("0.[37]", "saltus"),
    ("sub:10,11,primes", "residues"),
    ("sub:powers:2", "residues"),
    ("0.05!", "pumping"),
    ("0.[05]", "pumping"),
];
const LEN: u64 = 400;

#[test]
fn values_statistics_and_counts_match_the_definition() {
    for (notation, proof) in PROVED {
        let game = game(notation);
        let expected = by_definition(&game, LEN);
        let mut sequence = Sequence::new(&game);
        assert_eq!(sequence.values(0..=LEN - 1).unwrap(), expected, "{notation}");
        assert_eq!(sequence.proved().and_then(|found| found.proof()), Some(proof), "{notation}");
        assert!(sequence.known() < LEN / 2, "{notation} took {} heaps", sequence.known());

        let mut histogram = vec![0; *expected.iter().max().unwrap() as usize + 1];
        expected.iter().for_each(|&value| histogram[value as usize] += 1);
        let stats = Tallying::new().run(&mut Sequence::new(&game), ..=LEN - 1).unwrap();
        assert_eq!(stats.histogram.as_ref(), Some(&histogram), "{notation}");

        let equal_pairs: u64 = histogram.iter().map(|count| count * (count + 1) / 2).sum();
        let count = Counting::new(2).run(&mut Sequence::new(&game), 0..LEN).unwrap();
        assert_eq!(count.losing, equal_pairs.to_string(), "{notation}");
    }
}

#[test]
fn statistics_of_very_many_heaps_follow_the_saltus() {
    let game = game("0.3F");
    let last_heap = 6 * 10u64.pow(17) + 5;
    let first_period = by_definition(&game, 6);
    let gain = 3 * 10u64.pow(17);
    let stats = Tallying::new().run(&mut Sequence::new(&game), ..=last_heap).unwrap();
    assert_eq!(stats.last_value, first_period[5] + gain);
    assert_eq!(stats.max_value, first_period.iter().max().unwrap() + gain);
    assert_eq!(stats.zeros, first_period.iter().filter(|&&value| value == 0).count() as u64);
}

#[test]
fn tables_and_checkpoints_keep_the_proof() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options::default();
    for (index, (notation, _)) in PROVED.into_iter().enumerate() {
        let game = game(notation);
        let found = Sequence::new(&game).period(LEN).unwrap();

        let table = folder.path().join(format!("{index}.grundy"));
        Sequence::new(&game).write_table(&table, LEN / 2).unwrap();
        Sequence::new(&game).write_table(&table, LEN - 1).unwrap();
        let mut opened = Sequence::open(&table, &options).unwrap();
        assert_eq!(opened.proved(), found, "{notation}");
        assert_eq!(opened.values(0..=LEN - 1).unwrap(), by_definition(&game, LEN), "{notation}");
        assert!(Verification::of(&table, 5, &options).unwrap().period_confirmed, "{notation}");

        let checkpoint = Some(folder.path().join(format!("{index}.state")));
        for last_heap in [5, LEN, LEN] {
            let job = Job::new().checkpoint(checkpoint.clone());
            let report =
                PeriodSearch::new().job(job).run(&mut Sequence::new(&game), ..=last_heap).unwrap();
            assert!(last_heap < LEN || report.found == found, "{notation}: {report:?}");
        }
    }
}
