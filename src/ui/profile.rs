//! The Profile pane, and the same as text.

use ratatui::layout::Rect;

use super::sheet::{Line, bar, column, widest};
use super::{Canvas, Header, Sheet};
use crate::app::Workspace;
use crate::app::profile::{Command, Profiler};
use crate::run::launches::units;
use crate::run::ncu::{NoCounters, Profile};
use crate::run::profile::{Compared, Counts, LaunchCounts, Timings};
use crate::theme::Role;

/// A smaller change in time is within what two runs of the same kernel differ by.
const NOISE_PERCENT: f64 = 2.0;

type Figure = fn(&Profile) -> Option<f64>;

pub fn header(profiler: &Profiler, workspace: &Workspace) -> Header {
    let activity = profiler.activity(workspace);
    Header {
        badge: activity.map(|_| ("…".to_owned(), Role::Accent)),
        detail: activity
            .map(|it| (it.to_owned(), Role::Accent))
            .into_iter()
            .collect(),
    }
}

pub fn draw(profiler: &Profiler, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let mut sheet = Sheet::inside(area);
    let shown = &profiler.shown;
    for trouble in &shown.troubles {
        sheet.paragraph(format!("▲ {trouble}."), Role::Warning);
    }
    profiles(&shown.profiles, &mut sheet);
    if let Some(why) = &shown.no_counters {
        stand_in(why, shown.timings.as_ref(), &mut sheet);
    }
    if let Some(emulated) = &shown.counts {
        counts(emulated, profiler.choice.kernel.as_deref(), &mut sheet);
    }
    let key = |command| workspace.keymap.hint(command);
    match profiler.activity(workspace) {
        Some(activity) => sheet.paragraph(
            format!("{activity} {} stops it.", key(Command::Stop)),
            Role::Muted,
        ),
        None if sheet.lines.is_empty() => {
            let (profile, choose) = (key(Command::Profile), key(Command::Choose));
            let hint = format!(
                "{profile} measures the first launch of each kernel, and says what limits it. Here, {choose} chooses a kernel and a launch."
            );
            sheet.paragraph(hint, Role::Muted);
        }
        None => {}
    }
    sheet.draw_scrolled(&profiler.top, area, canvas);
}

pub fn profiles(compared: &[Compared], sheet: &mut Sheet) {
    for kernel in compared {
        sheet.gap();
        figures(kernel, sheet);
    }
    for Compared { now, .. } in compared.iter().filter(|it| !it.now.advice.is_empty()) {
        sheet.gap();
        sheet.paragraph(
            format!("Nsight Compute's advice on {}:", now.label),
            Role::Text,
        );
        for advice in &now.advice {
            sheet.paragraph(format!("› {advice}"), Role::Muted);
        }
    }
}

fn figures(compared: &Compared, sheet: &mut Sheet) {
    let now = &compared.now;
    let time = now
        .duration_ns
        .map_or("n/a".to_owned(), |ns| units::time(ns as u64));
    let mut title = vec![
        (now.label.clone(), Role::Strong),
        (format!(" {}  ", now.shape), Role::Text),
        (time, Role::Strong),
    ];
    title.extend(time_change(compared));
    sheet.lines.push(title);
    let dram = now
        .dram_gb_per_s
        .map(|rate| format!(", DRAM {}", units::rate(rate)));
    let most = (now.theoretical_occupancy_percent).map(|most| match &now.occupancy_limited_by {
        Some(cause) if most < 100.0 => format!("of {most:.0}% possible, for {cause}"),
        _ => format!("of {most:.0}% possible"),
    });
    let meters: [(_, Figure, _); 3] = [
        (
            "memory",
            |it| it.memory_percent,
            format!("of peak{}", dram.unwrap_or_default()),
        ),
        ("compute", |it| it.compute_percent, "of peak".to_owned()),
        (
            "occupancy",
            |it| it.occupancy_percent,
            most.unwrap_or_default(),
        ),
    ];
    for (name, figure, words) in meters {
        let before = compared.before.as_ref().and_then(figure);
        sheet
            .lines
            .push(meter(name, figure(now), before, words, sheet.width));
    }
    if let Some(limit) = now.limit() {
        sheet.paragraph(format!("Limited by {}.", limit.explanation()), Role::Accent);
    }
}

