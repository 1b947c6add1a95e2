#pragma once

#include <functional>
#include <string>

#include "sim/cluster/snare.hpp"
#include "sim/world/world.hpp"

namespace reprise::sim {

// A program that is kept running on a machine of its own, except while something holds it down.
// Faults may overlap: it comes back when the last of them has released it.
class Actor {
 public:
  using Part = std::function<void(const Env&, Actor&)>;

  // Starts it. `name` is for people: "broker 1" runs on the machine "broker-1".
  Actor(World& world, std::string name, Part part);
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

  const std::string& name() const { return name_; }
  World& world() { return world_; }
  Machine& machine() { return machine_; }
  const Machine& machine() const { return machine_; }
  // They outlast its lives, and its Wiretap springs them.
  Snares& snares() { return snares_; }
  bool running() const { return running_; }
  // How often it has been started.
  int lives() const { return lives_; }

  // Each of these holds it down until a release().
  void crash();
  void power_loss();
  void stop();
  // Before the world has advanced, so that it has never run.
  void withhold();
  void release();

  // For the part, which returns once it is asked to stop.
  bool stop_asked() const { return stop_asked_; }
  void await_stop(const Env& env);
  // Returns false, and early, if it is asked to stop.
  bool pause(const Env& env, Duration duration);

 private:
  void start_if_free();

  World& world_;
  std::string name_;
  Machine& machine_;
  Part part_;
  Snares snares_;
  int holds_ = 0;
  int lives_ = 0;
  bool running_ = false;
  bool stop_asked_ = false;
  Signal stop_signal_;
};

std::string machine_name(std::string name);

}  // namespace reprise::sim
