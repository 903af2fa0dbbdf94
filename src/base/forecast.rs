//! The rate of long work, and the time that it has left.
//!
//! Heaps cost more as they grow: the time to heap n goes as n^k, where k is 1 for a game with a
//! sparse space, 2 for a dense one and up to 3 for a hexadecimal one. Three moments of the run
//! itself give k.

use std::time::{Duration, Instant};

use super::progress::Progress;

const LEAST_EXPONENT: f64 = 1.0;
const GREATEST_EXPONENT: f64 = 3.0;
/// Until the heaps have grown by this factor, as they may not after resuming, noise would decide
/// the exponent.
const TELLING_GROWTH: f64 = 1.1;
/// A moment is kept if it is this many times as late as the last one kept. A year of work then
/// keeps some 400.
const SPACING: f64 = 1.05;

/// Follows a [`Progress`] over time.
///
/// ```
/// let progress = grundy::Progress::default();
/// let mut forecast = grundy::Forecast::new(&progress);
/// let options = grundy::Options::new().progress(progress);
/// options.sequence(&"officers".parse()?).value(11_000)?;
/// assert_eq!(forecast.look().max_value, Some(257));
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Forecast {
    progress: Progress,
    start: Instant,
    pass: Pass,
}

/// How work stands at one moment.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ProgressReport {
    /// The time since the [`Forecast`] was made.
    pub seconds: f64,
    /// As [`Progress::done`].
    pub done: u64,
    /// As [`Progress::total`].
    pub total: Option<u64>,
    /// The rate over the later half of the time.
    pub per_second: Option<f64>,
    /// Of a game that splits a heap in two, the rare heaps under the engine's mask, without heap 0.
    pub rare_heaps: Option<u64>,
    /// The largest value computed.
    pub max_value: Option<u64>,
    /// The time to the last heap or to the time limit, whichever is sooner. A proved period ends
    /// the work early.
    pub seconds_left: Option<f64>,
}

impl Forecast {
    /// Starts the clock.
    pub fn new(progress: &Progress) -> Self {
        Self { progress: progress.clone(), start: Instant::now(), pass: Pass::default() }
    }

