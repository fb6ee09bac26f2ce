//! The Problems pane: keys in, screen and effects out.

use std::fs;
use std::time::Duration;

use warpdeck::app::problems::{self, Event, Failure, Order};
use warpdeck::app::{Effect, Origin, Signal, output};
use warpdeck::compile::setup::{Plan, Progress};
use warpdeck::compile::{
    Arch, Build, Component, Coverage, Diagnostic, Note, Outcome, Release, Severity, Target,
};
use warpdeck::folders::Folders;
use warpdeck::host::{On, Priority};
use warpdeck::text::{Document, Position};

use crate::support::ide::Ide;
use crate::support::toolkit::builder;

const SOURCE: &str = "__global__ void add(float* a) {\n  int unused;\n  a[0] += b[j];\n}\n";
const PAUSE: Duration = Duration::from_secs(1);

fn ide() -> Ide {
    Ide::new(80, 24).with_file("add.cu", SOURCE)
}

/// Asserts what the feature has asked for since the last call, and returns the last build of those.
#[track_caller]
fn check(ide: &mut Ide, expected: &[&str]) -> Option<Order> {
    let (mut asked, mut last) = (Vec::new(), None);
    for effect in ide
        .effects
        .extract_if(.., |effect| matches!(effect, Effect::Problems(_)))
    {
        match effect {
            Effect::Problems(problems::Effect::Build(order)) => {
                let niced = if order.priority == Priority::Background {
                    "niced "
                } else {
                    ""
                };
                asked.push(format!("{niced}{:?}", order.target));
                last = Some(*order);
            }
            Effect::Problems(problems::Effect::Install(plan, _)) => {
                let component = plan.components[0];
                asked.push(format!("Install {component}"))
            }
            Effect::Problems(other) => asked.push(format!("{other:?}")),
            _ => {}
        }
    }
    assert_eq!(asked, expected);
    last
}

fn finish(ide: &mut Ide, order: Option<Order>, diagnostics: Vec<Diagnostic>) {
    let failed = diagnostics
        .iter()
        .any(|row| row.severity == Severity::Error);
    let build = Build {
        outcome: if failed {
            Outcome::Failed
        } else {
            Outcome::Built
        },
        artifact: (!failed).then(|| "/cache/add".into()),
        diagnostics,
        log: "add.cu(3): error: as nvcc said it\n".into(),
        command: "cd /project && nvcc add.cu -o add".into(),
        cuda_version: Some("13.0".into()),
        project: None,
        folder: None,
        coverage: Coverage::Whole,
        units: Vec::new(),
        elapsed: Duration::from_millis(2900),
    };
    ide.send(Event::Finished(order.unwrap().id, Ok(build)));
}

fn found() -> Vec<Diagnostic> {
    let row = |severity, line, column, message| Diagnostic {
        column: Some(column),
        ..Diagnostic::new(severity, message).at("/project/add.cu", line)
    };
    let mut undefined = row(Severity::Error, 3, 11, "identifier \"b\" is undefined");
    undefined.explanation = Some("Nothing of this name is declared before this point.".into());
    let file = Some("/project/add.cu".into());
    undefined.notes.push(Note {
        file,
        line: Some(1),
        message: "instantiation of \"add\"".into(),
    });
    vec![
        row(
            Severity::Warning,
            2,
            7,
            "variable \"unused\" was declared but never referenced",
        ),
        undefined,
        row(Severity::Error, 3, 13, "identifier \"j\" is undefined"),
    ]
}

fn failed_build() -> Ide {
    let mut ide = ide();
    let order = check(ide.keys("<f7>"), &["Gpu(Portable)"]);
    finish(&mut ide, order, found());
    ide
}

fn cursor(ide: &Ide) -> Position {
    ide.state.workspace.buffers.active().unwrap().cursor()
}

fn document(ide: &Ide) -> &Document {
    &ide.state.workspace.buffers.active().unwrap().document
}

#[test]
fn f8_goes_through_errors_and_then_warnings() {
    let mut ide = failed_build();
    insta::assert_snapshot!(ide.panes());
    for (line, column) in [(2, 10), (2, 12), (1, 6), (2, 10)] {
        assert_eq!(cursor(ide.keys("<f8>")), Position::new(line, column));
    }
    assert_eq!(cursor(ide.keys("<shift+f8>")), Position::new(1, 6));
    assert_eq!(cursor(ide.click_on("add.cu:3:13")), Position::new(2, 12));
    assert_eq!(cursor(ide.keys("<alt+2><up>\n")), Position::new(2, 10));
    ide.draws_at_every_size();
}

