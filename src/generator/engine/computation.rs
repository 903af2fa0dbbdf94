//! An engine with its history, which is kept as short as the game allows.

use super::choice::{Chosen, choose};
use super::replay::{Cursor, Replayable};
use super::splitting::Space;
use super::taps::BYTE_BATCH_HEAPS;
use super::{Engine, History, Quantity, Retention, Setup, Snapshot, Step, Stretch};
use crate::base::error::Result;
use crate::base::values::{Slice, Values};
use crate::game::Game;

/// Values held beyond the longest move: kernels read a whole batch back, and a sliding range one
/// heap more.
pub const REACH_MARGIN: u64 = BYTE_BATCH_HEAPS as u64 + 1;

/// A game's values from heap 0 up to wherever they have been computed.
pub struct Computation {
    pub history: History,
    pub setup: Setup,
    game: Game,
    quantity: Quantity,
    engine: Chosen,
    /// The first values, and the latest, that the engine has asked for.
    keep: u64,
}

/// What a checkpoint holds of a computation.
pub struct Saved {
    pub head: Values,
    pub landmarks: Vec<Stretch>,
    pub tail: Stretch,
    pub snapshot: Option<Snapshot>,
}

impl Saved {
    /// The number of rare heaps without heap 0, and the last of them or else 0. `None` without a
    /// sparse space.
    pub fn rare_heaps(&self) -> Option<(u64, u64)> {
        let mask = self.snapshot.as_ref()?.mask;
        let first_values = if self.tail.start == 0 { &self.tail.values } else { &self.head };
        let heaps = (0..).zip(first_values.as_slice().iter()).skip(1);
        let rare = heaps.filter(|&(heap, value)| !mask.is_common(heap, value));
        Some(rare.fold((0, 0), |(count, _), (heap, _)| (count + 1, heap)))
    }
}

