#pragma once

#include "core/controller/changes.hpp"
#include "core/env/env.hpp"

namespace reprise {

class Quorum;

// A broker's way to whichever controller is in office. Many tasks may use it at once.
class ControllerClient {
 public:
  ControllerClient(const Env& env, Quorum& quorum) : env_(env), quorum_(quorum) {}

  struct Answer {
    // Of the records, only a block of producer ids and replaced settings are sent back.
    Result<Decision> decision;
    // A broker whose image has reached this offset sees what the controller saw and did.
    Offset visible_at{0};
  };
  // Tries until a controller has answered, which it does only when all that it went by is
  // committed. The one error is request_timed_out, after which the change may yet take effect.
  // A copy that arrives after another has been granted does no harm.
  Result<Answer> ask(const Change& change, Effect effect, Instant deadline);

  // Renews the lease, and brings a fenced broker back if it has `applied` the record that fenced
  // it. Fails with stale_broker_epoch or broker_id_not_registered if this life of it is over,
  // and with request_timed_out.
  Result<void> heartbeat(NodeId broker, BrokerEpoch epoch, Offset applied, Instant deadline);

 private:
  template <class Request>
  Result<typename Request::Response> call_controller(const Request& request, Instant deadline);
  template <class Request>
  Result<typename Request::Response> try_once(const Request& request, Instant deadline);

  const Env& env_;
  Quorum& quorum_;
};

}  // namespace reprise
