//! What a build system's commands come to: its programs, and the sources and flags of each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::step::{Makes, Step};
use super::{Resolver, Root};
use crate::compile::{BuildRequest, Diagnostic};
use crate::folders::Folders;
use crate::text::storage::write_private;

const FILE: &str = "recipe-v1.json";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Recipe {
    pub programs: Vec<Program>,
    /// What the build system had to say while it was read.
    #[serde(skip)]
    pub remarks: Vec<Diagnostic>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    /// Where the build system puts it.
    pub output: PathBuf,
    /// What to ask the build system for, if not its default.
    pub goal: Option<String>,
    /// Its goal goes on to run it, which a build must not do.
    pub is_run_by_goal: bool,
    pub units: Vec<Unit>,
    /// Objects and libraries that no command makes.
    pub ready_made: Vec<PathBuf>,
    pub library_folders: Vec<PathBuf>,
    pub libraries: Vec<String>,
    /// The flags of the command that links it.
    pub flags: Vec<String>,
}

/// One source, as it is compiled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    pub source: PathBuf,
    pub folder: PathBuf,
    pub flags: Vec<String>,
}

impl Unit {
    pub fn request(&self, whole: &BuildRequest) -> BuildRequest {
        BuildRequest {
            sources: vec![self.source.clone()],
            folder: self.folder.clone(),
            flags: [&self.flags[..], &whole.flags].concat(),
            ..whole.clone()
        }
    }

    /// Whether it is `path`, lies in it, or includes it.
    pub fn reads(&self, job: Resolver, path: &Path) -> bool {
        self.source.starts_with(path)
            || path.is_dir() && self.folder.starts_with(path)
            || job.builder.includes(&self.request(job.request), path)
    }
}

/// Where we keep what belongs to one project.
pub fn folder_for(folders: &Folders, root: &Root) -> PathBuf {
    let hash = blake3::hash(root.folder.as_os_str().as_encoded_bytes());
    folders.cache.join("projects").join(&hash.to_hex()[..16])
}

impl Recipe {
    /// A program is named by its path from `root`.
    pub fn of(steps: &[Step], root: &Path) -> Self {
        let makers = makers(steps);
        let firsts = makers
            .iter()
            .filter_map(|(output, steps)| Some((output, steps.first()?.0)));
        let links = firsts.filter(|(_, step)| step.makes == Makes::Program);
        let programs = links.map(|(output, step)| {
            let name = output.strip_prefix(root).unwrap_or(output);
            let mut program = Program {
                name: name.to_string_lossy().into_owned(),
                output: output.clone(),
                flags: step.flags.clone(),
                goal: step.goal.clone(),
                ..Program::default()
            };
            program.gather(output, &makers, &mut BTreeSet::new());
            program
        });
        Self {
            programs: programs.filter(|it| !it.units.is_empty()).collect(),
            remarks: Vec::new(),
        }
    }

    pub fn remembered(folders: &Folders, root: &Root) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder_for(folders, root).join(FILE)).ok()?).ok()
    }

    /// If this fails, checks while typing merely go without the project's flags.
    pub fn remember(&self, folders: &Folders, root: &Root) {
        if let Ok(json) = serde_json::to_vec(self) {
            let _ = write_private(&folder_for(folders, root).join(FILE), &json);
        }
    }
}

/// For each file that is made, the steps that make it and the sources that each puts into it.
type Makers<'a> = BTreeMap<PathBuf, Vec<(&'a Step, &'a [PathBuf])>>;

fn makers(steps: &[Step]) -> Makers<'_> {
    let mut makers = Makers::new();
    for step in steps {
        let object_of = |source: &PathBuf| {
            let name = Path::new(source.file_name().unwrap_or_default());
            step.folder.join(name.with_extension("o"))
        };
        let made: Vec<(PathBuf, &[PathBuf])> = match (&step.output, step.makes) {
            (Some(output), _) => vec![(output.clone(), &step.sources)],
            (None, Makes::Object) => step
                .sources
                .chunks(1)
                .map(|one| (object_of(&one[0]), one))
                .collect(),
            (None, _) => vec![(step.folder.join("a.out"), &step.sources)],
        };
        for (file, sources) in made {
            let known = makers.entry(file).or_default();
            // An archive may be added to.
            if known.is_empty() || step.makes == Makes::Library {
                known.push((step, sources));
            }
        }
    }
    makers
}

impl Program {
    /// Adds all that goes into `file`. A library of the project's own becomes its sources.
    fn gather(&mut self, file: &Path, makers: &Makers, seen: &mut BTreeSet<PathBuf>) {
        if !seen.insert(file.to_owned()) {
            return;
        }
        let Some(steps) = makers.get(file) else {
            return match file.to_str().and_then(|text| text.split_once('*')) {
                // The shell leaves a pattern as it is while nothing has been built.
                Some((start, end)) => makers
                    .keys()
                    .filter(|made| {
                        let made = made.to_string_lossy();
                        made.starts_with(start) && made.ends_with(end)
                    })
                    .for_each(|made| self.gather(made, makers, seen)),
                None => self.ready_made.push(file.to_owned()),
            };
        };
        for (step, sources) in steps {
            self.add(step, sources, makers, seen);
        }
    }

    fn add(
        &mut self,
        step: &Step,
        sources: &[PathBuf],
        makers: &Makers,
        seen: &mut BTreeSet<PathBuf>,
    ) {
        self.units.extend(sources.iter().map(|source| Unit {
            source: source.clone(),
            folder: step.folder.clone(),
            flags: step.flags.clone(),
        }));
        for input in &step.inputs {
            self.gather(input, makers, seen);
        }
        self.library_folders.extend(step.library_folders.clone());
        for name in &step.libraries {
            let files = step.library_folders.iter().flat_map(|folder| {
                ["so", "a"].map(|kind| folder.join(format!("lib{name}.{kind}")))
            });
            match files.into_iter().find(|file| makers.contains_key(file)) {
                Some(own) => self.gather(&own, makers, seen),
                None => self.libraries.push(name.clone()),
            }
        }
    }
}
