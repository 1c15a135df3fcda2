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

thread_local const Hdf5Guard* innermost = nullptr;
std::array<struct sigaction, NSIG> earlier_actions;

bool catch_signals(void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : {SIGVTALRM, SIGSEGV, SIGBUS, SIGFPE, SIGABRT})
    sigaction(signal, &action, &earlier_actions[signal]);
  return true;
}

}  // namespace

void Hdf5Guard::give_up(int signal, siginfo_t* info, void*) {
  // A timer's signal may reach any thread, so it brings the guard along.
  const bool late = info->si_code == SI_TIMER;
  const auto* guard = late ? static_cast<const Hdf5Guard*>(info->si_value.sival_ptr) : innermost;
  if (!guard) {
    sigaction(signal, &earlier_actions[signal], nullptr);
    raise(signal);
    return;
  }
  for (const char* text :
       {"hailpinn: ", guard->file_, ": the file is damaged: the ", guard->library_, " library ",
        late ? "does not finish reading it\n" : "crashes on it\n"}) {
    if (write(STDERR_FILENO, text, std::strlen(text)) < 0) break;
  }
  _exit(2);
}

Hdf5Guard::Hdf5Guard(const std::filesystem::path& file, const char* library)
    : file_(file.c_str()), library_(library), outer_(innermost) {
  [[maybe_unused]] static const bool caught = catch_signals(give_up);
  sigevent event{
      .sigev_value = {.sival_ptr = this}, .sigev_signo = SIGVTALRM, .sigev_notify = SIGEV_SIGNAL};
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a timer");
  innermost = this;
  std::error_code error;
  const size_t size = file_size(file, error);
  allow(error ? 0 : size);
}

Hdf5Guard::~Hdf5Guard() {
  timer_delete(timer_);
  innermost = outer_;
}

void Hdf5Guard::allow(size_t bytes) const {
  const itimerspec time{.it_value = {kLeastSeconds + static_cast<time_t>(bytes / kBytesPerSecond)}};
  timer_settime(timer_, 0, &time, nullptr);
}

}  // namespace hailpinn
