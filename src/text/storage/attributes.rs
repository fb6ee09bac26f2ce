//! A file's extended attributes, which a new file does not have by itself.

use std::ffi::CStr;
use std::fs::File;
use std::os::fd::AsRawFd;

/// The attributes that hold ACLs, by which course staff are often given a student's files.
const ACCESS_LISTS: [&CStr; 2] = [c"system.posix_acl_access", c"system.nfs4_acl"];
/// Linux's limit for a value, and for the list of names.
const MOST_BYTES: usize = 1 << 16;

/// Gives `new` the user's attributes and the label of `old`. Returns whether it now has them all,
/// and the same ACLs.
pub fn carry_over(old: &File, new: &File) -> bool {
    // SAFETY: the buffer has the room that we state.
    let names =
        read(|buffer| unsafe { libc::flistxattr(old.as_raw_fd(), buffer.cast(), MOST_BYTES) });
    let names = names.unwrap_or_default();
    let mut kept = (names.split_inclusive(|&byte| byte == 0))
        .flat_map(CStr::from_bytes_with_nul)
        .filter(|name| name.to_bytes().starts_with(b"user.") || *name == c"security.selinux");
    let is_same = |name: &CStr| get(old, name) == get(new, name);
    kept.all(|name| is_same(name) || get(old, name).is_some_and(|value| set(new, name, &value)))
        && ACCESS_LISTS.into_iter().all(is_same)
}

fn get(file: &File, name: &CStr) -> Option<Vec<u8>> {
    // SAFETY: the name ends in NUL, and the buffer has the room that we state.
    read(|buffer| unsafe {
        libc::fgetxattr(file.as_raw_fd(), name.as_ptr(), buffer.cast(), MOST_BYTES)
    })
}

fn set(file: &File, name: &CStr, value: &[u8]) -> bool {
    let (bytes, size) = (value.as_ptr().cast(), value.len());
    // SAFETY: the name ends in NUL, and the value has the size that we state.
    unsafe { libc::fsetxattr(file.as_raw_fd(), name.as_ptr(), bytes, size, 0) == 0 }
}

fn read(call: impl FnOnce(*mut u8) -> isize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; MOST_BYTES];
    let size = call(bytes.as_mut_ptr());
    bytes.truncate(size.try_into().ok()?);
    Some(bytes)
}
