//! Misère play by walking the game tree, for games that have no rule like Nim's.

use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::moves::{Found, sorted};
use super::{Solution, Term};
use crate::base::budget::Budget;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::game::{Evaluator, Game, Position};

/// The limits of one walk.
const LARGEST_HEAP: u64 = 1_000_000;
const MOST_POSITIONS: usize = 1 << 21;
const MOST_MOVES: u64 = 1 << 25;
/// Moves tried between two looks at the clock, which costs as much as a move.
const MOVES_PER_CHECK: u64 = 1 << 10;

/// The room of a rule's position in the two tables that number it.
const BYTES_PER_NUMBER: usize = 200;

/// A heap of at most [`LARGEST_HEAP`] tokens, or the number that a rule's position was given.
type Part = u32;
/// A part, with its game in the bits above.
type Piece = u64;
/// Pieces, ascending.
type State = Box<[Piece]>;

/// What each move from a piece leaves.
#[derive(Default)]
struct MoveList {
    parts: Vec<Part>,
    /// Where each move's parts end.
    ends: Vec<usize>,
}

impl MoveList {
    fn get(&self, option: usize) -> Option<&[Part]> {
        let start = option.checked_sub(1).map_or(Some(&0), |before| self.ends.get(before))?;
        Some(&self.parts[*start..*self.ends.get(option)?])
    }

    fn push(&mut self, parts: impl IntoIterator<Item = Part>) {
        self.parts.extend(parts);
        self.ends.push(self.parts.len());
    }
}

pub struct MisereTree {
    games: Vec<Game>,
    budget: Budget,
    /// Whether the player to move wins.
    wins: HashMap<State, bool>,
    options: HashMap<Piece, Arc<MoveList>>,
    /// The positions of rules, which may be huge or tuples, by their numbers.
    numbered: Vec<Position>,
    numbers: HashMap<Position, Part>,
    moves_tried: u64,
    bytes: u64,
}

/// A position whose options are being tried.
struct Trial {
    position: State,
    piece: usize,
    option: usize,
    has_moves: bool,
}

fn too_large() -> Error {
    Error::Limit(format!(
        "misère play of this game is solved from its game tree, which is limited to heaps of \
         {LARGEST_HEAP} tokens, {MOST_POSITIONS} positions and {MOST_MOVES} moves; try smaller \
         heaps"
    ))
}

/// `position` after the piece at `place` is replaced by `parts`.
fn after(position: &[Piece], place: usize, parts: &[Part]) -> State {
    let game = position[place] >> 32 << 32;
    let parts = parts.iter().map(|&part| game | u64::from(part));
    let mut next: State =
        position[..place].iter().chain(&position[place + 1..]).copied().chain(parts).collect();
    next.sort_unstable();
    next
}

impl MisereTree {
    pub fn new(games: Vec<Game>, budget: &Budget) -> Self {
        Self {
            games,
            budget: budget.clone(),
            wins: HashMap::new(),
            options: HashMap::new(),
            numbered: Vec::new(),
            numbers: HashMap::new(),
            moves_tried: 0,
            bytes: 0,
        }
    }

    pub(super) fn solve(
        &mut self,
        terms: &[Term],
        most_moves: usize,
        deadline: Option<Deadline>,
    ) -> Result<Solution<Position>> {
        // What earlier positions left behind helps, until it would crowd this one out.
        if self.wins.len() > MOST_POSITIONS / 2 || self.bytes > self.budget.memory / 8 {
            *self = Self::new(std::mem::take(&mut self.games), &self.budget);
        }
        self.moves_tried = 0;
        self.budget.deadline = deadline;
        let pieces = terms.iter().map(|term| self.piece(term)).collect::<Result<Vec<_>>>()?;
        let first_player_wins = self.is_win(sorted(&pieces).into())?;
        let mut found = Found::new(most_moves);
        if first_player_wins && let Err(error) = self.list_moves(terms, &pieces, &mut found) {
            found.break_off(error)?;
        }
        Ok(found.finish(first_player_wins))
    }

    fn piece(&mut self, term: &Term) -> Result<Piece> {
        let part = match term.position.heap() {
            _ if self.games[term.game].rule().is_some() => self.number(term.position)?,
            Some(size @ ..=LARGEST_HEAP) => size as Part,
            _ => return Err(too_large()),
        };
        Ok((term.game as u64) << 32 | u64::from(part))
    }

    fn number(&mut self, position: Position) -> Result<Part> {
        if let Some(&number) = self.numbers.get(&position) {
            return Ok(number);
        }
        self.spend(0, BYTES_PER_NUMBER)?;
        let number = Part::try_from(self.numbered.len()).map_err(|_| too_large())?;
        self.numbered.push(position);
        self.numbers.insert(position, number);
        Ok(number)
    }

