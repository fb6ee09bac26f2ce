use std::process::Command;

/// Gives stdout, then stderr.
#[track_caller]
fn check(arguments: &str, locale: &str, code: i32, expected: &[&str]) -> String {
    let home = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpdeck"));
    command
        .env_clear()
        .env("HOME", home.path())
        .env("LANG", locale)
        .current_dir(&home);
    let output = command
        .arg("grid")
        .args(shlex::split(arguments).unwrap())
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{text}");
    assert!(
        expected.iter().all(|it| text.contains(it)) && !text.contains('\x1b'),
        "{text}"
    );
    text
}

#[test]
fn draws_a_shape() {
    insta::assert_snapshot!(check("--grid 3 --block 48 --n 130", "C.UTF-8", 0, &[]));
    let ascii = check(
        "--grid 4 --block 256 --n 1000",
        "C",
        0,
        &["3 x 256 + 231 = 999", "24 threads idle"],
    );
    assert!(ascii.is_ascii() && !ascii.contains('?'), "{ascii}");
}

#[test]
fn takes_an_index_and_the_values_in_it() {
    let strided = "--grid 2 --block 32 --n 64 --index 'threadIdx.x * step'";
    check(strided, "C", 2, &["add -D step=VALUE"]);
    check(
        &format!("{strided} -D step=2"),
        "C",
        0,
        &["32 missed", "32 owned twice"],
    );
    check(
        &format!("{strided} -D step=3 --no-guard"),
        "C",
        0,
        &["20 out of range"],
    );
    check(
        "--grid 1 --block 1 --index '1 +'",
        "C",
        2,
        &["expected a number or a name"],
    );
}

#[test]
fn an_illegal_shape_exits_with_its_limit() {
    check(
        "--grid 1 --block 3000",
        "C",
        1,
        &["3000 threads a block is over the limit of 1024"],
    );
    check("--grid 0 --block 1", "C", 1, &["gridDim.x is 0"]);
    check(
        "--grid 1 --block 1024 --registers 65",
        "C",
        1,
        &["896 at 65 registers"],
    );
}

#[test]
fn the_largest_shape_is_drawn() {
    check(
        "--grid 2147483647 --block 1024",
        "C",
        0,
        &["all 2,199,023,254,528 written once"],
    );
    check(
        "--grid 2147483647,65535,65535 --block 1024 --view data",
        "C",
        0,
        &["threads in all"],
    );
}

#[test]
fn occupancy_is_exact_once_nothing_is_assumed() {
    let arguments = "--preset 2d-2d --arch sm_86 --registers 40 --block-idx 1,1 --thread-idx 2,5";
    check(
        arguments,
        "C",
        0,
        &["occupancy 67%, limited by blocks per SM", "warp 1  lane 10"],
    );
}
