use std::sync::LazyLock;

use warpdeck::text::{Document, Edit, Grammar, Highlighter, Language, Position, Span, TokenKind};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::load(Language::Cuda));

fn highlighted(document: &Document, lines: std::ops::Range<usize>) -> Highlighter {
    let mut highlighter = Highlighter::default();
    highlighter.update(&GRAMMAR, document, lines);
    highlighter
}

#[track_caller]
fn check(source: &str, expected: &str) {
    check_in(&GRAMMAR, source, expected);
}

/// Checks the last line's spans, reached both from the top and by a jump.
#[track_caller]
fn check_in(grammar: &Grammar, source: &str, expected: &str) {
    let document = Document::new(source);
    let last = document.line_count() - 1;
    let line = document.line(last);
    let show = |span: &Span| {
        let text = &line[span.bytes.start..span.bytes.end.min(line.len())];
        format!("{}:{text}", span.kind)
    };
    for first in [0, last] {
        let mut highlighter = Highlighter::default();
        highlighter.update(grammar, &document, first..last + 1);
        let spans: Vec<_> = highlighter.spans(last).iter().map(show).collect();
        assert_eq!(spans.join(" "), expected);
    }
}

#[test]
fn cuda_has_its_own_kinds() {
    check(
        "__global__ void add(float4* interior)",
        "qualifier:__global__ type:void function:add type:float4 operator:*",
    );
    check(
        "if (threadIdx.x < 1.5e-3f) __syncthreads();",
        "keyword:if builtin:threadIdx operator:< number:1.5e-3f builtin:__syncthreads",
    );
    check(
        "add<<<n, 0x10>>>(d_x1); cudaFree(a); cudaError_t e;",
        "function:add launch:<<< number:0x10 launch:>>> runtime-call:cudaFree type:cudaError_t",
    );
    check(
        "a<b<c<d>>> e;",
        "operator:< operator:< operator:< operator:>>>",
    );
}

#[test]
fn literals_comments_and_directives() {
    check(
        "#include <a.h> // é",
        "preprocessor:#include string:<a.h> comment:// é",
    );
    check(
        r#""\" /*" '"' 1'000"#,
        r#"string:"\" /*" string:'"' number:1'000"#,
    );
    check("\"unclosed\nint", "type:int");
}

#[test]
fn comments_and_strings_span_lines() {
    check("/* a\r\nint\r\nint */ int", "comment:int */ type:int");
    check("// src/*.cu\nint", "type:int");
    check("R\"x(\n)\"\nint)x\" 1", "string:int)x\" number:1");
    check("// a \\\nint", "comment:int");
    check("// a \\\nint\nint", "type:int");
}

#[test]
fn a_very_long_line_stays_plain() {
    check(&"int ".repeat(1000), "");
}

#[test]
fn an_edit_above_the_screen_reaches_it() {
    let mut document = Document::new(&"int a;\n".repeat(300));
    let mut highlighter = highlighted(&document, 290..295);
    let at = document.offset(Position::new(3, 0));
    document.apply(vec![Edit::new(at..at, "/*")]);
    highlighter.update(&GRAMMAR, &document, 290..295);
    assert_eq!(highlighter.kind_at(292, 0), TokenKind::Comment);
    document.undo();
    highlighter.update(&GRAMMAR, &document, 291..296);
    assert_eq!(highlighter.kind_at(292, 0), TokenKind::Type);
}

#[test]
fn every_word_that_completion_offers_is_highlighted() {
    let document = Document::new(include_str!("../../../src/text/completion/vocabulary.txt"));
    let highlighter = highlighted(&document, 0..usize::MAX);
    for line in (0..document.line_count()).filter(|&line| !document.line(line).is_empty()) {
        let kind = highlighter.kind_at(line, 0);
        let known = !matches!(kind, TokenKind::Plain | TokenKind::Function);
        assert!(known, "{}", document.line(line));
    }
}

