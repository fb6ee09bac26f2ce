//! Modules that share a parent import each other one way only, at every depth.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

type ModulePath = Vec<String>;

/// `a::{b, c::d}` is `a::b` and `a::c::d`.
fn expand(tree: &str) -> Vec<String> {
    let innermost = Regex::new(r"([\w:]*)\{([^{}]*)\}").unwrap();
    let mut flat = Regex::new(r" as \w+|\s")
        .unwrap()
        .replace_all(tree, "")
        .into_owned();
    while let Some(group) = innermost.captures(&flat) {
        let names = group[2].split(',').filter(|name| !name.is_empty());
        let paths: Vec<_> = names.map(|name| format!("{}{name}", &group[1])).collect();
        flat.replace_range(group.get(0).unwrap().range(), &paths.join(","));
    }
    flat.split(',').map(str::to_owned).collect()
}

/// Each module, with the full paths that its code names.
fn mentions() -> BTreeMap<ModulePath, Vec<ModulePath>> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let ignored = Regex::new(r"//.*|(?s)#\[cfg\(test\)\].*").unwrap();
    let mention = Regex::new(r"\buse ([^;]*);|\b((?:crate|super)(?:::\w+)+)").unwrap();
    let files = ignore::Walk::new(&source)
        .flatten()
        .map(ignore::DirEntry::into_path);
    let read = |file: std::path::PathBuf| {
        let name = file
            .strip_prefix(&source)
            .ok()?
            .to_str()?
            .strip_suffix(".rs")?;
        let module: ModulePath = name
            .trim_end_matches("/mod")
            .split('/')
            .map(Into::into)
            .collect();
        let text = std::fs::read_to_string(&file).unwrap();
        let absolute = |path: String| {
            let mut full = module.clone();
            for name in path.split("::") {
                match name {
                    "crate" => full.clear(),
                    "super" => drop(full.pop()),
                    "self" => {}
                    _ => full.push(name.to_owned()),
                }
            }
            full
        };
        let text = ignored.replace_all(&text, "");
        let found = mention.captures_iter(&text);
        let paths = found.flat_map(|it| expand(it.get(1).or(it.get(2)).unwrap().as_str()));
        Some((module.clone(), paths.map(absolute).collect()))
    };
    files.filter_map(read).collect()
}

/// The module that defines what `path` names, through any re-exports.
fn home<'a>(path: &'a [String], all: &'a BTreeMap<ModulePath, Vec<ModulePath>>) -> &'a [String] {
    let depth = (0..=path.len()).rfind(|&depth| all.contains_key(&path[..depth]));
    let (module, rest) = path.split_at(depth.unwrap_or(0));
    let mut imports = all.get(module).into_iter().flatten();
    let passed_on = imports.find(|it| it.last() == rest.first() && !path.starts_with(it));
    passed_on
        .filter(|it| {
            it.len() > module.len()
                && it.starts_with(module)
                && all.contains_key(&it[..=module.len()])
        })
        .map_or(module, |it| home(it, all))
}

#[test]
fn siblings_import_each_other_one_way_only() {
    let all = mentions();
    let mut edges = BTreeSet::new();
    for (module, paths) in &all {
        for target in paths.iter().map(|path| home(path, &all)) {
            let fork = module.iter().zip(target).position(|(a, b)| a != b);
            edges.extend(fork.map(|at| (module[..=at].join("::"), target[..=at].join("::"))));
        }
    }
    assert!(edges.contains(&("run::execution".into(), "run::start".into())));
    // What is left once no more ends can be trimmed is cycles.
    loop {
        let (from, to): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let before = edges.len();
        edges.retain(|edge| to.contains(&edge.0) && from.contains(&edge.1));
        if edges.len() == before {
            break;
        }
    }
    assert!(edges.is_empty(), "{edges:#?}");
}
