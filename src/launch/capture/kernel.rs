//! The names and types of a captured kernel, from its symbol and any source.

use std::path::PathBuf;

use crate::compile::torch::quoted_kernels;
use crate::compile::{BuildRequest, Builder, Target, is_source};
use crate::emulator::capture::{Capture, Source};
use crate::emulator::findings::{bare_name, parameter_types};
use crate::emulator::ptx::is_library_header;
use crate::host::python::is_script;
use crate::launch::build::read_headings;
use crate::launch::entries::{entries, files, source_name};
use crate::launch::headings::Heading;
use crate::launch::types::Type;

pub struct Kernel {
    /// As a launch file names it.
    pub name: String,
    /// None unless the kernel can be compiled from it again.
    pub source: Option<PathBuf>,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    /// Its name, or else its number.
    pub key: String,
    pub of: Type,
    pub is_read_only: bool,
}

impl Kernel {
    /// `named` is the file that the capture names as its source.
    pub fn of(capture: &Capture, named: Option<PathBuf>, builder: &Builder) -> Option<Self> {
        let all = entries(&capture.ptx);
        let types = &all
            .iter()
            .find(|it| it.symbol == capture.symbol)?
            .parameters;
        let (name, signature) = source_name(&capture.symbol);
        let is_overloaded =
            (all.iter()).any(|it| it.symbol != capture.symbol && source_name(it.symbol).0 == name);
        let demangled = parameter_types(&capture.symbol).unwrap_or_default();
        let listed = files(&capture.ptx).filter(|it| !is_library_header(it));
        let mut candidates = Vec::from_iter(listed.map(PathBuf::from));
        let is_cuda = |path: &PathBuf| {
            let ending = path.extension().unwrap_or_default();
            path.is_absolute()
                && path.is_file()
                && ["cu", "cuh", "h", "hpp"].iter().any(|it| ending == *it)
        };
        candidates.retain(is_cuda);
        candidates.sort_by_key(|path| path.extension() != Some("cu".as_ref()));
        let named = named.filter(|it| is_cuda(it) || is_script(it));
        let is_first = named
            .as_ref()
            .is_some_and(|it| is_script(it) || is_source(it));
        let place = if is_first { 0 } else { candidates.len() };
        candidates.splice(place..place, named);
        candidates.retain(|_| capture.source != Source::None);
        let found = candidates.into_iter().find_map(|source| {
            let mut request = BuildRequest::new(&source, Target::Emulator);
            request.flags.clone_from(&capture.flags);
            if is_script(&source) {
                let script = std::fs::read_to_string(&source).ok()?;
                let code = quoted_kernels(&script, &bare_name(&capture.symbol))?;
                request.overlays.insert(source.clone(), code.into());
            }
            let (headings, text) = read_headings(builder, &request);
            let mut named = headings.named(name.split('<').next().unwrap_or(&name));
            named.retain(|it| it.parameters.len() == types.len());
            let agreeing = |it: &&Heading| {
                let written = it.parameters.iter().map(|it| Type::named(&it.type_name()));
                written
                    .zip(types)
                    .filter(|(a, b)| a.as_ref() == Some(b))
                    .count()
            };
            let heading = named.into_iter().max_by_key(agreeing).cloned();
            (heading.is_some() || text.contains(&bare_name(&capture.symbol)))
                .then_some((source, heading))
        });
        let (source, heading) = found.unzip();
        let heading = heading.flatten();
        let parameters = types.iter().enumerate().map(|(index, of)| {
            let written = heading.as_ref().map(|it| &it.parameters[index]);
            let type_name = demangled
                .get(index)
                .cloned()
                .or(written.map(|it| it.type_name()));
            let type_name = type_name.unwrap_or_default();
            let named = Type::named(&type_name).filter(|it| it.bytes() == of.bytes());
            Parameter {
                key: written
                    .and_then(|it| it.name.clone())
                    .or(capture.names.get(index).cloned())
                    .unwrap_or((index + 1).to_string()),
                of: named.unwrap_or_else(|| of.clone()),
                is_read_only: type_name
                    .rsplit_once('*')
                    .is_some_and(|it| it.0.contains("const")),
            }
        });
        // No source can name a lambda's type.
        let can_be_named =
            !name.contains(['{', '$']) && !name.contains("__nv_dl_") && !name.contains("__nv_hdl_");
        Some(Self {
            parameters: parameters.collect(),
            source: source.filter(|_| can_be_named),
            name: match (can_be_named, is_overloaded) {
                (false, _) => bare_name(&capture.symbol),
                (true, true) => name + &signature,
                (true, false) => name,
            },
        })
    }
}
