//! A period, and the theorem that it rests on.

use crate::base::error::{Error, Result};
use crate::base::show::excerpt;

/// The least `period` and the least `preperiod` such that G(n + `period`) = G(n) + `saltus` for
/// every n from `preperiod` on: either proved, or only observed on the heaps computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Period {
    /// The first heap of the periodic part.
    pub preperiod: u64,
    /// The length of the period.
    pub period: u64,
    /// What each period adds to the values.
    pub saltus: u64,
    pub(crate) proof: Option<Proof>,
}

/// What a search for a period came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// A theorem covers every heap.
    Proved,
    /// A pattern covers half of the heaps computed and three periods. It may break at any later
    /// heap.
    Observed,
    /// There is no such pattern.
    None,
}

impl Status {
    /// As a sweep's file has it.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Observed => "observed",
            Self::None => "none",
        }
    }

    pub(crate) fn from_cell(cell: &str) -> Result<Self> {
        let all = [Self::Proved, Self::Observed, Self::None];
        let unknown = || {
            Error::Invalid(format!(
                "the status '{}' is not proved, observed or none",
                excerpt(cell)
            ))
        };
        all.into_iter().find(|status| cell.eq_ignore_ascii_case(status.word())).ok_or_else(unknown)
    }

    pub(crate) fn of(found: Option<Period>) -> Self {
        found.map_or(
            Self::None,
            |found| if found.proof.is_some() { Self::Proved } else { Self::Observed },
        )
    }
}

/// The theorems. Their numbers are stored in tables and checkpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    GuySmith = 1,
    Subtraction = 2,
    AllBut = 3,
    Window = 4,
    SingleRange = 5,
    /// Only files have it. What it covers is proved by [`Self::Saltus`].
    NimLike = 6,
    Saltus = 7,
    Residues = 8,
    Pumping = 9,
}

pub const PROOFS: [(Proof, &str); 9] = [
    (Proof::GuySmith, "guy-smith"),
    (Proof::Subtraction, "subtraction"),
    (Proof::AllBut, "all-but"),
    (Proof::Window, "window"),
    (Proof::SingleRange, "single-range"),
    (Proof::NimLike, "nim-like"),
    (Proof::Saltus, "saltus"),
    (Proof::Residues, "residues"),
    (Proof::Pumping, "pumping"),
];

/// The name of a theorem as [`Period::proof`] spells it, if `cell` is one.
pub(crate) fn theorem_named(cell: &str) -> Option<&'static str> {
    PROOFS.iter().map(|&(_, name)| name).find(|name| name.eq_ignore_ascii_case(cell))
}

impl Period {
    /// The identifier of the theorem that covers every heap, such as `guy-smith`.
    /// `None` means that the pattern was only observed, and may break at any later heap.
    pub fn proof(&self) -> Option<&'static str> {
        PROOFS.iter().find(|&&(proof, _)| Some(proof) == self.proof).map(|&(_, name)| name)
    }

    pub(crate) fn by(self, proof: Proof) -> Self {
        debug_assert!(self.period > 0 && self.proof.is_none());
        Self { proof: Some(proof), ..self }
    }

    /// The heap after the first period.
    pub(crate) fn end(self) -> u64 {
        self.preperiod.saturating_add(self.period)
    }

    /// The heap before [`Self::end`] that `heap` repeats, and the number of periods between them.
    pub(crate) fn reduce(self, heap: u64) -> (u64, u64) {
        let laps = heap.saturating_sub(self.preperiod) / self.period;
        (heap - laps * self.period, laps)
    }

    /// `value` after `laps` periods.
    pub(crate) fn raise(self, value: u64, laps: u64) -> Result<u64> {
        let raised = self.saltus.checked_mul(laps).and_then(|gain| gain.checked_add(value));
        raised.ok_or_else(|| {
            Error::Limit("a value would exceed 2^64-1; ask for a smaller heap".into())
        })
    }

    /// The keys that a period, or none, has in JSON.
    pub(crate) fn serialize_entries<M: serde::ser::SerializeMap>(
        found: Option<Self>,
        map: &mut M,
    ) -> std::result::Result<(), M::Error> {
        map.serialize_entry("preperiod", &found.map(|found| found.preperiod))?;
        map.serialize_entry("period", &found.map(|found| found.period))?;
        map.serialize_entry("saltus", &found.map(|found| found.saltus))?;
        map.serialize_entry("proof", &found.and_then(|found| found.proof()))
    }

    /// The stored form of a proved period, or of none.
    pub(crate) fn to_words(period: Option<Self>) -> [u64; 4] {
        match period {
            Some(Self { preperiod, period, saltus, proof: Some(proof) }) => {
                [proof as u64, preperiod, period, saltus]
            }
            _ => [0; 4],
        }
    }

    /// A theorem that this release does not know counts as no proof.
    pub(crate) fn from_words([number, preperiod, period, saltus]: [u64; 4]) -> Option<Self> {
        let &(proof, _) = PROOFS.iter().find(|&&(proof, _)| proof as u64 == number)?;
        (period > 0).then_some(Self { preperiod, period, saltus, proof: Some(proof) })
    }
}

impl std::fmt::Display for Period {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "period {}", self.period)?;
        if self.saltus > 0 {
            write!(f, " with saltus {}", self.saltus)?;
        }
        write!(f, " from heap {}", self.preperiod)
    }
}
