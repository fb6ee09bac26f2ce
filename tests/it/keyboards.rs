//! Keys as each terminal sends them, and the leader's menu.
//!
//! The bytes are those of ncurses' entries `xterm`, `putty`, `nsterm`, `iTerm2.app`, `vscode`,
//! `rxvt` and `linux`, and of the keyboard chapter of PuTTY's manual.

use std::collections::HashSet;

use crossterm::event::{KeyCode, KeyModifiers};
use proptest::prelude::*;
use strum::IntoEnumIterator;
use warpdeck::app::commands::menu::{GROUPS, LETTERS};
use warpdeck::app::commands::{Keyboard, Keymap, Listing, Scope, named, table};
use warpdeck::app::{Effect, Input, Key, Pane, Signal};
use warpdeck::session::decode::{Decoded, Decoder};
use warpdeck::settings::KeyBinding;

use crate::support::ide::Ide;
use crate::support::pty::Home;

fn decode(term: &str, chunks: &[&[u8]]) -> Vec<Decoded> {
    let mut decoder = Decoder::for_term(term);
    let mut all: Vec<_> = chunks.iter().flat_map(|it| decoder.feed(it)).collect();
    all.extend(decoder.give_up());
    all
}

fn spelled(decoded: Vec<Decoded>) -> String {
    let word = |decoded| match decoded {
        Decoded::HasSideMargins => "margins".to_owned(),
        Decoded::Input(event) => match Input::from_terminal(event).unwrap() {
            Input::Key(key) => key.to_string(),
            Input::Mouse(at) => format!("{:?}@{},{}", at.kind, at.column, at.row),
            other => format!("{other:?}"),
        },
    };
    decoded.into_iter().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_dialect_gives_its_keys_however_the_link_cuts_it() {
    let cases: &[(&[u8], &str)] = &[
        (b"\x1b[1;2R\x1bOR\x1bO2R", "Shift+F3 F3 Shift+F3"),
        (
            b"\x1b\x1b[B\x1b\x1bOA\x1b\x1b[17~",
            "Alt+Down Alt+Up Alt+F6",
        ),
        (b"\x1b[1~\x1b[4~\x1bOw\x1b[H\x1bOF", "Home End End Home End"),
        (b"\x1b[11~\x1b[[E\x1b[25~\x08", "F1 F5 F13 Backspace"),
        (
            b"\x1bb\x1bf\x1bd\x1b\x7f",
            "Alt+B Alt+F Alt+D Alt+Backspace",
        ),
        (b"\x1b[1;9D\x1b[1;10C", "Alt+Left Alt+Shift+Right"),
        (
            b"\x1b[d\x1bOc\x1b[7$\x1b[3^",
            "Shift+Left Ctrl+Right Shift+Home Ctrl+Delete",
        ),
        (
            b"\x1c\x1d\x1f\0\n\x1b[Z",
            "Ctrl+\\ Ctrl+] Ctrl+/ Ctrl+Space Ctrl+J Shift+Tab",
        ),
        (b"\x1b[27;5;9~\x1b[97;5u", "Ctrl+Tab Ctrl+A"),
        (b"\x1b\x1cr\x1b\x1b\x1b", "Esc Ctrl+\\ r Esc Esc Esc"),
        (
            b"\x1b[<0;3;4M\x1b[<65;1;1M\x1b[M#!\"",
            "Down(Left)@2,3 ScrollDown@0,0 Up(Left)@0,1",
        ),
        (b"\x1b[?69;2$y\x1b[?69;0$y\x1b[?62;4ca", "margins a"),
        (b"\x1b[99~\x1b[I\x1b[>0;95c\xff\xe6\xbc\xa2", "漢"),
        (
            b"\x1b[200~a\x1b[A\r\x1b[201~b",
            "Paste(\"a\\u{1b}[A\\r\") b",
        ),
    ];
    for (bytes, keys) in cases {
        for cut in 0..bytes.len() {
            let (first, second) = bytes.split_at(cut);
            assert_eq!(
                spelled(decode("rxvt", &[first, second])),
                *keys,
                "cut at {cut}"
            );
        }
    }
}

#[test]
fn vim_commands_typed_straight_after_esc_lose_no_key() {
    for (typed, keys) in [
        ("Odo", "Alt+Shift+O d o"),
        ("Ow", "Alt+Shift+O w"),
        ("O3x", "Alt+Shift+O 3 x"),
        ("O3", "Alt+Shift+O 3"),
        ("[{", "Alt+[ {"),
        ("[c", "Alt+[ c"),
        ("[[", "Alt+[ ["),
        ("[[j", "Alt+[ [ j"),
    ] {
        assert_eq!(spelled(decode("xterm", &[b"\x1b", typed.as_bytes()])), keys);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_bytes_leave_the_decoder_stuck(
        bytes in prop::collection::vec(prop::sample::select(&b"\x1b\x1b[[O<?$;0129M~u\xe6\xbc"[..]), 0..24)
    ) {
        let mut decoder = Decoder::default();
        decoder.feed(&bytes);
        decoder.give_up();
        prop_assert_eq!(spelled(decoder.feed(b"a")), "a");
    }
}

#[test]
fn the_menu_names_real_commands_and_no_letter_twice() {
    let mut seen = HashSet::new();
    for (letters, name, label) in LETTERS {
        assert!(named(name).is_some(), "{name}");
        assert!(seen.insert(letters), "{letters}");
        assert!(label.len() <= 20, "{label}");
        let first = letters.split(' ').next().unwrap();
        let is_group = GROUPS
            .iter()
            .any(|(letter, _)| first.parse() == Ok(*letter));
        assert_eq!(is_group, letters.contains(' '), "{letters}");
    }
}

#[test]
fn every_action_that_has_a_key_has_one_in_each_terminal() {
    let is_plain = |key: &Key| {
        !key.modifiers.contains(KeyModifiers::ALT) && !matches!(key.code, KeyCode::F(_))
    };
    let mut keymap = Keymap::default();
    let mut unreachable = Vec::new();
    for keyboard in Keyboard::iter() {
        keymap.keyboard = keyboard;
        let is_main = |scope| [Scope::Global, Scope::In(Pane::Editor)].contains(&scope);
        for (command, spec) in table().iter().filter(|(_, spec)| !spec.keys.is_empty()) {
            // The palette reaches a pane's own options.
            let is_reached = match (spec.listing, is_main(spec.scope)) {
                (Listing::KeysOnly, _) if spec.name == "delete_word_left" => true,
                (Listing::KeysOnly, _) => keymap.ways(*command).any(|it| it.iter().all(is_plain)),
                (_, true) => keymap
                    .usable_ways(*command)
                    .any(|it| it.iter().all(is_plain)),
                (_, false) => true,
            };
            if !is_reached {
                unreachable.push((keyboard, spec.name));
            }
        }
    }
    assert_eq!(unreachable, [], "these need a row in commands/menu.rs");
}

#[test]
fn the_menu_shows_every_letter_whole_on_a_small_screen() {
    for (letters, _, label) in LETTERS {
        let mut ide = Ide::new(80, 24).with_file("a.cu", "");
        let group = letters.split_once(' ').map_or("", |(group, _)| group);
        ide.keys("<ctrl+\\>s<ctrl+\\>").keys(group).shows(label);
    }
}

#[test]
fn a_letter_runs_its_command_and_a_wrong_one_types_nothing() {
    let mut ide = Ide::new(80, 24).with_file("a.cu", "");
    ide.keys("<ctrl+\\>~").shows("There is no ~");
    ide.keys("k").shows("\"Stop\" does nothing now");
    ide.keys("f").shows("Save as").draws_at_every_size();
    ide.keys("<backspace>").click_on("Detach");
    assert!(matches!(ide.effects.last(), Some(Effect::Detach)));
    ide.keys("<ctrl+\\><ctrl+v>o");
    assert_eq!(ide.state.workspace.layout.focused(), Pane::Output);
    assert_eq!(ide.keys("<ctrl+\\>e<ctrl+\\><esc>x").text(), "x");
}

#[test]
fn sequences_are_bound_in_the_settings_and_the_leader_always_has_a_key() {
    let bound = |pairs: &[(&str, &[&str])]| {
        let binding = |(command, keys): &(&str, &[&str])| KeyBinding {
            command: command.to_string(),
            keys: keys.iter().map(|key| key.to_string()).collect(),
            place: warpdeck::settings::Place {
                file: "settings.toml".into(),
                line: None,
            },
        };
        Keymap::with(&pairs.iter().map(binding).collect::<Vec<_>>())
    };
    let (keymap, problems) = bound(&[
        ("run", &["ctrl+\\"]),
        ("leader", &["ctrl+g"]),
        ("detach", &["ctrl+x ctrl+c", "leader f"]),
    ]);
    assert_eq!(problems.len(), 0);
    assert_eq!(keymap.listed(named("run").unwrap()), "Ctrl+\\, Ctrl+G r");
    for keys in ["<ctrl+x><ctrl+c>", "<ctrl+g>f"] {
        let mut ide = Ide::new(80, 24).with_file("a.cu", "");
        ide.state.workspace.keymap = bound(&[
            ("leader", &["ctrl+g"]),
            ("detach", &["ctrl+x ctrl+c", "leader f"]),
        ])
        .0;
        assert!(matches!(
            ide.keys(keys).effects.last(),
            Some(Effect::Detach)
        ));
    }
    for wrong in [
        ("leader", &[][..]),
        ("leader", &["space"]),
        ("run", &["ctrl+4"]),
    ] {
        let (keymap, problems) = bound(&[wrong]);
        assert_eq!(problems.len(), 1);
        assert_eq!(keymap.leader().unwrap().to_string(), "Ctrl+\\");
    }
}

#[test]
fn the_footer_names_keys_that_this_terminal_passes_on() {
    for (name, value, run) in [
        ("TERM_PROGRAM", "vscode", "^R Run"),
        ("LC_TERMINAL", "iTerm2", "^R Run"),
        ("TERM", "xterm", "F5 Run"),
    ] {
        let mut ide = Ide::new(120, 40).with_file("a.cu", "");
        ide.state.workspace.login.environment = [(name.into(), value.into())].into_iter().collect();
        ide.send(Signal::Attached(Vec::new()))
            .shows(run)
            .shows("^\\ Menu");
    }
}

#[test]
fn ordinary_keys_of_each_terminal_do_what_they_say_in_a_real_pty() {
    let home = Home::new();
    home.write("a.txt", "one two three four\nlast\n");
    let mut pty = home.open(&["a.txt"]);
    // macOS: Option with Right, Right, Left, Delete and Backspace.
    pty.wait_for("three").raw("\x1bf\x1bf\x1bb\x1bd\x1b\x7f");
    // PuTTY: Home, End and Alt+Down.
    pty.raw("\x1b[1~A\x1b[4~Z\x1b\x1b[B\x1cfs");
    pty.wait_until(|_| home.read("a.txt") == "last\n Athree fourZ\n");
    // xterm: Shift+F3 finds the match before.
    pty.raw("\x06r\x1b[27u\x1b[1;2R_\x1cfs");
    pty.wait_until(|_| home.read("a.txt") == "last\n Athree fou_Z\n");
    assert_eq!(pty.raw("\x1cq").exit_code(), 0);
}
