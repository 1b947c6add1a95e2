#include "sim/cluster/app_examiner.hpp"

#include <map>

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "net/client/persist.hpp"
#include "sim/cluster/catching_up.hpp"
#include "sim/cluster/errands.hpp"

namespace reprise::sim {
namespace {

std::optional<std::string> text_of(const std::optional<Bytes>& bytes) {
  return bytes ? std::optional<std::string>{bytes->view()} : std::nullopt;
}

// When the high watermark first reached each offset that it ever stood at.
std::map<Offset, Time> high_watermarks_of(const History& history, const PartitionId& log) {
  std::map<Offset, Time> marks;
  for (const auto& [at, node, fact] : history.testimonies) {
    if (fact.kind != Fact::Kind::committed || fact.partition != log) continue;
    if (marks.empty() || fact.offset > marks.rbegin()->first) marks.emplace(fact.offset, at);
  }
  return marks;
}

bool was_compacted(const History& history, const PartitionId& log) {
  return std::ranges::any_of(history.testimonies, [&](const Testimony& testimony) {
    return testimony.fact.kind == Fact::Kind::compacted && testimony.fact.partition == log;
  });
}

class AppExaminer {
 public:
  AppExaminer(const Env& env, Cluster& cluster)
      : env_(env),
        cluster_(cluster),
        admin_(env,
               client::load_admin_settings(cluster.client_config({{"request.timeout.ms", "3000"}}))
                   .value()) {}

  Result<void> confirm_caught_up(const Plan& plan, Instant deadline) {
    const std::string& group = *plan.app->group;
    const client::GroupOffsets offsets = TRY(admin_.group_offsets(group, true));
    for (const std::string& topic : app_inputs_of(plan)) {
      for (const TopicPartition& partition : TRY(partitions_of(topic))) {
        const Offset needed = TRY(end_of_records(partition, deadline));
        const Offset reached =
            offsets.contains(partition) ? offsets.at(partition).offset : Offset{0};
        if (reached >= needed) continue;
        return fail(ErrorCode::request_timed_out, "group {} has committed {} of {} offsets of {}",
                    printable(group), reached, needed, to_string(partition));
      }
    }
    for (const DeliveryCheck& check : plan.checks) {
      for (const TopicPartition& partition : TRY(partitions_of(check.to))) {
        TRY(stable_end(admin_, partition));
      }
    }
    return {};
  }

  // A transaction that the app has left open may hide committed ones, until it times out.
  Result<std::vector<StoredRecord>> read(const std::string& topic) {
    const Instant deadline = env_.clock.after(longest_transaction);
    const auto layout =
        TRY(client::persist(env_, deadline, [&] { return admin_.describe_topic(topic); }));
    std::vector<StoredRecord> stored;
    for (std::int32_t index = 0; index < layout.partitions(); ++index) {
      TRY(await_stable(env_, admin_, {topic, index}, deadline));
      const WholeLog log = TRY(read_committed({topic, index}, deadline));
      History& history = cluster_.history();
      const PartitionId id{layout.id, index};
      if (log.start > Offset{0} || was_compacted(history, id)) history.thinned.insert(topic);
      const auto marks = high_watermarks_of(history, id);
      for (const Record& record : log.records) {
        const auto passed = marks.upper_bound(record.offset);
        const Time at = passed == marks.end() ? cluster_.world().now() : passed->second;
        stored.push_back({index, record.offset, at, record.timestamp, text_of(record.key),
                          text_of(record.value)});
        for (const auto& [name, value] : record.headers) {
          stored.back().headers.emplace_back(name.view(), text_of(value));
        }
      }
    }
    return stored;
  }

 private:
  static constexpr std::chrono::minutes longest_transaction{16};

  Result<std::vector<TopicPartition>> partitions_of(const std::string& topic) {
    std::vector<TopicPartition> partitions;
    const std::int32_t count = TRY(admin_.describe_topic(topic)).partitions();
    partitions.reserve(static_cast<std::size_t>(count));
    for (std::int32_t index = 0; index < count; ++index) partitions.push_back({topic, index});
    return partitions;
  }

  Result<WholeLog> read_committed(const TopicPartition& partition, Instant deadline) {
    const SettingValues config = cluster_.client_config({{"isolation.level", "read_committed"}});
    return read_whole_log(env_, config, partition, deadline);
  }

  // Most clients commit only up to their last record, and not past the markers that follow it.
  Result<Offset> end_of_records(const TopicPartition& partition, Instant deadline) {
    const std::pair key{partition, TRY(stable_end(admin_, partition))};
    if (!ends_of_records_.contains(key)) {
      const WholeLog log = TRY(read_committed(partition, deadline));
      ends_of_records_[key] = log.records.empty() ? Offset{0} : log.records.back().offset.next();
    }
    return ends_of_records_.at(key);
  }

  const Env& env_;
  Cluster& cluster_;
  client::Admin admin_;
  std::map<std::pair<TopicPartition, Offset>, Offset> ends_of_records_;  // By the logs' ends.
};

}  // namespace

void await_apps(Cluster& cluster, const Plan& plan, const std::function<bool()>& have_ended) {
  World& world = cluster.world();
  if (!plan.app->group) {
    world.run_until(have_ended, plan.app->settle);
    return;
  }
  world.run(world.machine("examiner"), [&](const Env& env) {
    AppExaminer examiner{env, cluster};
    const Instant deadline = env.clock.now() + plan.app->settle;
    const Result<void> caught_up = client::persist(env, deadline, [&] {
      return have_ended() ? Result<void>{} : examiner.confirm_caught_up(plan, deadline);
    });
    if (caught_up) return;
    cluster.history().waits_given_up.push_back(
        {world.now(), "after healing, the app does not catch up: " + caught_up.error().message});
  });
}

void keep_contents(Cluster& cluster, std::span<const std::string> topics) {
  cluster.world().run(cluster.world().machine("examiner"), [&](const Env& env) {
    AppExaminer examiner{env, cluster};
    History& history = cluster.history();
    for (const std::string& topic : topics) {
      Result<std::vector<StoredRecord>> records = examiner.read(topic);
      if (records) {
        history.contents[topic] = std::move(*records);
        continue;
      }
      history.waits_given_up.push_back(
          {cluster.world().now(),
           fmt::format("after healing, {} cannot be read: {}", topic, records.error().message)});
    }
  });
}

}  // namespace reprise::sim
