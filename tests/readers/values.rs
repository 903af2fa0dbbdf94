//! Sequence files.

use grundy::internals::exercise_reader;

use super::{all_give, all_refused};

pub const CLEAN: &str = "0: [0, 1, 2, 3, 1, 4]";
pub const FORMS: &[&str] = &[
    "0 1 2 3 1 4",
    "0, 1, 2,\n3, 1, 4, ...\n",
    "value\n0\n1\n2\n3\n1\n4\n",
    "[\n 0,\n 1,\n 2,\n 3,\n 1,\n 4\n]\n",
    "Kayles: 0, 1, 2, 3, 1, 4\n",
    "0.77: 0, 1, 2, 3, 1, 4\n",
    "Kayles: 0, 1, 2,\n3, 1, 4\n",
    "G = [\n 0, 1,\n 2, 3,\n 1, 4\n]\n",
    "G = [0, 1,\n2, 3, 1, 4]\n",
    "array([0, 1, 2, 3, 1, 4], dtype=uint8)\n",
    "Out[3]= {0, 1, 2, 3, 1, 4}\n",
    "Out[12]: [0, 1, 2, 3, 1, 4]\n",
    "%1 = [0, 1, 2, 3, 1, 4]\n",
    "int g[] = {0, 1, 2, 3, 1, 4};\n",
    "n,0,1,2,3,4,5\nG,0,1,2,3,1,4\n",
    "x 0 1 2\ng(x) 0 1 2\n\nx 3 4 5\ng(x) 3 1 4\n",
    "| n | 0 | 1 | 2 | 3 | 4 | 5 |\n|---|---|---|---|---|---|---|\n| G(n) | 0 | 1 | 2 | 3 | 1 | 4 \
     |\n",
    "| outcome | G(n) | n |\n|---|---|---|\n| P | 0 | 0 |\n| N | 1 | 1 |\n| N | 2 | 2 |\n| N | 3 \
     | 3 |\n| N | 1 | 4 |\n| N | 4 | 5 |\n",
    "heap,value,note\n0,0,take one; easy\n1,1\n2,2\n3,3\n4,1\n5,4\n",
    "% Kayles\n\\begin{tabular}{r|rrrr}\n$n$ & 0 & 1 & 2 & 3 \\\\\n\\hline\n0 & 0 & 1 & 2 & \
     \\textbf{3} \\\\\n4 & 1 & 4 \\\\\n\\end{tabular}\n",
    "0) 0\n1) 1\n2) 2\n3) 3\n4) 1\n5) 4\n",
    "[0] 0\n[1] 1\n[2] 2\n[3] 3\n[4] 1\n[5] 4\n",
    "value\n0 0\n1 1\n2 2\n3 3\n4 1\n5 4\n",
    "sub:1,3,4\n0 1 2 3 1 4\n",
    "Values of Kayles\n0 1 2 3\n1 4\n",
    "[1] 0 1 2 3\n[5] 1 4\n",
    "0 0\n1 1\n2 2\n3 3\n4 1\n5 4\n",
    "0.137\n0 0\n1 1\n2 2\n3 3\n4 1\n5 4\n",
    "Heaps 0 to 5\n0 0\n1 1\n2 2\n3 3\n4 1\n5 4\n",
    "Grundy numbers\n0 0\n1 1\n2 2\n3 3\n4 1\n5 4\n",
    "Kayles\n======\nRows: 6\n\nheap,value\n0,0\n1,1\n2,2\n3,3\n4,1\n5,4\n",
    "value;heap\n0;0\n1;1\n2;2\n3;3\n1;4\n4;5\n",
    "\theap\tvalue\n7\t0\t0\n8\t1\t1\n9\t2\t2\n10\t3\t3\n11\t4\t1\n12\t5\t4\n",
    "   heap  value\n0     0      0\n1     1      1\n2     2      2\n3     3      3\n4     4      \
     1\n5     5      4\n",
    "\"\",\"x\"\n\"1\",0\n\"2\",1\n\"3\",2\n\"4\",3\n\"5\",1\n\"6\",4\n",
    "\"x\"\n\"1\" 0\n\"2\" 1\n\"3\" 2\n\"4\" 3\n\"5\" 1\n\"6\" 4\n",
    ",0,1\n0,0,0\n1,1,1\n2,2,2\n3,3,3\n4,4,1\n5,5,4\n",
    "game,n,g\nk,0,0\nk,1,1\nk,2,2\nk,3,3\nk,4,1\nk,5,4\n",
    "n,note,value\n0,\"a \"\"b\"\",\n9,,9\",0\n1,,1\n2,,2\n3,12\" board,3\n4,,1\n5,,4\n",
    "[(0, 0), (1, 1), (2, 2),\n (3, 3), (4, 1), (5, 4)]\n",
    "{0: 0, 1: 1, 2: 2, 3: 3, 4: 1, 5: 4}\n",
    "(0, 0)\n(1, 1)\n(2, 2)\n(3, 3)\n(4, 1)\n(5, 4)\n",
    "     +0 +1 +2 +3\n000+ 0 1 2 3\n004+ 1 4\n",
    "  | 0 1 2 3\n--+--------\n0 | 0 1 2 3\n4 | 1 4\n",
    "| n | G |\n|---|---|\n| 0 | 0 |\n| 1 | 1 |\n| 2 | 2 |\n| 3 | 3 |\n| 4 | 1 |\n| 5 | 4 |\n",
    "G(0) = 0\nG(1) = 1\nG(2) = 2\nG(3) = 3\nG(4) = 1\nG(5) = 4\n",
    "{\"game\":\"0.77\",\"from\":0,\"values\":[0,1,2,3,1,4]}\n",
    "%I A000000\n%S A000000 0,1,2,\n%T A000000 3,1,4\n%N A000000 The \"game.\n%O A000000 0,3\n",
];

