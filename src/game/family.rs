//! Families of games, in a fixed order and with any member at hand by its index.

use super::{Game, MoveSet, Rule, Run, notation};
use crate::base::error::{Error, Result, invalid};
use crate::base::number::to_ascii;

const MAX_UNIVERSE: u64 = 100_000;

#[derive(Clone, Debug)]
pub struct Family {
    len: u64,
    members: Members,
}

#[derive(Clone, Debug)]
enum Members {
    List(Vec<Game>),
    /// A code with `?` for any octal digit and `x` for any hexadecimal one.
    Pattern(String),
    Subsets {
        universe: Vec<u64>,
        size: Option<u64>,
    },
}

impl Family {
    /// Reads a game, a pattern, or `subsets:SET` (those of `size` moves, if given).
    pub fn parse(
        typed: &str,
        size: Option<u64>,
        parse_game: &dyn Fn(&str) -> Result<Game>,
    ) -> Result<Self> {
        let text = to_ascii(typed).trim().to_lowercase();
        if let Some(set) = text.strip_prefix("subsets:") {
            let universe = universe(&parse_game(&format!("sub:{set}"))?)?;
            Self::new(
                typed,
                count_subsets(universe.len() as u64, size),
                Members::Subsets { universe, size },
            )
        } else if is_pattern(&text) && !Rule::is_meant_by(typed) {
            if notation::parse_text(&nth_code(&text, u64::MAX))?.code().is_none() {
                invalid!(
                    "? and x stand for a digit of a code, as in 0.???; for sets write \
                     subsets:1..10"
                );
            }
            let bits = text.chars().filter_map(wildcard_bits).fold(0, u32::saturating_add);
            Self::new(typed, 1u64.checked_shl(bits), Members::Pattern(text))
        } else {
            Self::list(typed, vec![parse_game(typed)?])
        }
    }

    /// These games, which messages call `name`.
    pub fn list(name: &str, games: Vec<Game>) -> Result<Self> {
        games.iter().try_for_each(|game| game.check_heaps("a sweep"))?;
        Self::new(name, Some(games.len() as u64), Members::List(games))
    }

    pub fn empty() -> Self {
        Self { len: 0, members: Members::List(Vec::new()) }
    }

    fn new(name: &str, len: Option<u64>, members: Members) -> Result<Self> {
        Ok(Self { len: Self::check_len(name, len)?, members })
    }

    /// Refuses a number of games that no family may have. `None` stands for one too large to count.
    pub fn check_len(name: &str, len: Option<u64>) -> Result<u64> {
        match len {
            Some(0) => invalid!("the family {name} holds no game"),
            Some(len) if len < 1 << 56 => Ok(len),
            _ => Err(Error::Limit(format!("the family {name} has 2^56 games or more; narrow it"))),
        }
    }

    /// Whether `typed` is meant for a family of subsets.
    pub fn names_subsets(typed: &str) -> bool {
        to_ascii(typed).trim().to_lowercase().starts_with("subsets:")
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_subsets(&self) -> bool {
        matches!(self.members, Members::Subsets { .. })
    }

    /// Gives `write`, in pieces, text that two families share only if they list the same games.
    ///
    /// Its checksum is stored in people's sweep files, so it is spelled out here and must never
    /// change.
    pub fn identity(&self, write: &mut dyn FnMut(&str)) {
        let mut bracketed = |items: &mut dyn Iterator<Item = String>| {
            write("[");
            for (place, item) in items.enumerate() {
                write(if place > 0 { ", " } else { "" });
                write(&item);
            }
            write("]");
        };
        match &self.members {
            Members::List(games) => {
                bracketed(&mut games.iter().map(|game| format!("Game({game})")))
            }
            Members::Pattern(pattern) => {
                write(&pattern.replacen("0.", ".", usize::from(pattern.starts_with('0'))));
            }
            Members::Subsets { universe, size } => {
                bracketed(&mut universe.iter().map(u64::to_string));
                write(&format!(" {}", size.unwrap_or(0)));
            }
        }
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> u64 {
        match &self.members {
            Members::List(games) => games.iter().map(Game::bytes).sum(),
            Members::Pattern(pattern) => pattern.len() as u64,
            Members::Subsets { universe, .. } => size_of_val(&universe[..]) as u64,
        }
    }

    pub fn game(&self, index: u64) -> Result<Game> {
        match &self.members {
            Members::List(games) => Ok(games[index as usize].clone()),
            Members::Pattern(pattern) => notation::parse_text(&nth_code(pattern, index)),
            Members::Subsets { universe, size } => {
                notation::subtraction(MoveSet::new(nth_subset(universe, *size, index), Vec::new()))
            }
        }
    }
}

/// The bits of the digit that `character` stands for, if it stands for any.
fn wildcard_bits(character: char) -> Option<u32> {
    match character {
        '?' => Some(3),
        'x' => Some(4),
        _ => None,
    }
}

/// An `x` is also a letter of names and paths, so it counts only among the characters of a code.
fn is_pattern(text: &str) -> bool {
    let is_like_code =
        text.contains('.') && text.chars().all(|c| c.is_ascii_hexdigit() || "x.![]()".contains(c));
    text.contains('?') || text.contains('x') && is_like_code
}

/// `pattern` with the digits of `index` for its wildcards.
fn nth_code(pattern: &str, mut index: u64) -> String {
    let fill = |character| {
        let Some(bits) = wildcard_bits(character) else { return character };
        let digit = index % (1 << bits);
        index >>= bits;
        char::from_digit(digit as u32, 16).unwrap_or(character)
    };
    let backwards: Vec<char> = pattern.chars().rev().map(fill).collect();
    backwards.into_iter().rev().collect()
}

fn universe(game: &Game) -> Result<Vec<u64>> {
    let Some(largest) = game.shape().longest_move else {
        invalid!("subsets are taken from a finite set, as in subsets:1..10")
    };
    let runs = game.takes(largest);
    if runs.iter().map(|run| run.len()).sum::<u64>() > MAX_UNIVERSE {
        return Err(Error::Limit(format!("subsets are taken from at most {MAX_UNIVERSE} numbers")));
    }
    Ok(runs.iter().flat_map(|run| run.first..=run.last).collect())
}

fn binomial(n: u64, k: u64) -> Option<u64> {
    let Some(complement) = n.checked_sub(k) else { return Some(0) };
    (0..k.min(complement)).try_fold(1u64, |ways, i| {
        (u128::from(ways) * u128::from(n - i) / u128::from(i + 1)).try_into().ok()
    })
}

fn count_subsets(numbers: u64, size: Option<u64>) -> Option<u64> {
    match size {
        Some(0) => Some(0),
        Some(size) => binomial(numbers, size),
        None => Some(1u64.checked_shl(numbers as u32)? - 1),
    }
}

/// Subsets are ordered as lists, a prefix first.
fn nth_subset(universe: &[u64], size: Option<u64>, mut index: u64) -> Vec<Run> {
    let mut chosen = Vec::with_capacity(size.map_or(universe.len(), |size| size as usize));
    for (place, &number) in universe.iter().enumerate() {
        let later = (universe.len() - place - 1) as u64;
        let with_number = match size {
            Some(size) => binomial(later, size - chosen.len() as u64 - 1).unwrap_or(u64::MAX),
            None => 1 << later,
        };
        if index >= with_number {
            index -= with_number;
            continue;
        }
        chosen.push(Run::single(number));
        match size {
            Some(size) if chosen.len() as u64 == size => break,
            Some(_) => {}
            None if index == 0 => break,
            None => index -= 1,
        }
    }
    chosen
}
