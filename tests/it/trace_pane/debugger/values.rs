//! Values, steps and breakpoints.

use warpdeck::app::picture::Which;
use warpdeck::app::traced::{DebugFocus, DebugTarget};
use warpdeck::app::{Signal, share};
use warpdeck::folders::Folders;
use warpdeck::theme::{self, ColourDepth};
use warpdeck::ui::{scene, svg};

use super::{debugged, folder, open};

#[test]
fn values_follow_the_cursor_and_stand_beside_the_code() {
    let mut ide = debugged("scan", "if (t > offset)");
    ide.says("Before line 11, run 1 of 4")
        .says("t > offset no no yes yes");
    ide.press("hh<right><right><right><right><right>")
        .says("run 3 of 4")
        .shows("t = 5, offset = 4");
    // A look at another line does not lose the round.
    ide.at("out[t] = sums").says("sums[t] 1 1 2 3 4 5");
    ide.at("if (t > offset)").says("run 3 of 4");
    ide.at("int main").says("Before line 11");
    ide.press("et * offset\n")
        .says("t * offset 0 4 8 12")
        .press("x")
        .lacks("t * offset");
    ide.press("enothing\n").says("✗ nothing");
}

#[test]
fn each_step_goes_both_ways() {
    let mut ide = debugged("scan", "int left = 0");
    ide.press("n")
        .is_at("if (t > offset)")
        .press("N")
        .is_at("int left = 0");
    ide.press("yy")
        .says("Before line 14, run 1 of 4")
        .press("Y")
        .says("Before line 12, run 1 of 4");
    ide.press("<end>")
        .says("line 17")
        .press("<home>")
        .says("Before line 6");

    let mut ide = debugged("calls", "int product");
    ide.press("jthread 3,1\nn")
        .is_at("out[y * 4")
        .shows("product = 24");
    ide.press("Ns")
        .is_at("if (n < 2)")
        .press("nsns<down>")
        .says("in factorial, 3 calls deep")
        .says("int n = 2")
        .says("called from factorial:6 ‹ factorial:6 ‹ table:14");
    ide.press("u")
        .is_at("int rest")
        .says("int n = 3")
        .press("uu")
        .is_at("int product");
    ide.press("UUUO")
        .is_at("int rest")
        .says("2 calls deep")
        .press("o")
        .says("in factorial")
        .lacks("deep");
}

#[test]
fn a_row_is_shown_in_the_blocks_shape_and_a_structure_by_its_members() {
    let mut ide = debugged("calls", "points[y * 4");
    ide.press("eown\n\n<down>").says("own.x 0 0.5 1 1.5 0");
    ide.press("m<down><right>")
        .says("y=0 0 0.5 1 1.5 y=1 0 0.5")
        .says("thread (1,1) of block");
    for _ in 0..3 {
        ide.press("m").draws_at_every_size();
    }
}

#[test]
fn a_breakpoint_follows_its_line_and_stops_any_thread_that_meets_its_condition() {
    let mut ide = debugged("calls", "out[i] = twice");
    ide.press("ii == 999\n").shows("if i == 999");
    ide.press("<esc><ctrl+home>\n\n<ctrl+f9>")
        .at("int product")
        .press("c");
    ide.is_at("out[i] = twice")
        .says("Before line 23")
        .says("thread 231 of block 3")
        .says("1996 1998 2000");
    ide.press("itwice > 1e6\nc")
        .says("No thread of any launch stops");
    ide.press("i1 +\nc").says("✗");
    ide.press(" ")
        .at("int product")
        .press(" ")
        .at("int twice")
        .press("C")
        .is_at("int product");
}

#[test]
fn after_an_edit_the_values_are_old_until_the_program_runs_again() {
    let mut ide = debugged("scan", "sums[t] += left");
    ide.press("h<right>").shows("left = 0").says("run 2 of 4");
    ide.press("<esc><up><up><home><right><right><right><right><right><right><right>=");
    ide.shows("▲ old").lacks("left = 0,");
    ide.press("<down><down>").click_on("Debug").keys("<f9>");
    ide.work()
        .lacks("▲ old")
        .says("thread 1 of block 0")
        .says("Before line 13, run 2 of 4")
        .says("left 0 0 1 2");
}

#[test]
fn a_finding_opens_the_debugger_at_its_thread() {
    let mut ide = open("calls", 80, 24);
    ide.press("<f9><alt+2>d")
        .is_at("out[i] = twice")
        .says("thread 232 of block 3")
        .says("Fault at line 21");
}

#[test]
fn another_feature_opens_it_at_the_writer_of_an_element() {
    let mut ide = open("softmax", 80, 24);
    ide.send(Signal::DebugWanted(DebugFocus {
        launch: Some(Which::Kernel("normalise".into())),
        target: DebugTarget::Writer("weights".into(), 70),
        watches: vec!["i + 1".into()],
        thread: None,
    }));
    ide.work()
        .is_at("weights[i] = weight")
        .shows("#1 weigh")
        .says("thread 6 of block 2")
        .says("int i + 1 = 71");
}

#[test]
fn a_class_sees_the_pane_only_for_shared_code() {
    let mut ide = open("scan", 80, 24);
    ide.send(share::Event::Started("teacher".to_owned()));
    ide.at("if (t > offset)").press("<ctrl+f9>mm");
    let sent = |ide: &super::Debugged| format!("{:?}", scene::compose(&ide.state));
    assert!(sent(&ide).contains("Before line 11") && sent(&ide).contains("Exact"));
    ide.press("<f10>")
        .says("Before line 11")
        .draws_at_every_size();

    let mut ide = debugged("scan", "if (t > offset)");
    ide.press("<ctrl+n>")
        .send(share::Event::Started("teacher".to_owned()));
    ide.click_on("Debug").shows("Before line 11");
    assert!(!sent(&ide).contains("Before line"));
}

#[test]
fn any_keys_in_any_order_draw() {
    let keys = "1 1 1 2 3 \n n N s S o O y Y h H c C . , u U x w f m a d z t T b B ] [ <space> <backspace> <left> <right> <up> <down> <pageup> <pagedown> <home> <end> <shift+right> <alt+z>";
    let (keys, mut random) = (Vec::from_iter(keys.split(' ')), fastrand::Rng::with_seed(4));
    let mut ide = debugged("softmax", "sum += weights");
    for _ in 0..300 {
        ide.press(random.choice(&keys).unwrap());
        if !ide.state.workspace.dialogs.is_empty() {
            ide.press("<esc>");
        }
        ide.says("Printed")
            .resize(random.u16(40..140), random.u16(8..40));
    }
}

#[test]
fn the_picture_in_the_docs_is_the_screen() {
    let mut ide = open("scan", 100, 28);
    let folders = Folders::under(&folder());
    ide.state.workspace.theme = theme::load(theme::DEFAULT, ColourDepth::True, &folders).unwrap();
    ide.at("if (t > offset)")
        .press("<ctrl+f9>h<right><right><right><right><right><down>");
    crate::support::generated::check(
        "docs/pictures/debugger.svg",
        &svg::picture(&ide.frame().cells),
    );
}
