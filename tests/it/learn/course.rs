//! In each exercise the reference passes, and the starter and a typical mistake are told why not.

use warpdeck::lessons::Pack;

use super::{check, course_text, grade, in_course, write};

macro_rules! exercises {
    ($($name:ident: $starter:literal, $mistake:literal;)*) => {
        const TESTED: &[&str] = &[$(stringify!($name)),*];
        $(
            #[test]
            fn $name() {
                check_exercise(stringify!($name), $starter, $mistake);
            }
        )*
    };
}

#[track_caller]
fn check_exercise(name: &str, starter: &str, mistake: &str) {
    let home = tempfile::tempdir().unwrap();
    for (student, source) in [
        ("reference", format!("solutions/{name}.cu")),
        ("starter", format!("{name}/starter.cu")),
        ("mistake", format!("mistakes/{name}.cu")),
    ] {
        write(
            home.path(),
            &format!("class/{student}/{name}.cu"),
            &course_text(&source),
        );
    }
    let graded = grade(home.path(), &["class", "--seed", "1"]);
    check(&graded, "reference", "passed");
    check(&graded, "starter", starter);
    check(&graded, "mistake", mistake);
}

exercises! {
    one_thread:
        r"wrong: out\[1\] should be -?\d+, but no thread wrote it",
        r"fault 4: .* read in\[5\]; in has 5 elements";
    map:
        r"wrong: out\[0\] should be -?\d+, but no thread wrote it",
        r"wrong: out\[1\] should be -?\d+, but no thread wrote it";
    guard:
        r"fault 3: .*28 threads did this. .*Is a bounds check missing",
        r"fault 4: thread \(100,0,0\) .* read in\[100\]";
    blocks:
        r"wrong: c\[32\] should be -?\d+, but no thread wrote it",
        r"wrong: c\[44\] should be -?\d+, but no thread wrote it";
    launch:
        r"wrong: data\[256\] should be -?\d+, but no thread wrote it",
        r"wrong: data\[256\] should be -?\d+, but no thread wrote it";
    grid_stride:
        r"wrong: y\[64\] should be -?\d+, but no thread wrote it",
        r"race 5: .* y\[\d+\]";
    grid_2d:
        r"wrong: out\[0\] should be -?\d+, but no thread wrote it",
        r"wrong: out\[5\] should be \d+, but thread \(0,1,0\).* not height";
    grid_3d:
        r"wrong: out\[0\] should be -?\d+, but no thread wrote it",
        r"fault 9: .*Is a bounds check missing";
    shared_memory:
        r"wrong: data\[0\] should be",
        r"race \d: .*Is a __syncthreads\(\) missing";
    stencil:
        r"over_budget 8: \d+ global load sectors .* budget is 96",
        r"fault 14: .* read tile\[128\], which nothing has written";
    reduction:
        r"wrong: sums\[0\] should be \d+, but thread \(0,0,0\)",
        r"race 8: .*__syncthreads";
    warp_shuffle:
        r"wrong: sums\[0\] should be \d+, but thread \(0,0,0\)",
        r"wrong: sums\[0\] should be \d+, but thread \(0,0,0\)";
    atomics:
        r"wrong: bins\[0\] should be -?\d+, but no thread wrote it",
        r"race 5: .*atomicAdd";
    scan:
        r"wrong: out\[1\] should be \d+, but thread \(1,0,0\)",
        r"race \d: .*__syncthreads";
    transpose:
        r"over_budget 6: 256 global store sectors .* budget is 96",
        r"wrong: out\[1\] should be \d+, but thread \(1,0,0\)";
    bank_conflicts:
        r"over_budget 12: 224 bank conflicts",
        r"over_budget 13: 224 bank conflicts";
    matmul:
        r"wrong: c\[0\] should be -?\d+, but no thread wrote it",
        r"wrong: c\[0\] should be \d+, but thread \(0,0,0\)";
    tiled_matmul:
        r"over_budget 9: 1024 global load sectors",
        r"race 1\d: .*Is a __syncthreads\(\) missing";
    blur:
        r"wrong: out\[0\] should be \d+, but thread \(0,0,0\).* only copied",
        r"wrong: out\[0\] should be \d+, but thread \(0,0,0\).* fewer than 9";
    find_bug:
        r"wrong: out\[2\] should be \d+, but thread \(2,0,0\).* wrote \d+\.$",
        r"wrong: out\[0\] should be \d+, but thread \(0,0,0\).* may pass both";
    streams:
        r"incomplete: 1 overlapping launch.* a stream of its own",
        r"race.* one of the exercise's arrays before the copy into it \(streams.cu:17\).*cudaStreamSynchronize";
}

