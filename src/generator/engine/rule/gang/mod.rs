//! A *gang* is a run of consecutive heaps, or of positions in a row, which go through the rule
//! together, a lane each.
//!
//! What a move leaves depends on the position and on no value. So:
//!
//! ```text
//! for each turn of the loops, in all lanes at once:           `loops`
//!     work out the parts, and look up their values            `moves`
//!     mark the option, or let it wait for a part in the gang  `options`
//! for each position in turn:                                  `latest`
//!     add the waiting options, and take the mex
//! ```
//!
//! The rule is then interpreted once for hundreds of positions, however short its loops are. And in
//! most turns the parts of neighbouring positions are neighbours, as those of `n-k*k` are, so their
//! values are read a vector at a time.

mod heaps;
mod latest;
mod loops;
mod moves;
mod options;

pub use heaps::GangsOfHeaps;
pub use latest::{Latest, MOST_GANGS};
pub use options::GangOptions;

use super::columns::Columns;
use super::lanes::Lanes;
use super::numbers::Numbers;
use super::table::Table;
use crate::base::budget::Budget;
use crate::game::rule::syntax::{Clause, Expr, MoveKind, Part, Source};
use crate::game::rule::{Stop, Walker};
use crate::game::{Position, Rule};
use crate::generator::vector::Platform;

/// Each part of a move takes a column for each coordinate.
const MOST_PARTS: usize = 64;
/// And so does each condition.
const MOST_CONDITIONS: usize = 256;

/// The kinds of move of a rule that gangs can run.
pub struct GangPlan(Vec<GangKind>);

struct GangKind {
    /// With one for each conjunct of a condition.
    clauses: Vec<Clause>,
    /// No two are written alike.
    parts: Vec<GangPart>,
}

struct GangPart {
    coordinates: Vec<Expr>,
    /// Whether the move leaves it an even number of times. It then adds nothing to the xor, but
    /// must still be legal.
    cancels: bool,
}

impl GangPlan {
    /// `None` if the rule has a list of parts, or of divisors. Those differ too much from lane to
    /// lane.
    pub fn new(rule: &Rule) -> Option<Self> {
        rule.kinds.iter().map(GangKind::new).collect::<Option<_>>().map(Self)
    }
}

impl GangKind {
    fn new(kind: &MoveKind) -> Option<Self> {
        let split = |clause: &Clause| match clause {
            Clause::If(condition) => condition.conjuncts().into_iter().map(Clause::If).collect(),
            Clause::For(..) => vec![clause.clone()],
        };
        let clauses: Vec<_> = kind.clauses.iter().flat_map(split).collect();
        let has_divisors =
            clauses.iter().any(|clause| matches!(clause, Clause::For(_, Source::Divisors(_))));
        let has_lists = kind.parts.iter().any(|part| !part.clauses.is_empty());
        if has_divisors
            || has_lists
            || kind.parts.len() > MOST_PARTS
            || clauses.len() > MOST_CONDITIONS
        {
            return None;
        }
        let mut parts: Vec<GangPart> = Vec::new();
        for Part { coordinates, .. } in &kind.parts {
            match parts.iter_mut().find(|earlier| earlier.coordinates == *coordinates) {
                Some(earlier) => earlier.cancels = !earlier.cancels,
                None => parts.push(GangPart { coordinates: coordinates.clone(), cancels: false }),
            }
        }
        Some(Self { clauses, parts })
    }
}

/// Positions that differ only in their last coordinate. None is heap 0.
#[derive(Clone, Copy)]
pub struct Gang {
    pub first: Position,
    pub len: usize,
}

/// Memory that is kept from one gang to the next.
pub struct GangScratch {
    columns: Columns,
    coordinates: Vec<Numbers>,
    places: Vec<Numbers>,
}

impl GangScratch {
    pub fn new(names: usize, platform: Platform) -> Self {
        Self { columns: Columns::new(names, platform), coordinates: Vec::new(), places: Vec::new() }
    }
}

/// The gathering of a gang's options.
pub struct GangWalk<'a> {
    gang: Gang,
    /// Of its first position in the table.
    first_place: usize,
    /// It ends before the gang. Later positions that a move may leave are among the [`Latest`].
    table: &'a Table<'a>,
    budget: &'a Budget,
    walker: &'a mut Walker,
    columns: &'a mut Columns,
    /// Of the move at hand: those of each part in turn, and where each part lies in the table.
    coordinates: &'a mut Vec<Numbers>,
    places: &'a mut Vec<Numbers>,
    options: &'a mut GangOptions,
    turns: u64,
}

impl<'a> GangWalk<'a> {
    pub fn new(
        gang: Gang,
        table: &'a Table<'a>,
        budget: &'a Budget,
        walker: &'a mut Walker,
        scratch: &'a mut GangScratch,
        options: &'a mut GangOptions,
    ) -> Self {
        let GangScratch { columns, coordinates, places } = scratch;
        let first_place = table.strides.index(gang.first.coordinates());
        Self {
            gang,
            first_place,
            table,
            budget,
            walker,
            columns,
            coordinates,
            places,
            options,
            turns: 0,
        }
    }

    pub fn run(mut self, plan: &GangPlan) -> Result<(), Stop> {
        let Gang { first, len } = self.gang;
        let lead = self.first_place - self.table.values.len();
        self.options.start(len, lead, self.table, self.budget).ok_or(Stop::DOUBT)?;
        let axis = first.coordinates().len() - 1;
        for (name, &coordinate) in self.columns.names.iter_mut().zip(first.coordinates()) {
            *name = Numbers::fixed(coordinate as i64);
        }
        self.columns.names[axis] =
            Numbers::counting(first.coordinates()[axis] as i64).ok_or(Stop::DOUBT)?;
        // The named sets are listed as far as the last position needs them.
        let mut last = first;
        last.coordinates_mut()[axis] += len as u64 - 1;
        self.walker.start(last.coordinates());
        self.columns.height = 0;
        plan.0.iter().try_for_each(|kind| self.take_turn(kind, &kind.clauses, Lanes::first(len)))
    }
}
