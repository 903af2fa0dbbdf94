//! Numbers as people write them, read exactly.

use std::borrow::Cow;

use super::error::{Error, Result, invalid};
use super::show::excerpt;

/// The largest heap. Counts of heaps and values then fit in a `u64`.
pub const MAX_HEAP: u64 = i64::MAX as u64;
/// Longer text is refused before it is copied. A float that is written out in full is shorter.
const MOST_NUMBER_BYTES: usize = 1 << 10;

/// Replaces full-width and typographic characters by their ASCII forms.
pub fn to_ascii(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let plain = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        '·' | '•' | '⋅' | '∙' | '・' | '。' => '.',
        '、' => ',',
        '–' | '—' | '−' => '-',
        '’' | '‘' => '\'',
        c if c.is_whitespace() => ' ',
        c => c,
    };
    text.replace('…', "...").chars().map(plain).collect::<String>().into()
}

/// Reads `1000000`, `1_000_000`, `1,000,000`, `2.5e6`, `2^20`, `2^31-1` or `1e9+7` exactly, up to
/// the largest heap, 2^63 - 1.
pub fn parse_heap(text: &str) -> Result<u64> {
    match parse_count(text) {
        Ok(number) if number <= MAX_HEAP => Ok(number),
        Ok(_) | Err(Error::Limit(_)) => {
            Err(Error::Limit(format!("{} is too large: the limit is 2^63-1", excerpt(text.trim()))))
        }
        Err(other) => Err(other),
    }
}

/// Like [`parse_heap`], for any `u64`.
pub fn parse_count(text: &str) -> Result<u64> {
    if let Ok(plain) = text.parse() {
        return Ok(plain);
    }
    let text = text.trim();
    if text.len() > MOST_NUMBER_BYTES {
        return Err(Error::Limit(format!("'{}' is too long for a number", excerpt(text))));
    }
    match evaluate(&to_ascii(text).to_ascii_lowercase().replace("**", "^")).map(u64::try_from) {
        Ok(Ok(number)) => Ok(number),
        Ok(Err(_)) | Err(Flaw::TooLarge) => {
            Err(Error::Limit(format!("{} is too large: the limit is 2^64-1", excerpt(text))))
        }
        Err(Flaw::Fraction) => invalid!("{} is not a whole number", excerpt(text)),
        Err(Flaw::Negative) => invalid!("{} is negative", excerpt(text)),
        Err(Flaw::Syntax) => {
            invalid!("'{}' is not a number; write it like 1000000, 1e6 or 2^20", excerpt(text))
        }
    }
}

enum Flaw {
    Syntax,
    Fraction,
    Negative,
    TooLarge,
}

fn evaluate(text: &str) -> Result<u128, Flaw> {
    if let Some(rest) = text.strip_prefix('-') {
        return Err(if decimal(rest).is_ok() { Flaw::Negative } else { Flaw::Syntax });
    }
    let (term, adjustment) = text.split_at(start_of_adjustment(text).unwrap_or(text.len()));
    let number = match term.split_once('^') {
        Some((base, exponent)) => power(base, exponent)?,
        None => decimal(term)?,
    };
    match adjustment.split_at_checked(1) {
        None => Ok(number),
        Some(("+", amount)) => number.checked_add(digits(amount)?).ok_or(Flaw::TooLarge),
        Some((_, amount)) => number.checked_sub(digits(amount)?).ok_or(Flaw::Negative),
    }
}

/// Where the `-1` of `2^31-1` or the `+7` of `1e9+7` starts. A plain number has none, since `1-5`
/// may be a range.
fn start_of_adjustment(text: &str) -> Option<usize> {
    let exponent = text.find(['^', 'e'])?;
    let first_digit = exponent + text[exponent..].find(|c: char| c.is_ascii_digit())?;
    Some(first_digit + text[first_digit..].find(['+', '-'])?)
}

fn power(base: &str, exponent: &str) -> Result<u128, Flaw> {
    let exponent = u32::try_from(digits(exponent)?).map_err(|_| Flaw::TooLarge)?;
    digits(base)?.checked_pow(exponent).ok_or(Flaw::TooLarge)
}

fn decimal(text: &str) -> Result<u128, Flaw> {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    // "1.000" is a thousand in much of the world, so it is not read as one.
    if fraction.len() == 3 && !text.contains('e') {
        return Err(Flaw::Fraction);
    }
    let fraction = fraction.trim_end_matches('0');
    let exponent: i16 = exponent.parse().map_err(|_| Flaw::Syntax)?;
    let significand = digits(&(ungrouped(whole)? + fraction))?;
    let shift = i64::from(exponent) - fraction.len() as i64;
    let scale =
        u32::try_from(shift.unsigned_abs()).ok().and_then(|power| 10u128.checked_pow(power));
    match scale {
        _ if significand == 0 => Ok(0),
        _ if shift >= 0 => {
            scale.and_then(|scale| significand.checked_mul(scale)).ok_or(Flaw::TooLarge)
        }
        Some(scale) if significand % scale == 0 => Ok(significand / scale),
        _ => Err(Flaw::Fraction),
    }
}

/// Drops commas, which must group by thousands: `1,3,4` is a set and `1,5` a fraction.
fn ungrouped(text: &str) -> Result<String, Flaw> {
    if let Some((first, rest)) = text.split_once(',')
        && (!(1..=3).contains(&first.len()) || rest.split(',').any(|group| group.len() != 3))
    {
        return Err(Flaw::Syntax);
    }
    Ok(text.replace(',', ""))
}

fn digits(text: &str) -> Result<u128, Flaw> {
    let text = text.trim().replace('_', "");
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Flaw::Syntax);
    }
    text.parse().map_err(|_| Flaw::TooLarge)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_are_exact() {
        for text in [
            "1000000",
            "1_000_000",
            "1,000,000",
            "1e6",
            "1E+6",
            "0.1e7",
            "10^6",
            "10**6",
            " １０００000 ",
        ] {
            assert_eq!(parse_heap(text).unwrap(), 1_000_000, "{text}");
        }
        assert_eq!(
            ["1e9+7", "1E+9+7", "10^9+7"].map(|text| parse_heap(text).unwrap()),
            [1_000_000_007; 3]
        );
        assert_eq!(parse_heap("2^63-1").unwrap(), MAX_HEAP);
        assert_eq!(parse_heap("9.007199254740993e15").unwrap(), (1 << 53) + 1);
    }

    #[test]
    fn other_text_is_refused() {
        for sum in ["5-1", "1+1", "1e3-1e2", "1e9+", "1e9+7+1", "2^-1"] {
            assert!(parse_heap(sum).is_err(), "{sum}");
        }
        for text in [
            "", "1.5", "1.000", "1e-1", "-3", "2^63", "1e30", "1,5", "1,3,4", "2^", "1^1-2", "e",
            "1e99999", "٣",
        ] {
            assert!(parse_heap(text).is_err(), "{text}");
        }
    }
}
