//! `grundy solve`

use std::fmt::Write;
use std::time::Duration;

use serde_json::{Value, json};

use super::Answer;
use super::arguments::{Subject, parse_time};
use super::context::{Context, print, short_name};
use super::solution::{explanation, solution_json, winner};
use crate::error::{Error, Result, invalid};
use crate::input::Input;
use crate::number::{parse_count, parse_heap, to_ascii};
use crate::play::{Heap, Move, Referee, Solution};
use crate::rules::Game;
use crate::sequence::Oracle;

const UNPROVED: &str =
    "NOT PROVED: a heap is out of reach, so this rests on a pattern that was only observed, and may break.";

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
  grundy solve sub:2,5 - < positions.txt    one position a line"
)]
pub struct Solve {
    /// A game and its heaps, or - to read positions; a + starts another game
    #[arg(value_name = "GAME HEAP", required = true)]
    words: Vec<String>,
    /// The last move loses
    #[arg(long)]
    misere: bool,
    /// List this many winning moves [default: 10, or 0 for -]
    #[arg(long, value_name = "K", value_parser = parse_count)]
    moves: Option<u64>,
    /// Compute for this long at most to reach a heap that no period covers [default: 1m]
    #[arg(long, value_name = "T", value_parser = parse_time)]
    time: Option<Duration>,
}

/// Solves with as many of the moves asked for as memory holds, and fails if that is not all.
fn solve(referee: &mut Referee, heaps: &[Heap], moves: u64, context: &Context) -> Result<Solution> {
    const BYTES_A_MOVE: u64 = 2 << 10;
    let (allowed, needed) = (context.config.memory, moves.saturating_mul(BYTES_A_MOVE));
    match referee.solve(heaps, (needed.min(allowed) / BYTES_A_MOVE) as usize)? {
        Solution { more_moves: Some(true), .. } if needed > allowed => {
            Err(Error::Memory { purpose: format!("listing {moves} moves"), needed, allowed })
        }
        solution => Ok(solution),
    }
}

fn heap_size(word: &str) -> Result<u64> {
    if to_ascii(word).contains(',') {
        invalid!("'{word}' could be one heap or several; separate heaps with spaces, and write large ones like 1_000");
    }
    parse_heap(word)
}

