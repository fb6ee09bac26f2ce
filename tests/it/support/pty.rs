//! The real binary in a real pty, with a model of the screen that it draws.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;

use super::ide::PREVIEW;
use super::{eventually, keys};

pub const BINARY: &str = env!("CARGO_BIN_EXE_warpdeck");

/// A scratch home folder. Dropping it ends every session that was started in it.
pub struct Home {
    folder: TempDir,
    variables: Vec<(OsString, OsString)>,
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().to_owned();
        let home = Self {
            folder,
            variables: Vec::new(),
        };
        home.with("HOME", path)
            .with("PATH", "/usr/bin:/bin")
            .with("TERM", "xterm-256color")
            .with("LANG", "C.UTF-8")
    }

    /// Sets a variable for everything started from now on.
    pub fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(self.path())
            .env_clear()
            .envs(self.variables.iter().cloned());
        command
    }

    /// Runs warpdeck with no terminal.
    pub fn output(&self, args: &[&str]) -> Output {
        self.command(BINARY, args).output().unwrap()
    }

    /// Runs warpdeck in an 80×24 terminal.
    pub fn open(&self, args: &[&str]) -> Pty {
        Pty::spawn(&self.command(BINARY, args), 80, 24)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        let _ = self.command(BINARY, &["sessions", "--end-all"]).output();
    }
}

struct Seen {
    screen: vt100::Parser,
    bytes: Vec<u8>,
}

pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    seen: Arc<Mutex<Seen>>,
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

impl Pty {
    /// Starts `command` with exactly the variables that are set on it.
    pub fn spawn(command: &Command, columns: u16, rows: u16) -> Self {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.env_clear();
        command
            .get_envs()
            .for_each(|(name, value)| builder.env(name, value.unwrap_or_default()));
        builder.cwd(command.get_current_dir().unwrap_or(Path::new("/")));
        let pair = native_pty_system().openpty(size(columns, rows)).unwrap();
        let child = pair.slave.spawn_command(builder).unwrap();
        let seen = Arc::new(Mutex::new(Seen {
            screen: vt100::Parser::new(rows, columns, 0),
            bytes: Vec::new(),
        }));
        let (mut reader, shared) = (pair.master.try_clone_reader().unwrap(), Arc::clone(&seen));
        std::thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                let mut seen = shared.lock().unwrap();
                seen.screen.process(&chunk[..length]);
                seen.bytes.extend(&chunk[..length]);
            }
        });
        Self {
            keyboard: pair.master.take_writer().unwrap(),
            master: pair.master,
            child,
            seen,
        }
    }

    pub fn keys(&mut self, script: &str) -> &mut Self {
        self.raw(
            &keys::parse(script)
                .into_iter()
                .map(keys::bytes)
                .collect::<String>(),
        )
    }

    pub fn raw(&mut self, bytes: &str) -> &mut Self {
        self.keyboard.write_all(bytes.as_bytes()).unwrap();
        self
    }

    /// Runs a command by its title, through the palette.
    pub fn palette(&mut self, title: &str) -> &mut Self {
        self.keys("<ctrl+p>").raw(title).keys("\n")
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.seen
            .lock()
            .unwrap()
            .screen
            .screen_mut()
            .set_size(rows, columns);
        self.master.resize(size(columns, rows)).unwrap();
        self
    }

    pub fn terminal(&self) -> vt100::Screen {
        self.seen.lock().unwrap().screen.screen().clone()
    }

    pub fn screen(&self) -> String {
        let terminal = self.terminal();
        terminal
            .rows(0, terminal.size().1)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Everything that has reached the terminal.
    pub fn bytes(&self) -> Vec<u8> {
        self.seen.lock().unwrap().bytes.clone()
    }

    #[track_caller]
    pub fn wait_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let happened = eventually(|| done(self));
        assert!(happened, "waited in vain on:\n{}", self.screen());
        self
    }

    /// As a user would, this also waits for a dialog that is opening.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(|pty| {
            let screen = pty.screen();
            screen.contains(text) && !screen.contains(PREVIEW)
        })
    }

    #[track_caller]
    /// The terminal as the program has it.
    pub fn tty(&self) -> std::fs::File {
        use std::os::unix::fs::OpenOptionsExt;
        let mut options = std::fs::File::options();
        options.write(true).custom_flags(libc::O_NOCTTY);
        options.open(self.master.tty_name().unwrap()).unwrap()
    }

    pub fn exit_code(&mut self) -> u32 {
        self.wait_until(|pty| pty.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().exit_code()
    }

    pub fn signal(&mut self, signal: nix::sys::signal::Signal) -> &mut Self {
        let pid = nix::unistd::Pid::from_raw(self.child.process_id().unwrap() as i32);
        nix::sys::signal::kill(pid, signal).unwrap();
        self
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.signal(nix::sys::signal::SIGKILL);
            let _ = self.child.wait();
        }
    }
}
