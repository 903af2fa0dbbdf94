//! Solving any number of positions in a fixed list of games.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::moves::Found;
use super::options::{self, OptionList};
use super::{Solution, Term};
use crate::base::budget::Budget;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result, Setting, invalid, with_visitor};
use crate::files::positions::PositionLines;
use crate::files::subject::Subject;
use crate::game::{Game, Position};
use crate::generator::options::Options;
use crate::generator::sequence::{Oracle, Read, Valuer};
use crate::tools::misere::Judge;
use crate::tools::solution::nim_sum;

const USUAL_TIME: Duration = Duration::from_secs(60);
/// Room for a winning move in the list, and for printing it.
const BYTES_PER_MOVE: u64 = 2 << 10;

/// A term of a sum, with its value.
const BYTES_PER_TERM: u64 = 64;
/// Solved lines are handed on when they have this many values and moves in all.
const MOST_ITEMS_PER_VISIT: usize = 1 << 12;

/// Solves any number of positions in a fixed list of games, and keeps what it has computed. Unlike
/// a [`Sum`](crate::Sum) it takes sources, and so options, tables and coordinates.
///
/// ```
/// use grundy::{Lattice, Position, Referee, Sequence};
///
/// let mut referee = Referee::new([Sequence::new(&"kayles".parse()?)])?;
/// assert!(!referee.solve(&[(0, 5), (0, 12)], 0)?.first_player_wins);
///
/// let rook = "rule(x, y): (x-k, y) for k in 1..x; (x, y-k) for k in 1..y".parse()?;
/// let mut referee = Referee::new([Lattice::new(&rook)])?;
/// let solution = referee.solve(&[(0, Position::new(&[3, 5])?)], 10)?;
/// assert_eq!(solution.moves[0].to[0].coordinates(), [3, 3]);
/// # Ok::<(), grundy::Error>(())
/// ```
pub struct Referee {
    valuers: Vec<Valuer>,
    misere: bool,
    /// For misère play in games that Ferguson's rule does not cover.
    judge: Option<Judge>,
    budget: Budget,
    /// For each position.
    time: Duration,
}

impl Referee {
    /// For normal play. The games share the threads and the memory that each was given. A file of
    /// values is an error, since it has no moves.
    pub fn new(games: impl IntoIterator<Item = impl Into<Subject>>) -> Result<Self> {
        let games: Vec<Subject> = games.into_iter().map(Into::into).collect();
        let budget =
            games.first().map_or_else(|| Options::new().budget(), |first| first.budget().clone());
        let count = games.len();
        let valuer = |mut game: Subject| match game.lattice_mut() {
            Some(lattice) => Ok(Valuer::of_tuples(lattice.game(), &lattice.setup().share(count))),
            None => {
                let sequence = game.into_sequence()?;
                sequence.game().check_has_moves("playing")?;
                Ok(Valuer::of_heaps(Oracle::new(sequence, count)))
            }
        };
        let valuers = games.into_iter().map(valuer).collect::<Result<_>>()?;
        Ok(Self { valuers, misere: false, judge: None, budget, time: USUAL_TIME })
    }

    /// In misère play, the last move loses.
    #[must_use]
    pub fn misere(self, misere: bool) -> Self {
        let needs_judge = misere && !self.games().all(|game| game.shape().is_subtraction);
        let judge = needs_judge.then(|| Judge::new(self.games().cloned().collect(), &self.budget));
        Self { misere, judge, ..self }
    }

    /// The time for each sum, by default a minute. A heap that would take longer to compute is an
    /// error, unless a period is proved. The time also ends a misère search, and the search for
    /// winning moves.
    #[must_use]
    pub fn time(self, time: impl Into<Option<Duration>>) -> Self {
        Self { time: time.into().unwrap_or(USUAL_TIME), ..self }
    }

    /// Lets an observed pattern answer a heap that is out of reach, which is otherwise an error.
    /// The solution is then not [`proved`](Solution::proved).
    #[must_use]
    pub fn guess(mut self, guess: bool) -> Self {
        let oracles = self.valuers.iter_mut().filter_map(|valuer| valuer.tables.oracle_mut());
        oracles.for_each(|oracle| oracle.allow_guesses(guess));
        self
    }

