//! The solutions in a file, a folder or a zip: whose each is, and the exercise that it is for.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use tempfile::TempDir;

use super::archive::is_zip;
use super::listing::{Entry, Listing};
use super::naming::{METADATA, Owner, Submitters, as_first_named};
use super::{HandIn, Person, Submission};
use crate::folders::Folders;
use crate::lessons::Pack;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    ByStudent,
    OneStudent,
}

#[derive(Default)]
pub struct Submissions {
    /// By name.
    pub hand_ins: Vec<HandIn>,
    /// By hand-in, and then in the pack's order.
    pub found: Vec<Submission>,
    /// What a grader should know was passed over, and why.
    pub skipped: Vec<(PathBuf, String)>,
    _unpacked: Vec<TempDir>,
}

/// One hand-in's entries, each with the path that the student gave it.
#[derive(Default)]
struct Bundle<'a> {
    is_late: bool,
    entries: Vec<(PathBuf, &'a Entry)>,
}

struct Search<'a> {
    path: &'a Path,
    pack: &'a Pack,
    only: &'a [usize],
    grouping: Grouping,
}

impl Submissions {
    /// If `only` is one exercise, a file that is not named after any is taken to be for it.
    pub fn find(
        path: &Path,
        (pack, only): (&Pack, &[usize]),
        grouping: Grouping,
        folders: &Folders,
    ) -> anyhow::Result<Self> {
        let search = Search {
            path,
            pack,
            only,
            grouping,
        };
        let metadata =
            (path.metadata()).with_context(|| format!("cannot read {}", path.display()))?;
        let is_usable = metadata.is_file() || metadata.is_dir();
        ensure!(is_usable, "{} is not a file or a folder", path.display());
        if metadata.is_file() && !is_zip(path) {
            return search.one_file();
        }
        let listing = Listing::of(path, folders)?;
        let mut bundles = match grouping {
            Grouping::ByStudent => search.bundles(&listing.entries)?,
            Grouping::OneStudent => {
                let entries = listing.entries.iter().map(|it| (it.path.clone(), it));
                let (is_late, entries) = (false, entries.collect());
                [(Vec::new(), Bundle { is_late, entries })].into()
            }
        };
        // Headers that lie beside files which are named after students are the instructor's.
        let is_student = |it: &Path| {
            bundles
                .keys()
                .flatten()
                .any(|who| it.file_stem() == Some(who.name.as_ref()))
        };
        let loose = bundles
            .get(&Vec::new())
            .into_iter()
            .flat_map(|it| &it.entries);
        let common = loose.filter(|it| is_header(&it.0) && !is_student(&it.0));
        let common =
            BTreeMap::from_iter(common.filter_map(|it| Some((it.0.clone(), it.1.file.clone()?))));
        let mut all = Self::default();
        while let Some((people, bundle)) = bundles.pop_first() {
            all.add(&search, people, &bundle, &common);
        }
        all._unpacked = listing.unpacked;
        Ok(all)
    }

    fn add(
        &mut self,
        search: &Search,
        people: Vec<Person>,
        bundle: &Bundle,
        common: &BTreeMap<PathBuf, PathBuf>,
    ) {
        let files =
            (bundle.entries.iter()).filter_map(|(name, it)| Some((name, *it, it.file.as_ref()?)));
        let is_loose = bundle.entries.iter().all(|it| it.0 == it.1.path);
        let mut own_files = if is_loose {
            common.clone()
        } else {
            BTreeMap::new()
        };
        // A header that was uploaded twice is still included by its first name.
        own_files.extend(files.clone().filter_map(|(name, _, file)| {
            let stem = as_first_named(name.file_stem()?.to_str()?)?.0;
            Some((
                name.with_file_name(stem)
                    .with_added_extension(name.extension()?),
                file.clone(),
            ))
        }));
        own_files.extend(
            files
                .clone()
                .map(|(name, _, file)| (name.clone(), file.clone())),
        );
        let own_files = Arc::new(own_files);
        let mut notes = Vec::from_iter(bundle.is_late.then(|| "late".to_owned()));
        let mut skip = |name: &Path, entry: &Entry, why: &str| {
            // A zip that is the whole hand-in has no name inside it.
            let name = name.file_name().map_or(&*entry.path, |_| name);
            notes.push(format!("skipped {}: {why}", name.display()));
            self.skipped
                .push((search.path.join(&entry.path), why.to_owned()));
        };
        for (name, entry) in &bundle.entries {
            entry.trouble.iter().for_each(|why| skip(name, entry, why));
        }
        let mut found = Vec::new();
        for (name, entry, file) in files {
            let named = search.named(name);
            let Some(exercise) = named.map(|it| it.0).or(search.sole()) else {
                if stem_of(name).is_some() {
                    skip(name, entry, "it is not named after an exercise");
                }
                continue;
            };
            if stem_of(name).is_some()
                && (search.only.is_empty() || search.only.contains(&exercise))
            {
                let rank = (
                    named.is_none(),
                    name.iter().count(),
                    Reverse(named.map(|it| it.1)),
                );
                found.push((exercise, rank, name, entry, file));
            }
        }
        found.sort_by_key(|it| (it.0, it.1, it.2));
        for files in found.chunk_by(|one, other| one.0 == other.0) {
            if let [first, others @ ..] = files
                && !others.is_empty()
            {
                let others = Vec::from_iter(others.iter().map(|it| it.2.to_string_lossy()));
                notes.push(format!(
                    "{} counts, and not {}",
                    first.2.display(),
                    others.join(" or ")
                ));
            }
            self.found
                .extend(files.iter().enumerate().map(|(place, it)| Submission {
                    hand_in: self.hand_ins.len(),
                    exercise: it.0,
                    counts: place == 0,
                    shown: search.path.join(&it.3.path),
                    file: it.4.clone(),
                    name: it.2.clone(),
                    own_files: Arc::clone(&own_files),
                }));
        }
        if !people.is_empty() || !found.is_empty() || search.grouping == Grouping::OneStudent {
            self.hand_ins.push(HandIn { people, notes });
        }
    }
}

