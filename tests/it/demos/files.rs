//! Demo files, as they were released and as people write them.

use std::path::Path;

use warpdeck::demo::{self, Demo, Replacement, View};

use crate::support::pty::Home;
use crate::support::toolkit;

const CLEAN: &str = "version = 1\n\n[[step]]\nsource = \"a.cu\"\nlines = 2\ncaption = \"One.\"\nview = \"time\"\n\
                     moment = 3\nblock = [1, 2]\nzoom = true\n\n[[step]]\nview = \"code\"\n\
                     edit = { old = \"b;\\nc;\", new = \"d;\" }\n";

fn read(text: impl AsRef<[u8]>) -> Result<Vec<demo::Step>, String> {
    let home = Home::new();
    home.write("a.cu", "a;\nb;\nc;\nc;\n");
    let demo = Demo::read(&home.write("demo.toml", text)).map_err(|it| format!("{it:#}"))?;
    let relative = |step: demo::Step| demo::Step {
        source: step.source.file_name().unwrap().into(),
        ..step
    };
    Ok(demo.steps.into_iter().map(relative).collect())
}

#[test]
fn a_released_demo_opens_whole() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/demos/version-1/demo.toml");
    let steps = Demo::read(&file).unwrap().steps;
    let outline = steps.iter().map(|step| {
        let name = step.source.file_name().unwrap().to_str().unwrap();
        (name, step.lines.clone().unwrap(), step.screen.view.unwrap())
    });
    let expected = [
        ("racy.cu", 6..=9, View::Code),
        ("racy.cu", 8..=8, View::Output),
        ("racy.cu", 6..=8, View::Output),
        ("fixed.cu", 8..=8, View::Code),
        ("fixed.cu", 7..=10, View::Time),
        ("fixed.cu", 8..=8, View::Code),
    ];
    assert_eq!(Vec::from_iter(outline), expected);
    assert_eq!(steps[5].caption, "Press F4 again: the race is gone.");
    assert!(steps.iter().all(|it| it.screen.run.is_none()));
}

#[test]
fn each_ordinary_form_reads_as_the_clean_one() {
    let clean = read(CLEAN).unwrap();
    let forms = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replacen('\n', "\r\n", 4),
        CLEAN.replace('\n', "  \n\t"),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}\n \n\n"),
        format!("```toml\n{CLEAN}```\n"),
        CLEAN.replace("\"time\"", "\"TIME\" # a comment"),
        CLEAN.replace("\"time\"", "' Time '"),
        CLEAN
            .replace("caption", "Caption")
            .replace("[[step]]", "[[Step]]"),
        CLEAN
            .replace("= 1\n", "= \"1\"\n")
            .replace("= 2\n", "= \"2\"\n"),
        CLEAN
            .replace("= 3\n", "= \"3\"\n")
            .replace("true", "\"True\""),
        CLEAN.replace("[1, 2]", "\"(1, 2)\""),
        CLEAN.replace("[1, 2]", "[\"1\", \"2\"]"),
        CLEAN.replace("One.", "\u{a0}One. "),
    ];
    for form in forms {
        assert_eq!(read(&form).as_ref(), Ok(&clean), "{form}");
    }
    let utf16 = format!("\u{feff}{CLEAN}");
    let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(read(utf16), Ok(clean));
    assert!(demo::is_demo_file("Week 3.Demo.TOML".as_ref()));
}

