//! Points, and the files and the table that hold them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::checker::{RIGHT, edit, home_with_pack, refused};
use super::hand_ins::zipped;
use super::{check, grade, write};
use crate::support::toolkit::warpdeck;

/// Of the example's cases, these two fail the last, which has 33 elements.
const ONE_WARP: &str = "__global__ void negate(int* data) { data[threadIdx.x % 32] *= -1; }";
const SMALL: &str =
    "__global__ void negate(int* data) { if (threadIdx.x < 32) data[threadIdx.x] *= -1; }";

#[test]
fn every_student_has_a_row_with_the_points_of_the_cases_that_they_passed() {
    let home = home_with_pack();
    let home = home.path();
    edit(home, "pack/negate/exercise.toml", |text| {
        text + "points = [1, 2.5, 4]\n"
    });
    let class = zipped(&[
        ("müllerzoë_1_11_negate.cu", RIGHT.as_bytes()),
        ("poeal_LATE_2_12_negate-1.cu", SMALL.as_bytes()),
        ("roejo_3_13_essay.pdf", b""),
        ("new_9_14_negate.cu", ONE_WARP.as_bytes()),
    ]);
    fs::write(home.join("class.zip"), class).unwrap();
    let roster = "Student,ID\n\"Müller, Zoë\",1\nAl Poe,2\nJo Roe,3\n=1+1,007\n";
    write(home, "roster.csv", roster);
    let arguments = "learn check class.zip --pack pack --roster roster.csv --csv grades.csv";
    let output = warpdeck(home).args(arguments.split(' ')).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(
        fs::read_to_string(home.join("grades.csv"))
            .unwrap()
            .replace('"', "`"),
        "\u{feff}`name`,`id`,`email`,`points`,`max_points`,`negate`,`negate status`,`notes`
`Müller, Zoë`,1,``,7.5,7.5,7.5,`passed`,``
`Al Poe`,2,``,3.5,7.5,3.5,`wrong`,`late`
`Jo Roe`,3,``,0,7.5,0,`missing`,``
`'=1+1`,`'007`,``,0,7.5,0,`missing`,`nothing handed in`
`new`,9,``,3.5,7.5,3.5,`race`,`not on the roster`
"
    );
    let mode = fs::metadata(home.join("grades.csv"))
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o077, 0);
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(
        printed.split_once("\n\n").unwrap().1,
        "Student      Of 7.5
Müller, Zoë     7.5
Al Poe          3.5  wrong: negate; late
Jo Roe            0  missing: negate
=1+1              0  nothing handed in
new             3.5  race: negate; not on the roster
"
    );
    let onto_roster = arguments.replace("grades.csv", "roster.csv");
    refused(
        home,
        &Vec::from_iter(onto_roster.split(' ').skip(1)),
        "is being read",
    );
}

#[test]
fn gradescope_gets_a_test_for_each_case_and_for_each_missing_exercise() {
    let home = home_with_pack();
    let home = home.path();
    let results = |folder| {
        let arguments = "learn check --pack pack --seed 1 --gradescope results.json".split(' ');
        let output = warpdeck(home).args(arguments).arg(folder).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        serde_json::from_slice::<Value>(&fs::read(home.join("results.json")).unwrap()).unwrap()
    };
    write(home, "submission/hw/negate.cu", SMALL);
    let some = results("submission");
    assert_eq!(some["score"], 6.66);
    assert_eq!(
        some["tests"][0],
        json!({
            "number": "1.1", "name": "Change the sign: n = 8", "score": 3.33, "max_score": 3.33,
            "status": "passed", "output": "Passed.",
        })
    );
    let last = &some["tests"][2];
    assert!(last["status"] == "failed" && last["score"] == 0.0 && last["max_score"] == 3.34);
    assert!(
        last["output"]
            .as_str()
            .unwrap()
            .starts_with("Wrong result. data[32] should be")
    );

    write(home, "other/essay.cu", "");
    let none = results("other");
    assert_eq!(none["score"], 0.0);
    assert_eq!(
        none["output"],
        "skipped essay.cu: it is not named after an exercise"
    );
    assert_eq!(none["tests"][0]["output"], "negate.cu was not handed in.");
}

#[test]
fn messages_name_no_file_that_the_user_lacks() {
    let home = tempfile::tempdir().unwrap();
    let class = zipped(&[
        ("ada/map.cu", b"int n = m;"),
        ("bo/map.cu", b"#include \"mine.h\""),
        ("bo/mine.h", b"int main() {}"),
    ]);
    fs::write(home.path().join("class.zip"), class).unwrap();
    let output = warpdeck(home.path())
        .args(["learn", "check", "class.zip"])
        .output();
    let printed = String::from_utf8(output.unwrap().stdout).unwrap();
    for part in ["\nclass.zip/ada/map.cu:1:9: ", "\nmine.h:1:"] {
        assert!(
            printed.contains(part) && !printed.contains(".cache"),
            "{printed}"
        );
    }
}

#[test]
fn points_for_another_number_of_cases_are_the_exercises_fault() {
    let home = home_with_pack();
    edit(home.path(), "pack/negate/exercise.toml", |text| {
        text + "points = [1, 2]\n"
    });
    write(home.path(), "class/ada/negate.cu", RIGHT);
    let graded = grade(home.path(), &["class", "--pack", "pack"]);
    check(
        &graded,
        "ada",
        "error: .*it has 3 cases, and exercise.toml gives points for 2",
    );
}
