//! The forms of a file of numbers. Files of values and files of moves share them.
//!
//! A form gives its *items* in order, and their *indices* if it has them. In a file of values the
//! indices are the heaps. In a file of moves they only have to count up.

mod collector;
mod columns;
mod json;
mod list;
mod oeis;
mod pairs;
mod rows;
mod sideways;
mod titles;
mod tokens;

use super::text::{Header, Input, Line, Reading};
use crate::base::error::Result;
pub use collector::{Collector, Meaning};
pub use list::ListLayout;
use rows::RowStyle;
pub use tokens::has_thousands;

enum NumberForm {
    /// `{"from": 0, "values": [0, 1]}`
    Json,
    /// `%S A002186 0,1,2`
    Oeis,
    /// `heap,value,note`
    Table(Header),
    /// `20 1`, `G(20) = 1` or `20 | 1 4 6`
    Rows(RowStyle),
    /// `n 0 1 2` above `G(n) 0 1 0`
    Sideways,
    /// `[(0, 0), (1, 1)]`
    Pairs,
    /// `Kayles: 0, 1, 2`
    List,
}

/// What a file has shown beside its items, for its reader to judge.
#[derive(Default)]
pub struct Findings {
    /// The number of a line whose title or label holds a number.
    pub numbered_title: Option<usize>,
    /// Of a list that nothing but its layout holds together.
    pub layout: Option<ListLayout>,
    /// Whether the file is a table under a header.
    pub has_columns: bool,
}

/// Gives `items` all that `input` holds.
pub fn read(mut input: Input, reading: &Reading, items: &mut Collector) -> Result<Findings> {
    let head = input.head()?;
    let lines = head.lines();
    let mut findings = Findings::default();
    let Some((form, start)) = NumberForm::of(&lines, items.meaning, reading)? else {
        return titles::explain_lack_of_items(&lines).map(|()| findings);
    };
    findings.numbered_title = titles::find_number(&lines[..=start], items.meaning);
    findings.has_columns = matches!(form, NumberForm::Table(_));
    input.skip_to(lines[start].number)?;
    match form {
        NumberForm::Json => json::read(input, items)?,
        NumberForm::Oeis => oeis::read(input, items)?,
        NumberForm::Table(header) => columns::read(input, &header, lines[start], reading, items)?,
        NumberForm::Rows(style) => rows::read(input, style, items)?,
        NumberForm::Sideways => sideways::read(input, items)?,
        NumberForm::Pairs => pairs::read(input, items)?,
        NumberForm::List => findings.layout = list::read(input, &lines[start..], items)?,
    }
    Ok(findings)
}

impl NumberForm {
    /// The form of the file that starts with `lines`, and the place of its first line below the
    /// titles. `None` if there are only titles.
    fn of(lines: &[Line], meaning: Meaning, reading: &Reading) -> Result<Option<(Self, usize)>> {
        if json::is_object(lines) {
            return Ok(Some((Self::Json, 0)));
        }
        if lines.iter().any(|line| line.text.starts_with(oeis::FIRST_TERMS)) {
            return Ok(Some((Self::Oeis, 0)));
        }
        let body = lines.iter().take_while(|line| titles::is_title(line.text, meaning)).count();
        let is_in_brackets = lines[..body].iter().any(|line| tokens::is_open(line.text));
        let rows = if is_in_brackets { None } else { rows::find(lines, body, meaning)? };
        // A header says more than the rows do, unless they are written in another way.
        let header = columns::find_header(lines, body, meaning, reading).filter(|header| {
            rows.is_none_or(|(style, ..)| header.fits() && style.may_have(header.separator))
        });
        if let Some(header @ Header { place, .. }) = header {
            return Ok(Some((Self::Table(header), place)));
        }
        let (form, titles, start) = if let Some((style, titles, start)) = rows {
            (Self::Rows(style), titles, start)
        } else if let Some(start) = sideways::find(&lines[..body]) {
            (Self::Sideways, start, start)
        } else if let Some(start) = list::find(lines, body, meaning) {
            let has_pairs = meaning == Meaning::Values && pairs::start(&lines[start..]);
            if !has_pairs {
                list::refuse_table(lines, start, meaning)?;
            }
            (if has_pairs { Self::Pairs } else { Self::List }, start, start)
        } else {
            return Ok(None);
        };
        titles::refuse_items_in(&lines[..=titles], meaning)?;
        Ok(Some((form, start)))
    }
}
