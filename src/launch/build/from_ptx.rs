//! A plan from PTX alone, which needs no compiler.

use std::collections::BTreeMap;
use std::path::Path;

use crate::arrays::Number;
use crate::compile::BuildRequest;
use crate::emulator::capture::is_name_of;
use crate::emulator::findings::bare_name;
use crate::geometry::source::whole_number;
use crate::launch::file::{LaunchFile, text_of};
use crate::launch::headings::{Heading, Headings};
use crate::launch::plan::{Parameter, Plan};
use crate::launch::types::Type;
use crate::launch::{Mistake, entries};

const LIMIT_MB: u64 = 256;

pub fn plan(request: &BuildRequest, file: &LaunchFile, path: &Path) -> Result<Plan, Mistake> {
    let ptx = text_of(path, &request.overlays, LIMIT_MB).map_err(|cause| {
        file.mistake(
            file.code_line,
            format!("cannot read {}: {cause}", path.display()),
        )
    })?;
    let ptx = ptx.trim_end_matches('\0');
    let all = entries::entries(ptx);
    let wanted = file.symbol.as_ref().unwrap_or(&file.kernel);
    let exact = all.iter().find(|it| it.symbol == wanted);
    let near = Vec::from_iter(all.iter().filter(|it| is_name_of(wanted, it.symbol)));
    let list = |entries: &mut dyn Iterator<Item = &entries::Entry>| {
        let names = entries.map(|it| entries::source_name(it.symbol));
        Vec::from_iter(names.take(12).map(|(name, types)| name + &types)).join(", ")
    };
    let name = path.file_name().unwrap_or_default().display();
    let entry = match (exact, &near[..]) {
        (Some(entry), _) | (_, &[entry]) => Ok(entry),
        _ if all.is_empty() => Err(format!("{name} is not the PTX of any kernel")),
        (_, []) => Err(format!(
            "{name} has no kernel {wanted}, only {}",
            list(&mut all.iter())
        )),
        _ => Err(format!(
            "several kernels fit: {}",
            list(&mut near.iter().copied())
        )),
    };
    let entry = entry.map_err(|message| file.mistake(file.kernel_line, message))?;
    let mut names = names(request, file, ptx, entry).into_iter().flatten();
    let parameters = entry.parameters.iter().map(|of| Parameter {
        name: names.next().flatten(),
        of: of.clone(),
    });
    let constants = request.defines.iter().filter_map(|it| {
        Some((
            it.name.clone(),
            Number::Whole(whole_number(&it.value).ok()?),
        ))
    });
    Ok(Plan {
        file: file.clone(),
        cubin: None,
        symbol: entry.symbol.into(),
        parameters: parameters.collect(),
        variables: variables(file, ptx, BTreeMap::new())?,
        constants: constants.collect(),
        references: Vec::new(),
        ptx: ptx.into(),
    })
}

/// Those in the source that its line table leads to, if the launch file goes by them.
fn names(
    request: &BuildRequest,
    file: &LaunchFile,
    ptx: &str,
    entry: &entries::Entry,
) -> Option<Vec<Option<String>>> {
    let at = entries::definition(ptx, entry.symbol)?;
    let headings = Headings::of(&text_of(&at.file, &request.overlays, 4).ok()?);
    let is_it = |it: &&Heading| {
        it.lines.contains(&(at.line as usize).saturating_sub(1))
            && it.name == bare_name(entry.symbol)
    };
    let names = headings.functions.iter().find(is_it)?.names();
    let is_known = |key: &str| names.contains(&Some(key.into()));
    (names.len() == entry.parameters.len() && file.arguments.keys().all(is_known)).then_some(names)
}

/// The symbol and the type of each variable that the file names. `typed` are those of a source.
pub fn variables(
    file: &LaunchFile,
    ptx: &str,
    mut typed: BTreeMap<String, Type>,
) -> Result<BTreeMap<String, (Option<String>, Type)>, Mistake> {
    let declared = Vec::from_iter(entries::variables(ptx));
    let each = file.variables.0.iter().map(|(name, value)| {
        let path = |it: &entries::Variable| entries::source_name(it.symbol).0;
        let exact = (declared.iter()).find(|it| it.symbol == name || path(it) == *name);
        let found = exact.or_else(|| declared.iter().find(|it| is_name_of(name, it.symbol)));
        let bytes = found.map(|it| Type::Array(Type::Unknown.into(), it.bytes));
        let of = typed.remove(name).or(bytes).ok_or_else(|| {
            let message = format!("{name} is not a __device__ or __constant__ variable here");
            file.mistake(value.line, message)
        })?;
        Ok((name.clone(), (found.map(|it| it.symbol.into()), of)))
    });
    each.collect()
}
