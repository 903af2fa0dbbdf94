//! The file of `sub:@FILE`: a set of moves.

use super::numbers::{self, Collector, ListLayout, Meaning};
use super::text::{Input, Reading};
use crate::base::error::{Error, Result, invalid};
use crate::base::number::to_ascii;
use crate::game::notation::Items;
use crate::game::{MoveSet, Run};

pub fn read_moves(input: Input) -> Result<MoveSet> {
    let (name, budget) = (input.name.clone(), input.budget.clone());
    let mut set = Items::default();
    let (mut read, mut starts_with_name, mut has_hyphens) = (0, false, false);
    let mut keep = |item: &str| {
        starts_with_name |= read == 0 && item.starts_with(char::is_alphabetic);
        has_hyphens |= item.contains('-') && !item.contains('^');
        read += 1;
        budget.check_scratch(read * size_of::<Run>() as u64, "the moves read so far")?;
        set.add(&to_ascii(item).to_lowercase())
    };
    let mut items = Collector::new(Meaning::Moves, &mut keep);
    let findings = numbers::read(input, &Reading::default(), &mut items)?;
    if let Some(layout) = findings.layout
        && let Some(&(line, width)) = layout.top.first()
    {
        if starts_with_name && width == 1 && !set.numbers().is_empty() {
            invalid!(
                "{name}, line {line}: this may be a title, or add a set; start a title with #, or \
                 put a set's name last"
            );
        }
        if may_hold_more_than_moves(&layout, set.numbers(), has_hyphens) {
            invalid!(
                "{name}, line {line}: these may all be moves, or some may count or number the \
                 others; keep only the moves, and put them in brackets"
            );
        }
    }
    set.finish().map_err(|problem| Error::Invalid(format!("{name}: {problem}")))
}

/// Whether a list of these `runs`, in the order of the file, may be a contest's input or a table.
fn may_hold_more_than_moves(layout: &ListLayout, runs: &[Run], has_hyphens: bool) -> bool {
    let ascend = |runs: &[Run]| runs.is_sorted_by(|a, b| a.last < b.first);
    // Whether one of the first `top` numbers is that of the others.
    let has_count = |top: usize| {
        runs.len() > top + 1 && runs[..top].contains(&Run::single((runs.len() - top) as u64))
    };
    match layout.top[..] {
        [(_, width), ..] if ascend(runs) => layout.is_top_short() && has_count(width),
        [_] => has_count(1),
        // The lines `1 - 2` and `2 - 5` may be ranges, or an index and a move each.
        _ if !layout.is_column || has_hyphens => true,
        _ => layout.is_top_set_off() || has_count(1) || has_count(2) && ascend(&runs[2..]),
    }
}
