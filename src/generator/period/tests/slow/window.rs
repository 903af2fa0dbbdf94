//! The window certificate on real games.

use super::unproved;
use crate::base::values::{Slice, Values};
use crate::game::Game;
use crate::generator::engine::tests::{OCTAL, by_definition, game, random_code, setup};
use crate::generator::engine::{Computation, Mask, Quantity};
use crate::generator::period::tests::preperiod_of;
use crate::generator::period::{Period, guy_smith, pumping, window};
use crate::generator::sequence::Sequence;
use crate::generator::vector::Platform;

/// Runs the window certificate alone, on a history that is trimmed hard.
fn by_window_certificate(game: &Game, shift: u64, last_heap: u64) -> Option<Period> {
    let mut computation =
        Computation::new(game, Quantity::Values, &setup(Platform::fastest(), 1, 1 << 11));
    while computation.len() < last_heap {
        computation.advance(computation.len() + computation.len() / 16 + 1).unwrap();
        if computation.len() > shift && window::certifies(&computation, shift).unwrap() {
            return Some(
                window::least_pattern(&computation, shift, computation.retention()?.reach).unwrap(),
            );
        }
    }
    None
}

#[test]
fn the_window_certificate_agrees_with_guy_and_smith() {
    let short = (0..1024).map(|index| format!("{}.{:03o}", index / 512 * 4, index % 512));
    let mut both = 0;
    for notation in short.chain(["0.16", "0.56", "0.127", "4.064"].map(String::from)) {
        let game = game(&notation);
        let len = if notation.len() == 4 || ["0.127", "4.064"].contains(&notation.as_str()) {
            700_000
        } else {
            1500
        };
        let values: Values = Sequence::new(&game).values(0..=len).unwrap().into_iter().collect();
        let Some(proved) =
            guy_smith::prove(values.as_slice(), 2, game.shape().longest_move.unwrap())
                .filter(|_| game.shape().most_parts == 2)
        else {
            continue;
        };
        // A multiple of the period must be reduced to the least.
        let shift = if proved.period < 1000 { 6 * proved.period } else { 2 * proved.period };
        if let Some(certified) = by_window_certificate(&game, shift, 4 * proved.end() + 4000) {
            assert_eq!(certified, unproved(proved), "{notation}");
            both += 1;
        }
    }
    assert!(both > 100, "only {both} games");
}

#[test]
fn the_window_certificate_agrees_with_pumping() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut both = [0; 2];
    for round in 0..300 {
        let prefix = random_code(&mut rng, ["0 1 2 3 4! 5! 6! 7! 5", OCTAL][round % 2], 3);
        let game = game(&(prefix + ["", "[1]"][round % 2]));
        let Some(code) =
            game.code().filter(|code| pumping::applies(code) && code.most_parts() == 2)
        else {
            continue;
        };
        let values = by_definition(&game, 700);
        let Some(proved) = pumping::prove(Slice::U64(&values), code) else {
            // A short pattern that the certificate accepts here would have met the other theorem
            // too.
            let certified = by_window_certificate(&game, 24, 150);
            assert_eq!(certified, None, "{game}");
            continue;
        };
        if let Some(certified) =
            by_window_certificate(&game, 6 * proved.period, 4 * proved.end() + 4000)
        {
            assert_eq!(certified, unproved(proved), "{game}");
            both[round % 2] += 1;
        }
    }
    assert!(both.iter().all(|&count| count >= 5), "only {both:?} games");
}

#[derive(Clone, Copy)]
struct Claim {
    notation: &'static str,
    mask: Mask,
    depth: u64,
    preperiod: u64,
    period: u64,
}

impl Claim {
    fn len(&self) -> u64 {
        self.preperiod + self.depth + self.period
    }

