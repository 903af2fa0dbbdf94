//! Graphs.

use std::fmt::Write;

use super::{all_give, all_refused};

pub const CLEAN: &str = "a=2 b=0 c=1 d=0";
pub const FORMS: &[&str] = &[
    "a b\na c\nc d\n",
    "a,b\na;c\nc\td # last\nd\n",
    "a -> b;\na -> c;\nc -> d;\n",
    "a-->b,\na --> c,\nc → d\n",
    "#a d\na b # first\na c\nc d\n",
    "a b {}\na c {'weight': 2, 'x': {}}\nc d {}\n",
    "The moves of my little game\na b\na c\nc d\n",
    "My game\n=======\na b\na c\nc d\n",
    "Kayles\n\na -> b\na -> c\nc -> d\n",
    "from to\na b # first\na c\nc d\nd\n",
    "from,to\n# a,d\na,b\n#note\na,c\nc,d\n",
    "My game\nfrom,to\na,b\na,c\nc,d\n",
    "from  to\n----  --\na     b\na     c\nc     d\n",
    "Target;Source\nb;a\nc;a\nd;c\n",
    "weight,source,target\n1,a,b\n1,a,c\n,c,d\n,d,\n",
    ",0,1\n0,a,b\n1,a,c\n2,c,d\n",
    "\"\",\"V1\",\"V2\"\n\"1\",\"a\",\"b\"\n\"2\",\"a\",\"c\"\n\"3\",\"c\",\"d\"\n",
    "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"2\" \"a\" \"c\"\n\"3\" \"c\" \"d\"\n",
    "from,to,note\na,b,take one; easy\na,c,two\nc,d,\n",
    "| from | to |\n|:--|--:|\n| a | b |\n| a | c |\n| c | d |\n",
    "from, to\n\"a\", \"b\"\na , c # why\nc, d\n",
    "digraph { a -> b; a -> c -> d }",
    "digraph { subgraph s {a} subgraph s {} -> {b, c} [label=\"x\" + \"y\"] c -> subgraph t {d} }",
    "/* a -> d */ strict digraph \"my game\" {\n node [shape=box]; rankdir=LR\n a \
     [label=<<b>a</b>>]\n a -> {b c}\nsubgraph cluster { \"c\":n -> d [label=\"]; x -> y\"] } // \
     d -> a\n}\n",
];

#[test]
fn forms_give_the_same_values() {
    all_give("graph", CLEAN, FORMS);
    all_give(
        "adjacency",
        CLEAN,
        &["a b c\nb\nc d\n", "a: b, c\nb:\nc: d\n", "a -> b, c\nc -> d\n", "a,b,c\nc,d,\n"],
    );
}

