//! What a student sees of a failed case, and the way from there into the debugger.

use warpdeck::app::learn::{Effect, Event};
use warpdeck::app::{self, Pane};
use warpdeck::geometry::{Dim3, Shape, ThreadId};
use warpdeck::lessons::{CaseArray, KnownLaunch, Results, Status, Verdict, Writer};

use super::course_text;
use super::pane::at;
use crate::support::ide::Ide;
use crate::support::pty::{Home, Pty};
use crate::support::toolkit::path_with_nvcc;

fn array(name: &str, columns: Option<usize>, count: usize, value: fn(usize) -> f64) -> CaseArray {
    CaseArray {
        name: name.to_owned(),
        columns,
        values: (0..count).map(value).collect(),
    }
}

/// The pane after a check in which these elements of `wanted` came out as these values.
fn failed(inputs: Vec<CaseArray>, wanted: CaseArray, wrong: &[(usize, f64)]) -> Ide {
    let mut actual = wanted.clone();
    wrong.iter().for_each(|it| actual.values[it.0] = it.1);
    let (block, thread) = (Dim3::ZERO, Dim3::new(wrong[0].0 as u32 % 32, 0, 0));
    let results = Results {
        wrong: wrong.iter().map(|it| it.0).collect(),
        unwritten: (wrong.iter().filter(|it| it.1.is_nan()).map(|it| it.0)).collect(),
        writer: Some(Writer {
            launch: 0,
            thread: ThreadId { block, thread },
        }),
        advice: None,
        inputs,
        wanted,
        actual,
    };
    let (grid, block) = (Dim3::ONE, Dim3::line(32));
    let launch = KnownLaunch {
        kernel: "k".to_owned(),
        shape: Shape { grid, block },
        integers: Vec::new(),
    };
    let mut ide = at(1);
    let id = ide.keys("<f2>").effects.iter().find_map(|it| match it {
        app::Effect::Learn(Effect::Check(order)) => Some(order.id),
        _ => None,
    });
    let verdict = Verdict {
        case: Some("a case".to_owned()),
        launches: vec![launch],
        results: Some(results.into()),
        ..Verdict::new(Status::Wrong, "")
    };
    ide.send(Event::Checked(id.unwrap(), Ok(verdict.into())));
    ide
}

#[test]
fn the_numbers_stand_under_one_sentence_with_the_wrong_ones_marked() {
    let small = |it| (it * 7 % 23) as f64;
    let square = |it| ((it * 7 % 23) as f64).powi(2);
    let mut strip = failed(
        vec![array("in", None, 300, small)],
        array("out", None, 300, square),
        &[(140, 0.1_f32.into()), (142, f64::NAN), (299, -1.0)],
    );
    assert_eq!(strip.state.workspace.layout.focused(), Pane::Learn);
    let mut screens = vec![strip.panes()];
    strip.shows("out[140] should be 196, but thread 12 of block 0 wrote 0.1.");
    strip
        .keys("<right>")
        .shows("out[141] is 441, which is right.");
    strip
        .keys("e")
        .shows("out[142] should be 25, but no thread wrote it.");
    strip.keys("e").shows("✗-1").keys("e").shows("out[140]");
    strip
        .keys("<tab>")
        .shows("Task:")
        .keys("<tab>")
        .lacks("Task:");
    strip.click_on("✗?").shows("out[142]").draws_at_every_size();

    let mut product = failed(
        vec![
            array("a", Some(3), 15, small),
            array("b", Some(40), 120, small),
        ],
        array("c", Some(40), 200, square),
        &[(105, 7.0), (106, 8.0)],
    );
    product.shows("c[105] (row 2, column 25) should be");
    screens.extend([product.panes(), product.resize(120, 40).panes()]);
    product.keys("<down>").shows("c[145] (row 3, column 25) is");
    product.draws_at_every_size();

    let sums = array("data", None, 3, square);
    let inputs = vec![array("in", None, 600, small), array("data", None, 3, small)];
    screens.push(
        failed(inputs, sums, &[(2, 5.0)])
            .shows("data before")
            .panes(),
    );
    insta::assert_snapshot!(screens.join("\n"));
}

fn checked(home: &Home, exercise: &str, source: &str) -> Pty {
    home.write(
        ".config/warpdeck/settings.toml",
        "[build]\nauto_check = false\n",
    );
    home.write(&format!("cuda-course/{exercise}.cu"), source);
    let mut pty = home.open(&["learn", exercise]);
    pty.wait_for("F2 Check").keys("<f2>");
    pty
}

#[test]
fn one_key_opens_the_debugger_at_the_thread_that_wrote_the_first_wrong_element() {
    let home = Home::new().with("PATH", path_with_nvcc());
    let mut pty = checked(&home, "find_bug", &course_text("find_bug/starter.cu"));
    pty.wait_for("but thread 2 of block 0 wrote")
        .wait_for("1 of 5 wrong")
        .keys("d")
        .wait_for("▶ 12")
        .wait_for("thread 2");
}

#[test]
fn the_debugger_says_when_no_thread_wrote_it() {
    let home = Home::new().with("PATH", path_with_nvcc());
    let source = course_text("solutions/map.cu").replace("out[i] =", "if (i != 5) out[i] =");
    let mut pty = checked(&home, "map", &source);
    pty.wait_for("but no thread wrote it.")
        .keys("d")
        .wait_for("No thread wrote out[5].")
        .wait_for("thread 5");
}

#[test]
fn a_known_mistake_is_named_and_a_race_opens_at_its_line() {
    let home = Home::new().with("PATH", path_with_nvcc());
    checked(&home, "blur", &course_text("mistakes/blur.cu"))
        .wait_for("14 of 20 wrong")
        .wait_for("divide by their count.");
    let home = Home::new().with("PATH", path_with_nvcc());
    checked(
        &home,
        "shared_memory",
        &course_text("mistakes/shared_memory.cu"),
    )
    .wait_for("d debug that thread")
    .keys("d")
    .wait_for("Before line 6");
}

#[test]
fn what_a_copy_left_out_is_laid_to_no_thread() {
    let home = Home::new().with("PATH", path_with_nvcc());
    let source = course_text("solutions/streams.cu").replace("(n + 3) / 4", "n / 4");
    checked(&home, "streams", &source)
        .wait_for("are in no chunk")
        .wait_for("d open the debugger")
        .keys("d")
        .wait_for("A copy fills out");
}
