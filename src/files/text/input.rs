//! A text file that is read as it arrives, by lines or in pieces.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult};

use super::line::TextLine;
use crate::base::budget::Budget;
use crate::base::error::{At, Error, Result, invalid};

/// The start of a file that tells its encoding.
const ENCODING_BYTES: usize = 1 << 18;
/// A start that is shorter does not end in the middle of a character, even in a pipe.
const PIPE_WRITE_BYTES: usize = 1 << 12;
/// The most bytes that are decoded at once.
const PIECE_BYTES: usize = 1 << 14;
/// A head ends at the first of these limits. A title and the first rows fit many times over.
const HEAD_LINES: usize = 200;
const HEAD_BYTES: usize = 1 << 13;
/// How gzip, zip and xlsx, bzip2, xz, zstd, 7z and xls start.
const PACKED_STARTS: [&[u8]; 7] =
    [b"\x1f\x8b", b"PK\x03", b"BZh91AY", b"\xfd7z", b"(\xb5/\xfd", b"7z\xbc", b"\xd0\xcf\x11"];

/// Whether reading `path` would wait for standard input.
pub fn is_standard_input(path: &Path) -> bool {
    ["-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"].iter().any(|name| path == Path::new(name))
}

/// The name and the bytes of a file, or of standard input for `-`.
pub fn open(path: &Path) -> Result<(String, Box<dyn BufRead>)> {
    let (name, bytes): (String, Box<dyn Read>) = if path == Path::new("-") {
        ("standard input".into(), Box::new(io::stdin()))
    } else {
        (path.display().to_string(), Box::new(std::fs::File::open(path).at(path)?))
    };
    Ok((name, Box::new(BufReader::with_capacity(ENCODING_BYTES, bytes))))
}

pub struct Input {
    /// What messages call the file.
    pub name: String,
    pub budget: Budget,
    /// Whether its lines are [`TextLine::of_numbers`].
    pub is_of_numbers: bool,
    bytes: Box<dyn BufRead>,
    /// The adapters for `Read` wait for three bytes, and `solve -` must answer a line of two.
    decoder: Decoder,
    has_ended: bool,
    ended_with_return: bool,
    /// Text with `\n` for every line break, which has been read up to `at`.
    text: String,
    at: usize,
    /// The number of the line that `at` is in.
    pub number: usize,
}

/// The start of a file, which decides its form.
pub struct FileHead {
    file: String,
    text: String,
    pub is_whole: bool,
}

impl FileHead {
    /// Those that are not blank. A very long one is cut short.
    pub fn lines(&self) -> Vec<TextLine<'_>> {
        let all = (1..).zip(self.text.lines()).map(|(at, raw)| TextLine::new(&self.file, at, raw));
        all.filter(|line| !line.is_blank()).take(HEAD_LINES).collect()
    }
}

