//! The terminal, and tmux if it is in the way.

use super::{Check, Subject};
use crate::host::ask_text;

const TOPIC: &str = "Terminal";
const SLOW_ESCAPE_MS: u32 = 100;

/// What the screen is drawn with.
pub struct TerminalFeatures {
    /// Whether there are only 16 colours, when more were not turned down.
    pub few_colours: bool,
    pub unicode: bool,
}

pub fn checks(subject: &Subject) -> Vec<Check> {
    let environment = &subject.builder.environment;
    let term = environment
        .get("TERM")
        .unwrap_or_default()
        .to_string_lossy();
    let mut checks = Vec::new();
    if matches!(&*term, "" | "dumb") {
        checks.push(Check::warning(
            TOPIC,
            "TERM names no terminal that can show the IDE",
            "connect with `ssh -t`",
        ));
    } else if subject.terminal.few_colours {
        checks.push(Check::warning(
            TOPIC,
            format!("{term} has 16 colours, too few for themes"),
            "`export TERM=xterm-256color`",
        ));
    }
    if !subject.terminal.unicode {
        checks.push(Check::warning(
            TOPIC,
            "pictures are drawn in ASCII, as the locale is not UTF-8",
            "`export LC_ALL=C.UTF-8`",
        ));
    }
    if environment.get("TMUX").is_some() {
        let option = |name| {
            ask_text(
                environment
                    .command("tmux")
                    .args(["show-options", "-sv", name]),
            )
            .ok()
        };
        let delay = option("escape-time").and_then(|value| value.trim().parse::<u32>().ok());
        if let Some(delay) = delay.filter(|delay| *delay > SLOW_ESCAPE_MS) {
            checks.push(Check::warning(
                TOPIC,
                format!("tmux holds Esc back for {delay} ms"),
                "`tmux set -s escape-time 10`",
            ));
        }
        if option("set-clipboard").is_some_and(|value| value.trim() != "on") {
            checks.push(Check::warning(
                TOPIC,
                "tmux does not pass copied text to your clipboard",
                "`tmux set -s set-clipboard on`",
            ));
        }
    }
    if checks.is_empty() {
        checks.push(Check::ok(TOPIC, format!("{term}, with UTF-8")));
    }
    checks
}
