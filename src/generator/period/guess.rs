//! Which observed patterns may stand in for heaps that are out of reach, if the user asks for that.

use super::Period;
use super::effort::Effort;
use super::residues::{self, ResiduesClaim};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::values::Slice;
use crate::game::Game;
use crate::generator::engine::Quantity;

/// Why `pattern`, which was observed on the first `len` heaps of `game`, is no good guess. `values`
/// are the latest of them, and all if the moves are infinitely many.
pub fn objection(
    game: &Game,
    pattern: Period,
    len: u64,
    values: Slice,
    budget: &Budget,
) -> Result<Option<&'static str>> {
    // A rule may change its ways at any heap, and `n/k` looks periodic for ever longer stretches.

    let Some(largest) = game.largest_named_number() else {
        return Ok(Some("a rule may change its ways at any heap"));
    };
    if len.saturating_sub(1) / 2 < largest {
        return Ok(Some("some move has hardly been possible yet"));
    }
    let Some(set) = game.subtraction_set().filter(|set| !set.names().is_empty()) else {
        return Ok(None);
    };
    // These are the cases of "Sets without a period" in docs/proofs.md.
    let Period { preperiod, period, saltus, .. } = pattern;
    let has_losing_heap =
        values.skip(preperiod as usize).take(period).iter().any(|value| value == 0);
    if saltus > 0 || !has_losing_heap || !residues::applies(set) {
        return Ok(Some("a theorem shows that it breaks"));
    }
    let claim = ResiduesClaim { values, set, quantity: Quantity::Values, preperiod, period };
    match claim.no_long_move_meets_its_value(&mut Effort::at_last(budget, game, len)) {
        Ok(true) => Ok(None),
        Ok(false) => Ok(Some("a longer move would break it")),
        Err(Error::Limit(_) | Error::Memory { .. }) => Ok(Some("a longer move might break it")),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether it would be a guess that `len` heaps go on repeating `cycle`.
    fn is_guessed(game: &str, cycle: &[u8], saltus: u64, len: usize) -> bool {
        let pattern = Period { preperiod: 0, period: cycle.len() as u64, saltus, proof: None };
        let values: Vec<u8> = cycle.iter().copied().cycle().take(len).collect();
        let (game, budget) = (game.parse().unwrap(), Budget::new(1, 1 << 30));
        objection(&game, pattern, len as u64, Slice::U8(&values), &budget).unwrap().is_none()
    }

    #[test]
    fn no_guess_comes_before_twice_the_largest_number() {
        for game in ["sub:1,50", "allbut:50", "sub:50,primes", "sub:powers:50", "rule: n-1; n-50"] {
            let is_guessed = |len| is_guessed(game, &[0, 1, 2, 3, 4, 5], 0, len);
            assert!(!is_guessed(100) && is_guessed(101), "{game}");
        }
        assert!(!is_guessed("0.12[345]", &[0], 0, 10) && is_guessed("0.12[345]", &[0], 0, 11));
        assert!(!is_guessed("rule: n/2", &[0], 0, 1 << 20));
    }

    #[test]
    fn no_guess_contradicts_a_theorem() {
        for set in ["squares", "cubes", "triangular", "fibonacci", "factorials"] {
            assert!(!is_guessed(&format!("sub:1,{set}"), &[0, 1], 0, 999), "{set}");
        }
        assert!(is_guessed("sub:primes", &[0, 1], 0, 999));
        assert!(!is_guessed("sub:primes", &[0, 1], 1, 999));
        assert!(!is_guessed("sub:primes", &[1, 2], 0, 999));
        // Long powers of 6 leave 6 modulo 10, and 0 modulo 3.
        assert!(is_guessed("sub:powers:6", &[0, 0, 0, 0, 1, 1, 2, 2, 2, 2], 0, 999));
        assert!(!is_guessed("sub:powers:6", &[0, 1, 0, 1, 0, 1, 0, 1, 0, 2], 0, 999));
        assert!(!is_guessed("sub:powers:6", &[0, 1, 2], 0, 999));
    }
}
