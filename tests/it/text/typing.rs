//! Closing brackets, and indentation that is typed.

use warpdeck::samples;
use warpdeck::text::{EditorSettings, Language, Motion};

use super::{marked, marks, type_in, type_text};

#[track_caller]
fn check(before: &str, typed: &str, after: &str) {
    let mut editing = marked(before);
    type_text(&mut editing, typed);
    assert_eq!(marks(&editing), after);
}

#[track_caller]
fn check_exact(program: &str) {
    let mut editing = marked("");
    type_text(&mut editing, program);
    assert_eq!(editing.text().to_string(), program);
}

#[test]
fn closers_are_typed_for_you_and_typed_over() {
    check("‸", "f(a[", "f(a[‸])");
    check("‸", "f(\"a", "f(\"a‸\")");
    check("‸", "f(a[0], 'x')", "f(a[0], 'x')‸");
    check("‸", "f() {\nx;", "f() {\n    x;‸\n}");
    check("‸", "f() {\nx;\n}", "f() {\n    x;\n}‸");
    check("a‸\nb‸", "(x", "a(x‸)\nb(x‸)");
    check("a‸\nb‸", "(x);", "a(x);‸\nb(x);‸");
}

#[test]
fn a_closer_that_was_there_before_is_not_typed_over() {
    check("f(g(a‸)", ")", "f(g(a)‸)");
}

#[test]
fn nothing_is_closed_in_prose_or_before_a_word() {
    check("‸", "// don't (", "// don't (‸");
    check("/*\n‸\n*/", "'[", "/*\n'[‸\n*/");
    check("‸", "1'000", "1'000‸");
    check("‸x", "(", "(‸x");
}

#[test]
fn backspace_takes_both_halves_of_a_new_pair() {
    let mut editing = marked("‸");
    type_text(&mut editing, "f((");
    editing.delete(Motion::Left, &EditorSettings::default());
    type_text(&mut editing, ")");
    assert_eq!(marks(&editing), "f()‸");
}

#[test]
fn a_line_that_was_lined_up_by_hand_leaves_the_indenting_on() {
    check(
        "{\n  ‸",
        "f(a,\n    b,\nc);\nd;",
        "{\n  f(a,\n    b,\n    c);\n  d;‸",
    );
    check(
        "{\n  ‸",
        "a;\n#pragma unroll\nb;",
        "{\n  a;\n#pragma unroll\n  b;‸",
    );
    check("{\n  ‸", "if (a)\n\tb;", "{\n  if (a)\n    b;‸");
}

#[test]
fn every_sample_typed_key_by_key_is_that_sample() {
    for sample in samples::ALL {
        check_exact(sample.source);
        check_exact(&sample.source.replace("    ", "  "));
        let with_tabs = sample.source.split_inclusive('\n').map(|line| {
            let levels = (line.len() - line.trim_start_matches(' ').len()) / 4;
            "\t".repeat(levels) + &line[levels * 4..]
        });
        check_exact(&with_tabs.collect::<String>());
    }
}

/// Each starts afresh, with no earlier line to show who indents.
#[test]
fn so_are_programs_in_other_styles() {
    for program in [
        "int main()\n{\n   if (a)\n   {\n      b;\n   }\n   \n   c;  \n}\n",
        "/*\n * It's [0, n) (or \"so\n */\nint a;\n",
        "/* one\n   two */\nint a;\n",
        "/*\n  one\n  two\n*/\nint a;\n",
        "/**\n * one.\n *\n * two,\n */\nint a;\n",
        "namespace a {\nint b;\n}  // namespace a\n",
        "namespace {\n  int b;\n}\nint c;\n",
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\nint f();\n#ifdef __cplusplus\n}\n#endif\n",
        "class A {\npublic:\n  A() : a{1} {}\n private:\n  int a;\n};\n",
        "void f(int a,\n       int b)\n{\n#pragma unroll\n  g();\nout:\n  return;\n}\n",
        "void f(int a,\n       int b,\n       int c) {\n  g();\n}\n",
        "void f(\n    int a\n) {\n  g({1,\n     2});\n}\n",
        "#define CHECK(x) \\\n  do { \\\n    x; \\\n  } while (0)\nint a;\n",
        "#define BEGIN {\n#define END }\n#error don't\n",
        "void f() {\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n    c;\n  }\n}\n",
        "f(\"(\", '(', '\\'', '\"', \"\\\"[\", \"\\\\\", L'{', \"\", 1'000); // :-(\n",
        "auto s = R\"(\n  a(\"'\n{\n)\";\nint a;\n",
        "int a[] = { 1,\n2 };\nf([&] { // it's {\n  g(/* ) */ 1);\n});\n",
        "void f() {\n\tint a;\t// a\n\tif (a)\n\t\tb;\n\n}\n",
        "switch (a) {\n    case 1: {\n        b;\n    } break;\n}",
        "template <int N>\n__global__ void\n    f(int a)\n{\n    b;\n}\n",
    ] {
        check_exact(program);
    }
}

#[test]
fn and_programs_in_other_languages() {
    let python = "def f(a,\n      b):  # it's (\n    \"\"\"In [0, n).\n\n    1) a :(\n    \"\"\"\n    return f'{a // b}'\nf(1,\n  2)\n";
    for (language, program) in [
        (Language::Python, python),
        (
            Language::Make,
            "all: a\na: a.cu\n\tnvcc $(FLAGS) $<\nclean:\n\trm a\n",
        ),
        (
            Language::Shell,
            "for a in \"$@\"; do\n  case $a in\n    x) echo ${#a};;\n  esac\ndone\n",
        ),
        (Language::CMake, "if(A)\n  set(B\n    \"c\")\nendif()\n"),
        (Language::Toml, "[a]\nb = [\n  'c',\n]\n"),
        (Language::Markdown, "It's in [0, n) :(\n"),
    ] {
        let mut editing = marked("");
        type_in(language, &mut editing, program);
        assert_eq!(editing.text().to_string(), program);
    }
}

#[test]
fn python_goes_a_level_deeper_after_a_colon() {
    let mut editing = marked("if a:\n  b\n‸");
    type_in(
        Language::Python,
        &mut editing,
        "for i in c[n // 2:]:  # half\nd",
    );
    assert!(marks(&editing).ends_with("# half\n  d‸"));
}
