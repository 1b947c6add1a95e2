#include "net/kafka/seating.hpp"

#include <utility>

namespace reprise::kafka {

Result<void> Seating::check_room_for(const std::string& host) const {
  if (seated_ >= settings_.max_connections) {
    return fail(ErrorCode::policy_violation, "clients have all {} of max.connections", seated_);
  }
  const auto own = settings_.max_connections_of_host.find(host);
  const bool has_own = own != settings_.max_connections_of_host.end();
  const std::int64_t limit = has_own ? own->second : settings_.max_connections_per_host;
  const auto taken = seated_from_.find(host);
  if ((taken == seated_from_.end() ? 0 : taken->second) < limit) return {};
  return fail(ErrorCode::policy_violation, "its address has all {} of max.connections.per.ip{}",
              limit, has_own ? ".overrides" : "");
}

Seat::Seat(Seating& seating, std::shared_ptr<Connection> connection)
    : seating_(seating),
      connection_(std::move(connection)),
      host_(connection_->peer().host),
      status_(seating.check_room_for(host_)),
      is_seated_(status_.ok()) {
  if (!is_seated_) return;
  ++seating_.seated_;
  ++seating_.seated_from_[host_];
}

void Seat::stand() {
  seating_.standing_.push_back(connection_);
  if (seating_.standing_.size() <= Seating::standing_room) return;
  seating_.standing_.front()->close();
  seating_.standing_.pop_front();
}

void Seat::give_up() {
  seating_.standing_.remove(connection_);
  if (!std::exchange(is_seated_, false)) return;
  --seating_.seated_;
  if (--seating_.seated_from_[host_] == 0) seating_.seated_from_.erase(host_);
}

}  // namespace reprise::kafka
