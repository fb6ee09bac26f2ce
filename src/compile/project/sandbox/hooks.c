
// The C library's functions that name a file, start a program or reach another process.

#define EXPORT __attribute__((visibility("default")))
// The label gives the function its name, which the headers have declared with other types.
#define HOOK(name)                                                                  \
  EXPORT long hook_##name(long, long, long, long, long, long) __asm__(#name);       \
  long hook_##name(long a, long b, long c, long d, long e, long f)
#define PASS(name) NEXT(#name)(a, b, c, d, e, f)
#define REDIRECT(folder, path, use) path = (long)redirect(folder, (const char*)path, use, alloca(ROOM))
#define ONE(name, folder, path, use) HOOK(name) { REDIRECT(folder, path, use); return PASS(name); }
#define BOTH(name, folder, path, use) ONE(name, folder, path, use) ONE(name##64, folder, path, use)
#define ENTRY (REPLACE | NO_FOLLOW)
#define AT(flags) (flags & AT_SYMLINK_NOFOLLOW ? NO_FOLLOW : 0)

static int use_of_flags(int flags) {
  int follow = flags & O_NOFOLLOW || (flags & O_CREAT && flags & O_EXCL) ? NO_FOLLOW : 0;
  if (flags & O_CREAT && flags & (O_TRUNC | O_EXCL)) return REPLACE | follow;
  if (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) return UPDATE | follow;
  return (flags & O_DIRECTORY ? LIST : LOOK) | follow;
}

static int use_of_mode(long mode) {
  const char* letters = (const char*)mode;
  return *letters == 'w' ? REPLACE : *letters == 'a' || strchr(letters, '+') ? UPDATE : LOOK;
}

BOTH(open, CWD, a, use_of_flags(b))
BOTH(openat, a, b, use_of_flags(c))
ONE(__open_2, CWD, a, use_of_flags(b))
ONE(__open64_2, CWD, a, use_of_flags(b))
ONE(__openat_2, a, b, use_of_flags(c))
ONE(__openat64_2, a, b, use_of_flags(c))
BOTH(fopen, CWD, a, use_of_mode(b))
BOTH(freopen, CWD, a, use_of_mode(b))
BOTH(creat, CWD, a, REPLACE)
ONE(posix_spawn_file_actions_addopen, CWD, c, use_of_flags(d))
ONE(opendir, CWD, a, LIST)
BOTH(scandir, CWD, a, LIST)
ONE(chdir, CWD, a, LOOK)
ONE(access, CWD, a, LOOK)
ONE(faccessat, a, b, AT(d))
ONE(statx, a, b, AT(c))
ONE(readlink, CWD, a, NO_FOLLOW)
ONE(readlinkat, a, b, NO_FOLLOW)
ONE(getxattr, CWD, a, LOOK)
ONE(lgetxattr, CWD, a, NO_FOLLOW)

BOTH(truncate, CWD, a, UPDATE)
ONE(chmod, CWD, a, UPDATE)
ONE(lchmod, CWD, a, UPDATE | NO_FOLLOW)
ONE(fchmodat, a, b, UPDATE | AT(d))
ONE(chown, CWD, a, UPDATE)
ONE(lchown, CWD, a, UPDATE | NO_FOLLOW)
ONE(fchownat, a, b, UPDATE | AT(e))
ONE(utime, CWD, a, UPDATE)
ONE(utimes, CWD, a, UPDATE)
ONE(lutimes, CWD, a, UPDATE | NO_FOLLOW)
ONE(futimesat, a, b, UPDATE)
ONE(utimensat, a, b, UPDATE | AT(d))
ONE(setxattr, CWD, a, UPDATE)
ONE(lsetxattr, CWD, a, UPDATE | NO_FOLLOW)
ONE(removexattr, CWD, a, UPDATE)
ONE(lremovexattr, CWD, a, UPDATE | NO_FOLLOW)
ONE(mkdir, CWD, a, ENTRY)
ONE(mkdirat, a, b, ENTRY)
ONE(mkfifo, CWD, a, ENTRY)
ONE(mkfifoat, a, b, ENTRY)
ONE(mknod, CWD, a, ENTRY)
ONE(mknodat, a, b, ENTRY)
ONE(__xmknod, CWD, b, ENTRY)
ONE(__xmknodat, b, c, ENTRY)
ONE(symlink, CWD, b, ENTRY)
ONE(symlinkat, b, c, ENTRY)

// A real file has no stand-in to remove, and that is no reason for the build to stop.
#define REMOVE(name, folder, path)                                          \
  HOOK(name) {                                                              \
    long named = path;                                                      \
    REDIRECT(folder, path, ENTRY);                                          \
    int result = PASS(name);                                                \
    return path != named && under((char*)path, outside) ? 0 : result;       \
  }
REMOVE(unlink, CWD, a)
REMOVE(unlinkat, a, b)
REMOVE(remove, CWD, a)
REMOVE(rmdir, CWD, a)

// A hard link to a real file would be a way to write it, so both ends count as written.
#define TWO(name, from_folder, from, use, to_folder, to)                    \
  HOOK(name) {                                                              \
    REDIRECT(from_folder, from, use);                                       \
    REDIRECT(to_folder, to, ENTRY);                                         \
    return PASS(name);                                                      \
  }
TWO(rename, CWD, a, UPDATE | NO_FOLLOW, CWD, b)
TWO(renameat, a, b, UPDATE | NO_FOLLOW, c, d)
TWO(renameat2, a, b, UPDATE | NO_FOLLOW, c, d)
TWO(link, CWD, a, UPDATE | NO_FOLLOW, CWD, b)
TWO(linkat, a, b, UPDATE | (e & AT_SYMLINK_FOLLOW ? 0 : NO_FOLLOW), c, d)

