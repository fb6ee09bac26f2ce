// Shows what reached it. Its first argument is echo, ask, stay or wait.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

int main(int argc, char** argv) {
  char line[4096] = "";
  if (argc < 2) return 0;
  if (!strcmp(argv[1], "wait")) {
    puts("waiting");
    fflush(stdout);
    pause();
  }
  if (!strcmp(argv[1], "stay")) {
    puts("not flushed");
    pause();
  }
  if (!strcmp(argv[1], "ask")) {
    // With no flush, this shows only on a terminal.
    printf("name%c\n", '?');
    if (fgets(line, sizeof line, stdin)) printf("hello %s", line);
    return 3;
  }
  for (int i = 2; i < argc; i++) printf("[%s]", argv[i]);
  printf("\nin %s\n", getcwd(line, sizeof line));
  printf("note %s\n", getenv("NOTE") ?: "unset");
  printf("gpus %s\n", getenv("CUDA_VISIBLE_DEVICES") ?: "unset");
  if (fgets(line, sizeof line, stdin)) printf("read %s", line);
  fputs("to stderr\n", stderr);
  return 7;
}
