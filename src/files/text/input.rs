//! A file that is read as it arrives: by lines, by characters or as UTF-8.

use std::io::{self, Read};
use std::path::Path;

use super::decode::Pieces;
use super::line::{Line, has_open_quote, is_invisible};
use crate::base::budget::Budget;
use crate::base::error::{At, Error, Result};

/// A head has this many lines, or this many bytes. A title and the first rows fit many times over.
const HEAD_LINES: usize = 500;
const HEAD_BYTES: usize = 1 << 16;
/// A quoted field may run over this many lines. Beyond that, its closing quote was forgotten.
const MOST_JOINED: usize = 100;

/// Whether reading `path` would wait for standard input.
pub fn is_standard_input(path: &Path) -> bool {
    ["-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"].iter().any(|name| path == Path::new(name))
}

/// The name and the bytes of a file, or of standard input for `-`.
pub fn open(path: &Path) -> Result<(String, Box<dyn Read>)> {
    if path == Path::new("-") {
        return Ok(("standard input".into(), Box::new(io::stdin())));
    }
    Ok((path.display().to_string(), Box::new(std::fs::File::open(path).at(path)?)))
}

pub struct Input {
    /// What messages call the file.
    pub name: String,
    pieces: Pieces,
    budget: Option<Budget>,
    /// Decoded text, which has been read up to `at`.
    text: String,
    at: usize,
    /// The number of the line that `at` is in.
    number: usize,
    /// Whether the text that has been read is kept, to be read again.
    is_looking_ahead: bool,
}

/// The first lines of a file that are not blank.
pub struct Head {
    file: String,
    /// The number, the tabs and the text of each.
    lines: Vec<(usize, usize, String)>,
    /// Whether the file has no more.
    pub is_whole: bool,
}

impl Head {
    pub fn lines(&self) -> Vec<Line<'_>> {
        let file = &self.file;
        self.lines
            .iter()
            .map(|&(number, tabs, ref text)| Line { file, number, text, tabs, comment: "" })
            .collect()
    }
}

