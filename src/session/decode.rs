//! Reads a terminal's bytes as keys, clicks, pastes and replies, in the dialects of xterm, PuTTY,
//! rxvt, macOS and the Linux console. A sequence that is not known is dropped whole.

use std::time::Duration;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use crate::host::console::FUNCTION_KEYS;

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
const NONE: KeyModifiers = KeyModifiers::NONE;
const SHIFT: KeyModifiers = KeyModifiers::SHIFT;
const ALT: KeyModifiers = KeyModifiers::ALT;
const CONTROL: KeyModifiers = KeyModifiers::CONTROL;

/// A link may cut a sequence after its first byte, but the Esc key must not lag.
const ESC_PATIENCE: Duration = Duration::from_millis(10);
const SEQUENCE_PATIENCE: Duration = Duration::from_millis(500);
/// A paste whose end was lost would otherwise swallow every key.
const PASTE_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq)]
pub enum Decoded {
    Input(Event),
    /// The terminal can scroll between a left and a right margin.
    HasSideMargins,
}

#[derive(Default)]
pub struct Decoder {
    /// rxvt's keys end in small letters. From any other terminal, those were typed after Esc.
    is_rxvt: bool,
    pending: Vec<u8>,
    /// How much of an unfinished paste has been searched for its end.
    searched: usize,
}

/// What some bytes start with, and how many of them that takes. `None` needs more bytes.
type Step = Option<(Option<Decoded>, usize)>;

