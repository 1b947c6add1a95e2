#include "sim/cluster/examiner.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "net/client/admin.hpp"
#include "sim/cluster/errands.hpp"
#include "sim/cluster/payload.hpp"
#include "sim/cluster/persist.hpp"

namespace reprise::sim {
namespace {

// Where the latest of the reader's passes over the log has got to.
Offset position_in(const LogHistory& log, const std::string& reader) {
  Offset position;
  for (const Reading& reading : log.readings) {
    if (reading.reader == reader) position = reading.polls.back().entries.back().offset.next();
  }
  return position;
}

class Examiner {
 public:
  Examiner(const Env& env, Cluster& cluster)
      : env_(env),
        cluster_(cluster),
        history_(cluster.history()),
        admin_(env, client::load_admin_settings(cluster.client_config()).value()),
        consumers_deadline_(deadline()) {}

  void examine(const std::string& name) {
    const Result<client::TopicLayout> layout =
        persist(env_, deadline(), [&] { return admin_.describe_topic(name); });
    if (!layout) {
      give_up(name + " cannot be described", layout.error());
      if (layout.code() == ErrorCode::unknown_topic_or_partition) note_survivor({name, {}}, 0);
      return;
    }
    const TopicKey key{name, layout->id};
    history_.topics.try_emplace(key);
    note_survivor(key, layout->partitions());
    for (std::int32_t index = 0; index < layout->partitions(); ++index) {
      const TopicPartition partition{name, index};
      LogHistory& log = history_.log(key, index);
      await_consumers(partition, log);
      if (read_back(partition, log)) readable_.push_back(partition);
    }
  }

  void try_writes() {
    for (const TopicPartition& partition : readable_) try_a_write(partition);
  }

 private:
  Instant deadline() const { return env_.clock.now() + history_.patience; }

  void give_up(const std::string& what, const Error& error) {
    history_.waits_given_up.push_back(
        {cluster_.world().now(), fmt::format("after healing, {}: {}", what, error.message)});
  }

  void note_survivor(const TopicKey& survivor, std::int32_t partitions) {
    for (auto& [key, topic] : history_.topics) {
      if (key.name == survivor.name) topic.partitions_at_end = key == survivor ? partitions : 0;
    }
  }

  // Whether they got there is for the checkers to say.
  void await_consumers(const TopicPartition& partition, const LogHistory& log) {
    static_cast<void>(persist(env_, consumers_deadline_, [&]() -> Result<void> {
      const Offset start = TRY(admin_.earliest_offset(partition));
      const Offset end = TRY(admin_.latest_offset(partition));
      const auto is_behind = [&](const Subscription& subscription) {
        return subscription.topic == partition.topic &&
               std::max(start, position_in(log, subscription.reader)) < end;
      };
      if (std::ranges::none_of(history_.subscriptions, is_behind)) return {};
      return Error{ErrorCode::request_timed_out, "a consumer is behind"};
    }));
  }

  bool read_back(const TopicPartition& partition, LogHistory& log) {
    const auto whole = read_whole_log(env_, cluster_.client_config(), partition, deadline());
    const Time now = cluster_.world().now();
    if (whole) {
      log.read_back = {now, whole->start, entries_of(whole->records)};
    } else if (whole.code() == ErrorCode::corrupt_message) {
      history_.unreadable_batches.push_back({now, "nobody can read " + whole.error().message});
    } else {
      give_up(to_string(partition) + " cannot be read", whole.error());
    }
    return whole.ok();
  }

  // A refusal for good, as by a tiny max.message.bytes, is an answer too.
  void try_a_write(const TopicPartition& partition) {
    const Result<Offset> written =
        write_one(env_, cluster_.client_config(),
                  {.topic = partition.topic, .partition = partition.partition, .key = Bytes{}});
    if (is_retriable(written.code())) {
      give_up(to_string(partition) + " takes no write", written.error());
    }
  }

  const Env& env_;
  Cluster& cluster_;
  History& history_;
  client::Admin admin_;
  const Instant consumers_deadline_;
  std::vector<TopicPartition> readable_;
};

}  // namespace

void examine(Cluster& cluster, const Plan& plan, std::deque<Actor>& consumers) {
  cluster.world().run(cluster.world().machine("examiner"), [&](const Env& env) {
    Examiner examiner{env, cluster};
    for (const TopicPlan& topic : plan.topics) examiner.examine(topic.name);
    // The records that follow are no part of the history.
    for (Actor& consumer : consumers) consumer.crash();
    examiner.try_writes();
  });
}

}  // namespace reprise::sim