    /// Reads the counters. The forecast rests on the earlier looks, so look every second or so.
    pub fn look(&mut self) -> ProgressReport {
        let details = self.progress.details();
        let done = self.progress.done();
        let total = self.progress.total();
        let now = Moment { seconds: self.start.elapsed().as_secs_f64(), done: done as f64 };
        self.pass.add(now);
        let to_total =
            total.and_then(|total| self.pass.seconds_left(now, total as f64, details.counts_games));
        let to_limit = details.due.map(|due| due.saturating_duration_since(Instant::now()));
        let limits = to_total.into_iter().chain(to_limit.as_ref().map(Duration::as_secs_f64));
        ProgressReport {
            seconds: now.seconds,
            done,
            total,
            per_second: self.pass.at_share(now, 0.5).and_then(|halfway| halfway.rate_to(now)),
            rare_heaps: details.rare_heaps,
            max_value: details.max_value,
            seconds_left: limits.reduce(f64::min),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Moment {
    seconds: f64,
    done: f64,
}

impl Moment {
    fn rate_to(self, later: Self) -> Option<f64> {
        (later.seconds > self.seconds)
            .then(|| (later.done - self.done).max(0.0) / (later.seconds - self.seconds))
    }
}

/// The moments since the work last started from its first heaps. Some work goes over them twice.
#[derive(Clone, Debug, Default)]
struct Pass {
    moments: Vec<Moment>,
    /// When the count last changed. Some engines deliver in bursts, and the moments between say
    /// nothing of the rate.
    latest: Option<Moment>,
}

impl Pass {
    fn add(&mut self, now: Moment) {
        if self.latest.is_some_and(|latest| latest.done == now.done) {
            return;
        }
        self.latest = Some(now);
        if self.moments.last().is_some_and(|last| now.done < last.done / 2.0) {
            self.moments.clear();
        }
        let start = self.moments.first().map_or(0.0, |first| first.seconds);
        if self
            .moments
            .last()
            .is_none_or(|last| now.seconds - start > SPACING * (last.seconds - start))
        {
            self.moments.push(now);
        }
    }

    /// The latest moment within this share of the time up to `now`.
    fn at_share(&self, now: Moment, share: f64) -> Option<Moment> {
        let start = self.moments.first()?.seconds;
        self.moments
            .iter()
            .rfind(|moment| moment.seconds - start <= share * (now.seconds - start))
            .copied()
    }

    fn seconds_left(&self, now: Moment, total: f64, counts_games: bool) -> Option<f64> {
        let latest = self.latest?;
        let left =
            self.seconds_after(latest, total, counts_games)? - (now.seconds - latest.seconds);
        // A forecast that has run out was wrong, and there is nothing yet to put in its place.
        (left >= 0.0).then_some(left)
    }

    fn seconds_after(&self, now: Moment, total: f64, counts_games: bool) -> Option<f64> {
        // A sweep's rows come in bursts, and cost no more as they go on.
        let earlier = self.at_share(now, if counts_games { 0.1 } else { 0.5 })?;
        if earlier.done >= now.done {
            return None;
        }
        let exponent =
            if counts_games { 1.0 } else { exponent([self.at_share(now, 0.2)?, earlier, now]) };
        let work = |done: f64| (done / now.done).powf(exponent);
        let seconds_a_unit = (now.seconds - earlier.seconds) / (1.0 - work(earlier.done));
        Some(seconds_a_unit * (work(total) - 1.0).max(0.0))
    }
}

/// The k for which the time between the moments goes as the k-th power of the heaps.
fn exponent([first, second, third]: [Moment; 3]) -> f64 {
    if first.done >= second.done || third.done < TELLING_GROWTH * first.done {
        return LEAST_EXPONENT;
    }
    let measured = (third.seconds - second.seconds) / (second.seconds - first.seconds);
    // This grows with k.
    let expected = |k: f64| {
        let work = |moment: Moment| (moment.done / third.done).powf(k);
        (1.0 - work(second)) / (work(second) - work(first))
    };
    let mut range = LEAST_EXPONENT..GREATEST_EXPONENT;
    for _ in 0..20 {
        let middle = range.start.midpoint(range.end);
        range = if expected(middle) < measured { middle..range.end } else { range.start..middle };
    }
    range.start
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time left after looking each second for a minute, at work that has `done` so much by
    /// each time.
    fn seconds_left(done: impl Fn(f64) -> f64, total: f64) -> f64 {
        let moments =
            (0..=60).map(f64::from).map(|seconds| Moment { seconds, done: done(seconds) });
        let mut pass = Pass::default();
        moments.clone().for_each(|moment| pass.add(moment));
        pass.seconds_left(moments.clone().next_back().unwrap(), total, false).unwrap()
    }

    fn assert_near(found: f64, expected: f64) {
        assert!((found / expected - 1.0).abs() < 0.01, "{found}, not {expected}");
    }

    #[test]
    fn the_time_left_follows_the_growth() {
        for exponent in [1.0, 1.5, 2.0, 3.0] {
            let done = |seconds: f64| 1e5 * seconds.powf(1.0 / exponent);
            assert_near(seconds_left(done, done(6000.0)), 5940.0);
        }
    }

    #[test]
    fn resumed_work_counts_only_what_it_does() {
        let done = |seconds: f64| if seconds == 0.0 { 0.0 } else { 1e5 * (seconds + 100.0).sqrt() };
        assert_near(seconds_left(done, done(6000.0)), 5940.0);
    }

    #[test]
    fn a_wait_for_the_next_burst_is_no_slowing_down() {
        let done =
            |seconds: f64| if seconds < 1.0 { 0.0 } else { 1e6 * 2f64.powi(seconds.log2() as i32) };
        assert_near(seconds_left(done, 1e9), 940.0);
    }

    #[test]
    fn a_second_pass_starts_afresh() {
        assert_near(seconds_left(|seconds| 1e6 * (seconds % 40.0), 4e7), 20.0);
    }
}
