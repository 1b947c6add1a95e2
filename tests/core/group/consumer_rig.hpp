// One group, of either kind, with a clock, topics and a log, but no broker around it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/group/consumer_embedded.hpp"
#include "core/group/consumer_group.hpp"
#include "sim/world/random_stream.hpp"

namespace reprise {

class ConsumerRig {
 public:
  static constexpr std::chrono::seconds session_timeout{45};
  static constexpr std::chrono::seconds rebalance_timeout{60};

  explicit ConsumerRig(const SettingValues& values = {});

  // Creates the topic, or grows it.
  void size_topic(const std::string& name, std::int32_t partitions);
  void delete_topic(const std::string& name);
  // "a0 a1 b0", for topics whose names are one letter. A deleted topic is spelled "?".
  PartitionSet partitions(std::string_view text) const;
  std::string spell(const PartitionSet& partitions) const;

  // The consumer protocol.
  static ConsumerHeartbeat first_heartbeat(const std::string& member,
                                           std::vector<std::string> topics = {"a"});
  Result<ConsumerAnswer> send(ConsumerHeartbeat heartbeat);
  // These tell the answer: "epoch 2: a0 a1", "epoch 2" if there is no assignment, or an error.
  std::string tell(ConsumerHeartbeat heartbeat);
  std::string join(const std::string& member) { return tell(first_heartbeat(member)); }
  std::string beat(const std::string& member, std::int32_t epoch,
                   std::optional<std::string_view> owned = std::nullopt);

  // The classic protocol.
  Join classic_join(const std::string& member, const PartitionSet& owned = {},
                    const std::vector<std::string>& topics = {"a"}) const;
  Future<Joined> send(Join join);
  Future<Synced> send(const Sync& sync);
  // The assignment, from a sync that does not wait.
  Result<PartitionSet> sync(const Sync& sync);
  ErrorCode classic_beat(const std::string& member, std::int32_t generation);
  std::vector<ErrorCode> leave(const std::vector<MemberClaim>& leavers);

  ErrorCode commit(const std::string& member, std::int32_t epoch, const PartitionSet& partitions);
  void delete_group();

  void pass(Duration time);
  // Of the first `count` records, those stay that are their key's last among them, but tombstones.
  void compact(std::size_t count);
  // A new coordinator replays the log.
  void fail_over();

  // The group must be of the consumer protocol.
  const ConsumerGroup& consumers() const;

  Image image;
  std::vector<Record> log;
  std::unique_ptr<Group> group;

 private:
  class Silence final : public Logger {
    bool enabled(Level /*level*/) const override { return false; }
    void write(Level /*level*/, std::string_view /*line*/) override {}
  };

  void run(const std::function<void(GroupStep&)>& event);
  void tell_of_topics();
  void replay(const Record& record);

  const GroupSettings settings_;
  sim::RandomStream random_{1, "group"};
  Probes probes_;
  Silence silence_;
  const GroupHost host_;
  Instant now_;
};

}  // namespace reprise
