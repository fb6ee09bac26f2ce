//! A plan from a source: its device code alone is compiled, so it needs no `main` and no libraries.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::choice::choose;
use super::probe::{Probe, field_names};
use super::{Failure, from_ptx};
use crate::compile::{
    Arch, Build, BuildRequest, Builder, Outcome, PASCAL, Severity, Target, VOLTA, flags_of, torch,
};
use crate::host::Cancel;
use crate::host::python::is_script;
use crate::launch::bind::names_in;
use crate::launch::file::{LaunchFile, text_of};
use crate::launch::headings::Headings;
use crate::launch::plan::{Parameter, Plan};
use crate::launch::types::Type;
use crate::launch::{Mistake, entries};

const LIMIT_MB: u64 = 64;
/// The oldest that every toolkit compiles for, and the emulator's.
const TURING: u32 = 75;
const USUAL: u32 = 80;

/// A source that is ready to be compiled.
pub struct Probed {
    pub request: BuildRequest,
    probe: Probe,
    names: Vec<Option<String>>,
}

/// The headings of a source and of the user's headers that it includes, and all their text.
pub fn read_headings(builder: &Builder, request: &BuildRequest) -> (Headings, String) {
    let mut request = request.clone();
    if let Some((folder, flags)) = flags_of(builder, &request.sources[0]) {
        request.folder = folder;
        request.flags.extend(flags);
    }
    let (mut headings, mut all) = (Headings::default(), String::new());
    for path in builder.files_read(&request) {
        let text = text_of(&path, &request.overlays, LIMIT_MB).unwrap_or_default();
        headings.add(&text);
        all += &text;
    }
    (headings, all)
}

impl Probed {
    pub fn new(
        builder: &Builder,
        request: &BuildRequest,
        file: &LaunchFile,
        source: &Path,
    ) -> Result<Self, Mistake> {
        let text = text_of(source, &request.overlays, LIMIT_MB).map_err(|cause| {
            file.mistake(
                file.code_line,
                format!("cannot read {}: {cause}", source.display()),
            )
        })?;
        let path = file.kernel.split(['<', '(']).next().unwrap_or_default();
        let name = path.rsplit(':').next().unwrap_or(path).trim();
        let text = match is_script(source) {
            true => torch::quoted_kernels(&text, name).ok_or_else(|| {
                let message = format!("no string in triple quotes there defines {name}");
                file.mistake(file.code_line, message)
            })?,
            false => text,
        };
        let mut request = request.clone();
        request.sources = vec![source.to_owned()];
        (request.overlays).insert(source.to_owned(), text.as_str().into());
        super::add_flags(file, &mut request)?;
        let (headings, all) = read_headings(builder, &request);
        let choice = choose(file, &headings, |word| {
            all.contains(word) || may_be_pasted(word, &all)
        })?;
        let parameters = choice.heading.iter().flat_map(|it| &it.parameters);
        let written: String = parameters.map(|it| &*it.written).collect();
        let is_named = |it: &&(String, _)| !it.0.starts_with("_Z");
        let variables = file.variables.0.iter().filter(is_named);
        let probe = Probe {
            scope: choice
                .heading
                .map(|it| it.scope.clone())
                .unwrap_or_default(),
            kernel: choice.address,
            fields: field_names(&headings, &(written + &file.kernel)),
            variables: variables.map(|it| (it.0.clone(), it.1.line)).collect(),
            constants: names_in(file),
        };
        let headers = all.replacen(&text, "", 1) + &file.kernel;
        let text = torch::kernels_alone(&text, &headers).unwrap_or(text) + &probe.text(file);
        request.overlays.insert(source.to_owned(), text.into());
        Ok(Self {
            request,
            probe,
            names: choice.heading.map(|it| it.names()).unwrap_or_default(),
        })
    }

    pub fn compile(
        &self,
        builder: &Builder,
        file: &LaunchFile,
        cancel: &Cancel,
    ) -> Result<Build, Failure> {
        // Each is tried where those before it fail.
        let sms = match self.request.target {
            Target::Gpu(Arch::Sm(sm)) | Target::Check(Arch::Sm(sm)) => vec![sm],
            Target::Gpu(_) if builder.has_pascal() => vec![PASCAL, VOLTA, USUAL],
            Target::Gpu(_) => vec![TURING, USUAL],
            Target::Check(_) => vec![TURING],
            Target::Assembly(isa) => vec![isa.sm],
            Target::GpuDebug(_) => vec![USUAL],
            Target::Emulator | Target::Ptx | Target::DebugPtx => {
                vec![builder.settings.emulated.sm()]
            }
        };
        let compile = |sm: u32| {
            let mut request = self.request.clone();
            if !matches!(request.target, Target::Assembly(isa) if isa.sm == sm) {
                request.target = Target::Assembly(sm.into());
            }
            builder.build(&request, cancel)
        };
        builder.require_fitting_toolkit(self.request.target)?;
        let mut build = compile(sms[0])?;
        // The driver compiles PTX for a GPU that is newer than the toolkit.
        let refusals = [
            "nsupported gpu architecture",
            "for option 'gpu-architecture'",
        ];
        let is_too_new = sms[0] > USUAL && refusals.iter().any(|it| build.log.contains(it));
        for sm in sms[1..].iter().copied().chain(is_too_new.then_some(USUAL)) {
            if build.outcome == Outcome::Failed {
                build = compile(sm)?;
            }
        }
        tidy(&mut build, file);
        Ok(build)
    }

