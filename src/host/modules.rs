//! Lmod and Environment Modules. `module` is a shell function, so we call the program behind it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use serde::Deserialize;

use super::{Environment, ask, ask_text};

/// Prints the environment after a mark, since profiles and modules print things too.
const PRINT_ENVIRONMENT: &str = r"printf '\0\0'; exec /usr/bin/env -0";
/// Another version must go first: Environment Modules would refuse, or keep both.
const LOAD: &str = r#"
for name; do
    case :$LOADEDMODULES: in *:"$name":*) continue;; esac
    case :$LOADEDMODULES in *:"${name%/*}"/*) eval "$("$0" bash unload "${name%/*}" 2>/dev/null)";; esac
    changes=$("$0" bash load "$name") && eval "$changes" || exit
done"#;

/// The `[modules]` section.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModuleSettings {
    /// In the order of loading.
    pub load: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum ModuleSystem {
    Lmod,
    #[strum(to_string = "Environment Modules")]
    EnvironmentModules,
}

/// The kinds of module that a CUDA build needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Family {
    #[strum(to_string = "gcc")]
    Gcc,
    #[strum(to_string = "CUDA")]
    Cuda,
}

impl Family {
    pub fn of(module: &str) -> Option<Self> {
        let named = |part: &str| match part
            .split(|c: char| c.is_ascii_digit() || c == '-')
            .next()?
        {
            "gcc" | "gcccore" | "gnu" => Some(Self::Gcc),
            "cuda" | "cudatoolkit" | "cudacore" | "nvhpc" => Some(Self::Cuda),
            _ => None,
        };
        // The last part is a version, which may name what the module was built with.
        let name = module.rsplit_once('/').map_or(module, |(name, _)| name);
        named(name.to_lowercase().rsplit('/').next()?)
    }
}

#[derive(Clone, Debug)]
pub struct Modules {
    pub flavour: ModuleSystem,
    program: PathBuf,
    environment: Environment,
}

impl Modules {
    /// A login that ran no profile, as `ssh host warpdeck` does, gets what the profile sets up.
    pub fn find(environment: &Environment) -> Option<Self> {
        Self::named_in(environment.clone()).or_else(|| {
            let printed = ask(environment.command("bash").args(["-lc", PRINT_ENVIRONMENT]));
            let profile = parse_environment(&printed.ok()?);
            let is_theirs = |name: &OsStr| {
                let name = name.as_bytes();
                name.starts_with(b"LMOD") || name.starts_with(b"MODULE")
            };
            let theirs = profile.variables().filter(|(name, _)| is_theirs(name));
            let both = theirs.chain(environment.variables());
            Self::named_in(
                both.map(|(name, value)| (name.clone(), value.clone()))
                    .collect(),
            )
        })
    }

    fn named_in(environment: Environment) -> Option<Self> {
        let named = |variable| environment.which(environment.get(variable)?);
        let below_home =
            || environment.which(Path::new(environment.get("MODULESHOME")?).join("bin/modulecmd"));
        let (flavour, program) = match named("LMOD_CMD") {
            Some(program) => (ModuleSystem::Lmod, program),
            None => (
                ModuleSystem::EnvironmentModules,
                named("MODULES_CMD").or_else(below_home)?,
            ),
        };
        Some(Self {
            flavour,
            program,
            environment,
        })
    }

    /// The same system with these loaded too, which may make more available.
    pub fn load(&self, names: &[String]) -> anyhow::Result<Self> {
        if let Some(flag) = names
            .iter()
            .find(|name| name.is_empty() || name.starts_with('-'))
        {
            return Err(anyhow!("{flag:?} is not a module's name"));
        }
        let printed = ask(self
            .shell(&format!("{LOAD}\n{PRINT_ENVIRONMENT}"))
            .args(names))
        // Lmod goes on with a page of general advice.
        .map_err(|error| anyhow!(first_paragraph(&error.to_string())))?;
        Ok(Self {
            environment: parse_environment(&printed),
            ..self.clone()
        })
    }

    /// Every module that can be loaded now, each name's newest version first.
    pub fn available(&self) -> anyhow::Result<Vec<String>> {
        Ok(parse_listing(&ask_text(
            &mut self.shell(r#""$0" bash -t avail 2>&1 >/dev/null"#),
        )?))
    }

    pub fn into_environment(self) -> Environment {
        self.environment
    }

    fn shell(&self, script: &str) -> std::process::Command {
        let mut shell = self.environment.command("bash");
        shell.args(["--norc", "-c", script]).arg(&self.program);
        shell
    }
}

/// `environment` with these modules loaded. With none, no process is started.
pub fn loaded(environment: &Environment, names: &[String]) -> anyhow::Result<Environment> {
    if names.is_empty() {
        return Ok(environment.clone());
    }
    let modules =
        Modules::find(environment).ok_or_else(|| anyhow!("this machine has no module system"));
    let modules = modules.and_then(|modules| modules.load(names));
    Ok(modules
        .with_context(|| format!("cannot load {}", names.join(", ")))?
        .environment)
}

/// The newest module of a family that can be loaded.
pub fn newest(family: Family, environment: &Environment) -> Option<String> {
    let mut available = Modules::find(environment)?.available().ok()?.into_iter();
    available.find(|name| Family::of(name) == Some(family))
}

fn first_paragraph(text: &str) -> String {
    let paragraph = text.split("\n\n").next().unwrap_or(text);
    paragraph.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn parse_environment(printed: &[u8]) -> Environment {
    let entries = printed.split(|byte| *byte == 0).skip(2);
    let variables = entries.filter_map(|entry| {
        let (name, value) = entry.split_at(entry.iter().position(|byte| *byte == b'=')?);
        Some((
            OsStr::from_bytes(name).into(),
            OsStr::from_bytes(&value[1..]).into(),
        ))
    });
    variables.collect()
}

fn parse_listing(listing: &str) -> Vec<String> {
    // Besides names there are headings, folders, and marks such as `(default)` and `<L>`.
    let names = listing.lines().filter(|line| !line.ends_with([':', '/']));
    let names = names.filter_map(|line| {
        line.split(['(', ' '])
            .next()
            .filter(|name| !name.is_empty())
    });
    let mut names: Vec<String> = names.map(str::to_owned).collect();
    names.sort_by_cached_key(|name| {
        let stem: String = name.chars().take_while(|c| !c.is_ascii_digit()).collect();
        (
            stem.to_lowercase(),
            std::cmp::Reverse(numbers(name)),
            name.clone(),
        )
    });
    names.dedup();
    names
}

/// The numbers in a module's name, by which its versions are ordered.
pub fn numbers(name: &str) -> Vec<u32> {
    name.split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_known_by_the_names_that_sites_use() {
        for name in [
            "cuda",
            "CUDA/12.1.1",
            "devel/cuda/12.4",
            "cuda12.2/toolkit",
            "cuda-11.8",
        ] {
            assert_eq!(Family::of(name), Some(Family::Cuda), "{name}");
        }
        for name in ["GCC/12.3.0", "compiler/gnu/13", "gcc-native/12"] {
            assert_eq!(Family::of(name), Some(Family::Gcc), "{name}");
        }
        for name in [
            "cudnn/8.9-cuda12",
            "openmpi/gcc-12",
            "gnuplot/5",
            "barracuda/1",
        ] {
            assert_eq!(Family::of(name), None, "{name}");
        }
    }
}
