//! A game as the name of a file, without its extension.

use crate::game::Game;

/// The notation, without the colon that some systems forbid, and shortened if no system would take
/// it.
pub fn file_stem(game: &Game) -> String {
    if game.rule().is_some() || !game.has_moves() {
        return rule_stem(&game.to_string());
    }
    let name = game.to_string().replace(':', "_");
    match name.get(..180).filter(|_| name.len() > 200) {
        Some(start) => format!("{start}_{:08x}", crc32fast::hash(name.as_bytes())),
        None => name,
    }
}

/// A rule has slashes and other signs that no file's name may hold, so a checksum tells rules
/// apart.
fn rule_stem(rule: &str) -> String {
    let words = rule
        .split(|c: char| !c.is_ascii_alphanumeric() && !"+-".contains(c))
        .filter(|word| !word.is_empty());
    format!("{:.100}_{:08x}", words.collect::<Vec<_>>().join("_"), crc32fast::hash(rule.as_bytes()))
}
