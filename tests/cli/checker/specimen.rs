//! Files to give the checker: true ones, and forgeries whose checksums hold.

use std::ops::Range;
use std::process::Command;

use serde_json::Value;

use crate::{Desk, project_file};

pub const TABLE: &str = "table";

/// A table or a checkpoint, to be changed at will.
#[derive(Clone)]
pub struct Specimen(pub Vec<u8>);

/// The proof, the preperiod, the period and the saltus.
pub type Claim = [u64; 4];

impl Specimen {
    /// `command` is `TABLE` or one that takes `--checkpoint`.
    pub fn made_by(command: &str, arguments: &str) -> Self {
        let desk = Desk::new();
        let option = if command == TABLE { "-o" } else { "--checkpoint" };
        desk.run(&format!("{command} {arguments} {option} made.grundy"));
        Self(desk.read("made.grundy"))
    }

    pub fn fixture(name: &str) -> Self {
        Self(std::fs::read(project_file("tests/fixtures").join(name)).unwrap())
    }

    pub fn word(&self, at: usize) -> usize {
        u64::from_le_bytes(self.0[at..at + 8].try_into().unwrap()) as usize
    }

    pub fn put(&mut self, at: usize, bytes: &[u8]) {
        self.0[at..at + bytes.len()].copy_from_slice(bytes);
    }

    fn is_table(&self) -> bool {
        self.0[7] == b'\n'
    }

    fn after_array(&self, at: usize) -> usize {
        at + 16 + self.word(at) * self.word(at + 8)
    }

    pub fn claim_offset(&self) -> usize {
        if self.is_table() { self.word(32) + 8 } else { self.after_array(32) }
    }

    pub fn mask_offset(&self) -> usize {
        self.after_array(self.claim_offset() + 32) + 16
    }

    /// The first heap and the bytes of the head, of each landmark and of the tail.
    pub fn pieces(&self) -> Vec<(usize, Range<usize>)> {
        let head = self.after_array(self.mask_offset() - 16);
        let mut pieces = vec![(0, head + 16..self.after_array(head))];
        let mut at = self.after_array(head) + 8;
        while at < self.0.len() - 8 {
            pieces.push((self.word(at), at + 24..self.after_array(at + 8)));
            at = self.after_array(at + 8);
        }
        pieces
    }

    pub fn claim(&self) -> Claim {
        std::array::from_fn(|index| self.word(self.claim_offset() + 8 * index) as u64)
    }

    pub fn with_claim(&self, claim: Claim) -> Self {
        self.with_bytes(self.claim_offset(), &claim.map(u64::to_le_bytes).concat())
    }

    /// A table with another value at this heap.
    pub fn with_false_heap(&self, heap: usize) -> Self {
        self.with_bit_flipped(self.word(24) + heap * self.word(16))
    }

    /// A table that counts fewer heaps.
    pub fn cut_to(&self, count: u64) -> Self {
        self.with_bytes(self.word(32), &count.to_le_bytes())
    }

    pub fn with_bit_flipped(&self, at: usize) -> Self {
        self.with_bytes(at, &[self.0[at] ^ 1])
    }

    /// Changes bytes and mends the checksums, which stay where the unchanged file has them.
    pub fn with_bytes(&self, at: usize, bytes: &[u8]) -> Self {
        let mut forged = self.clone();
        forged.put(at, bytes);
        if !self.is_table() {
            let end = self.0.len() - 8;
            forged.put(end, &checksum(0, &forged.0[..end]).to_le_bytes());
            return forged;
        }
        let [width, values, slot, checksums, block, length] =
            [16, 24, 32, 40, 48, 56].map(|at| self.word(at));
        let count = forged.word(slot).min(self.word(slot));
        for number in 0..=count / block {
            let heaps = number * block..count.min((number + 1) * block);
            let sum = checksum(
                number as u32,
                &forged.0[values..][heaps.start * width..heaps.end * width],
            );
            forged.put(
                if heaps.len() == block { checksums + 4 * number } else { slot + 40 },
                &sum.to_le_bytes(),
            );
        }
        let header = checksum(0, &forged.0[..64 + length]);
        forged.put(64 + length, &header.to_le_bytes());
        forged.put(slot + 44, &checksum(header, &forged.0[slot..slot + 44]).to_le_bytes());
        forged.0.copy_within(slot..slot + 48, slot + 4096);
        forged
    }

    /// The exit status and the standard output.
    pub fn run(&self, options: &str) -> (i32, String) {
        let desk = Desk::new();
        desk.write("given", &self.0);
        let mut command = Command::new(env!("CARGO_BIN_EXE_grundy-check"));
        let output =
            command.arg(desk.path("given")).args(options.split_whitespace()).output().unwrap();
        let status = output.status.code().filter(|status| (0..=2).contains(status));
        let status =
            status.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
        (status, String::from_utf8(output.stdout).unwrap())
    }

    pub fn check(&self, options: &str) -> (i32, Value) {
        let (status, stdout) = self.run(&format!("--json {options}"));
        let report: Value = serde_json::from_str(&stdout).unwrap();
        assert_eq!(report["ok"], status == 0, "{report}");
        assert!(status == 0 || report["period_confirmed"] == false, "{report}");
        (status, report)
    }

    #[track_caller]
    pub fn confirmed(&self) -> Value {
        let (status, report) = self.check("");
        assert!(status == 0 && report["heaps_checked"] == report["heaps"], "{report}");
        report
    }

    #[track_caller]
    pub fn proved_by(&self, proof: &str) {
        let report = self.confirmed();
        assert!(report["period_confirmed"] == true && report["proof"] == proof, "{report}");
    }

    #[track_caller]
    pub fn fails(&self, expected_status: i32, hint: &str) {
        let (status, report) = self.check("");
        assert!(
            status == expected_status && report["problem"].as_str().unwrap().contains(hint),
            "{report}"
        );
    }
}

fn checksum(start: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(start);
    hasher.update(bytes);
    hasher.finalize()
}
