//! The names of positions, each stored once, and the index that finds them.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Id;

/// Plain numbers below this are found by index, which spares most large files the hashing.
const INDEXED_NUMBERS: usize = 1 << 24;
const LEAST_SLOTS: usize = 1 << 10;

/// One spelling for names that look the same, such as an accent typed with its letter or after it.
pub fn normalised(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) {
        name.into()
    } else {
        name.nfc().collect::<String>().into()
    }
}

/// All the names in one string.
#[derive(Default)]
pub struct Names {
    text: String,
    /// The low 32 bits of where each name ends.
    ends: Vec<u32>,
    /// The first position to end beyond each further 4G of text.
    carries: Vec<Id>,
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.capacity() + 4 * self.ends.capacity()
    }

    #[inline]
    pub fn get(&self, id: Id) -> &str {
        &self.text[id.checked_sub(1).map_or(0, |before| self.end(before))..self.end(id)]
    }

    #[inline]
    fn end(&self, id: Id) -> usize {
        let carried = self.carries.partition_point(|&first| first <= id) as u64;
        (carried << 32 | u64::from(self.ends[id as usize])) as usize
    }

    #[inline]
    fn push(&mut self, name: &str) -> Id {
        let id = self.len() as Id;
        self.text.push_str(name);
        self.ends.push(self.text.len() as u32);
        while (self.carries.len() as u64) < self.text.len() as u64 >> 32 {
            self.carries.push(id);
        }
        id
    }
}

/// Where the index keeps a name.
#[derive(Clone, Copy)]
pub enum Key {
    Number(usize),
    Hash(u64),
}

/// Finds a position by its name. Both arrays hold a position plus one, and 0 where they hold none.
pub struct Index {
    numbers: Vec<u32>,
    /// A hash table with linear probing. The bits that no position needs hold more of the hash, so
    /// that a name is seldom read in vain. That is four bytes a slot, and one cache miss a name.
    slots: Vec<u32>,
    hashed: usize,
    hasher: DefaultHashBuilder,
}

#[inline]
fn as_number(name: &str) -> Option<usize> {
    if !matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]) || name.len() > 8 {
        return None;
    }
    let add_digit =
        |number, byte: u8| byte.is_ascii_digit().then(|| 10 * number + usize::from(byte - b'0'));
    name.bytes().try_fold(0, add_digit).filter(|&number| number < INDEXED_NUMBERS)
}

impl Index {
    pub fn of(names: &Names) -> Self {
        let mut index =
            Self { numbers: Vec::new(), slots: Vec::new(), hashed: 0, hasher: Default::default() };
        index.rebuild(names);
        index
    }

    pub fn bytes(&self) -> usize {
        4 * (self.numbers.capacity() + self.slots.len())
    }

    #[inline]
    pub fn key(&self, name: &str) -> Key {
        as_number(name).map_or_else(|| Key::Hash(self.hasher.hash_one(name)), Key::Number)
    }

    /// Reads the places of `keys` in one go, so that their cache misses overlap.
    pub fn warm(&self, keys: &[Key]) {
        let read = |&key: &Key| match key {
            Key::Number(number) => self.numbers.get(number).copied().unwrap_or(0),
            Key::Hash(hash) => self.slots[hash as usize & (self.slots.len() - 1)],
        };
        std::hint::black_box(keys.iter().map(read).fold(0, |sum, entry| sum ^ entry));
    }

    /// Likewise reads the names that `keys` will be compared with.
    pub fn warm_names(&self, keys: &[Key], names: &Names) {
        let likely = |&key: &Key| {
            if let Key::Hash(hash) = key { self.candidates(hash).next() } else { None }
        };
        let ids: Vec<Id> = keys.iter().filter_map(likely).collect();
        let starts: Vec<usize> =
            ids.iter().map(|&id| id.checked_sub(1).map_or(0, |before| names.end(before))).collect();
        let first_byte = |&start: &usize| names.text.as_bytes().get(start).copied().unwrap_or(0);
        std::hint::black_box(starts.iter().map(first_byte).fold(0, |sum, byte| sum ^ byte));
    }

    pub fn find(&self, names: &Names, name: &str) -> Option<Id> {
        self.find_by(self.key(name), names, name)
    }

    /// The position of `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, key: Key, names: &mut Names, name: &str) -> Id {
        self.find_by(key, names, name).unwrap_or_else(|| {
            let id = names.push(name);
            let is_full =
                4 * self.hashed >= 3 * self.slots.len() || names.len() >= self.slots.len();
            if is_full && matches!(key, Key::Hash(_)) {
                self.rebuild(names);
            } else {
                self.insert(key, id);
            }
            id
        })
    }

    #[inline]
    fn find_by(&self, key: Key, names: &Names, name: &str) -> Option<Id> {
        match key {
            Key::Number(number) => self.numbers.get(number)?.checked_sub(1),
            Key::Hash(hash) => self.candidates(hash).find(|&id| names.get(id) == name),
        }
    }

    /// The positions whose names may have this hash.
    #[inline]
    fn candidates(&self, hash: u64) -> impl Iterator<Item = Id> {
        let mask = self.slots.len() - 1;
        let tag = self.tag(hash);
        let probed = (hash as usize & mask..)
            .map(move |place| self.slots[place & mask])
            .take_while(|&slot| slot != 0);
        probed
            .map(move |slot| slot ^ tag)
            .filter(move |&entry| entry as usize <= mask)
            .map(|entry| entry - 1)
    }

    #[inline]
    fn tag(&self, hash: u64) -> u32 {
        (hash >> 32) as u32 & !((self.slots.len() - 1) as u32)
    }

    #[inline]
    fn insert(&mut self, key: Key, id: Id) {
        match key {
            Key::Number(number) => {
                if self.numbers.len() <= number {
                    self.numbers.resize((number + 1).next_multiple_of(LEAST_SLOTS), 0);
                }
                self.numbers[number] = id + 1;
            }
            Key::Hash(hash) => {
                let mask = self.slots.len() - 1;
                let mut place = hash as usize & mask;
                while self.slots[place] != 0 {
                    place = (place + 1) & mask;
                }
                self.slots[place] = self.tag(hash) | (id + 1);
                self.hashed += 1;
            }
        }
    }

    /// Starts again from the names, so that the old table and the new are never held together.
    fn rebuild(&mut self, names: &Names) {
        const AT_ONCE: usize = 256;
        self.slots = Vec::new();
        self.slots = vec![0; (names.len() + names.len() / 2).next_power_of_two().max(LEAST_SLOTS)];
        self.hashed = 0;
        for first in (0..names.len()).step_by(AT_ONCE) {
            let ids = first as Id..names.len().min(first + AT_ONCE) as Id;
            let keys: Vec<Key> = ids.clone().map(|id| self.key(names.get(id))).collect();
            self.warm(&keys);
            ids.zip(keys).for_each(|(id, key)| self.insert(key, id));
        }
    }
}
