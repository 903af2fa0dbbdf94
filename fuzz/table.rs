//! Any bytes as a native table, with checksums that fit. Start from those in `tests/fixtures`.

#![no_main]

use grundy::internals::{exercise_table, reseal_table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    reseal_table(&mut bytes);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    exercise_table(file.path());
});
