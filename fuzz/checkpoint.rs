//! Any bytes as a checkpoint of 0.167, with a checksum that fits. Start from one that
//! `grundy stats 0.167 -n 5000 --checkpoint FILE` wrote.

#![no_main]

use grundy::internals::{exercise_checkpoint, reseal_checkpoint};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    reseal_checkpoint(&mut bytes);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c.state");
    std::fs::write(&path, bytes).unwrap();
    exercise_checkpoint(&path, "0.167", 10_000);
});
