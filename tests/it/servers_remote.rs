//! Dropped links over real sshd, Mosh and tmux, and a real second user.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};

use nix::sys::signal::Signal;

use crate::support::pty::{BINARY, Home, Pty};
use crate::support::toolkit::path_with_nvcc;
use crate::support::{users, wait_until};

const COUNTER: &str = r#"#include <cstdio>
#include <unistd.h>
int main() {
  puts("before the drop");
  while (access("go", F_OK)) usleep(20000);
  for (int i = 0; i < 200000; ++i) printf("line %d of the output\n", i);
  fclose(fopen("printed", "w"));
  getchar();
}
"#;

struct Sshd {
    process: Child,
    client_options: Vec<String>,
}

impl Sshd {
    fn start(home: &Home) -> Self {
        let file = |name| home.path().join(name).display().to_string();
        for key in ["host_key", "user_key"] {
            assert!(
                Command::new("ssh-keygen")
                    .args(["-q", "-t", "ed25519", "-N", "", "-f", &file(key)])
                    .status()
                    .unwrap()
                    .success()
            );
        }
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let (host_key, user_key) = (file("host_key"), file("user_key"));
        let config = format!(
            "ListenAddress {address}\nHostKey {host_key}\nAuthorizedKeysFile {user_key}.pub\nStrictModes no\nPidFile none\nUsePAM yes\n"
        );
        std::fs::create_dir_all("/run/sshd").unwrap();
        let process = Command::new("/usr/sbin/sshd")
            .args(["-D", "-f"])
            .arg(home.write("sshd_config", config))
            .spawn()
            .unwrap();
        wait_until("sshd listens", || TcpStream::connect(address).is_ok());
        let options = format!(
            "-F none -p {} -i {user_key} -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error",
            address.port()
        );
        Self {
            process,
            client_options: options.split(' ').map(str::to_owned).collect(),
        }
    }

    fn ssh(&self, home: &Home, remote: &str, columns: u16, rows: u16) -> Pty {
        let mut command = home.command("ssh", &["-t"]);
        Pty::spawn(
            command
                .args(&self.client_options)
                .args(["127.0.0.1", &in_home(home, remote)]),
            columns,
            rows,
        )
    }

    fn mosh(&self, home: &Home, remote: &str) -> Pty {
        let ssh = format!("--ssh=ssh {}", self.client_options.join(" "));
        let server = "--server=env MOSH_SERVER_NETWORK_TMOUT=60 mosh-server";
        let args = [
            &ssh,
            server,
            "--bind-server=127.0.0.1",
            "--predict=never",
            "127.0.0.1",
            "--",
            "sh",
            "-c",
            &in_home(home, remote),
        ];
        Pty::spawn(&home.command("mosh", &args), 80, 24)
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn in_home(home: &Home, command: &str) -> String {
    let (home, path) = (home.path().display(), path_with_nvcc());
    let path = shlex::try_quote(path.to_str().unwrap()).unwrap();
    format!(
        "cd {home} && exec env HOME={home} PATH={path} LANG=C.UTF-8 {}",
        command.replace("warpdeck", BINARY)
    )
}

/// Types and runs over the first link, cuts it with `signal`, and comes back over ssh.
fn check(connect: impl Fn(&Sshd, &Home) -> Pty, signal: Signal) {
    let home = Home::new();
    home.write("a.cu", COUNTER);
    let sshd = Sshd::start(&home);
    let mut first = connect(&sshd, &home);
    first
        .wait_for("#include")
        .palette("Run on the CPU")
        .wait_until(|terminal| terminal.screen().matches("before the drop").count() == 2);
    first
        .keys("// é typed\n")
        .wait_for("// é typed")
        .signal(signal);

    // The program must get through megabytes of output with nobody reading the terminal.
    home.write("go", "");
    wait_until("the program has printed", || {
        home.path().join("printed").exists()
    });

    let mut second = sshd.ssh(&home, "warpdeck a.cu", 120, 40);
    second
        .wait_for("// é typed")
        .wait_for("line 199999 of the output")
        .wait_for("running");
    second
        .keys("<ctrl+s>")
        .wait_until(|_| home.read("a.cu") == format!("// é typed\n{COUNTER}"));
    second
        .keys("<ctrl+z><ctrl+z><ctrl+z><ctrl+z>")
        .wait_until(|terminal| !terminal.screen().contains("typed"));
    second.keys("<alt+3>\n").wait_for("exit code 0");
    let _ = home
        .command("tmux", &["-S", "tmux", "kill-server"])
        .output();
}

#[test]
#[ignore = "needs root and sshd"]
fn a_killed_ssh_loses_nothing() {
    check(
        |sshd, home| sshd.ssh(home, "warpdeck a.cu", 80, 24),
        Signal::SIGKILL,
    );
}

#[test]
#[ignore = "needs root and sshd"]
fn a_frozen_ssh_loses_nothing() {
    check(
        |sshd, home| sshd.ssh(home, "warpdeck a.cu", 80, 24),
        Signal::SIGSTOP,
    );
}

#[test]
#[ignore = "needs root, sshd and tmux"]
fn a_killed_ssh_under_tmux_loses_nothing() {
    check(
        |sshd, home| sshd.ssh(home, "tmux -u -S tmux new warpdeck a.cu", 80, 25),
        Signal::SIGKILL,
    );
}

#[test]
#[ignore = "needs root, sshd and Mosh"]
fn a_killed_mosh_loses_nothing() {
    check(
        |sshd, home| sshd.mosh(home, "warpdeck a.cu"),
        Signal::SIGKILL,
    );
}

#[test]
#[ignore = "needs root, to act as a second user"]
fn a_second_user_can_neither_attach_nor_read_drafts() {
    let home = Home::new();
    let open_up = |path: &std::path::Path| {
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o777)).unwrap()
    };
    open_up(home.path());
    home.write("a.cu", "int shared;\n");
    home.open(&["a.cu"])
        .wait_for("int shared;")
        .keys("secret<alt+q>")
        .exit_code();
    let search = |user, text| {
        let found = users::run_as(user, &home.command("grep", &["-rl", text, "."])).output();
        String::from_utf8(found.unwrap().stdout).unwrap()
    };
    wait_until("the draft is written", || {
        !search("root", "secret").is_empty()
    });
    assert_eq!(search("nobody", "int shared"), "./a.cu\n");
    assert_eq!(search("nobody", "secret"), "");

    let record = search("root", "socket");
    let record: serde_json::Value = serde_json::from_str(&home.read(record.trim())).unwrap();
    let socket = std::path::Path::new(record["socket"].as_str().unwrap());
    let ask = |user| {
        // The bytes of a request to describe the session.
        let script = "import socket,sys; s=socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); print('connected'); \
                      s.send(bytes([1,0,0,0,4])); print(len(s.recv(4096)) > 0)";
        let asked = users::run_as(
            user,
            &home.command("python3", &["-c", script, socket.to_str().unwrap()]),
        )
        .output();
        String::from_utf8(asked.unwrap().stdout).unwrap()
    };
    assert_eq!(ask("root"), "connected\nTrue\n");
    assert_eq!(ask("nobody"), "");
    // Even with the folder's protection gone, the session checks who is calling.
    open_up(socket.parent().unwrap());
    open_up(socket);
    assert!(["connected\n", "connected\nFalse\n"].contains(&ask("nobody").as_str()));
}
