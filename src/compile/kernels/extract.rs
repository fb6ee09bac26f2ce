//! A program's device code by itself, as NVRTC takes it. Every line keeps its number.

use std::collections::BTreeSet;
use std::ops::Range;

use super::outline::{Form, Item, Outline};
use crate::compile::build::{SourceFile, without_architectures};

const MARKS: [&str; 5] = [
    "__global__",
    "__device__",
    "__constant__",
    "__shared__",
    "__managed__",
];
/// The toolkit's headers that NVRTC can read. Any other is left out.
const DEVICE_HEADERS: [&str; 8] = [
    "cuda_fp",
    "cuda_bf16",
    "cooperative_groups",
    "cuda/",
    "mma.h",
    "cuda_pipeline",
    "cuComplex.h",
    "math_constants.h",
];

/// What kernels commonly take from the C library's headers.
const PRELUDE: &str = include_str!("prelude.cuh");

/// NVRTC's options for these flags of nvcc's. None if one of them may matter and has no twin.
pub fn options(flags: &[String], sm: u32) -> Option<Vec<String>> {
    const PASSED: [&str; 9] = [
        "D",
        "U",
        "std=",
        "use_fast_math",
        "ftz=",
        "prec-div=",
        "prec-sqrt=",
        "fmad=",
        "rdc=",
    ];
    const IDLE: [&str; 12] = [
        "O",
        "l",
        "L",
        "I",
        "W",
        "m64",
        "expt-",
        "extended-lambda",
        "Xptxas",
        "Xlinker",
        "generate-line-info",
        "forward-unknown",
    ];
    let mut options = vec![format!("-arch=compute_{sm}"), "-default-device".into()];
    let mut flags = without_architectures(flags).into_iter();
    while let Some(mut flag) = flags.next() {
        if [
            "-D",
            "-U",
            "-I",
            "-L",
            "-l",
            "-Xcompiler",
            "-Xptxas",
            "-Xlinker",
        ]
        .contains(&&*flag)
        {
            flag += &flags.next()?;
        }
        let name = flag.strip_prefix('-')?.trim_start_matches('-');
        let is_plain = !name.contains(['\\', ',']);
        match name.strip_prefix("Xcompiler") {
            Some(host)
                if ["-D", "-U", "-I", "-i", "-funsigned"]
                    .iter()
                    .any(|it| host.contains(it)) =>
            {
                return None;
            }
            Some(_) => {}
            None if PASSED.iter().any(|it| name.starts_with(it)) && is_plain => {
                options.push(format!("-{name}"))
            }
            None if IDLE.iter().any(|it| name.starts_with(it))
                || ["g", "G", "w", "x=cu"].contains(&name) => {}
            None => return None,
        }
    }
    Some(options)
}

/// Names and texts, of which the first is compiled. It instantiates the templates among `signatures`.
pub fn files(
    sources: &[SourceFile],
    signatures: &BTreeSet<String>,
) -> Option<Vec<(String, String)>> {
    let outlines: Vec<_> = sources
        .iter()
        .map(|it| Outline::of(&it.bytes))
        .collect::<Option<_>>()?;
    let mut main = format!("{PRELUDE}#include \"source0\"\n");
    let kernels = outlines
        .iter()
        .flat_map(|it| &it.items)
        .filter(|it| it.form == Form::Kernel);
    let kernels: BTreeSet<_> = kernels.map(|it| it.name).collect();
    let mut wanted = BTreeSet::new();
    for signature in signatures {
        let name = signature
            .split_once('<')
            .and_then(|it| it.0.strip_prefix("void "));
        if name
            .and_then(|it| it.rsplit(':').next())
            .is_some_and(|it| kernels.contains(it))
        {
            main += &format!("template __global__ {signature};\n");
            wanted.extend(crate::cxx::tokens(signature).map(|it| it.text));
        }
    }
    let mut files = vec![("main.cu".into(), main), ("nothing".into(), String::new())];
    for (place, (file, spans)) in sources.iter().zip(host_code(&outlines, wanted)).enumerate() {
        files.push((format!("source{place}"), without(file, spans)?));
    }
    Some(files)
}

/// With its includes pointed at the other texts.
fn without(file: &SourceFile, spans: Vec<Range<usize>>) -> Option<String> {
    let mut bytes = file.bytes.to_vec();
    for span in spans {
        bytes[span]
            .iter_mut()
            .filter(|it| **it != b'\n')
            .for_each(|it| *it = b' ');
    }
    for include in file.includes.iter().rev() {
        let name = match include.file {
            Some(place) => format!("\"source{place}\""),
            None if DEVICE_HEADERS.iter().any(|it| include.name.starts_with(it)) => continue,
            None => "\"nothing\"".to_owned(),
        };
        bytes.splice(include.span.clone(), name.into_bytes());
    }
    let (path, text) = (file.path.to_str()?, String::from_utf8_lossy(&bytes));
    let is_plain = !path.contains(['"', '\\', '\n']) && !text.contains("__CUDACC_RTC__");
    is_plain.then(|| format!("#line 1 \"{path}\"\n{text}\n"))
}

/// For each file, the bytes that NVRTC must not see.
fn host_code<'a>(files: &[Outline<'a>], mut wanted: BTreeSet<&'a str>) -> Vec<Vec<Range<usize>>> {
    let mut marks = BTreeSet::from(MARKS);
    for words in files.iter().rev().flat_map(Outline::directives) {
        if let [_, _, name, rest @ ..] = words {
            wanted.extend(rest.iter().map(|it| it.text));
            if rest.iter().any(|it| marks.contains(it.text)) {
                marks.insert(name.text);
            }
        }
    }
    let items = files.iter().enumerate().flat_map(|(place, file)| {
        (file.items.iter().filter(|it| !it.is_member)).map(move |item| (place, item))
    });
    let mut dropped: Vec<_> = items.collect();
    loop {
        let count = dropped.len();
        dropped.retain(|&(place, item)| {
            let is_kept = is_needed(&files[place], item, &marks, &wanted);
            if is_kept {
                wanted.extend(files[place].code(item.whole.clone()));
            }
            !is_kept
        });
        if dropped.len() == count {
            break;
        }
    }
    let mut spans = vec![Vec::new(); files.len()];
    for (place, item) in dropped {
        let words = files[place].words[item.whole.clone()].iter();
        spans[place].extend(
            words
                .filter(|it| it.directive.is_none())
                .map(|it| it.span.clone()),
        );
    }
    spans
}

fn is_needed(file: &Outline, item: &Item, marks: &BTreeSet<&str>, wanted: &BTreeSet<&str>) -> bool {
    let words = |range: Range<usize>| file.code(range);
    let head = words(item.whole.start..item.body.start);
    let has = |word: &str| head.clone().any(|it| it == word);
    if head.clone().any(|it| marks.contains(it)) {
        return true;
    }
    let is_called = head.clone().skip_while(|it| *it != item.name).nth(1) == Some("(");
    match item.form {
        Form::OtherFunction => has("constexpr") && (wanted.contains(item.name) || has("operator")),
        Form::Class => wanted.contains(item.name) || !crate::cxx::is_name(item.name),
        _ if has("enum") || (has("namespace") && !has("chrono") && !has("cv")) => true,
        _ if has("static_assert") || (is_called && !has("typedef")) => false,
        // One declaration may give several names.
        _ if has(",") && (has("const") || has("constexpr")) && !has("std") => true,
        _ => wanted.contains(item.name),
    }
}
