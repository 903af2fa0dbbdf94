//! The values of all positions, by a depth-first search with its own stack.

use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::show::excerpt;
use crate::files::graph::{Board, Id};
use crate::generator::engine::Mex;

/// In place of a value: the search has not come here, or is somewhere below.
const UNSEEN: u32 = u32::MAX;
const OPEN: u32 = u32::MAX - 1;
/// On the stack, marks a position whose parts lie above it. These make the path of the search.
const ENTERED: u32 = 1 << 31;
/// Positions of a cycle that a message shows.
const LONGEST_SHOWN: usize = 20;
/// Steps between two looks at whether the work is cancelled.
const STEPS_PER_CHECK: u64 = 1 << 16;

struct DepthFirst<'a> {
    board: &'a Board,
    values: Vec<u32>,
    stack: Vec<u32>,
    mex: Mex,
    steps: u64,
}

/// The value of each position, or an error that shows a cycle.
pub fn values_of(board: &Board, budget: &Budget) -> Result<Vec<u32>> {
    let len = board.names.len() as Id;
    let values = vec![UNSEEN; len as usize];
    let mut search = DepthFirst { board, values, stack: Vec::new(), mex: Mex::default(), steps: 0 };
    for step in 0..len {
        // Starting where most moves lead keeps the stack low.
        search.solve(if board.leads_onwards { len - 1 - step } else { step }, budget)?;
    }
    Ok(search.values)
}

impl DepthFirst<'_> {
    fn solve(&mut self, root: Id, budget: &Budget) -> Result<()> {
        self.stack.push(root);
        while let Some(top) = self.stack.pop() {
            let position = top & !ENTERED;
            if top != position {
                self.values[position as usize] = self.value_from_options(position);
            } else if self.values[position as usize] == UNSEEN {
                self.enter(position)?;
            }
            self.steps += 1;
            if self.steps.is_multiple_of(STEPS_PER_CHECK) {
                budget.check_stop()?;
            }
        }
        Ok(())
    }

    fn enter(&mut self, position: Id) -> Result<()> {
        self.values[position as usize] = OPEN;
        self.stack.push(position | ENTERED);
        for &part in self.board.options(position).flatten() {
            match self.values[part as usize] {
                UNSEEN => self.stack.push(part),
                OPEN => return Err(self.cycle_through(part)),
                _ => {}
            }
        }
        Ok(())
    }

    fn value_from_options(&mut self, position: Id) -> u32 {
        let moves = self.board.options(position).len() as u32;
        let value =
            |parts: &[Id]| parts.iter().fold(0, |sum, &part| sum ^ self.values[part as usize]);
        let options = self.board.options(position).map(value);
        if moves < u64::BITS {
            return options
                .fold(0u64, |seen, value| seen | 1 << value.min(moves))
                .trailing_ones()
                .min(moves);
        }
        // Larger values have no bearing on the mex.
        options.filter(|&value| value < moves).for_each(|value| self.mex.insert(value.into()));
        self.mex.take() as u32
    }

    /// The path from `entry` to the top of the stack, shown from the position that the file names
    /// first.
    fn cycle_through(&self, entry: Id) -> Error {
        let path = self.stack.iter().filter(|&top| top & ENTERED != 0).map(|top| top & !ENTERED);
        let cycle = path.skip_while(|&position| position != entry);
        let len = cycle.clone().count();
        let first = cycle.clone().min().unwrap_or(entry);
        let round =
            cycle.cycle().skip_while(|&position| position != first).take(len.min(LONGEST_SHOWN));
        let mut shown: Vec<_> =
            round.map(|position| excerpt(self.board.names.get(position))).collect();
        shown.extend((len > LONGEST_SHOWN).then(|| format!("... ({len} positions)")));
        shown.push(excerpt(self.board.names.get(first)));
        let cycle = shown.join(" -> ");
        Error::Invalid(format!(
            "play could go on for ever, round the cycle {cycle}; remove one of its moves"
        ))
    }
}
