//! The values that one heap has not yet found among its options.
//!
//! A round looks only for some of the lowest values that are missing, and the heap remembers which
//! it covered. A missing value is certainly no option once every round in which it could occur has
//! covered it. That is every round of the front for a common value, and every round for a rare one.

use super::super::kernel::{Coverage, MissingSet, NarrowValue, Quota, ScreenColumns};
use super::block::BlockContext;
use super::rounds::Rounds;
use super::totals::{Total, Totals};
use super::tuning;

const WIDEST_QUOTA: Quota =
    Quota { targets: tuning::MOST_TARGETS, layers: tuning::MOST_LAYERS_PER_HEAP };
/// Few fronts have more rounds than this.
const USUAL_FRONT_ROUNDS: usize = 12;

const MOST_PROVED: usize = 7;

/// All that closing mostly needs of a heap. It is small, since it goes to another core.
#[derive(Clone, Copy)]
pub struct Proved {
    /// The lowest values that no move to known heaps gives, ascending.
    values: [u16; MOST_PROVED],
    len: u8,
    /// A bit for each that is rare, and has outlasted all the rounds.
    rare: u8,
}

impl Proved {
    /// The first that no recent move from `heap` gives either, and whether it is rare.
    pub fn least<T: NarrowValue>(
        self,
        context: &BlockContext<T>,
        heap: u64,
    ) -> Option<(u64, bool)> {
        let place = self.values[..self.len.into()].iter().position(|&value| {
            recent_rests(context, heap).all(|rest| context.value(rest) != u64::from(value))
                && !has_recent_split(context, heap, value)
        })?;
        Some((self.values[place].into(), self.rare >> place & 1 == 1))
    }
}

#[derive(Default)]
pub struct MissingValues {
    heap: u64,
    /// The heap's totals, by their index in the batch.
    totals: Vec<usize>,
    /// The values below the ceiling that no option seen so far has.
    set: MissingSet,
    /// The least missing value, or the ceiling if there is none.
    least: usize,
    /// The latest visit looked for no value from this one up.
    sought_end: usize,
    /// What the latest visit to each round of the front covered, from round 1 on. Round 0 strikes
    /// out all it has.
    front: Vec<Coverage>,
    deep: Option<Descent>,
}

/// The way through the deep rounds, which are visited in order.
#[derive(Clone, Copy)]
struct Descent {
    /// That of the first round. Later ones have fewer values to place, and so cover at least these.
    coverage: Coverage,
    rounds_visited: usize,
}

impl MissingValues {
    /// The memory that one heap takes.
    pub fn bytes(ceiling: usize, digits: usize) -> usize {
        ceiling / 8 + (1 + USUAL_FRONT_ROUNDS) * size_of::<Coverage>() + digits * size_of::<usize>()
    }

    /// Starts on `heap`, whose totals have struck out the first round.
    pub fn start<T: NarrowValue>(&mut self, context: &BlockContext<T>, totals: &Totals, heap: u64) {
        self.heap = heap;
        self.totals.clear();
        self.totals.extend(Total::of(context.space, heap).map(|total| totals.index_of(total)));
        self.set.fill(context.block.ceiling);
        self.least = 0;
        self.sought_end = context.block.ceiling;
        self.front.clear();
        self.deep = None;
        if context.space.code.digit(heap).leaves(0) {
            self.set.remove(0);
        }
        self.strike_takes(context, rests(context, heap).filter(|&rest| rest < context.known));
        self.drop_struck(context, totals);
    }

    /// Takes note of the moves that leave one recent heap, once those are closed.
    pub fn note_recent_takes<T: NarrowValue>(&mut self, context: &BlockContext<T>) {
        self.strike_takes(context, recent_rests(context, self.heap));
        self.find_least(context);
    }

    fn strike_takes<T: NarrowValue>(
        &mut self,
        context: &BlockContext<T>,
        rests: impl Iterator<Item = u64>,
    ) {
        rests.for_each(|rest| self.set.remove(context.value(rest) as usize));
    }

    /// The least missing value, or the ceiling if there is none.
    pub fn least(&self) -> u64 {
        self.least as u64
    }

    /// The lowest missing values, as long as they need no more rounds.
    pub fn proved<T>(&self, context: &BlockContext<T>, rounds: &Rounds) -> Proved {
        let mut proved = Proved { values: [0; MOST_PROVED], len: 0, rare: 0 };
        // The rounds mostly cover some more values than they were asked to.
        let wanted = (2 * context.block.values_to_prove - 1).min(MOST_PROVED);
        let has_front = 1 + self.front.len() >= rounds.front_rounds;
        for value in self.missing().take(if has_front { wanted } else { 0 }) {
            // A common value needs no further round, and a rare one is past the last.
            match self.first_to_miss(value).or(self.next_deep_round(context, rounds, value)) {
                Some(round) if round < rounds.list.len() => break,
                outlasted => proved.rare |= u8::from(outlasted.is_some()) << proved.len,
            }
            proved.values[usize::from(proved.len)] = value as u16;
            proved.len += 1;
        }
        proved
    }

    /// Drops the least missing value for as long as a recent split gives it.
    pub fn drop_recent_splits<T: NarrowValue>(&mut self, context: &BlockContext<T>) {
        while self.least < context.block.ceiling
            && has_recent_split(context, self.heap, self.least as u16)
        {
            self.set.remove(self.least);
            self.find_least(context);
        }
    }

