//! From times to figures.
//!
//! Amdahl's law says that if a share f of the work is serial, p threads take f + (1 - f) / p of one
//! thread's time. Karp and Flatt solve that for f.

/// The middle one, or the mean of the middle two.
pub fn median(seconds: &[f64]) -> f64 {
    let mut sorted = seconds.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

pub fn fastest(seconds: &[f64]) -> f64 {
    seconds.iter().copied().fold(f64::MAX, f64::min)
}

/// The slowest less the fastest, over the median.
pub fn spread(seconds: &[f64]) -> f64 {
    let slowest = seconds.iter().copied().fold(f64::MIN, f64::max);
    (slowest - fastest(seconds)) / median(seconds)
}

/// The serial share at which `many` threads are `speedup` times as fast as `few`, cut to lie from 0
/// to 1.
pub fn serial_share(few: usize, many: usize, speedup: f64) -> f64 {
    debug_assert!(few < many);
    if speedup <= 1.0 {
        return 1.0;
    }
    let shortfall = 1.0 / few as f64 - speedup / many as f64;
    (shortfall / (shortfall + speedup - 1.0)).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn median_and_spread_ignore_the_order() {
        assert_eq!(median(&[3.0]), 3.0);
        assert_eq!(median(&[4.0, 1.0, 9.0, 2.0]), 3.0);
        assert_eq!(spread(&[2.0, 2.5, 1.5]), 0.5);
        assert_eq!(spread(&[2.0]), 0.0);
    }

    fn amdahl_speedup(serial_share: f64, threads: usize) -> f64 {
        1.0 / (serial_share + (1.0 - serial_share) / threads as f64)
    }

    #[test]
    fn the_serial_share_undoes_amdahls_law() {
        for share in [0.0, 0.01, 0.3, 1.0] {
            for (few, many) in [(1, 2), (1, 64), (4, 6)] {
                let speedup = amdahl_speedup(share, many) / amdahl_speedup(share, few);
                assert!(
                    (serial_share(few, many, speedup) - share).abs() < 1e-9,
                    "{share} on {few} and {many}"
                );
            }
        }
    }

    #[test]
    fn noise_cannot_take_the_share_out_of_range() {
        assert_eq!(serial_share(1, 2, 2.3), 0.0);
        assert_eq!(serial_share(1, 2, 0.4), 1.0);
        assert_eq!(serial_share(4, 8, 0.9), 1.0);
    }
}
