#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "core/env/env.hpp"

namespace reprise::real {

class Loop;

struct RuntimeOptions {
  Level log_level = Level::info;
  bool logs_json = false;
  // From now on SIGTERM and SIGINT are kept for wait_for_stop_signal(), and do not end the program.
  // The second one does.
  bool catch_stop_signals = false;
  // Within somebody else's program, it leaves signals and limits as they are, and sends no file.
  bool is_embedded = false;
  // For large transfers: see ThreadPools.
  std::size_t io_threads = 0;
};

// For this machine. With few cores, a hop to another thread costs more than it gains.
int usual_io_threads();

// The Env of a real process: sockets, files, the system's clocks, and a log on stderr. It ignores
// SIGPIPE and raises the limit on open files. One thread makes it, runs it and destroys it.
class Runtime {
 public:
  explicit Runtime(RuntimeOptions options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  // Lets the file operations that are under way finish. Nothing that the Env gave out may remain.
  ~Runtime();

  // Runs `main` as a task, on the calling thread, until it and all other tasks have ended.
  // Rethrows a std::exception that leaves `main`.
  void run(const std::function<void(const Env&)>& main);

  // For those who drive the loop themselves, or post to it.
  const Env& env() const;
  Loop& loop();

  // From a task. Returns "SIGTERM" or "SIGINT", at once if one has been caught already.
  std::string_view wait_for_stop_signal();

  // For the lines that are logged from now on.
  void set_node(NodeId node);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace reprise::real
