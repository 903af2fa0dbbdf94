//! Opens items side by side and closes them in order, with no barrier between the two.
//!
//! ```text
//! slot 0:  | open 0 |close| open 3  |close| open 6
//! slot 1:  | open 1   |   |close| open 4 |  |close|
//! slot 2:  | open 2 |           |close| open 5   |close|
//! ```
//!
//! The slots are a window that slides over the items: closing one frees its slot for the next that
//! has none. No worker ever waits. One that has opened an item hands it in, and if nobody else is
//! closing, it closes all whose turn has come. So any number of workers gets through, down to one.

use std::ops::{ControlFlow, DerefMut};
use std::sync::Mutex;

use rayon::ScopeFifo;

/// Opens and then closes each item below `count`. Item `i` has the slot `i % slots.len()`. No item
/// is closed after a break. With one slot nothing enters rayon.
pub fn slide<T: Send>(
    slots: &mut [T],
    count: usize,
    open: impl Fn(usize, &mut T) + Sync,
    mut close: impl FnMut(usize, &mut T) -> ControlFlow<()> + Send,
) {
    if let [slot] = slots {
        let _ = (0..count).try_for_each(|index| {
            open(index, slot);
            close(index, slot)
        });
        return;
    }
    let turns = Mutex::new(Turns::new(slots.len(), count, close));
    rayon::in_place_scope_fifo(|scope| {
        (0..count).zip(slots).for_each(|(index, slot)| spawn(scope, &turns, &open, index, slot));
    });
}

fn spawn<'scope, 'slots: 'scope, T: Send>(
    scope: &ScopeFifo<'scope>,
    turns: &'scope Mutex<Turns<'slots, T, impl FnMut(usize, &mut T) -> ControlFlow<()> + Send>>,
    open: &'scope (impl Fn(usize, &mut T) + Sync),
    index: usize,
    slot: &'slots mut T,
) {
    scope.spawn_fifo(move |scope| {
        open(index, slot);
        let lock = || turns.lock().expect("nothing panics under this lock");
        hand_in(lock, index, slot, |index, slot| spawn(scope, turns, open, index, slot));
    });
}

struct Turns<'slots, T, Close> {
    /// The slots whose items wait to be closed.
    opened: Vec<Option<&'slots mut T>>,
    /// The item whose turn it is.
    next: usize,
    count: usize,
    /// Taken while a worker is closing, and for good after a break.
    close: Option<Close>,
}

impl<'slots, T, Close> Turns<'slots, T, Close> {
    fn new(slots: usize, count: usize, close: Close) -> Self {
        Self { opened: (0..slots).map(|_| None).collect(), next: 0, count, close: Some(close) }
    }
}

/// Takes an opened item. Each slot that this frees goes to `reuse`, with its next item.
fn hand_in<'slots, T: 'slots, Close, Guard>(
    lock: impl Fn() -> Guard,
    index: usize,
    slot: &'slots mut T,
    mut reuse: impl FnMut(usize, &'slots mut T),
) where
    Close: FnMut(usize, &mut T) -> ControlFlow<()>,
    Guard: DerefMut<Target = Turns<'slots, T, Close>>,
{
    let mut turns = lock();
    let (slots, count) = (turns.opened.len(), turns.count);
    turns.opened[index % slots] = Some(slot);
    let Some(mut close) = turns.close.take() else { return };
    let mut next = turns.next;
    while let Some(slot) = turns.opened[next % slots].take() {
        drop(turns);
        if close(next, slot).is_break() {
            return;
        }
        if next + slots < count {
            reuse(next + slots, slot);
        }
        next += 1;
        turns = lock();
    }
    // Still under the lock that found the next item missing, so its worker will find `close`.
    turns.next = next;
    turns.close = Some(close);
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;
    use std::sync::Arc;
    use std::time::Duration;

    use super::*;

    fn go_on_before(last: usize, index: usize) -> ControlFlow<()> {
        if index < last { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    #[test]
    fn delayed_items_are_closed_in_order_in_a_pool_of_any_size() {
        let mut rng = fastrand::Rng::with_seed(1);
        for workers in [1, 2, 3, 64] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(workers).build().unwrap();
            for slots in [1, 2, 7, 80] {
                let (count, last) = (rng.usize(..200), rng.usize(..300));
                let open = |index, slot: &mut usize| {
                    std::thread::sleep(Duration::from_micros(fastrand::u64(..100)));
                    *slot = index;
                };
                let mut closed = Vec::new();
                let close = |index, slot: &mut usize| {
                    closed.push(*slot);
                    go_on_before(last, index)
                };
                pool.install(|| slide(&mut vec![0; slots], count, open, close));
                assert!(closed.into_iter().eq(0..count.min(last + 1)));
            }
        }
    }

    #[test]
    fn no_order_of_the_hand_overs_loses_an_item() {
        const SLOTS: usize = 3;
        const COUNT: usize = 5;
        for last in [2, COUNT] {
            let run = move || {
                let closed = Arc::new(Mutex::new(Vec::new()));
                let log = Arc::clone(&closed);
                let close = move |index, _: &mut ()| {
                    log.lock().unwrap().push(index);
                    go_on_before(last, index)
                };
                let turns = Arc::new(shuttle::sync::Mutex::new(Turns::new(SLOTS, COUNT, close)));
                let worker = |first| {
                    let turns = Arc::clone(&turns);
                    shuttle::thread::spawn(move || {
                        let mut tasks = VecDeque::from([(first, Box::leak(Box::new(())))]);
                        while let Some((index, slot)) = tasks.pop_front() {
                            let reuse = |index, slot| tasks.push_back((index, slot));
                            hand_in(|| turns.lock().unwrap(), index, slot, reuse);
                        }
                    })
                };
                let workers: Vec<_> = (0..SLOTS).map(worker).collect();
                workers.into_iter().for_each(|worker| worker.join().unwrap());
                assert!(closed.lock().unwrap().iter().copied().eq(0..COUNT.min(last + 1)));
            };
            shuttle::check_random(run, 5000);
        }
    }
}
