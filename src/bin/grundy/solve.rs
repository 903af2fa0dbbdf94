//! `grundy solve`

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use super::output::{NOT_PROVED_AGAIN, note, with_stdout, write_json};
use grundy::frontend::{parse_count, parse_heap};
use grundy::{Error, Game, Move, Options, Position, Reading, Referee, Solution, Subject};

use super::Answer;
use super::context::Context;
use super::failure::{Failure, Result, usage};
use super::limits::read_within;
use super::solution::explanation;
use super::units::parse_time;

const UNPROVED: &str = "NOT PROVED: a heap is out of reach, so this rests on a pattern that was \
                        only observed, and may break.";

/// Say who wins a sum of heaps, and how
#[derive(clap::Args)]
#[command(
    override_usage = "grundy solve [OPTIONS] GAME HEAP... [+ GAME HEAP...]...",
    after_help = "\
Examples:
  grundy solve nim 3 4 5
  grundy solve kayles 12 7 + nim 5
  grundy solve kayles 10^18 --moves 3
  grundy solve kayles 5 5 --misere
  grundy solve 'rule: n/k for k in 2..6' 10^18
  grundy solve rule:@wythoff.txt 3,5 10,12  positions with coordinates
  grundy solve sub:2,5 - < positions.txt    one position a line"
)]
pub struct Solve {
    /// A game and its heaps, or - to read positions; a + starts another game
    #[arg(value_name = "GAME HEAP", required = true)]
    words: Vec<String>,
    /// The last move loses
    #[arg(long)]
    misere: bool,
    /// Answer a heap that is out of reach from a pattern that is only observed, without proof
    #[arg(long)]
    guess: bool,
    /// List this many winning moves [default: 10, or 0 for -]
    #[arg(long, value_name = "K", value_parser = parse_count)]
    moves: Option<u64>,
    /// Work on a position for this long at most [default: 1m]
    #[arg(long, value_name = "T", value_parser = parse_time)]
    time: Option<Duration>,
}

/// A sum as it was typed.
#[derive(Default)]
struct Terms<'a> {
    /// The distinct games.
    games: Vec<&'a str>,
    /// The values of each.
    subjects: Vec<Subject>,
    /// The place of each position's game, and the position. There are none for `-`.
    positions: Vec<(usize, Position)>,
}

impl<'a> Terms<'a> {
    fn parse(words: &'a [String], options: &Options) -> Result<Self> {
        if words.iter().all(|word| word.bytes().all(|byte| byte.is_ascii_digit()))
            && words.len() > 1
        {
            usage!("name a game before the heaps, as in: grundy solve nim 3 5 7");
        }
        let mut terms = Self::default();
        match words {
            [game, dash] if dash == "-" => terms.open(game, options).map(drop)?,
            _ => words
                .split(|word| word == "+" || word == "＋")
                .try_for_each(|term| terms.add(term, options))?,
        }
        Ok(terms)
    }

    /// The place of a game, which is read if it is new.
    fn open(&mut self, text: &'a str, options: &Options) -> Result<usize> {
        if let Some(place) = self.games.iter().position(|&known| known == text) {
            return Ok(place);
        }
        self.subjects.push(Subject::open(text, &Reading::default(), options)?);
        self.games.push(text);
        Ok(self.games.len() - 1)
    }

    /// Adds what stands between two plus signs: a game and its positions, or more positions of the
    /// game before.
    fn add(&mut self, term: &'a [String], options: &Options) -> Result<()> {
        let Some((first, rest)) = term.split_first() else {
            usage!("a + stands between heaps, as in: kayles 12 + nim 5")
        };
        if let Some(&(game, _)) = self.positions.last()
            && (self.are_tuples(game, term) || is_heap(first, rest)?)
        {
            return self.add_positions(game, term);
        }
        if rest.is_empty() {
            // A misspelt game is the likelier mistake.
            Subject::open(first, &Reading::default(), &Default::default())?;
            usage!("{first} has no heaps; write them after it, as in: {first} 3 4 5");
        }
        let game = self.open(first, options)?;
        self.add_positions(game, rest)
    }

    fn dimensions(&self, game: usize) -> usize {
        self.subjects[game].game().map_or(1, Game::dimensions)
    }

    /// Whether `words` are tuples for a game that takes them. A set such as 1,3 would have heaps
    /// after it.
    fn are_tuples(&self, game: usize, words: &[String]) -> bool {
        let is_tuple = |word: &String| {
            word.parse::<Position>().is_ok_and(|position| position.heap().is_none())
        };
        self.dimensions(game) > 1 && words.iter().all(is_tuple)
    }

    fn add_positions(&mut self, game: usize, words: &[String]) -> Result<()> {
        for word in words {
            let position = match word.as_str() {
                "-" => usage!("- stands for all the heaps of one game, as in: grundy solve nim -"),
                tuple if self.dimensions(game) > 1 => tuple.parse()?,
                size if size.contains([',', '，', '、']) => usage!(
                    "'{size}' could be one heap or several; separate heaps with spaces, and write \
                     large ones like 1_000"
                ),
                name if name.starts_with(char::is_alphabetic) && name.parse::<Game>().is_ok() => {
                    usage!("a + stands before each further game, as in: kayles 12 + nim 5")
                }
                size => parse_heap(size)?.into(),
            };
            self.positions.push((game, position));
        }
        Ok(())
    }
}

