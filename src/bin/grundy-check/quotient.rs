//! Confirms the certificate of a misère quotient. `docs/misere.md` states and proves what is
//! tested, in the same letters, and `docs/formats.md` has the layout.

use std::collections::HashSet;

use serde::Deserialize;

use crate::conditions::{gcd, splits};
use crate::failure::Result;
use crate::game::{Code, ENDLESS, Game};
use crate::splits::{Element, Splits};

/// The whole table is held, and a pair of elements has a flag.
const LARGEST_ORDER: usize = 1 << 14;

#[derive(Deserialize)]
pub struct Certificate {
    misere_quotient: u64,
    pub game: String,
    pub preperiod: Option<u64>,
    pub period: Option<u64>,
    pub order: usize,
    losing: Vec<usize>,
    /// φ, from heap 0.
    pub heaps: Vec<usize>,
    /// Each generator's product with every element. Element 0 is 1.
    generators: Vec<Vec<usize>>,
}

/// A set of elements.
type Set = Vec<bool>;

struct Monoid {
    table: Vec<Vec<Element>>,
    /// For each x, the z for which x z is in P.
    losing_beside: Vec<Set>,
}

impl Certificate {
    pub fn confirm(&self, game: &Game) -> Result<()> {
        let Self { misere_quotient: version, order, .. } = *self;
        require!(
            version == 1,
            Error,
            "its format has version {version}, and this checker knows only version 1"
        );
        require!(
            order <= LARGEST_ORDER,
            Error,
            "it has {order} elements, and the limit is {LARGEST_ORDER}"
        );
        let mut named = self.generators.iter().flatten().chain(&self.losing).chain(&self.heaps);
        let are_whole = self.generators.iter().all(|times| times.len() == order);
        require!(
            are_whole && named.all(|&x| x < order),
            False,
            "it names elements that it does not have"
        );
        require!(self.heaps.first() == Some(&0), False, "heap 0 is not the element 1");
        require!(!self.losing.contains(&0), False, "it calls the empty sum lost");

        let monoid = self.monoid()?;
        let mut generated = vec![0];
        let mut is_generated = vec![false; order];
        is_generated[0] = true;
        let distinct: HashSet<usize> = self.heaps.iter().copied().collect();
        while let Some(x) = generated.pop() {
            let products = distinct.iter().map(|&g| usize::from(monoid.table[g][x]));
            generated.extend(products.filter(|&y| !std::mem::replace(&mut is_generated[y], true)));
        }
        require!(
            !is_generated.contains(&false),
            False,
            "it has an element that no sum of its heaps has"
        );
        let is_reduced = monoid.losing_beside.iter().collect::<HashSet<_>>().len() == order;
        require!(is_reduced, False, "it is not reduced: two elements lose in the same contexts");

        second_test(&monoid, &self.first_test(game, &monoid)?)?;
        match (self.preperiod, self.period) {
            (Some(preperiod), Some(period)) => self.confirm_period(game, preperiod, period),
            (None, None) => Ok(()),
            _ => fail!(False, "it has only one of a preperiod and a period"),
        }
    }

    /// Maps that commute, and that take 1 to every element, generate a commutative monoid with one
    /// member for each element: a member is decided by where it takes 1.
    fn monoid(&self) -> Result<Monoid> {
        require!(self.generators.len() < self.order, False, "it has too many generators");
        for (place, a) in self.generators.iter().enumerate() {
            let commute = |b: &Vec<usize>| (0..self.order).all(|x| a[b[x]] == b[a[x]]);
            require!(
                self.generators[..place].iter().all(commute),
                False,
                "its generators do not commute"
            );
        }
        let mut table = vec![Vec::new(); self.order];
        table[0] = (0..self.order as Element).collect();
        let mut open = vec![0];
        while let Some(x) = open.pop() {
            for times in &self.generators {
                if table[times[x]].is_empty() {
                    table[times[x]] =
                        table[x].iter().map(|&y| times[usize::from(y)] as Element).collect();
                    open.push(times[x]);
                }
            }
        }
        require!(
            !table.iter().any(Vec::is_empty),
            False,
            "its generators do not reach every element"
        );
        let mut is_losing = vec![false; self.order];
        self.losing.iter().for_each(|&x| is_losing[x] = true);
        let losing_beside =
            |row: &Vec<Element>| row.iter().map(|&y| is_losing[usize::from(y)]).collect();
        Ok(Monoid { losing_beside: table.iter().map(losing_beside).collect(), table })
    }

    /// T(h).
    fn options(&self, game: &Game, monoid: &Monoid, in_two: &mut Splits, heap: usize) -> Set {
        let mut options = vec![false; self.order];
        let add = |options: &mut Set, parts: [usize; 3]| {
            let times = |x: usize, part: usize| usize::from(monoid.table[self.heaps[part]][x]);
            options[times(times(self.heaps[parts[2]], parts[1]), parts[0])] = true;
        };
        let Some(code) = &game.code else {
            let takes = game
                .takes_below(heap as u64 + 1)
                .into_iter()
                .flat_map(|(least, most)| least..=most);
            takes.for_each(|take| add(&mut options, [0, 0, heap - take as usize]));
            return options;
        };
        let last_take = if code.block.is_empty() { heap.min(code.length() as usize) } else { heap };
        in_two.forget_below(heap - last_take);
        for (take, digit) in (0..=last_take).map(|take| (take, code.digit(take as u64))) {
            if digit.may_leave(2) {
                let products = in_two.products(heap - take, digit.unequal);
                options
                    .iter_mut()
                    .zip(products)
                    .for_each(|(is_option, is_product)| *is_option |= is_product);
            }
            for count in [0, 1, 3].into_iter().filter(|&count| digit.may_leave(count)) {
                let differ = |&[a, b, c]: &[usize; 3]| (a == 0 || a < b) && (b == 0 || b < c);
                splits(heap - take, count)
                    .filter(|parts| !digit.unequal || differ(parts))
                    .for_each(|parts| add(&mut options, parts));
            }
        }
        options
    }