impl Search<'_> {
    fn sole(&self) -> Option<usize> {
        self.only.first().copied().filter(|_| self.only.len() == 1)
    }

    /// The exercise that a file is named after, and the number of the copy.
    fn named(&self, file: &Path) -> Option<(usize, u32)> {
        let stem = stem_of(file)?;
        let of_copy = || as_first_named(stem).and_then(|it| Some((self.pack.named(it.0)?, it.1)));
        self.pack.named(stem).map(|it| (it, 0)).or_else(of_copy)
    }

    fn one_file(&self) -> anyhow::Result<Submissions> {
        let (path, named) = (self.path, self.pack.solved_by(self.path));
        let exercise = self.sole().or(named).with_context(|| {
            format!(
                "{} is not named after an exercise: say which with --exercise",
                path.display()
            )
        })?;
        let file = std::path::absolute(path)?;
        let beside = file.parent().and_then(|it| it.read_dir().ok());
        let beside = beside.into_iter().flatten().flatten();
        // Other sources may be classmates', unless the names are those of exercises.
        let is_own = |it: &Path| is_header(it) || named.and(self.named(it)).is_some();
        let own_files = beside.filter(|it| is_own(&it.path()) && !it.path().is_symlink());
        let submission = Submission {
            hand_in: 0,
            exercise,
            counts: true,
            shown: path.to_owned(),
            name: file.file_name().unwrap_or_default().into(),
            own_files: Arc::new(
                own_files
                    .map(|it| (it.file_name().into(), it.path()))
                    .collect(),
            ),
            file,
        };
        Ok(Submissions {
            hand_ins: vec![HandIn::default()],
            found: vec![submission],
            ..Submissions::default()
        })
    }

    fn bundles<'e>(
        &self,
        entries: &'e [Entry],
    ) -> anyhow::Result<BTreeMap<Vec<Person>, Bundle<'e>>> {
        let top = self.top(entries);
        let submitters = match entries.iter().find(|it| it.path == top.join(METADATA)) {
            Some(Entry {
                path,
                file: Some(file),
                ..
            }) => Submitters::read(file)
                .with_context(|| format!("cannot read {}", self.path.join(path).display()))?,
            _ => Submitters::default(),
        };
        let mut bundles = BTreeMap::<_, Bundle>::new();
        for entry in entries {
            let mut parts = entry.path.strip_prefix(&top).unwrap_or("".as_ref()).iter();
            let Some(first) = parts.next().map(Path::new) else {
                continue;
            };
            let is_folder = !is_zip(first) && (entry.is_folder || parts.clone().next().is_some());
            let by_site = submitters.owner(&first.to_string_lossy(), is_folder);
            let by_site = by_site.filter(|_| self.named(first).is_none());
            let owner = by_site.unwrap_or_else(|| self.plain_owner(first, is_folder));
            let bundle = bundles.entry(owner.people).or_default();
            bundle.is_late |= owner.is_late;
            let name = Path::new(&owner.rest).iter().chain(parts).collect();
            bundle.entries.push((name, entry));
        }
        Ok(bundles)
    }

    fn plain_owner(&self, first: &Path, is_folder: bool) -> Owner {
        let whole = first.to_string_lossy();
        let (name, rest) = match (is_folder, first.file_stem()) {
            (true, _) => (Some(&*whole), ""),
            (_, Some(stem)) if is_zip(first) => (stem.to_str(), ""),
            _ if self.named(first).is_none() => (self.sole().and(stem_of(first)), &*whole),
            _ => (None, &*whole),
        };
        let person = |name: &str| Person {
            name: name.to_owned(),
            ..Person::default()
        };
        Owner {
            people: Vec::from_iter(name.map(person)),
            is_late: false,
            rest: rest.to_owned(),
        }
    }

    /// Where the hand-ins lie: inside a lone folder, if a site's names or a zip's students are there.
    fn top(&self, entries: &[Entry]) -> PathBuf {
        let [first, inside @ ..] = entries else {
            return PathBuf::new();
        };
        let is_named = |it: &Entry| {
            let name = it.path.file_name().unwrap_or_default().to_string_lossy();
            name == METADATA || Submitters::default().owner(&name, it.is_folder).is_some()
        };
        let children = inside
            .iter()
            .filter(|it| it.path.parent() == Some(&first.path));
        let holds_students = children.clone().nth(1).is_some()
            && !self.path.is_dir()
            && children.clone().all(|it| self.named(&it.path).is_none());
        let is_wrapper = !is_named(first)
            && inside.iter().all(|it| it.path.starts_with(&first.path))
            && (holds_students || children.clone().any(is_named));
        if is_wrapper {
            first.path.clone()
        } else {
            PathBuf::new()
        }
    }
}

/// None unless it is a CUDA source. Notepad adds `.txt` unasked.
fn stem_of(file: &Path) -> Option<&str> {
    let name = file.file_name()?.to_str()?;
    let without = |ending: &str| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then(|| stem.trim())
    };
    [".cu.txt", ".cu.cu", ".cu"].into_iter().find_map(without)
}

fn is_header(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    ["h", "cuh", "hpp", "hxx", "inc", "inl"]
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it))
}
