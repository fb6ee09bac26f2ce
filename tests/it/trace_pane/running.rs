//! When the program runs, and what happens around its picture.

use std::time::Duration;

use warpdeck::app::trace::{PictureFocus, Program, Request, Which};
use warpdeck::app::{Effect, Signal, trace};

use super::{folder, open, source, traced};
use crate::support::pty::Home;
use crate::support::toolkit::path_with_nvcc;

const PAUSE: Duration = Duration::from_secs(1);

#[test]
fn nothing_runs_until_it_is_asked_for() {
    let mut ide = open("flawed", 120, 40);
    ide.press("<alt+6>")
        .says("Press F9 to run the program on the CPU")
        .press("<esc>\n")
        .pass(PAUSE);
    assert!(ide.work().tracing.is_none());
    ide.press("<f9><esc>\n").pass(PAUSE);
    ide.work().shows("▲ old");
}

#[test]
fn live_traces_again_after_a_pause_and_keeps_the_selection() {
    let mut ide = traced("flawed", 160, 50);
    ide.at("image[y * width")
        .press("2jimage[43]\nL")
        .says("wrote image[43] = 3");
    ide.press("<esc><end><left> + ").pass(PAUSE);
    ide.work().says("wrote image[43] = 3").shows("✗ old");
    ide.press("100").pass(PAUSE);
    ide.work().says("wrote image[43] = 103").shows("Trace live");
    assert!(ide.cursor_line().ends_with("= x + 100;"));
}

#[test]
fn a_finding_opens_the_picture_at_its_thread() {
    let mut ide = traced("flawed", 160, 50);
    ide.press("<alt+2>\n")
        .says("thread 18 of block 1 wrote last[50], out of range");
    ide.press("<ctrl+home>\n<alt+2>\n")
        .says("Press F9 to run the program on the CPU, and see what thread (18,0,0)");
    ide.press("<f9>")
        .says("thread 18 of block 1 wrote last[50], out of range");
}

#[test]
fn another_feature_can_trace_a_file_and_aim_at_an_element() {
    let mut ide = open("long", 160, 50);
    ide.state.workspace.settings.trace.detail_mb = 1;
    let aim = PictureFocus {
        launch: Some(Which::Kernel("number".into())),
        element: Some(("out".into(), 131_000)),
        ..PictureFocus::default()
    };
    let (program, arguments) = (
        Program::File(folder().join("long.cu")),
        Some(vec!["512".into()]),
    );
    ide.send(Signal::TraceWanted(Request {
        program,
        arguments,
        aim,
        ..Request::default()
    }));
    ide.work()
        .says("written by thread 184 of block 511")
        .says("wrote out[131000] = 393000")
        .says("This block was replayed.");
}

#[test]
fn an_endless_program_stops_after_the_launch_that_is_wanted() {
    let mut ide = open("long", 120, 40);
    ide.press("<alt+6>s3\n")
        .says("Stopped after launch 3.")
        .says("▸3 number");
}

#[test]
fn a_late_answer_from_an_abandoned_trace_is_dropped() {
    let mut ide = traced("flawed", 120, 40);
    let launch = ide.state.features.trace.launches[0].clone();
    ide.send(trace::Event::Launched(Default::default(), launch));
    assert_eq!(ide.state.features.trace.launches.len(), 4);
    assert!(!ide.effects.iter().any(|it| matches!(it, Effect::Trace(_))));
}

#[test]
fn the_real_binary_traces_stops_replays_and_exports() {
    let home = Home::new().with("PATH", path_with_nvcc());
    home.write("long.cu", source("long"));
    let mut ide = home.open(&["long.cu"]);
    ide.wait_for("__global__")
        .keys("<f9>")
        .wait_for("Running: ")
        .keys("<shift+f9>")
        .wait_for("Stopped after launch");
    ide.keys("<alt+a>300\n<f9>")
        .wait_for("number<<<300, 256>>>(out)");
    ide.keys("2jout[76799]\n").wait_for("out[76799] = 230397");
    ide.keys("3x\n")
        .wait_for("Exported to number-coalescing.svg.");
    let picture = home.read("number-coalescing.svg");
    assert!(picture.starts_with("<svg") && picture.contains("number&lt;&lt;&lt;300,256"));
    ide.keys("xa b.txt\n").wait_for("Exported to a b.txt.");
    assert!(home.read("a b.txt").contains("128 of 128 bytes used"));
    ide.keys("xlong.cu\n")
        .wait_for("End the name with .svg or .txt.");
    ide.keys("<backspace><backspace><backspace>.txt\n")
        .wait_for("Exported");
    ide.keys("1xa b.txt\n")
        .wait_for("it exists, so choose another name");
    assert!(home.read("a b.txt").contains("128 of 128 bytes used"));
}
