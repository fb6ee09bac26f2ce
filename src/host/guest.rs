//! Being a good guest on a shared machine.

/// Low enough that typing always comes first, and high enough to finish on a busy machine.
const BACKGROUND_NICENESS: i32 = 10;

/// Lowers the priority of this thread alone, or of a process between fork and exec.
pub fn give_way() {
    // SAFETY: `setpriority` only makes a system call. It fails, harmlessly, if we are lower already.
    unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, BACKGROUND_NICENESS) };
}

/// glibc keeps what a large job has freed unless it is told otherwise.
pub fn return_freed_memory() {
    // SAFETY: `malloc_trim` has no preconditions.
    unsafe { libc::malloc_trim(0) };
}

/// Once a large block is freed, glibc keeps later ones of its size, in each thread's own heap.
pub fn keep_few_freed_blocks() {
    /// More than a screen's cells, which each frame allocates.
    const LARGE: i32 = 1 << 20;
    // SAFETY: `mallopt` has no preconditions.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE);
        libc::mallopt(libc::M_TRIM_THRESHOLD, LARGE);
    }
}