    fn position(&self, game: usize, part: Part) -> Position {
        if self.games[game].rule().is_some() {
            self.numbered[part as usize]
        } else {
            u64::from(part).into()
        }
    }

    fn list_moves(&mut self, terms: &[Term], pieces: &[Piece], found: &mut Found) -> Result<()> {
        for (index, term) in terms.iter().enumerate() {
            let options = self.options_of(pieces[index])?;
            for parts in (0..).map_while(|option| options.get(option)) {
                if !found.is_full() && !self.is_win(after(pieces, index, parts))? {
                    let to = parts.iter().map(|&part| self.position(term.game, part)).collect();
                    found.push_position(index, term.position, to);
                }
            }
        }
        Ok(())
    }

    fn spend(&mut self, moves: u64, bytes: usize) -> Result<()> {
        let checks_before = self.moves_tried / MOVES_PER_CHECK;
        self.moves_tried += moves;
        self.bytes += bytes as u64;
        if self.moves_tried > MOST_MOVES || self.wins.len() > MOST_POSITIONS {
            return Err(too_large());
        }
        if self.moves_tried / MOVES_PER_CHECK > checks_before {
            self.budget.check_stop()?;
        }
        self.budget.check_scratch(self.bytes / 3, "the game tree of misère play")
    }

    fn options_of(&mut self, piece: Piece) -> Result<Arc<MoveList>> {
        if let Some(options) = self.options.get(&piece) {
            return Ok(Arc::clone(options));
        }
        let game = self.games[(piece >> 32) as usize].clone();
        let options = match game.rule() {
            Some(rule) => {
                self.options_by_rule(Evaluator::new(rule), self.numbered[piece as Part as usize])
            }
            None => self.options_of_heap(&game, (piece as Part).into()),
        }?;
        Ok(Arc::clone(self.options.entry(piece).or_insert(options.into())))
    }

    fn options_of_heap(&mut self, game: &Game, size: u64) -> Result<MoveList> {
        let mut options = MoveList::default();
        let listed = game.moves(size).each(size, &self.budget.clone(), |parts| {
            options.push(parts.iter().map(|&part| part as Part));
            self.spend_on_option(parts.len()).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        })?;
        listed.break_value().map_or(Ok(options), Err)
    }

    /// Each result is listed once.
    fn options_by_rule(&mut self, mut evaluator: Evaluator, from: Position) -> Result<MoveList> {
        let mut options = MoveList::default();
        let mut results = HashSet::new();
        evaluator.each_move(from, &self.budget.clone(), |parts| {
            let parts = parts.iter().map(|&part| self.number(part)).collect::<Result<Vec<_>>>()?;
            if results.insert(sorted(&parts)) {
                // The set of results takes its room again.
                self.spend(0, 2 * size_of::<Vec<Part>>() + size_of_val(&parts[..]))?;
                self.spend_on_option(parts.len())?;
                options.push(parts);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(options)
    }

    /// Its lists double as they grow.
    fn spend_on_option(&mut self, parts: usize) -> Result<()> {
        self.spend(1 + parts as u64 / 16, 2 * (size_of::<usize>() + parts * size_of::<Part>()))
    }

    fn is_win(&mut self, position: State) -> Result<bool> {
        let frame = |position| Trial { position, piece: 0, option: 0, has_moves: false };
        let mut stack = vec![frame(position)];
        let mut verdict = false;
        while let Some(top) = stack.last_mut() {
            let Some(&piece) = top.position.get(top.piece) else {
                // No move wins, but a player without a move has won already.
                verdict = !top.has_moves;
                self.wins.extend(stack.pop().map(|done| (done.position, verdict)));
                continue;
            };
            let is_repeat = top.piece > 0 && top.position[top.piece - 1] == piece;
            let options = self.options_of(piece)?;
            let Some(parts) = options.get(top.option).filter(|_| !is_repeat) else {
                top.piece += 1;
                top.option = 0;
                continue;
            };
            let next = after(&top.position, top.piece, parts);
            top.has_moves = true;
            // Long positions cost more to build, so they count for more.
            self.spend(1 + next.len() as u64 / 16, 0)?;
            match self.wins.get(&next) {
                Some(true) => top.option += 1,
                Some(false) => {
                    verdict = true;
                    self.wins.extend(stack.pop().map(|done| (done.position, true)));
                }
                None => {
                    self.spend(0, size_of_val(&*next) + 96)?;
                    stack.push(frame(next));
                }
            }
        }
        Ok(verdict)
    }
}
