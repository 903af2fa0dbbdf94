//! The members of named sets, which are listed as far as the positions need them.

use std::sync::{Arc, Mutex, PoisonError};

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::game::Named;

/// Clones share their lists, so that more threads take no more memory.
#[derive(Clone, Default)]
pub struct Sets {
    /// Those that this clone has used, which it can read without the lock.
    at_hand: Vec<ListedSet>,
    shared: Arc<Mutex<Vec<ListedSet>>>,
}

#[derive(Clone)]
struct ListedSet {
    set: Named,
    end: u64,
    members: Arc<[i64]>,
}

impl Sets {
    /// The members of `set`, ascending, up to `largest` at least.
    pub(super) fn members(
        &mut self,
        set: Named,
        largest: u64,
        budget: &Budget,
    ) -> Result<Arc<[i64]>> {
        if let Some(listing) = find(&self.at_hand, set, largest) {
            return Ok(Arc::clone(&listing.members));
        }
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let listing = match find(&shared, set, largest) {
            Some(listing) => listing.clone(),
            None => ListedSet::new(set, largest, budget)?,
        };
        replace(&mut shared, &listing);
        replace(&mut self.at_hand, &listing);
        Ok(listing.members)
    }
}

impl ListedSet {
    /// It goes up to half as far again as `largest`, to one of some fixed ends. So whether the
    /// memory suffices for a position does not depend on which positions came before it, and hence
    /// not on the threads or the method.
    fn new(set: Named, largest: u64, budget: &Budget) -> Result<Self> {
        let spacing = (largest.next_power_of_two() / 4).max(1);
        let end = largest.next_multiple_of(spacing).min(i64::MAX as u64);
        budget.check_scratch(2 * 8 * set.estimate(end), "listing a set")?;
        Ok(Self {
            set,
            end,
            members: set.members(end).into_iter().map(|member| member as i64).collect(),
        })
    }
}

fn find(listings: &[ListedSet], set: Named, largest: u64) -> Option<&ListedSet> {
    listings.iter().find(|listing| listing.set == set && listing.end >= largest)
}

fn replace(listings: &mut Vec<ListedSet>, new: &ListedSet) {
    listings.retain(|old| old.set != new.set);
    listings.push(new.clone());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::rule::tests::budget;

    #[test]
    fn clones_hold_one_list() {
        let mut first = Sets::default();
        let mut second = first.clone();
        let members = first.members(Named::Primes, 20, &budget()).unwrap();
        assert!(members.starts_with(&[2, 3, 5, 7, 11, 13, 17, 19]));
        assert!(Arc::ptr_eq(&members, &second.members(Named::Primes, 19, &budget()).unwrap()));
        assert!(second.members(Named::Primes, 101, &budget()).unwrap().contains(&101));
    }
}
