//! The fast methods against the plain evaluator, on random rules.

mod twins;

use std::ops::ControlFlow;

use fastrand::Rng;

use super::RuleEngine;
use super::batch::{ColumnStack, Lanes, Numbers};
use super::counts::TurnCounts;
use super::plan::RulePlan;
use super::reachable::Exploring;
use crate::base::error::Result;
use crate::game::rule::tests::random_expression;
use crate::game::{Game, Position};
use crate::generator::engine::tests::{check, game, setup};
use crate::generator::engine::{
    Computation, Engine, History, Known, Method, Quantity, Reachable, Setup, TupleTable,
};
use crate::generator::vector::Platform;

const WYTHOFF: &str =
    "rule(a, b): (a-k, b) for k in 1..a; (a, b-k) for k in 1..b; (a-k, b-k) for k in 1..min(a, b)";

fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    let choices: Vec<_> = choices.split('|').collect();
    choices[rng.usize(..choices.len())]
}

/// A coordinate that is mostly within `name`. `#` stands for that.
fn random_coordinate(rng: &mut Rng, name: &str) -> String {
    let linear = "#-k|#-k|#-k|#|#|#-2*k|#-k*j|#-k-j|k-1|2*k-2|#-3*k+1|-k+#-1|#-1|0|#/2|k-j";
    match rng.u32(..12) {
        0 => format!("({}) % (# + 1) - 1", random_expression(rng, &["#", "k", "j"], 2)),
        1..=3 => {
            pick(rng, "#/(k+1)|#-k^2|#%k|#-gcd(#, k)|(#-1)&k|#-1-k%3|min(#-1, k)|#-(k<<1)").into()
        }
        _ => pick(rng, linear).into(),
    }
    .replace('#', name)
}

fn random_part(rng: &mut Rng, names: &[&str]) -> String {
    let part = format!(
        "({})",
        names.iter().map(|name| random_coordinate(rng, name)).collect::<Vec<_>>().join(", ")
    );
    match rng.u32(..10) {
        0 => {
            format!(
                "[{} for i in {}]",
                part.replace('k', "i"),
                pick(rng, "1..k|1..3|j..k if i < 5|[1, k]|1..k if i%2")
            )
        }
        _ => part,
    }
}

fn random_kind(rng: &mut Rng, names: &[&str]) -> String {
    let parts: Vec<_> =
        (0..[1, 1, 1, 2, 2, 3][rng.usize(..6)]).map(|_| random_part(rng, names)).collect();
    let outer = pick(rng, "for j in [1]|for j in 1..2|for j in [2] if #%3|for j in digits(#) if j");
    let source = pick(
        rng,
        "1..#|1..#|1..#|1..#+5|1..#/2|2..#|0..#|1..9|divisors(#)|squares|primes|[3, 1, \
         2]|1..isqrt(#)|#/2+1..#|1..#%5",
    );
    let condition = match rng.u32(..8) {
        0 => format!("if {}", random_expression(rng, &["#", "k", "j"], 2)),
        1 | 2 => pick(
            rng,
            "if 2*k < #|if k >= j|if 1 < k <= #-2|if #%2 and k > 1|if gcd(#, k) == 1|if k == 2 or \
             #%(k-2)",
        )
        .into(),
        3 => pick(rng, "if #/(k-3) if k > 3|if k > 3 if #/(k-3)|if k*2^55 > 0|if 30 > k*3").into(),
        _ => String::new(),
    };
    let clauses = format!("{outer} for k in {source} {condition}")
        .replace('#', names[rng.usize(..names.len())]);
    format!("{} {clauses}", parts.join(", "))
}

fn random_rule(rng: &mut Rng, dimensions: usize) -> Game {
    let names = &["x", "y", "z", "w"][..dimensions];
    loop {
        let kinds: Vec<_> = (0..rng.usize(1..4)).map(|_| random_kind(rng, names)).collect();
        let game = game(&format!("rule({}): {}", names.join(", "), kinds.join("; ")));
        if stays_near(&game) {
            return game;
        }
    }
}

