//! Sieves consecutive blocks side by side. The heaps of each value pass through them in order.
//!
//! No worker ever waits. A block that has no value to work on is left in its station, and whoever
//! brings the next value there starts it again. So a pass may share out its own work too.

use std::collections::VecDeque;
use std::ops::DerefMut;
use std::sync::{Mutex, MutexGuard};

use rayon::Scope;

use super::classes::{MoveClasses, ValueHeaps};
use super::pass::{SieveBlock, ValuePass};
use crate::base::error::{Error, Result};
use crate::generator::engine::Setup;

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
    let runners = blocks.iter_mut().map(|block| Sieving { block, moves, most_values, setup });
    let stations = Station::line(by_value, runners).map(Mutex::new).collect();
    let relay = Relay { stations, failure: Mutex::new(None) };
    if setup.budget.threads > 1 {
        rayon::in_place_scope(|scope| relay.work(0, Some(scope)));
    } else {
        (0..count).for_each(|index| relay.work(index, None));
    }
    let arrived = std::mem::take(&mut lock(&relay.stations[count]).arrived);
    lock(&relay.failure).take().map_or(Ok(arrived.into()), Err)
}

/// A block, as far as the hand-overs go.
trait Runner {
    /// The heaps of one value.
    type Baton;

    /// Whether `value` may have heaps in this block.
    fn wants(&self, value: u32) -> bool;

    /// Adds its own heaps of `value` to the `earlier` ones, if there are any.
    fn run(&mut self, value: u32, earlier: Option<Self::Baton>) -> Result<Self::Baton>;
}

struct Sieving<'a> {
    block: &'a mut SieveBlock,
    moves: &'a MoveClasses,
    most_values: usize,
    setup: &'a Setup,
}

impl Runner for Sieving<'_> {
    type Baton = ValueHeaps;

    fn wants(&self, value: u32) -> bool {
        !self.block.is_full() && (value as usize) < self.most_values
    }

    fn run(&mut self, value: u32, earlier: Option<ValueHeaps>) -> Result<ValueHeaps> {
        self.setup.budget.check_stop()?;
        let mut heaps = earlier.unwrap_or_else(|| ValueHeaps::new(self.moves.modulus()));
        ValuePass::new(self.setup, self.moves, value, &mut heaps, self.block).run();
        Ok(heaps)
    }
}

/// A block's place in the relay.
struct Station<R: Runner> {
    arrived: VecDeque<R::Baton>,
    /// Whether the block before is finished. Any further value has no heaps yet.
    has_all: bool,
    /// The block and its next value, while nobody works on it.
    resting: Option<(R, u32)>,
}

impl<R: Runner> Station<R> {
    /// One for each runner, and a last one that collects the batons.
    fn line(batons: Vec<R::Baton>, runners: impl Iterator<Item = R>) -> impl Iterator<Item = Self> {
        let mut batons = Some(batons);
        runners.map(|runner| Some((runner, 0))).chain([None]).map(move |resting| Self {
            has_all: batons.is_some(),
            arrived: batons.take().unwrap_or_default().into(),
            resting,
        })
    }
}

struct Relay<'a> {
    stations: Vec<Mutex<Station<Sieving<'a>>>>,
    failure: Mutex<Option<Error>>,
}

impl Relay<'_> {
    /// Without a `scope`, the caller sees to the later blocks.
    fn work<'scope>(&'scope self, index: usize, scope: Option<&Scope<'scope>>) {
        let wake_next = || {
            scope
                .iter()
                .for_each(|scope| scope.spawn(move |scope| self.work(index + 1, Some(scope))))
        };
        if let Err(error) = advance(|at| lock(&self.stations[at]), index, wake_next) {
            *lock(&self.failure) = Some(error);
        }
    }
}

/// Takes a block as far as it can go, unless another worker has it.
fn advance<R: Runner, Guard: DerefMut<Target = Station<R>>>(
    station: impl Fn(usize) -> Guard,
    index: usize,
    mut wake_next: impl FnMut(),
) -> Result<()> {
    let Some((mut runner, mut value)) = station(index).resting.take() else { return Ok(()) };
    loop {
        let mut own = station(index);
        let mut baton = own.arrived.pop_front();
        if baton.is_none() && !own.has_all {
            // Still under the lock, so whoever brings the value will find the block.
            own.resting = Some((runner, value));
            return Ok(());
        }
        drop(own);
        if runner.wants(value) {
            baton = Some(runner.run(value, baton)?);
        }
        let is_finished = baton.is_none();
        let mut next = station(index + 1);
        next.has_all = is_finished;
        next.arrived.extend(baton);
        if next.resting.is_some() {
            wake_next();
        }
        if is_finished {
            return Ok(());
        }
        value += 1;
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under this lock")
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    /// A block that has so many values. It notes each with its own number.
    struct Noting {
        number: usize,
        values: u32,
    }

    impl Runner for Noting {
        type Baton = Vec<(usize, u32)>;

        fn wants(&self, value: u32) -> bool {
            value < self.values
        }

        fn run(&mut self, value: u32, earlier: Option<Self::Baton>) -> Result<Self::Baton> {
            Ok([earlier.unwrap_or_default(), vec![(self.number, value)]].concat())
        }
    }

    type Stations = Arc<Vec<shuttle::sync::Mutex<Station<Noting>>>>;

    fn work(stations: Stations, index: usize) {
        let mut woken = Vec::new();
        let wake_next = || {
            let stations = Arc::clone(&stations);
            woken.push(shuttle::thread::spawn(move || work(stations, index + 1)));
        };
        advance(|at| stations[at].lock().unwrap(), index, wake_next).unwrap();
        woken.into_iter().for_each(|worker| worker.join().unwrap());
    }

    #[test]
    fn in_any_order_of_the_hand_overs_each_value_meets_its_blocks_in_turn() {
        let run = || {
            let runners = (0..).zip([2, 1, 3]).map(|(number, values)| Noting { number, values });
            let line = Station::line(vec![Vec::new()], runners);
            let stations: Stations = Arc::new(line.map(shuttle::sync::Mutex::new).collect());
            work(Arc::clone(&stations), 0);
            let last = stations[3].lock().unwrap();
            let expected = [vec![(0, 0), (1, 0), (2, 0)], vec![(0, 1), (2, 1)], vec![(2, 2)]];
            assert!(last.has_all);
            assert_eq!(last.arrived, expected);
        };
        shuttle::check_random(run, 5000);
    }
}
