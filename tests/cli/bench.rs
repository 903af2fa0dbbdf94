//! Benchmarks are kept, drawn and compared. No test here depends on a time.

use serde_json::{Value, json};

use super::Desk;

fn saved(desk: &Desk, arguments: &str) -> Value {
    desk.ok(&format!("bench {arguments} --quick -o a.json"));
    serde_json::from_slice(&desk.read("a.json")).unwrap()
}

#[test]
fn a_game_is_timed_at_its_own_size() {
    let desk = Desk::new();
    for (arguments, heaps) in [("0.6 -n 3000", 3001), ("wythoff -n 9", 100)] {
        let result = saved(&desk, &format!("{arguments} -j 1,3"));
        let runs = result["runs"].as_array().unwrap();
        assert_eq!(
            (runs.len(), &runs[1]["threads"], &runs[1]["heaps"]),
            (2, &json!(3), &json!(heaps))
        );
        assert!(result["date"].as_str().unwrap().ends_with('Z') && result["load"].is_number());
    }
    desk.refuses("bench 0.6", "--max-heap");
}

#[test]
fn results_are_compared_at_one_size_and_drawn() {
    let desk = Desk::new();
    let mut a = saved(&desk, "0.6 -n 3000 -j 1,2");
    (a["runs"][0]["seconds"], a["runs"][1]["speedup"]) = (json!(8.0), json!(1.0));
    a["regimes"][0]["checksums"][0]["seconds"] = json!(8.0);
    let mut b = a.clone();
    (b["runs"][0]["seconds"], b["runs"][1]["speedup"]) = (json!(2.0), json!(1.5));
    b["regimes"][0]["checksums"][0]["seconds"] = json!(2.0);
    b["runs"][1]["size"] = json!(6002);
    desk.write("a.json", a.to_string());
    // As PowerShell saves it.
    let wide = format!("\u{feff}{b:#}\r\n");
    desk.write("b.json", wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let compared = desk.json("compare a.json b.json");
    assert_eq!([&compared["runs"][0]["ratio"], &compared["runs"][1]["ratio"]], [4.0, 6.0]);
    assert!(desk.ok("compare a.json b.json").contains("checksums agree"));
    let picture = desk.ok("plot a.json b.json -o -");
    assert!(picture.contains("b.json") && picture.contains("speed-up"));

    b["runs"][0]["threads"] = json!(4);
    desk.write("b.json", b.to_string());
    assert!(desk.ok("plot a.json b.json -o -").contains("speed-up over 2 threads"));
    assert_eq!(desk.json("compare a.json b.json")["unpaired"], 4);

    b["regimes"][0]["checksums"][0]["checksum"] = json!("0");
    desk.write("b.json", b.to_string());
    let outcome = desk.run("compare a.json b.json");
    assert!(outcome.status == 1 && outcome.stdout.contains("DIFFER for 0.6"));
    desk.refuses("compare a.json kayles", "no result");
    desk.write("b.json", &b.to_string()[..200]);
    desk.refuses("plot b.json -o t.png", "no whole result");
}
