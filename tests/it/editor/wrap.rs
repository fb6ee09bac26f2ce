use crossterm::event::MouseEventKind::ScrollDown;
use ratatui::layout::Position;
use warpdeck::app::Signal;
use warpdeck::text::{Annotation, AnnotationKind, Layer};

use super::{GUTTER, document, editor, marks, numbered};
use crate::support::ide::Ide;

const LONG: &str =
    "    printf(\"a line that is longer than the pane is wide, by %d\", count);\nnext;";

fn annotate(ide: &mut Ide, line: usize, kind: AnnotationKind, message: &str) {
    let (document, message) = (document(ide), message.to_owned());
    let annotation = Annotation {
        message,
        ..Annotation::mark(line, kind)
    };
    document.annotate(Layer("test"), document.revision(), vec![annotation]);
}

#[test]
fn a_long_line_breaks_at_a_space_and_keeps_its_indentation() {
    editor(LONG)
        .draws_at_every_size()
        .shows("the pane is \n".trim_end())
        .shows("\n         wide, by %d\", count);\n   2 next;");
}

#[test]
fn up_and_down_go_by_rows_and_a_click_lands_where_it_points() {
    let mut ide = editor(LONG);
    ide.click(GUTTER + 6, 0).keys("<down>");
    assert!(marks(&mut ide).contains("wi‸de"));
    assert_eq!(ide.frame().cursor, Some(Position::new(GUTTER + 6, 1)));
    assert!(marks(ide.keys("<down>")).ends_with("next;‸"));
    assert!(marks(ide.keys("<up><up>")).contains("pr‸intf"));
    assert!(marks(ide.click(GUTTER + 10, 1)).contains("‸by"));
    assert!(marks(ide.click(59, 0)).contains("is‸ wide"));
    assert!(marks(ide.click(GUTTER, 1)).contains("is ‸wide"));
}

#[test]
fn every_character_shows_under_its_cursor_at_every_width() {
    let text = "\tab 漢字漢字漢字,e\u{301}x\ty  z aaaaaaaaaaaaaaaaaaaaaaaaa b ";
    for width in 4..24 {
        let mut ide = editor(text);
        ide.resize(width, 4);
        for glyph in unicode_segmentation::UnicodeSegmentation::graphemes(text, true).chain([" "]) {
            let frame = ide.frame();
            let at = frame
                .cursor
                .unwrap_or_else(|| panic!("no cursor:\n{}", ide.screen()));
            assert_eq!(
                frame.cells[at].symbol(),
                glyph.replace('\t', " "),
                "at width {width}"
            );
            ide.keys("<right>");
        }
    }
}

#[test]
fn a_line_taller_than_the_screen_scrolls_by_rows() {
    let words: String = (0..20_000).map(|n| format!("w{n:05} ")).collect();
    let mut ide = editor(&format!("{words}end\nlast"));
    ide.mouse(ScrollDown, 20, 5).lacks("w00020").shows("w00021");
    ide.keys("<end>").shows("w19999 end").shows("2 last");
    ide.keys("<pageup><pageup>x").lacks("end");
    assert!(ide.frame().cursor.is_some());
    ide.keys("<home>").shows("1 w00000");
}

#[test]
fn wrapping_can_be_turned_off() {
    let mut ide = editor(LONG);
    ide.palette("Wrap long lines").lacks("count").shows("›");
    assert!(!ide.state.workspace.settings.editor.wrap);
}

#[test]
fn a_note_that_does_not_fit_beside_its_line_stands_under_it() {
    let mut ide = editor("out[x * height + y] = in[y * width + x];\nnext;");
    annotate(
        &mut ide,
        0,
        AnnotationKind::Note,
        "32 sectors a request, where 4 would do",
    );
    ide.shows("x];\n       › 32 sectors a request, where 4 would do\n   2 next;");
    assert!(marks(ide.keys("<down>")).ends_with("‸next;"));
}

#[test]
fn notes_that_arrive_leave_the_cursor_and_its_own_note_in_sight() {
    let mut ide = editor(&numbered(30));
    ide.keys("<ctrl+g>11\n").shows("1 line_1;");
    annotate(
        &mut ide,
        10,
        AnnotationKind::Note,
        &format!("{}end", "word ".repeat(14)),
    );
    ide.send(Signal::GpusRead)
        .shows("line_11;")
        .shows("word end");
}

#[test]
fn a_message_that_is_cut_can_be_read_to_its_end() {
    let mut ide = editor("\nint a;");
    let message = format!("{}finally", "many words ".repeat(40));
    annotate(&mut ide, 1, AnnotationKind::Error, &message);
    ide.resize(80, 24).shows("many…").lacks("finally");
    ide.keys("<ctrl+\\>.").shows("finally");
}

#[test]
fn breakpoints_and_changes_have_their_own_columns() {
    let mut ide = editor("a;\nb;");
    let marks = [AnnotationKind::Changed, AnnotationKind::Breakpoint];
    let marks = marks.map(|kind| Annotation::mark(1, kind)).to_vec();
    let document = document(&mut ide);
    document.annotate(Layer("test"), document.revision(), marks);
    ide.keys("\n").shows("●  3~b;");
}
