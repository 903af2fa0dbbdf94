//! Some turns of one loop, as the lanes of columns.

use std::ops::Range;

use super::columns::Columns;
use super::kernel::GANG;
use super::lanes::Lanes;
use super::numbers::Numbers;
use crate::game::rule::Turns;
use crate::game::rule::syntax::{Expr, Slot};
use crate::generator::vector::Platform;

pub struct Batch {
    columns: Columns,
    variable: Slot,
    /// The turns that have passed the conditions so far. They are the first lanes.
    len: usize,
}

impl Batch {
    pub fn new(names: usize, platform: Platform) -> Self {
        Self { columns: Columns::new(names, platform), variable: 0, len: 0 }
    }

    /// Starts on those of a loop's `turns` that are at these `places`. The other names have the
    /// values in `slots`.
    pub fn start(
        &mut self,
        variable: Slot,
        turns: &Turns,
        places: Range<usize>,
        slots: &[i64],
    ) -> Option<()> {
        let columns = &mut self.columns;
        columns.height = 0;
        columns
            .names
            .iter_mut()
            .zip(slots)
            .for_each(|(name, &value)| *name = Numbers::fixed(value));
        self.variable = variable;
        self.len = places.len();
        columns.names[variable] = match turns {
            Turns::Range { .. } => Numbers::counting(turns.get(places.start as u64))?,
            Turns::List(list) => columns.push_list(&list[places]),
            Turns::Set { members, .. } => columns.push_list(&members[places]),
        };
        Some(())
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The value of the loop's variable.
    pub fn turn(&self, lane: usize) -> i64 {
        self.columns.at(self.columns.names[self.variable], lane)
    }

    /// Drops the turns in which `condition` fails. `None` if it is a fault in any.
    pub fn keep_if(&mut self, condition: &Expr) -> Option<()> {
        let columns = &mut self.columns;
        let lanes = columns.keep_if(condition, Lanes::first(self.len))?;
        let mut kept = [0; GANG];
        self.len = 0;
        if !lanes.is_empty() {
            let place = columns.written_out(columns.names[self.variable], lanes);
            let turns = &columns.column(place)[lanes.range()];
            // Without a branch, which would often be mispredicted.
            let mut len = 0;
            for (&turn, &is_busy) in turns.iter().zip(columns.gaps(lanes).unwrap_or(&[1; GANG])) {
                kept[len % GANG] = turn;
                len += usize::from(is_busy != 0);
            }
            self.len = len;
        }
        columns.height = 0;
        columns.names[self.variable] = columns.push_list(&kept[..self.len]);
        Some(())
    }

    /// Its value in each turn, of which there is one at least. `None` if it is a fault in any.
    pub fn evaluate(&mut self, expr: &Expr) -> Option<&[i64]> {
        let lanes = Lanes::first(self.len);
        let height = self.columns.height;
        let numbers = self.columns.evaluate(expr, lanes)?;
        let place = self.columns.written_out(numbers, lanes);
        self.columns.height = height;
        Some(&self.columns.column(place)[..self.len])
    }
}
