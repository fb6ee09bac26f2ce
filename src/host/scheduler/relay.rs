//! Runs one job's script in a held Grid Engine allocation, through the pipes of its `qrsh`.
//!
//! The shell on the node reads a job's name, runs that job's script on its terminal, and prints a
//! zero byte, the name and the exit code. This end copies both ways until it sees those.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::folder::{NAME_PREFIX, SCRIPT};

pub const SUBCOMMAND: &str = "relay";
/// What the node's terminal turns into SIGINT and SIGQUIT.
pub const INTERRUPT: &[u8] = b"\x03\x1c";

/// Any other line is typing that the last program left unread.
pub(super) fn server(greeting: &str) -> String {
    format!(
        r#"trap : INT QUIT
stty sane -echo
{greeting}
while [ -t 0 ]; do
    read -r name || continue
    case $name in {NAME_PREFIX}*)
        stty echo
        /bin/sh "../$name/{SCRIPT}"
        status=$?
        stty sane -echo
        printf '\0%s %s\n' "$name" $status
    esac
done
"#
    )
}

pub(super) fn command(name: &str, pipes: &[PathBuf; 2]) -> Command {
    let mut command = Command::new(format!("/proc/{}/exe", std::process::id()));
    command.args([SUBCOMMAND, name]).args(pipes);
    command
}

/// Returns the program's exit code.
pub fn run(name: &str, mut input: File, output: &Path) -> io::Result<u8> {
    let mut output = File::open(output)?;
    write!(input, "\n{name}\n")?;
    std::thread::spawn(move || io::copy(&mut io::stdin(), &mut input));
    copy_until_end(name, &mut output, &mut io::stdout())
}

fn copy_until_end(name: &str, from: &mut impl Read, to: &mut impl Write) -> io::Result<u8> {
    let mark = format!("\0{name} ").into_bytes();
    let (mut held, mut chunk) = (Vec::new(), [0; 8192]);
    loop {
        let length @ 1.. = from.read(&mut chunk)? else {
            return Err(io::Error::other("the held allocation has ended"));
        };
        held.extend(&chunk[..length]);
        // Keep back whatever is the mark, or may yet become it.
        let could_be_mark = |at: &usize| {
            held[*at..]
                .iter()
                .zip(&mark)
                .all(|(got, wanted)| got == wanted)
        };
        let plain = (0..held.len()).find(could_be_mark).unwrap_or(held.len());
        to.write_all(&held[..plain])?;
        to.flush()?;
        held.drain(..plain);
        if let Some((code, _)) =
            String::from_utf8_lossy(held.get(mark.len()..).unwrap_or_default()).split_once('\n')
        {
            return code.trim().parse().map_err(io::Error::other);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_is_found_wherever_a_read_stops() {
        let stream = b"a\0b\0job2 9\r\n\0job1 42\r\n";
        for cut in 1..stream.len() {
            let mut copied = Vec::new();
            let code = copy_until_end(
                "job1",
                &mut stream[..cut].chain(&stream[cut..]),
                &mut copied,
            );
            assert_eq!((code.unwrap(), &copied[..]), (42, &b"a\0b\0job2 9\r\n"[..]));
        }
    }
}
