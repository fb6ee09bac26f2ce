use super::{COURSE, check, files_in, home, printing};

const FROM_ANOTHER_MACHINE: &str = "\
NVCC = /no/such/cuda/bin/nvcc
FLAGS = -Iinclude -DTHREADS=1 -gencode arch=compute_30,code=sm_30
OBJECTS = obj/main.o obj/kernel.o obj/twice.o
bin/lab: $(OBJECTS) obj/device.o
\t@mkdir -p bin
\tg++ $^ -L/no/such/cuda/lib64 \\
\t    -lcudart -o $@
obj/device.o: obj/kernel.o obj/twice.o
\t$(NVCC) $(FLAGS) -dlink $^ -o $@
obj/%.o: src/%.cu
\t@mkdir -p obj && $(NVCC) $(FLAGS) -MMD -dc $< -o $@
obj/%.o: src/%.cpp
\t@mkdir -p obj; g++ -Wall -std=gnu++17 -fvisibility=hidden `echo -Iinclude` -c $< -o $@
%.d: src/%.cpp
\tg++ -Iinclude -MM $< > $@
include main.d
";

#[test]
fn the_cpu_run_rebuilds_an_old_makefiles_program_and_leaves_its_folder_alone() {
    let home = home(&COURSE);
    home.write("lab/Makefile", FROM_ANOTHER_MACHINE);
    let before = files_in(&home.path().join("lab"));
    check(&home, "run lab --on cpu", 0, "42\n");
    check(&home, "check lab/include/lab.h --on cpu", 0, "no findings");

    home.write(
        "lab/Makefile",
        FROM_ANOTHER_MACHINE.replace("THREADS=1", "THREADS=2"),
    );
    check(
        &home,
        "check lab/src/main.cpp --on cpu",
        1,
        "lab/src/kernel.cu:2:",
    );
    assert_eq!(files_in(&home.path().join("lab")), before);

    let said = check(
        &home,
        "build lab",
        0,
        "does not build here as it is written",
    );
    assert!(
        said.contains("/no/such/cuda/bin/nvcc") && said.contains("Built: "),
        "{said}"
    );
}

#[test]
fn make_builds_for_the_gpu_and_its_errors_point_into_the_right_folder() {
    let home = home(&[
        (
            "Makefile",
            "all:\n\t$(MAKE) -C lib\n\tg++ *.cpp -Llib -lk -lcudart -o app\n",
        ),
        ("util.cpp", "int k();\nint main() { return k(); }\n"),
        (
            "lib/Makefile",
            "libk.a: util.cu\n\tnvcc -c util.cu\n\tar rcs $@ util.o\n",
        ),
        ("lib/util.cu", "int k() {\n  return missing;\n}\n"),
    ]);
    let said = check(
        &home,
        "build lab",
        1,
        "lab/lib/util.cu:2:10: error: identifier",
    );
    assert_eq!(said.matches("error").count(), 1, "{said}");

    home.write("lab/lib/util.cu", "int k() { return 7; }\n");
    check(&home, "build lab/lib/util.cu -o lab/app", 0, "/lab/app\n");
    let own = home.path().join("lab/app");
    assert_eq!(
        home.command(own.to_str().unwrap(), &[])
            .status()
            .unwrap()
            .code(),
        Some(7)
    );
    check(&home, "run lab --on cpu", 7, "");
}

#[test]
fn a_file_picks_its_program_and_a_folder_asks_once() {
    let home = home(&[
        (
            "Makefile",
            "all: a b\ndemo:\n\tcc c.c -o extra && ./extra > ran\na: a.c\nb: b.c\n",
        ),
        ("a.c", &printing("first")),
        ("b.c", &printing("second")),
        ("c.c", &printing("third")),
    ]);
    check(&home, "run lab/b.c --on cpu", 0, "second\n");
    check(&home, "run lab/c.c --on cpu", 0, "third\n");
    check(
        &home,
        "run lab --on cpu",
        2,
        "several programs: a, b. Name one with --target",
    );
    check(
        &home,
        "run lab --on cpu --target z",
        2,
        "there is no program z, only a, b",
    );
    check(&home, "run lab --on cpu --target extra", 0, "third\n");
    check(&home, "build lab/c.c", 0, "/extra\n");
    assert!(!home.path().join("lab/ran").exists());
    check(&home, "build lab", 0, "Built");
    assert!(
        ["a", "b"]
            .iter()
            .all(|name| home.path().join("lab").join(name).exists())
    );

    let mut asking = home.open(&["run", "lab", "--on", "cpu"]);
    asking
        .wait_for("Which program?")
        .raw("2\r")
        .wait_for("second");
    check(&home, "run lab --on cpu", 0, "second\n");
    check(&home, "run lab/a.c --on cpu", 0, "first\n");
}

#[test]
fn faults_of_the_makefile_are_shown_at_its_lines() {
    let home = home(&[
        ("Makefile", "a: a.c\n    cc a.c -o a\n"),
        ("a.c", &printing("hi")),
    ]);
    let said = check(
        &home,
        "build lab",
        1,
        "lab/Makefile:2:5: error: missing separator",
    );
    assert!(said.contains("starts with a tab"), "{said}");

    home.write(
        "lab/Makefile",
        "a: a.c\n\t@echo no licence; false\n\tcc a.c -o a\n",
    );
    check(
        &home,
        "build lab",
        1,
        "lab/Makefile:2:2: error: Error 1 after: no licence",
    );
}

#[test]
fn a_makefile_that_hides_its_commands_still_builds() {
    let home = home(&[
        ("Makefile", "all:\n\tsh compile.sh\n"),
        ("compile.sh", "cc a.c -o made"),
        ("a.c", &printing("hi")),
    ]);
    check(&home, "build lab", 0, "/lab/made\n");
    check(&home, "run lab --on cpu", 0, "hi\n");
}

#[test]
fn the_makefile_of_a_report_further_up_is_not_run() {
    let home = home(&[
        ("Makefile", "$(shell touch ran)\nreport.pdf: report.tex\n"),
        ("code/a.c", &printing("hi")),
    ]);
    check(&home, "run lab/code/a.c --on cpu", 0, "hi\n");
    assert!(!home.path().join("lab/ran").exists());
}
