//! An entry of the OEIS in its internal format: terms on `%S`, `%T` and `%U`, and their first index
//! on `%O`.

use super::Found;
use super::list::add_values;
use crate::base::error::{Result, invalid};
use crate::base::number::parse_heap;
use crate::files::text::Input;

const TERM_TAGS: [&str; 3] = ["%S", "%T", "%U"];

pub fn is_entry(start: &str) -> bool {
    start.lines().any(|line| line.trim_start().starts_with("%S "))
}

pub(super) fn read(mut input: Input, found: &mut Found) -> Result<()> {
    let mut tags_read = 0;
    let mut has_ended = false;
    // The prose of an entry knows neither quotes nor comments.
    while let Some(line) = input.next_verbatim_line()? {
        let Some((tag, rest)) = line.text.trim().split_once(' ') else { continue };
        let content = without_a_number(rest.trim());
        let outcome = match TERM_TAGS.iter().position(|&known| known == tag) {
            Some(place) if place == tags_read => {
                tags_read += 1;
                add_values(content, &mut has_ended, found)
            }
            Some(_) => {
                Err(line.error("the terms of one entry stand on %S, %T and %U, in that order"))?
            }
            None if tag == "%O" => read_offset(content, found),
            None => Ok(()),
        };
        outcome.map_err(|error| line.locate(error))?;
    }
    Ok(())
}

fn without_a_number(text: &str) -> &str {
    text.strip_prefix('A')
        .map_or(text, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()))
}

fn read_offset(content: &str, found: &mut Found) -> Result<()> {
    let first_heap = parse_heap(content.split(',').next().unwrap_or(content))?;
    if found.first_heap.replace(first_heap).is_some() {
        invalid!("a second entry starts here, and the file should hold one");
    }
    Ok(())
}
