use ratatui::layout::Position;
use ratatui::style::Modifier;
use warpdeck::app::{Effect, editor};
use warpdeck::text::{Annotation, AnnotationKind, Grammar, Layer, TokenKind};
use warpdeck::theme::Role;

use super::{GUTTER, document, editor, numbered};
use crate::support::ide::Ide;

/// Checks the text of the cells that have `modifier`, which is how a theme with no colour marks them.
#[track_caller]
fn check(ide: &Ide, modifier: Modifier, expected: &str) {
    let cells = ide.frame().cells;
    let code =
        (0..cells.area.height - 1).flat_map(|y| (GUTTER..cells.area.width).map(move |x| (x, y)));
    let marked = code
        .map(|at| &cells[at])
        .filter(|cell| cell.modifier.contains(modifier));
    assert_eq!(
        marked.map(|cell| cell.symbol()).collect::<String>(),
        expected
    );
}

fn annotate(ide: &mut Ide, annotations: &[(usize, Option<usize>, AnnotationKind, &str)]) {
    let annotations = annotations
        .iter()
        .map(|&(line, column, kind, message)| Annotation {
            line,
            column,
            kind,
            message: message.into(),
        });
    let document = document(ide);
    document.annotate(Layer("test"), document.revision(), annotations.collect());
}

#[test]
fn tabs_wide_and_control_characters_line_up() {
    let mut ide = editor("a\t|\n漢\t|\ne\u{301}\t|\n\u{1b}\t|\r\n\u{1b}]0;x\u{7}\r\u{202e}|");
    insta::assert_snapshot!(ide.draws_at_every_size().panes());
    for row in 0..4 {
        assert_eq!(
            ide.keys("<end>").frame().cursor,
            Some(Position::new(GUTTER + 5, row))
        );
        ide.keys("<right>");
    }
}

#[test]
fn text_shows_before_the_grammar_is_loaded() {
    let mut ide = editor("__global__ void f();");
    assert!(
        ide.effects
            .iter()
            .any(|it| matches!(it, Effect::Editor(editor::Effect::LoadGrammar(_))))
    );
    let theme = &ide.state.workspace.theme;
    assert!(
        theme
            .token(TokenKind::Qualifier)
            .add_modifier
            .contains(Modifier::BOLD)
    );
    check(ide.shows("__global__"), Modifier::BOLD, "");
    ide.send(editor::Event::GrammarLoaded(Box::new(Grammar::load(
        warpdeck::text::Language::Cuda,
    ))));
    check(&ide, Modifier::BOLD, "__global__");
    check(ide.keys("/*"), Modifier::BOLD, "");
}

#[test]
fn the_selection_brackets_and_matches_are_marked() {
    let mut ide = editor("f(a[i]);\nia");
    assert!(
        ide.state
            .workspace
            .theme
            .style(Role::Selection)
            .add_modifier
            .contains(Modifier::REVERSED)
    );
    check(ide.keys("<right>"), Modifier::UNDERLINED, "()");
    check(ide.keys("<shift+down>"), Modifier::REVERSED, "(a[i]); i");
    check(ide.keys("<ctrl+home><ctrl+f>a"), Modifier::UNDERLINED, "a");
}

#[test]
fn a_long_line_scrolls_sideways() {
    let mut ide = editor(&format!("start{}end\nshort", "漢".repeat(100)));
    ide.palette("Wrap long lines");
    ide.shows("›")
        .lacks("end")
        .keys("<end>")
        .shows("漢end")
        .lacks("short");
    ide.draws_at_every_size()
        .keys("<home>")
        .shows("start")
        .shows("short");
}

#[test]
fn problems_show_at_their_lines_and_follow_edits() {
    let mut ide = editor("int unused;\nif (i < n) a[i] += b[jj];\na[i * 32] = 0;\n");
    annotate(
        &mut ide,
        &[
            (0, Some(4), AnnotationKind::Warning, "never used"),
            (1, None, AnnotationKind::Note, "8 of 32 lanes active"),
            (
                1,
                Some(21),
                AnnotationKind::Error,
                "identifier \"jj\" is undefined",
            ),
            (2, None, AnnotationKind::Note, "32-way bank conflict"),
        ],
    );
    ide.keys("\n<down>x; ");
    check(&ide, Modifier::UNDERLINED, "unusedjj");
    insta::assert_snapshot!(ide.draws_at_every_size().panes());
}

#[test]
fn each_buffer_keeps_its_place() {
    let mut ide = editor(&numbered(100));
    let first = ide.state.workspace.buffers.active().unwrap().id;
    ide.keys("<pagedown><pagedown><down>");
    let mut ide = ide.with_file("other.cu", "other");
    ide.shows("other").state.workspace.buffers.activate(first);
    ide.keys("<ctrl+l>")
        .shows("other.cu\n  21 line_21;")
        .shows("22:1");
}

#[test]
fn a_typed_character_changes_one_cell_of_the_pane() {
    let mut ide = editor("int count;\n");
    annotate(
        &mut ide,
        &[(0, None, AnnotationKind::Error, "expected a ;")],
    );
    let before = ide.keys("<end>x").frame().cells;
    let after = ide.keys("y").frame().cells;
    let in_pane = before
        .diff(&after)
        .into_iter()
        .filter(|&(_, y, _)| y < after.area.height - 1);
    assert_eq!(in_pane.count(), 1);
}
