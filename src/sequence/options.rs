//! What a computation may use.

use std::sync::LazyLock;

use crate::engine::Config;
use crate::engine::kernel::Platform;

/// The threads and memory that a [`Sequence`](crate::Sequence) may use. No value or period depends on them.
///
/// ```
/// let mut options = grundy::Options::default();
/// options.threads = Some(1);
/// options.memory = Some(64 << 20);
/// let mut sequence = grundy::Sequence::with_options(&"0.167".parse()?, &options);
/// assert_eq!(sequence.value(3)?, 2);
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How many threads to divide the work for, on the current rayon pool. With 1, all work stays on
    /// the calling thread. The default is the size of the pool.
    pub threads: Option<usize>,
    /// The cap on private memory, in bytes. The default is half of what the machine or its cgroup allows.
    pub memory: Option<u64>,
}

impl Options {
    pub(crate) fn config(&self) -> Config {
        let threads = self.threads.unwrap_or_else(rayon::current_num_threads).clamp(1, 1 << 10);
        Config::new(Platform::fastest(), threads, self.memory.unwrap_or_else(|| *USUAL_MEMORY))
    }
}

static USUAL_MEMORY: LazyLock<u64> = LazyLock::new(|| {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    match system.total_memory() {
        // The system does not say.
        0 => 1 << 30,
        total => system.cgroup_limits().map_or(total, |limits| limits.total_memory.min(total)) / 2,
    }
});
