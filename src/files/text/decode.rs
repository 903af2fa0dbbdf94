//! Bytes to text, a piece at a time. `chardetng` names the encoding, and `encoding_rs` decodes it.

use std::io::{self, ErrorKind, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, UTF_8};

/// The most bytes in one read. They stay in the cache while they are parsed.
const PIECE: usize = 1 << 16;
/// The detector takes its bias from a country's domain. Where the bytes leave doubt, this means
/// Windows-1252.
const WESTERN: &[u8] = b"fr";

pub struct Pieces {
    source: Box<dyn Read>,
    decoder: Decoder,
    /// ASCII reads alike in every encoding, so the choice is open until another byte comes.
    is_all_ascii: bool,
    ended_with_return: bool,
    has_ended: bool,
}

impl Pieces {
    pub fn new(source: Box<dyn Read>) -> Self {
        Self {
            source,
            decoder: UTF_8.new_decoder(),
            is_all_ascii: true,
            ended_with_return: false,
            has_ended: false,
        }
    }

    /// Whether ASCII that is appended to the file would be read as such.
    pub fn is_ascii_compatible(&self) -> bool {
        self.decoder.encoding().is_ascii_compatible()
    }

    /// The text that has arrived, with `\n` for every line break, or `None` at the end.
    pub fn next(&mut self) -> io::Result<Option<String>> {
        if self.has_ended {
            return Ok(None);
        }
        let bytes = self.read()?;
        let text = self.decode(&bytes)?;
        Ok(Some(self.with_line_feeds(text)))
    }

    /// Reads on while the last character may be cut in two, which the end of a line never is.
    fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut buffer = vec![0; PIECE];
        while !self.has_ended && bytes.len() < 16 * PIECE && !bytes.last().is_some_and(u8::is_ascii)
        {
            match self.source.read(&mut buffer) {
                Ok(0) => self.has_ended = true,
                Ok(read) => bytes.extend_from_slice(&buffer[..read]),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(bytes)
    }

    fn decode(&mut self, bytes: &[u8]) -> io::Result<String> {
        if self.is_all_ascii && !bytes.is_ascii() {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, self.has_ended);
            // The decoder itself obeys a byte-order mark.
            self.decoder = detector.guess(Some(WESTERN), Utf8Detection::Allow).new_decoder();
            self.is_all_ascii = false;
        }
        let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut text = String::with_capacity(room.unwrap_or(0));
        match self.decoder.decode_to_string_without_replacement(bytes, &mut text, self.has_ended) {
            (DecoderResult::InputEmpty, _) => Ok(text),
            _ => {
                let encoding = self.decoder.encoding().name();
                let problem = format!(
                    "the text starts as {encoding}, and goes on as something else; save it as \
                     UTF-8"
                );
                Err(io::Error::new(ErrorKind::InvalidData, problem))
            }
        }
    }

    fn with_line_feeds(&mut self, mut text: String) -> String {
        if text.is_empty() {
            return text;
        }
        if self.ended_with_return && text.starts_with('\n') {
            text.remove(0);
        }
        self.ended_with_return = text.ends_with('\r');
        if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
    }
}
