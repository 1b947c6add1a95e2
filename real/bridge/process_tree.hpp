#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "core/base/result.hpp"
#include "real/runtime/descriptor.hpp"

namespace reprise::bridge {

struct Command {
  std::vector<std::string> words;
  std::vector<std::string> variables;  // NAME=VALUE, over our own.
  bool prints_to_stderr = false;
};

// Fails with invalid_config if there is no such program, or it may not be run.
Result<void> check_runnable(const std::string& program);

// A command, in a process group of its own, and all that it starts. None of them outlives the
// command, this object or our process, even if that is killed: a keeper stands between, adopts
// those that leave the group, and ends them all when its line to us closes.
class ProcessTree {
 public:
  // Throws std::system_error if no process can be started.
  explicit ProcessTree(const Command& command);
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;
  // Returns when all are gone.
  ~ProcessTree();

  // To the group.
  void send(int signal);
  // As a shell reports it: 128 + N for signal N. Nothing while the command runs.
  std::optional<int> exit_status();

 private:
  real::Descriptor line_;
  pid_t keeper_ = 0;
};

}  // namespace reprise::bridge
