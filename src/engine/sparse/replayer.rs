//! Computes heaps again that are known to be common, which takes the candidates alone.

use super::pipeline::{Guesser, Unpacker};
use super::space::Space;
use crate::engine::{Config, Engine, History};
use crate::error::Result;

pub struct Replayer {
    space: Space,
    config: Config,
    guesser: Option<Guesser>,
    unpacker: Unpacker,
}

impl Replayer {
    pub fn new(space: Space, config: Config) -> Self {
        Self { space, config, guesser: None, unpacker: Unpacker::default() }
    }

    fn one_heap(&self, history: &History) -> u64 {
        let (heap, tail, mask) = (history.len(), history.tail(), self.space.mask);
        let mut seen = vec![false; 2 * self.space.ceiling() as usize + 2];
        for (offset, xor) in self.space.common_moves() {
            seen[(tail.get(tail.len() - offset as usize) ^ xor) as usize] = true;
        }
        (0..).zip(seen).find(|&(value, seen)| !seen && mask.is_common(heap, value)).map_or(0, |(value, _)| value)
    }
}

impl Engine for Replayer {
    fn extend(&mut self, history: &mut History, until: u64) -> Result<()> {
        let (start, space, config) = (history.len(), &self.space, &self.config);
        if !space.fits_bytes() || config.check_scratch(2 * space.tap_bytes(), "").is_err() {
            return (start..until.min(start + 1024)).try_for_each(|_| history.push(self.one_heap(history)));
        }
        let guesser = self.guesser.get_or_insert_with(|| Guesser::new(space, history, config));
        let count = guesser.chunk_len().min((until - start) as usize);
        let mut packed = guesser.guess(count).to_vec();
        packed.resize(count.next_multiple_of(64), 0);
        let width = crate::values::width_of(space.max_value);
        history.extend(self.unpacker.unpack(config, space.mask, start, &packed, width).take(count as u64))
    }
}
