//! Candidates for many heaps, with a heap's common options as the bits of two words.
//!
//! This serves once the heaps are more than twice the *reach*: the last rare heap plus the longest
//! take. Then each move that leads to a common value leaves a common heap a fixed way back, alone
//! or beside a rare one. So the candidate's [rank](Mask::rank) is the mex, over those moves, of the
//! xor of two ranks. The takes that may split must lie within a group of each other, as they do in
//! nearly all games with a sparse space.
//!
//! A group of heaps first gets what the heaps before it give. Then its *chain* takes one mex after
//! another, with the moves within the group.

use super::mask::{Mask, Rare, Space};
use crate::game::Code;

/// The heaps whose options are collected together.
const GROUP: usize = 8;
/// Stands for the rank of a heap yet to be guessed. No word has it, beside any rare rank.
const UNKNOWN: u16 = 1 << 15;

/// How far back the common heap lies, and the rank of the rare one, or 0 if there is none.
type Move = (usize, u64);
/// For each heap of a group, its options of ranks below 64, and then those from 64 to 127.
type Options = [[u64; GROUP]; 2];

pub struct Words {
    mask: Mask,
    /// The ranks of the latest heaps, `kept` at least: the reach, and a group more.
    ranks: Vec<u16>,
    kept: usize,
    /// The splits under the least take that has any, if they go back two groups or more. One would
    /// do, but with two the processor can work on them during the chain of the group before.
    far: Vec<Move>,
    /// How much more than the least each take that may split is. Its far splits give a heap what
    /// those of the least gave so many heaps before.
    lags: Vec<usize>,
    /// The moves that leave one heap, and the nearer splits of every take.
    others: Vec<Move>,
    /// For each rank that the words hold, what such a heap gives to those 0, 1, 2... after it.
    near: Vec<[u128; GROUP]>,
}

impl Words {
    /// For `heap` and later ones, if it serves there. `before` ends just before that heap.
    pub fn new(code: &Code, space: &Space, heap: u64, before: &[u16]) -> Option<Self> {
        let (mask, reach) = (space.mask, (space.last_rare() + code.length()) as usize);
        let least = code.takes_leaving(2).next()? as usize;
        let lags: Vec<_> = code.takes_leaving(2).map(|take| take as usize - least).collect();
        if heap <= 2 * reach as u64 || !code.block.is_empty() || lags[lags.len() - 1] > GROUP {
            return None;
        }
        let split = |&(part, value): &Rare| (least + part as usize, mask.rank(value).into());
        let (far, close): (Vec<Move>, Vec<Move>) =
            space.rare.iter().rev().map(split).partition(|&(back, _)| back >= 2 * GROUP);
        let keeps_common = |take: &u64| mask.is_rare(*take, 0) == mask.is_rare(0, 0);
        let singles = code.takes_leaving(1).filter(keeps_common).map(|take| (take as usize, 0));
        let lagged = |&(back, rare): &Move| lags.iter().map(move |lag| (back + lag, rare));
        let others: Vec<Move> = close.iter().flat_map(lagged).chain(singles).collect();

        let latest = before[before.len() - reach..].iter().map(|&value| mask.rank(value));
        // One word is quicker while few ranks outgrow it. The choice changes no candidate.
        let mut near = vec![[0; GROUP]; if latest.clone().max()? < 40 { 64 } else { 128 }];
        for &(back, rare) in others.iter().filter(|&&(back, _)| back < GROUP) {
            for (rank, given) in (0..).zip(&mut near) {
                given[back] |= 1u128.unbounded_shl(rank ^ rare as u32);
            }
        }
        // The padding is read for heaps that no lag reaches.
        let ranks = [UNKNOWN; GROUP].into_iter().chain(latest).collect();
        Some(Self { mask, ranks, kept: reach + GROUP, far, lags, others, near })
    }

    /// Takes note of a candidate that the words do not hold.
    pub fn push(&mut self, value: u16) {
        self.ranks.push(self.mask.rank(value));
    }

    /// Appends the candidates of the `count` heaps from `heap` on, or of those before the first
    /// that the words do not hold. Each heap must pass through here or through `push`.
    #[inline(always)]
    pub fn extend(&mut self, values: &mut Vec<u16>, heap: u64, count: usize) {
        if self.ranks.len() > 2 * self.kept {
            self.ranks.drain(..self.ranks.len() - self.kept);
        }
        let start = self.ranks.len();
        self.ranks.resize(start + count + GROUP, UNKNOWN);
        let end = self.guess(start, start + count);
        self.ranks.truncate(end);
        let (mask, ranks) = (self.mask, &self.ranks[start..]);
        values.resize(values.len() + ranks.len(), 0);
        let new = values.len() - ranks.len()..;
        for (at, (value, &rank)) in values[new].iter_mut().zip(ranks).enumerate() {
            *value = mask.common((heap as u16).wrapping_add(at as u16), rank);
        }
    }

    /// Fills in the ranks from `start` to `end`, or to one that is too large, and says where.
    #[inline(always)]
    fn guess(&mut self, start: usize, end: usize) -> usize {
        let mut earlier = self.add(Options::default(), &self.far, start - GROUP);
        for place in (start..end).step_by(GROUP) {
            let far = self.add(Options::default(), &self.far, place);
            let both = [[earlier[0], far[0]], [earlier[1], far[1]]];
            let mut options = Options::default();
            for lag in &self.lags {
                for (options, both) in options.iter_mut().zip(&both) {
                    let lagged = &both.as_flattened()[GROUP - lag..][..GROUP];
                    (0..GROUP).for_each(|at| options[at] |= lagged[at]);
                }
            }
            let options = self.add(options, &self.others, place);
            let found = self.chain(place, &options);
            if found < GROUP {
                return end.min(place + found);
            }
            earlier = far;
        }
        end
    }

    /// Adds what these moves give to the group from `place` on, from the heaps before it.
    #[inline(always)]
    fn add(&self, mut options: Options, moves: &[Move], place: usize) -> Options {
        let known = &self.ranks[..place + GROUP];
        for (word, options) in options.iter_mut().enumerate().take(self.near.len() / 64) {
            let mut bits = *options;
            for &(back, rare) in moves {
                let (common, rare) = (&known[place - back..][..GROUP], rare ^ (64 * word as u64));
                for at in 0..GROUP {
                    let rank = u64::from(common[at]) ^ rare;
                    bits[at] |= if rank < 64 { 1 << rank } else { 0 };
                }
            }
            *options = bits;
        }
        options
    }

    /// Adds the moves within a group, and fills in its ranks until one is too large. Says how many.
    #[inline(never)]
    fn chain(&mut self, place: usize, [low, high]: &Options) -> usize {
        let (mut low, ranks) = (*low, &mut self.ranks[place..place + GROUP]);
        for at in 0..GROUP {
            let mut rank = low[at].trailing_ones();
            if rank == 64 {
                rank += high_rank(&self.near, high[at], &ranks[..at]);
            }
            let Some(given) = self.near.get(rank as usize) else { return at };
            ranks[at] = rank as u16;
            (at + 1..GROUP).for_each(|later| low[later] |= given[later - at] as u64);
        }
        GROUP
    }
}

/// Each heap waits for the one before, so the seldom needed second word is kept off that path.
#[cold]
#[inline(never)]
fn high_rank(near: &[[u128; GROUP]], high: u64, before: &[u16]) -> u32 {
    let given = before.iter().rev().zip(1..).map(|(&rank, back)| near[usize::from(rank)][back]);
    given.fold(high, |high, given| high | (given >> 64) as u64).trailing_ones()
}
