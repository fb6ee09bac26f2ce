//! Turns mangled names and C++ types back into what the user wrote.

use cpp_demangle::{DemangleOptions, Symbol};

use super::{SourceLine, source};
use crate::emulator::memory::{Allocation, Kind};

fn demangle_with(name: &str, options: &DemangleOptions) -> String {
    // With -rdc, nvcc prefixes a static's name with one made from its file.
    let prefixed = name.starts_with("__nv_static_").then(|| name.rfind("__Z"));
    let name = prefixed.flatten().map_or(name, |at| &name[at + 1..]);
    let symbol = name.starts_with("_Z").then(|| Symbol::new(name).ok());
    let text = symbol.flatten().and_then(|it| it.demangle(options).ok());
    text.unwrap_or_else(|| name.to_owned())
}

/// `add(float*, int)` for `_Z3addPfi`. A name that is not mangled is returned as it is.
pub fn demangle(name: &str) -> String {
    demangle_with(name, &DemangleOptions::new())
}

/// A kernel's or a variable's name with no scope, template arguments or parameters.
pub fn bare_name(mangled: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    let mut depth = 0;
    let outside_brackets = |character: &char| {
        depth += i32::from("<(".contains(*character));
        let outside = depth == 0;
        depth -= i32::from(">)".contains(*character));
        outside
    };
    let name: String = (demangle_with(mangled, &options).chars())
        .filter(outside_brackets)
        .collect();
    name.rsplit([':', ' ']).next().unwrap_or(&name).to_owned()
}

/// The type of each parameter, with templates and typedefs resolved. None for `extern "C"`.
pub fn parameter_types(mangled: &str) -> Option<Vec<String>> {
    let signature = demangle(mangled);
    let mut depth = 0;
    let opening = signature.rfind(|character| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        character == '(' && depth == 0
    })?;
    Some(source::list(&signature[opening + 1..]))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let apart = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    apart.filter(|word| !word.is_empty())
}

/// `a` for `const float* __restrict__ a` and for `float a[]`. None if it has no name.
pub fn parameter_name(parameter: &str) -> Option<&str> {
    let declarator = parameter.split(['[', '=']).next()?.trim_end();
    let name = words(declarator).next_back()?;
    (!declarator.ends_with('*') && !name.starts_with("__")).then_some(name)
}

/// The size of the built-in type that these words name.
pub fn type_size(type_name: &str) -> Option<u64> {
    if type_name.contains('*') {
        return Some(8);
    }
    if type_name.contains(['<', '[']) {
        return None;
    }
    let sizes = words(type_name).filter_map(|word| {
        let scalar = word.trim_end_matches(['1', '2', '3', '4']);
        let lanes = word[scalar.len()..].parse().unwrap_or(1);
        let size = match scalar.trim_start_matches(['u', '_']) {
            "char" | "bool" | "int8_t" => 1,
            "short" | "half" | "int16_t" | "nv_bfloat16" => 2,
            "int" | "float" | "int32_t" => 4,
            "long" | "longlong" | "double" | "int64_t" | "size_t" => 8,
            _ => return None,
        };
        Some(size * lanes)
    });
    // The first word decides, as in `long int`.
    let plain_unsigned = words(type_name).any(|word| word == "unsigned").then_some(4);
    sizes.chain(plain_unsigned).next()
}

/// What the source calls an allocation, given the line that made it.
pub fn buffer_name(allocation: &Allocation, origin: Option<SourceLine>) -> String {
    if let Some(variable) = &allocation.name {
        return bare_name(variable);
    }
    match origin {
        Some(at) => source::allocated_name(&at).unwrap_or_else(|| format!("the buffer from {at}")),
        None if allocation.kind == Kind::Heap => "a buffer that a kernel allocated".into(),
        None => "a buffer".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_scope_and_arguments() {
        for (mangled, bare) in [
            ("_Z3addPfi", "add"),
            ("_ZN2ns3sumIfLi4EEEvPT_", "sum"),
            ("_ZZ14shared_overrunPfiE3row", "row"),
            ("_ZN12_GLOBAL__N_14fillEPi", "fill"),
            ("f", "f"),
        ] {
            assert_eq!(bare_name(mangled), bare);
        }
        assert_eq!(
            parameter_types("_ZN2ns3sumIfLi4EEEvPT_").unwrap(),
            ["float*"]
        );
    }

    #[test]
    fn built_in_types_have_sizes() {
        for (name, size) in [
            ("float const", Some(4)),
            ("__shared__ unsigned ", Some(4)),
            ("unsigned long long int", Some(8)),
            ("uchar3", Some(3)),
            ("uint16_t", Some(2)),
            ("Particle", None),
            ("complex<float>", None),
        ] {
            assert_eq!(type_size(name), size, "{name}");
        }
    }
}
