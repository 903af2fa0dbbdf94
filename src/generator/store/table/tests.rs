//! The native table under power loss, damage and a second writer.

mod commit;

use std::cell::RefCell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::appender::Appender;
use super::commit::{Disk, mend_slots};
use super::format::{Header, PAGE, Slot};
use super::*;
use crate::base::budget::Budget;
use crate::base::values::Slice;
use crate::generator::engine::tests::game;
use crate::internals::{exercise_table, reseal_table};
use crate::{Error, Options, Sequence, Verification};

fn write(notation: &str, path: &Path, last_heap: u64) -> Result<(), Error> {
    Sequence::new(&game(notation)).write_table(path, last_heap)
}

fn writer(notation: &str, path: &Path, heaps: u64, force: bool) -> Writer {
    let claim = Claim::new(path, &game(notation), force, &budget()).unwrap();
    Writer::new(claim, heaps, &budget()).unwrap().0
}

fn budget() -> Budget {
    Budget::new(1, 1 << 30)
}

fn values(notation: &str, last_heap: u64) -> Vec<u64> {
    Sequence::new(&game(notation)).values(0..=last_heap).unwrap()
}

/// A real file that keeps, after every step, what is surely on disk and what merely may be.
struct Watched {
    file: File,
    path: PathBuf,
    synced: RefCell<Vec<u8>>,
    moments: RefCell<Vec<[Vec<u8>; 2]>>,
}

impl Watched {
    fn note_moment(&self) {
        self.moments
            .borrow_mut()
            .push([self.synced.borrow().clone(), fs::read(&self.path).unwrap()]);
    }
}

impl Disk for Watched {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> std::io::Result<()> {
        self.file.write_at(offset, bytes).map(|()| self.note_moment())
    }

    fn sync(&self) -> std::io::Result<()> {
        self.synced.replace(fs::read(&self.path)?);
        self.note_moment();
        Ok(())
    }
}

/// What a power loss may leave: each unsynced page written or not, and a slot's page perhaps
/// garbage.
fn after_power_loss([synced, cached]: &[Vec<u8>; 2], header: &Header, rng: &mut Rng) -> Vec<u8> {
    let mut image = synced.clone();
    image.resize(if rng.bool() { cached.len() } else { synced.len() }, 0);
    let odds = [0, 50, 95, 100][rng.usize(..4)];
    for (offset, (page, new)) in (0..)
        .step_by(PAGE as usize)
        .zip(image.chunks_mut(PAGE as usize).zip(cached.chunks(PAGE as usize)))
    {
        let is_slot = header.slot_offsets().contains(&offset);
        match if is_slot { rng.u8(..3) } else { u8::from(rng.u8(..100) < odds) } {
            _ if page == new => {}
            0 => {}
            1 => page.copy_from_slice(&new[..page.len()]),
            _ => rng.fill(page),
        }
    }
    image
}

#[test]
fn a_power_loss_at_any_step_leaves_a_whole_prefix() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let (path, crashed) = (folder.path().join("t.grundy"), folder.path().join("crashed.grundy"));
    let expected = values("0.167", 200_000);
    write("0.167", &path, 999).unwrap();
    let (table, open) = (Table::open(&path).unwrap(), || {
        File::options().read(true).write(true).open(&path).unwrap()
    });
    let header = table.header().clone();
    // The run before this one lost power while it wrote the second slot.
    open().write_at(header.slot_offsets()[1], b"torn").unwrap();
    let disk = Watched {
        file: open(),
        path: path.clone(),
        synced: RefCell::new(fs::read(&path).unwrap()),
        moments: RefCell::default(),
    };
    mend_slots(&disk, &header, Slot::read_both(&disk.file, &header).unwrap(), table.slot())
        .unwrap();

    let (mut appender, mut durable) =
        (Appender::resume(open(), header.clone(), table.slot()), 1000);
    for count in [1500, 65_536, 65_537, 200_001] {
        appender.append(Slice::U64(&expected[durable..count]), 200_001).unwrap();
        appender.next_commit().unwrap().unwrap().apply(&disk, &header).unwrap();
        for moment in disk.moments.take() {
            for _ in 0..25 {
                fs::write(&crashed, after_power_loss(&moment, &header, &mut rng)).unwrap();
                let survived = exercise_table(&crashed).expect("the table opens and is whole");
                assert!(
                    [durable, count].contains(&survived.len()) && expected.starts_with(&survived)
                );
            }
        }
        durable = count;
    }
}

