//! The order of a commit's writes and syncs, on which surviving a power loss rests.

use std::cell::RefCell;
use std::io;

use crate::generator::engine::tests::game;
use crate::generator::store::table::commit::{Commit, Disk, mend_slots};
use crate::generator::store::table::format::{Header, Slot};

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Write(u64, Vec<u8>),
    Sync,
}

/// A disk that only lists what is asked of it.
#[derive(Default)]
struct Log {
    steps: RefCell<Vec<Step>>,
    /// The index of the step that fails.
    fails_at: Option<usize>,
}

impl Log {
    fn note(&self, step: Step) -> io::Result<()> {
        let fails = self.fails_at == Some(self.steps.borrow().len());
        self.steps.borrow_mut().push(step);
        if fails { Err(io::Error::other("the disk failed")) } else { Ok(()) }
    }
}

impl Disk for Log {
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.note(Step::Write(offset, bytes.to_vec()))
    }

    fn sync(&self) -> io::Result<()> {
        self.note(Step::Sync)
    }
}

/// Checks that `work` takes these steps, and that it takes none after one that fails.
fn assert_steps(expected: &[Step], work: impl Fn(&Log) -> io::Result<()>) {
    let sound = Log::default();
    work(&sound).unwrap();
    assert_eq!(sound.steps.take(), expected);
    for index in 0..expected.len() {
        let failing = Log { fails_at: Some(index), ..Log::default() };
        assert!(work(&failing).is_err(), "the failure of step {index} is hidden");
        assert_eq!(failing.steps.take(), expected[..=index]);
    }
}

fn header() -> Header {
    Header::new(&game("kayles"), 1, 1 << 20)
}

fn slot(count: u64) -> Slot {
    Slot { count, period: None, partial_sum: 7 }
}

fn slot_writes(header: &Header, slot: Slot) -> [Step; 2] {
    header.slot_offsets().map(|offset| Step::Write(offset, slot.to_bytes(header)))
}

#[test]
fn each_slot_is_written_only_after_all_before_it_is_synced() {
    let header = header();
    // Five blocks are whole, and the last two of them are new.
    let commit = Commit { slot: slot(5 * header.block_heaps + 9), sums: vec![0xa, 0xb] };
    let sums = Step::Write(header.sums_offset + 3 * 4, vec![0xa, 0, 0, 0, 0xb, 0, 0, 0]);
    let [first, second] = slot_writes(&header, commit.slot);
    assert_steps(&[sums, Step::Sync, first, Step::Sync, second], |disk| {
        commit.apply(disk, &header)
    });
}

#[test]
fn only_a_torn_or_stale_slot_is_mended_and_between_two_syncs() {
    let header = header();
    let latest = slot(100);
    assert_steps(&[], |disk| mend_slots(disk, &header, [Some(latest); 2], latest));
    for (index, write) in slot_writes(&header, latest).into_iter().enumerate() {
        for torn_or_stale in [None, Some(slot(99))] {
            let mut slots = [Some(latest); 2];
            slots[index] = torn_or_stale;
            assert_steps(&[Step::Sync, write.clone(), Step::Sync], |disk| {
                mend_slots(disk, &header, slots, latest)
            });
        }
    }
}

#[test]
fn a_file_is_written_at_the_offset() {
    let file = tempfile::NamedTempFile::new().unwrap();
    Disk::write_at(file.as_file(), 2, b"ab").unwrap();
    Disk::sync(file.as_file()).unwrap();
    assert_eq!(std::fs::read(file.path()).unwrap(), b"\0\0ab");
}

/// A sync that works leaves no trace. Linux refuses to sync a pipe, which shows that it was asked.
#[cfg(target_os = "linux")]
#[test]
fn a_sync_reaches_the_system() {
    let (_reader, writer) = io::pipe().unwrap();
    let pipe = std::fs::File::from(std::os::fd::OwnedFd::from(writer));
    assert_eq!(Disk::sync(&pipe).unwrap_err().kind(), io::ErrorKind::InvalidInput);
}
