//! Reading any computed heap, whether or not the history still holds it.

use std::ops::Range;

use super::{Engine, History, Setup, Step, Stretch};
use crate::base::error::Result;
use crate::base::values::{Slice, Values};

/// What a cursor needs of a [`Computation`](super::Computation).
pub trait Replayable {
    fn history(&self) -> &History;

    fn setup(&self) -> &Setup;

    /// How many values in a row decide the next. `None` if it takes all before it.
    fn reach(&self) -> Option<u64>;

    /// An engine that gives the dropped values again, from any [`Self::reach`] of them in a row.
    fn replayer(&self) -> Box<dyn Engine>;
}

/// Reads are cheap in ascending order. A jump replays from the nearest landmark.
/// A cursor serves one computation, and only until that advances.
#[derive(Default)]
pub struct Cursor(Option<Replay>);

/// A second engine, which runs over heaps that the first has certified and dropped.
pub(super) struct Replay {
    history: History,
    engine: Box<dyn Engine>,
    reach: u64,
}

impl Cursor {
    /// The first values of `heaps`, at least one. The first heap must have been computed.
    pub fn read<'a>(
        &'a mut self,
        source: &'a impl Replayable,
        heaps: Range<u64>,
    ) -> Result<Slice<'a>> {
        debug_assert!(
            heaps.start < heaps.end.min(source.history().len()),
            "heaps {heaps:?} of {}",
            source.history().len()
        );
        source.setup().budget.check_stop()?;
        if let Some(held) = source.history().from(heaps.start) {
            return Ok(held.take(heaps.end - heaps.start));
        }
        let replay = match self.0.take() {
            Some(replay) if replay.is_nearest(source, heaps.start) => self.0.insert(replay),
            _ => {
                let start = source.history().replay_start(heaps.start, source.reach().unwrap_or(0));
                self.0.insert(Replay::after(source, start)?)
            }
        };
        // Replay is exact only for heaps that the engine has certified.
        replay.read(source.setup(), heaps.start..heaps.end.min(source.history().len()))
    }

    pub fn collect(&mut self, source: &impl Replayable, heaps: Range<u64>) -> Result<Values> {
        let count = heaps.end - heaps.start;
        let width = source.history().width();
        let mut values = Values::zeroed(0, width);
        if !values.try_grow(count as usize) {
            return Err(source.history().too_large(count));
        }
        while (values.len() as u64) < count {
            values.extend(self.read(source, heaps.start + values.len() as u64..heaps.end)?);
        }
        Ok(values)
    }
}

impl Replay {
    /// Starts at the end of a stretch that is held.
    pub fn after(source: &impl Replayable, stretch: &Stretch) -> Result<Self> {
        let held = source.history();
        let reach = source.reach().ok_or_else(|| held.too_large(held.len()))?;
        debug_assert!(stretch.holds(reach), "nothing to replay from");
        let mut history = History::new(source.setup());
        history.replace_ends(
            Values::default(),
            Stretch::ending_at(stretch.end(), stretch.latest(reach)),
        );
        Ok(Self { history, engine: source.replayer(), reach })
    }

    /// Whether going on from here reaches `heap`, and no later than starting afresh would.
    fn is_nearest(&self, source: &impl Replayable, heap: u64) -> bool {
        self.history.tail_start() <= heap
            && source.history().replay_start(heap, self.reach).end() <= self.history.len()
    }

    pub fn read(&mut self, setup: &Setup, heaps: Range<u64>) -> Result<Slice<'_>> {
        while self.history.len() <= heaps.start {
            setup.budget.check_stop()?;
            // This history comes on top of the computation's own, so it keeps little slack.
            if self.history.tail().len() as u64 > self.reach + self.reach / 4 {
                self.history.keep_latest(self.reach);
            }
            let step = self.engine.step(&mut self.history, setup, heaps.end)?;
            debug_assert!(matches!(step, Step::Appended), "a replay needs nothing but its reach");
        }
        Ok(self.history.latest(self.history.len() - heaps.start).take(heaps.end - heaps.start))
    }
}
