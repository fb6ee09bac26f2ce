//! `warpdeck asm`: a file's PTX or SASS, under the source lines that it came from.

use std::io::{self, Write};
use std::process::ExitCode;

use super::program::{Program, print_diagnostics};
use crate::compile::assembly::{self, Language, Row, USUAL_SM};
use crate::compile::{Arch, KernelUsage, Target};
use crate::emulator::findings::demangle;
use crate::text::storage;
use crate::words::without_controls;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: Program,
    /// Show the machine code instead of PTX
    #[arg(long)]
    sass: bool,
    /// Such as sm_90. The default is this machine's GPU, or sm_80 with none
    #[arg(long)]
    arch: Option<Arch>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let arch = args
        .arch
        .unwrap_or_else(|| Arch::for_gpus(args.program.gpus().ok().as_ref()));
    let source = args.program.only_file()?;
    let sm = arch.sm().unwrap_or(USUAL_SM);
    let build = args.program.build(Target::Assembly(sm))?;
    print_diagnostics(&mut io::stderr(), &build.diagnostics)?;
    let Some(cubin) = &build.artifact else {
        return Ok(ExitCode::FAILURE);
    };
    let language = if args.sass {
        Language::Sass
    } else {
        Language::Ptx
    };
    let rows = args
        .program
        .with_tools(|builder, cancel| assembly::read(language, cubin, &source, builder, cancel))?;

    let (kernels, text) = (
        KernelUsage::read(&build.log),
        storage::load(&source, None)?.text,
    );
    let (lines, mut last_line) = (text.lines().collect::<Vec<_>>(), None);
    let mut out = io::BufWriter::new(io::stdout().lock());
    writeln!(out, "// {language} for sm_{sm}")?;
    if rows.is_empty() {
        writeln!(out, "// {}", assembly::NO_CODE)?;
    }
    for row in rows {
        let shown = match &row {
            Row::Function(symbol) => {
                last_line = None;
                let usage =
                    assembly::usage_text(symbol, &kernels).map(|usage| format!(": {usage}"));
                format!("\n// {}{}", demangle(symbol), usage.unwrap_or_default())
            }
            Row::Label(label) => label.clone(),
            Row::Instruction(code, Some(line)) if last_line.replace(*line) != Some(*line) => {
                format!(
                    "// {}: {}\n    {code}",
                    line + 1,
                    lines.get(*line).unwrap_or(&"").trim()
                )
            }
            Row::Instruction(code, _) => format!("    {code}"),
        };
        writeln!(out, "{}", without_controls(&shown))?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
