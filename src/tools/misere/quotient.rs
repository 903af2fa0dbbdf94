//! The search for a misère quotient as a question, its answer, and the answer's certificate.

use std::io::{BufWriter, Write};
use std::ops::RangeBounds;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::monoid::Element;
use super::search::PartialQuotient;
use super::words;
use crate::base::budget::Budget;
use crate::base::deadline::Deadline;
use crate::base::error::{At, Error, Result, invalid};
use crate::base::setters::setters;
use crate::files::guard::{Guarded, is_stream, open_stream};
use crate::game::{Game, notation};
use crate::generator::options::Options;
use crate::generator::sequence::Wanted;

const USUAL_TIME: Duration = Duration::from_secs(10);
/// A larger quotient is not put into words.
const LARGEST_PRESENTED_ORDER: u64 = 10_000;
const MOST_PRESENTED_HEAPS: u64 = 100_000;

/// A search for the misère quotient of a game on heaps: the monoid in which sums of its heaps are
/// equal if no other sum tells them apart.
///
/// ```
/// use grundy::{Options, QuotientSearch};
///
/// let kayles = QuotientSearch::new().run(&"kayles".parse()?, .., &Options::new())?;
/// assert_eq!((kayles.order, kayles.preperiod, kayles.period), (40, Some(71), Some(12)));
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct QuotientSearch {
    /// Stop after this long. With no last heap either, the default is 10 seconds.
    pub time: Option<Duration>,
}

/// For how many heaps a [`Quotient`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum QuotientStatus {
    /// For all, by the periodicity theorem.
    Proved,
    /// For those up to its last heap.
    Partial,
}

/// The verified quotient of a game's first heaps, or of all.
#[derive(Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Quotient {
    /// The game.
    pub game: Game,
    /// Whether it holds for all heaps.
    pub status: QuotientStatus,
    /// The last heap that was verified.
    pub last_heap: u64,
    /// The number of elements.
    pub order: u64,
    /// The number of those whose sums are lost for the player to move.
    pub losing: u64,
    /// If it is proved, the first heap from which the heaps' elements repeat.
    pub preperiod: Option<u64>,
    /// Their least period.
    pub period: Option<u64>,
    /// Each heap at which the order grew, with the order and the number of losing elements.
    pub changes: Vec<[u64; 3]>,
    /// What ended the search before its last heap: `time`, `memory` or `interruption`.
    pub stopped_by: Option<&'static str>,
    #[serde(skip)]
    found: Arc<PartialQuotient>,
}

/// A [`Quotient`] in words such as `ab^2`. The empty sum is `1`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Presentation {
    /// The name of each generator, and the first heap that it is the element of.
    pub generators: Vec<(String, u64)>,
    /// Pairs of equal words, from which all others follow.
    pub relations: Vec<[String; 2]>,
    /// The losing elements.
    pub losing: Vec<String>,
    /// The element of each heap from 0, to the end of the first period or else to the last heap.
    /// It ends after 100,000, and the certificate has all.
    pub heaps: Vec<String>,
}

impl QuotientSearch {
    /// With no time limit of its own.
    pub fn new() -> Self {
        Self::default()
    }

    setters!(time: impl Into<Option<Duration>>);

    /// Takes one heap after another, until a period is proved or `heaps` end.
    ///
    /// Many quotients are infinite. If the time or the memory runs out, or the work is cancelled,
    /// the result is the last quotient that was verified: see [`Quotient::stopped_by`].
    pub fn run(
        &self,
        game: &Game,
        heaps: impl RangeBounds<u64>,
        options: &Options,
    ) -> Result<Quotient> {
        let Wanted { first, end } = Wanted::new(heaps)?;
        if first > Some(0) {
            invalid!("a quotient starts at heap 0");
        }
        let time = self.time.or(end.is_none().then_some(USUAL_TIME));
        let budget = options.budget();
        budget.announce(end.unwrap_or(0));
        Quotient::search(game, end.map_or(u64::MAX, |end| end.saturating_sub(1)), time, &budget)
    }
}

