//! A Makefile's rules, from make's data base: which goal compiles a file, without running any.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::step::{is_binary, is_compiler};
use crate::compile::is_source;
use crate::compile::paths::tidy;

/// How deep variables may refer to variables.
const MOST_EXPANSIONS: usize = 5;
const LONGEST_RECIPE: usize = 1 << 16;

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^([\w.-]+) :?= (.*)$").expect("a valid pattern"));
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$[({]([\w.-]+)[)}]").expect("a valid pattern"));

#[derive(Default)]
struct Rule {
    prerequisites: Vec<String>,
    /// The words of its recipe, with plain variables filled in.
    words: Vec<String>,
}

impl Rule {
    /// Whether its own recipe, or make's, makes a program or a shared library.
    fn links(&self, target: &str) -> bool {
        let is_namesake =
            |it: &String| it != target && Path::new(it).with_extension("") == Path::new(target);
        let is_compile_only = |word: &&String| {
            ["-c", "-dc", "-M", "-MM", "-E", "-ptx", "-cubin"].contains(&word.as_str())
        };
        match self.words.is_empty() {
            true => self.prerequisites.iter().any(is_namesake),
            false => {
                self.words.iter().filter(|it| is_compiler(it)).count()
                    > self.words.iter().filter(is_compile_only).count()
            }
        }
    }
}

pub struct Rules {
    folder: PathBuf,
    rules: BTreeMap<String, Rule>,
}

impl Rules {
    pub fn parse(output: &str, folder: &Path) -> Self {
        let database = output.rsplit_once("# Make data base").unwrap_or_default().1;
        let (variables, rest) = database
            .split_once("\n# Implicit Rules")
            .unwrap_or_default();
        let pair = |found: Captures| (found[1].to_owned(), found[2].to_owned());
        let variables: BTreeMap<_, _> = VARIABLE.captures_iter(variables).map(pair).collect();
        let expand = |mut text: String| {
            let value = |found: &Captures| variables.get(&found[1]).cloned().unwrap_or_default();
            for _ in 0..MOST_EXPANSIONS {
                if text.len() < LONGEST_RECIPE {
                    text = REFERENCE.replace_all(&text, value).into_owned();
                }
            }
            let words = text.split(|c: char| c.is_whitespace() || ";&|()".contains(c));
            let words = words.map(|word| {
                word.trim_start_matches(['@', '+'])
                    .trim_matches(['"', '\''])
            });
            words
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect()
        };
        let mut rules = BTreeMap::new();
        let is_written =
            |block: &&str| !block.contains("# Not a target") && !block.contains("(built-in)");
        for block in rest.split("\n\n").filter(is_written) {
            let lines = block.lines().filter(|line| !line.starts_with('#'));
            let (recipe, heads): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with('\t'));
            // A target's own variables are printed as `target: NAME = value`.
            let mut heads = heads.into_iter().filter(|line| !line.contains("= "));
            if let Some((name, needs)) = heads.find_map(|line| line.split_once(':')) {
                let needs = needs.trim_start_matches(':').split_whitespace();
                let rule = Rule {
                    prerequisites: needs.map(str::to_owned).collect(),
                    words: expand(recipe.join(" ")),
                };
                rules.entry(name.to_owned()).or_insert(rule);
            }
        }
        Self {
            folder: folder.to_owned(),
            rules,
        }
    }

    /// The goal of this name, or else the one whose recipe makes a file of this name.
    pub fn goal_named(&self, name: &str) -> Option<String> {
        let writes_it = |rule: &Rule| {
            rule.words
                .windows(2)
                .any(|it| it[0] == "-o" && it[1].trim_start_matches("./") == name)
        };
        let fits = |(target, rule): (&String, &Rule)| {
            let source = |it: &String| Some(self.folder.join(it.replace('%', stem(target, name)?)));
            rule.links(target)
                && rule
                    .prerequisites
                    .first()
                    .and_then(source)
                    .is_some_and(|it| it.is_file())
        };
        if self.rules.contains_key(name) || self.rules.iter().any(fits) {
            return Some(name.to_owned());
        }
        Some(
            self.rules
                .iter()
                .find(|(_, rule)| writes_it(rule))?
                .0
                .clone(),
        )
    }

    /// The goals whose own recipe links a program of the source `path`, or of one in that folder.
    pub fn goals_linking(&self, path: &Path) -> Vec<String> {
        let mut goals = Vec::new();
        let name = path
            .strip_prefix(&self.folder)
            .unwrap_or(path)
            .to_string_lossy();
        for (target, rule) in self
            .rules
            .iter()
            .filter(|(target, rule)| rule.links(target))
        {
            let is_part =
                target.ends_with(".o") || target.ends_with(".d") || target.starts_with('.');
            if is_part {
                continue;
            }
            if target.contains('%') {
                let found = rule.prerequisites.first().and_then(|it| stem(it, &name));
                goals.extend(found.map(|stem| target.replace('%', stem)));
            } else if self.reaches(rule, path, &mut BTreeSet::new()) {
                goals.push(target.clone());
            }
        }
        // Among `b`, `debug` and `profile`, the goal for `b.cu` is the first.
        let is_namesake = |goal: &String| Path::new(goal).file_stem() == path.file_stem();
        if goals.iter().any(is_namesake) {
            goals.retain(is_namesake);
        }
        goals.dedup();
        goals
    }

    fn reaches<'a>(&'a self, rule: &'a Rule, path: &Path, seen: &mut BTreeSet<&'a str>) -> bool {
        let names_it = |word: &String| {
            let file = tidy(&self.folder.join(word));
            let has_no_rule = self.rules.get(word).is_none_or(|it| it.words.is_empty());
            match word.ends_with(".o") {
                true => {
                    has_no_rule && (file.file_stem() == path.file_stem() || path == self.folder)
                }
                false if word.contains('*') => {
                    file.with_file_name("") == path.with_file_name("")
                        && file.extension() == path.extension()
                }
                false => is_source(&file) && file.starts_with(path),
            }
        };
        rule.prerequisites.iter().chain(&rule.words).any(names_it)
            || rule
                .prerequisites
                .iter()
                .filter(|it| is_binary(it))
                .any(|name| {
                    seen.insert(name)
                        && self
                            .rules
                            .get(name)
                            .is_some_and(|it| self.reaches(it, path, seen))
                })
    }
}

/// What `%` stands for, if `name` fits the pattern.
fn stem<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    let (start, end) = pattern.split_once('%')?;
    name.strip_prefix(start)?.strip_suffix(end)
}
