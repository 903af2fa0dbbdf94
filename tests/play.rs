//! Sums against a plain search of the game tree, which shares no code with the library.

use std::collections::HashMap;

use fastrand::Rng;
use grundy::{
    Array, Game, ImpartialGame, Misere, Options, QuotientSearch, Referee, Sequence, Solver, Sum,
};

/// A game, with its digit for each number of tokens taken, and whether parts must be unequal.
struct Rule {
    game: Game,
    digit: Box<dyn Fn(u64) -> u64>,
    unequal: bool,
}

fn random_rule(rng: &mut Rng) -> Rule {
    let set: Vec<u64> = (0..3).map(|_| rng.u64(1..7)).collect();
    let list = set.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
    let base = [4, 8, 8, 16][rng.usize(..4)];
    let digits = [rng.u64(..base) & 12, rng.u64(..base), rng.u64(..base), rng.u64(..base)];
    let (first, last, unequal) = (set[0], set[0] + set[1], rng.u8(..4) == 0);
    let [a, b, c, d] = digits.map(|digit| format!("{digit:X}{}", if unequal { "!" } else { "" }));
    let (notation, digit): (String, Box<dyn Fn(u64) -> u64>) = match rng.u8(..8) {
        0 => (format!("sub:{list}"), Box::new(move |taken| 3 * u64::from(set.contains(&taken)))),
        1 => (
            format!("allbut:{list}"),
            Box::new(move |taken| 3 * u64::from(taken > 0 && !set.contains(&taken))),
        ),
        2 => (
            format!("sub:{first}..{last}"),
            Box::new(move |taken| 3 * u64::from((first..=last).contains(&taken))),
        ),
        3 => (
            format!("{a}.{b}[{c}{d}]"),
            Box::new(move |taken| digits[if taken < 2 { taken } else { 2 + taken % 2 } as usize]),
        ),
        4 => (
            format!("{a}.{b}[3]"),
            Box::new(move |taken| if taken < 2 { digits[taken as usize] } else { 3 }),
        ),
        _ => (
            format!("{a}.{b}{c}{d}"),
            Box::new(move |taken| digits.get(taken as usize).copied().unwrap_or(0)),
        ),
    };
    Rule { game: notation.parse().unwrap(), digit, unequal }
}

impl Rule {
    /// By tokens taken, then by the heaps left.
    fn options(&self, heap: u64) -> Vec<Vec<u64>> {
        let mut all = Vec::new();
        for taken in 0..=heap {
            let (rest, digit) = (heap - taken, (self.digit)(taken));
            let mut ways = vec![if rest == 0 { vec![] } else { vec![rest] }];
            for a in (1..=rest / 2).filter(|_| digit >= 4) {
                ways.push(vec![a, rest - a]);
                ways.extend(
                    (a..=(rest - a) / 2).filter(|_| digit >= 8).map(|b| vec![a, b, rest - a - b]),
                );
            }
            ways.retain(|parts| {
                digit >> parts.len() & 1 == 1
                    && !(self.unequal && parts.windows(2).any(|pair| pair[0] == pair[1]))
            });
            ways.sort();
            all.extend(ways);
        }
        all
    }
}

type Position = Vec<(usize, u64)>;

struct Tree<'a> {
    rules: &'a [Rule],
    misere: bool,
    wins: HashMap<Position, bool>,
}

impl Tree<'_> {
    fn winning_moves(&mut self, position: &Position) -> Vec<(usize, Vec<u64>)> {
        let mut moves = Vec::new();
        for (index, &(rule, heap)) in position.iter().enumerate() {
            for parts in self.rules[rule].options(heap) {
                let mut next = position.clone();
                next.splice(index..=index, parts.iter().map(|&part| (rule, part)));
                next.sort_unstable();
                if !self.wins(&next) {
                    moves.push((index, parts));
                }
            }
        }
        moves
    }

    fn wins(&mut self, position: &Position) -> bool {
        if !self.wins.contains_key(position) {
            let is_over =
                position.iter().all(|&(rule, heap)| self.rules[rule].options(heap).is_empty());
            let wins = if is_over { self.misere } else { !self.winning_moves(position).is_empty() };
            self.wins.insert(position.clone(), wins);
        }
        self.wins[position]
    }
}

