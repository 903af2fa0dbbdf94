//! Names that may be something else than they seem. Only the whole graph can tell, so they are
//! judged at its end.
//!
//! A name's *marks* are the separators in it, its brackets, and whether it is a word for nothing.
//! The marks of the names that moves are from, or that have a line of their own, are the file's way
//! of naming. Any other mark in what a move leaves is in doubt.

use super::board::BoardBuilder;
use super::fields::split_outside;
use crate::base::error::Result;
use crate::base::show::excerpt;
use crate::files::text::{CLOSING, Line, OPENING, is_lost_number};

/// A file with more doubts of one kind has a way of naming, and is judged by the first of them.
const MOST_KEPT: usize = 1 << 9;
/// A longer name is no slip.
const MOST_KEPT_BYTES: usize = 1 << 10;
/// What parts the options of a position in other notations. Each has the bit of its place.
const SEPARATORS: &str = " \t,;|&:/+";
/// The lowest of three bits, one for each kind of bracket that a name may start with.
const BRACKETED: u16 = 1 << SEPARATORS.len();
const NESTED: u16 = BRACKETED << OPENING.len();
const NOTHING: u16 = NESTED << 1;
const WORDS_FOR_NOTHING: [&str; 8] = ["-", "–", "—", "?", "∅", "nil", "nothing", "(none)"];

/// The bit of a separator, or 0.
pub fn mark(c: char) -> u16 {
    SEPARATORS.chars().position(|mark| mark == c).map_or(0, |place| 1 << place)
}

#[inline]
pub fn marks_in(name: &str) -> u16 {
    if is_lost_number(name) || WORDS_FOR_NOTHING.iter().any(|word| name.eq_ignore_ascii_case(word))
    {
        return NOTHING;
    }
    let bracket = OPENING.iter().position(|&bracket| name.starts_with(bracket));
    let mut marks = bracket.map_or(0, |kind| BRACKETED << kind);
    let mut depth = 0usize;
    for c in name.bytes().filter(|byte| !byte.is_ascii_alphanumeric()).map(char::from) {
        depth = (depth + usize::from(OPENING.contains(&c)))
            .saturating_sub(usize::from(CLOSING.contains(&c)));
        marks |= match depth {
            0 => mark(c),
            1 => 0,
            _ => NESTED,
        };
    }
    marks
}

#[derive(Clone, Copy)]
pub enum Doubt {
    /// A line that was cut in two may be one name.
    Pair,
    /// What a move leaves may be several positions, or none.
    Target,
    /// `(0, 1)` may be `(0,1)`, and `2.0` may be `2`.
    Spelling,
    /// A name beside an arrow may carry a bullet or a label.
    Label,
    /// A lone name like `a-b` may be a move in another notation.
    Lone,
}

#[derive(Default)]
pub struct Doubts {
    naming: u16,
    /// For each kind of doubt, the first texts with their lines.
    kept: [Vec<(usize, Doubt, String)>; 5],
}

impl Doubts {
    #[inline]
    pub fn has_room(&self, doubt: Doubt) -> bool {
        self.kept[doubt as usize].len() < MOST_KEPT
    }

    pub fn note(&mut self, line: Line, doubt: Doubt, text: &str) {
        if self.has_room(doubt) && text.len() <= MOST_KEPT_BYTES {
            self.kept[doubt as usize].push((line.number, doubt, text.into()));
        }
    }

    /// Notes a name that a move leaves, or else one that a move is from or that has its own line.
    #[inline]
    pub fn note_name(&mut self, line: Line, name: &str, is_target: bool) {
        // Most names are like `12` or `p12`.
        if name.ends_with(|c: char| c.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        {
            return;
        }
        if !is_target {
            self.naming |= marks_in(name);
        } else if marks_in(name) & !self.naming != 0 {
            self.note(line, Doubt::Target, name);
        }
        let has_spaced_comma = || name.as_bytes().windows(2).any(|pair| pair == b", ");
        if name.ends_with(".0") || name.starts_with('\'') || has_spaced_comma() {
            self.note(line, Doubt::Spelling, name);
        }
    }

    /// `file` is any line of the file.
    pub fn check(&self, file: Line, board: &BoardBuilder) -> Result<()> {
        // Labels on the names cut a game into single moves.
        let is_cut_up = board.moves() > 1 && !board.has_two_moves_in_a_row();
        for &(number, doubt, ref text) in self.kept.iter().flatten() {
            let foreign = marks_in(text) & !self.naming;
            let twins =
                [&text.replace(", ", ","), text.trim_end_matches(".0"), text.trim_matches('\'')];
            let problem = match doubt {
                Doubt::Pair if board.has(text) || foreign == 0 => {
                    "may be a move, or one name; write the move with `->`, or quote the name"
                }
                Doubt::Target if foreign == NOTHING => {
                    "may be a position, or mean no move; delete it, or give it a line of its own \
                     too"
                }
                Doubt::Target if may_be_options(text, foreign, board) => {
                    "may be one name, or a list; give each move its own line, or give this name a \
                     line of its own too"
                }
                Doubt::Spelling if twins.iter().any(|twin| twin != text && board.has(twin)) => {
                    "may be another spelling of a position; spell the two alike, or tell them apart"
                }
                Doubt::Label if is_cut_up => {
                    "may carry a bullet or a label, since no move follows another; delete it, or \
                     quote the names"
                }
                Doubt::Lone if board.moves() == 0 => {
                    "is no move, and no line holds one. JSON and dictionaries are not read; write \
                     each move as `a -> b`, or give the edges to Python's grundy.Graph"
                }
                _ => continue,
            };
            return Err(
                Line { number, ..file }.error(format_args!("'{}' {problem}", excerpt(text)))
            );
        }
        Ok(())
    }
}

/// Whether `name`, whose `foreign` marks are not of the file's naming, may list positions.
fn may_be_options(name: &str, foreign: u16, board: &BoardBuilder) -> bool {
    let inner = name.strip_prefix(OPENING).and_then(|rest| rest.strip_suffix(CLOSING));
    let (list, marks) =
        inner.filter(|_| foreign >= BRACKETED).map_or((name, foreign), |list| (list, !0));
    let mut pieces = split_outside(list, |c| mark(c) & marks != 0).filter(|piece| piece.0 != name);
    list.is_empty() || pieces.any(|piece| board.has(piece.0.trim_matches(['\'', '"', ',', ';'])))
}
