//! The table of a rule whose moves make coordinates grow, a row after another.
//!
//! Where the first coordinate that a move changes shrinks, every option comes earlier in
//! lexicographic order. It may lie outside the table, so a whole [`Region`] is computed. If some
//! option lies outside that too, the work starts again on a steeper one.
//!
//! Any other rule gets the box alone, and what else its play reaches is evaluated on demand.

use std::sync::Arc;

use super::batch::{Batch, BatchOptions, LatestValues};
use super::cells::{LatticeCells, Room};
use super::lines::Lines;
use super::lookup::Lookup;
use super::pool::RulePool;
use super::reachable::Reachable;
use super::region::Region;
use super::tuning::{LEAST_HULL_ALLOWED, LEAST_ROW_POSITIONS, MOST_HULL_PER_POSITION};
use super::worker::Evaluated;
use crate::base::error::{Error, Result};
use crate::base::values::Slice;
use crate::game::{Position, Rule};
use crate::generator::engine::Setup;

/// Fills a room with the positions up to `corner`, among those of a box whose far corner it returns
/// too, with the bytes of a value.
pub fn fill<R: Room>(
    rule: &Arc<Rule>,
    corner: Position,
    new_room: impl Fn() -> R,
    setup: &Setup,
) -> Result<(R, Position, usize)> {
    let largest_hull = LEAST_HULL_ALLOWED + MOST_HULL_PER_POSITION * corner.positions_up_to();
    let mut next = Some(Region::of(corner)).filter(|_| !setup.tuning.by_definition);
    while let Some(region) = next.filter(|region| region.hull().positions_up_to() <= largest_hull) {
        let mut room = new_room();
        next = match Rows::new(rule, region, &mut room, None, setup).and_then(Rows::finish) {
            Ok(Ending::Filled { width }) => return Ok((room, region.hull(), width)),
            Ok(Ending::Strayed { from, to }) if to < from => region.steeper_for(&to),
            // The failure may be at a position that play never reaches. If not, it comes again.
            Ok(Ending::Strayed { .. })
            | Err(Error::Invalid(_) | Error::Limit(_) | Error::Memory { .. }) => None,
            Err(error) => return Err(error),
        };
    }
    let mut room = new_room();
    let on_demand = Some(Reachable::new(rule));
    match Rows::new(rule, Region::of(corner), &mut room, on_demand, setup)?.finish()? {
        Ending::Filled { width } => Ok((room, corner, width)),
        Ending::Strayed { .. } => unreachable!("any position can be evaluated on demand"),
    }
}

enum Ending {
    Filled {
        width: usize,
    },
    /// A move leads to a position that has no value yet.
    Strayed {
        from: Position,
        to: Position,
    },
}

struct Rows<'a> {
    region: Region,
    setup: &'a Setup,
    cells: LatticeCells<'a>,
    pool: RulePool,
    /// No direction is ever opened.
    lines: Lines,
    on_demand: Option<Reachable>,
    batch_options: Vec<BatchOptions>,
    latest: LatestValues,
}

impl<'a> Rows<'a> {
    fn new(
        rule: &Arc<Rule>,
        region: Region,
        room: &'a mut dyn Room,
        on_demand: Option<Reachable>,
        setup: &'a Setup,
    ) -> Result<Self> {
        let cells = LatticeCells::new(room, region.hull())?;
        setup.budget.announce(cells.len as u64);
        Ok(Self {
            region,
            setup,
            cells,
            pool: RulePool::new(rule, &setup.tuning),
            lines: Lines::new(region.corner),
            on_demand,
            batch_options: Vec::new(),
            latest: LatestValues::default(),
        })
    }

    fn finish(mut self) -> Result<Ending> {
        let axis = self.region.corner.coordinates().len() - 1;
        let least_batched = self.setup.tuning.threshold(LEAST_ROW_POSITIONS, 2) as u64;
        let mut row = Some(Position::origin(axis + 1));
        while let Some(first) = row {
            let end = self.region.bounds_at(&first).coordinates()[axis] + 1;
            // After a doubt the rest of the row goes singly.
            let mut in_batches = self.pool.plan.batches.is_some() && end >= least_batched;
            let mut next = first;
            while let left @ 1.. = end - next.coordinates()[axis] {
                let mut added = if in_batches { self.add_batches(next, left)? } else { 0 };
                if added == 0 {
                    if let Some(to) = self.add_single(next)? {
                        return Ok(Ending::Strayed { from: next, to });
                    }
                    (in_batches, added) = (false, 1);
                }
                next.coordinates_mut()[axis] += added;
            }
            let done = self.cells.strides.index(next.coordinates());
            self.setup.budget.report(done as u64)?;
            row = self.region.next_row(first);
        }
        Ok(Ending::Filled { width: self.cells.width })
    }

    /// Returns how many positions it added, of the `left` from `first` on.
    fn add_batches(&mut self, first: Position, left: u64) -> Result<u64> {
        let table = self.cells.table(&self.lines);
        let earlier = table.values.range(0..table.strides.index(first.coordinates()));
        let table = Lookup { values: earlier, region: Some(&self.region), ..table };
        let run = Batch { first, len: left as usize };
        self.pool.run_batches(
            run,
            &table,
            self.setup,
            &mut self.batch_options,
            &mut self.latest,
        )?;
        self.cells.store_row(&first, Slice::U32(self.latest.values()), &self.setup.budget)?;
        Ok(self.latest.values().len() as u64)
    }

    /// Returns an option that has no value yet, if that keeps `from` from having one.
    fn add_single(&mut self, from: Position) -> Result<Option<Position>> {
        let table = Lookup { region: Some(&self.region), ..self.cells.table(&self.lines) };
        let value = match (
            self.pool.first_worker().value(from, &table, self.setup)?,
            &mut self.on_demand,
        ) {
            (Evaluated::Value(value), _) => value,
            (Evaluated::Needs(to), None) => return Ok(Some(to)),
            (Evaluated::Needs(_), Some(on_demand)) => {
                on_demand.value_beside(from, &mut table.before(from), &self.setup.budget)?
            }
        };
        self.cells.store_each(&[from], &[value], &self.setup.budget).map(|()| None)
    }
}
