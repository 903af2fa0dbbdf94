//! The files of `sub:@FILE` and of a sweep's `@FILE`.

use super::{all_give, all_refused};

pub const CLEAN: &str = "sub:2,5,11,14";
pub const FORMS: &[&str] = &[
    "2 5 11 14",
    "2, 5,\n11, 14\n",
    "2 5\n11 14\n",
    "{2, 5, 11, 14}\n",
    "S = {2, 5, 11, 14}\n",
    "Moves: 2, 5,\n11, 14\n",
    "Out[3]= {2, 5, 11, 14}\n",
    "S := [ 2, 5, 11, 14 ];\n",
    "a(1) = 2\na(2) = 5\na(3) = 11\na(4) = 14\n",
    "2 5 11 14 #comment\n",
    "1 2 #first\n2 5\n3 11 #3rd\n4 14\n",
    "n move\n1 2 #first one\n2 5 # next\n3 11\n4 14\n",
    "n,move\n1,2 #first\n#no row\n2,5\n3,11\n4,14\n",
    "np.array([2, 5, 11, 14])\n",
    "%I A999001\n%S A999001 2,5,11,14\n%N A999001 A set.\n%O A999001 1,1\n",
    "| n | move | note |\n|---|---|---|\n| 1 | 2 | |\n| 2 | 5 | |\n| 3 | 11 | a |\n| 4 | 14 | |\n",
    "n 1 2 3 4\nmove 2 5 11 14\n",
    "n,move,note\n1,2,take one; easy\n2,5,\n3,11,\n4,14,\n",
    "2\n5 11 14\n",
    "sub:2,5,11,14\n",
    "c(2, 5, 11, 14)\n",
    "14\n2\n11\n5\n",
    "Allowed moves\n2\n5\n11\n14\n",
    "Moves of game 7\n\nmove\n2\n5\n11\n14\n",
    "1 2\n2 5\n3 11\n4 14\n",
    "Squares\n0 2\n1 5\n2 11\n3 14\n",
    "0.137\n1 2\n2 5\n3 11\n4 14\n",
    "1. 2\n2. 5\n3. 11\n4. 14\n",
    "n,a(n)\n1,2\n2,5\n3,11\n4,14\n",
    "\"\",\"x\"\n\"1\",2\n\"2\",5\n\"3\",11\n\"4\",14\n",
    "\"x\"\n\"1\" 2\n\"2\" 5\n\"3\" 11\n\"4\" 14\n",
    ",move\n0,2\n1,5\n7,11\n9,14\n",
    ",0\n0,2\n1,5\n2,11\n3,14\n",
    ",primes\n0,2\n1,5\n2,11\n3,14\n",
    "move;cost\n2;7\n5;7\n11;8\n14;9\n",
    "note,move\n\"a \"\"b\"\",\nc\",2\n,5\nx,11\ny,14\n",
    "[1]  2  5\n[3] 11 14\n",
];

#[test]
fn forms_give_the_same_set() {
    all_give("moves", CLEAN, FORMS);
    all_give(
        "moves",
        CLEAN,
        &["{\"moves\": [2, 5, 11, 14]}", "{\n \"S\": [\n  2,\n  5,\n  11,\n  14\n ]\n}\n"],
    );
    all_give("moves", "sub:1..3,5,8,13", &["1 2 3\n5 8 13\n", "1-3\n5-5\n8\n13\n"]);
    all_give("moves", "sub:2,1200", &["2\n\"1,200\"\n", "2 1_200"]);
    all_give("moves", "sub:7,squares", &["7\nsquares\n", "squares, 7"]);
    all_give("moves", "sub:3,5,7,9", &["3\n5\n7\n9\n", "3 5 7 9"]);
    all_give("moves", "sub:1..10", &["1…10", "1 ... 10", "1-10"]);
    all_give("moves", "sub:1..3", &["k = 1, 2, 3"]);
}

