//! Random texts and commands.

use fastrand::Rng;

use super::oracle::Case;

const LINES: &[&str] = &[
    "",
    "",
    "",
    "   ",
    "x",
    "}",
    "{",
    "    }",
    "#if A",
    "#endif",
    "void add(float *a, int n) {",
    "    int i = b.x * 16 + t.x;",
    "    if (i < n) {",
    "\ta[i] = f(a[i - 1], (n));",
    "\t\tx\ty = 0x1F + -3;",
    "  p(\"a %d\\n\", 'x', \"b\");",
    "  /* an (odd) one */ ",
    "k<<<2, 007>>>(a, n); // go",
    "One two. An end!  Next one",
    "and more (a b). Yes? no ",
    "foo_bar foo  Foo-9 a.b",
    "naïve 日本語 é a",
];

const OPTIONS: &[&str] = &[
    "ts=4 sw=4 et",
    "ts=4 sw=4 et",
    "ts=4 sw=4 noet",
    "ts=8 sw=2 et ic scs",
];

// In these, a word in braces stands for a random choice of that kind.
const MOTIONS: &str = "h l j k j k w w b e W B E ge gE 0 ^ $ g_ | + - _ <CR> <BS> ␣ G gg % { } ( ) \
    f{char} F{char} t{char} T{char} ; , n N * # g* g# /{pattern}<CR> ?{pattern}<CR> \
    /{char}\\w\\=/{offset}<CR> `{mark} '{mark} [( ]) [{ ]} [[ ]] [] ][ <Left> <Down> <End>";
const OBJECTS: &str = "iw aw iw aw iW aW is as ip ap i( a( ib i{ a{ aB i[ a[ i> a> i\" a\" i' a'";
const OPERATORS: &str = "d d d y y > < gu gU g~ g?";
const COMMANDS: &str = "{n}{motion} {n}{motion} {n}{motion} {n}{motion} {n}{motion} {n}{motion} \
    {reg}{n}{operator}{n}{target} {reg}{n}{operator}{target} {operator}{target} {operator}{target} \
    {reg}c{n}{target}{typing}<Esc> c{target}{typing}<Esc> {n}{insert}{editing}{editing}<Esc> \
    {insert}{typing}<Esc> a{typing}<C-o>{simple}{typing}<Esc> {reg}{n}{simple} {n}{simple} {simple} {simple} {n}. . u u {n}<C-r> \
    {visual}{selecting}{reg}{on_selection} {visual}{selecting}{selecting}{n}{on_selection} \
    {visual}{selecting}{selecting}{on_selection} ve{search_selection} m{mark} {ex} {ex} {macro}";
const SIMPLE: &str = "x x X D J gJ ~ p p P P gp gP ]p [p Y dd dd yy yy >> << guu gUU g~~ r{char} r<CR> \
    <C-a> <C-x> <C-o> <Tab> gv<Esc> & u U dgn";
const INSERTS: &str = "i i a a I A o o O R s S C cc gi gI cgn";
const TYPED: &str = "a b x foo ␣ ␣ 1 é ( ) { } \" ; . , <CR> <CR> <BS> <BS> <Tab> <Del> <C-w> <C-u> \
    <C-t> <C-d> <C-r>{register} <C-y> <C-e>";
const ON_SELECTION: &str = "d d x y y > < ~ u U J gJ r{char} p P D X Y <C-a> g<C-a> <Esc> <Esc> \
    c{typing}<Esc> s{typing}<Esc> S{typing}<Esc> C{typing}<Esc> I{typing}<Esc> A{typing}<Esc> \
    :{line_command}<CR>";
const PATTERNS: &str = "a a n i foo o x ␣ ^ $ ^$ . a.  \\<a n\\> \\d\\+ [a-f] [^␣]* \\s\\+ \\w\\+ (.*) \
    \\(a\\|n\\) \\v(o+)|x \\Va[ \\cFOO One o\\{2} .\\{-}, a\\zs. \\w\\ze( ^\\s* \\s*$ ;\\n x* \\S\\+";
const REPLACEMENTS: &str = "X X yy <&> \\1 \\u& \\U&x ~z a\\rb \\t ␣ {nothing}";
const RANGES: &str =
    "{nothing} {nothing} {nothing} % % . $ 1 2 2,4 .,+1 .,$ 1,. -1 'a '<,'> /{pattern}/ 2;+1";
