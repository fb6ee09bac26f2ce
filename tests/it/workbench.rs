//! The frame around the panes: the command table, the layout, dialogs and the footer.

use std::collections::HashSet;
use std::fmt::Write;
use std::time::Duration;

use crossterm::event::{KeyCode, MouseButton, MouseEventKind};
use ratatui::layout::Rect;
use warpdeck::app::commands::{Keymap, Scope, table};
use warpdeck::app::dialog::Choice;
use warpdeck::app::{Dock, Effect, Input, Key, Pane, Presence, gpus, workbench};

use warpdeck::gpu::Unavailable;

use crate::support::ide::Ide;

fn ide(width: u16, height: u16) -> Ide {
    Ide::new(width, height).with_file("add.cu", "int first_line;\n")
}

fn area(ide: &Ide, pane: Pane) -> Option<Rect> {
    ide.state.workspace.layout.area(pane)
}

#[test]
fn every_row_of_the_table_is_well_formed() {
    let mut names = HashSet::new();
    for (_, spec) in table() {
        assert!(
            names.insert(spec.name),
            "two commands are called {}",
            spec.name
        );
        let keys: Vec<Key> = spec.keys.iter().map(|key| key.parse().unwrap()).collect();
        assert!(!keys.iter().any(|key| matches!(key.code, KeyCode::F(13..))));
        for taken in ["ctrl+b", "ctrl+^", "ctrl+6", "ctrl+i", "ctrl+m"] {
            assert!(
                !spec.keys.contains(&taken),
                "{taken} never arrives through tmux or Mosh"
            );
        }
    }
}

#[test]
fn no_two_features_share_a_global_key() {
    let global = || {
        table()
            .iter()
            .filter(|(_, spec)| spec.scope == Scope::Global)
    };
    for (command, spec) in global() {
        let others = global()
            .filter(|(other, _)| std::mem::discriminant(other) != std::mem::discriminant(command));
        for (_, other) in others {
            // Each is enabled only while its own work runs, so one key stops whichever does.
            let both_stop = [spec, other].iter().all(|it| it.name.starts_with("stop"));
            assert!(
                both_stop || !spec.keys.iter().any(|key| other.keys.contains(key)),
                "{} and {}",
                spec.name,
                other.name
            );
        }
    }
}

#[test]
fn the_docs_key_table_is_the_command_table() {
    let keymap = Keymap::default();
    let mut page = "# Keys\n\n<!-- Written from the command table by `UPDATE_DOCS=1 cargo test key_table`. -->\n\n\
                    Every command is in the palette (Ctrl+P). `Ctrl+\\ r` is [the leader](terminals.md) and then r.\n\
 A name is what [the settings](settings.md) bind.\n"
        .to_owned();
    for scope in Scope::all().filter(|scope| table().iter().any(|(_, spec)| spec.scope == *scope)) {
        writeln!(
            page,
            "\n## {}\n\n| Keys | Does | Name |\n|---|---|---|",
            scope.heading()
        )
        .unwrap();
        for (command, spec) in table().iter().filter(|(_, spec)| spec.scope == scope) {
            writeln!(
                page,
                "| {} | {} | `{}` |",
                keymap.listed(*command).replace('|', "\\|"),
                spec.title,
                spec.name
            )
            .unwrap();
        }
    }
    crate::support::generated::check("docs/keys.md", &page);
}

#[test]
fn code_starts_on_the_top_row_and_the_footer_shows_keys_that_work() {
    let mut ide = ide(80, 24);
    assert!(
        ide.screen()
            .lines()
            .next()
            .unwrap()
            .contains("int first_line;")
    );
    ide.shows("F5 Run")
        .shows("F1 Help")
        .lacks("Stop")
        .lacks("Esc Editor");
    ide.keys("<f5>")
        .shows("^K Stop")
        .resize(160, 40)
        .keys("<alt+3>")
        .shows("Esc Editor");
}