impl Input {
    /// A line may take the working space of `budget`, and reading stops if that is cancelled.
    pub fn new(name: String, mut bytes: Box<dyn BufRead>, budget: &Budget) -> Result<Self> {
        let start = bytes.fill_buf().at(&name)?;
        if PACKED_STARTS.iter().any(|packed| start.starts_with(packed)) {
            invalid!("{name} is compressed, or is a workbook; unpack it, or save it as CSV");
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&start[..start.len().min(ENCODING_BYTES)], start.len() < PIPE_WRITE_BYTES);
        Ok(Self {
            name,
            budget: budget.clone(),
            is_of_numbers: false,
            // A French domain means Windows-1252 in doubt. The decoder obeys a byte-order mark.
            decoder: detector.guess(Some(b"fr"), Utf8Detection::Allow).new_decoder(),
            bytes,
            has_ended: false,
            ended_with_return: false,
            text: String::new(),
            at: 0,
            number: 1,
        })
    }

    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, budget: &Budget) -> Result<Self> {
        let (name, bytes) = open(path)?;
        Self::new(name, bytes, budget)
    }

    /// A copy of some `lines` of a head, to try a form on.
    pub fn of_lines(lines: &[TextLine]) -> Result<Self> {
        let text = lines.iter().fold(String::from('\u{feff}'), |text, line| text + line.raw + "\n");
        Self::new(String::new(), Box::new(io::Cursor::new(text)), &Budget::new(1, u64::MAX))
    }

    /// Whether ASCII that is appended to the file would be read as such.
    pub fn is_ascii_compatible(&self) -> bool {
        self.decoder.encoding().is_ascii_compatible()
    }

    /// The line of this number, for an error to name.
    pub fn line(&self, number: usize) -> TextLine<'_> {
        TextLine::new(&self.name, number, "")
    }

    /// The line that was read last.
    pub fn last_line(&self) -> TextLine<'_> {
        self.line(self.number - 1)
    }

    /// The text that has arrived and is not yet read.
    #[inline]
    pub fn arrived(&self) -> &str {
        &self.text[self.at..]
    }

    /// The same, once it has `bytes` or the file has ended.
    #[inline]
    pub fn peek(&mut self, bytes: usize) -> Result<&str> {
        while self.text.len() - self.at < bytes && self.fill()? {}
        Ok(self.arrived())
    }

    /// Passes over this much of what has arrived.
    #[inline]
    pub fn consume(&mut self, bytes: usize) {
        self.number += self.arrived().bytes().take(bytes).filter(|&byte| byte == b'\n').count();
        self.at += bytes;
    }

    /// The start of a file of which nothing has been read. It is left to be read.
    pub fn head(&mut self) -> Result<FileHead> {
        let mut bytes = 2 * HEAD_BYTES;
        loop {
            let text = self.peek(bytes)?;
            let is_whole = text.len() < bytes;
            // The line at the end may be cut. It is kept only if it is too long to wait for.
            let end = text.rfind('\n').filter(|end| !is_whole && text.len() - end < HEAD_BYTES);
            let text = text[..end.unwrap_or(text.len())].into();
            let head = FileHead { text, file: self.name.clone(), is_whole };
            let lens: Vec<usize> = head.lines().iter().map(|line| line.raw.len()).collect();
            if is_whole || lens.len() == HEAD_LINES || lens.iter().sum::<usize>() >= HEAD_BYTES {
                return Ok(head);
            }
            bytes *= 2;
        }
    }

    /// Passes over the lines above the one of this number.
    pub fn skip_to(&mut self, number: usize) -> Result<()> {
        while self.number < number && self.next_line()?.is_some() {}
        Ok(())
    }

    /// Gives `visit` each further line, blank ones too. Its errors get the line's number.
    pub fn each_line(&mut self, mut visit: impl FnMut(TextLine) -> Result<()>) -> Result<()> {
        while let Some(line) = self.next_line()? {
            visit(line).map_err(|error| line.locate(error))?;
        }
        Ok(())
    }

    #[inline]
    pub fn next_line(&mut self) -> Result<Option<TextLine<'_>>> {
        let mut len = 0;
        loop {
            let unsearched = &self.arrived().as_bytes()[len..];
            let end = memchr::memchr(b'\n', unsearched);
            len += end.unwrap_or(unsearched.len());
            if end.is_some() || !self.fill()? {
                break;
            }
        }
        if self.arrived().is_empty() {
            return Ok(None);
        }
        let line = TextLine::new(&self.name, self.number, &self.text[self.at..self.at + len]);
        let line = if self.is_of_numbers { line.of_numbers() } else { line };
        self.at = self.text.len().min(self.at + len + 1);
        self.number += 1;
        match line.text.chars().find(|&c| is_invisible(c)) {
            Some(c) => Err(line.error(format_args!(
                "the invisible character U+{:04X} stands here; save the file as plain text or CSV",
                u32::from(c)
            ))),
            None => Ok(Some(line)),
        }
    }

    /// Appends a piece to the text. False at the end of the file.
    fn fill(&mut self) -> Result<bool> {
        self.text.drain(..std::mem::take(&mut self.at));
        self.budget.check_stop()?;
        self.budget.check_scratch(self.text.len() as u64, "a line of the file")?;
        if self.has_ended {
            return Ok(false);
        }
        let bytes = self.bytes.fill_buf().at(&self.name)?;
        let bytes = &bytes[..bytes.len().min(PIECE_BYTES)];
        self.has_ended = bytes.is_empty();
        let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut piece = String::with_capacity(room.unwrap_or(0));
        let (outcome, read) =
            self.decoder.decode_to_string_without_replacement(bytes, &mut piece, self.has_ended);
        self.bytes.consume(read);
        let piece = piece.strip_prefix('\n').filter(|_| self.ended_with_return).unwrap_or(&piece);
        self.ended_with_return = piece.ends_with('\r');
        self.text += &piece.replace("\r\n", "\n").replace('\r', "\n");
        if outcome != DecoderResult::InputEmpty {
            let line = self.line(self.number + self.text.matches('\n').count());
            return Err(line.error("the encoding changes here; save the file as UTF-8"));
        }
        Ok(true)
    }

    /// Undoes `io::Error::other`, in which a library's reader has carried one of our errors.
    pub fn unwrap_error(&self, error: io::Error) -> Error {
        error.downcast().unwrap_or_else(|source| Error::Io { path: (&self.name).into(), source })
    }
}

/// Whether `c` cannot be seen, and so makes a name or a number differ from what it seems.
#[inline]
fn is_invisible(c: char) -> bool {
    c.is_control() && !c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')
}
