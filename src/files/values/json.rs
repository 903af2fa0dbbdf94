//! The JSON that `table` writes: an object with `from` and `values`. The values stream.

use std::fmt;
use std::io::{BufReader, Read};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::Found;
use crate::base::error::{Error, Result, invalid};
use crate::base::number::parse_count;
use crate::files::text::Input;

/// Whether the text is an object whose first key is a word. With numbers for keys, it is a list of
/// pairs.
pub fn is_object(start: &str) -> bool {
    let is_preamble = |line: &&str| {
        line.trim().is_empty() || ["```", "//", "#"].iter().any(|mark| line.starts_with(mark))
    };
    let mut characters =
        start.lines().skip_while(is_preamble).flat_map(str::chars).filter(|c| !c.is_whitespace());
    characters.by_ref().take(2).eq(['{', '"']) && characters.next().is_some_and(char::is_alphabetic)
}

pub(super) fn read(mut input: Input, found: &mut Found) -> Result<()> {
    while input.peek_char()?.is_some_and(|c| c != '{') {
        if input.next_char_if(char::is_whitespace)?.is_none() {
            input.next_verbatim_line()?;
        }
    }
    let name = input.name.clone();
    let lines_above = input.place().number - 1;
    let mut reader = BufReader::new(input);
    let mut object = Object { found, failure: None };
    if let Err(error) =
        serde_json::Deserializer::from_reader(&mut reader).deserialize_map(&mut object)
    {
        let problem = error.to_string();
        let problem = problem.split(" at line ").next().unwrap_or_default();
        let located =
            Error::Invalid(format!("{name}, line {}: {problem}", lines_above + error.line()));
        return Err(object.failure.unwrap_or(located));
    }
    // Only the fence of a block of code may follow.
    if !reader.bytes().all(|byte| byte.is_ok_and(|byte| byte.is_ascii_whitespace() || byte == b'`'))
    {
        invalid!("{name} goes on after its first object, and should hold one");
    }
    Ok(())
}

struct Object<'a, 'b> {
    found: &'a mut Found<'b>,
    /// An error that is not the text's fault, which serde cannot carry.
    failure: Option<Error>,
}

/// Some programs write 12 as `12.0` or `"12"`.
fn whole_number<E: de::Error>(value: Value) -> Result<u64, E> {
    let from_float = || super::npy::whole(value.as_f64()?, f64::MANTISSA_DIGITS);
    let from_text = || parse_count(value.as_str()?).ok();
    let number = value.as_u64().or_else(from_float).or_else(from_text);
    number.ok_or_else(|| E::custom("a whole number should stand here"))
}

impl<'de> Visitor<'de> for &mut Object<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of values")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut has_other_keys = false;
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "from" if self.found.first_heap.is_none() => {
                    self.found.first_heap = Some(whole_number(map.next_value()?)?);
                }
                "values" if self.found.len() == 0 => map.next_value_seed(&mut *self)?,
                "from" | "values" => {
                    return Err(de::Error::custom(format_args!("`{key}` is repeated")));
                }
                other => {
                    has_other_keys |= other != "game";
                    map.next_value::<IgnoredAny>()?;
                }
            }
        }
        // Another key may say where the values start.
        if has_other_keys && self.found.first_heap.is_none() {
            return Err(de::Error::custom(
                "the object should have `values`, and their first heap as `from`",
            ));
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<(), A::Error> {
        while let Some(value) = values.next_element()? {
            if let Err(failure) = self.found.push(whole_number(value)?) {
                self.failure = Some(failure);
                return Err(de::Error::custom("the values do not fit"));
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Object<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}
