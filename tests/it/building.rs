//! Builds with real nvcc: the cache, unsaved text and awkward names.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use warpdeck::compile::{Arch, Build, BuildRequest, Builder, Error, Outcome, Target};
use warpdeck::host::{Cancel, Priority};

use crate::support::pty::{BINARY, Home};
use crate::support::toolkit::{builder, path_with_nvcc, toolkit};

const GPU: Target = Target::Gpu(Arch::Sm(80));

#[track_caller]
fn check(builder: &Builder, request: &BuildRequest, outcome: Outcome) -> Build {
    let build = builder.build(request, &Cancel::default()).unwrap();
    assert_eq!(build.outcome, outcome, "{}", build.log);
    build
}

fn output_of(build: &Build) -> String {
    let program = build.artifact.as_ref().unwrap();
    String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap()
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// An nvcc that runs `script` before the real one.
fn wrap_nvcc(builder: &mut Builder, home: &Path, script: &str) {
    let nvcc = home.join("wrapped nvcc/bin/nvcc");
    write(
        &nvcc,
        &format!(
            "#!/bin/sh\n{script}\nexec '{}' \"$@\"\n",
            toolkit().nvcc().display()
        ),
    );
    fs::set_permissions(&nvcc, fs::Permissions::from_mode(0o755)).unwrap();
    builder.settings.nvcc = Some(nvcc);
}

#[test]
fn unsaved_text_builds_under_its_real_name_and_is_a_hit_once_saved() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("my labs, é");
    let (source, header) = (folder.join("main.cu"), folder.join("inc/where.h"));
    let main = "\u{feff}#include <cstdio>\r\n#include \"inc/outer.h\"\r\n#include \"inc/where.h\"\r\n\
                #define NAMED \"inc/by_macro.h\"\r\n#include NAMED\r\n\
                int main() { printf(\"%s:%d %s\", __FILE__, __LINE__, where); }";
    let unsaved_header = "#pragma once\nconst char* where = __FILE__;\n";
    write(&source, "old");
    write(&header, "old");
    write(&folder.join("inc/by_macro.h"), "");
    write(&folder.join("inc/outer.h"), "#include \"../inc/where.h\"\n");
    let builder = builder(home.path());
    let mut request = BuildRequest::new(&source, GPU);
    request.overlays = [
        (source.clone(), main.into()),
        (header.clone(), unsaved_header.into()),
    ]
    .into();

    let build = check(&builder, &request, Outcome::Built);
    assert!(build.log.lines().all(|line| line.starts_with("ptxas info")));
    assert_eq!(
        output_of(&build),
        format!("{}:6 {}", source.display(), header.display())
    );
    assert_eq!(fs::read_to_string(&source).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);

    write(&source, main);
    write(&header, unsaved_header);
    check(&builder, &BuildRequest::new(&source, GPU), Outcome::Cached);
}

#[test]
fn a_hit_runs_no_tool_and_any_changed_input_is_a_miss() {
    let home = tempfile::tempdir().unwrap();
    let at = |name| home.path().join(name);
    let mut builder = builder(home.path());
    wrap_nvcc(&mut builder, home.path(), "echo >> calls");
    write(
        &at("a.cu"),
        "#include \"plain.h\"\n#define H \"by_macro.h\"\n#include H\nvoid f() { int unused; }",
    );
    write(&at("plain.h"), "");
    write(&at("by_macro.h"), "");
    let mut request = BuildRequest::new(at("a.cu"), Target::Check(Arch::Portable));
    let first = check(&builder, &request, Outcome::Built);

    fs::remove_file(at("calls")).unwrap();
    let second = check(&builder, &request, Outcome::Cached);
    assert!(!at("calls").exists());
    assert_eq!(
        (second.diagnostics.len(), &second.diagnostics),
        (1, &first.diagnostics)
    );

    for header in ["plain.h", "by_macro.h"] {
        write(&at(header), "// changed");
        check(&builder, &request, Outcome::Built);
    }
    check(&builder, &request, Outcome::Cached);
    request.flags.push("-DX".into());
    check(&builder, &request, Outcome::Built);
    wrap_nvcc(&mut builder, home.path(), ": another compiler");
    check(&builder, &request, Outcome::Built);
}

