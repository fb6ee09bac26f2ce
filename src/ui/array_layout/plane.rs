//! One thing to draw, in its own coordinates: the threads, the matrix, or the first on the second.

use super::bands::Ruler;
use super::looks::{Look, Mark};
use super::{Owner, Pick, Picture, side_role};
use crate::geometry::Axis;
use crate::geometry::launch::Mode;
use crate::geometry::layout::{ArrayLayout, Spot};
use crate::geometry::ownership::Activity;
use crate::theme::Role;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Threads,
    Matrix,
    Overlay,
}

pub struct Plane<'a> {
    pub picture: &'a Picture<'a>,
    pub kind: Kind,
    /// None for the threads alone.
    pub layout: Option<&'a ArrayLayout>,
    pub rulers: [Ruler; 3],
    pub selected: Option<Spot>,
    /// An element that was picked and has no thread, or else the thread's if that is not under it.
    pub marked: Option<Spot>,
    /// What is kept in view: the selection or, if an idle thread has none, where its layer's first thread lands.
    pub anchor: Spot,
}

impl<'a> Plane<'a> {
    pub fn new(picture: &'a Picture<'a>, kind: Kind) -> Self {
        let (shape, layout) = (picture.shape, picture.layout);
        let ruler = |axis: Axis| {
            let (threads, block) = (shape.threads_along(axis), Some(shape.block[axis].into()));
            let sides = layout.iter().flat_map(|it| &it.sides);
            let (end, tile, edges) = match layout.map(|it| &it.sides[axis as usize]) {
                Some(side) if kind == Kind::Matrix => (side.extent, side.tile, vec![side.used()]),
                Some(side) if kind == Kind::Overlay => {
                    let edges = vec![side.used(), side.extent, threads];
                    (threads.max(side.extent), block, edges)
                }
                _ => {
                    let own = sides.filter(|it| it.axis == Some(axis));
                    (threads, block, own.map(|it| it.used()).collect())
                }
            };
            let span = 0..end;
            Ruler { span, tile, edges }
        };
        let place = Some(shape.place(picture.thread));
        let spot_of = |element: Option<i128>| layout?.spot(element?);
        let spot = spot_of(picture.element);
        let landing = spot.filter(|_| kind == Kind::Overlay && spot != place);
        let selected = if kind == Kind::Matrix { spot } else { place };
        let first_in = |layer| {
            let thread = shape.thread_at([0, 0, layer])?;
            spot_of(picture.knowledge.first_element(thread))
        };
        let layer = shape.place(picture.thread)[2];
        let anchor = selected.or_else(|| first_in(layer).or_else(|| first_in(0)));
        Self {
            picture,
            kind,
            layout: layout.filter(|_| kind != Kind::Threads),
            rulers: Axis::ALL.map(ruler),
            selected,
            anchor: anchor.unwrap_or_default(),
            marked: spot_of(picture.unowned)
                .filter(|_| kind != Kind::Threads)
                .or(landing),
        }
    }

    pub fn role(&self, side: usize) -> Role {
        side_role(self.layout, side)
    }

    /// The places that the selected thread reaches in a layer.
    pub fn own_spots(&self, layer: u64) -> impl Iterator<Item = Spot> {
        let spots = self.picture.others.iter();
        let spots = spots.filter_map(|it| self.layout?.spot(*it));
        spots.filter(move |it| it[2] == layer)
    }

    /// What stands for a whole layer. A stencil leaves the matrix's corner alone.
    pub fn look_of_layer(&self, layer: u64) -> Look {
        let [across, down, _] = match self.kind {
            Kind::Matrix => self.anchor,
            Kind::Threads | Kind::Overlay => Spot::default(),
        };
        self.looks(&[[across, down, layer]])[0]
    }

    /// In the selected channel.
    fn element(&self, spot: Spot) -> Option<i128> {
        let layout = self.layout?;
        let channel = self.picture.element.unwrap_or(0);
        let element = layout.element(spot) + channel.rem_euclid(layout.channels.into());
        let is_inside = (spot.iter().zip(&layout.sides)).all(|(at, side)| *at < side.extent);
        (is_inside && element < self.picture.length).then_some(element)
    }

    pub fn pick(&self, spot: Spot) -> Option<Pick> {
        let thread = self.picture.shape.thread_at(spot);
        match thread.filter(|_| self.kind != Kind::Matrix) {
            Some(thread) => Some(Pick::Thread(thread)),
            None => self.element(spot).map(Pick::Element),
        }
    }

    /// The flat index at a place.
    pub fn index(&self, spot: Spot) -> Option<i128> {
        match self.kind {
            Kind::Threads => {
                let thread = self.picture.shape.thread_at(spot)?;
                self.picture.knowledge.first_element(thread)
            }
            Kind::Matrix | Kind::Overlay => self.element(spot),
        }
    }

    /// Of places in one row.
    pub fn looks(&self, spots: &[Spot]) -> Vec<Look> {
        let Picture {
            knowledge, shape, ..
        } = self.picture;
        let thread = |spot: &Spot| {
            let is_bare = self.kind != Kind::Matrix && self.element(*spot).is_none();
            shape.thread_at(*spot).filter(|_| is_bare)
        };
        let threads: Vec<_> = spots.iter().filter_map(thread).collect();
        let elements: Vec<_> = spots.iter().filter_map(|it| self.element(*it)).collect();
        let mut activities = knowledge.activities(&threads).into_iter();
        let mut owners = knowledge.owners(&elements).into_iter();
        let look = |spot: &Spot| match (self.element(*spot), thread(spot)) {
            (Some(_), _) => Some(self.of_element(*spot, owners.next()?)),
            (None, Some(thread)) => Some(match activities.next()? {
                Activity::Busy | Activity::Partial if self.kind == Kind::Threads => {
                    Look::busy(thread.block)
                }
                Activity::Busy | Activity::Partial | Activity::OutOfRange => Mark::Outside.into(),
                Activity::Idle => Look::idle(thread.block),
                Activity::Unknown => Mark::Unknown.into(),
            }),
            (None, None) => None,
        };
        let looks = spots.iter().map(look);
        looks.map(|it| it.unwrap_or(Mark::Blank.into())).collect()
    }

    fn of_element(&self, spot: Spot, owner: Owner) -> Look {
        let mut sides = self.layout.iter().flat_map(|it| &it.sides).zip(spot);
        let is_padding = sides.any(|(side, at)| at >= side.used());
        let above = (self.picture.shape.thread_at(spot)).filter(|_| self.kind == Kind::Overlay);
        match (owner, self.picture.mode) {
            (Owner::Several(_), Mode::Write) => Mark::Several.into(),
            (Owner::One(thread) | Owner::Several(thread), _) => Look::busy(thread.block),
            (Owner::Unknown, _) => Mark::Unknown.into(),
            (Owner::Nobody, _) if is_padding => {
                above.map_or(Mark::Padding.into(), |it| Look::idle(it.block))
            }
            (Owner::Nobody, Mode::Write) => Mark::Missed.into(),
            (Owner::Nobody, _) => Mark::Unread.into(),
        }
    }
}
