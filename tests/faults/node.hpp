#pragma once

#include <optional>
#include <string>

#include "net/wire/channel.hpp"
#include "real/runtime/reserved_port.hpp"
#include "real/runtime/runtime.hpp"
#include "tests/process/child.hpp"

namespace reprise::faults {

// One `reprise serve`, broker and controller, through all its lives.
class Node {
 public:
  explicit Node(NodeId id) : id_(id) {}

  NodeId id() const { return id_; }
  Address address() const { return for_clients_.address(); }
  // "1@127.0.0.1:9093"
  std::string as_voter() const;
  std::filesystem::path data_folder() const { return home_.path() / "data"; }

  // None of these waits for the node to act on it.
  void start(const std::string& voters);
  void signal(int number) { process_.value().send(number); }

  // Returns the exit status.
  int wait_for_end() { return process_.value().wait().status; }
  bool is_running() { return process_ && !process_->has_ended(); }
  // Of all its lives.
  std::string log() const;

  // At the newest version. Empty if there is no answer.
  template <class Request>
  std::optional<typename Request::Response> ask(const Request& request) const {
    std::optional<typename Request::Response> response;
    real::Runtime{}.run([&](const Env& env) {
      const Instant deadline = env.clock.after(std::chrono::seconds{10});
      Result<wire::Channel> channel = wire::Channel::connect(env, address(), deadline);
      if (!channel) return;
      if (auto answer = channel->call(request, Request::api.versions.newest, deadline)) {
        response = *answer;
      }
    });
    return response;
  }

 private:
  NodeId id_;
  real::ReservedPort for_clients_;
  real::ReservedPort for_controllers_;
  process::ScratchFolder home_;
  std::string earlier_logs_;
  std::optional<process::Child> process_;
};

}  // namespace reprise::faults
