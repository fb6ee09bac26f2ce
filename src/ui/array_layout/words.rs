//! The picture's titles, labels and legend, and what it says of the overhang.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::looks::Mark;
use super::plane::{Kind, Plane};
use super::{ESSENTIAL, Picture};
use crate::geometry::Axis;
use crate::geometry::launch::Mode;
use crate::geometry::layout::ArrayLayout;
use crate::theme::Role;
use crate::ui::notes::{Note, Piece, note};
use crate::ui::text::{self, counted, grouped};

const SIDE_NOUNS: [&str; 3] = ["column", "row", "layer"];
/// A longer name would take the picture's room, and the arithmetic has it in full.
const LONGEST_DOWN: usize = 6;

/// The program's name for a side, if it has one.
fn own_name<'a>(plane: &Plane<'a>, side: usize) -> Option<&'a str> {
    plane.layout?.sides[side].name.as_deref()
}

pub fn side_name(plane: &Plane, side: usize) -> String {
    match plane.kind {
        Kind::Matrix => own_name(plane, side).unwrap_or(SIDE_NOUNS[side]).to_owned(),
        Kind::Threads | Kind::Overlay => Axis::ALL[side].to_string(),
    }
}

/// In an overlay, the program's name as well as the axis.
fn second_name<'a>(plane: &Plane<'a>, side: usize) -> Option<&'a str> {
    own_name(plane, side).filter(|it| *it != side_name(plane, side))
}

/// A row for each part.
pub fn down_label(plane: &Plane) -> Vec<String> {
    let is_short = |name: &String| text::width(name) <= LONGEST_DOWN;
    let first = Some(side_name(plane, 1)).filter(is_short);
    let second = second_name(plane, 1).map(str::to_owned).filter(is_short);
    let first = first.unwrap_or_else(|| SIDE_NOUNS[1].to_owned());
    [first, "↓".to_owned()].into_iter().chain(second).collect()
}

fn title_start(plane: &Plane) -> [Piece; 2] {
    let name = match plane.kind {
        Kind::Threads => "threads",
        Kind::Matrix | Kind::Overlay => plane.picture.array,
    };
    let second = second_name(plane, 0).map(|it| format!(" {it}"));
    let across = format!("  {} →{}", side_name(plane, 0), second.unwrap_or_default());
    [(name.to_owned(), Role::Strong), (across, plane.role(0))]
}

fn width(pieces: &[Piece]) -> usize {
    pieces.iter().map(|it| text::width(&it.0)).sum()
}

pub fn least_title(plane: &Plane) -> u16 {
    width(&title_start(plane)).min(u16::MAX.into()) as u16
}

/// With as much of the size and the legend as fits. The rest is for a note.
pub fn title(plane: &Plane, marks: &BTreeSet<Mark>, columns: u16) -> [Vec<Piece>; 2] {
    let (mut title, mut rest) = (Vec::from(title_start(plane)), Vec::new());
    let size = plane.layout.map(|it| (size(it), Role::Text));
    let entries = marks
        .iter()
        .rev()
        .filter_map(|it| entry(plane.picture, *it));
    for (words, role) in size.into_iter().chain(entries) {
        match width(&title) + 2 + text::width(&words) <= usize::from(columns) {
            true => title.push((format!("  {words}"), role)),
            false => rest.push((words + "  ", role)),
        }
    }
    [title, rest]
}

/// `19 rows of 60`, in the order of memory.
fn size(layout: &ArrayLayout) -> String {
    let outer = usize::from(!layout.is_column_major());
    let count = |side: usize| {
        let own = &layout.sides[side];
        let start = if own.is_known { "" } else { "≥" };
        format!("{start}{}", counted(own.extent.into(), SIDE_NOUNS[side]))
    };
    let layers = (layout.sides[2].stride > 0).then(|| format!("{} of ", count(2)));
    let channels = (layout.channels > 1).then(|| format!(" × {}", layout.channels));
    format!(
        "{}{} of {}{}",
        layers.unwrap_or_default(),
        count(outer),
        grouped(layout.sides[1 - outer].used().into()),
        channels.unwrap_or_default()
    )
}

