//! A NumPy array with one axis.
//!
//! The crates for this format parse its header as any Python literal, which brings in a parser
//! generator and a C build. A plain array's header has two fields that matter.

use std::io::{BufRead, ErrorKind};

use crate::base::error::{At, Result, invalid};
use crate::base::show::excerpt;

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses a longer header.
const MOST_HEADER_BYTES: u32 = 10_000;

struct ItemType {
    /// `u`, `i` or `f`.
    kind: u8,
    width: usize,
    is_big_endian: bool,
}

/// Gives `keep` each item.
pub fn read(
    name: &str,
    mut bytes: impl BufRead,
    mut keep: impl FnMut(u64) -> Result<()>,
) -> Result<()> {
    let header = read_header(&mut bytes).unwrap_or_default();
    let between = |start: &str, end: char| Some(header.split_once(start)?.1.split_once(end)?.0);
    let (Some(shape), true) = (between("'shape':(", ')'), header.contains("'descr':")) else {
        invalid!("{name} starts as a NumPy array, and its header is damaged")
    };
    // Python 2 wrote a length as `6L`.
    let Ok(len) = shape.trim_end_matches([',', 'L']).parse::<u64>() else {
        invalid!("{name} has the shape ({}), and should have one axis", excerpt(shape))
    };
    let Some(item_type) = between("'descr':'", '\'').and_then(ItemType::described_by) else {
        invalid!("{name} should hold integers, or floats of 32 or 64 bits; convert it with astype")
    };
    for place in 0..len {
        let mut item = [0; 8];
        match bytes.read_exact(&mut item[..item_type.width]) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                invalid!("{name} is cut short at item {place}")
            }
            outcome => outcome.at(name)?,
        }
        let Some(value) = item_type.value(item) else {
            invalid!("{name}: item {place} is negative, or not exactly a whole number")
        };
        keep(value)?;
    }
    if !bytes.fill_buf().at(name)?.is_empty() {
        invalid!("{name} goes on after its array, and should hold one");
    }
    Ok(())
}

/// The header without its spaces, like `{'descr':'<u2','fortran_order':False,'shape':(24,),}`.
fn read_header(bytes: &mut impl BufRead) -> Option<String> {
    let mut start = [0; MAGIC.len() + 2];
    bytes.read_exact(&mut start).ok()?;
    let len_width = match start[MAGIC.len()] {
        1 => 2,
        2 | 3 => 4,
        _ => return None,
    };
    let mut len = [0; 4];
    bytes.read_exact(&mut len[..len_width]).ok()?;
    let len = Some(u32::from_le_bytes(len)).filter(|&len| len <= MOST_HEADER_BYTES)?;
    let mut header = vec![0; len as usize];
    bytes.read_exact(&mut header).ok()?;
    Some(String::from_utf8_lossy(&header).replace(' ', "").replace('"', "'"))
}

impl ItemType {
    fn described_by(descr: &str) -> Option<Self> {
        let &[order @ (b'<' | b'>' | b'|' | b'='), kind, width] = descr.as_bytes() else {
            return None;
        };
        matches!((kind, width), (b'u' | b'i', b'1' | b'2') | (b'u' | b'i' | b'f', b'4' | b'8'))
            .then(|| Self { kind, width: usize::from(width - b'0'), is_big_endian: order == b'>' })
    }

    /// The item at the start of `bytes`, if it can be a value.
    fn value(&self, mut bytes: [u8; 8]) -> Option<u64> {
        if self.is_big_endian {
            bytes[..self.width].reverse();
        }
        let bits = u64::from_le_bytes(bytes);
        match (self.kind, self.width) {
            (b'u', _) => Some(bits),
            (b'i', width) => (bits >> (8 * width - 1) == 0).then_some(bits),
            (_, 4) => whole(f32::from_bits(bits as u32).into(), f32::MANTISSA_DIGITS),
            _ => whole(f64::from_bits(bits), f64::MANTISSA_DIGITS),
        }
    }
}

/// A float with this many binary `digits` may have been rounded if it is larger than they hold.
pub fn whole(number: f64, digits: u32) -> Option<u64> {
    (number.fract() == 0.0 && (0.0..(1u64 << digits) as f64).contains(&number))
        .then_some(number as u64)
}
