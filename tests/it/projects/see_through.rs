//! However a Makefile reaches its compilers and makes its sources, the CPU run follows, and is
//! never of an older program.

use super::{check, executable, files_in, home, printing_value, shell};

#[test]
fn commands_are_seen_in_scripts_loops_wrappers_and_other_folders() {
    let home = home(&[
        ("main.cpp", &printing_value("\"part.h\"")),
        ("deep/part.h", "int part();\n#define VALUE part()\n"),
    ]);
    home.write("common/part.cpp", "int part() { return N; }\n");
    home.write("common/Makefile", "libpart.a: part.o\n\tar rcs $@ $^\n");
    executable(
        &home,
        "lab/mpicxx",
        "#!/bin/sh\nexec g++ -Ideep \"$@\" -DN=$N\n",
    );
    let sources = "main.cpp ../common/part.cpp";
    let recipes = [
        format!("echo 'g++ -Ideep -DN=$$N {sources} -o made' > b.sh; sh b.sh"),
        format!("for f in {sources}; do g++ -Ideep -DN=$$N -c $$f; done; g++ *.o -o made"),
        format!("./mpicxx {sources} -o made"),
        format!("/no/such/cuda/bin/nvcc -Ideep -DN=$(N) {sources} -o made"),
        format!("CPATH=deep srun -n 1 g++-99 -DN=$$N {sources} -o made"),
        "mkdir -p out/a && cd out/a && g++ -I../../deep -DN=$$N ../../main.cpp ../../../common/part.cpp".into(),
        "$(MAKE) -C ../common CXXFLAGS=-DN=$$N; cp ../common/libpart.a .; g++ -Ideep main.cpp -L. -lpart -o t; mv t made".into(),
    ];
    // What the user built before must not hide the commands.
    shell(
        &home,
        "make -C common CXXFLAGS=-DN=99; cp /bin/true lab/made",
    );
    for (number, recipe) in recipes.iter().enumerate() {
        let makefile =
            format!("export N = {number}\nexport PATH := $(CURDIR):$(PATH)\nmade:\n\t{recipe}\n");
        home.write("lab/Makefile", makefile);
        executable(&home, "lab/srun", "#!/bin/sh\nexit 1\n");
        check(
            &home,
            "run lab/main.cpp --on cpu",
            0,
            &format!("is {number}\n"),
        );
    }
    check(&home, "build lab", 0, "/lab/made\n");
}

#[test]
fn generated_headers_and_sources_follow_their_inputs() {
    let makefile = "\
app: main.c out/value.h table.c
\tcc -Iout main.c table.c -o $@
out/value.h: ../tens.txt
\tmkdir -p out; echo \"int table(void);\" > $@; echo \"#define VALUE $$(cat $<) + table()\" >> $@
table.c: gen ones.txt
\t./gen < ones.txt > $@
gen: gen.c
";
    let generator = |more| {
        format!(
            "#include <stdio.h>\nint main() {{ printf(\"int table(void) {{ return %c{more}; }}\", getchar()); }}"
        )
    };
    let home = home(&[
        ("Makefile", makefile),
        ("main.c", &printing_value("\"value.h\"")),
        ("gen.c", &generator("")),
        ("ones.txt", "1"),
    ]);
    home.write("tens.txt", "10");
    let prints = |value: u32| {
        let before = files_in(&home.path().join("lab"));
        check(&home, "run lab --on cpu", 0, &format!("is {value}\n"));
        assert_eq!(files_in(&home.path().join("lab")), before);
    };
    prints(11);
    home.write("lab/ones.txt", "2");
    prints(12);
    // From here on the folder has generated files of its own, which fall behind.
    check(&home, "build lab", 0, "/lab/app\n");
    prints(12);
    home.write("tens.txt", "20");
    prints(22);
    home.write("lab/gen.c", generator(" + 100"));
    prints(122);
}

#[test]
fn what_was_learned_is_remembered_until_something_that_it_read_changes() {
    let makefile = "app:\n\tcc -DVALUE=$$(od -An -N3 -tu4 /dev/urandom | tr -d ' ')+0$(MORE)$(shell cat ../more) $(wildcard *.c) -o app\n";
    let home = home(&[
        ("Makefile", makefile),
        ("app.c", &printing_value("<stddef.h>")),
    ]);
    home.write("more", "");
    let value = |home: &_| check(home, "run lab --on cpu", 0, "is ");
    // A run that began within a clock tick of a write is not trusted.
    let settled = |home: &_| (value(home), value(home)).1;
    let mut last = settled(&home);
    let mut changes = |home: &_| {
        let now = settled(home);
        assert_eq!(value(home), now);
        assert_ne!(std::mem::replace(&mut last, now.clone()), now);
    };
    home.write("more", "0");
    changes(&home);
    home.write("lab/new.c", "");
    changes(&home);
    changes(&home.with("MORE", "0"));
}

#[test]
fn a_tool_that_lies_in_the_project_and_a_stamp_file_do_not_stop_it() {
    let makefile =
        "built: app.c\n\t./tool '#define VALUE 5' > value.h\n\tcc app.c -o app\n\ttouch $@\n";
    let home = home(&[
        ("Makefile", makefile),
        ("app.c", &printing_value("\"value.h\"")),
    ]);
    shell(&home, "cd lab; cp /bin/echo tool; make; rm value.h");
    check(&home, "run lab --on cpu", 0, "is 5\n");
}

#[test]
fn programs_that_a_goal_runs_in_turn_are_still_a_choice() {
    let makefile = "all:\n\tcc a.c -o a && ./a\n\tcc b.c -o b && ./b\n";
    let source = super::printing("ran");
    let home = home(&[("Makefile", makefile), ("a.c", &source), ("b.c", &source)]);
    check(&home, "run lab --on cpu", 2, "several programs: a, b");
}