#[test]
fn each_doubtful_form_is_named_with_its_line() {
    let forms = [
        ("\"time\"", "\"time.\"", "line 7: unknown variant `time.`"),
        (
            "\"time\"",
            "\"ｔｉｍｅ\"",
            "line 7: type plain characters in place of full-width",
        ),
        (
            "\"time\"",
            "“time”",
            "line 7: type a plain character in place of “",
        ),
        (
            "lines =",
            "lines\u{a0}=",
            "line 5: it has a non-breaking space",
        ),
        (
            "\"a.cu\"",
            "\"week\\a.cu\"",
            "line 4: text with a \\ in it goes between single",
        ),
        ("\"a.cu\"", "\"b.cu\"", "line 3: there is no source"),
        ("moment = 3", "moment = 0", "line 8: "),
        (
            "moment = 3",
            "expression = \"i\"",
            "line 3: expression means nothing to the view \"time\"",
        ),
        (
            "moment = 3",
            "versus = \"before\"",
            "line 3: versus = \"before\" needs an edit",
        ),
        (
            "[1, 2]",
            "[1, -2]",
            "line 9: give one to three whole numbers",
        ),
        (
            "b;\\nc;",
            "e;",
            "line 12: a.cu does not have the edit's old text",
        ),
        (
            "b;\\nc;",
            "c;",
            "line 12: a.cu has the edit's old text 2 times",
        ),
        (
            "old = \"b;\\nc;\", new = \"d;\"",
            "old = \"a;\", new = \"a;\\nb;\"",
            "new text already",
        ),
        (", new = \"d;\"", "", "line 14: an edit has two texts"),
    ];
    for (clean, form, expected) in forms {
        let error = read(CLEAN.replace(clean, form)).unwrap_err();
        assert!(error.contains(expected), "{form}: {error}");
    }
    let latin = CLEAN
        .replace("One.", "Caf\0")
        .bytes()
        .map(|it| if it == 0 { 0xE9 } else { it })
        .collect::<Vec<_>>();
    assert!(
        read(latin)
            .unwrap_err()
            .contains("on line 6 is not valid UTF-8")
    );
    assert!(
        read(" ".repeat(2 << 20))
            .unwrap_err()
            .contains("at most 1 MB")
    );
}

#[test]
fn an_edit_fits_a_source_with_any_line_ends() {
    let edit = Replacement {
        old: "b;\nc;\n".to_owned(),
        new: "b;\nx;\nc;\n".to_owned(),
    };
    let edited = edit.applied_to("a;\r\nb; \r\nc;\r\n").unwrap();
    assert_eq!(edited, "a;\r\nb;\r\nx;\r\nc;\r\n");
}

#[test]
fn the_edits_between_two_texts_lead_from_one_to_the_other() {
    let mut random = fastrand::Rng::with_seed(19);
    for _ in 0..200 {
        let mut text = || {
            let lines =
                (0..random.usize(1..9)).map(|_| ["a;\n", "b;\n", "}\n", "\n"][random.usize(..4)]);
            format!("start\n{}", String::from_iter(lines))
        };
        let (from, to) = (text(), text());
        let edits = Replacement::between(&from, &to);
        let made = (edits.iter()).try_fold(from.clone(), |text, it| it.applied_to(&text));
        assert_eq!(made.as_ref(), Ok(&to), "{from:?} by {edits:?}");
    }
}

#[test]
fn the_built_in_demos_point_at_code_and_only_their_bugs_have_findings() {
    let buggy = [
        ("indexing", 7),
        ("reduction", 1),
        ("tiling", 9),
        ("race", 1),
        ("waiting", 1),
    ];
    let home = Home::new();
    for built_in in demo::BUILT_IN {
        let demo = Demo::read(&demo::locate(built_in.name.as_ref(), home.path()).unwrap()).unwrap();
        let mut checked = Vec::new();
        for (number, step) in (1..).zip(&demo.steps) {
            let text = demo.text(&step.source, number).unwrap();
            let is_code = |line| text.lines().nth(line).is_some_and(|it| !it.is_empty());
            assert!(step.lines.clone().unwrap().all(is_code), "{step:?}");
            assert!(step.caption.chars().count() <= 145, "{step:?}");
            if !checked.contains(&text) {
                let mut check = toolkit::warpdeck(home.path());
                let check = check
                    .args(["check", "--on", "cpu"])
                    .arg(home.write("step/step.cu", &text));
                let is_buggy = buggy.contains(&(built_in.name, number));
                let output = check.output().unwrap();
                assert_eq!(
                    output.status.code(),
                    Some(is_buggy.into()),
                    "{step:?}: {output:?}"
                );
                checked.push(text);
            }
        }
    }
}
