//! Any text as a game and as a family. What is accepted must survive its canonical notation.

#![no_main]

use grundy::internals::{exercise_family, exercise_notation};

libfuzzer_sys::fuzz_target!(|text: &str| {
    exercise_notation(text);
    exercise_family(text, &[]);
    exercise_family(text, &["a in 1..3".into()]);
});
