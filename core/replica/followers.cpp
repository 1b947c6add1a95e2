#include "core/replica/followers.hpp"

#include <tuple>

namespace reprise {

Followers::Followers(const Env& env, Peers& peers, FindReplica find)
    : env_(env), find_(std::move(find)) {
  peers.serve<ReplicaFetch>([this](const ReplicaFetch& request) { return fetch(request); });
  peers.serve<ReplicaProgress>(
      [this](const ReplicaProgress& request) { return take_progress(request); });
}

void Followers::on_change(const PartitionId& partition) {
  for (const auto& [node, session] : sessions_) session->on_change(partition);
}

Result<ReplicaFetch::Response> Followers::fetch(const ReplicaFetch& request) {
  const std::shared_ptr<FetchSession> session = TRY(session_for(request));
  return session->serve(request);
}

Result<std::shared_ptr<FetchSession>> Followers::session_for(const ReplicaFetch& request) {
  const auto found = sessions_.find(request.follower.node);
  if (found != sessions_.end()) {
    FetchSession& last = *found->second;
    const BrokerEpoch epoch = last.follower().epoch;
    if (std::tuple{request.follower.epoch, request.serial} <= std::tuple{epoch, last.serial()}) {
      return fail(ErrorCode::invalid_fetch_session_epoch, "a later fetch has overtaken this one");
    }
    if (request.follower.epoch == epoch && request.previous == last.serial()) return found->second;
    last.hurry(last.serial());
  }
  if (request.previous != 0) {
    return fail(ErrorCode::fetch_session_id_not_found, "the fetch before this one is not known");
  }
  auto session = std::make_shared<FetchSession>(env_, find_, throttle_, request.follower);
  sessions_[request.follower.node] = session;
  return session;
}

Done Followers::take_progress(const ReplicaProgress& request) {
  for (const Holding& holding : request.holdings) {
    const std::shared_ptr<Replica> replica = find_(holding.partition);
    if (replica) replica->on_follower(request.follower, holding);
  }
  const auto session = sessions_.find(request.follower.node);
  if (session != sessions_.end() && session->second->follower().epoch == request.follower.epoch) {
    session->second->hurry(request.hurry);
  }
  return {};
}

}  // namespace reprise
