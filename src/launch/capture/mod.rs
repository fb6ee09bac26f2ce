//! Writes a [`Capture`] as a launch file, and a folder of its arrays beside it. Both are private.

mod kernel;
mod regions;

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};

use kernel::Kernel;
use regions::{Regions, toml_number};

use super::build::is_allowed_flag;
use super::entries::definition;
use super::file::VERSION;
use super::types::Type;
use super::{ENDING, is_launch_file};
use crate::arrays::{Element, Header};
use crate::compile::Builder;
use crate::emulator::capture::{Capture, Source};
use crate::folders::create_private;
use crate::geometry::Dim3;

const OPENING: &str = "# Captured by warpdeck.";

/// Fails if a capture must not be saved at `path`. It may replace an earlier capture.
pub fn check_capture_path(path: &Path) -> anyhow::Result<()> {
    let name = path.display();
    ensure!(is_launch_file(path), "the name {name} must end in {ENDING}");
    let is_capture =
        std::fs::read(path).map(|it| it.is_empty() || it.starts_with(OPENING.as_bytes()));
    ensure!(
        is_capture.unwrap_or(!path.exists()),
        "{name} exists and is not a capture, so it is left as it is. Remove it, or give another name"
    );
    let data = data_folder(path);
    ensure!(
        !data.exists() || path.exists() || data.join("kernel.ptx").exists(),
        "{} exists and is not a capture's, so it is left as it is. Give another name",
        data.display()
    );
    Ok(())
}

fn data_folder(path: &Path) -> PathBuf {
    path.with_extension("").with_extension("capture")
}

/// `builder` only leads to the source's headers. Gives the source whose edits will be replayed.
pub fn save_capture(
    capture: &Capture,
    path: &Path,
    builder: &Builder,
) -> anyhow::Result<Option<PathBuf>> {
    let path = &std::path::absolute(path)?;
    check_capture_path(path)?;
    let data = data_folder(path);
    let cannot = || format!("cannot write in {}", data.display());
    create_private(&data).with_context(cannot)?;
    let source = match &capture.source {
        Source::Unknown | Source::None => None,
        Source::File(file) => Some(file.clone()),
        Source::Text(text) => {
            // One that is there already may have been edited.
            let hash = blake3::hash(text.as_bytes()).to_hex();
            let file = data.join(format!("kernel-{hash:.6}.cu"));
            if !file.exists() {
                write_private(&file, text).with_context(cannot)?;
            }
            Some(file)
        }
    };
    let kernel = Kernel::of(capture, source, builder);
    let kernel = kernel.context("the captured PTX lacks the kernel")?;
    let folder = data.file_name().unwrap_or_default().to_string_lossy();
    let regions = Regions::new(capture, &kernel, &folder);
    let text = describe(capture, &kernel, &regions, path, &folder);
    // An earlier capture's arrays would only take room.
    let earlier = std::fs::read_to_string(path).unwrap_or_default();
    for entry in std::fs::read_dir(&data)?.flatten() {
        let name = quoted(&format!("{folder}/{}", entry.file_name().display()));
        if ["file = ", "expect = "]
            .iter()
            .any(|key| earlier.contains(&format!("{key}{name}")))
        {
            std::fs::remove_file(entry.path()).ok();
        }
    }
    for (name, element, bytes) in regions.files() {
        let shape = vec![(bytes.len() / element.map_or(1, Element::bytes)) as u64];
        let header = Header { element, shape };
        header.save(bytes, &data.join(name)).with_context(cannot)?;
    }
    write_private(&data.join("kernel.ptx"), capture.ptx.trim_end_matches('\0'))
        .with_context(cannot)?;
    write_private(path, &text).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(kernel.source)
}

fn write_private(path: &Path, text: &str) -> std::io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(text.as_bytes())?;
    Ok(draft.persist(path).map(drop)?)
}

pub(super) fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

pub(super) fn key(name: &str) -> String {
    toml_edit::Key::new(name).to_string()
}

