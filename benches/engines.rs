//! Each engine on documented games, and beside it the same run with a method forced or turned off.
//! Rules have their own file.
//!
//! `docs/methods.md` has the ratios that keep each method, and each engine's `tuning.rs` names the
//! benchmark for a constant. An item is a heap.

use divan::Bencher;
use divan::counter::ItemsCount;
use grundy::Game;
use grundy::internals::Method::*;
use grundy::internals::{Method, Trial};

use Switch::*;

fn main() {
    divan::main();
}

/// What a benchmark does about the engine's choice of method.
#[derive(Clone, Copy, Debug)]
enum Switch {
    Chosen,
    Without(Method),
    Forcing(Method),
}

fn time(bencher: Bencher, trial: Trial, switch: Switch, notation: &str, heaps: u64) {
    let trial = match switch {
        Chosen => trial,
        Without(method) => trial.without(method),
        Forcing(method) => trial.forcing(method),
    };
    let game: Game = notation.parse().unwrap();
    bencher.counter(ItemsCount::new(heaps)).bench_local(|| trial.run(&game, heaps));
}

fn one_thread() -> Trial {
    Trial::default()
}

fn two_threads() -> Trial {
    Trial::default().threads(2)
}

fn outcomes() -> Trial {
    Trial::default().outcomes()
}

/// A benchmark for each line: its name, how it runs, the game, the heaps, and the rivals of the
/// methods that the engine chooses.
macro_rules! benchmarks {
    ($($name:ident: $trial:ident, $game:literal, $heaps:literal $(, $rival:expr)*;)+) => {
        use super::*;
        $(
            #[divan::bench(args = [Chosen $(, $rival)*], sample_count = 3, sample_size = 1)]
            fn $name(bencher: Bencher, switch: Switch) {
                time(bencher, $trial(), switch, $game, $heaps);
            }
        )+
    };
}

mod subtraction {
    benchmarks! {
        fibonacci: one_thread, "sub:fibonacci", 10_000_000, Without(Taps);
        cubes: one_thread, "sub:cubes", 4_000_000, Without(Taps);
        squares: one_thread, "sub:squares", 2_000_000, Without(Products);
        squares_on_two_threads: two_threads, "sub:squares", 2_000_000, Without(Products);
        triangular: two_threads, "sub:triangular", 4_000_000, Without(Products);
        primes: one_thread, "sub:primes", 1_000_000, Without(Sieve), Without(ResidueClasses);
        primes_on_two_threads: two_threads, "sub:primes", 8_000_000;
        first_heaps: one_thread, "sub:2,3,5,8,13,17,19", 2000, Without(FewMoves);
        wide_range: one_thread, "sub:1..3000,squares", 100_000,
            Without(MarkedMoves), Forcing(Products), Forcing(Sieve);
        outcomes_of_few_moves: outcomes, "sub:2,5,7", 20_000_000, Forcing(Sieve);
        outcomes_of_squares: outcomes, "sub:squares", 20_000_000, Without(Sieve), Forcing(Sieve);
    }
}

// The names say how many rare heaps a game has, or what else sets it apart.
mod sparse {
    benchmarks! {
        few: one_thread, "0.106", 10_000_000, Without(ByteTaps);
        few_on_two_threads: two_threads, "0.106", 20_000_000;
        near_taps: one_thread, "4.4444", 2_000_000;
        some: one_thread, "0.161", 1_000_000, Without(Sparse), Forcing(ByteTaps);
        many: one_thread, "0.6", 500_000, Forcing(ByteTaps);
        wide: one_thread, "4.3244", 400_000, Without(Sparse);
    }
}

mod dense {
    benchmarks! {
        quadratic: one_thread, "0.004", 100_000, Without(Screen);
        on_two_threads: two_threads, "0.004", 131_072;
        many_missing: one_thread, "0.006", 131_072;
        late_sparse: one_thread, "0.007", 131_072, Without(Screen);
    }
}

mod general {
    benchmarks! {
        three_way: one_thread, "0.F6", 20_000;
        on_two_threads: two_threads, "0.F6", 20_000;
        many_gaps: one_thread, "0.01D", 50_000, Without(FirstGaps);
        repeating: one_thread, "0.[37]", 30_000, Without(ClosedBands);
        repeating_without_splits: one_thread, "0.[033]", 200_000;
    }
}

/// The whole search, in a stream and in stored values: by `window`, `guy-smith` and `saltus`.
#[divan::bench(args = ["0.354", "0.16", "0.33431[3]"], sample_count = 3, sample_size = 1)]
fn period(notation: &str) -> grundy::Period {
    let found = grundy::Sequence::new(&notation.parse().unwrap()).period(20_000_000);
    found.unwrap().expect("these games have a period")
}