impl Input {
    pub fn new(name: String, source: Box<dyn Read>) -> Self {
        let pieces = Pieces::new(source);
        Self {
            name,
            pieces,
            budget: None,
            text: String::new(),
            at: 0,
            number: 1,
            is_looking_ahead: false,
        }
    }

    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        open(path).map(|(name, source)| Self::new(name, source))
    }

    /// Holds a line to the working space of `budget`, and stops if that is cancelled.
    pub fn within(self, budget: &Budget) -> Self {
        Self { budget: Some(budget.clone()), ..self }
    }

    /// See [`Pieces::is_ascii_compatible`].
    pub fn is_ascii_compatible(&self) -> bool {
        self.pieces.is_ascii_compatible()
    }

    /// The line that reading has come to, for an error to name.
    pub fn place(&self) -> Line<'_> {
        Line { file: &self.name, number: self.number, text: "", tabs: 0, comment: "" }
    }

    /// Whether the next line can be had without waiting.
    pub fn has_line_ready(&self) -> bool {
        let rest = &self.text[self.at..];
        rest.find('\n').is_some_and(|len| !has_open_quote(&rest[..len]))
    }

    /// Appends a piece to the text. False at the end of the file.
    fn fill(&mut self) -> Result<bool> {
        if !self.is_looking_ahead {
            self.text.drain(..std::mem::take(&mut self.at));
        }
        if let Some(budget) = &self.budget {
            budget.check_stop()?;
            budget.check_scratch(self.text.len() as u64, "a line of the file")?;
        }
        let piece = self.pieces.next().at(&self.name)?;
        Ok(piece.map(|piece| self.text.push_str(&piece)).is_some())
    }

    /// The start of the text, however long its lines are. It is left to be read.
    pub fn start(&mut self) -> Result<&str> {
        while self.text.len() - self.at < HEAD_BYTES && self.fill()? {}
        Ok(&self.text[self.at..])
    }

    /// The next `count` characters, or those that there are. They are left to be read.
    pub fn start_of_rest(&mut self, count: usize) -> Result<&str> {
        while self.text[self.at..].chars().nth(count).is_none() && self.fill()? {}
        let rest = &self.text[self.at..];
        Ok(&rest[..rest.char_indices().nth(count).map_or(rest.len(), |(end, _)| end)])
    }

    /// The next lines, which are left to be read.
    pub fn head(&mut self) -> Result<Head> {
        let mut head = Head { file: self.name.clone(), lines: Vec::new(), is_whole: false };
        let start = (self.at, self.number);
        let mut bytes = 0;
        self.is_looking_ahead = true;
        while head.lines.len() < HEAD_LINES
            && (bytes < HEAD_BYTES || head.lines.len() < 3)
            && !head.is_whole
        {
            match self.next_line()? {
                None => head.is_whole = true,
                Some(line) if line.is_blank() => {}
                Some(line) => {
                    bytes += line.text.len();
                    head.lines.push((line.number, line.tabs, line.text.into()));
                }
            }
        }
        self.is_looking_ahead = false;
        (self.at, self.number) = start;
        Ok(head)
    }

    /// Gives `visit` every line from the one numbered `first`, blank ones too. Its errors get the
    /// line's number.
    pub fn each_line(
        &mut self,
        first: usize,
        mut visit: impl FnMut(Line) -> Result<()>,
    ) -> Result<()> {
        while let Some(line) = self.next_line()? {
            if line.number >= first {
                visit(line).map_err(|error| line.locate(error))?;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        let rest = &self.text.as_bytes()[self.at..];
        match rest.iter().position(|&byte| !IS_PLAIN[usize::from(byte)]) {
            Some(len) if rest[len] == b'\n' && self.number > 1 && rest[0] != b'\t' => {
                let line = self.take(len, 1);
                Ok(Some(Line { text: line.text.trim_ascii(), ..line }))
            }
            _ => self.next_unusual_line(),
        }
    }

    /// The next line as it stands, for a format with other quotes and comments.
    pub fn next_verbatim_line(&mut self) -> Result<Option<Line<'_>>> {
        let len = self.line_end(0)?;
        Ok((self.at < self.text.len()).then(|| self.take(len, 1)))
    }

    fn next_unusual_line(&mut self) -> Result<Option<Line<'_>>> {
        let mut len = self.line_end(0)?;
        if self.at == self.text.len() {
            return Ok(None);
        }
        let mut lines = 1;
        while has_open_quote(&self.text[self.at..self.at + len]) {
            if lines == MOST_JOINED || self.at + len == self.text.len() {
                return Err(self.place().error("a quote is not closed"));
            }
            len = self.line_end(len + 1)?;
            lines += 1;
        }
        let line = self.take(len, lines).cleaned();
        match line.text.chars().find(|&c| is_invisible(c)) {
            Some(c) => Err(line.error(format_args!(
                "the invisible character U+{:04X} stands here; save the file as plain text or CSV",
                u32::from(c)
            ))),
            None => Ok(Some(line)),
        }
    }

    /// How far from `at` the next line break is, or the end of the file. It is not among the
    /// `searched` bytes.
    fn line_end(&mut self, mut searched: usize) -> Result<usize> {
        loop {
            if let Some(found) = memchr::memchr(b'\n', &self.text.as_bytes()[self.at + searched..])
            {
                return Ok(searched + found);
            }
            searched = self.text.len() - self.at;
            if !self.fill()? {
                return Ok(searched);
            }
        }
    }

    /// The next `len` bytes, which are this many `lines`. The break after them is passed.
    #[inline]
    fn take(&mut self, len: usize, lines: usize) -> Line<'_> {
        let text = &self.text[self.at..self.at + len];
        let line = Line { file: &self.name, number: self.number, text, tabs: 0, comment: "" };
        self.at = self.text.len().min(self.at + len + 1);
        self.number += lines;
        line
    }

    #[inline]
    pub fn peek_char(&mut self) -> Result<Option<char>> {
        while self.at == self.text.len() && self.fill()? {}
        Ok(self.text[self.at..].chars().next())
    }

    /// Takes the next character if it is `wanted`.
    #[inline]
    pub fn next_char_if(&mut self, wanted: impl FnOnce(char) -> bool) -> Result<Option<char>> {
        let next = self.peek_char()?.filter(|&c| wanted(c));
        self.at += next.map_or(0, char::len_utf8);
        self.number += usize::from(next == Some('\n'));
        Ok(next)
    }
}

/// The bytes of a line that needs no cleaning, unless it starts with a tab.
static IS_PLAIN: [bool; 256] = {
    let mut is_plain = [false; 256];
    let mut byte = b' ';
    while byte <= b'~' {
        is_plain[byte as usize] = !matches!(byte, b'"' | b'#' | b'`');
        byte += 1;
    }
    is_plain[b'\t' as usize] = true;
    is_plain
};

/// The rest of the text as UTF-8, in whole characters, for a buffered reader.
impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.peek_char().map_err(io::Error::other::<Error>)?;
        let rest = &self.text[self.at..];
        let len = (0..=buffer.len().min(rest.len()))
            .rfind(|&len| rest.is_char_boundary(len))
            .unwrap_or(0);
        buffer[..len].copy_from_slice(&rest.as_bytes()[..len]);
        self.at += len;
        Ok(len)
    }
}
