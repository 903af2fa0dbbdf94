//! A result of `grundy bench`, read back to be drawn or compared.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, invalid};
use crate::files::text::Input;
use crate::generator::options::Options;

/// A result names its kernel in these first bytes, however it is indented.
const START_BYTES: usize = 2000;
const MOST_BYTES: usize = 1 << 24;

/// What is needed of a result.
#[derive(Deserialize)]
pub struct Timings {
    /// Its file.
    #[serde(skip)]
    pub path: PathBuf,
    pub(crate) runs: Vec<TimedRun>,
    regimes: Vec<TimedGame>,
    #[serde(default)]
    busy: bool,
}

#[derive(Deserialize)]
pub struct TimedRun {
    pub game: String,
    pub threads: u16,
    pub speedup: f64,
    size: u64,
    seconds: f64,
}

#[derive(Deserialize)]
struct TimedGame {
    game: String,
    checksums: Vec<TimedSize>,
}

#[derive(Deserialize)]
struct TimedSize {
    size: u64,
    checksum: String,
    /// On the first thread count.
    seconds: Option<f64>,
}

/// Two results compared.
#[derive(Serialize)]
pub struct TimingRatios {
    /// At every size that both have run.
    pub checksums_agree: bool,
    /// The games with a size at which they differ.
    pub differing: Vec<String>,
    /// Whether either machine was busy, so that the ratios are doubtful.
    pub busy: bool,
    /// How many runs of the two have no partner.
    pub unpaired: usize,
    /// For each game and thread count that can be compared.
    pub runs: Vec<TimingRatio>,
}

#[derive(Serialize)]
pub struct TimingRatio {
    pub game: String,
    pub threads: u16,
    /// How many times as fast the second result is.
    pub ratio: f64,
}

impl Timings {
    /// `None` if the path is no file, or one of another kind.
    pub fn open(path: &Path, options: &Options) -> Result<Option<Self>> {
        let input = path.is_file().then(|| Input::open(path, &options.budget()));
        let Some(Ok(mut input)) = input else { return Ok(None) };
        let is_result =
            |start: &str| start.trim_start().starts_with('{') && start.contains("\"kernel\"");
        if !input.peek(START_BYTES).is_ok_and(is_result) {
            return Ok(None);
        }
        match serde_json::from_str::<Self>(input.peek(MOST_BYTES)?) {
            Ok(timings) if timings.runs.iter().all(TimedRun::is_possible) => {
                Ok(Some(Self { path: path.into(), ..timings }))
            }
            Ok(_) => invalid!("{} has a run that `grundy bench` cannot have timed", path.display()),
            Err(error) => {
                invalid!("{} is no whole result of `grundy bench`: {error}", path.display())
            }
        }
    }

    /// It is an error if the two have nothing in common.
    pub fn against(&self, other: &Self) -> Result<TimingRatios> {
        let games = self.regimes.iter().map(|timed| &timed.game);
        if games.clone().all(|game| self.common_sizes(other, game).next().is_none()) {
            invalid!(
                "{} and {} time no game at the same size",
                self.path.display(),
                other.path.display()
            );
        }
        let differs =
            |game: &&String| self.common_sizes(other, game).any(|(a, b)| a.checksum != b.checksum);
        let differing: Vec<_> = games.filter(differs).cloned().collect();
        let runs = self.runs.iter().filter_map(|run| {
            let ratio = self.ratio(other, run)?;
            Some(TimingRatio { game: run.game.clone(), threads: run.threads, ratio })
        });
        let runs: Vec<_> = runs.collect();
        let unpaired = (self.runs.len() + other.runs.len()).saturating_sub(2 * runs.len());
        let (checksums_agree, busy) = (differing.is_empty(), self.busy || other.busy);
        Ok(TimingRatios { checksums_agree, differing, busy, unpaired, runs })
    }

    /// Time grows faster than the size in most games, so only runs of one size are compared. If
    /// these two differ in size, their speed-ups carry over the ratio on the first thread count.
    fn ratio(&self, other: &Self, run: &TimedRun) -> Option<f64> {
        let same = other.runs_of(&run.game).find(|same| same.threads == run.threads)?;
        if same.size == run.size {
            return Some(run.seconds / same.seconds);
        }
        let [first, others] =
            [self, other].map(|timings| Some(timings.runs_of(&run.game).next()?.threads));
        let ratios =
            self.common_sizes(other, &run.game).filter_map(|(a, b)| Some(a.seconds? / b.seconds?));
        ratios.last().filter(|_| first == others).map(|ratio| ratio * same.speedup / run.speedup)
    }

    pub(crate) fn runs_of(&self, game: &str) -> impl Iterator<Item = &TimedRun> {
        self.runs.iter().filter(move |run| run.game == game)
    }

    fn sizes_of(&self, game: &str) -> impl Iterator<Item = &TimedSize> {
        self.regimes
            .iter()
            .filter(move |timed| timed.game == game)
            .flat_map(|timed| &timed.checksums)
    }

    fn common_sizes<'a>(
        &'a self,
        other: &'a Self,
        game: &'a str,
    ) -> impl Iterator<Item = (&'a TimedSize, &'a TimedSize)> {
        self.sizes_of(game).filter_map(move |own| {
            Some((own, other.sizes_of(game).find(|same| same.size == own.size)?))
        })
    }
}

impl TimedRun {
    fn is_possible(&self) -> bool {
        self.threads > 0 && self.seconds > 0.0 && self.speedup > 0.0 && self.speedup < 1e6
    }
}
