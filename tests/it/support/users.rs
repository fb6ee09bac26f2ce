//! Acting as another Unix user, which takes root.

use std::process::Command;

use nix::unistd::User;

/// The same command, variables and folder, for the user `name` and that user's own group alone.
pub fn run_as(name: &str, command: &Command) -> Command {
    let user = User::from_name(name)
        .unwrap()
        .unwrap_or_else(|| panic!("there is no user {name}"));
    let mut switched = Command::new("/usr/bin/setpriv");
    switched
        .args([
            format!("--reuid={}", user.uid),
            format!("--regid={}", user.gid),
        ])
        .arg("--clear-groups");
    switched.arg(command.get_program()).args(command.get_args());
    switched.env_clear().envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    switched.current_dir(command.get_current_dir().unwrap_or("/".as_ref()));
    switched
}