impl Decoder {
    pub fn for_term(term: &str) -> Self {
        Self {
            is_rxvt: term.starts_with("rxvt") || term.starts_with("putty"),
            ..Self::default()
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Decoded> {
        self.pending.extend(bytes);
        let (mut found, mut used) = (Vec::new(), 0);
        loop {
            let rest = &self.pending[used..];
            let step = match rest.strip_prefix(PASTE_START) {
                Some(text) => paste(text, &mut self.searched),
                None => next(rest, self.is_rxvt),
            };
            let Some((decoded, length)) = step else { break };
            found.extend(decoded);
            used += length;
        }
        self.pending.drain(..used);
        found
    }

    /// How long to wait for the rest of what has begun, before [`Self::give_up`].
    pub fn patience(&self) -> Option<Duration> {
        Some(match self.pending[..] {
            [] => return None,
            [ESC] | [ESC, ESC] | [ESC, b'O'] => ESC_PATIENCE,
            _ if self.pending.starts_with(PASTE_START) => PASTE_PATIENCE,
            _ => SEQUENCE_PATIENCE,
        })
    }

    /// Takes what has begun for all that there is.
    pub fn give_up(&mut self) -> Vec<Decoded> {
        if self.pending.starts_with(PASTE_START) {
            return self.feed(PASTE_END);
        }
        match std::mem::take(&mut self.pending)[..] {
            [ESC] => vec![key(KeyCode::Esc, NONE)],
            [ESC, ESC] => vec![key(KeyCode::Esc, NONE); 2],
            [ESC, byte @ (b'O' | b'[')] => vec![key(KeyCode::Char(byte.into()), ALT)],
            [ESC, sign @ b'O', last] | [ESC, sign @ b'[', last @ b'['] => {
                vec![
                    key(KeyCode::Char(sign.into()), ALT),
                    typed(last.into(), NONE),
                ]
            }
            _ => Vec::new(),
        }
    }
}

fn key(code: KeyCode, modifiers: KeyModifiers) -> Decoded {
    Decoded::Input(Event::Key(KeyEvent::new(code, modifiers)))
}

fn paste(text: &[u8], searched: &mut usize) -> Step {
    let from = searched.saturating_sub(PASTE_END.len());
    let mut windows = text[from..].windows(PASTE_END.len());
    let end = windows.position(|window| window == PASTE_END);
    *searched = if end.is_some() { 0 } else { text.len() };
    let text = &text[..from + end?];
    let pasted = Event::Paste(String::from_utf8_lossy(text).into_owned());
    let length = PASTE_START.len() + text.len() + PASTE_END.len();
    Some((Some(Decoded::Input(pasted)), length))
}

fn next(bytes: &[u8], is_rxvt: bool) -> Step {
    let after = |start: usize, step: Step| step.map(|(found, length)| (found, start + length));
    let escape = || Some((Some(key(KeyCode::Esc, NONE)), 1));
    match bytes {
        [] | [ESC] | [ESC, ESC] => None,
        [ESC, sign @ (b'[' | b'O'), rest @ ..] if is_typed(*sign, rest, is_rxvt) => {
            Some((Some(key(KeyCode::Char((*sign).into()), ALT)), 2))
        }
        [ESC, b'[', rest @ ..] => after(2, control_sequence(rest)),
        [ESC, b'O', rest @ ..] => after(2, single_shift(rest)),
        [ESC, ESC, b'[', b'2', b'0', b'0', ..] => escape(),
        // PuTTY and iTerm2 write Alt as an escape before the key's own sequence.
        [ESC, ESC, b'[' | b'O', ..] => with_alt(next(&bytes[1..], is_rxvt)?).or_else(escape),
        [ESC, ESC, ..] => escape(),
        // Esc and then the leader, which tmux and slow links bring together.
        [ESC, 0x1c, ..] => escape(),
        [ESC, rest @ ..] => with_alt(next(rest, is_rxvt)?).or_else(escape),
        _ => character(bytes),
    }
}

/// Whether no key's sequence goes on like this after `ESC sign`. Vim's users type both quickly.
fn is_typed(sign: u8, rest: &[u8], is_rxvt: bool) -> bool {
    match (sign, rest) {
        (_, []) | (b'[', [b'[']) | (b'O', [b'2'..=b'8']) => false,
        (_, [b'a'..=b'd', ..]) | (b'O', [b'w', ..]) => !is_rxvt,
        (b'O', [b'2'..=b'8', letter, ..] | [letter, ..]) => {
            *letter != b'M' && lettered(*letter).is_none()
        }
        (_, [b'[', letter, ..]) => !(b'A'..=b'E').contains(letter),
        (_, [first, ..]) => !matches!(first, b'0'..=b'?' | b'A'..=b'Z'),
    }
}

fn with_alt((found, length): (Option<Decoded>, usize)) -> Step {
    match found? {
        Decoded::Input(Event::Key(own)) if own.code != KeyCode::Esc => {
            Some((Some(key(own.code, own.modifiers | ALT)), length + 1))
        }
        _ => None,
    }
}

fn character(bytes: &[u8]) -> Step {
    let chunk = bytes[..bytes.len().min(4)].utf8_chunks().next()?;
    match chunk.valid().chars().next() {
        Some(first) => Some((Some(typed(first, NONE)), first.len_utf8())),
        None if chunk.invalid().len() == bytes.len() && bytes[0] >= 0xc2 => None,
        None => Some((None, chunk.invalid().len())),
    }
}

fn typed(character: char, modifiers: KeyModifiers) -> Decoded {
    let control = |byte: u8| key(KeyCode::Char(byte.into()), modifiers | CONTROL);
    match character {
        '\r' => key(KeyCode::Enter, modifiers),
        '\t' => key(KeyCode::Tab, modifiers),
        '\x1b' => key(KeyCode::Esc, modifiers),
        '\x7f' => key(KeyCode::Backspace, modifiers),
        '\0' => control(b' '),
        '\x01'..='\x1a' => control(character as u8 + 0x60),
        '\x1c'..='\x1e' => control(character as u8 + 0x40),
        '\x1f' => control(b'/'),
        _ => key(KeyCode::Char(character), modifiers),
    }
}

fn modifiers_of(parameter: Option<&u32>) -> KeyModifiers {
    let bits = parameter.map_or(0, |number| number.saturating_sub(1));
    // The last is Meta, which some Macs send for Option.
    let flags = [(1, SHIFT), (2, ALT), (4, CONTROL), (8, ALT)].into_iter();
    flags
        .filter(|(bit, _)| bits & bit != 0)
        .fold(NONE, |all, (_, flag)| all | flag)
}

fn lettered(letter: u8) -> Option<KeyCode> {
    Some(match letter {
        b'A' => KeyCode::Up,
        b'B' => KeyCode::Down,
        b'C' => KeyCode::Right,
        b'D' => KeyCode::Left,
        b'F' => KeyCode::End,
        b'H' => KeyCode::Home,
        b'P'..=b'S' => KeyCode::F(letter - b'O'),
        _ => return None,
    })
}

fn numbered(number: u32) -> Option<KeyCode> {
    Some(match number {
        1 | 7 => KeyCode::Home,
        2 => KeyCode::Insert,
        3 => KeyCode::Delete,
        4 | 8 => KeyCode::End,
        5 => KeyCode::PageUp,
        6 => KeyCode::PageDown,
        _ => KeyCode::F(
            FUNCTION_KEYS
                .iter()
                .position(|own| u32::from(*own) == number)? as u8
                + 1,
        ),
    })
}

/// What follows `ESC O`.
fn single_shift(bytes: &[u8]) -> Step {
    let found = match *bytes {
        [] | [b'2'..=b'8'] => return None,
        [digit @ b'2'..=b'8', letter, ..] => {
            let modifiers = modifiers_of(Some(&(digit - b'0').into()));
            return Some((lettered(letter).map(|code| key(code, modifiers)), 2));
        }
        [b'M', ..] => Some(key(KeyCode::Enter, NONE)),
        // PuTTY's End, when set to be like rxvt.
        [b'w', ..] => Some(key(KeyCode::End, NONE)),
        [letter @ b'a'..=b'd', ..] => lettered(letter - 32).map(|code| key(code, CONTROL)),
        [letter, ..] => lettered(letter).map(|code| key(code, NONE)),
    };
    Some((found, 1))
}

/// What follows `ESC [`.
fn control_sequence(bytes: &[u8]) -> Step {
    match *bytes {
        [b'[', ..] => {
            return Some((Some(key(KeyCode::F(bytes.get(1)? - b'@'), NONE)), 2));
        }
        // A click in the oldest form, which GNU screen 4 sends.
        [b'M', ..] => {
            let fields = <[u8; 3]>::try_from(bytes.get(1..4)?).ok()?;
            let [button, x, y] = fields.map(|byte| u32::from(byte.saturating_sub(32)));
            return Some((mouse(button, x, y, button & 0x63 == 3), 4));
        }
        _ => {}
    }
    // rxvt ends a shifted key with `$`, which is otherwise part of a reply.
    let ends = |byte: &u8| !(0x20..0x40).contains(byte) || *byte == b'$' && bytes[0] != b'?';
    let end = bytes.iter().position(ends)?;
    if !bytes[end].is_ascii_graphic() {
        return Some((None, end));
    }
    let text = String::from_utf8_lossy(&bytes[..end]);
    let fields = text.trim_matches(['?', '<', '$']).split(';');
    let numbers: Vec<u32> = fields.map(|field| field.parse().unwrap_or(0)).collect();
    let modifiers = modifiers_of(numbers.get(1));
    let by_number = |extra| numbered(numbers[0]).map(|code| key(code, modifiers | extra));
    let found = match (bytes[0], &numbers[..], bytes[end]) {
        (b'?', [69, 1..=3], b'y') => Some(Decoded::HasSideMargins),
        (b'<', &[button, x, y], last @ (b'M' | b'm')) => mouse(button, x, y, last == b'm'),
        (b'<'..=b'?', ..) => None,
        (_, &[27, _, code], b'~') | (_, &[code, ..], b'u') => {
            char::from_u32(code).map(|character| typed(character, modifiers))
        }
        (.., b'~') => by_number(NONE),
        (.., b'$') => by_number(SHIFT),
        (.., b'^') => by_number(CONTROL),
        (.., b'@') => by_number(CONTROL | SHIFT),
        (.., b'Z') => Some(key(KeyCode::Tab, SHIFT)),
        (_, [0], letter @ b'a'..=b'd') => lettered(letter - 32).map(|code| key(code, SHIFT)),
        // `1;2R` is Shift+F3 and never the cursor's position, which we do not ask for.
        (_, [0 | 1, ..], letter) => lettered(letter).map(|code| key(code, modifiers)),
        _ => None,
    };
    Some((found, end + 1))
}

fn mouse(code: u32, x: u32, y: u32, is_release: bool) -> Option<Decoded> {
    let button = match code & 3 {
        1 => MouseButton::Middle,
        2 => MouseButton::Right,
        _ => MouseButton::Left,
    };
    let kind = match code & !0b11100 {
        64 => MouseEventKind::ScrollUp,
        65 => MouseEventKind::ScrollDown,
        66 => MouseEventKind::ScrollLeft,
        67 => MouseEventKind::ScrollRight,
        0..4 if is_release => MouseEventKind::Up(button),
        0..3 => MouseEventKind::Down(button),
        32..35 => MouseEventKind::Drag(button),
        _ => return None,
    };
    Some(Decoded::Input(Event::Mouse(MouseEvent {
        kind,
        column: x.saturating_sub(1).try_into().ok()?,
        row: y.saturating_sub(1).try_into().ok()?,
        modifiers: modifiers_of(Some(&((code >> 2 & 7) + 1))),
    })))
}
