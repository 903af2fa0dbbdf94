//! The names of positions, each stored once.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A position, numbered in order of first appearance.
pub type Id = u32;

/// One spelling for names that look the same, such as an accent typed with its letter or after it.
#[inline]
fn normalised(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) {
        name.into()
    } else {
        name.nfc().collect::<String>().into()
    }
}

pub struct Names {
    /// All the names, and where each ends.
    text: String,
    ends: Vec<usize>,
    /// Each position with its name's hash, so that the table grows without reading the names.
    hashed: HashTable<(Id, u32)>,
    hasher: DefaultHashBuilder,
    /// For a name that is a small number, its position plus one, or 0. Most large files have only
    /// such names, and this spares them the hash table's cache misses.
    numbered: Vec<Id>,
    number_limit: usize,
}

/// The table takes a place from the low bits of a hash, and a tag from the high ones.
fn widened(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Names {
    /// Names that are numbers below `number_limit` are not hashed.
    pub fn new(number_limit: usize) -> Self {
        Self {
            text: String::new(),
            ends: Vec::new(),
            hashed: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            numbered: Vec::new(),
            number_limit,
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The table counts by half again, since it holds its old self while it grows.
    pub fn bytes(&self) -> usize {
        self.text.capacity()
            + size_of::<usize>() * self.ends.capacity()
            + size_of::<Id>() * self.numbered.capacity()
            + self.hashed.allocation_size() * 3 / 2
    }

    #[inline]
    pub fn get(&self, id: Id) -> &str {
        let start = id.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start..self.ends[id as usize]]
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<Id> {
        if let Some(number) = self.as_number(name) {
            return self.numbered.get(number)?.checked_sub(1);
        }
        let name = normalised(name);
        let hash = self.hasher.hash_one(&*name) as u32;
        let is_same = |&(id, other): &(Id, u32)| other == hash && self.get(id) == name;
        self.hashed.find(widened(hash), is_same).map(|&(id, _)| id)
    }

    /// Adds a name that is new.
    pub fn add(&mut self, name: &str) -> Id {
        let (id, name) = (self.len() as Id, normalised(name));
        self.text.push_str(&name);
        self.ends.push(self.text.len());
        if let Some(number) = self.as_number(&name) {
            self.numbered.resize(self.numbered.len().max(number + 1), 0);
            self.numbered[number] = id + 1;
        } else {
            let hash = self.hasher.hash_one(&*name) as u32;
            self.hashed.insert_unique(widened(hash), (id, hash), |&(_, hash)| widened(hash));
        }
        id
    }

    #[inline]
    fn as_number(&self, name: &str) -> Option<usize> {
        let is_canonical = matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
        is_canonical.then(|| name.parse().ok())?.filter(|&number| number < self.number_limit)
    }
}
