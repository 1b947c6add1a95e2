#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/env/env.hpp"
#include "sim/world/drive.hpp"
#include "sim/world/machine_clock.hpp"
#include "sim/world/random_stream.hpp"

namespace reprise::sim {

class Process;
struct Universe;

// A process's main function. The process ends when it returns.
using Program = std::function<void(const Env&)>;

// A host name, a drive and clocks that outlive processes, and the processes that run there.
class Machine {
 public:
  Machine(Universe& universe, std::string name);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  const std::string& name() const { return name_; }
  Drive& drive() { return drive_; }
  MachineClock& clock() { return clock_; }

  // Starts a process, beside any that are running, and brings back the power if it was lost.
  Process& boot(Program program);
  // Whether any process has a task left.
  bool running() const;

  // Like kill -9 of every process: the page cache lives, and peers see their connections reset.
  // Disk and network are cut first, and then all tasks are cancelled at once. They have unwound
  // when this returns; or, if a task calls it, before a process booted afterwards starts.
  void crash();
  // A crash in which the drive loses what it likes of all that was not synced, and peers hear
  // nothing until the next boot.
  void power_loss();

  // Like SIGSTOP of every process, and of any that is booted meanwhile. No task runs, but the
  // clocks and the kernel go on: connections are accepted, and bytes and timers pile up.
  Remedy pause();
  bool paused() const { return pauses_ > 0; }

 private:
  void reschedule_processes();
  void cut_processes();
  void kill_processes();

  Universe& universe_;
  std::string name_;
  Drive drive_;
  MachineClock clock_;
  int pauses_ = 0;
  // Those that have ended stay, so that a stray handle never dangles.
  std::vector<std::unique_ptr<Process>> processes_;
};

}  // namespace reprise::sim
