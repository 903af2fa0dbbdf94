//! A toy engine in which every move, and the order of all values, shows in the result. It runs on
//! rayon, and on a model checker that tries thousands of interleavings.

use fastrand::Rng;

use super::*;
use crate::generator::engine::Setup;
use crate::generator::engine::tests::setup;
use crate::generator::vector::Platform;

const BLOCK_HEAPS: usize = 2;
const FIRST_HEAP: u64 = 1000;
const CHECK_REACH: usize = 3;

/// What a move gives a heap. A value is the sum of these, and one more.
fn option(before: &[u64], ahead: usize, distance: usize) -> u64 {
    before[before.len() + ahead - distance].rotate_left(distance as u32).wrapping_mul(3)
}

fn sum_of_options(before: &[u64], ahead: usize, distances: &[usize]) -> u64 {
    distances.iter().fold(0, |sum, &distance| sum.wrapping_add(option(before, ahead, distance)))
}

struct ToyChain(Vec<usize>);

impl Chain for ToyChain {
    type Value = u64;
    type Mark = u64;
    type Tier = ToyTier;

    fn reach(&self) -> usize {
        self.0.last().copied().unwrap_or(0)
    }

    fn marks_per_block(&self) -> usize {
        BLOCK_HEAPS
    }

    fn append(&mut self, values: &mut Vec<u64>, heaps: usize, marks: &mut [u64]) {
        for heap in 0..heaps {
            let far = marks.get(heap).copied().unwrap_or(0);
            values.push(sum_of_options(values, 0, &self.0).wrapping_add(far).wrapping_add(1));
        }
    }
}

struct ToyTier {
    distances: Vec<usize>,
    /// From heap 0 on.
    values: Vec<u64>,
}

impl Tier<u64, u64> for ToyTier {
    fn push(&mut self, block: &[u64]) {
        self.values.extend(block);
    }

    fn mark(&self, heap: u64, ahead: usize, blocks: &mut [Vec<u64>]) {
        assert_eq!(heap as usize, self.values.len() + ahead);
        for (ahead, mark) in (ahead..).zip(blocks.iter_mut().flatten()) {
            *mark = mark.wrapping_add(sum_of_options(&self.values, ahead, &self.distances));
        }
    }
}

/// The first heap of a range, and what its check was given.
type Seen = (u64, Vec<u64>);

#[derive(Clone)]
struct Toy {
    distances: Vec<usize>,
    costs: Costs,
    setup: Setup,
}

impl Toy {
    fn random(rng: &mut Rng, threads: usize, farthest: usize) -> Self {
        let mut distances: Vec<_> = (0..rng.usize(1..20)).map(|_| rng.usize(1..farthest)).collect();
        distances.sort_unstable();
        let costs = Costs {
            batch_heaps: 1,
            block_heaps: BLOCK_HEAPS,
            blocks_per_pass: [1, 2, 16][rng.usize(..3)],
            chain_cycles: 1.0,
            move_cycles: [0.1, 10.0][rng.usize(..2)],
            check_cycles: 5.0,
            least_bytes: 0,
            bytes_per_worker: 1000,
            bytes_per_lead_heap: 0,
        };
        Self { distances, costs, setup: setup(Platform::portable(), threads, 1 << 9) }
    }

    fn plan(&self) -> Plan {
        Plan::new(&self.distances, &self.costs, &self.setup)
    }

    fn schedule_with(&self, check: fn(u64, Vec<u64>) -> Seen) -> Schedule<ToyChain, Seen> {
        let plan = self.plan();
        let chain = ToyChain(self.distances[..plan.chain_moves(self.distances.len())].to_vec());
        let tier_of = |moves: std::ops::Range<usize>, past: &[u64]| ToyTier {
            distances: self.distances[moves].to_vec(),
            values: past.to_vec(),
        };
        let check = Check::new(CHECK_REACH, check);
        Schedule::new(plan, (FIRST_HEAP, (0..FIRST_HEAP).collect()), chain, tier_of, check)
    }

    fn schedule(&self) -> Schedule<ToyChain, Seen> {
        self.schedule_with(|heap, values| (heap, values))
    }

    /// Takes `ranges` of at most `longest` heaps, and holds them against a plain loop.
    fn check(
        &self,
        ranges: usize,
        longest: usize,
        seed: u64,
        mut next: impl FnMut(Demand) -> Seen,
    ) {
        let mut rng = Rng::with_seed(seed);
        let mut expected: Vec<u64> = (0..FIRST_HEAP).collect();
        for _ in 0..ranges {
            let range = rng.usize(1..=longest);
            let (wanted, ahead) = (rng.u64(1..100), rng.u64(..4 * longest as u64));
            let (heap, values) =
                next(Demand { range, wanted, ahead, limit: wanted + rng.u64(..300) });
            assert_eq!(heap as usize, expected.len());
            assert!(values.len() > CHECK_REACH);
            for _ in CHECK_REACH..values.len() {
                expected.push(sum_of_options(&expected, 0, &self.distances).wrapping_add(1));
            }
            assert_eq!(values, expected[heap as usize - CHECK_REACH..]);
        }
    }
}

