//! The methods among which an engine chooses, and a switch that overrides its choice.
//!
//! No user reaches the switch. Benchmarks show with it that a method earns its place, and tests
//! hold each method against the definition. No value depends on it.

/// A way to compute values that an engine can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Subtraction games: every move is a tap.
    Taps,
    /// Subtraction games: products of Boolean matrices.
    Products,
    /// Subtraction games: a value at a time.
    Sieve,
    /// Subtraction games: a heap's options are one word.
    FewMoves,
    /// The sieve: heaps and moves are split by their residues.
    ResidueClasses,
    /// Sliding counts: single moves are marked for a batch of heaps, and not counted.
    MarkedMoves,
    /// Games that split in two: many heaps at a time, while no rare heap comes.
    Sparse,
    /// The sparse method: its candidates come from taps on bytes, and not on pages.
    ByteTaps,
    /// The dense method: most splits are screened, and not struck out.
    Screen,
    /// Other codes: a heap is left out of the bands above its first gaps.
    FirstGaps,
    /// Other codes: a band that the repeating digits have filled is passed over.
    ClosedBands,
    /// Rules: neighbouring positions go through the loops together.
    Batches,
    /// Rules: a linear loop of a single position is a pass over evenly spaced values.
    Progressions,
    /// Rules: a loop along a line is a look at that line's set of values.
    Lines,
    /// Rules: a run of a list of parts is worth the xor of two running xors.
    RunningXors,
    /// Rules: threads mark the moves of single heaps to heaps that are known.
    EarlyPass,
}

/// Which methods are turned off, and which are forced. By default none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Methods {
    /// A bit for each [`Method`].
    off: u32,
    forced: u32,
}

impl Methods {
    /// Whether the engine may choose `method`.
    pub fn allows(self, method: Method) -> bool {
        self.off >> method as u32 & 1 == 0
    }

    /// Whether the engine is to take `method` wherever it applies, whatever it costs.
    pub fn forces(self, method: Method) -> bool {
        self.forced >> method as u32 & 1 == 1
    }

    /// Whether to take `method`, which applies, given whether the engine thinks that it `pays`.
    pub fn takes(self, method: Method, pays: bool) -> bool {
        self.allows(method) && (pays || self.forces(method))
    }

    /// The estimated `cost` of `method`, by which it competes with others.
    pub fn price(self, method: Method, cost: f64) -> f64 {
        if self.forces(method) { 0.0 } else { cost }
    }
}

#[cfg(any(test, feature = "internals"))]
impl Methods {
    pub fn turn_off(&mut self, method: Method) {
        self.off |= 1 << method as u32;
    }

    pub fn force(&mut self, method: Method) {
        self.forced |= 1 << method as u32;
    }
}
