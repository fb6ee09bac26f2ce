//! ASCII stand-ins for the glyphs that the views use. Glyphs that differ in meaning stay different.

const STAND_INS: [(&str, char); 26] = [
    ("─━╌┄–—−", '-'),
    ("┌┐└┘├┤┬┴┼╭╮╰╯┏┓┗┛±", '+'),
    ("‖│┃┆╎▏▕▌▐", '|'),
    ("═≡▄▅", '='),
    ("█■▇▆", '#'),
    ("▓", '%'),
    ("░", ':'),
    ("◆", '&'),
    ("▒▪", '*'),
    ("·∙▫", '.'),
    ("▁▂", '_'),
    ("▃", '-'),
    ("▣◉", '@'),
    ("●•★", '*'),
    ("○□◇◦°", 'o'),
    ("✗✘✖", 'X'),
    ("×", 'x'),
    ("✓✔", '+'),
    ("▲△⚠", '!'),
    ("›▸▶►→⇒»≥", '>'),
    ("‹◂◀◄←«≤", '<'),
    ("↑▴", '^'),
    ("↓▾▼", 'v'),
    ("…≈", '~'),
    ("÷", '/'),
    ("µ", 'u'),
];

pub(super) fn stand_in(symbol: &str) -> char {
    let Some(first) = symbol.chars().next() else {
        return ' ';
    };
    match STAND_INS.iter().find(|(glyphs, _)| glyphs.contains(first)) {
        Some((_, ascii)) => *ascii,
        // A letter under a combining accent.
        None if first.is_ascii_graphic() => first,
        None => '?',
    }
}
