//! Loading, saving and drafts, on the real file system.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use encoding_rs::{SHIFT_JIS, WINDOWS_1252};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::{NamedTempFile, TempDir};
use warpdeck::text::storage::*;

fn file_with(bytes: &[u8]) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("my add.cu");
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn put(path: &Path, text: &str) -> Result<Digest, SaveError> {
    save(path, text, Format::default(), Expect::Anything)
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().mode() & 0o7777
}

/// Loads `bytes` as `text`, and saves them back unchanged.
#[track_caller]
fn check(bytes: &[u8], encoding: Option<&'static Encoding>, text: &str) {
    let (_folder, path) = file_with(bytes);
    let loaded = load(&path, encoding).unwrap();
    assert_eq!((loaded.text.as_str(), loaded.flaw), (text, None));
    let saved = save(&path, text, loaded.format, Expect::Content(loaded.digest));
    assert_eq!(saved, Ok(loaded.digest));
    assert_eq!(fs::read(&path).unwrap(), bytes);
}

#[test]
fn files_come_back_byte_for_byte() {
    check(b"", None, "");
    check(b"a\r\nb\nc\rd", None, "a\r\nb\nc\rd");
    check(b"\xEF\xBB\xBFa\n", None, "a\n");
    check(b"\xEF\xBB\xBF\xEF\xBB\xBFa", None, "\u{feff}a");
    check(b"\xFF\xFEa\0\r\0\n\0", None, "a\r\n");
    check(b"\xFE\xFF\0a\xD8\x3D\xDE\x00", None, "a😀");
    check(b"a\0", Some(encoding_rs::UTF_16LE), "a");
    check(b"// caf\xE9\n", Some(WINDOWS_1252), "// café\n");
    check(b"\x93\xFA\x96\x7B", Some(SHIFT_JIS), "日本");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_bytes_are_kept_or_declared_flawed(
        bytes in prop::collection::vec(1u8.., 0..6),
        label in prop::sample::select(&["utf-8", "utf-16be", "shift_jis", "gbk", "big5", "koi8-r"]),
    ) {
        let (_folder, path) = file_with(&bytes);
        let encoding = Encoding::for_label(label.as_bytes());
        let loaded = load(&path, encoding).unwrap();
        if loaded.flaw.is_none() {
            check(&bytes, encoding, &loaded.text);
        }
    }
}

#[test]
fn flaws_name_their_cause() {
    let flaw = |bytes: &[u8], encoding| load(&file_with(bytes).1, encoding).unwrap().flaw;
    let invalid = flaw(b"ok\n// caf\xE9\n", None).unwrap();
    assert_eq!(
        invalid.to_string(),
        "byte 0xE9 on line 2 is not valid UTF-8"
    );
    // Shift_JIS has two codes for this character.
    assert_eq!(
        flaw(b"\x87\x90", Some(SHIFT_JIS)),
        Some(Flaw::Irreversible("Shift_JIS"))
    );
}

#[test]
fn what_is_not_text_is_refused() {
    let (folder, path) = file_with(b"\x7fELF\0\0");
    assert_eq!(load(&path, None), Err(LoadError::Binary));
    File::create(&path).unwrap().set_len(1 << 40).unwrap();
    assert_eq!(load(&path, None), Err(LoadError::TooLarge(1 << 40)));
    assert_eq!(load(folder.path(), None), Err(LoadError::Folder));
    let pipe = folder.path().join("pipe");
    assert_eq!(load(&pipe, None), Err(LoadError::Missing));
    nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
    assert_eq!(load(&pipe, None), Err(LoadError::Special));
    assert_eq!(put(&pipe, "x"), Err(SaveError::NotAFile));
}

