//! From the keys of Normal and Visual mode to a command.

use super::Way::{Backward, Forward};
use super::command::*;
use super::key::*;
use super::{Extent, Request, Way};

/// Larger counts are cut to this, as they are in Vim.
const LARGEST_COUNT: usize = 999_999_999;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Incomplete,
    Cancelled,
    Unknown,
}

/// A command's name: one key, or a prefix and a key.
type Name = (Option<Key>, Key);

pub(super) struct Parser<'a> {
    pub keys: &'a [Key],
    pub visual: bool,
    pub recording: bool,
}

impl Parser<'_> {
    pub fn command(mut self) -> Result<Command, Stop> {
        let (mut register, mut count) = (None, self.count(None));
        while self.keys.first() == Some(&'"') {
            self.key()?;
            let name = self.argument()?;
            if !name.is_ascii_alphanumeric() && !"\"-_+*/:.%".contains(name) {
                return Err(Stop::Unknown);
            }
            register = Some(name);
            count = self.count(count);
        }
        let name = self.name()?;
        let action = if let Some(motion) = self.motion(name)? {
            Action::Move(motion)
        } else if let Some(operator) = operator(name) {
            match self.visual {
                true => Action::Operate(operator, Target::Selection, None),
                false => self.target(operator, name, &mut count)?,
            }
        } else if self.visual {
            self.visual_action(name)?
        } else {
            self.normal_action(name)?
        };
        Ok(Command {
            register,
            count,
            action,
        })
    }

    fn key(&mut self) -> Result<Key, Stop> {
        self.keys.split_off_first().copied().ok_or(Stop::Incomplete)
    }

    fn argument(&mut self) -> Result<Key, Stop> {
        match self.key()? {
            ESC | CTRL_C => Err(Stop::Cancelled),
            key if is_special(key) => Err(Stop::Unknown),
            key => Ok(key),
        }
    }

    fn name(&mut self) -> Result<Name, Stop> {
        match self.key()? {
            prefix @ ('g' | 'z' | 'Z' | '[' | ']') => Ok((Some(prefix), self.argument()?)),
            key => Ok((None, key)),
        }
    }

    /// Reads a count, which multiplies any that came before.
    fn count(&mut self, earlier: Option<usize>) -> Option<usize> {
        let digits = self.keys.iter().map_while(|key| key.to_digit(10));
        let length = digits.clone().count();
        if length == 0 || self.keys[0] == '0' {
            return earlier;
        }
        let count = digits.fold(0, |sum, digit| LARGEST_COUNT.min(sum * 10 + digit as usize));
        self.keys = &self.keys[length..];
        Some(LARGEST_COUNT.min(count * earlier.unwrap_or(1)))
    }

    fn target(
        &mut self,
        operator: Operator,
        own: Name,
        count: &mut Option<usize>,
    ) -> Result<Action, Stop> {
        let mut forced = None;
        loop {
            *count = self.count(*count);
            let name = self.name()?;
            let target = match name {
                _ if name == own || name == (None, own.1) => Target::Lines,
                (None, key @ ('v' | 'V' | CTRL_V)) => {
                    forced = Some(extent(key));
                    continue;
                }
                (None, ESC | CTRL_C) => return Err(Stop::Cancelled),
                (None, ':') => return Ok(Action::CommandLine),
                (None, key @ ('i' | 'a')) => Target::Object(self.object(key)?),
                (Some('g'), key @ ('n' | 'N')) => Target::Match(way(key == 'n')),
                _ => Target::Motion(self.motion(name)?.ok_or(Stop::Unknown)?),
            };
            return Ok(Action::Operate(operator, target, forced));
        }
    }

    fn object(&mut self, first: Key) -> Result<Object, Stop> {
        let kind = match self.argument()? {
            key @ ('w' | 'W') => ObjectKind::Word(word(key)),
            's' => ObjectKind::Sentence,
            'p' => ObjectKind::Paragraph,
            '(' | ')' | 'b' => ObjectKind::Brackets('(', ')'),
            '{' | '}' | 'B' => ObjectKind::Brackets('{', '}'),
            '[' | ']' => ObjectKind::Brackets('[', ']'),
            '<' | '>' => ObjectKind::Brackets('<', '>'),
            quote @ ('"' | '\'' | '`') => ObjectKind::Quotes(quote as u8),
            _ => return Err(Stop::Unknown),
        };
        let around = first == 'a';
        Ok(Object { kind, around })
    }

    fn motion(&mut self, name: Name) -> Result<Option<Motion>, Stop> {
        use Motion::*;
        let (prefix, key) = name;
        Ok(Some(match name {
            (None, 'h' | LEFT) => Left,
            (None, 'l' | RIGHT) => Right,
            (None, BACKSPACE | CTRL_H) => WrappingLeft,
            (None, ' ') => WrappingRight,
            (None, 'j' | DOWN | CTRL_J | CTRL_N) => Line(Forward),
            (None, 'k' | UP | CTRL_P) => Line(Backward),
            (Some('g'), 'j' | 'k') => Row(way(key == 'j')),
            (Some('g'), '0') => RowStart,
            (Some('g'), '$') => RowEnd,
            (None, '+' | ENTER | '-') => LineText(way(key != '-')),
            (None, '_') => OwnLine,
            (None, '0' | HOME) => LineStart,
            (None | Some('g'), '^') => TextStart,
            (None, '$' | END) => LineEnd,
            (Some('g'), '_') => TextEnd,
            (None, '|') => Column,
            (Some('g'), 'g') => FirstLine,
            (None, 'G') => LastLine,
            (None, 'w' | 'W' | WORD_RIGHT) => WordStart(Forward, word(key)),
            (None, 'b' | 'B' | WORD_LEFT) => WordStart(Backward, word(key)),
            (None | Some('g'), 'e' | 'E') => WordEnd(way(prefix.is_none()), word(key)),
            (None, 'f' | 'F' | 't' | 'T') => Find(super::command::Find {
                character: self.argument()?,
                way: way(key.is_lowercase()),
                stops_short: matches!(key, 't' | 'T'),
            }),
            (None, ';' | ',') => FindAgain {
                reversed: key == ',',
            },
            (None, '%') => Partner,
            (Some('['), '(' | '{') | (Some(']'), ')' | '}') => Unmatched(key),
            (None, '(' | ')') => Sentence(way(key == ')')),
            (None, '{' | '}') => Paragraph(way(key == '}')),
            (Some(side @ ('[' | ']')), '[' | ']') => {
                Section(way(side == ']'), if side == key { '{' } else { '}' })
            }
            (None, '`' | '\'') => Mark {
                name: self.argument()?,
                extent: extent(if key == '`' { 'v' } else { 'V' }),
            },
            (None, '/' | '?') => Search(way(key == '/'), None),
            (None, 'n' | 'N') => SearchAgain {
                reversed: key == 'N',
            },
            (None | Some('g'), '*' | '#') if !self.visual || prefix.is_some() => SearchWord {
                way: way(key == '*'),
                whole: prefix.is_none(),
            },
            (None, 'H') => Screen(Height::Top),
            (None, 'M') => Screen(Height::Middle),
            (None, 'L') => Screen(Height::Bottom),
            _ => return Ok(None),
        }))
    }

    fn normal_action(&mut self, name: Name) -> Result<Action, Stop> {
        use Operator::{Change, Delete, Yank};
        let over = |operator, motion| Action::Operate(operator, Target::Motion(motion), None);
        let key = name.1;
        Ok(match name {
            (None, 'x' | DELETE) => over(Delete, Motion::Right),
            (None, 'X') => over(Delete, Motion::Left),
            (None, 'D') => over(Delete, Motion::LineEnd),
            (None, 'C') => over(Change, Motion::LineEnd),
            (None, 's') => over(Change, Motion::Right),
            (None, 'S') => Action::Operate(Change, Target::Lines, None),
            (None, 'Y') => over(Yank, Motion::LineEnd),
            (None, 'i' | INSERT) => Action::Insert(Entry::Before),
            (None, 'a') => Action::Insert(Entry::After),
            (None, 'I') => Action::Insert(Entry::TextStart),
            (None, 'A') => Action::Insert(Entry::LineEnd),
            (None, 'o' | 'O') => Action::Insert(Entry::Open(way(key == 'o'))),
            (None, 'R') => Action::Insert(Entry::Replace),
            (Some('g'), 'I') => Action::Insert(Entry::LineStart),
            (Some('g'), 'i') => Action::Insert(Entry::LastPlace),
            (None, 'r') => Action::ReplaceCharacters(self.argument()?),
            (None, '~') => Action::ToggleCase,
            (None, 'J') => Action::Join(Spacing::OneSpace),
            (Some('g'), 'J') => Action::Join(Spacing::AsItIs),
            (None, CTRL_A | CTRL_X) => Action::Add(way(key == CTRL_A)),
            (Some(side @ ('[' | ']')), ' ') => Action::BlankLines(way(side == ']')),
            (None, 'u') => Action::Undo,
            (None, 'U') => Action::UndoLine,
            (None, CTRL_R) => Action::Redo,
            (None, '.') => Action::Repeat,
            (None, 'Q') => Action::PlayRecorded,
            (None, CTRL_O | TAB) => Action::Jump(way(key == TAB)),
            (None, CTRL_T) => Action::Return,
            (Some('g'), ';' | ',') => Action::Change(way(key == ',')),
            (None, '&') => Action::Ex("&&"),
            (Some('g'), '&') => Action::Ex("%s//~/&"),
            (Some('Z'), 'Z') => Action::Ex("x"),
            (Some('Z'), 'Q') => Action::Ex("q!"),
            (Some('g'), 't' | 'T') => Action::Request(Request::NextFile(way(key == 't'))),
            (Some(side @ ('[' | ']')), 'b' | 'c' | 'd' | 'q') => Action::Request(match key {
                'b' => Request::NextFile(way(side == ']')),
                'c' => Request::Change(way(side == ']')),
                _ => Request::Problem(way(side == ']')),
            }),
            (Some('g'), 'd' | 'D') | (None, CTRL_BRACKET) => Action::Definition,
            (None, 'K') => Action::Request(Request::Explain),
            (None, CTRL_CARET) => Action::Request(Request::AlternateFile),
            _ => return self.common_action(name),
        })
    }

    fn visual_action(&mut self, name: Name) -> Result<Action, Stop> {
        let on = |operator| Action::Operate(operator, Target::Selection, None);
        let (prefix, key) = name;
        Ok(match name {
            (None, 'x' | DELETE) => on(Operator::Delete),
            (None, 's') => on(Operator::Change),
            (None, 'X') => Action::OperateOnLines(Operator::Delete),
            (None, 'Y') => Action::OperateOnLines(Operator::Yank),
            (None, 'S' | 'R') => Action::OperateOnLines(Operator::Change),
            (None, 'D') => Action::OperateToEnds(Operator::Delete),
            (None, 'C') => Action::OperateToEnds(Operator::Change),
            (None, 'u') => on(Operator::Case(Case::Lower)),
            (None, 'U') => on(Operator::Case(Case::Upper)),
            (None, '~') => on(Operator::Case(Case::Toggle)),
            (None, 'J') => on(Operator::Join(Spacing::OneSpace)),
            (Some('g'), 'J') => on(Operator::Join(Spacing::AsItIs)),
            (None, 'r') => on(Operator::Replace(self.argument()?)),
            (None, 'I') => Action::OperateOnLines(Operator::Insert),
            (None, 'A') => Action::OperateOnLines(Operator::Append),
            (None | Some('g'), CTRL_A | CTRL_X) => on(Operator::Add {
                way: way(key == CTRL_A),
                progressive: prefix.is_some(),
            }),
            (None, 'i' | 'a') => Action::Select(self.object(key)?),
            (None, 'o') => Action::OtherEnd,
            (None, 'O') => Action::OtherCorner,
            (None, '*' | '#') => Action::SearchSelection(way(key == '*')),
            _ => return self.common_action(name),
        })
    }

    fn common_action(&mut self, name: Name) -> Result<Action, Stop> {
        let put = |forward, style| {
            let way = way(forward);
            Action::Put(Put { way, style })
        };
        let key = name.1;
        let place = |to| {
            let to_text = !key.is_alphabetic();
            Action::Scroll(Scroll::Cursor { to, to_text })
        };
        Ok(match name {
            (None, 'v' | 'V' | CTRL_V) => Action::Visual(extent(key)),
            (Some('g'), 'v') => Action::Reselect,
            (Some('g'), 'n' | 'N') => Action::SelectMatch(way(key == 'n')),
            (None, 'p' | 'P') => put(key == 'p', PutStyle::Plain),
            (Some('g'), 'p' | 'P') => put(key == 'p', PutStyle::CursorAfter),
            (Some('[' | ']'), 'p' | 'P') => put(name == (Some(']'), 'p'), PutStyle::Reindented),
            (None, 'q') if self.recording => Action::StopRecording,
            (None, 'q') => Action::Record(self.argument()?),
            (None, '@') => Action::Play(self.argument()?),
            (None, 'm') => Action::Mark(self.argument()?),
            (None, CTRL_E | CTRL_Y) => Action::Scroll(Scroll::Line(way(key == CTRL_E))),
            (None, CTRL_D | CTRL_U) => Action::Scroll(Scroll::Half(way(key == CTRL_D))),
            (None, CTRL_F | PAGE_DOWN) => Action::Scroll(Scroll::Page(Forward)),
            (None, CTRL_B | PAGE_UP) => Action::Scroll(Scroll::Page(Backward)),
            (Some('z'), 't' | ENTER) => place(Height::Top),
            (Some('z'), 'z' | '.') => place(Height::Middle),
            (Some('z'), 'b' | '-') => place(Height::Bottom),
            (None, ':') => Action::CommandLine,
            (None, CTRL_W) => match self.key()? {
                ESC | CTRL_C => return Err(Stop::Cancelled),
                key => Action::Request(Request::Window(key)),
            },
            (None, CTRL_Z) => Action::Request(Request::Suspend),
            (None, '\\') => Action::Request(Request::Leader),
            (None, ESC | CTRL_C) => Action::Escape,
            _ => return Err(Stop::Unknown),
        })
    }
}

fn operator(name: Name) -> Option<Operator> {
    Some(match name {
        (None, 'd') => Operator::Delete,
        (None, 'c') => Operator::Change,
        (None, 'y') => Operator::Yank,
        (None, key @ ('>' | '<')) => Operator::Shift(way(key == '>')),
        (None, '=') => Operator::Reindent,
        (None, '!') => Operator::Filter,
        (Some('g'), 'u') => Operator::Case(Case::Lower),
        (Some('g'), 'U') => Operator::Case(Case::Upper),
        (Some('g'), '~') => Operator::Case(Case::Toggle),
        (Some('g'), '?') => Operator::Case(Case::Rot13),
        (Some('g'), 'c') => Operator::Comment,
        (Some('g'), key @ ('q' | 'w')) => Operator::Format {
            keeps_cursor: key == 'w',
        },
        _ => return None,
    })
}

fn way(forward: bool) -> Way {
    if forward { Forward } else { Backward }
}

fn word(key: Key) -> Word {
    match key.is_lowercase() {
        true => Word::Small,
        false => Word::Big,
    }
}

fn extent(key: Key) -> Extent {
    match key {
        'v' => Extent::Characters,
        'V' => Extent::Lines,
        _ => Extent::Block,
    }
}
