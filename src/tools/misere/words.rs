//! A monoid's elements as words in its generators, such as `ab^2`, and the relations between them.

use super::monoid::{Element, Monoid, ONE};

const LETTERS: usize = 26;

/// `a` to `z`, and then `a1` to `z1` and on.
pub fn name(generator: usize) -> String {
    let letter = char::from(b'a' + (generator % LETTERS) as u8);
    if generator < LETTERS { letter.into() } else { format!("{letter}{}", generator / LETTERS) }
}

/// The word of its least sum.
pub fn of_element(monoid: &Monoid, element: Element) -> String {
    word(monoid.factors(element).collect())
}

/// `factors` descend.
fn word(factors: Vec<usize>) -> String {
    let power = |run: &[usize]| match run.len() {
        1 => name(run[0]),
        exponent => format!("{}^{exponent}", name(run[0])),
    };
    let powers: Vec<_> = factors.chunk_by(|a, b| a == b).rev().map(power).collect();
    match powers.len() {
        0 => "1".into(),
        // A space keeps a name's digits from an exponent's.
        _ if factors[0] >= LETTERS => powers.join(" "),
        _ => powers.concat(),
    }
}

/// Each word that is not its element's least, though every part of it is, with the least word.
/// Replacing the first by the second wherever it occurs brings any word to its least.
pub fn relations(monoid: &Monoid) -> Vec<[String; 2]> {
    let element_of = |factors: &[usize]| {
        factors.iter().fold(ONE, |product, &place| monoid.generators[place].times[product as usize])
    };
    let is_least =
        |factors: &[usize]| monoid.factors(element_of(factors)).eq(factors.iter().copied());
    let mut relations = Vec::new();
    for first in 0..monoid.generators.len() {
        for rest in 0..monoid.order() as Element {
            if monoid.factors(rest).next() > Some(first) {
                break;
            }
            let factors: Vec<_> = [first].into_iter().chain(monoid.factors(rest)).collect();
            let without = |place: usize| [&factors[..place], &factors[place + 1..]].concat();
            if !is_least(&factors) && (1..factors.len()).all(|place| is_least(&without(place))) {
                relations.push([word(factors.clone()), of_element(monoid, element_of(&factors))]);
            }
        }
    }
    relations
}