    /// Returns, for each element, the union of B(h) over its heaps. It is empty if there are none.
    fn first_test(&self, game: &Game, monoid: &Monoid) -> Result<Vec<Set>> {
        let mut owed = vec![Set::new(); self.order];
        let mut in_two = Splits::new(&monoid.table, &self.heaps);
        for (heap, &element) in self.heaps.iter().enumerate().skip(1) {
            let options = self.options(game, monoid, &mut in_two, heap);
            if !options.contains(&true) {
                require!(element == 0, False, "heap {heap} has no move, and is not the element 1");
                continue;
            }
            let mut winning = vec![false; self.order];
            for (_, losing) in options.iter().zip(&monoid.losing_beside).filter(|option| *option.0)
            {
                winning.iter_mut().zip(losing).for_each(|(wins, loses)| *wins |= loses);
            }
            owed[element].resize(self.order, false);
            for (x, &is_lost) in monoid.losing_beside[element].iter().enumerate() {
                require!(
                    !(is_lost && winning[x]),
                    False,
                    "test 1 fails: heap {heap} has a move from a lost sum to a lost one"
                );
                owed[element][x] |= !is_lost && !winning[x];
            }
        }
        Ok(owed)
    }

    fn confirm_period(&self, game: &Game, preperiod: u64, period: u64) -> Result<()> {
        let k = game.code.as_ref().map_or(1, |code| code.most_heaps_left());
        let is_plain = game
            .code
            .as_ref()
            .is_none_or(|code| code.block.is_empty() && !code.has_digit(|digit| digit.unequal));
        let last_digit = |code: &Code| {
            (0..=code.length())
                .rfind(|&take| (0..=2).any(|count| code.digit(take).may_leave(count)))
        };
        let t =
            game.code.as_ref().map_or(game.longest_take(), |code| last_digit(code).unwrap_or(0));
        require!(
            is_plain && k <= 2 && t != ENDLESS,
            False,
            "the periodicity theorem does not cover this game"
        );
        let needed = preperiod.max(1).saturating_add(period).saturating_mul(k).saturating_add(t);
        require!(
            period > 0 && needed <= self.heaps.len() as u64,
            False,
            "it has too few heaps to prove its period"
        );
        let holds = |from: u64, shift: u64| {
            self.heaps[from as usize..]
                .iter()
                .zip(&self.heaps[(from + shift) as usize..])
                .all(|(a, b)| a == b)
        };
        require!(holds(preperiod, period), False, "its heaps do not keep its period");
        require!(
            preperiod == 0 || !holds(preperiod - 1, period),
            False,
            "its preperiod is not the least"
        );
        // The least period divides every other. It is tested on one whole period.
        let first = &self.heaps[preperiod as usize..][..period as usize];
        let is_period = |shift: u64| {
            gcd(shift, period) == shift
                && first.chunks(shift as usize).all(|part| first.starts_with(part))
        };
        require!(!(1..period).any(is_period), False, "its period is not the least");
        Ok(())
    }
}

/// Finds each R[u], and fails if one holds 1.
fn second_test(monoid: &Monoid, owed: &[Set]) -> Result<()> {
    let order = owed.len();
    let mut debtors = Vec::new();
    for (g, contexts) in owed.iter().enumerate().filter(|(_, contexts)| !contexts.is_empty()) {
        // The z, sorted by their product with g, and where those of each product start.
        let times = &monoid.table[g];
        let mut sorted: Vec<Element> = (0..order as Element).collect();
        sorted.sort_unstable_by_key(|&z| times[usize::from(z)]);
        let start = |y| sorted.partition_point(|&z| times[usize::from(z)] < y) as Element;
        let starts: Vec<Element> = (0..=order as Element).map(start).collect();
        debtors.push((times, contexts, sorted, starts));
    }
    let mut is_in_r = vec![vec![false; order]; order];
    // With no heap so far, u is 1, and any z may come.
    let mut open: Vec<_> = (0..order as Element).map(|z| [0, z]).collect();
    while let Some([u, y]) = open.pop().map(|pair| pair.map(usize::from)) {
        for (times, contexts, sorted, starts) in &debtors {
            for &z in &sorted[starts[y].into()..starts[y + 1].into()] {
                let (next, owes) =
                    (times[u], contexts[usize::from(monoid.table[u][usize::from(z)])]);
                require!(
                    !owes || z != 0,
                    False,
                    "test 2 fails: a sum that it calls won has no winning move"
                );
                if owes && !std::mem::replace(&mut is_in_r[usize::from(next)][usize::from(z)], true)
                {
                    open.push([next, z]);
                }
            }
        }
    }
    Ok(())
}
