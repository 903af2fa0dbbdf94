//! Hands items to threads in rising order, in pieces that shrink towards the end.
//!
//! Each thread then meets low bands before high ones, and the highest, which cost the most, go out
//! singly.

use std::sync::Mutex;

use super::tuning;

pub struct Queue<'a, T> {
    /// The items not yet handed out, and the index of the first.
    left: Mutex<(usize, &'a mut [T])>,
    threads: usize,
}

impl<'a, T> Queue<'a, T> {
    /// The items from index `first` on.
    pub fn new(first: usize, items: &'a mut [T], threads: usize) -> Self {
        Self { left: Mutex::new((first, &mut items[first..])), threads }
    }

    /// One thread's items, with their indices.
    pub fn share(&self) -> impl Iterator<Item = (usize, &'a mut T)> {
        std::iter::from_fn(|| self.next_piece()).flat_map(|(first, piece)| (first..).zip(piece))
    }

    fn next_piece(&self) -> Option<(usize, &'a mut [T])> {
        let (first, items) = &mut *self.left.lock().expect("nothing panics with the lock");
        let len = items.len().div_ceil(tuning::PIECES_PER_SHARE * self.threads);
        let piece = items.split_off_mut(..len).filter(|piece| !piece.is_empty())?;
        *first += len;
        Some((*first - len, piece))
    }
}
