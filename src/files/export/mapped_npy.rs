//! A NumPy file whose values are computed where they lie, through a memory map. They need no
//! private memory.

use std::fs::File;
use std::path::Path;

use memmap2::MmapMut;

use super::heaps::{NPY_HEADER_LEN, npy_header};
use crate::base::error::{At, Result};
use crate::generator::engine::Room;
use crate::generator::store::is_locked;
use crate::generator::store::table::{map, reserve};
use crate::generator::store::{check_space, disk};

pub struct MappedNpy<'a> {
    file: &'a File,
    /// What messages call the file.
    path: &'a Path,
    mapping: Option<MmapMut>,
}

impl<'a> MappedNpy<'a> {
    /// Of a new file that has not got its name yet. `None` if it cannot be locked, reserved or
    /// mapped.
    pub fn new(file: &'a File, path: &'a Path) -> Result<Option<Self>> {
        let mut npy = Self { file, path, mapping: None };
        if is_locked(file) && npy.grow(1).is_ok() {
            return Ok(Some(npy));
        }
        file.set_len(0).at(path).map(|()| None)
    }

    pub fn finish(mut self, shape: &[u64], width: usize) -> Result<()> {
        let len = self.bytes().len() as u64;
        self.unmap()?;
        self.file.set_len(NPY_HEADER_LEN + len).at(self.path)?;
        disk::write_at(self.file, 0, &npy_header(width, shape)).at(self.path)
    }

    /// Windows cannot resize a file that is mapped. It and macOS sync the pages with the file only
    /// after a flush.
    fn unmap(&mut self) -> Result<()> {
        self.mapping.take().map_or(Ok(()), |mapping| mapping.flush_async()).at(self.path)
    }
}

impl Room for MappedNpy<'_> {
    fn grow(&mut self, len: usize) -> Result<()> {
        check_space(self.path, (len - self.bytes().len()) as u64)?;
        self.unmap()?;
        let end = NPY_HEADER_LEN + len as u64;
        let mapping =
            reserve(self.file, end).and_then(|()| map::uncounted(self.file, NPY_HEADER_LEN..end));
        self.mapping = Some(mapping.at(self.path)?);
        Ok(())
    }

    fn bytes(&mut self) -> &mut [u8] {
        self.mapping.as_deref_mut().unwrap_or_default()
    }
}
