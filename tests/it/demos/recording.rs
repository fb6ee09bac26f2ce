//! "Add this screen as a step".

use warpdeck::demo::{Addition, Demo, IfChanged, Screen, Shot, View};

use super::{classroom, go_to, ide, jump, panes, project, settle, steady};
use crate::support::ide::Ide;
use crate::support::pty::Home;

const SOURCE: &str = "int one;\nint bug;\nint three;\n";

fn add<'a>(ide: &'a mut Ide, caption: &str) -> &'a mut Ide {
    ide.palette("Add this screen")
        .wait_for("Caption")
        .keys(caption)
        .keys("\n")
}

/// The file after a step on line 3 of `a.cu` is added to it.
fn added_to(text: &str, after: usize) -> String {
    let home = Home::new();
    let source = home.write("a.cu", SOURCE).canonicalize().unwrap();
    let screen = Screen {
        view: Some(View::Code),
        ..Screen::default()
    };
    let addition = Addition {
        file: home.write("demo.toml", text),
        after,
        shot: Shot {
            source,
            text: SOURCE.to_owned(),
            lines: 2..=2,
            caption: "New".to_owned(),
            arguments: Vec::new(),
            screen,
        },
        originals: Default::default(),
        if_changed: IfChanged::Ask,
    };
    addition.write().unwrap();
    home.read("demo.toml")
}

#[test]
fn the_file_keeps_its_comments_and_its_form() {
    let new = "[[step]]\n  lines = 3\n  caption = \"New\"\n  view = \"code\"\n";
    let first = "\u{feff}# Week 3\n[[step]] # start\n  source='a.cu'\n\n";
    let second = "# The grid\n[[step]]\n  View = 'Grid'\n";
    let windows = |text: String| text.replace('\n', "\r\n");
    assert_eq!(
        added_to(&windows(format!("{first}{second}")), 1),
        windows(format!("{first}{new}\n{second}"))
    );
    assert_eq!(
        added_to(&format!("{first}{}", second.trim_end()), 2),
        format!("{first}{second}\n{new}")
    );
    assert_eq!(
        added_to("step = [\n  { source = 'a.cu' }, # one\n]\n", 1),
        "step = [\n  { source = 'a.cu' },\n  { lines = 3, caption = \"New\", view = \"code\" }, # one\n]\n"
    );
}

#[test]
fn a_step_goes_past_those_that_it_would_alter() {
    let old = "[[step]]\nsource = 'a.cu'\nview = 'grid'\n\n[[step]]\nlines = 1\n";
    assert!(added_to(old, 1).starts_with(old));
}

#[test]
fn a_fix_becomes_an_edit_and_the_file_keeps_the_bug() {
    let home = Home::new();
    home.write("a.cu", SOURCE);
    let mut ide = ide(&home, &["a.cu"]);
    ide.wait_for("int bug").keys("<f10><alt+4><alt+w><down>");
    settle(add(&mut ide, "The bug").wait_for("Added step 1 to a.demo.toml"));
    ide.keys("<end> // fixed");
    settle(add(&mut ide, "The fix").wait_for("with your edit"));
    // This time the presenter saves it first.
    go_to(&mut ide, 1)
        .keys("<ctrl+end>int four;<ctrl+s>")
        .wait_for("Saved a.cu");
    add(&mut ide, "More")
        .wait_for("this step's edit?")
        .keys("y");
    settle(ide.wait_for("Added step 3")).wait_until(|_| home.read("a.cu") == SOURCE);

    let demo = Demo::read(&home.path().canonicalize().unwrap().join("a.demo.toml")).unwrap();
    let texts = [1, 2, 3].map(|steps| demo.text(&demo.steps[0].source, steps).unwrap());
    let fixed = SOURCE.replace("bug;", "bug; // fixed");
    assert_eq!(
        texts,
        [SOURCE.to_owned(), fixed, format!("{SOURCE}int four;")]
    );
    assert_eq!(ide.palette("Demo: end").lacks("●").text(), SOURCE);
}

#[test]
fn a_recorded_step_gives_the_screen_that_it_was_made_from() {
    let home = classroom();
    home.write(
        "a.cu",
        include_str!("../../../samples/demos/tiling/product.cu"),
    );
    home.write(
        "demo.toml",
        "[[step]]\nsource = 'a.cu'\nlines = 21\nview = 'threads'\ncaption = 'x'\n",
    );
    let mut presenter = project(&home, "demo.toml");
    let scripts: [&[(&str, &str)]; 8] = [
        &[("<alt+6>2bbtta<right>c\n<alt+z>", "[2 Data]")],
        &[("<alt+6>5b<down><right>", "block (1,0)")],
        &[("<alt+6>4tr<alt+z>", "request 2")],
        &[("<alt+6>0v", "fewer")],
        &[("<alt+6>6<right><down>a", "Layout]")],
        &[("<ctrl+f9>", "Before line"), ("hbterow + 1\n", "row + 1  ")],
        &[
            ("<ctrl+f9>", "Before line"),
            ("\tamd<right>", "[difference]"),
        ],
        &[("<alt+4>", "Grid"), ("\n<left>", "Block]")],
    ];
    // Under the row of tabs, which the key pressed may cover, and above the message.
    let picture = |panes: String| {
        let rows = panes.lines().take(21).skip_while(|it| !it.starts_with('─'));
        Vec::from_iter(rows.skip(1)).join("\n")
    };
    for script in scripts {
        let mut made = steady(jump(&mut presenter, 1), &["[1 Threads]"]);
        for (keys, text) in script {
            made = steady(presenter.keys(keys), &[text]);
        }
        presenter.palette("Add this screen").wait_for("Caption of");
        presenter.keys("x\n").wait_for("Added step 2");
        jump(&mut presenter, 1).wait_for("[1 Threads]");
        println!("{made}\n{}", home.read("demo.toml"));
        jump(&mut presenter, 2).wait_until(|it| picture(panes(it)) == picture(made.clone()));
    }
}
