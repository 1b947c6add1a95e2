#pragma once

#include <chrono>
#include <memory>

#include "core/base/settings.hpp"
#include "core/env/scope.hpp"

namespace reprise {

class Peers;
class Quorum;

struct ControllerSettings {
  std::chrono::milliseconds heartbeat_interval{500};
  std::chrono::milliseconds session_timeout{6000};
  // How often leadership goes back to preferred replicas. 0: never.
  std::chrono::milliseconds rebalance_interval{};
  SettingValues file;  // This node's start-up settings.
};

// The only writer of the metadata log. Every controller node has one, which is in office while the
// node leads the quorum. Brokers reach it through a ControllerClient.
class Controller {
 public:
  // Serves the controller's requests on `peers`.
  Controller(const Env& env, Quorum& quorum, Peers& peers, ControllerSettings settings);
  ~Controller();

 private:
  struct Seat;

  void serve_terms();

  const Env& env_;
  Quorum& quorum_;
  Peers& peers_;
  const ControllerSettings settings_;
  // Shared with the handlers on `peers`, which may outlive this.
  const std::shared_ptr<Seat> seat_;
  Scope tasks_;
};

}  // namespace reprise
