//! What the fuzzers and the tests of the readers call.

use std::path::Path;

use crate::base::budget::Budget;
use crate::files::games::{Keep, parse_games};
use crate::files::moves::read_moves;
use crate::files::text::Input;
use crate::files::values::SequenceFile;
use crate::game::Game;
use crate::game::notation::parse_stored;
use crate::generator::engine::{Quantity, Setup};
use crate::generator::options::Options;
use crate::generator::sequence::{Job, Read, Sequence};
use crate::generator::store::table::Table;
use crate::generator::vector::Platform;
use crate::tools::sweep::{RowFile, Sweep};
use crate::{Error, Graph, Reading, Tallying, Verification};

/// The game that `text` means, if any. Checks that its canonical notation, typed or stored, means
/// the same.
pub fn exercise_notation(text: &str) -> Option<Game> {
    let game: Game = without_file(text)?.parse().ok()?;
    check_round_trip(&game);
    Some(game)
}

/// The first, middle and last game of a family or a template, if it is one. Each is checked
/// likewise.
pub fn exercise_family(text: &str, loops: &[String]) -> Option<[Game; 3]> {
    let options = Options::new().threads(1).memory(64 << 20);
    let families =
        Sweep::builder(&[without_file(text)?]).loops(loops).build(&options).ok()?.families;
    let indices = [0, families.len() / 2, families.len() - 1];
    let games =
        indices.map(|index| families.game(index).expect("each member of a family is a game"));
    games.iter().for_each(check_round_trip);
    Some(games)
}

fn without_file(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.contains(['@', '＠']))
}

fn check_round_trip(game: &Game) {
    let canonical = game.to_string();
    let again: Game = canonical.parse().expect("canonical notation parses");
    assert_eq!((&again, again.to_string()), (game, canonical.clone()));
    assert_eq!(
        parse_stored(canonical.as_bytes()).as_ref(),
        Some(game).filter(|game| game.dimensions() == 1)
    );
}

/// The kinds of file that [`exercise_reader`] reads.
pub const READERS: [&str; 6] = ["moves", "values", "graph", "adjacency", "games", "shard"];

/// What one of the [`READERS`] makes of `bytes`, or its error.
pub fn exercise_reader(reader: &str, bytes: &[u8]) -> Result<String, Error> {
    let source = || Box::new(std::io::Cursor::new(bytes.to_vec()));
    let budget = Budget::new(1, 64 << 20);
    let input = || Input::new("file".into(), source(), &budget);
    let reading = Reading { adjacency: reader == "adjacency", ..Reading::default() };
    Ok(match reader {
        "moves" => format!("sub:{}", read_moves(input()?)?),
        "values" => {
            let file = SequenceFile::parse("file".into(), source(), &reading, &budget)?;
            format!(
                "{}: {:?}",
                file.heaps().start,
                file.slice(file.heaps()).iter().collect::<Vec<_>>()
            )
        }
        "games" => format!("{:?}", parse_games(input()?, Keep::All)?),
        "shard" => format!("{:?}", RowFile::of("file".into(), source()).read(usize::MAX)?),
        _ => {
            let graph = Graph::parse(input()?, &reading)?;
            graph
                .values()
                .map(|(name, value)| format!("{name}={value}"))
                .collect::<Vec<_>>()
                .join(" ")
        }
    })
}

fn small_setup() -> Setup {
    let mut setup = Setup::new(Platform::fastest(), Budget::new(1, 64 << 20));
    setup.tuning.least_held = 1 << 10;
    setup
}

/// The values in the table at `path`, if it can be read.
pub fn exercise_table(path: &Path) -> Option<Vec<u64>> {
    Verification::of(path, 2, &Options::default()).ok()?;
    let mut sequence = Sequence::from_table(Table::open(path).ok()?, &small_setup());
    let stored = sequence.stored();
    let mut all = Vec::new();
    sequence
        .each(0..stored, &mut |_, values| {
            all.extend(values.iter());
            Ok(())
        })
        .ok()?;
    Some(all)
}

/// The histogram of `game` up to `last_heap`, going on from the checkpoint at `path`, if that is
/// accepted.
pub fn exercise_checkpoint(path: &Path, game: &str, last_heap: u64) -> Option<Vec<u64>> {
    let mut sequence = Sequence::with_setup(&game.parse().ok()?, Quantity::Values, &small_setup());
    Tallying::new()
        .job(Job::new().checkpoint(path.to_path_buf()))
        .run(&mut sequence, ..=last_heap)
        .ok()?
        .histogram
}

/// Gives a checkpoint the checksum of its bytes, so that changes reach the checks behind it.
pub fn reseal_checkpoint(bytes: &mut [u8]) {
    if let Some((body, sum)) = bytes.split_last_chunk_mut() {
        *sum = u64::from(crc32fast::hash(body)).to_le_bytes();
    }
}

/// Likewise for a table's header, and for slots in their usual place.
pub fn reseal_table(bytes: &mut [u8]) -> Option<()> {
    let header_len = 64usize
        .checked_add(u64::from_le_bytes(*bytes.get(56..)?.first_chunk()?).try_into().ok()?)?;
    let mut seal = |start: usize, len: usize, seed: u32| {
        let mut hasher = crc32fast::Hasher::new_with_initial(seed);
        hasher.update(bytes.get(start..start + len)?);
        let sum = hasher.finalize();
        *bytes.get_mut(start + len..)?.first_chunk_mut()? = sum.to_le_bytes();
        Some(sum)
    };
    let seed = seal(0, header_len, 0)?;
    seal(4096, 44, seed).and(seal(8192, 44, seed)).map(drop)
}
