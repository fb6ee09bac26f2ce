//! The bytes sent to a terminal, played back through an independent terminal model.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::layout::{Position, Size};
use ratatui::style::{Color, Modifier, Style};
use warpdeck::app::Input;
use warpdeck::host::Environment;
use warpdeck::session::screen::Screen;
use warpdeck::session::terminal::{Erase, Terminal};
use warpdeck::settings::Glyphs;
use warpdeck::theme::{ColourDepth, Theme};
use warpdeck::ui::{Canvas, Frame, echo};

use crate::support::ide::Ide;
use crate::support::keys;

const SIZE: Size = Size::new(60, 12);
const XTERM: Terminal = Terminal {
    colours: ColourDepth::Palette,
    glyphs: Glyphs::Unicode,
    erase: Erase::CurrentBackground,
    mouse: true,
    has_side_margins: false,
};
const WORDS: [&str; 7] = ["kernel", "x", " ", "            ", "漢字", "e\u{301}", "│"];

type Lines = Vec<Vec<(usize, u8)>>;

fn frame(lines: &Lines, top: usize, cursor: Option<(u16, u16)>) -> Frame {
    let theme = Theme::default();
    let mut canvas = Canvas::new(SIZE, &theme);
    for (line, y) in lines.iter().skip(top).zip(0..SIZE.height) {
        line.iter().fold(0, |x, &(word, look)| {
            let styles = [
                Style::new(),
                Style::new().fg(Color::Indexed(200)),
                Style::new().bg(Color::Indexed(100)),
                Style::new().reversed(),
            ];
            canvas.text(x, y, WORDS[word], styles[usize::from(look)])
        });
    }
    canvas.cursor = cursor.map(Position::from);
    canvas.finish()
}

