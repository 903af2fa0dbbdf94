//! The rules of a game, read from its canonical notation.

use std::iter::successors;

/// The end of a range of moves that has none.
pub const ENDLESS: u64 = u64::MAX;

/// Takes of `.0` to `.1` tokens, both included.
pub type Takes = (u64, u64);

#[derive(Clone)]
pub struct Game {
    pub code: Option<Code>,
    /// Whether `takes` and `named` are all the rules, as in a set or in a code of zeros and threes.
    pub only_subtracts: bool,
    /// The takes that may leave one heap. The ranges ascend, and no two touch.
    pub takes: Vec<Takes>,
    /// The infinite sets of further takes, such as `primes`.
    pub named: Vec<String>,
}

/// An octal or hexadecimal code. Digit k says what may be left after taking k tokens.
#[derive(Clone)]
pub struct Code {
    /// From the digit before the dot, so never empty.
    pub digits: Vec<Digit>,
    /// The block that repeats for ever after them, or nothing.
    pub block: Vec<Digit>,
}

#[derive(Clone, Copy, Default)]
pub struct Digit {
    bits: u32,
    /// Whether the heaps that are left must all differ.
    pub unequal: bool,
}

impl Digit {
    pub fn may_leave(self, heaps: u64) -> bool {
        self.bits >> heaps & 1 == 1
    }
}

impl Code {
    fn parse(notation: &str) -> Option<Self> {
        let (before, after) = notation.split_once('.')?;
        let (after, block) =
            after.strip_suffix(']').map_or(Some((after, "")), |open| open.split_once('['))?;
        let mut digits = parse_digits(before)
            .filter(|digits| matches!(digits[..], [first] if first.bits & 3 == 0))?;
        digits.extend(parse_digits(after)?);
        Some(Self { digits, block: parse_digits(block)? })
    }

    pub fn digit(&self, take: u64) -> Digit {
        match take.checked_sub(self.digits.len() as u64) {
            None => self.digits[take as usize],
            Some(_) if self.block.is_empty() => Digit::default(),
            Some(beyond) => self.block[(beyond % self.block.len() as u64) as usize],
        }
    }

    /// The number of digits between the dot and the block: t in the theorems. For 4.0 it is 1,
    /// which is only safer.
    pub fn length(&self) -> u64 {
        self.digits.len() as u64 - 1
    }

    /// The takes before the block that may leave exactly so many heaps.
    pub fn takes_leaving(&self, heaps: u64) -> impl Iterator<Item = u64> {
        (0..=self.length()).filter(move |&take| self.digit(take).may_leave(heaps))
    }

    /// k in the theorems, so at least 1.
    pub fn most_heaps_left(&self) -> u64 {
        (2..=3).rfind(|&heaps| self.has_digit(|digit| digit.may_leave(heaps))).unwrap_or(1)
    }

    pub fn has_digit(&self, wanted: impl Fn(&Digit) -> bool) -> bool {
        self.digits.iter().chain(&self.block).any(wanted)
    }

    /// Whether the block is this one digit.
    pub fn ends_in(&self, bits: u32) -> bool {
        matches!(self.block[..], [digit] if digit.bits == bits)
    }
}

impl Game {
    pub fn parse(notation: &str) -> Option<Self> {
        let set = |takes, named| {
            Some(Self { code: None, only_subtracts: true, takes: merged(takes), named })
        };
        if let Some(list) = notation.strip_prefix("sub:") {
            let (names, numbers) =
                list.split(',').partition::<Vec<_>, _>(|item| members_below(item, 0).is_some());
            let takes = numbers.into_iter().map(parse_takes).collect::<Option<_>>()?;
            set(takes, names.into_iter().map(String::from).collect())
        } else if let Some(list) = notation.strip_prefix("allbut:") {
            let forbidden = merged(list.split(',').map(parse_takes).collect::<Option<_>>()?);
            let starts = [1].into_iter().chain(forbidden.iter().map(|takes| takes.1 + 1));
            let ends = forbidden.iter().map(|takes| takes.0 - 1).chain([ENDLESS]);
            set(starts.zip(ends).filter(|(start, end)| start <= end).collect(), Vec::new())
        } else {
            let code = Code::parse(notation)?;
            let rest = code.ends_in(3).then_some((code.length() + 1, ENDLESS));
            let takes =
                merged(code.takes_leaving(1).map(|take| (take, take)).chain(rest).collect());
            let zeros_and_threes = !code.has_digit(|digit| digit.bits != 0 && digit.bits != 3);
            let only_subtracts = zeros_and_threes && (code.block.is_empty() || code.ends_in(3));
            Some(Self { code: Some(code), only_subtracts, takes, named: Vec::new() })
        }
    }

