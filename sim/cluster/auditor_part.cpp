#include <algorithm>

#include <fmt/core.h>

#include "net/client/admin.hpp"
#include "net/client/consumer.hpp"
#include "net/wire/list_offsets.hpp"
#include "sim/cluster/group_offsets.hpp"
#include "sim/cluster/payload.hpp"
#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

class Auditor {
 public:
  Auditor(const Env& env, Cluster& cluster, const client::ConsumerSettings& settings,
          const std::string& name)
      : env_(env),
        cluster_(cluster),
        settings_(settings),
        name_(name),
        admin_(env, settings.client) {}

  Result<void> audit(const std::string& topic) {
    const client::TopicLayout layout = TRY(admin_.describe_topic(topic));
    const auto index = static_cast<std::int32_t>(env_.random.between(0, layout.partitions() - 1));
    const TopicPartition partition{topic, index};
    const TopicKey key{topic, layout.id};
    if (!cluster_.all_know(key)) return {};
    const Bounds bounds = TRY(ask_for_bounds(partition, draws_read_committed()));
    const Lookup lookup = TRY(look_up_a_time(partition));

    // Those questions name the topic, which may meanwhile have become another.
    if (!cluster_.all_know(key)) return {};
    LogHistory& log = cluster_.history().log(key, index);
    log.bounds.push_back(bounds);
    log.lookups.push_back(lookup);
    if (bounds.end.value > 0) read_somewhere(partition, bounds);
    return ask_after_a_group(key, layout.partitions());
  }

 private:
  Time now() const { return cluster_.world().now(); }

  bool draws_read_committed() {
    return !cluster_.history().transactions.empty() && env_.random.one_in(2);
  }

  Result<void> ask_after_a_group(const TopicKey& topic, std::int32_t partitions) {
    std::vector<std::string> groups;
    for (const Subscription& subscription : cluster_.history().subscriptions) {
      if (subscription.topic != topic.name || subscription.group.empty()) continue;
      groups.push_back(subscription.group);
    }
    if (groups.empty()) return {};
    const std::string& group = groups[env_.random.below(groups.size())];
    return note_group_offsets(admin_, cluster_, group, topic, partitions);
  }

  Result<Bounds> ask_for_bounds(const TopicPartition& partition, bool is_read_committed) {
    using enum wire::Isolation;
    const Time asked_at = now();
    const auto start = TRY(admin_.offset_for_time(partition, wire::ListOffsetsRequest::earliest));
    const auto end =
        TRY(admin_.offset_for_time(partition, wire::ListOffsetsRequest::latest,
                                   is_read_committed ? read_committed : read_uncommitted));
    return Bounds{
        asked_at,         now(), start.offset, end.offset, start.leader.epoch, end.leader.epoch,
        is_read_committed};
  }

  Result<Lookup> look_up_a_time(const TopicPartition& partition) {
    const auto run_ms = std::chrono::ceil<std::chrono::milliseconds>(now()).count();
    const Timestamp target{env_.clock.wall().value - env_.random.between(0, run_ms)};
    const Time asked_at = now();
    const client::ListedOffset found = TRY(admin_.offset_for_time(partition, target));
    return Lookup{asked_at, now(), target, found.offset, found.timestamp, found.leader.epoch};
  }

  // Now and then just below the start, where there must be nothing.
  void read_somewhere(const TopicPartition& partition, const Bounds& bounds) {
    const std::int64_t lowest =
        std::clamp<std::int64_t>(bounds.start.value - 3, 0, bounds.end.value - 1);
    Reading reading{name_, now(), Offset{env_.random.between(lowest, bounds.end.value - 1)}};
    client::ConsumerSettings settings = settings_;
    settings.reads_committed = draws_read_committed();
    reading.is_read_committed = settings.reads_committed;
    client::Consumer consumer{env_, settings};
    consumer.assign({partition});
    consumer.seek(partition, reading.from).value();

    const auto polled = consumer.poll(std::chrono::seconds{1});
    if (polled.code() == ErrorCode::corrupt_message) {
      cluster_.history().unreadable_batches.push_back(
          {now(), fmt::format("{} cannot read {}", name_, polled.error().message)});
    }
    if (!polled || polled->empty()) return;
    reading.polls.push_back(
        {now(), entries_of(polled->front().records), polled->front().leader_epoch});
    cluster_.history()
        .log({partition.topic, polled->front().topic_id}, partition.partition)
        .readings.push_back(std::move(reading));
  }

  const Env& env_;
  Cluster& cluster_;
  const client::ConsumerSettings& settings_;
  const std::string& name_;
  client::Admin admin_;
};

}  // namespace

Actor::Part auditor_part(Cluster& cluster, const AuditorPlan& plan) {
  const SettingValues config =
      cluster.client_config({{"auto.offset.reset", "none"},
                             {"max.partition.fetch.bytes", "1000"},
                             {"request.timeout.ms", "2000"},
                             {"socket.connection.setup.timeout.ms", "1000"}});
  const auto settings = consumer_settings(config).value();
  return [&cluster, plan, settings](const Env& env, Actor& self) {
    Auditor auditor{env, cluster, settings, self.name()};
    while (self.pause(env, Duration{env.random.between(0, 2 * plan.every.count())})) {
      // An audit that meets a fault proves nothing either way.
      static_cast<void>(auditor.audit(plan.topic));
    }
  };
}

}  // namespace reprise::sim
