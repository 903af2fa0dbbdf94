//! Any table of results, by the names of its columns: a sweep's file, a part of one, or a census
//! made from one.

use std::path::Path;

use super::SweepRow;
use super::reader::restored_number;
use crate::base::error::{Result, invalid};
use crate::base::show::excerpt;
use crate::files::text::{Header, Input, Splitter};
use crate::generator::period::Status;

pub struct Results {
    input: Input,
    header: Header,
    first_line: usize,
    /// The columns after a sweep's own.
    variables: Vec<String>,
}

impl Results {
    pub fn open(path: &Path) -> Result<Self> {
        let mut input = Input::open(path)?;
        let head = input.head()?;
        let lines = head.lines();
        let is_header = |names: Vec<String>| {
            ["game", "status", "period"].iter().all(|name| names.contains(&name.to_string()))
        };
        let Some(place) = lines.iter().position(|&line| is_header(Header::names_on(line))) else {
            invalid!(
                "{} is not the output of a sweep: it has no columns game, status and period",
                input.name
            )
        };
        let header = Header::over(lines[place], &lines[place + 1..]);
        let last_own =
            header.names.iter().rposition(|name| SweepRow::columns().any(|own| own == name));
        let is_whole = header.names.iter().any(|name| name == "family_id");
        let later = header.names.iter().skip(last_own.map_or(0, |place| place + 1));
        let variables = later.filter(|name| is_whole && !name.is_empty()).cloned().collect();
        Ok(Self { first_line: lines[place].number + 1, input, header, variables })
    }

    /// The names of a template's variables.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    pub fn is_variable(&self, name: &str) -> bool {
        self.variables.contains(&Header::name(name))
    }

    fn place(&self, name: &str) -> Result<usize> {
        match self.header.named(&[&Header::name(name)])[..] {
            [place] => Ok(place),
            [] => {
                let names: Vec<_> =
                    self.header.names.iter().map(|name| excerpt(name)).take(40).collect();
                invalid!(
                    "{} has no column {}; it has {}",
                    self.input.name,
                    excerpt(name),
                    names.join(", ")
                )
            }
            _ => invalid!("{} has two columns called {}", self.input.name, excerpt(name)),
        }
    }

    /// Gives `visit` each row's status, and its numbers in the columns of these `names`.
    pub fn each<const N: usize>(
        &mut self,
        names: [&str; N],
        mut visit: impl FnMut(Status, [Option<i128>; N]) -> Result<()>,
    ) -> Result<()> {
        let places = names.iter().map(|name| self.place(name)).collect::<Result<Vec<_>>>()?;
        let status = self.place("status")?;
        let mut splitter = Splitter::default();
        self.input.each_line(self.first_line, |line| {
            if line.is_blank() {
                return Ok(());
            }
            let cells = self.header.cells(&mut splitter, line)?;
            let mut numbers = [None; N];
            for (number, &place) in numbers.iter_mut().zip(&places) {
                *number = parse_number(cells[place], &self.header.names[place])?;
            }
            visit(Status::from_cell(cells[status])?, numbers)
        })
    }
}

fn parse_number(cell: &str, column: &str) -> Result<Option<i128>> {
    match restored_number(cell) {
        "" => Ok(None),
        digits => match digits
            .parse::<u64>()
            .map(i128::from)
            .or_else(|_| digits.parse::<i64>().map(i128::from))
        {
            Ok(number) => Ok(Some(number)),
            Err(_) => {
                invalid!("'{}' under {} is not a whole number", excerpt(cell), excerpt(column))
            }
        },
    }
}
