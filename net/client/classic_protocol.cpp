// The classic protocol: all members join, their leader shares out the partitions, and all sync.
#include <algorithm>
#include <tuple>

#include "core/env/scope.hpp"
#include "net/client/assignors.hpp"
#include "net/client/seat.hpp"
#include "net/wire/heartbeat.hpp"
#include "net/wire/join_group.hpp"
#include "net/wire/leave_group.hpp"
#include "net/wire/sync_group.hpp"

namespace reprise::client {
namespace {

class ClassicProtocol : public MemberProtocol {
 public:
  explicit ClassicProtocol(Seat& seat) : seat_(seat), env_(seat.env), settings_(seat.settings) {}

  Error take_part() override {
    phase_ = Phase::joining;
    expulsion_.reset();
    Scope heartbeats{env_};
    heartbeats.spawn([this] { keep_beating(); });
    const Error error = stay();
    if (error.code == ErrorCode::unknown_member_id) member_id_.clear();
    return error;
  }

  void leave(Instant deadline) override {
    if (member_id_.empty() || settings_.instance_id) return;
    const std::string id = std::exchange(member_id_, {});
    seat_.coordinator.insist(wire::LeaveGroupRequest{*settings_.group_id, id, {{id}}}, deadline);
  }

 private:
  enum class Phase { joining, syncing, stable };

  Error stay() {
    std::int64_t failures = 0;
    while (true) {
      const Result<void> rebalanced = rebalance();
      if (rebalanced) {
        failures = 0;
        wait(env_, seat_.changed, [&] { return expulsion_ || needs_rebalance(); });
        if (expulsion_) return *expulsion_;
        // Members that disagree about the metadata must not rebalance without rest.
        if (!is_summoned_) sleep_for(env_, seat_.brokers.backoff(1));
      } else if (rebalanced.code() == ErrorCode::member_id_required) {
        continue;
      } else if (is_retriable(rebalanced.code()) ||
                 rebalanced.code() == ErrorCode::rebalance_in_progress) {
        sleep_for(env_, seat_.brokers.backoff(++failures));
      } else {
        return rebalanced.error();
      }
    }
  }

  bool needs_rebalance() const {
    if (is_summoned_ || share_.is_provisional) return true;
    const Metadata& metadata = seat_.brokers.metadata();
    if (seat_.subscription.topics(metadata) != claimed_topics_) return true;
    const PartitionCounts counts = count_partitions(claimed_topics_);
    return !std::ranges::includes(*share_.basis, counts);
  }

  Result<void> rebalance() {
    if (settings_.strategy == AssignmentStrategy::range) seat_.granted.clear();
    seat_.changed.notify();
    wait(env_, seat_.changed,
         [&] { return expulsion_ || (seat_.is_settled() && !seat_.wants_metadata); });
    if (expulsion_) return *expulsion_;

    enter(Phase::joining);
    const PartitionCounts counts =
        count_partitions(seat_.subscription.topics(seat_.brokers.metadata()));
    const wire::JoinGroupResponse joined = TRY(join());
    enter(Phase::syncing);
    share_ = TRY(sync(joined));
    enter(Phase::stable);

    if (!share_.basis) share_.basis = counts;
    seat_.member = {*settings_.group_id, member_id_, generation_, settings_.instance_id};
    seat_.granted.clear();
    for (const TopicPartition& partition : share_.partitions) {
      seat_.granted.emplace(partition, TopicId{});
    }
    // Another client's leader relies on those who give something up to call for the next round.
    is_summoned_ = !std::ranges::includes(seat_.granted, seat_.held);
    if (!is_as_we_know_it(*share_.basis)) seat_.wants_metadata = true;
    seat_.changed.notify();
    // The application hears of every assignment, and our metadata gets to catch up with the
    // leader's.
    wait(env_, seat_.changed,
         [&] { return expulsion_ || (seat_.is_settled() && !seat_.wants_metadata); });
    return {};
  }

  void enter(Phase phase) {
    phase_ = phase;
    ++phases_entered_;
  }

  Result<wire::JoinGroupResponse> join() {
    claimed_topics_ = seat_.subscription.topics(seat_.brokers.metadata());
    Claim claim{.topics = claimed_topics_, .generation = seat_.member.generation};
    for (const auto& [partition, id] : seat_.held) claim.owned.insert(partition);
    const wire::JoinGroupRequest request{
        .group_id = *settings_.group_id,
        .session_timeout_ms = static_cast<std::int32_t>(settings_.session_timeout.count()),
        .rebalance_timeout_ms = static_cast<std::int32_t>(settings_.max_poll_interval.count()),
        .member_id = member_id_,
        .instance_id = settings_.instance_id,
        .protocol_type = std::string{consumer_protocol_type},
        .protocols = {{name_of_strategy(settings_.strategy), write_claim(claim)}}};

    auto reply = seat_.coordinator.call(request, rebalance_deadline());
    if (!reply.error || reply.code() == ErrorCode::member_id_required) {
      member_id_ = reply.response->member_id;
    }
    TRY(reply.result());
    // A static member stays in the group through a rebalance that it sleeps through, in which what
    // it holds may have gone to another.
    const std::int32_t former = std::exchange(generation_, reply.response->generation);
    if (!seat_.held.empty() && generation_ - former > 1) {
      return Error{ErrorCode::illegal_generation, "the group rebalanced without this member"};
    }
    return std::move(*reply.response);
  }

