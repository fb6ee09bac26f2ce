use super::{COURSE, check, files_in, home, printing, printing_value, shell};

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
    assert_eq!(files_in(&home.path().join("lab")), before);

    home.write(
        "lab/Makefile",
        FROM_ANOTHER_MACHINE.replace("THREADS=1", "THREADS=2"),
    );
    let before = files_in(&home.path().join("lab"));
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
    check(&home, "build lab/lib/util.cu -o lab/app", 0, "lab/app\n");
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
fn the_makefile_of_a_report_further_up_is_not_run() {
    let home = home(&[
        ("Makefile", "$(shell touch ran)\nreport.pdf: report.tex\n"),
        ("code/a.c", &printing("hi")),
    ]);
    check(&home, "run lab/code/a.c --on cpu", 0, "hi\n");
    assert!(!home.path().join("lab/ran").exists());
}

#[test]
fn a_broken_makefile_blocks_only_the_files_that_it_names() {
    for broken in ["    cc main.c\n", "\tfalse\n", "include absent.mk\n"] {
        let home = home(&[
            (
                "Makefile",
                &format!("app: main.c $(wildcard src/*.c) # cc\n{broken}"),
            ),
            ("main.c", &printing("main")),
            ("src/part.c", &printing("part")),
            ("scratch/try.c", &printing("try")),
        ]);
        check(&home, "run lab/scratch/try.c --on cpu", 0, "try\n");
        check(
            &home,
            "build lab/scratch/try.c",
            0,
            "Makefile: note: this was not used",
        );
        check(&home, "run lab/main.c --on cpu", 1, "error: ");
        check(&home, "run lab/src/part.c --on cpu", 1, "error: ");
    }
}

#[test]
fn a_shared_library_is_built_by_its_makefile() {
    let home = home(&[
        (
            "Makefile",
            "libk.so: k.cu\n\tnvcc -DN=1 -shared -Xcompiler -fPIC $< -o $@\n",
        ),
        ("k.cu", "int k() { return N; }\n"),
    ]);
    check(
        &home,
        "run lab/k.cu --on cpu",
        2,
        "builds the library libk.so",
    );
    assert!(!home.path().join("lab/libk.so").exists());
    check(&home, "build lab/k.cu", 0, "Built");
    assert!(home.path().join("lab/libk.so").exists());
    check(&home, "build lab", 0, "Up to date");
}

#[test]
fn a_file_that_only_another_goal_links_gets_that_goal_and_its_flags() {
    let makefile = "CC = cc -DVALUE=$(N)\nhelp:\n\t@echo usage\n\
        one: N = 1\none: one.o\n\t$(CC) $^ -o $@\n\
        fresh:\n\trm -f results\n\tcc -DVALUE=2 two.c -o two\n\
        tidy: three.c\n\trm three.c\n\
        %: %.cpp\n\tg++ -DVALUE=4 $< -o $@\n";
    let source = printing_value("<stddef.h>");
    let home = home(&[
        ("Makefile", makefile),
        ("results", "precious"),
        ("one.c", &source),
        ("two.c", &source),
        ("three.c", &printing("loose")),
        ("four.cpp", &source),
    ]);
    check(&home, "run lab/one.c --on cpu", 0, "is 1\n");
    check(&home, "run lab/two.c --on cpu", 0, "is 2\n");
    check(&home, "run lab/three.c --on cpu", 0, "loose\n");
    check(&home, "run lab/four.cpp --on cpu", 0, "is 4\n");
    check(&home, "run lab --target fresh --on cpu", 0, "is 2\n");
    check(&home, "build lab/two.c", 0, "Built");
    check(&home, "build lab", 0, "Built");
    assert_eq!(home.read("lab/results"), "precious");
}

#[test]
fn a_header_library_or_flag_that_no_rule_names_does_not_leave_the_gpus_program_old() {
    let home = home(&[
        ("Makefile", "app: app.c\n\tcc app.c -lvalue -o app\n"),
        ("app.c", &printing_value("\"value.h\"")),
        ("value.h", "int value(void);\n#define VALUE value()\n"),
    ]);
    let libraries = home.path().join("libraries");
    let home = home.with("LIBRARY_PATH", libraries);
    let library = |value: u32| {
        home.write(
            "libraries/v.c",
            format!("int value(void) {{ return {value}; }}"),
        );
        shell(
            &home,
            "cd libraries; cc -fPIC -c v.c; ar rcs libvalue.a v.o",
        );
    };
    let built_prints = |said: &str, value: u32| {
        check(&home, "build lab", 0, said);
        let json = home.output(&["build", "lab", "--json"]).stdout;
        let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
        shell(&home, &format!("{} | grep 'is {value}'", json["program"]));
        check(&home, "run lab --on cpu", 0, &format!("is {value}\n"));
    };
    library(1);
    built_prints("/lab/app\n", 1);
    library(2);
    built_prints("libvalue.a has changed", 2);
    home.write("lab/value.h", "#define VALUE 3\n");
    built_prints("value.h has changed", 3);
    home.write("lab/app.c", printing_value("<stddef.h>"));
    let makefile = |value: u32| format!("app: app.c\n\tcc app.c -DVALUE={value} -o app\n");
    home.write("lab/Makefile", makefile(4));
    built_prints("/lab/app\n", 4);
    home.write("lab/Makefile", makefile(5));
    built_prints("app.c have changed", 5);
}

#[test]
fn sources_that_are_named_together_keep_the_makefiles_flags() {
    let part = |value| format!("int part(void) {{ return BASE + {value}; }}");
    let home = home(&[
        (
            "Makefile",
            "app: main.c part.c\n\tcc -DBASE=10 '-DVALUE=part()' $^ -o $@\n",
        ),
        ("main.c", &printing_value("\"part.h\"")),
        ("part.h", "int part(void);"),
        ("part.c", &part(1)),
        ("solution.c", &part(2)),
    ]);
    check(&home, "run lab/main.c lab/part.c --on cpu", 0, "is 11\n");
    check(
        &home,
        "run lab/main.c lab/solution.c --on cpu",
        0,
        "is 12\n",
    );
}
