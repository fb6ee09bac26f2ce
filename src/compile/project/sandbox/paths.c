// The library that is preloaded into every program in the sandbox is this file, launch.c and
// hooks.c, joined in that order. This part decides which file a path stands for.
//
// It runs between vfork and exec, so it uses only the stack. It reaches files by system calls,
// since the C library's functions lead back to the hooks.

#define _GNU_SOURCE
#include <alloca.h>
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ROOM (2 * PATH_MAX)
#define CWD AT_FDCWD
#define MOST_LINKS 40
#define MOST_COPIED (16 << 20)
// No file can be made or found here.
#define NOWHERE "/dev/null/warpdeck"

static const char SOURCES[] = " .cu .cpp .cc .cxx .c ";
static const char COMPILED[] = " .o .obj .cuo .cu_o .a .so ";

// Every function that is hooked takes at most six integers or pointers.
typedef long (*function)(long, ...);
#define NEXT(name) ((function)dlsym(RTLD_NEXT, name))

static function kernel;
#define SYS(name, ...) kernel(SYS_##name, __VA_ARGS__)

// The sandbox, its copy of the project, its stand-ins for all other files, and the real project.
static char sandbox[PATH_MAX], copy[PATH_MAX], outside[PATH_MAX], project[PATH_MAX];

static char* join(char* out, const char* start, const char* end) {
  *out = 0;
  if (strlen(start) + strlen(end) < ROOM) strcat(strcat(out, start), end);
  return out;
}

static bool starts(const char* text, const char* start) {
  return !strncmp(text, start, strlen(start));
}

static bool under(const char* path, const char* folder) {
  return starts(path, folder) && strchr("/", path[strlen(folder)]);
}

