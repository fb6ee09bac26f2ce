//! What the Grid pane asks the user.

use super::{Event, Level, Scene, Subject, Target};
use crate::app::dialog::{Field, Item, Picker, Prompt};
use crate::geometry::expr::{Answer, Answers, Unknown, UnknownKind};
use crate::geometry::playground::{Indexing, Playground};
use crate::geometry::{Dim3, Shape, ThreadId, source};

fn number(text: &str) -> Result<i128, String> {
    source::whole_number(text).map_err(|error| error.to_string())
}

fn extent(text: &str, missing: u32) -> Result<Dim3, String> {
    Dim3::parse(text, missing).map_err(|error| error.to_string())
}

pub(super) fn value(unknown: &Unknown, answers: &Answers) -> Prompt {
    let Unknown { name, kind } = unknown.clone();
    let given = answers
        .get(&name)
        .map(Answer::to_string)
        .unwrap_or_default();
    let title = format!("Value of {name}");
    let accept = move |text: &str| {
        let answer = match kind {
            UnknownKind::Extent => Answer::Extent(extent(text, 1)?),
            UnknownKind::Number(ty) => match number(text)? {
                number if ty.is_real() || ty.holds(number) => Answer::Number(number),
                number => {
                    return Err(format!(
                        "{name} is of type {ty}, which cannot hold {number}"
                    ));
                }
            },
        };
        Ok(Event::Answered(name.clone(), answer))
    };
    let prompt = Prompt::new(title, accept).with_field(Field::suggesting(&given));
    prompt.with_hint(match kind {
        UnknownKind::Number(_) => "A number, such as 1000 or 1 << 20",
        UnknownKind::Extent => "One to three numbers, such as 256 or 16,16",
    })
}

pub(super) fn which_value(subject: &Subject) -> Picker {
    let item = |unknown: Unknown| {
        let given = subject.answers.get(&unknown.name);
        let detail = given.map_or("not given".to_owned(), Answer::to_string);
        Item::new(unknown.name.clone(), detail, Event::Chose(unknown))
    };
    let unknowns = subject.launch.unknowns(subject.access());
    Picker::new("Give a value", unknowns.into_iter().map(item).collect())
}

/// The grid at the grid's level, and the block at any other.
pub(super) fn sized(shape: &mut Shape, level: Level) -> &mut Dim3 {
    match level {
        Level::Grid => &mut shape.grid,
        _ => &mut shape.block,
    }
}

pub(super) fn shape(mut shape: Shape, level: Level) -> Prompt {
    let now = Answer::Extent(*sized(&mut shape, level)).to_string();
    let title = if level == Level::Grid {
        "Blocks in the grid"
    } else {
        "Threads in a block"
    };
    let accept = move |text: &str| {
        let mut shape = shape;
        *sized(&mut shape, level) = extent(text, 1)?;
        Ok(Event::Reshaped(shape))
    };
    let prompt = Prompt::new(title, accept).with_field(Field::suggesting(&now));
    prompt.with_hint("X, or X,Y, or X,Y,Z")
}

pub(super) fn size(playground: &Playground) -> Prompt {
    let now = match (playground.width, playground.size()) {
        (Some(_), (width, height)) => format!("{width},{height}"),
        (None, (length, _)) => length.to_string(),
    };
    let playground = playground.clone();
    let accept = move |text: &str| {
        let (length, width) = if text.contains(',') || playground.indexing.is_matrix() {
            let sides = extent(text, 1)?;
            (sides.count().into(), Some(sides.x))
        } else {
            (number(text)?, None)
        };
        let sized = playground.clone().with_size(length, width);
        sized.map(Event::Played).map_err(|error| error.to_string())
    };
    let prompt = Prompt::new("Size of the array", accept).with_field(Field::suggesting(&now));
    prompt.with_hint("n, such as 1000 or 1 << 20; or width,height for a matrix")
}

pub(super) fn index(playground: &Playground) -> Prompt {
    let now = match &playground.indexing {
        Indexing::Typed(text) => text,
        _ => "blockIdx.x * blockDim.x + threadIdx.x",
    };
    let field = Field::suggesting(now);
    let playground = playground.clone();
    let accept = move |text: &str| {
        let indexing = Indexing::typed(text).map_err(|error| error.to_string())?;
        Ok(Event::Played(Playground {
            indexing,
            ..playground.clone()
        }))
    };
    let prompt = Prompt::new("Index: i =", accept).with_field(field);
    prompt.with_hint("C, with threadIdx, blockIdx, blockDim, gridDim and n")
}

pub(super) fn preset() -> Picker {
    let items = Playground::presets().into_iter().map(|preset| {
        let shape = preset.playground.shape.to_string();
        let label = format!("{:<13} {}", preset.name, preset.title);
        Item::new(label, shape, Event::Played(preset.playground))
    });
    Picker::new("Playground", items.collect())
}

pub(super) fn destination(scene: &Scene, level: Level) -> Prompt {
    let id = scene.thread();
    let accept = move |text: &str| {
        Ok(Event::Went(match level {
            Level::Grid => Target::Block(extent(text, 0)?),
            Level::Data => Target::Element(number(text)?),
            _ => Target::Thread(ThreadId {
                thread: extent(text, 0)?,
                ..id
            }),
        }))
    };
    let title = match level {
        Level::Grid => "Go to blockIdx",
        Level::Data => "Go to element",
        _ => "Go to threadIdx",
    };
    Prompt::new(title, accept)
}
