//! Sums, and the values and options of single positions.

use std::process;
use std::sync::Mutex;
use std::time::Duration;

use grundy::{Options, Position, Referee};
use pyo3::prelude::*;

use crate::errors::exception;
use crate::source::Source;
use crate::work::{Limits, lock, run, to_json};

/// Solves a `sum` of positions, each with the place of its game in `games`.
#[pyfunction]
pub fn solve(
    py: Python,
    games: Vec<PyRef<Source>>,
    sum: Vec<(usize, Vec<u64>)>,
    misere_and_guess: (bool, bool),
    most_moves: usize,
    time: Option<Duration>,
    limits: Limits,
) -> PyResult<String> {
    let (misere, guess) = misere_and_guess;
    let options = limits.options();
    let subjects = games.iter().map(|game| game.subject(&options)).collect::<PyResult<Vec<_>>>()?;
    let terms = sum
        .iter()
        .map(|(game, coordinates)| Ok((*game, Position::new(coordinates).map_err(exception)?)));
    let terms = terms.collect::<PyResult<Vec<_>>>()?;
    run(py, options, limits.progress, move |_| {
        let mut referee = Referee::new(subjects)?.misere(misere).guess(guess).time(time);
        Ok(to_json(&referee.solve(&terms, most_moves)?))
    })
}

pub fn options(
    py: Python,
    source: &Source,
    coordinates: &[u64],
    most: usize,
    time: Option<Duration>,
    limits: Limits,
) -> PyResult<String> {
    let position = Position::new(coordinates).map_err(exception)?;
    let options = limits.options();
    let subject = source.subject(&options)?;
    run(py, options, limits.progress, move |_| {
        Ok(to_json(&Referee::new([subject])?.time(time).options(0, position, most)?))
    })
}

/// What was computed for the latest value, so that a loop over heaps does not start afresh for
/// each. It is locked only under the GIL.
#[derive(Default)]
pub struct Memo(Mutex<Option<Kept>>);

struct Kept {
    /// The threads, memory and time that were asked for.
    settings: (Option<usize>, Option<u64>, Option<Duration>),
    options: Options,
    /// An engine may have left work in the background, which a forked child would wait for in vain.
    process: u32,
    referee: Referee,
}

impl Memo {
    pub fn value(
        &self,
        py: Python,
        source: &Source,
        coordinates: &[u64],
        time: Option<Duration>,
        limits: Limits,
    ) -> PyResult<u64> {
        let position = Position::new(coordinates).map_err(exception)?;
        let settings = (limits.threads, limits.memory, time);
        let mut kept = lock(&self.0).take();
        std::mem::forget(kept.take_if(|kept| kept.process != process::id()));
        let mut kept = match kept.filter(|kept| kept.settings == settings) {
            Some(kept) => kept,
            None => {
                let options = limits.options();
                let referee = Referee::new([source.subject(&options)?]).map_err(exception)?;
                Kept { settings, options, process: process::id(), referee: referee.time(time) }
            }
        };
        let (solution, kept) = run(py, kept.options.clone(), limits.progress, move |_| {
            // Two equal positions have no winning move, so none is looked for.
            let solution = kept.referee.solve(&[(0, position); 2], 0)?;
            Ok((solution, kept))
        })?;
        *lock(&self.0) = Some(kept);
        Ok(solution.values.expect("normal play has values")[0])
    }
}
