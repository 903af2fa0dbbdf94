//! What holds for every reader, on seeded changes of the files that it reads.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use grundy::internals::{READERS, exercise_reader};
use grundy::{Error, Graph, Options, Reading, Subject, Sweep};

use super::{graphs, moves, values};

const SAMPLES: [(&str, &str, &[&str]); 3] = [
    ("moves", moves::CLEAN, moves::FORMS),
    ("values", values::CLEAN, values::FORMS),
    ("graph", graphs::CLEAN, graphs::FORMS),
];

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(unit).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

fn saved_again(text: &str) -> Vec<Vec<u8>> {
    let as_text = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n"),
        text.trim_end().to_string(),
        format!("\u{feff}{text}"),
        format!("# Zoë's file\n\n{text}\n\n"),
        format!("```\n{text}\n```\n"),
    ];
    let as_utf16 =
        [utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes), utf16(text, u16::to_be_bytes)];
    as_text.into_iter().map(String::into_bytes).chain(as_utf16).collect()
}

#[test]
fn a_file_that_is_saved_again_gives_the_same() {
    for (reader, clean, forms) in SAMPLES {
        for bytes in forms.iter().flat_map(|form| saved_again(form)) {
            let outcome = exercise_reader(reader, &bytes).map_err(|error| error.to_string());
            assert_eq!(outcome.as_deref(), Ok(clean), "{:?}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn western_files_keep_their_letters() {
    for name in [
        "Café", "Crème", "Züge", "größer", "año", "Åsa", "São", "é", "à1", "Ø", "ÉTÉ", "x²", "½",
        "µ", "§3",
    ] {
        for text in [
            format!("a {name}"),
            format!("a {name}\n"),
            format!("{}a {name}\n", "# filler\n".repeat(9000)),
        ] {
            assert_eq!(exercise_reader("graph", &latin1(&text)).unwrap(), format!("a=1 {name}=0"));
        }
    }
    assert_eq!(exercise_reader("moves", b"1\x8510\n").unwrap(), "sub:1..10");
}

/// A file is decoded in pieces, which may end inside a character or a line break.
#[test]
fn the_place_of_a_piece_does_not_matter() {
    for filler in (1 << 14) - 12..1 << 14 {
        let text = format!("#{}\r\na é\r\né b\r\nb c d\r\n", "-".repeat(filler));
        assert!(
            exercise_reader("graph", text.as_bytes()).unwrap_err().to_string().contains("line 4")
        );
        assert_eq!(
            exercise_reader("graph", text.replace("b c d", "").as_bytes()).unwrap(),
            "a=0 é=1 b=0"
        );
    }
}

#[test]
fn a_file_that_changes_its_encoding_is_refused() {
    let bytes =
        ["a é\n".as_bytes(), "# filler\n".repeat(30_000).as_bytes(), &latin1("é b\n")].concat();
    assert!(
        exercise_reader("graph", &bytes)
            .unwrap_err()
            .to_string()
            .contains("line 30002: the encoding changes")
    );
}

#[test]
fn packed_files_are_refused_by_name() {
    for start in [&b"\x1f\x8b\x08\x00"[..], b"PK\x03\x04\x14\x00"] {
        for reader in ["moves", "values", "graph", "games"] {
            assert!(exercise_reader(reader, start).unwrap_err().to_string().contains("compressed"));
        }
    }
}

#[test]
fn a_message_quotes_only_the_start_of_a_token() {
    for token in ["1", "x", "1.", "é", "9-", "(", "1,234,"].map(|piece| piece.repeat(20_000)) {
        for form in [
            "@",
            "0 0\n1 @",
            "n,value,from,to,game\n0,@,@,@,@",
            "digraph { a -> @",
            "{\"values\": \"@\"}",
            "a @ b",
        ] {
            for reader in READERS {
                let outcome = exercise_reader(reader, form.replace('@', &token).as_bytes());
                let len = outcome.err().map_or(0, |error| error.to_string().len());
                assert!(len < 500, "{reader} on {form:?} with {}", &token[..4]);
            }
        }
    }
}

/// A table that has lost or gained something is refused, or still gives each heap its own value.
#[test]
fn damage_to_a_table_moves_no_value() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..600 {
        let separator = [" ", ",", ";", "\t"][rng.usize(..4)];
        let values: Vec<u64> = (0..12).map(|_| rng.u64(..9)).collect();
        let mut lines: Vec<String> =
            (0..12).map(|heap| format!("{heap}{separator}{}", values[heap])).collect();
        let at = rng.usize(..lines.len());
        match rng.u8(..5) {
            0 => _ = lines.remove(at),
            1 => lines.insert(at, lines[at].clone()),
            2 => lines[at] = at.to_string(),
            3 => lines[at] = format!("{at}{separator}NA"),
            _ => lines.insert(at, "Page two".into()),
        }
        let text = ["", "Kayles\n", "heap,value\n"][rng.usize(..3)].replace(',', separator)
            + &lines.join("\n");
        if let Ok(result) = exercise_reader("values", text.as_bytes()) {
            let rightly = [(0, 12), (1, 12), (0, 11)]
                .map(|(first, end)| format!("{first}: {:?}", &values[first..end]));
            assert!(rightly.contains(&result), "{text:?} gives {result}");
        }
    }
}

#[test]
fn no_reader_panics() {
    const SPLICES: [&str; 24] = [
        "\n",
        " ",
        ",",
        ";",
        "\t",
        "\"",
        "#",
        "->",
        "+",
        ":",
        "|",
        "[",
        "]",
        "(",
        "{",
        "}",
        "é",
        "…",
        "=",
        "-",
        "0",
        ".",
        "\u{a0}",
        "18446744073709551615",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut samples: Vec<Vec<u8>> =
        SAMPLES.iter().flat_map(|sample| sample.2).map(|form| form.as_bytes().into()).collect();
    samples.push(values::npy("<u2", "(2,)", &[3, 0, 2, 1]));
    samples.push(include_bytes!("../fixtures/shard-0-v1.csv").into());
    for _ in 0..1500 {
        let mut bytes = samples[rng.usize(..samples.len())].clone();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=bytes.len());
            bytes.splice(
                at..bytes.len().min(at + rng.usize(..3)),
                SPLICES[rng.usize(..SPLICES.len())].bytes(),
            );
        }
        READERS.iter().for_each(|reader| _ = exercise_reader(reader, &bytes));
    }
}

#[test]
fn reading_stops_when_it_is_cancelled() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file.txt");
    // Any reader that went on would refuse this line.
    std::fs::write(&path, "0 ? 1 ? 2\n").unwrap();
    let mut options = Options::default();
    options.cancel = Some(Arc::new(AtomicBool::new(true)));
    let (name, reading) = (path.to_str().unwrap(), Reading::default());
    let errors = [
        Subject::open(name, &reading, &options).err(),
        Subject::open(&format!("sub:@{name}"), &reading, &options).err(),
        Graph::read(name, &reading, &options).err(),
        Sweep::builder(&[format!("@{name}")]).build(&options).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Interrupted))), "{errors:?}");
}
