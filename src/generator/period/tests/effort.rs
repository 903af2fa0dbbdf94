//! The limits on one attempt at a proof.

use crate::Error;
use crate::base::budget::Budget;
use crate::generator::engine::tests::game;
use crate::generator::period::effort::Effort;

#[test]
fn steps_grow_as_the_cost_of_the_heaps_does_and_then_run_out() {
    let budget = Budget::new(1, 1 << 30);
    for (notation, for_heaps) in
        [("sub:primes", 800), ("0.F", 800 * 100), ("4.16[3]", 800 * 800 * 4)]
    {
        let game = game(notation);
        for (mut effort, steps) in [
            (Effort::in_passing(&budget, &game, 800), (1 << 22) + for_heaps),
            (Effort::at_last(&budget, &game, 800), (1 << 22) + (1 << 29) + for_heaps),
        ] {
            effort.spend(steps - 1).unwrap();
            effort.spend(1).unwrap();
            assert!(matches!(effort.spend(1), Err(Error::Limit(_))), "{notation}");
        }
    }
}

#[test]
fn working_space_is_a_quarter_of_the_memory() {
    let budget = Budget::new(1, 4000);
    let effort = Effort::in_passing(&budget, &game("0.F"), 0);
    effort.check_room(1000).unwrap();
    assert!(matches!(effort.check_room(1001), Err(Error::Memory { .. })));
}
