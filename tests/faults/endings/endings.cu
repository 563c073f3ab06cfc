// Run as `endings STEP...`. It takes the steps in turn, so a test can put a fault before or after
// any way of starting or ending a process.
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>

__global__ void fill(int* out) { out[threadIdx.x] = 1; }

/// Has `threads` fill 4 ints, and fetches them. Fewer leave a verdict open, and more overrun.
void round_trip([[maybe_unused]] int threads) {
  static int host[4];
  int* out = nullptr;
  cudaMalloc(&out, sizeof host);
  fill<<<1, threads>>>(out);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  cudaFree(out);
}

/// Only the child returns.
void fork_and(bool waits) {
  if (fork() == 0) return;
  if (waits) wait(nullptr);
  exit(0);
}

void fork_a_child_that_ends() {
  if (fork() == 0) exit(0);
  wait(nullptr);
}

/// The new program takes the steps after this one, with no environment and no open files.
void exec_self(char** step) {
  char* nothing = nullptr;
  closefrom(3);
  execve("/proc/self/exe", step, &nothing);
}

void forbid_writing_files() {
  const rlimit none{};
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &none);
}

void take(char** step) {
  const std::string name = *step;
  static int* held = nullptr;
  if (name == "sound") round_trip(4);
  if (name == "overrun") round_trip(5);
  if (name == "gaps") round_trip(2);
  if (name == "allocate") cudaMalloc(&held, 4);
  if (name == "free") cudaFree(held);
  if (name == "fork") fork_and(true);
  if (name == "detach") fork_and(false);
  if (name == "idle-child") fork_a_child_that_ends();
  if (name == "exec-self") exec_self(step);
  if (name == "exec-by-name") execl(program_invocation_name, "again", step[1], nullptr);
  if (name == "linger") sleep(4);
  if (name == "exec-true") execlp("true", "true", nullptr);
  if (name == "exec-absent") execl("/absent", "absent", nullptr);
  if (name == "_exit") _exit(0);
  if (name == "_Exit") _Exit(0);
  if (name == "quick_exit") quick_exit(0);
  if (name == "exit-3") exit(3);
  if (name == "kill") raise(SIGKILL);
  if (name == "sleep") usleep(200'000);
  if (name == "no-writing") forbid_writing_files();
  if (name == "chatter") printf("%1000000s\n", "");
}

int main(int, char** words) {
  for (char** step = words + 1; *step; ++step) take(step);
}
