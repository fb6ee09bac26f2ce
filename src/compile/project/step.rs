//! Reading one command of nvcc, gcc or ar: what it takes, what it makes, and the flags to keep.

use std::path::{Path, PathBuf};

use crate::compile::build::{escape, is_source};
use crate::compile::paths::tidy;

/// Options whose value is the next word.
const VALUED: &str = "-o --output-file -I -D -U -L -l -x --x -isystem -iquote -idirafter -include \
    --include-path --pre-include --define-macro --library --library-path --system-include \
    -MF -MT -MQ --dependency-output -odir --output-directory --keep-dir -keep-dir \
    -ccbin --compiler-bindir -arch -code -gencode --gpu-architecture --gpu-code --generate-code \
    -Xcompiler --compiler-options -Xlinker --linker-options -Xptxas --ptxas-options -Xcudafe \
    -Xnvlink -Xfatbin -cudart --cudart -rdc --relocatable-device-code -optf --options-file";
/// Options that say where files go, or which GPU the code is for. A rebuild decides both itself.
const DROPPED: &str = "-MD -MMD -MP -MF -MT -MQ --dependency-output -odir --output-directory \
    --generate-dependencies-with-compile --generate-nonsystem-dependencies-with-compile \
    -keep --keep -keep-dir --keep-dir -save-temps --save-temps -pipe -v --verbose \
    -arch -code -gencode --gpu-architecture --gpu-code --generate-code -cudart --cudart \
    -dlto --dlink-time-opt -flto -fPIE -fpie -fvisibility -link --link";
/// Options with which a compiler makes nothing that goes into a program.
const NO_CODE: &str = "-E -S -M -MM --generate-dependencies -ptx --ptx -cubin --cubin -fatbin \
    --fatbin -dlink --device-link --version";
/// What CMake may put before a compiler's name.
const LAUNCHERS: &str = "ccache sccache distcc";

fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tool {
    Nvcc,
    Cxx,
    C,
    Archiver,
}

