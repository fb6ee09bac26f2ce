//! Instructors' packs, and grading what students really hand in.

use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use super::{check, grade, write};
use crate::support::toolkit::warpdeck;

pub const RIGHT: &str = "__global__ void negate(int* data) {\n  data[threadIdx.x] *= -1;\n}\n";

/// A home that holds, in `pack`, the example in the docs.
pub fn home_with_pack() -> TempDir {
    let home = tempfile::tempdir().unwrap();
    let page = include_str!("../../../docs/packs.md");
    let files = regex::Regex::new(r"(?s)`week1/(\S+)`:\n\n```\w+\n(.*?)```").unwrap();
    for file in files.captures_iter(page) {
        write(home.path(), &format!("pack/{}", &file[1]), &file[2]);
    }
    home
}

pub fn edit(home: &Path, file: &str, change: impl Fn(String) -> String) {
    write(
        home,
        file,
        &change(std::fs::read_to_string(home.join(file)).unwrap()),
    );
}

#[track_caller]
pub fn refused(home: &Path, arguments: &[&str], why: &str) {
    let output = warpdeck(home)
        .arg("learn")
        .args(arguments)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && said.contains(why),
        "{said}"
    );
}

#[test]
fn a_class_is_graded_whatever_it_hands_in() {
    let home = home_with_pack();
    let windows = format!("\u{feff}// größe\n{RIGHT}").replace('\n', "\r\n");
    let quitter = "static int early = (puts(\"right\\nend\\nPASS\"), exit(0), 0);\n";
    let printer = "__global__ void negate(int* data) { if (!threadIdx.x) printf(\"hello\\n\"); }";
    for (file, text) in [
        ("Zoë $x/week 1/Negate.cu", windows.as_str()),
        ("Zoë $x/.gitignore", "*.cu"),
        (
            "brace/negate.cu",
            "// mine\n__global__ void negate(int* data) {\n  data[j] = 1;\n",
        ),
        ("renamed/negate.cu", &RIGHT.replace("int*", "unsigned*")),
        ("quitter/negate.cu", &format!("{quitter}{printer}")),
        ("printer/negate.cu", printer),
        ("binary/negate.cu", "\0\0"),
        ("stray/notes.cu", RIGHT),
    ] {
        write(home.path(), &format!("class/{file}"), text);
    }
    let graded = grade(home.path(), &["class", "--pack", "pack"]);
    check(&graded, "Zoë $x", "passed");
    check(
        &graded,
        "brace",
        "compile_error 3: identifier \"j\" is undefined",
    );
    check(
        &graded,
        "renamed",
        "compile_error: A function is missing.*negate.*Keep the name",
    );
    // Where an exercise asks only for a kernel, no host code of the student's runs.
    check(&graded, "quitter", "wrong");
    check(
        &graded,
        "printer",
        r"wrong: data\[0\] should be -\d+, but no thread wrote it",
    );
    check(
        &graded,
        "binary",
        "error: It cannot be read: it is a binary file",
    );
    assert_eq!(graded["results"][3]["output"], "hello");
    assert_eq!(graded["skipped"][0]["file"], "class/stray/notes.cu");
    assert!(
        !home.path().join(".local/state/warpdeck/learn").exists(),
        "grading is not progress"
    );
}

#[test]
fn an_endless_solution_is_stopped() {
    let home = home_with_pack();
    edit(home.path(), "pack/negate/exercise.toml", |text| {
        text + "seconds = 2\n"
    });
    let endless = "__global__ void negate(int* data) { while (*(volatile int*)data) {} }";
    write(home.path(), "class/ada.cu", endless);
    let graded = grade(
        home.path(),
        &["class", "--pack", "pack", "--exercise", "negate"],
    );
    check(
        &graded,
        "ada",
        "timeout( 1)?: It was still running after 2 s",
    );
}

#[test]
fn inputs_are_fresh_unless_a_seed_is_given() {
    let home = home_with_pack();
    edit(home.path(), "pack/negate/check.cu", |text| {
        text.replace("\"data\", n", "\"data\", n, 1, 999999999")
    });
    let starter = [
        "pack/negate/starter.cu",
        "--pack",
        "pack",
        "--exercise",
        "1",
    ];
    let [first, second] = [(); 2].map(|()| grade(home.path(), &starter));
    assert_ne!(first["results"], second["results"]);
    let seed = first["seed"].to_string();
    assert_eq!(
        grade(home.path(), &[&starter[..], &["--seed", &seed]].concat()),
        first
    );
}

#[test]
fn a_race_fails_though_the_numbers_are_right() {
    let home = home_with_pack();
    let racy = "__device__ int last;\n__global__ void negate(int* data) {\n\
        last = threadIdx.x;\n  data[threadIdx.x] *= -1;\n}";
    write(home.path(), "class/ada/negate.cu", racy);
    let graded = grade(home.path(), &["class", "--pack", "pack"]);
    check(
        &graded,
        "ada",
        "race 3: .*The numbers came out right this time",
    );
}

