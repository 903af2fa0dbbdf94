//! Games that are read from files: a set of moves, a rule, or a list of games.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use super::moves::read_moves;
use super::results::{find_header, restored_number};
use super::text::{Input, TableHeader, TableRow, is_standard_input, regex};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, invalid};
use crate::base::show::excerpt;
use crate::game::rule::Rule;
use crate::game::{Game, MoveSet, notation};
use crate::generator::options::Options;
use crate::generator::period::Status;

/// The names of the columns that hold games, the likelier first. The last are those of a table of
/// longest periods, which are all proved.
const GAME_COLUMNS: [&[&str]; 5] =
    [&["game"], &["games"], &["code"], &["x"], &["value_game", "outcome_game"]];
/// What a game in a list takes in memory, and more for each character of its notation.
const BYTES_PER_GAME: u64 = 256;
const BYTES_PER_CHARACTER: u64 = 8;

/// `sub:@FILE` and `rule:@FILE` read that file. Parsing never waits for standard input.
impl FromStr for Game {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        notation::parse(text, &NamedFiles { may_wait: false, budget: None })
    }
}

impl Game {
    /// Parses a game as a command line gives it, where `sub:@-` and `rule:@-` read the moves from
    /// standard input.
    pub(crate) fn from_argument(text: &str, budget: &Budget) -> Result<Self> {
        notation::parse(text, &NamedFiles { may_wait: true, budget: Some(budget) })
    }
}

struct NamedFiles<'a> {
    /// For standard input.
    may_wait: bool,
    /// `None` for the default one, which costs a look at the system.
    budget: Option<&'a Budget>,
}

impl NamedFiles<'_> {
    fn open(&self, path: &str) -> Result<Input> {
        if !self.may_wait && is_standard_input(path.as_ref()) {
            invalid!("the moves cannot come from standard input here; name a file");
        }
        let budget = self.budget.cloned().unwrap_or_else(|| Options::default().budget());
        Input::open(path.as_ref(), &budget)
    }
}

impl notation::Files for NamedFiles<'_> {
    fn set(&self, path: &str) -> Result<MoveSet> {
        read_moves(self.open(path)?)
    }

    fn text(&self, path: &str, characters: usize) -> Result<(String, String)> {
        let mut input = self.open(path)?;
        let text = input.peek(characters * size_of::<char>())?.chars().take(characters).collect();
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
    /// Those whose misère quotient is not solved there.
    UnprovedQuotients,
}

/// The games on the lines of a file, or in a table's column named `game`.
pub fn read_games(path: &Path, keep: Keep, budget: &Budget) -> Result<Vec<Game>> {
    parse_games(Input::open(path, budget)?, keep)
}

pub fn parse_games(mut input: Input, keep: Keep) -> Result<Vec<Game>> {
    let mut list = GameList { games: Vec::new(), bytes: 0, budget: input.budget.clone() };
    let head = input.head()?;
    let lines = head.lines();
    let header = find_header(&lines, &GAME_COLUMNS)
        .filter(|header| !lines[..header.place].iter().any(|line| is_game(line.content())));
    match header {
        Some(header) if header.names.len() > 1 || header.separator == b'|' => {
            list.add_table(input, &header, keep)?
        }
        _ if keep != Keep::All => return Err(lacks_status(&input.name)),
        // Without other columns, a set needs no quotes around its commas.
        _ => {
            input.skip_to(header.map_or(0, |header| lines[header.place].number + 1))?;
            input.each_line(|line| {
                let text = line.content().trim_matches('"');
                if line.is_blank() {
                    return Ok(());
                } else if may_have_columns(text) {
                    invalid!(
                        "this may be one game, or several columns; put commas between moves, or \
                         name the column `game` in a header"
                    );
                }
                list.add(text)
            })?;
        }
    }
    Ok(list.games)
}

fn is_game(text: &str) -> bool {
    !text.contains('@') && text.parse::<Game>().is_ok()
}

/// A set takes any separator, so the next column would add to its moves.
fn may_have_columns(text: &str) -> bool {
    let has_two_kinds = text.contains(',') && regex!(r";|\d +\w|\w +\d").is_match(text);
    (text.contains('\t') || has_two_kinds) && !text.contains('@') && !Rule::is_meant_by(text)
}

/// Whether a comma may have cut the game at `place` short, as in `sub:1,3` without quotes.
fn may_be_cut(row: &TableRow, place: usize) -> bool {
    let (game, next) = (row.cell(place), row.cell(place + 1));
    !next.is_empty()
        && Status::from_cell(next).is_err()
        && !row.line.raw.contains(&format!("\"{game}\""))
        && is_game(&format!("{game},{next}"))
}

fn lacks_status(file: &str) -> Error {
    Error::Invalid(format!(
        "{file} does not say which games are proved: it has no column status, as a sweep's file \
         has"
    ))
}

