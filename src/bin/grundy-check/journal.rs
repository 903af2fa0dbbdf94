//! The stretches that earlier runs have passed, so that a long check can be stopped and resumed.
//!
//! After a title that names the checked file by its hash, each line is `[step, start, end, depth]`.
//! Lines are only appended, so shards may share a journal, and a torn line is just not read.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::ops::Range;
use std::path::Path;

use crate::failure::Result;
use crate::file::Contents;

#[derive(Default)]
pub struct Journal {
    file: Option<File>,
    depths: HashMap<(String, Range<u64>), u64>,
}

impl Journal {
    pub fn open(path: &Path, checked: &Contents) -> Result<Self> {
        let mut hash = DefaultHasher::new();
        let Contents { notation, claim, holds_outcomes, sparse_space, .. } = checked;
        (notation, claim, holds_outcomes, sparse_space, checked.gaps()).hash(&mut hash);
        checked.for_each_stored(u64::MAX, |_, value| hash.write_u64(value))?;
        let title = format!("grundy-check {} {:016x}\n", env!("CARGO_PKG_VERSION"), hash.finish());

        let name = path.display();
        let opened = File::options().read(true).append(true).create(true).open(path);
        let mut file = opened.map_err(|error| std::io::Error::other(format!("{name}: {error}")))?;
        if file.metadata()?.len() == 0 {
            file.write_all(title.as_bytes())?;
        }
        // Another run may have written its title first.
        let mut start = Vec::new();
        file.rewind()?;
        (&file).take(title.len() as u64).read_to_end(&mut start)?;
        if start != title.as_bytes() {
            fail!(Error, "{name} is not a journal of this file and this release; choose another");
        }
        let mut depths = HashMap::new();
        for line in BufReader::new(&file).split(b'\n') {
            if let Ok((step, start, end, depth)) = serde_json::from_slice(&line?) {
                depths.insert((step, start..end), depth);
            }
        }
        Ok(Self { file: Some(file), depths })
    }

    /// The depth that `check` gives, unless an earlier run has given it.
    pub fn once(
        &self,
        step: &str,
        heaps: Range<u64>,
        check: impl FnOnce() -> Result<u64>,
    ) -> Result<u64> {
        if let Some(&depth) = self.depths.get(&(step.into(), heaps.clone())) {
            return Ok(depth);
        }
        let depth = check()?;
        if let Some(mut file) = self.file.as_ref() {
            let line = serde_json::json!([step, heaps.start, heaps.end, depth]);
            file.write_all(format!("\n{line}").as_bytes())?;
        }
        Ok(depth)
    }

    /// How many stretches are taken on the word of earlier runs.
    pub fn inherited(&self) -> usize {
        self.depths.len()
    }
}
