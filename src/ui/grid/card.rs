//! The selected thread's card: who it is, and its arithmetic.

use super::notes::Note;
use super::{View, counted};
use crate::app::grid::Level;
use crate::geometry::ThreadId;
use crate::geometry::expr::{Expr, Variable};
use crate::geometry::launch::{Access, Mode, Site};
use crate::geometry::ownership::Ownership;
use crate::theme::Role;
use crate::ui::array_layout::working::Working;

const MOST_OWNERS: usize = 3;

pub(super) fn verb(access: &Access) -> (&'static str, &'static str) {
    match access.mode {
        Mode::Write => ("writes", "written"),
        Mode::Atomic => ("updates", "updated"),
        Mode::Read => ("reads", "read"),
    }
}

impl View<'_> {
    pub(super) fn card(&self) -> Vec<Note> {
        let scene = self.scene;
        let site = scene
            .subject
            .access()
            .map(|access| &access.sites[scene.visit.site]);
        let mut notes = Vec::from_iter(self.owners());
        if scene.element.is_some() && scene.element != scene.own_element() {
            return notes;
        }
        notes.push(self.identity(90));
        let variables = &scene.subject.launch.body.variables;
        let is_used = |variable: &Variable| site.is_none_or(|site| site.uses(variable));
        let last = variables.iter().rposition(|variable| is_used(variable));
        for (place, variable) in variables.iter().enumerate() {
            let expr = Expr::Variable(variable.clone());
            let rank = match is_used(variable) {
                true if Some(place) == last => 80,
                true => 50,
                // A counter of some other loop has no round to be shown in.
                false if self.level == Level::Thread && !expr.is_in_loop() => 15,
                false => continue,
            };
            notes.extend(self.working(&variable.name, &variable.definition, &expr, rank));
        }
        if let Some(((access, ownership), site)) = scene.data().zip(site) {
            notes.extend(self.conditions(site));
            if !matches!(
                site.index,
                Expr::Variable(_) | Expr::Literal(_) | Expr::Opaque
            ) {
                notes.extend(self.working("index", &site.index, &site.index, 81));
            }
            notes.push(self.outcome(access, ownership));
        }
        notes
    }

    fn place_of(&self, id: ThreadId) -> [String; 2] {
        let shape = self.scene.shape;
        [
            id.block.label(shape.grid.rank()),
            id.thread.label(shape.block.rank()),
        ]
    }

    pub(super) fn identity(&self, rank: u8) -> Note {
        let (shape, id) = (self.scene.shape, self.scene.thread());
        let [block, thread] = self.place_of(id);
        let pieces = [
            (format!("blockIdx {block}  "), Role::Strong),
            (format!("threadIdx {thread}  "), Role::Strong),
            (
                format!(
                    "warp {}  lane {}",
                    shape.warp(id.thread),
                    shape.lane(id.thread)
                ),
                Role::Text,
            ),
        ];
        Note::new(rank, pieces)
    }

    /// The formula, then the same with numbers. `result` is the formula after any conversion.
    fn working(&self, name: &str, formula: &Expr, result: &Expr, rank: u8) -> [Note; 2] {
        let (context, moment) = (self.scene.context(), self.scene.visit.moment);
        let mut pieces = vec![(format!("{name} = "), Role::Accent)];
        pieces.extend(Working { context, moment }.numbers(formula, result));
        let formula = Note::new(rank / 2, [(format!("{name} = {formula}"), Role::Muted)]);
        [formula, Note::new(rank, pieces)]
    }

    /// Up to the first that stops the thread.
    fn conditions(&self, site: &Site) -> Vec<Note> {
        let (context, moment) = (self.scene.context(), self.scene.visit.moment);
        let mut notes = Vec::new();
        for condition in site.conditions.iter().filter(|it| **it != Expr::Opaque) {
            let truth = context
                .evaluate(condition, moment)
                .value
                .map(|it| it.is_true());
            let (rank, answer, role) = match &truth {
                Ok(true) => (35, " is true".to_owned(), Role::Success),
                Ok(false) => (65, " is false".to_owned(), Role::Warning),
                Err(fault) => (35, format!("  {fault}"), Role::Muted),
            };
            let filled = condition.filled(context, moment);
            notes.push(Note::new(
                rank,
                [
                    (format!("{condition}: "), Role::Muted),
                    (filled, Role::Text),
                    (answer, role),
                ],
            ));
            if truth == Ok(false) {
                break;
            }
        }
        notes
    }

    pub(super) fn outcome(&self, access: &Access, ownership: &Ownership) -> Note {
        let (array, (does, _)) = (&access.array, verb(access));
        let own = ownership.of_thread(self.scene.thread());
        let Some(element) = self.scene.own_element() else {
            return match own.is_doubtful() {
                true => Note::new(
                    30,
                    [(
                        format!("? its element of {array} is not known"),
                        Role::Muted,
                    )],
                ),
                false => Note::new(
                    70,
                    [(format!("· idle: it {does} nothing in {array}"), Role::Muted)],
                ),
            };
        };
        let reach = format!("{does} {array}[{element}]");
        let (rank, first) = match (0..ownership.extent()).contains(&element) {
            true => (45, (format!("→ {reach}"), Role::Text)),
            false => (75, (format!("✗ {reach}: out of range"), Role::Error)),
        };
        let more = (own.count() > 1).then(|| {
            (
                format!(", 1 of its {}", counted(own.count(), "element")),
                Role::Muted,
            )
        });
        Note::new(rank, std::iter::once(first).chain(more))
    }

    /// The selected element's threads, in the data view or where it has several.
    pub(super) fn owners(&self) -> Option<Note> {
        let ((access, ownership), element) = self.scene.data().zip(self.scene.element)?;
        let visits = ownership
            .window(element..element + 1)
            .visits(element, MOST_OWNERS + 1);
        if self.level != Level::Data && (visits.found.len() < 2 || access.mode != Mode::Write) {
            return None;
        }
        let (_, done) = verb(access);
        let mut pieces = vec![(format!("{}[{element}] ", access.array), Role::Accent)];
        pieces.push(match &visits.found[..] {
            [] if visits.doubtful => ("has no known owner".to_owned(), Role::Muted),
            [] if !(0..ownership.extent()).contains(&element) => {
                ("is outside the array".to_owned(), Role::Muted)
            }
            [] => (format!("is {done} by no thread"), Role::Warning),
            _ => (format!("is {done} by "), Role::Text),
        });
        for (place, visit) in visits.found.iter().enumerate() {
            let [block, thread] = self.place_of(visit.moment.thread);
            pieces.push(match place {
                0 => (format!("thread {thread} of block {block}"), Role::Text),
                MOST_OWNERS => (" and more".to_owned(), Role::Text),
                _ => (format!(" and {thread} of {block}"), Role::Text),
            });
        }
        Some(Note::new(
            if self.level == Level::Data { 95 } else { 42 },
            pieces,
        ))
    }
}
