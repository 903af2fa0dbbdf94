//! What a computation may use, as callers say it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::base::budget::Budget;
use crate::base::cancel::Cancel;
use crate::base::machine::usual_memory;
use crate::base::progress::Progress;
use crate::base::setters::setters;
use crate::generator::engine::Setup;
use crate::generator::vector::Platform;

const MOST_THREADS: usize = 1 << 10;

/// The threads and memory that work may use, and how it is watched. No value or period depends on
/// them.
///
/// ```
/// let options = grundy::Options::new().threads(1).memory(64 << 20);
/// let mut sequence = options.sequence(&"0.167".parse()?);
/// assert_eq!(sequence.value(3)?, 2);
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How many threads to divide the work for, on the current rayon pool. With 1, all work stays
    /// on the calling thread. The default is the size of the pool.
    pub threads: Option<usize>,
    /// The cap on private memory, in bytes. The default is half of what the machine, its cgroup or
    /// `ulimit` allows.
    pub memory: Option<u64>,
    /// The code that computes the values.
    pub engine: EngineChoice,
    /// Once this is true, work soon ends with [`Error::Interrupted`](crate::Error::Interrupted).
    /// Tables, checkpoints and sweeps keep what was done.
    pub cancel: Option<Arc<AtomicBool>>,
    /// Is kept up to date by the work.
    pub progress: Option<Progress>,
}

/// The code that computes the values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineChoice {
    /// The fastest that this CPU runs.
    #[default]
    Auto,
    /// The same methods, with no optional CPU feature.
    Portable,
    /// AVX2 even where the CPU has more. Where it has less, this is [`Self::Auto`]: see
    /// [`Self::kernel`].
    Avx2,
    /// The definition: list every option, and take the mex.
    Reference,
}

impl EngineChoice {
    /// What this choice runs on this CPU: `avx512`, `avx2`, `sse4.2`, `neon`, `portable` or
    /// `reference`.
    pub fn kernel(self) -> &'static str {
        if self == Self::Reference { "reference" } else { self.platform().name() }
    }

    fn platform(self) -> Platform {
        match self {
            Self::Auto => Platform::fastest(),
            Self::Avx2 => Platform::named("avx2").unwrap_or_else(Platform::fastest),
            Self::Portable | Self::Reference => Platform::portable(),
        }
    }
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    setters!(
        threads: impl Into<Option<usize>>,
        memory: impl Into<Option<u64>>,
        engine: EngineChoice,
        cancel: impl Into<Option<Arc<AtomicBool>>>,
        progress: impl Into<Option<Progress>>,
    );

    /// The cap on private memory that holds: [`Self::memory`], or its default.
    pub fn memory_limit(&self) -> u64 {
        self.memory.unwrap_or_else(usual_memory)
    }

    pub(crate) fn budget(&self) -> Budget {
        Budget {
            threads: self.threads.unwrap_or_else(rayon::current_num_threads).clamp(1, MOST_THREADS),
            memory: self.memory_limit(),
            cancel: Cancel::following(self.cancel.clone()),
            deadline: None,
            progress: self.progress.clone(),
            share: None,
            goal: u64::MAX,
        }
    }

    pub(crate) fn setup(&self) -> Setup {
        let mut setup = Setup::new(self.engine.platform(), self.budget());
        setup.tuning.by_definition = self.engine == EngineChoice::Reference;
        setup
    }
}