#[track_caller]
fn check(terminal: &vt100::Screen, frame: &Frame) {
    let colour = |colour| match colour {
        Color::Indexed(index) => vt100::Color::Idx(index),
        _ => vt100::Color::Default,
    };
    for at in frame.cells.area.positions() {
        let (wanted, shown) = (&frame.cells[at], terminal.cell(at.y, at.x).unwrap());
        if shown.is_wide_continuation() {
            continue;
        }
        assert_eq!(shown.contents().trim(), wanted.symbol().trim(), "at {at}");
        assert_eq!(shown.bgcolor(), colour(wanted.bg), "at {at}");
        assert_eq!(
            shown.inverse(),
            wanted.modifier.contains(Modifier::REVERSED),
            "at {at}"
        );
        assert!(
            wanted.symbol() == " " || shown.fgcolor() == colour(wanted.fg),
            "at {at}"
        );
    }
    let (row, column) = terminal.cursor_position();
    assert_eq!(
        (!terminal.hide_cursor()).then_some(Position::new(column, row)),
        frame.cursor
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_series_of_frames_arrives_as_drawn(
        mut lines in prop::collection::vec(prop::collection::vec((0..WORDS.len(), 0..4u8), 0..14), 30),
        steps in prop::collection::vec((0..18usize, 0..30usize, 0..WORDS.len(), prop::option::of((0..8u16, 0..3u16))), 8),
    ) {
        let (mut screen, mut terminal) = (Screen::default(), vt100::Parser::new(SIZE.height, SIZE.width, 0));
        for (top, edited, word, cursor) in steps {
            lines[edited].insert(0, (word, 0));
            let frame = frame(&lines, top, cursor);
            let kind = Terminal { has_side_margins: word % 2 == 0, ..XTERM };
            play(&mut terminal, &screen.update(&frame, kind));
            check(terminal.screen(), &frame);
            prop_assert_eq!(screen.update(&frame, XTERM), "");
        }
    }
}

#[test]
fn a_scroll_by_one_line_sends_one_line() {
    let text: String = (0..200)
        .map(|n| format!("    total_{n} += values[{n}] * weights[{n}];\n"))
        .collect();
    let mut ide = Ide::new(120, 40).with_file("a.cu", &text);
    let mut screen = Screen::default();
    screen.update(
        &ide.keys(&format!("<alt+z>{}", "<down>".repeat(50))).frame(),
        XTERM,
    );
    let bytes = screen.update(&ide.keys("<down>").frame(), XTERM);
    assert!(bytes.len() < 300, "{bytes:?}");
}

/// The model has no side margins, so this moves the cells between them by writing each one.
fn play(terminal: &mut vt100::Parser, bytes: &str) {
    let pattern =
        r"\x1b\[(\d+);(\d+)r\x1b\[\?69h\x1b\[(\d+);(\d+)s\x1b\[(\d+)([ST])\x1b\[s\x1b\[\?69l";
    let Some(found) = regex::Regex::new(pattern).unwrap().captures(bytes) else {
        return terminal.process(bytes.as_bytes());
    };
    let [top, bottom, left, right, count] =
        [1, 2, 3, 4, 5].map(|it| found[it].parse::<i16>().unwrap());
    let by = if &found[6] == "S" { count } else { -count };
    let old = terminal.screen().clone();
    let mut moved = String::from("\x1b7");
    for (y, x) in (top..=bottom).flat_map(|y| (left..=right).map(move |x| (y, x))) {
        let from = (top..=bottom)
            .contains(&(y + by))
            .then(|| (y + by - 1) as u16);
        let cell = from.and_then(|from| old.cell(from, x as u16 - 1));
        if cell.is_some_and(vt100::Cell::is_wide_continuation) {
            continue;
        }
        moved += &format!("\x1b[{y};{x}H\x1b[m");
        for (colour, code) in cell
            .iter()
            .flat_map(|it| [(it.fgcolor(), 38), (it.bgcolor(), 48)])
        {
            if let vt100::Color::Idx(index) = colour {
                moved += &format!("\x1b[{code};5;{index}m");
            }
        }
        moved += if cell.is_some_and(vt100::Cell::inverse) {
            "\x1b[7m"
        } else {
            ""
        };
        moved += cell.map_or("?", |it| {
            if it.has_contents() {
                it.contents()
            } else {
                " "
            }
        });
    }
    terminal.process(bytes.replace(&found[0], &(moved + "\x1b8")).as_bytes());
}

#[test]
fn with_side_margins_a_scroll_leaves_the_panes_beside_it_alone() {
    let text: String = (0..200)
        .map(|n| format!("  total_{n} += 漢[{n}] * weights[{n}];\n"))
        .collect();
    let mut ide = Ide::new(120, 40).with_file("a.cu", &text);
    ide.keys(&format!("<alt+4>p<esc><alt+1>{}", "<down>".repeat(50)))
        .shows("─ Grid ");
    let (mut screen, mut terminal) = (Screen::default(), vt100::Parser::new(40, 120, 0));
    play(&mut terminal, &screen.update(&ide.frame(), XTERM));
    let with_margins = Terminal {
        has_side_margins: true,
        ..XTERM
    };
    for key in ["<down>", "<ctrl+up>", "<ctrl+down>"] {
        let frame = ide.keys(key).frame();
        let bytes = screen.update(&frame, with_margins);
        assert!(bytes.len() < 400 && bytes.contains("?69h"), "{bytes:?}");
        play(&mut terminal, &bytes);
        check(terminal.screen(), &frame);
    }
}

#[test]
fn ascii_and_no_colour_send_neither_unicode_nor_colour() {
    let environment = Environment::default()
        .with("TERM", "xterm-256color")
        .with("LANG", "C")
        .with("NO_COLOR", "1");
    let mut ide = Ide::new(120, 40).with_file("a.cu", "// é漢\n");
    let bytes = Screen::default().update(&ide.keys("<f1>").frame(), Terminal::of(&environment));
    assert!(
        bytes.is_ascii() && bytes.contains("+-") && !bytes.contains("38;"),
        "{bytes}"
    );
}

#[test]
fn the_environment_gives_the_colour_depth() {
    let depth = |variables: &[(&str, &str)]| {
        Terminal::of(
            &variables
                .iter()
                .fold(Environment::default(), |all, (name, value)| {
                    all.with(name, value)
                }),
        )
        .colours
    };
    assert_eq!(depth(&[("TERM", "xterm")]), ColourDepth::Sixteen);
    assert_eq!(
        depth(&[("TERM", "screen"), ("TMUX", "/tmp/tmux")]),
        ColourDepth::Palette
    );
    assert_eq!(
        depth(&[("TERM", "xterm-256color"), ("NO_COLOR", "")]),
        ColourDepth::Palette
    );
    assert_eq!(
        depth(&[("TERM", "xterm"), ("COLORTERM", "truecolor")]),
        ColourDepth::True
    );
}

#[test]
fn an_echo_is_the_next_frame_in_its_row_and_the_rest_follows() {
    let mut ide = Ide::new(120, 40).with_file("a.cu", "f(a,\n  b\n");
    let (mut screen, mut terminal) = (Screen::default(), vt100::Parser::new(40, 120, 0));
    let mut last = ide.keys("<down><end>").frame();
    terminal.process(screen.update(&last, XTERM).as_bytes());
    for key in ["x", "漢", "<backspace>", " ", ")"] {
        assert!(echo::is_typing(
            &Input::Key(keys::parse(key)[0]),
            &ide.state
        ));
        let before = echo::Before::of(&ide.state).unwrap();
        let whole = ide.keys(key).frame();
        let is_all = !["<backspace>", ")"].contains(&key);
        assert_eq!(
            before.after_one_row_changed(&ide.state).is_some(),
            is_all,
            "{key}"
        );
        let (echoed, row) = echo::draw(&ide.state, last).unwrap();
        let rows = [row];
        assert_eq!((rows, echoed.cursor), ([1], whole.cursor));
        for at in whole
            .cells
            .area
            .positions()
            .filter(|at| rows.contains(&at.y))
        {
            assert_eq!(echoed.cells[at], whole.cells[at], "at {at}");
        }
        terminal.process(screen.update_rows(&echoed, &rows, XTERM).as_bytes());
        let rest = screen.update(&whole, XTERM);
        assert_eq!(
            rest.contains('('),
            key == ")",
            "only a bracket's partner is on another row"
        );
        terminal.process(rest.as_bytes());
        check(terminal.screen(), &whole);
        last = whole;
    }
}

#[test]
fn there_is_no_echo_ahead_when_the_code_moves_or_is_covered() {
    let mut ide = Ide::new(40, 20).with_file("a.cu", &format!("a\n{}", "x".repeat(34)));
    let last = ide.keys("<down><end>").frame();
    assert!(echo::draw(&ide.keys("y").state, last).is_none());
    let last = ide.keys("<home>").frame();
    assert!(echo::draw(&ide.keys("<backspace>").state, last).is_none());
    ide.keys("<ctrl+home>\n<up>");
    assert!(echo::Before::of(&ide.state).is_some());
    assert!(echo::Before::of(&ide.keys("<alt+shift+v>").state).is_none());
    let typed = Input::Key(keys::parse("x")[0]);
    assert!(!echo::is_typing(&typed, &ide.keys("<ctrl+p>").state));
}
