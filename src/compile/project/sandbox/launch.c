
// What happens when a program in the sandbox starts another.

// A stub is a script that does nothing. This line of it names the file that it stands for.
#define STUB "#!/bin/sh\n#warpdeck-stub:"

static const char COMPILERS[] = " nvcc g++ c++ clang++ gcc cc clang ";
// These run their arguments, or reach another machine. A compiler among the arguments counts.
static const char LAUNCHERS[] =
    " ccache sccache distcc srun sbatch salloc scancel qsub qrsh qdel bsub mpirun mpiexec ssh scp"
    " sudo docker podman singularity apptainer nsys ncu nvprof compute-sanitizer cuda-memcheck gdb"
    " cuda-gdb valgrind ";
// These read or trim a compiled file, and would fail on a stub.
static const char INSPECTORS[] =
    " strip objcopy patchelf chrpath size nm objdump readelf ldd cuobjdump nvdisasm ";
// With these, a compiler's answer is something that the build goes on to read.
static const char QUESTIONS[] =
    " -E -S -MG -ptx --ptx -cubin --cubin -fatbin --fatbin -optix-ir --optix-ir -dryrun --dryrun"
    " -fsyntax-only -### /dev/null - ";
// Where CMake and autoconf try out a compiler.
static const char* const TRIALS[] = {"/CMakeTmp", "/CMakeScratch", "/CompilerId", "conftest"};
// The variables that go with each command in the journal, in the order of journal.rs.
static const char* const RECORDED[] = {"WARPDECK_GOAL_0", "CPATH", "CPLUS_INCLUDE_PATH",
                                       "LIBRARY_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
#define COUNT(array) (int)(sizeof array / sizeof *array)

static int length_of(char* const* list) {
  int count = 0;
  while (list && list[count]) count++;
  return count;
}

// `x86_64-linux-gnu-g++-12` is g++.
static bool is_tool(const char* tools, const char* path) {
  char name[ROOM], *dash;
  join(name, name_of(path), "");
  while ((dash = strrchr(name, '-')) && dash[1] >= '0' && dash[1] <= '9') *dash = 0;
  return *name != '-' && !strchr(path, '=') && among(tools, dash ? dash + 1 : name);
}

static const char* search(const char* name, char* const* variables, char* out) {
  if (strchr(name, '/')) return name;
  const char* folders = *variable(variables, "PATH") ? variable(variables, "PATH") : "/bin:/usr/bin";
  for (char used[ROOM]; *folders; folders += *folders == ':') {
    int length = strcspn(folders, ":");
    snprintf(out, ROOM, "%.*s/%s", length ? length : 1, length ? folders : ".", name);
    mode_t mode = mode_of(redirect(CWD, out, LOOK, used));
    if (S_ISREG(mode) && mode & 0111) return out;
    folders += length;
  }
  return NOWHERE;
}

static void record_command(const char* kind, char* const* words, char* const* variables) {
  int count = 0;
  const char** fields = alloca((1 + COUNT(RECORDED) + length_of(words)) * sizeof *fields);
  char here[ROOM];
  fields[count++] = resolve(CWD, ".", true, here) ? here : "/";
  for (int i = 0; i < COUNT(RECORDED); i++) fields[count++] = variable(variables, RECORDED[i]);
  while (*words) fields[count++] = *words++;
  record(kind, fields, count);
}

static bool write_file(const char* name, bool is_stub) {
  char used[ROOM], real[ROOM], text[ROOM + sizeof STUB];
  const char* path = redirect(CWD, name, REPLACE | NO_FOLLOW, used);
  if (is_device(path) || !resolve(CWD, path, false, real)) return false;
  SYS(unlinkat, CWD, path, 0);
  long file = SYS(openat, CWD, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
  if (file < 0) return false;
  if (is_stub) note("stub", real), SYS(write, file, text, sprintf(text, STUB "%s\n", real));
  return !SYS(close, file);
}

// Whether an earlier try showed that the build needs this file for real.
static bool is_needed(const char* name) {
  char real[ROOM], list[ROOM], mark[ROOM];
  if (!resolve(CWD, name, false, real)) return false;
  if (under(real, copy)) drop_start(real, copy);
  if (under(real, outside)) drop_start(real, outside);
  return mode_of(join(mark, join(list, sandbox, "/needed"), real));
}

// Records a compiler's command and leaves stubs for what it would make. Returns false if the
// compiler has to run after all.
static bool stand_in(char* const* words, char* const* variables) {
  char here[ROOM], temporary[ROOM], object[ROOM];
  const char *output = NULL, *dependencies = NULL;
  bool has_input = false, makes_objects = false, lists_headers = false;
  if (!resolve(CWD, ".", true, here)) return false;
  join(temporary, sandbox, "/tmp");
  for (char* const* word = words + 1; *word; word++) {
    for (int i = 0; i < COUNT(TRIALS); i++)
      if (strstr(*word, TRIALS[i]) || strstr(here, TRIALS[i])) return false;
    if (among(QUESTIONS, *word) && !among(" -Xcompiler -Xlinker -Xptxas ", word[-1])) return false;
    if (ends_in(SOURCES, *word) && under(**word == '/' ? *word : here, temporary)) return false;
    if (among(" -o --output-file ", word[-1])) output = *word;
    else if (among(" -MF --dependency-output ", word[-1])) dependencies = *word;
    else has_input |= ends_in(SOURCES, *word) || ends_in(COMPILED, *word) || **word == '@';
    has_input |= among(" -optf --options-file ", *word);
    makes_objects |= among(" -c --compile -dc --device-c -dw --device-w ", *word);
    lists_headers |= among(" -M -MM --generate-dependencies ", *word);
  }
  if (!has_input) return false;
  if (lists_headers) {
    if (dependencies || output) write_file(dependencies ? dependencies : output, false);
    return true;
  }
  bool needed = false;
  for (char* const* word = words; *word; word++) {
    const char* made = output ? output : "a.out";
    if (makes_objects && !output) {
      if (!ends_in(SOURCES, *word)) continue;
      made = join(object, name_of(*word), "");
      strcpy(strrchr(object, '.'), ".o");
    } else if (word != words) {
      break;
    }
    if (is_needed(made)) needed = true;
    // The compiler will say why it cannot write there.
    else if (!write_file(made, true)) return false;
  }
  record_command("command", words, variables);
  if (dependencies && !needed) write_file(dependencies, false);
  return !needed;
}

static bool names_stub(char* const* words) {
  char used[ROOM], head[sizeof STUB];
  while (*++words) {
    const char* path = redirect(CWD, *words, LOOK, used);
    if (S_ISREG(mode_of(path)) && read_start(path, head, sizeof head) && starts(head, STUB)) return true;
  }
  return false;
}

// Whether the loader will put this library into the program. `head` is the start of its file.
static bool can_be_watched(const char* path, const char* head, long size) {
  if (mode_of(path) & (S_ISUID | S_ISGID)) return false;
  if (!starts(head, ELFMAG)) return true;
  const Elf64_Ehdr* file = (const void*)head;
  if (size < (long)sizeof *file || head[EI_CLASS] != ELFCLASS64) return false;
  for (size_t i = 0; i < file->e_phnum; i++) {
    size_t at = file->e_phoff + i * sizeof(Elf64_Phdr);
    if (at + sizeof(Elf64_Phdr) > (size_t)size) break;
    if (((const Elf64_Phdr*)(head + at))->p_type == PT_INTERP) return true;
  }
  return false;
}

// An exec or, if `process` is given, a posix_spawn with these three arguments of its own.
struct call {
  long process, actions, attributes;
  bool searches;
};

// Starts the program with the variables that keep it in the sandbox, whatever the caller gave.
static long start_watched(struct call call, const char* path, char* const* words,
                          char* const* given, const char* more) {
  const char** variables = alloca((length_of(given) + 5) * sizeof *variables);
  char ours[3][ROOM];
  Dl_info library;
  dladdr((void*)start, &library);
  int count = 0;
  variables[count++] = join(ours[0], "LD_PRELOAD=", library.dli_fname);
  variables[count++] = join(ours[1], "WARPDECK_SANDBOX=", sandbox);
  variables[count++] = join(ours[2], "WARPDECK_PROJECT=", project);
  for (; given && *given; given++)
    if (!starts(*given, "LD_PRELOAD=") && !starts(*given, "WARPDECK_SANDBOX=") &&
        !starts(*given, "WARPDECK_PROJECT=") && !(more && !strcmp(*given, more)))
      variables[count++] = *given;
  variables[count++] = more;
  variables[count] = NULL;
  if (call.process)
    return NEXT("posix_spawn")(call.process, path, call.actions, call.attributes, words, variables);
  return (call.searches ? NEXT("execvpe") : NEXT("execve"))((long)path, words, variables);
}

static long do_nothing(struct call call, char* const* variables) {
  static char* const words[] = {"sh", "-c", ":", NULL};
  return start_watched(call, "/bin/sh", words, variables, NULL);
}

static long launch(struct call call, const char* name, char* const* words, char* const* variables) {
  start();
  char found[ROOM], used[ROOM], mark[ROOM];
  __attribute__((aligned(8))) char head[PATH_MAX];
  const char* path = redirect(CWD, call.searches ? search(name, environ, found) : name, LOOK, used);
  bool is_compiler = is_tool(COMPILERS, name);
  // One that the build names by a path of another machine is this machine's.
  if (is_compiler && !mode_of(path)) path = search(name_of(name), variables, found);
  long size = read_start(path, head, sizeof head);
  const char* more = NULL;

  if (starts(head, STUB)) {
    head[strlen(STUB) + strcspn(head + strlen(STUB), "\n")] = 0;
    record_command("ran", (char* const[]){head + strlen(STUB), NULL}, variables);
    return do_nothing(call, variables);
  }
  if (*variable(variables, "WARPDECK_COMPILING") || !words || !*words) {
    // What a compiler starts is its own business.
  } else if (among(LAUNCHERS, name_of(name))) {
    call.searches = true;
    for (char* const* word = words + 1; *word; word++)
      if (is_tool(COMPILERS, *word) || among(" make cmake ", name_of(*word)))
        return launch(call, *word, word, variables);
    record_command("launched", words, variables);
    return do_nothing(call, variables);
  } else if (is_compiler && !starts(head, "#!")) {
    char** named = memcpy(alloca((length_of(words) + 1) * sizeof *words), words,
                          (length_of(words) + 1) * sizeof *words);
    named[0] = (char*)name;
    if (stand_in(named, variables)) return do_nothing(call, variables);
    // A compiler finds its parts beside the path that it was called by.
    named[0] = (char*)path;
    words = named;
    more = "WARPDECK_COMPILING=1";
  } else if (is_tool(INSPECTORS, name) && names_stub(words)) {
    return do_nothing(call, variables);
  } else if (size > 0 && is_tool(" ar ", name)) {
    record_command("command", words, variables);
  } else if (!strcmp(name_of(name), "cmake")) {
    more = "WARPDECK_ONLINE=1";
  }

  const char* program = path;
  if (starts(head, "#!")) {
    char* interpreter = head + 2 + strspn(head + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = 0;
    size = read_start(program = join(mark, interpreter, ""), head, sizeof head);
  }
  if (!can_be_watched(program, head, size)) {
    bool is_confined = mode_of(join(mark, sandbox, "/confined"));
    note(is_confined ? "unwatched" : "refused", path);
    if (!is_confined) return errno = EACCES, call.process ? EACCES : -1;
  }
  return start_watched(call, path, words, variables, more);
}
