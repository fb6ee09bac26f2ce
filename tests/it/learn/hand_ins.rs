//! Whose each file is, as course sites name them and as rosters list them. Nothing here is compiled.

use std::io::{Cursor, Write};
use std::path::Path;

use warpdeck::folders::Folders;
use warpdeck::lessons::Pack;
use warpdeck::lessons::class::{Grouping, Roster, Submissions, seat};
use zip::write::SimpleFileOptions;

pub type Files<'a> = &'a [(&'a str, &'a [u8])];

pub fn zipped(files: Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn find(home: &Path, name: &str) -> anyhow::Result<Submissions> {
    let course = (&Pack::open(None).unwrap(), &[][..]);
    let folders = Folders::under(home);
    Submissions::find(&home.join(name), course, Grouping::ByStudent, &folders)
}

/// A line for each hand-in: its people, the files that count, and its notes.
fn told(all: &Submissions) -> Vec<String> {
    let lines = all.hand_ins.iter().enumerate().map(|(place, hand_in)| {
        let people = hand_in.people.iter();
        let people = people.map(|it| format!("{} ({})", it.name, it.id));
        let files = all
            .found
            .iter()
            .filter(|it| it.hand_in == place && it.counts);
        let files = files.map(|it| it.name.display().to_string());
        Vec::from_iter(people.chain(files).chain(hand_in.notes.clone())).join(" | ")
    });
    lines.collect()
}

/// The zip, and the folder that it unpacks to, must give the same.
#[track_caller]
fn check_both(files: Files, expected: &[&str]) {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("class.zip"), zipped(files)).unwrap();
    for (name, bytes) in files {
        let file = home.path().join("class").join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, bytes).unwrap();
    }
    for name in ["class.zip", "class"] {
        assert_eq!(told(&find(home.path(), name).unwrap()), expected, "{name}");
    }
}

#[test]
fn canvas() {
    let own_zip = zipped(&[("hw/scan.cu", b""), ("__MACOSX/hw/._scan.cu", b"")]);
    check_both(
        &[
            ("doejane_4711_98765_scan.cu", b""),
            ("doejane_4711_98766_grid_2d-1.cu", b""),
            ("müllerzoë_LATE_12_13_Grid-Stride (2).cu", b""),
            ("roejo_77_78_homework.zip", &own_zip),
            ("poeal_5_text.html", b""),
            ("LATE_anon_aB3x9_14_map.cu", b""),
        ],
        &[
            "anon_aB3x9 () | map.cu | late",
            "doejane (4711) | grid_2d-1.cu | scan.cu",
            "müllerzoë (12) | Grid-Stride (2).cu | late",
            "poeal (5)",
            "roejo (77) | homework.zip/hw/scan.cu",
        ],
    );
}

#[test]
fn moodle() {
    check_both(
        &[
            ("Jane Doe_31_assignsubmission_file/scan.cu", b""),
            (
                "Jane Doe_31_assignsubmission_onlinetext/onlinetext.html",
                b"",
            ),
            ("Jane Doe_32_assignsubmission_file_/map.cu", b""),
            ("Zoë Müller_33_assignsubmission_file_grid_2d.cu", b""),
        ],
        &[
            "Jane Doe (Participant 31) | scan.cu",
            "Jane Doe (Participant 32) | map.cu",
            "Zoë Müller (Participant 33) | grid_2d.cu",
        ],
    );
}

#[test]
fn gradescope() {
    let metadata = "---\nsubmission_1:\n  :submitters:\n  - :name: Jane Doe\n    :sid: '007'\n    \
        :email: jd@example.edu\n  - :name: 'Al: Poe'\n    :sid:\n  \
        :created_at: 2026-04-26 17:34:00.861687000 Z\n  :results:\n    output: |-\n      submission_9:\n\
        submission_2:\n  :submitters:\n  - :name: Jo Roe\n    :sid: 12\n  :score: 0.0\n";
    check_both(
        &[
            (
                "assignment_5_export/submission_metadata.yml",
                metadata.as_bytes(),
            ),
            ("assignment_5_export/submission_1/scan.cu", b""),
            ("assignment_5_export/submission_2/src/map.cu", b""),
        ],
        &[
            "Jane Doe (007) | Al: Poe () | scan.cu",
            "Jo Roe (12) | src/map.cu",
        ],
    );
}