#[test]
fn a_file_s_name_chooses_its_grammar() {
    let docstrings = "\"\"\"\na\n\"\"\"\n".repeat(20);
    let (open, closed) = (format!("{docstrings}'''\nif"), format!("{docstrings}if"));
    let files: [(&str, &[(&str, &str)]); 8] = [
        (
            "Train.PY",
            &[
                (
                    "def f(x): return 'a#' # b",
                    "keyword:def function:f keyword:return string:'a#' comment:# b",
                ),
                ("@torch.compile", "preprocessor:@torch.compile"),
                (
                    "print(None, information, 1e-3)",
                    "function:print number:None number:1e-3",
                ),
                (&open, "string:if"),
                (&closed, "keyword:if"),
            ],
        ),
        (
            "CMakeLists.txt",
            &[
                ("if(A_B) # c", "keyword:if qualifier:A_B comment:# c"),
                (
                    "set(x \"a${B}\" 3.18)",
                    "function:set string:\"a builtin:${B} string:\" number:3.18",
                ),
                ("#[[\nset(a)", "comment:set(a)"),
            ],
        ),
        (
            "Makefile",
            &[
                ("NVCC ?= nvcc # c", "type:NVCC operator:?= comment:# c"),
                ("%.o: %.cu", "function:%.o operator::"),
                (
                    "\t$(NVCC) -o $@ $(shell pwd)",
                    "builtin:$(NVCC) builtin:$@ runtime-call:shell",
                ),
            ],
        ),
        (
            "job.sbatch",
            &[
                ("#SBATCH --gres=gpu:1", "preprocessor:#SBATCH --gres=gpu:1"),
                (
                    "for i in a#b $#; do # c",
                    "keyword:for keyword:in builtin:$# keyword:do comment:# c",
                ),
                ("cat <<EOF\nif x", "string:if x"),
                ("cat <<'EOF'\r\nx\r\nEOF\r\nif x", "keyword:if"),
            ],
        ),
        (
            "a.launch.toml",
            &[
                ("[arguments] # c", "keyword:[arguments] comment:# c"),
                (
                    "in = { n = 1e-5, f = \"a\" }",
                    "type:in operator:= type:n operator:= number:1e-5 type:f operator:= string:\"a\"",
                ),
            ],
        ),
        (
            "README.md",
            &[
                ("## Title", "keyword:## Title"),
                (
                    "- `a` [b](c)",
                    "operator:-  string:`a` function:[b] comment:(c)",
                ),
                ("```sh\n# no title", "string:# no title"),
                ("```\n```\n# Title", "keyword:# Title"),
            ],
        ),
        (
            "a.ptx",
            &[
                (
                    "\tmov.u32 %r1, %tid.x; // c",
                    "keyword:mov type:.u32 builtin:%tid.x comment:// c",
                ),
                ("@%p1 bra $L__BB0_2;", "preprocessor:@%p1  keyword:bra"),
                ("$L__BB0_2:", "function:$L__BB0_2"),
            ],
        ),
        ("notes.txt", &[("if # a", "")]),
    ];
    for (name, cases) in files {
        let grammar = Grammar::load(Language::of(Some(name.as_ref())));
        for (source, expected) in cases {
            check_in(&grammar, source, expected);
        }
    }
}

#[test]
fn a_typed_letter_takes_its_words_colour_until_the_next_update() {
    let shown = |highlighter: &Highlighter, document: &Document| {
        let (line, spans) = (document.line(0), highlighter.spans(0).iter());
        let each = spans.map(|it| format!("{}:{}", it.kind, &line[it.bytes.clone()]));
        each.collect::<Vec<_>>().join(" ")
    };
    let mut document = Document::new("int = 1;\n");
    let mut highlighter = highlighted(&document, 0..2);
    for (at, letter) in [(3, "é"), (8, "2")] {
        document.apply(vec![Edit::new(at..at, letter)]);
        assert!(highlighter.guess(&document, 0..2));
    }
    assert_eq!(
        shown(&highlighter, &document),
        "type:inté operator:= number:12"
    );
    highlighter.update(&GRAMMAR, &document, 0..2);
    assert_eq!(shown(&highlighter, &document), "operator:= number:12");
    for text in ["\"", "\n", "ab"] {
        document.apply(vec![Edit::new(0..0, text)]);
        assert!(!highlighter.guess(&document, 0..2), "{text:?}");
        highlighter.update(&GRAMMAR, &document, 0..2);
    }
}
