//! Printing results on standard output, and notes on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use grundy::Game;

use super::failure::{Failure, Result};
use super::signals::while_printing;

/// What follows a period that was taken from a file.
pub const NOT_PROVED_AGAIN: &str =
    "This run did not prove it again; `grundy-check` on the file does.";

/// Runs `write` on a buffered standard output.
pub fn with_stdout(
    write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>,
) -> Result<()> {
    while_printing(|| {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        write(&mut out).and_then(|()| out.flush()).map_err(Failure::Output)
    })
}

/// Standard output, for a writer that may wait for its reader when a signal comes.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while_printing(|| io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        while_printing(|| io::stdout().flush())
    }
}

pub fn print(line: impl Display) -> Result<()> {
    with_stdout(|out| writeln!(out, "{line}"))
}

/// Writes one line of JSON.
pub fn write_json(out: &mut impl Write, result: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, result)?;
    writeln!(out)
}

/// Writes a line on stderr, if anyone is listening.
pub fn note(line: impl Display) {
    let _ = while_printing(|| writeln!(io::stderr(), "{line}"));
}

pub fn warn(line: impl Display) {
    note(format_args!("warning: {line}"));
}

/// The file that `-o` names. There is none for `-`, which is standard output.
pub fn file_of(output: &Option<PathBuf>) -> Option<&Path> {
    output.as_deref().filter(|&path| path != Path::new("-"))
}

/// Warns if the extension of `path` names another format than the `written` one.
pub fn warn_of_extension(path: &Path, written: &str) {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let advice = match extension.as_str() {
        _ if extension == written => return,
        "tex" if written == "latex" => return,
        "png" | "svg" | "pdf" | "jpg" | "jpeg" | "gif" => "; `grundy plot` draws pictures",
        "grundy" | "csv" | "tsv" | "json" | "jsonl" | "npy" | "npz" | "xlsx" | "xls" | "ods"
        | "parquet" | "html" | "xml" | "tex" | "gz" | "zip" => "",
        "" | "txt" | "dat" | "out" | "log" => return,
        // Text is what any other extension gets by default.
        _ if written == "text" => "; end a text file's name with .txt",
        _ => return,
    };
    warn(format_args!(
        "{} is written as {written}, whatever its extension says{advice}",
        path.display()
    ));
}

/// A game's notation or a file's name, cut short if it is a long one.
pub fn short(name: impl Display) -> String {
    const MOST_CHARACTERS: usize = 40;
    let name = name.to_string().replace(char::is_control, "?");
    match name.char_indices().nth(MOST_CHARACTERS) {
        Some((cut, _)) => format!("{}...", &name[..cut]),
        None => name,
    }
}

/// What the positions of a game are called. A file of values has no game.
pub fn unit(game: Option<&Game>) -> &'static str {
    if has_tuples(game) { "positions" } else { "heaps" }
}

pub fn has_tuples(game: Option<&Game>) -> bool {
    game.is_some_and(|game| game.dimensions() > 1)
}

/// Three digits and a metric prefix.
pub fn rounded(number: f64) -> String {
    let scales = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, prefix) =
        scales.into_iter().find(|&(scale, _)| number >= scale).unwrap_or((1.0, ""));
    let number = number / scale;
    format!("{number:.*}{prefix}", usize::from(number < 100.0) + usize::from(number < 10.0))
}
