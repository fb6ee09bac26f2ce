//! The Grid level of a launch in two or three dimensions.

use ratatui::layout::Rect;

use super::View;
use super::notes::{Content, Note, note};
use crate::app;
use crate::app::grid::{Event, Level, Scene, Target};
use crate::geometry::ThreadId;
use crate::geometry::launch::Mode;
use crate::geometry::ownership::{Activity, Window};
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::array_layout::working::Working;
use crate::ui::array_layout::{ESSENTIAL, Knowledge, MARKED, Owner, Pick, Picture};

/// The elements of a thread that has more are not marked.
const MOST_MARKED: u128 = 1 << 14;

impl Knowledge for Scene {
    fn activities(&self, threads: &[ThreadId]) -> Vec<Activity> {
        let Some(ownership) = &self.ownership else {
            return vec![Activity::Busy; threads.len()];
        };
        // With no index known at all, the tests still tell who is idle.
        let is_blank = ownership.is_blank();
        let shown = |it| {
            if is_blank && it == Activity::Unknown {
                Activity::Busy
            } else {
                it
            }
        };
        ownership.along_x(threads).into_iter().map(shown).collect()
    }

    fn owners(&self, elements: &[i128]) -> Vec<Owner> {
        let ends = elements.iter().min().zip(elements.iter().max());
        let Some((ownership, (&least, &most))) = self.ownership.as_ref().zip(ends) else {
            return Vec::new();
        };
        let window = ownership.window(least..most + 1);
        let owner = |&element: &i128| {
            let visits = window.visits(element, 2);
            match &visits.found[..] {
                [first, _, ..] => Owner::Several(first.moment.thread),
                _ if visits.doubtful => Owner::Unknown,
                [only] => Owner::One(only.moment.thread),
                [] => Owner::Nobody,
            }
        };
        elements.iter().map(owner).collect()
    }

    fn first_element(&self, thread: ThreadId) -> Option<i128> {
        Some(self.ownership.as_ref()?.of_thread(thread).first()?.1)
    }

    fn click(&self, pick: Pick) -> Box<dyn Fn() -> app::Event> {
        let target = match pick {
            Pick::Thread(thread) => Target::Thread(thread),
            Pick::Element(element) => Target::Element(element),
        };
        Box::new(move || Event::Clicked(Level::Grid, target).into())
    }
}

impl View<'_> {
    pub(super) fn draw_layout(&self, area: Rect, canvas: &mut Canvas) {
        let (scene, layout) = (self.scene, self.scene.layout());
        let access = scene.subject.access();
        let site = access.map(|it| &it.sites[scene.visit.site]);
        let working = Working {
            context: scene.context(),
            moment: scene.visit.moment,
        };
        let unowned = scene.element.filter(|it| Some(*it) != scene.own_element());
        let notes = |width| {
            let mut notes = vec![self.identity(62)];
            if let (..55, Content::Text(pieces)) = (width, &mut notes[0].content) {
                // The warp and the lane would take a row of their own.
                pieces.pop();
            }
            let variables = &scene.subject.launch.body.variables;
            notes.extend(working.steps(variables, site, layout.as_ref(), width));
            if let Some((access, ownership)) = scene.data() {
                let test = site.filter(|_| scene.own_element().is_none());
                let mut outcome = match test.and_then(|it| working.idleness(it)) {
                    Some(why) => Note::new(0, why),
                    None => self.outcome(access, ownership),
                };
                outcome.rank = ESSENTIAL + 8;
                notes.push(outcome);
                notes.extend(unowned.map(|it| {
                    let text = format!("{MARKED} {}[{it}] has no known thread", access.array);
                    note(ESSENTIAL + 9, text, Role::Warning)
                }));
            }
            notes.extend(self.owners());
            notes
        };
        let own = scene
            .ownership
            .as_ref()
            .map(|it| it.of_thread(scene.thread()));
        let own = own.filter(|it| it.count() <= MOST_MARKED);
        let picture = Picture {
            knowledge: scene,
            shape: scene.shape,
            array: access.map_or("", |it| &it.array),
            mode: access.map_or(Mode::Write, |it| it.mode),
            length: scene.ownership.as_ref().map_or(0, |it| it.extent()),
            layout: layout.as_ref(),
            thread: scene.thread(),
            element: scene.own_element(),
            others: Vec::from_iter(own.iter().flat_map(Window::elements)),
            unowned,
            is_close: self.large_cells,
        };
        picture.draw(&notes, self.facts_in_brief(), area, canvas);
    }
}
