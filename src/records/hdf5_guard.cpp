#include "records/hdf5_guard.hpp"

#include <unistd.h>

#include <array>
#include <cstring>
#include <system_error>

namespace hailpinn {
namespace {

// Reading takes under a tenth of this.
constexpr time_t kLeastSeconds = 3;
constexpr size_t kBytesPerSecond = 10'000'000;

thread_local const char* guarded_file = nullptr;
std::array<struct sigaction, NSIG> earlier_actions;

void give_up(int signal, siginfo_t* info, void*) {
  // A timer's signal may reach any thread, so it brings the name along.
  const bool late = info->si_code == SI_TIMER;
  const char* file = late ? static_cast<const char*>(info->si_value.sival_ptr) : guarded_file;
  if (!file) {
    sigaction(signal, &earlier_actions[signal], nullptr);
    raise(signal);
    return;
  }
  for (const char* text : {"hailpinn: ", file, ": the file is damaged: the HDF5 library ",
                           late ? "does not finish reading it\n" : "crashes on it\n"}) {
    if (write(STDERR_FILENO, text, std::strlen(text)) < 0) break;
  }
  _exit(2);
}

bool catch_signals() {
  struct sigaction action{};
  action.sa_sigaction = give_up;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : {SIGVTALRM, SIGSEGV, SIGBUS, SIGFPE, SIGABRT})
    sigaction(signal, &action, &earlier_actions[signal]);
  return true;
}

}  // namespace

Hdf5Guard::Hdf5Guard(const std::filesystem::path& file) : outer_file_(guarded_file) {
  [[maybe_unused]] static const bool caught = catch_signals();
  sigevent event{.sigev_value = {.sival_ptr = const_cast<char*>(file.c_str())},
                 .sigev_signo = SIGVTALRM,
                 .sigev_notify = SIGEV_SIGNAL};
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a timer");
  guarded_file = file.c_str();
  std::error_code error;
  const size_t size = file_size(file, error);
  allow(error ? 0 : size);
}

Hdf5Guard::~Hdf5Guard() {
  timer_delete(timer_);
  guarded_file = outer_file_;
}

void Hdf5Guard::allow(size_t bytes) const {
  const itimerspec time{.it_value = {kLeastSeconds + static_cast<time_t>(bytes / kBytesPerSecond)}};
  timer_settime(timer_, 0, &time, nullptr);
}

}  // namespace hailpinn
