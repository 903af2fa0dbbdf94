//! The instruction sets, and calling a kernel on one of them.

use fearless_simd::{Level, Simd, SimdBase};

/// Calls a `#[simd]` function with the token of a [`Platform`]:
/// `kernel!(platform, simd => sum(simd, values))`.
///
/// `fearless_simd::dispatch!` would inline the function into one of its own, and every kernel would
/// have that one's name in a profile.
macro_rules! kernel {
    ($platform:expr, $simd:ident => $call:expr) => {
        match $platform.0 {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512($simd) => $call,
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2($simd) => $call,
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Sse4_2($simd) => $call,
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Sse2($simd) => $call,
            #[cfg(target_arch = "x86_64")]
            level => unreachable!("x86-64 has no {level:?}"),
            #[cfg(not(target_arch = "x86_64"))]
            level => fearless_simd::dispatch!(level, $simd => $call),
        }
    };
}

pub(crate) use kernel;

/// An instruction set that this CPU runs.
#[derive(Clone, Copy, Debug)]
pub struct Platform(pub Level);

impl Platform {
    pub fn fastest() -> Self {
        Self(Level::new())
    }

    /// No optional CPU feature.
    pub fn portable() -> Self {
        Self(Level::baseline())
    }

    /// The platform of this [`Self::name`], if this CPU runs it.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|platform| platform.name() == name)
    }

    /// Every platform that this CPU runs, slowest first.
    pub fn all() -> Vec<Self> {
        let best = Level::new();
        let mut levels = vec![Level::baseline()];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        levels.extend(
            [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)]
                .into_iter()
                .flatten(),
        );
        levels.push(best);
        levels.dedup_by_key(|level| Self(*level).name());
        levels.into_iter().map(Self).collect()
    }

    #[inline(always)]
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "portable",
        }
    }

    /// Whether a byte shuffle is one instruction. Without it, kernels compare instead.
    #[inline(always)]
    pub fn has_shuffles(self) -> bool {
        self.name() != "portable"
    }

    pub fn vector_bytes(self) -> usize {
        #[inline(always)]
        fn bytes<S: Simd>(_: S) -> usize {
            S::u8s::LEN
        }
        fearless_simd::dispatch!(self.0, simd => bytes(simd))
    }
}

#[inline(always)]
pub fn load<S: Simd, V: SimdBase<S>>(simd: S, source: &[V::Element], at: usize) -> V {
    V::from_slice(simd, &source[at..at + V::LEN])
}
