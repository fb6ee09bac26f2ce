//! What holds for the whole launch: how the array is covered, and the occupancy.

use super::card::verb;
use super::data::flaw_role;
use super::notes::{Content, Note, Piece};
use super::{View, counted, grouped};
use crate::app::grid::Command;
use crate::geometry::expr::Fault;
use crate::geometry::launch::{Access, Mode};
use crate::geometry::ownership::{Cover, Ownership, Uncertainty};
use crate::theme::Role;
use crate::ui::array_layout::ESSENTIAL;

impl View<'_> {
    pub(super) fn facts(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        if let Some((access, ownership)) = self.scene.data() {
            if ownership.coverage().is_some() {
                notes.push(Note {
                    rank: 55,
                    content: Content::Strip,
                });
            }
            let padding = self.scene.layout().map_or(0, |it| it.padding());
            notes.push(Note::new(92, verdict(access, ownership, padding)));
            notes.extend(self.caveat(access, ownership));
        }
        let threads = format!("{} in all", counted(self.scene.shape.threads(), "thread"));
        notes.push(Note::new(20, [(threads, Role::Muted)]));
        notes.extend(self.given());
        notes.push(Note::blank());
        notes.extend(self.occupancy());
        notes
    }

    /// Beside a layout, where only what is wrong comes before the thread's arithmetic.
    pub(super) fn facts_in_brief(&self) -> Vec<Note> {
        let is_urgent = |piece: &Piece| matches!(piece.1, Role::Warning | Role::Error | Role::Key);
        let brief = self.facts().into_iter().filter_map(|note| {
            let Content::Text(pieces) = &note.content else {
                return None;
            };
            let most = if pieces.iter().any(is_urgent) {
                ESSENTIAL + 2
            } else {
                60
            };
            let rank = note.rank / 4 * 3;
            let rank = if note.rank > ESSENTIAL { most } else { rank };
            Some(Note { rank, ..note })
        });
        brief.collect()
    }

    fn caveat(&self, access: &Access, ownership: &Ownership) -> Option<Note> {
        let press = self
            .key(Command::GiveValue)
            .map(|key| format!(": press {key}"))
            .unwrap_or_default();
        let (rank, text, role) = match ownership.doubt() {
            Some(Uncertainty::Fault(fault @ Fault::Unknown(_))) => {
                (94, format!("? {fault}{press}"), Role::Key)
            }
            Some(Uncertainty::Fault(Fault::Opaque)) => (
                93,
                format!("? the index in {} is {}", access.array, Fault::Opaque),
                Role::Muted,
            ),
            Some(Uncertainty::Fault(fault)) => {
                (93, format!("✗ some threads meet {fault}"), Role::Error)
            }
            Some(Uncertainty::TooIrregular) => (
                93,
                "? too irregular to follow every thread".to_owned(),
                Role::Muted,
            ),
            None if ownership.is_assumed() => (
                93,
                "? drawn as if tests on data all pass".to_owned(),
                Role::Muted,
            ),
            None if ownership.length().is_none() => (
                52,
                format!("? the length of {} is unknown{press}", access.array),
                Role::Muted,
            ),
            None if ownership.coverage().is_none() => (
                52,
                "? too scattered to count the missed".to_owned(),
                Role::Muted,
            ),
            None => return None,
        };
        Some(Note::new(rank, [(text, role)]))
    }

    fn given(&self) -> Option<Note> {
        let subject = &self.scene.subject;
        let unknowns = subject.launch.unknowns(subject.access()).into_iter();
        let given = unknowns
            .filter_map(|it| Some(format!("{} = {}", it.name, subject.answers.get(&it.name)?)));
        let given: Vec<_> = given.collect();
        (!given.is_empty())
            .then(|| Note::new(56, [(format!("given {}", given.join(", ")), Role::Muted)]))
    }

    fn occupancy(&self) -> [Note; 3] {
        let (scene, occupancy) = (self.scene, self.scene.occupancy());
        let (hardware, kernel) = (&scene.subject.hardware, scene.resources);
        let is_built = !hardware.builds.is_empty();
        let is_exact = hardware.limits.is_some()
            && is_built
            && scene.dynamic_shared.is_some()
            && hardware.builds.iter().all(|it| *it == hardware.builds[0]);
        let figure = format!(
            "occupancy {}{}%, ",
            if is_exact { "" } else { "≈" },
            occupancy.percent()
        );
        let limiter = format!("limited by {}", occupancy.limiter);
        let fill = format!(
            "{} of {} warps on an SM, in {}",
            occupancy.warps,
            occupancy.max_warps,
            counted(occupancy.blocks.into(), "block")
        );
        let assumed = |is_known: bool| if is_known { "" } else { " assumed" };
        let shared =
            u128::from(kernel.static_shared) + u128::from(scene.dynamic_shared.unwrap_or(0));
        let basis = [
            format!(
                "{}{}, ",
                scene.subject.limits().capability,
                assumed(hardware.limits.is_some())
            ),
            format!(
                "{} registers{}, ",
                kernel.registers,
                if is_built { " as built" } else { " assumed" }
            ),
            format!(
                "{} B shared{}",
                grouped(shared),
                assumed(scene.dynamic_shared.is_some())
            ),
        ];
        [
            Note::new(60, [(figure, Role::Text), (limiter, Role::Muted)]),
            Note::new(22, [(fill, Role::Muted)]),
            Note::new(25, basis.map(|text| (text, Role::Muted))),
        ]
    }
}

fn verdict(access: &Access, ownership: &Ownership, padding: u128) -> Vec<Piece> {
    let (array, (_, done), role) = (&access.array, verb(access), flaw_role(access));
    let count = |cover| ownership.coverage().map_or(0, |it| it.count(cover));
    let at_least = if ownership.doubt().is_some() {
        "at least "
    } else {
        ""
    };
    let (mark, missed, twice) = match access.mode {
        Mode::Write => ("▲ ", "missed".to_owned(), "owned twice".to_owned()),
        _ => ("", format!("not {done}"), format!("{done} twice or more")),
    };
    // What only pads the rows to a pitch is meant to be left alone.
    let unreached = Some(count(Cover::Missed)).filter(|it| *it != padding);
    let flaws = [
        (
            ownership.out_of_range(),
            format!("✗ {at_least}"),
            "out of range".to_owned(),
            Role::Error,
        ),
        (unreached.unwrap_or(0), mark.to_owned(), missed, role),
        (count(Cover::Several), mark.to_owned(), twice, role),
    ];
    let flaws = flaws.into_iter().filter(|(count, ..)| *count > 0);
    let mut pieces: Vec<_> = flaws
        .map(|(count, mark, what, role)| (format!("{mark}{} {what}  ", grouped(count)), role))
        .collect();
    if pieces.is_empty() && count(Cover::Once) > 0 {
        let is_certain = ownership.length().is_some() && !ownership.is_assumed();
        let (start, role) = if is_certain {
            ("✓ all ", Role::Success)
        } else {
            ("", Role::Text)
        };
        pieces.push((
            format!("{start}{} {done} once  ", grouped(count(Cover::Once))),
            role,
        ));
    }
    if let Some(idle @ 1..) = ownership.idle_threads() {
        pieces.push((format!("{} idle", counted(idle, "thread")), Role::Muted));
    }
    if !pieces.is_empty() {
        pieces.insert(0, (format!("{array}: "), Role::Strong));
    }
    pieces
}
