//! Settings files, key bindings and themes.

use ratatui::style::Color;
use warpdeck::app::{Effect, shell};
use warpdeck::folders::Folders;
use warpdeck::settings::{self, Change, Layer, Loaded, Trust};
use warpdeck::text::TokenKind;
use warpdeck::theme::{self, ColourDepth, Role};

use crate::support::ide::Ide;
use crate::support::pty::Home;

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
    before
        .withheld
        .unwrap()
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
    ide.send(shell::Event::SettingsLoaded(load(&home).into()))
        .shows("nvcc = \"./run-me\"")
        .keys("y");
    assert!(matches!(
        ide.effects.last(),
        Some(Effect::Shell(shell::Effect::Trust(_)))
    ));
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
    assert!(home.read(PROJECT).contains("# theirs") && load(&home).withheld.is_some());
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
    ide.send(shell::Event::SettingsLoaded(loaded.into()));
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
