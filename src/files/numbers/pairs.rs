//! Pairs of a heap and its value: `[(0, 0), (1, 1)]` or `{0: 0, 1: 1}`.

use super::collector::{Collector, Meaning};
use super::titles::split_label;
use super::tokens::{ListToken, tokens};
use crate::base::error::{Result, invalid};
use crate::base::number::{parse_heap, to_ascii};
use crate::files::text::{Input, Line, regex};

/// Whether `lines` start with a dictionary, or with pairs in brackets.
pub fn start(lines: &[Line]) -> bool {
    let text: String = lines.iter().take(10).map(|line| to_ascii(line.text) + " ").collect();
    regex!(r#"^(\{\s*["']?\d+["']?\s*:|[\[{(\s]+[\d.]+[,\s]+[\d.]+\s*[\]})][,\s]*[\[{(]|\[\(|\[\[\d+,\s*\d+\]\])"#)
        .is_match(split_label(&text, Meaning::Values).1)
}

pub fn read(mut input: Input, items: &mut Collector) -> Result<()> {
    let (mut depth, mut has_heap) = (0i64, false);
    input.each_line(|line| {
        let text = to_ascii(line.text);
        let is_first = depth == 0 && items.len == 0;
        for token in tokens(if is_first { split_label(&text, Meaning::Values).1 } else { &text }) {
            match (token, has_heap) {
                (ListToken::Open, false) => depth += 1,
                (ListToken::Close, false) => depth -= 1,
                (ListToken::Separator(_), _) | (ListToken::Colon, true) => {}
                (ListToken::Word(heap), false) if depth > 0 => items.expect(parse_heap(heap)?)?,
                (ListToken::Word(value), true) => items.push(value)?,
                _ => invalid!("each pair should hold a heap and its value, as in (3, 1)"),
            }
            has_heap ^= matches!(token, ListToken::Word(_));
        }
        Ok(())
    })?;
    if depth != 0 {
        return Err(input
            .last_line()
            .error("a bracket is not closed, so the file may be cut short"));
    }
    Ok(())
}
