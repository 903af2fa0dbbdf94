//! Which observed patterns may stand in for heaps that are out of reach, if the user asks for that.

use super::Period;
use crate::game::{Game, MoveSet, Named};

/// Why `pattern`, which was observed on the first `len` heaps of `game`, is no good guess.
/// `has_losing_heap` says whether its period holds a 0.
pub fn objection(
    game: &Game,
    pattern: Period,
    len: u64,
    has_losing_heap: bool,
) -> Option<&'static str> {
    // A rule may change its ways at any heap, and `n/k` looks periodic for ever longer stretches.
    let twin = game.rule().and_then(|rule| rule.twin());
    let game = twin.as_ref().unwrap_or(game);
    let Some(largest) = game.largest_named_number() else {
        return Some("a rule may change its ways at any heap");
    };
    if len.saturating_sub(1) / 2 < largest {
        return Some("some move has hardly been possible yet");
    }
    let set = game.subtraction_set().filter(|set| !set.names().is_empty())?;
    // These are the cases of "Sets without a period" in docs/proofs.md.
    let must_break = pattern.saltus > 0 || !has_losing_heap || has_multiple_of(set, pattern.period);
    must_break.then_some("a theorem shows that it breaks")
}

/// Whether a named set has a member that `period` divides.
fn has_multiple_of(set: &MoveSet, period: u64) -> bool {
    set.names().iter().any(|&name| match name {
        Named::Primes => period == 1 || primal_check::miller_rabin(period),
        // No prime divides the period more than 63 times.
        Named::Powers(base) => {
            (0..u64::BITS).fold(1, |power, _| power * u128::from(base) % u128::from(period)) == 0
        }
        Named::Cubes
        | Named::Factorials
        | Named::Fibonacci
        | Named::Squares
        | Named::Triangular => true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_guessed(game: &str, period: u64, saltus: u64, len: u64, has_losing_heap: bool) -> bool {
        let pattern = Period { preperiod: 0, period, saltus, proof: None };
        objection(&game.parse().unwrap(), pattern, len, has_losing_heap).is_none()
    }

    #[test]
    fn no_guess_comes_before_twice_the_largest_number() {
        for game in ["sub:1,50", "allbut:50", "sub:50,primes", "sub:powers:50", "rule: n-1; n-50"] {
            assert!(
                !is_guessed(game, 6, 0, 100, true) && is_guessed(game, 6, 0, 101, true),
                "{game}"
            );
        }
        assert!(
            !is_guessed("0.12[345]", 6, 0, 10, true) && is_guessed("0.12[345]", 6, 0, 11, true)
        );
        assert!(!is_guessed("rule: n/2", 6, 0, 1 << 40, true));
    }

    #[test]
    fn no_guess_contradicts_a_theorem() {
        for set in ["squares", "cubes", "triangular", "fibonacci", "factorials"] {
            assert!(!is_guessed(&format!("sub:1..10,{set}"), 11, 0, 1 << 20, true), "{set}");
        }
        for (game, possible, impossible) in [("sub:primes", 9, 7), ("sub:powers:6", 10, 48)] {
            assert!(is_guessed(game, possible, 0, 999, true));
            assert!(!is_guessed(game, impossible, 0, 999, true));
            assert!(!is_guessed(game, possible, 1, 999, true));
            assert!(!is_guessed(game, possible, 0, 999, false));
        }
    }
}
