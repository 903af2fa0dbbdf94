//! Misère values as a source.
//!
//! | Game | Its values come from |
//! |---|---|
//! | A subtraction game | The normal values, with 0 and 1 swapped (Ferguson) |
//! | Another finite code that never splits a heap | Each heap's options, until a period is proved |
//! | Any other | The genus. Outcomes alone come from the judge, and so perhaps from a quotient. |

use std::ops::Range;
use std::path::Path;

use super::candidate::each_option;
use super::genus::{Genera, Genus, leaves_sums};
use super::judge::Judge;
use super::periodicity;
use super::pieces::Pieces;
use crate::base::budget::Budget;
use crate::base::error::{Result, invalid};
use crate::base::values::{Slice, Values};
use crate::files::subject::Subject;
use crate::game::{Game, Position};
use crate::generator::engine::Mex;
use crate::generator::period::Period;
use crate::generator::sequence::{Read, Selection, Source};

/// Values in one read, where they cost little each.
const MOST_READ: u64 = 1 << 14;

/// The values of a game in misère play, where the last move loses.
///
/// A position without a move has the value 1, and any other the mex of its options' values. It is
/// lost exactly when it has 0. Unlike normal values, they do not decide a sum:
/// [`Sum::solve_misere`](crate::Sum::solve_misere) does.
///
/// ```
/// use grundy::{Array, Misere, Sequence};
///
/// let mut kayles = Misere::new(Sequence::new(&"kayles".parse()?))?;
/// assert_eq!(Array::of(&mut kayles, 0..=5)?, Array::U8(vec![1, 0, 2, 3, 0, 1]));
/// assert_eq!(kayles.genus(5)?.to_string(), "4^146");
/// # Ok::<(), grundy::Error>(())
/// ```
pub struct Misere {
    game: Game,
    normal: Subject,
    method: Method,
    genera: Genera,
    /// Of a rule with coordinates.
    selection: Option<Selection>,
    /// The values of the latest read.
    buffer: Values,
}

enum Method {
    Swapped,
    /// The values so far, and their period once it is proved.
    InTurn(Values, Option<Period>),
    Genus,
    /// 1 for a win.
    Outcomes(Box<Judge>),
}

impl Misere {
    /// Of the game of a sequence, a lattice or a subject, with its options and bounds. A file of
    /// values is an error, since it has no moves.
    pub fn new(normal: impl Into<Subject>) -> Result<Self> {
        let normal: Subject = normal.into();
        let Some(game) = normal.game().cloned() else {
            invalid!("misère play needs the rules of a game, and a file of values has none")
        };
        game.check_has_moves("misère play").and(normal.check_has_all("misère play"))?;
        let method = match game.shape() {
            shape if shape.is_subtraction => Method::Swapped,
            shape if shape.most_parts <= 1 && shape.longest_move.is_some() => {
                Method::InTurn(Values::default(), None)
            }
            _ => Method::Genus,
        };
        let genera = Genera::new(Pieces::new(vec![game.clone()], normal.budget()));
        Ok(Self { game, normal, method, genera, selection: None, buffer: Values::default() })
    }

    /// The genus of a heap or a tuple. This walks its whole game tree, and keeps that for the next.
    pub fn genus(&mut self, position: impl Into<Position>) -> Result<Genus> {
        let position = position.into();
        position.check_for(&self.game)?;
        self.genera.of(position).cloned()
    }

    /// Appends the values of the heaps up to `heap`, or of enough to prove a period.
    fn take_turns(
        game: &Game,
        values: &mut Values,
        heap: u64,
        budget: &Budget,
    ) -> Result<Option<Period>> {
        let mut options = Mex::default();
        while values.len() as u64 <= heap {
            for _ in 0..(values.len() / 4).clamp(64, 1 << 24) {
                let mut has_move = false;
                each_option(game, values.len(), budget, |parts| {
                    options.insert(
                        parts.first().map_or(1, |&left| values.as_slice().get(left as usize)),
                    );
                    has_move = true;
                })?;
                values.push(if has_move { options.take() } else { 1 });
                if (values.len() as u64).is_multiple_of(MOST_READ) {
                    budget.report(values.len() as u64)?;
                    budget.check_scratch(
                        values.as_slice().bytes().len() as u64,
                        "the misère values",
                    )?;
                }
            }
            if let Some(period) = periodicity::prove(game, values.as_slice()) {
                return Ok(Some(period));
            }
        }
        Ok(None)
    }
}

impl Source for Misere {}

impl Read for Misere {
    fn select(&mut self, range: Range<u64>) -> Result<Selection> {
        match self.normal.lattice_mut() {
            Some(lattice) => Ok(self.selection.insert(lattice.selection(range)?).clone()),
            None => Ok(Selection::of(vec![range])),
        }
    }

    fn read(&mut self, places: Range<u64>) -> Result<Slice<'_>> {
        let (first, budget) = (places.start, self.normal.budget().clone());
        let many = first..places.end.min(first + MOST_READ);
        budget.report(first)?;
        self.buffer = match &mut self.method {
            Method::Swapped => {
                let normal = self.normal.read(many)?;
                normal.iter().map(|value| if value <= 1 { 1 - value } else { value }).collect()
            }
            Method::InTurn(values, period) => {
                if period.is_none() {
                    *period = Self::take_turns(&self.game, values, many.end - 1, &budget)?;
                }
                let earlier = |heap| period.map_or(heap, |period| period.reduce(heap).0);
                many.map(|heap| values.as_slice().get(earlier(heap) as usize)).collect()
            }
            Method::Genus => {
                let position =
                    self.selection.as_ref().map_or(first.into(), |all| all.position(first));
                Values::from_iter([self.genera.of(position)?.digits[0]])
            }
            Method::Outcomes(judge) => {
                let heaps = if judge.period().is_some() { many } else { first..first + 1 };
                let verdict = |heap: u64| judge.solve(&[(0, heap.into())], 0, &budget);
                heaps
                    .map(verdict)
                    .map(|verdict| Ok(verdict?.first_player_wins.into()))
                    .collect::<Result<_>>()?
            }
        };
        Ok(self.buffer.as_slice())
    }

    fn budget(&self) -> &Budget {
        self.normal.budget()
    }

    fn known_game(&self) -> Option<&Game> {
        Some(&self.game)
    }

    fn stored_heaps(&self) -> Option<Range<u64>> {
        self.normal.stored_heaps()
    }

    fn input_file(&self) -> Option<&Path> {
        self.normal.input_file()
    }

    fn settled(&self) -> Option<Period> {
        match &self.method {
            // With a saltus, the swap breaks the pattern where the values are least.
            Method::Swapped => self.normal.settled().filter(|period| period.saltus == 0),
            Method::InTurn(_, period) => *period,
            Method::Genus => None,
            Method::Outcomes(judge) => judge.period(),
        }
    }

    fn outcomes_alone(&self) -> Option<Box<dyn Source>> {
        let sequence = self.normal.sequence()?;
        let is_cheaper = matches!(self.method, Method::Genus) && leaves_sums(&self.game);
        let fresh =
            Self::new(sequence.afresh(sequence.setup()).ok().filter(|_| is_cheaper)?).ok()?;
        let judge = Judge::new(vec![self.game.clone()], self.budget());
        Some(Box::new(Self { method: Method::Outcomes(Box::new(judge)), ..fresh }))
    }

    fn is_misere(&self) -> bool {
        true
    }
}

impl std::fmt::Debug for Misere {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Misere").field("game", &self.game).finish_non_exhaustive()
    }
}
