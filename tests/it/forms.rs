//! Settings, sources and launch files as people write and name them.

use std::path::Path;
use std::process::Output;

use warpdeck::folders::Folders;
use warpdeck::settings::{self, Change, Layer, Loaded, Trust};

use crate::support::pty::Home;
use crate::support::toolkit;

const USER: &str = ".config/warpdeck/settings.toml";
const SETTINGS: &str = "version = 1\n[ui]\ntheme = \"light\"\nmouse = false\n\n[editor]\ntab_width = 2\nkeymap = \"vim\"\n";
/// It writes past its buffer on line 2.
const FAULTY: &str = "__global__ void fill(int* data) {\n  data[threadIdx.x] = 1;\n}\n\
                      int main() {\n  int* numbers;\n  cudaMalloc(&numbers, 16);\n  fill<<<1, 5>>>(numbers);\n}\n";

fn load(text: &str) -> Loaded {
    let home = Home::new();
    home.write(USER, text);
    settings::load(&Folders::under(home.path()), home.path(), Trust::IfAccepted)
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

#[track_caller]
fn check_finds_line_2(home: &Path, source: &str) {
    let mut warpdeck = toolkit::warpdeck(home);
    let output = warpdeck
        .args(["check", "--on", "cpu", source])
        .output()
        .unwrap();
    let name = Path::new(source).file_name().unwrap().display();
    assert!(
        said(&output).contains(&format!("{name}:2: error")),
        "{output:?}"
    );
}

#[test]
fn each_ordinary_form_of_the_settings_reads_as_the_clean_one() {
    let forms = [
        SETTINGS.replace('\n', "\r"),
        SETTINGS.replacen('\n', " # note\r\n", 3),
        format!("```toml\n{SETTINGS}```"),
        SETTINGS.replace("light", "Light").replace("vim", "VIM"),
        SETTINGS
            .replace("[editor]", "[Editor]")
            .replace("tab_width", "tab-width"),
        SETTINGS
            .replace("= 1", "= \"1\"")
            .replace("= 2", "= '2'")
            .replace("false", "\"false\""),
    ];
    for form in forms {
        assert_eq!(
            format!("{:?}", load(&form)),
            format!("{:?}", load(SETTINGS)),
            "{form}"
        );
    }
}

#[test]
fn each_doubtful_form_of_a_setting_is_named_and_the_rest_count() {
    let forms = [
        (
            "\"light\"",
            "\"light.\"",
            ":3: ignored: there is no theme \"light.\"",
        ),
        (
            "\"light\"",
            "\"ｌｉｇｈｔ\"",
            ":3: ignored: type plain characters",
        ),
        (
            "\"vim\"",
            "“vim”",
            ":8: ignored: type a plain character in place of “",
        ),
        (
            "mouse =",
            "mouse\u{a0}=",
            ":4: ignored: it has a non-breaking space",
        ),
    ];
    for (clean, form, expected) in forms {
        let loaded = load(&SETTINGS.replace(clean, form));
        let themes = loaded.missing_themes.iter().map(|it| &it.problem);
        let problems = Vec::from_iter(
            loaded
                .problems
                .iter()
                .chain(themes)
                .map(ToString::to_string),
        );
        assert!(
            matches!(&problems[..], [only] if only.contains(expected)),
            "{problems:?}"
        );
        assert_eq!(loaded.settings.editor.tab_width.get(), 2);
    }
}

#[test]
fn a_choice_replaces_its_key_in_whatever_case_that_has() {
    let home = Home::new();
    home.write(USER, "version = 1\n[UI]\nTheme = \"light\" # by day\n");
    let change = Change::new(Layer::User, "ui").set("theme", "dark");
    change
        .write(&Folders::under(home.path()), home.path())
        .unwrap();
    assert_eq!(
        home.read(USER),
        "version = 1\n[ui]\ntheme = \"dark\" # by day\n"
    );
}

#[test]
fn a_source_builds_under_names_that_nvcc_itself_refuses() {
    let home = Home::new();
    for name in ["LAB.CU", "a,$b`c\\.cu"] {
        home.write(name, FAULTY);
        check_finds_line_2(home.path(), name);
    }
}

#[test]
fn a_quote_in_a_source_or_its_folder_reaches_every_kind_of_build() {
    let home = Home::new();
    for name in ["a\"b.cu", "the \"lab\"/a.cu"] {
        home.write(name, FAULTY);
        check_finds_line_2(home.path(), name);
    }
    home.write(
        "a.launch.toml",
        "version = 1\nsource = 'a\"b.cu'\nkernel = 'fill'\ngrid = [1]\nblock = [5]\n\
         [arguments]\ndata = { zeros = 4 }\n",
    );
    let commands: [(&[&str], &str); 3] = [
        (&["build", "a\"b.cu"], "Built: "),
        (
            &["check", "--on", "cpu", "a.launch.toml"],
            "a\"b.cu:2: error",
        ),
        (
            &[
                "debug",
                "a\"b.cu",
                "--at",
                "a\"b.cu:2",
                "--print",
                "threadIdx.x + 70",
            ],
            "73",
        ),
    ];
    for (arguments, expected) in commands {
        let output = toolkit::warpdeck(home.path()).args(arguments).output();
        let output = output.unwrap();
        assert!(said(&output).contains(expected), "{output:?}");
    }
}

#[test]
fn colour_codes_in_a_source_are_one_error_that_names_them() {
    let home = Home::new();
    let coloured = FAULTY.replace("= 1;", "= \x1b[1;32m1\x1b[0m;");
    home.write("a.cu", coloured);
    let mut warpdeck = toolkit::warpdeck(home.path());
    let said = said(&warpdeck.args(["build", "a.cu"]).output().unwrap());
    let expected = "a.cu:2:23: error: there is a terminal's colour code";
    assert!(said.contains(expected), "{said}");
    assert_eq!(said.matches(": error").count(), 1, "{said}");
}

#[test]
fn a_home_with_any_name_builds_with_the_toolkit_in_it() {
    let outer = Home::new();
    let name = "DOMAIN\\ann$`,\" b";
    let home = outer.path().join(name);
    let kit = toolkit::toolkit().root();
    // Only nvcc's own path has to be the odd one.
    for (folder, own) in [("", "bin"), ("bin", "nvcc")] {
        std::fs::create_dir_all(home.join("kit").join(folder)).unwrap();
        let entries = std::fs::read_dir(kit.join(folder)).unwrap().flatten();
        for entry in entries.filter(|it| it.file_name() != own) {
            let link = home.join("kit").join(folder).join(entry.file_name());
            std::os::unix::fs::symlink(entry.path(), link).unwrap();
        }
    }
    std::fs::copy(kit.join("bin/nvcc"), home.join("kit/bin/nvcc")).unwrap();
    let setting = toml::Value::from(home.join("kit").to_str().unwrap());
    outer.write(
        &format!("{name}/{USER}"),
        format!("[build]\nnvcc = {setting}\n"),
    );
    check_finds_line_2(&home, outer.write("one/a.cu", FAULTY).to_str().unwrap());

    outer.write("two/a.cu", FAULTY);
    outer.write("two/b.cu", "int helper() { return 0; }\n");
    outer.write(
        "two/Makefile",
        "app: a.o b.o\n\tnvcc a.o b.o -o app\n%.o: %.cu\n\tnvcc -c $< -o $@\n",
    );
    check_finds_line_2(&home, outer.path().join("two/a.cu").to_str().unwrap());
}

#[test]
fn a_pasted_launch_file_with_numbers_in_quotes_runs_as_the_clean_one() {
    let home = Home::new();
    home.write(
        "a.cu",
        "__global__ void fill(float* out, float with) { out[threadIdx.x] = with; }\n",
    );
    home.write(
        "a.launch.toml",
        "```toml\nversion = \"1\"\nsource = 'a.cu'\nkernel = 'fill'\ngrid = ['1']\nblock = ['4']\n\
         [arguments]\nout = { zeros = '4' }\nwith = '2.5'\n```\n",
    );
    let mut warpdeck = toolkit::warpdeck(home.path());
    let at = [
        "debug",
        "a.launch.toml",
        "--at",
        "a.cu:1",
        "--print",
        "with",
    ];
    let output = warpdeck.args(at).output().unwrap();
    assert!(
        output.status.success() && said(&output).contains("2.5"),
        "{output:?}"
    );
}