#[test]
fn names_stay_whole() {
    all_give(
        "graph",
        "(0,1)=1 (0,0)=0",
        &[
            "(0,1) -> (0,0)\n(0,0)\n",
            "(0,1) (0,0)\n",
            "(0,1),(0,0)\n",
            "from,to\n(0,1),(0,0)\n(0,0)\n",
        ],
    );
    all_give(
        "graph",
        "(0, 1)=1 (0, 0)=0",
        &[
            "(0, 1) (0, 0) {}\n",
            "from to\n(0, 1) (0, 0)\n(0, 0)\n",
            "from to cost\n(0, 1) (0, 0) 3\n",
        ],
    );
    all_give("graph", "((=1 ))=0", &["from,to\n((,))\n"]);
    all_give("graph", "1,2=1 1,1=0 0,5=0", &["1,2 -> 1,1\n1,1\n0,5\n", "1,2\t1,1\n\"0,5\"\n"]);
    all_give("graph", "3=0 2,1=1 1,1=0 1=0", &["3 -> 2,1\n2,1 -> 1,1\n1\n"]);
    all_give(
        "graph",
        "mid game=1 the end=0",
        &["mid game,the end\n", "from, to\nmid game, the end\nthe end,\n"],
    );
    all_give(
        "graph",
        "a=0 café=1 b=0",
        &["a -> café\ncafe\u{301} -> b\n", "digraph { a -> cafe\u{301} -> b }"],
    );
    all_give(
        "graph",
        "a \"x\"=1 #2=0",
        &["from,to\n\"a \"\"x\"\"\",\"#2\"\n", "digraph { \"a \\\"x\\\"\" -> \"#2\" }"],
    );
    all_give("graph", "[0,3)=1 [0,2)=0", &["[0,3) -> [0,2)\n"]);
    all_give("graph", "1 0=1 0=0 2 0=0", &["1 0 -> 0\n2 0 -> 1 0\n"]);
    all_give(
        "graph",
        "X  =1    =0 XX =1  X =0",
        &[
            "from,to\n\"X  \",\"   \"\n\"XX \",\" X \"\n",
            "\"X  \" \"   \"\n\"XX \" \" X \"\n\"   \"\n",
            "\"X  \" -> \"   \"\n\"XX \" -> \" X \"\n",
        ],
    );
    all_give("graph", "a=1 -=0", &["a \"-\"\n", "a -\n-\n", "from,to\na,-\n-,\n"]);
    all_give("graph", "3,1=1 2=0 4=1 1=0", &["3,1 -> 2\n4 -> 1\n"]);
    all_give("graph", "mid=1 lose=0 start=1 win=0", &["mid -> lose\nstart win\n"]);
    all_give("graph", "a=1 b=0 c=1 d=0", &["a b\nc d\n"]);
    all_give("graph", "heap 2=1 heap 1=0 heap 0=0", &["heap 2 -> heap 1\nheap 2 -> heap 0\n"]);
    all_give("graph", "x--=1 ---=0", &["x-- -> ---\n", "x-- ---\n"]);
    all_give("graph", "start=0 mid=1 end=0", &["start mid\nmid end\n"]);
}

