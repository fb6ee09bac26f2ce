use std::time::Duration;

use warpdeck::app::editor::Event;
use warpdeck::text::Grammar;

use super::editor;

const PAUSE: Duration = Duration::from_secs(1);

/// Types the first keys, pauses, and types the rest.
#[track_caller]
fn check(first: &str, rest: &str, expected: &str) {
    let mut ide = editor("");
    ide.send(Event::GrammarLoaded(Box::new(Grammar::load(
        warpdeck::text::Language::Cuda,
    ))));
    assert_eq!(ide.keys(first).pass(PAUSE).keys(rest).text(), expected);
}

#[test]
fn on_request_enter_takes_a_word() {
    check("syncthr<ctrl+space>", "\n", "__syncthreads");
    check("bl<alt+/>", "ockD\n", "blockDim");
    check("blockD<ctrl+space>", "<backspace>\n", "blockIdx");
    check("bl<ctrl+space>", "<esc>\n", "bl\n");
    check("bl<ctrl+space>", "<left>\n", "b\nl");
}

#[test]
fn after_a_pause_only_tab_or_a_choice_takes_a_word() {
    check("blo", "<tab>", "blockIdx");
    check("blo", "\n", "blo\n");
    check("blo", "<down>\n", "blockDim");
}

#[test]
fn it_keeps_out_of_the_way() {
    editor("").keys("cudaMall").lacks("cudaMalloc");
    check("// blo", "<tab>", "// blo  ");
    check("int", "<tab>", "int ");
    check("blo<left><right>", "<tab>", "blo ");
}

#[test]
fn the_list() {
    let mut ide = editor("float* cudaMine;\n    ");
    ide.keys("<ctrl+end>cudaM<ctrl+space><down>");
    insta::assert_snapshot!(ide.panes());
    ide.draws_at_every_size()
        .keys("<ctrl+space>")
        .click_on("cudaMallocHost");
    assert!(ide.text().ends_with("    cudaMallocHost"));
}
