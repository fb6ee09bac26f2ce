//! The form for a kernel that has no launch file yet.

use std::path::PathBuf;

use super::{Command, Effect, Event, Purpose};
use crate::app::dialog::{Entry, Field, Form};
use crate::app::{Context, Signal};
use crate::compile::{BuildRequest, Target};
use crate::launch::Draft;

pub fn look_up(cx: &mut Context) {
    let Some(code) = cx.code().next() else {
        return;
    };
    let mut request = BuildRequest::new(cx.path_of(code), Target::Emulator);
    request.folder.clone_from(&cx.folder);
    let (line, unsaved) = (code.cursor().line, cx.unsaved().rev().collect());
    let context = cx.run_context();
    cx.effect(Effect::Find(Box::new((request, context)), unsaved, line));
}

fn with_texts(draft: &Draft, texts: &[&str]) -> Draft {
    let mut draft = draft.clone();
    for (row, text) in draft.rows.iter_mut().zip(texts) {
        row.text = (*text).into();
    }
    draft
}

pub fn form(draft: Draft, purpose: Purpose) -> Form {
    let entries = draft.rows.iter().map(|row| Entry {
        label: row.name.clone(),
        detail: row.type_name.clone(),
        field: Field::new(&row.text),
        hint: row.kind.hint().into(),
        result: None,
    });
    let entries = entries.collect();
    let name = draft.path.file_name().unwrap_or_default().display();
    let (title, action) = match purpose {
        Purpose::Run => (
            format!("Launch {}, which has no main", draft.kernel),
            "runs",
        ),
        Purpose::Edit => (format!("A new {name}"), "saves"),
    };
    let reviewed = draft.clone();
    let accept = move |texts: &[&str]| {
        let text = with_texts(&draft, texts).to_toml()?;
        Ok(Event::Filled(draft.path.clone(), text, purpose).into())
    };
    let review = move |texts: &[&str]| with_texts(&reviewed, texts).results();
    Form::new(title, action.into(), entries, accept, review).on_cancel(Event::Declined)
}

pub fn saved(path: PathBuf, saved: Result<(), String>, purpose: Purpose, cx: &mut Context) {
    let (name, key) = (
        cx.shorten(&path).display().to_string(),
        cx.keymap.hint(Command::Edit),
    );
    cx.signal(Signal::LaunchMade(saved.is_ok()));
    match (saved, purpose) {
        (Err(why), _) => cx.error(format!("Cannot save {name}: {why}.")),
        (Ok(()), Purpose::Run) => cx.inform(format!("Saved {name} for next time. {key} opens it.")),
        (Ok(()), Purpose::Edit) => super::open(path, cx),
    }
}
