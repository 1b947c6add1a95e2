// The consumer protocol (KIP-848): the coordinator shares out the partitions, and everything is
// said in heartbeats. Each names only what has changed since the last one that was answered.
#include <algorithm>

#include "net/client/seat.hpp"
#include "net/wire/consumer_group_heartbeat.hpp"

namespace reprise::client {
namespace {

class ConsumerProtocol : public MemberProtocol {
 public:
  explicit ConsumerProtocol(Seat& seat)
      : seat_(seat),
        env_(seat.env),
        settings_(seat.settings),
        member_id_(to_string(env_.random.uuid())) {}

  Error take_part() override {
    epoch_ = Request::join_epoch;
    assigned_.clear();
    told_.reset();
    has_asked_to_join_ = true;
    std::int64_t failures = 0;
    while (true) {
      const Result<void> heard = beat();
      if (!heard && !is_retriable(heard.code())) return heard.error();
      failures = heard ? 0 : failures + 1;
      if (!heard) {
        sleep_for(env_, seat_.brokers.backoff(failures));
        continue;
      }
      wait_until(env_, seat_.changed, env_.clock.after(interval_), [&] {
        grant();
        return standing() != told_;
      });
    }
  }

  void leave(Instant deadline) override {
    if (!std::exchange(has_asked_to_join_, false)) return;
    epoch_ = settings_.instance_id ? Request::static_leave_epoch : Request::leave_epoch;
    seat_.coordinator.insist(
        Request{*settings_.group_id, member_id_, epoch_, settings_.instance_id}, deadline);
  }

 private:
  using Request = wire::ConsumerGroupHeartbeatRequest;

  struct Standing {
    std::set<std::string> topics;
    std::string pattern;
    std::set<PartitionId> owned;

    bool operator==(const Standing&) const = default;
  };

  // The application may take what is assigned at any moment, so that counts as owned already.
  Standing standing() const {
    Standing now{seat_.subscription.names(), seat_.subscription.pattern(), assigned_};
    for (const auto& [partition, id] : seat_.held) now.owned.insert({id, partition.partition});
    return now;
  }

  Request request_for(const Standing& now) const {
    Request request{*settings_.group_id, member_id_, epoch_, settings_.instance_id};
    if (!told_) {
      request.rebalance_timeout_ms = static_cast<std::int32_t>(settings_.max_poll_interval.count());
      request.assignor = settings_.remote_assignor;
    }
    if (!told_ || told_->topics != now.topics) {
      request.topics.emplace(now.topics.begin(), now.topics.end());
    }
    if (!told_ || told_->pattern != now.pattern) request.pattern = now.pattern;
    if (told_ && told_->owned == now.owned) return request;

    std::vector<wire::AssignedTopic>& owned = request.owned.emplace();
    for (const auto& [id, index] : now.owned) {
      if (owned.empty() || owned.back().id != id) owned.push_back({id});
      owned.back().partitions.push_back(index);
    }
    return request;
  }

  // The coordinator tells of a change once, and a stray may be the one that hears it. So a member
  // that has left any now and then says everything, which is answered with everything.
  Result<void> beat() {
    constexpr std::int64_t beats_between_reviews = 4;
    if (has_strays_ && ++beats_ % beats_between_reviews == 0) told_.reset();
    Standing now = standing();
    const auto reply = seat_.coordinator.call(request_for(now), seat_.brokers.request_deadline());
    if (reply.has_strays) has_strays_ = true;
    if (reply.error) told_.reset();
    TRY(reply.result());
    told_ = std::move(now);
    follow(*reply.response);
    return {};
  }

  void follow(const wire::ConsumerGroupHeartbeatResponse& response) {
    epoch_ = response.member_epoch;
    interval_ = std::chrono::milliseconds{std::max(response.heartbeat_interval_ms, 1)};
    seat_.member = {*settings_.group_id, member_id_, epoch_, settings_.instance_id};
    if (response.assignment) {
      assigned_.clear();
      for (const wire::AssignedTopic& topic : response.assignment->topics) {
        for (const std::int32_t index : topic.partitions) assigned_.insert({topic.id, index});
      }
    }
    grant();
    if (seat_.granted.size() < assigned_.size()) seat_.wants_metadata = true;
    seat_.changed.notify();
  }

  // Partitions of a topic whose name we have yet to learn follow later.
  void grant() {
    std::set<Holding> granted;
    for (const auto& [id, index] : assigned_) {
      const std::optional<std::string> name = seat_.brokers.metadata().name_of_topic(id);
      if (name) granted.emplace(TopicPartition{*name, index}, id);
    }
    if (granted == seat_.granted) return;
    seat_.granted = std::move(granted);
    seat_.changed.notify();
  }

  Seat& seat_;
  const Env& env_;
  const ConsumerSettings& settings_;
  const std::string member_id_;
  std::int32_t epoch_ = Request::join_epoch;
  std::chrono::milliseconds interval_{};
  std::set<PartitionId> assigned_;
  std::optional<Standing> told_;  // What the coordinator is sure to know.
  bool has_asked_to_join_ = false;
  bool has_strays_ = false;
  std::int64_t beats_ = 0;
};

}  // namespace

std::unique_ptr<MemberProtocol> make_consumer_protocol(Seat& seat) {
  return std::make_unique<ConsumerProtocol>(seat);
}

}  // namespace reprise::client
