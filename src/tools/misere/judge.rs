//! Who wins a sum in misère play, and how.
//!
//! ```text
//! heaps of one octal code:  look for its quotient for a moment
//! if that does not cover them, or the sum is another:  walk the game tree
//! if that is too large:  give the quotient the rest of the time
//! ```

use std::ops::ControlFlow;
use std::time::Duration;

use hashbrown::HashSet;

use super::monoid::{Element, ONE};
use super::pieces::{Pieces, after};
use super::search::PartialQuotient;
use super::tree::Tree;
use crate::base::budget::Budget;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::game::{Game, Position};
use crate::generator::period::Period;
use crate::tools::solution::Move;

/// Nearly every quotient that is solved at all is solved in this time.
const MOMENT: Duration = Duration::from_millis(250);
/// The limit of one walk, which is some seconds.
const MOST_MOVES: u64 = 1 << 25;

pub struct Judge {
    /// Of the only game, if that is an octal code, with `!` or without.
    quotient: Option<PartialQuotient>,
    /// Whether the quotient has used up its moment.
    is_stuck: bool,
    tree: Tree,
}

/// Who wins, and the first winning moves.
pub struct Verdict {
    pub first_player_wins: bool,
    pub moves: Vec<Move<Position>>,
    /// What ended the search for those early.
    pub cut_short_by: Option<Error>,
}

impl Judge {
    pub fn new(games: Vec<Game>, budget: &Budget) -> Self {
        let is_octal = |game: &&Game| {
            games.iter().all(|other| other == *game)
                && game.code().is_some_and(|code| code.block().is_empty() && code.most_parts() <= 2)
        };
        let quotient = games.first().filter(is_octal).map(PartialQuotient::new);
        Self { quotient, is_stuck: false, tree: Tree::new(Pieces::new(games, budget)) }
    }

    /// The period of the outcomes of single heaps, once a quotient has proved one.
    pub fn period(&self) -> Option<Period> {
        self.quotient.as_ref()?.period
    }

    /// The verdict on a sum of positions, each with the place of its game, with `most_moves` at
    /// most.
    pub fn solve(
        &mut self,
        sum: &[(usize, Position)],
        most_moves: usize,
        budget: &Budget,
    ) -> Result<Verdict> {
        let largest = sum.iter().map(|term| term.1.coordinates()[0]).max().unwrap_or(0);
        if let Some(quotient) = self.quotient.as_mut().filter(|_| !self.is_stuck) {
            let deadline = Deadline::earlier(budget.deadline, Deadline::after(MOMENT));
            match quotient.extend(largest, &Budget { deadline, ..budget.clone() }.without_grace()) {
                Err(Error::OutOfTime | Error::Memory { .. }) => self.is_stuck = true,
                extended => extended?,
            }
        }
        if self.quotient.as_ref().is_none_or(|quotient| !quotient.covers(largest)) {
            let walked = self.by_tree(sum, most_moves, budget);
            let (Err(Error::Limit(_) | Error::Memory { .. }), Some(quotient)) =
                (&walked, &mut self.quotient)
            else {
                return walked;
            };
            self.tree = Tree::new(Pieces::new(std::mem::take(&mut self.tree.pieces.games), budget));
            quotient.extend(largest, budget).map_err(|error| match error {
                Error::OutOfTime | Error::Memory { .. } => Error::Limit(format!(
                    "heap {largest} of {} is out of reach in misère play: its game tree is too \
                     large, and the time and memory allowed take its quotient only to heap {}",
                    quotient.game.excerpt(),
                    quotient.last_heap()
                )),
                other => other,
            })?;
        }
        Ok(by_quotient(self.quotient.as_ref().expect("it covers the sum"), sum, most_moves, budget))
    }

