#include <map>
#include <utility>

#include <fmt/core.h>

#include "net/client/consumer.hpp"
#include "sim/cluster/payload.hpp"
#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

// The life of one client::Consumer.
class ConsumerSession {
 public:
  ConsumerSession(Cluster& cluster, Actor& self)
      : cluster_(cluster), self_(self), began_(cluster.world().now()) {}

  void run(const Env& env, const client::ConsumerSettings& settings, const std::string& topic) {
    client::Consumer consumer{env, settings};
    consumer.assign_all(topic);
    while (!self_.stop_asked()) {
      const auto polled = consumer.poll(std::chrono::seconds{5});
      if (polled) {
        for (const client::PolledRecords& records : *polled) note_poll(records);
      } else {
        note_error(polled.error());
        self_.pause(env, std::chrono::seconds{1});
      }
    }
  }

 private:
  void note_poll(const client::PolledRecords& polled) {
    LogHistory& log = cluster_.history().log({polled.partition.topic, polled.topic_id},
                                             polled.partition.partition);
    const auto [place, is_new] =
        readings_.try_emplace({polled.topic_id, polled.partition.partition}, log.readings.size());
    if (is_new) log.readings.push_back({self_.name(), began_});
    log.readings[place->second].polls.push_back(
        {cluster_.world().now(), entries_of(polled.records), polled.leader_epoch});
    cluster_.world().record("poll", polled.records.front().offset.value, polled.records.size());
  }

  // The consumer stays where it is, so the same error comes again and again.
  void note_error(const Error& error) {
    if (std::exchange(last_error_, error) == error) return;
    const std::string text = fmt::format("{} cannot read {}", self_.name(), error.message);
    if (error.code == ErrorCode::corrupt_message) {
      cluster_.history().unreadable_batches.push_back({cluster_.world().now(), text});
    } else {
      cluster_.note(text);
    }
  }

  Cluster& cluster_;
  Actor& self_;
  const Time began_;
  std::map<std::pair<TopicId, std::int32_t>, std::size_t> readings_;
  Error last_error_;
};

}  // namespace

Actor::Part consumer_part(Cluster& cluster, const ConsumerPlan& plan) {
  const auto settings = consumer_settings(cluster.client_config(plan.config)).value();
  return [&cluster, topic = plan.topic, settings](const Env& env, Actor& self) {
    ConsumerSession{cluster, self}.run(env, settings, topic);
  };
}

}  // namespace reprise::sim
