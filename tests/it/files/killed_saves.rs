//! What the next open makes of a save that was killed.

use std::fs;

use warpdeck::folders::Folders;
use warpdeck::text::storage::{Disk, Draft, Drafts, Expect, Format, JournalledDisk, save_on};

use super::{home_with, start};
use crate::support::pty::Home;

/// Saves in place, and stops as a kill would: with half of the text written.
fn tear(home: &Home, name: &str, text: &str) {
    struct Killed<'a>(JournalledDisk<'a>);
    impl Disk for Killed<'_> {
        fn prepare_overwrite(&self, file: &fs::File, old: &[u8]) -> std::io::Result<()> {
            self.0.prepare_overwrite(file, old)
        }

        fn write(&self, file: &fs::File, bytes: &[u8], offset: u64) -> std::io::Result<()> {
            if offset == 0 {
                self.0.write(file, &bytes[..bytes.len() / 2], 0)?;
                std::panic::resume_unwind(Box::new("killed"));
            }
            self.0.write(file, bytes, offset)
        }
    }
    let (state, path) = (Folders::under(home.path()).state, home.path().join(name));
    let drafts = Drafts::in_folder(&state);
    let draft = |text: &str| Draft {
        path: Some(path.clone()),
        name: name.to_owned(),
        base: None,
        format: Format::default(),
        text: text.into(),
    };
    drafts
        .write(&drafts.id(1), draft("an earlier draft"))
        .unwrap();
    let disk = Killed(JournalledDisk {
        drafts: &drafts,
        id: drafts.id(1),
        draft: draft(text),
    });
    let save = || save_on(&disk, &path, text, Format::default(), Expect::Anything);
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(save)).unwrap_err();
    // The writer is dead.
    for entry in fs::read_dir(state.join("drafts")).unwrap().flatten() {
        let text = fs::read_to_string(entry.path()).unwrap();
        fs::write(
            entry.path(),
            text.replacen("\"started\":", "\"started\":1", 1),
        )
        .unwrap();
    }
}

#[test]
fn a_save_that_was_cut_short_is_found_out_under_any_of_the_files_names() {
    for (opened, new) in [("a.cu", "ééééééé and more"), ("link.cu", "ééé")] {
        let home = home_with(&[("a.cu", "the old te")]);
        fs::hard_link(home.path().join("a.cu"), home.path().join("link.cu")).unwrap();
        tear(&home, "a.cu", new);
        assert_ne!(fs::read(home.path().join("a.cu")).unwrap(), new.as_bytes());
        let mut ide = start(&home, &[opened]);
        assert_eq!(ide.shows("was cut short").lacks("Read-only").text(), new);
        assert_eq!(ide.state.workspace.buffers.iter().count(), 1);
        ide.keys("<ctrl+s>").wait_for("Saved");
        assert_eq!([home.read("a.cu"), home.read("link.cu")], [new, new]);
        let folder = Folders::under(home.path()).state.join("drafts");
        ide.wait_until(|_| fs::read_dir(&folder).unwrap().count() == 0);
    }
}

#[test]
fn a_torn_file_that_someone_has_rewritten_since_is_not_overwritten_unasked() {
    let home = home_with(&[("a.cu", "the old text")]);
    fs::hard_link(home.path().join("a.cu"), home.path().join("link.cu")).unwrap();
    tear(&home, "a.cu", "my whole text");
    home.write("a.cu", "somebody's repair");
    start(&home, &["a.cu"])
        .wait_for("- somebody's repair")
        .shows("+ my whole text");
}

#[test]
fn what_a_killed_save_left_beside_a_file_goes_at_the_next_open() {
    let [dead, live, users] = [
        ".warpdeck-abc123.saving",
        ".warpdeck-def456.saving",
        ".warpdeck-backup",
    ];
    let home = home_with(&[("a.cu", ""), (dead, ""), (live, ""), (users, "")]);
    let saving = fs::File::open(home.path().join(live)).unwrap();
    saving.lock().unwrap();
    // The save is queued behind the clearing.
    start(&home, &["a.cu"]).keys("x<ctrl+s>").wait_for("Saved");
    assert_eq!(
        [dead, live, users].map(|name| home.path().join(name).exists()),
        [false, true, true]
    );
}
