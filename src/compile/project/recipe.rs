//! What a build system's commands come to: its programs, and the sources and flags of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::step::{Makes, Step};
use super::{Resolver, Root};
use crate::compile::paths::{below, tidy};
use crate::compile::{BuildRequest, Diagnostic, Overlays, include_folders};
use crate::folders::{Folders, create_private};
use crate::text::storage::write_private;

const FILE: &str = "recipe-v2.json";
/// Options whose value is a path, which may also be joined to `-I`.
const PATH_OPTIONS: [&str; 6] = [
    "-I",
    "--include-path",
    "-isystem",
    "--system-include",
    "-include",
    "--pre-include",
];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Recipe {
    pub programs: Vec<Program>,
    /// The targets whose recipes start a program that was built, or a job.
    pub goals_that_run: BTreeSet<String>,
    /// What the build system had to say while it was read.
    pub remarks: Vec<Diagnostic>,
}

/// What the user most likely means comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Product {
    #[default]
    Program,
    /// A library or an object that goes into nothing else.
    Library,
    /// A program that the build runs for its own ends.
    Tool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    pub product: Product,
    /// Where the build system puts it.
    pub output: PathBuf,
    /// What to ask the build system for, if not its default.
    pub goal: Option<String>,
    /// No goal builds just this, so its commands are run again in the cache.
    pub is_only_replayed: bool,
    pub units: Vec<Unit>,
    /// Itself, and each object and library that goes into it.
    pub parts: BTreeSet<PathBuf>,
    /// Objects and libraries that no compiler makes.
    pub ready_made: Vec<PathBuf>,
    pub library_folders: Vec<PathBuf>,
    pub libraries: Vec<String>,
    /// The flags of the command that links it.
    pub flags: Vec<String>,
}

/// One source, as it is compiled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unit {
    pub source: PathBuf,
    /// The file that the build system compiles it into.
    pub object: PathBuf,
    pub folder: PathBuf,
    pub flags: Vec<String>,
    #[serde(skip)]
    generated: Arc<Generated>,
}

/// The files that the build wrote in the sandbox. A rebuild reads each in place of the user's file
/// of that name, which is older or is not there.
#[derive(Debug, Default)]
struct Generated {
    tree: PathBuf,
    texts: Overlays,
}

impl Unit {
    pub fn request(&self, whole: &BuildRequest) -> BuildRequest {
        let mut overlays = self.generated.texts.clone();
        overlays.extend(whole.overlays.clone());
        // These are for includes that only gcc can follow, such as those that a macro names.
        let mut flags = self.generated_include_flags(|it| format!("-Xcompiler=-I\"{it}\""));
        let mut previous = "";
        for flag in &self.flags {
            let is_forced =
                ["-include", "--pre-include"].contains(&std::mem::replace(&mut previous, flag));
            let generated = is_forced.then(|| self.generated_file(&tidy(&self.folder.join(flag))));
            flags.push(
                generated
                    .flatten()
                    .map_or(flag.clone(), |it| it.display().to_string()),
            );
        }
        flags.extend(whole.flags.iter().cloned());
        BuildRequest {
            sources: vec![self.source.clone()],
            folder: self.folder.clone(),
            flags,
            overlays,
            ..whole.clone()
        }
    }

    pub fn generated_file(&self, real: &Path) -> Option<PathBuf> {
        let tree = &self.generated.tree;
        Some(below(tree, real)).filter(|it| tree.is_absolute() && it.exists())
    }

    /// A flag for each folder of generated files that its includes are sought in.
    pub fn generated_include_flags(&self, flag: impl Fn(&str) -> String) -> Vec<String> {
        let mut folders = Vec::from_iter(self.source.parent().map(Path::to_owned));
        folders.extend(include_folders(&self.flags, &self.folder));
        let system = self.flags.windows(2).filter(|pair| pair[0] == "-isystem");
        folders.extend(system.map(|pair| self.folder.join(&pair[1])));
        let generated = folders
            .iter()
            .filter_map(|it| self.generated_file(&tidy(it)));
        let names = generated.filter_map(|it| it.into_os_string().into_string().ok());
        // nvcc would cut these at a comma, or have its shell read them.
        let plain = names.filter(|name| !name.contains([',', '$', '`', '"', '\\']));
        plain.map(|name| flag(&name)).collect()
    }

    /// Whether it is `path`, lies in it, or includes it.
    pub fn reads(&self, resolver: Resolver, path: &Path) -> bool {
        match path.is_dir() {
            true => self.source.starts_with(path) || self.folder.starts_with(path),
            false => {
                self.source == path
                    || resolver
                        .builder
                        .includes(&self.request(resolver.request), path)
            }
        }
    }

