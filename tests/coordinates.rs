//! Rules whose coordinates grow, their boxes and their slices, against a plain recursion that
//! shares no code with the library.

use std::collections::HashMap;

use fastrand::Rng;
use grundy::{Chunks, Game, Lattice, Listing, Options, Referee, Select, Sequence, Source};

type Pair = (i64, i64);

struct Plain {
    game: Game,
    moves: Box<dyn Fn(Pair) -> Vec<Pair>>,
    values: HashMap<Pair, u64>,
}

impl Plain {
    fn random(rng: &mut Rng) -> Self {
        let [c, d, m] = [rng.i64(0..4), rng.i64(1..4), rng.i64(0..2)];
        let (rule, moves): (_, Box<dyn Fn(Pair) -> Vec<Pair>>) = match rng.u8(..4) {
            0 => (
                format!("(a-k, {c}*k + {m}) for k in 1..min(a, b)"),
                Box::new(move |(a, b)| (1..=a.min(b)).map(|k| (a - k, c * k + m)).collect()),
            ),
            1 => (
                format!("(a-k, {m}*b + {c}*k) for k in 1..{d}; (a, b-k) for k in 1..b"),
                Box::new(move |(a, b)| {
                    let across = (1..=d).map(|k| (a - k, m * b + c * k));
                    across.chain((1..=b).map(|k| (a, b - k))).collect()
                }),
            ),
            // In these two no order of the coordinates puts every option first.
            2 => (
                format!("(a-{d}-1, b+{d}); (a+{c}, b-{c}-1); (a-1, b-{m})"),
                Box::new(move |(a, b)| {
                    vec![(a - d - 1, b + d), (a + c, b - c - 1), (a - 1, b - m)]
                }),
            ),
            _ => (
                format!("(b, a-k) for k in 1..{d}; (a+{m}, b/2) if b > 2"),
                Box::new(move |(a, b)| {
                    (1..=d).map(|k| (b, a - k)).chain((b > 2).then_some((a + m, b / 2))).collect()
                }),
            ),
        };
        Self { game: format!("rule(a, b): {rule}").parse().unwrap(), moves, values: HashMap::new() }
    }

    fn options(&self, from: Pair) -> Vec<Pair> {
        (self.moves)(from).into_iter().filter(|&(a, b)| a >= 0 && b >= 0).collect()
    }

    fn value(&mut self, from: Pair) -> u64 {
        if !self.values.contains_key(&from) {
            let seen: Vec<_> = self.options(from).into_iter().map(|to| self.value(to)).collect();
            self.values.insert(from, (0..).find(|value| !seen.contains(value)).unwrap());
        }
        self.values[&from]
    }

    fn values(&mut self, positions: impl Iterator<Item = Pair>) -> Vec<u64> {
        positions.map(|position| self.value(position)).collect()
    }
}

fn all_values(source: &mut dyn Source, heaps: impl std::ops::RangeBounds<u64>) -> Vec<u64> {
    let (mut chunks, mut values) = (Chunks::<u64>::of(source, heaps).unwrap(), Vec::new());
    while let Some(chunk) = chunks.read().unwrap() {
        values.extend(chunk.values);
    }
    values
}

#[test]
fn boxes_and_conditions_have_the_plain_values() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let mut plain = Plain::random(&mut rng);
        let last = [rng.u64(..40), rng.u64(..90)];
        let first = last.map(|last| rng.u64(..=last) * rng.u64(..2));
        let [rows, columns] = [0, 1].map(|axis| first[axis] as i64..=last[axis] as i64);
        let positions = rows.flat_map(|a| columns.clone().map(move |b| (a, b)));
        let options = Options::new().threads(rng.usize(1..4));
        let mut lattice = options.lattice(&plain.game).within(&first, &last).unwrap();
        assert!(all_values(&mut lattice, ..) == plain.values(positions.clone()), "{}", plain.game);

        let mut some = grundy::Subject::from(lattice).only("(a + b) % 3 or a < b").unwrap();
        let listed = Listing::new(Select::Value(0)).run(&mut some, ..).unwrap().heaps;
        let losing =
            positions.filter(|&(a, b)| ((a + b) % 3 > 0 || a < b) && plain.value((a, b)) == 0);
        assert!(losing.flat_map(|(a, b)| [a as u64, b as u64]).eq(listed), "{}", plain.game);
    }
}

#[test]
fn slices_have_the_plain_values() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let mut plain = Plain::random(&mut rng);
        let (row, step) = (rng.i64(0..9), rng.i64(0..2));
        let along = plain.game.along(&format!("{row} + {step}*n/3, n")).unwrap();
        let expected = plain.values((0..90).map(|n| (row + step * n / 3, n)));
        assert_eq!(all_values(&mut Sequence::new(&along), 0..90), expected, "{along}");

        let diagonals = plain.game.antidiagonals().unwrap();
        let expected =
            plain.values((0..).flat_map(|sum| (0..=sum).map(move |a| (a, sum - a))).take(500));
        assert_eq!(all_values(&mut Sequence::new(&diagonals), 0..500), expected, "{diagonals}");
    }
}

#[test]
fn single_positions_and_their_options_have_the_plain_values() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..100 {
        let mut plain = Plain::random(&mut rng);
        let mut referee = Referee::new([Lattice::new(&plain.game)]).unwrap();
        for _ in 0..6 {
            let from = (rng.i64(0..40), rng.i64(0..60));
            let position = grundy::Position::new(&[from.0 as u64, from.1 as u64]).unwrap();
            let list = referee.options(0, position, 1000).unwrap();
            assert_eq!(list.value, plain.value(from), "{} at {from:?}", plain.game);
            let mut expected = plain.options(from);
            let mut seen = std::collections::HashSet::new();
            expected.retain(|&option| seen.insert(option));
            let found: Vec<_> = list.options.iter().map(|option| option.value).collect();
            assert_eq!(found, plain.values(expected.into_iter()), "{} at {from:?}", plain.game);
        }
    }
}

/// Whinihan showed that the first player, who may take all but one, loses just on these.
#[test]
fn fibonacci_nim_is_lost_on_the_fibonacci_numbers() {
    let opening = "fibonacci-nim".parse::<Game>().unwrap().along("n + 1, n").unwrap();
    let losing = Listing::new(Select::Value(0)).run(&mut Sequence::new(&opening), ..300).unwrap();
    let heaps: Vec<_> = losing.heaps.iter().map(|index| index + 1).collect();
    assert_eq!(heaps, [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233]);
}
