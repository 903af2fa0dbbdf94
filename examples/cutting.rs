//! A cutting game: cut a sheet of squares in two along a line, leaving no strip one square wide.
//!
//! Each cut leaves a sum of two sheets. Prints the values of small sheets, and how to win on a
//! larger one.

use grundy::{ImpartialGame, Solver};

struct Cutting;

impl ImpartialGame for Cutting {
    /// Width and height.
    type Position = (u32, u32);

    fn options(&self, &(width, height): &(u32, u32)) -> Vec<Vec<(u32, u32)>> {
        let down = (2..=width / 2).map(|left| vec![(left, height), (width - left, height)]);
        let across = (2..=height / 2).map(|top| vec![(width, top), (width, height - top)]);
        down.chain(across).collect()
    }
}

fn main() -> Result<(), grundy::Error> {
    let mut solver = Solver::new(Cutting);
    for height in 2..=12 {
        let row =
            (2..=12).map(|width| solver.value(&(width, height))).collect::<Result<Vec<_>, _>>()?;
        println!("height {height:2}: {row:?}");
    }
    for (_, sheets) in solver.winning_moves(&[(20, 15)])? {
        println!("(20, 15) is won by cutting it into {sheets:?}");
    }
    Ok(())
}

#[test]
fn halving_an_even_side_wins() {
    let moves = Solver::new(Cutting).winning_moves(&[(20, 15)]).unwrap();
    assert!(moves.contains(&(0, vec![(10, 15), (10, 15)])));
}