#[test]
fn a_save_keeps_the_mode_and_every_link() {
    let (folder, path) = file_with(b"old");
    let [soft, hard] = ["soft", "hard"].map(|name| folder.path().join(name));
    fs::set_permissions(&path, Permissions::from_mode(0o751)).unwrap();
    symlink("my add.cu", &soft).unwrap();
    let reader = File::open(&path).unwrap();
    put(&soft, "through a link").unwrap();
    assert_eq!(
        io::read_to_string(reader).unwrap(),
        "old",
        "it was replaced in one step"
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), "through a link");
    assert!(soft.is_symlink());

    fs::hard_link(&path, &hard).unwrap();
    for text in ["a text that is longer than before", "short"] {
        put(&path, text).unwrap();
        assert_eq!(fs::read_to_string(&hard).unwrap(), text);
    }
    assert_eq!(mode(&path), 0o751);
}

#[test]
#[ignore = "needs a temporary folder with ACLs and attributes"]
fn a_save_keeps_an_access_list_and_the_users_attributes() {
    // Version 2, then (tag, permissions, id): the owner, user 1234, the group, the mask and others.
    let entries = [
        (1, 6, !0),
        (2, 4, 1234),
        (4, 0, !0),
        (16, 4, !0),
        (32, 0, !0),
    ];
    let words = entries
        .iter()
        .flat_map(|(tag, permissions, id)| [tag | permissions << 16, *id]);
    let list = Vec::from_iter([2].into_iter().chain(words).flat_map(u32::to_le_bytes));
    for (name, value) in [
        (c"system.posix_acl_access", &list[..]),
        (c"user.xdg.tags", b"lab 3"),
    ] {
        let (_folder, path) = file_with(b"old");
        let file = std::ffi::CString::new(path.as_os_str().as_bytes()).unwrap();
        let (file, name, mut kept) = (file.as_ptr(), name.as_ptr(), vec![0u8; value.len()]);
        // SAFETY: both names end in NUL, and the value has the size that we state.
        let set = unsafe { libc::setxattr(file, name, value.as_ptr().cast(), value.len(), 0) };
        assert_eq!(
            set, 0,
            "the temporary folder's file system needs attributes"
        );
        put(&path, "new").unwrap();
        // SAFETY: as above.
        unsafe { libc::getxattr(file, name, kept.as_mut_ptr().cast(), kept.len()) };
        assert_eq!(
            (&kept[..], fs::read(&path).unwrap()),
            (value, b"new".to_vec())
        );
    }
}

#[test]
fn a_dangling_link_and_missing_folders_are_filled_in() {
    let folder = TempDir::new().unwrap();
    let link = folder.path().join("link");
    symlink("new/file.cu", &link).unwrap();
    put(&link, "text").unwrap();
    assert_eq!(
        fs::read(folder.path().join("new/file.cu")).unwrap(),
        b"text"
    );
    assert!(link.is_symlink());
}

#[test]
fn a_refused_save_leaves_the_file_alone() {
    let (_folder, path) = file_with(b"theirs");
    for expect in [Expect::NoFile, Expect::Content(Digest::of(b"mine"))] {
        assert_eq!(
            save(&path, "x", Format::default(), expect),
            Err(SaveError::Unexpected)
        );
    }
    let latin = Format {
        encoding: WINDOWS_1252,
        has_bom: false,
    };
    let error = save(&path, "é\nπ", latin, Expect::Anything).unwrap_err();
    assert_eq!(
        error.to_string(),
        "'π' on line 2 does not exist in windows-1252"
    );
    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
    assert_eq!(put(&path, "x"), Err(SaveError::ReadOnlyFile));
    assert_eq!(fs::read(&path).unwrap(), b"theirs");
}

/// Fails one step of a save. A failing write gets half of its bytes out first.
struct FailingDisk {
    steps_left: Cell<i32>,
    errno: i32,
}

impl FailingDisk {
    fn step(&self) -> io::Result<()> {
        match self.steps_left.replace(self.steps_left.get() - 1) {
            0 => Err(io::Error::from_raw_os_error(self.errno)),
            _ => Ok(()),
        }
    }
}