#[test]
fn tables_grow_widen_and_never_shrink() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    for (last_heap, stored, width) in [
        (0, 0, 1),
        (255, 255, 1),
        (256, 256, 2),
        (9, 256, 2),
        (65_535, 65_535, 2),
        (65_536, 65_536, 4),
    ] {
        write("nim", &path, last_heap).unwrap();
        assert_eq!(exercise_table(&path).unwrap(), (0..=stored).collect::<Vec<_>>());
        let header = Table::open(&path).unwrap().header().clone();
        assert_eq!(
            (header.width, fs::metadata(&path).unwrap().len()),
            (width, header.offset_of(stored + 1))
        );
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "no partial file is left");
}

#[test]
fn outgrowing_the_checksum_room_keeps_old_readers_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    write("kayles", &path, 100_000).unwrap();
    let mut old = Table::open(&path).unwrap();
    let beyond = old.header().capacity() + 5;
    write("kayles", &path, beyond).unwrap();
    assert!(old.first(100_001, &budget()).unwrap().iter().eq(values("kayles", 100_000)));
    let mut new = Table::open(&path).unwrap();
    assert_eq!(new.damage(&budget()).unwrap(), []);
    assert_eq!(
        new.read(beyond..beyond + 1).unwrap().get(0),
        Sequence::new(&game("kayles")).value(beyond).unwrap()
    );
    assert_eq!(new.period().map(|found| found.period), Some(12));
}

#[test]
fn a_second_writer_is_refused_even_after_widening() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    let mut writer = writer("nim", &path, 1000, false);
    assert!(matches!(write("nim", &path, 5), Err(Error::Refused(_))));
    writer.append(Slice::U64(&(1..300).collect::<Vec<_>>()), None, &budget()).unwrap();
    assert!(matches!(write("nim", &path, 5), Err(Error::Refused(_))));
    assert_eq!((writer.width(), exercise_table(&path)), (2, Some(vec![0])));
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let used = [0..72, 4096..4144, 8192..8240, 12_288..12_296, 0..bytes.len()];
    let region = used[rng.usize(..5)].clone();
    let at = rng.usize(region);
    match rng.u8(..8) {
        0 => bytes.truncate(at),
        1 => bytes[at / 8 * 8..].iter_mut().take(8).for_each(|byte| *byte = 0xff),
        2 => bytes[4096..8240].fill(0),
        _ => bytes[at] ^= 1 << rng.u8(..8),
    }
}

#[test]
fn damage_is_reported_and_repaired() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(2));
    let path = folder.path().join("t.grundy");
    write("0.356", &path, 140_000).unwrap();
    let (good, expected) = (fs::read(&path).unwrap(), values("0.356", 140_000));
    for round in 0..400 {
        let mut bytes = good.clone();
        mutate(&mut bytes, &mut rng);
        fs::write(&path, &bytes).unwrap();
        assert!(exercise_table(&path).is_none_or(|read| read == expected), "round {round}");
        if bytes.starts_with(&good[..73]) && round % 4 == 0 {
            write("0.356", &path, 140_000).unwrap();
            assert_eq!(exercise_table(&path).as_ref(), Some(&expected), "round {round}");
        } else if !bytes.starts_with(&good[..73]) {
            assert!(
                write("0.356", &path, 140_000).is_err() && fs::read(&path).unwrap() == bytes,
                "round {round}"
            );
        }
        // With checksums that fit, an absurd header is still no reason to panic.
        reseal_table(&mut bytes);
        fs::write(&path, &bytes).unwrap();
        exercise_table(&path);
    }
}

#[test]
fn a_repair_that_stops_loses_no_good_heap() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    write("0.167", &path, 400_000).unwrap();
    let good = fs::read(&path).unwrap();
    let header = Table::open(&path).unwrap().header().clone();
    let mut damaged = good[..header.offset_of(390_000) as usize].to_vec();
    damaged[header.offset_of(70_000) as usize] ^= 1;
    damaged[header.sums_offset as usize + 4 * 3] ^= 1;
    let damage = || Table::open(&path).unwrap().damage(&budget()).unwrap();
    let all_damage = [65_536..131_072, 196_608..262_144, 327_680..400_001];
    let expected = values("0.167", 400_000);
    for mended in 0..3 {
        fs::write(&path, &damaged).unwrap();
        let mut claim = Claim::new(&path, &game("0.167"), false, &budget()).unwrap();
        for _ in 0..mended {
            let block = claim.next_damaged_block().unwrap();
            claim
                .mend_block(Slice::U64(&expected[block.start as usize..block.end as usize]))
                .unwrap();
        }
        drop(claim);
        assert_eq!(damage(), all_damage[mended..]);
        write("0.167", &path, 100).unwrap();
        assert!(fs::read(&path).unwrap() == good);
    }
}

