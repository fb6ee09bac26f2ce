//! `warpdeck grid`: the Grid pane's drawing of a launch shape.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail};
use ratatui::layout::{Rect, Size};

use crate::app::grid::{Hardware, Level, Obstacle, Scene, Subject};
use crate::folders::Folders;
use crate::geometry::expr::{Answer, Answers};
use crate::geometry::ownership::Effort;
use crate::geometry::playground::{Indexing, Playground};
use crate::geometry::{Dim3, Limits, Resources, Shape, ThreadId, source};
use crate::host::Environment;
use crate::session::screen::printed;
use crate::session::terminal::Terminal;
use crate::settings::{self, Trust};
use crate::theme::{self, ColourDepth};
use crate::ui::Canvas;
use crate::ui::grid::View;

/// The drawing uses as much of this as it needs.
const ROOM: Size = Size::new(100, 64);

#[derive(clap::Args)]
pub struct Args {
    /// Blocks in the grid
    #[arg(long, value_name = "X[,Y,Z]", required_unless_present = "preset")]
    grid: Option<Dim3>,
    /// Threads in a block
    #[arg(long, value_name = "X[,Y,Z]", required_unless_present = "preset")]
    block: Option<Dim3>,
    /// Elements in the array [default: one for each thread]
    #[arg(long, value_parser = number)]
    n: Option<i128>,
    /// Each thread's index, in C [default: threads in order]
    #[arg(long, value_name = "EXPR", value_parser = Indexing::typed, allow_hyphen_values = true)]
    index: Option<Indexing>,
    /// Take the array as a matrix with rows this long
    #[arg(long)]
    width: Option<u32>,
    /// The value of a name in the index
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = definition)]
    definitions: Vec<(String, Answer)>,
    /// Start from a preset: 1d-1d to 3d-3d (grid, then block), row-major, column-major, grid-stride
    #[arg(long, value_name = "NAME", value_parser = preset)]
    preset: Option<Playground>,
    /// Leave out the kernel's `if (i < n)`
    #[arg(long)]
    no_guard: bool,
    /// grid, block, warp, thread or data
    #[arg(long, default_value = "grid")]
    view: Level,
    /// The block to select [default: that of the last element]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = |text: &str| Dim3::parse(text, 0))]
    block_idx: Option<Dim3>,
    /// The thread to select
    #[arg(long, value_name = "X[,Y,Z]", value_parser = |text: &str| Dim3::parse(text, 0))]
    thread_idx: Option<Dim3>,
    /// The architecture, for its limits and occupancy [default: sm_90]
    #[arg(long, value_name = "sm_NN", value_parser = architecture)]
    arch: Option<Limits>,
    /// Registers a thread, as ptxas reports them [default: 32]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=255))]
    registers: Option<u32>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (subject, out) = (args.subject()?, &mut io::stdout().lock());
    let mut scene = match Scene::new(&subject, Effort::Thorough) {
        Ok(scene) => scene,
        Err(Obstacle::Fault(fault)) => bail!(fault),
        Err(Obstacle::Illegal(violation)) => {
            writeln!(out, "{} cannot be launched: {violation}", subject.shape()?)?;
            return Ok(ExitCode::FAILURE);
        }
    };
    if let Some(unknown) = scene.missing() {
        bail!("{0} has no value: add -D {0}=VALUE", unknown.name);
    }
    if args.block_idx.or(args.thread_idx).is_some() {
        let (block, thread) = (
            args.block_idx.unwrap_or_default(),
            args.thread_idx.unwrap_or_default(),
        );
        scene.select(ThreadId { block, thread });
        if scene.thread() != (ThreadId { block, thread }) {
            bail!("{} has no thread {thread} in block {block}", scene.shape);
        }
    }
    writeln!(
        out,
        "{}\n{}",
        scene.shape,
        drawing(&scene, args.view)?.trim_end()
    )?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn subject(&self) -> anyhow::Result<Subject> {
        let preset = self.preset.clone().unwrap_or_default();
        let shape = Shape {
            grid: self.grid.unwrap_or(preset.shape.grid),
            block: self.block.unwrap_or(preset.shape.block),
        };
        let base = self
            .preset
            .clone()
            .unwrap_or_else(|| Playground::covering(shape));
        let (length, width) = (
            self.n.unwrap_or(base.length.into()),
            self.width.or(base.width),
        );
        let playground = Playground {
            shape,
            indexing: self.index.clone().unwrap_or(base.indexing.clone()),
            guarded: !self.no_guard,
            ..base.with_size(length, width)?
        };
        let built = |registers| Resources {
            registers,
            ..Resources::default()
        };
        Ok(Subject {
            launch: playground.launch().context("the index cannot be read")?,
            shape: None,
            access: 0,
            answers: Answers::from_iter(self.definitions.iter().cloned()),
            hardware: Hardware {
                limits: self.arch,
                builds: self.registers.map(built).into_iter().collect(),
            },
        })
    }
}

fn drawing(scene: &Scene, level: Level) -> anyhow::Result<String> {
    let folders = Folders::of_user();
    let settings = settings::load(&folders, ".".as_ref(), Trust::IfAccepted)
        .settings
        .ui;
    let (mut terminal, mut room) = (Terminal::of(&Environment::current()).with(&settings), ROOM);
    if io::stdout().is_terminal() {
        room.width = crossterm::terminal::size()?.0.clamp(40, ROOM.width);
    } else {
        terminal.colours = ColourDepth::None;
    }
    let theme = theme::load(&settings.theme, terminal.colours, &folders)?;
    let mut canvas = Canvas::new(room, &theme);
    View::new(scene, level).draw(Rect::new(0, 0, room.width, room.height), &mut canvas);
    Ok(printed(&canvas.finish().cells, terminal))
}

fn number(text: &str) -> anyhow::Result<i128> {
    Ok(source::whole_number(text)?)
}

fn definition(text: &str) -> anyhow::Result<(String, Answer)> {
    let (name, value) = text.split_once('=').context("write it as NAME=VALUE")?;
    let value = i32::try_from(number(value)?).context("a name is an int")?;
    Ok((name.trim().to_owned(), Answer::Number(value.into())))
}

fn preset(name: &str) -> anyhow::Result<Playground> {
    let presets = Playground::presets();
    let found = presets
        .iter()
        .find(|preset| preset.name.eq_ignore_ascii_case(name));
    found
        .map(|preset| preset.playground.clone())
        .ok_or_else(|| {
            let names: Vec<_> = presets.iter().map(|preset| &*preset.name).collect();
            anyhow!("the presets are {}", names.join(", "))
        })
}

fn architecture(name: &str) -> anyhow::Result<Limits> {
    (name.parse().ok()).and_then(Limits::of).ok_or_else(|| {
        let names: Vec<_> = Limits::all().map(|it| it.capability.to_string()).collect();
        anyhow!("the known architectures are {}", names.join(", "))
    })
}
