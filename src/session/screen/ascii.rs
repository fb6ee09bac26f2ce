//! ASCII stand-ins for the glyphs that the views use. Glyphs that differ in meaning stay different.

const STAND_INS: [(&str, char); 28] = [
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
    ("∞", '8'),
    ("▀", '"'),
];

pub(super) fn stand_in(symbol: &str) -> char {
    let Some(first) = symbol.chars().next() else {
        return ' ';
    };
    match STAND_INS.iter().find(|(glyphs, _)| glyphs.contains(first)) {
        Some((_, ascii)) => *ascii,
        None if ('\u{2801}'..='\u{28ff}').contains(&first) => '*',
        // A letter under a combining accent.
        None if first.is_ascii_graphic() => first,
        None => '?',
    }
}
