#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "campaign/transport.hpp"
#include "store/module.hpp"

namespace hailpinn {
namespace {

class SingleRank final : public Transport {
 public:
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int local_rank() const override { return 0; }
  [[nodiscard]] int size() const override { return 1; }
  void send(int, const std::string&) override { throw std::logic_error("there is no other rank"); }
  std::optional<Message> poll() override { return std::nullopt; }
  void abort(int) override {}
};

long variable(const char* name) {
  const char* text = std::getenv(name);
  return text ? std::strtol(text, nullptr, 10) : 0;
}

// `srun --pty bash` gives its first task a terminal, and a command typed there inherits the
// variables of a step whose other tasks have ended.
bool typed_in_a_tasks_shell() {
  const auto task = static_cast<pid_t>(variable("SLURM_TASK_PID"));
  const bool by_mpirun = std::getenv("OMPI_COMM_WORLD_SIZE") || std::getenv("MPI_LOCALRANKID");
  if (!std::getenv("SLURM_PTY_PORT") || variable("SLURM_PROCID") != 0 || task == getpid() ||
      by_mpirun)
    return false;
  // A step that is started from that shell inherits the port, and its other ranks would wait for
  // this one. But only the task with the terminal leads a session, and gives each command a group.
  const bool connected = std::getenv("PMIX_RANK") || std::getenv("PMI_SIZE");
  return !connected || (getsid(task) == task && getpgrp() != task);
}

}  // namespace

std::unique_ptr<Transport> connect() {
  if (typed_in_a_tasks_shell()) return std::make_unique<SingleRank>();
  // mpirun starts its daemons by srun, whose count of tasks the ranks then inherit.
  long tasks = std::max(variable("OMPI_COMM_WORLD_SIZE"), variable("PMI_SIZE"));
  if (tasks == 0) tasks = variable("SLURM_STEP_NUM_TASKS");
  if (tasks <= 1 && !std::getenv("PMIX_RANK")) return std::make_unique<SingleRank>();
  // The launcher has given each rank its cores. Left alone, a library would take all of the node's.
  const std::string cores = std::to_string(std::max(1L, variable("SLURM_CPUS_PER_TASK")));
  for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS"}) setenv(name, cores.c_str(), 0);
  std::unique_ptr<Transport> transport(reinterpret_cast<Transport* (*)()>(load_module("mpi"))());
  if (tasks > 1 && transport->size() == 1) {
    throw InputError(formatted(
        "{} tasks were started, but each believes that it is alone, so all would write the same "
        "file: use `srun --mpi=pmix`, or the mpirun of the MPI that hailpinn was built with",
        tasks));
  }
  return transport;
}

}  // namespace hailpinn
