//! Sums as lists of numbers, and the moves of each, for walks through the game tree.

use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::game::{Evaluator, Game, Position};

/// Moves tried between two looks at the clock, which costs as much as a move.
const MOVES_PER_CHECK: u64 = 1 << 10;
/// The room of a position in the two tables that number it.
const BYTES_PER_PIECE: usize = 250;
/// That of a sum in a table that doubles as it grows, beside its pieces.
pub const BYTES_PER_SUM: usize = 96;
/// The moves of a set are listed up to its heap.
const MOST_TAKES: u64 = 1 << 24;

/// The number of a heap or a tuple of one game.
pub type Piece = u32;
/// Pieces, ascending.
pub type PieceSum = Box<[Piece]>;

/// What each move from a piece leaves. Each result is there once.
#[derive(Default)]
pub struct MoveList {
    parts: Vec<Piece>,
    /// Where each move's parts end.
    ends: Vec<usize>,
}

impl MoveList {
    pub fn get(&self, option: usize) -> Option<&[Piece]> {
        let start = option.checked_sub(1).map_or(Some(&0), |before| self.ends.get(before))?;
        Some(&self.parts[*start..*self.ends.get(option)?])
    }

    fn bytes(&self) -> usize {
        2 * (size_of_val(&self.parts[..]) + size_of_val(&self.ends[..]))
    }
}

pub struct Pieces {
    pub games: Vec<Game>,
    pub budget: Budget,
    /// The place of each piece's game, its position, and its moves once they are listed.
    all: Vec<(usize, Position, Option<Arc<MoveList>>)>,
    numbers: HashMap<(usize, Position), Piece>,
    /// The work and the memory of the walk. It is an error to go past `most_moves`.
    pub moves_tried: u64,
    pub most_moves: u64,
    pub bytes: u64,
}

impl Pieces {
    pub fn new(games: Vec<Game>, budget: &Budget) -> Self {
        let (all, numbers) = Default::default();
        Self {
            games,
            budget: budget.clone(),
            all,
            numbers,
            moves_tried: 0,
            most_moves: u64::MAX,
            bytes: 0,
        }
    }

    pub fn number(&mut self, game: usize, position: Position) -> Result<Piece> {
        if let Some(&number) = self.numbers.get(&(game, position)) {
            return Ok(number);
        }
        self.spend(0, BYTES_PER_PIECE)?;
        let number = Piece::try_from(self.all.len()).map_err(|_| self.too_large())?;
        self.all.push((game, position, None));
        self.numbers.insert((game, position), number);
        Ok(number)
    }

    pub fn position(&self, piece: Piece) -> Position {
        self.all[piece as usize].1
    }

    /// Counts work and memory.
    pub fn spend(&mut self, moves: u64, bytes: usize) -> Result<()> {
        let checks_before = self.moves_tried / MOVES_PER_CHECK;
        self.moves_tried += moves;
        self.bytes += bytes as u64;
        if self.moves_tried > self.most_moves {
            return Err(self.too_large());
        }
        if self.moves_tried / MOVES_PER_CHECK > checks_before {
            self.budget.check_stop()?;
        }
        self.budget.check_scratch(self.bytes / 3, "the game tree of misère play")
    }

    fn too_large(&self) -> Error {
        Error::Limit(
            "the game tree of this misère play is too large to walk; try smaller heaps".into(),
        )
    }

    /// The error for a sum that play comes back to.
    pub fn cycle_through(&self, sum: &[Piece]) -> Error {
        let parts: Vec<_> =
            sum.iter().take(9).map(|&piece| self.position(piece).to_string()).collect();
        Error::Invalid(format!(
            "play need not end, since a cycle of moves leads back to {}",
            parts.join(" + ")
        ))
    }

    pub fn moves_of(&mut self, piece: Piece) -> Result<Arc<MoveList>> {
        let (game, from, listed) = &self.all[piece as usize];
        if let Some(listed) = listed {
            return Ok(Arc::clone(listed));
        }
        let moves = Arc::new(self.list_moves(*game, *from)?);
        self.spend(0, moves.bytes())?;
        Ok(Arc::clone(self.all[piece as usize].2.insert(moves)))
    }

    /// Frees the moves of a piece that no further sum will have.
    pub fn forget_moves(&mut self, piece: Piece) {
        self.bytes -= self.all[piece as usize].2.take().map_or(0, |moves| moves.bytes() as u64);
    }

    fn list_moves(&mut self, place: usize, from: Position) -> Result<MoveList> {
        let (game, budget) = (self.games[place].clone(), self.budget.clone());
        let heap = from.coordinates()[0];
        if game.rule().is_none() && game.code().is_none() && game.estimate_takes(heap) > MOST_TAKES
        {
            return Err(self.too_large());
        }
        let (mut moves, mut results) = (MoveList::default(), HashSet::new());
        let mut add = |parts: &mut dyn Iterator<Item = Position>| {
            let start = moves.parts.len();
            for part in parts {
                moves.parts.push(self.number(place, part)?);
            }
            // Only a rule can list a result twice.
            if game.rule().is_none() || results.insert(after(&[], 0, &moves.parts[start..])) {
                moves.ends.push(moves.parts.len());
            } else {
                moves.parts.truncate(start);
            }
            self.spend(1 + (moves.parts.len() - start) as u64 / 16, 0)?;
            let bytes = 3 * moves.bytes() + BYTES_PER_SUM * results.len();
            budget.check_scratch(bytes as u64 / 3, "listing the moves")
        };
        if let Some(rule) = game.rule() {
            let visit =
                |parts: &[Position]| add(&mut parts.iter().copied()).map(ControlFlow::Continue);
            Evaluator::new(rule).each_move(from, &budget, visit)?;
        } else {
            let listed = game.moves(heap).each(heap, &budget, |parts| {
                add(&mut parts.iter().map(|&part| part.into()))
                    .map_or_else(ControlFlow::Break, ControlFlow::Continue)
            })?;
            listed.break_value().map_or(Ok(()), Err)?;
        }
        Ok(moves)
    }
}

/// `sum` after the piece at `place`, if it has one, is replaced by `parts`.
pub fn after(sum: &[Piece], place: usize, parts: &[Piece]) -> PieceSum {
    let later = sum.get(place + 1..).unwrap_or_default();
    let mut next: PieceSum = [&sum[..place], later, parts].concat().into();
    next.sort_unstable();
    next
}

/// How far the moves of a sum have been tried.
pub struct Trial {
    pub sum: PieceSum,
    piece: usize,
    option: usize,
}

impl Trial {
    pub fn of(sum: PieceSum) -> Self {
        Self { sum, piece: 0, option: 0 }
    }

    /// The sum after the move that is to be tried now. `None` if no move is left.
    pub fn option(&mut self, pieces: &mut Pieces) -> Result<Option<PieceSum>> {
        while let Some(&piece) = self.sum.get(self.piece) {
            let is_repeat = self.piece > 0 && self.sum[self.piece - 1] == piece;
            if !is_repeat && let Some(parts) = pieces.moves_of(piece)?.get(self.option) {
                // Long sums cost more to build, so they count for more.
                pieces.spend(1 + (self.sum.len() + parts.len()) as u64 / 16, 0)?;
                return Ok(Some(after(&self.sum, self.piece, parts)));
            }
            (self.piece, self.option) = (self.piece + 1, 0);
        }
        Ok(None)
    }

    pub fn go_on(&mut self) {
        self.option += 1;
    }
}