const LINE_COMMANDS: &str = "s/{pattern}/{replacement}/ s/{pattern}/{replacement}/g \
    s/{pattern}/{replacement}/g s#{pattern}#{replacement}#gi d d y d␣a y␣A d␣2 m0 m$ m+1 m-2 t. t0 t$ \
    co2 > < >> j j! pu pu!␣a sort sort!␣u sort␣n && {nothing} normal␣{plain} normal␣{plain}{plain} \
    g/{pattern}/{global} v/{pattern}/{global}";
const GLOBALS: &str = "d m0 t. t$ s//X/ s/a/b/g j > normal␣{plain} +1d y␣A";
const PLAIN: &str = "x dw A; Ia␣ w $ J dd yyp >> ~ . fa ciwb @q";

/// Whether a command may have keys that changed between Neovim 0.7, which Debian 12 has, and 0.12.
fn has_changed_lately(keys: &str) -> bool {
    let is_visual = keys.starts_with(['v', 'V']) || keys.starts_with("<C-v>");
    is_visual && keys.contains(['*', '#'])
        || ["<C-o>", "<C-r>", "&"]
            .iter()
            .any(|it| keys != *it && keys.contains(it))
}

fn choices(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "motion" => MOTIONS,
        "object" => OBJECTS,
        "operator" => OPERATORS,
        "command" => COMMANDS,
        "simple" => SIMPLE,
        "insert" => INSERTS,
        "editing" => TYPED,
        "typed" => "{editing} {editing} {editing} {moving}",
        "moving" => "<Left> <Right> <Up> <Down> <Home> <End> <C-o>{motion}",
        "on_selection" => ON_SELECTION,
        "pattern" => PATTERNS,
        "replacement" => REPLACEMENTS,
        "range" => RANGES,
        "line_command" => LINE_COMMANDS,
        "global" => GLOBALS,
        "plain" => PLAIN,
        "search_selection" => "* #",
        "scroll" => {
            "<C-d> <C-d> <C-u> <C-f> <C-b> <C-e> <C-y> zz zt zb z<CR> H M L 3j 5k 9j 15G G gg"
        }
        "nothing" => "",
        "n" => "{nothing} {nothing} {nothing} {nothing} 2 2 3 7",
        "reg" => "{nothing} {nothing} {nothing} \"{register}",
        "register" => "a a b A 0 1 2 - _ \"",
        "mark" => "a a b ` [ ] < > . ^",
        "char" => "a a n o i x ␣ ( ) , ; é",
        "offset" => "e e+1 e-1 s+1 b-1 +1 -1",
        "target" => {
            "{motion} {motion} {motion} {motion} {object} {object} {object} {visual}{motion}"
        }
        "typing" => {
            "{typed} {typed} ab {typed}{typed} {typed}{typed}{typed}{typed} x{typed}y {nothing}"
        }
        "visual" => "v v V <C-v>",
        "selecting" => "{n}{motion} {n}{motion} {motion} j l e $ {n}{object} o O {visual}",
        "ex" => ":{range}{line_command}<CR>",
        "macro" => {
            "qq{n}{motion}{simple}q qq{operator}{target}{motion}q qq{insert}ab<Esc>jq {n}@q @q @@ @:"
        }
        _ => return None,
    })
}

fn expand(mut template: &str, random: &mut Rng) -> String {
    let mut keys = String::new();
    while let Some((before, after)) = template.split_once('{') {
        keys += before;
        let kind = after
            .split_once('}')
            .and_then(|(kind, rest)| Some((choices(kind)?, rest)));
        template = kind.map_or(after, |(_, rest)| rest);
        match kind.map(|(choices, _)| choices.split_whitespace().collect::<Vec<_>>()) {
            Some(choices) => keys += &expand(random.choice(choices).unwrap_or_default(), random),
            None => keys.push('{'),
        }
    }
    (keys + template).replace('␣', " ")
}

/// A text, and commands from a template such as `{command}`.
pub fn case(seed: u64, template: &str, commands: usize, for_old_neovim: bool) -> Case {
    let random = &mut Rng::with_seed(seed);
    // In a text of one line, an old Neovim's `{` goes to its end.
    let lines = (0..random.usize(1 + usize::from(for_old_neovim)..9))
        .map(|_| random.choice(LINES).unwrap().to_string());
    let lines = lines.collect();
    let start = format!("{}G{}|", random.usize(1..6), random.usize(1..20));
    let is_fit = |keys: &String| !(for_old_neovim && has_changed_lately(keys));
    let commands = std::iter::repeat_with(|| expand(template, random))
        .filter(is_fit)
        .take(commands);
    Case {
        lines,
        commands: [start].into_iter().chain(commands).collect(),
        options: random.choice(OPTIONS).unwrap(),
    }
}
