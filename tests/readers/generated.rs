//! Random contents in each form, saved in each way, give the clean file's result or a refusal.

use fastrand::Rng;
use grundy::internals::exercise_reader;

const TRIALS: usize = 800;
/// What may stand above a file. Some of them a reader must refuse.
const TITLES: [&str; 8] = [
    "",
    "",
    "# made by Zoë\n",
    "What I have found\n\n",
    "My results\n==========\n",
    "Notes, as they were; unchecked\n\n",
    "Run 12\n",
    "Exported on 2024-05-01\n\n",
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// A table of these columns, as a spreadsheet, R, pandas or a person would write it.
fn table(rng: &mut Rng, mut columns: Vec<(&str, Vec<String>)>) -> String {
    let len = columns[0].1.len();
    if rng.bool() {
        let notes = ["", "ok", "one; two", "a, b", "say \"7\"", "3", "two\nlines"];
        columns.push(("note", (0..len).map(|_| pick(rng, &notes).into()).collect()));
    }
    rng.shuffle(&mut columns);
    if rng.u8(..4) == 0 {
        columns.insert(0, ("", (0..len).map(|row| row.to_string()).collect()));
    }
    let separator = pick(rng, &[",", ";", "\t", ", ", " | "]);
    let (quotes_all, is_upper) = (rng.u8(..4) == 0, rng.bool());
    let end = pick(rng, &["", "", separator]);
    let cell = |text: &str| {
        let needs_quotes = text.contains([separator.as_bytes()[0].into(), ',', '"', '\n']);
        if quotes_all || needs_quotes {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text.into()
        }
    };
    let line = |cells: Vec<String>| match separator {
        " | " => format!("| {} |\n", joined(cells.iter().map(|text| cell(text)), separator)),
        _ => joined(cells.iter().map(|text| cell(text)), separator) + end + "\n",
    };
    let name = |name: &str| if is_upper { name.to_uppercase() } else { name.into() };
    let mut text = line(columns.iter().map(|column| name(column.0)).collect());
    if separator == " | " {
        text += &("|---".repeat(columns.len()) + "|\n");
    }
    for row in 0..len {
        text += &line(columns.iter().map(|column| column.1[row].clone()).collect());
        text += pick(rng, &["", "", "", "", "", "\n"]);
    }
    text
}

/// A form that gives the indices, which start at `first`.
fn indexed(rng: &mut Rng, name: &str, first: usize, items: &[u64]) -> String {
    let rows = || (first..).zip(items);
    let lines = |row: &dyn Fn(usize, u64) -> String| joined(rows().map(|(n, &v)| row(n, v)), "\n");
    let width = rng.usize(2..12);
    match rng.u8(..9) {
        0 => {
            let separator = pick(rng, &[" ", "\t", ",", ";", ", ", ": ", ") ", " -> "]);
            lines(&|n, item| format!("{n}{separator}{item}"))
        }
        1 => lines(&|n, item| format!("a({n}) = {item}")),
        2 => {
            let row = |(at, row): (usize, &[u64])| {
                format!("{} | {}", first + at * width, joined(row, " "))
            };
            format!("  | {}\n--+--\n", joined(0..width, " "))
                + &joined(items.chunks(width).enumerate().map(row), "\n")
        }
        3 => {
            let separator = pick(rng, &[" ", "\t", ",", " | "]);
            let indices = joined(rows().map(|row| row.0), separator);
            format!("n{separator}{indices}\n{name}{separator}{}", joined(items, separator))
        }
        4 => format!("%I A999001\n%S A999001 {}\n%O A999001 {first},1", joined(items, ",")),
        5 => {
            let row = |(at, row): (usize, &[u64])| {
                format!(r"{} & {} \\", first + at * width, joined(row, " & "))
            };
            let body = joined(items.chunks(width).enumerate().map(row), "\n");
            let ruler = joined(0..width, " & ");
            format!("\\begin{{tabular}}{{r|r}}\n$n$ & {ruler} \\\\\n{body}\n\\end{{tabular}}")
        }
        6 if name == "value" => format!(r#"{{"values": {items:#?}, "from": {first}}}"#),
        6 => format!(r#"{{"moves": {items:?}}}"#),
        _ => {
            let indices = rows().map(|row| row.0.to_string()).collect();
            table(rng, vec![("n", indices), (name, items.iter().map(u64::to_string).collect())])
        }
    }
}

fn list(rng: &mut Rng, items: &[u64]) -> String {
    let width = pick(rng, &[1, 4, 10, 100]);
    let (separator, wrap) =
        pick(rng, &[(" ", "\n"), (", ", ",\n"), (",", ",\n"), ("\t", "\n"), (";", "\n")]);
    let (open, close) =
        pick(rng, &[("", ""), ("", ""), ("[", "]"), ("Out[7]= {", "}"), ("a <- c(", ")")]);
    format!("{open}{}{close}", joined(items.chunks(width).map(|row| joined(row, separator)), wrap))
}

fn values(rng: &mut Rng) -> (String, String) {
    let most = pick(rng, &[2, 5, 300]);
    let mut values: Vec<u64> = (0..rng.usize(3..40)).map(|_| rng.u64(..most)).collect();
    let mut first = pick(rng, &[0, 1, 20]);
    let text = match rng.u8(..8) {
        0..3 => {
            (first, values[0]) = (0, 0);
            list(rng, &values)
        }
        3 if rng.bool() => {
            let pairs: std::collections::BTreeMap<usize, &u64> = (first..).zip(&values).collect();
            format!("{pairs:?}")
        }
        3 => {
            let pair = |(heap, value)| format!("({heap}, {value})");
            format!("[{}]", joined((first..).zip(&values).map(pair), pick(rng, &[", ", ",\n"])))
        }
        _ => indexed(rng, "value", first, &values),
    };
    (text, format!("{first}: {values:?}"))
}

fn moves(rng: &mut Rng) -> (String, String) {
    let mut moves: Vec<u64> = (1..pick(rng, &[12, 2000])).collect();
    rng.shuffle(&mut moves);
    moves.truncate(rng.usize(3..12));
    if rng.u8(..4) > 0 {
        moves.sort_unstable();
    }
    let text = match rng.u8(..9) {
        0..4 => list(rng, &moves),
        // A contest's counts. If all the numbers ascend, the file is a clean list.
        4 => format!("{} {}\n{}", moves.iter().sum::<u64>(), moves.len(), joined(&moves, " ")),
        _ => indexed(rng, "move", 1, &moves),
    };
    let game: grundy::Game = format!("sub:{}", joined(&moves, ",")).parse().unwrap();
    (text, game.to_string())
}

fn graph(rng: &mut Rng) -> (String, String) {
    let pattern = pick(rng, &["@", "p@", "Café@", "(@, 0)", "heap @", "@,@", " x@ "]);
    let name = |position: usize| pattern.replace('@', &position.to_string());
    let size = rng.usize(3..12);
    let mut moves: Vec<(usize, usize)> =
        (1..size).flat_map(|from| [(from, from - 1), (from, rng.usize(..from))]).collect();
    rng.shuffle(&mut moves);
    let mut values = vec![0; size];
    for from in 1..size {
        let is_option =
            |value: &usize| moves.iter().any(|&(a, b)| a == from && values[b] == *value);
        values[from] = (0..).find(|value| !is_option(value)).unwrap();
    }
    let mut order: Vec<usize> = Vec::new();
    for position in moves.iter().flat_map(|&(from, to)| [from, to]) {
        order.extend((!order.contains(&position)).then_some(position));
    }
    let clean = joined(order.iter().map(|&at| format!("{}={}", name(at), values[at])), " ");
    let between = pick(rng, &[" ", "\t", ",", ";", " -> ", " --> "]);
    let needs_quotes =
        pattern.starts_with(' ') || !pattern.starts_with('(') && pattern.contains(between);
    let lines = |between: &str, quote: &str| {
        let line = |&(a, b): &(usize, usize)| {
            format!("{quote}{}{quote}{between}{quote}{}{quote}", name(a), name(b))
        };
        joined(moves.iter().map(line), "\n")
    };
    let text = match rng.u8(..4) {
        0 => format!("digraph {{\n{}\n}}", lines(" -> ", "\"")),
        1 if !pattern.starts_with(' ') => {
            let (from, to) = moves.iter().map(|&(from, to)| (name(from), name(to))).unzip();
            table(rng, vec![("source", from), ("target", to)])
        }
        _ => lines(between, if needs_quotes || rng.u8(..4) == 0 { "\"" } else { "" }),
    };
    (text, clean)
}

/// Each heap of a game with the moves 1 to `most`, and all its options.
fn options(rng: &mut Rng) -> (String, String) {
    let (pattern, most) = (pick(rng, &["@", "p@", "Café@", "(@, 0)"]), rng.usize(1..5));
    let name = |heap: usize| pattern.replace('@', &heap.to_string());
    let (mark, between) =
        pick(rng, &[(" ", " "), ("\t", "\t"), (",", ","), (": ", ", "), (" -> ", ", ")]);
    let line = |heap: usize| {
        name(heap) + mark + &joined((heap.saturating_sub(most)..heap).map(name), between)
    };
    let heaps = 0..rng.usize(3..12);
    let clean = heaps.clone().map(|heap| format!("{}={}", name(heap), heap % (most + 1)));
    (joined(heaps.map(line), "\n"), joined(clean, " "))
}

fn games(rng: &mut Rng) -> (String, String) {
    let game = |rng: &mut Rng| match rng.bool() {
        true => format!("0.{:o}7", rng.u8(..)),
        false => format!("sub:{},{}", rng.u8(1..9), rng.u8(20..)),
    };
    let games: Vec<String> = (0..rng.usize(1..9)).map(|_| game(rng)).collect();
    let clean: Vec<grundy::Game> = games.iter().map(|game| game.parse().unwrap()).collect();
    let text = if rng.u8(..4) == 0 { games.join("\n") } else { table(rng, vec![("game", games)]) };
    (text, format!("{clean:?}"))
}

fn saved(rng: &mut Rng, text: &str) -> Vec<u8> {
    let text = pick(rng, &TITLES).to_string() + text + pick(rng, &["", "\n", " \n\n"]);
    let text = text.replace('\n', pick(rng, &["\n", "\r\n", "\r"]));
    let marked = format!("\u{feff}{text}");
    match rng.u8(..6) {
        0 => marked.into_bytes(),
        1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => text.chars().map(|c| u8::try_from(c).expect("Latin-1")).collect(),
        _ => text.into_bytes(),
    }
}

fn holds_for(reader: &str, file: fn(&mut Rng) -> (String, String)) {
    let mut rng = Rng::with_seed(1);
    let mut refusals = 0;
    for _ in 0..TRIALS {
        let (text, clean) = file(&mut rng);
        let bytes = saved(&mut rng, &text);
        match exercise_reader(reader, &bytes) {
            Ok(result) => assert_eq!(result, clean, "{:?}", String::from_utf8_lossy(&bytes)),
            Err(error) => {
                assert!(error.to_string().starts_with("file, line "), "{error}");
                refusals += 1;
            }
        }
    }
    // Half of the titles could be a position and its options.
    let most = if reader == "adjacency" { 2 * TRIALS / 3 } else { TRIALS / 3 };
    assert!(refusals < most, "{refusals} of {TRIALS} files are refused");
}

#[test]
fn values_are_read_rightly_or_refused() {
    holds_for("values", values);
}

#[test]
fn moves_are_read_rightly_or_refused() {
    holds_for("moves", moves);
}

#[test]
fn graphs_are_read_rightly_or_refused() {
    holds_for("graph", graph);
}

#[test]
fn lists_of_options_are_read_rightly_or_refused() {
    holds_for("adjacency", options);
}

#[test]
fn games_are_read_rightly_or_refused() {
    holds_for("games", games);
}
