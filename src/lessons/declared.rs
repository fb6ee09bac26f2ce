//! What a `check.cu` asks of a solution, read from its declarations.

use crate::cxx::declarators::{Declaration, Declarator};
use crate::cxx::statements::{Item, items};
use crate::cxx::stretch::{Stretch, leaves};
use crate::cxx::tokens;

/// A check with one of these words can read a solution's results other than by `expect`.
const READING_BACK: [&str; 11] = [
    "cudaMemcpyDeviceToHost",
    "cudaMemcpyDefault",
    "cudaMemcpyFromSymbol",
    "cudaMemcpyFromSymbolAsync",
    "cudaMallocManaged",
    "cudaMallocHost",
    "cudaHostAlloc",
    "cudaHostRegister",
    "__managed__",
    "thrust",
    "cublasHandle_t",
];

pub struct Declared {
    /// The check, with a body that does nothing for each function that it leaves to the solution.
    /// A host function that returns something gets none, so that check cannot run by itself.
    pub with_stand_ins: String,
    pub has_host_functions: bool,
}

pub fn reads_back(check: &str) -> bool {
    tokens(check).any(|it| READING_BACK.contains(&it.text))
}

impl Declared {
    pub fn in_check(check: &str) -> Self {
        let code = without_directives(check);
        let leaves = leaves(&code);
        let all = Vec::from_iter(items(Stretch::new(&code, &leaves)));
        let is_defined = |name: &str| {
            let defines = |item: &Item| match item {
                Item::Definition(it) => Declaration::of_statement(it.heading)
                    .is_some_and(|it| it.declarators[0].name.text() == name),
                Item::Simple(_) => false,
            };
            all.iter().any(defines)
        };
        let (mut with_stand_ins, mut has_host_functions) = (check.to_owned(), false);
        for item in all.iter().rev() {
            let Item::Simple(text) = item else { continue };
            let Some(declaration) = Declaration::of_statement(*text) else {
                continue;
            };
            let function = &declaration.declarators[0];
            if function.parameters.is_none() || is_defined(function.name.text()) {
                continue;
            }
            let body = if text.has_token("__global__") {
                "{}".to_owned()
            } else if text.has_token("__device__") && !text.has_token("__host__") {
                "{ __trap(); }".to_owned()
            } else if declaration.base == "void" && function.pointers == 0 {
                has_host_functions = true;
                let Some(names) = parameter_names(function) else {
                    continue;
                };
                format!("{{ warpdeck::called({}); }}", names.join(", "))
            } else {
                continue;
            };
            let start = text.text().as_ptr().addr() - code.as_ptr().addr();
            with_stand_ins.insert_str(start + text.text().len(), &body);
        }
        Self {
            with_stand_ins,
            has_host_functions,
        }
    }
}

/// None if one has no name, or is a reference, through which the solution could answer.
fn parameter_names<'a>(function: &Declarator<'a>) -> Option<Vec<&'a str>> {
    let list = function.parameters?.inside();
    let parameters = list
        .split(",")
        .filter(|it| !["", "void"].contains(&it.text()));
    let name = |parameter| {
        let declarator = Declaration::of_statement(parameter)?.declarators.remove(0);
        (!declarator.is_reference).then(|| declarator.name.text())
    };
    parameters.map(name).collect()
}

/// Every other byte keeps its place.
fn without_directives(text: &str) -> String {
    let mut goes_on = false;
    let blank = |line: &str| {
        let is_directive = goes_on || line.trim_start().starts_with('#');
        goes_on = is_directive && line.trim_end().ends_with('\\');
        match is_directive {
            true => " ".repeat(line.len()),
            false => line.to_owned(),
        }
    };
    text.split_inclusive('\n').map(blank).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_left_to_the_solution_gets_a_body() {
        let check = "#include <vector>\n#define N \\\n 4\n\
            template <class T> __global__ void k(T* a, int);\n\
            namespace { void help(int n); const dim3 shape(N, N); void help(int n) {} }\n\
            void run(const float* in, int n);\nfloat total(float* in);\n";
        let declared = Declared::in_check(check);
        let wanted = (check.replace("int);", "int){};"))
            .replace("in, int n);", "in, int n){ warpdeck::called(in, n); };");
        assert_eq!(declared.with_stand_ins, wanted);
        assert!(declared.has_host_functions);
    }
}