    /// Solves a sum of heaps or tuples, each with the place of its game in the list, and lists up
    /// to `most_moves` winning moves.
    pub fn solve(
        &mut self,
        sum: &[(usize, impl Into<Position> + Copy)],
        most_moves: usize,
    ) -> Result<Solution<Position>> {
        self.budget.check_scratch(BYTES_PER_TERM * sum.len() as u64, "the sum")?;
        let terms = sum.iter().map(|&(game, position)| self.term(game, position.into()));
        let terms = terms.collect::<Result<Vec<_>>>()?;
        let affordable = most_moves.min((self.budget.memory / BYTES_PER_MOVE) as usize);
        let solution = self.solve_by(Deadline::after(self.time), &terms, affordable)?;
        if affordable < most_moves && solution.more_moves == Some(true) {
            let purpose = format!("listing {most_moves} moves");
            let needed = (most_moves as u64).saturating_mul(BYTES_PER_MOVE);
            return Err(Error::Memory { purpose, needed, allowed: self.budget.memory });
        }
        Ok(Solution { game: self.only_game(), ..solution })
    }

    /// The first `most` options of a position in normal play, with their values and its own. `game`
    /// is the place of its game in the list.
    ///
    /// ```
    /// let mut referee = grundy::Referee::new([grundy::Sequence::new(&"sub:1,3,4".parse()?)])?;
    /// let list = referee.options(0, 9, 100)?;
    /// let values: Vec<u64> = list.options.iter().map(|option| option.value).collect();
    /// assert_eq!((values, list.value), (vec![1, 2, 3], 0));
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn options(
        &mut self,
        game: usize,
        position: impl Into<Position>,
        most: usize,
    ) -> Result<OptionList> {
        let term = self.term(game, position.into())?;
        self.set_deadline(Deadline::after(self.time));
        self.reach(&[term])?;
        if self.valuers[game].is_guessed(&term.position) {
            invalid!("options are listed only from values that are computed or proved");
        }
        options::list(&mut self.valuers[game], term.position, most, &self.budget)
    }

    /// Solves each line of a file, or of standard input for `-`, as positions of the first game,
    /// such as `3 4 5` or `3,5 (4, 1)`. `visit` is given the numbers of the lines and their
    /// solutions, some at a time as the lines arrive.
    pub fn solve_lines<E: From<Error> + Send>(
        &mut self,
        path: &Path,
        most_moves: usize,
        visit: impl FnMut(&[(usize, Solution<Position>)]) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        with_visitor(visit, |visit| {
            let has_tuples = self.games().next().is_some_and(|game| game.dimensions() > 1);
            let mut input = PositionLines::open(path, has_tuples, &self.budget)?;
            let mut solved = Vec::new();
            let mut items = 0;
            loop {
                let has_more = self.solve_next_line(&mut input, most_moves, |line, solution| {
                    items +=
                        1 + solution.moves.len() + solution.values.as_ref().map_or(0, Vec::len);
                    solved.push((line, solution));
                });
                // The lines before a bad one are still answered, and none waits for the next to
                // arrive.
                let goes_on = matches!(has_more, Ok(true));
                if !goes_on || !input.has_line_ready() || items >= MOST_ITEMS_PER_VISIT {
                    items = 0;
                    visit(&std::mem::take(&mut solved))?;
                }
                if !goes_on {
                    return has_more.map(drop);
                }
            }
        })
    }

    fn games(&self) -> impl Iterator<Item = &Game> {
        self.valuers.iter().map(|valuer| valuer.tables.game())
    }

    fn term(&self, game: usize, position: Position) -> Result<Term> {
        let Some(rules) = self.games().nth(game) else {
            invalid!("a heap is of game {game}, and the referee has {} games", self.valuers.len())
        };
        position.check_for(rules).map(|()| Term { game, position })
    }

    fn set_deadline(&mut self, deadline: Option<Deadline>) {
        self.budget.deadline = deadline;
        self.valuers.iter_mut().for_each(|valuer| valuer.tables.set_deadline(deadline));
    }

    fn solve_by(
        &mut self,
        deadline: Option<Deadline>,
        terms: &[Term],
        most_moves: usize,
    ) -> Result<Solution<Position>> {
        self.set_deadline(deadline);
        let solution = match &mut self.judge {
            Some(judge) => solve_by_judge(judge, terms, most_moves, &self.budget),
            None => self.solve_by_values(terms, most_moves),
        };
        solution.map_err(|error| match error {
            Error::OutOfTime => {
                Error::needs(Setting::Time, "the time ran out before the winner was known")
            }
            other => other,
        })
    }

    /// Gives `keep` the line's number and its solution, unless it is blank. False at the end of the
    /// file.
    fn solve_next_line(
        &mut self,
        input: &mut PositionLines,
        most_moves: usize,
        keep: impl FnOnce(usize, Solution<Position>),
    ) -> Result<bool> {
        let Some(positions) = input.next_line()? else { return Ok(false) };
        if !positions.is_empty() {
            let sum: Vec<_> = positions.into_iter().map(|position| (0, position)).collect();
            let solution = self.solve(&sum, most_moves);
            keep(input.number(), solution.map_err(|error| input.locate(error))?);
        }
        Ok(true)
    }

