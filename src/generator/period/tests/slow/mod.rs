//! The theorems against brute force, against each other, and on the games that break careless
//! versions. These take seconds each, so mutation testing leaves them out.

mod false_proofs;
mod stored;
mod streams;
mod uses;
mod window;

use crate::game::Game;
use crate::generator::engine::Quantity;
use crate::generator::engine::tests::setup;
use crate::generator::period::Period;
use crate::generator::sequence::Sequence;
use crate::generator::vector::Platform;

fn unproved(period: Period) -> Period {
    Period { proof: None, ..period }
}

fn search(game: &Game, least_held: u64, last_heap: u64) -> (Option<Period>, u64) {
    let mut sequence =
        Sequence::with_setup(game, Quantity::Values, &setup(Platform::fastest(), 1, least_held));
    (sequence.period(last_heap).unwrap(), sequence.searched())
}
