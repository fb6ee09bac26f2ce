//! The Compare pane, and the same as text.

use ratatui::layout::Rect;

use super::sheet::{bar, column};
use super::{Canvas, Header, Sheet};
use crate::app::Workspace;
use crate::app::compare::{Command, Comparer};
use crate::launch::contest::Verdict;
use crate::run::compare::{NAMES, Report};
use crate::run::launches::units;
use crate::theme::Role;

pub fn header(comparer: &Comparer) -> Header {
    let is_old = comparer.is_old && comparer.report.is_some();
    let badge = match comparer.is_running() {
        true => Some(("…".to_owned(), Role::Accent)),
        false => is_old.then(|| ("▲ old".to_owned(), Role::Warning)),
    };
    Header {
        badge,
        detail: Vec::new(),
    }
}

pub fn draw(comparer: &Comparer, workspace: &Workspace, area: Rect, canvas: &mut Canvas) {
    let (mut sheet, key) = (Sheet::inside(area), |it: Command| workspace.keymap.hint(it));
    match (&comparer.report, &comparer.trouble) {
        _ if workspace.waits_for_gpu(&comparer.preparation) => {
            sheet.paragraph(format!("Waiting for a GPU… {} stops it.", key(Command::Stop)), Role::Muted);
        }
        _ if comparer.is_running() => {
            sheet.paragraph(format!("Comparing: {}… {} stops it.", comparer.stage, key(Command::Stop)), Role::Accent);
        }
        (_, Some(trouble)) => sheet.paragraph(format!("✗ {trouble}"), Role::Error),
        (Some(found), None) => report(found, &mut sheet),
        (None, None) => sheet.paragraph(
            format!(
                "Which is faster? {} compares two kernels, or one with its last commit. It needs no GPU.",
                key(Command::Compare)
            ),
            Role::Muted,
        ),
    }
    sheet.draw_scrolled(&comparer.top, area, canvas);
}

pub fn report(report: &Report, sheet: &mut Sheet) {
    sheet.paragraph(verdict(report), Role::Strong);
    let longest = (0..2).filter_map(|it| report.ns(it)).fold(1., f64::max);
    let names = [0, 1].map(|it| name(report, it));
    let width = usize::from(sheet.width);
    let labels = super::sheet::widest(&names).min(width / 2);
    for (side, name) in names.iter().enumerate() {
        let (mark, role) = match report.faster() == Some(side) {
            true => ("★", Role::Success),
            false => (" ", Role::Info),
        };
        let label = format!("{mark} {} {}", NAMES[side], column(name, labels));
        let mut line = vec![(label, Role::Text)];
        let (time, spread) = match (report.spread(side), &report.sides[side].estimate) {
            (Some(it), _) => {
                let [low, median, high] = [it.lower_quartile, it.median, it.upper_quartile]
                    .map(|it| units::time(it as u64));
                (median, format!("  {low} – {high}"))
            }
            (None, estimate) => (
                estimate
                    .as_ref()
                    .map_or("?".into(), |it| format!("~{}", it.time())),
                String::new(),
            ),
        };
        let cells = width.saturating_sub(labels + 15 + if spread.is_empty() { 0 } else { 20 });
        line.extend(bar(
            report.ns(side).unwrap_or(0.) / longest,
            cells.clamp(4, 30),
            role,
        ));
        line.extend([(format!("{time:>9}"), Role::Strong), (spread, Role::Muted)]);
        sheet.lines.push(line);
    }
    results(report, sheet);
    if let Some(why) = report.why() {
        sheet.paragraph(why, Role::Text);
    }
    for warning in report.warnings() {
        sheet.paragraph(format!("▲ {warning}"), Role::Warning);
    }
    for side in 0..2 {
        sheet.paragraph(limits(report, side), Role::Muted);
    }
    sheet.paragraph(method(report), Role::Muted);
}

/// The least that tells it from the other.
fn name(report: &Report, side: usize) -> String {
    let (own, other) = (&report.sides[side], &report.sides[1 - side]);
    let name = match own.contender.file != other.contender.file && own.kernel == other.kernel {
        true => own
            .contender
            .file
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string(),
        false => own.kernel.clone(),
    };
    match (&own.contender.revision, &other.contender.revision) {
        (Some(revision), _) => format!("{name} at {revision}"),
        (None, Some(_)) => format!("{name} now"),
        (None, None) => name,
    }
}

pub fn verdict(report: &Report) -> String {
    let estimated = report.sides[0]
        .estimate
        .as_ref()
        .filter(|_| report.timings.is_none());
    let basis = match (estimated, &report.timings) {
        (Some(estimate), _) => format!("Estimate for {}", estimate.gpu.label()),
        (None, Some(timings)) => format!("Measured on {}", timings.gpu.name),
        (None, None) => return "There is no time for one of them.".into(),
    };
    match report.faster().zip(report.ratio()) {
        Some((side, ratio)) => {
            let decimals = match ratio {
                10.0.. => 0,
                ..1.5 if estimated.is_none() => 2,
                _ => 1,
            };
            format!(
                "{basis}: {} is {ratio:.decimals$}× as fast as {}.",
                NAMES[side],
                NAMES[1 - side]
            )
        }
        None => format!("{basis}: no difference."),
    }
}

fn results(report: &Report, sheet: &mut Sheet) {
    let outputs = report.agreement.outputs.iter();
    let (wrong, others): (Vec<_>, Vec<_>) =
        outputs.partition(|it| it.verdict == Verdict::Different);
    let details: Vec<_> = wrong
        .iter()
        .chain(&others)
        .map(|it| format!("{} {}", it.name, it.detail))
        .collect();
    let (start, role) = match report.agreement.agrees() {
        Some(true) => ("✓ The results agree", Role::Success),
        Some(false) => ("✗ The results differ", Role::Error),
        None if details.is_empty() => {
            return sheet.paragraph(
                "▲ Neither changes any buffer, so there are no results to compare.",
                Role::Warning,
            );
        }
        None => ("▲ The results cannot be compared", Role::Warning),
    };
    sheet.paragraph(format!("{start}: {}.", details.join("; ")), role);
}

fn limits(report: &Report, side: usize) -> String {
    let (own, shares) = (&report.sides[side], report.shares(side));
    let percent = |share: f64| match share * 100. {
        0. => "0%".to_owned(),
        ..1. => "<1%".to_owned(),
        percent => format!("{percent:.0}%"),
    };
    let parts = [
        (own.estimate.as_ref()).map(|it| format!("bound by {}", it.bound.words())),
        shares
            .memory
            .map(|it| format!("{} of peak memory", percent(it))),
        shares
            .arithmetic
            .map(|it| format!("{} of peak arithmetic", percent(it))),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    format!("{} {}: {}.", NAMES[side], own.shape, parts.join(", "))
}

fn method(report: &Report) -> String {
    let Some(timings) = &report.timings else {
        return "These times are estimated from a run on the CPU, and are not measured.".into();
    };
    let mut text = format!(
        "Median and middle half of {} rounds in turn, with warm caches",
        timings.ns[0].len()
    );
    text += if timings.is_restored {
        " and inputs put back."
    } else {
        "."
    };
    text += match report.sides.iter().all(|it| it.estimate.is_some()) {
        true => " The bounds and the cause are estimates.",
        false => "",
    };
    if (0..2).any(|it| report.shares(it).memory > Some(1.)) {
        text += " Data that stays in the L2 cache can pass the memory's peak.";
    }
    text
}
