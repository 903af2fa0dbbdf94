//! `grundy-check` confirms true files, and no false one whose checksums hold.

mod specimen;

use serde_json::Value;

use super::Desk;
use specimen::{Specimen, TABLE};

const PROOFS: [&str; 10] = [
    "",
    "guy-smith",
    "subtraction",
    "all-but",
    "window",
    "single-range",
    "nim-like",
    "saltus",
    "residues",
    "pumping",
];

/// A game for each theorem that small heaps reach.
const PERIODIC: [(&str, &str); 14] = [
    ("kayles", "guy-smith"),
    ("0.B3", "guy-smith"),
    ("sub:2,4,7", "subtraction"),
    ("0.12", "subtraction"),
    ("allbut:2,3,7", "all-but"),
    ("sub:5..9", "single-range"),
    ("lasker", "saltus"),
    ("0.3F", "saltus"),
    ("0.9C", "saltus"),
    ("0.[37]", "saltus"),
    ("sub:10,11,primes", "residues"),
    ("sub:powers:4", "residues"),
    ("0.05!", "pumping"),
    ("0.163[1]", "pumping"),
];

#[test]
fn every_kind_of_game_is_confirmed_and_a_false_value_is_named() {
    let mut random = fastrand::Rng::with_seed(1);
    let splitting = ["0.161", "0.106", "0.007", "grundy", "0.37!", "0.6[1]"];
    let general = ["0.F6", "C!.1", "0.F!3", "4.3[07!]", "0.1[32]"];
    let sets = [
        "sub:squares,cubes",
        "sub:1,primes",
        "sub:fibonacci",
        "sub:triangular,factorials",
        "sub:9..70,powers:3",
    ];
    for game in
        [&splitting[..], &general, &sets, &["sub:3,40..90,2000", "allbut:1,50..2000"]].concat()
    {
        let last = if general.contains(&game) { 500 } else { 2500 };
        let table = Specimen::made_by(TABLE, &format!("{game} -n {last}"));
        assert_eq!(table.confirmed()["heaps_checked"], last + 1, "{game}");
        for heap in [0, random.usize(1..last), last] {
            table.with_false_heap(heap).fails(1, &format!("heap {heap} "));
        }
        for command in ["period", "period --outcomes", "stats"] {
            Specimen::made_by(command, &format!("{game} -n {last}")).confirmed();
        }
    }
}

/// Each has a sparse space by heap 10^5: with one word of ranks or two, with ranks past both, with
/// a parity rule or unequal parts, and with splitting takes that lie close together or far apart.
#[test]
fn candidates_from_words_are_those_of_the_rules() {
    for game in
        ["0.1156", "0.106", "4.404", "0.161", "0.1376", "0.56!", "4.30000004", "4.3010100455"]
    {
        let table = Specimen::made_by(TABLE, &format!("{game} -n 100000"));
        assert_eq!(table.confirmed()["heaps_checked"], 100_001, "{game}");
        table.with_false_heap(99_990).fails(1, "heap 99990 ");
    }
}

#[test]
fn files_of_the_first_release_are_confirmed() {
    Specimen::fixture("kayles-v1.grundy").proved_by("guy-smith");
    for name in ["nim-like-v1.grundy", "nim-like-v1.state"] {
        Specimen::fixture(name).proved_by("nim-like");
    }
    for name in ["officers-v1.grundy", "period-v1.state", "stats-v1.state"] {
        assert_eq!(Specimen::fixture(name).confirmed()["period_confirmed"], false, "{name}");
    }
    assert_eq!(
        Specimen::fixture("stats-v1.state").confirmed()["not_checked"][0],
        "the counts of `stats`"
    );
}

#[test]
fn a_proof_is_confirmed_from_fewer_heaps_than_it_needs() {
    for (game, proof) in PERIODIC {
        let table = Specimen::made_by(TABLE, &format!("{game} -n 1000"));
        let [_, preperiod, period, _] = table.claim();
        table.proved_by(proof);
        table.cut_to(preperiod + period).proved_by(proof);
        Specimen::made_by("period", game).proved_by(proof);
        Specimen::made_by("period --outcomes", game).proved_by(proof);

        // A checkpoint made from a table has the period and no values.
        let desk = Desk::new();
        desk.write("t.grundy", &table.0);
        Specimen::made_by("period", &format!("'{}'", desk.path("t.grundy").display()))
            .proved_by(proof);
    }
}