#[test]
fn winners_and_moves_match_the_game_tree() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let rules = [random_rule(&mut rng), random_rule(&mut rng)];
        let heaps = rng.u64(1..4);
        let position: Position =
            (0..heaps).map(|_| (rng.usize(..2), rng.u64(..=18 / heaps))).collect();
        let sum = position
            .iter()
            .fold(Sum::new(), |sum, &(rule, heap)| sum.with(&rules[rule].game, heap));
        for misere in [false, true] {
            let (mut tree, most) = (
                Tree { rules: &rules, misere, wins: HashMap::new() },
                [1, 3, 1000][rng.usize(..3)],
            );
            let solution = if misere { sum.solve_misere(most) } else { sum.solve(most) }.unwrap();
            let expected = tree.winning_moves(&position);
            let listed: Vec<_> =
                solution.moves.into_iter().map(|found| (found.index, found.to)).collect();
            assert_eq!(
                solution.first_player_wins,
                tree.wins(&position),
                "{sum:?}, misère {misere}"
            );
            assert_eq!(listed, expected[..most.min(expected.len())], "{sum:?}, misère {misere}");
            assert_eq!(
                solution.more_moves,
                Some(expected.len() > most),
                "{sum:?}, misère {misere}"
            );
        }
    }
}

/// Heaps of one octal code go through its quotient.
#[test]
fn misere_sums_of_one_game_match_the_game_tree() {
    let (mut rng, mut solved) = (Rng::with_seed(4), 0);
    for _ in 0..400 {
        let digits = [4 * u64::from(rng.u8(..6) == 0), rng.u64(..8), rng.u64(..8), rng.u64(..8)];
        let [a, b, c, d] = digits;
        let digit = Box::new(move |taken| digits.get(taken as usize).copied().unwrap_or(0));
        let game: Game = format!("{a}.{b}{c}{d}").parse().unwrap();
        // A candidate that grows for ever would only send the sums to the library's own tree.
        let small = Options::new().threads(1).memory(2 << 20);
        let quotient = QuotientSearch::new().run(&game, ..=22, &small).unwrap();
        let largest = if quotient.period.is_some() { 22 } else { quotient.last_heap };
        solved += u32::from(quotient.period.is_some());
        let mut referee = Referee::new([Sequence::new(&game)]).unwrap().misere(true);
        let rules = [Rule { game, digit, unequal: false }];
        let mut tree = Tree { rules: &rules, misere: true, wins: HashMap::new() };
        for heaps in [1, 2, 2, 3, 3, 4, 5, 6] {
            let position: Position =
                (0..heaps).map(|_| (0, rng.u64(..=largest.min(22 / heaps + 1)))).collect();
            let solution = referee.solve(&position, usize::MAX).unwrap();
            let heaps_of =
                |to: &[grundy::Position]| to.iter().map(|part| part.coordinates()[0]).collect();
            let listed: Vec<_> =
                solution.moves.iter().map(|found| (found.index, heaps_of(&found.to))).collect();
            assert_eq!(
                (solution.first_player_wins, listed),
                (tree.wins(&position), tree.winning_moves(&position)),
                "{} {position:?}",
                rules[0].game
            );
        }
    }
    assert!(solved > 60, "{solved}");
}

/// A Nim heap of 1 beside a position is lost exactly when the position's misère value is 1, and so
/// on.
#[test]
fn the_genus_has_the_nim_heaps_that_make_a_sum_lost() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..150 {
        let digit = Box::new(|taken| 3 * u64::from(taken > 0));
        let rules =
            [random_rule(&mut rng), Rule { game: "nim".parse().unwrap(), digit, unequal: false }];
        let mut tree = Tree { rules: &rules, misere: true, wins: HashMap::new() };
        let mut normal = Sequence::new(&rules[0].game);
        let mut misere = Misere::new(Sequence::new(&rules[0].game)).unwrap();
        let Array::U8(values) = Array::of(&mut misere, 0..9).unwrap() else {
            panic!("large values")
        };
        for heap in 0..9 {
            let genus = misere.genus(heap).unwrap();
            assert_eq!(
                (genus.value, genus.digits[0]),
                (normal.value(heap).unwrap(), values[heap as usize].into())
            );
            for (twos, &digit) in genus.digits.iter().enumerate().take(4) {
                let sum = [vec![(0, heap), (1, digit)], vec![(1, 2); twos]].concat();
                assert!(!tree.wins(&sum), "{} heap {heap} has {genus}", rules[0].game);
            }
        }
    }
}