#[test]
fn a_file_that_changes_during_a_build_is_not_remembered_as_it_was() {
    let home = tempfile::tempdir().unwrap();
    let source = home.path().join("a.cu");
    let mut builder = builder(home.path());
    wrap_nvcc(&mut builder, home.path(), "[ -e mend ] && echo > a.cu");
    write(&source, "broken");
    write(&home.path().join("mend"), "");
    let request = BuildRequest::new(&source, Target::Check(Arch::Portable));
    check(&builder, &request, Outcome::Built);

    fs::remove_file(home.path().join("mend")).unwrap();
    write(&source, "broken");
    check(&builder, &request, Outcome::Failed);
}

#[test]
fn names_and_defines_stay_text_and_two_builds_at_once_agree() {
    let home = tempfile::tempdir().unwrap();
    let source = home.path().join("a \"$(touch ran)\" b.cu");
    write(
        &source,
        "#include <cstdio>\nint main() { printf(\"%s %s\", __FILE__, TEXT); }",
    );
    let mut request = BuildRequest::new(&source, GPU);
    request
        .defines
        .push(r#"TEXT="$HOME, `touch ran`\n""#.parse().unwrap());
    let builder = builder(home.path());
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let build = builder.build(&request, &Cancel::default()).unwrap();
                assert_eq!(build.diagnostics, []);
                assert_eq!(
                    output_of(&build),
                    format!("{} $HOME, `touch ran`\n", source.display())
                );
            });
        }
    });
    assert!(!home.path().join("ran").exists());
    assert_eq!(
        fs::read_dir(builder.folders.cache.join("builds"))
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn a_background_build_is_niced_and_cancelling_ends_its_whole_group() {
    let home = tempfile::tempdir().unwrap();
    let fifo = home.path().join("fifo");
    nix::unistd::mkfifo(&fifo, nix::sys::stat::Mode::S_IRWXU).unwrap();
    let mut builder = builder(home.path());
    wrap_nvcc(&mut builder, home.path(), "(nice; sleep 600) > fifo");
    write(&home.path().join("a.cu"), "");
    let mut request = BuildRequest::new(home.path().join("a.cu"), GPU);
    request.priority = Priority::Background;
    let cancel = Cancel::default();
    std::thread::scope(|scope| {
        let build = scope.spawn(|| builder.build(&request, &cancel));
        let mut lines =
            std::io::BufRead::lines(std::io::BufReader::new(fs::File::open(&fifo).unwrap()));
        let niceness: i32 = lines.next().unwrap().unwrap().parse().unwrap();
        cancel.cancel();
        assert!(niceness >= 10);
        assert!(
            lines.next().is_none(),
            "the grandchild closes the pipe by ending"
        );
        assert!(matches!(build.join().unwrap(), Err(Error::Cancelled)));
    });
    assert_eq!(
        fs::read_dir(builder.folders.cache.join("builds"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
fn a_library_is_linked_for_its_header_and_found_when_the_program_runs() {
    let home = tempfile::tempdir().unwrap();
    let mut builder = builder(home.path());
    wrap_nvcc(&mut builder, home.path(), "");
    builder.settings.flags = ["-cudart=none", "--no-device-link"]
        .map(String::from)
        .into();
    // As pip leaves it: a versioned name only, in a folder that the loader does not know.
    let lib = home.path().join("wrapped nvcc/lib");
    write(&lib.join("fft.cpp"), "int answer() { return 42; }");
    write(&lib.join("libcudart_static.a"), "!<arch>\n");
    let mut compiler = Command::new("g++");
    compiler
        .args(["-shared", "-fPIC", "fft.cpp", "-o", "libcufft.so.12"])
        .current_dir(&lib);
    assert!(compiler.status().unwrap().success());
    let source = home.path().join("a.cpp");
    write(
        &source,
        "#include <cstdio>\n#if 0\n#include <cufft.h>\n#endif\nint answer();\nint main() { printf(\"%d\", answer()); }",
    );

    let build = check(&builder, &BuildRequest::new(source, GPU), Outcome::Built);
    assert_eq!(output_of(&build), "42");
}

#[test]
fn a_library_or_header_that_a_variable_finds_is_a_miss_when_it_changes_or_is_hidden() {
    let home = tempfile::tempdir().unwrap();
    let at = |name: &str| home.path().join(name);
    let library = |folder: &str, value: u32| {
        write(
            &at(folder).join("v.cpp"),
            &format!("int value() {{ return {value}; }}"),
        );
        let mut shell = Command::new("sh");
        shell.args(["-ec", "g++ -c v.cpp; ar rcs libvalue.a v.o"]);
        assert!(shell.current_dir(at(folder)).status().unwrap().success());
    };
    let mut builder = builder(home.path());
    let both = std::env::join_paths([at("first"), at("second")]).unwrap();
    builder.environment = builder
        .environment
        .with("LIBRARY_PATH", &both)
        .with("CPATH", &both);
    builder.settings.flags = ["-lvalue", "-include", "forced.h"].map(String::from).into();
    write(&at("forced.h"), "#include \"inner.h\"\n");
    write(&at("inner.h"), "#define HUNDREDS 100\n");
    write(&at("second/tens.h"), "#define TENS 10\n");
    let main = "#include <cstdio>\n#include <tens.h>\nint value();\n\
                int main() { printf(\"%d\", HUNDREDS + TENS + value()); }";
    write(&at("a.cpp"), main);
    let request = BuildRequest::new(at("a.cpp"), GPU);
    let prints = |outcome, text| assert_eq!(output_of(&check(&builder, &request, outcome)), text);

    library("second", 1);
    prints(Outcome::Built, "111");
    prints(Outcome::Cached, "111");
    library("second", 2);
    prints(Outcome::Built, "112");
    library("first", 3);
    prints(Outcome::Built, "113");
    write(&at("first/tens.h"), "#define TENS 20\n");
    prints(Outcome::Built, "123");
    write(&at("inner.h"), "#define HUNDREDS 200\n");
    prints(Outcome::Built, "223");
}

#[test]
#[ignore = "needs root, to mount"]
fn servers_on_a_full_disk_the_cache_evicts_before_it_fails() {
    let home = Home::new().with("PATH", path_with_nvcc());
    home.write(
        "a.cu",
        "__global__ void k() {}\nint main() { k<<<1, 1>>>(); return N; }\n",
    );
    let script = r#"mkdir .cache; mount -t tmpfs -o size=40m none .cache
        "$0" build a.cu -DN=1
        head -c 20m /dev/zero > "$(echo .cache/warpdeck/builds/*)/large"
        cat /dev/zero > .cache/other || true
        "$0" build a.cu -DN=2
        rm -r .cache/warpdeck/builds/*; cat /dev/zero >> .cache/other || true
        "$0" build a.cu -DN=3"#;
    let arguments = ["--mount", "sh", "-ec", script, BINARY];
    let output = home.command("unshare", &arguments).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        (said.matches("Built: ").count(), output.status.code()),
        (2, Some(2)),
        "{said}"
    );
    assert!(said.contains("Make room there"), "{said}");
}

#[test]
fn a_warning_about_an_option_is_given_no_place_in_the_code() {
    let home = tempfile::tempdir().unwrap();
    let mut builder = builder(home.path());
    let warning = "nvcc warning : Cannot find valid GPU for '-arch=native', default arch is used";
    wrap_nvcc(&mut builder, home.path(), &format!("echo \"{warning}\""));
    write(&home.path().join("a.cu"), "int native;\n");
    let request = BuildRequest::new(home.path().join("a.cu"), Target::Check(Arch::Portable));
    let rows = check(&builder, &request, Outcome::Built).diagnostics;
    assert_eq!(Vec::from_iter(rows.into_iter().map(|row| row.file)), [None]);
}
