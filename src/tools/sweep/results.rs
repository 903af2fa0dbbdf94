//! The numbers in any table of results, by the names of its columns.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::path::Path;

use super::row::SweepRow;
use crate::base::budget::Budget;
use crate::base::error::{Result, invalid};
use crate::base::show::excerpt;
use crate::files::results::{find_header, restored_number};
use crate::files::text::{Input, TableHeader, TableRows, column_name};
use crate::generator::period::Status;

/// The first rows of a file tell its loops from the columns that somebody has added.
const TELLING_ROWS: usize = 1 << 14;
/// More loops than this make no picture.
const MOST_LOOPS: usize = 8;

pub struct Results {
    header: TableHeader,
    table: TableRows,
    variables: Vec<String>,
}

impl Results {
    pub fn open(path: &Path, budget: &Budget) -> Result<Self> {
        let mut variables = loops_in(open_table(path, budget)?)?;
        variables.retain(|name| !super::SweepRow::QUOTIENT_COLUMNS.contains(&name.as_str()));
        let (header, table) = open_table(path, budget)?;
        Ok(Self { header, table, variables })
    }

    /// Whether [`Self::open`] would find its columns in the file.
    pub fn are_in(path: &Path, budget: &Budget) -> bool {
        open_table(path, budget).is_ok()
    }

    /// The names of a template's loops.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    pub fn is_variable(&self, name: &str) -> bool {
        self.variables.contains(&column_name(name))
    }

    /// Gives `visit` each row's status, and its numbers in the columns of these `names`.
    pub fn each<const N: usize>(
        &mut self,
        names: [&str; N],
        mut visit: impl FnMut(Status, [Option<i128>; N]) -> Result<()>,
    ) -> Result<()> {
        let places =
            names.iter().map(|name| self.header.column(name)).collect::<Result<Vec<_>>>()?;
        let status = self.header.column("status")?;
        while let Some(row) = self.table.next_row()? {
            let mut numbers = [None; N];
            let mut visit_row = || {
                for ((number, &place), name) in numbers.iter_mut().zip(&places).zip(names) {
                    *number = parse_number(row.cell(place), name)?;
                }
                visit(Status::from_cell(row.cell(status))?, numbers)
            };
            visit_row().map_err(|error| row.line.locate(error))?;
        }
        Ok(())
    }
}

fn open_table(path: &Path, budget: &Budget) -> Result<(TableHeader, TableRows)> {
    let mut input = Input::open(path, budget)?;
    match find_header(&input.head()?.lines(), &[&["game", "status", "period"]]) {
        Some(header) => header.rows(input).map(|rows| (header, rows)),
        None => invalid!(
            "{} is not the output of a sweep: it has no columns game, status and period",
            input.name
        ),
    }
}

/// The loops are the first columns after a sweep's own. Each turn of them has as many games as any
/// other, and a column that tells no more turns apart is no loop.
fn loops_in((header, mut table): (TableHeader, TableRows)) -> Result<Vec<String>> {
    let names = &header.names;
    let last_own = names.iter().rposition(|name| SweepRow::columns().any(|own| own == name));
    let Some(first) = last_own.filter(|_| header.column("family_id").is_ok()).map(|last| last + 1)
    else {
        return Ok(Vec::new());
    };
    // For the first column, the first two, and so on: the rows of each turn, by its hash.
    let mut turns = vec![HashMap::<u64, usize>::new(); MOST_LOOPS.min(names.len() - first)];
    let mut last_turns = vec![0; turns.len()];
    let hasher = hashbrown::DefaultHashBuilder::default();
    for _ in 0..TELLING_ROWS {
        let Some(row) = table.next_row()? else { break };
        let value = |place| restored_number(row.cell(place)).parse::<i64>().ok();
        let values: Vec<i64> = (first..first + turns.len()).map_while(value).collect();
        turns.truncate(values.len());
        for (last, (rows, turn)) in turns.iter_mut().zip(&mut last_turns).enumerate() {
            *turn = hasher.hash_one(&values[..=last]);
            *rows.entry(*turn).or_default() += 1;
        }
    }
    let (mut loops, mut most_turns) = (0, 1);
    for (last, (rows, last_turn)) in turns.iter().zip(last_turns).enumerate() {
        // The file may end in the middle of a turn.
        let most = rows.values().copied().max();
        let is_even = rows.iter().all(|(&turn, &count)| Some(count) == most || turn == last_turn);
        if is_even && rows.len() > most_turns {
            (loops, most_turns) = (last + 1, rows.len());
        }
    }
    Ok(names[first..first + loops].to_vec())
}

fn parse_number(cell: &str, column: &str) -> Result<Option<i128>> {
    let digits = restored_number(cell);
    let number =
        digits.parse::<u64>().map(i128::from).or_else(|_| digits.parse::<i64>().map(i128::from));
    if number.is_err() && !digits.is_empty() {
        invalid!("'{}' under {} is not a whole number", excerpt(cell), excerpt(column));
    }
    Ok(number.ok())
}
