//! What the pane asks: an architecture, a kernel, or a text to find.

use super::Event;
use crate::app::dialog::{Field, Item, Picker, Prompt};
use crate::compile::assembly::{Change, Row, usage_text};
use crate::compile::{Isa, KernelUsage};
use crate::emulator::findings::demangle;

pub(super) fn architecture(isa: Isa) -> Prompt {
    let accept = |text: &str| Ok(Event::ArchitectureChosen(text.parse()?));
    Prompt::new("Architecture", accept)
        .with_field(Field::suggesting(&isa.to_string()))
        .with_hint("sm_75 is a T4, sm_80 an A100, sm_89 an RTX 4090, sm_90 an H100.")
}

/// The kernels come before the device functions.
pub(super) fn function(rows: &[(Row, Change)], kernels: &[KernelUsage]) -> Picker {
    let functions = rows.iter().enumerate().filter_map(|(at, row)| match row {
        (Row::Function(symbol), Change::Same | Change::Added) => {
            Some((at, demangle(symbol), usage_text(symbol, kernels)))
        }
        _ => None,
    });
    let mut functions = Vec::from_iter(functions);
    functions.sort_by_key(|(.., usage)| usage.is_none());
    let items = functions.into_iter().map(|(at, name, usage)| {
        let detail = usage.unwrap_or_else(|| "a device function".to_owned());
        Item::new(name, detail, Event::FunctionChosen(at))
    });
    Picker::new("Kernels", items.collect())
}

pub(super) fn instance(last: Option<&str>) -> Prompt {
    let accept = |text: &str| Ok(Event::InstanceNamed(text.trim().to_owned()));
    Prompt::new("Compile a template kernel", accept)
        .with_field(Field::suggesting(last.unwrap_or_default()))
        .with_hint("Name it with its arguments, as in scale<float, 16>. No code need use it.")
}

pub(super) fn search() -> Prompt {
    Prompt::new("Find in the listing", |text: &str| match text {
        "" => Err("Type the text to find, such as ld.global.".to_owned()),
        _ => Ok(Event::Searched(text.to_ascii_lowercase())),
    })
}