/// With something to show in every standing pane.
fn full(width: u16, height: u16) -> Ide {
    let mut ide = ide(width, height);
    ide.state.workspace.gpus = Some(Err(Unavailable::Hung));
    ide.keys("<f5>");
    ide
}

#[test]
fn a_line_of_80_columns_fits_whole_beside_any_pane_from_87_columns_up() {
    let line = format!("// {}!", "x".repeat(76));
    for width in [87, 100, 119, 120, 133, 134, 160, 200] {
        for pane in Pane::all().filter(|it| !matches!(it.home(), Dock::Whole | Dock::Left)) {
            let mut ide = full(width, 40).with_file("b.cu", &format!("{line}\n").repeat(300));
            ide.state.workspace.layout.focus(pane);
            assert!(!area(ide.shows(&line), pane).unwrap().is_empty());
        }
    }
    full(120, 40)
        .with_file("b.cu", &line)
        .keys("<alt+9>")
        .shows(&line);
}

#[test]
fn a_narrow_screen_has_tabs_and_a_wide_one_has_every_pane() {
    let mut ide = full(80, 24);
    assert_eq!(area(&ide, Pane::Grid), None);
    ide.click_on("Grid");
    assert_eq!(area(&ide, Pane::Grid), Some(Rect::new(0, 11, 80, 12)));
    ide.resize(120, 40);
    assert_eq!(area(&ide, Pane::Editor), Some(Rect::new(0, 0, 87, 28)));
    assert_eq!(area(&ide, Pane::Grid), Some(Rect::new(88, 1, 32, 25)));
    assert_eq!(area(&ide, Pane::Gpus), Some(Rect::new(88, 27, 32, 12)));
}

#[test]
fn a_pane_with_nothing_to_show_takes_no_room_until_it_is_asked_for() {
    for (width, height) in [(80, 24), (120, 40)] {
        let mut ide = Ide::new(width, height).with_file("notes.txt", "");
        ide.send(gpus::Event::Read(Err(Unavailable::NoDriver).into()));
        let all_but_tabs = Some(Rect::new(0, 0, width, height - 2));
        assert_eq!(area(ide.lacks("GPUs"), Pane::Editor), all_but_tabs);
        ide.keys("<alt+5>").shows("NVIDIA driver");
        ide.keys("<alt+3>").shows("builds and runs").lacks("GPUs");
        assert_eq!(area(ide.keys("<esc>"), Pane::Editor), all_but_tabs);
    }
}

#[test]
fn what_is_cut_short_can_be_read_in_full() {
    let mut ide = ide(80, 24);
    ide.lacks("In full").keys("<alt+a>");
    ide.keys(&format!("{} the_end\n", "word ".repeat(20)));
    ide.keys("<alt+3>").lacks("the_end").shows("^\\ . In full");
    ide.keys("<ctrl+\\>.")
        .shows("the_end")
        .draws_at_every_size();
}

#[test]
fn any_pane_can_be_zoomed_hidden_and_resized() {
    for pane in Pane::all().filter(|pane| pane.presence() == Presence::Always) {
        let mut ide = full(120, 40);
        ide.state.workspace.layout.focus(pane);
        let before = area(&ide, pane).unwrap();
        assert!(
            area(ide.keys("<alt+=>"), pane).unwrap().area() > before.area(),
            "{pane:?}"
        );
        assert_eq!(area(ide.keys("<alt+->"), pane), Some(before));
        assert_eq!(area(ide.keys("<alt+z>"), pane).unwrap().width, 120);
        assert_eq!(area(ide.keys("<alt+z><alt+w>"), pane), None);
        assert!(area(&ide, ide.state.workspace.layout.focused()).is_some());
    }
}

#[test]
fn the_last_pane_stays() {
    let mut ide = ide(120, 40);
    ide.keys(&"<alt+w>".repeat(9));
    assert_eq!(ide.state.workspace.layout.slots().len(), 1);
}

#[test]
fn dragging_a_rule_moves_it() {
    let mut ide = ide(120, 40);
    ide.mouse(MouseEventKind::Down(MouseButton::Left), 87, 5)
        .mouse(MouseEventKind::Drag(MouseButton::Left), 60, 5);
    assert_eq!(area(&ide, Pane::Editor).unwrap().width, 60);
}

