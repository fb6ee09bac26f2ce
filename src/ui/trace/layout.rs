//! The Layout view: the grid on the matrix that it works on, and the selected thread's arithmetic.

use ratatui::layout::Rect;

use super::sheet::{Picture, note};
use super::words;
use crate::app;
use crate::app::trace::{Event, Evidence, LoggedAccess, Target, Usage, Zoom};
use crate::emulator::trace::{Buffer, Ending, Launch, Operation};
use crate::geometry::ThreadId;
use crate::geometry::expr::{Expr, Moment};
use crate::geometry::launch::Mode;
use crate::geometry::layout::ArrayLayout;
use crate::geometry::ownership::Activity;
use crate::theme::Role;
use crate::ui::Canvas;
use crate::ui::array_layout::working::Working;
use crate::ui::array_layout::{self, ESSENTIAL, Knowledge, MARKED, Owner, Pick};
use crate::ui::notes::{Note, draw_notes};
use crate::ui::text::counted;

/// What the run did to one buffer. Its elements count from where the kernel's pointer points.
struct Used<'a> {
    launch: &'a Launch,
    index: usize,
    buffer: &'a Buffer,
    usage: &'a Usage,
}

impl Used<'_> {
    fn verb(&self) -> &'static str {
        words::verb(match self.usage.mode {
            Mode::Read => Operation::Load,
            Mode::Write => Operation::Store,
            Mode::Atomic => Operation::Atomic,
        })
    }
}

impl Knowledge for Used<'_> {
    fn activities(&self, threads: &[ThreadId]) -> Vec<Activity> {
        // Where the run kept too little, the source speaks, if it needs no guess at the data.
        let ownership = self.usage.formula.as_ref().map(|it| &it.ownership);
        let written = ownership
            .filter(|it| !it.is_assumed())
            .map(|it| it.along_x(threads));
        let activity = |(number, id): (usize, &ThreadId)| match (
            self.usage.activity(self.launch, *id),
            &written,
        ) {
            (Activity::Unknown, Some(written)) if self.launch.ending == Ending::Finished => {
                written[number]
            }
            (activity, _) => activity,
        };
        threads.iter().enumerate().map(activity).collect()
    }

    fn owners(&self, elements: &[i128]) -> Vec<Owner> {
        let touches = self.usage.touches(self.buffer);
        let owner = |element: u64| match touches.at(element) {
            Some(touch) if touch.several => Owner::Several(self.launch.thread(touch.thread)),
            Some(touch) => Owner::One(self.launch.thread(touch.thread)),
            None if element >= touches.known => Owner::Unknown,
            None => Owner::Nobody,
        };
        let elements = elements.iter().map(|it| *it as u64 + self.buffer.origin);
        elements.map(owner).collect()
    }

    /// The source's, where the run agrees.
    fn first_element(&self, thread: ThreadId) -> Option<i128> {
        let ownership = &self.usage.formula.as_ref()?.ownership;
        let element = ownership.of_thread(thread).first()?.1;
        let is_own = matches!(self.owners(&[element.max(0)])[0], Owner::One(it) if it == thread);
        is_own.then_some(element)
    }

    fn click(&self, pick: Pick) -> Box<dyn Fn() -> app::Event> {
        let target = match pick {
            Pick::Thread(thread) => Target::Thread(thread),
            Pick::Element(at) => Target::Element(self.index, at as u64 + self.buffer.origin),
        };
        let launch = self.launch.number;
        Box::new(move || Event::Picked(launch, target).into())
    }
}