    /// The tables whose stated periods answer some of `terms`.
    fn period_files(&self, terms: &[Term]) -> Vec<PathBuf> {
        let file = |term: &Term| {
            self.valuers[term.game].tables.oracle()?.period_file_for(term.position.heap()?)
        };
        let files: BTreeSet<&Path> = terms.iter().filter_map(file).collect();
        files.into_iter().map(PathBuf::from).collect()
    }

    fn only_game(&self) -> Option<Game> {
        let first = self.games().next()?;
        self.games().all(|game| game == first).then(|| first.clone())
    }

    /// Computes each game as far as these terms need.
    fn reach(&mut self, terms: &[Term]) -> Result<()> {
        let mut games: Vec<_> = self.valuers.iter_mut().map(|valuer| (valuer, Ok(()))).collect();
        self.budget.each_piece(&mut games, 1, |game, piece| {
            let (valuer, outcome) = &mut piece[0];
            *outcome = valuer
                .reach(terms.iter().filter(|term| term.game == game).map(|term| term.position));
        });
        games.into_iter().try_for_each(|(_, outcome)| outcome)
    }

    fn solve_by_values(&mut self, terms: &[Term], most_moves: usize) -> Result<Solution<Position>> {
        self.reach(terms)?;
        let values = terms.iter().map(|term| self.valuers[term.game].value(&term.position));
        let values = values.collect::<Result<Vec<_>>>()?;
        let nim_sum = nim_sum(&values);
        let large_values = values.iter().filter(|&&value| value > 1).count();
        // Ferguson's rule: in misère play, a sum with no value above 1 is lost when it is worth 1.
        let losing_sum = |large_values: usize| u64::from(self.misere && large_values == 0);
        let first_player_wins = nim_sum != losing_sum(large_values);

        let mut found = Found::new(most_moves);
        let wanted =
            |value: u64| nim_sum ^ value ^ losing_sum(large_values - usize::from(value > 1));
        let mut candidates = terms.iter().zip(&values).enumerate().filter(|_| first_player_wins);
        for (index, (term, &value)) in candidates.clone() {
            found.look_in(
                &mut self.valuers[term.game],
                &self.budget,
                index,
                term.position,
                wanted(value),
            )?;
        }
        // A heap has a move to each smaller value.
        if let Some((index, (term, &value))) =
            candidates.find(|&(_, (_, &value))| wanted(value) < value)
            && let Some(heap) = term.position.heap()
            && let Some(oracle) = self.valuers[term.game].tables.oracle_mut()
        {
            found.look_far_in(oracle, &self.budget, index, heap, wanted(value))?;
        }
        let proved = !terms.iter().any(|term| self.valuers[term.game].is_guessed(&term.position));
        Ok(Solution {
            values: (!self.misere).then_some(values),
            proved,
            period_from: self.period_files(terms),
            ..found.finish(first_player_wins)
        })
    }
}

fn solve_by_judge(
    judge: &mut Judge,
    terms: &[Term],
    most_moves: usize,
    budget: &Budget,
) -> Result<Solution<Position>> {
    let sum: Vec<_> = terms.iter().map(|term| (term.game, term.position)).collect();
    // One move more shows that there are more.
    let verdict = judge.solve(&sum, if most_moves == 0 { 0 } else { most_moves + 1 }, budget)?;
    let mut found = Found::new(most_moves);
    verdict.moves.into_iter().for_each(|one| found.push_position(one.index, one.from, one.to));
    verdict.cut_short_by.into_iter().try_for_each(|error| found.break_off(error))?;
    Ok(found.finish(verdict.first_player_wins))
}

impl std::fmt::Debug for Referee {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let games: Vec<_> = self.games().collect();
        f.debug_struct("Referee")
            .field("games", &games)
            .field("misere", &self.misere)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::sequence::Sequence;

    #[test]
    fn a_deadline_ends_a_search_and_leaves_the_referee_usable() {
        for misere in [false, true] {
            let mut referee =
                Referee::new([Sequence::new(&"kayles".parse().unwrap())]).unwrap().misere(misere);
            let late = referee.solve_by(
                Some(Deadline::passed()),
                &[Term { game: 0, position: 25.into() }],
                1,
            );
            assert!(matches!(late, Err(Error::Needs { setting: Setting::Time, .. })), "{late:?}");
            assert_eq!(referee.solve(&[(0, 5), (0, 5)], 1).unwrap().first_player_wins, misere);
        }
    }
}
