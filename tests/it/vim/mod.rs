//! Vim keys: the engine beside a real Neovim, and in the editor.

mod in_editor;
mod oracle;
mod random;

use oracle::Case;
use warpdeck::text::vim::key;

use crate::support::pty::Home;

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

#[track_caller]
fn assert_same(cases: Vec<Case>) {
    let total = cases.len();
    let (count, examples) = oracle::differences(cases, 10);
    assert!(
        count == 0,
        "{count} of {total} differ:\n{}",
        examples.join("\n")
    );
}

/// `VIM_SEED` and `VIM_CASES` try others, and `NVIM_PROGRAM` another Neovim.
#[test]
fn random_keys_give_the_text_and_cursor_that_neovim_gives() {
    let (first, is_old) = (number("VIM_SEED", 0), oracle::minor_version() < 12);
    let seeds = first..first + number("VIM_CASES", 600);
    assert_same(
        seeds
            .map(|seed| random::case(seed, "{command}", 4, is_old))
            .collect(),
    );
}

/// What a terminal sends for keys in Vim's notation.
fn bytes(notation: &str) -> String {
    let one = |key| match key {
        key::BACKSPACE => "\x7f".into(),
        key::DELETE => "\x1b[3~".into(),
        key::LEFT..=key::END => format!(
            "\x1b[{}",
            &"DCABHF"[key as usize - key::LEFT as usize..][..1]
        ),
        _ => String::from(key),
    };
    oracle::keys(notation).into_iter().map(one).collect()
}

/// The keys come in one piece, so every Esc runs into the key after it.
#[test]
fn random_keys_through_a_terminal_give_the_same() {
    let (first, is_old) = (number("VIM_SEED", 0), oracle::minor_version() < 12);
    let seeds = first..first + number("VIM_CASES", 600) / 50;
    let mut cases: Vec<_> = seeds
        .map(|seed| random::case(seed, "{command}", 8, is_old))
        .collect();
    for case in &mut cases {
        case.commands.push(format!("{}i‸", oracle::ENDING));
    }
    let differs = |(case, theirs): (&Case, oracle::Ending)| {
        let home = Home::new();
        home.write(".config/warpdeck/settings.toml", in_editor::SETTINGS);
        home.write("a.cu", case.lines.join("\n") + "\n");
        let mut terminal = home.open(&["first.txt", "a.cu"]);
        terminal
            .wait_for("NORMAL")
            .wait_for("first.txt is a new file");
        let (options, keys) = (case.options, case.commands.concat());
        let start = format!("{}:bd!<CR>:set {options}<CR>:1<CR>", oracle::PREAMBLE);
        terminal
            .raw(&bytes(&format!("{start}{keys}<Esc>:wq<CR>")))
            .exit_code();
        let ours = home.read("a.cu");
        (!ours.lines().eq(&theirs.lines)).then(|| format!("{case:?}\n{:?}\n{ours:?}", theirs.lines))
    };
    let differences: Vec<_> = cases
        .iter()
        .zip(oracle::neovim(&cases))
        .filter_map(differs)
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

#[test]
fn everyday_edits_give_what_neovim_gives() {
    let text = "__global__ void add(float *a, int n) {\n    int i = blockIdx.x * 256 + threadIdx.x;\n\n    if (i < n) {\n        a[i] = f(a[i], \"x y\");\n    }\n}";
    let scripts = [
        "jqq0f2<C-a>jq2@q",
        "/a\\[<CR>ct=b[0] <Esc>n.",
        "4Gdi{u<C-r>",
        "5Gf\"ci\"z<Esc>%",
        "jVjj>gv<<C-o>",
        "<C-v>3jI// <Esc>gv$A;<Esc>",
        ":%s/\\<i\\>/idx/g<CR>:g/^$/d<CR>",
        ":%s/\\v(\\w+)\\.x/\\U\\1\\E_x/gc<CR>yn",
        ":2,4normal A // ok<CR>:v/ok/m0<CR>",
        "\"ayyj\"AyyG\"ap`[ma:'a,$t0<CR>",
        "jothr<C-n> bl<C-n><Esc>",
        "G=gg",
        ":2,4s/i/j/g<CR>`[x`]x",
        "*Ncgnx<Esc>.",
        ":%s/;\\n\\s*/; /<CR>:$-1,$j|1y|$pu<CR>",
    ];
    let case = |keys: &str| Case {
        lines: text.lines().map(String::from).collect(),
        options: "ts=4 sw=4 et",
        commands: vec![keys.into()],
    };
    assert_same(scripts.into_iter().map(case).collect());
}