  Result<Share> sync(const wire::JoinGroupResponse& joined) {
    wire::SyncGroupRequest request{.group_id = *settings_.group_id,
                                   .generation = generation_,
                                   .member_id = member_id_,
                                   .instance_id = settings_.instance_id,
                                   .protocol_type = std::string{consumer_protocol_type},
                                   .protocol_name = joined.protocol_name};
    if (joined.leader == member_id_ && !joined.skip_assignment) {
      request.assignments = TRY(lead(joined.members));
    }
    const auto reply = seat_.coordinator.call(request, rebalance_deadline());
    TRY(reply.result());
    return read_share(reply.response->assignment);
  }

  // Static members come first, in an order that their restarts do not change.
  Result<std::vector<wire::SyncGroupRequest::Assignment>> lead(
      std::vector<wire::JoinGroupResponse::Member> members) {
    std::ranges::sort(members, {}, [](const auto& member) {
      return std::tuple{!member.instance_id, member.instance_id.value_or(member.member_id)};
    });
    std::vector<Claim> claims;
    std::set<std::string> topics;
    for (const auto& member : members) {
      claims.push_back(TRY(read_claim(member.metadata)));
      topics.insert(claims.back().topics.begin(), claims.back().topics.end());
    }
    TRY(seat_.brokers.refresh(topics));

    const std::vector<Share> shares =
        share_out(settings_.strategy, claims, count_partitions(topics));
    std::vector<wire::SyncGroupRequest::Assignment> assignments;
    assignments.reserve(members.size());
    for (std::size_t i = 0; i < members.size(); ++i) {
      assignments.push_back({members[i].member_id, write_share(shares[i])});
    }
    return assignments;
  }

  PartitionCounts count_partitions(const std::set<std::string>& topics) const {
    PartitionCounts counts;
    for (const std::string& topic : topics) {
      const Result<const TopicLayout*> layout = seat_.brokers.metadata().topic(topic);
      if (layout) counts.emplace(topic, (*layout)->partitions());
    }
    return counts;
  }

  bool is_as_we_know_it(const PartitionCounts& basis) const {
    return basis == count_partitions(claimed_topics_);
  }

  // The coordinator holds a join or a sync for as long as the slowest member may take.
  Instant rebalance_deadline() const {
    return env_.clock.after(settings_.max_poll_interval + settings_.client.request_timeout);
  }

  // The coordinator expects none while it holds our join.
  void keep_beating() {
    std::int64_t failures = 0;
    while (true) {
      const Duration interval = settings_.heartbeat_interval;
      sleep_for(env_,
                failures == 0 ? interval : std::min(interval, seat_.brokers.backoff(failures)));
      failures = phase_ == Phase::joining || beat() ? 0 : failures + 1;
    }
  }

  // Returns whether the coordinator heard it.
  bool beat() {
    const std::int64_t sent_in = phases_entered_;
    const wire::HeartbeatRequest request{*settings_.group_id, generation_, member_id_,
                                         settings_.instance_id};
    const auto patience = std::min(settings_.client.request_timeout, settings_.session_timeout / 2);
    const Attempts attempts = seat_.coordinator.call(request, env_.clock.after(patience));
    if (is_retriable(attempts.code())) return false;
    if (!attempts.error || phase_ != Phase::stable || sent_in != phases_entered_) return true;
    if (attempts.code() == ErrorCode::rebalance_in_progress) {
      is_summoned_ = true;
    } else {
      expulsion_ = attempts.error;
    }
    seat_.changed.notify();
    return true;
  }

  Seat& seat_;
  const Env& env_;
  const ConsumerSettings& settings_;
  std::string member_id_;
  std::int32_t generation_ = -1;
  Phase phase_ = Phase::joining;
  std::int64_t phases_entered_ = 0;
  std::set<std::string> claimed_topics_;
  Share share_;
  bool is_summoned_ = false;  // To a rebalance.
  std::optional<Error> expulsion_;
};

}  // namespace

std::unique_ptr<MemberProtocol> make_classic_protocol(Seat& seat) {
  return std::make_unique<ClassicProtocol>(seat);
}

}  // namespace reprise::client