/// Each is the reference with one replacement, and what the checker says of it.
#[track_caller]
fn check_variants(name: &str, variants: &[(&str, &str, &str)]) {
    let home = tempfile::tempdir().unwrap();
    let reference = course_text(&format!("solutions/{name}.cu"));
    for (number, (old, new, _)) in variants.iter().enumerate() {
        assert!(reference.contains(old), "{old}");
        let path = format!("class/{number}/{name}.cu");
        write(home.path(), &path, &reference.replace(old, new));
    }
    let graded = grade(home.path(), &["class", "--seed", "1"]);
    for (number, (.., verdict)) in variants.iter().enumerate() {
        check(&graded, &number.to_string(), verdict);
    }
}

#[test]
fn plausible_blurs_fail() {
    let inside = "y >= 0 && y < height && x >= 0 && x < width";
    let flat = "y * width + x >= 0 && y * width + x < width * height";
    check_variants(
        "blur",
        &[
            (inside, flat, "wrong.*leaks into the next"),
            (inside, "y < height && x < width", "fault"),
            (
                "int sum = 0, count",
                "unsigned char sum = 0, count",
                "wrong.*past 255",
            ),
            (
                "sum / count",
                "(sum + count / 2) / count",
                "wrong.*Round down",
            ),
            ("dx <= 1", "dx < 1", r"wrong.*are wrong\.$"),
        ],
    );
}

#[test]
fn mending_the_wrong_thing_fails_and_another_cure_passes() {
    let start = "low = 1000, high = -1000";
    check_variants(
        "find_bug",
        &[
            (start, "low = 1000, high = 0", "wrong.*below zero"),
            (start, "low = 0, high = -1000", "wrong.*above zero"),
            ("day = 0", "day = 1", "wrong.*first day"),
            ("day < days", "day < days - 1", "wrong"),
            (start, "low = temps[city * days], high = low", "passed"),
        ],
    );
}

#[test]
fn streams_that_race_or_do_not_overlap_fail() {
    let back = "cudaMemcpyDeviceToHost, streams[s]);";
    check_variants(
        "streams",
        &[
            ("0, streams[s]>>>", "0, streams[0]>>>", "race"),
            ("256, 0, streams[s]>>>", "256>>>", "incomplete"),
            (
                back,
                &format!("{back} cudaStreamSynchronize(streams[s]);"),
                "incomplete",
            ),
            (
                "cudaStreamSynchronize(streams[s])",
                "cudaStreamSynchronize(streams[3])",
                "race|fault",
            ),
            ("(n + 3) / 4", "n / 4", "wrong.*in no chunk"),
            (
                "cudaStreamSynchronize(streams[s])",
                "cudaDeviceSynchronize()",
                "passed",
            ),
        ],
    );
}

#[test]
fn the_built_in_course_is_an_ordinary_pack_and_all_of_it_is_tested() {
    let pack = Pack::open(None).unwrap();
    assert!(pack == Pack::open(Some(&in_course(""))).unwrap());
    let names: Vec<_> = pack.exercises.iter().map(|it| &it.name).collect();
    assert_eq!(names, TESTED);
    for exercise in &pack.exercises {
        assert!(
            exercise.statement.contains("Task:") && exercise.hints.len() >= 3,
            "{}",
            exercise.name
        );
    }
}
