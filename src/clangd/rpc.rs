//! JSON-RPC with a child process that may crash or hang at any moment.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use lsp_types::notification::Notification;
use lsp_types::request::Request;
use serde_json::{Value, json};

use super::Failure;

const NICENESS: i32 = 5;
const LONGEST_MESSAGE: u64 = 64 << 20;

pub(super) struct Connection {
    child: Child,
    outgoing: Sender<Value>,
    incoming: Receiver<Value>,
    requests: u64,
    timeout: Duration,
}

impl Connection {
    pub(super) fn start(mut command: Command, timeout: Duration) -> io::Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        // SAFETY: both are plain system calls, which may run between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::nice(NICENESS);
                // Even one that hangs goes when the thread that started it does.
                Ok(nix::sys::prctl::set_pdeathsig(nix::sys::signal::SIGKILL)?)
            })
        };
        let mut child = command.spawn()?;
        let (mut stdin, stdout) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or(io::ErrorKind::BrokenPipe)?;
        let ((outgoing, to_write), (received, incoming)) =
            (mpsc::channel::<Value>(), mpsc::channel());
        std::thread::spawn(move || {
            to_write
                .iter()
                .map(|message| message.to_string())
                .try_for_each(|body| write!(stdin, "Content-Length: {}\r\n\r\n{body}", body.len()))
        });
        std::thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            // Only answers are kept. Diagnostics in particular are dropped: nvcc judges the code.
            let mut answers = std::iter::from_fn(|| read(&mut stdout))
                .filter(|message| message.get("method").is_none());
            answers.try_for_each(|answer| received.send(answer).ok())
        });
        Ok(Self {
            child,
            outgoing,
            incoming,
            requests: 0,
            timeout,
        })
    }

    pub(super) fn notify<N: Notification>(&self, params: N::Params) {
        // A dead server shows at the next request.
        let _ = self
            .outgoing
            .send(json!({ "jsonrpc": "2.0", "method": N::METHOD, "params": params }));
    }

    pub(super) fn request<R: Request>(&mut self, params: R::Params) -> Result<R::Result, Failure> {
        self.requests += 1;
        let _ = self.outgoing.send(
            json!({ "jsonrpc": "2.0", "id": self.requests, "method": R::METHOD, "params": params }),
        );
        let deadline = Instant::now() + self.timeout;
        loop {
            match self
                .incoming
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok(answer) if answer["id"] != self.requests => {}
                Ok(mut answer) => {
                    if let Some(message) = answer["error"]["message"].as_str() {
                        return Err(Failure::Refused(message.to_owned()));
                    }
                    return serde_json::from_value(answer["result"].take())
                        .map_err(|error| Failure::Refused(error.to_string()));
                }
                Err(RecvTimeoutError::Timeout) => return Err(Failure::Hung),
                Err(RecvTimeoutError::Disconnected) => return Err(Failure::Crashed),
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn read(stream: &mut BufReader<ChildStdout>) -> Option<Value> {
    let headers = stream
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let length: u64 = headers.fold(None, |found, line| {
        found.or(line
            .strip_prefix("Content-Length: ")
            .and_then(|length| length.parse().ok()))
    })?;
    let mut body = Vec::new();
    stream
        .take(length.min(LONGEST_MESSAGE))
        .read_to_end(&mut body)
        .ok()?;
    serde_json::from_slice(&body).ok()
}
