//! The language: what it reads, how it writes it back, and what it means.

use std::ops::ControlFlow;
use std::sync::Arc;

use fastrand::Rng;

use super::syntax::{BINARY, Precedence, UNARY};
use super::*;
use crate::base::budget::Budget;
use crate::base::error::Error;

pub fn budget() -> Budget {
    Budget::new(1, 1 << 30)
}

fn value(text: &str) -> Result<i64> {
    Loops::default().formula(text)?.value(&[])
}

/// The moves from a position, as in `1 4; 2 3`.
fn moves(rule: &str, from: &str) -> Result<String> {
    let mut all = Vec::new();
    Evaluator::new(&Arc::new(Rule::parse(rule)?)).each_move(from.parse()?, &budget(), |parts| {
        all.push(parts.iter().map(Position::to_string).collect::<Vec<_>>().join(" "));
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(all.join("; "))
}

/// An expression in these names, with every operation in parentheses.
pub fn random_expression(rng: &mut Rng, names: &[&str], height: u32) -> String {
    let operand = |rng: &mut Rng| random_expression(rng, names, height - 1);
    match rng.u32(..if height == 0 { 3 } else { 12 }) {
        0 => [0, 1, 1, 2, 2, 3, 5, 7, 40, 1 << 31, i64::MAX][rng.usize(..11)].to_string(),
        1 | 2 => names[rng.usize(..names.len())].into(),
        3 | 4 => format!("({}({}))", UNARY[rng.usize(..UNARY.len())].0, operand(rng)),
        5 => format!("({} < {} != {})", operand(rng), operand(rng), operand(rng)),
        _ => match BINARY[rng.usize(..BINARY.len())] {
            (function, _, Precedence::Atom) => {
                format!("{function}({}, {})", operand(rng), operand(rng))
            }
            (sign, ..) => format!("({} {sign} {})", operand(rng), operand(rng)),
        },
    }
}

#[test]
fn operators_are_listed_in_their_order() {
    assert!(UNARY.iter().enumerate().all(|(index, entry)| entry.1 as usize == index));
    assert!(BINARY.iter().enumerate().all(|(index, entry)| entry.1 as usize == index));
}

#[test]
fn arithmetic_is_that_of_python() {
    let cases = [
        ("1 + 2*3 - 4", 3),
        ("10 - 3 - 2", 5),
        ("-7 / 2", -4),
        ("7 // -2", -4),
        ("-7 % 3", 2),
        ("7 % -3", -2),
        ("-2^2", -4),
        ("2**3**2", 512),
        ("(-1)^(10^18 + 1)", -1),
        ("0^0", 1),
        ("1 << 2 + 1", 8),
        ("-5 >> 100", -1),
        ("0 << 100", 0),
        ("6 & 3 | 8", 10),
        ("6 & 3 == 2", 1),
        ("1 < 2 < 2", 0),
        ("3 > 2 > 1", 1),
        ("(3 > 2) > 1", 0),
        ("2 < 1 < 1/0", 0),
        ("not 1 == 2", 1),
        ("!0 && 5", 5),
        ("0 || 7 or 1/0", 7),
        ("0 and 1/0", 0),
        ("gcd(-12, 18, 8) + gcd(0, 0)", 2),
        ("min(3, 1, 2) + max(3, 9) + abs(-4) + xor(5, 3)", 20),
        ("isqrt(2^62 - 1)", (1 << 31) - 1),
        ("popcount(-7)", 3),
        ("is_prime(2^61 - 1) + is_prime(1) + is_prime(-3) + is_prime(3215031751)", 1),
        ("is_square(0) + is_square(49) + is_square(50) + is_square(-4)", 2),
        ("1_000 + 1e3", 2000),
        ("(-2^62*2) % -1", 0),
    ];
    cases
        .into_iter()
        .for_each(|(text, expected)| assert_eq!(value(text).unwrap(), expected, "{text}"));
    for text in [
        "2^63",
        "1 << 63",
        "3 << 200",
        "(-2^62*2) / -1",
        "-(-2^62*2)",
        "abs(-2^62*2)",
        "gcd(-2^62*2, 0)",
    ] {
        assert!(value(text).unwrap_err().to_string().contains("overflows"), "{text}");
    }
    ["1/0", "1%0", "2^-1", "1 << -1", "isqrt(-1)"]
        .into_iter()
        .for_each(|text| assert!(value(text).is_err(), "{text}"));
}

#[test]
fn divisors_are_those_that_divide() {
    let divisors = |number: i64| {
        let mut list = Vec::new();
        lists::divisors(number, &mut list);
        list
    };
    for number in -2..1500 {
        assert_eq!(
            divisors(number),
            (1..=number).filter(|divisor| number % divisor == 0).collect::<Vec<_>>()
        );
    }
    let [p, q] = [998_244_353, 1_000_000_007];
    assert_eq!(divisors(2 * p * q), [1, 2, p, q, 2 * p, 2 * q, p * q, 2 * p * q]);
    assert_eq!(divisors(p * p), [1, p, p * p]);
    assert_eq!(divisors(4099 * 4099 * 4111).len(), 6);
    assert_eq!(divisors(i64::MAX).len(), 96);
}

#[test]
fn moves_come_in_the_order_of_the_rule() {
    let cases = [
        ("rule: n-k for k in 1..n if gcd(n, k) == 1", "6", "5; 1"),
        ("rule: a, n-a for a in 1..n if 2*a < n", "6", "1 5; 2 4"),
        ("rule: n-1; n/2, n/2, n/2 if n % 2 == 0", "4", "3; 2 2 2"),
        ("rule: [n-i for i in 1..k] for k in 0..n-1", "3", "; 2; 2 1"),
        ("rule: n-k for k in [4, 1, 3]", "3", "2; "),
        ("rule: n-d for d in digits(n) if d > 0", "302", "299; 300"),
        ("rule: n-s for s in squares; n-p for p in powers(3)", "9", "8; 5; ; 8; 6; "),
        ("rule: n+1, -1; []", "5", ""),
        ("rule: 1/0", "0", ""),
        ("rule(a, b): (a-p, b), (0, 0) for p in primes", "3,2", "(1, 2) (0, 0); (0, 2) (0, 0)"),
    ];
    for (rule, from, expected) in cases {
        assert_eq!(moves(rule, from).unwrap(), expected, "{rule}");
    }
}

#[test]
fn a_bad_move_is_named_with_its_position() {
    let cases = [
        ("rule: n/(n-3)", "3", "at heap 3, the move 'n/(n-3)' divides by zero"),
        ("rule: [1/(k-i) for i in 1..2] for k in 2..3", "9", "with k = 2, i = 2 divides by zero"),
        (
            "rule(a, b): (a-1, 1/b)",
            "1,0",
            "at position (1, 0), the move '(a-1, 1/b)' divides by zero",
        ),
        ("rule: 0 for k in 1..10^18", "1", "the limit is 10^8"),
        ("rule: 0 for k in -2^62*2..2^62+(2^62-1)", "1", "the limit is 10^8"),
        ("rule: n-p for p in primes", "10^18", "too many members"),
        ("rule: [0 for i in 1..10^6]", "1", "more than 65536 parts"),
    ];
    for (rule, from, expected) in cases {
        let message = moves(rule, from).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_syntax_error_points_at_its_column() {
    let cases = [
        ("rule: n - foo", "column 11: 'foo' has no value"),
        ("rule: n-k for k in 1..", "column 23: a number or a name is missing"),
        ("rule: n-k for k in 1..j for j in 1..2", "column 23: 'j' has no value"),
        ("rule: n-k for k in 1..k", "column 23: 'k' has no value"),
        ("rule: [i for i in 1..2], i", "column 26: 'i' has no value"),
        ("rule: n-k for k in 1..2; n-k", "column 28: 'k' has no value"),
        ("rule: n-1 for N in 1..2", "column 15: this name is in use"),
        ("rule: [k for k in 1..2] for k in 1..2", "column 29: this name is in use"),
        ("rule: n-2k", "column 9: '2k' is not a number"),
        ("rule: n-1,000", "column 11: '000' looks like the end of a larger number"),
        ("rule: n-1 if n = 2", "column 16: '=' is no operator"),
        ("rule: n-k for k in range(1, n)", "column 20: a range is written"),
        ("rule: n/2 if n%2 else n-1", "column 18: there is no 'else'"),
        ("rule: n*0.5", "column 10: there are no fractions"),
        ("rule: (n-1", "column 11: ')' is missing"),
        ("rule: sqrt(n)", "column 7: no function is called 'sqrt'"),
        ("rule: gcd(n)", "column 7: gcd takes two"),
        ("rule: 1 + not n", "column 11: this 'not'"),
        ("rule: ", "lists no move"),
        ("rule(a, a): (0, 0)", "column 9: this name is in use"),
        ("rule(a, b): a-1, b", "column 13: a position of this rule is 2 numbers"),
        ("rule(a, b, c, d, e): []", "column 18: a position has at most 4"),
        ("rule:\nn-1\n  n − é", "line 3, column 7: 'é' has no value"),
    ];
    for (rule, expected) in cases {
        let message = Rule::parse(rule).unwrap_err().to_string();
        assert!(message.contains(expected), "{rule}: {message}");
    }
    assert!(
        Rule::parse("rule: n - foo")
            .unwrap_err()
            .to_string()
            .ends_with("\n  rule: n - foo\n            ^")
    );
}

#[test]
fn a_line_that_could_continue_the_last_is_refused() {
    for (text, expected) in [
        ("n-1\n-2", "line 2, column 1: a line that starts with '-' could continue"),
        ("n-k for k in 1..n # all\r\n\r\n  + 1", "line 3, column 3: a line that starts with '+'"),
        ("n-1\r− 2", "line 2, column 1: a line that starts with '-'"),
        ("n-1\u{2028}-2", "line 2, column 1: a line that starts with '-'"),
        ("n-1\n  if n % 2", "line 2, column 3: a kind of move must stand on one line"),
        ("n-k\r\n  for k in 1..3", "line 2, column 3: a kind of move must stand on one line"),
        (
            "n-k for k in [1,\n2]",
            "line 1, column 17: a number or a name is missing, and the next line cannot",
        ),
        ("(n-1\n# the end\n", "line 1, column 5: ')' is missing\n"),
        ("rule(a, b):\n(a-1, b),\n(a, b-1)", "line 2, column 10: a line cannot end with ','"),
        (
            "n-k \\\n for k in 1..3",
            "line 1, column 5: '\\' is no operator, and cannot join two lines",
        ),
        ("n\n/ 2", "line 2, column 1: a kind of move must stand on one line"),
        (
            "rule(min, b):\n(0, 0) if min\n(b, 0)",
            "line 2, column 11: the '(' on the next line could belong",
        ),
    ] {
        let message = Rule::parse_file("rule:", "f", text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
    for (text, canonical) in [
        ("-1+n;\n-2+n", "rule: -1+n; -2+n"),
        ("n-1\n; -2+n\n(n-3)", "rule: n-1; -2+n; n-3"),
        ("n-1 # one\rn-2 # two\u{85}n-3", "rule: n-1; n-2; n-3"),
    ] {
        assert_eq!(Rule::parse_file("rule:", "f", text).unwrap().to_string(), canonical);
    }
}

#[test]
fn no_coordinate_is_named_like_the_column_of_values() {
    for rule in ["rule(value, b): (0, 0) if b", "rule(a, VALUE): (0, 0) if a"] {
        assert!(
            Rule::parse(rule)
                .unwrap_err()
                .to_string()
                .contains("a table has a column of this name"),
            "{rule}"
        );
    }
    assert!(Rule::parse("rule(value): value-1").is_ok());
}

#[test]
fn a_heavy_rule_is_stopped_in_its_first_turn() {
    let rule =
        Rule::parse(&format!("rule: 0 for k in 1..9 if {}1", "is_prime(n)+".repeat(50))).unwrap();
    let budget = budget();
    budget.cancel.stop();
    let walked = Evaluator::new(&Arc::new(rule))
        .each_move(5.into(), &budget, |_| panic!("a turn was taken"));
    assert!(matches!(walked, Err(Error::Interrupted)));
}

#[test]
fn deep_and_long_rules_are_refused() {
    for piece in ["(", "-", "not ", "1+", "2^", "abs(", "max(1,", "1<("] {
        let closing = ")".repeat(if piece.contains('(') { 9000 } else { 0 });
        let message = Rule::parse(&format!("rule: {}n{closing}", piece.repeat(9000)))
            .unwrap_err()
            .to_string();
        assert!(message.contains("at most 100"), "{piece}: {message}");
    }
    assert!(Rule::parse(&format!("rule: 0{}", " if 1".repeat(101))).is_err());
    assert!(Rule::parse(&format!("rule: {}0", "1e18;".repeat(9000))).is_err());
    let deepest = Rule::parse(&format!("rule: {}n-1{}", "1-(".repeat(99), ")".repeat(99))).unwrap();
    assert_eq!(Rule::parse(&deepest.to_string()).unwrap(), deepest);
}

#[test]
fn spellings_share_a_canonical_form() {
    let cases = [
        (
            "RULE (N) :n - K for k in 1 ..= ( n//2 ) if !(k**2≥3)&&1||0;",
            "rule: n-k for k in 1..n/2 if not k^2 >= 3 and 1 or 0",
        ),
        (
            "ｒｕｌｅ：(a, n–a) for a in powers:2 # note\n\n[1, 2], ()",
            "rule: a, n-a for a in powers(2); 1, 2",
        ),
        (
            "rule(x,y):[(x,i)for i in digits(y)],(0,0)if max(max(x,y),1)",
            "rule(x, y): [(x, i) for i in digits(y)], (0, 0) if max(x, y, 1)",
        ),
    ];
    for (typed, canonical) in cases {
        assert!(Rule::is_meant_by(typed));
        assert_eq!(Rule::parse(typed).unwrap().to_string(), canonical);
        assert_eq!(Rule::parse(typed).unwrap(), Rule::parse(canonical).unwrap());
    }
    assert!(!Rule::is_meant_by("rules/a.txt") && !Rule::is_meant_by("rule.txt"));
}

#[test]
fn the_canonical_form_parses_to_itself() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1500 {
        let [part, last, condition] = [(); 3].map(|()| random_expression(&mut rng, &["n"], 4));
        let rule = Rule::parse(&format!("rule: {part} for k in 1..{last} if {condition}")).unwrap();
        assert_eq!(Rule::parse(&rule.to_string()).unwrap(), rule, "{rule}");
    }
}

#[test]
fn mutated_rules_are_read_or_refused() {
    let mut rng = Rng::with_seed(2);
    let text: Vec<char> = "rule(a, b): [(a-i, b) for i in [1, 2]], (0, -b^2) for k in 1..min(a, \
                           b) if 0 < k < 3"
        .chars()
        .collect();
    let alphabet: Vec<char> = text.iter().copied().chain("é…\n#;İ".chars()).collect();
    for _ in 0..3000 {
        let mut mutant = text.clone();
        for _ in 0..rng.usize(1..4) {
            mutant[rng.usize(..text.len())] = *rng.choice(&alphabet).unwrap();
        }
        if let Ok(rule) = Rule::parse(&mutant.iter().collect::<String>()) {
            assert_eq!(Rule::parse(&rule.to_string()).unwrap(), rule);
        }
    }
}

#[test]
fn loops_stand_alone() {
    let mut loops = Loops::default();
    loops.add_for("a in 1..3").unwrap();
    loops.add_for("b in a+1..4").unwrap();
    loops.add_if("gcd(a,b)==1").unwrap();
    let sum = loops.formula("10*a + b").unwrap();
    let mut sums = Vec::new();
    loops.each(&budget(), |values| sum.value(values).map(|sum| sums.push(sum))).unwrap();
    assert_eq!(sums, [12, 13, 14, 23, 34]);
    assert_eq!(loops.names(), ["a", "b"]);
    assert_eq!(loops.to_string(), "for a in 1..3 for b in a+1..4 if gcd(a, b) == 1");
    assert_eq!(
        loops.formula("a/(b-2)").unwrap().value(&[1, 2]).unwrap_err().to_string(),
        "'a/(b-2)' with a = 1, b = 2 divides by zero"
    );
    for bad in ["a in 1..2", "c in 1..c", "c in primes", "c in 1..2 3", "c"] {
        assert!(loops.add_for(bad).is_err(), "{bad}");
    }
    assert!(loops.formula("c").is_err() && loops.add_if("").is_err());
}
