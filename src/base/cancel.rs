//! Stopping work from another thread, or from a signal handler.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::error::{Error, Result};

/// What long work looks at every few milliseconds. Its clones stop together.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Flags>);

#[derive(Debug, Default)]
struct Flags {
    own: AtomicBool,
    /// The one in the caller's options, which this crate never sets.
    callers: Option<Arc<AtomicBool>>,
}

impl Cancel {
    pub fn following(callers: Option<Arc<AtomicBool>>) -> Self {
        Self(Arc::new(Flags { own: AtomicBool::new(false), callers }))
    }

    /// For a part of the work, which can be stopped without the rest.
    pub fn for_part(&self) -> Self {
        Self::following(self.0.callers.clone())
    }

    pub fn stop(&self) {
        self.0.own.store(true, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<()> {
        let is_set = |flag: &AtomicBool| flag.load(Ordering::Relaxed);
        if is_set(&self.0.own) || self.0.callers.as_deref().is_some_and(is_set) {
            return Err(Error::Interrupted);
        }
        Ok(())
    }
}
