//! Misère play in every command, and the certificates of quotients.

use serde_json::{Value, json};

use super::Desk;

fn certificate(desk: &Desk, arguments: &str) -> Value {
    desk.run(&format!("quotient {arguments} -o q.json"));
    serde_json::from_slice(&desk.read("q.json")).unwrap()
}

/// What the checker says is wrong with a certificate.
fn refutation(desk: &Desk, certificate: &Value) -> String {
    desk.write("q.json", certificate.to_string());
    let (status, report) = desk.check("q.json");
    assert_eq!(status, 1, "{certificate}");
    report["problem"].as_str().unwrap().into()
}

#[test]
fn quotients_of_every_kind_of_game_are_confirmed() {
    let desk = Desk::new();
    for (arguments, is_proved) in [
        ("kayles", true),
        ("0.123", true),
        ("4.0", true),
        ("0.644", true),
        ("sub:2,5,7", true),
        ("'rule: n-1; n-3; n-4'", true),
        ("0.07 -n 26", false),
        ("grundy -n 20", false),
        ("nim -n 9", false),
        ("0.8F -n 7", false),
        ("sub:squares -n 40", false),
    ] {
        let order = certificate(&desk, arguments)["order"].clone();
        let (status, report) = desk.check("q.json");
        let confirmed = (status, &report["order"], &report["period_confirmed"]);
        assert_eq!(confirmed, (0, &order, &json!(is_proved)), "{arguments}");
        assert_eq!(desk.run(&format!("quotient {arguments}")).status, i32::from(!is_proved));
    }
}

#[test]
fn no_altered_certificate_is_confirmed() {
    let (desk, mut rng) = (Desk::new(), fastrand::Rng::with_seed(1));
    let mut reasons = String::new();
    for arguments in ["0.123", "kayles", "0.07 -n 15"] {
        let true_one = certificate(&desk, arguments);
        let order = true_one["order"].as_u64().unwrap();
        for round in 0..60 {
            let mut altered = true_one.clone();
            let list = match round % 3 {
                0 => &mut altered["heaps"],
                1 => &mut altered["losing"],
                _ => &mut altered["generators"][rng.usize(..3)],
            };
            let element = rng.choice(list.as_array_mut().unwrap().iter_mut()).unwrap();
            *element = json!((element.as_u64().unwrap() + rng.u64(1..order)) % order);
            reasons += &refutation(&desk, &altered);
        }
    }
    assert!(reasons.contains("test 1") && reasons.contains("commute"), "{reasons}");

    let kayles = certificate(&desk, "kayles");
    let first_heaps = json!(kayles["heaps"].as_array().unwrap()[..167]);
    for (key, value, reason) in [
        ("period", json!(6), "do not keep"),
        ("preperiod", json!(70), "do not keep"),
        ("heaps", first_heaps, "too few heaps"),
        ("game", json!("0.777"), "test"),
    ] {
        let mut altered = kayles.clone();
        altered[key] = value;
        assert!(refutation(&desk, &altered).contains(reason), "{key}");
    }
}

#[test]
fn a_monoid_that_fails_one_condition_is_refuted_for_it() {
    let desk = Desk::new();
    let of_one_token = |order: usize, losing: Value, times: Value, period: u64| {
        let heaps = [0, 1, 0, 1, 0, 1, 0, 1];
        json!({
            "misere_quotient": 1, "game": "sub:1", "preperiod": 0, "period": period, "order": order,
            "losing": losing, "heaps": heaps, "generators": [times],
        })
    };
    let mut nobody_loses = of_one_token(1, json!([]), json!([0]), 1);
    (nobody_loses["heaps"], nobody_loses["generators"]) = (json!([0, 0, 0]), json!([]));
    for (certificate, reason) in [
        (nobody_loses, "test 2"),
        (of_one_token(4, json!([1, 3]), json!([1, 2, 3, 0]), 2), "not reduced"),
        (of_one_token(2, json!([1]), json!([1, 0]), 4), "period is not the least"),
    ] {
        assert!(refutation(&desk, &certificate).contains(reason), "{reason}");
    }
}

#[test]
fn a_limit_leaves_the_last_verified_quotient() {
    let desk = Desk::new();
    let stopped = desk.json("quotient 0.3122 -n 99 --memory 4M -o q.json");
    assert_eq!((&stopped["status"], &stopped["stopped_by"]), (&json!("partial"), &json!("memory")));
    assert_eq!(desk.check("q.json").1["order"], stopped["order"]);
    desk.refuses("solve 0.3122 1e6 --misere --memory 4M", "out of reach");
}

/// 0.123 has period 5 from heap 5, and Kayles 12 from 71.
#[test]
fn huge_heaps_play_as_their_remainders_do() {
    let desk = Desk::new();
    for (game, huge, small) in
        [("0.123", "1e18 1000000003", "10 13"), ("kayles", "1200000000000000073 2", "73 2")]
    {
        let [huge, small] =
            [huge, small].map(|heaps| desk.json(&format!("solve {game} {heaps} --misere")));
        assert_eq!(huge["winner"], small["winner"], "{game}");
    }
    let won = desk.json("solve kayles 1e18 --misere --moves 5");
    assert_eq!(won["moves"].as_array().unwrap().len(), 5);
    for found in won["moves"].as_array().unwrap() {
        let heaps = found["to"].as_array().unwrap().iter().map(|heap| format!("{heap} "));
        let after = desk.json(&format!("solve kayles {} --misere", heaps.collect::<String>()));
        assert_eq!(after["winner"], "second", "{found}");
    }
}

#[test]
fn tables_and_lists_have_misere_values() {
    let desk = Desk::new();
    assert_eq!(
        desk.json("list sub:1..3 --misere --value 0 -n 21")["heaps"],
        json!([1, 5, 9, 13, 17, 21])
    );
    // The rule is walked as a tree, and the code goes by its period.
    let rule = "'rule: n-1 if n == 1; n-2 if n > 2; n-3'";
    assert_eq!(desk.json(&format!("compare 0.123 {rule} --misere -n 500"))["equal"], true);
    assert_eq!(desk.ok("table 0.123 --misere --from 1e15 -n 1e15"), "1000000000000000 0\n");
    assert_eq!(desk.json("table kayles --misere -n 5 --format json")["misere"], true);
    desk.refuses("table kayles --misere -n 5 -o t.grundy", "normal play");
}

#[test]
fn a_sweep_has_the_quotient_of_each_game() {
    let desk = Desk::new();
    desk.ok("sweep '0.1?' --misere -n 12 -o s.csv");
    let rows = csv::Reader::from_path(desk.path("s.csv")).unwrap().into_deserialize();
    let rows: Vec<std::collections::HashMap<String, String>> = rows.map(Result::unwrap).collect();
    assert_eq!(rows.len(), 8);
    for row in rows {
        let quotient = desk.json(&format!("quotient {} -n 12", row["game"]));
        assert_eq!(row["status"] == "proved", quotient["status"] == "proved");
        for column in ["period", "preperiod", "order", "losing"] {
            assert_eq!(row[column], quotient[column].to_string().replace("null", ""), "{column}");
        }
    }
    desk.refuses("sweep '0.1?' -n 12 -o s.csv", "s.csv");
}
