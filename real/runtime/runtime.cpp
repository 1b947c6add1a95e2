#include "real/runtime/runtime.hpp"

#include <algorithm>
#include <csignal>
#include <exception>
#include <thread>

#include "core/env/wait.hpp"
#include "real/runtime/descriptor_budget.hpp"
#include "real/runtime/stderr_logger.hpp"
#include "real/runtime/system_disk.hpp"
#include "real/runtime/system_network.hpp"
#include "real/runtime/system_random.hpp"

namespace reprise::real {

int usual_io_threads() {
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  return cores < 4 ? 0 : std::min(cores - 1, 8);
}

struct Runtime::Parts {
  explicit Parts(const RuntimeOptions& options)
      : budget(
            share_descriptors(options.is_embedded ? descriptor_limit() : raise_descriptor_limit())),
        log(loop, options.log_level, options.logs_json),
        pools(loop, options.io_threads) {}

  void catch_stop_signals() {
    if (std::exchange(catches_stop_signals, true)) return;
    loop.catch_stop_signal([this](int number) {
      stop_signal = number == SIGINT ? "SIGINT" : "SIGTERM";
      stop_signal_caught.notify();
    });
  }

  const DescriptorBudget budget;
  BufferPool buffers;
  Loop loop;
  StderrLogger log;
  ThreadPools pools;
  SystemDisk disk{pools, buffers, budget.files};
  SystemNetwork network{{loop, pools, buffers, log, budget.connections}};
  SystemRandom random;
  PoolWorkers workers{pools.computation};
  Probes probes;
  const Env env{loop, disk, network, random, loop.tasks(), workers, log, probes, Safeguards{}};

  bool catches_stop_signals = false;
  std::string_view stop_signal;
  Signal stop_signal_caught;
};

Runtime::Runtime(RuntimeOptions options) : parts_(std::make_unique<Parts>(options)) {
  if (options.is_embedded) return;
  // sendfile has no flag against the first. The second would turn a full quota into a crash.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (options.catch_stop_signals) parts_->catch_stop_signals();
}

// NOLINTNEXTLINE(bugprone-exception-escape): if the event loop itself fails, nothing can go on.
Runtime::~Runtime() {
  parts_->loop.run_until([this] { return parts_->pools.idle(); });
}

void Runtime::run(const std::function<void(const Env&)>& main) {
  std::exception_ptr thrown;
  parts_->loop.tasks().spawn([&] {
    try {
      main(parts_->env);
    } catch (const std::exception&) {
      thrown = std::current_exception();
    }
  });
  parts_->loop.run_tasks();
  if (thrown) std::rethrow_exception(thrown);
}

const Env& Runtime::env() const {
  return parts_->env;
}

Loop& Runtime::loop() {
  return parts_->loop;
}

std::string_view Runtime::wait_for_stop_signal() {
  parts_->catch_stop_signals();
  wait(parts_->env, parts_->stop_signal_caught, [this] { return !parts_->stop_signal.empty(); });
  return parts_->stop_signal;
}

void Runtime::set_node(NodeId node) {
  parts_->log.set_node(node);
}

}  // namespace reprise::real
