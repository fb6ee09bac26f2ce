//! What Run means in the IDE, and where a command's errors go.

use warpdeck::run::{CommandKind, UserCommand};

use super::home;
use crate::support::ide::Ide;

const EXTENSION: &str = "#include <torch/extension.h>\n";

fn runs(files: &[(&str, &str)], command: Option<&str>) -> Option<String> {
    let open = |ide: Ide, (name, text): &(&str, &str)| ide.with_file(name, text);
    let mut ide = files.iter().fold(Ide::new(80, 24), open);
    ide.state.workspace.settings.run.command = command.map(Into::into);
    let UserCommand { kind, .. } = ide.state.workspace.command_to_run()?;
    Some(match kind {
        CommandKind::Python(file) => file.file_name()?.display().to_string(),
        CommandKind::Shell(text) => text,
    })
}

#[test]
fn run_means_whatever_would_call_the_code_on_screen() {
    let (script, pytest) = (("a.py", "open('raw.cu')"), Some("pytest"));
    for (on_screen, without_command, with_command) in [
        (("b.py", ""), Some("b.py"), pytest),
        (("notes.md", ""), Some("a.py"), pytest),
        (("ext.cu", EXTENSION), Some("a.py"), pytest),
        (("raw.cu", "// no main()"), Some("a.py"), pytest),
        (("other.cu", ""), None, pytest),
        (("raw.cu", "int main () {}"), None, None),
        (("k.launch.toml", ""), None, None),
    ] {
        let runs = |command| runs(&[script, on_screen], command);
        assert_eq!(runs(None).as_deref(), without_command, "{on_screen:?}");
        assert_eq!(runs(pytest).as_deref(), with_command, "{on_screen:?}");
    }
}

#[test]
fn f5_saves_and_runs_a_script_and_its_traceback_leads_to_the_line() {
    let home = home();
    home.write("helper.py", "def share(n):\n    return 6 // n\n");
    home.write(
        "train.py",
        "print('begun')\nimport helper\nprint('got', helper.share(0))",
    );
    let mut ide = home.open(&["train.py"]);
    ide.wait_for("import helper").keys("<f5>");
    ide.wait_for("1 error in Problems").keys("<f8>");
    ide.wait_for("return 6 // n").wait_for("helper.py:2");
    ide.keys("<end>").raw(" if n else 42");
    ide.palette("Set the command to run")
        .raw("python3 train.py")
        .keys("\n");
    ide.keys("<f5>").wait_for("got 42");
    ide.wait_until(|ide| !ide.screen().contains("✗"));
}

#[test]
fn a_projects_command_runs_only_once_it_is_accepted() {
    let home = home();
    home.write("lab/train.py", "print('the', 'script')");
    home.write(
        "lab/warpdeck.toml",
        "[run]\ncommand = 'touch ran; echo the\\ command'",
    );
    let mut ide = home.open(&["lab/train.py"]);
    ide.wait_for("touch ran")
        .keys("n<f5>")
        .wait_for("the script");
    assert!(!home.path().join("lab/ran").exists());
    let mut ide = home.open(&["--new", "lab/train.py"]);
    ide.wait_for("touch ran").keys("y");
    ide.wait_until(|ide| ide.keys("<f5>").screen().contains("This runs `touch"));
    ide.wait_for("exit code 0");
    assert!(home.path().join("lab/ran").exists());
}
