//! The traced kernels as their source writes them, for the names and formulas that a run does not keep.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use ropey::Rope;

use crate::cxx::excerpt;
use crate::emulator::trace::Launch;
use crate::geometry::launch::Body;
use crate::geometry::source::{self, file_text};
use crate::locks::lock;

/// By signature, so that a thousand launches of a kernel read it once.
#[derive(Debug, Default)]
pub struct Kernels(Mutex<HashMap<String, Option<Arc<Body>>>>);

impl Kernels {
    /// `open` gives the text of a file that was in the editor. Any other is read from the disk.
    pub fn body(
        &self,
        launch: &Launch,
        open: impl Fn(&std::path::Path) -> Option<Rope>,
    ) -> Option<Arc<Body>> {
        let read = || {
            let at = launch.defined_at.as_ref()?;
            let text = open(&at.file).or_else(|| Some(file_text(&at.file)?.into()))?;
            let line = at.line.saturating_sub(1) as usize;
            let headers = |name: &str| {
                let path = at.file.parent()?.join(name);
                (open(&path).map(String::from)).or_else(|| file_text(&path))
            };
            let text = excerpt::around(&text, line);
            let template = template_arguments(launch);
            source::kernel_body(&text, &headers, &launch.kernel, line, &template).map(Arc::new)
        };
        let mut known = lock(&self.0);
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
