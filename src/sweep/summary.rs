//! What a sweep found, in a few lines.

use std::fmt;

use csv::StringRecord;

use crate::number::excerpt;

const LONGEST_SHOWN: usize = 5;

#[derive(Default)]
pub struct Summary {
    proved: u64,
    observed: u64,
    open: u64,
    /// The longest proved periods, descending, each with its preperiod and its first game.
    longest: Vec<(u64, String, String)>,
}

impl Summary {
    pub fn add(&mut self, row: &StringRecord) {
        let (game, status, preperiod) = (&row[0], &row[1], &row[2]);
        match (status, row[3].parse::<u64>()) {
            ("proved", Ok(period)) => {
                self.proved += 1;
                if let Err(place @ ..LONGEST_SHOWN) = self.longest.binary_search_by(|(other, ..)| period.cmp(other)) {
                    self.longest.insert(place, (period, preperiod.into(), excerpt(game)));
                    self.longest.truncate(LONGEST_SHOWN);
                }
            }
            ("observed", _) => self.observed += 1,
            _ => self.open += 1,
        }
    }

    pub fn games(&self) -> u64 {
        self.proved + self.observed + self.open
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { proved, observed, open, longest } = self;
        write!(
            f,
            "{} games: {proved} solved, {observed} with a period observed but not proved, {open} open.",
            self.games()
        )?;
        if !longest.is_empty() {
            write!(f, "\nLongest proved periods:")?;
        }
        longest
            .iter()
            .try_for_each(|(period, preperiod, game)| write!(f, "\n  {game}: period {period} from heap {preperiod}"))
    }
}
