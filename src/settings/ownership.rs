//! Whether anyone but the user and root can change what a path leads to.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use nix::unistd::{Gid, Group, Uid, User};

const GROUP_WRITE: u32 = 0o020;
const WORLD_WRITE: u32 = 0o002;
const STICKY: u32 = 0o1000;
/// The kernel's own limit on a chain of symbolic links.
const MOST_LINKS: usize = 40;

/// Who may control a file without its being another's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keepers {
    UserAndRoot,
    /// Also its owners and their groups: the user's environment names it as the site's.
    Staff,
}

/// How someone else could change a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exposure {
    #[error("{} belongs to {owner}", .path.display())]
    Owned { path: PathBuf, owner: String },
    #[error("the group {group} can write to {}", .path.display())]
    GroupWritable { path: PathBuf, group: String },
    #[error("everyone can write to {}", .0.display())]
    WorldWritable(PathBuf),
    #[error("an access list lets others write to {}", .0.display())]
    AccessList(PathBuf),
    #[error("anyone could have linked {} there", .0.display())]
    HardLinked(PathBuf),
    #[error("its owner cannot be told: {0}")]
    Unknown(String),
}

impl From<io::Error> for Exposure {
    fn from(error: io::Error) -> Self {
        Self::Unknown(error.to_string())
    }
}

/// Follows `path` as the kernel does, and checks each folder and link on the way. Once it passes,
/// nobody else can swap the file before it is read.
pub(super) fn check(path: &Path, keepers: Keepers) -> Result<(), Exposure> {
    let (mut rest, mut at, mut links) = (std::path::absolute(path)?, PathBuf::new(), 0);
    loop {
        let mut components = rest.components();
        let Some(next) = components.next() else {
            return Ok(());
        };
        let mut after = components.as_path().to_owned();
        if next == Component::ParentDir {
            at.pop();
        } else if next != Component::CurDir {
            let is_in_shared = at.metadata().is_ok_and(|it| it.mode() & STICKY != 0);
            at.push(next);
            let metadata = fs::symlink_metadata(&at)?;
            check_entry(&at, &metadata, is_in_shared, keepers)?;
            if metadata.is_symlink() {
                links += 1;
                if links > MOST_LINKS {
                    return Err(io::Error::from(nix::errno::Errno::ELOOP).into());
                }
                after = fs::read_link(&at)?.join(after);
                at.pop();
            }
        }
        rest = after;
    }
}

fn check_entry(
    path: &Path,
    metadata: &Metadata,
    is_in_shared: bool,
    keepers: Keepers,
) -> Result<(), Exposure> {
    let (mode, path) = (metadata.mode(), path.to_owned());
    // Staff's own folder under /tmp is theirs, but a bare file there could be anyone's.
    let any_owner_will_do = keepers == Keepers::Staff && (metadata.is_dir() || !is_in_shared);
    if metadata.uid() != 0 && !any_owner_will_do {
        require_own(&path, metadata)?;
    }
    if is_in_shared && metadata.is_file() && metadata.nlink() > 1 {
        return Err(Exposure::HardLinked(path));
    }
    // In a sticky folder only an entry's owner can replace it, and the next step checks who that is.
    if metadata.is_symlink() || metadata.is_dir() && mode & STICKY != 0 {
        return Ok(());
    }
    if mode & WORLD_WRITE != 0 {
        return Err(Exposure::WorldWritable(path));
    }
    if mode & GROUP_WRITE == 0 || keepers == Keepers::Staff {
        return Ok(());
    }
    // With an access list, the group's bits are the most that any named user may do.
    if has_access_list(&path) {
        return Err(Exposure::AccessList(path));
    }
    match Group::from_gid(Gid::from_raw(metadata.gid()))
        .ok()
        .flatten()
    {
        Some(group) if is_private(&group) => Ok(()),
        group => {
            let group = group.map_or(metadata.gid().to_string(), |group| group.name);
            Err(Exposure::GroupWritable { path, group })
        }
    }
}

pub(super) fn require_own(path: &Path, metadata: &Metadata) -> Result<(), Exposure> {
    let uid = Uid::from_raw(metadata.uid());
    if uid == Uid::effective() {
        return Ok(());
    }
    let user = User::from_uid(uid).ok().flatten();
    Err(Exposure::Owned {
        path: path.to_owned(),
        owner: user.map_or(format!("user {uid}"), |user| user.name),
    })
}

/// A group of one, the user or root, as systems with a umask of 002 give each user.
fn is_private(group: &Group) -> bool {
    let users = [Uid::effective(), Uid::from_raw(0)].map(User::from_uid);
    users.into_iter().flatten().flatten().any(|user| {
        (user.gid, &user.name) == (group.gid, &group.name)
            && group.mem.iter().all(|member| *member == user.name)
    })
}

fn has_access_list(path: &Path) -> bool {
    let size = nix::NixPath::with_nix_path(path, |path| {
        let name = c"system.posix_acl_access";
        // SAFETY: both strings end in NUL, and with a size of 0 nothing is written.
        unsafe { libc::getxattr(path.as_ptr(), name.as_ptr(), std::ptr::null_mut(), 0) }
    });
    size.is_ok_and(|size| size > 0)
}
