//! The traced kernels as their source writes them, for the names and formulas that a run does not keep.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ropey::Rope;

use crate::cxx::excerpt;
use crate::emulator::trace::Launch;
use crate::geometry::launch::Body;
use crate::geometry::source::{self, Kernel, file_text};
use crate::locks::lock;

/// Each reading passes over the whole file, so after this many the rest of its kernels are read in one.
const MOST_READ_ALONE: usize = 4;

#[derive(Debug, Default)]
pub struct Kernels {
    /// By signature, so that a thousand launches of a kernel read it once.
    bodies: Mutex<HashMap<String, Option<Arc<Body>>>>,
    files: Mutex<HashMap<PathBuf, File>>,
}

#[derive(Debug, Default)]
struct File {
    read_alone: usize,
    all: Option<Vec<(Kernel, Body)>>,
}

impl Kernels {
    /// `open` gives the text of a file that was in the editor. Any other is read from the disk.
    pub fn body(&self, launch: &Launch, open: impl Fn(&Path) -> Option<Rope>) -> Option<Arc<Body>> {
        let read = || {
            let at = launch.defined_at.as_ref()?;
            let text = open(&at.file).or_else(|| Some(file_text(&at.file)?.into()))?;
            let line = at.line.saturating_sub(1) as usize;
            let headers = |name: &str| {
                let path = at.file.parent()?.join(name);
                (open(&path).map(String::from)).or_else(|| file_text(&path))
            };
            let template = template_arguments(launch);
            let mut files = lock(&self.files);
            let file = files.entry(at.file.clone()).or_default();
            let is_whole = text.len_bytes() <= excerpt::WHOLE_BYTES;
            if file.read_alone >= MOST_READ_ALONE && is_whole && template.is_empty() {
                let read_all = || source::kernel_bodies(&text.to_string(), &headers);
                let all = file.all.get_or_insert_with(read_all).iter();
                let named = all.filter(|it| it.0.name == launch.kernel);
                let (_, body) = named.min_by_key(|it| it.0.line.abs_diff(line))?;
                return Some(Arc::new(body.clone()));
            }
            file.read_alone += 1;
            let text = excerpt::around(&text, line);
            source::kernel_body(&text, &headers, &launch.kernel, line, &template).map(Arc::new)
        };
        let mut known = lock(&self.bodies);
        (known.entry(launch.signature.clone()).or_insert_with(read)).clone()
    }
}

/// Those of `void scale<float, 16>(float*)`. None, if one has arguments of its own.
fn template_arguments(launch: &Launch) -> Vec<&str> {
    let rest = launch.signature.split_once(&format!("{}<", launch.kernel));
    let list = rest.and_then(|(_, rest)| rest.split_once('>'));
    let list = list.map(|it| it.0).filter(|it| !it.contains('<'));
    list.into_iter()
        .flat_map(|it| it.split(',').map(str::trim))
        .collect()
}