#[test]
fn rows_and_marks_follow_edits_made_during_the_build_and_after() {
    let mut ide = ide();
    let order = check(ide.keys("<f7>"), &["Gpu(Portable)"]);
    ide.keys("\n").pass(PAUSE);
    check(&mut ide, &[]);
    finish(&mut ide, order, found());
    check(&mut ide, &["niced Check(Sm(80))"]);
    ide.shows("add.cu:4:11").keys("\n").shows("add.cu:5:11");
    assert_eq!(document(&ide).annotations(4..5).len(), 2);
}

#[test]
fn the_log_and_the_command_are_a_key_away() {
    let mut ide = failed_build();
    ide.keys("<alt+l>")
        .shows("$ cd /project && nvcc add.cu")
        .shows("as nvcc said it");
    ide.keys("c");
    assert_eq!(
        ide.state.workspace.clipboard,
        "cd /project && nvcc add.cu -o add"
    );
    ide.draws_at_every_size()
        .keys("<alt+l>")
        .lacks("as nvcc said it");
}

#[test]
fn a_pause_checks_then_builds_ahead_and_typing_cancels_both() {
    let mut ide = ide();
    check(ide.pass(PAUSE), &[]);
    let stale = check(ide.keys("x").pass(PAUSE), &["niced Check(Sm(80))"]);
    let order = check(
        ide.keys("y").pass(PAUSE),
        &["StopBuild", "niced Check(Sm(80))"],
    );
    assert!(
        order.as_ref().unwrap().unsaved[0]
            .1
            .to_string()
            .starts_with("xy")
    );
    finish(&mut ide, stale, found());
    assert!(ide.state.features.problems.list.rows().is_empty());

    finish(&mut ide, order, Vec::new());
    check(&mut ide, &["niced Emulator"]);
    check(
        ide.send(Signal::SettingsChanged),
        &["StopBuild", "niced Check(Sm(80))"],
    );
    check(ide.keys("z"), &["StopBuild"]);
    check(ide.palette("Turn checking").pass(PAUSE), &[]);
}

#[test]
fn a_run_takes_over_the_build_ahead_which_alone_keeps_quiet_about_linking() {
    let link_error = || {
        vec![Diagnostic::new(
            Severity::Error,
            "undefined reference to `elsewhere()'",
        )]
    };
    for run in [false, true] {
        let mut ide = Ide::new(80, 24).with_file("add.cu", "int main() { elsewhere(); }\n");
        let order = check(ide.keys("x").pass(PAUSE), &["niced Check(Sm(80))"]);
        finish(&mut ide, order, Vec::new());
        let ahead = check(&mut ide, &["niced Emulator"]);
        if run {
            check(
                ide.send(Signal::BuildWanted(Origin::Run, Target::Emulator)),
                &[],
            );
        }
        finish(&mut ide, ahead, link_error());
        assert_eq!(ide.screen().contains("undefined reference"), run);
    }
}

#[test]
fn asking_again_during_a_build_still_starts_the_program() {
    let mut ide = ide();
    check(ide.keys("<f4>"), &["Emulator"]);
    let order = check(ide.keys("<f4>"), &["StopBuild", "Emulator"]);
    finish(&mut ide, order, Vec::new());
    assert!(
        ide.effects
            .iter()
            .any(|effect| matches!(effect, Effect::Output(output::Effect::Start { .. })))
    );
}

#[test]
fn a_runs_findings_stand_beside_the_compilers_rows() {
    let mut ide = ide();
    let wanted = Signal::BuildWanted(Origin::Run, Target::Gpu(Arch::Sm(90)));
    let order = check(ide.send(wanted), &["Gpu(Sm(90))"]);
    finish(&mut ide, order, found()[..1].to_vec());
    let finding =
        Diagnostic::new(Severity::Error, "wrote \x1b[2J out of bounds").at("/project/add.cu", 3);
    ide.keys("\n")
        .send(Signal::Found(Origin::Run, vec![finding]));
    ide.keys("<alt+2>")
        .shows("add.cu:4  error  wrote")
        .shows("add.cu:3:7  warning")
        .draws_at_every_size();
    ide.send(Signal::Found(Origin::Run, Vec::new()))
        .lacks("out of bounds")
        .shows("add.cu:3:7");
}

#[test]
fn a_missing_compiler_is_offered_on_one_key_but_never_while_typing() {
    let missing = |order: Option<Order>| {
        let plan = Plan::of(
            &Folders::under("/home/ada".as_ref()),
            [(Release::CUDA_13, Component::Compiler)],
        );
        Event::Finished(
            order.unwrap().id,
            Err(Failure::Missing(Component::Compiler, Box::new(plan))),
        )
    };
    let mut ide = ide();
    let order = check(ide.keys("x").pass(PAUSE), &["niced Check(Sm(80))"]);
    ide.send(missing(order))
        .lacks("MB to download")
        .shows("F7 offers to install it");

    let order = check(ide.keys("<f7>"), &["Gpu(Portable)"]);
    check(
        ide.send(missing(order))
            .shows("110 MB to download")
            .keys("<alt+?>n"),
        &[],
    );
    let order = check(ide.keys("<f7>"), &["Gpu(Portable)"]);
    check(
        ide.send(missing(order)).keys("<alt+?>y"),
        &["Install compiler"],
    );
    ide.send(Event::Progress(Progress::Working {
        done_mb: 100,
        total_mb: 400,
    }));
    ide.shows("░ 25%").draws_at_every_size();
    check(ide.send(Event::Installed(Ok(()))), &["Gpu(Portable)"]);
    check(ide.keys("<shift+f7>"), &["StopBuild"]);
}