#[test]
fn a_changed_claim_is_refused() {
    let small = PERIODIC.map(|(game, _)| Specimen::made_by(TABLE, &format!("{game} -n 1000")));
    let window = Specimen::made_by("period", "0.16");
    window.proved_by("window");
    for file in small.iter().chain([&window]) {
        let [proof, preperiod, period, saltus] = file.claim();
        let not_least =
            if PROOFS[proof as usize] == "single-range" { "gives period" } else { "not the least" };
        file.with_claim([proof, preperiod, 2 * period, 2 * saltus]).fails(1, not_least);
        file.with_claim([proof, preperiod + 1, period, saltus]).fails(1, not_least);
        file.with_claim([proof, preperiod, period + 1, saltus]).fails(1, "");
        file.with_claim([proof, preperiod, period, 2 * saltus.max(1)]).fails(1, "");
        file.with_claim([proof, preperiod, 0, saltus]).fails(1, "period is 0");
        if preperiod > 0 {
            file.with_claim([proof, preperiod - 1, period, saltus]).fails(1, "");
        }
    }
}

#[test]
fn a_true_period_is_refused_under_the_wrong_theorem() {
    for (game, proofs) in [
        ("0.137", &[2, 3, 4, 5, 6, 7, 8][..]),
        ("0.3F", &[1, 2, 3, 4, 5, 6, 8, 9]),
        ("sub:1,primes", &[1, 2, 3, 4, 5, 6, 7, 9]),
        ("0.05!", &[1, 2, 3, 5, 6, 7, 8]),
        ("0.B3", &[2, 4]),
        ("sub:2,4,7", &[1, 3, 4, 5, 6]),
        ("lasker", &[1, 2, 3, 4, 5]),
        ("allbut:2,3,7", &[1, 2, 4, 5, 6]),
    ] {
        let table = Specimen::made_by(TABLE, &format!("{game} -n 1000"));
        let [_, preperiod, period, saltus] = table.claim();
        for &proof in proofs {
            table.with_claim([proof, preperiod, period, saltus]).fails(1, PROOFS[proof as usize]);
        }
    }
}

/// Each pattern holds past the end of its table, and breaks at one of the last heaps that its
/// theorem needs.
#[test]
fn a_pattern_that_breaks_past_the_file_is_refused() {
    for (game, claim, broken_at) in [
        ("0.004", [1, 0, 1, 0], 5),
        ("0.08", [1, 0, 1, 0], 5),
        ("sub:2,7", [2, 36, 13, 0], 53),
        ("allbut:7", [3, 35, 15, 8], 63),
        ("0.04[3]", [6, 0, 3, 1], 11),
        ("0.334[2]", [7, 29, 2, 1], 38),
        ("0.16!", [9, 3, 3, 0], 15),
        ("0.00000[2]", [9, 0, 1, 0], 7),
    ] {
        let table = Specimen::made_by(TABLE, &format!("{game} -n 100"));
        table
            .with_claim(claim)
            .cut_to(claim[1] + claim[2])
            .fails(1, &format!("heap {broken_at} is"));
    }
}

/// Each pattern holds on as many heaps as its theorem asks for, and fails just one of the
/// conditions.
#[test]
fn a_pattern_that_fails_one_condition_is_followed_until_it_breaks() {
    for (game, claim, broken_at) in [
        ("0.8B", [7, 1, 2, 1], 15),
        ("0.070C", [7, 70, 2, 1], 227),
        ("4.721[6]", [7, 67, 12, 12], 258),
        ("0.07[022]", [7, 1, 2, 1], 13),
        ("sub:powers:4", [8, 0, 2, 0], 4),
        ("sub:8,9,16,28,primes", [8, 71, 6, 0], 124),
    ] {
        let table = Specimen::made_by(TABLE, &format!("{game} -n 100"));
        table
            .with_claim(claim)
            .cut_to(claim[1] + claim[2])
            .fails(1, &format!("heap {broken_at} is"));
    }
    Specimen::made_by(TABLE, "sub:1e12,powers:3 -n 100")
        .with_claim([8, 0, 2, 0])
        .fails(1, "condition 2 of `residues`");
}