    /// Drops what its totals have struck out, among the values that the latest visit looked for.
    pub fn drop_struck<T>(&mut self, context: &BlockContext<T>, totals: &Totals) {
        for &total in &self.totals {
            let sought = self.least..self.sought_end.max(self.least);
            self.set.remove_struck(context.platform, totals.marks(total), sought);
        }
        self.find_least(context);
    }

    fn find_least<T>(&mut self, context: &BlockContext<T>) {
        let least = self.missing().next();
        self.least = least.unwrap_or(context.block.ceiling);
    }

    /// The missing values, ascending.
    fn missing(&self) -> impl Iterator<Item = usize> {
        self.set.ascending(self.least)
    }

    /// The next round that it takes to prove the `count` lowest missing values missing, though only
    /// the least of them is followed beyond the front. It is one past the last round if a rare
    /// value has outlasted them all.
    pub fn next_round<T>(
        &self,
        context: &BlockContext<T>,
        rounds: &Rounds,
        count: usize,
    ) -> Option<usize> {
        if 1 + self.front.len() < rounds.front_rounds {
            return Some(1 + self.front.len());
        }
        let in_front = self.missing().take(count).filter_map(|value| self.first_to_miss(value));
        in_front.min().or_else(|| self.next_deep_round(context, rounds, self.least))
    }

    /// The first round of the front whose latest visit did not look for `value`.
    fn first_to_miss(&self, value: usize) -> Option<usize> {
        Some(1 + self.front.iter().position(|coverage| !coverage.covers(value))?)
    }

    fn next_deep_round<T>(
        &self,
        context: &BlockContext<T>,
        rounds: &Rounds,
        value: usize,
    ) -> Option<usize> {
        if value == context.block.ceiling || self.is_common(context, value) {
            return None;
        }
        let descent = self.deep.as_ref().filter(|descent| descent.coverage.covers(value));
        Some(rounds.front_rounds + descent.map_or(0, |descent| descent.rounds_visited))
    }

    fn is_common<T>(&self, context: &BlockContext<T>, value: usize) -> bool {
        context.space.mask.is_common(self.heap, value as u64)
    }

    /// Whether it has been to this round of the front.
    pub fn has_visited(&self, round: usize) -> bool {
        round <= self.front.len()
    }

    /// Sets the targets for a visit to `round`. That visit must follow, and then
    /// [`Self::drop_struck`].
    pub fn aim<T>(
        &mut self,
        context: &BlockContext<T>,
        totals: &mut Totals,
        rounds: &Rounds,
        round: usize,
    ) {
        let deep_round = round.checked_sub(rounds.front_rounds);
        let is_first_visit = !self.has_visited(round);
        let (end, quota) = match deep_round {
            Some(deep_round) => (self.end_of_descent(context, deep_round), WIDEST_QUOTA),
            None if is_first_visit => {
                (context.block.ceiling, first_quota(context, rounds.list[round].targets))
            }
            None => (context.block.ceiling, second_quota(context)),
        };
        let coverage =
            totals.latest_targets.choose(context.platform, &self.set, self.least..end, quota);
        self.totals.iter().for_each(|&total| totals.aim(total));
        self.sought_end = coverage.end;
        match (deep_round, &mut self.deep) {
            (Some(1..), Some(descent)) => descent.rounds_visited += 1,
            (Some(_), deep) => *deep = Some(Descent { coverage, rounds_visited: 1 }),
            (None, _) if is_first_visit => self.front.push(coverage),
            (None, _) => self.front[round - 1] = coverage,
        }
    }

    /// The deep rounds look for the rare values below the least common one, which is the candidate.
    fn end_of_descent<T>(&self, context: &BlockContext<T>, deep_round: usize) -> usize {
        match &self.deep {
            Some(descent) if deep_round > 0 => descent.coverage.end,
            _ => self
                .missing()
                .find(|&value| self.is_common(context, value))
                .unwrap_or(context.block.ceiling),
        }
    }
}

/// A target whose column is full waits for a second visit. That is cheaper on average than a layer
/// for every chance collision.
fn first_quota<T>(context: &BlockContext<T>, targets: usize) -> Quota {
    let targets = (targets + context.block.values_to_prove).min(tuning::MOST_TARGETS);
    Quota { targets, layers: targets / targets_per_layer(context) + 1 }
}

/// It covers at least the values that are to be proved missing, even if they all share a column.
fn second_quota<T>(context: &BlockContext<T>) -> Quota {
    let quota = first_quota(context, tuning::SECOND_VISIT_TARGETS);
    Quota { layers: quota.layers.max(context.block.values_to_prove), ..quota }
}

/// Few columns are worth filling nearly all. Of many, half are enough.
fn targets_per_layer<T>(context: &BlockContext<T>) -> usize {
    (ScreenColumns::on(context.platform).count() / 2).max(15)
}

/// The single heaps that a move from `heap` can leave, descending.
fn rests<T>(context: &BlockContext<T>, heap: u64) -> impl Iterator<Item = u64> {
    context
        .space
        .takes
        .iter()
        .take_while(move |&&taken| taken < heap)
        .map(move |taken| heap - taken)
}

/// Those of them that were not known when the heap was opened.
fn recent_rests<T>(context: &BlockContext<T>, heap: u64) -> impl Iterator<Item = u64> {
    rests(context, heap).take_while(|&rest| rest >= context.known)
}

fn has_recent_split<T: NarrowValue>(context: &BlockContext<T>, heap: u64, value: u16) -> bool {
    Total::of(context.space, heap).any(|total| total.has_recent_split(context, value))
}
