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
mod table;

use super::text::{Input, Reading, regex};
use crate::base::error::{Result, invalid};
pub use board::{Board, BoardBuilder};
use doubts::Mentions;
pub use names::Id;

/// A title, a header and the sign of another format stand within this many lines of the top.
const TOP_LINES: usize = 10;

/// The graph, and whether it was read by lines, which is when `reading` has a say.
pub fn read_graph(mut input: Input, reading: &Reading) -> Result<(Board, bool)> {
    let (name, budget) = (input.name.clone(), input.budget.clone());
    let mut builder = BoardBuilder::new(&budget);
    let head = input.head()?;
    let head = head.lines();
    let Some(&first) = head.first() else {
        invalid!("{name} holds no position; write one move on each line, as in `a b`")
    };
    let is_by_lines = !dot::is_graphviz(&head);
    if is_by_lines {
        let formats = [
            (regex!(r"^<(\?xml|graphml|gexf)"), "GraphML or other XML"),
            (regex!(r"^(graph|flowchart) +(TD|TB|BT|LR|RL)\b|^stateDiagram|-->\|"), "Mermaid"),
            (regex!(r"^@startuml"), "PlantUML"),
            (regex!(r"^(graph *\[|\*[Vv]ertices\b)"), "GML or Pajek"),
        ];
        for line in head.iter().take(TOP_LINES) {
            if let Some((_, format)) = formats.iter().find(|(sign, _)| sign.is_match(line.text)) {
                return Err(line.error(format!("{format} is not read; {}", fields::WAY_IN)));
            }
        }
        let mut mentions = Mentions::new(&mut builder);
        let titles = match table::find_header(&head, TOP_LINES, reading) {
            Some((header, columns)) => {
                table::read(input, &header, columns, &mut mentions).map(|()| header.place)?
            }
            None => lines::read(input, &head, TOP_LINES, reading, &mut mentions)?,
        };
        mentions.check(first, &head[..titles])?;
    } else {
        input.skip_to(first.number)?;
        dot::read(input, &mut builder)?;
    }
    let board = builder.finish()?;
    if board.names.len() == 0 && board.announced.is_none() {
        return Err(first.error("no position follows; write one move on each line, as in `a b`"));
    }
    Ok((board, is_by_lines))
}