#[test]
fn the_ranges_are_right_on_any_pool_with_any_number_of_workers() {
    let mut rng = Rng::with_seed(1);
    for pool_threads in [1, 2, 64] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(pool_threads).build().unwrap();
        for threads in [1, 2, 3, 5, 16, 64] {
            for farthest in [5, 60, 1000] {
                let toy = Toy::random(&mut rng, threads, farthest);
                let mut pipeline = Pipeline::new(toy.schedule());
                let seed = rng.u64(..);
                pool.install(|| toy.check(30, 80, seed, |demand| pipeline.next(demand)));
            }
        }
    }
}

#[test]
fn helpers_work_ahead_while_the_caller_is_away() {
    let toy = Toy::random(&mut Rng::with_seed(2), 2, 60);
    let (checked, heaps) = std::sync::mpsc::channel();
    let chain = ToyChain(vec![1]);
    let plan = Plan::new(&chain.0, &toy.costs, &toy.setup);
    let check = Check::new(0, move |heap, _| checked.send(heap).unwrap());
    let schedule = Schedule::new(plan, (1, vec![0]), chain, |_, _| unreachable!(), check);
    let mut pipeline = Pipeline::new(schedule);
    pipeline.next(Demand { range: 10, wanted: 1, ahead: 40, limit: 100 });
    let mut heaps: Vec<u64> = heaps.iter().take(4).collect();
    heaps.sort_unstable();
    assert_eq!(heaps, [1, 11, 21, 31]);
}

#[test]
#[should_panic = "a faulty check"]
fn a_panic_in_any_task_reaches_the_caller() {
    let toy = Toy::random(&mut Rng::with_seed(3), 4, 60);
    let mut pipeline = Pipeline::new(toy.schedule_with(|heap, values| {
        assert!(heap < FIRST_HEAP + 200, "a faulty check");
        (heap, values)
    }));
    toy.check(1000, 10, 0, |demand| pipeline.next(demand));
}

#[test]
fn a_plan_has_only_the_workers_that_pay_and_fit() {
    let mut toy = Toy::random(&mut Rng::with_seed(4), 256, 1000);
    toy.setup.tuning.tiny_thresholds = false;
    toy.costs = Costs { chain_cycles: 1e5, move_cycles: 0.0, check_cycles: 9e5, ..toy.costs };
    let workers_on =
        |toy: &Toy, cores| Plan::for_cores(cores, &toy.distances, &toy.costs, &toy.setup).workers;
    assert!((10..30).contains(&workers_on(&toy, 256)));
    assert_eq!(workers_on(&toy, 2), 2);
    for (more_workers, workers) in [(3, 4), (0, 1)] {
        toy.setup.budget.memory = 4 * more_workers * toy.costs.bytes_per_worker;
        assert_eq!(workers_on(&toy, 256), workers);
    }
}

/// The same workers, on the model checker's threads.
#[path = "."]
mod model {
    mod threads {
        pub use shuttle::sync::atomic::AtomicBool;
        pub use shuttle::sync::{Mutex, MutexGuard};
        pub use shuttle::thread::{
            Thread, current, park, yield_now, yield_now as dawdle, yield_now as nap,
        };

        pub const SPINS_BEFORE_SLEEP: usize = 1;
        pub const TASKS_PER_SHIFT: u64 = 4;
        pub const YIELDS_BEFORE_SLEEP: usize = 1;

        /// Now and then the pool is busy for good.
        pub fn spawn(work: impl FnOnce() + Send + 'static) {
            use shuttle::rand::RngCore;
            if !shuttle::rand::thread_rng().next_u32().is_multiple_of(8) {
                shuttle::thread::spawn(work);
            }
        }
    }

    #[expect(dead_code, clippy::duplicate_mod)]
    pub mod workers;
}

/// The checker fails a run in which any thread sleeps for ever, also after the pipeline is dropped.
#[test]
fn no_interleaving_loses_a_task_or_leaves_a_worker_asleep() {
    let mut rng = Rng::with_seed(5);
    for threads in [2, 3, 4, 2, 3, 4] {
        let (toy, seed) = (Toy::random(&mut rng, threads, 40), rng.u64(..));
        let run = move || {
            let mut pipeline = model::workers::Pipeline::new(toy.schedule());
            toy.check(4, 8, seed, |demand| pipeline.next(demand));
        };
        let scheduler = shuttle::scheduler::RandomScheduler::new_from_seed(seed, 400);
        shuttle::Runner::new(scheduler, shuttle::Config::default()).run(run);
    }
}