impl Disk for FailingDisk {
    fn write(&self, file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
        file.write_all_at(&bytes[..bytes.len() / 2], offset)?;
        self.step()
            .and_then(|()| RealDisk.write(file, bytes, offset))
    }

    fn sync(&self, _: &File) -> io::Result<()> {
        self.step()
    }

    fn rename(&self, new: NamedTempFile, path: &Path) -> io::Result<()> {
        self.step().and_then(|()| RealDisk.rename(new, path))
    }
}

#[test]
fn a_fault_at_any_step_leaves_the_old_file_whole_and_no_litter() {
    let faults = [
        (libc::ENOSPC, SaveError::DiskFull),
        (libc::EDQUOT, SaveError::Quota),
        (libc::EROFS, SaveError::ReadOnlyDisk),
    ];
    for (names, steps) in [(1, 3), (2, 4)] {
        let (folder, path) = file_with(b"the old text");
        if names == 2 {
            fs::hard_link(&path, folder.path().join("hard")).unwrap();
        }
        let attempt = |text, step, errno| {
            let disk = FailingDisk {
                steps_left: Cell::new(step),
                errno,
            };
            save_on(&disk, &path, text, Format::default(), Expect::Anything)
        };
        for step in 0..steps {
            for (errno, error) in &faults {
                for text in ["NEW", "A NEW TEXT THAT IS LONGER"] {
                    assert_eq!(attempt(text, step, *errno).as_ref(), Err(error));
                    assert_eq!(fs::read(&path).unwrap(), b"the old text");
                    assert_eq!(fs::read_dir(&folder).unwrap().count(), names);
                }
            }
        }
        assert!(
            attempt("NEW", steps, libc::EIO).is_ok(),
            "every step was tried"
        );
    }
}

#[test]
fn drafts_are_private_exact_and_never_overwrite_each_other() {
    let state = TempDir::new().unwrap();
    let [first, second, reader] = [(); 3].map(|()| Drafts::in_folder(state.path()));
    let draft = |text: &str| Draft {
        path: Some(OsStr::from_bytes(b"/caf\xE9.cu").into()),
        name: "add.cu".into(),
        base: Some(Digest::of(b"base")),
        format: Format {
            encoding: SHIFT_JIS,
            has_bom: false,
        },
        text: text.into(),
    };
    first.write(&first.id(1), draft("one\r\n")).unwrap();
    second.write(&second.id(1), draft("{two}")).unwrap();
    let folder = state.path().join("drafts");
    assert_eq!(mode(&folder), 0o700);
    assert!(
        fs::read_dir(&folder)
            .unwrap()
            .all(|it| mode(&it.unwrap().path()) == 0o600)
    );
    fs::write(folder.join("newer.draft"), "{\"version\":2}\ntext").unwrap();

    let leftovers = reader.leftovers();
    let read: Vec<_> = leftovers
        .iter()
        .map(|it| reader.read(&it.id).unwrap().draft)
        .collect();
    assert_eq!(read, [draft("{two}"), draft("one\r\n")]);
    assert_eq!(leftovers[0].running, Some(std::process::id()));
    assert_eq!(first.leftovers().len(), 1, "its own draft is no leftover");
}

#[test]
fn recent_files_are_newest_first_with_no_repeats() {
    let state = TempDir::new().unwrap();
    let recent = Recent::in_folder(state.path());
    for path in ["/a", "/b", "/a"] {
        recent.add(Path::new(path)).unwrap();
    }
    assert_eq!(recent.files(), ["/a", "/b"].map(PathBuf::from));
}

#[test]
fn a_listing_is_nearest_first_and_skips_what_git_ignores() {
    let folder = TempDir::new().unwrap();
    for name in ["z.cu", "a/b.cu", "build/c.cu", ".git/HEAD", ".gitignore"] {
        put(&folder.path().join(name), "build").unwrap();
    }
    assert_eq!(
        list_files(folder.path(), None).files,
        ["z.cu", "a/b.cu"].map(PathBuf::from)
    );
}