#[test]
fn every_pane_and_dialog_draws_at_every_size() {
    for pane in Pane::all() {
        let mut ide = ide(80, 24);
        ide.state.workspace.layout.focus(pane);
        ide.draws_at_every_size()
            .keys("<alt+z>")
            .draws_at_every_size();
    }
    for opener in ["<f1>", "<ctrl+p>", "<alt+a>漢字 and more", "x<ctrl+q>"] {
        let mut ide = ide(80, 24);
        ide.keys(opener)
            .state
            .workspace
            .error("A notice that is long enough to wrap on a small screen");
        assert_eq!(ide.draws_at_every_size().state.workspace.dialogs.len(), 1);
    }
}

#[test]
fn the_palette_finds_a_command_by_a_few_letters_or_a_click() {
    let mut ide = ide(80, 24);
    ide.keys("<ctrl+p>dtach").shows("Alt+Q").keys("\n");
    assert!(matches!(ide.effects.last(), Some(Effect::Detach)));
    ide.keys("<ctrl+p>suspend").click_on("Suspend to");
    assert!(matches!(ide.effects.last(), Some(Effect::Suspend)));
}

#[test]
fn the_help_lists_keys_and_scrolls() {
    ide(80, 24)
        .keys("<f1>")
        .shows("F5, Ctrl+R")
        .keys("<pagedown><pagedown>")
        .lacks("F5, Ctrl+R")
        .keys("<esc>")
        .lacks("Esc closes");
}

#[test]
fn control_characters_in_a_message_are_shown_and_not_obeyed() {
    let mut ide = ide(80, 24);
    ide.state
        .workspace
        .ask(Choice::new("a\x1b[2Jb").text("c\u{9b}d\u{202e}e"));
    ide.shows("a\u{fffd}[2Jb").shows("c\u{fffd}d\u{fffd}e");
}

/// An IDE in which `keys` were pressed, and then a question came by itself.
fn asked_after(keys: &str) -> Ide {
    let withheld = warpdeck::settings::Withheld {
        file: "/project/warpdeck.toml".into(),
        text: "[build]".to_owned(),
        exposure: None,
    };
    let loaded = warpdeck::settings::Loaded {
        withheld: vec![withheld],
        ..Default::default()
    };
    let mut ide = Ide::new(80, 24).with_file("a.cu", "");
    ide.keys(keys)
        .send(workbench::Event::SettingsLoaded(loaded.into()));
    ide
}

fn was_accepted(ide: &Ide) -> bool {
    let mut effects = ide.effects.iter();
    effects.any(|it| matches!(it, Effect::Workbench(workbench::Effect::Trust(..))))
}

#[test]
fn a_dialog_that_comes_by_itself_leaves_keys_and_pastes_to_the_text() {
    // The second after F7 is a slow link's round trip.
    for (before, typed, pause) in [("x", "x", 600), ("<left>", "", 600), ("<f7>", "", 1)] {
        let mut ide = asked_after(before);
        ide.lacks("[y]")
            .draws_at_every_size()
            .pass(Duration::from_secs(pause));
        ide.keys("y").pass(Duration::from_secs(600)).keys("n\n");
        ide.input(Input::Paste("y".to_owned()));
        assert_eq!(ide.text(), format!("{typed}yn\ny"));
        assert!(!was_accepted(
            ide.shows("Use the settings").shows("Alt+? Answer")
        ));
        assert!(was_accepted(ide.keys("<alt+?>y").lacks("Answer")));
    }
}

#[test]
fn a_dialog_that_the_user_waits_for_opens_by_itself() {
    let mut ide = asked_after("<f7>");
    ide.shows("[build]")
        .pass(Duration::from_secs(3))
        .shows("[y]");
    assert!(was_accepted(ide.keys("y")));
    assert!(was_accepted(asked_after("<f7>").keys("<alt+?>y")));
}
