//! Names that may be something else than they seem. Only the whole graph can tell, so they are
//! judged at its end.
//!
//! A name's *marks* are the separators in it and the bracket that it starts with. Those of the
//! names that moves are from, or that have a line of their own, are the file's way of naming. Any
//! other mark in what a move leaves is in doubt.

use std::collections::BTreeSet;

use super::board::BoardBuilder;
use super::fields::{WAY_IN, find_outside, split_outside};
use super::names::Id;
use crate::base::error::{Result, Setting};
use crate::base::show::excerpt;
use crate::files::text::{CLOSING, OPENING, TextLine, is_lost_number, is_separator};

/// What parts the options of a position in other notations.
const SEPARATORS: &str = " \t,;|&:/+";
const WORDS_FOR_NOTHING: [&str; 8] = ["-", "–", "—", "?", "∅", "nil", "nothing", "(none)"];

/// How a name was written. The later ones leave less doubt.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Target,
    /// Or on a line of its own.
    Source,
    Quoted,
}

/// A graph that is being read, with what its end will need.
pub struct Mentions<'a, 'b> {
    pub board: &'a mut BoardBuilder<'b>,
    /// For each position, the line that names it first. This fits in the room kept for solving.
    seen: Vec<(u32, Role)>,
    /// Each separator that has cut a line in two, and the first such line.
    pub cuts: Vec<(char, usize)>,
    /// The first line on which a name beside an arrow has a space, a dot, a colon or a `[`.
    pub labelled_line: Option<usize>,
}

impl<'a, 'b> Mentions<'a, 'b> {
    pub fn new(board: &'a mut BoardBuilder<'b>) -> Self {
        Self { board, seen: Vec::new(), cuts: Vec::new(), labelled_line: None }
    }

    #[inline]
    pub fn position(&mut self, line: TextLine, name: &str, role: Role) -> Result<Id> {
        let id = self.board.position(name)?;
        if id as usize == self.seen.len() {
            self.seen.push((line.number.try_into().unwrap_or(u32::MAX), role));
        } else if role != Role::Target {
            let known = &mut self.seen[id as usize].1;
            *known = role.max(*known);
        }
        Ok(id)
    }

    /// `file` is any line of the file.
    pub fn check(&self, file: TextLine, titles: &[TextLine]) -> Result<()> {
        let board = &*self.board;
        let line = |number| TextLine { number, ..file };
        if let Some(title) = titles.iter().find(|title| self.may_hold_moves(title.text)) {
            let problem = "this may be a title, or hold moves; start a title with #";
            return Err(title.needs(Setting::Header, problem));
        }
        // Most names are like `12` or `p12`.
        let bare =
            || self.all().filter(|&(name, _, role)| role != Role::Quoted && !is_numbered(name));
        let sources = bare().filter(|&(.., role)| role == Role::Source);
        let naming: BTreeSet<char> = sources.flat_map(|(name, ..)| marks_in(name)).collect();
        for (name, number, role) in bare() {
            let is_cut_elsewhere = |cut: &&(char, usize)| marks_in(name).any(|mark| mark == cut.0);
            if let Some(&(_, cut)) = self.cuts.iter().find(is_cut_elsewhere) {
                return Err(line(cut).error(format_args!(
                    "this may be a move, or one name like '{}'; write the move with `->`, or quote \
                     the name",
                    excerpt(name)
                )));
            } else if let Some(problem) = self.doubt_of(name, role, &naming) {
                return Err(line(number as usize).error(format!("'{}' {problem}", excerpt(name))));
            }
        }
        // Labels on the names cut a game into single moves.
        if let Some(number) = self.labelled_line
            && !board.has_two_moves_in_a_row()
            && self.has_labelled_chain()
        {
            return Err(line(number).error(
                "a name may carry a bullet or a label, since no move follows another; delete it, \
                 or quote the names",
            ));
        }
        Ok(())
    }

    /// Each name, with its first line and its role.
    fn all(&self) -> impl Iterator<Item = (&str, u32, Role)> {
        (0..).zip(&self.seen).map(|(id, &(line, role))| (self.board.names.get(id), line, role))
    }

    /// Whether a source ends with the word that a target starts with, as `2. b` and `b [x]` do.
    fn has_labelled_chain(&self) -> bool {
        let words_of = |wanted: Role| {
            let names = self.all().filter(move |&(.., role)| role == wanted);
            names.map(|(name, ..)| name.split([' ', '\t', '.', '[', ':']))
        };
        let ends: BTreeSet<&str> = words_of(Role::Source).filter_map(Iterator::last).collect();
        words_of(Role::Target).any(|mut words| words.next().is_some_and(|w| ends.contains(w)))
    }

    fn doubt_of(&self, name: &str, role: Role, naming: &BTreeSet<char>) -> Option<String> {
        let is_nothing = WORDS_FOR_NOTHING.iter().any(|word| name.eq_ignore_ascii_case(word));
        let twins =
            [&name.replace(", ", ","), name.trim_end_matches(".0"), name.trim_matches('\'')];
        let own_line = "or give this name a line of its own too";
        Some(if role == Role::Target && (is_nothing || is_lost_number(name)) {
            format!("may be a position, or mean no move; delete it, {own_line}")
        } else if role == Role::Target && self.may_be_options(name, naming) {
            format!("may be one name, or a list; give each move its own line, {own_line}")
        } else if twins.iter().any(|&twin| twin != name && self.board.has(twin)) {
            "may be another spelling of a position; spell the two alike, or tell them apart".into()
        } else if self.board.moves() == 0
            && name.contains(|c: char| !c.is_alphanumeric() && c != '_')
        {
            format!("is no move, and no line holds one, as in JSON or a dictionary; {WAY_IN}")
        } else {
            return None;
        })
    }

    /// Whether marks that are not of the file's `naming` cut a position out of `name`.
    fn may_be_options(&self, name: &str, naming: &BTreeSet<char>) -> bool {
        let is_foreign = |c: char| !naming.contains(&c);
        let inner = name.strip_prefix(OPENING).and_then(|rest| rest.strip_suffix(CLOSING));
        let inner = inner.filter(|list| name.starts_with(is_foreign) || list.starts_with(OPENING));
        let is_break = |c: char| SEPARATORS.contains(c) && (inner.is_some() || is_foreign(c));
        let pieces = split_outside(inner.unwrap_or(name), is_break).filter(|&piece| piece != name);
        inner == Some("")
            || pieces.into_iter().any(|p| self.board.has(p.trim_matches(['\'', '"', ',', ';'])))
    }

    /// Whether the first word or cell of `title` is a position, or half of its words are.
    fn may_hold_moves(&self, title: &str) -> bool {
        let words = || title.split(|c| is_separator(c) || c == '"' || c == ':');
        let words: Vec<&str> = words().filter(|word| !word.is_empty()).collect();
        let first_cell = title.split([',', ';', '\t']).next().unwrap_or("").trim_matches('"');
        words.iter().take(1).chain([&first_cell]).any(|name| self.board.has(name))
            || 2 * words.iter().filter(|word| self.board.has(word)).count() >= words.len().max(1)
    }
}

fn is_numbered(name: &str) -> bool {
    name.ends_with(|c: char| c.is_ascii_digit()) && name.bytes().all(|b| b.is_ascii_alphanumeric())
}

pub fn marks_in(name: &str) -> impl Iterator<Item = char> {
    let separators = find_outside(name, |c| SEPARATORS.contains(c)).map(|(_, c)| c);
    name.chars().take(1).filter(|c| OPENING.contains(c)).chain(separators)
}
