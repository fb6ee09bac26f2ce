//! What the Trace pane asks the user.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Event, Format, Recorded, Scene, Subject, Target};
use crate::app::dialog::{Field, Item, Picker, Prompt};
use crate::geometry::source::whole_number;
use crate::geometry::{Dim3, ThreadId};

fn number(text: &str) -> Option<u64> {
    whole_number(text.trim()).ok()?.try_into().ok()
}

pub(super) fn last_launch(scene: Option<&Scene>) -> Prompt {
    let accept = |text: &str| match number(text) {
        _ if text.trim().is_empty() => Ok(Event::LastLaunchChosen(None)),
        Some(launch @ 1..) => Ok(Event::LastLaunchChosen(Some(launch - 1))),
        _ => Err("Type a launch's number, from 1.".to_owned()),
    };
    let selected = scene.map_or(0, |it| it.subject.launch().number);
    Prompt::new("Stop the program after launch", accept)
        .with_field(Field::suggesting(&(selected + 1).to_string()))
        .with_hint("Leave it empty to trace the whole program.")
}

pub(super) fn input(current: &str) -> Prompt {
    let accept = |text: &str| Ok(Event::InputGiven(format!("{text}\n")));
    Prompt::new("The program's input", accept)
        .with_field(Field::suggesting(&current.trim_end().replace('\n', " ")))
        .with_hint("What you would type to it, with spaces between answers.")
}

pub(super) fn destination(subject: &Subject) -> Prompt {
    let example = subject
        .selected_buffer()
        .map(|it| format!(", or {}[12]", it.name));
    let hint = format!("Such as: block 3,1 thread 5{}", example.unwrap_or_default());
    let subject = subject.clone();
    let accept = move |text: &str| {
        let target = match text
            .trim()
            .strip_suffix(']')
            .and_then(|it| it.split_once('['))
        {
            Some((name, index)) => element(&subject, name.trim(), index)?,
            None => Target::Thread(thread(&subject, text)?),
        };
        Ok(Event::Picked(subject.launch().number, target))
    };
    Prompt::new("Go to", accept).with_hint(hint)
}

fn element(subject: &Subject, name: &str, index: &str) -> Result<Target, String> {
    let count = |buffer: usize| subject.launch().buffers[buffer].elements();
    let found = number(index).and_then(|index| subject.element_named(name, index));
    match (subject.buffer_named(name), found) {
        (None, _) => Err(format!("This launch has no buffer called {name}.")),
        (_, Some((buffer, element))) if element < count(buffer) => {
            Ok(Target::Element(buffer, element))
        }
        (Some(buffer), _) => Err(format!("{name} has {} elements, from 0.", count(buffer))),
    }
}

/// `block 3,1 thread 5`, or either half. One number counts through all of them, x first.
fn thread(subject: &Subject, text: &str) -> Result<ThreadId, String> {
    let (shape, now) = (subject.launch().shape, subject.id());
    let text = text.to_lowercase();
    let (block, thread) = text.split_once("thread").unwrap_or((&text, ""));
    let place = |text: &str, extent: Dim3, now: Dim3, noun: &str| {
        let text = text.trim_matches([' ', ',']);
        let at = match number(text) {
            _ if text.is_empty() => Some(now),
            Some(linear) => (linear < extent.count()).then(|| extent.at(linear)),
            None => Dim3::parse(text, 0)
                .ok()
                .filter(|at| extent.clamp(*at) == *at),
        };
        let last = extent.at(extent.count() - 1).label(extent.rank());
        at.ok_or_else(|| format!("The {noun}s go from 0 to {last}."))
    };
    Ok(ThreadId {
        block: place(
            block.trim().trim_start_matches("block"),
            shape.grid,
            now.block,
            "block",
        )?,
        thread: place(thread, shape.block, now.thread, "thread")?,
    })
}

pub(super) fn row_width(subject: &Subject) -> Prompt {
    let buffer = &subject.launch().buffers[subject.buffer];
    let (name, elements) = (buffer.name.clone(), buffer.elements());
    let accept = move |text: &str| match number(text) {
        _ if text.trim().is_empty() => Ok(Event::WidthChosen(name.clone(), None)),
        Some(width @ 1..) if width <= elements => Ok(Event::WidthChosen(name.clone(), Some(width))),
        _ => Err(format!("Type a number from 1 to {elements}.")),
    };
    let now = subject.width(subject.buffer).map(|it| it.to_string());
    Prompt::new(format!("Elements in a row of {}", buffer.name), accept)
        .with_field(Field::suggesting(&now.unwrap_or_default()))
        .with_hint("Leave it empty for a strip.")
}

pub(super) fn export(scene: &Scene) -> Prompt {
    let accept = |text: &str| {
        let path = PathBuf::from(text.trim());
        let ending = path.extension().map(|it| it.to_ascii_lowercase());
        match ending.as_ref().and_then(|it| it.to_str()) {
            Some("svg") => Ok(Event::ExportChosen(path, Format::Svg)),
            Some("txt") => Ok(Event::ExportChosen(path, Format::Text)),
            _ => Err("End the name with .svg or .txt.".to_owned()),
        }
    };
    let view = scene.view.to_string().to_lowercase();
    Prompt::new("Export this view to", accept)
        .with_field(Field::suggesting(&format!(
            "{}-{view}.svg",
            scene.subject.launch().kernel
        )))
        .with_hint(".svg is a picture, and .txt is plain text.")
}

pub(super) fn compared(others: &[&Arc<Recorded>]) -> Picker {
    let item = |other: &&Arc<Recorded>| {
        let launch = &other.launch;
        let label = format!("{} {}", launch.number + 1, launch.kernel);
        Item::new(
            label,
            launch.shape.to_string(),
            Event::RivalChosen(launch.number),
        )
    };
    Picker::new("Compare with launch", others.iter().map(item).collect())
}
