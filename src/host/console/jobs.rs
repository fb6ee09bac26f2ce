//! What the user has running in a shell, in the foreground, behind it or as a daemon.

use std::fs;
use std::path::PathBuf;

pub(super) struct Jobs {
    shell: u32,
    /// What the shell's own start-up files left running. Known from the user's first key.
    helpers: Option<Vec<u32>>,
}

impl Jobs {
    pub fn of(shell: u32) -> Self {
        Self {
            shell,
            helpers: None,
        }
    }

    pub fn note_input(&mut self) {
        if self.helpers.is_none() {
            self.helpers = Some(self.processes());
        }
    }

    /// `foreground` is the terminal's process group, which is all that the oldest kernels tell.
    pub fn names(&self, foreground: Option<u32>) -> Vec<String> {
        let Some(helpers) = &self.helpers else {
            return Vec::new();
        };
        let mut names = Vec::new();
        for id in foreground.into_iter().chain(self.processes()) {
            if id != self.shell && !helpers.contains(&id) {
                let name = status(id, "Name:").filter(|name| !names.contains(name));
                let is_dead = status(id, "State:").is_none_or(|state| state.starts_with('Z'));
                names.extend(name.filter(|_| !is_dead));
            }
        }
        names
    }

    /// Where the paths that are printed now start from.
    pub fn folders(&self, foreground: Option<u32>) -> impl Iterator<Item = PathBuf> {
        let ids = foreground.into_iter().chain([self.shell]);
        ids.filter_map(|id| fs::read_link(format!("/proc/{id}/cwd")).ok())
    }

    /// The shell's children, and the orphans that its supervisor has adopted.
    fn processes(&self) -> Vec<u32> {
        let supervisor = status(self.shell, "PPid:").and_then(|id| id.parse().ok());
        let children = |id: u32| fs::read_to_string(format!("/proc/{id}/task/{id}/children")).ok();
        let parents = [self.shell].into_iter().chain(supervisor);
        let all: String = parents.filter_map(children).collect();
        all.split(' ').filter_map(|id| id.parse().ok()).collect()
    }
}

fn status(id: u32, field: &str) -> Option<String> {
    let status = fs::read(format!("/proc/{id}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let value = status.lines().find_map(|line| line.strip_prefix(field))?;
    Some(value.trim().to_owned())
}
