//! An extension's kernels without its host code. PyTorch's headers take nvcc half a minute, and
//! the kernels seldom need them.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::is_extension;
use crate::cxx::declarators::Declaration;
use crate::cxx::statements::{Item, items};
use crate::cxx::stretch::{Stretch, leaves};
use crate::cxx::{included_names, tokens};

/// The starts of the names of the headers that only host code needs.
const HOSTS_HEADERS: [&str; 12] = [
    "torch/",
    "pybind11/",
    "ATen/ATen.h",
    "ATen/Dispatch",
    "ATen/Functions.h",
    "ATen/Tensor",
    "ATen/core/Tensor.h",
    "ATen/cuda/CUDA",
    "ATen/cuda/Exceptions.h",
    "ATen/ops/",
    "c10/core/",
    "c10/cuda/CUDA",
];
const NAMESPACES: [&str; 5] = ["at", "c10", "py", "pybind11", "torch"];
const MACROS: [&str; 5] = ["AT_", "C10_CUDA_", "PYBIND11_", "STABLE_TORCH_", "TORCH_"];
/// What code may be counting on those headers for.
const STANDARD_HEADERS: [&str; 9] = [
    "algorithm",
    "cassert",
    "cfloat",
    "climits",
    "cmath",
    "cstdint",
    "cstdio",
    "limits",
    "vector",
];
/// By a word of the code that needs it.
const SMALL_HEADERS: [(&str, &str); 5] = [
    ("half", "cuda_fp16.h"),
    ("bfloat16", "cuda_bf16.h"),
    ("Half", "c10/util/Half.h"),
    ("BFloat16", "c10/util/BFloat16.h"),
    ("std::array", "array"),
];

/// Every line keeps its number. There is none if the kernels themselves need more of PyTorch.
/// `also` is text that will follow it, such as a kernel's name with its template arguments.
pub fn kernels_alone(text: &str, also: &str) -> Option<String> {
    if !is_extension(text) {
        return None;
    }
    let mut kept = text.as_bytes().to_owned();
    let mut blank = |span: Range<usize>| {
        let bytes = kept[span].iter_mut().filter(|byte| **byte != b'\n');
        bytes.for_each(|byte| *byte = b' ');
    };
    let code = blanked_directives(text);
    let mut rest = String::from(also);
    for span in hosts_items(&code, &mut rest) {
        // A directive may have its other half outside.
        let mut at = span.start;
        for line in code[span].split_inclusive('\n') {
            if !line.trim().is_empty() {
                blank(at..at + line.len());
            }
            at += line.len();
        }
    }
    for name in included_names(text.as_bytes()) {
        let is_hosts = |start: &&str| text[name.start + 1..].starts_with(start);
        if HOSTS_HEADERS.iter().any(is_hosts) {
            blank(text[..name.start].rfind('#')?..name.end);
        }
    }
    let kept = String::from_utf8(kept).ok()?;
    // A kernel may count on a `using namespace at` that has gone.
    let is_unqualified = ["Accessor", "acc_type"].iter().any(|it| rest.contains(it));
    if uses_torch(&rest) || is_unqualified {
        return None;
    }
    let is_needed = |(word, _): &&(&str, _)| kept.contains(word) || also.contains(word);
    let small = SMALL_HEADERS.iter().filter(is_needed).map(|it| it.1);
    let includes = STANDARD_HEADERS.into_iter().chain(small);
    let includes = String::from_iter(includes.map(|name| format!("#include <{name}>\n")));
    let macros = "#if __has_include(<c10/macros/Macros.h>)\n#include <c10/macros/Macros.h>\n#endif";
    Some(format!("{includes}{macros}\n#line 1\n{kept}"))
}

/// With every other byte where it was.
fn blanked_directives(text: &str) -> String {
    let mut code = text.as_bytes().to_owned();
    for lexeme in crate::cxx::lexemes(text.as_bytes()).filter(|it| it.in_directive) {
        let bytes = code[lexeme.span].iter_mut().filter(|it| **it != b'\n');
        bytes.for_each(|byte| *byte = b' ');
    }
    String::from_utf8_lossy(&code).into_owned()
}

/// The declarations that use PyTorch on the host, and the functions that call those. The text of
/// the others is added to `rest`.
fn hosts_items(code: &str, rest: &mut String) -> Vec<Range<usize>> {
    let all = leaves(code);
    let offset = |part: &str| part.as_ptr() as usize - code.as_ptr() as usize;
    let (mut spans, mut gone, mut end) = (Vec::new(), HashSet::new(), 0);
    for item in items(Stretch::new(code, &all)) {
        let (whole, heading) = match item {
            Item::Definition(it) => (it.whole, it.heading),
            Item::Simple(it) => (it, it),
        };
        let Some(text) = whole.filled().map(Stretch::text) else {
            continue;
        };
        // An item's text leaves out its `template <...>`.
        let before = &code[end..offset(text)];
        let template = tokens(before).find(|it| it.text == "template");
        let start = end + template.map_or(before.len(), |it| it.offset);
        end = offset(text) + text.len();
        let is_devices = ["__global__", "__device__", "__constant__"]
            .iter()
            .any(|word| whole.has_token(word))
            || whole.peek() == "namespace";
        let calls_gone = tokens(text).any(|token| gone.contains(token.text));
        if !is_devices && (calls_gone || uses_torch(text)) {
            let declared = Declaration::of_statement(heading);
            gone.extend(
                declared
                    .iter()
                    .flat_map(|it| &it.declarators)
                    .map(|it| it.name.text()),
            );
            gone.extend(text.starts_with("using").then_some("Tensor"));
            spans.push(start..end);
        } else {
            rest.extend([text, "\n"]);
        }
    }
    spans
}

/// Its two types of 16 bits have small headers of their own.
fn uses_torch(code: &str) -> bool {
    let words = Vec::from_iter(tokens(code).map(|it| it.text).chain(["", ""]));
    words.windows(3).any(|words| match words {
        [_, "::", "Half" | "BFloat16"] => false,
        [scope, "::", _] | ["namespace", scope, _] => NAMESPACES.contains(scope),
        _ => MACROS.iter().any(|start| words[0].starts_with(start)),
    })
}

/// A Python file with all blanked but the string in triple quotes that defines this kernel.
pub fn quoted_kernels(script: &str, kernel: &str) -> Option<String> {
    static STRING: LazyLock<Regex> = LazyLock::new(|| {
        let short = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
        let pattern = format!(r#"([rR])?(?s:"""(.*?)"""|'''(.*?)''')|#.*|{short}"#);
        Regex::new(&pattern).expect("a valid pattern")
    });
    let defines = |code: &str| {
        let words = Vec::from_iter(tokens(code).map(|it| it.text));
        words.contains(&"__global__") && words.windows(2).any(|it| it == [kernel, "("])
    };
    STRING.captures_iter(script).find_map(|found| {
        let code = found
            .get(2)
            .or(found.get(3))
            .filter(|it| defines(it.as_str()))?;
        let before = script[..code.start()]
            .chars()
            .map(|c| if c == '\n' { c } else { ' ' });
        let code = match found.get(1) {
            Some(_) => code.as_str().to_owned(),
            None => code.as_str().replace(r"\\", r"\"),
        };
        Some(String::from_iter(before) + &code + "\n")
    })
}
