//! The list of launches, a summary of the selected one, and two launches' counters side by side.

use ratatui::layout::Rect;

use super::map::Focus;
use super::sheet::{Picture, Sheet, draw_notes, note, put};
use super::words::{self, each};
use crate::app::Workspace;
use crate::app::layout::split_rows;
use crate::app::trace::{Command, Event, Phase, Scene, Subject, Target, Trace};
use crate::emulator::FindingKind;
use crate::emulator::findings::SourceLine;
use crate::emulator::trace::{self, Counters, Launch};
use crate::host::Exit;
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::notes::{Note, Piece};
use crate::ui::text::{self, counted, grouped};

/// Gives the rows left.
pub(super) fn draw_list(
    trace: &Trace,
    scene: &Scene,
    workspace: &Workspace,
    area: Rect,
    canvas: &mut Canvas,
) -> Rect {
    let number = scene.subject.launch().number;
    let selected = trace
        .launches
        .partition_point(|it| it.launch.number < number);
    let rows = trace
        .launches
        .len()
        .min(usize::from(area.height / 3).max(2)) as u16;
    let (list, rest) = split_rows(area, rows);
    let shown = trace
        .launches
        .iter()
        .skip(text::first_visible(selected, rows));
    let digits = trace
        .launches
        .last()
        .map_or(1, |it| (it.launch.number + 1).to_string().len());
    for (launch, row) in shown.map(|it| &it.launch).zip(list.rows()) {
        let (mark, role) = if launch.number == number {
            ("▸", Role::Accent)
        } else {
            (" ", Role::Text)
        };
        let is_slow = launch.lines.iter().any(|it| !it.notes().is_empty());
        let sign = match launch.findings.is_empty() {
            false => ("✗ ", Role::Error),
            true if is_slow => ("▲ ", Role::Warning),
            true => ("  ", Role::Text),
        };
        let pieces = [
            (format!("{mark}{:>digits$} ", launch.number + 1), role),
            (sign.0.to_owned(), sign.1),
            (words::launch(launch), role),
            (
                format!("({})", arguments(launch).collect::<Vec<_>>().join(", ")),
                Role::Muted,
            ),
        ];
        put(&pieces, row, canvas);
        let number = launch.number;
        canvas.on_click(row, move || Event::Picked(number, Target::Launch));
    }
    let remark = progress(trace, usize::from(rows) < trace.launches.len(), workspace);
    let input = trace.run.input_remark(workspace).map(|it| match it.role {
        Role::Warning => note(95, format!("▲ {}", it.text), it.role),
        role => note(60, it.text, role),
    });
    let remarks = [
        input,
        failed_launch(trace),
        first_nan(trace, workspace),
        printing(trace, workspace),
        remark,
    ];
    let used = draw_notes(&Vec::from_iter(remarks.into_iter().flatten()), rest, canvas);
    split_rows(rest, used + u16::from(area.height > 14)).1
}

fn arguments(launch: &Launch) -> impl Iterator<Item = String> {
    launch.arguments.iter().map(|it| match it.pointee {
        Some(_) => it.name.clone(),
        None => format!("{} = {}", it.name, it.value),
    })
}

fn first_nan(trace: &Trace, workspace: &Workspace) -> Option<Note> {
    let mut launches = trace.launches.iter();
    let (recorded, (buffer, element)) = launches.find_map(|it| Some((it, it.new_nan()?)))?;
    let (number, key) = (
        recorded.launch.number + 1,
        workspace.keymap.hint(Command::Debug),
    );
    let element = buffer.label(element.cast_signed());
    Some(note(
        80,
        format!("▲ Launch {number} leaves a NaN in {element}. {key} on that launch shows it."),
        Role::Warning,
    ))
}

fn printing(trace: &Trace, workspace: &Workspace) -> Option<Note> {
    let calls: u64 = trace
        .launches
        .iter()
        .map(|it| it.launch.printed.total)
        .sum();
    let (times, key) = (
        counted(calls.into(), "time"),
        workspace.keymap.hint(Command::Printed),
    );
    (calls > 0).then(|| {
        note(
            70,
            format!("› Kernels called printf {times}. {key} shows what they printed."),
            Role::Info,
        )
    })
}

