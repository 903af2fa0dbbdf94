//! No output takes the place of saved work, or of what the run was read from.

use super::Desk;

#[test]
fn saved_work_is_replaced_only_by_force() {
    for make in [
        "period 0.77 --checkpoint kept.svg",
        "stats 0.77 -n 9 --checkpoint kept.svg",
        "sweep 0.7 -o kept.svg",
    ] {
        let desk = Desk::new();
        desk.ok(make);
        desk.ok("sweep 0.3 -o shard.csv");
        let before = desk.read("kept.svg");
        for command in ["table nim -n 2", "table nim -n 2 --format grundy", "plot nim -n 2"] {
            desk.refuses(&format!("{command} -o kept.svg"), "--force");
        }
        for command in ["sweep 0.3 -o", "sweep --merge shard.csv -o", "period nim --checkpoint"] {
            desk.refuses(&format!("{command} kept.svg"), "choose another file");
        }
        assert!(desk.read("kept.svg") == before, "{make}");
        desk.ok("plot nim -n 2 -o kept.svg --force");
        desk.write("kept.svg", before);
        desk.ok("table nim -n 2 -o kept.svg --force");
        assert_eq!(desk.read("kept.svg"), b"0 0\n1 1\n2 2\n");
    }
}

#[test]
fn a_sweep_that_a_spreadsheet_saved_is_spared() {
    let desk = Desk::new();
    let saved = format!("\u{feff}# notes\r\n{}", desk.ok("sweep 0.7").replace(',', ";"));
    desk.write("s.csv", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    desk.refuses("table nim -n 2 -o s.csv", "output of a sweep");
}

#[test]
fn inputs_are_replaced_only_by_force() {
    let desk = Desk::new();
    let inputs =
        [("moves.svg", "1 3 4\n"), ("values.svg", "0 0\n1 1\n2 2\n"), ("0.7.grundy", "0.7\n")];
    inputs.iter().for_each(|(name, text)| desk.write(name, text));
    std::fs::hard_link(desk.path("moves.svg"), desk.path("link")).unwrap();
    for command in [
        "table sub:@moves.svg -n 2 -o ./moves.svg",
        "table sub:@link -n 2 -o moves.svg",
        "table allbut:@moves.svg -n 2 --format outcomes -o moves.svg",
        "table sub:@- -n 2 -o moves.svg < moves.svg",
        "plot sub:@moves.svg -n 2 -o moves.svg",
        "table values.svg -n 1 -o values.svg",
        "table - -n 1 -o values.svg < values.svg",
        "plot values.svg -o values.svg",
        "period sub:@moves.svg --checkpoint moves.svg",
        "sweep sub:@moves.svg -o moves.svg",
        "sweep @0.7.grundy -o 0.7.grundy",
        "sweep @0.7.grundy --tables .",
    ] {
        desk.refuses(command, "choose another file");
    }
    assert!(inputs.iter().all(|(name, text)| desk.read(name) == text.as_bytes()));
    desk.ok("table sub:@moves.svg -n 2 -o values.svg");
    desk.ok("table sub:@moves.svg -n 2 -o moves.svg --force");
    assert_eq!(desk.read("moves.svg"), b"0 0\n1 1\n2 0\n");
}

#[test]
fn a_read_only_file_is_spared() {
    let desk = Desk::new();
    desk.write("kept.txt", "kept");
    let mut permissions = desk.path("kept.txt").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(desk.path("kept.txt"), permissions).unwrap();
    desk.refuses("table nim -n 2 -o kept.txt", "read-only");
    assert_eq!(desk.read("kept.txt"), b"kept");
}

#[test]
fn a_merge_spares_its_shards_and_notes() {
    let desk = Desk::new();
    desk.ok("sweep 0.7 -o only.csv");
    desk.write("notes.csv", "# to do\n");
    desk.refuses("sweep --merge only.csv -o only.csv", "one of the shards");
    desk.refuses("sweep --merge only.csv -o notes.csv", "choose another file");
    assert_eq!(desk.read("notes.csv"), b"# to do\n");
}

#[cfg(unix)]
#[test]
fn a_log_behind_standard_output_is_added_to() {
    let desk = Desk::new();
    desk.write("log", "before\n");
    let log = std::fs::File::options().append(true).open(desk.path("log")).unwrap();
    assert!(
        desk.command("table nim -n 1 -q -o /dev/stdout").stdout(log).status().unwrap().success()
    );
    assert_eq!(desk.read("log"), b"before\n0 0\n1 1\n");
}
