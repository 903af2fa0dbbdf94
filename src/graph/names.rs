//! The names of positions, each stored once.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::Id;

/// Plain numbers below this are found by index, which spares most large files the hashing.
const INDEXED_NUMBERS: usize = 1 << 24;
const UNSEEN: Id = Id::MAX;

#[derive(Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
    numbers: Vec<Id>,
    others: HashTable<Id>,
    hasher: DefaultHashBuilder,
}

fn as_index(name: &str) -> Option<usize> {
    let is_plain = matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    name.parse().ok().filter(|&number| is_plain && number < INDEXED_NUMBERS)
}

fn slice<'a>(text: &'a str, ends: &[usize], id: Id) -> &'a str {
    &text[id.checked_sub(1).map_or(0, |before| ends[before as usize])..ends[id as usize]]
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.capacity() + 8 * self.ends.capacity() + 4 * self.numbers.capacity() + 6 * self.others.capacity()
    }

    pub fn get(&self, id: Id) -> &str {
        slice(&self.text, &self.ends, id)
    }

    pub fn find(&self, name: &str) -> Option<Id> {
        match as_index(name) {
            Some(number) => self.numbers.get(number).copied().filter(|&id| id != UNSEEN),
            None => self.others.find(self.hasher.hash_one(name), |&id| self.get(id) == name).copied(),
        }
    }

    pub fn intern(&mut self, name: &str) -> Id {
        self.find(name).unwrap_or_else(|| {
            let Self { text, ends, numbers, others, hasher } = self;
            let id = ends.len() as Id;
            text.push_str(name);
            ends.push(text.len());
            if let Some(number) = as_index(name) {
                numbers.resize(numbers.len().max(number + 1), UNSEEN);
                numbers[number] = id;
            } else {
                others.insert_unique(hasher.hash_one(name), id, |&id| hasher.hash_one(slice(text, ends, id)));
            }
            id
        })
    }
}