static const char* name_of(const char* path) {
  const char* slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

// `list` has a space on both sides of each word.
static bool among(const char* list, const char* word) {
  size_t length = strlen(word);
  for (const char* at = list; length && (at = strstr(at + 1, word));)
    if (at[-1] == ' ' && at[length] == ' ') return true;
  return false;
}

static bool ends_in(const char* endings, const char* path) {
  const char* dot = strrchr(name_of(path), '.');
  return dot && among(endings, dot);
}

static const char* variable(char* const* variables, const char* name) {
  for (; variables && *variables; variables++)
    if (starts(*variables, name) && (*variables)[strlen(name)] == '=')
      return *variables + strlen(name) + 1;
  return "";
}

// Another library's constructor may reach a hook before this one has run.
__attribute__((constructor)) static void start(void) {
  if (kernel) return;
  strcpy(sandbox, variable(environ, "WARPDECK_SANDBOX"));
  strcpy(project, variable(environ, "WARPDECK_PROJECT"));
  if (!*sandbox || !*project) _exit(125);
  join(copy, sandbox, "/copy");
  join(outside, sandbox, "/outside");
  kernel = NEXT("syscall");
}

// 0 where there is no such file.
static mode_t mode_of(const char* path) {
  struct stat status;
  return SYS(newfstatat, CWD, path, &status, 0) ? 0 : status.st_mode;
}

static long read_start(const char* path, char* bytes, long room) {
  long file = SYS(openat, CWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  long count = file < 0 ? 0 : SYS(read, file, bytes, room - 1);
  if (file >= 0) SYS(close, file);
  bytes[count < 0 ? 0 : count] = 0;
  return count;
}

// Adds a record to the journal that journal.rs reads: its kind, a count and that many fields.
static void record(const char* kind, const char* const* fields, int count) {
  size_t size = 32;
  for (int i = 0; i < count; i++) size += strlen(fields[i]) + 1;
  char *text = alloca(size), *end = text + sprintf(text, "%s%c%d", kind, 0, count) + 1;
  for (int i = 0; i < count; i++) end = stpcpy(end, fields[i]) + 1;
  char path[ROOM];
  long file = SYS(openat, CWD, join(path, sandbox, "/journal"), O_WRONLY | O_APPEND | O_CLOEXEC);
  // A build with a gap in its journal must not pass for a whole one.
  if (file < 0 || SYS(write, file, text, end - text) != end - text) _exit(125);
  SYS(close, file);
}

static void note(const char* kind, const char* path) { record(kind, &path, 1); }

static bool is_device(const char* path) {
  return (under(path, "/dev") && !under(path, "/dev/shm")) || under(path, "/proc");
}

static void drop_start(char* path, const char* start) {
  memmove(path, path + strlen(start), strlen(path + strlen(start)) + 1);
  if (!*path) strcpy(path, "/");
}

// The absolute path with no link and no dots in it. It need not exist.
static bool resolve(int folder, const char* path, bool follow, char* out) {
  char rest[ROOM], link[ROOM];
  long length = 0;
  if (*path != '/') {
    sprintf(link, "/proc/self/fd/%d", folder);
    length = folder == CWD ? SYS(getcwd, out, PATH_MAX) - 1 : SYS(readlinkat, CWD, link, out, PATH_MAX);
    if (length <= 0 || *out != '/') return false;
    if (length == 1) length = 0;
  }
  char* next = join(rest, path, "");
  for (int links = 0; *(next += strspn(next, "/"));) {
    char* part = next;
    long size = strcspn(part, "/"), before = length;
    next += size;
    if (size <= 2 && !strncmp(part, "..", size)) {
      while (size == 2 && length && out[--length] != '/') {}
      continue;
    }
    if (length + size + 2 > PATH_MAX) return false;
    out[length++] = '/';
    memcpy(out + length, part, size);
    out[length += size] = 0;
    long target = follow || *next ? SYS(readlinkat, CWD, out, link, PATH_MAX) : 0;
    if (target <= 0) continue;
    if (++links > MOST_LINKS || target + strlen(next) >= ROOM) return false;
    note("looked", out);
    strcpy(link + target, next);
    next = strcpy(rest, link);
    length = *rest == '/' ? 0 : before;
  }
  strcpy(out + length, length ? "" : "/");
  return true;
}

static void make_parents(char* path) {
  for (char* slash = path + strlen(sandbox); (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = 0;
    SYS(mkdirat, CWD, path, 0700);
  }
}

static void copy_file(const char* from, const char* to) {
  struct stat status;
  if (SYS(newfstatat, CWD, from, &status, 0) || !S_ISREG(status.st_mode)) return;
  // Nothing reads the old members of an archive, but `ar` needs it to be there.
  if (ends_in(" .a ", from) && status.st_size > MOST_COPIED) status.st_size = strlen("!<arch>\n");
  if (status.st_size > MOST_COPIED) return;
  long out = SYS(openat, CWD, to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
  if (out < 0) return;
  long in = SYS(openat, CWD, from, O_RDONLY | O_CLOEXEC);
  SYS(sendfile, out, in, NULL, status.st_size);
  SYS(close, in);
  SYS(close, out);
}

// What a call does with a path. NO_FOLLOW is added where it is about a link itself.
enum use { LOOK = 0, LIST = 1, REPLACE = 2, UPDATE = 3, NO_FOLLOW = 4 };

// The path to use in place of `path`. For a write, it is always in the sandbox.
//
// The project's files are those of the copy, by whatever path they are reached. Any other file is
// the real one until it is written, and from then on its stand-in under `outside`.
static const char* redirect(int folder, const char* path, int use, char* out) {
  start();
  if (!path || !*path || is_device(path)) return path;
  bool follow = !(use & NO_FOLLOW), writes = use & REPLACE, moved = false;
  const char* kind = (use & UPDATE) == LIST ? "listed" : "looked";
  char real[ROOM], other[ROOM];
  if (!resolve(folder, path, follow, real)) return writes ? NOWHERE : path;
  if (under(real, outside)) drop_start(real, outside), moved = true;
  if (under(real, copy) && !under(real + strlen(copy), project)) drop_start(real, copy), moved = true;
  if (moved && !resolve(CWD, join(other, real, ""), follow, real)) return NOWHERE;
  if (under(real, project) && !under(real, sandbox)) {
    if (!resolve(CWD, join(other, copy, real), follow, real)) return NOWHERE;
    moved = true;
  }
  if (is_device(real)) return path;
  if (!writes || (use & UPDATE) == UPDATE) note(kind, real);
  if (!under(real, sandbox)) {
    // A link that the build itself has made there may lead anywhere.
    if (!resolve(CWD, join(other, outside, real), follow, out)) return NOWHERE;
    if (writes) {
      if (!under(out, sandbox)) return NOWHERE;
      make_parents(out);
      if (S_ISDIR(mode_of(real)) && follow) SYS(mkdirat, CWD, out, 0700);
      if ((use & UPDATE) == UPDATE) copy_file(real, out);
      return out;
    }
    mode_t mode = mode_of(out);
    if (mode && !(S_ISDIR(mode) && mode_of(real))) return out;
  }
  return moved ? strcpy(out, real) : path;
}

// Whether it is a program, an object or a library that was there before the build began.
static bool is_prebuilt(int folder, const char* path, mode_t mode) {
  char real[ROOM], head[8];
  if (!S_ISREG(mode) || !(mode & S_IXUSR || ends_in(COMPILED, path))) return false;
  if (!resolve(folder, path, true, real) || under(real, sandbox)) return false;
  read_start(real, head, sizeof head);
  return starts(head, ELFMAG) || starts(head, "!<arch>");
}
