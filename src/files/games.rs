//! Games that are read from files: a set of moves, a rule, or a list of games.

use std::path::Path;
use std::str::FromStr;

use super::moves::read_set;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, invalid};
use crate::files::text::{Header, Input, Line, Splitter, is_standard_input};
use crate::game::{Game, MoveSet, notation};
use crate::generator::period::Status;

/// `sub:@FILE` and `rule:@FILE` read that file. Parsing never waits for standard input.
impl FromStr for Game {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        notation::parse(text, &NamedFiles { may_wait: false })
    }
}

impl Game {
    /// Parses a game as a command line gives it, where `sub:@-` and `rule:@-` read the moves from
    /// standard input.
    pub(crate) fn from_argument(text: &str, _budget: &Budget) -> Result<Self> {
        notation::parse(text, &NamedFiles { may_wait: true })
    }
}

struct NamedFiles {
    /// For standard input.
    may_wait: bool,
}

impl NamedFiles {
    fn allowed<'a>(&self, path: &'a str) -> Result<&'a Path> {
        if !self.may_wait && is_standard_input(path.as_ref()) {
            invalid!("the moves cannot come from standard input here; name a file");
        }
        Ok(path.as_ref())
    }
}

impl notation::Files for NamedFiles {
    fn set(&self, path: &str) -> Result<MoveSet> {
        read_set(self.allowed(path)?)
    }

    fn text(&self, path: &str, characters: usize) -> Result<(String, String)> {
        let mut input = Input::open(self.allowed(path)?)?;
        let text = input.start_of_rest(characters)?.into();
        Ok((text, input.name))
    }
}

/// Which games of a file a sweep takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    All,
    /// Those whose values have no proved period there.
    UnprovedValues,
    /// Those whose wins and losses have none.
    UnprovedOutcomes,
}

/// A game on each line, or in a table's column named `game`. With `unproved`, the table must have a
/// column `status`, and the games that are proved there are left out.
pub fn read_games(path: &Path, keep: Keep, budget: &Budget) -> Result<Vec<Game>> {
    parse_games(Input::open(path)?.within(budget), keep != Keep::All)
}

pub fn parse_games(mut input: Input, unproved: bool) -> Result<Vec<Game>> {
    let head = input.head()?;
    let (table, first_line) = find_header(&head.lines());
    if unproved
        && !table.as_ref().is_some_and(|table| table.status.is_some() || table.holds_records())
    {
        invalid!(
            "{} does not say which games are proved: it has no column status, as a sweep's file \
             has",
            input.name
        );
    }
    let mut splitter = Splitter::default();
    let mut games = Vec::new();
    input.each_line(first_line, |line| match &table {
        _ if line.is_blank() => Ok(()),
        Some(table) => table
            .games_in(&table.header.cells(&mut splitter, line)?, unproved)
            .map(|row| games.extend(row)),
        None => line.content().trim_matches('"').parse().map(|game| games.push(game)),
    })?;
    Ok(games)
}

struct GameTable {
    header: Header,
    /// The places of the columns of games.
    games: Vec<usize>,
    status: Option<usize>,
}

impl GameTable {
    /// The columns of a table of longest periods, all of which are proved.
    const RECORD_HOLDERS: [&str; 2] = ["value_game", "outcome_game"];

    /// `None` unless it is plain which columns hold the games. A sweep's own may come before one
    /// named `x`.
    fn under(header: Header) -> Option<Self> {
        let choices =
            [(&["game"][..], 1), (&["games", "code", "x"], 1), (&Self::RECORD_HOLDERS, 2)];
        let (games, expected) = choices
            .into_iter()
            .map(|(names, count)| (header.named(names), count))
            .find(|(games, _)| !games.is_empty())?;
        let status = <[usize; 1]>::try_from(header.named(&["status"])).ok().map(|[place]| place);
        (games.len() == expected).then_some(Self { header, games, status })
    }

    fn holds_records(&self) -> bool {
        self.games.len() > 1
    }

    fn games_in(&self, cells: &[&str], unproved: bool) -> Result<Vec<Game>> {
        let is_proved = || {
            self.status.map_or(Ok(true), |place| {
                Ok::<_, Error>(Status::from_cell(cells[place])? == Status::Proved)
            })
        };
        if unproved && is_proved()? {
            return Ok(Vec::new());
        }
        let mut games =
            self.games.iter().map(|&place| cells[place].parse()).collect::<Result<Vec<Game>>>()?;
        games.dedup();
        Ok(games)
    }
}

/// The table that the games are in, if there is one, and the number of the line where they start.
fn find_header(lines: &[Line]) -> (Option<GameTable>, usize) {
    let is_title = |line: &&Line| line.content().trim_matches('"').parse::<Game>().is_err();
    let titles = lines.iter().take_while(is_title).count();
    for (place, &line) in lines[..titles].iter().enumerate() {
        let Some(table) = GameTable::under(Header::over(line, &lines[place + 1..])) else {
            continue;
        };
        let is_quoted = line.text.starts_with('"');
        // Without other columns, a set needs no quotes around its commas.
        if Header::names_on(line).len() == 1 && !(is_quoted && table.header.has_row_numbers()) {
            return (None, line.number + 1);
        }
        if table.header.separator != b' ' || is_quoted {
            return (Some(table), line.number + 1);
        }
    }
    (None, 1)
}