#[test]
fn verify_rejects_a_changed_period_too() {
    let desk = Desk::new();
    for (game, _) in PERIODIC {
        let table = Specimen::made_by(TABLE, &format!("{game} -n 1000"));
        let [proof, preperiod, period, saltus] = table.claim();
        desk.write("t.grundy", &table.0);
        assert_eq!(desk.json("verify t.grundy --sample 0")["period_confirmed"], true, "{game}");
        for claim in [[proof, preperiod + 1, period, saltus], [proof, 999, 2, saltus]] {
            desk.write("t.grundy", table.with_claim(claim).0);
            let outcome = desk.run("verify t.grundy --sample 0");
            assert!(
                outcome.status == 1 && outcome.stdout.contains("REJECTED"),
                "{game}: {}",
                outcome.stdout
            );
        }
    }
}

/// This period meets every condition of `window` but the third, and holds for as long as that
/// theorem would look.
#[test]
fn a_deep_witness_does_not_pass_for_a_near_one() {
    Specimen::made_by(TABLE, "0.337332 -n 50").with_claim([4, 32, 8, 0]).fails(1, "by the period");
}

#[test]
fn a_false_value_past_the_heaps_of_the_theorem_is_found() {
    let table = Specimen::made_by(TABLE, "0.137 -n 200000");
    table.proved_by("guy-smith");
    table.with_false_heap(150_000).fails(1, "heap 150000 ");
}

#[test]
fn false_landmarks_and_masks_are_found() {
    let checkpoint = Specimen::fixture("stats-v1.state");
    for (first, bytes) in checkpoint.pieces() {
        checkpoint.with_bit_flipped(bytes.start + 700).fails(1, &format!("heap {} ", first + 700));
    }
    // The heaps that a checkpoint leaves out are replayed under its mask, so a false mask means
    // false values.
    for (mask, cause) in [(0, "mask"), (1, "heap"), (7, "heap"), (u64::MAX, "heap")] {
        checkpoint.with_bytes(checkpoint.mask_offset(), &mask.to_le_bytes()).fails(1, cause);
    }

    let streamed = Specimen::made_by("period", "sub:101,3011,30000,33011,77777 -n 2e6 --memory 4M");
    streamed.confirmed();
    let pieces = streamed.pieces();
    let head_end = pieces[0].1.len();
    let (first, bytes) =
        pieces.iter().find(|(first, _)| *first > head_end).expect("heaps are left out");
    streamed.with_bit_flipped(bytes.start).fails(1, &format!("heap {first} "));
}

/// The checksum holds, so only a replay can tell.
#[test]
fn grundy_finds_a_false_landmark_too() {
    let (desk, made) = (Desk::new(), Specimen::made_by("period", "0.454 -n 6e6 --memory 8M"));
    let pieces = made.pieces();
    let between = pieces[0].1.len()..pieces[pieces.len() - 1].0;
    let dropped: Vec<_> = pieces.iter().filter(|(first, _)| between.contains(first)).collect();
    assert!(dropped.len() > 20);
    // Some of the longer ones overlap a shorter one.
    let longest = dropped.iter().map(|(_, bytes)| bytes.len()).max();
    for (first, bytes) in dropped.iter().filter(|(_, bytes)| Some(bytes.len()) >= longest) {
        desk.write("c.state", made.with_bit_flipped(bytes.start).0);
        let outcome = desk.run("verify c.state --sample 0");
        assert!(outcome.status == 1 && outcome.stderr.contains("damaged"), "{first}");
        desk.refuses(&format!("table c.state --from {} -n {first}", first - 2000), "do not follow");
    }
}