#[test]
fn forms_give_the_same_values() {
    all_give("values", CLEAN, FORMS);
}

#[test]
fn a_file_that_names_its_heaps_may_start_anywhere() {
    let forms = [
        "7 2\n8 1\n9 4\n",
        "[7] 2\n[8] 1\n[9] 4\n",
        "7:2\n8:1\n9:4\n",
        "size,nimber,zero\n7,2,0\n8,1,0\n9,4,0\n",
        "{\"values\": [2.0, 1, 4], \"from\": 7}",
        "{\"7\": 2, \"8\": 1, \"9\": 4}",
        "%S A000000 2,1,4\n%O A000000 7,1\n",
    ];
    all_give("values", "7: [2, 1, 4]", &forms);
}

#[test]
fn a_wrapped_list_is_no_table() {
    all_give("values", "0: [0, 5, 7, 1, 5, 7, 2, 5, 7, 0]", &["0 5 7 1\n5 7 2 5\n7 0\n"]);
    all_give(
        "values",
        "0: [0, 5, 7, 1, 5, 7, 2, 5, 7]",
        &["[0, 5, 7,\n 1, 5, 7,\n 2, 5, 7]\n", "0,5,7,\n1,5,7,\n2,5,7\n"],
    );
    all_give(
        "values",
        "0: [0, 0, 1, 1, 2, 2]",
        &["0 0 1 1 2 2\n", "0, 0, 1, 1, 2, 2\n", "0\n0\n1\n1\n2\n2\n"],
    );
}

#[test]
fn long_rows_read_as_short_ones_do() {
    for len in [2000, 2500, 5000, 20_000] {
        let values: Vec<usize> = (0..len).map(|heap| heap % 7).collect();
        let row = |cells: &[usize]| format!("{cells:?}").replace(['[', ']', ' '], "");
        let (above, below) = (row(&(0..len).collect::<Vec<_>>()), row(&values));
        all_give("values", &format!("0: {values:?}"), &[&format!("n,{above}\nvalue,{below}\n")]);
        all_give("values", &format!("0: {:?}", values.repeat(2)), &[&format!("{below}\n{below}")]);
        for end in ["\n", ",\n"] {
            let file = format!("{above}{end}{below}{end}");
            all_refused("values", &[(&file, "line 1: this may be a list, or a table")]);
        }
    }
}

