//! `grundy graph`

use std::fmt::Write;

use serde_json::json;

use super::Desk;

#[test]
fn saved_forms_give_the_same_values() {
    let desk = Desk::new();
    for text in [
        "a b\na c\nc d\n",
        "Target,Source\nb,a\nc,a\nd,c\n",
        "\u{feff}From;To\r\n\"a\";\"b\"\r\n;\r\na;c\r\nc;d;\r\n",
        "a -> b\na->c # why\n\"c -> d\"\nd",
    ] {
        desk.write("g", text);
        assert_eq!(desk.ok("graph - < g"), "a 2\nb 0\nc 1\nd 0\n", "{text}");
    }
    assert_eq!(desk.json("graph g a c")["moves"], json!([{"index": 0, "from": "a", "to": ["c"]}]));
    desk.write("g", "2,2 -> 1,2 + 1,2\n1,2 ->\n");
    assert_eq!(desk.json("graph g")["positions"], json!({"2,2": 1, "1,2": 1}));
}

#[test]
fn a_first_move_that_cannot_be_counts_is_read() {
    let desk = Desk::new();
    for (text, values) in
        [("0 1\n1 2\n", "0 0\n1 1\n2 0\n"), ("3 1 {}\n1 2 {}\n", "3 0\n1 1\n2 0\n")]
    {
        desk.write("g", text);
        assert_eq!(desk.ok("graph g"), values);
    }
}

#[test]
fn doubtful_files_are_refused() {
    let desk = Desk::new();
    for (text, hint) in [
        ("a b\na b c\n", "line 2"),
        ("a -> b +\n", "line 1"),
        ("x a\na b\nb c\nc a\n", "a -> b -> c -> a"),
        ("", "no position"),
        ("My game\na b\n", "--header"),
        ("a b c\n", "--adjacency"),
        ("4 2\n0 1 {}\n1 2 {}\n", "--header"),
        ("5 2\n1 2\n2 3\n", "--header"),
    ] {
        desk.write("g", text);
        desk.refuses("graph g", hint);
    }
    assert_eq!(desk.json("graph g --header 2 5")["values"], json!([1, 0]));
    assert_eq!(desk.json("graph g --no-header 5")["values"], json!([0]));
    desk.refuses("graph g --header 6", "no position '6'");
    desk.write("g", "4 3 2\n1 2\n2 3\n3 4\n1 3\n");
    desk.refuses("graph g --header", "does not count the 4 moves");
    desk.write("g", "0,1\n1,2\n2,3\n");
    assert_eq!(desk.ok("graph g --header"), "1 0\n2 1\n3 0\n");
}

/// A long chain, with a wide level on top that spreads over the threads.
#[test]
fn large_graphs_match_the_heap_game() {
    let (desk, mut text) = (Desk::new(), String::from("0\n"));
    for heap in 1..=200_000 {
        [1, 3, 4]
            .iter()
            .filter(|&&taken| taken <= heap)
            .for_each(|taken| writeln!(text, "{heap} {}", heap - taken).unwrap());
    }
    (0..20_000).for_each(|top| writeln!(text, "top{top} -> 200000 + {top}").unwrap());
    desk.write("g", text);
    let (values, expected) = (desk.ok("graph g -j 4"), desk.ok("table sub:1,3,4 -n 200000"));
    let tops = values.strip_prefix(&expected).expect("the heaps come first").lines();
    let heap_values: Vec<_> =
        expected.lines().map(|line| line.split_once(' ').unwrap().1).collect();
    assert!(
        tops.eq((0..20_000)
            .map(|top| format!("top{top} {}", u8::from(heap_values[top] == heap_values[200_000]))))
    );
}