#[test]
fn doubtful_files_are_refused() {
    all_refused(
        "moves",
        &[
            ("Squares\n2\n5\n", "line 1: this may be a title"),
            ("Moves: 2, 5\n3, 14\n4, 20\n", "more than one list"),
            ("2\nsqares\n", "did you mean squares"),
            ("14 3\n4 1 3\n", "count"),
            ("1:3\n2:7\n", "line 1"),
            ("1 | 2 | 5\n3 | 7 | 9\n", "line 1"),
            ("1 12\n3\n", "count"),
            ("3\n4 5 6\n", "count"),
            ("move cost\n2 7\n9 12\n", "table"),
            ("4\n2 5 11 14\n", "line 1: these may all be moves"),
            ("3\n1\n2\n5\n", "count"),
            ("3 1 2 5\n", "count"),
            (
                &format!(
                    "600\n{}",
                    (1..=600).map(|step| format!("{}\n", 7 * step)).collect::<String>()
                ),
                "count",
            ),
            ("100\n4\n2 5 11 14\n", "line 3"),
            ("2024\n\n2\n5\n11\n", "line 1"),
            ("1 2 3 4\n2 5 11 14\n", "line 1: this may be a list, or a table"),
            ("2 1\n5 2\n11 3\n", "line 1"),
            ("3 11\n2 5\n1 2\n", "line 1: this may be a list, or a table"),
            ("[1, 2; 2, 5; 3, 11]\n", "line 1: two kinds of separator"),
            ("1 - 2\n2 - 5\n3 - 11\n", "line 1: these may all be moves"),
            ("c(2L, 5L)\n", "line 1: '2l' is not a number"),
            ("{\"moves\": [2, 5], \"heaps\": [7]}", "one list"),
            ("10 3\n1 3 4\n", "count"),
            ("2\n5\n1,200\n", "line 3"),
            ("2\n5\n1 200\n", "line 3"),
            ("2, 5, 1,200\n", "1,200"),
            ("1,200\n2,450\n3,100\n", "line 1"),
            ("1 2\n2 5\n", "table"),
            ("1 2\n2 5\n4 11\n5 14\n", "line 3"),
            ("1 2\n2 5\n3\n4 14\n", "line 1"),
            ("1,2,7\n2,5,7\n3,11,7\n", "table"),
            ("low,high\n2,5\n11,14\n", "columns"),
            ("move\nabout 2\n5\n", "line 2"),
            ("move\n#N/A\n5\n", "line 2"),
            ("[1] 2 5\n[4] 14\n", "line 2"),
            ("[(1, 2), (2, 5)]", "more than one list"),
            ("{1, 2}\n{3, 4}\n", "line 2"),
            ("[2, 5, 1", "not closed"),
            ("range(1, 10, 2)\n", "line 1"),
            ("S = list(range(1, 10))\n", "line 1"),
            ("powers(2)\n", "line 1"),
            ("primes(20)\n", "line 1"),
            ("powers(2)\n\n7 9\n", "line 1"),
            ("move weight\n1 10\n2 20\n3 30\n", "line 1: this may be a title, or the header"),
            ("move weight\n1 10 #light\n", "line 1: this may be a title, or the header"),
            ("Moves: 1..5\n\n7 9\n", "line 1: this may be a title"),
            ("Moves: 1..5\n\n1 7\n2 9\n3 11\n", "line 1: this may be a title"),
            ("Set: squares\nn,move\n1,7\n2,9\n", "line 1: this may be a title"),
            ("Take 1..5\n\n7 9\n", "line 1: this may be a title"),
            ("Set: squares\n7\n", "line 1: this may be a title"),
            ("n = 100\n\nS = {2, 5}\n", "line 1: this may be a title"),
            ("n,move\n#1,2\n2,5\n", "line 2: this #"),
            ("1 3 ... 9", "a range needs both its ends"),
        ],
    );
}

#[test]
fn lists_of_games() {
    let forms = [
        "0.77\nsub:1,3\n",
        "game\nkayles\nsub:1,3\n",
        "My games\n\nGame\n\"0.77\",\n\"sub:1,3\",\n",
        ",game\n0,0.77\n1,\"sub:1,3\"\n",
        "\"\",\"x\"\n\"1\",\"0.77\"\n\"2\",\"sub:1,3\"\n",
        "game;note\n0.77;old\nsub:1,3;new\n",
    ];
    all_give("games", "[Game(0.77), Game(sub:1,3)]", &forms);
    all_refused("games", &[("0.77\n0,77\n", "line 2"), ("kales\n0.77\n", "kayles")]);
}

#[test]
fn a_set_neither_loses_moves_to_the_next_column_nor_gains_any() {
    let forms = [
        "game,period\n\"sub:1,3\",2\n",
        "game\tperiod\nsub:1,3\t2\n",
        "game;period\nsub:1,3;2\n",
        "sub:1, 3\n",
        "sub:1 3\n",
    ];
    all_give("games", "[Game(sub:1,3)]", &forms);
    all_give("games", "[Game(sub:1)]", &["game,period\n\"sub:1\",2\n", "game,status\nsub:1,none"]);
    all_refused(
        "games",
        &[
            ("game,period\nsub:1,3\n", "line 2: the next cell"),
            ("game,period,note\nsub:1, 3,2\n", "line 2: the next cell"),
            ("sub:1,3\t2\n", "line 1: this may be one game, or several columns"),
            ("sub:1,3;2\n", "columns"),
            ("game\nsub:1,3 2\n", "columns"),
        ],
    );
}
