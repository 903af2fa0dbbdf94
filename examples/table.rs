//! The main job: writes a table of 0.156, opens it again, and proves its period from the file.

use std::path::Path;

use grundy::{Chunks, Error, Game, Options, Period, Sequence, Verification};

const LAST_HEAP: u64 = 100_000;

/// The period of `game`, and the largest value in its table.
fn study(game: &Game, path: &Path) -> Result<(Option<Period>, u8), Error> {
    let options = Options::new().memory(256 << 20);
    // A table that is there already is extended, or mended.
    options.sequence(game).write_table(path, LAST_HEAP)?;

    let mut table = Sequence::open(path, &options)?;
    let mut largest = 0;
    let mut chunks = Chunks::<u8>::of(&mut table, ..)?;
    while let Some(chunk) = chunks.read()? {
        largest = chunk.values.iter().copied().fold(largest, u8::max);
    }

    // The file states the period that its writer proved. Verifying proves it again.
    let stated = table.period(LAST_HEAP)?;
    let is_confirmed = Verification::of(path, 10, &options)?.period_confirmed;
    Ok((stated.filter(|_| is_confirmed), largest))
}

fn main() -> Result<(), Error> {
    let game = "0.156".parse()?;
    let (period, largest) = study(&game, Path::new("0.156.grundy"))?;
    println!("The largest value of {game} up to heap {LAST_HEAP} is {largest}.");
    if let Some(period) = period {
        println!("It has {period}.");
    }
    Ok(())
}

#[test]
fn the_period_is_the_published_one() {
    let folder = tempfile::tempdir().unwrap();
    let (period, largest) = study(&"0.156".parse().unwrap(), &folder.path().join("t")).unwrap();
    assert_eq!(
        (period.map(|found| (found.preperiod, found.period)), largest),
        (Some((3479, 349)), 23)
    );
}
