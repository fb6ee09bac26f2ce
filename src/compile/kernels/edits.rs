//! Which kernels an edit has changed, if it has changed nothing else.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::{Form, Outline, Word};
use crate::cxx::is_name;

/// With these, the host's code can tell one build of a kernel from another.
const SEEN_BY_HOST: [&str; 2] = ["cudaOccupancy", "cudaFuncGetAttributes"];

/// A program's words, sorted by who can be affected by them.
#[derive(Default)]
struct Parts<'a> {
    /// All that may bear on the host's code or on a launch's arguments, in order.
    fixed: Vec<&'a str>,
    /// By name: the bodies of kernels and device functions, and what only they use.
    device: BTreeMap<&'a str, Vec<&'a str>>,
    kernels: BTreeSet<&'a str>,
    /// Device functions that can be called with no mention of their names.
    implicit: BTreeSet<&'a str>,
    /// The names in what is fixed and may run on the device.
    shared: BTreeSet<&'a str>,
}

/// The bare names of the kernels whose code may differ. None if anything else may.
pub fn edited_kernels(before: &[Outline], after: &[Outline]) -> Option<BTreeSet<String>> {
    let (before, after) = (Parts::of(before), Parts::of(after));
    let is_seen = |word: &&str| SEEN_BY_HOST.iter().any(|it| word.starts_with(it));
    if before.fixed != after.fixed || after.fixed.iter().any(is_seen) {
        return None;
    }
    let names = before.device.keys().chain(after.device.keys()).copied();
    let mut edited: BTreeSet<_> = names
        .filter(|it| before.device.get(it) != after.device.get(it))
        .collect();
    // A static variable keeps the bytes that it had at the launch, whatever it now starts with.
    let has_static = |words: &Vec<&str>| {
        words
            .windows(2)
            .any(|it| it[0] == "static" && it[1] != "__shared__")
    };
    if edited
        .iter()
        .filter_map(|it| after.device.get(it))
        .any(has_static)
    {
        return None;
    }
    loop {
        let uses_one = |words: &[&str]| words.iter().any(|it| edited.contains(it));
        let callers = after
            .device
            .iter()
            .filter(|it| !edited.contains(it.0) && uses_one(it.1));
        match Vec::from_iter(callers.map(|it| *it.0)) {
            more if more.is_empty() => break,
            more => edited.extend(more),
        }
    }
    let reaches_any = |it: &&str| {
        after.implicit.contains(it) || (after.shared.contains(it) && !after.kernels.contains(it))
    };
    let is_everywhere = edited.iter().any(reaches_any);
    let kernels = after
        .kernels
        .iter()
        .filter(|it| is_everywhere || edited.contains(*it));
    Some(kernels.map(|it| it.to_string()).collect())
}

