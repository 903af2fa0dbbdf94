//! An axis of whole numbers: where each lies, and which get a label.

use std::ops::RangeInclusive;

/// Numbers from this on are written with a power of ten, if that is shorter.
const LEAST_ABBREVIATED: i128 = 1_000_000;
/// On a logarithmic axis 0 lies this many decades before 1.
const PLACE_OF_ZERO: f64 = -0.5;

pub struct Axis {
    pub label: String,
    numbers: RangeInclusive<i128>,
    /// The share of the axis that is left free at each end.
    margin: f64,
    is_logarithmic: bool,
}

impl Axis {
    /// Each number has an equal stretch, with a `margin` beyond them.
    pub fn linear(label: impl Into<String>, numbers: RangeInclusive<i128>, margin: f64) -> Self {
        Self { label: label.into(), numbers, margin, is_logarithmic: false }
    }

    /// None of the `numbers` is negative.
    pub fn logarithmic(label: &str, numbers: RangeInclusive<i128>, margin: f64) -> Self {
        Self {
            is_logarithmic: true,
            ..Self::linear(format!("{label} (log scale)"), numbers, margin)
        }
    }

    /// For a curve: the first and the last number stand near the ends, however few there are.
    pub fn without_ends(self) -> Self {
        const MARGIN: f64 = 0.03;
        let steps = (self.numbers.end() - self.numbers.start()).max(1) as f64;
        let half_stretch = 0.5 / (steps + 1.0);
        Self { margin: (MARGIN - half_stretch) / (1.0 - 2.0 * half_stretch), ..self }
    }

    pub fn is_logarithmic(&self) -> bool {
        self.is_logarithmic
    }

    /// Where `number` lies, from 0 to 1.
    pub fn share(&self, number: i128) -> f64 {
        self.share_beside(number, 0.0)
    }

    /// Where `number` plus a `fraction` lies. Floating point alone could not tell huge numbers
    /// apart.
    pub fn share_beside(&self, number: i128, fraction: f64) -> f64 {
        let (&first, &last) = (self.numbers.start(), self.numbers.end());
        let share = match self.is_logarithmic {
            true => (decades(number) - decades(first)) / (decades(last) - decades(first)),
            false => ((number - first) as f64 + fraction + 0.5) / (last - first + 1) as f64,
        };
        self.margin + share * (1.0 - 2.0 * self.margin)
    }

    /// Round numbers with their labels: as many as `fit`, which is asked of ever fewer.
    pub fn ticks(&self, fit: impl Fn(&[(i128, String)]) -> bool) -> Vec<(i128, String)> {
        let ticks = |coarseness| {
            if self.is_logarithmic { self.powers(coarseness) } else { self.multiples(coarseness) }
        };
        (0..).map(ticks).find(|ticks| ticks.len() <= 1 || fit(ticks)).unwrap_or_default()
    }

    /// The multiples of a step of 1, 2 or 5 times a power of ten. The finest gives some dozens at
    /// most.
    fn multiples(&self, coarseness: u32) -> Vec<(i128, String)> {
        let (&first, &last) = (self.numbers.start(), self.numbers.end());
        let finest_power = (last - first).max(10).ilog10() - 1;
        let step = [1, 2, 5][coarseness as usize % 3] * 10i128.pow(finest_power + coarseness / 3);
        let numbers =
            ((first - 1).div_euclid(step) + 1..=last.div_euclid(step)).map(|times| times * step);
        let is_abbreviated = last >= LEAST_ABBREVIATED && last / step < 100 && first >= 0;
        numbers
            .map(|number| {
                (number, if is_abbreviated { scientific(number) } else { number.to_string() })
            })
            .collect()
    }

    /// Each step between powers of ten is tried with a label for 0, and then without.
    fn powers(&self, coarseness: u32) -> Vec<(i128, String)> {
        let step = coarseness as usize / 2 + 1;
        let powers = (0..=self.numbers.end().ilog10()).step_by(step).map(|power| 10i128.pow(power));
        let numbers = coarseness.is_multiple_of(2).then_some(0).into_iter().chain(powers);
        let label =
            |number: i128| if number < 10_000 { number.to_string() } else { scientific(number) };
        numbers
            .filter(|number| self.numbers.contains(number))
            .map(|number| (number, label(number)))
            .collect()
    }
}

fn decades(number: i128) -> f64 {
    if number == 0 { PLACE_OF_ZERO } else { (number as f64).log10() }
}

/// Such as 2.5×10⁸, exactly.
fn scientific(number: i128) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let text = format!("{number:e}");
    let Some((digits, power)) = text.split_once('e').filter(|_| number > 0) else {
        return number.to_string();
    };
    let power: String = power.bytes().map(|digit| RAISED[usize::from(digit - b'0')]).collect();
    if digits == "1" { format!("10{power}") } else { format!("{digits}×10{power}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, most: usize) -> String {
        axis.ticks(|ticks| ticks.len() <= most)
            .into_iter()
            .map(|tick| tick.1)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn ticks_are_round_and_exact() {
        let far = 10i128.pow(18);
        for (numbers, expected) in [
            (0..=0, "0"),
            (0..=3, "0 1 2 3"),
            (-7..=12, "-5 0 5 10"),
            (0..=30_000, "0 10000 20000 30000"),
            (0..=2_400_000, "0 5×10⁵ 10⁶ 1.5×10⁶ 2×10⁶"),
            (far + 1..=far + 2, "1000000000000000001 1000000000000000002"),
        ] {
            assert_eq!(labels(&Axis::linear("", numbers, 0.0), 5), expected);
        }
        assert_eq!(labels(&Axis::logarithmic("", 0..=50_000, 0.0), 9), "0 1 10 100 1000 10⁴");
        assert_eq!(labels(&Axis::logarithmic("", 0..=50_000, 0.0), 4), "0 1 100 10⁴");
        assert_eq!(labels(&Axis::logarithmic("", 2..=far, 0.0), 3), "10⁵ 10¹⁰ 10¹⁵");
    }

    #[test]
    fn huge_neighbours_lie_apart() {
        let axis = Axis::linear("", 1 << 62..=(1 << 62) + 1, 0.0);
        assert_eq!([axis.share(1 << 62), axis.share((1 << 62) + 1)], [0.25, 0.75]);
    }
}