impl Solve {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let (subjects, heaps) = self.terms()?;
        let config = Oracle::config(&context.config, subjects.len());
        let (bar, mut games, mut oracles) = (context.bar(None, "heaps"), Vec::new(), Vec::new());
        for subject in subjects {
            let mut sequence = subject.into_sequence(&config)?;
            sequence.report_to(std::sync::Arc::new(bar.reporter()));
            games.push(sequence.game().clone());
            oracles.push(Oracle::new(sequence, self.time.unwrap_or(Oracle::USUAL_TIME)));
        }
        let mut referee = Referee::new(oracles, self.misere, &context.config);
        if heaps.is_empty() {
            drop(bar);
            return self.answer_lines(context, &mut referee, &games).map(|()| Answer::Yes);
        }
        let solution = solve(&mut referee, &heaps, self.moves.unwrap_or(10), context)?;
        drop(bar);
        context.print(|| to_json(&games, &solution), || self.explain(&games, &heaps, &solution)).map(|()| Answer::Yes)
    }

    /// The distinct games, and the heaps. There are no heaps for `-`.
    fn terms(&self) -> Result<(Vec<Subject>, Vec<Heap>)> {
        if let [game, dash] = &self.words[..]
            && dash == "-"
        {
            return Ok((vec![Subject::of(game)?], Vec::new()));
        }
        let (mut names, mut subjects, mut heaps, mut game) = (Vec::new(), Vec::new(), Vec::new(), None);
        for term in self.words.split(|word| word == "+" || word == "＋") {
            let sizes = match term {
                [] => invalid!("a + stands between heaps, as in: kayles 12 + nim 5"),
                [first, ..] if game.is_some() && parse_heap(first).is_ok() && first.parse::<Game>().is_err() => term,
                // With heaps after it, 4.0 is a code. 4.5e6 could as well be a heap.
                [first, rest @ ..]
                    if game.is_some()
                        && !first.contains(',')
                        && parse_heap(first).is_ok()
                        && (rest.is_empty() || first.contains(['e', 'E'])) =>
                {
                    invalid!(
                        "after a +, {first} could be a heap or a game; write a heap without a dot, or put that game first"
                    )
                }
                [name, sizes @ ..] => {
                    if !names.contains(&name) {
                        names.push(name);
                        subjects.push(Subject::of(name)?);
                    }
                    if sizes.is_empty() {
                        invalid!("{name} has no heaps; write them after it, as in: {name} 3 4 5");
                    }
                    game = names.iter().position(|&known| known == name);
                    sizes
                }
            };
            for size in sizes {
                if size == "-" {
                    invalid!("- stands for all the heaps of one game, as in: grundy solve nim -");
                }
                heaps.push(Heap { game: game.unwrap_or(0), size: heap_size(size)? });
            }
        }
        Ok((subjects, heaps))
    }

    fn answer_lines(&self, context: &Context, referee: &mut Referee, games: &[Game]) -> Result<()> {
        let most_moves = self.moves.unwrap_or(if context.json { 10 } else { 0 });
        let mut has_warned = false;
        Input::stream("-".as_ref(), |input| {
            let mut answers = String::new();
            let answered = input.lines().try_for_each(|line| {
                let sizes = line.text.split_whitespace().map(|word| heap_size(word.trim_matches('"')));
                let heaps = sizes.map(|size| Ok(Heap { game: 0, size: size? })).collect::<Result<Vec<_>>>();
                let solution = heaps
                    .and_then(|heaps| solve(referee, &heaps, most_moves, context))
                    .map_err(|problem| input.error(line, problem))?;
                if !solution.proved && !std::mem::replace(&mut has_warned, true) {
                    super::note(input.error(line, UNPROVED));
                }
                let _ = if context.json {
                    writeln!(answers, "{}", to_json(games, &solution))
                } else {
                    writeln!(answers, "{}", winner(solution.first_player_wins))
                };
                Ok(())
            });
            answers.strip_suffix('\n').map_or(Ok(()), print).and(answered)
        })
    }

    fn explain(&self, games: &[Game], heaps: &[Heap], solution: &Solution) -> String {
        let label = |index: usize| {
            format!("Heap {} ({} of {})", index + 1, heaps[index].size, short_name(&games[heaps[index].game]))
        };
        let describe = |Move { index, from, to }: &Move| {
            let left: Vec<_> = to.iter().map(u64::to_string).collect();
            let taken = from - to.iter().sum::<u64>();
            let action = match (taken, &left[..]) {
                (_, []) => "take it all".into(),
                (_, [rest]) => format!("take {taken}, leaving {rest}"),
                (0, _) => format!("split it into {}", left.join(" and ")),
                _ => format!("take {taken}, and split the rest into {}", left.join(" and ")),
            };
            format!("{}: {action}", label(*index))
        };
        let labels = (0..heaps.len()).map(label).collect();
        let moves = solution.moves.iter().map(describe).collect();
        let Solution { first_player_wins, values, more_moves, .. } = solution;
        let more_moves = if self.moves == Some(0) { Some(false) } else { *more_moves };
        let text = explanation(*first_player_wins, labels, values.as_deref(), moves, more_moves);
        if solution.proved { text } else { format!("{text}\n{UNPROVED}") }
    }
}

fn to_json(games: &[Game], solution: &Solution) -> Value {
    let moves =
        solution.moves.iter().map(|Move { index, from, to }| json!({"index": index, "from": from, "to": to})).collect();
    let mut object = solution_json(
        solution.first_player_wins,
        solution.values.as_deref(),
        solution.proved,
        moves,
        solution.more_moves,
    );
    object["game"] = json!(games.first().filter(|&first| games.iter().all(|game| game == first)).map(Game::to_string));
    object
}