fn time_change(Compared { now, before }: &Compared) -> Option<(String, Role)> {
    let (now, before) = (
        now.duration_ns?,
        before.as_ref()?.duration_ns.filter(|it| *it > 0.0)?,
    );
    let (percent, was) = (100.0 * (now - before) / before, units::time(before as u64));
    Some(match percent {
        _ if percent.abs() < NOISE_PERCENT => (format!("  ≈ as last time ({was})"), Role::Muted),
        ..0.0 => (
            format!("  ↓ {:.0}% less than last time ({was})", -percent),
            Role::Success,
        ),
        _ => (
            format!("  ↑ {percent:.0}% more than last time ({was})"),
            Role::Warning,
        ),
    })
}

fn meter(name: &str, percent: Option<f64>, before: Option<f64>, words: String, width: u16) -> Line {
    let mut line = vec![(column(name, 9), Role::Text)];
    let Some(percent) = percent else {
        return [line, vec![("n/a".to_owned(), Role::Muted)]].concat();
    };
    line.extend(bar(
        percent / 100.0,
        usize::from(width).saturating_sub(62).clamp(5, 30),
        Role::Info,
    ));
    line.push((format!(" {percent:4.1}% "), Role::Strong));
    line.extend(before.map(|before| (format!("({:+.1}) ", percent - before), Role::Text)));
    line.push((words, Role::Muted));
    line
}

/// Why there are no counters, and the times that need none.
pub fn stand_in(why: &NoCounters, timings: Option<&Timings>, sheet: &mut Sheet) {
    sheet.paragraph(format!("▲ {why}."), Role::Warning);
    match timings {
        Some(Ok(recording)) if recording.totals.is_empty() => sheet.paragraph(
            "▲ There are no times either: nothing ran on the GPU.",
            Role::Warning,
        ),
        Some(Ok(recording)) => {
            sheet.paragraph("Times on the GPU, which need no counters:", Role::Muted);
            super::launches::totals(recording, sheet);
        }
        Some(Err(why)) => sheet.paragraph(
            format!("▲ There are no times either: {why}."),
            Role::Warning,
        ),
        None => {}
    }
}

/// A row for each run of launches that are alike.
pub fn counts(counts: &Counts, kernel: Option<&str>, sheet: &mut Sheet) {
    sheet.paragraph(
        "Counted by the emulator, which has no GPU times:",
        Role::Muted,
    );
    let alike = counts.launches.chunk_by(|a, b| a == b);
    let alike = alike.filter(|alike| kernel.is_none_or(|kernel| alike[0].kernel == kernel));
    let rows: Vec<_> = alike
        .map(|alike| count_cells(&alike[0], alike.len()))
        .collect();
    if rows.is_empty() {
        sheet.paragraph(
            format!("It did not launch {}.", kernel.unwrap_or("any kernel")),
            Role::Text,
        );
    } else {
        let launches = widest(rows.iter().map(|row| &row[0]));
        let launches = launches.min(usize::from(sheet.width).saturating_sub(42).max(10));
        let line = |[launch, figures @ ..]: [String; 5], role| {
            let figures = figures.map(|figure| format!("{figure:>10}")).concat();
            vec![(column(&launch, launches) + &figures, role)]
        };
        let headings = [
            ["", "global", "global", "shared", "shared"],
            ["launch", "loads", "stores", "loads", "stores"],
        ];
        sheet
            .lines
            .extend(headings.map(|it| line(it.map(str::to_owned), Role::Muted)));
        sheet
            .lines
            .extend(rows.into_iter().map(|row| line(row, Role::Text)));
        let key = "Global: 32-byte sectors a request; 4 is best for floats. Shared: passes a request; 1 is best.";
        sheet.paragraph(key, Role::Muted);
    }
    if counts.stopped {
        sheet.paragraph(
            format!("▲ It was stopped after {} launches.", counts.launches.len()),
            Role::Warning,
        );
    } else if counts.launch_count > counts.launches.len() as u64 {
        let (all, counted) = (counts.launch_count, counts.launches.len());
        sheet.paragraph(
            format!("All {all} launches ran, and {counted} were counted."),
            Role::Muted,
        );
    }
}

fn count_cells(launch: &LaunchCounts, times: usize) -> [String; 5] {
    let each = |cost: u64, requests: u64| match requests {
        0 => "–".to_owned(),
        _ => format!("{:.1}", cost as f64 / requests as f64),
    };
    let times = match times {
        1 => String::new(),
        _ => format!(" ×{times}"),
    };
    let counters = &launch.counters;
    [
        format!("{} {}{times}", launch.kernel, launch.shape),
        each(counters.global_load_sectors, counters.global_load_requests),
        each(
            counters.global_store_sectors,
            counters.global_store_requests,
        ),
        each(
            counters.shared_load_wavefronts,
            counters.shared_load_requests,
        ),
        each(
            counters.shared_store_wavefronts,
            counters.shared_store_requests,
        ),
    ]
}