#[test]
fn real_nvcc_checks_an_unsaved_header_through_the_source_that_includes_it() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("a.cu"), "int main() {}").unwrap();
    fs::write(
        home.path().join("b.cu"),
        "const int N = 1;\n#include \"k.cuh\"\nint main() {}",
    )
    .unwrap();
    fs::write(home.path().join("k.cuh"), "").unwrap();
    let mut ide = Ide::new(80, 24).live(home.path(), builder(home.path()).environment, &["k.cuh"]);
    ide.wait_until(|ide| ide.state.workspace.buffers.active().is_some());
    ide.keys("int x = N + M;")
        .wait_for("k.cuh:1:13  error  identifier \"M\" is undefined");
    ide.lacks("identifier \"N\"")
        .keys("<f8><delete>2<f7>")
        .wait_for("✓ built in")
        .lacks("-o ")
        .keys("<alt+l>")
        .shows("$ ");
    assert_eq!(fs::read_to_string(home.path().join("k.cuh")).unwrap(), "");
}

#[test]
fn a_finding_is_listed_once_and_goes_when_mended_code_is_run_in_any_way() {
    let mut ide = Ide::new(80, 24).with_file("a.cu", "int wrong;\n");
    let finding = Diagnostic::new(Severity::Error, "out of range").at("/project/a.cu", 1);
    let mut report = |keys, origin, found: &[Diagnostic]| {
        ide.keys(keys).send(Signal::Found(origin, found.to_vec()));
        ide.state.features.problems.list.rows().len()
    };
    assert_eq!(report("", Origin::Run, std::slice::from_ref(&finding)), 1);
    assert_eq!(report("", Origin::Trace, &[]), 1);
    assert_eq!(report("", Origin::Trace, &[finding]), 1);
    assert_eq!(report("// mended", Origin::Run, &[]), 0);
}

fn live(files: &[(&str, &str)], open: &str) -> (tempfile::TempDir, Ide) {
    let home = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut ide = Ide::new(100, 24).live(home.path(), builder(home.path()).environment, &[open]);
    ide.wait_until(|ide| ide.state.workspace.buffers.active().is_some());
    (home, ide)
}

const TEMPLATE: &str = "template <class T> __global__ void k(T* a) { a[0] = a[0] % 2; }\n";

#[test]
fn a_header_is_checked_through_each_source_that_includes_it_from_any_folder() {
    let user = |kind| format!("#include \"k.cuh\"\nint main() {{ k<{kind}><<<1, 1>>>(0); }}\n");
    let files = [
        ("include/k.cuh", TEMPLATE),
        ("src/a.cu", &user("int")),
        ("src/b.cu", &user("float")),
    ];
    let (_home, mut ide) = live(&files, "include/k.cuh");
    ide.keys(" ").wait_for("k.cuh:1:").shows("integral");
}

#[test]
fn a_header_that_nothing_includes_is_not_called_checked() {
    let (_home, mut ide) = live(&[("k.cuh", TEMPLATE)], "k.cuh");
    ide.keys(" ")
        .wait_for("▲ partly checked")
        .shows("No source includes this header");
    ide.draws_at_every_size();
}

#[test]
fn a_check_is_for_the_architecture_that_will_run() {
    for (on, sm, expected) in [
        (On::Auto, 0, "niced Check(Sm(80))"),
        (On::Cpu, 90, "niced Check(Sm(80))"),
        (On::Slurm, 90, "niced Check(Sm(90))"),
        (On::Slurm, 0, "niced Check(Portable)"),
    ] {
        let mut ide = ide();
        let settings = &mut ide.state.workspace.settings;
        (settings.run.on, settings.scheduler.sm) = (on, sm);
        check(ide.keys("x").pass(PAUSE), &[expected]);
    }
    let source = "__global__ void k(int* a) { *a = __reduce_add_sync(~0u, *a); }\nint main() {}\n";
    let (_home, mut ide) = live(&[("a.cu", source)], "a.cu");
    ide.state.workspace.settings.build.build_ahead = false;
    ide.keys(" ").wait_for("✓ checked");
    ide.keys("<f7>")
        .wait_for("✓ built")
        .shows("this needs sm_80");
}
