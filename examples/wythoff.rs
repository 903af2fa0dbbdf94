//! Wythoff's game: take any number of tokens from one of two heaps, or as many from both.
//!
//! Prints the first antidiagonals of its table of values, and the first losing positions.

use grundy::{ImpartialGame, Solver};

struct Wythoff;

impl ImpartialGame for Wythoff {
    type Position = (u32, u32);

    fn options(&self, &(a, b): &(u32, u32)) -> Vec<Vec<(u32, u32)>> {
        let from_first = (0..a).map(|rest| (rest, b));
        let from_second = (0..b).map(|rest| (a, rest));
        let from_both = (1..=a.min(b)).map(|taken| (a - taken, b - taken));
        from_first.chain(from_second).chain(from_both).map(|position| vec![position]).collect()
    }
}

fn antidiagonal(solver: &mut Solver<Wythoff>, total: u32) -> Result<Vec<u64>, grundy::Error> {
    (0..=total).map(|a| solver.value(&(a, total - a))).collect()
}

fn main() -> Result<(), grundy::Error> {
    let mut solver = Solver::new(Wythoff);
    for total in 0..10 {
        println!("{:?}", antidiagonal(&mut solver, total)?);
    }
    for position in (0..20).flat_map(|a| (a..33).map(move |b| (a, b))) {
        if solver.value(&position)? == 0 {
            println!("{position:?} loses");
        }
    }
    Ok(())
}

#[test]
fn the_antidiagonals_begin_as_published() {
    let mut solver = Solver::new(Wythoff);
    let values: Vec<_> =
        (0..4).flat_map(|total| antidiagonal(&mut solver, total).unwrap()).collect();
    assert_eq!(values, [0, 1, 1, 2, 2, 2, 3, 0, 0, 3]);
}
