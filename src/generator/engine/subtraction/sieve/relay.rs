//! Sieves consecutive blocks side by side. The heaps of each value pass through them in order.
//!
//! No worker ever waits. A block that has no value to work on is left in its station, and whoever
//! brings the next value there starts it again. So a pass may share out its own work too.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};

use rayon::Scope;

use super::classes::{MoveClasses, ValueHeaps};
use super::pass::{SieveBlock, ValuePass};
use crate::base::error::{Error, Result};
use crate::generator::engine::Setup;

/// A block's place in the relay. The station after the last block collects the heaps.
#[derive(Default)]
struct Station<'a> {
    arrived: VecDeque<ValueHeaps>,
    /// Whether the block before is finished. Any further value has no heaps yet.
    has_all: bool,
    /// The block and its next value, while nobody works on it.
    resting: Option<(&'a mut SieveBlock, u32)>,
}

struct Relay<'a> {
    stations: Vec<Mutex<Station<'a>>>,
    moves: &'a MoveClasses,
    most_values: usize,
    setup: &'a Setup,
    failure: Mutex<Option<Error>>,
}

/// Gives every heap of the `blocks` its value, and returns the heaps of each value with theirs.
pub fn run(
    by_value: Vec<ValueHeaps>,
    blocks: &mut [SieveBlock],
    moves: &MoveClasses,
    most_values: usize,
    setup: &Setup,
) -> Result<Vec<ValueHeaps>> {
    let count = blocks.len();
    setup.budget.each_piece(blocks, 1, |_, block| block[0].clear(moves.modulus()));
    let station = |block| Station { resting: Some((block, 0)), ..Station::default() };
    let mut stations: Vec<_> = blocks.iter_mut().map(station).chain([Station::default()]).collect();
    (stations[0].arrived, stations[0].has_all) = (by_value.into(), true);
    let stations = stations.into_iter().map(Mutex::new).collect();
    let relay = Relay { stations, moves, most_values, setup, failure: Mutex::new(None) };
    if setup.budget.threads > 1 {
        rayon::in_place_scope(|scope| relay.work(0, Some(scope)));
    } else {
        (0..count).for_each(|index| relay.work(index, None));
    }
    let arrived = std::mem::take(&mut lock(&relay.stations[count]).arrived);
    lock(&relay.failure).take().map_or(Ok(arrived.into()), Err)
}

impl<'a> Relay<'a> {
    /// Takes a block as far as it can go, unless another worker has it. Without a `scope`, the
    /// caller sees to the later blocks.
    fn work<'scope>(&'scope self, index: usize, scope: Option<&Scope<'scope>>) {
        let Some((block, mut value)) = lock(&self.stations[index]).resting.take() else { return };
        let pass_on = |heaps: Option<ValueHeaps>| {
            let mut next = lock(&self.stations[index + 1]);
            next.has_all = heaps.is_none();
            next.arrived.extend(heaps);
            if let Some(scope) = scope.filter(|_| next.resting.is_some()) {
                scope.spawn(move |scope| self.work(index + 1, Some(scope)));
            }
        };
        loop {
            if let Err(error) = self.setup.budget.check_stop() {
                *lock(&self.failure) = Some(error);
                return;
            }
            let wants_more = !block.is_full() && (value as usize) < self.most_values;
            let mut station = lock(&self.stations[index]);
            let mut heaps = match station.arrived.pop_front() {
                Some(heaps) => heaps,
                // Still under the lock, so whoever brings the value will find the block.
                None if !station.has_all => return station.resting = Some((block, value)),
                None if wants_more => ValueHeaps::new(self.moves.modulus()),
                None => return pass_on(None),
            };
            drop(station);
            if wants_more {
                ValuePass::new(self.setup, self.moves, value, &mut heaps, block).run();
            }
            pass_on(Some(heaps));
            value += 1;
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under this lock")
}