/// The first launch that is missing from the list because it was refused.
fn failed_launch(trace: &Trace) -> Option<Note> {
    let Phase::Over(outcome) = &trace.run.phase else {
        return None;
    };
    let mut findings = outcome.report.findings.iter();
    let failed = findings.find(|it| it.kind == FindingKind::LaunchFailed)?;
    Some(note(
        92,
        format!("✗ {}", failed.text_with_line()),
        Role::Error,
    ))
}

/// How far the program got, unless it simply ran to its end.
fn progress(trace: &Trace, is_scrolled: bool, workspace: &Workspace) -> Option<Note> {
    let (listed, key) = (trace.launches.len() as u64, |command: Command| {
        workspace.keymap.hint(command)
    });
    let (text, role) = match &trace.run.phase {
        Phase::Running => (
            format!("Running: {listed} so far. {} stops it.", key(Command::Stop)),
            Role::Accent,
        ),
        Phase::Failed(why) => (format!("✗ This trace is an old one: {why}."), Role::Error),
        Phase::Over(it) if it.was_stopped => (
            format!(
                "■ Stopped after launch {}. {} changes that.",
                it.launches,
                key(Command::StopAfter)
            ),
            Role::Warning,
        ),
        Phase::Over(it) if it.launches > listed => {
            let (all, key) = (grouped(it.launches.into()), key(Command::StopAfter));
            (
                format!("▲ Only {listed} of {all} launches are listed. {key} goes to a later one."),
                Role::Warning,
            )
        }
        Phase::Over(it) if it.exit != Exit::SUCCESS => {
            let last = it.printed.lines().next_back().unwrap_or_default();
            (
                format!("✗ The program ended with {}. {last}", it.exit),
                Role::Error,
            )
        }
        Phase::Over(_) if !trace.is_current(workspace) => (
            format!(
                "▲ The code has changed. {} traces it again.",
                key(Command::Trace)
            ),
            Role::Warning,
        ),
        _ if !trace.live.not_run(trace.launches.len()).is_empty() => (
            format!(
                "Launch {listed} was replayed with the edit. {} runs those after it.",
                key(Command::Trace)
            ),
            Role::Muted,
        ),
        _ if is_scrolled => (format!("{listed} launches in all"), Role::Muted),
        _ => return None,
    };
    Some(note(90, text, role))
}

impl<'a> Picture<'a> {
    pub fn summary(self) -> Sheet<'a> {
        let (launch, shape) = (self.launch, self.launch.shape);
        let size = format!(
            "{} of {}",
            counted(shape.grid.count().into(), "block"),
            counted(shape.block.count().into(), "thread")
        );
        let is_elsewhere = |at: &SourceLine| launch.defined_at.iter().any(|it| it.file != at.file);
        let site = match &launch.launched_at {
            Some(at) if is_elsewhere(at) => {
                let file = at.file.file_name().unwrap_or_default();
                format!("  from line {} of {}", at.line, file.display())
            }
            Some(at) => format!("  from line {}", at.line),
            None => String::new(),
        };
        let values = launch
            .arguments
            .iter()
            .map(|it| (format!("{} = {}  ", it.name, it.value), Role::Text));
        let mut notes = vec![Note::new(80, values)];
        notes.extend(
            launch
                .findings
                .iter()
                .take(2)
                .map(|it| note(92, format!("✗ {}", it.message), Role::Error)),
        );
        for (index, line) in launch.lines.iter().enumerate() {
            let remark = |it: trace::Note| {
                note(
                    85,
                    format!("▲ Line {}: {}", self.line_number(index), it.text),
                    Role::Warning,
                )
            };
            notes.extend(line.notes().into_iter().map(remark));
        }
        let Counters {
            global_load_requests: loads,
            global_store_requests: stores,
            ..
        } = launch.counters;
        let sectors = launch.counters.global_load_sectors + launch.counters.global_store_sectors;
        let traffic = format!(
            "{}, {} sectors each",
            counted((loads + stores).into(), "global request"),
            each(sectors, loads + stores)
        );
        notes.push(note(50, traffic, Role::Muted));
        notes.extend((launch.estimate.iter()).map(|it| note(82, it.sentence(), Role::Text)));
        let picture = move |area, canvas: &mut Canvas| {
            let focus = Focus {
                only: None,
                own: &[],
                selected: None,
            };
            self.draw_maps(&self.every_buffer(), focus, area, canvas)
        };
        Sheet {
            title: vec![(size, Role::Strong), (site, Role::Muted)],
            picture: Box::new(picture),
            notes,
            extras: Vec::new(),
        }
    }
}

