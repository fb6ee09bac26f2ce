//! All that a picture is drawn from, and how the selection moves in it.

use std::sync::Arc;

use super::{Memory, Recorded, Subject, View};
pub use crate::app::picture::Move;
use crate::geometry::WARP_SIZE;

/// A long move in the Data view crosses this share of a buffer.
const LEAPS: u64 = 16;

/// What the Data view's colours stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Paint {
    Block,
    Warp,
    Thread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The line at the cursor, where the view has something to show for it.
    Line,
    Kernel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zoom {
    /// Every buffer whole, with several elements to a cell if need be.
    Whole,
    Close,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub view: View,
    pub scope: Scope,
    pub zoom: Zoom,
    pub paint: Paint,
    /// The launch that the keys act on.
    pub subject: Subject,
    /// One that is shown beside it.
    pub compared: Option<Subject>,
}

pub(super) fn stepped(from: u64, by: i64, count: u64) -> u64 {
    from.saturating_add_signed(by).min(count.saturating_sub(1))
}

impl Scene {
    pub fn new(recorded: Arc<Recorded>) -> Self {
        Self {
            view: View::default(),
            scope: Scope::Line,
            zoom: Zoom::Whole,
            paint: match recorded.launch.shape.grid.count() {
                1 => Paint::Warp,
                _ => Paint::Block,
            },
            subject: Subject::new(recorded),
            compared: None,
        }
    }

    /// The line that the view is about, or None for the whole kernel.
    pub fn line_of(&self, subject: &Subject) -> Option<usize> {
        let suits = |line: &usize| self.view.suits(&subject.launch().lines[*line]);
        subject
            .line
            .filter(|line| self.scope == Scope::Line && suits(line))
    }

    pub(super) fn subjects(&self) -> impl Iterator<Item = &Subject> {
        std::iter::once(&self.subject).chain(&self.compared)
    }

    /// Of a launch before an edit and after it, makes the second the subject.
    pub(super) fn select_after(&mut self) {
        if let Some(after) = self.compared.as_mut().filter(|_| self.subject.is_before) {
            std::mem::swap(after, &mut self.subject);
        }
    }

    pub(super) fn subjects_mut(&mut self) -> impl Iterator<Item = &mut Subject> {
        std::iter::once(&mut self.subject).chain(&mut self.compared)
    }

    /// Makes a launch the subject. If it was the compared one, the two change places.
    pub(super) fn show(&mut self, recorded: &Arc<Recorded>) {
        match &mut self.compared {
            _ if Arc::ptr_eq(&self.subject.recorded, recorded) => {}
            Some(compared) if Arc::ptr_eq(&compared.recorded, recorded) => {
                std::mem::swap(compared, &mut self.subject)
            }
            _ => {
                self.select_after();
                self.compared.take_if(|it| it.is_before);
                self.subject = self.subject.in_launch(Arc::clone(recorded));
            }
        }
    }

    pub(super) fn step(&mut self, step: Move) {
        let subject = &mut self.subject;
        let threads = subject.threads().into();
        match (self.view, step) {
            (View::Data, _) => self.step_element(step),
            (View::Time, _) => self.step_time(step),
            (View::Layout, _) => subject.step_in_layout(step),
            (_, Move::Across(by)) => self.step_thread(by),
            (_, Move::Down(by)) => {
                let warps = subject.launch().shape.warps_per_block();
                let warp = stepped(subject.warp().into(), by, warps);
                let thread = warp * u64::from(WARP_SIZE) + subject.lane() as u64;
                subject.thread = stepped(thread, 0, threads) as u32;
            }
            (_, Move::LeapAcross(by)) => self.step_thread(by * 8),
            (_, Move::LeapDown(by)) => self.step_block(by),
            (_, Move::First) => subject.thread = 0,
            (_, Move::Last) => subject.thread = threads as u32 - 1,
        }
    }

    pub(super) fn step_thread(&mut self, by: i64) {
        let subject = &mut self.subject;
        subject.thread = stepped(subject.thread.into(), by, subject.threads().into()) as u32;
        subject.follow_thread(subject.buffer);
    }

    pub(super) fn step_block(&mut self, by: i64) {
        let subject = &mut self.subject;
        subject.set_block(subject.block.saturating_add_signed(by));
        subject.follow_thread(subject.buffer);
    }

    fn step_element(&mut self, step: Move) {
        let subject = &mut self.subject;
        let Some(elements) = subject.selected_buffer().map(|it| it.elements()) else {
            return;
        };
        let width = subject.width(subject.buffer).unwrap_or(WARP_SIZE.into());
        let leap = |extent: u64| extent.div_ceil(LEAPS).cast_signed();
        let by = match step {
            Move::Across(by) => by,
            Move::Down(by) => by * width.cast_signed(),
            Move::LeapAcross(by) => by * leap(width),
            Move::LeapDown(by) => by * leap(elements.div_ceil(width)) * width.cast_signed(),
            Move::First => i64::MIN,
            Move::Last => i64::MAX,
        };
        let to = stepped(subject.element, by, elements);
        let keeps_column = to % width == subject.element % width;
        if keeps_column || !matches!(step, Move::Down(_)) {
            subject.pick_element(subject.buffer, to);
        }
    }

    fn step_time(&mut self, step: Move) {
        for subject in self.subjects_mut() {
            let Some(analysis) = subject.analysis() else {
                continue;
            };
            let is_barrier = |moment: &usize| analysis.moments[*moment].is_barrier;
            let (now, end) = (subject.moment, analysis.moments.len());
            subject.set_moment(match step {
                Move::Across(by) | Move::LeapAcross(by) => now.saturating_add_signed(by as isize),
                Move::Down(..0) | Move::LeapDown(..0) => (0..now).rfind(is_barrier).unwrap_or(0),
                Move::Down(_) | Move::LeapDown(_) => (now + 1..end).find(is_barrier).unwrap_or(end),
                Move::First => 0,
                Move::Last => end,
            });
        }
    }

    pub(super) fn step_request(&mut self, memory: Memory, by: isize) {
        let (all, chosen) = self.subject.requests(memory, self.line_of(&self.subject));
        let next = (chosen.cast_signed() + by).checked_rem_euclid(all.len().cast_signed());
        self.subject.request = next.map(isize::cast_unsigned);
    }

    /// The line before or after, among those that the view suits, going round.
    pub(super) fn neighbouring_line(&self, by: isize) -> Option<usize> {
        let lines = &self.subject.launch().lines;
        let count = lines.len().cast_signed();
        let outside = if by > 0 { -1 } else { count };
        let from = self.subject.line.map_or(outside, usize::cast_signed);
        let mut around = (1..=count).map(|far| (from + far * by).rem_euclid(count).cast_unsigned());
        around.find(|&line| self.view.suits(&lines[line]))
    }

    /// Selects the block and, if its detail is there, the warp with the most wasteful request.
    pub(super) fn go_to_worst(&mut self, memory: Memory) {
        let line = self.line_of(&self.subject);
        let subject = &mut self.subject;
        let lines = (0..).zip(&subject.launch().lines);
        let lines = lines.filter(|(index, _)| line.is_none_or(|line| line == *index));
        let traffic = lines.flat_map(|(_, line)| memory.traffic(line));
        let worst = traffic
            .filter(|it| it.requests > 0)
            .max_by_key(|it| it.worst - it.worst_ideal);
        subject.set_block(worst.map_or(subject.block, |it| it.worst_block));
        if let Some(warp) = subject
            .analysis()
            .and_then(|it| it.worst_warp(memory, line))
        {
            (subject.thread, subject.request) = (warp * WARP_SIZE, None);
        }
    }
}