// Before glibc 2.28, `mv` made this call by its number.
EXPORT long hook_syscall(long, long, long, long, long, long, long) __asm__("syscall");
long hook_syscall(long number, long a, long b, long c, long d, long e, long f) {
  start();
#ifdef SYS_renameat2
  if (number == SYS_renameat2) {
    REDIRECT(a, b, UPDATE | NO_FOLLOW);
    REDIRECT(c, d, ENTRY);
  }
#endif
  return kernel(number, a, b, c, d, e, f);
}

// These fill in the end of the caller's text, and mkdtemp returns that text.
#define TEMPORARY(name)                                                     \
  HOOK(name) {                                                              \
    char* pattern = (char*)a;                                               \
    REDIRECT(CWD, a, ENTRY);                                                \
    if (!strcmp((char*)a, NOWHERE)) a = (long)strcpy(alloca(ROOM), NOWHERE);\
    long result = PASS(name);                                               \
    const char* made = name_of((char*)a);                                   \
    if (strlen(made) == strlen(name_of(pattern)))                           \
      memmove((char*)name_of(pattern), made, strlen(made));                 \
    return result == a ? (long)pattern : result;                            \
  }
TEMPORARY(mkstemp) TEMPORARY(mkstemp64) TEMPORARY(mkostemp) TEMPORARY(mkostemp64)
TEMPORARY(mkstemps) TEMPORARY(mkstemps64) TEMPORARY(mkostemps) TEMPORARY(mkostemps64)
TEMPORARY(mkdtemp)

// dlsym would find the version of realpath that cannot allocate its answer.
HOOK(realpath) {
  REDIRECT(CWD, a, LOOK);
  char* found = (char*)NEXT("canonicalize_file_name")(a);
  if (!found || !b) return (long)found;
  strcpy((char*)b, found);
  free(found);
  return b;
}
ONE(__realpath_chk, CWD, a, LOOK)

// make looks for a command before it starts it, and must find a compiler that is not here.
static long or_any_program(long path) {
  const char* me = program_invocation_short_name;
  bool is_missing = path && among(" make gmake ", me) && is_tool(COMPILERS, (char*)path) &&
                    *(char*)path == '/' && !mode_of((char*)path);
  return is_missing ? (long)"/bin/sh" : path;
}

#define ACCESS(name) HOOK(name) { REDIRECT(CWD, a, LOOK); a = or_any_program(a); return PASS(name); }
ACCESS(eaccess)
ACCESS(euidaccess)

// What was compiled before looks older than any source, so the build shows how it is made.
#define STAT_AS(name, folder, path, use, answer)                            \
  HOOK(name) {                                                              \
    REDIRECT(folder, path, use);                                            \
    path = or_any_program(path);                                            \
    int result = PASS(name);                                                \
    struct stat* status = (struct stat*)answer;                             \
    if (!result && path && is_prebuilt(folder, (char*)path, status->st_mode)) \
      status->st_mtim = (struct timespec){1, 0};                            \
    return result;                                                          \
  }
#define STAT(name, ...) STAT_AS(name, __VA_ARGS__) STAT_AS(name##64, __VA_ARGS__)
STAT(stat, CWD, a, LOOK, b)
STAT(lstat, CWD, a, NO_FOLLOW, b)
STAT(fstatat, a, b, AT(d), c)
STAT(__xstat, CWD, b, LOOK, c)
STAT(__lxstat, CWD, b, NO_FOLLOW, c)
STAT(__fxstatat, b, c, AT(e), d)

#define LAUNCH(name, path, words, variables, ...)                           \
  HOOK(name) {                                                              \
    return launch((struct call){__VA_ARGS__}, (char*)path, (char**)words, (char**)variables); \
  }
LAUNCH(execve, a, b, c, .searches = false)
LAUNCH(execv, a, b, environ, .searches = false)
LAUNCH(execvp, a, b, environ, .searches = true)
LAUNCH(execvpe, a, b, c, .searches = true)
// The caller may not want the process's id, but `launch` tells a spawn by its place.
LAUNCH(posix_spawn, b, e, f, a ? a : (long)&(pid_t){0}, c, d, false)
LAUNCH(posix_spawnp, b, e, f, a ? a : (long)&(pid_t){0}, c, d, true)

#define LAUNCH_LIST(name, searching, variables)                             \
  EXPORT int hook_##name(const char*, ...) __asm__(#name);                  \
  int hook_##name(const char* path, ...) {                                  \
    va_list rest;                                                           \
    int count = 1;                                                          \
    for (va_start(rest, path); va_arg(rest, char*);) count++;               \
    va_end(rest);                                                           \
    char** words = alloca(count * sizeof *words);                           \
    va_start(rest, path);                                                   \
    for (int i = 0; i < count; i++) words[i] = va_arg(rest, char*);         \
    char** given = variables;                                               \
    va_end(rest);                                                           \
    return launch((struct call){.searches = searching}, path, words, given); \
  }
LAUNCH_LIST(execl, false, environ)
LAUNCH_LIST(execlp, true, environ)
LAUNCH_LIST(execle, false, va_arg(rest, char**))

// A `pkill app` in the recipe must not end the user's own run.
HOOK(kill) {
  pid_t target = a;
  bool is_ours = !target || getpgid(abs(target)) == getpgid(0) || getpgid(abs(target)) == getpid();
  return (int)b && (target == -1 || !is_ours) ? (errno = ESRCH, -1) : PASS(kill);
}

// Only CMake may fetch what a project depends on.
HOOK(socket) {
  bool is_network = (int)a == AF_INET || (int)a == AF_INET6;
  return is_network && !*variable(environ, "WARPDECK_ONLINE") ? (errno = EACCES, -1) : PASS(socket);
}
