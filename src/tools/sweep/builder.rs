//! Which games a sweep has, and how far it searches each.

use std::path::PathBuf;
use std::time::Duration;

use super::families::{Families, FamilyOptions};
use super::row::SweepRow;
use super::run::Sweep;
use super::settings::{Settings, Shard};
use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::setters::setters;
use crate::files::games::Keep;
use crate::generator::options::Options;
use crate::generator::sequence::heap_after;

/// The last heap of a sweep that has no other limit.
const USUAL_LAST_HEAP: u64 = 10_000;
const USUAL_QUOTIENT_TIME: Duration = Duration::from_secs(10);

/// The settings of a [`Sweep`].
///
/// ```
/// use grundy::{Options, Sweep};
///
/// let sweep = Sweep::builder(&["sub:{a},{b},{a+b}"])
///     .loops(["a in 1..3".into(), "b in a+1..4".into()])
///     .conditions(["gcd(a, b) == 1".into()])
///     .build(&Options::new())?;
/// assert_eq!(sweep.write(&Options::new(), std::io::sink())?.proved, 5);
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SweepBuilder {
    families: Vec<String>,
    /// Keep only the subsets of this many moves.
    pub size: Option<u64>,
    /// Of a finished sweep's file, keep only the games that are not `proved` there.
    pub unproved: bool,
    /// Loops in the rule language, outermost first, such as `b in a+1..9`. With any, each family is
    /// a template in which `{EXPRESSION}` stands for its value.
    pub loops: Vec<String>,
    /// Conditions on the names of the loops, such as `gcd(a, b) == 1`.
    pub conditions: Vec<String>,
    /// Give a game up after this heap. The default is 10,000, or no limit if there is a time.
    pub last_heap: Option<u64>,
    /// Give a game up after this long. Its table then ends early too.
    pub time: Option<Duration>,
    /// The periods of wins and losses, and not of the values.
    pub outcomes: bool,
    /// The misère quotient of each game, and the period of its heaps' elements. Many are infinite,
    /// so the time is then 10 seconds by default.
    pub misere: bool,
    /// Give each row its [`seconds`](SweepRow::seconds), so that a pilot run can size a job.
    pub seconds: bool,
    /// Also write each game's native table, to the last heap, in this folder.
    pub tables: Option<PathBuf>,
    /// The part of the games to do.
    pub shard: Shard,
}

impl Sweep {
    /// A sweep of `families` with the default settings. `size` keeps the subsets of that many
    /// moves.
    pub fn new(families: &[impl AsRef<str>], size: Option<u64>) -> Result<Self> {
        Self::builder(families).size(size).build(&Options::new())
    }

    /// A family is a game, a native table, a code with `?` for any octal digit and `x` for any
    /// hexadecimal one, `subsets:1..15`, or `@FILE`. That has a game on each line or is a sweep's
    /// output, and `@-` is standard input.
    pub fn builder(families: &[impl AsRef<str>]) -> SweepBuilder {
        let families = families.iter().map(|family| family.as_ref().into()).collect();
        SweepBuilder { families, ..SweepBuilder::default() }
    }
}

impl SweepBuilder {
    setters!(
        size: impl Into<Option<u64>>,
        unproved: bool,
        loops: impl Into<Vec<String>>,
        conditions: impl Into<Vec<String>>,
        last_heap: impl Into<Option<u64>>,
        time: impl Into<Option<Duration>>,
        outcomes: bool,
        misere: bool,
        seconds: bool,
        tables: impl Into<Option<PathBuf>>,
        shard: Shard,
    );

    /// Reads the families and tries each turn of the loops, within the memory of `options`.
    pub fn build(self, options: &Options) -> Result<Sweep> {
        let heap_limit = self.last_heap.or(self.time.is_none().then_some(USUAL_LAST_HEAP));
        heap_limit.map(heap_after).transpose()?;
        if heap_limit.is_none() && self.tables.is_some() {
            return Err(Error::needs(Setting::LastHeap, "the tables need a last heap"));
        }
        if self.misere && (self.outcomes || self.tables.is_some()) {
            invalid!("a sweep of misère quotients has neither tables nor periods of outcomes");
        }
        let keep = match (self.unproved, self.outcomes) {
            (false, _) => Keep::All,
            (true, _) if self.misere => Keep::UnprovedQuotients,
            (true, false) => Keep::UnprovedValues,
            (true, true) => Keep::UnprovedOutcomes,
        };
        let reading = FamilyOptions { size: self.size, keep, budget: options.budget() };
        let families = Families::new(&self.families, &self.loops, &self.conditions, reading)?;
        let settings = Settings {
            family_size: families.len(),
            shard: self.shard,
            family_id: families.id(),
            heap_limit,
            time_limit: self
                .time
                .or(self.misere.then_some(USUAL_QUOTIENT_TIME))
                .map(|time| time.as_secs_f64()),
            outcomes: self.outcomes,
            misere: self.misere,
        };
        let mut columns = families.variables().to_vec();
        let of_quotients = SweepRow::QUOTIENT_COLUMNS.into_iter().filter(|_| self.misere);
        for name in of_quotients.chain(self.seconds.then_some(SweepRow::SECONDS)) {
            if columns.iter().any(|taken| taken == name) {
                invalid!("a row has a column called {name}; give the loop another name");
            }
            columns.push(name.into());
        }
        Ok(Sweep { families, settings, columns, is_timed: self.seconds, tables: self.tables })
    }
}