    /// The most tokens that a move takes without emptying the heap, or `ENDLESS`.
    pub fn longest_take(&self) -> u64 {
        match &self.code {
            None if self.named.is_empty() => self.takes.last().map_or(0, |takes| takes.1),
            Some(code) if code.block.iter().all(|digit| digit.bits <= 1) => code.length(),
            _ => ENDLESS,
        }
    }

    /// The takes of `takes` and `named` together that are less than `end`.
    pub fn takes_below(&self, end: u64) -> Vec<Takes> {
        let members =
            self.named.iter().flat_map(|name| members_below(name, end).unwrap_or_default());
        let ranges = self
            .takes
            .iter()
            .filter(|takes| takes.0 < end)
            .map(|&(least, most)| (least, most.min(end - 1)));
        merged(members.map(|take| (take, take)).chain(ranges).collect())
    }
}

pub fn base_of_powers(name: &str) -> Option<u64> {
    name.strip_prefix("powers:")?.parse().ok().filter(|&base| base >= 2)
}

/// The first members of the set with this name, if there is one.
fn members_below(name: &str, end: u64) -> Option<Vec<u64>> {
    let members: &mut dyn Iterator<Item = u64> = match name {
        "squares" => &mut (1..).map(|n| n * n),
        "cubes" => &mut (1..).map(|n| n * n * n),
        "primes" => &mut primes_below(end as usize),
        "fibonacci" => &mut successors(Some((1, 2)), |&(a, b)| Some((b, a + b))).map(|pair| pair.0),
        "triangular" => &mut (1..).map(|n| n * (n + 1) / 2),
        "factorials" => &mut (1..).map(|n| (1..=n).product()),
        _ => &mut base_of_powers(name)
            .map(|base| successors(Some(1), move |power| base.checked_mul(*power)))?,
    };
    Some(members.take_while(|&member| member < end).collect())
}

fn primes_below(end: usize) -> impl Iterator<Item = u64> {
    let mut composite = vec![false; end];
    for factor in 2..=end.isqrt() {
        if !composite[factor] {
            (factor * factor..end).step_by(factor).for_each(|multiple| composite[multiple] = true);
        }
    }
    (2..end as u64).filter(move |&number| !composite[number as usize])
}

fn parse_digits(text: &str) -> Option<Vec<Digit>> {
    let mut digits: Vec<Digit> = Vec::new();
    for symbol in text.chars() {
        match symbol {
            '!' => digits.last_mut()?.unequal = true,
            _ => digits.push(Digit { bits: symbol.to_digit(16)?, unequal: false }),
        }
    }
    Some(digits)
}

fn parse_takes(text: &str) -> Option<Takes> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let (least, most) = (least.parse().ok()?, most.parse().ok()?);
    (1 <= least && least <= most && most < 1 << 63).then_some((least, most))
}

/// The same takes as ranges that ascend and do not touch.
fn merged(mut ranges: Vec<Takes>) -> Vec<Takes> {
    ranges.sort_unstable();
    ranges.dedup_by(|later, earlier| {
        let touch = later.0 - 1 <= earlier.1;
        if touch {
            earlier.1 = earlier.1.max(later.1);
        }
        touch
    });
    ranges
}
