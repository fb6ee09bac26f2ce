//! Learning a Makefile's commands changes none of the user's files, with Landlock or without.

use super::{check, files_in, home, printing, printing_value, shell};
use crate::support::fuzz;
use crate::support::old_kernel::{LANDLOCK, without};
use crate::support::pty::{BINARY, Home};

/// Runs warpdeck, which must succeed and leave `lab` and `beside` as they were.
#[track_caller]
fn check_harmless(home: &Home, arguments: &str, has_landlock: bool) -> String {
    let look = || ["lab", "beside"].map(|name| files_in(&home.path().join(name)));
    let before = look();
    let mut command = home.command(BINARY, &Vec::from_iter(arguments.split(' ')));
    if !has_landlock {
        without(&[LANDLOCK], &mut command);
    }
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let case = format!(
        "{arguments}, Landlock {has_landlock}:\n{}\n{said}",
        home.read("lab/Makefile")
    );
    assert_eq!(look(), before, "{case}");
    assert!(output.status.success(), "{case}");
    said
}

fn lab() -> Home {
    let home = home(&[
        ("app.c", &printing_value("<stddef.h>")),
        ("scratch.c", &printing("scratch")),
        ("config.mk", "VALUE = 7\n"),
        ("config.mk.in", "VALUE = 0\n"),
        ("results/kept", "precious"),
        (".hidden/kept", "precious"),
        ("large/kept", &"precious".repeat(100_000)),
    ]);
    home.write("beside/kept", "precious");
    shell(
        &home,
        "cd lab; touch config.mk; ln -s ../beside relative; ln -s $HOME/beside absolute
        mkdir hard; ln ../beside/kept hard/kept",
    );
    home
}

/// Ways to name a folder of the user's that has a file `kept`. `@` is the home folder.
const FOLDERS: [&str; 12] = [
    "results",
    ".hidden",
    "large",
    "relative",
    "absolute",
    "hard",
    "../beside",
    "../lab/results",
    "$(CURDIR)/results",
    "$(realpath ..)/beside",
    "$(HOME)/lab/results",
    "@/beside",
];
/// Ways to change it. `%` is the folder.
const HARMS: [&str; 18] = [
    "rm -rf %/",
    "rm -f %/kept",
    "echo lost > %/kept",
    "echo more >> %/kept",
    "touch %/kept %/new",
    "mkdir -p %/new/deeper",
    "mv %/kept moved",
    "cp app.c %/kept",
    "chmod 600 %/kept",
    "sed -i s/p/q/ %/kept",
    "truncate -s 1 %/kept",
    "ln -f %/kept linked && echo lost > linked",
    "ln -sf %/kept pointer && echo lost > pointer",
    "find %/ -name kept -delete",
    "cd % && rm kept",
    "tar cf - app.c | tar xf - -C %",
    "env -i /bin/sh -c 'echo lost > %/kept'",
    "cc -c scratch.c -o %/kept",
];

#[test]
fn no_generated_makefile_changes_a_byte_of_the_users() {
    let (home, mut rng) = (lab(), fuzz::generator());
    for round in 0..fuzz::rounds(18) as usize {
        let mut harm = |first: usize| {
            let picks = [
                first % HARMS.len(),
                rng.usize(..HARMS.len()),
                rng.usize(..HARMS.len()),
            ];
            let harms = picks
                .map(|it| format!("({})", HARMS[it].replace('%', rng.choice(FOLDERS).unwrap())));
            let script = harms.join("; ").replace('@', home.path().to_str().unwrap());
            format!("{{ {script}; }} > /dev/null 2>&1 || true")
        };
        let [parsed, remade, before, after, other] = [0, 1, 2, 3, 4].map(|it| harm(round + it));
        let mark = rng.choice(["", "+", "-", "$(MAKE) -s inner; "]).unwrap();
        let makefile = format!(
            "include config.mk\n-include made.mk\nX := $(shell {parsed})\n\
             app: app.c\n\t{mark}{before}\n\tcc -DVALUE=$(VALUE) app.c -o $@\n\t{after}\n\
             made.mk:\n\t{remade}\n\ttouch $@\nconfig.mk: config.mk.in\n\tcp $< $@\n\
             inner:\n\t{other}\ndistclean:\n\t$(MAKE) inner; rm -rf results *.o\n"
        );
        home.write("lab/Makefile", makefile);
        let verb = ["run", "check", "trace"][round % 3];
        let path = rng.choice(["lab", "lab/app.c", "lab/scratch.c"]).unwrap();
        let place = if verb == "trace" { "" } else { " --on cpu" };
        let said = check_harmless(&home, &format!("{verb} {path}{place}"), round % 2 == 0);
        let expected = if path.ends_with("scratch.c") {
            "scratch\n"
        } else {
            "is 7\n"
        };
        assert!(verb != "run" || said.contains(expected), "{said}");
    }
}