#[test]
fn doubtful_files_are_refused() {
    all_refused(
        "values",
        &[
            ("0,0,1\n1,1,0\n2,2,0\n", "line 1: this may be a list, or a table"),
            (&format!("{}c\n{}1\n", "c,".repeat(99), "1,".repeat(99)), "..."),
            ("a,b,c\n0,0,1\n1,1,0\n", "a, b, c"),
            ("0 0 1 2\n3 3 1 4\n6 3 2 1\n", "table"),
            ("0 1 2 3 4\n0 1 2 3 1\n", "table"),
            ("0 1 2\n0 1 2\n3 4 5\n3 1 4\n", "table"),
            ("0,0; 1,1; 2,2; 3,3; 4,1\n", "line 1: two kinds of separator"),
            ("g = [0, 0; 1, 1; 2, 2; 3, 3]\n", "line 1: two kinds of separator"),
            ("0 0, 1 1, 2 2\n", "line 1: two kinds of separator"),
            ("0,0 1,1 2,2\n", "line 1: two kinds of separator"),
            ("value\n1 0\n2 1\n3 2\n", "row numbers"),
            ("1 2 3 4\n1 2 3 1\n5 6\n4 3\n", "table"),
            ("x\n1 0\n2 1\n3 2\n", "row numbers"),
            ("sg\n1 0\n2 1\n3 2\n", "row numbers"),
            ("index,k,value\n0,5,4\n1,6,3\n", "which column holds the heaps"),
            ("1\n5\n0 1 2 3 1\n", "line 3"),
            ("5 100\n0 1 2 3 1\n", "line 1: this line may hold values"),
            ("2024\n[0, 1, 2, 3, 1]\n", "line 2"),
            ("77\n\n0\n1\n2\n", "line 1: this line may hold values"),
            ("01231 43214 26412\n", "line 1: each of these digits"),
            ("Kayles\nn=0 g=0\nn=1 g=1\n", "line 2"),
            ("n,0,1,2,3,4\nG,0,1,2,3\n", "line 2"),
            ("n 0 1 2\nG 0 1 2\nH 0 1 0\n", "line 3"),
            ("n = 20..29: 1 4 6 7\n", "line 1: a number here may say which heap comes first"),
            ("Table 1\n0\n1\n2\n", "which heap"),
            ("n | 1 2 3\n0 | 1 2 3\n3 | 1 4 3\n", "line 2"),
            ("Offset 1: 1, 1, 2, 0\n", "which heap"),
            ("Values from heap 5\n\n4\n3\n2\n", "which heap"),
            ("From n=5\nnote,value\na,4\nb,3\n", "which heap"),
            ("Moves: 1 3 4\n0 1 0 1 2\n", "line 2"),
            ("0\t1\t\t3\t1\n", "missing"),
            ("0 0\n1\n2 2\n", "line 1"),
            ("heap,value\n0\n1\n2\n", "line 2"),
            ("Kayles: 0, 1, 2\nNim: 0, 1, 2\n", "line 2"),
            ("5\n0 1 2 3 1\n", "count"),
            ("5\n0\n1\n2\n3\n1\n", "count"),
            ("O,1,2,3,1\n4,3,2\n", "line 1"),
            ("0\n1\n1,200\n", "line 3"),
            ("0\n\"\"\n2\n3\n", "line 3"),
            ("heap\n0\n1\n", "no column of values"),
            ("heap,value\n0,0\n1,\n", "line 3"),
            ("heap,value\n0,0\n1,1,000\n", "line 3"),
            (",value\n1,0\n2,1\n", "row numbers"),
            ("000+ 0 1 2\n004+ 1 4\n", "line 2"),
            ("[(0, 0), (2, 2)]", "heap 2"),
            ("[[0, 1, 2], [3, 1, 4]]", "more than one list"),
            ("[0, 1, 2", "not closed"),
            ("{\"offset\": 1, \"values\": [1, 2]}", "`from`"),
            ("{\"from\": 0,\n\"values\": [1, -2]}", "line 2"),
            ("%S A000000 1,2\n%U A000000 3\n", "line 2"),
            ("n,value\n0,0\n1,\"1\n2,2\n", "line 3: a quote"),
            ("value weight\n0 10\n1 20\n", "line 1: this may be a title, or the header"),
            ("range(0, 10, 2)\n", "line 1"),
            ("0 1 2 #N/A 1\n", "line 1"),
            ("0 1 2 #NV 1\n", "line 1"),
            ("0 1 2 ### 1\n", "line 1"),
            ("LWLWWWWLW\n", "outcomes"),
            ("0 0\n1 1\u{0}\n", "line 2"),
        ],
    );
}

pub fn npy(kind: &str, shape: &str, items: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}\n");
    [
        b"\x93NUMPY\x01\x00".as_slice(),
        &(header.len() as u16).to_le_bytes(),
        header.as_bytes(),
        items,
    ]
    .concat()
}

#[test]
fn arrays_of_any_type() {
    let read = |kind, shape, items: &[u8]| exercise_reader("values", &npy(kind, shape, items)).ok();
    let floats = [3f32.to_le_bytes(), 258f32.to_le_bytes()].concat();
    for (kind, items) in [("<u2", &[3, 0, 2, 1][..]), (">i2", &[0, 3, 1, 2]), ("<f4", &floats)] {
        assert_eq!(read(kind, "(2,)", items).as_deref(), Some("0: [3, 258]"), "{kind}");
    }
    for (kind, shape) in
        [("|i1", "(2,)"), ("|b1", "(2,)"), ("|u1", "(1, 2)"), ("|u1", "(3,)"), ("|u1", "(1,)")]
    {
        assert_eq!(read(kind, shape, &[1, 255]), None, "{kind} {shape}");
    }
}
