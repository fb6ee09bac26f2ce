//! Reading the user's flags, and writing ours so that they survive nvcc's shell.

use std::path::{Path, PathBuf};

use super::{BuildRequest, Builder, Define, Target, headers};
use crate::host::Environment;

const SYSTEM_LIBRARIES: [&str; 4] = [
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/lib",
    "/usr/lib64",
];

impl Builder {
    /// What nvcc's `flags` and its variables tell the preprocessor, as gcc and clang take it.
    pub fn preprocessor_flags(&self, flags: &[String], folder: &Path) -> Vec<String> {
        let (environment, all) = (&self.environment, with_variables(flags, &self.environment));
        let folders = other_include_folders(flags, folder, environment).into_iter();
        let forced = forced_headers(flags, folder, environment).into_iter();
        let each = |short, long| values(&all, short, long).into_iter();
        (folders.map(|it| format!("-I{}", it.display())))
            .chain(forced.map(|it| format!("-include{}", it.display())))
            .chain(each("-D", "--define-macro").map(|it| format!("-D{it}")))
            .chain(each("-U", "--undefine-macro").map(|it| format!("-U{it}")))
            .chain(
                each("-std", "--std")
                    .filter(|it| it.starts_with("c++"))
                    .map(|it| format!("-std={it}")),
            )
            .collect()
    }

    /// The one that nvcc calls, given these flags.
    pub fn host_compiler(&self, flags: &[String]) -> Option<PathBuf> {
        let all = with_variables(flags, &self.environment);
        let named = values(&all, "-ccbin", "--compiler-bindir")
            .pop()
            .map(Path::new);
        let named = (named.or(self.settings.host_compiler.as_deref()))
            .or(self.environment.get("NVCC_CCBIN").map(Path::new))
            .unwrap_or("g++".as_ref());
        (self.environment.which(named)).or_else(|| self.environment.which(named.join("g++")))
    }

    /// The folder of our own headers for NVIDIA's libraries, if the saved file includes one.
    pub fn own_library_headers(&self, path: &Path) -> Option<PathBuf> {
        let sources = self.read_sources(&BuildRequest::new(path, Target::Emulator));
        headers::folder(&sources.ok()?, &self.folders).ok()?
    }
}

/// The values of an option, whether written `-Ia`, `-I a`, `-I=a,b` or `--include-path=a`.
fn values<'a>(flags: &'a [String], short: &str, long: &str) -> Vec<&'a str> {
    let mut found = Vec::new();
    let mut flags = flags.iter().map(String::as_str);
    while let Some(flag) = flags.next() {
        let value = match flag.strip_prefix(long).or_else(|| flag.strip_prefix(short)) {
            Some("") => flags.next(),
            value => value,
        };
        found.extend(
            value
                .into_iter()
                .flat_map(|list| list.trim_start_matches('=').split(',')),
        );
    }
    found
}

pub fn include_folders(flags: &[String], folder: &Path) -> Vec<PathBuf> {
    values(flags, "-I", "--include-path")
        .into_iter()
        .map(|path| folder.join(path))
        .collect()
}

/// Every word that a tool may come to read, whichever of nvcc's options it is wrapped in.
fn unwrapped(flags: &[String]) -> Vec<String> {
    let words = flags.iter().flat_map(|flag| {
        let is_wrapped =
            flag.starts_with("-X") || flag.starts_with("-Wl,") || flag.starts_with("--");
        let parts = flag.split(move |c| c == ',' || is_wrapped && c == ' ');
        let values = parts.flat_map(|part| [Some(part), part.split_once('=').map(|it| it.1)]);
        values
            .flatten()
            .chain([flag.as_str()].into_iter().filter(|it| it.contains(',')))
    });
    words
        .map(|word| word.trim_matches(['"', '@']).to_owned())
        .collect()
}

fn folders_in(environment: &Environment, name: &str) -> Vec<PathBuf> {
    let list = environment.get(name).into_iter();
    list.flat_map(std::env::split_paths).collect()
}

/// The flags, and those that nvcc takes from its variables.
fn with_variables(flags: &[String], environment: &Environment) -> Vec<String> {
    let variables = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"].map(|name| environment.get(name));
    let more = variables
        .into_iter()
        .flatten()
        .flat_map(|it| shlex::split(&it.to_string_lossy()));
    flags.iter().cloned().chain(more.flatten()).collect()
}

/// The files that the flags may bring into a build: objects, further sources, and each library
/// of the right name wherever the linker looks.
pub fn inputs(flags: &[String], folder: &Path, environment: &Environment) -> Vec<PathBuf> {
    let flags = with_variables(flags, environment);
    let words = unwrapped(&flags);
    let mut paths: Vec<PathBuf> = words.iter().map(|name| folder.join(name)).collect();
    let of = |short, long| [values(&flags, short, long), values(&words, short, long)].concat();
    let mut folders = Vec::from_iter(of("-L", "--library-path").into_iter().map(PathBuf::from));
    folders.extend(folders_in(environment, "LIBRARY_PATH"));
    let multiarch = format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH);
    folders.extend(
        SYSTEM_LIBRARIES
            .into_iter()
            .chain([&*multiarch])
            .map(PathBuf::from),
    );
    for name in of("-l", "--library") {
        let files = match name.strip_prefix(':') {
            Some(file) => vec![file.to_owned()],
            None => vec![format!("lib{name}.a"), format!("lib{name}.so")],
        };
        for library_folder in &folders {
            paths.extend(
                files
                    .iter()
                    .map(|file| folder.join(library_folder).join(file)),
            );
        }
    }
    paths.retain(|path| path.is_file());
    paths
}

/// Where gcc looks for headers, besides the `-I` folders that we follow and its own.
pub fn other_include_folders(
    flags: &[String],
    folder: &Path,
    environment: &Environment,
) -> Vec<PathBuf> {
    let words = unwrapped(&with_variables(flags, environment));
    let options = [
        ("-I", "--include-path"),
        ("-isystem", "--system-include"),
        ("-iquote", "-idirafter"),
    ];
    let named = options
        .iter()
        .flat_map(|(short, long)| values(&words, short, long));
    let variables = ["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"];
    let listed = variables
        .iter()
        .flat_map(|name| folders_in(environment, name));
    let folders = named
        .map(PathBuf::from)
        .chain(listed)
        .chain(["/usr/local/include".into()]);
    folders.map(|it| folder.join(it)).collect()
}

/// The headers that `-include` names, which gcc's `-H` leaves out.
pub fn forced_headers(flags: &[String], folder: &Path, environment: &Environment) -> Vec<PathBuf> {
    let words = unwrapped(&with_variables(flags, environment));
    let folders = [
        vec![folder.to_owned()],
        other_include_folders(flags, folder, environment),
    ]
    .concat();
    let find = |name: &str| {
        folders
            .iter()
            .map(|it| it.join(name))
            .find(|it| it.is_file())
    };
    values(&words, "-include", "--pre-include")
        .into_iter()
        .filter_map(find)
        .collect()
}

pub fn define(Define { name, value }: &Define) -> String {
    format!("-D{name}={}", escape(value))
}

/// nvcc splits a value at commas, then puts it between double quotes for a shell.
pub fn escape(value: &str) -> String {
    let escape = |text: &str, special: &str| -> String {
        text.chars()
            .flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c]))
            .collect()
    };
    escape(&escape(value, "\\$`"), "\\,")
}
