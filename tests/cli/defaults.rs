//! Under default settings no answer is a guess, and none passes for more than it is.

use super::Desk;

#[test]
fn a_winner_is_guessed_only_on_request() {
    let desk = Desk::new();
    let solve = "solve 0.[8!] --time 0.5s --moves 0";
    desk.refuses(&format!("{solve} 1e18"), "--guess");
    let guessed = desk.json(&format!("{solve} 1e18 --guess"));
    assert_eq!(
        (guessed["winner"].as_str(), guessed["proved"].as_bool()),
        (Some("first"), Some(false))
    );
    desk.write("heaps", "1e18\n6\n1e18 1e18\n");
    assert_eq!(
        desk.ok(&format!("{solve} --guess - < heaps")),
        "first (guessed)\nsecond\nsecond (guessed)\n"
    );
}

#[test]
fn a_pattern_that_must_break_is_never_a_guess() {
    let desk = Desk::new();
    for position in [
        "allbut:1e12 1e12",
        "sub:1e12,powers:3 1e18",
        "sub:1..10,factorials 2432902008176640000",
        "sub:3,4,powers:100005 10001000025",
    ] {
        for guess in ["", "--guess"] {
            let outcome = desk.run(&format!("solve {position} --time 0.2s {guess}"));
            assert!(
                outcome.status == 2 && !outcome.stderr.contains("--guess"),
                "{position}: {}",
                outcome.stderr
            );
        }
    }
}

#[test]
fn dots_repeat_only_a_digit_that_is_written_twice() {
    let desk = Desk::new();
    assert_eq!(desk.json("info 0.611...")["game"], "0.6[1]");
    assert_eq!(desk.json("info 0.7!7!...")["game"], "0.[7!]");
    for code in ["0.1212...", "0.122122...", "0.3...", "4.4...", "0.77!...", "0...."] {
        desk.refuses(&format!("info {code}"), if code == "0...." { "0" } else { "0.[12]" });
    }
}

#[test]
fn a_period_from_a_file_is_no_fresh_proof() {
    let desk = Desk::new();
    desk.ok("table kayles -n 500 -o k.grundy");
    assert!(desk.ok("period kayles --checkpoint k.state").contains("proved (guy-smith"));
    assert!(desk.ok("period sub:1..3").ends_with("proved (single-range).\n"));
    for (command, file) in [
        ("period k.grundy", "k.grundy"),
        ("period kayles --checkpoint k.state", "k.state"),
        ("solve k.grundy 1e18", "k.grundy"),
    ] {
        let text = desk.ok(command);
        assert!(text.contains(&format!("{file} states")) && !text.contains("proved"), "{text}");
        assert!(desk.json(command)["period_from"].to_string().contains(file));
    }
    assert!(desk.json("solve k.grundy 500").get("period_from").is_none());
}
