//! Misère quotients on one thread. `docs/performance.md` has the times beside MisereSolver's.

use grundy::{Game, Options, QuotientSearch};

fn main() {
    divan::main();
}

/// With the last heap, and the order that the quotient then has.
const QUOTIENTS: [(&str, u64, u64); 4] =
    [("0.644", 10_000, 172), ("0.07", 33, 638), ("0.007", 43, 864), ("0.64", 14, 2248)];

#[divan::bench(args = QUOTIENTS.map(|(game, ..)| game), sample_count = 5)]
fn quotient(notation: &str) {
    let (_, last_heap, order) = QUOTIENTS.into_iter().find(|one| one.0 == notation).unwrap();
    let game: Game = notation.parse().unwrap();
    let options = Options::new().threads(1);
    let found = QuotientSearch::new().run(&game, ..=last_heap, &options).unwrap();
    assert_eq!(found.order, order);
}