    pub fn plan(self, file: &LaunchFile, cubin: &Path) -> Result<Plan, Failure> {
        let lost = |cause| file.mistake(file.code_line, format!("the build is gone: {cause}"));
        let ptx = std::fs::read_to_string(cubin.with_extension("ptx")).map_err(lost)?;
        let no_kernel = || {
            let message = format!(
                "{} is not a __global__ function of this source",
                file.kernel
            );
            file.mistake(file.kernel_line, message)
        };
        let answers = self.probe.answers(&ptx).ok_or_else(no_kernel)?;
        let entries = entries::entries(&ptx);
        let entry = entries.iter().find(|it| it.symbol == answers.symbol);
        let declared = &entry.ok_or_else(no_kernel)?.parameters;
        let names = Some(self.names).filter(|it| it.len() == declared.len());
        let names = names.unwrap_or_else(|| vec![None; declared.len()]);
        let types = answers.parameters.into_iter().zip(declared);
        // Only its name tells a library's own half from any other two bytes.
        let types = types.map(|(probed, named)| match named {
            Type::Number(_) if matches!(probed, Type::Record(..)) => named.clone(),
            Type::Pointer(to) if matches!(**to, Type::Number(_)) => named.clone(),
            _ => probed,
        });
        let parameters = names.into_iter().zip(types);
        let parameters = parameters
            .map(|(name, of)| Parameter { name, of })
            .collect();
        let typed = self.probe.variables.into_iter().map(|it| it.0);
        let variables = from_ptx::variables(
            file,
            &ptx,
            BTreeMap::from_iter(typed.zip(answers.variables)),
        )?;
        let constants = self.probe.constants.into_iter().map(|it| it.0);
        Ok(Plan {
            file: file.clone(),
            cubin: Some(std::fs::read(cubin).map_err(lost)?),
            symbol: answers.symbol,
            parameters,
            variables,
            constants: constants.zip(answers.constants).collect(),
            references: Vec::new(),
            ptx,
        })
    }
}

/// Whether a macro of `text` could make the name with `##`, from parts that stand in it.
fn may_be_pasted(name: &str, text: &str) -> bool {
    let words = HashSet::<&str>::from_iter(text.split(|c: char| !c.is_alphanumeric()));
    let is_cut = |at| {
        (name.split_at_checked(at)).is_some_and(|it| words.contains(it.0) && words.contains(it.1))
    };
    text.contains("##") && (name.contains('_') || (1..name.len()).any(is_cut))
}

/// Leaves out what the compiler said of the lines that we added, unless the file is to blame.
fn tidy(build: &mut Build, file: &LaunchFile) {
    let mut rows = std::mem::take(&mut build.diagnostics);
    // These come of compiling a header by itself, for one of its kernels.
    let harmless = [
        "#pragma once in main file",
        "was declared but never referenced",
    ];
    let is_harmless = |message: &str| {
        !message.starts_with("variable") && harmless.iter().any(|it| message.contains(it))
    };
    rows.retain(|row| !is_harmless(&row.message));
    let (ours, mut rows): (Vec<_>, Vec<_>) =
        (rows.into_iter()).partition(|row| row.file.as_ref() == Some(&file.path));
    let is_error = |row: &crate::compile::Diagnostic| row.severity == Severity::Error;
    if !rows.iter().any(is_error) {
        // The first is the cause of the rest.
        rows.extend(ours.into_iter().find(is_error).map(|row| {
            let line = row.line.unwrap_or(file.kernel_line);
            let mut owner = None;
            for (name, value) in file.values() {
                value.walk(name, &mut |_, it| {
                    owner = owner.or((it.line == line).then_some(name))
                });
            }
            let message = match owner {
                Some(name) => format!("{name}: {}", row.message),
                None if row.message.contains("warpdeck_") || row.message.contains("\"auto\"") => {
                    format!(
                        "{} is no one kernel: check its template arguments",
                        file.kernel
                    )
                }
                None => format!("kernel {}: {}", file.kernel, row.message),
            };
            file.mistake(owner.map_or(file.kernel_line, |_| line), message)
                .into()
        }));
    }
    for row in &mut rows {
        row.notes.retain(|note| !note.message.contains("warpdeck_"));
    }
    build.diagnostics = rows;
}