#[test]
fn a_repair_leaves_good_blocks_as_they_are() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    // Only a block that is computed again would lose this false value.
    let mut marked = values("0.167", 200_000);
    marked[150_000] ^= 1;
    let mut writer = writer("0.167", &path, 200_001, false);
    writer.append(Slice::U64(&marked[1..]), None, &budget()).unwrap();
    writer.finish(None).unwrap();
    let offset = writer.values_offset();
    drop(writer);
    File::options().write(true).open(&path).unwrap().write_at(offset + 70_000, b"\xff").unwrap();
    write("0.167", &path, 100).unwrap();
    assert!(exercise_table(&path) == Some(marked));
}

#[test]
fn a_later_version_is_told_from_a_damaged_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    write("kayles", &path, 9).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    bytes[8] = 2;
    fs::write(&path, &bytes).unwrap();
    assert!(matches!(Table::open(&path), Err(Error::Damaged { .. })));
    reseal_table(&mut bytes);
    fs::write(&path, &bytes).unwrap();
    assert!(matches!(Table::open(&path), Err(Error::Refused(why)) if why.contains("version 2")));
}

#[test]
fn a_table_that_changes_under_its_reader_gives_no_other_value() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    write("0.07", &path, 200_000).unwrap();
    let other_game = fs::read(&path).unwrap();
    let expected = values("0.77", 200_000);
    for content in [&other_game[..], &other_game[..100_000], &[]] {
        for has_read in [false, true] {
            fs::remove_file(&path).unwrap();
            write("0.77", &path, 200_000).unwrap();
            let mut table = Table::open(&path).unwrap();
            if has_read {
                table.read(0..9).unwrap();
            }
            fs::write(&path, content).unwrap();
            assert_eq!(table.value(5).ok(), has_read.then_some(expected[5]));
            assert!(table.value(70_000).is_err() && table.read(140_000..200_001).is_err());
            assert!(table.first(200_001, &budget()).is_err() && table.damage(&budget()).is_err());
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "no other program can write to the file there")]
fn a_table_that_changes_under_its_writer_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    for content in [vec![], vec![7; 1 << 20]] {
        let mut writer = writer("nim", &path, 100, true);
        writer.append(Slice::U8(&[1, 2]), None, &budget()).unwrap();
        fs::write(&path, &content).unwrap();
        assert!(
            writer.append(Slice::U8(&[3]), None, &budget()).is_err()
                && writer.finish(None).is_err()
        );
        assert!(fs::read(&path).unwrap() == content);
    }
}

#[cfg(unix)]
#[test]
fn a_table_that_is_deleted_under_its_writer_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    let mut writer = writer("nim", &path, 100, false);
    fs::remove_file(&path).unwrap();
    assert!(writer.finish(None).is_err());
}

#[test]
fn a_table_larger_than_memory_is_read_in_any_order() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    write("nim", &path, 600_000).unwrap();
    let mut table = Table::open(&path).unwrap();
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let first = rng.u64(..=600_000);
        assert_eq!(table.value(first).unwrap(), first);
        let read = table.read(first..first + 1 + rng.u64(..2) * rng.u64(..200_000)).unwrap();
        assert_eq!([read.get(0), read.max()], [first, first + read.len() as u64 - 1]);
    }
    let verdict =
        Verification::of(&path, 2, &Options { memory: Some(1 << 20), ..Options::default() })
            .unwrap();
    assert!(verdict.ok && verdict.recomputed == 2);
}

#[test]
fn a_stored_value_goes_before_the_stated_period() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    let mut writer = writer("kayles", &path, 6, false);
    writer.append(Slice::U8(&[1, 2, 3, 1, 4]), None, &budget()).unwrap();
    writer.finish(crate::Period::from_words([1, 0, 1, 0])).unwrap();
    let mut referee =
        crate::Referee::new([Sequence::open(&path, &Options::new()).unwrap()]).unwrap();
    let [stored, beyond] = [5, 6].map(|heap| referee.solve(&[(0, heap)], 0).unwrap());
    assert_eq!(
        (stored.value(), stored.period_from.len(), beyond.period_from.len()),
        (Some(4), 0, 1)
    );
}

#[test]
fn verify_finds_a_wrong_value_under_a_right_checksum() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.grundy");
    let mut writer = writer("kayles", &path, 6, false);
    writer.append(Slice::U8(&[1, 2, 3, 1, 5]), None, &budget()).unwrap();
    writer.finish(None).unwrap();
    let verdict = Verification::of(&path, 1, &Options::default()).unwrap();
    assert_eq!((verdict.damaged.first(), verdict.recomputed), (Some(&[5, 5]), 1));
}
