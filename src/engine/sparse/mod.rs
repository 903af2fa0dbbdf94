//! Games whose moves leave at most two heaps, by the sparse-space method.
//!
//! Under a [`Mask`], only a split with exactly one rare part is worth a common value. So the rare
//! heaps alone give the least common value that is no option: the candidate. It is the heap's value
//! if every rare value below it has a witness among the options. This is exact for any mask, and
//! fast for one with few rare heaps.
//!
//! The [`scan`] works a heap at a time and can do anything. The [`pipeline`] takes over whenever
//! rare heaps have been absent for a while, and hands back the first heap that it cannot certify.

mod held;
mod mask;
mod pipeline;
mod replayer;
mod scan;
mod space;
mod witness;

pub use mask::{Mask, walsh_hadamard};
use pipeline::Pipeline;
pub use pipeline::Scout;
use scan::Scanner;
pub use space::RareHeap;
use space::Space;
use witness::Witnesses;

use super::general::General;
use super::kernel::GROUP;
use super::{Config, Engine, History, Window};
use crate::error::Result;
use crate::rules::Code;
use crate::values::Slice;

/// Common heaps in a row before the pipeline starts. They cost about as much as its set-up.
const CALM_HEAPS: u64 = 384;
/// Cycles of scanning, for each thread, after which the driver gets control back.
const WORK_A_CALL: u64 = 1 << 25;

/// What a trimmed history does not tell about the heaps that it has dropped.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// Every heap that is rare under it lies in the head.
    pub mask: Mask,
    pub max_value: u64,
    /// Pairs of an end and a depth, with ascending ends and descending depths. Each heap has its
    /// witnesses within the depth of the first pair that ends after it.
    pub depths: Vec<(u64, u64)>,
}

pub struct Sparse {
    config: Config,
    space: Space,
    scanner: Scanner,
    pipeline: Option<Pipeline>,
    witnesses: Witnesses,
    /// Takes over if values outgrow 16 bits.
    general: Option<General>,
    depths: Vec<(u64, u64)>,
    /// First and latest values that the deepest witnesses call for.
    keep: u64,
    /// The pipeline starts at this heap or later.
    calm_from: u64,
    /// The number of rare heaps at which the mask is chosen again.
    next_choice: usize,
}

impl Sparse {
    pub fn handles(code: &Code) -> bool {
        code.most_parts() == 2 && (code.block().is_empty() || code.takes_any_large_heap_whole())
    }

    pub fn new(code: &Code, config: Config) -> Self {
        Self {
            space: Space::new(code),
            scanner: Scanner::default(),
            pipeline: None,
            witnesses: Witnesses::default(),
            general: None,
            depths: Vec::new(),
            keep: config.least_window,
            calm_from: 0,
            next_choice: 16,
            config,
        }
    }

    fn note_depth(&mut self, end: u64, depth: u64) {
        while self.depths.pop_if(|&mut (_, earlier)| earlier <= depth).is_some() {}
        self.depths.push((end, depth));
    }

    /// Follows up on new values, which came under `old_mask`.
    fn review_mask(&mut self, history: &History, old_mask: Mask) {
        if self.space.rare.len() >= self.next_choice && history.is_whole() && history.width() <= 2 {
            self.space.choose_mask(history.tail());
            // A choice costs a pass over the values, which this many rare heaps have paid for.
            self.next_choice = self.space.rare.len() + self.space.rare.len() / 8 + 8;
        }
        if self.space.mask != old_mask {
            self.note_depth(history.len(), u64::MAX);
            self.witnesses = Witnesses::default();
            self.scanner = Scanner::default();
        }
    }

    fn pipeline_may_start(&self, len: u64) -> bool {
        let calm = CALM_HEAPS + self.space.reach() / 1024;
        len >= self.calm_from.max(self.space.reach() + calm)
            && self.space.fits_bytes()
            && self.config.check_scratch(self.space.tap_bytes(), "").is_ok()
    }

    fn run_pipeline(&mut self, history: &mut History, until: u64) -> Result<()> {
        let Self { config, space, witnesses, .. } = self;
        let pipeline = self.pipeline.take().filter(|pipeline| pipeline.can_run(history.len()));
        let mut pipeline = pipeline.unwrap_or_else(|| Pipeline::new(space, history, config, witnesses));
        let checked = pipeline.run(space, witnesses, history, config, until);
        // After an error, values may have been certified to an unknown depth.
        self.note_depth(history.len(), checked.as_ref().map_or(u64::MAX, |checked| checked.depth));
        if checked?.stopped {
            self.calm_from = history.len() + CALM_HEAPS;
        } else {
            self.pipeline = Some(pipeline);
        }
        Ok(())
    }

