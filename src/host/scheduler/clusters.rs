//! Which of a site's Slurm clusters a job goes to.

use crate::host::Environment;

/// Every client reads it in place of `--clusters`.
pub const VARIABLE: &str = "SLURM_CLUSTERS";

/// As the last of `flags` that names any says, or else the environment. `own_variable` is the one
/// that only the submitting client reads.
pub fn named(flags: &[String], own_variable: &str, environment: &Environment) -> Option<String> {
    let (mut flags, mut named) = (flags.iter().map(String::as_str), None);
    while let Some(flag) = flags.next() {
        let value = match flag.split_once('=') {
            Some(("--clusters" | "--cluster", value)) => Some(value),
            _ if matches!(flag, "-M" | "--clusters" | "--cluster") => flags.next(),
            _ => flag.strip_prefix("-M"),
        };
        named = value.or(named);
    }
    let variable = |name| environment.get(name)?.to_str();
    let named = named.or_else(|| variable(own_variable).or(variable(VARIABLE)));
    named.map(str::to_owned)
}

/// `environment`, for asking about a job on these clusters.
pub fn addressing(clusters: Option<&str>, environment: &Environment) -> Environment {
    let add = |environment: Environment, clusters| environment.with(VARIABLE, clusters);
    clusters.into_iter().fold(environment.clone(), add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_read_and_the_last_counts() {
        let environment = Environment::default().with("SBATCH_CLUSTERS", "usual");
        for (flags, expected) in [
            ("--mem=4G", "usual"),
            ("-M gpu", "gpu"),
            ("-Mgpu --cluster-constraint=x", "gpu"),
            ("--clusters a --clusters=b,c", "b,c"),
            ("--cluster=gpu", "gpu"),
        ] {
            let flags = Vec::from_iter(flags.split(' ').map(str::to_owned));
            let named = named(&flags, "SBATCH_CLUSTERS", &environment);
            assert_eq!(named.as_deref(), Some(expected));
        }
    }
}