impl Quotient {
    pub(crate) fn search(
        game: &Game,
        last_heap: u64,
        time: Option<Duration>,
        budget: &Budget,
    ) -> Result<Self> {
        game.check_heaps("a quotient").and(game.check_has_moves("a quotient"))?;
        let budget = Budget { deadline: time.and_then(Deadline::after), ..budget.clone() };
        let mut found = PartialQuotient::new(game);
        let stopped_by = match found.extend(last_heap, &budget.without_grace()) {
            Ok(()) => None,
            Err(Error::OutOfTime) => Some("time"),
            Err(Error::Memory { .. }) => Some("memory"),
            Err(Error::Interrupted) => Some("interruption"),
            Err(error) => return Err(error),
        };
        let monoid = &found.verified.monoid;
        Ok(Self {
            game: game.clone(),
            status: found.period.map_or(QuotientStatus::Partial, |_| QuotientStatus::Proved),
            last_heap: found.last_heap(),
            order: monoid.order() as u64,
            losing: monoid.count_losing() as u64,
            preperiod: found.period.map(|found| found.preperiod),
            period: found.period.map(|found| found.period),
            changes: found.changes.clone(),
            stopped_by,
            found: Arc::new(found),
        })
    }

    /// Whether the search was stopped while the next heap made the quotient grow and grow, as an
    /// infinite one does.
    pub fn is_stalled(&self) -> bool {
        self.found.is_stalled
    }

    fn losing_elements(&self) -> impl Iterator<Item = Element> {
        let is_losing = &self.found.verified.monoid.is_losing;
        (0..self.order as Element).filter(|&element| is_losing[element as usize])
    }

    /// `None` if it has more than 10,000 elements.
    pub fn presentation(&self) -> Option<Presentation> {
        let monoid =
            Some(&self.found.verified.monoid).filter(|_| self.order <= LARGEST_PRESENTED_ORDER)?;
        let word = |element| words::of_element(monoid, element);
        let end = self.found.period.map_or(self.last_heap + 1, |period| period.end());
        let generators = monoid.generators.iter().enumerate();
        Some(Presentation {
            generators: generators
                .map(|(place, one)| (words::name(place), one.heap as u64))
                .collect(),
            relations: words::relations(monoid),
            losing: self.losing_elements().map(word).collect(),
            heaps: (0..end.min(MOST_PRESENTED_HEAPS))
                .map(|heap| word(self.found.element(heap)))
                .collect(),
        })
    }

    /// Writes the certificate that `grundy-check` confirms, as `docs/formats.md` specifies it. It
    /// replaces a file as [`Export::save`](crate::Export::save) does.
    pub fn save(&self, path: &Path, force: bool) -> Result<()> {
        if is_stream(path) {
            return self.write_certificate(open_stream(path)?).at(path);
        }
        let output = Guarded::new(path, self.game.file(), force)?;
        self.write_certificate(output.file()).at(path)?;
        output.publish()
    }

    /// Fails as [`Self::save`] would at `path`, before any work is done.
    #[doc(hidden)]
    pub fn check_path(game: &Game, path: &Path, force: bool) -> Result<()> {
        if is_stream(path) { Ok(()) } else { Guarded::new(path, game.file(), force).map(drop) }
    }

    fn write_certificate(&self, out: impl Write) -> std::io::Result<()> {
        #[derive(serde::Serialize)]
        struct Certificate<'a> {
            misere_quotient: u32,
            game: String,
            preperiod: Option<u64>,
            period: Option<u64>,
            order: u64,
            losing: Vec<Element>,
            heaps: &'a [Element],
            generators: Vec<&'a [Element]>,
        }
        let verified = &self.found.verified;
        let certificate = Certificate {
            misere_quotient: 1,
            game: notation::stored(&self.game),
            preperiod: self.preperiod,
            period: self.period,
            order: self.order,
            losing: self.losing_elements().collect(),
            heaps: &verified.elements,
            generators: verified.monoid.generators.iter().map(|one| &one.times[..]).collect(),
        };
        let mut out = BufWriter::new(out);
        serde_json::to_writer(&mut out, &certificate)?;
        writeln!(out).and_then(|()| out.flush())
    }
}

impl std::fmt::Debug for Quotient {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut quotient = f.debug_struct("Quotient");
        quotient.field("game", &self.game).field("status", &self.status);
        quotient
            .field("last_heap", &self.last_heap)
            .field("order", &self.order)
            .finish_non_exhaustive()
    }
}
