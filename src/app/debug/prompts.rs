//! What the Debug pane asks the user.

use std::path::PathBuf;

use super::contents::{SavedAs, Source};
use super::{Event, Selection, Target};
use crate::app::dialog::{Field, Prompt};
use crate::app::traced::{Spot, element_named, thread_named};

pub(super) fn watch() -> Prompt {
    let accept = |text: &str| match text.trim() {
        "" => Err("Type an expression.".to_owned()),
        text => Ok(Event::WatchGiven(text.to_owned())),
    };
    Prompt::new("Show for every thread", accept)
        .with_hint("An expression, such as in[i - 1] * 2 or threadIdx.x.")
}

pub(super) fn condition((id, line): Spot, now: &str) -> Prompt {
    let accept = move |text: &str| Ok(Event::ConditionGiven(id, line, text.to_owned()));
    Prompt::new(format!("Stop at line {} if", line + 1), accept)
        .with_field(Field::suggesting(now))
        .with_hint("Such as i == 999 or sum > 1e6. Leave it empty to stop always.")
}

pub(super) fn destination(selection: &Selection) -> Prompt {
    let example = selection
        .launch()
        .buffers
        .first()
        .map(|it| format!(", or {}[12]", it.name));
    let hint = format!("Such as: block 3,1 thread 5{}", example.unwrap_or_default());
    let selection = selection.clone();
    let accept = move |text: &str| {
        let launch = selection.launch();
        Ok(Event::Picked(match element_named(text, launch)? {
            Some((name, index)) => Target::Element(name, index),
            None => Target::Thread(thread_named(text, launch.shape, selection.id())?),
        }))
    };
    Prompt::new("Go to", accept).with_hint(hint)
}

pub(super) fn layout(source: &Source) -> Prompt {
    let (name, bytes, now) = (
        source.buffer().name.clone(),
        source.buffer().bytes,
        source.layout,
    );
    let title = format!("The type and shape of {name}");
    let accept = move |text: &str| {
        // A shape alone is kept with the type on screen.
        let given = now.changed(text, bytes)?.to_string();
        let given = if text.trim().is_empty() {
            String::new()
        } else {
            given
        };
        Ok(Event::LayoutGiven(name.clone(), given))
    };
    Prompt::new(title, accept)
        .with_field(Field::suggesting(&now.to_string().replace('×', "x")))
        .with_hint("Rows x columns x channels, such as uint8 480x640x3. Empty is the guess.")
}

pub(super) fn save(source: &Source, ending: &str) -> Prompt {
    let name = source
        .buffer()
        .name
        .replace(|it: char| !it.is_alphanumeric(), "_");
    let suggestion = format!("{name}-{}.{ending}", source.stage);
    let source = source.clone();
    let accept = move |text: &str| {
        let path = PathBuf::from(text.trim());
        let ending = path.extension().map(|it| it.to_ascii_lowercase());
        let format = match ending.as_ref().and_then(|it| it.to_str()) {
            Some("npy") => SavedAs::Npy,
            Some("png") => SavedAs::Png,
            _ => return Err("End the name with .npy or .png.".to_owned()),
        };
        Ok(Event::SaveChosen(source.clone(), path, format))
    };
    Prompt::new("Save this buffer to a new file", accept)
        .with_field(Field::suggesting(&suggestion))
        .with_hint(".npy keeps every number, and .png is a picture.")
}
