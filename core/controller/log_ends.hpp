// When no replica is known to hold every committed record, the controller asks the candidates what
// they have. Brokers answer this.
#pragma once

#include <vector>

#include "core/peer/peers.hpp"

namespace reprise {

enum class LogCondition : std::int8_t {
  unknown,  // Ask again: the broker has not reached that leader epoch, or is busy with the log.
  sound,
  flawed,    // It has a bad batch, but can lead.
  unusable,  // It once ended where it says. If it is made leader, it drops what it cannot read.
};

struct LogEnd {
  LogCondition condition = LogCondition::unknown;
  LeaderEpoch last_epoch;
  Offset end;

  void fields(auto& f) {
    f(condition);
    f(last_epoch);
    f(end);
  }
};

struct LogEndsRequest {
  static constexpr PeerApi api{10'100, "LogEnds"};

  // A log stands still for as long as an epoch without a leader lasts.
  struct Partition {
    PartitionId id;
    LeaderEpoch leaderless_epoch;

    void fields(auto& f) {
      f(id);
      f(leaderless_epoch);
    }
  };

  struct Response {
    BrokerEpoch broker_epoch;  // The answers hold for this life of the broker only.
    std::vector<LogEnd> ends;  // In the order asked.

    void fields(auto& f) {
      f(broker_epoch);
      f(ends);
    }
  };

  std::vector<Partition> partitions;

  void fields(auto& f) { f(partitions); }
};

}  // namespace reprise