struct GameList {
    games: Vec<Game>,
    bytes: u64,
    budget: Budget,
}

impl GameList {
    fn add(&mut self, text: &str) -> Result<()> {
        let bytes_of = |characters: usize| BYTES_PER_GAME + BYTES_PER_CHARACTER * characters as u64;
        let purpose = "the games read so far";
        self.budget.check_scratch(self.bytes + bytes_of(text.len()), purpose)?;
        let files = NamedFiles { may_wait: false, budget: Some(&self.budget) };
        let game = notation::parse(text, &files)?;
        // A short text may name a file of many moves.
        self.bytes +=
            bytes_of(if text.contains('@') { game.to_string().len() } else { text.len() });
        self.games.push(game);
        Ok(())
    }

    fn add_table(&mut self, input: Input, header: &TableHeader, keep: Keep) -> Result<()> {
        let has = |name: &&str| !header.named(&[name]).is_empty();
        let names =
            GAME_COLUMNS.into_iter().find(|names| names.iter().all(has)).unwrap_or_default();
        let places = names.iter().map(|name| header.column(name)).collect::<Result<Vec<_>>>()?;
        let status = header.column("status").ok();
        if keep != Keep::All && status.is_none() && places.len() == 1 {
            return Err(lacks_status(&input.name));
        }
        let (mut table, mut run) = (header.rows(input)?, EarlierRun::of(header));
        while let Some(row) = table.next_row()? {
            let mut add_row = || {
                // A cut in an earlier game would leave none in the last column of games.
                if header.separator == b','
                    && places.iter().max().is_some_and(|&at| may_be_cut(&row, at))
                {
                    invalid!("the next cell may be more of this game; put the game in quotes");
                }
                if keep != Keep::All {
                    run.count(&row, keep)?;
                    let status =
                        status.map(|place| Status::from_cell(row.cell(place))).transpose()?;
                    if status.is_none_or(|status| status == Status::Proved) {
                        return Ok(());
                    }
                }
                let mut cells: Vec<&str> = places.iter().map(|&place| row.cell(place)).collect();
                cells.dedup();
                cells.into_iter().try_for_each(|cell| self.add(cell))
            };
            add_row().map_err(|error| row.line.locate(error))?;
        }
        if keep == Keep::All { Ok(()) } else { run.check_finished(&table.input().name) }
    }
}

/// What the columns of a sweep's file say of the run that wrote it. The games that it never
/// reached, or of which it proved something else, must not pass for solved.
struct EarlierRun {
    sequence: Option<usize>,
    family_size: Option<usize>,
    shard: Option<usize>,
    /// For each family's size and shard, the rows that were read.
    rows: BTreeMap<[u64; 3], u64>,
}

impl EarlierRun {
    fn of(header: &TableHeader) -> Self {
        let [sequence, family_size, shard] =
            ["sequence", "family_size", "shard"].map(|name| header.column(name).ok());
        Self { sequence, family_size, shard, rows: BTreeMap::new() }
    }

    fn count(&mut self, row: &TableRow, keep: Keep) -> Result<()> {
        let sequence = self.sequence.map_or("values", |place| row.cell(place));
        if keep == Keep::UnprovedValues
            && !["values", "misere"].iter().any(|word| sequence.eq_ignore_ascii_case(word))
        {
            invalid!(
                "this sweep is of '{}', which proves no period of the values; sweep its outcomes, \
                 or all its games",
                excerpt(sequence)
            );
        }
        if (keep == Keep::UnprovedQuotients) != sequence.eq_ignore_ascii_case("misere") {
            invalid!(
                "only one of the two sweeps is of misère play, so a proof in one says nothing of \
                 the other; sweep all its games"
            );
        }
        let Some(size) = self.family_size else { return Ok(()) };
        let shard = self.shard.map_or("0/1", |place| row.cell(place));
        let (number, count) = shard.split_once('/').unwrap_or_default();
        match [restored_number(row.cell(size)), number, count].map(str::parse) {
            [Ok(size), Ok(number), Ok(count @ 1..)] => {
                *self.rows.entry([size, number, count]).or_default() += 1;
                Ok(())
            }
            _ => invalid!("this row is cut short, or a spreadsheet has changed its shard"),
        }
    }

    fn check_finished(&self, file: &str) -> Result<()> {
        if self.family_size.is_some() && self.rows.is_empty() {
            invalid!("{file} has no rows, so its sweep may be unfinished; run that again");
        }
        for (&[size, number, count], &rows) in &self.rows {
            let all = size.saturating_sub(number).div_ceil(count);
            if rows < all {
                invalid!(
                    "{file} is an unfinished sweep, with {rows} of its {all} rows; run it again \
                     to finish it, or delete the column family_size to take these rows alone"
                );
            }
        }
        Ok(())
    }
}
