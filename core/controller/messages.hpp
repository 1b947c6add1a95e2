// What a ControllerClient and a Controller say to each other.
#pragma once

#include "core/controller/changes.hpp"
#include "core/peer/peers.hpp"

namespace reprise {

// Fails only if it was not answered, or by a node that is not in office. A refusal is an answer.
struct ChangeRequest {
  static constexpr PeerApi api{10'101, "Change"};

  struct Response {
    ErrorCode refusal = ErrorCode::none;
    std::string reason;
    std::vector<Bytes> records;
    Offset visible_at{0};

    void fields(auto& f) {
      f(refusal);
      f(reason);
      f(records);
      f(visible_at);
    }
  };

  Uuid id;  // The same in every copy.
  Effect effect = Effect::apply;
  Bytes change;

  void fields(auto& f) {
    f(id);
    f(effect);
    f(change);
  }
};

struct BrokerHeartbeat {
  static constexpr PeerApi api{10'102, "BrokerHeartbeat"};
  using Response = Done;

  NodeId broker;
  BrokerEpoch epoch;
  Offset applied;

  void fields(auto& f) {
    f(broker);
    f(epoch);
    f(applied);
  }
};

Bytes encode_change(const Change& change);
// A type or a version from a later release is unsupported_version.
Result<Change> decode_change(const Bytes& bytes);

}  // namespace reprise
