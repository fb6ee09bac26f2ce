//! The editor's rows of the command table.

use crate::app::Pane::Editor;
use crate::app::commands::commands;

commands! {
    // The completion list and the find bar come first, since they borrow keys from the text.
    AcceptCompletion => "accept_completion", "Completions: take this one", In(Editor), ["tab"], Footer("Complete", 99);
    AcceptChosenCompletion => "accept_chosen_completion", "Completions: take the one chosen", In(Editor), ["enter"], KeysOnly;
    NextCompletion => "next_completion", "Completions: next", In(Editor), ["down"], KeysOnly;
    PreviousCompletion => "previous_completion", "Completions: previous", In(Editor), ["up"], KeysOnly;
    ReplaceMatch => "replace_match", "Find bar: replace this match", In(Editor), ["enter"], Footer("Replace", 99);
    ReplaceAll => "replace_all", "Find bar: replace every match", In(Editor), ["alt+a"], Footer("All", 98);
    MatchBelow => "match_below", "Find bar: next match", In(Editor), ["enter", "down"], Footer("Next", 97);
    MatchAbove => "match_above", "Find bar: previous match", In(Editor), ["up"], Footer("Previous", 60);
    OtherField => "other_field", "Find bar: switch between find and replace", In(Editor), ["tab", "shift+tab"], KeysOnly;
    MatchCase => "match_case", "Find bar: match case", In(Editor), ["alt+c"], Palette;
    WholeWord => "whole_word", "Find bar: whole words only", In(Editor), ["alt+w"], Palette;
    Regex => "regex", "Find bar: regular expression", In(Editor), ["alt+x"], Palette;
    Dismiss => "dismiss", "Close the completions or the find bar", In(Editor), ["esc"], Footer("Close", 96);

    Find => "find", "Find", In(Editor), ["ctrl+f"], Footer("Find", 30);
    Replace => "replace", "Find and replace", In(Editor), ["alt+r"], Footer("Replace", 15);
    FindNext => "find_next", "Find the next match", In(Editor), ["f3", "alt+g"], Palette;
    FindPrevious => "find_previous", "Find the previous match", In(Editor), ["shift+f3", "alt+shift+g"], Palette;
    GoToLine => "go_to_line", "Go to a line", In(Editor), ["ctrl+g"], Palette;
    GoToKernel => "go_to_kernel", "Go to a kernel", In(Editor), ["alt+k"], Palette;
    GoToBracket => "go_to_bracket", "Go to the matching bracket", In(Editor), ["alt+j"], Palette;
    GoBack => "go_back", "Go back to where the last jump began", In(Editor), ["alt+shift+z", "ctrl+alt+left"], Palette;
    GoForward => "go_forward", "Go forward again", In(Editor), ["alt+shift+x", "ctrl+alt+right"], Palette;
    ToggleWrap => "toggle_wrap", "Wrap long lines, or scroll sideways", In(Editor), [], Palette;
    ToggleVim => "vim_keys", "Vim keys: turn them on or off", Global, [], Palette;
    Complete => "complete", "Complete the word", In(Editor), ["ctrl+space", "alt+/"], Palette;

    SplitRight => "split_right", "Split: side by side", In(Editor), ["alt+shift+v"], Palette;
    SplitDown => "split_down", "Split: one above the other", In(Editor), [], Palette;
    NextSplit => "next_split", "Split: go to the next", In(Editor), ["ctrl+]"], Footer("Other split", 45);
    PreviousSplit => "previous_split", "Split: go to the previous", In(Editor), [], Palette;
    CloseSplit => "close_split", "Split: close this one", In(Editor), [], Palette;
    OnlySplit => "only_split", "Split: close the others", In(Editor), [], Palette;
    FocusLeft => "split_at_left", "Split: go left", In(Editor), [], Palette;
    FocusRight => "split_at_right", "Split: go right", In(Editor), [], Palette;
    FocusUp => "split_above", "Split: go up", In(Editor), [], Palette;
    FocusDown => "split_below", "Split: go down", In(Editor), [], Palette;
    SplitWider => "split_wider", "Split: wider", In(Editor), [], Palette;
    SplitNarrower => "split_narrower", "Split: narrower", In(Editor), [], Palette;
    SplitTaller => "split_taller", "Split: taller", In(Editor), [], Palette;
    SplitShorter => "split_shorter", "Split: shorter", In(Editor), [], Palette;
    EvenSplits => "even_splits", "Split: make all the same size", In(Editor), [], Palette;

    AddNextMatch => "add_next_match", "Cursors: add one at the next match", In(Editor), ["alt+x"], Palette;
    SelectAllMatches => "select_all_matches", "Cursors: put one at every match", In(Editor), ["alt+shift+a"], Palette;
    AddCursorAbove => "add_cursor_above", "Cursors: add one above", In(Editor), ["alt+shift+up", "ctrl+alt+up"], Palette;
    AddCursorBelow => "add_cursor_below", "Cursors: add one below", In(Editor), ["alt+shift+down", "ctrl+alt+down"], Palette;
    OneCursor => "one_cursor", "Cursors: keep only one", In(Editor), ["esc"], Footer("One cursor", 94);

    Undo => "undo", "Undo", In(Editor), ["ctrl+z"], Footer("Undo", 20);
    Redo => "redo", "Redo", In(Editor), ["ctrl+y"], Palette;
    Cut => "cut", "Cut the selection or the line", In(Editor), ["ctrl+x"], Palette;
    Copy => "copy", "Copy the selection or the line", In(Editor), ["ctrl+c"], Palette;
    Paste => "paste", "Paste", In(Editor), ["ctrl+v"], Palette;
    SelectAll => "select_all", "Select all", In(Editor), ["ctrl+a"], Palette;
    Deselect => "deselect", "Select nothing", In(Editor), ["esc"], KeysOnly;
    Comment => "comment", "Comment the lines out, or back in", In(Editor), ["ctrl+/"], Palette;
    Indent => "indent", "Indent", In(Editor), ["tab"], Palette;
    Unindent => "unindent", "Unindent", In(Editor), ["shift+tab"], Palette;
    Duplicate => "duplicate_lines", "Duplicate the lines", In(Editor), ["ctrl+d"], Palette;
    DeleteLines => "delete_lines", "Delete the lines", In(Editor), [], Palette;
    MoveLinesUp => "move_lines_up", "Move the lines up", In(Editor), ["alt+up"], Palette;
    MoveLinesDown => "move_lines_down", "Move the lines down", In(Editor), ["alt+down"], Palette;
    // Ctrl+J is the newline of a paste that the terminal did not bracket.
    NewLine => "new_line", "Start a new line", In(Editor), ["enter", "ctrl+j"], KeysOnly;
    DeleteLeft => "delete_left", "Delete to the left", In(Editor), ["backspace"], KeysOnly;
    DeleteRight => "delete_right", "Delete to the right", In(Editor), ["delete"], KeysOnly;
    DeleteWordLeft => "delete_word_left", "Delete a word to the left", In(Editor), ["alt+backspace"], KeysOnly;
    DeleteWordRight => "delete_word_right", "Delete a word to the right", In(Editor), ["ctrl+delete", "alt+d"], KeysOnly;

    Left => "left", "Move left", In(Editor), ["left"], KeysOnly;
    Right => "right", "Move right", In(Editor), ["right"], KeysOnly;
    Up => "up", "Move up", In(Editor), ["up"], KeysOnly;
    Down => "down", "Move down", In(Editor), ["down"], KeysOnly;
    WordLeft => "word_left", "Move a word left", In(Editor), ["ctrl+left", "alt+left", "alt+b"], KeysOnly;
    WordRight => "word_right", "Move a word right", In(Editor), ["ctrl+right", "alt+right", "alt+f"], KeysOnly;
    LineStart => "line_start", "Move to the start of the line", In(Editor), ["home"], KeysOnly;
    LineEnd => "line_end", "Move to the end of the line", In(Editor), ["end"], KeysOnly;
    PageUp => "page_up", "Move a page up", In(Editor), ["pageup"], KeysOnly;
    PageDown => "page_down", "Move a page down", In(Editor), ["pagedown"], KeysOnly;
    TextStart => "file_start", "Move to the start of the file", In(Editor), ["ctrl+home", "alt+<"], Palette;
    TextEnd => "file_end", "Move to the end of the file", In(Editor), ["ctrl+end", "alt+>"], Palette;
    ScrollUp => "scroll_up", "Scroll up a line", In(Editor), ["ctrl+up"], KeysOnly;
    ScrollDown => "scroll_down", "Scroll down a line", In(Editor), ["ctrl+down"], KeysOnly;

    SelectLeft => "select_left", "Select left", In(Editor), ["shift+left"], KeysOnly;
    SelectRight => "select_right", "Select right", In(Editor), ["shift+right"], KeysOnly;
    SelectUp => "select_up", "Select up", In(Editor), ["shift+up"], KeysOnly;
    SelectDown => "select_down", "Select down", In(Editor), ["shift+down"], KeysOnly;
    SelectWordLeft => "select_word_left", "Select a word left", In(Editor), ["ctrl+shift+left", "alt+shift+left"], KeysOnly;
    SelectWordRight => "select_word_right", "Select a word right", In(Editor), ["ctrl+shift+right", "alt+shift+right"], KeysOnly;
    SelectLineStart => "select_line_start", "Select to the start of the line", In(Editor), ["shift+home"], KeysOnly;
    SelectLineEnd => "select_line_end", "Select to the end of the line", In(Editor), ["shift+end"], KeysOnly;
    SelectPageUp => "select_page_up", "Select a page up", In(Editor), ["shift+pageup"], KeysOnly;
    SelectPageDown => "select_page_down", "Select a page down", In(Editor), ["shift+pagedown"], KeysOnly;
    SelectTextStart => "select_file_start", "Select to the start of the file", In(Editor), ["ctrl+shift+home"], Palette;
    SelectTextEnd => "select_file_end", "Select to the end of the file", In(Editor), ["ctrl+shift+end"], Palette;
}
