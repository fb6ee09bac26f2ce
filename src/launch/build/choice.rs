//! Which of a source's kernels a launch file means.

use crate::launch::Mistake;
use crate::launch::entries::split_parameters;
use crate::launch::file::LaunchFile;
use crate::launch::headings::{Heading, Headings};

pub struct Choice<'a> {
    /// None if a macro defines it.
    pub heading: Option<&'a Heading>,
    /// Declarations, and an expression for its address that needs them.
    pub address: (String, String),
}

/// `is_mentioned` says whether a word stands anywhere in the source.
pub fn choose<'a>(
    file: &LaunchFile,
    headings: &'a Headings,
    is_mentioned: impl Fn(&str) -> bool,
) -> Result<Choice<'a>, Mistake> {
    let wrong = |message| file.mistake(file.kernel_line, message);
    let (name, signature) = split_parameters(&file.kernel);
    let (path, arguments) = name.split_at(name.find('<').unwrap_or(name.len()));
    let path = path.trim();
    let all = headings.named(path);
    if all.is_empty() && !is_mentioned(path.rsplit(':').next().unwrap_or(path)) {
        let mut known = Vec::from_iter(headings.kernels().map(Heading::path));
        known.dedup();
        let source = file.source.as_deref().and_then(|it| it.file_name());
        let source = source.unwrap_or_default().display();
        return Err(wrong(match known.is_empty() {
            true => format!("{source} has no kernel {path}"),
            false => format!("{source} has no kernel {path}, only {}", known.join(", ")),
        }));
    }
    let fitting = best(&all, |it| fit(file, it, !arguments.is_empty()));
    let heading = fitting.first().copied();
    let is_another = |other: &&Heading| heading.is_some_and(|it| identity(it) != identity(other));
    if signature.is_empty() && fitting.iter().any(is_another) {
        let each = fitting.iter().map(|it| {
            let (path, types) = identity(it);
            format!("\"{path}{arguments}({})\"", types.join(", "))
        });
        let each = Vec::from_iter(each).join(" or ");
        return Err(wrong(format!("several kernels fit. Write {each}")));
    }
    let template = heading.map_or(&[][..], |it| &it.template);
    let arguments = match (arguments, template) {
        ("", [_, ..]) if template.iter().all(|it| it.default.is_some()) => "<>",
        ("", [_, ..]) if signature.is_empty() => {
            let each = Vec::from_iter(template.iter().map(|it| &*it.written)).join(", ");
            let message = format!("{path} is a template. Give its arguments: {path}<{each}>");
            return Err(wrong(message));
        }
        (given, _) => given,
    };
    let name = format!("{path}{arguments}");
    let address = match heading {
        _ if !signature.is_empty() => (
            String::new(),
            format!("static_cast<void (*){signature}>({name})"),
        ),
        Some(heading) if all.iter().any(is_another) => overload(heading, &name, arguments),
        _ => (String::new(), name),
    };
    Ok(Choice { heading, address })
}

fn best<'a, K: Ord>(all: &[&'a Heading], rank: impl Fn(&Heading) -> K) -> Vec<&'a Heading> {
    let highest = all.iter().map(|it| rank(it)).max();
    let best = all.iter().filter(|it| Some(rank(it)) == highest);
    best.copied().collect()
}

/// How well the file's arguments suit it.
fn fit(file: &LaunchFile, heading: &Heading, is_template: bool) -> impl Ord + use<> {
    let names = heading.names();
    let is_named = |key: &&str| names.iter().any(|name| name.as_deref() == Some(key));
    (
        heading.template.is_empty() != is_template,
        file.arguments.keys().filter(is_named).count(),
        names.len() == file.arguments.0.len(),
    )
}

/// The branches of an `#if` may each define the same kernel.
fn identity(heading: &Heading) -> (String, Vec<String>) {
    let types = heading.parameters.iter().map(|it| it.type_name());
    (heading.path(), types.collect())
}

/// A cast picks it out, to a type that may be written in terms of its template's parameters.
fn overload(heading: &Heading, name: &str, arguments: &str) -> (String, String) {
    let types = identity(heading).1.join(", ");
    let template = heading.template.iter().map(|it| match &it.default {
        Some(default) => format!("{} = {default}", it.written),
        None => it.written.clone(),
    });
    let (template, arguments) = match Vec::from_iter(template).join(", ") {
        none if none.is_empty() => ("class = void".into(), "<>"),
        template => (template, arguments),
    };
    (
        format!("template <{template}> using warpdeck_overload = void (*)({types});"),
        format!("static_cast<warpdeck_overload{arguments}>({name})"),
    )
}
