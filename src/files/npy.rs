//! A NumPy array with one axis.
//!
//! The crates for this format parse its header as any Python literal, which brings in a parser
//! generator and a C build. A plain array's header has two fields that matter.

use std::io::{BufRead, ErrorKind};

use super::text::regex;
use crate::base::error::{At, Result, invalid};

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses a longer header.
const MOST_HEADER_BYTES: u32 = 10_000;

/// Gives `keep` each item.
pub fn read(
    name: &str,
    mut bytes: impl BufRead,
    mut keep: impl FnMut(u64) -> Result<()>,
) -> Result<()> {
    let Some(header) = read_header(&mut bytes) else {
        invalid!("{name} starts as a NumPy array, and its header is damaged")
    };
    // Python 2 wrote a length as `6L`.
    let shape = regex!(r"'shape':\((\d+)L?,\)").captures(&header);
    let Some(len) = shape.and_then(|shape| shape[1].parse::<u64>().ok()) else {
        invalid!("{name} should have one axis; take one with ravel or an index")
    };
    let descr = regex!(r"'descr':'([<>|][ui][1248]|[<>]f[48])'").captures(&header);
    let Some(&[order, kind, width]) = descr.as_ref().map(|descr| descr[1].as_bytes()) else {
        invalid!("{name} should hold integers, or floats of 32 or 64 bits; convert it with astype")
    };
    let width = usize::from(width - b'0');
    for place in 0..len {
        let mut item = [0; 8];
        match bytes.read_exact(&mut item[..width]) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                invalid!("{name} is cut short at item {place}")
            }
            outcome => outcome.at(name)?,
        }
        if order == b'>' {
            item[..width].reverse();
        }
        let bits = u64::from_le_bytes(item);
        let value = match (kind, width) {
            (b'u', _) => Some(bits),
            (b'i', _) => (bits >> (8 * width - 1) == 0).then_some(bits),
            (_, 4) => whole(f32::from_bits(bits as u32).into(), f32::MANTISSA_DIGITS),
            _ => whole(f64::from_bits(bits), f64::MANTISSA_DIGITS),
        };
        match value {
            Some(value) => keep(value)?,
            None => invalid!("{name}: item {place} is negative, or not exactly a whole number"),
        }
    }
    if !bytes.fill_buf().at(name)?.is_empty() {
        invalid!("{name} goes on after its array, and should hold one");
    }
    Ok(())
}

/// The header without its spaces, like `{'descr':'<u2','fortran_order':False,'shape':(24,),}`.
fn read_header(bytes: &mut impl BufRead) -> Option<String> {
    let (mut start, mut len) = ([0; MAGIC.len() + 2], [0; 4]);
    bytes.read_exact(&mut start).ok()?;
    let version = Some(start[MAGIC.len()]).filter(|version| (1..=3).contains(version))?;
    bytes.read_exact(&mut len[..if version == 1 { 2 } else { 4 }]).ok()?;
    let len = Some(u32::from_le_bytes(len)).filter(|&len| len <= MOST_HEADER_BYTES)?;
    let mut header = vec![0; len as usize];
    bytes.read_exact(&mut header).ok()?;
    Some(String::from_utf8_lossy(&header).replace(' ', "").replace('"', "'"))
}

/// A float with this many binary `digits` may have been rounded if it is larger than they hold.
pub fn whole(number: f64, digits: u32) -> Option<u64> {
    (number.fract() == 0.0 && (0.0..(1u64 << digits) as f64).contains(&number))
        .then_some(number as u64)
}