/// These heaps lie many periods out, so the search skips, and yet can be checked by listing every
/// move.
#[test]
fn skipping_by_the_period_misses_no_move() {
    let (mut rng, nim, mut checked) = (Rng::with_seed(2), "nim".parse().unwrap(), 0);
    for _ in 0..500 {
        let rule = random_rule(&mut rng);
        let mut sequence = Sequence::new(&rule.game);
        if sequence.period(150).unwrap().is_none_or(|found| found.proof().is_none()) {
            continue;
        }
        let splits_in_three = (0..4).any(|taken| (rule.digit)(taken) >= 8);
        let splits_for_ever = (4..6).any(|taken| (rule.digit)(taken) >= 4);
        let heap = match (splits_in_three, splits_for_ever) {
            (true, true) => 100,
            (true, false) | (false, true) => 260,
            (false, false) => rng.u64(1000..1500),
        };
        let values = sequence.values(0..=heap).unwrap();
        let wanted = rng.u64(..=values.iter().max().unwrap() + 1);
        let mut expected = rule.options(heap);
        expected.retain(|parts| {
            parts.iter().fold(0, |sum, &part| sum ^ values[part as usize]) == wanted
        });
        let solution =
            Sum::new().with(&rule.game, heap).with(&nim, wanted).solve(usize::MAX).unwrap();
        let listed: Vec<_> = solution
            .moves
            .into_iter()
            .filter(|found| found.index == 0)
            .map(|found| found.to)
            .collect();
        assert!(listed == expected, "{} heap {heap} to value {wanted}", rule.game);
        checked += 1;
    }
    assert!(checked > 200, "{checked}");
}

#[test]
fn huge_heaps_answer_at_once() {
    let largest = i64::MAX as u64;
    for (notation, heap, first_move) in [
        ("nim", largest, vec![]),
        ("sub:1..10^18", largest, vec![9 * (10u64.pow(18) + 1)]),
        ("lasker", largest, vec![]),
    ] {
        let solution = Sum::new().with(&notation.parse().unwrap(), heap).solve(5).unwrap();
        assert_eq!(
            (&solution.moves[0].to, solution.proved, solution.more_moves),
            (&first_move, true, Some(false)),
            "{notation}"
        );
    }
    assert!(Sum::new().with(&"nim".parse().unwrap(), largest + 1).solve(0).is_err());
}

impl ImpartialGame for Rule {
    type Position = u64;

    fn options(&self, &heap: &u64) -> Vec<Vec<u64>> {
        self.options(heap)
    }
}

#[test]
fn custom_games_agree_with_the_engines() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..100 {
        let rule = random_rule(&mut rng);
        let expected = Sequence::new(&rule.game).values(0..=40).unwrap();
        let mut solver = Solver::new(rule);
        assert!((0..=40).rev().all(|heap| solver.value(&heap).unwrap() == expected[heap as usize]));
    }
}

#[test]
fn a_cycle_in_a_custom_game_is_an_error() {
    /// Positions from 2 up go round a circle.
    struct Circle;

    impl ImpartialGame for Circle {
        type Position = u8;

        fn options(&self, &position: &u8) -> Vec<Vec<u8>> {
            [vec![], vec![vec![0]], vec![vec![1], vec![3]], vec![vec![2]]][usize::from(position)]
                .clone()
        }
    }
    let mut solver = Solver::new(Circle);
    assert!(solver.value(&2).is_err() && solver.value(&3).is_err());
    assert_eq!(solver.value(&1).unwrap(), 1);
}

/// Each of its 10^18 digits has more splits than can be scanned.
#[test]
fn a_search_for_moves_that_is_cut_short_keeps_the_winner() {
    let game = grundy::Sequence::new(&"0.[8!]".parse().unwrap());
    let mut referee = grundy::Referee::new([game]).unwrap().guess(true);
    let solution = referee.solve(&[(0, 10u64.pow(18))], 3).unwrap();
    assert!(solution.first_player_wins && !solution.proved);
    assert_eq!(solution.more_moves, None);
    assert!(referee.guess(false).solve(&[(0, 10u64.pow(18))], 3).is_err());
}
