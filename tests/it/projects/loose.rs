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

#[test]
fn of_many_sources_an_edit_compiles_only_its_own() {
    let part = |name: &str, value: u32| format!("int {name}() {{ return {value}; }}\n");
    let main = "#include <stdio.h>\nint a();\nint b();\nint c();\n\
                int main() { printf(\"%d\\n\", a() + b() + c()); }\n";
    let home = home(&[
        ("main.c", main),
        ("a.c", &part("a", 1)),
        ("b.c", &part("b", 2)),
    ]);
    home.write("lab/c.c", part("c", 4));
    let objects = || {
        let files = ignore::Walk::new(home.path().join(".cache/warpdeck/builds")).flatten();
        files
            .filter(|it| it.path().extension() == Some("o".as_ref()))
            .count()
    };
    check(&home, "run lab/main.c --on cpu", 0, "7\n");
    assert_eq!(objects(), 4);
    home.write("lab/b.c", "int b() { return missing; }\n");
    check(&home, "run lab/main.c --on cpu", 1, "b.c:1:18: error");
    home.write("lab/b.c", "int d();\nint b() { return d(); }\n");
    check(
        &home,
        "run lab/main.c --on cpu",
        2,
        "b.c:2: error: undefined reference to d",
    );
    home.write("lab/b.c", part("b", 20));
    check(&home, "run lab/main.c --on cpu", 0, "25\n");
    assert_eq!(objects(), 6);
    check(&home, "build lab/main.c", 0, "Built: ");
}
