//! Who wins and how, in the words of `solve` and `graph`.

use grundy::{Move, Solution};

/// `label` names the part at a place in the sum, and `describe` a move.
pub fn explanation<P>(
    solution: &Solution<P>,
    label: impl Fn(usize) -> String,
    describe: impl Fn(&Move<P>) -> String,
) -> String {
    let values = solution.values.iter().flatten().enumerate();
    let mut lines: Vec<_> =
        values.map(|(index, value)| format!("{} has value {value}.", label(index))).collect();
    lines.push(verdict(solution));
    if !solution.moves.is_empty() {
        let aim =
            if solution.values.is_some() { ", each of which makes the nim-sum 0" } else { "" };
        lines.push(format!("Winning moves{aim}:"));
    }
    lines.extend(solution.moves.iter().map(|found| format!("  {}", describe(found))));
    match solution.more_moves {
        Some(true) => lines.push("There are more; --moves K lists the first K.".into()),
        None => lines.push("The search for moves was cut short, so there may be others.".into()),
        Some(false) => {}
    }
    lines.join("\n")
}

fn verdict<P>(solution: &Solution<P>) -> String {
    let winner = match solution.first_player_wins {
        true => "the first player wins",
        false => "the second player wins, whatever the first does",
    };
    let Some((values, nim_sum)) = solution.values.as_ref().zip(solution.value()) else {
        return format!("In misère play, where the last move loses, {winner}.");
    };
    let terms: Vec<_> = values.iter().map(u64::to_string).collect();
    let sum = if terms.len() > 1 {
        format!("{} = {nim_sum}", terms.join(" xor "))
    } else {
        nim_sum.to_string()
    };
    format!(
        "The nim-sum is {sum}{}, so {winner}.",
        if solution.first_player_wins { ", not 0" } else { "" }
    )
}
