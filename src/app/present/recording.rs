//! "Add this screen as a step".

use std::path::PathBuf;

use super::steps::Progress;
use super::{Effect, Event};
use crate::app::dialog::{Choice, Entry, Field, Form, Prompt};
use crate::app::{Buffer, Context, Pane, Signal, Workspace};
use crate::demo::{Added, Addition, FILE_ENDING, IfChanged, Screen, Shot, View, is_demo_file};

/// What three rows hold at 80 columns.
const LONGEST_CAPTION: usize = 200;
const CAPTION_HINT: &str = "What the class reads under this screen.";

/// Asks the pane beside the code what it shows. `Signal::ScreenDescribed` answers.
pub(super) fn describe(cx: &mut Context) {
    let layout = &cx.layout;
    let focused = Some(layout.focused()).filter(|it| *it != Pane::Editor);
    let is_open = |pane: &Pane| layout.area(*pane).is_some_and(|it| !it.is_empty());
    let view = match focused.or(layout.companion()).filter(is_open) {
        None => View::Code,
        Some(Pane::Gpus) => View::Gpus,
        Some(
            pane @ (Pane::Problems
            | Pane::Output
            | Pane::Launches
            | Pane::Grid
            | Pane::Trace
            | Pane::Debug),
        ) => return cx.signal(Signal::ScreenWanted(pane)),
        Some(other) => return cx.warn(format!("A step cannot show {}.", other.title())),
    };
    cx.signal(Signal::ScreenDescribed(Box::new(Screen {
        view: Some(view),
        ..Screen::default()
    })));
}

fn shot(mut screen: Screen, buffer: &Buffer, lit: Option<Lit>, cx: &Workspace) -> Option<Shot> {
    screen.zoom = cx.layout.is_zoomed().then_some(true);
    let line = buffer.cursor().line;
    let arguments = cx.arguments.iter().map(|it| it.to_string_lossy().into());
    Some(Shot {
        source: buffer.path.clone()?,
        text: buffer.document.text().to_string(),
        // A step draws the first of its lines, and the screen is of the cursor's.
        lines: (lit
            .filter(|it| *it.start() == line || !screen.view.is_some_and(View::needs_trace)))
        .unwrap_or(line..=line),
        caption: String::new(),
        arguments: arguments.collect(),
        screen,
    })
}

type Lit = std::ops::RangeInclusive<usize>;

fn caption(text: &str) -> Result<String, String> {
    match text.trim().chars().count() {
        ..=LONGEST_CAPTION => Ok(text.trim().to_owned()),
        count => Err(format!(
            "It has {count} characters, and {LONGEST_CAPTION} fit on a projector."
        )),
    }
}

pub(super) fn ask(screen: Screen, lit: Option<Lit>, demo: Option<&Progress>, cx: &mut Context) {
    let Some(shot) = (cx.buffers.active()).and_then(|it| shot(screen, it, lit, cx)) else {
        return cx.warn("A step names its source, so save this file first.");
    };
    let mut addition = Addition {
        file: shot.source.with_extension(FILE_ENDING),
        after: usize::MAX,
        shot,
        originals: Default::default(),
        if_changed: IfChanged::Ask,
    };
    if let Some(Progress { demo, at, .. }) = demo {
        (addition.file, addition.after) = (demo.file.clone(), at + 1);
        addition.originals = demo.originals.clone();
    }
    let name = cx.shorten(&addition.file).display().to_string();
    let chosen = move |caption: String, file: Option<PathBuf>| {
        let mut addition = addition.clone();
        (addition.shot.caption, addition.file) = (caption, file.unwrap_or(addition.file));
        Event::StepChosen(addition.into())
    };
    if demo.is_some() {
        let accept = move |text: &str| Ok(chosen(caption(text)?, None));
        let title = format!("Caption of a new step in {name}");
        return cx.ask(Prompt::new(title, accept).with_hint(CAPTION_HINT));
    }
    let folder = cx.folder.clone();
    let accept = move |texts: &[&str]| {
        let caption = caption(texts[0]).map_err(|why| (0, why))?;
        match folder.join(texts[1].trim()) {
            file if is_demo_file(&file) => Ok(chosen(caption, Some(file)).into()),
            _ => Err((1, format!("End the name with {FILE_ENDING}."))),
        }
    };
    let entry = |label: &str, text: &str, hint: &str| Entry {
        label: label.to_owned(),
        detail: String::new(),
        field: Field::new(text),
        hint: hint.to_owned(),
        result: None,
    };
    let entries = vec![
        entry("Caption", "", CAPTION_HINT),
        entry("Demo", &name, "A new file, or one to add a last step to."),
    ];
    let (title, action) = ("Add this screen as a step", "Add it");
    cx.ask(Form::new(
        title.into(),
        action.into(),
        entries,
        accept,
        |_| Vec::new(),
    ));
}

pub(super) fn write(addition: Box<Addition>, cx: &mut Context) {
    match cx
        .buffers
        .at(&addition.file)
        .filter(|it| it.has_unsaved_edits())
    {
        Some(open) => {
            let name = open.name();
            cx.warn(format!("No step was added: save {name} first."));
        }
        None => cx.effect(Effect::AddStep(addition)),
    }
}

pub(super) fn ask_about_change(addition: Addition, cx: &mut Context) {
    let name = cx.shorten(&addition.shot.source).display().to_string();
    let answer = |if_changed| {
        Event::StepChosen(Box::new(Addition {
            if_changed,
            ..addition.clone()
        }))
    };
    let question = Choice::new(format!("Is the change to {name} this step's edit?"))
        .text("It has been saved since the earlier steps were made. As an edit, the change moves into the demo, and the file goes back to what those steps show.")
        .answer('y', "Make it the edit", answer(IfChanged::MakeAnEdit))
        .answer('n', "Keep it in the file", answer(IfChanged::KeepTheFile));
    cx.ask(question);
}

/// What was typed is in the demo now, so the user's own text is again the demo's original.
pub(super) fn settle_source(added: &Added, progress: &mut Progress, cx: &mut Context) {
    let step = &added.demo.steps[added.at];
    progress.sources.recorded.insert(step.source.clone());
    let (Some(id), Some(original)) = (
        cx.buffers.at(&step.source).map(|it| it.id),
        added.demo.originals.get(&step.source),
    ) else {
        return;
    };
    let is_settled = step.edits.is_empty() && added.is_on_disk;
    let Some(buffer) = cx.buffers.get_mut(id).filter(|_| !is_settled) else {
        return;
    };
    progress.sources.forget(id);
    buffer.stage(original, original);
    match added.is_on_disk {
        true => buffer.document.mark_saved(buffer.document.revision()),
        false => cx.signal(Signal::Save(id)),
    }
}
