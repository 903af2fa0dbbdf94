//! A position's options with their values, of which its own is the mex.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::moves::{listable_takes, sorted};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::game::{Evaluator, Game, Position};
use crate::generator::sequence::Valuer;

/// Room for an option in the list and among those seen, and for printing it, beside its parts.
const BYTES_PER_OPTION: u64 = 256;

/// What [`Referee::options`](crate::Referee::options) found.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct OptionList {
    /// The game.
    pub game: Game,
    /// The position whose options these are.
    pub position: Position,
    /// Its value: the least number that no option has.
    pub value: u64,
    /// Each result of a move once, by the tokens taken. Those that split the heap come after the
    /// one that does not, by their parts. A rule keeps its own order.
    pub options: Vec<ValuedOption>,
    /// Whether there may be more than were listed.
    pub more_options: bool,
}

/// The result of one move.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ValuedOption {
    /// The parts that the move leaves, as in a [`Move`](crate::Move).
    pub to: Vec<Position>,
    /// The value of each.
    pub values: Vec<u64>,
    /// Their xor.
    pub value: u64,
}

/// The first `most` options of `from`, which `valuer` has reached.
pub fn list(
    valuer: &mut Valuer,
    from: Position,
    most: usize,
    budget: &Budget,
) -> Result<OptionList> {
    let (game, value) = (valuer.tables.game().clone(), valuer.value(&from)?);
    let (mut options, mut seen) = (Vec::new(), HashSet::new());
    let mut bytes = 0;
    let mut add = |parts: &[Position]| {
        if seen.insert(sorted(parts)) {
            bytes += BYTES_PER_OPTION + 3 * size_of_val(parts) as u64;
            budget.check_stop().and(budget.check_scratch(bytes, "listing the options"))?;
            let to = if from.heap().is_some() { sorted(parts) } else { parts.to_vec() };
            let values = to.iter().map(|part| valuer.value(part)).collect::<Result<Vec<_>>>()?;
            let value = values.iter().fold(0, |sum, value| sum ^ value);
            options.push(ValuedOption { to, values, value });
        }
        Ok(if options.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    };
    let mut is_cut_short = false;
    let plain = game.for_listing(from);
    if let Some(rule) = plain.rule() {
        Evaluator::new(rule).each_move(from, budget, add)?;
    } else {
        let heap = from.coordinates()[0];
        let longest =
            if plain.code().is_some() { heap } else { listable_takes(plain, heap, 1 << 20) };
        is_cut_short = longest < heap;
        let listed = plain.moves(longest).each(heap, budget, |parts| {
            let rest: u64 = parts.iter().sum();
            let may_stay_whole = parts.len() > 1
                && plain.code().is_some_and(|code| code.digit(heap - rest).leaves(1));
            let whole = if may_stay_whole { add(&[rest.into()]).map(drop) } else { Ok(()) };
            match whole
                .and_then(|()| add(&parts.iter().map(|&part| part.into()).collect::<Vec<_>>()))
            {
                Ok(flow) => flow.map_break(Ok),
                Err(error) => ControlFlow::Break(Err(error)),
            }
        })?;
        listed.break_value().transpose()?;
    }
    let more_options = is_cut_short || options.len() > most;
    options.truncate(most);
    Ok(OptionList { game, position: from, value, options, more_options })
}
