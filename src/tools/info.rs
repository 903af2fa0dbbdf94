//! What a game or a file is, without computing a value.

use std::path::Path;

use crate::base::error::Result;
use crate::files::subject::Subject;
use crate::files::text::Reading;
use crate::game::Game;
use crate::generator::engine::Quantity;
use crate::generator::options::Options;
use crate::generator::period::Period;
use crate::generator::sequence::Read;
use crate::generator::store::checkpoint::{Checkpoint, Purpose};
use crate::generator::store::table::{Table, is_table};
use crate::tools::sweep::SweepInfo;

/// What a user's text stands for. It serialises with its variant under `kind`.
///
/// ```
/// use grundy::{Info, Options};
///
/// let Info::Game(info) = Info::of("dawsons-kayles", &Options::default())? else { panic!() };
/// assert_eq!((info.standard, info.shift), (Some("0.137".parse()?), Some(1)));
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Info {
    /// A notation or a name.
    Game(GameInfo),
    /// A native table.
    Table(StoredInfo),
    /// The checkpoint of a search for a period, or of statistics.
    Checkpoint(StoredInfo),
    /// The output of a sweep.
    Sweep(SweepInfo),
    /// A file of values, such as a b-file.
    Values(StoredInfo),
}

/// What the rules alone tell of a game.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct GameInfo {
    /// The game.
    pub game: Game,
    /// The names that stand for it.
    pub names: Vec<&'static str>,
    /// Of a finite code without `!`, its standard form. Codes that share one are *cousins*.
    pub standard: Option<Game>,
    /// Heap n + `shift` of the game has the value of heap n of its standard form.
    pub shift: Option<u64>,
    /// Of a rule that is really a set or a code, that game.
    pub same_as: Option<Game>,
    /// A sentence for each kind of move.
    pub moves: Vec<String>,
    /// How the positions of a named game are counted as heaps, where that is not plain.
    pub note: Option<&'static str>,
}

/// What a table, a checkpoint or a file of values holds.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct StoredInfo {
    /// `None` for a file of values.
    pub game: Option<Game>,
    /// The first heap: 0, unless a file of values starts later.
    pub from: u64,
    /// The last heap. It is 0 in a checkpoint of work that has only begun.
    pub last_heap: u64,
    /// The proved period that the file states. Its keys are those of a
    /// [`PeriodReport`](crate::reports::PeriodReport).
    #[serde(flatten, serialize_with = "serialize_period")]
    pub found: Option<Period>,
    /// Whether that is a period of wins and losses alone.
    pub outcomes: bool,
    /// Of a checkpoint, the work that goes on from it: `period`, `outcome-period` or `stats`.
    pub task: Option<&'static str>,
    /// In a checkpoint of a game that splits in two, the largest value so far.
    pub max_value: Option<u64>,
    /// In the same, the number of rare heaps under the engine's mask, without heap 0.
    pub rare_heaps: Option<u64>,
    /// The last of those, or 0 if there is none.
    pub last_rare: Option<u64>,
    /// Of a native table, the bytes of each value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<usize>,
    /// Of a native table, where its values start in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
}

fn serialize_period<S: serde::Serializer>(
    found: &Option<Period>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    use serde::ser::SerializeMap;

    let mut map = serializer.serialize_map(None)?;
    Period::serialize_entries(*found, &mut map)?;
    map.end()
}

impl Info {
    /// A notation wins over a file of the same name. A file may be in use by the run that writes
    /// it.
    pub fn of(text: &str, options: &Options) -> Result<Self> {
        let path = Path::new(text);
        if path.is_file()
            && text.parse::<Game>().is_err()
            && let Some(info) = Self::of_own_file(path, options.memory_limit())?
        {
            return Ok(info);
        }
        let subject = Subject::open(text, &Reading::default(), options)?;
        Ok(match subject.known_game().cloned() {
            Some(game) => Self::Game(GameInfo::of(&game)),
            None => {
                let heaps = subject.stored_heaps().unwrap_or(0..1);
                Self::Values(StoredInfo {
                    from: heaps.start,
                    ..StoredInfo::new(None, heaps.end, None)
                })
            }
        })
    }

    /// `None` unless this program wrote the file for its own use.
    fn of_own_file(path: &Path, memory: u64) -> Result<Option<Self>> {
        if is_table(path) {
            let table = Table::open(path)?;
            let info = StoredInfo::new(Some(table.game().clone()), table.len(), table.period());
            let (_, offset, width) = table.into_file();
            let info = StoredInfo { width: Some(width), offset: Some(offset), ..info };
            return Ok(Some(Self::Table(info)));
        }
        let Some(saved) = Checkpoint::peek(path, memory)? else {
            return Ok(SweepInfo::of(path)?.map(Self::Sweep));
        };
        let task = match saved.purpose {
            Purpose::Period => "period",
            Purpose::OutcomePeriod => "outcome-period",
            Purpose::Stats => "stats",
        };
        let info = StoredInfo::new(Some(saved.game), saved.len, saved.period);
        let (rare_heaps, last_rare) = saved.rare.unzip();
        Ok(Some(Self::Checkpoint(StoredInfo {
            outcomes: saved.quantity == Quantity::Outcomes,
            task: Some(task),
            max_value: saved.max_value,
            rare_heaps,
            last_rare,
            ..info
        })))
    }
}

impl GameInfo {
    /// The facts about `game`.
    pub fn of(game: &Game) -> Self {
        let (standard, shift) =
            game.standard().map(|standard| (standard.form, standard.shift)).unzip();
        let names = game.names();
        let note = names
            .contains(&"treblecross")
            .then_some("In Treblecross, an empty strip of m cells is heap m + 2.");
        let (same_as, moves) = (game.twin().cloned(), game.moves_in_words());
        Self { game: game.clone(), names, standard, shift, same_as, moves, note }
    }
}

impl StoredInfo {
    fn new(game: Option<Game>, end: u64, found: Option<Period>) -> Self {
        Self {
            game,
            from: 0,
            last_heap: end.saturating_sub(1),
            found,
            outcomes: false,
            task: None,
            max_value: None,
            rare_heaps: None,
            last_rare: None,
            width: None,
            offset: None,
        }
    }
}
