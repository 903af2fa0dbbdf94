//! Subtraction codes that end in a repeating block, in linear time.
//!
//! If the block has L digits, heap n has every option that the block gave heap n - L, and one more
//! for each move in the block's first turn.
//!
//! ```text
//! for each heap n:
//!     options[n mod L] gains G(n - s) for each move s in the block's first turn
//!     G(n) = mex of options[n mod L] and of what the moves before the block give
//! ```

use super::present::Present;
use crate::base::error::Result;
use crate::base::values::{Slice, Value, each_width};
use crate::game::{Game, Rules};
use crate::generator::engine::{History, Quantity, Setup};

/// Moves applied after which the driver gets control back.
const WORK_A_CALL: usize = 1 << 21;
/// Values whose bits take a byte, allowing for the room that a set keeps to grow.
const VALUES_A_BYTE: u64 = 5;
/// What an empty set takes, with the allocator's share.
const BYTES_A_SET: u64 = 256;
/// With room for fewer new values than this, another method is left to go on.
const LEAST_ROOM: u64 = 1 << 8;

pub struct Repeating {
    /// The moves before the block, and those in its first turn. Both ascend.
    prefix: Vec<usize>,
    first_turn: Vec<usize>,
    /// What the block has given the heaps of each residue.
    options: Vec<Present>,
    max_value: usize,
    /// The values that the prefix adds to a set while one heap's mex is taken.
    borrowed: Vec<usize>,
}

impl Repeating {
    /// The method, and the heap up to which its sets fit the memory. `None` if it does not apply.
    pub fn new(
        game: &Game,
        quantity: Quantity,
        history: &History,
        setup: &Setup,
    ) -> Result<Option<(Self, u64)>> {
        let (Rules::Code(code), Quantity::Values) = (game.rules(), quantity) else {
            return Ok(None);
        };
        // A block of one digit is one range of moves.
        let period = code.block().len();
        if period < 2 {
            return Ok(None);
        }
        let max_value = history.tail().max();
        let most_values =
            (setup.budget.scratch() / period as u64).saturating_sub(BYTES_A_SET) * VALUES_A_BYTE;
        // A value exceeds the largest before it by one at most.
        let room = most_values.saturating_sub(max_value);
        if room < LEAST_ROOM {
            return Ok(None);
        }
        let first_digits = 1..=code.prefix_len() as usize + period;
        let moves = first_digits.filter(|&taken| code.digit(taken as u64).leaves(1));
        let (prefix, first_turn) = moves.partition(|&taken| taken as u64 <= code.prefix_len());
        let options = vec![Present::default(); period];
        let mut repeating = Self {
            prefix,
            first_turn,
            options,
            max_value: max_value as usize,
            borrowed: Vec::new(),
        };
        repeating.catch_up(history.tail(), setup)?;
        Ok(Some((repeating, history.len().saturating_add(room))))
    }

    /// Fills the sets as they stood after the heaps in `known`.
    fn catch_up(&mut self, known: Slice, setup: &Setup) -> Result<()> {
        for heap in 0..known.len() {
            setup.budget.check_stop()?;
            each_width!(Slice, known, known => self.add_first_turn(&known[..heap]));
        }
        Ok(())
    }

    pub fn extend(&mut self, history: &mut History, until: u64) -> Result<()> {
        debug_assert!(history.is_whole());
        let batch = WORK_A_CALL.div_ceil(self.prefix.len() + self.first_turn.len());
        for _ in history.len()..until.min(history.len() + batch as u64) {
            let value = each_width!(Slice, history.tail(), known => self.next_value(known));
            history.push(value as u64)?;
            self.max_value = self.max_value.max(value);
        }
        Ok(())
    }

    /// Brings the set of the heap after `known` up to date, and returns its index.
    fn add_first_turn<T: Value>(&mut self, known: &[T]) -> usize {
        let residue = known.len() % self.options.len();
        let options = &mut self.options[residue];
        options.grow(self.max_value + 1);
        for value in reached(&self.first_turn, known) {
            options.insert(value);
        }
        residue
    }

    fn next_value<T: Value>(&mut self, known: &[T]) -> usize {
        let residue = self.add_first_turn(known);
        let options = &mut self.options[residue];
        self.borrowed.extend(reached(&self.prefix, known).filter(|&value| options.insert(value)));
        let mex = options.next_absent(0);
        self.borrowed.drain(..).for_each(|value| options.remove_if(true, value));
        mex
    }
}

/// The values that ascending `moves` reach from the heap after `known`.
fn reached<T: Value>(moves: &[usize], known: &[T]) -> impl Iterator<Item = usize> {
    moves.iter().map_while(|&taken| Some(known[known.len().checked_sub(taken)?].into() as usize))
}