#[test]
fn doubtful_files_are_refused() {
    all_refused(
        "graph",
        &[
            ("My game\na b\nb c\n", "line 1: no other line names"),
            ("Kayles\na b\n", "title"),
            ("0.137\na b\n", "title"),
            ("Game 7\n1 2\n2 3\n", "title"),
            ("parent,child\na,b\n", "title"),
            ("u v\n1 2\n", "title"),
            ("3 heaps\n3 2\n2 1\n", "line 1: this may be a move, or a remark"),
            ("2 -> 1\n1 -> 0\n2 moves\n", "line 3"),
            ("@startuml\na --> b\n@enduml\n", "PlantUML"),
            ("V1,V2\na,b\n", "title"),
            ("0,1\na,b\nb,c\n", "title"),
            ("2024-05-01\na -> b\n", "title"),
            ("- a -> b\n- b -> c\n", "line 1: a name may carry a bullet"),
            ("1. (2,1) -> (1,1)\n2. (1,1) -> (0,1)\n", "label"),
            ("Move: 2 -> 1\nMove: 1 -> 0\n", "label"),
            ("a -> b.\nb -> c.\n", "label"),
            ("a -> b\t1\nb -> c\t1\n", "line 1"),
            ("a -> b[label=x];\nb -> c[label=y];\n", "digraph"),
            ("{a -> b,\n b -> c}\n", "line 1: a bracket"),
            ("[('a', 'b'),\n ('b', 'c')]\n", "line 1: a bracket"),
            ("graph [\n directed 1\n]\n", "GML"),
            ("1\n3 2\n1 2\n1 4\n", "line 2: this may be a move, or count"),
            ("4 2\n1 2\n2 3\n2\n1 3\n", "line 1: this may be a move, or count"),
            ("4 2\n1 2\n2 3\n1\n1 3\n", "line 1: this may be a move, or count"),
            ("4 2\n1 -> 2\n2 -> 3\n", "line 1: this may be a move, or count"),
            ("4 2\n1 2\n2 3\n-1\n", "line 1: this may be a move, or count"),
            ("4 2\n1 2\n2 3\nEND\n", "line 1: this may be a move, or count"),
            ("start goal\n\ns1 s2\n", "line 1: this may be a title, or hold a move"),
            ("root leaf\na -> b\n", "line 1: this may be a title, or hold a move"),
            ("from,to\n#1,#2\n#2,#3\n#3,end\nstart,#1\n", "line 2: this #"),
            ("from,to,note\n..#,...\n#.#,..#\n", "line 3: this #"),
            ("from to\n#.# ..#\n..# ...\n", "line 2: this #"),
            ("from to cost\na b 1\nb 3\n", "line 3"),
            ("from to\na b\n     c\n", "line 3"),
            ("a b\nfrom to\nb c\n", "line 1"),
            ("graph TD\n a --> b\n", "Mermaid"),
            ("a -->|take 1| b\n", "Mermaid"),
            ("a -> b, c\nb -> c\n", "line 1: 'b, c'"),
            ("a -> [b, c]\nb -> c\n", "line 1"),
            ("(1,1) -> (0,1), (1,0)\n(0,1) -> (0,0)\n", "line 1"),
            ("(0, 1) -> (0,0)\n(1,1) -> (0,1)\n", "spelling"),
            ("1,2.0\n2,3.0\n", "spelling"),
            ("a #1 -> a #2\n", "#"),
            ("a -> b\n#1 -> #2\n", "line 2"),
            ("a -> b [label=x];\n", "digraph"),
            ("a b c\nb c\n", "line 1"),
            ("a: b\nb: c\n", "line 1"),
            ("a b, c\nb d, c\n", "line 1"),
            ("2-1\n1-0\n", "no line holds one"),
            ("(0, 1)\n(1, 2)\n", "no line holds one"),
            ("a,mid game\nb,a\nmid game\n", "line 3"),
            ("from,to\na,b\nb,NA\n", "line 3"),
            ("from,to\n,b\n", "line 2"),
            ("from,to,to2\na,b,c\n", "sum"),
            ("a b\n\u{1b}[31mb\u{1b}[0m c\n", "line 2"),
            ("from,to\nb,a\na,-\n", "line 3: '-' may be a position, or mean no move"),
            ("b a\na None\n", "line 2"),
            ("from,to\nc,\"a, b\"\nb,a\n", "line 2: 'a, b' may be one name, or a list"),
            ("from,to\n\"(1,1)\",\"[(0,1), (1,0)]\"\n\"(0,1)\",\"(0,0)\"\n", "a list"),
            ("from,to\na,b + c\nb,c\n", "line 2"),
            ("from,to\na b\n", "separator"),
            ("from,to\na,\"b\"c\n", "closing quote"),
            ("a b\nb c\n//start\n", "line 3"),
            ("1 a\n2 b\n#\n1 2\n", "Trivial Graph Format"),
            ("#.# ..#\n..# ...\n", "line 1"),
            ("<?xml version=\"1.0\"?>\n<graphml>\n", "GraphML"),
            ("{\"a\": [\"b\"], \"b\": []}\n", "JSON"),
            ("import networkx\nG.add_edge(1, 2)\n", "line"),
            ("digraph { 1a -> b }", "quotes"),
            ("graph { a -- b }", "digraph"),
            ("digraph {\n a -> b [dir=back] }", "line 2"),
            ("digraph { a-b -> c }", "quotes"),
            ("digraph { 1,2 -> 1,1 }", "quotes"),
            ("digraph { a -> b + c }", "quotes"),
            ("digraph { a -> b", "cut short"),
            ("digraph { a } digraph { b }", "one"),
        ],
    );
    all_refused(
        "adjacency",
        &[
            ("a -> b + c\n", "sum"),
            ("a: [b, c]\nb: [c]\n", "line 1"),
            ("My game\na b\n", "title"),
            ("start left right\n\ns1 s2\n", "title"),
            ("b: a\na: none\n", "line 2"),
            ("b: a\na: []\n", "line 2"),
            ("a -> b | c\n", "separate"),
            ("a > b c\nb > c\n", "separate"),
            ("from,to\na,\"b, c\"\nb,c\n", "a list"),
            ("a:b,c\n", "colon"),
            ("{0: [], 1: [0]}\n", "dictionar"),
            ("g = {0: [1]}\n", "dictionar"),
            ("[{}, {1}, {1, 2}]\n", "dictionar"),
        ],
    );
}

