//! A NumPy array with one axis.
//!
//! The crates for this format parse its header as any Python literal, which brings in a parser
//! generator and a C build. A plain array's header has two fields that matter.

use std::io::{BufReader, ErrorKind, Read};

use super::Found;
use crate::base::error::{At, Result, invalid};

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// The header of a plain array is 128 bytes long.
const LONGEST_HEADER: u32 = 1 << 12;

#[derive(Clone, Copy)]
enum Kind {
    Unsigned,
    Signed,
    Float,
}

struct Array {
    kind: Kind,
    width: usize,
    is_big_endian: bool,
    len: u64,
}

pub(super) fn read(name: &str, source: impl Read, found: &mut Found) -> Result<()> {
    let mut source = BufReader::new(source);
    let Some(array) = read_header(&mut source).and_then(|header| Array::described_by(&header))
    else {
        invalid!("{name} should be a NumPy array of integers or floats, with one axis")
    };
    for place in 0..array.len {
        let mut bytes = [0; 8];
        match source.read_exact(&mut bytes[..array.width]) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                invalid!("{name} is cut short at item {place}")
            }
            outcome => outcome.at(name)?,
        }
        let Some(value) = array.value(bytes) else {
            invalid!("{name}: item {place} is negative, or not exactly a whole number")
        };
        found.push(value)?;
    }
    if source.bytes().next().is_some() {
        invalid!("{name} goes on after its array, and should hold one");
    }
    Ok(())
}

/// The header's text without its spaces, like
/// `{'descr':'<u2','fortran_order':False,'shape':(24,),}`.
fn read_header(source: &mut impl Read) -> Option<String> {
    let mut start = [0; MAGIC.len() + 2];
    source.read_exact(&mut start).ok()?;
    let len_width = match start[MAGIC.len()] {
        1 => 2,
        2 | 3 => 4,
        _ => return None,
    };
    let mut len = [0; 4];
    source.read_exact(&mut len[..len_width]).ok()?;
    let mut header =
        vec![0; Some(u32::from_le_bytes(len)).filter(|&len| len <= LONGEST_HEADER)? as usize];
    source.read_exact(&mut header).ok()?;
    Some(String::from_utf8(header).ok()?.replace(' ', "").replace('"', "'"))
}

impl Array {
    fn described_by(header: &str) -> Option<Self> {
        let between = |start: &str, end: &str| Some(header.split_once(start)?.1.split_once(end)?.0);
        let len = between("'shape':(", ",)")?.parse().ok()?;
        let (kind, width, order) = match *between("'descr':'", "'")?.as_bytes() {
            [order, b'u', width @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Unsigned, width, order),
            [order, b'i', width @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Signed, width, order),
            [order, b'f', width @ (b'4' | b'8')] => (Kind::Float, width, order),
            _ => return None,
        };
        let array =
            Self { kind, width: usize::from(width - b'0'), is_big_endian: order == b'>', len };
        b"<>|".contains(&order).then_some(array)
    }

    /// The item at the start of `bytes`, if it can be a value.
    fn value(&self, mut bytes: [u8; 8]) -> Option<u64> {
        if self.is_big_endian {
            bytes[..self.width].reverse();
        }
        let bits = u64::from_le_bytes(bytes);
        match (self.kind, self.width) {
            (Kind::Unsigned, _) => Some(bits),
            (Kind::Signed, width) => (bits >> (8 * width - 1) == 0).then_some(bits),
            (Kind::Float, 4) => whole(f32::from_bits(bits as u32).into(), f32::MANTISSA_DIGITS),
            (Kind::Float, _) => whole(f64::from_bits(bits), f64::MANTISSA_DIGITS),
        }
    }
}

/// A float with this many binary `digits` may have been rounded if it is larger than they hold.
pub(super) fn whole(number: f64, digits: u32) -> Option<u64> {
    (number.fract() == 0.0 && (0.0..(1u64 << digits) as f64).contains(&number))
        .then_some(number as u64)
}