    fn by_tree(
        &mut self,
        sum: &[(usize, Position)],
        most_moves: usize,
        budget: &Budget,
    ) -> Result<Verdict> {
        // What earlier sums left behind helps, until it would crowd this one out.
        if self.tree.pieces.bytes > budget.memory / 8 {
            self.tree = Tree::new(Pieces::new(std::mem::take(&mut self.tree.pieces.games), budget));
        }
        let tree = &mut self.tree;
        tree.pieces.budget = budget.clone();
        tree.pieces.most_moves = tree.pieces.moves_tried + MOST_MOVES;
        let pieces = sum.iter().map(|&(game, position)| tree.pieces.number(game, position));
        let pieces = pieces.collect::<Result<Vec<_>>>()?;
        let first_player_wins = tree.is_win(after(&[], 0, &pieces))?;
        let mut moves = Vec::new();
        let listed = (0..sum.len()).filter(|_| first_player_wins).try_for_each(|index| {
            let options = tree.pieces.moves_of(pieces[index])?;
            for parts in (0..).map_while(|option| options.get(option)) {
                if moves.len() < most_moves && !tree.is_win(after(&pieces, index, parts))? {
                    let to = parts.iter().map(|&part| tree.pieces.position(part)).collect();
                    moves.push(Move { index, from: sum[index].1, to });
                }
            }
            Ok(())
        });
        Ok(Verdict { first_player_wins, moves, cut_short_by: listed.err() })
    }
}

fn by_quotient(
    quotient: &PartialQuotient,
    sum: &[(usize, Position)],
    most_moves: usize,
    budget: &Budget,
) -> Verdict {
    let monoid = &quotient.verified.monoid;
    let times =
        |product, heap: Position| monoid.times(product, quotient.element(heap.coordinates()[0]));
    let mut after_each = vec![ONE; sum.len() + 1];
    (0..sum.len())
        .rev()
        .for_each(|index| after_each[index] = times(after_each[index + 1], sum[index].1));
    let first_player_wins = !monoid.is_losing[after_each[0] as usize];

    let (mut moves, mut before) = (Vec::new(), ONE);
    let listed = (0..sum.len()).filter(|_| first_player_wins).try_for_each(|index| {
        let (from, context) = (sum[index].1, monoid.times(before, after_each[index + 1]));
        before = times(before, from);
        let found = winning_moves(quotient, from, context, most_moves - moves.len(), budget)?;
        moves.extend(found.into_iter().map(|to| Move {
            index,
            from,
            to: to.into_iter().map(Position::from).collect(),
        }));
        Ok(())
    });
    Verdict { first_player_wins, moves, cut_short_by: listed.err() }
}

/// What the first `most` moves leave that win from a heap beside `context`.
fn winning_moves(
    quotient: &PartialQuotient,
    from: Position,
    context: Element,
    most: usize,
    budget: &Budget,
) -> Result<Vec<Vec<u64>>> {
    let monoid = &quotient.verified.monoid;
    let (heap, game) = (from.coordinates()[0], quotient.game.for_listing(from));
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    // Returns whether the move wins, or breaks off once there are enough.
    let mut try_move = |parts: &[u64]| {
        let product = parts
            .iter()
            .fold(context, |product, &part| monoid.times(product, quotient.element(part)));
        let wins = monoid.is_losing[product as usize];
        if wins && found.len() < most {
            let mut parts = parts.to_vec();
            parts.sort_unstable();
            found.extend(seen.insert(parts.clone()).then_some(parts));
        }
        if found.len() < most { ControlFlow::Continue(wins) } else { ControlFlow::Break(()) }
    };
    budget.check_stop()?;
    let (Some(code), Some(period), None) = (game.code(), quotient.period, game.rule()) else {
        _ = game.moves(heap).each(heap, budget, |parts| try_move(parts).map_continue(drop))?;
        return Ok(found);
    };
    _ = code.prefix().take_while(|&(taken, _)| taken <= heap).try_for_each(|(taken, digit)| {
        let total = heap - taken;
        // Once a whole period of smaller parts has not won, no later one does.
        let (mut smaller, mut end) = (1, period.end() + 1);
        while digit.leaves(2) && smaller < end && 2 * smaller <= total {
            if try_move(&[smaller, total - smaller])? {
                end = end.max(smaller + period.period + 1);
            }
            smaller += 1;
        }
        match (total, digit.leaves(u32::from(total > 0))) {
            (_, false) => ControlFlow::Continue(()),
            (0, true) => try_move(&[]).map_continue(drop),
            (_, true) => try_move(&[total]).map_continue(drop),
        }
    });
    Ok(found)
}
