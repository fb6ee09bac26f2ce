//! A write in place can be cut short. A draft of both texts covers it, so that the next open can
//! tell a torn file from one that somebody has changed.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::{
    Digest, Disk, Draft, DraftId, Drafts, Expect, FileId, LoadedDraft, SaveError, save_on,
};

/// The real disk, with a journal before each write in place.
pub struct JournalledDisk<'a> {
    pub drafts: &'a Drafts,
    /// That of the buffer's own draft.
    pub id: DraftId,
    /// What is being saved.
    pub draft: Draft,
}

impl JournalledDisk<'_> {
    pub fn save(&self, path: &Path, expect: Expect) -> Result<Digest, SaveError> {
        let text = self.draft.text.to_string();
        let result = save_on(self, path, &text, self.draft.format, expect);
        if !matches!(result, Err(SaveError::Damaged(_))) {
            self.drafts.remove_journal(&self.id);
        }
        result
    }
}

impl Disk for JournalledDisk<'_> {
    fn prepare_overwrite(&self, file: &File, old: &[u8]) -> io::Result<()> {
        let draft = Draft {
            base: Some(Digest::of(old)),
            ..self.draft.clone()
        };
        let file = FileId::of(&file.metadata()?);
        self.drafts.write_journal(&self.id, draft, file, old)
    }
}

/// Whether a save that was cut short has torn the file. `found` are its drafts, newest first; of a
/// journal and its buffer's own draft, only the newer is kept.
pub fn check_interrupted_save(path: &Path, found: &mut Vec<LoadedDraft>, drafts: &Drafts) -> bool {
    let Some(journal) = found.iter().position(|it| it.leftover.overwrites.is_some()) else {
        return false;
    };
    let LoadedDraft { leftover, draft } = &found[journal];
    let new = draft.text.to_string();
    let is_torn = match (
        fs::read(path),
        drafts.overwritten_bytes(&leftover.id),
        draft.format.encode(&new),
    ) {
        (Ok(now), Some(old), Ok(new)) => is_mixture(&now, &old, &new),
        _ => false,
    };
    let own = found
        .iter()
        .position(|it| leftover.id.is_journal_of(&it.leftover.id));
    if let Some(own) = own {
        drafts.remove(&found.remove(own.max(journal)).leftover.id);
    }
    is_torn && own.unwrap_or(journal).min(journal) == 0
}

/// Whether `now` is neither text, and yet has nothing that is not from one of them.
fn is_mixture(now: &[u8], old: &[u8], new: &[u8]) -> bool {
    let is_known = |(at, byte)| [old.get(at), new.get(at)].contains(&Some(byte));
    now != old
        && now != new
        && now.len() >= old.len().min(new.len())
        && now.iter().enumerate().all(is_known)
}