    fn run_scanner(&mut self, history: &mut History, until: u64) -> Result<()> {
        self.config.check_scratch(self.space.rare.len() as u64 * 32, "listing the rare heaps")?;
        let mut work = 0;
        while history.len() < until && work < WORK_A_CALL * self.config.threads as u64 && history.width() <= 2 {
            let old_mask = self.space.mask;
            let scanned = self.scanner.block(&mut self.space, history, &self.config, until);
            let depth = scanned.as_ref().map_or(u64::MAX, |scanned| scanned.depth + self.space.code.prefix_len());
            self.note_depth(history.len(), depth);
            self.review_mask(history, old_mask);
            let scanned = scanned?;
            if scanned.starved {
                return self.widen_window(history);
            }
            if self.pipeline_may_start(history.len()) {
                break;
            }
            work += scanned.work;
        }
        Ok(())
    }

    /// Asks for more of the history, since a witness or a rare heap's proof lies beyond it.
    fn widen_window(&mut self, history: &History) -> Result<()> {
        let held = history.head().len().min(history.tail().len()) as u64;
        let wider = (4 * held).min(history.largest_keep());
        if wider <= held {
            return Err(history.too_large(2 * history.len() * history.width() as u64));
        }
        self.keep = wider;
        Ok(())
    }
}

impl Engine for Sparse {
    fn extend(&mut self, history: &mut History, until: u64) -> Result<()> {
        if history.width() > 2 {
            let new = || General::new(self.space.code.clone(), self.config.clone());
            self.general.get_or_insert_with(new).extend(history, until)
        } else if self.pipeline.is_some() || self.pipeline_may_start(history.len()) {
            self.run_pipeline(history, until)
        } else {
            self.run_scanner(history, until)
        }
    }

    fn adopt(&mut self, history: &mut History, values: Slice) -> Result<()> {
        let (old_mask, old_max, old_rare) = (self.space.mask, self.space.max_value, self.space.rare.len());
        // Short steps at first let the mask settle before many heaps are listed under a poor one.
        let values = values.take(history.len() / 2 + 64);
        history.reserve(values.len(), values.max())?;
        self.space.register_all(self.config.platform, history.len(), values);
        if self.space.rare.len() > old_rare && !history.is_whole() {
            // The dropped heaps are replayed without the new rare heap, and then it is taken in.
            self.space.rare.truncate(old_rare);
            (self.space.mask, self.space.max_value, self.keep) = (old_mask, old_max, history.len());
            return Ok(());
        }
        history.extend(values)?;
        self.pipeline = None;
        self.note_depth(history.len(), u64::MAX);
        self.review_mask(history, old_mask);
        Ok(())
    }

    fn lend_scout(&mut self, len: u64, until: u64) -> Option<Scout> {
        self.pipeline.as_mut()?.lend(&self.space, len, until)
    }

    fn take_back(&mut self, scout: Scout) {
        if let Some(pipeline) = &mut self.pipeline {
            pipeline.take_back(scout);
        }
    }

    fn window(&self) -> Option<Window> {
        // The last group before a restart must hold no rare heap.
        let reach = self.space.reach() + GROUP as u64 + 1;
        (self.space.max_value <= u16::MAX.into()).then_some(Window { reach, keep: self.keep.max(reach) })
    }

    fn replayer(&self) -> Option<Box<dyn Engine>> {
        Some(Box::new(replayer::Replayer::new(self.space.clone(), self.config.clone())))
    }

    fn deciding_depth(&self, from: u64) -> Option<u64> {
        let &(_, deepest_witness) = self.depths.iter().find(|&&(end, _)| end > from)?;
        self.window().map(|_| deepest_witness.max(self.space.reach()).max(1))
    }

    fn snapshot(&self) -> Option<Snapshot> {
        Some(Snapshot { mask: self.space.mask, max_value: self.space.max_value, depths: self.depths.clone() })
    }

    fn restore(&mut self, history: &History, snapshot: Option<Snapshot>) -> bool {
        let (head, landmarks, tail) = history.parts();
        let held = landmarks.iter().map(|mark| &mark.values).chain([head, &tail.values]);
        let held_max = held.map(|values| values.as_slice().max()).max().unwrap_or(0);
        let has_snapshot = snapshot.is_some();
        let blank = Snapshot { mask: self.space.mask, max_value: held_max, depths: vec![(history.len(), u64::MAX)] };
        let Snapshot { mask, max_value, depths } = snapshot.unwrap_or(blank);
        let plausible = mask.bits != 0
            && mask.bits >> 32 == 0
            && (held_max..=history.len().saturating_mul(history.len())).contains(&max_value)
            && crate::values::width_of(max_value) == history.width()
            && mask.parity.is_none_or(|parity| self.space.allowed_parity() == Some(parity));
        if !plausible {
            return false;
        }
        (self.space.max_value, self.depths) = (max_value, depths);
        self.space.use_mask(mask, history.head());
        self.review_mask(history, mask);
        history.is_whole()
            || has_snapshot
                && self.window().is_some_and(|window| history.holds(window.reach))
                && !mask.any_rare(self.config.platform, history.tail_start(), history.tail())
    }

    fn rare_heaps(&self) -> Option<(Mask, &[RareHeap])> {
        self.general.is_none().then_some((self.space.mask, &self.space.rare))
    }
}
