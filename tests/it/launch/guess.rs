//! The launch that is guessed for a kernel with no `main`.

use warpdeck::launch::Draft;
use warpdeck::launch::headings::Headings;

use super::{home, says};

const SOURCE: &str = include_str!("../../data/launch/unlaunched.cuh");

fn drafts() -> Vec<Draft> {
    let headings = Headings::of(SOURCE);
    let guess = |it| Draft::guess("unlaunched.cuh".as_ref(), SOURCE, it, &headings, &|_| None);
    headings.kernels().map(guess).collect()
}

#[test]
fn sizes_agree_with_guards_and_indices() {
    let each = drafts().into_iter().map(|draft| {
        let rows = draft
            .rows
            .iter()
            .map(|it| format!("  {} = {}\n", it.name, it.text));
        format!("{}\n{}", draft.kernel, String::from_iter(rows))
    });
    insta::assert_snapshot!(String::from_iter(each));
}

#[test]
fn the_samples_kernels_agree_as_its_comment_says() {
    let (home, source) = (
        home(),
        warpdeck::samples::find("kernel_alone").unwrap().source,
    );
    let headings = Headings::of(source);
    let heading = headings.kernels().last().unwrap();
    let draft = Draft::guess("alone.cu".as_ref(), source, heading, &headings, &|_| None);
    let expect = source
        .lines()
        .find_map(|it| it.strip_prefix("//     "))
        .unwrap();
    home.write("alone.cu", source);
    home.write(
        "x.launch.toml",
        draft
            .to_toml()
            .unwrap()
            .replace("{ zeros", &format!("{{ {expect}, zeros")),
    );
    says(
        &home,
        &["check", "x.launch.toml"],
        0,
        &["out is as expected", "no findings"],
    );
}

#[test]
fn every_guess_runs_with_no_findings() {
    let (home, drafts) = (home(), drafts());
    assert_eq!(drafts.len(), 19);
    for draft in drafts {
        let name = draft.path.to_str().unwrap();
        home.write(name, draft.to_toml().unwrap());
        says(&home, &["check", name], 0, &["ran, and", "no findings"]);
    }
}