impl Computation {
    pub fn new(game: &Game, quantity: Quantity, setup: &Setup) -> Self {
        Self {
            history: History::new(setup),
            setup: setup.clone(),
            game: game.clone(),
            quantity,
            engine: choose(game, quantity, &setup.tuning),
            keep: setup.tuning.least_held,
        }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn quantity(&self) -> Quantity {
        self.quantity
    }

    /// The number of heaps computed.
    pub fn len(&self) -> u64 {
        self.history.len()
    }

    /// The mask and the rare heaps, if the engine keeps them.
    pub fn sparse_space(&self) -> Option<&Space> {
        match &self.engine {
            Chosen::Splitting(splitting) => Some(splitting.space()),
            Chosen::Plain(_) => None,
        }
    }

    /// The longest move of a game in which that many values in a row decide the next.
    fn deciding_move(&self) -> Option<u64> {
        let shape = self.game.shape();
        shape.longest_move.filter(|_| shape.most_parts <= 1 && !self.setup.tuning.by_definition)
    }

    /// How much of the past is needed. `None` if it is every value.
    pub fn retention(&self) -> Option<Retention> {
        let farthest_move = match &self.engine {
            Chosen::Splitting(splitting) => splitting.farthest_tap()?,
            Chosen::Plain(_) => self.deciding_move()?,
        };
        let reach = farthest_move.saturating_add(REACH_MARGIN);
        Some(Retention { reach, keep: self.keep.max(reach) })
    }

    /// Whether more memory would have kept more of the past, in which a period search might have
    /// seen more.
    pub fn is_cramped(&self) -> bool {
        let lacks_values =
            self.setup.holds_less_than_usual() || self.keep >= self.history.largest_keep();
        !self.history.is_whole() && (lacks_values || self.history.lacks_landmarks())
    }

    /// The least known D such that each heap from `from` on was decided by the D values before it
    /// and the first D values.
    pub fn deciding_depth(&self, from: u64) -> Option<u64> {
        let depth = match &self.engine {
            Chosen::Splitting(splitting) => splitting.deciding_depth(from)?,
            Chosen::Plain(_) => self.deciding_move()?,
        };
        Some(depth.max(1))
    }

    /// Gives up the working space of an engine that can start afresh, to make room for a replay's.
    pub fn free_working_space(&mut self) {
        if matches!(self.engine, Chosen::Plain(_)) && !self.history.is_whole() {
            self.engine = Chosen::Plain(self.replayer());
        }
    }

    /// Computes at least one more value unless the time is due, and at most `until` in all. They
    /// end the history's tail.
    pub fn advance(&mut self, until: u64) -> Result<()> {
        debug_assert!(until > self.len(), "there is nothing to compute");
        self.grow(|engine, history, setup| match engine {
            Chosen::Plain(engine) => engine.step(history, setup, until),
            Chosen::Splitting(engine) => engine.step(history, setup, until),
        })?;
        debug_assert!(self.len() <= until, "the engine went past the last heap asked for");
        Ok(())
    }

    /// Takes over the next values from a store: at least one, and perhaps not all.
    pub fn adopt(&mut self, values: Slice) -> Result<()> {
        self.grow(|engine, history, setup| match engine {
            Chosen::Plain(_) => history.extend(values).map(|()| Step::Appended),
            Chosen::Splitting(engine) => engine.adopt(history, setup, values),
        })
    }

    /// Repeats `step`, and gives the engine what it asks for, until the history has grown.
    fn grow(
        &mut self,
        mut step: impl FnMut(&mut Chosen, &mut History, &Setup) -> Result<Step>,
    ) -> Result<()> {
        let before = self.len();
        if let Some(retention) = self.retention() {
            self.history.trim(retention);
        }
        while self.len() == before {
            self.hold(self.retention().map_or(u64::MAX, |retention| retention.keep))?;
            match step(&mut self.engine, &mut self.history, &self.setup)? {
                // Whoever set the time may then sum up.
                Step::Appended if self.setup.budget.time_left().is_zero() => break,
                Step::Appended => {}
                Step::NeedsHistory(keep) => {
                    debug_assert!(
                        !self.history.holds(keep),
                        "the engine asks for what it has, and would for ever"
                    );
                    self.keep = keep;
                }
                Step::HandOver(engine) => {
                    self.hold(u64::MAX)?;
                    self.engine = Chosen::Plain(engine);
                }
            }
        }
        if let Some(retention) = self.retention() {
            self.history.leave_landmark(retention);
        }
        Ok(())
    }

    /// Replays as much as it takes to hold the first `keep` and the latest `keep` values.
    fn hold(&mut self, keep: u64) -> Result<()> {
        if self.history.holds(keep) {
            return Ok(());
        }
        let len = self.len();
        let ends_meet = keep >= len / 2;
        let head_len = if ends_meet { 0 } else { keep };
        let tail_start = if ends_meet { 0 } else { len - keep };
        self.history.check_room(head_len + len - tail_start)?;
        let mut cursor = Cursor::default();
        let head = cursor.collect(self, 0..head_len)?;
        let tail = cursor.collect(self, tail_start..len)?;
        self.history.replace_ends(head, Stretch { start: tail_start, values: tail });
        debug_assert!(self.history.holds(keep) && self.len() == len);
        Ok(())
    }

    /// A copy of what a checkpoint holds.
    pub fn saved(&self) -> Saved {
        let (head, marks, tail) = self.history.parts();
        let mut landmarks: Vec<_> = marks.cloned().collect();
        landmarks.sort_by_key(Stretch::end);
        Saved {
            head: head.values.clone(),
            landmarks,
            tail: tail.clone(),
            snapshot: self.snapshot(),
        }
    }

    /// What the engine knows that a trimmed history does not tell.
    pub fn snapshot(&self) -> Option<Snapshot> {
        match &self.engine {
            Chosen::Splitting(splitting) => Some(splitting.snapshot()),
            Chosen::Plain(_) => None,
        }
    }

    /// The computation that was saved, in place of this fresh one. `None` if its parts do not fit
    /// together.
    pub fn restored(&self, saved: Saved) -> Option<Self> {
        let history = History::from_parts(&self.setup, saved.head, saved.landmarks, saved.tail)?;
        let mut restored = Self { history, ..Self::new(&self.game, self.quantity, &self.setup) };
        if let Chosen::Splitting(splitting) = &mut restored.engine {
            splitting.restore(&restored.history, &restored.setup, saved.snapshot)?;
        }
        let reach = restored.retention().map_or(u64::MAX, |retention| retention.reach);
        restored.history.sort_out_milestones(reach);
        restored.history.holds(reach).then_some(restored)
    }
}

impl Replayable for Computation {
    fn history(&self) -> &History {
        &self.history
    }

    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn reach(&self) -> Option<u64> {
        self.retention().map(|retention| retention.reach)
    }

    fn replayer(&self) -> Box<dyn Engine> {
        match &self.engine {
            Chosen::Splitting(splitting) => Box::new(splitting.replayer()),
            Chosen::Plain(_) => choose(&self.game, self.quantity, &self.setup.tuning).into_engine(),
        }
    }
}
