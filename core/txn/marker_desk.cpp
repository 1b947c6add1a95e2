#include "core/txn/marker_desk.hpp"

#include "core/env/wait.hpp"

namespace reprise {
namespace {

// So long may one slow partition hold back the receipts of the others.
constexpr std::chrono::milliseconds receipt_patience{500};

}  // namespace

Result<void> await_marker(const Env& env, Replica& replica, LeaderEpoch epoch, Offset offset,
                          Instant deadline) {
  const Appended appended{.base_offset = offset, .next_offset = offset + 1, .epoch = epoch};
  const auto outcome = [&] { return replica.outcome(appended, Acks::all); };
  if (wait_until(env, replica.changed(), deadline, [&] { return outcome().has_value(); })) {
    return *outcome();
  }
  return fail(ErrorCode::request_timed_out, "the marker is appended, but not yet safe");
}

MarkersResponse MarkerDesk::take(const MarkersRequest& request) {
  MarkersSerial& latest = latest_[request.sender];
  const bool is_overtaken = request.serial < latest;
  latest = std::max(latest, request.serial);

  std::vector<MarkerReceipt> receipts;
  receipts.reserve(request.orders.size());
  for (const MarkerOrder& order : request.orders) {
    const Result<Offset> offset = append(order, is_overtaken);
    receipts.push_back({offset.code(), offset ? *offset : Offset{}});
  }

  const Instant deadline = env_.clock.after(receipt_patience);
  for (std::size_t i = 0; i < receipts.size(); ++i) {
    if (receipts[i].error != ErrorCode::none) continue;
    receipts[i].error = await(request.orders[i], receipts[i].appended_at, deadline).code();
  }
  return {std::move(receipts)};
}

Result<Offset> MarkerDesk::append(const MarkerOrder& order, bool is_overtaken) {
  const std::shared_ptr<Replica> replica = TRY(replica_for(order));
  TRY(replica->check_leader(order.leader_epoch));
  if (order.appended_at.known()) return order.appended_at;

  if (is_overtaken && !order.raised_epoch &&
      env_.safeguards.guard_against(Safeguard::late_marker)) {
    env_.probes.reached("a marker is overtaken by a later request");
    return fail(ErrorCode::operation_not_attempted, "the marker may be a late copy");
  }
  return TRY(replica->append_marker(order.marker, order.raised_epoch)).base_offset;
}

Result<std::shared_ptr<Replica>> MarkerDesk::replica_for(const MarkerOrder& order) const {
  if (std::shared_ptr<Replica> replica = host_.replica(order.partition)) return replica;
  return fail(ErrorCode::not_leader_or_follower, "the partition has no log on this broker");
}

Result<void> MarkerDesk::await(const MarkerOrder& order, Offset offset, Instant deadline) {
  const std::shared_ptr<Replica> replica = TRY(replica_for(order));
  return await_marker(env_, *replica, order.leader_epoch, offset, deadline);
}

}  // namespace reprise
