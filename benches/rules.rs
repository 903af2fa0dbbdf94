//! Each method for rules, on the documented games that keep it, beside the next best.
//!
//! `docs/methods.md` has the ratios, and `generator/engine/rule/tuning.rs` the constants that come
//! from here.

use grundy::Game;
use grundy::internals::{Method, Trial};

fn main() {
    divan::main();
}

const GCD: &str = "rule: n-k for k in 1..n if gcd(n, k) == 1";
const SQUARES: &str = "rule: n-k*k for k in 1..isqrt(n)";
const HALVING: &str = "rule: n-1; n/2, n/2, n/2 if n % 2 == 0";
const DIGITS: &str = "rule: n-d for d in digits(n) if d > 0";
const TWO_PARTS: &str = "rule: n-2*b, n-b for b in 1..n/2";
const RULER: &str = "rule: [n-i for i in 1..k] for k in 0..n-1";
const KNIGHT: &str = "rule(a, b): (a-2, b-1); (a-1, b-2)";
const CUTTING: &str =
    "rule(w, h): (x, h), (w-x, h) for x in 2..w/2; (w, y), (w, h-y) for y in 2..h/2";
const WYTHOFF: &str =
    "rule(a, b): (a-k, b) for k in 1..a; (a, b-k) for k in 1..b; (a-k, b-k) for k in 1..min(a, b)";

/// What a benchmark does about the method that it is named for.
#[derive(Clone, Copy, Debug)]
enum Switch {
    Forced,
    Off,
}

const SWITCH: [Switch; 2] = [Switch::Forced, Switch::Off];

fn run(trial: Trial, method: Method, switch: Switch, rule: &str, last: u64) -> u64 {
    let trial = match switch {
        Switch::Forced => trial.forcing(method),
        Switch::Off => trial.without(method),
    };
    let game: Game = rule.parse().unwrap();
    match game.dimensions() {
        1 => trial.run(&game, last + 1),
        _ => trial.run_lattice(&game, last),
    }
}

/// A group with a benchmark for each game, which runs up to the last heap or coordinate given.
macro_rules! compare {
    ($group:ident, $method:ident, $trial:expr, $($name:ident: $rule:ident to $last:expr),+) => {
        #[divan::bench_group(sample_count = 3)]
        mod $group {
            use super::*;
            $(
                #[divan::bench(args = SWITCH)]
                fn $name(switch: Switch) -> u64 {
                    run($trial, Method::$method, switch, $rule, $last)
                }
            )+
        }
    };
}

compare!(
    batches, Batches, Trial::default(),
    gcd: GCD to 2000,
    squares: SQUARES to 30_000,
    halving: HALVING to 1_000_000,
    digits: DIGITS to 500_000,
    knight: KNIGHT to 1000
);
compare!(progressions, Progressions, Trial::default(), two_parts: TWO_PARTS to 30_000);
compare!(lines, Lines, Trial::default(), wythoff: WYTHOFF to 700);
compare!(running_xors, RunningXors, Trial::default(), ruler: RULER to 400);
compare!(early_pass, EarlyPass, Trial::default().threads(2), two_parts: TWO_PARTS to 100_000);

// Where single positions overtake batches. The mean loop has a quarter as many turns as the last
// heap or coordinate.
compare!(
    crossover, Batches, Trial::default(),
    cutting_250: CUTTING to 250,
    cutting_500: CUTTING to 500,
    cutting_750: CUTTING to 750,
    two_parts_250: TWO_PARTS to 250,
    two_parts_1000: TWO_PARTS to 1000
);

/// A rule whose second coordinate grows, beside the loop that one would write for it.
#[divan::bench_group(sample_count = 3)]
mod fibonacci_nim {
    use super::*;

    const LAST: usize = 1000;

    #[divan::bench]
    fn rule() -> u64 {
        Trial::default().run_lattice(&"fibonacci-nim".parse().unwrap(), LAST as u64)
    }

    /// It knows that an r above n acts as n does, which the engine does not.
    #[divan::bench]
    fn plain_loop() -> u8 {
        let mut values = vec![[0u8; LAST + 1]; LAST + 1];
        for (n, r) in (0..=LAST).flat_map(|n| (0..=LAST).map(move |r| (n, r))) {
            let mut is_option = [false; 256];
            for k in 1..=n.min(r) {
                is_option[usize::from(values[n - k][LAST.min(2 * k)])] = true;
            }
            values[n][r] = is_option.iter().take_while(|&&is| is).count() as u8;
        }
        values[LAST][LAST]
    }
}
