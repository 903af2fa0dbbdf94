//! A line of indices above a line of items, each after a name: `n 0 1 2` and `G(n) 0 1 0`.

use super::collector::Collector;
use super::columns::INDEX_NAMES;
use super::tokens::words;
use crate::base::error::{Result, invalid};
use crate::base::number::to_ascii;
use crate::files::text::{Input, Line, is_rule, regex};

/// The name that `text` starts with, and the numbers after it.
fn named_row(text: &str) -> Option<(&str, &str)> {
    let found =
        regex!(r#"^[|"\s]*([A-Za-z][A-Za-z_()\ -]*?)"?\s*[\s,;:|=]\s*("?\d)"#).captures(text)?;
    Some((found.get(1)?.as_str(), &text[found.get(2)?.start()..]))
}

/// The first index on a line like `n 0 1 2`, and how many it has.
fn indices(text: &str) -> Option<(u64, u64)> {
    let (name, row) = named_row(text)?;
    let mut names = INDEX_NAMES.iter().chain(&["x", "i", "k"]);
    let first: u64 = words(row).next()?.parse().ok()?;
    let are_indices =
        words(row).zip(first..=u64::MAX).all(|(word, index)| word.parse() == Ok(index));
    (names.any(|known| name.eq_ignore_ascii_case(known)) && are_indices)
        .then(|| (first, words(row).count() as u64))
}

/// The place of a line of indices among `titles`. Its end may be cut off.
pub fn find(titles: &[Line]) -> Option<usize> {
    titles.iter().position(|line| {
        let text = to_ascii(line.text);
        let start = text.trim_end_matches(|c: char| c.is_ascii_digit());
        indices(&text).or(indices(start)).is_some_and(|(_, count)| count > 1)
    })
}

pub fn read(mut input: Input, items: &mut Collector) -> Result<()> {
    // How many items there are once the line of indices above has its own.
    let mut due = 0;
    input.each_line(|line| {
        let text = to_ascii(line.text);
        if line.is_blank() || is_rule(&text) {
            return Ok(());
        }
        if items.len == due {
            let Some((first, count)) = indices(&text) else {
                invalid!("this should be a line of heaps that ascend by one, like `n 0 1 2`")
            };
            due += count;
            return items.expect(first);
        }
        items.push_row(named_row(&text).map_or("", |(_, row)| row))?;
        if items.len != due {
            invalid!("this should be a name, and a number for each one on the line above");
        }
        Ok(())
    })?;
    if items.len == due { Ok(()) } else { Err(input.last_line().error("values should follow")) }
}
