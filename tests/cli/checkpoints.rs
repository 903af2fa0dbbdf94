//! A checkpoint serves as a table, though it holds few of its heaps.

use super::Desk;

/// One that splits heaps, and one that does not.
const GAMES: [&str; 2] = ["0.454", "sub:101,3011,30000,33011,77777"];

#[test]
fn every_command_reads_a_checkpoint_as_it_does_the_table() {
    for game in GAMES {
        let desk = Desk::new();
        desk.run(&format!("period {game} -n 6e6 --memory 6M --checkpoint c.state"));
        desk.ok(&format!("table {game} -n 6e6 -o t.grundy"));
        let saved = desk.read("c.state");
        assert!(saved.len() < 4_000_000, "{game}: {}", saved.len());
        for command in [
            "table # --from 2999000 -n 3001000",
            "stats # --json",
            "stats # -n 4e6 --json",
            "list # --value 3 --from 5900000",
            "solve # 3141592 2718281 --moves 2 --json",
        ] {
            let expected = desk.ok(&command.replace('#', "t.grundy"));
            for threads in [1, 5] {
                let found = desk.ok(&format!("{} -j {threads}", command.replace('#', "c.state")));
                assert!(found == expected, "{game}: {command} on {threads}");
            }
        }
        desk.ok("table c.state -o again.grundy -j 3");
        for other in ["c.state", "again.grundy"] {
            assert_eq!(desk.json(&format!("compare t.grundy {other}"))["equal"], true, "{game}");
        }
        desk.ok("verify c.state");
        assert!(desk.read("c.state") == saved, "{game}");
    }
}

#[test]
fn period_and_stats_go_on_from_each_other() {
    let desk = Desk::new();
    desk.ok("stats 0.16 -n 1e5 --checkpoint c.state");
    assert_eq!(desk.json("period 0.16 --checkpoint c.state")["period"], 149_459);
    assert_eq!(desk.json("stats 0.16 -n 1e6 --checkpoint c.state"), desk.json("stats 0.16 -n 1e6"));
    assert_eq!(desk.json("info c.state")["period"], 149_459);
}
