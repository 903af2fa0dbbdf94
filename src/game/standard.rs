//! The standard form of a code: the same game without its first heaps, which have no move.
//!
//! Codes with one standard form are *cousins*. `docs/cousins.md` has the proof.

use super::{Code, Digit, Game, Rules};

/// The most heaps that a digit can leave.
const MOST_PARTS: u64 = 3;

/// A game's value at heap n + `shift` is that of its standard `form` at heap n, and 0 at the heaps
/// before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standard {
    pub form: Game,
    pub shift: u64,
}

impl Game {
    /// `None` unless this is a finite code without `!`.
    pub(crate) fn standard(&self) -> Option<Standard> {
        let shape = self.shape();
        let code =
            self.code().filter(|_| shape.longest_move.is_some() && !shape.has_unequal_parts)?;
        let least_heap_with_a_move = kinds_of_move(code).map(|(taken, parts)| taken + parts).min();
        Some(match least_heap_with_a_move {
            None | Some(1) => Standard { form: self.clone(), shift: 0 },
            Some(heap) => {
                Standard { form: Self::new(Rules::Code(shifted(code, heap - 1))), shift: heap - 1 }
            }
        })
    }
}

/// The tokens taken and the heaps left, for each bit of a finite code, by ascending tokens.
fn kinds_of_move(code: &Code) -> impl Iterator<Item = (u64, u64)> {
    code.prefix().flat_map(|(taken, digit)| {
        (0..=MOST_PARTS)
            .filter(move |&parts| digit.leaves(parts as u32))
            .map(move |parts| (taken, parts))
    })
}

/// The code whose heap n is heap n + `shift` of `code`, in which heaps 1 to `shift` have no move.
fn shifted(code: &Code, shift: u64) -> Code {
    let mut bits = vec![0u8; (code.prefix_len() + (MOST_PARTS - 1) * shift + 1) as usize];
    // The ranges of each pair ascend, so no digit is visited twice for it.
    let mut set_until = [[0; MOST_PARTS as usize + 1]; MOST_PARTS as usize + 1];
    for (taken, parts) in kinds_of_move(code) {
        for live in 0..=parts {
            // Each part that has no move holds 1 to `shift` tokens, and each other holds `shift`
            // more than it shows.
            let least = taken + (parts - live) + live * shift - shift;
            let most = taken + parts * shift - shift;
            let until = &mut set_until[parts as usize][live as usize];
            (least.max(*until)..=most).for_each(|digit| bits[digit as usize] |= 1 << live);
            *until = most + 1;
        }
    }
    Code::new(bits.into_iter().map(|bits| Digit::new(bits, false)).collect(), Vec::new())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn game_of(bits: &[u8]) -> Game {
        Game::new(Rules::Code(Code::new(
            bits.iter().map(|&bits| Digit::new(bits, false)).collect(),
            Vec::new(),
        )))
    }

    /// Every code of this many digits below `base`, after each digit that may stand before the dot.
    fn codes(base: u32, len: u32) -> impl Iterator<Item = Vec<u8>> {
        (0..base).step_by(4).flat_map(move |first| {
            (0..base.pow(len)).map(move |index| {
                let digits = (0..len).map(|place| index / base.pow(place) % base);
                [first].into_iter().chain(digits).map(|digit| digit as u8).collect()
            })
        })
    }

    fn short_codes() -> impl Iterator<Item = Vec<u8>> {
        codes(8, 4).chain(codes(16, 3))
    }

    /// The rule of *Winning Ways*, a heap at a time.
    fn by_single_steps(mut bits: Vec<u8>) -> Standard {
        let mut shift = 0;
        while bits[1].is_multiple_of(2) && bits.iter().any(|&digit| digit > 0) {
            let mut next = vec![0; bits.len() + 2];
            for (taken, parts) in
                (0..bits.len()).flat_map(|taken| (0..4).map(move |parts| (taken, parts)))
            {
                if bits[taken] >> parts & 1 == 1 {
                    next[taken + parts - 1] |= (2 << parts) - 1;
                }
            }
            bits = next;
            shift += 1;
        }
        Standard { form: game_of(&bits), shift }
    }

    /// What each move from `heap` leaves, with `shift` tokens off every heap and without those that
    /// this empties.
    fn options(game: &Game, heap: u64, shift: u64) -> HashSet<Vec<u64>> {
        let shifted = |parts: Vec<u64>| {
            parts.iter().filter(|&&part| part > shift).map(|part| part - shift).collect()
        };
        game.options(heap).into_iter().map(shifted).collect()
    }

    #[test]
    fn the_form_is_that_of_winning_ways() {
        for bits in short_codes() {
            assert_eq!(game_of(&bits).standard(), Some(by_single_steps(bits)));
        }
    }

    #[test]
    fn a_code_and_its_form_have_the_same_moves() {
        for game in short_codes().map(|bits| game_of(&bits)) {
            let Standard { form, shift } = game.standard().unwrap();
            assert!((0..=shift).all(|heap| options(&game, heap, 0).is_empty()), "{game}");
            for heap in (0..=form.shape().longest_move.unwrap() + 6).filter(|_| shift > 0) {
                assert_eq!(
                    options(&game, heap + shift, shift),
                    options(&form, heap, 0),
                    "{game}, heap {heap}"
                );
            }
        }
    }

    #[test]
    fn the_octal_codes_of_four_digits_have_2180_forms() {
        let forms = codes(8, 4)
            .filter(|bits| bits[0] == 0)
            .map(|bits| game_of(&bits).standard().unwrap().form);
        assert_eq!(forms.collect::<HashSet<_>>().len(), 2180);
    }

    #[test]
    fn a_long_code_takes_linear_time() {
        let Standard { form, shift } =
            game_of(&[vec![0; 50_000], vec![8; 50_000]].concat()).standard().unwrap();
        assert_eq!((shift, form.shape().longest_move), (50_002, Some(99_999 + 2 * 50_002)));
    }

    #[test]
    fn other_games_have_none() {
        for text in ["0.0[3]", "0.04!", "sub:2,3", "allbut:1"] {
            assert_eq!(text.parse::<Game>().unwrap().standard(), None, "{text}");
        }
    }
}
