#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <reprise/context.hpp>
#include <reprise/expected.hpp>
#include <reprise/records.hpp>

namespace reprise::inline v1 {

struct NewTopic {
  std::string name;
  std::int32_t partitions = -1;  // -1 leaves either to the broker.
  std::int16_t replicas = -1;
  Properties config{};
};

struct BrokerDescription {
  std::int32_t id = 0;
  std::string host;
  std::uint16_t port = 0;
};

struct PartitionDescription {
  std::int32_t leader = -1;  // If it has none.
  std::vector<std::int32_t> replicas;
  std::vector<std::int32_t> in_sync;
};

struct OffsetRange {
  std::int64_t start = 0;
  std::int64_t end = 0;  // Of the next record to be written.
};

struct MemberDescription {
  std::string member_id;
  std::string client_id;
  std::vector<Partition> assignment;
};

struct GroupDescription {
  std::string state;  // As Kafka spells it: "Stable", "Empty".
  std::vector<MemberDescription> members;
};

// For one thread at a time. A call tries again, for up to request.timeout.ms, after whatever may
// pass; Kafka's protocol counts an unknown topic among that. So a change may find that its own
// first try has worked, and say TOPIC_ALREADY_EXISTS or the like.
class Admin {
 public:
  // Throws ClientException if a setting is unknown or wrong.
  explicit Admin(const Context& context, const Properties& properties = {});
  Admin(Admin&& other) noexcept;
  Admin& operator=(Admin&& other) noexcept;
  ~Admin();

  Expected<std::vector<BrokerDescription>> list_brokers();

  Expected<std::vector<std::string>> list_topics();
  Expected<> create_topic(const NewTopic& topic);
  Expected<> delete_topic(const std::string& topic);
  Expected<std::vector<PartitionDescription>> describe_topic(const std::string& topic);
  // To `count` in all.
  Expected<> create_partitions(const std::string& topic, std::int32_t count);
  // Defaults included.
  Expected<Properties> topic_config(const std::string& topic);
  // The topic's other settings stay as they are.
  Expected<> set_topic_config(const std::string& topic, const Properties& config);

  Expected<OffsetRange> offsets(const Partition& partition);
  Expected<> delete_records(const Partition& partition, std::int64_t below);
  // Returns when the move has begun.
  Expected<> reassign(const Partition& partition, const std::vector<std::int32_t>& replicas);
  // Those that are still being moved.
  Expected<std::vector<Partition>> list_reassignments();
  Expected<> elect_preferred_leader(const Partition& partition);

  Expected<std::vector<std::string>> list_groups();
  Expected<GroupDescription> describe_group(const std::string& group);
  Expected<Offsets> group_offsets(const std::string& group);
  // The group must have no members.
  Expected<> set_group_offsets(const std::string& group, const Offsets& offsets);
  Expected<> delete_group(const std::string& group);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace reprise::inline v1
