//! Who wins and how, as `solve` and `graph` print it.

use serde_json::{Value, json};

pub fn winner(first_player_wins: bool) -> &'static str {
    if first_player_wins { "first" } else { "second" }
}

fn nim_sum(values: &[u64]) -> u64 {
    values.iter().fold(0, |sum, value| sum ^ value)
}

pub fn solution_json(
    first_player_wins: bool,
    values: Option<&[u64]>,
    proved: bool,
    moves: Vec<Value>,
    more_moves: Option<bool>,
) -> Value {
    json!({
        "winner": winner(first_player_wins),
        "value": values.map(nim_sum),
        "values": values,
        "proved": proved,
        "moves": moves,
        "more_moves": more_moves,
    })
}

/// A solution in words. Without `values`, play is misère.
pub fn explanation(
    first_player_wins: bool,
    labels: Vec<String>,
    values: Option<&[u64]>,
    moves: Vec<String>,
    more_moves: Option<bool>,
) -> String {
    let verdict =
        if first_player_wins { "the first player wins" } else { "the second player wins, whatever the first does" };
    let mut lines = match values {
        None => vec![format!("In misère play, where the last move loses, {verdict}.")],
        Some(values) => {
            let terms: Vec<_> = values.iter().map(u64::to_string).collect();
            let sum = if terms.len() > 1 {
                format!("{} = {}", terms.join(" xor "), nim_sum(values))
            } else {
                nim_sum(values).to_string()
            };
            let reason =
                format!("The nim-sum is {sum}{}, so {verdict}.", if first_player_wins { ", not 0" } else { "" });
            labels
                .iter()
                .zip(values)
                .map(|(label, value)| format!("{label} has value {value}."))
                .chain([reason])
                .collect()
        }
    };
    if !moves.is_empty() {
        lines.push(
            if values.is_some() { "Winning moves, each of which makes the nim-sum 0:" } else { "Winning moves:" }
                .into(),
        );
    }
    lines.extend(moves.iter().map(|action| format!("  {action}")));
    match more_moves {
        Some(true) => lines.push("There are more; --moves K lists the first K.".into()),
        None => lines.push("The search for moves was cut short, so there may be others.".into()),
        Some(false) => {}
    }
    lines.join("\n")
}