/// Whether the `first` word after a plus sign is a heap, and not a game.
fn is_heap(first: &str, rest: &[String]) -> Result<bool> {
    // A file of moves is no number, and is not read twice.
    if parse_heap(first).is_err() || is_spelt_as_code(first) {
        return Ok(false);
    }
    let is_game = first.parse::<Game>().is_ok();
    // With heaps after it, 4.0 is a code. 4.5e6 could as well be a heap.
    if is_game && !first.contains(',') && (rest.is_empty() || first.contains(['e', 'E'])) {
        usage!(
            "after a +, {first} could be a heap or a game; write a heap without a dot, or put \
             that game first"
        );
    }
    Ok(!is_game)
}

/// Whether a word with the hexadecimal digit E is written as codes are, and as numbers are not:
/// 0.E4 or 0.3E3.
fn is_spelt_as_code(word: &str) -> bool {
    let lacks_fraction = word.contains(".E") || word.contains(".e");
    let is_below_one = word.starts_with("0.") || word.starts_with('.');
    (lacks_fraction || is_below_one && word.contains('E')) && word.parse::<Game>().is_ok()
}

impl Solve {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let (read, time_left) =
            read_within(self.time, || Terms::parse(&self.words, &context.options));
        let Terms { subjects, positions, .. } = read?;
        let games: Vec<Game> = subjects.iter().filter_map(Subject::game).cloned().collect();
        let referee = Referee::new(subjects)?.misere(self.misere).guess(self.guess);
        if positions.is_empty() {
            return self.answer_lines(context, &mut referee.time(self.time)).map(|()| Answer::Yes);
        }
        let mut referee = referee.time(time_left);
        let most_moves = self.moves.unwrap_or(10) as usize;
        let solution =
            context.watch("heaps", || referee.solve(&positions, most_moves)).map_err(|error| {
                match error {
                    Error::Limit(_) if !self.misere && games.iter().all(|game| !is_rule(game)) => {
                        Failure::hinted(
                            error,
                            "raise --time or --memory, or give a table made with `grundy table`",
                        )
                    }
                    other => other.into(),
                }
            })?;
        context.print(&solution, || self.explain(&games, &positions, solution.clone()))?;
        Ok(Answer::Yes)
    }

    fn answer_lines(&self, context: &Context, referee: &mut Referee) -> Result<()> {
        let as_json = context.json;
        let most_moves = self.moves.unwrap_or(if as_json { 10 } else { 0 });
        let mut has_named_file = false;
        referee.solve_lines("-".as_ref(), most_moves as usize, |solved| {
            let mut files = solved.iter().flat_map(|(_, solution)| &solution.period_from);
            if !has_named_file
                && !as_json
                && let Some(file) = files.next()
            {
                note(period_from(file));
                has_named_file = true;
            }
            with_stdout(|out| {
                solved.iter().try_for_each(|(_, solution)| match as_json {
                    true => write_json(out, solution),
                    false => writeln!(out, "{}", winner(solution)),
                })
            })
        })
    }

    fn explain(
        &self,
        games: &[Game],
        positions: &[(usize, Position)],
        mut solution: Solution<Position>,
    ) -> String {
        let names: Vec<String> = games.iter().map(Game::excerpt).collect();
        let label = |index: usize| match positions[index] {
            (game, size) if size.heap().is_some() => {
                format!("Heap {} ({size} of {})", index + 1, names[game])
            }
            (_, tuple) => format!("Position {}, {tuple},", index + 1),
        };
        let describe = |found: &Move<Position>| {
            let action = action(found, &games[positions[found.index].0]);
            format!("{}: {action}", label(found.index).trim_end_matches(','))
        };
        if self.moves == Some(0) {
            solution.more_moves = Some(false);
        }
        let mut lines = vec![explanation(&solution, label, describe)];
        lines.extend(solution.period_from.iter().map(|file| period_from(file)));
        lines.extend((!solution.proved).then(|| UNPROVED.into()));
        lines.join("\n")
    }
}

fn winner(solution: &Solution<Position>) -> &'static str {
    match (solution.first_player_wins, solution.proved) {
        (true, true) => "first",
        (false, true) => "second",
        (true, false) => "first (guessed)",
        (false, false) => "second (guessed)",
    }
}

fn period_from(file: &Path) -> String {
    format!("The period is the one that {} states. {NOT_PROVED_AGAIN}", file.display())
}

fn is_rule(game: &Game) -> bool {
    !game.coordinates().is_empty()
}

fn action(Move { from, to, .. }: &Move<Position>, game: &Game) -> String {
    let left: Vec<_> = to.iter().map(Position::to_string).collect();
    // A rule's parts may hold more tokens than its heap did.
    let Some(from) = from.heap().filter(|_| !is_rule(game)) else {
        return if left.is_empty() {
            "leave nothing".into()
        } else {
            format!("leave {}", left.join(" and "))
        };
    };
    let taken = from - to.iter().filter_map(Position::heap).sum::<u64>();
    match (taken, &left[..]) {
        (_, []) => "take it all".into(),
        (_, [rest]) => format!("take {taken}, leaving {rest}"),
        (0, _) => format!("split it into {}", left.join(" and ")),
        _ => format!("take {taken}, and split the rest into {}", left.join(" and ")),
    }
}
