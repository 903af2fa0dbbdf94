//! The file of a graph: Graphviz, a table, or a move or a position on each line.

mod board;
mod contest;
mod dot;
mod dot_tokens;
mod doubts;
mod fields;
mod lines;
mod lists;
mod names;
mod top;

use super::text::{Input, Line, Reading, regex};
use crate::base::error::{Result, invalid};
pub use board::{Board, BoardBuilder};
pub use names::Id;

/// The graph, and whether it was read by lines, which is when `reading` has a say.
pub fn read_graph(mut input: Input, reading: &Reading) -> Result<(Board, bool)> {
    let (name, budget) = (input.name.clone(), input.budget.clone());
    let mut builder = BoardBuilder::new(&budget);
    let head = input.head()?;
    let first_lines = head.lines();
    let is_by_lines = !dot::is_graphviz(&first_lines);
    if is_by_lines {
        first_lines.iter().take(top::MOST_TITLE_LINES).try_for_each(refuse_other_format)?;
        lines::read(input, &first_lines, reading, &mut builder)?;
    } else {
        input.skip_to(first_lines[0].number)?;
        dot::read(input, &mut builder)?;
    }
    let board = builder.finish()?;
    if board.names.len() == 0 && board.announced.is_none() {
        invalid!("{name} holds no position; write one move on each line, as in `a b`");
    }
    Ok((board, is_by_lines))
}

fn refuse_other_format(line: &Line) -> Result<()> {
    let formats = [
        (regex!(r"^<(\?xml|graphml|gexf)"), "GraphML or other XML"),
        (
            regex!(r"^((graph|flowchart) +(TD|TB|BT|LR|RL)\b|flowchart$|stateDiagram)|-->\|"),
            "Mermaid",
        ),
        (regex!(r"^@startuml"), "PlantUML"),
        (regex!(r"^(graph *\[|\*[Vv]ertices\b)"), "GML or Pajek"),
    ];
    let found = formats.iter().find(|(pattern, _)| pattern.is_match(line.text));
    found.map_or(Ok(()), |(_, format)| {
        Err(line.error(format!("{format} is not read; {}", fields::WAY_IN)))
    })
}
