//! The text module by itself, with no screen.

mod columns;
mod editing;
mod highlight;
mod search;
mod undo;

use warpdeck::text::{Document, Selection};

/// A document from text in which `‸` is the cursor and `⟦` the other end of the selection.
fn marked(text: &str) -> Document {
    let find = |mark, other| text.replace(other, "").chars().position(|c| c == mark);
    let head = find('‸', '⟦').unwrap_or(0);
    let mut document = Document::new(&text.replace(['‸', '⟦'], ""));
    document.select(Selection::new(find('⟦', '‸').unwrap_or(head), head));
    document
}

/// The reverse of [`marked`].
pub fn marks(document: &Document) -> String {
    let Selection { anchor, head } = document.selection();
    let mut text = document.text().clone();
    text.insert_char(head, '‸');
    if anchor != head {
        text.insert_char(anchor + usize::from(anchor > head), '⟦');
    }
    text.into()
}