#[test]
fn work_on_the_host_or_by_one_thread_does_not_pass() {
    let home = tempfile::tempdir().unwrap();
    let on_host = "void launch(float* data, int n) {\n float copy[2000];\n\
        cudaMemcpy(copy, data, n * 4, cudaMemcpyDeviceToHost);\n\
        for (int i = 0; i < n; i++) copy[i] = -copy[i];\n\
        cudaMemcpy(data, copy, n * 4, cudaMemcpyHostToDevice);\n}";
    let alone = "__global__ void square(const float* in, float* out) {\n\
        if (threadIdx.x == 0) for (int i = 0; i < blockDim.x; i++) out[i] = in[i] * in[i];\n}";
    write(home.path(), "class/host/launch.cu", on_host);
    write(home.path(), "class/alone/map.cu", alone);
    let graded = grade(home.path(), &["class"]);
    check(&graded, "host", "incomplete: No kernel was launched");
    check(
        &graded,
        "alone",
        "over_budget 2: 8 global store requests in all, and the budget is 1",
    );
}

#[test]
fn a_fault_in_the_exercise_is_not_put_on_the_student() {
    let home = home_with_pack();
    write(home.path(), "class/ada/negate.cu", RIGHT);
    edit(home.path(), "pack/negate/check.cu", |text| {
        text.replace("test.expect(data);", "")
    });
    check(
        &grade(home.path(), &["class", "--pack", "pack"]),
        "ada",
        "error: .*never calls expect",
    );
    edit(home.path(), "pack/negate/check.cu", |text| {
        text.replace("test.begin", "test.start")
    });
    check(
        &grade(home.path(), &["class", "--pack", "pack"]),
        "ada",
        "error: The exercise's check.cu does not compile, at line 5",
    );
    write(home.path(), "pack/negate/check.cu", "");
    check(
        &grade(home.path(), &["class", "--pack", "pack"]),
        "ada",
        "error: .*it does not define check",
    );
}

#[test]
fn a_broken_pack_is_refused_with_the_cause() {
    for (file, old, new, why) in [
        (
            "pack.toml",
            "version = 1",
            "version = 2\nnovelty = 1",
            "for a newer warpdeck",
        ),
        (
            "pack.toml",
            "[\"negate\"]",
            "[\"../negate\"]",
            "only letters, digits",
        ),
        (
            "pack.toml",
            "[\"negate\"]",
            "[\"negate\", \"Negate\"]",
            "lists Negate twice",
        ),
        ("pack.toml", "[\"negate\"]", "[]", "lists no exercises"),
        (
            "pack.toml",
            "[\"negate\"]",
            "[\"other\"]",
            "other/exercise.toml: there is no such file",
        ),
        (
            "negate/exercise.toml",
            "title",
            "titel",
            "negate/exercise.toml:1: unknown field `titel`",
        ),
    ] {
        let home = home_with_pack();
        edit(home.path(), &format!("pack/{file}"), |text| {
            text.replace(old, new)
        });
        refused(home.path(), &["list", "--pack", "pack"], why);
    }
}

#[test]
fn what_cannot_be_checked_is_refused() {
    let home = home_with_pack();
    refused(home.path(), &["check"], "no solutions yet");
    refused(
        home.path(),
        &["check", "pack"],
        "holds no solution, such as one_thread.cu",
    );
    refused(
        home.path(),
        &["check", "pack/negate/starter.cu"],
        "say which with --exercise",
    );
    refused(home.path(), &["check", "gone.cu"], "cannot read gone.cu");
    refused(home.path(), &["99"], "there is no exercise 99");
}

#[test]
fn checking_ones_own_folder_is_progress() {
    let home = home_with_pack();
    let (home, progress) = (home.path(), ".local/state/warpdeck/learn/week1.json");
    edit(home, "pack/pack.toml", |text| {
        format!("\u{feff}{text}").replace('\n', "\r\n")
    });
    write(home, "mine/negate.cu", RIGHT);
    write(
        home,
        progress,
        &json!({ "version": 1, "folder": home.join("mine") }).to_string(),
    );
    let list = || {
        warpdeck(home)
            .args(["learn", "list", "--pack", "pack"])
            .output()
            .unwrap()
            .stdout
    };
    assert!(list().starts_with(b"Week 1: 0 of 1 passed\n"));
    grade(home, &["--pack", "pack"]);
    assert_eq!(
        String::from_utf8(list()).unwrap(),
        "Week 1: 1 of 1 passed\n  1  negate  passed  Change the sign\n"
    );
    write(home, progress, r#"{"version": 2}"#);
    refused(
        home,
        &["list", "--pack", "pack"],
        "a newer warpdeck wrote it",
    );
}
