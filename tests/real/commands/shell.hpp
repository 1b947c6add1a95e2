// The commands as an operator types them, against real brokers.
#pragma once

#include <csignal>
#include <map>
#include <string>

#include <gmock/gmock.h>

#include "real/runtime/reserved_port.hpp"
#include "tests/process/child.hpp"

namespace reprise::cli {

class Shell : public testing::Test {
 protected:
  // In a script, `reprise` is the program, `ask` is the same with the cluster's address, and `pick
  // N,N` leaves those columns of a table's rows.
  process::Command script(const std::string& text) const;
  // What a script prints that must succeed.
  std::string out(const std::string& text) const;
  // Expects that status, and a complaint on standard error.
  void expect_refusal(int status, const std::string& text, const std::string& complaint) const;
  // Repeats a script until it succeeds.
  void await(const std::string& text) const;

  // Node 1 is the only voter, and serves `ask`. `settings` are flags of `reprise serve`.
  void start_node(int id, const std::string& settings = "");
  void stop_node(int id, int signal = SIGTERM);
  // Waits until it has printed its addresses as JSON, and has `ask` go there.
  void turn_to(process::Child& server);

  process::ScratchFolder home;
  std::map<int, process::Child> nodes;

 private:
  real::ReservedPort controller_port_;
  real::ReservedPort nobody_;
  std::string servers_ = to_string(nobody_.address());
};

}  // namespace reprise::cli
