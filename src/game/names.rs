//! Games known by name.

use super::Game;

const NAMES: [(&str, &str); 14] = [
    ("nim", "0.[3]"),
    ("kayles", "0.77"),
    ("dawsons-kayles", "0.07"),
    ("dawsons-chess", "0.137"),
    ("officers", "0.6"),
    ("guiles", "0.15"),
    ("treblecross", "0.007"),
    ("lasker", "4.[3]"),
    ("laskers-nim", "4.[3]"),
    ("grundy", "4!.0"),
    ("grundys-game", "4!.0"),
    ("ruler", "rule: [n-i for i in 1..k] for k in 0..n-1"),
    ("fibonacci-nim", "rule(n, r): (n-k, 2*k) for k in 1..min(n, r)"),
    (
        "wythoff",
        "rule(a, b): (a-k, b) for k in 1..a; (a, b-k) for k in 1..b; (a-k, b-k) for k in \
         1..min(a, b)",
    ),
];

fn letters(name: &str) -> String {
    name.replace(['\'', '-', '_', ' '], "")
}

/// The usual spelling of this lower-case name, and its game's notation.
pub fn look_up(name: &str) -> Option<(&'static str, &'static str)> {
    let typed = letters(name);
    NAMES.into_iter().find(|(known, _)| letters(known) == typed)
}

pub fn games() -> impl Iterator<Item = &'static str> {
    NAMES.iter().map(|&(name, _)| name)
}

/// The known name that `typed` was most likely meant to be, if any is close.
pub fn nearest<T: AsRef<str>>(typed: &str, known: impl Iterator<Item = T>) -> Option<T> {
    let typed = letters(typed.get(..40).unwrap_or(typed));
    let likeness =
        |name: &T| strsim::jaro_winkler(&typed, &letters(name.as_ref().trim_start_matches("sub:")));
    known.filter(|name| likeness(name) > 0.7).max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

impl Game {
    pub(crate) fn names(&self) -> Vec<&'static str> {
        let own = self.to_string();
        NAMES.iter().filter(|&&(_, notation)| notation == own).map(|&(name, _)| name).collect()
    }
}
