//! A game's moves in plain words.

use super::{Code, Digit, Game, Rules};
use crate::base::show::excerpt;

/// People write `n-1, n-3` for two moves, which is a rule too, but of another game.
const SUMS_ARE_ONE_MOVE: &str =
    "What commas or brackets join is left all together, by one move. A ; separates moves.";

impl Game {
    /// A sentence for each kind of move.
    pub(crate) fn moves_in_words(&self) -> Vec<String> {
        match self.rules() {
            Rules::Code(code) => moves_of(code),
            Rules::Subtraction(set) => {
                vec![format!("Take any number of tokens in the set {}.", listed(&set.0))]
            }
            Rules::AllBut(set) => {
                vec![format!("Take any number of tokens outside the set {}.", listed(&set.0))]
            }
            Rules::Slice(slice) => slice.whole.moves_in_words(),
            Rules::Own(rule) => {
                let from = rule.coordinates().join(", ");
                let from = if rule.dimensions == 1 { from } else { format!("({from})") };
                let moves = rule.kinds_as_text().map(|kind| format!("From {from}, leave {kind}."));
                moves.chain(rule.leaves_sums().then(|| SUMS_ARE_ONE_MOVE.into())).collect()
            }
        }
    }
}

fn listed(set: &impl ToString) -> String {
    format!("{{{}}}", excerpt(&set.to_string()).replace(',', ", "))
}

fn moves_of(code: &Code) -> Vec<String> {
    let prefix: Vec<_> = code.prefix().collect();
    // The digit before the dot stands alone, since it takes nothing.
    let runs = prefix.chunk_by(|&(taken, digit), &(_, next)| taken > 0 && digit == next);
    let listed = runs.map(|run| (amounts(run[0].0, run[run.len() - 1].0), run[0].1));
    let step = code.block().len() as u64;
    let repeated = (code.prefix_len() + 1..).zip(code.block()).map(|(first, &digit)| match step {
        1 => (format!("{first} or more tokens"), digit),
        _ => (format!("{first}, {}, {}, ... tokens", first + step, first + 2 * step), digit),
    });
    let allowed = listed.chain(repeated).filter(|(_, digit)| digit.bits() > 0);
    allowed
        .map(|(amounts, digit)| format!("Take {amounts}, and leave {}.", what_is_left(digit)))
        .collect()
}

fn amounts(first: u64, last: u64) -> String {
    match (first, last - first) {
        (0, _) => "no token".into(),
        (1, 0) => "1 token".into(),
        (_, 0) => format!("{first} tokens"),
        (_, 1) => format!("{first} or {last} tokens"),
        _ => format!("{first} to {last} tokens"),
    }
}

fn what_is_left(digit: Digit) -> String {
    let unequal = if digit.unequal() { " unequal" } else { "" };
    let ways = [
        "nothing".into(),
        "one heap".into(),
        format!("two{unequal} heaps"),
        format!("three{unequal} heaps"),
    ];
    let mut allowed: Vec<String> =
        (0..).zip(ways).filter(|&(heaps, _)| digit.leaves(heaps)).map(|way| way.1).collect();
    let last = allowed.pop().unwrap_or_default();
    if allowed.is_empty() { last } else { format!("{} or {last}", allowed.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_move_has_a_sentence() {
        for (game, expected) in [
            ("0.0", ""),
            ("0.77", "Take 1 or 2 tokens, and leave nothing, one heap or two heaps."),
            ("C!.0", "Take no token, and leave two unequal heaps or three unequal heaps."),
            ("4.4", "Take no token, and leave two heaps. Take 1 token, and leave two heaps."),
            (
                "0.02220[1]",
                "Take 2 to 4 tokens, and leave one heap. Take 6 or more tokens, and leave nothing.",
            ),
            ("0.[03]", "Take 2, 4, 6, ... tokens, and leave nothing or one heap."),
            ("sub:1,primes", "Take any number of tokens in the set {1, primes}."),
            ("allbut:2..5", "Take any number of tokens outside the set {2..5}."),
        ] {
            assert_eq!(game.parse::<Game>().unwrap().moves_in_words().join(" "), expected);
        }
    }
}
