//! The captured kernel's PTX and its source, from whichever compiler made it.

use std::fs;
use std::path::{Path, PathBuf};

use object::{Object, ObjectSection};

use super::fatbin;
use super::format::Saved;
use crate::arrays::Element;
use crate::emulator::capture::Source;
use crate::host::python::is_script;
use crate::words::with_line_feeds;

/// Where the compilers that a Python process runs keep what they make.
#[derive(Clone, Debug, Default)]
pub struct Caches {
    pub triton: PathBuf,
    pub cupy: PathBuf,
}

#[derive(Default)]
pub struct Code {
    pub ptx: Option<String>,
    pub source: Source,
    pub flags: Vec<String>,
    /// Where no C++ gives them: each name, and the type that it points to.
    pub parameters: Vec<(String, Option<Element>)>,
}

/// `image` is what the program gave the driver, and `defined` the user's file with a kernel of that name.
pub fn find(image: &[u8], saved: &Saved, defined: Option<&Path>, caches: &Caches) -> Code {
    let symbol = &saved.symbol;
    let users = defined.map_or(Source::Unknown, |it| Source::File(it.into()));
    if let Some(mut entries) = fatbin::entries(image) {
        entries.sort_by_key(|it| (!it.is_ptx(), it.sm() > saved.sm, it.sm().abs_diff(saved.sm)));
        let ptx = entries
            .iter()
            .find_map(|it| ptx_in(&it.contents()?, symbol));
        // PyTorch's `load_inline` compiles a copy of a Python string.
        let is_copy = |file: &Path| file.ends_with("cuda.cu") && defined.is_some_and(is_script);
        let mut files = entries.iter().filter_map(fatbin::Entry::source);
        let file = files.find(|it| it.is_absolute() && it.is_file() && !is_copy(it));
        return Code {
            ptx,
            source: file.map_or(users, |it| Source::File(it.into())),
            ..Code::default()
        };
    }
    if let Some(code) = from_triton(image, symbol, &caches.triton) {
        return code;
    }
    let ptx = ptx_in(image, symbol);
    let Some(text) = cupys_source(image, &caches.cupy) else {
        return Code {
            ptx,
            source: users,
            ..Code::default()
        };
    };
    let whole = defined.and_then(|it| fs::read_to_string(it).ok());
    let is_users = whole.is_some_and(|it| with_line_feeds(&it).contains(text.trim()));
    Code {
        ptx,
        source: if is_users { users } else { Source::Text(text) },
        flags: vec!["-ftz=true".into()],
        parameters: Vec::new(),
    }
}

/// The code itself, or the copy of its PTX that a cubin with line tables has.
fn ptx_in(code: &[u8], symbol: &str) -> Option<String> {
    let with_kernel = |bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes).replace('\0', "\n");
        let entry = format!(".entry {symbol}");
        let is_it = |rest: &str| rest.trim_start().starts_with('(');
        let has_it = text.split(&entry).skip(1).any(is_it);
        has_it.then_some(text)
    };
    let Ok(cubin) = object::File::parse(code) else {
        return with_kernel(code);
    };
    let sections = cubin.sections();
    let mut copies = sections.filter(|it| it.name().is_ok_and(|it| it.contains("debug_ptx_txt")));
    copies.find_map(|it| with_kernel(it.data().ok()?))
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// Its cache has a folder for each kernel and each set of constants, with a file for each stage.
fn from_triton(image: &[u8], symbol: &str, cache: &Path) -> Option<Code> {
    // It cuts a long name short.
    let name = format!("{symbol:.150}.cubin");
    let cubin = (files_in(cache).map(|folder| folder.join(&name)))
        .find(|file| fs::read(file).is_ok_and(|it| !image.is_empty() && it.starts_with(image)))?;
    let stage = |ending| fs::read_to_string(cubin.with_extension(ending)).ok();
    let typed = stage("ttir").unwrap_or_default();
    let heading = typed.lines().find(|line| line.contains("tt.func public"));
    let parameters = heading.unwrap_or_default().split('%').skip(1).map(|text| {
        let pointee = text
            .split_once("!tt.ptr<")
            .and_then(|it| it.1.split(['>', ',']).next());
        let name = text.split(':').next().unwrap_or_default();
        (name.to_owned(), pointee.and_then(|it| it.parse().ok()))
    });
    Some(Code {
        ptx: Some(stage("ptx")?),
        source: Source::None,
        flags: Vec::new(),
        parameters: parameters.collect(),
    })
}

/// Its cache has a hash and then the code in one file, and the source in another.
fn cupys_source(image: &[u8], cache: &Path) -> Option<String> {
    let has_image = |bytes: &[u8]| {
        let end = bytes.iter().rposition(|it| *it != 0).map_or(0, |it| it + 1);
        !image.is_empty() && (bytes.ends_with(image) || bytes[..end].ends_with(image))
    };
    let file = files_in(cache).find(|it| fs::read(it).is_ok_and(|it| has_image(&it)))?;
    fs::read_to_string(file.with_added_extension("cu")).ok()
}
