use nix::sys::signal::Signal;

use super::{COURSE, check, home, printing};

#[test]
fn loose_files_build_together_and_leave_out_what_nothing_needs() {
    let home = home(&COURSE);
    home.write("lab/src/scratch.cu", "int unused() { not code }\n");
    check(&home, "run lab --on cpu -D THREADS=1", 0, "42\n");
    let said = check(&home, "build lab/src/twice.cu -D THREADS=1", 0, "Built: ");
    assert!(!said.contains("warning"), "{said}");
}

#[test]
fn a_folder_of_programs_builds_the_one_that_is_named() {
    let home = home(&[
        ("a.c", "#include \"word.h\"\nint main() { say(); }\n"),
        ("b.c", &printing("second")),
        ("broken.c", "int main() { not code }\n"),
        ("word.h", "void say();\n"),
        (
            "speech.c",
            "#include <stdio.h>\nvoid say() { puts(\"first\"); }\n",
        ),
    ]);
    check(&home, "run lab/b.c --on cpu", 0, "second\n");
    check(&home, "run lab/speech.c --on cpu", 0, "first\n");
    check(
        &home,
        "run lab --on cpu",
        2,
        "several programs: a.c, b.c, broken.c.",
    );
    home.write("empty/notes.txt", "");
    check(&home, "run empty --on cpu", 2, "has no program");
}

#[test]
fn watching_runs_again_after_each_save_and_stops_the_run_before() {
    let source = "#include <stdio.h>\n#include <unistd.h>\n#include \"word.h\"\n\
                  int main() { puts(WORD); fflush(stdout); if (STAY) pause(); }\n";
    let header = |word, stay| format!("#define WORD \"{word}\"\n#define STAY {stay}\n");
    let home = home(&[("a.c", source), ("word.h", &header("first", 1))]);
    let mut watching = home.open(&["run", "lab/a.c", "--watch", "--on", "cpu"]);
    watching.wait_for("first");
    home.write("lab/word.h", "not code\n");
    watching
        .wait_for("word.h changed")
        .wait_for("exit code 1. Saving a file runs it again");
    home.write("lab/word.h", header("second", 0));
    watching.wait_for("second").wait_for("exit code 0.");
    assert_eq!(watching.signal(Signal::SIGTERM).exit_code(), 143);
}
