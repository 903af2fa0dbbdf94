//! Files that are read and written.

use serde_json::json;

use super::{Desk, project_file};

/// Files of a released format stay readable for good. Never make these again.
#[test]
fn version_1_files_open() {
    let desk = Desk::new();
    for name in ["officers-v1.grundy", "kayles-v1.grundy", "stats-v1.state", "period-v1.state"] {
        desk.write(name, std::fs::read(project_file("tests/fixtures").join(name)).unwrap());
    }
    assert!(desk.ok("table officers-v1.grundy") == desk.ok("table officers -n 10400"));
    assert_eq!(desk.json("period kayles-v1.grundy -n 1")["period"], 12);
    desk.ok("table officers -n 70000 -o officers-v1.grundy");
    assert_eq!(desk.json("verify officers-v1.grundy")["ok"], true);
    assert!(desk.ok("table officers-v1.grundy") == desk.ok("table officers -n 70000"));
    assert_eq!(
        desk.json("stats 0.454 -n 2e6 --checkpoint stats-v1.state"),
        desk.json("stats 0.454 -n 2e6")
    );
    assert_eq!(desk.json("period 0.16 --checkpoint period-v1.state")["preperiod"], 105_351);
}

/// No search ends in this theorem, but files hold it. Never make these again.
#[test]
fn proofs_by_nim_like_open() {
    let desk = Desk::new();
    for name in ["nim-like-v1.grundy", "nim-like-v1.state", "nim-like-sweep-v1.csv"] {
        desk.write(name, std::fs::read(project_file("tests/fixtures").join(name)).unwrap());
    }
    assert_eq!(desk.json("period nim-like-v1.grundy")["proof"], "nim-like");
    assert_eq!(desk.json("verify nim-like-v1.grundy")["period_confirmed"], true);
    assert_eq!(desk.json("period 0.734[3] --checkpoint nim-like-v1.state")["proof"], "nim-like");
    let sweep = desk.json("info nim-like-sweep-v1.csv");
    assert_eq!(sweep["summary"]["proved"], 7);
    assert_eq!(sweep["summary"]["longest"][0]["proof"], "nim-like");
}

#[test]
fn formats_hold_the_values() {
    let desk = Desk::new();
    let values = json!({"game": "0.[3]", "from": 998, "values": [998, 999, 1000, 1001]});
    assert_eq!(desk.json("table nim --from 998 -n 1001"), values);
    assert_eq!(desk.ok("table nim --from 998 -n 1001"), "998 998\n999 999\n1000 1000\n1001 1001\n");
    assert_eq!(desk.ok("table kayles --from 9 -n 10 --format csv"), "heap,value\n9,4\n10,2\n");
    assert_eq!(desk.ok("table sub:1,3,4 -n 8 --format outcomes"), "LWLWWWWLW\n");
    assert_eq!(
        desk.ok("table sub:1,2 -n 4 --format grid"),
        "  | 0 1 2\n--+------\n0 | 0 1 2\n3 | 0 1\n"
    );
    desk.ok("table nim --from 255 -n 256 -o t.npy");
    let npy = desk.read("t.npy");
    assert!(
        String::from_utf8_lossy(&npy)
            .contains("'descr': '<u2', 'fortran_order': False, 'shape': (2,)")
    );
    assert_eq!((npy[127], &npy[128..]), (b'\n', &[255, 0, 0, 1][..]));

    let offset = desk.json("table kayles -n 4 -o t.grundy")["offset"].as_u64().unwrap() as usize;
    assert_eq!(desk.read("t.grundy")[offset..], [0, 1, 2, 3, 1]);
    desk.ok("plot 0.16 -n 3e5 -o p.svg");
    let picture = String::from_utf8(desk.read("p.svg")).unwrap();
    assert!(
        ["heap n", "53 heaps", "period 149459 from heap 105351"]
            .iter()
            .all(|label| picture.contains(label))
    );
    desk.ok("plot nim --from 10^18 -n 2^63-1 -o p.png");
    assert!(desk.read("p.png").starts_with(b"\x89PNG"));
}

#[test]
fn other_files_are_left_alone() {
    let desk = Desk::new();
    desk.ok("table kayles -n 99 -o t.grundy");
    desk.write("notes.grundy", "notes");
    let before = desk.read("t.grundy");
    desk.refuses("table nim -n 9 -o t.grundy", "another game, 0.77");
    desk.refuses("table nim -n 9 -o t.grundy --format csv --force", "native table");
    desk.refuses("sweep 0.7 -o t.grundy", "not the output of a sweep");
    desk.refuses("period 0.7 --checkpoint t.grundy", "not a grundy checkpoint");
    desk.refuses("table nim -n 9 -o notes.grundy", "--force");
    assert!(desk.read("t.grundy") == before && desk.read("notes.grundy") == b"notes");
    desk.ok("table nim -n 2 -o notes.grundy --force");
    assert_eq!(desk.ok("table notes.grundy"), "0 0\n1 1\n2 2\n");
}

#[test]
fn verify_names_the_damaged_heaps() {
    let desk = Desk::new();
    let offset = desk.json("table kayles -n 3e5 -o t.grundy")["offset"].as_u64().unwrap() as usize;
    let mut bytes = desk.read("t.grundy");
    bytes[offset + 70_000] ^= 1;
    desk.write("t.grundy", &bytes[..offset + 250_000]);
    assert_eq!(
        desk.json("verify t.grundy")["damaged"],
        json!([[65_536, 131_071], [196_608, 300_000]])
    );
    desk.refuses("stats t.grundy", "heaps 65536 to 131071");
    desk.ok("table t.grundy -n 5 -o t.grundy");
    assert_eq!(desk.json("compare t.grundy kayles")["last_heap"], 300_000);
    desk.ok("compare t.grundy kayles -n 1e18");
    desk.ok("compare nim 0.3[3] -n 1e18");
}