#[test]
fn of_several_files_for_one_exercise_the_note_says_which_counts() {
    check_both(
        &[
            ("ada/old/map.cu", b""),
            ("ada/map.cu", b""),
            ("bo/scan.cu.txt", b""),
            ("bo/sacn.cu", b""),
            ("cy.zip", b"not one"),
        ],
        &[
            "ada () | map.cu | map.cu counts, and not old/map.cu",
            "bo () | scan.cu.txt | skipped sacn.cu: it is not named after an exercise",
            "cy () | skipped cy.zip: it is not a whole zip file",
        ],
    );
}

#[test]
fn a_zip_writes_only_into_its_own_folder() {
    let home = tempfile::tempdir().unwrap();
    let outside = home.path().join("scan.cu");
    let files: Files = &[
        ("ada/../../scan.cu", b""),
        (outside.to_str().unwrap(), b""),
        ("bo\\map.cu", b""),
    ];
    std::fs::write(home.path().join("class.zip"), zipped(files)).unwrap();
    let all = find(home.path(), "class.zip").unwrap();
    assert_eq!(all.skipped[0].1, "its path leads out of the zip");
    assert!(!outside.exists() && told(&all).contains(&"bo () | map.cu".to_owned()));
}

/// For each row, its name and the name that its hand-in came under.
fn seated(roster: &[u8], files: &[&str]) -> anyhow::Result<String> {
    let home = tempfile::tempdir().unwrap();
    let files = Vec::from_iter(files.iter().map(|it| (*it, &b""[..])));
    std::fs::write(home.path().join("class.zip"), zipped(&files)).unwrap();
    std::fs::write(home.path().join("roster"), roster).unwrap();
    let all = find(home.path(), "class.zip")?;
    let seats = seat(
        &all.hand_ins,
        Some(&Roster::read(&home.path().join("roster"))?),
    )?;
    let rows = seats.iter().map(|seat| {
        let student = seat.hand_in.and_then(|it| all.hand_ins[it].student());
        format!(
            "{}: {}",
            seat.person.name,
            student.as_deref().unwrap_or("-")
        )
    });
    Ok(Vec::from_iter(rows).join(" | "))
}

#[test]
fn a_roster_is_read_as_sites_and_spreadsheets_write_it() {
    let files = ["müllerzoë_12_1_map.cu", "newcomer_99_2_map.cu"];
    let utf16 = "\u{feff}Name\tID\r\nZoë Müller\t12\r\nJo Roe\t13\r\n".encode_utf16();
    let utf16 = Vec::from_iter(utf16.flat_map(u16::to_le_bytes));
    for roster in [
        "Zoë Müller\n\nJo Roe".as_bytes(),
        "Student,ID,SIS User ID,Section\n    Points Possible,,,\nZoë Müller,12,s1,A\nJo Roe,13,s2,A\n".as_bytes(),
        "\u{feff}Class list;;\r\nFirst name;Last name;Email address\r\nZoë;Müller;z@example.edu\r\n;;\r\nJo;Roe;\r\n".as_bytes(),
        &utf16,
    ] {
        assert_eq!(
            seated(roster, &files).unwrap(),
            "Zoë Müller: müllerzoë | Jo Roe: - | newcomer: newcomer"
        );
    }
}

#[test]
fn nobody_gets_anothers_grade() {
    let twins = b"name,id\nJo Roe,1.0\nJo Roe,2.0\n";
    assert_eq!(
        seated(twins, &["roejo_2_5_map.cu"]).unwrap(),
        "Jo Roe: - | Jo Roe: roejo"
    );
    // Moodle numbers groups apart from participants.
    let worksheet = b"Identifier,Full name\nParticipant 3,Jo Roe\n";
    assert_eq!(
        seated(worksheet, &["Team A_3_assignsubmission_file/map.cu"]).unwrap(),
        "Jo Roe: - | Team A: Team A"
    );
    let blind = b"Identifier,Grade\nParticipant 3,\n";
    assert_eq!(
        seated(blind, &["Participant_3_assignsubmission_file/map.cu"]).unwrap(),
        "Participant 3: Participant"
    );
    for (roster, why) in [
        (&twins[..], "fits both line 2 and line 3"),
        (b"Jo Roe\nJo Roe\n", "lines 1 and 2 are both Jo Roe"),
        (b"name,id\nRoe, Jo,1\n", "line 2 has more columns"),
        (
            b"Jo Roe,1\n",
            "line 1 has several columns, and no row heads them",
        ),
    ] {
        let said = format!("{:#}", seated(roster, &["Jo Roe/map.cu"]).unwrap_err());
        assert!(said.contains(why), "{said}");
    }
}
