//! The memory of batches that are closed. A batch has hundreds of kilobytes of marks, so a worker
//! gets back those that are still in its own cache.

use std::sync::{Mutex, MutexGuard};

use super::batch::DenseBatch;

#[derive(Default)]
pub struct Spares(Mutex<Vec<Box<DenseBatch>>>);

impl Spares {
    /// The latest of this worker's own, or else any.
    pub fn take(&self) -> Box<DenseBatch> {
        let worker = rayon::current_thread_index();
        let mut spares = self.lock();
        let own = spares.iter().rposition(|batch| batch.worker == worker);
        let spare = own.or((!spares.is_empty()).then_some(0)).map(|place| spares.remove(place));
        drop(spares);
        let mut batch = spare.unwrap_or_default();
        batch.worker = worker;
        batch
    }

    pub fn extend(&self, batches: impl IntoIterator<Item = Box<DenseBatch>>) {
        self.lock().extend(batches);
    }

    pub fn clear(&self) {
        self.lock().clear();
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Box<DenseBatch>>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}
