#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

namespace reprise::inline v1 {

// Settings, with the names and defaults of Kafka's Java client.
using Properties = std::map<std::string, std::string>;

class Executor;

// The world in which clients live. Code that takes a Context, and waits only through it and its
// clients, runs unchanged in production and in the test kit. Copies share one world.
class Context {
 public:
  // The real one: a background thread, which lives as long as any copy or client does. `defaults`
  // are settings for all its clients, such as bootstrap.servers.
  explicit Context(Properties defaults = {});
  // The test kit's. Nobody else has an Executor.
  Context(std::shared_ptr<Executor> executor, Properties defaults);

  void sleep_for(std::chrono::nanoseconds duration) const;
  // Never goes back, and has no particular origin.
  std::chrono::nanoseconds steady_time() const;
  std::chrono::system_clock::time_point wall_time() const;

  const Properties& defaults() const { return defaults_; }

 private:
  friend class Admin;
  friend class Consumer;
  friend class Producer;

  std::shared_ptr<Executor> executor_;
  Properties defaults_;
};

}  // namespace reprise::inline v1