fn describe(
    capture: &Capture,
    kernel: &Kernel,
    regions: &Regions,
    path: &Path,
    folder: &str,
) -> String {
    let mut text = format!(
        "{OPENING} What the launch left in memory is expected of it.\nversion = {VERSION}\n"
    );
    // The IDE runs an open launch file in place of any source that it names.
    let defined = definition(&capture.ptx, &capture.symbol);
    if let Some(at) = defined.filter(|it| {
        kernel
            .source
            .as_ref()
            .is_some_and(|source| *source != it.file)
    }) {
        text += &format!("# The kernel is at {}.\n", at.to_string().escape_debug());
    }
    let mut line = |key: &str, value: String| text.push_str(&format!("{key} = {value}\n"));
    if let Some(source) = &kernel.source {
        line("source", quoted(&relative(source, path).to_string_lossy()));
        let flags = capture.flags.iter().filter(|it| is_allowed_flag(it));
        let flags = Vec::from_iter(flags.map(|it| quoted(it)));
        if !flags.is_empty() {
            line("flags", format!("[{}]", flags.join(", ")));
        }
    }
    line("ptx", quoted(&format!("{folder}/kernel.ptx")));
    line("kernel", quoted(&kernel.name));
    if kernel.name != capture.symbol {
        line("symbol", quoted(&capture.symbol));
    }
    let extent = |it: Dim3| format!("{:?}", &<[u32; 3]>::from(it)[..it.rank()]);
    line("grid", extent(capture.shape.grid));
    line("block", extent(capture.shape.block));
    if capture.shared_bytes > 0 {
        line("shared_bytes", capture.shared_bytes.to_string());
    }
    if capture.is_cooperative {
        line("cooperative", "true".into());
    }
    let arguments = kernel.parameters.iter().zip(&capture.arguments).enumerate();
    let arguments = arguments.map(|(index, (parameter, bytes))| {
        let value = regions.pointer(index).or_else(|| {
            let is_plain = !regions.has_addresses(bytes);
            is_plain.then(|| plain_value(&parameter.of, bytes, kernel.source.is_some()))?
        });
        let value = value.unwrap_or_else(|| {
            let words = bytes
                .chunks(8)
                .map(|word| word.iter().map(|it| format!("{it:02x}")).collect());
            let relocate = if regions.has_addresses(bytes) {
                ", relocate = true"
            } else {
                ""
            };
            format!(
                "{{ bytes = \"{}\"{relocate} }}",
                Vec::<String>::from_iter(words).join(" ")
            )
        });
        (parameter.key.clone(), value)
    });
    let tables = [
        ("arguments", arguments.collect()),
        ("buffers", regions.buffers()),
        ("variables", regions.variables()),
    ];
    for (title, entries) in tables
        .into_iter()
        .filter(|it: &(_, Vec<_>)| !it.1.is_empty())
    {
        text += &format!("\n[{title}]\n");
        text.extend(
            entries
                .iter()
                .map(|(name, value)| format!("{} = {value}\n", key(name))),
        );
    }
    text
}

/// As a user would write it, if that gives these same bytes.
fn plain_value(of: &Type, bytes: &[u8], has_source: bool) -> Option<String> {
    match of {
        Type::Number(element) => toml_number(*element, bytes),
        Type::Pointer(_) => bytes.iter().all(|it| *it == 0).then(|| "\"null\"".into()),
        Type::Record(_, fields) => {
            let each = fields
                .iter()
                .map(|it| plain_value(&it.of, &bytes[it.offset as usize..], has_source));
            Some(format!(
                "[{}]",
                each.collect::<Option<Vec<_>>>()?.join(", ")
            ))
        }
        // A source may show it to be a structure.
        Type::Opaque(size) if !has_source => {
            let integer = Element::integer(*size as usize, true)?;
            let real = Element::real(*size as usize).filter(|it| it.bytes() >= 4);
            let is_likely = |it: &Element| (1e-12..1e12).contains(&it.get(bytes).real().abs());
            toml_number(real.filter(is_likely).unwrap_or(integer), bytes)
        }
        _ => None,
    }
}

/// From the launch file's folder, if it is near.
fn relative(source: &Path, file: &Path) -> PathBuf {
    let above = file.ancestors().skip(1).take(3).enumerate();
    let mut near = above.filter(|(_, folder)| folder.parent().is_some());
    let found = near.find_map(|(steps, folder)| {
        let up = PathBuf::from_iter(std::iter::repeat_n(Component::ParentDir, steps));
        Some(up.join(source.strip_prefix(folder).ok()?))
    });
    let leads_there =
        |it: &PathBuf| file.with_file_name(it).canonicalize().ok() == source.canonicalize().ok();
    found
        .filter(leads_there)
        .unwrap_or_else(|| source.to_owned())
}
