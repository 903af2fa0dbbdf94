//! The set or the code that a rule really is.

use fastrand::Rng;

use super::pick;
use crate::game::Game;
use crate::generator::engine::tests::{check, game};

#[test]
fn plain_sets_and_codes_have_twins() {
    for (rule, twin) in [
        ("n-1; n-3; n-4 if n >= 4", Some("sub:1,3,4")),
        ("n-k for k in 1..min(n, 3); n-s for s in squares", Some("sub:1..3,squares")),
        ("n - 2^k for k in 0..4 if k != 1", Some("sub:1,4,8,16")),
        ("k for k in 0..n-2", Some("allbut:1")),
        ("n-k for k in 1..n", Some("nim")),
        ("n-k for k in 9..n; n-s for s in squares", None),
        ("a, n-k-a for k in [1, 2] for a in 0..(n-k)//2", Some("0.77")),
        ("a, n-a for a in 1..n if 2*a < n", Some("4!.0")),
        ("n-k for k in 1..n; a, n-a for a in 1..n-1", Some("4.[3]")),
        ("n-k for k in 1..n-1", None),
        ("n-k for k in 0..3", None),
        ("n-k for k in 1..10^18", None),
        ("n-1 if n > 1", None),
        ("a, n-a for a in 1..n", None),
    ] {
        let found = game(&format!("rule: {rule}")).rule().unwrap().twin();
        assert_eq!(found, twin.map(game), "{rule}");
    }
    let mut rng = Rng::with_seed(6);
    check("rule: a, n-a for a in 1..n if 2*a < n", 3000, &mut rng);
    check("rule: n-2; n-7; n-k for k in 2500..n", 5000, &mut rng);
}

#[test]
fn a_twin_has_the_moves_of_its_rule() {
    let mut rng = Rng::with_seed(7);
    let mut twins = 0;
    for _ in 0..30_000 {
        let kind = |_| {
            let parts = pick(
                &mut rng,
                "n-k|n-k|n-k-j|k|n-j|n-2*k|k, n-k|k, n-j-k|k, n-j-k|n-k-j, k|k+1, n-k-2|n-k, k-j",
            );
            let first = pick(&mut rng, "0|0|1|1|1|2|j|-1|n-3");
            let last = pick(
                &mut rng,
                "n|n|n-1|n-j|n-j-1|n/2|(n-j)/2|(n-j-1)/2|(n+1)/2|3|min(n, 4)|n/3|n+1",
            );
            let range = format!("{first}..{last}");
            let source = pick(&mut rng, "#|#|#|#|#|#|squares|[1, 3]|[2]").replace('#', &range);
            let test = pick(
                &mut rng,
                "||||if 2*k < n|if k < n-j-k|if k <= n-k|if k > 0|if n > j|if n >= j|if 1 < k < 4",
            );
            format!(
                "{parts} for j in {} for k in {source} {test}",
                pick(&mut rng, "[1]|[2]|1..2|0..1")
            )
        };
        let rule = game(&format!("rule: {}", [(); 2].map(kind)[..1 + twins % 2].join("; ")));
        let Some(twin) = rule.rule().unwrap().twin() else { continue };
        let results = |game: &Game, heap| {
            let sorted = |mut parts: Vec<u64>| {
                parts.sort_unstable();
                parts
            };
            game.options(heap).into_iter().map(sorted).collect::<std::collections::BTreeSet<_>>()
        };
        (0..14).for_each(|heap| {
            assert_eq!(results(&rule, heap), results(&twin, heap), "{rule} as {twin}")
        });
        twins += 1;
    }
    assert!(twins > 300, "{twins}");
}
