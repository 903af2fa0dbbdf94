//! The kernels on every instruction set, the mex and the table writer.

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use grundy::internals::{self, WORKLOAD, platforms};

fn main() {
    divan::main();
}

fn random<T>(len: usize, mut value: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..len).map(|_| value(&mut rng)).collect()
}

/// An item is one tap at one heap.
#[divan::bench(args = platforms(), consts = [2, 10])]
fn gather<const PAIRS: usize>(bencher: Bencher, platform: &str) {
    let values = random(2 * WORKLOAD, |rng| rng.u8(..16 * PAIRS as u8));
    bencher
        .counter(ItemsCount::new(256 * WORKLOAD))
        .bench_local(internals::tap_workload(platform, 256, PAIRS, false, values));
}

/// An item is one tap at one heap, on one page of 32 values.
#[divan::bench(args = platforms())]
fn mark_page(bencher: Bencher, platform: &str) {
    bencher
        .counter(ItemsCount::new(256 * WORKLOAD))
        .bench_local(internals::page_workload(platform));
}

/// An item is a heap, with 24 near taps.
#[divan::bench(args = platforms(), consts = [1, 2, 4])]
fn chain<const PAIRS: usize>(bencher: Bencher, platform: &str) {
    let values = random(2 * WORKLOAD, |rng| rng.u8(..16));
    bencher
        .counter(ItemsCount::new(WORKLOAD))
        .bench_local(internals::tap_workload(platform, 24, PAIRS, true, values));
}

/// An item is one probe at one heap.
#[divan::bench(args = platforms())]
fn probe(bencher: Bencher, platform: &str) {
    bencher
        .counter(ItemsCount::new(64 * WORKLOAD))
        .bench_local(internals::probe_workload(platform));
}

/// An item is a split.
#[divan::bench(args = platforms())]
fn screen(bencher: Bencher, platform: &str) {
    let values = random(2 * WORKLOAD, |rng| rng.u16(..1024));
    bencher
        .counter(ItemsCount::new(WORKLOAD))
        .bench_local(internals::split_workload(platform, values));
}

/// An item is an option.
#[divan::bench(args = [16, 1024, 65_536])]
fn mex(bencher: Bencher, options: usize) {
    let values = random(options, |rng| rng.u64(..options as u64 / 4));
    bencher
        .counter(ItemsCount::new(options))
        .bench_local(|| internals::mex(divan::black_box(&values)));
}

/// The values are copies of a period, so this is the writer alone, syncs included.
#[divan::bench(sample_count = 5)]
fn table_writer(bencher: Bencher) {
    const HEAPS: u64 = 1 << 27;
    let kayles = "kayles".parse().unwrap();
    let write = |folder: &mut tempfile::TempDir| {
        grundy::Sequence::new(&kayles).write_table(folder.path().join("t.grundy"), HEAPS).unwrap()
    };
    bencher
        .counter(BytesCount::new(HEAPS))
        .with_inputs(|| tempfile::tempdir().unwrap())
        .bench_local_refs(write);
}
