//! The options of `:set`.

use super::line;
use crate::text::indent::Indent;
use crate::text::{Document, EditorSettings, Language};

/// How a file is indented and commented.
#[derive(Clone, Copy, Debug)]
pub struct Habits {
    tab_stop: usize,
    indent: Indent,
    language: Language,
}

impl Habits {
    pub fn of(document: &Document, settings: &EditorSettings, language: Language) -> Self {
        Self {
            tab_stop: settings.tab_width.get().into(),
            indent: match language {
                Language::Make => Indent::Tab,
                _ => Indent::of(document, settings),
            },
            language,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub(super) tab_stop: usize,
    pub(super) shift_width: usize,
    pub(super) expand_tab: bool,
    /// What starts and what ends a comment. Plain text has none.
    pub(super) comment: Option<(&'static str, &'static str)>,
    pub(super) auto_indent: bool,
    pub(super) smart_indent: bool,
    pub(super) ignore_case: bool,
    pub(super) smart_case: bool,
    pub(super) wrap_scan: bool,
    pub(super) highlight_search: bool,
    pub(super) text_width: usize,
    /// Every yank and deletion also goes to the clipboard.
    pub(super) clipboard: bool,
    /// What `:set` chose, over the file's own habit.
    chosen: (Option<usize>, Option<usize>, Option<bool>),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            tab_stop: 8,
            shift_width: 8,
            expand_tab: false,
            comment: None,
            auto_indent: true,
            smart_indent: false,
            ignore_case: false,
            smart_case: false,
            wrap_scan: true,
            highlight_search: true,
            text_width: 0,
            clipboard: false,
            chosen: (None, None, None),
        }
    }
}

impl Options {
    /// Takes the habits of the file at hand, where `:set` has not chosen.
    pub fn follow(
        &mut self,
        Habits {
            tab_stop,
            indent,
            language,
        }: Habits,
    ) {
        self.comment =
            (language != Language::Other).then(|| (language.comment(), language.comment_end()));
        match indent {
            Indent::Tab => self.indent_as(tab_stop, tab_stop, false),
            Indent::Spaces(width) => self.indent_as(tab_stop, width, true),
        }
    }

    fn indent_as(&mut self, tab_stop: usize, shift_width: usize, expand_tab: bool) {
        self.tab_stop = self.chosen.0.unwrap_or(tab_stop);
        self.shift_width = self.chosen.1.unwrap_or(shift_width);
        self.expand_tab = self.chosen.2.unwrap_or(expand_tab);
    }

    /// Obeys one word of a `:set` line. Returns whether it knew the option and took the value.
    pub fn set(&mut self, word: &str) -> bool {
        let Some((name, value)) = word.split_once('=') else {
            return self.switch(word);
        };
        match (name, value.parse::<u8>().map(usize::from)) {
            ("ts" | "tabstop", Ok(width @ 1..)) => self.chosen.0 = Some(width),
            ("sw" | "shiftwidth", Ok(width @ 1..)) => self.chosen.1 = Some(width),
            ("tw" | "textwidth", Ok(width)) => self.text_width = width,
            ("cb" | "clipboard", _) => self.clipboard = value.starts_with("unnamed"),
            _ => return false,
        }
        self.indent_as(self.tab_stop, self.shift_width, self.expand_tab);
        true
    }

    fn switch(&mut self, word: &str) -> bool {
        let toggled = word.strip_suffix('!').or(word.strip_prefix("inv"));
        let off = word.strip_prefix("no");
        let flag = match toggled.or(off).unwrap_or(word) {
            "ai" | "autoindent" => &mut self.auto_indent,
            "si" | "smartindent" | "cin" | "cindent" => &mut self.smart_indent,
            "ic" | "ignorecase" => &mut self.ignore_case,
            "scs" | "smartcase" => &mut self.smart_case,
            "ws" | "wrapscan" => &mut self.wrap_scan,
            "hls" | "hlsearch" => &mut self.highlight_search,
            "et" | "expandtab" => self.chosen.2.insert(self.expand_tab),
            _ => return false,
        };
        *flag = toggled.map_or(off.is_none(), |_| !*flag);
        self.indent_as(self.tab_stop, self.shift_width, self.expand_tab);
        true
    }

    pub(super) fn is_c(&self) -> bool {
        self.comment.is_some_and(|(open, _)| open == "//")
    }

    /// What a line of a comment may start with. One that ends in a space needs a blank after it.
    pub(super) fn leaders(&self) -> &'static [&'static str] {
        match self.comment {
            Some(("//", _)) => &["/*", "* ", "*/", "///", "//"],
            Some(("#", _)) => &["# "],
            _ => &["/*", "* ", "*/", "//", "# ", "%", ">", "- "],
        }
    }

    /// The blanks that lead from one display column to another.
    pub(super) fn blanks(&self, from: usize, to: usize) -> String {
        match to / self.tab_stop - from / self.tab_stop {
            tabs @ 1.. if !self.expand_tab => "\t".repeat(tabs) + &line::spaces(to % self.tab_stop),
            _ => line::spaces(to - from),
        }
    }
}
