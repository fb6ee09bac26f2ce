//! What the Trace pane asks the user.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Event, Format, Recorded, Scene, Subject, Target};
use crate::app::dialog::{Field, Item, Picker, Prompt};
use crate::app::traced::{element_named, thread_named};
use crate::geometry::source::whole_number;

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
        let launch = subject.launch();
        let element = element_named(text, launch)?;
        let target = match element.and_then(|(name, index)| launch.element_named(&name, index)) {
            Some((buffer, element)) => Target::Element(buffer, element),
            None => Target::Thread(thread_named(text, launch.shape, subject.id())?),
        };
        Ok(Event::Picked(launch.number, target))
    };
    Prompt::new("Go to", accept).with_hint(hint)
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

pub(super) fn compared(has_before: bool, others: &[&Arc<Recorded>]) -> Picker {
    let item = |other: &&Arc<Recorded>| {
        let launch = &other.launch;
        let label = format!("{} {}", launch.number + 1, launch.kernel);
        Item::new(
            label,
            launch.shape.to_string(),
            Event::RivalChosen(Some(launch.number)),
        )
    };
    let before = has_before.then(|| {
        Item::new(
            "This one, before the last edit",
            "",
            Event::RivalChosen(None),
        )
    });
    Picker::new(
        "Compare with launch",
        before.into_iter().chain(others.iter().map(item)).collect(),
    )
}
