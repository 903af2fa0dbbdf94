//! A JSON object with one list: the `values` that `table` writes, or moves under any key. The list
//! streams.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Number;

use super::collector::{Collector, Meaning};
use crate::base::error::{Error, Result, invalid};
use crate::base::show::excerpt_of;
use crate::files::npy::whole;
use crate::files::text::{Input, TextLine};

/// Whether `lines` are an object whose first key is a word. With numbers for keys, they are pairs.
pub fn is_object(lines: &[TextLine]) -> bool {
    let mut start = lines.iter().flat_map(|line| line.text.chars()).filter(|c| !c.is_whitespace());
    start.by_ref().take(2).eq(['{', '"']) && start.next().is_some_and(char::is_alphabetic)
}

pub fn read(mut input: Input, items: &mut Collector) -> Result<()> {
    let lines_above = input.number - 1;
    let since_item = Cell::new(0);
    let mut bytes = BufReader::new(JsonBytes { input: &mut input, since_item: &since_item });
    let mut object = JsonObject { items, since_item: &since_item, failure: None };
    let outcome = serde_json::Deserializer::from_reader(&mut bytes).deserialize_map(&mut object);
    // Only the fence of a block of code may follow.
    let is_padding = |byte: u8| byte.is_ascii_whitespace() || byte == b'`';
    match outcome {
        Ok(()) if bytes.bytes().all(|byte| byte.is_ok_and(is_padding)) => Ok(()),
        Ok(()) => invalid!("{} goes on after its first object, and should hold one", input.name),
        Err(error) if error.is_io() => Err(input.unwrap_error(error.into())),
        Err(error) => {
            let message = error.to_string();
            let problem = message.split(" at line ").next().unwrap_or_default();
            let problem = Error::Invalid(excerpt_of(problem, 200));
            Err(input.line(lines_above + error.line()).locate(object.failure.unwrap_or(problem)))
        }
    }
}

/// The rest of the text, which stops when too much of it has held no item.
struct JsonBytes<'a> {
    input: &'a mut Input,
    since_item: &'a Cell<u64>,
}

impl Read for JsonBytes<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let held = self.since_item.get();
        self.input.budget.check_scratch(held, "an item of the JSON").map_err(io::Error::other)?;
        let text = self.input.peek(1).map_err(io::Error::other)?;
        let len = (0..=buffer.len()).rfind(|&len| text.is_char_boundary(len)).unwrap_or(0);
        buffer[..len].copy_from_slice(&text.as_bytes()[..len]);
        self.input.consume(len);
        self.since_item.set(self.since_item.get() + len as u64);
        Ok(len)
    }
}

struct JsonObject<'a, 'b> {
    items: &'a mut Collector<'b>,
    since_item: &'a Cell<u64>,
    /// One of our errors, which serde cannot carry.
    failure: Option<Error>,
}

/// Some programs write 12 as `12.0`.
fn whole_number<E: de::Error>(number: Number) -> Result<u64, E> {
    let whole = number.as_u64().or_else(|| whole(number.as_f64()?, f64::MANTISSA_DIGITS));
    whole.ok_or_else(|| E::custom("a whole number should stand here"))
}

impl<'de> Visitor<'de> for &mut JsonObject<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("one list of numbers")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let are_moves = self.items.meaning == Meaning::Moves;
        let (mut has_list, mut has_other_keys) = (false, false);
        while let Some(key) = map.next_key::<String>()? {
            if are_moves || key == "values" {
                if std::mem::replace(&mut has_list, true) {
                    return Err(de::Error::custom("the object should hold one list"));
                }
                map.next_value_seed(&mut *self)?;
            } else if key == "from" {
                if self.items.first_index.replace(whole_number(map.next_value()?)?).is_some() {
                    return Err(de::Error::custom("`from` is repeated"));
                }
            } else {
                has_other_keys |= key != "game";
                map.next_value::<IgnoredAny>()?;
            }
        }
        // Another key may say where the values start.
        if has_other_keys && self.items.first_index.is_none() {
            let problem = "the object should have `values`, and their first heap as `from`";
            return Err(de::Error::custom(problem));
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut digits = itoa::Buffer::new();
        while let Some(item) = list.next_element()? {
            self.since_item.set(0);
            if let Err(failure) = self.items.push(digits.format(whole_number(item)?)) {
                self.failure = Some(failure);
                return Err(de::Error::custom("this item is refused"));
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut JsonObject<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}
