#pragma once

#include "base/interrupt.hpp"
#include "campaign/dispatcher.hpp"
#include "campaign/transport.hpp"

namespace hailpinn {

// Neither is called while the dispatcher is in use.
struct FarmHooks {
  std::function<void()> tick;  // several times a second
  // Some rank has not answered a request to stop for seconds. This must end the program.
  std::function<void()> overdue;
};

// On rank 0: hands out work until every run is finished, or until any rank is asked to stop. A
// second thread computes meanwhile, so no other rank waits for this one's scenario. `scope` is
// this thread's, and is how the ranks pass on a request to stop.
void coordinate(Transport& transport, Dispatcher& dispatcher, Worker& worker, InterruptScope& scope,
                const FarmHooks& hooks);

// On the other ranks: works until shut down. `make_worker` is not called if no work comes.
void serve(Transport& transport, InterruptScope& scope, const std::function<Worker()>& make_worker);

// On rank 0: sends the others away. They must have no work in hand.
void shut_down_workers(Transport& transport);

}  // namespace hailpinn