    /// The three conditions by brute force. The first includes D >= r + t.
    fn conditions(&self) -> [bool; 3] {
        let (game, Self { mask, depth, preperiod, period, .. }) = (game(self.notation), *self);
        let values = by_definition(&game, self.len());
        let value = |heap: u64| values[heap as usize];
        let last_rare =
            (1..self.len()).rfind(|&heap| !mask.is_common(heap, value(heap))).unwrap_or(0);
        let has_near_witness = |heap: u64, wanted: u64| {
            let is_witness = |parts: &[u64]| {
                parts.iter().fold(0, |sum, &part| sum ^ value(part)) == wanted
                    && parts.last() >= Some(&(heap - depth))
            };
            game.options(heap).iter().any(|parts| is_witness(parts))
        };
        [
            last_rare + game.shape().longest_move.unwrap() <= depth,
            (preperiod..preperiod + depth).all(|heap| value(heap) == value(heap + period)),
            (preperiod + depth..self.len()).all(|heap| {
                (0..value(heap))
                    .all(|lower| mask.is_common(heap, lower) || has_near_witness(heap, lower))
            }),
        ]
    }

    fn is_true(&self) -> bool {
        preperiod_of(&by_definition(&game(self.notation), 3000), self.period as usize, 0)
            <= self.preperiod
    }

    /// Whether the product certifies it: with its own engine, or on a word that D is deep enough.
    fn is_certified(&self, vouched: bool) -> bool {
        let mut computation = Computation::new(
            &game(self.notation),
            Quantity::Values,
            &setup(Platform::fastest(), 1, 1 << 20),
        );
        while computation.len() < self.len() {
            computation.advance(self.len()).unwrap();
        }
        match vouched {
            true => window::holds_at_depth(&computation, self.period, self.depth).unwrap(),
            false => window::certifies(&computation, self.period).unwrap(),
        }
    }
}

#[test]
fn each_condition_of_the_window_certificate_is_needed() {
    let claim = |notation, bits, parity, depth, preperiod, period| Claim {
        notation,
        mask: Mask { bits, parity },
        depth,
        preperiod,
        period,
    };
    let cases = [
        (claim("0.104", 1, None, 1, 2, 1), [false, true, true]),
        (claim("0.356", 0x1b, None, 200, 1000, 142), [true, false, true]),
        (claim("0.337332", 13, Some(true), 11, 32, 8), [true, true, false]),
        (claim("4.5750275", 11, None, 17, 42, 110), [true, true, false]),
    ];
    for (claim, conditions) in cases {
        assert_eq!(claim.conditions(), conditions, "{}", claim.notation);
        assert!(!claim.is_true(), "{}", claim.notation);
        assert!(!claim.is_certified(false), "{}", claim.notation);
        // Condition 2 is checked on the values. The others rest on the engine's word alone.
        assert_eq!(claim.is_certified(true), conditions[1], "{}", claim.notation);
    }
}

/// The certificate is as sound as the depth that the engine reports.
#[test]
fn reported_depths_cover_every_witness() {
    for (notation, len) in [
        ("0.454", 40_000),
        ("0.104", 30_000),
        ("0.161", 60_000),
        ("0.337332", 4000),
        ("4.5750275", 4000),
    ] {
        let game = game(notation);
        let mut computation =
            Computation::new(&game, Quantity::Values, &setup(Platform::fastest(), 2, 1 << 20));
        while computation.len() < len {
            computation.advance(len).unwrap();
        }
        let (depth, values) =
            (computation.deciding_depth(len - 2000).unwrap(), computation.history.tail());
        let code = game.code().unwrap();
        for heap in len - 2000..len {
            let mut options = crate::generator::engine::Mex::default();
            for (taken, digit) in code.prefix() {
                let (rest, value) = (heap - taken, |part: u64| values.get(part as usize));
                let near_parts = (1..=digit.largest_smaller_part(rest).min(depth - taken))
                    .filter(|_| digit.leaves(2));
                near_parts.for_each(|part| options.insert(value(part) ^ value(rest - part)));
                if digit.leaves(1) {
                    options.insert(value(rest));
                }
            }
            assert_eq!(
                options.take(),
                values.get(heap as usize),
                "{notation}, heap {heap}, depth {depth}"
            );
        }
    }
}
