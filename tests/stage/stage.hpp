// One simulated node that starts on a given data folder, for the fuzzers and the tests of formats.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/settings.hpp"
#include "sim/world/world.hpp"

namespace reprise {

class Stage {
 public:
  // Contents by their paths within the data folder.
  using Files = std::map<std::string, std::string>;

  static inline const Address kafka{"node", 9092};
  static inline const Address http{"node", 9644};

  explicit Stage(const Files& files, SettingValues settings = {});
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() { world_.stop(); }

  // Kills the node if it is running. Fails if it does not come to serve, with its reason.
  Result<void> start();
  // Runs the program on another machine. Returns whether it ended in time; if not, it is killed.
  bool visit(const sim::Program& program, Duration limit = std::chrono::minutes{1});
  // As a crash leaves them.
  Files crash();

  // What the node has logged as warnings and errors.
  const std::vector<std::string>& complaints() const { return complaints_; }
  sim::World& world() { return world_; }

  // For a client of this node.
  static SettingValues client_config(SettingValues more = {});

 private:
  void serve(const Env& env);

  const SettingValues settings_;
  std::optional<Result<void>> started_;
  std::vector<std::string> complaints_;
  sim::World world_;
};

}  // namespace reprise