#[test]
fn a_journal_spares_the_stretches_that_have_passed() {
    let desk = Desk::new();
    desk.ok("table 0.16 -n 3e5 -o t.grundy");
    assert_eq!(desk.check("t.grundy --journal j --shard 0/2").1["stretches_from_journal"], 0);
    let [half, all] = [(); 2].map(|()| {
        let (status, report) = desk.check("t.grundy --journal j");
        assert_eq!((status, &report["period"]), (0, &Value::from(149_459)));
        report["stretches_from_journal"].as_u64().unwrap()
    });
    assert!(0 < half && half < all, "{half} {all}");
    desk.write("t.grundy", Specimen(desk.read("t.grundy")).with_false_heap(2000).0);
    assert_eq!(desk.check("t.grundy --journal j").0, 2);
}

#[test]
fn shards_cover_every_heap_once_and_confirm_no_period() {
    let table = Specimen::made_by(TABLE, "0.454 -n 30000");
    let shards = ["--shard 0/3", "--shard 1/3", "--shard 2/3"];
    let checked = shards.map(|shard| table.check(shard).1["heaps_checked"].as_u64().unwrap());
    assert_eq!(checked.iter().sum::<u64>(), 30_001);
    assert!(shards.iter().any(|shard| table.with_false_heap(20_000).check(shard).0 == 1));
    assert_eq!(table.check("--sample 1 -j 1").1["not_checked"].as_array().unwrap().len(), 1);

    let kayles = Specimen::fixture("kayles-v1.grundy");
    assert!(kayles.run("").1.contains("period 12 from heap 71: confirmed"));
    for options in ["--shard 0/2", "--sample 99"] {
        assert_eq!(kayles.check(options).1["period_confirmed"], false);
        assert!(kayles.run(options).1.contains("Not checked: the period"));
    }
    assert_eq!(kayles.run("--shard 2/2").0, 2);
}

#[test]
fn what_is_unknown_or_damaged_is_not_confirmed() {
    let table = Specimen::fixture("kayles-v1.grundy");
    table.with_bytes(8, &[2]).fails(2, "version 2");
    table.with_bytes(64, b"rule").fails(2, "rules of `rule`");
    table.with_claim([99, 71, 12, 0]).fails(2, "proof number 99");
    table.with_bytes(table.word(32), &u64::MAX.to_le_bytes()).fails(2, "has room for");
    Specimen(b"0 0\n1 1\n2 2\n3 3\n4 1\n".to_vec()).fails(2, "neither");

    for mut damaged in [table.clone(), Specimen::fixture("period-v1.state")] {
        damaged.0[8] = 2;
        damaged.fails(2, "does not match its checksum");
    }
    let mut damaged = table.clone();
    damaged.0[table.word(24) + 5] ^= 1;
    damaged.fails(1, "heaps 0 to 300 do not match their checksum");

    let mut two_claims = table.clone();
    let second_slot = table.word(32) + 4096;
    two_claims.put(second_slot, &table.with_claim([1, 70, 12, 0]).0[second_slot..second_slot + 48]);
    two_claims.fails(1, "disagree");
}

#[test]
fn no_forged_byte_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    let table = Specimen::fixture("kayles-v1.grundy");
    let slot = table.word(32);
    for at in (8..68).chain(slot..slot + 40) {
        table.with_bytes(at, &[random.u8(..)]).check("-j 1");
    }
    for game in ["kayles", "lasker", "sub:2,4,7"] {
        let checkpoint = Specimen::made_by("period", game);
        for _ in 0..40 {
            // A middling preperiod or period could be true, and would take long to refute.
            let extreme = random.choice([0, 1, 1 << 63, u64::MAX]).unwrap();
            let word = checkpoint.claim_offset() + 8 * random.usize(..20);
            checkpoint.with_bytes(word, &extreme.to_le_bytes()).check("-j 1");
            Specimen(checkpoint.0[..random.usize(..checkpoint.0.len())].to_vec()).fails(2, "");
        }
    }
}
