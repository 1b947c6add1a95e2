#pragma once

#include <functional>
#include <optional>

#include "core/broker/broker_settings.hpp"
#include "core/controller/controller_client.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

class DataFolder;

// One life of a broker, as the controller knows it: its registration, and the heartbeats that keep
// it live.
class Lease {
 public:
  Lease(const Env& env, const BrokerSettings& settings, const DataFolder& folder,
        ControllerClient& controller);

  // Tries until it is accepted. Returns the offset at which the metadata shows it.
  Result<Offset> obtain();
  // Returns only when another life has taken this one's place.
  Error keep(BrokerEpoch epoch, const std::function<Offset()>& applied);

  // Null unless the image has this very life.
  const BrokerImage* find_in(const Image& image) const;
  // Whether the controller has answered within the session timeout.
  bool is_fresh() const { return env_.clock.now() < fresh_until_; }

 private:
  const Env& env_;
  const BrokerSettings& settings_;
  const DataFolder& folder_;
  ControllerClient& controller_;
  const Uuid incarnation_;
  Instant fresh_until_ = Instant::min();
};

}  // namespace reprise