pub(super) fn counters(launch: &Launch) -> [(&'static str, u64); 8] {
    let it = launch.counters;
    [
        ("global reads", it.global_load_requests),
        ("  their sectors", it.global_load_sectors),
        ("global writes", it.global_store_requests),
        ("  their sectors", it.global_store_sectors),
        ("shared reads", it.shared_load_requests),
        ("  their passes", it.shared_load_wavefronts),
        ("shared writes", it.shared_store_requests),
        ("  their passes", it.shared_store_wavefronts),
    ]
}

pub(super) fn draw_comparison(subjects: [&Subject; 2], area: Rect, canvas: &mut Canvas) {
    let both = subjects.map(Subject::launch);
    let width = usize::from(area.width.saturating_sub(16) / 3).clamp(9, 22);
    let column = |text: String, role| (format!("{text:>width$}"), role);
    let name = |launch: &Launch| match text::width(&launch.kernel) + 1 < width {
        _ if subjects[0].is_before && std::ptr::eq(launch, both[0]) => {
            column("before".into(), Role::Strong)
        }
        _ if subjects[0].is_before => column("after".into(), Role::Strong),
        true => column(launch.kernel.clone(), Role::Strong),
        false => column(format!("#{}", launch.number + 1), Role::Strong),
    };
    let mut rest = put(
        &[(" ".repeat(16), Role::Text), name(both[0]), name(both[1])],
        area,
        canvas,
    );
    for ((label, left), (_, right)) in counters(both[0]).into_iter().zip(counters(both[1])) {
        let change: Piece = match (left, right) {
            _ if left == right || left.min(right) == 0 => (String::new(), Role::Text),
            _ if right < left => (format!("  {}× fewer", each(left, right)), Role::Success),
            _ => (format!("  {}× more", each(right, left)), Role::Warning),
        };
        let [left, right] = [left, right].map(|it| column(grouped(it.into()), Role::Text));
        rest = put(
            &[(format!("{label:16}"), Role::Muted), left, right, change],
            rest,
            canvas,
        );
    }
    if let [Some(left), Some(right)] = both.map(|it| it.estimate.as_ref()) {
        let times = each(left.ns.max(right.ns) as u64, left.ns.min(right.ns) as u64);
        let change: Piece = match right.ns / left.ns {
            ..0.9 => (format!("  {times}× faster"), Role::Success),
            1.1.. => (format!("  {times}× slower"), Role::Warning),
            _ => (String::new(), Role::Text),
        };
        let label = (format!("{:16}", "estimated time"), Role::Muted);
        let times = [left, right].map(|it| column(it.time(), Role::Text));
        rest = put(&[&[label], &times[..], &[change]].concat(), rest, canvas);
        let [gpu, left, right] = [&left.gpu.label(), left.bound.words(), right.bound.words()];
        let bounds = match left == right {
            true => format!("On {gpu}, both would be bound by {left}."),
            false => {
                format!("On {gpu}, the first would be bound by {left}, and the second by {right}.")
            }
        };
        canvas.paragraph(rest, &bounds, canvas.style(Role::Muted));
    }
}
