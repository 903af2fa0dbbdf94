//! Every spelling of a game, and text that is none.

use grundy::Game;
use grundy::internals::{exercise_family, exercise_notation};

fn canonical(text: &str) -> String {
    text.parse::<Game>().unwrap_or_else(|error| panic!("{text}: {error}")).to_string()
}

const SPELLINGS: &[(&str, &[&str])] = &[
    (
        "0.137",
        &[
            ".137",
            "·137",
            "0·137",
            "0.1370",
            " 0.137 ",
            "０．１３７",
            "Dawson’s Chess",
            "dawsons_chess",
            "0.137[0]",
        ],
    ),
    ("4.0", &["4.", "4.000"]),
    ("0.3F", &[".3f"]),
    ("0.[3]", &["NIM", "0.333...", "0.3(33)", "0.33…"]),
    ("0.6[1]", &["0.6(1)", "0.6111...", "0.61[11]"]),
    ("0.1[27]", &["0.12[72]", "0.127272[7272]"]),
    ("4!.0", &["grundy", "Grundy's game", "4！."]),
    ("0.37!", &["0.3!7!"]),
    (
        "sub:1,3,4",
        &[
            "S(1, 3, 4)",
            "S({1,3,4})",
            "S = {1,3,4}",
            "Sub(4,3,1,1)",
            "{1, 3, 4}",
            "[1,3,4]",
            "1,3,4",
            "sub：1，3，4",
            "sub:1,3..4",
        ],
    ),
    ("sub:3..14", &["sub:3-14", "sub:3 .. 9, 10..14", "sub:3..=14"]),
    ("sub:2147483647", &["sub:2^31-1"]),
    ("sub:1,5..9,powers:2,primes", &["sub:primes,5-9,powers:2,1,primes"]),
    ("allbut:2,3,7", &["AllBut(7,3,2)"]),
];

#[test]
fn spellings_have_one_canonical_form() {
    for &(expected, spellings) in SPELLINGS {
        spellings
            .iter()
            .chain([&expected])
            .for_each(|text| assert_eq!(canonical(text), expected, "{text}"));
    }
    assert_ne!("0.3".parse::<Game>().unwrap(), "sub:1".parse().unwrap());
}

#[test]
fn errors_name_the_cause() {
    let too_long = format!("0.{}", "7".repeat(100_001));
    for (text, hint) in [
        ("137", "0.137"),
        ("4", "4.0"),
        ("1 3 4", "sub:1,3,4"),
        ("kales", "kayles"),
        ("squares", "sub:squares"),
        ("powers:2", "sub:powers:2"),
        ("sub:prime", "primes"),
        ("sub:0,1", "at least one token"),
        ("sub:9..3", "3..9"),
        ("sub:1,024", "thousands"),
        ("sub:", "empty"),
        ("1.7", "0, 4, 8 or C"),
        ("0.1w7", "'w'"),
        ("0,137", "0.137"),
        ("0.6[]", "repeat"),
        ("allbut:primes", "infinite"),
        (&too_long, "100000 digits"),
    ] {
        let message = text.parse::<Game>().unwrap_err().to_string();
        assert!(message.contains(hint), "{text}: {message}");
    }
}

/// Seeded changes of the `samples`, each with up to three characters dropped, or `pieces` put in.
fn mutated<'a>(samples: &'a [&str], pieces: &'a [&str]) -> impl Iterator<Item = String> {
    let mut rng = fastrand::Rng::with_seed(1);
    std::iter::repeat_with(move || {
        let mut text: Vec<char> = rng.choice(samples).unwrap().chars().collect();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=text.len());
            let piece = if rng.bool() { rng.choice(pieces).unwrap() } else { "" };
            text.splice(at..text.len().min(at + rng.usize(..2)), piece.chars());
        }
        text.into_iter().collect()
    })
}

#[test]
fn mutated_text_is_refused_or_means_what_it_prints() {
    let samples: Vec<&str> =
        SPELLINGS.iter().flat_map(|(_, spellings)| *spellings).copied().collect();
    let pieces: Vec<&str> = "0123479cef.,:;!()[]{}-^_ …·é".split_inclusive(|_| true).collect();
    let accepted =
        mutated(&samples, &pieces).take(40_000).filter_map(|text| exercise_notation(&text)).count();
    assert!(accepted > 5000, "{accepted}");
}

#[test]
fn a_mutated_rule_is_refused_or_means_what_it_prints() {
    let samples = [
        "rule: n-1; n/2 if n % 2 == 0",
        "rule: [n-i for i in 1..k] for k in 0..n-1",
        "rule(m): m-d, -2^2+4 for d in divisors(m) if not 1 < d < m or is_prime(d)",
        "rule(a, b): (a-p, b), (0, min(a, b) >> 1) for p in powers(2)",
    ];
    let pieces = [
        "1", "n", "-", "+", "^2", "*3", ",", ";", "\n", "#", "(", ")", "[]", " not ", " if 1", "<",
        "≠", "İ",
    ];
    let accepted =
        mutated(&samples, &pieces).take(5000).filter_map(|text| exercise_notation(&text)).count();
    assert!(accepted > 300, "{accepted}");
}

#[test]
fn a_mutated_family_is_refused_or_holds_only_games() {
    let pieces = ["?", "x", "0", "9", "!", ".", "..", ",", "[", "]", "{", "}", "a", "-", "^", "？"];
    for (samples, loops) in [
        (["0.?7?", "4.x!?[?]", "subsets:1..5,9"], vec![]),
        (["0.{a}?", "sub:{a},{2*a+1}", "subsets:{1,{a+1}}"], vec!["a in 1..3".into()]),
    ] {
        let accepted = mutated(&samples, &pieces)
            .take(3000)
            .filter_map(|text| exercise_family(&text, &loops))
            .count();
        assert!(accepted > 200, "{accepted}");
    }
}

#[test]
fn a_mutated_number_is_refused_or_agrees_with_floating_point() {
    let samples = ["1200", "2.5e6", "1,000", "2^63-1", "18446744073709551615", "120e-1"];
    let pieces = ["0", "1", "9", ".", ",", "_", "e", "-", "+", "^", " ", "１"];
    let mut compared = 0;
    for text in mutated(&samples, &pieces).take(20_000) {
        if let (Ok(count), Ok(float)) = (grundy::frontend::parse_count(&text), text.parse::<f64>())
        {
            assert_eq!(count as f64, float, "{text}");
            compared += 1;
        }
    }
    assert!(compared > 2000, "{compared}");
}

#[test]
fn parsing_never_waits_for_standard_input() {
    for text in ["sub:@-", "allbut:@ -", "sub:@/dev/stdin"] {
        assert!(text.parse::<Game>().unwrap_err().to_string().contains("standard input"), "{text}");
    }
}
