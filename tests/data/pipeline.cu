// Notes where and how it was started, and then does what its first argument says.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>

__global__ void fill(int* out, int at) { out[at] = 1; }

static void note(const char* name, const std::string& line) {
  FILE* file = fopen((std::string(getenv("NOTES")) + "/" + name).c_str(), "a");
  fprintf(file, "%s\n", line.c_str());
  fclose(file);
}

static void wait_for_ever() {
  note("processes", std::to_string(getpid()));
  for (;;) pause();
}

// One child leaves the session and is orphaned, and one has a process group of its own.
static void start_strays() {
  int ready[2];
  char byte;
  if (pipe(ready)) exit(9);
  for (bool leaves_session : {true, false}) {
    if (fork()) continue;
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    leaves_session ? setsid() : setpgid(0, 0);
    if (leaves_session && fork()) _exit(0);
    note("processes", std::to_string(getpid()));
    close(ready[1]);
    for (;;) pause();
  }
  close(ready[1]);
  if (read(ready[0], &byte, 1)) exit(9);
}

int main(int argc, char** argv) {
  const std::string task = argc > 1 ? argv[1] : "";
  const char* gpu = getenv("CUDA_VISIBLE_DEVICES");
  note("runs", std::string(getcwd(nullptr, 0)) + " [" + task + "] " + (gpu ? "gpu" : "cpu"));
  if (task == "litter" || task == "hang") start_strays();
  if (task == "hang") {
    // It claims success when it is stopped.
    signal(SIGTERM, [](int) { _exit(0); });
    signal(SIGHUP, SIG_IGN);
    wait_for_ever();
  }
  if (task == "vanish") _exit(0);
  if (task == "fork" && fork()) return 0;
  if (task != "late" && task != "fork") return 0;
  int* out;
  cudaMalloc(&out, 4 * sizeof(int));
  for (int launch = 1; launch <= 150; ++launch) fill<<<1, 1>>>(out, launch == 150 ? 4 : 0);
  cudaDeviceSynchronize();
  cudaFree(out);
}