impl<'a> Picture<'a> {
    pub fn draw_layout(self, caveats: Vec<Note>, area: Rect, canvas: &mut Canvas) {
        let subject = self.subject;
        let Some(buffer) = subject.selected_buffer() else {
            let nothing = note(90, "This launch touched no buffer.", Role::Text);
            draw_notes(&[vec![nothing], caveats].concat(), area, canvas);
            return;
        };
        let used = Used {
            launch: self.launch,
            index: subject.buffer,
            buffer,
            usage: subject.recorded.usage(subject.buffer),
        };
        let own = subject.own_accesses();
        let selected = i128::from(subject.element) - i128::from(buffer.origin);
        let access = own.iter().find(|it| it.1 == selected).or(own.first());
        let (layout, evidence) = subject.array_layout().unzip();
        let remark = (evidence == Some(Evidence::Guess))
            .then(|| note(ESSENTIAL, "? The length of a row is inferred.", Role::Muted));
        let is_unowned = |it: &i128| *it > 0 && matches!(used.owners(&[*it])[0], Owner::Nobody);
        let unowned = Some(selected).filter(is_unowned);
        let unowned_note = unowned.map(|it| {
            let text = format!("{MARKED} no thread {} {}[{it}]", used.verb(), buffer.name);
            note(ESSENTIAL + 9, text, Role::Warning)
        });
        let card = |width| {
            let name = words::thread(self.launch, subject.id());
            let name = note(62, format!("▣ {name}"), Role::Strong);
            let steps = self.arithmetic(&used, access, own.len(), layout.as_ref(), width);
            [vec![name], steps, Vec::from_iter(unowned_note.clone())].concat()
        };
        let picture = array_layout::Picture {
            knowledge: &used,
            shape: self.launch.shape,
            array: &buffer.name,
            mode: used.usage.mode,
            length: buffer.elements().saturating_sub(buffer.origin).into(),
            layout: layout.as_ref(),
            thread: subject.id(),
            element: access.map(|it| it.1),
            others: own.iter().map(|it| it.1).collect(),
            unowned,
            is_close: self.scene.zoom == Zoom::Close,
        };
        let is_padded = (layout.iter().flat_map(|it| &it.sides)).any(|it| it.padding > 0);
        let flaws = self.flaws(buffer, !is_padded).into_iter();
        // The picture has the marks, and the arithmetic comes before their counts.
        let facts = flaws.chain(caveats).map(|it| Note {
            rank: it.rank.min(ESSENTIAL + 2),
            ..it
        });
        picture.draw(&card, facts.chain(remark).collect(), area, canvas);
    }

    /// The source's steps are shown only as far as they lead to what the thread really did.
    fn arithmetic(
        self,
        used: &Used,
        access: Option<&(LoggedAccess, i128)>,
        count: usize,
        layout: Option<&ArrayLayout>,
        width: u16,
    ) -> Vec<Note> {
        let (subject, usage) = (self.subject, used.usage);
        let Some(analysis) = subject.analysis() else {
            return Vec::new();
        };
        let (context, formula) = (usage.context(self.launch.shape), usage.formula.as_ref());
        let sites = formula.map_or(&[][..], |it| &it.access.sites);
        let visit =
            (formula.zip(access)).and_then(|(it, own)| it.visit(context, subject.id(), own.1));
        let moment = visit.map_or(Moment::of(subject.id()), |it| it.moment);
        let working = Working { context, moment };
        let site = match access {
            Some(_) => visit.map(|it| &sites[it.site]),
            None => sites.first(),
        };
        let site = site.filter(|it| it.index != Expr::Opaque);
        let body = subject.recorded.body.as_ref();
        let variables = body.filter(|_| !usage.is_contradicted);
        let variables = variables.map_or(&[][..], |it| &it.variables);
        let mut notes = working.steps(variables, site, layout, width);
        if access.is_some() && site.is_none() {
            let remark = "? The source's formula for this index cannot be followed.";
            notes.push(note(58, remark, Role::Muted));
        }
        let outcome = match (access, site.and_then(|it| working.idleness(it))) {
            (Some((own, _)), _) => {
                let (mark, role) = match own.access.refused {
                    true => ("✗", Role::Error),
                    false => ("→", Role::Text),
                };
                let verb = words::verb(own.access.operation);
                let value = words::value(self.launch, own.access, subject.lane());
                let more = format!(", 1 of {}", counted(count as u128, "time"));
                let more = (count > 1).then_some((more, Role::Muted));
                let all = [(format!("{mark} {verb} {value}"), role)].into_iter();
                all.chain(more).collect()
            }
            (None, _) if analysis.trace.cut_short => Vec::new(),
            (None, Some(why)) => why,
            (None, None) => {
                let text = format!("░ idle: it {} nothing in {}", used.verb(), used.buffer.name);
                vec![(text, Role::Warning)]
            }
        };
        notes.push(Note::new(ESSENTIAL + 8, outcome));
        notes
    }
}
