//! Lets viewers in. Looking up a user's groups can be slow, so this has a thread of its own.

use std::collections::HashMap;
use std::ffi::CString;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;

use anyhow::Context;
use nix::unistd::{Group, Uid, User, getgrouplist};
use tempfile::TempDir;

use super::{FOLDERS, GREETING, PREFIX, SOCKET};
use crate::app::scene::Part;
use crate::app::share::Audience;
use crate::session::protocol;

/// Both stay under the usual limit of 1,024 open files, and one user cannot fill the room.
const MOST_VIEWERS: usize = 500;
const MOST_A_USER: usize = 128;

pub(super) struct ClassListener {
    listener: Arc<UnixListener>,
    _folder: TempDir,
}

/// An admitted viewer. Dropping it frees its place.
pub(super) struct Admitted {
    pub stream: UnixStream,
    _place: Arc<()>,
}

struct Admission {
    group: Option<Group>,
    /// Each of a user's viewers holds a clone.
    places: HashMap<Uid, Arc<()>>,
}

impl ClassListener {
    pub(super) fn open(
        audience: &Audience,
        admit: impl Fn(Admitted) + Send + 'static,
    ) -> anyhow::Result<Self> {
        let group = match audience {
            Audience::Everyone => None,
            Audience::Group(name) => Some(
                Group::from_name(name)?.with_context(|| format!("there is no group {name:?}"))?,
            ),
        };
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .tempdir_in(FOLDERS)?;
        let listener = Arc::new(UnixListener::bind(folder.path().join(SOCKET))?);
        fs::set_permissions(folder.path().join(SOCKET), Permissions::from_mode(0o666))?;
        fs::set_permissions(folder.path(), Permissions::from_mode(0o711))?;
        let (theirs, mut register) = (
            Arc::clone(&listener),
            Admission {
                group,
                places: HashMap::new(),
            },
        );
        std::thread::spawn(move || {
            // Closing the listener makes `accept` fail with this.
            let open = |stream: &io::Result<_>| {
                !stream
                    .as_ref()
                    .is_err_and(|error| error.kind() == io::ErrorKind::InvalidInput)
            };
            for stream in theirs.incoming().take_while(open) {
                match stream {
                    Ok(stream) => register
                        .greet(stream)
                        .into_iter()
                        .flatten()
                        .for_each(&admit),
                    Err(_) => std::thread::sleep(std::time::Duration::from_millis(100)),
                }
            }
        });
        Ok(Self {
            listener,
            _folder: folder,
        })
    }
}

impl Drop for ClassListener {
    fn drop(&mut self) {
        let _ =
            nix::sys::socket::shutdown(self.listener.as_raw_fd(), nix::sys::socket::Shutdown::Both);
    }
}

impl Admission {
    fn greet(&mut self, mut stream: UnixStream) -> io::Result<Option<Admitted>> {
        // Nothing is ever read from a viewer, and from here on the kernel takes nothing from one.
        stream.shutdown(Shutdown::Read)?;
        stream.set_nonblocking(true)?;
        stream.write_all(GREETING)?;
        match self.place_for(protocol::peer(&stream)?) {
            Ok(place) => Ok(Some(Admitted {
                stream,
                _place: place,
            })),
            Err(why) => protocol::send(&stream, &Part::Refused(why)).map(|()| None),
        }
    }

    fn place_for(&mut self, user: Uid) -> Result<Arc<()>, String> {
        if let Some(group) = self
            .group
            .as_ref()
            .filter(|group| user != Uid::effective() && !is_member(user, group))
        {
            return Err(format!(
                "this class is for the group {}, and you are not in it",
                group.name
            ));
        }
        let taken = |place: &Arc<()>| Arc::strong_count(place) - 1;
        let all: usize = self.places.values().map(taken).sum();
        let place = self.places.entry(user).or_default();
        match all < MOST_VIEWERS && taken(place) < MOST_A_USER {
            true => Ok(Arc::clone(place)),
            false => Err("this class has as many viewers as it can take".to_owned()),
        }
    }
}

fn is_member(user: Uid, group: &Group) -> bool {
    let groups = || {
        let user = User::from_uid(user).ok()??;
        getgrouplist(&CString::new(user.name).ok()?, user.gid).ok()
    };
    groups().is_some_and(|groups| groups.contains(&group.gid))
}
