//! Any bytes as each kind of file that people bring. A reader may refuse, and must not panic.

#![no_main]

use grundy::internals::{READERS, exercise_reader};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for reader in READERS {
        let _ = exercise_reader(reader, bytes);
    }
});
