//! An entry of the OEIS in its internal format: terms on `%S`, `%T` and `%U`, and their first index
//! on `%O`.

use super::collector::Collector;
use crate::base::error::{Result, invalid};
use crate::base::number::parse_heap;
use crate::files::text::Input;

pub const FIRST_TERMS: &str = "%S ";
const TERM_TAGS: [&str; 3] = ["%S", "%T", "%U"];

pub fn read(mut input: Input, items: &mut Collector) -> Result<()> {
    let mut tags_read = 0;
    input.each_line(|line| {
        let Some((tag, rest)) = line.text.split_once(' ') else { return Ok(()) };
        let after_number =
            rest.trim_start().strip_prefix('A').and_then(|rest| rest.split_once(' '));
        let content = after_number.map_or(rest, |(_, content)| content);
        match TERM_TAGS.iter().position(|&known| known == tag) {
            Some(place) if place == tags_read => {
                tags_read += 1;
                items.push_row(content)
            }
            Some(_) => invalid!("the terms of one entry stand on %S, %T and %U, in that order"),
            None if tag != "%O" => Ok(()),
            None => {
                let offset = parse_heap(content.split(',').next().unwrap_or(content))?;
                match items.first_index.replace(offset) {
                    Some(_) => invalid!("a second entry starts here, and the file should hold one"),
                    None => Ok(()),
                }
            }
        }
    })
}
