//! Sizes, times and numbers of threads, as people type them.

use std::time::Duration;

use grundy::frontend::parse_count;

use super::failure::{Failure, Result, usage};

/// A number with a unit, exact or with a fraction.
fn scaled(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let text = text.trim().to_lowercase();
    units.iter().find_map(|(unit, scale)| {
        let number = text.strip_suffix(unit)?.trim();
        let number =
            parse_count(number).map(|number| number as f64).ok().or_else(|| number.parse().ok())?;
        (number.is_finite() && number >= 0.0).then_some(number * scale)
    })
}

pub fn parse_memory(text: &str) -> Result<u64> {
    const LEAST: u64 = 4 << 20;
    let lower = text.to_lowercase();
    let units = [("k", 10), ("m", 20), ("g", 30), ("t", 40), ("", 0)]
        .map(|(unit, shift)| (unit, (1u64 << shift) as f64));
    match scaled(lower.trim_end_matches("ib").trim_end_matches('b'), &units)
        .map(|bytes| bytes as u64)
    {
        Some(bytes @ LEAST..) => Ok(bytes),
        Some(_) => usage!("at least 4M is needed; write a size like 256M or 4G"),
        None => usage!("write a size like 256M or 4G"),
    }
}

pub fn parse_time(text: &str) -> Result<Duration> {
    let seconds = scaled(
        text,
        &[
            ("ms", 1e-3),
            ("s", 1.0),
            ("m", 60.0),
            ("min", 60.0),
            ("h", 3600.0),
            ("d", 86400.0),
            ("", 1.0),
        ],
    );
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| Failure::Usage("write a time like 10s, 5m or 2h".into()))
}

pub fn parse_interval(text: &str) -> Result<Duration> {
    match parse_time(text)? {
        time if time < Duration::from_millis(10) => usage!("the interval must be 10ms at least"),
        time => Ok(time),
    }
}

pub fn parse_threads(text: &str) -> Result<usize> {
    match parse_count(text)? {
        threads @ 1..=1024 => Ok(threads as usize),
        _ => usage!("the number of threads must be from 1 to 1024"),
    }
}
