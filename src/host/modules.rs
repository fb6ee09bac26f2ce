//! Lmod and Environment Modules. `module` is a shell function, so we call the program behind it.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, anyhow};
use regex::Regex;
use serde::Deserialize;

use super::{Environment, ask, ask_text};
use crate::gpu::{Platform, Version};

/// Prints the environment after a mark, since profiles and modules print things too.
const PRINT_ENVIRONMENT: &str = r"printf '\0\0'; exec /usr/bin/env -0";
/// Another version must go first: Environment Modules would refuse, or keep both.
const LOAD: &str = r#"
set -f
for name in $1; do eval "$("$0" bash unload "$name" 2>/dev/null)"; done
shift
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
        // Spack goes on with the compiler and a hash.
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            let gcc = "gcc(?:core|-native|-toolset)?|gnu";
            let cuda = "cuda(?:[-_]?toolkit|core)?|nvhpc.*";
            let version = r"[-_]?v?\d[\d.]*(?:-(?:gcc|intel|oneapi|clang).*)?";
            Regex::new(&format!("^(?:({gcc})|{cuda})(?:{version})?$")).expect("a valid pattern")
        });
        let module = module.to_lowercase();
        let is_word = |part: &&str| !part.starts_with(|c: char| c.is_ascii_digit());
        let mut words = Vec::from_iter(module.split('/').take_while(is_word));
        // With no number, the last part is the version still: `openmpi/gcc-12`.
        let lacks_number = words.len() > 1 && words.len() == module.split('/').count();
        // Bright Cluster Manager has `cuda12.2/toolkit` beside `cuda12.2/blas`.
        if words.last() == Some(&"toolkit") || lacks_number {
            words.pop();
        }
        let named = NAME.captures(words.last()?)?;
        Some(named.get(1).map_or(Self::Cuda, |_| Self::Gcc))
    }
}

/// The CUDA release in a module's name. NVIDIA's HPC SDK is numbered by its year instead.
fn cuda_release(module: &str) -> Option<Version> {
    let numbers = numbers(module);
    let words = module.split(|c: char| !c.is_ascii_digit() && c != '.');
    let dotted = words.filter_map(|word| match self::numbers(word)[..] {
        [major, minor, ..] => Some(Version::new(major, minor)),
        _ => None,
    });
    let bare = numbers.first().map(|&major| Version::new(major, 0));
    dotted.chain(bare).find(|it| (7..20).contains(&it.major))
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
            .arg(self.replaced_by(names).join(" "))
            .args(names))
        // Lmod goes on with a page of general advice.
        .map_err(|error| anyhow!(first_paragraph(&error.to_string())))?;
        Ok(Self {
            environment: parse_environment(&printed),
            ..self.clone()
        })
    }

    /// The loaded toolkits and compilers that differ from one of `names` only in their numbers, which
    /// no module system takes for versions in `cuda12.2/toolkit`.
    fn replaced_by(&self, names: &[String]) -> Vec<&str> {
        let stem = |name: &str| name.replace(|c: char| c.is_ascii_digit() || c == '.', "");
        let loaded = self.environment.get("LOADEDMODULES").unwrap_or_default();
        let loaded = loaded.to_str().unwrap_or_default().split(':');
        loaded
            .filter(|old| Family::of(old).is_some() && names.iter().all(|new| new != old))
            .filter(|old| names.iter().any(|new| stem(new) == stem(old)))
            .collect()
    }

    /// Every module that can be loaded now, each name's newest version first.
    pub fn available(&self) -> anyhow::Result<Vec<String>> {
        // A site or a user may have the listing sent to stdout, coloured, or cut to its folders.
        let plainly = match self.flavour {
            ModuleSystem::Lmod => "--no_redirect",
            ModuleSystem::EnvironmentModules => "",
        };
        let mut avail = self.shell(&format!(r#""$0" bash {plainly} -t avail 2>&1 >/dev/null"#));
        avail.envs([("MODULES_COLOR", "never"), ("MODULES_AVAIL_INDEPTH", "1")]);
        Ok(parse_listing(&ask_text(&mut avail)?))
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

fn of_family(family: Family, environment: &Environment) -> Vec<String> {
    let available = Modules::find(environment).and_then(|modules| modules.available().ok());
    let mut names = available.unwrap_or_default();
    names.retain(|name| Family::of(name) == Some(family));
    names
}

/// The newest gcc that can be loaded.
pub fn newest_gcc(environment: &Environment) -> Option<String> {
    let names = of_family(Family::Gcc, environment).into_iter();
    names.max_by_key(|name| numbers(name))
}

/// The newest toolkit that can be loaded, and is not known to be too new for `platform`.
pub fn newest_cuda(platform: Platform, environment: &Environment) -> Option<String> {
    let names = of_family(Family::Cuda, environment).into_iter();
    names
        .filter(|name| cuda_release(name).is_none_or(|it| platform.runs(it).is_ok()))
        .min_by_key(|name| Reverse(cuda_release(name)))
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
        (stem.to_lowercase(), Reverse(numbers(name)), name.clone())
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
            "cuda12.2/toolkit/12.2.2",
            "cuda-11.8",
            "cuda-12.2.1-gcc-11.4.0-x7k2mqa",
            "cuda/12.2/gcc-11",
            "cuda/default",
            "cudatoolkit/23.9_12.2",
            "nvhpc-nompi/24.5",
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
            "cuda-dcgm/3.1.8.1",
            "cuda12.2/blas/12.2.2",
            "CUDA-Python/12.1.0",
            "cuda11.8-cudnn/8.9",
            "gcc-arm-none-eabi/10",
            "openmpi/4.1/cuda/12.2",
        ] {
            assert_eq!(Family::of(name), None, "{name}");
        }
    }

    #[test]
    fn a_toolkits_release_is_read_from_its_name() {
        for (name, release) in [
            ("cuda12.2/toolkit/12.2.2", Some(Version::new(12, 2))),
            ("cudatoolkit/23.9_11.8", Some(Version::new(11, 8))),
            ("CUDA/12", Some(Version::new(12, 0))),
            ("nvhpc/24.5", None),
        ] {
            assert_eq!(cuda_release(name), release, "{name}");
        }
    }
}