impl Tool {
    fn of(word: &str) -> Option<Self> {
        let name = Path::new(word).file_name()?.to_str()?;
        // `x86_64-linux-gnu-g++-12` is g++.
        let mut parts = name.rsplit('-');
        match parts.find(|part| !part.starts_with(|c: char| c.is_ascii_digit()))? {
            "nvcc" => Some(Self::Nvcc),
            "g++" | "c++" | "clang++" => Some(Self::Cxx),
            "gcc" | "cc" | "clang" => Some(Self::C),
            "ar" => Some(Self::Archiver),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Makes {
    Object,
    Library,
    #[default]
    Program,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub makes: Makes,
    pub folder: PathBuf,
    /// The target of the build system that it is run for.
    pub goal: Option<String>,
    pub output: Option<PathBuf>,
    pub sources: Vec<PathBuf>,
    /// Objects and libraries, named by their paths.
    pub inputs: Vec<PathBuf>,
    pub library_folders: Vec<PathBuf>,
    pub libraries: Vec<String>,
    /// For compiling, as nvcc takes them.
    pub flags: Vec<String>,
}

/// The words from the tool's name on, if it is one that builds.
fn from_tool(words: &[String]) -> Option<(Tool, &[String])> {
    let is_launcher = |word: &String| among(LAUNCHERS, word.rsplit('/').next().unwrap_or_default());
    let start = words.iter().position(|word| !is_launcher(word))?;
    Some((Tool::of(&words[start])?, &words[start + 1..]))
}

pub fn is_compiler(word: &str) -> bool {
    !word.starts_with('-') && Tool::of(word).is_some_and(|tool| tool != Tool::Archiver)
}

impl Step {
    /// Each file that it makes, with the sources that go into it.
    pub fn made(&self) -> Vec<(PathBuf, &[PathBuf])> {
        let object_of = |source: &PathBuf| {
            let name = Path::new(source.file_name().unwrap_or_default());
            self.folder.join(name.with_extension("o"))
        };
        match (&self.output, self.makes) {
            (Some(output), _) => vec![(output.clone(), &self.sources)],
            (None, Makes::Object) => (self.sources.chunks(1))
                .map(|one| (object_of(&one[0]), one))
                .collect(),
            (None, _) => vec![(self.folder.join("a.out"), &self.sources)],
        }
    }

    pub fn outputs(&self) -> Vec<PathBuf> {
        self.made().into_iter().map(|(file, _)| file).collect()
    }

    pub fn read(words: &[String], folder: &Path) -> Option<Self> {
        let (tool, words) = from_tool(words)?;
        let mut step = Self {
            folder: folder.to_owned(),
            ..Self::default()
        };
        if tool == Tool::Archiver {
            let mut files = words
                .iter()
                .filter(|word| is_binary(word) && !word.starts_with('-'));
            step.output = Some(step.path(files.next()?));
            step.inputs = files.map(|file| step.path(file)).collect();
            step.makes = Makes::Library;
            return Some(step);
        }
        if words.iter().any(|word| among(NO_CODE, word)) {
            return None;
        }
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let (name, value) = match among(VALUED, word) {
                true => (word, words.next()),
                false => parted(word),
            };
            step.take(tool, word, name, value);
        }
        let is_c = |source: &PathBuf| source.extension() == Some("c".as_ref());
        if tool == Tool::Cxx && step.sources.iter().any(is_c) {
            step.flags.push("-x=c++".into());
        }
        Some(step)
    }

    fn take(&mut self, tool: Tool, word: &str, name: &str, value: Option<&str>) {
        let is_nvcc = tool == Tool::Nvcc;
        match (name, value) {
            _ if among(DROPPED, name) => {}
            ("-o" | "--output-file", Some(file)) => self.output = Some(self.path(file)),
            ("-c" | "--compile" | "-dw" | "--device-w", _) => self.makes = Makes::Object,
            ("-dc" | "--device-c", _) => {
                self.makes = Makes::Object;
                self.flags.push("-rdc=true".into());
            }
            ("-shared" | "--shared" | "-lib" | "--lib", _) if self.makes == Makes::Program => {
                self.makes = Makes::Library;
            }
            ("-L" | "--library-path", Some(folders)) => {
                let folders: Vec<_> = folders.split(',').map(|it| self.path(it)).collect();
                self.library_folders.extend(folders);
            }
            ("-l" | "--library", Some(names)) => {
                self.libraries.extend(names.split(',').map(str::to_owned));
            }
            ("-Xlinker" | "--linker-options" | "-shared" | "--shared", _) => {}
            _ if word.starts_with("-Wl,") => {}
            ("-ccbin" | "--compiler-bindir", Some(path))
                if path.starts_with('/') && !Path::new(path).exists() => {}
            ("-x" | "--x", Some(language)) => self.flags.push(format!("-x={language}")),
            ("-rdc" | "--relocatable-device-code", Some(on)) => {
                self.flags.push(format!("-rdc={on}"));
            }
            _ if word.starts_with('-') && is_nvcc => {
                let separate = value.filter(|_| word == name);
                self.flags
                    .extend([word].into_iter().chain(separate).map(str::to_owned));
            }
            ("-D", Some(definition)) => self.flags.push(format!("-D{}", escape(definition))),
            ("-I" | "-iquote", Some(folder)) => self.flags.push(format!("-I{folder}")),
            ("-U" | "-isystem" | "-include", Some(value)) => {
                self.flags.extend([name, value].map(str::to_owned));
            }
            _ if word.starts_with('-') => {
                let separate = value.filter(|_| word == name);
                let for_host = |word| format!("-Xcompiler={}", escape(word));
                self.flags
                    .extend([word].into_iter().chain(separate).map(for_host));
            }
            _ if is_source(word.as_ref()) => self.sources.push(self.path(word)),
            _ if is_binary(word) => self.inputs.push(self.path(word)),
            // The value of an option of nvcc's that means nothing to us.
            _ if is_nvcc && self.flags.last().is_some_and(|it| takes_value(it)) => {
                self.flags.push(word.to_owned());
            }
            _ => {}
        }
    }

    fn path(&self, word: &str) -> PathBuf {
        tidy(&self.folder.join(word))
    }
}

/// Whether one of nvcc's options may still lack its value.
fn takes_value(flag: &str) -> bool {
    flag.starts_with('-') && parted(flag).1.is_none()
}

/// An option's name and the value that is joined to it.
fn parted(word: &str) -> (&str, Option<&str>) {
    const WHOLE_WORDS: &str = "-lineinfo -lib -link";
    let short = ["-I", "-D", "-U", "-L", "-l"]
        .into_iter()
        .find(|name| word.starts_with(name) && !among(WHOLE_WORDS, word));
    match (short, word.split_once('=')) {
        (Some(name), _) => (name, Some(word[name.len()..].trim_start_matches('='))),
        (None, Some((name, value))) => (name, Some(value)),
        (None, None) => (word, None),
    }
}

pub fn is_binary(word: &str) -> bool {
    let endings = [".o", ".obj", ".cuo", ".cu_o", ".a", ".so"];
    endings.iter().any(|ending| word.ends_with(ending)) || word.contains(".so.")
}

/// Puts the words of each `@file` and `--options-file` in its place.
pub fn with_option_files(
    words: &[String],
    folder: &Path,
    read: impl Fn(&Path) -> Option<String>,
) -> Vec<String> {
    let mut all = Vec::new();
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let file = match word {
            "-optf" | "--options-file" => words.next(),
            _ => word.strip_prefix('@'),
        };
        match file.map(|file| read(&tidy(&folder.join(file)))) {
            Some(text) => all.extend(shlex::split(&text.unwrap_or_default()).unwrap_or_default()),
            None => all.push(word.to_owned()),
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(command: &str, expected: Option<(Makes, &str)>) {
        let step = Step::read(&shlex::split(command).unwrap(), "/p".as_ref());
        let found = step.map(|step| (step.makes, step.flags.join(" ")));
        assert_eq!(found, expected.map(|(makes, flags)| (makes, flags.into())));
    }

    #[test]
    fn flags_that_shape_the_code_are_kept_and_no_others() {
        check(
            "ccache /no/nvcc -ccbin /no/g++ -gencode arch=compute_30,code=sm_30 -arch=sm_35 -dc \
             -MMD -MF a.d --keep -std c++17 -lineinfo -I inc -Xptxas -v a.cu -o a.o",
            Some((
                Makes::Object,
                "-rdc=true -std c++17 -lineinfo -I inc -Xptxas -v",
            )),
        );
        check(
            "x86_64-linux-gnu-g++-12 -c -std=gnu++17 -fPIE -DL=1,2 -I inc a.c",
            Some((
                Makes::Object,
                r"-Xcompiler=-std=gnu++17 -DL=1\,2 -Iinc -x=c++",
            )),
        );
        check(
            "g++ a.o -L/x -lcudart -Wl,-rpath,/x -o a",
            Some((Makes::Program, "")),
        );
        check("ar rcs libk.a k.o", Some((Makes::Library, "")));
        check("nvcc -dlink a.o -o link.o", None);
        check("echo nvcc a.cu", None);
    }
}
