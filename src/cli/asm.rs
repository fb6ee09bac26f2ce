//! `warpdeck asm`: a file's PTX or SASS, under the source lines that it came from.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::program::{Program, print_diagnostics};
use crate::compile::assembly::{self, Language, Module, Row, USUAL_SM};
use crate::compile::{Arch, Isa, Target};
use crate::emulator::findings::demangle;
use crate::launch;
use crate::text::storage;
use crate::words::without_controls;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: Program,
    /// Show the machine code instead of PTX
    #[arg(long)]
    sass: bool,
    /// Such as sm_86 or sm_90a. The default is this machine's GPU, or sm_80 with none
    #[arg(long)]
    arch: Option<Isa>,
    /// Compile this instance of a template kernel too, as in 'scale<float, 16>'
    #[arg(long, value_name = "KERNEL")]
    template: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let isa = args.arch.unwrap_or_else(|| {
        let arch = Arch::for_gpus(args.program.gpus().ok().as_ref());
        arch.sm().unwrap_or(USUAL_SM).into()
    });
    let source = args.program.only_file()?;
    let mut request = args.program.request(Target::Assembly(isa))?;
    // A header's templates are instantiated where it is included.
    args.program.builder()?.go_to_source(&mut request, &[]);
    let build =
        (args.program).with_tools(|builder, cancel| launch::build(builder, &request, cancel))?;
    print_diagnostics(&mut io::stderr(), &build.diagnostics)?;
    if build.artifact.is_none() {
        return Ok(ExitCode::FAILURE);
    }
    let language = if args.sass {
        Language::Sass
    } else {
        Language::Ptx
    };
    let (module, rows) = args.program.with_tools(|builder, cancel| {
        let module = Module::of(&build, &source, args.template.as_deref(), builder, cancel)?;
        let rows = module.rows(language, builder, cancel)?;
        Ok((module, rows))
    })?;

    let text = |file: &PathBuf| {
        storage::load(file, None)
            .map(|it| it.text)
            .unwrap_or_default()
    };
    let texts = Vec::from_iter(module.files.iter().map(text));
    let lines = Vec::from_iter(texts.iter().map(|it| Vec::from_iter(it.lines())));
    let mut last_line = None;
    let mut out = io::BufWriter::new(io::stdout().lock());
    writeln!(out, "// {language} for {isa}")?;
    if rows.is_empty() {
        writeln!(out, "// {}", assembly::NO_CODE)?;
    }
    for row in rows {
        let shown = match &row {
            Row::Function(symbol) => {
                last_line = None;
                let usage =
                    assembly::usage_text(symbol, &module.kernels).map(|usage| format!(": {usage}"));
                format!("\n// {}{}", demangle(symbol), usage.unwrap_or_default())
            }
            Row::Label(label) => label.clone(),
            Row::Instruction(code, Some(at)) if last_line.replace(*at) != Some(*at) => {
                let file = match module.files[at.file].file_name().filter(|_| at.file > 0) {
                    Some(name) => format!("{}:", name.display()),
                    None => String::new(),
                };
                let text = lines[at.file].get(at.line).unwrap_or(&"").trim();
                format!("// {file}{}: {text}\n    {code}", at.line + 1)
            }
            Row::Instruction(code, _) => format!("    {code}"),
        };
        writeln!(out, "{}", without_controls(&shown))?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
