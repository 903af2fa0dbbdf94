//! What a sweep found, in a few lines.

use std::fmt;

use super::SweepRow;

use crate::generator::period::Status;

const LONGEST_KEPT: usize = 5;

/// What a whole [`Sweep`](super::Sweep) found, the rows of an earlier run included.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct SweepSummary {
    /// The number of games with a proved period.
    pub proved: u64,
    /// Those with a period that is only observed.
    pub observed: u64,
    /// Those with none.
    pub open: u64,
    /// The first row with each of the five longest proved periods, longest first.
    pub longest: Vec<SweepRow>,
}

impl SweepSummary {
    pub(super) fn add(&mut self, rows: &[SweepRow]) {
        rows.iter().for_each(|row| self.add_row(row));
    }

    /// Rows may come in any order.
    pub(super) fn add_row(&mut self, row: &SweepRow) {
        match row.status {
            Status::Proved => {
                self.proved += 1;
                self.rank(row);
            }
            Status::Observed => self.observed += 1,
            Status::None => self.open += 1,
        }
    }

    pub(super) fn add_all(&mut self, other: &Self) {
        self.proved += other.proved;
        self.observed += other.observed;
        self.open += other.open;
        other.longest.iter().for_each(|row| self.rank(row));
    }

    fn rank(&mut self, row: &SweepRow) {
        match self.longest.binary_search_by(|other| row.period.cmp(&other.period)) {
            Ok(place) if row.index < self.longest[place].index => self.longest[place] = row.clone(),
            Err(place @ ..LONGEST_KEPT) => {
                self.longest.insert(place, row.clone());
                self.longest.truncate(LONGEST_KEPT);
            }
            _ => {}
        }
    }

    pub(super) fn games(&self) -> u64 {
        self.proved + self.observed + self.open
    }
}

impl fmt::Display for SweepSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { proved, observed, open, longest } = self;
        let games = self.games();
        let noun = if games == 1 { "game" } else { "games" };
        write!(
            f,
            "{games} {noun}: {proved} solved, {observed} with a period observed but not proved, \
             {open} open."
        )?;
        if !longest.is_empty() {
            write!(f, "\nLongest proved periods:")?;
        }
        for row in longest {
            let [period, preperiod] = [row.period, row.preperiod].map(Option::unwrap_or_default);
            write!(f, "\n  {}: period {period} from heap {preperiod}", row.game.excerpt())?;
        }
        Ok(())
    }
}
