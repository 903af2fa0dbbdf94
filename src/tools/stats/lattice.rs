//! Statistics of a rule with coordinates.

use super::{LARGEST_COUNTED, tally_cube};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result, Setting, invalid};
use crate::game::{Game, Position};
use crate::generator::engine::Lattice;
use crate::generator::options::Options;
use crate::generator::sequence::{Cube, Job};

/// A summary of the positions of a rule with coordinates, in lexicographic order. Its keys are
/// those of [`Stats`](crate::Stats).
///
/// ```
/// use grundy::{Job, LatticeStats, Options};
///
/// let rook = "rule(x, y): (x-k, y) for k in 1..x; (x, y-k) for k in 1..y".parse()?;
/// let stats = LatticeStats::of(&rook, &Job::up_to(5), &Options::default())?;
/// assert_eq!((stats.zeros, stats.max_value, stats.max_heap.coordinates()), (6, 7, &[2, 5][..]));
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct LatticeStats {
    /// The game.
    pub game: Game,
    /// The largest coordinate counted.
    pub last_heap: u64,
    /// The value of the far corner.
    pub last_value: u64,
    /// The largest value.
    pub max_value: u64,
    /// The first position that has it.
    pub max_heap: Position,
    /// The number of losing positions. The origin is one.
    pub zeros: u64,
    /// The last of them.
    pub last_zero: Position,
    /// How many positions have each value. `None` if a value exceeds 2^20.
    pub histogram: Option<Vec<u64>>,
    /// Null, as is `rare`.
    records: (),
    rare: (),
}

impl LatticeStats {
    /// Counts the positions whose coordinates are at most the job's last heap. If its time is up
    /// first, it counts those up to the largest coordinate that was reached. There is no
    /// checkpoint.
    pub fn of(game: &Game, job: &Job, options: &Options) -> Result<Self> {
        if job.checkpoint.is_some() {
            invalid!("a rule with coordinates has no checkpoint; leave it out");
        }
        let last = job
            .last_heap
            .ok_or_else(|| Error::needs(Setting::LastHeap, "the coordinates have no bound"))?;
        let mut setup = options.setup();
        setup.budget.deadline = job.time.and_then(Deadline::after);
        let (lattice, reached) = Lattice::in_time(game, last, &setup)?;
        let mut cube = Cube::new(lattice, 0..reached + 1, &options.budget());
        let tally = tally_cube(&mut cube, LARGEST_COUNTED)?;
        Ok(Self {
            game: game.clone(),
            last_heap: reached,
            last_value: tally.last_value,
            max_value: tally.largest().value,
            max_heap: cube.position(tally.largest().heap),
            zeros: tally.zeros(),
            last_zero: cube.position(tally.last_zero()),
            histogram: tally.histogram(),
            records: (),
            rare: (),
        })
    }
}
