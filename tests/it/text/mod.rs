//! The text module by itself, with no screen.

mod columns;
mod cursors;
mod editing;
mod excerpt;
mod highlight;
mod search;
mod typing;
mod undo;

use warpdeck::text::{Document, Editing, EditorSettings, Language, Selection, Selections};

/// A view of text in which `‸` is a cursor and `⟦` the other end of its selection.
fn marked(text: &str) -> Editing<'static> {
    let find = |mark, other| -> Vec<usize> {
        let text = text.replace(other, "");
        let found = text.chars().enumerate().filter(|(_, c)| *c == mark);
        found
            .enumerate()
            .map(|(earlier, (at, _))| at - earlier)
            .collect()
    };
    let (heads, anchors) = (find('‸', '⟦'), find('⟦', '‸'));
    let ranges = heads.iter().zip(anchors.iter().chain(&heads));
    let document = Box::leak(Box::new(Document::new(&text.replace(['‸', '⟦'], ""))));
    let mut editing = Editing::new(document, Box::leak(Box::default()));
    editing.select(Selections::new(
        ranges
            .map(|(&head, &anchor)| Selection::new(anchor, head))
            .collect(),
        0,
    ));
    editing
}

/// The reverse of [`marked`].
pub fn marks(editing: &Editing) -> String {
    let mut text = editing.text().clone();
    for &Selection { anchor, head } in editing.selections().all().iter().rev() {
        text.insert_char(head, '‸');
        if anchor != head {
            text.insert_char(anchor + usize::from(anchor > head), '⟦');
        }
    }
    text.into()
}

/// Types text, in which a newline is Enter and a tab is Tab.
fn type_text(editing: &mut Editing, text: &str) {
    type_in(Language::Cuda, editing, text);
}

fn type_in(language: Language, editing: &mut Editing, text: &str) {
    let settings = EditorSettings::default();
    for character in text.chars() {
        match character {
            '\n' => editing.break_line(&settings, language),
            '\t' => editing.tab(&settings, language),
            _ => editing.type_character(character, &settings, language),
        }
    }
}
