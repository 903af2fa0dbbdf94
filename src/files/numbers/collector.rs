//! Where a form puts its items, and holds their indices to counting up.

use super::tokens::{ListToken, tokens};
use crate::base::error::{Result, invalid};

/// What the numbers of a file are.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Values,
    Moves,
}

pub struct Collector<'a> {
    pub(super) meaning: Meaning,
    keep: &'a mut dyn FnMut(&str) -> Result<()>,
    /// `None` unless the file gives indices.
    pub first_index: Option<u64>,
    pub(super) len: u64,
    /// What has shown that values are left out after the last one.
    gap: Option<&'static str>,
}

impl<'a> Collector<'a> {
    pub fn new(meaning: Meaning, keep: &'a mut dyn FnMut(&str) -> Result<()>) -> Self {
        Self { meaning, keep, first_index: None, len: 0, gap: None }
    }

    /// Says that the next item has this index.
    #[inline]
    pub(super) fn expect(&mut self, index: u64) -> Result<()> {
        let expected = self.first_index.get_or_insert(index).saturating_add(self.len);
        if index != expected {
            let what = if self.meaning == Meaning::Values { "heap" } else { "index" };
            invalid!(
                "{what} {index} stands where {what} {expected} should; they must ascend by one"
            );
        }
        Ok(())
    }

    #[inline]
    pub(super) fn push(&mut self, item: &str) -> Result<()> {
        match (item, self.gap) {
            ("", _) => invalid!("a number is missing"),
            ("...", _) if self.meaning == Meaning::Values => self.gap = Some("an ellipsis"),
            (_, Some(gap)) => invalid!("values follow {gap}, so their heaps are unknown"),
            _ => {
                (self.keep)(item)?;
                self.len += 1;
            }
        }
        Ok(())
    }

    /// Adds the items in `text`, between which no cell may be empty.
    pub(super) fn push_row(&mut self, text: &str) -> Result<()> {
        let mut separators = 0;
        for token in tokens(text) {
            match token {
                ListToken::Separator(_) => separators += 1,
                ListToken::Word(item) if std::mem::take(&mut separators) <= 1 => self.push(item)?,
                ListToken::Word(_) => invalid!("a number is missing between two separators"),
                _ => invalid!("only numbers should follow the label of this row"),
            }
        }
        Ok(())
    }

    /// Notes a row of empty cells, which hides a value unless the rows name their heaps.
    pub(super) fn note_empty_row(&mut self) {
        if self.meaning == Meaning::Values && self.first_index.is_none() {
            self.gap = Some("an empty cell");
        }
    }
}