/// The values are those of the edges that Graphviz 2.43 lists for each file.
#[test]
fn graphviz_means_what_it_does_in_graphviz() {
    for (file, values) in [
        ("digraph { subgraph s {a} subgraph s {b} -> c }", "a=1 b=1 c=0"),
        ("digraph { { subgraph s {a} } subgraph s {b} -> c }", "a=0 b=1 c=0"),
        ("digraph { subgraph s { subgraph t {a} } subgraph s {b} -> c }", "a=1 b=1 c=0"),
        ("digraph { subgraph s {a} { subgraph s {b} } -> c }", "a=0 b=1 c=0"),
        ("digraph { { a -> b } -> c -> {} }", "a=2 b=1 c=0"),
        ("digraph { a, b -> c:p:sw }", "a=1 b=1 c=0"),
        ("DiGraph 7 { \"a\" + \"b\" -> <cd>; \"c\\\nd\" -> e; ab -> e }", "ab=2 cd=1 e=0"),
        ("digraph { 01 -> 1 -> 1.0 -> -.5 }", "01=1 1=0 1.0=1 -.5=0"),
        ("digraph {\n# 3 \"f\"\n\"u\\v\" -> \"w\\\\\" [a=b; c=<<b>d</b>>][] }", "u\\v=1 w\\\\=0"),
    ] {
        all_give("graph", values, &[file]);
    }
}

/// Names outgrow the hash table several times, beside numbers that are not hashed.
#[test]
fn many_names_keep_their_moves() {
    const LEN: usize = 6000;
    let name = |place: usize| if place % 5 < 3 { place.to_string() } else { format!("p{place}") };
    let mut places: Vec<usize> = (0..LEN).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut places);
    let mut text = String::new();
    places.iter().for_each(|&place| writeln!(text, "{} {}", name(place + 1), name(place)).unwrap());
    let result = grundy::internals::exercise_reader("graph", text.as_bytes()).unwrap();
    let mut found: Vec<&str> = result.split(' ').collect();
    let mut expected: Vec<String> =
        (0..=LEN).map(|place| format!("{}={}", name(place), place % 2)).collect();
    found.sort_unstable();
    expected.sort_unstable();
    assert!(found == expected);
}

/// What the head has decided holds for the lines beyond it.
#[test]
fn long_files_read_as_short_ones_do() {
    const LEN: usize = 3000;
    let values: Vec<String> =
        (0..=LEN).rev().map(|place| format!("p{place}={}", place % 2)).collect();
    for (header, between) in [("", " "), ("", ","), ("", "\t"), ("from;to\n", ";"), ("", " -> ")] {
        let moves = (0..LEN).rev().map(|place| format!("p{}{between}p{place}\n", place + 1));
        let text = header.to_string() + &moves.collect::<String>();
        all_give("graph", &values.join(" "), &[&text]);
        if between == " " {
            all_refused("graph", &[(&(text + "3000 moves\n"), "line 3001")]);
        } else if !header.is_empty() {
            all_refused(
                "graph",
                &[(&(text.clone() + "p0;NA\n"), "line 3002"), (&(text + ";p0\n"), "line 3002")],
            );
        }
    }
}

#[test]
fn a_position_may_have_many_options() {
    let lines = (0..70)
        .map(|heap| (0..=heap).rev().map(|left| left.to_string()).collect::<Vec<_>>().join(" "));
    let expected: Vec<String> = (0..70).map(|heap| format!("{heap}={heap}")).collect();
    all_give("adjacency", &expected.join(" "), &[&lines.collect::<Vec<_>>().join("\n")]);
}