/// Whether play from the first positions stays near them. Other rules would only run until the
/// memory is full.
fn stays_near(game: &Game) -> bool {
    let end: u64 = [24, 9, 5, 4][game.dimensions() - 1];
    let (mut reachable, budget) = (Reachable::new(game.rule().unwrap()), plain_setup().budget);
    let mut from = Position::origin(game.dimensions());
    let go_on = |state: Exploring| match state.next.coordinates().iter().all(|&x| x < 2 * end) {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    for mut rank in 0..end.pow(game.dimensions() as u32) {
        for coordinate in from.coordinates_mut() {
            (*coordinate, rank) = (rank % end, rank / end);
        }
        match reachable.solve(from, &mut Nothing, &budget, go_on) {
            Ok(ControlFlow::Break(())) => return false,
            // Heaps are computed in order, so none after a fault is.
            Err(_) if game.dimensions() == 1 => break,
            _ => {}
        }
    }
    true
}

fn plain_setup() -> Setup {
    let mut plain = setup(Platform::portable(), 1, 1 << 20);
    plain.tuning.by_definition = true;
    plain
}

/// The methods are mostly left to the engine. Otherwise batches are forced or turned off.
fn random_setup(rng: &mut Rng) -> Setup {
    let mut setup = setup(
        rng.choice(Platform::all()).unwrap(),
        [1, 2, 3][rng.usize(..3)],
        [1 << 10, 1 << 10, 1 << 20][rng.usize(..3)],
    );
    match rng.u32(..4) {
        0 => setup.tuning.methods.force(Method::Batches),
        1 => setup.tuning.methods.turn_off(Method::Batches),
        _ => {}
    }
    if rng.bool() {
        setup.tuning.methods.force(Method::EarlyPass);
    }
    setup
}

/// The engine once it has computed `len` heaps or met a fault, and the values.
fn run_engine(game: &Game, len: u64, setup: &Setup) -> (RuleEngine, Vec<u64>) {
    let mut engine = RuleEngine::new(game.rule().unwrap(), &setup.tuning);
    let mut history = History::new(setup);
    while history.len() < len && engine.step(&mut history, setup, len).is_ok() {}
    (engine, history.tail().iter().collect())
}

/// The values up to the first error, and its message.
fn heaps(game: &Game, len: u64, setup: &Setup) -> (Vec<u64>, Option<String>) {
    let mut computation = Computation::new(game, Quantity::Values, setup);
    let mut error = None;
    while computation.len() < len && error.is_none() {
        error = computation.advance(len).err().map(|error| error.to_string());
    }
    (computation.history.tail().iter().collect(), error)
}

/// The values up to `corner`, in lexicographic order.
fn lattice(game: &Game, corner: &[u64], setup: &Setup) -> Result<Vec<u64>, String> {
    let mut position = Position::new(corner).unwrap();
    let count = position.positions_up_to();
    let table = TupleTable::up_to(game, position, setup).map_err(|error| error.to_string())?;
    let value = |mut place| {
        for (coordinate, last) in position.coordinates_mut().iter_mut().zip(corner).rev() {
            (*coordinate, place) = (place % (last + 1), place / (last + 1));
        }
        table.value(&position).unwrap()
    };
    Ok((0..count).map(value).collect())
}

#[test]
fn random_rules_on_heaps_have_the_plain_values_and_errors() {
    let mut rng = Rng::with_seed(1);
    let mut sound = 0;
    for _ in 0..1500 {
        let game = random_rule(&mut rng, 1);
        let len = rng.u64(2..150);
        let expected = heaps(&game, len, &plain_setup());
        let setup = random_setup(&mut rng);
        assert_eq!(heaps(&game, len, &setup), expected, "{game} with {setup:?}");
        sound += u32::from(expected.1.is_none());
    }
    assert!((400..1400).contains(&sound), "{sound}");
}

#[test]
fn random_rules_with_few_moves_have_the_plain_values_and_errors() {
    let mut rng = Rng::with_seed(8);
    let mut sound = 0;
    for _ in 0..700 {
        let kind = |_| {
            let mut parts: Vec<_> =
                (0..rng.usize(..4)).map(|_| random_coordinate(&mut rng, "n")).collect();
            // Parts that are alike cancel in pairs.
            parts.extend(
                parts.first().map_or(Vec::new(), |first| vec![first.clone(); rng.usize(..3)]),
            );
            let condition = random_expression(&mut rng, &["n", "k", "j"], 2);
            let early = pick(&mut rng, "|||if n % 3|if j > 1|if 9/(n-40)");
            let source = pick(
                &mut rng,
                "1..3|[1]|[2, 5]|j..1|1..9|digits(n)|[n%5+1, n/9+1]|n%4+1..n%7|powers(2)",
            );
            let late = [&condition, "1", "n > k", "k != 2"][rng.usize(..4)];
            format!("[{}] for j in 1..2 {early} for k in {source} if {late}", parts.join(", "))
        };
        let game = game(&format!("rule: {}", [(); 2].map(kind).join("; ")));
        let len = rng.u64(2..700);
        if !stays_near(&game) {
            continue;
        }
        let expected = heaps(&game, len, &plain_setup());
        let setup = random_setup(&mut rng);
        assert_eq!(heaps(&game, len, &setup), expected, "{game} with {setup:?}");
        sound += u32::from(expected.1.is_none());
    }
    assert!((150..650).contains(&sound), "{sound}");
    check("rule: n-k for k in 1..62; n/2, n/3", 1500, &mut rng);
}

/// Single heaps would hide batches that always had doubts.
#[test]
fn batches_alone_have_the_plain_values_and_doubt_only_a_fault() {
    let mut rng = Rng::with_seed(10);
    let mut sound = 0;
    let large_values = [
        "n-k for k in 1..n/2",
        "n-k, k/2 for k in 1..n if k%3 or n%2",
        "n-k, 5 for k in 1..n if n > 5",
    ];
    for round in 0..900 {
        let (game, len) = match large_values.get(round / 10) {
            Some(rule) => (game(&format!("rule: {rule}")), 1300),
            None => (random_rule(&mut rng, 1), rng.u64(2..300)),
        };
        let mut setup = random_setup(&mut rng);
        setup.tuning.methods = Default::default();
        setup.tuning.methods.force(Method::Batches);
        if RulePlan::new(game.rule().unwrap(), &setup.tuning).batches.is_none() {
            continue;
        }
        let (engine, values) = run_engine(&game, len, &setup);
        let (expected, error) = heaps(&game, len, &plain_setup());
        assert!(values == expected, "{game} with {setup:?}");
        let grows = |heap| game.options(heap).concat().iter().any(|&part| part > heap);
        if error.is_none() && engine.has_doubted_a_batch() && (0..len).any(grows) {
            continue;
        }
        assert_eq!(engine.has_doubted_a_batch(), error.is_some(), "{game} with {setup:?}");
        sound += u32::from(error.is_none());
    }
    assert!(sound > 150, "{sound}");
}

/// Else a run with a time limit would end with no heap, and the fault of an early heap would be
/// long in coming.
#[test]
fn a_batch_declines_a_long_loop_of_costly_turns() {
    let mut setup = setup(Platform::fastest(), 1, 1 << 20);
    setup.tuning.methods.force(Method::Batches);
    for (condition, is_declined) in [("n > 3", false), ("is_prime(n)", true)] {
        let game = game(&format!("rule: 0 for k in 1..50000 if {condition}"));
        assert_eq!(run_engine(&game, 9, &setup).0.has_doubted_a_batch(), is_declined, "{game}");
    }
}

#[test]
fn an_early_pass_and_a_late_one_mark_every_move() {
    let mut rng = Rng::with_seed(14);
    for rule in [
        "n-2*b, n-b for b in 1..n/2",
        "k, n-k-2 for k in 0..n if k != 0; k, n-k-1 for k in 3..n",
        "n-k, 1 for k in 1..n/2; n/3",
        "k, 2 for k in n/2..n-1; [] for k in 1..n%2",
        "n-1, k for k in 0..n/9; [n-i for i in 1..k] for k in 1..5",
        "n-k, 1 for k in 1..9; n-1/(n-400) if n > 399",
    ] {
        let game = game(&format!("rule: {rule}"));
        let expected = heaps(&game, 600, &plain_setup());
        for least_held in [1 << 10, 1 << 20] {
            let mut setup = setup(rng.choice(Platform::all()).unwrap(), 3, least_held);
            setup.tuning.methods.turn_off(Method::Batches);
            setup.tuning.methods.force(Method::EarlyPass);
            assert!(heaps(&game, 600, &setup) == expected, "{game} with {setup:?}");
        }
    }
}

#[test]
fn the_turns_of_the_loops_choose_the_method() {
    let Setup { budget, tuning } = setup(Platform::fastest(), 2, 1 << 20);
    for (rule, heap, in_batches, has_early_pass) in [
        ("n-2*b, n-b for b in 1..n/2", 100, true, false),
        ("n-2*b, n-b for b in 1..n/2", 1000, false, false),
        ("n-2*b, n-b for b in 1..n/2", 100_000, false, true),
        ("n-k for k in 1..n%9", 100_000, true, false),
        ("n-k, 1 for k in 1..n; n/k for k in 2..n", 100_000, true, false),
        ("n-k for k in 1..n if gcd(n, k) == 1", 100_000, true, false),
    ] {
        let plan = RulePlan::new(game(&format!("rule: {rule}")).rule().unwrap(), &tuning);
        let counts = TurnCounts::sample(&plan, [heap.into()].into_iter(), &budget);
        let chosen = (counts.favour_batches(&tuning), counts.favour_early_pass(256, &tuning));
        assert_eq!(chosen, (in_batches, has_early_pass), "{rule} at {heap}");
    }
}

#[test]
fn random_sliding_lists_have_the_plain_values_and_errors() {
    let mut rng = Rng::with_seed(11);
    let mut sound = 0;
    for round in 0..600 {
        let part = pick(&mut rng, "x-i|x-i|i|i|x-2*i|x-i-1|3|x-i-k");
        let first = pick(&mut rng, "1|1|k|k|k+1|x-k|2*k|x/2");
        let last = pick(&mut rng, "k|k|x-1|x-1|k+2|x-k|2*k-3");
        let clauses = format!(
            "for k in {}",
            pick(&mut rng, "0..x-1|1..x|1..x/2|0..x if 3*k < x|2..9|1..x if k%2")
        );
        let setup = random_setup(&mut rng);
        if round % 2 == 0 {
            let game = game(&format!("rule(x): [{part} for i in {first}..{last}] {clauses}"));
            if !stays_near(&game) {
                continue;
            }
            let expected = heaps(&game, 70, &plain_setup());
            assert_eq!(heaps(&game, 70, &setup), expected, "{game} with {setup:?}");
            sound += u32::from(expected.1.is_none());
        } else {
            let game = game(&format!(
                "rule(x, y): (x, y-1); [({part}, y/2) for i in {first}..{last}] {clauses}"
            ));
            if !stays_near(&game) {
                continue;
            }
            assert_eq!(
                lattice(&game, &[25, 3], &setup),
                lattice(&game, &[25, 3], &plain_setup()),
                "{game}"
            );
        }
    }
    assert!(sound > 100, "{sound}");
}

#[test]
fn long_rows_in_batches_have_the_plain_values() {
    let setup = setup(Platform::fastest(), 2, 1 << 20);
    for rule in [
        "(x, b), (a-x, b) for x in 2..a/2; (a, y), (a, b-y) for y in 2..b/2",
        "(a-k*b, b) if b > 0 for k in 1..a/b; (a, b-k*a) if a > 0 for k in 1..b/a",
        "(a-1, b-k) for k in 0..b; (a, b-s) for s in squares; (a, b-1/(b-a-500)) if b-a == 500",
        "(a-1, b-k) for k in 0..b; (a, b-s) for s in squares",
    ] {
        let game = game(&format!("rule(a, b): {rule}"));
        assert_eq!(
            lattice(&game, &[24, 600], &setup),
            lattice(&game, &[24, 600], &plain_setup()),
            "{game}"
        );
    }
}

#[test]
fn random_rules_with_coordinates_have_the_plain_values_and_errors() {
    let mut rng = Rng::with_seed(2);
    let mut sound = 0;
    for round in 0..1200 {
        let dimensions = 2 + round % 3;
        let game = random_rule(&mut rng, dimensions);
        let corner: Vec<u64> =
            (0..dimensions).map(|_| rng.u64(..[30, 11, 6][dimensions - 2])).collect();
        let expected = lattice(&game, &corner, &plain_setup());
        let setup = random_setup(&mut rng);
        assert_eq!(
            lattice(&game, &corner, &setup),
            expected,
            "{game} to {corner:?} with {setup:?}"
        );
        sound += u32::from(expected.is_ok());
    }
    assert!((400..1150).contains(&sound), "{sound}");
}

#[test]
fn long_loops_and_large_values_match_the_reference() {
    let mut rng = Rng::with_seed(3);
    for rule in [
        "n-k for k in 1..n if gcd(n, k) == 1",
        "n-2*b, n-b for b in 1..n/2",
        "2*b-2, b, n-3*b for b in 1..n/3; n-1",
        "n-k for k in 1..n; n/2, n/3",
        "k for k in 0..n-1 if k < 50; n-3*k for k in 1..n; n-1, k for k in 0..n/9",
        "n-1, k for k in 0..n-1",
    ] {
        check(&format!("rule: {rule}"), 1500, &mut rng);
    }
    check("rule: [n-i for i in 1..k] for k in 0..n-1", 270, &mut rng);
}

#[test]
fn lines_that_outgrow_the_memory_are_given_up() {
    let wythoff = game(WYTHOFF);
    let expected = lattice(&wythoff, &[150, 190], &plain_setup()).unwrap();
    assert!(expected.iter().any(|&value| value > 255));
    for memory in [95_000, 130_000, 180_000, 1 << 30] {
        let mut setup = setup(Platform::fastest(), 2, 1 << 10);
        setup.budget.memory = memory;
        assert_eq!(lattice(&wythoff, &[150, 190], &setup).as_ref(), Ok(&expected), "{memory}");
    }
}

#[test]
fn a_set_outgrows_the_memory_at_one_heap_with_every_method() {
    let mut rng = Rng::with_seed(13);
    for round in 0..40 {
        let game =
            game(&format!("rule: n-1; n-p if n % {} == 0 for p in primes", 50 + round % 4 * 150));
        let memory = rng.u64(100_000..200_000);
        let [expected, found] = [plain_setup(), random_setup(&mut rng)].map(|mut setup| {
            setup.budget.memory = memory;
            heaps(&game, 40_000, &setup)
        });
        assert!(
            expected.1.as_ref().is_some_and(|error| error.contains("listing a set")),
            "{:?}",
            expected.1
        );
        assert_eq!(
            (found.0.len(), &found.1),
            (expected.0.len(), &expected.1),
            "{game} in {memory}"
        );
        assert!(found == expected, "{game} in {memory}");
    }
}

#[test]
fn an_expression_with_a_guarded_fault_keeps_one_column() {
    let game = game("rule: n*n + (n*n + (n != 3 and 12/(n-3)))");
    let mut columns = ColumnStack::new(1, Platform::fastest());
    columns.names[0] = Numbers::counting(0).unwrap();
    let numbers = columns
        .evaluate(&game.rule().unwrap().kinds[0].parts[0].coordinates[0], Lanes::first(5))
        .unwrap();
    assert_eq!([2, 3, 4].map(|lane| columns.at(numbers, lane)), [-4, 18, 44]);
    assert_eq!(columns.height, 1);
}

#[test]
fn a_loop_along_a_line_opens_its_set() {
    let rule = game("rule: n-k for k in 1..n; n/2, n/2");
    let setup = setup(Platform::fastest(), 1, 1 << 20);
    let (engine, values) = run_engine(&rule, 1000, &setup);
    assert!(engine.has_lines() && values.into_iter().eq(0..1000));
}

struct Nothing;

impl Known for Nothing {
    fn has(&self, _: &Position) -> bool {
        false
    }

    fn value(&mut self, position: &Position) -> Result<u64> {
        panic!("{position} was not explored")
    }
}

/// The two share only the evaluator, and take the positions in different orders.
#[test]
fn positions_on_demand_agree_with_the_wavefront() {
    let mut rng = Rng::with_seed(4);
    let mut compared = 0;
    for round in 0..300 {
        let game = random_rule(&mut rng, 2 + round % 2);
        let setup = random_setup(&mut rng);
        let corner = Position::new(&[9, 7, 5][..game.dimensions()]).unwrap();
        let mut cramped = setup.clone();
        cramped.budget.memory = 1 << 20;
        let Ok(lattice) = TupleTable::up_to(&game, corner, &cramped) else { continue };
        let mut reachable = Reachable::new(game.rule().unwrap());
        let solved = reachable
            .solve(corner, &mut Nothing, &setup.budget, |_| ControlFlow::<()>::Continue(()));
        assert!(solved.unwrap().is_continue());
        assert_eq!(reachable.value(&corner), lattice.value(&corner), "{game}");
        compared += 1;
    }
    assert!(compared >= 200, "{compared}");
}