#[test]
fn sequence_files_read_as_people_save_them() {
    let desk = Desk::new();
    for (text, first) in [
        ("0 0\n1 1\n2 2\n3 3\n4 1\n", 0),
        (
            "\u{feff}Kayles, first 5 \
             values\r\n\r\n\"n\";\"G(n)\"\r\n1;1\r\n2;2\r\n;\r\n3;3\r\n4;1;\r\n",
            1,
        ),
        ("# A002186\n2\t2 \n3\t3\n4\t1 # last", 2),
        ("[0, 1, 2,\n 3, 1]", 0),
        ("Value,Checked,Heap\n3,yes,3\n1,no,4\n", 3),
        ("value\n0\n1\n2\n3\n1\n", 0),
    ] {
        desk.write("values", text);
        let result = desk.json("compare kayles values");
        assert_eq!(
            [&result["equal"], &result["from"], &result["last_heap"]],
            [&json!(true), &json!(first), &json!(4)],
            "{text}"
        );
    }
    for (text, hint) in [
        ("0 0\n1 1\n3 3\n", "line 3"),
        ("0 0\n1 1\n2\n3 3\n", "line 3"),
        ("0\n1\nx\n", "line 3"),
        ("0,1,,3", "line 1"),
        ("0,1,...,3", "ellipsis"),
        ("heap,value,note\n1,,7\n", "line 2"),
        ("value\n#N/A\n1\n", "line 2"),
        ("n,G(n)\nabout 0,0\n1,1\n2,2\n", "line 2"),
        ("0 1\n", "brackets"),
        ("", "no values"),
    ] {
        desk.write("values", text);
        desk.refuses("compare kayles values", hint);
    }
    desk.ok("table dawsons-chess --from 1 -n 400 -o b.txt");
    assert_eq!(
        desk.json("period b.txt --exceptions")["exceptions"],
        json!([14, 16, 17, 31, 34, 51])
    );
}

#[test]
fn every_format_reads_back() {
    let desk = Desk::new();
    for (format, from) in
        [("text", 7), ("csv", 7), ("json", 7), ("grid", 7), ("grid --columns 1", 7), ("npy", 0)]
    {
        desk.ok(&format!("table lasker --from {from} -n 300 --format {format} -o values --force"));
        assert_eq!(
            desk.ok("table values"),
            desk.ok(&format!("table lasker --from {from} -n 300")),
            "{format}"
        );
    }
}

#[test]
fn a_file_of_values_serves_as_a_game() {
    let desk = Desk::new();
    desk.write("v.csv", "k,kayles,other\n2,2,0\n3,3,0\n4,1,5\n");
    desk.refuses("table v.csv", "--column");
    assert_eq!(
        desk.json("table v.csv --column Kayles"),
        json!({"game": null, "from": 2, "values": [2, 3, 1]})
    );
    assert_eq!(desk.json("stats v.csv --column other")["zeros"], 2);
    assert_eq!(desk.json("count v.csv --column other --heaps 1")["losing"], "2");
    assert!(desk.ok("plot v.csv --column other -o -").starts_with("<svg"));
    desk.write("list", "1 2 3\n");
    assert_eq!(desk.ok("table list --offset 1 -o -"), "1 1\n2 2\n3 3\n");
    assert_eq!(desk.ok("sweep treblecross -n 9 -o -"), desk.ok("sweep 0.007 -n 9"));
    assert!(!desk.path("-").exists());
}

#[test]
fn surprises_get_a_warning() {
    let desk = Desk::new();
    desk.write("b.txt", "0 0\n1 1\n");
    desk.write("list", "1 2 3\n");
    desk.write("g.dot", "digraph { a -> b }");
    for (arguments, warning) in [
        ("compare kayles b.txt --offset 5", "--offset has no effect"),
        ("stats kayles -n 5 --column g", "--column has no effect"),
        ("table kayles -n 5 --columns 3", "--columns has no effect"),
        ("table kayles -n 5 -o k.png", "grundy plot"),
        ("table kayles -n 5 -o k.csv --format json", "written as json"),
        ("sweep 0.7 -o s.json", "written as csv"),
        ("graph g.dot --adjacency", "--adjacency has no effect"),
        ("graph g.dot --moves 3", "--moves has no effect"),
    ] {
        let outcome = desk.run(arguments);
        assert!(
            outcome.status == 0 && outcome.stderr.contains(warning),
            "{arguments}: {}",
            outcome.stderr
        );
    }
    assert_eq!(
        desk.run("compare kayles list --offset 1").stderr
            + &desk.run("table nim -n 5 -o n.csv").stderr,
        ""
    );
}

/// The factorials keep a pattern up to heap 5049.
#[test]
fn a_pattern_that_a_table_refutes_is_not_used() {
    let desk = Desk::new();
    desk.ok("table sub:factorials -n 6000 -o f.grundy");
    desk.refuses("solve f.grundy 5050 1e15 --time 0s", "out of reach");
}

#[test]
fn sets_read_as_people_save_them() {
    let desk = Desk::new();
    for text in ["1 3 1000", "\u{feff}Moves\r\n1;3\r\n\"1,000\"\r\n", "# set\n[1, 3,\n 1e3]\n"] {
        desk.write("Moves.TXT", text);
        assert_eq!(desk.json("stats sub:@Moves.TXT -n 1")["game"], "sub:1,3,1000", "{text}");
    }
    desk.write("Moves.TXT", "1\n3\n1O\n");
    desk.refuses("stats sub:@Moves.TXT -n 1", "line 3");
}
