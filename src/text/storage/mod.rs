//! Text on disk: loading, saving, drafts of unsaved edits, and finding files.
//!
//! Everything here blocks on the file system, so the IDE calls it from workers alone.

mod attributes;
mod drafts;
mod format;
mod journal;
mod listing;
mod load;
mod private;
mod recent;
mod save;
mod stamp;
mod watcher;

pub use drafts::{Draft, DraftId, DraftInfo, Drafts, FileId, LoadedDraft};
pub use format::{Encoding, Flaw, Format};
pub use journal::{JournalledDisk, check_interrupted_save};
pub use listing::{Listing, MAX_LISTED, is_cuda, list_files};
pub use load::{LoadError, Loaded, load, real_path};
pub use private::{SpareFolder, claim_private_folder, write_private, write_transient};
pub use recent::Recent;
pub use save::{Disk, Expect, RealDisk, SaveError, remove_litter, save, save_on};
pub use stamp::{Digest, Stamp};
pub use watcher::Watcher;
