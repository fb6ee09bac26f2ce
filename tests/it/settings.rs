//! Settings files, key bindings and themes.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown, lchown, symlink};
use std::path::Path;

use nix::unistd::User;
use ratatui::style::Color;
use warpdeck::app::{Effect, workbench};
use warpdeck::folders::Folders;
use warpdeck::settings::{self, Change, Layer, Loaded, Trust};
use warpdeck::text::TokenKind;
use warpdeck::theme::{self, ColourDepth, Role};

use crate::support::ide::Ide;
use crate::support::pty::{BINARY, Home};
use crate::support::users::run_as;

const USER: &str = ".config/warpdeck/settings.toml";
const PROJECT: &str = "warpdeck.toml";

fn load(home: &Home) -> Loaded {
    settings::load(&Folders::under(home.path()), home.path(), Trust::IfAccepted)
}

fn with_user_file(content: impl AsRef<[u8]>) -> Loaded {
    let home = Home::new();
    home.write(USER, content);
    load(&home)
}

#[test]
fn a_wrong_line_is_named_and_the_rest_still_count() {
    let loaded = with_user_file(
        "[ui]\ntheme = \"light\"\nmouse = 3\n[editr]\ntheme = \"x\"\n[editor]\nwhat\ntab_width = 2\n",
    );
    let mut lines: Vec<_> = loaded
        .problems
        .iter()
        .map(|problem| problem.place.line.unwrap())
        .collect();
    lines.sort_unstable();
    assert_eq!(lines, [3, 4, 7]);
    assert_eq!(
        (
            loaded.settings.ui.theme.as_str(),
            loaded.settings.editor.tab_width.get()
        ),
        ("light", 2)
    );
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = "\u{feff}[ui]\r\n\ttheme = \"café\"\r\n";
    for bytes in [
        text.as_bytes().to_vec(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let loaded = with_user_file(bytes);
        assert_eq!(
            (loaded.settings.ui.theme.as_str(), loaded.problems),
            ("café", Vec::new())
        );
    }
}

#[test]
fn the_template_is_valid_with_and_without_its_comment_marks() {
    let home = Home::new();
    settings::prepare_user_file(&Folders::under(home.path())).unwrap();
    let uncommented: String = home
        .read(USER)
        .lines()
        .skip(1)
        .map(|line| format!("{}\n", line.trim_start_matches("# ")))
        .collect();
    assert_eq!(load(&home).problems, []);
    assert_eq!(with_user_file(uncommented).problems, []);
}

#[test]
fn a_projects_commands_wait_for_consent_to_exactly_that_text() {
    let home = Home::new();
    home.write(
        PROJECT,
        "[editor]\ntab_width = 8\n[build]\nnvcc = \"./run-me\"\n",
    );
    let before = load(&home);
    assert_eq!(
        (
            before.settings.editor.tab_width.get(),
            before.settings.build.nvcc
        ),
        (8, None)
    );
    before.withheld[0]
        .accept(&Folders::under(home.path()))
        .unwrap();
    assert_eq!(load(&home).settings.build.nvcc, Some("./run-me".into()));
    home.write(PROJECT, "[build]\nnvcc = \"./another\"\n");
    assert_eq!(load(&home).settings.build.nvcc, None);
}

#[test]
fn the_ide_shows_what_it_asks_consent_for() {
    let home = Home::new();
    home.write(PROJECT, "[build]\nnvcc = \"./run-me\"\n");
    let mut ide = Ide::new(80, 24);
    ide.send(workbench::Event::SettingsLoaded(load(&home).into()))
        .shows("nvcc = \"./run-me\"")
        .keys("<alt+?>y");
    assert!(matches!(
        ide.effects.last(),
        Some(Effect::Workbench(workbench::Effect::Trust(..)))
    ));
}

fn chmod(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// A project in `lab/work`, whose compiler leaves the file `ran` in the home.
fn home_with_project() -> Home {
    let home = Home::new();
    let script = format!("#!/bin/sh\ntouch {}/ran\nexit 1\n", home.path().display());
    let nvcc = home.write("bin/nvcc", script);
    chmod(&nvcc, 0o755);
    home.write("lab/work/a.cu", "int main() {}\n");
    home.write(LAB, format!("[build]\nnvcc = {nvcc:?}\n"));
    home
}

const LAB: &str = "lab/work/warpdeck.toml";
const BUILD: &[&str] = &["build", "lab/work/a.cu"];

fn compiler_ran(home: &Home) -> bool {
    fs::remove_file(home.path().join("ran")).is_ok()
}

#[test]
fn no_subcommand_runs_what_anyone_could_have_written() {
    for (path, mode, runs) in [
        ("lab/work", 0o755, true),
        ("lab/work", 0o1777, true),
        ("lab/work", 0o777, false),
        ("lab", 0o777, false),
        (LAB, 0o666, false),
    ] {
        let home = home_with_project();
        chmod(home.path().join(path), mode);
        let said = String::from_utf8(home.output(BUILD).stderr).unwrap();
        assert_eq!(compiler_ran(&home), runs, "{path} {mode:o}: {said}");
        assert_eq!(
            said.contains("everyone can write to") && said.contains("--trust"),
            !runs,
            "{said}"
        );
    }
    let home = home_with_project();
    chmod(home.path().join(LAB), 0o666);
    for args in [
        &["run", "a.cu"][..],
        &["check", "."],
        &["asm", "a.cu"],
        &["doctor"],
        &["setup"],
    ] {
        let mut command = home.command(BINARY, args);
        command
            .current_dir(home.path().join("lab/work"))
            .output()
            .unwrap();
        assert!(!compiler_ran(&home), "{args:?}");
    }
}

#[test]
fn a_link_is_only_as_safe_as_where_it_leads_and_the_users_own_file_is_checked_too() {
    for link in [LAB, USER] {
        let home = home_with_project();
        let target = home.write("open/settings", home.read(LAB));
        for name in [LAB, link] {
            fs::remove_file(home.write(name, "")).unwrap();
        }
        symlink(target, home.path().join(link)).unwrap();
        for (mode, runs) in [(0o755, true), (0o777, false)] {
            chmod(home.path().join("open"), mode);
            home.output(BUILD);
            assert_eq!(compiler_ran(&home), runs, "{link} {mode:o}");
        }
    }
}

#[test]
fn such_settings_are_accepted_on_a_terminal_or_with_a_flag_until_they_change() {
    let home = home_with_project();
    chmod(home.path().join(LAB), 0o666);
    for (answer, runs) in [("\n", false), ("y\n", true)] {
        let mut terminal = home.open(BUILD);
        terminal.wait_for("[y/N]").wait_for("nvcc = ").keys(answer);
        match runs {
            true => assert_ne!(terminal.exit_code(), 0),
            false => _ = terminal.wait_for("ignored"),
        }
        assert_eq!(compiler_ran(&home), runs);
    }
    home.write(LAB, home.read(LAB) + "flags = [\"-O1\"]\n");
    home.output(BUILD);
    assert!(!compiler_ran(&home));
    let accepted = home.output(&["--trust", "lab/work"]).stdout;
    assert!(String::from_utf8(accepted).unwrap().contains("-O1"));
    home.output(BUILD);
    assert!(compiler_ran(&home));
}

#[test]
#[ignore = "needs root, to act as other users"]
fn servers_another_users_settings_are_neither_run_nor_written() {
    let [own, other] = ["daemon", "nobody"].map(|name| User::from_name(name).unwrap().unwrap());
    for (owner, group, mode, runs) in [
        (own.uid, own.gid, 0o664, true),
        (0.into(), 0.into(), 0o644, true),
        (own.uid, other.gid, 0o644, true),
        (own.uid, other.gid, 0o664, false),
        (other.uid, other.gid, 0o644, false),
    ] {
        let home = home_with_project();
        fs::copy(BINARY, home.path().join("warpdeck")).unwrap();
        chown(home.path(), Some(own.uid.as_raw()), None).unwrap();
        chmod(home.path().join("lab/work"), 0o1777);
        chown(
            home.path().join(LAB),
            Some(owner.as_raw()),
            Some(group.as_raw()),
        )
        .unwrap();
        chmod(home.path().join(LAB), mode);
        let output = run_as("daemon", &home.command("./warpdeck", BUILD))
            .output()
            .unwrap();
        assert_eq!(
            compiler_ran(&home),
            runs,
            "{owner} {group} {mode:o}: {output:?}"
        );
    }

    let home = Home::new();
    let (theirs, ours) = (home.write("a/warpdeck.toml", ""), home.write("b/notes", ""));
    symlink(&ours, home.path().join("b/warpdeck.toml")).unwrap();
    for (folder, file) in [("a", theirs), ("b", ours)] {
        let folder = home.path().join(folder);
        lchown(folder.join(PROJECT), Some(other.uid.as_raw()), None).unwrap();
        let change = Change::new(Layer::Project, "build").set("target", "x");
        let refusal = change
            .write(&Folders::under(home.path()), &folder)
            .unwrap_err();
        assert!(format!("{refusal:#}").contains("belongs to nobody"));
        assert_eq!(fs::read(file).unwrap(), b"");
    }
}

#[test]
fn a_change_keeps_comments_and_does_not_vouch_for_a_strangers_lines() {
    let home = Home::new();
    let change = Change::new(Layer::Project, "build").set("cache_mb", 5);
    change
        .write(&Folders::under(home.path()), home.path())
        .unwrap();
    assert_eq!(load(&home).settings.build.cache_mb, 5);
    home.write(PROJECT, "# theirs\n[build]\nnvcc = \"./run-me\"\n");
    change
        .write(&Folders::under(home.path()), home.path())
        .unwrap();
    assert!(home.read(PROJECT).contains("# theirs") && load(&home).withheld.len() == 1);
}

#[test]
fn a_change_keeps_the_comments_of_its_own_line() {
    let home = Home::new();
    let file = |theme| format!("version = 1\n[ui]\n# By day\ntheme = \"{theme}\" # or sea\n");
    home.write(USER, file("dark"));
    Change::new(Layer::User, "ui")
        .set("theme", "light")
        .write(&Folders::under(home.path()), home.path())
        .unwrap();
    assert_eq!(home.read(USER), file("light"));
}

#[test]
fn keys_are_rebound_and_a_wrong_binding_names_its_line() {
    let mut ide = Ide::new(120, 40).with_file("a.cu", "");
    let loaded =
        with_user_file("[keys]\nrun = \"Ctrl + G\"\nrunn = \"f2\"\nhelp = [\"hyper+x\"]\n");
    ide.send(workbench::Event::SettingsLoaded(loaded.into()));
    ide.shows("settings.toml:3")
        .shows("settings.toml:4")
        .shows("^G Run")
        .shows("F1 Help");
    ide.keys("<f5>")
        .lacks("Stop")
        .keys("<ctrl+g>")
        .shows("Stop");
}

#[test]
fn built_in_themes_are_readable() {
    let luminance = |colour| match colour {
        Some(Color::Rgb(r, g, b)) => {
            let linear = |value: u8| ((f64::from(value) / 255.0 + 0.055) / 1.055).powf(2.4);
            0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05
        }
        other => panic!("{other:?} is not a theme's colour"),
    };
    for (name, least) in [("dark", 3.5), ("light", 3.5), ("high-contrast", 7.0)] {
        let theme = theme::load(
            name,
            ColourDepth::Palette,
            &Folders::under("/nonexistent".as_ref()),
        )
        .unwrap();
        let roles = [
            Role::Text,
            Role::Muted,
            Role::Error,
            Role::Warning,
            Role::Key,
        ]
        .map(|role| theme.style(role));
        let tokens = [
            TokenKind::Comment,
            TokenKind::Qualifier,
            TokenKind::Builtin,
            TokenKind::String,
        ]
        .map(|kind| theme.token(kind));
        for style in roles.into_iter().chain(tokens) {
            let ratio = luminance(style.fg) / luminance(theme.style(Role::Text).bg);
            assert!(ratio.max(1.0 / ratio) >= least, "{name}: {style:?}");
        }
    }
}

#[test]
fn a_users_own_theme_is_offered_used_and_remembered() {
    let home = Home::new();
    home.write(
        ".config/warpdeck/themes/sea.tmTheme",
        "<plist><dict><key>settings</key><array><dict><key>settings</key><dict><key>background</key><string>#00005f</string>\
         <key>foreground</key><string>#ffffff</string></dict></dict></array></dict></plist>",
    );
    let mut terminal = home.open(&[]);
    terminal
        .wait_for("F1 Help")
        .palette("Choose a theme")
        .wait_for("high-contrast")
        .keys("sea\n");
    terminal.wait_until(|terminal| {
        terminal.terminal().cell(0, 0).unwrap().bgcolor() == vt100::Color::Idx(17)
    });
    terminal.wait_until(|_| load(&home).settings.ui.theme == "sea");
}

#[test]
fn the_ide_starts_with_wrong_settings() {
    let home = Home::new();
    home.write(USER, "[ui]\ntheme = \"missing\"\nmouse = yes\n");
    home.open(&[])
        .wait_for("settings.toml:3")
        .wait_for("no theme \"missing\"")
        .wait_for("F1 Help");
}