fn entry(picture: &Picture, mark: Mark) -> Option<Piece> {
    let is_overlay = (picture.layout).is_some_and(|it| it.lies_under(picture.shape));
    let meaning = match (mark, picture.mode) {
        (Mark::Blank | Mark::Busy, _) => return None,
        (Mark::Own, _) => "the same thread",
        (Mark::Padding, _) => "padding",
        (Mark::Idle, _) if is_overlay => "overhang",
        (Mark::Idle, _) => "idle",
        (Mark::Unknown, _) => "not known",
        (Mark::Unread, Mode::Atomic) => "not updated",
        (Mark::Unread, _) => "not read",
        (Mark::Missed, _) => "not written",
        (Mark::Several, _) => "written twice",
        (Mark::Outside, _) if is_overlay => "off the edge",
        (Mark::Outside, _) => "out of range",
    };
    Some((format!("{} {meaning}", mark.glyph()), mark.role()))
}

/// `row 2, column 5: 2 × 76 + 5 = 157`, where the program has no names for them.
pub fn place(picture: &Picture) -> Option<Note> {
    let (layout, element) = picture.layout.zip(picture.element)?;
    let spot = layout.spot(element)?;
    let mut sides = Vec::from_iter((0..3).filter(|it| layout.sides[*it].stride > 0));
    sides.iter().find(|it| layout.sides[**it].name.is_none())?;
    sides.sort_by_key(|it| Reverse(layout.sides[*it].stride));
    let names = sides
        .iter()
        .map(|&it| format!("{} {}", SIDE_NOUNS[it], spot[it]));
    let terms = sides.iter().map(|&it| match layout.sides[it].stride {
        1 => spot[it].to_string(),
        stride => format!("{} × {stride}", spot[it]),
    });
    let channel = (layout.channels > 1).then(|| (element - layout.element(spot)).to_string());
    let pieces = [
        (Vec::from_iter(names).join(", ") + ": ", Role::Strong),
        (Vec::from_iter(terms.chain(channel)).join(" + "), Role::Text),
        (format!(" = {element}"), Role::Strong),
    ];
    Some(Note::new(ESSENTIAL + 3, pieces))
}

/// How the grid fits the array along each side that has a thread for each place.
pub fn notes(picture: &Picture, columns: u16) -> Vec<Note> {
    let Some(layout) = picture.layout else {
        return Vec::new();
    };
    let shape = picture.shape;
    let fits = layout
        .sides
        .iter()
        .enumerate()
        .filter_map(|(number, side)| {
            let axis = side.axis.filter(|_| side.is_known)?;
            let (threads, places) = (shape.threads_along(axis), side.used());
            let (verdict, role) = match threads.checked_sub(places) {
                Some(0) => return None,
                Some(over) => (format!("{} over", grouped(over.into())), Role::Text),
                None => {
                    let short = grouped((places - threads).into());
                    (format!("{short} short"), Role::Warning)
                }
            };
            let places = counted(places.into(), SIDE_NOUNS[number]);
            let threads = counted(threads.into(), "thread");
            Some((format!("{axis}: {threads} on {places}, {verdict}  "), role))
        });
    let fits: Vec<_> = fits.collect();
    let longest = fits.iter().map(|it| text::width(&it.0)).max().unwrap_or(1);
    let together = (usize::from(columns) + 2) / longest;
    let fits = fits
        .chunks(together.max(1))
        .map(|it| Note::new(66, it.to_vec()));
    let padded = layout.sides.iter().find(|it| it.padding > 0);
    let pitch = padded.map(|it| format!("the pitch is {}", counted(it.extent.into(), "element")));
    let channel = picture
        .element
        .unwrap_or(0)
        .rem_euclid(layout.channels.into());
    let channel =
        (layout.channels > 1).then(|| format!("channel {channel} of {} is drawn", layout.channels));
    let about = pitch.into_iter().chain(channel);
    fits.chain(about.map(|it| note(63, it, Role::Muted)))
        .collect()
}
