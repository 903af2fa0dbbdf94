//! Reading any computed heap, whether or not the history still holds it.

use std::ops::Range;

use super::{Computation, Engine, History, Stretch};
use crate::error::Result;
use crate::values::{Slice, Values};

/// Reads are cheap in ascending order. A jump replays from the nearest landmark.
/// A cursor serves one computation, and only until that advances.
#[derive(Default)]
pub struct Cursor(Option<Replay>);

struct Replay {
    history: History,
    engine: Box<dyn Engine>,
    reach: u64,
}

impl Cursor {
    /// The first values of `heaps`, at least one. The first heap must have been computed.
    pub fn read<'a>(&'a mut self, source: &'a Computation, heaps: Range<u64>) -> Result<Slice<'a>> {
        source.config.check_cancelled()?;
        if let Some(held) = source.history.from(heaps.start) {
            return Ok(held.take(heaps.end - heaps.start));
        }
        let replay = match self.0.take() {
            Some(replay) if replay.is_nearest(source, heaps.start) => self.0.insert(replay),
            _ => self.0.insert(Replay::new(source, heaps.start)?),
        };
        // Replay is exact only for heaps that the engine has certified.
        let until = heaps.end.min(source.len());
        while replay.history.len() <= heaps.start {
            source.config.check_cancelled()?;
            if replay.history.tail().len() as u64 > 2 * replay.reach {
                replay.history.keep_latest(replay.reach);
            }
            replay.engine.extend(&mut replay.history, until)?;
        }
        Ok(replay.history.latest(replay.history.len() - heaps.start).take(until - heaps.start))
    }

    pub fn collect(&mut self, source: &Computation, heaps: Range<u64>) -> Result<Values> {
        let (count, width) = (heaps.end - heaps.start, source.history.width());
        let mut values = Values::zeroed(0, width);
        if !values.try_grow(count as usize) {
            return Err(source.history.too_large(count * width as u64));
        }
        while (values.len() as u64) < count {
            values.extend(self.read(source, heaps.start + values.len() as u64..heaps.end)?);
        }
        Ok(values)
    }
}

impl Replay {
    fn new(source: &Computation, heap: u64) -> Result<Self> {
        let (Some(window), Some(engine)) = (source.engine.window(), source.engine.replayer()) else {
            return Err(source.history.too_large(source.len() * source.history.width() as u64));
        };
        let start = source.history.replay_start(heap, window.reach);
        let values =
            Values::from(start.values.as_slice().skip(start.values.len().saturating_sub(window.reach as usize)));
        let mut history = History::new(&source.config);
        history.replace_ends(Values::default(), Stretch { start: start.end() - values.len() as u64, values });
        Ok(Self { history, engine, reach: window.reach })
    }

    fn is_nearest(&self, source: &Computation, heap: u64) -> bool {
        self.history.tail_start() <= heap && source.history.replay_start(heap, self.reach).end() <= self.history.len()
    }
}
