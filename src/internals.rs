//! For this crate's benchmarks and fuzzers. Nothing here is promised to stay.

use std::hint::black_box;
use std::path::Path;

use crate::base::budget::Budget;
use crate::files::games::parse_games;
use crate::files::moves::parse_moves;
use crate::files::text::Input;
use crate::files::values::SequenceFile;
use crate::game::Game;
use crate::game::notation::parse_stored;
use crate::generator::engine::splitting::kernel::{self, LANES, ProbeGroup};
use crate::generator::engine::taps::{self, GROUP, NearTaps, Plane, Tap, Taps};
use crate::generator::engine::{Mex, Quantity, Setup};
use crate::generator::options::Options;
use crate::generator::sequence::{Job, Read, Sequence};
use crate::generator::store::table::Table;
use crate::generator::vector::Platform;
use crate::tools::sweep::{Families, FamilyOptions, RowFile};
use crate::{Error, Graph, Reading, Stats, Verification};

/// The heaps or splits that one call of a kernel's workload covers.
pub const WORKLOAD: usize = 4 * LANES;

/// The instruction sets that this CPU runs.
pub fn platforms() -> Vec<&'static str> {
    Platform::all().into_iter().map(Platform::name).collect()
}

fn platform(name: &str) -> Platform {
    Platform::named(name).unwrap_or_else(Platform::portable)
}

/// A game's values on one thread, with the given instruction set.
pub fn sequence(game: &Game, platform_name: &str) -> Sequence {
    Sequence::with_setup(
        game,
        Quantity::Values,
        &Setup::new(platform(platform_name), Budget::new(1, 1 << 30)),
    )
}

/// `taps` taps on `16 * pairs` values. With `near`, they are the ones that the sequential step
/// handles.
pub fn tap_workload(
    platform_name: &str,
    taps: usize,
    pairs: usize,
    near: bool,
    mut values: Vec<u8>,
) -> impl FnMut() + use<> {
    let platform = platform(platform_name);
    let tap = |index: usize| Tap {
        offset: if near { 2 * index + 1 } else { WORKLOAD + 7 * index },
        xor: (index % 16) as u8,
    };
    let list: Vec<Tap> = (0..taps).map(tap).collect();
    let far = Taps::new(list.clone(), pairs);
    let none = Taps::new(Vec::new(), pairs);
    let chained = near.then(|| NearTaps::new(list, pairs, 0.0));
    let mut planes = vec![Plane::EMPTY; WORKLOAD / GROUP * 2 * pairs];
    move || match &chained {
        Some(near) => taps::chain(
            platform,
            near,
            &none,
            &[],
            &mut values[..GROUP + WORKLOAD],
            GROUP,
            &|_, _| 0,
        ),
        None => taps::gather(platform, &far, &values, values.len(), black_box(&mut planes)),
    }
}

/// 64 probes that need no shift.
pub fn probe_workload(platform_name: &str) -> impl FnMut() + use<> {
    let platform = platform(platform_name);
    let planes = vec![0; WORKLOAD];
    let group = ProbeGroup { shifts: 1, starts: (0..64).map(|index| 8 + 67 * index).collect() };
    let mut open = vec![u64::MAX; WORKLOAD / 64];
    let mut hits = Vec::new();
    move || kernel::clear_hits(platform, black_box(&mut open), &planes, &group, &mut hits)
}

/// 256 taps on one page of values.
pub fn page_workload(platform_name: &str) -> impl FnMut() + use<> {
    let platform = platform(platform_name);
    let arrays = vec![0; 2 * WORKLOAD];
    let taps = taps::PageTaps::new((0..256).map(|index| (7 * index, index as u8 % 16)));
    let mut planes = [[0; WORKLOAD]; 2];
    move || {
        taps::mark_page(
            platform,
            &taps,
            &arrays,
            black_box(planes.each_mut().map(|plane| &mut plane[..])),
        )
    }
}

/// Splits of 10-bit values in a tile, with one layer of targets that none is worth.
pub fn split_workload(platform_name: &str, values: Vec<u16>) -> impl FnMut() + use<> {
    const TILED: usize = 16 * kernel::CHUNK;
    let platform = platform(platform_name);
    let mut marks = vec![kernel::MISSING; 1024];
    let mut tile = kernel::Tile::default();
    let lags = WORKLOAD / TILED;
    let large = values[TILED..].chunks(kernel::CHUNK + lags);
    tile.fill(platform, &mut values[..TILED].chunks(kernel::CHUNK).zip(large), 1024);
    let total = |lag| kernel::Screened { lag, layers: &[kernel::Layer::EMPTY], first_mark: 0 };
    let totals: Vec<_> = (0..lags).map(total).collect();
    move || _ = black_box(tile.screen(platform, &totals, &mut marks))
}

pub fn mex(values: &[u64]) -> u64 {
    let mut set = Mex::default();
    values.iter().for_each(|&value| set.insert(value));
    set.take()
}

/// The game that `text` means, if any. Checks that its canonical notation, typed or stored, means
/// the same.
pub fn exercise_notation(text: &str) -> Option<Game> {
    let game: Game = without_file(text)?.parse().ok()?;
    check_round_trip(&game);
    Some(game)
}

/// The first, middle and last game of a family or a template, if it is one. Each is checked
/// likewise.
pub fn exercise_family(text: &str, options: &FamilyOptions) -> Option<[Game; 3]> {
    let families = Families::new(&[without_file(text)?], options).ok()?;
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
    let input = Input::new("file".into(), source());
    let budget = Budget::new(1, 64 << 20);
    let reading = Reading { adjacency: reader == "adjacency", ..Reading::default() };
    Ok(match reader {
        "moves" => format!("sub:{}", parse_moves(input)?),
        "values" => {
            let file = SequenceFile::parse("file".into(), source(), &reading, &budget)?;
            format!(
                "{}: {:?}",
                file.heaps().start,
                file.slice(file.heaps()).iter().collect::<Vec<_>>()
            )
        }
        "games" => format!("{:?}", parse_games(input, false)?),
        "shard" => format!("{:?}", RowFile::of(input).read(usize::MAX)?),
        _ => {
            let graph = Graph::parse(input, &reading, &budget)?;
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
    Stats::of(&mut sequence, &Job { checkpoint: Some(path.into()), ..Job::up_to(last_heap) })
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