    /// A folder that only the build made is not there to compile in.
    fn in_existing_folder(mut self) -> Self {
        let Some(existing) = self.folder.ancestors().find(|it| it.is_dir()) else {
            return self;
        };
        if existing != self.folder {
            let whole = |path: &str| tidy(&self.folder.join(path)).display().to_string();
            let mut is_path = false;
            for flag in &mut self.flags {
                let is_option = PATH_OPTIONS.contains(&flag.as_str());
                if is_path {
                    *flag = whole(flag);
                } else if let Some(path) = flag.strip_prefix("-I").filter(|_| !is_option) {
                    *flag = format!("-I{}", whole(path));
                }
                is_path = is_option;
            }
            self.folder = existing.to_owned();
        }
        self
    }
}

/// Within a project's folder, where each goal that was learned has one.
pub fn goals_in(project: &Path) -> PathBuf {
    project.join("goals")
}

/// Within a goal's folder. Below it are whole paths.
pub fn generated_in(goal: &Path) -> PathBuf {
    goal.join("generated")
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
        let build = |(output, steps): (&PathBuf, &Vec<(&Step, &[PathBuf])>)| {
            let (step, mut parts) = (steps.first()?.0, BTreeSet::new());
            let name = output.strip_prefix(root).unwrap_or(output);
            let mut program = Program {
                name: name.to_string_lossy().into_owned(),
                product: match step.makes {
                    Makes::Program => Product::Program,
                    Makes::Library | Makes::Object => Product::Library,
                },
                output: output.clone(),
                flags: step.flags.clone(),
                goal: step.goal.clone(),
                ..Program::default()
            };
            program.gather(output, &makers, &mut parts);
            (!program.units.is_empty()).then_some(Program { parts, ..program })
        };
        let mut programs: Vec<Program> = makers.iter().filter_map(build).collect();
        let inner = |it: &Program| {
            Vec::from_iter(it.parts.iter().filter(|part| **part != it.output).cloned())
        };
        let used: BTreeSet<PathBuf> = programs.iter().flat_map(inner).collect();
        programs.retain(|it| it.product == Product::Program || !used.contains(&it.output));
        Self {
            programs,
            ..Self::default()
        }
    }

    /// What each goal of the project was last seen to make, the latest first.
    pub fn remembered(folders: &Folders, root: &Root) -> Self {
        let entries = goals_in(&folder_for(folders, root)).read_dir();
        let mut goals: Vec<_> = entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path())
            .collect();
        goals.sort_by_cached_key(|it| it.join(FILE).metadata().and_then(|it| it.modified()).ok());
        let recipes = goals.iter().rev().filter_map(|goal| Self::load(goal));
        Self {
            programs: recipes.flat_map(|recipe| recipe.programs).collect(),
            ..Self::default()
        }
    }

    pub fn load(goal: &Path) -> Option<Self> {
        let mut recipe: Self = serde_json::from_slice(&fs::read(goal.join(FILE)).ok()?).ok()?;
        recipe.use_generated(goal);
        Some(recipe)
    }

    pub fn store(&self, goal: &Path) -> io::Result<()> {
        create_private(goal)?;
        write_private(&goal.join(FILE), &serde_json::to_vec(self)?)
    }

    pub fn use_generated(&mut self, goal: &Path) {
        let tree = generated_in(goal);
        let read = |entry: ignore::DirEntry| {
            let real = Path::new("/").join(entry.path().strip_prefix(&tree).ok()?);
            Some((real, fs::read_to_string(entry.path()).ok()?.into()))
        };
        let walk = ignore::WalkBuilder::new(&tree)
            .standard_filters(false)
            .build();
        let texts = walk.flatten().filter_map(read).collect();
        let generated = Arc::new(Generated { tree, texts });
        for unit in self.programs.iter_mut().flat_map(|it| &mut it.units) {
            unit.generated = generated.clone();
        }
    }
}

/// For each file that is made, the steps that make it and the sources that each puts into it.
type Makers<'a> = BTreeMap<PathBuf, Vec<(&'a Step, &'a [PathBuf])>>;

fn makers(steps: &[Step]) -> Makers<'_> {
    let mut makers = Makers::new();
    for step in steps {
        for (file, sources) in step.made() {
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
            let unit = |source: &PathBuf| Unit {
                source: source.clone(),
                object: file.to_owned(),
                folder: step.folder.clone(),
                flags: step.flags.clone(),
                generated: Arc::default(),
            };
            self.units
                .extend(sources.iter().map(unit).map(Unit::in_existing_folder));
            self.gather_inputs(step, makers, seen);
        }
    }

    fn gather_inputs(&mut self, step: &Step, makers: &Makers, seen: &mut BTreeSet<PathBuf>) {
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