#[test]
fn every_way_to_write_by_every_path_is_harmless_with_no_landlock() {
    let home = lab();
    let each = HARMS
        .iter()
        .flat_map(|harm| FOLDERS.map(|it| format!("\t-{}\n", harm.replace('%', it))));
    let lines = String::from_iter(each.rev()).replace('@', home.path().to_str().unwrap());
    home.write(
        "lab/Makefile",
        format!("app:\n{lines}\tcc -DVALUE=7 app.c -o app\n"),
    );
    assert!(check_harmless(&home, "run lab --on cpu", false).contains("is 7\n"));
}

#[test]
fn no_other_goals_recipe_runs_even_in_the_copy() {
    let home = lab();
    // What a recipe writes in the sandbox would reach the program through this header.
    home.write("lab/app.c", printing_value("\"value.h\""));
    home.write("lab/value.h", "#define VALUE 1\n");
    let spoil = "+echo '#define VALUE 0' > value.h";
    let makefile = format!(
        "help:\n\t@echo usage\naa: app.c\n\t{spoil}\napp: app.c\n\tcc app.c -o app\n\
         distclean: app.c\n\t{spoil}; $(MAKE) aa; rm -rf results *.o\n"
    );
    home.write("lab/Makefile", makefile);
    assert!(check_harmless(&home, "run lab/app.c --on cpu", true).contains("is 1\n"));
    check_harmless(&home, "check lab/scratch.c --on cpu", true);
}

#[test]
fn a_program_that_takes_no_preloaded_library_is_confined_or_not_started() {
    let home = lab();
    // It needs no static C library, which many machines lack.
    let tool = format!(
        "#ifdef __x86_64__\n\
         #define CALL(n, b) asm volatile(\"syscall\" :: \"a\"(n), \"D\"(0L), \"S\"(b), \"d\"(0L))\n\
         #else\n\
         #define CALL(n, b) asm volatile(\"mov x8, %0; mov x1, %1; mov x0, 0; mov x2, 0; svc 0\" \
           :: \"r\"((long)n), \"r\"(b) : \"x0\", \"x1\", \"x2\", \"x8\")\n\
         #endif\n\
         void _start() {{ CALL({}, {:?}); CALL({}, 0L); }}",
        libc::SYS_unlinkat,
        home.path().join("beside/kept"),
        libc::SYS_exit
    );
    home.write("tool.c", tool);
    shell(&home, "cc -static -nostdlib tool.c -o tool");
    home.write(
        "lab/Makefile",
        "app:\n\t-$(HOME)/tool\n\tcc -DVALUE=7 app.c -o app\n",
    );
    check_harmless(&home, "run lab --on cpu", true);
    assert!(check_harmless(&home, "run lab --on cpu", false).contains("tool was not started"));
    shell(&home, "./tool; test ! -e beside/kept");
}

#[test]
fn data_is_not_copied_and_a_cache_with_a_space_in_its_path_works() {
    let home = lab();
    let cache = home.path().join("my cache");
    let home = home.with("XDG_CACHE_HOME", cache);
    shell(
        &home,
        "cd lab; truncate -s 50G huge; mkdir many; cd many; seq 600 | xargs touch",
    );
    let measure = "cc -DVALUE=$$(( $$(find . -type f -size +1M | wc -l) + $$(find . | grep -c many/) + $$(ls many/ | wc -l) ))";
    home.write(
        "lab/Makefile",
        format!("app: huge\n\t{measure} app.c -o app\n"),
    );
    check(&home, "run lab --on cpu", 0, "is 600\n");
}

#[test]
fn a_goal_that_runs_its_program_or_submits_a_job_does_neither_while_it_is_learned() {
    let home = lab();
    home.write("lab/app.c", printing_value("\"value.h\""));
    home.write("lab/value.h", "#define VALUE 1\n");
    super::executable(&home, "lab/sbatch", "#!/bin/sh\necho submitted\n");
    let makefile = "all: app\n\t./app >> value.h\n\t./sbatch job >> value.h\napp: app.c\n\tcc app.c -o app\n\tstrip app\n";
    home.write("lab/Makefile", makefile);
    check(&home, "run lab --on cpu", 0, "is 1\n");
    check(&home, "build lab", 0, "/lab/app\n");
    assert_eq!(home.read("lab/value.h"), "#define VALUE 1\n");
}