impl<'a> Parts<'a> {
    fn of(files: &[Outline<'a>]) -> Self {
        let mut parts = Self::default();
        let mut owners: Vec<_> = files.iter().map(|it| parts.owners(it)).collect();
        // How often each name stands outside device code. A macro's own definition is once.
        let mut uses = BTreeMap::<&str, usize>::new();
        for (file, owners) in files.iter().zip(&owners) {
            let outside = file.words.iter().zip(owners).filter(|it| it.1.is_none());
            outside.for_each(|(word, _)| *uses.entry(word.text).or_default() += 1);
        }
        for (file, owners) in files.iter().zip(&mut owners) {
            for (name, value) in numbers(file).filter(|it| uses.get(it.0) == Some(&1)) {
                owners[value] = Some(name);
            }
            let mut directive = None;
            for (word, owner) in file.words.iter().zip(owners.iter()) {
                let list = match owner {
                    Some(name) => parts.device.entry(name).or_default(),
                    None => &mut parts.fixed,
                };
                if std::mem::replace(&mut directive, word.directive).is_some() && word.text == "#" {
                    list.push("\n");
                }
                list.push(word.text);
            }
            // Where a directive ends, and a space before a macro's bracket, have a meaning too.
            for words in file.directives().filter(|it| !is_pragma(it)) {
                let takes_arguments =
                    matches!(words, [_, _, name, next, ..] if name.span.end == next.span.start);
                parts.fixed.extend(words.iter().map(|_| "#"));
                parts.fixed.push(if takes_arguments { "(" } else { " " });
            }
        }
        // A macro that no kernel uses may be for a header of the system's.
        let is_used = |name: &str| parts.device.values().flatten().any(|it| *it == name);
        let values = files
            .iter()
            .flat_map(|file| numbers(file).map(|it| (it.0, file.words[it.1].text)));
        let unused: Vec<_> = values.filter(|it| !is_used(it.0)).map(|it| it.1).collect();
        parts.fixed.extend(unused);
        parts
    }

    /// For each word, the device function whose body holds it.
    fn owners(&mut self, file: &Outline<'a>) -> Vec<Option<&'a str>> {
        let mut owners = vec![None; file.words.len()];
        for item in &file.items {
            let head = item.whole.start..item.body.start;
            match item.form {
                Form::Kernel => drop(self.kernels.insert(item.name)),
                Form::DeviceFunction if item.is_member || item.name == "operator" => {
                    self.implicit.insert(item.name);
                }
                Form::DeviceFunction => {}
                Form::Declaration if file.code(head).any(|it| it == "=") => {
                    self.shared
                        .extend(file.code(item.whole.clone()).filter(|it| *it != item.name));
                    continue;
                }
                Form::OtherFunction => {
                    self.shared.extend(file.code(item.body.clone()));
                    continue;
                }
                Form::Class | Form::Declaration => continue,
            }
            owners[item.body.clone()].fill(Some(item.name));
        }
        let mut start = 0;
        for words in file.words.chunk_by(|a, b| a.directive == b.directive) {
            let range = start..start + words.len();
            start = range.end;
            // A directive in a body lasts beyond it.
            if words[0].directive.is_some() && !is_pragma(words) {
                owners[range].fill(None);
                self.shared.extend(words.iter().skip(3).map(|it| it.text));
            }
        }
        owners
    }
}

fn is_pragma(directive: &[Word]) -> bool {
    matches!(directive, [_, first, second, ..] if (first.text, second.text) == ("pragma", "unroll"))
}

/// Each macro or constant that is one number, with the place of that number.
fn numbers<'a>(file: &Outline<'a>) -> impl Iterator<Item = (&'a str, usize)> {
    let texts = |range: std::ops::Range<usize>| {
        let words = file.words.get(range).unwrap_or_default();
        Vec::from_iter(words.iter().map(|it| it.text))
    };
    let is_number = |text: &str| crate::cxx::is_number(text);
    let macros = (0..file.words.len())
        .filter(|&at| file.words[at].text == "#")
        .filter_map(move |at| {
            let is_whole = file
                .words
                .get(at + 4)
                .is_none_or(|it| it.directive != file.words[at].directive);
            match texts(at..at + 4)[..] {
                ["#", "define", name, value] if is_whole && is_number(value) => {
                    Some((name, at + 3))
                }
                _ => None,
            }
        });
    let constants = file
        .items
        .iter()
        .filter(|it| !it.is_member)
        .filter_map(move |item| {
            let words = Vec::from_iter(file.code(item.whole.clone()));
            match words[..] {
                ["const" | "constexpr", .., name, "=", value, ";"]
                | ["static", "const" | "constexpr", .., name, "=", value, ";"]
                    if is_number(value)
                        && is_name(name)
                        && !words.iter().any(|it| it.starts_with("__")) =>
                {
                    Some((name, item.whole.end - 2))
                }
                _ => None,
            }
        });
    macros.chain(constants)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROGRAM: &str = "#include <cstdio>\n#define PAD 1\n#define BLOCK 256\n#define _FILE_OFFSET_BITS 64\n\
        const int TURNS = 3;\nconst int N = 1000;\n\
        struct Pair { int a; __device__ int sum() const { return a + 7; } };\n\
        __device__ int twice(int x) { return 2 * x; }\n\
        __host__ __device__ int both(int x) { return x + 5; }\n\
        namespace n { template <class T, int K = 4> __global__ void __launch_bounds__(256) first(T* out) {\n\
        #pragma unroll 2\n for (int k = 0; k < TURNS; k++) out[k] = twice(N) + 11; } }\n\
        extern \"C\" __global__ void second(int* out) { __shared__ int s[BLOCK + PAD]; out[0] = both(13); }\n\
        int main() { n::first<<<N, BLOCK>>>((int*)0); second<<<1, 17>>>(0); }\n";

    #[track_caller]
    fn check(from: &str, to: &str, expected: Option<&str>) {
        assert_eq!(PROGRAM.matches(from).count(), 1);
        let after = PROGRAM.replace(from, to);
        let [before, after] = [PROGRAM, &after].map(|it| Outline::of(it.as_bytes()));
        let edited = after.and_then(|after| edited_kernels(&[before.unwrap()], &[after]));
        let edited = edited.map(|it| Vec::from_iter(it).join(" "));
        assert_eq!(edited.as_deref(), expected);
    }

    #[test]
    fn an_edit_of_device_code_names_the_kernels_that_reach_it() {
        check("+ 11", "+ 12;\n\n", Some("first"));
        check("unroll 2", "unroll", Some("first"));
        check("2 * x", "3 * x", Some("first"));
        check("both(13)", "14", Some("second"));
        check("a + 7", "a", Some("first second"));
        check("PAD 1", "PAD 0", Some("second"));
        check("TURNS = 3", "TURNS = 4", Some("first"));
        check("int main", "// note\r\n\tint  main", Some(""));
    }

    #[test]
    fn an_edit_that_the_host_may_feel_needs_the_whole_program() {
        check("17", "18", None);
        check("BLOCK 256", "BLOCK 128", None);
        check("N = 1000", "N = 10", None);
        check("BITS 64", "BITS 32", None);
        check("x + 5", "x + 6", None);
        check("int a;", "long a;", None);
        check("(T* out)", "(T* out, int n = 0)", None);
        check("bounds__(256)", "bounds__(32)", None);
        check("+ 11;", ";\n#undef BLOCK\n#define BLOCK 1\n", None);
        check("+ 11;", "; static int count = 2;", None);
        check("+ 11;", "; {", None);
        check("+ 11; }", "; } int extra() { return 1; }", None);
    }
}
