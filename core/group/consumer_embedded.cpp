#include "core/group/consumer_embedded.hpp"

#include <algorithm>

#include "core/group/group_records.hpp"

namespace reprise {
namespace {

// Later versions only add fields at the end, so they can be read as this one.
constexpr Version newest_embedded_version = 3;

struct EmbeddedTopic {
  std::string name;
  std::vector<std::int32_t> partitions;

  void fields(auto& f) {
    f(name);
    f(partitions);
  }
};

struct SubscriptionFields {
  std::vector<std::string> topics;
  std::optional<Bytes> user_data;
  std::vector<EmbeddedTopic> owned;
  std::int32_t generation = -1;
  std::optional<std::string> rack;

  void fields(auto& f) {
    f(topics);
    f(user_data);
    f(owned, since(1));
    f(generation, since(2));
    f(rack, since(3));
  }
};

struct AssignmentFields {
  std::vector<EmbeddedTopic> topics;
  std::optional<Bytes> user_data;

  void fields(auto& f) {
    f(topics);
    f(user_data);
  }
};

Result<Version> embedded_version(const Bytes& bytes) {
  const Version version = TRY(decode<Version>(bytes, {}));
  if (version < 0) return fail(ErrorCode::corrupt_message, "there is no version {}", version);
  return std::min(version, newest_embedded_version);
}

template <class Fields>
Result<Fields> read_embedded(const Bytes& bytes) {
  const Version version = TRY(embedded_version(bytes));
  return decode<Fields>(bytes.from(sizeof version), {.version = version});
}

PartitionSet existing_partitions(const std::vector<EmbeddedTopic>& topics, const Image& image) {
  PartitionSet partitions;
  for (const auto& [name, indexes] : topics) {
    const TopicImage* topic = image.topic(name);
    if (topic == nullptr) continue;
    for (const std::int32_t index : indexes) {
      if (topic->partition(index) != nullptr) partitions.insert({topic->id, index});
    }
  }
  return partitions;
}

}  // namespace

Result<EmbeddedSubscription> read_embedded_subscription(const Bytes& metadata, const Image& image) {
  SubscriptionFields read = TRY(read_embedded<SubscriptionFields>(metadata));
  if (read.rack == "") read.rack.reset();
  return EmbeddedSubscription{.topics = std::move(read.topics),
                              .owned = existing_partitions(read.owned, image),
                              .rack = std::move(read.rack)};
}

Result<EmbeddedAssignment> read_embedded_assignment(const Bytes& assignment, const Image& image) {
  if (assignment.empty()) return EmbeddedAssignment{};
  const AssignmentFields read = TRY(read_embedded<AssignmentFields>(assignment));
  return EmbeddedAssignment{.partitions = existing_partitions(read.topics, image),
                            .has_user_data = read.user_data && !read.user_data->empty()};
}

MemberProfile classic_profile(const ClassicMember& member,
                              const EmbeddedSubscription& subscription) {
  MemberProfile profile{
      .instance_id = member.instance_id,
      .rack = subscription.rack,
      .client_id = member.client_id,
      .client_host = member.client_host,
      .rebalance_timeout_ms = static_cast<std::int32_t>(member.rebalance_timeout.count()),
      .classic = ClassicTerms{
          .session_timeout_ms = static_cast<std::int32_t>(member.session_timeout.count()),
          .protocols = member.protocols}};
  profile.subscribe(subscription.topics);
  // A slice would keep its whole request in memory.
  for (GroupProtocol& protocol : profile.classic->protocols) {
    protocol.metadata = Bytes::copy_of(protocol.metadata.view());
  }
  return profile;
}

Bytes write_embedded_assignment(const PartitionSet& partitions, const Bytes& metadata,
                                const Image& image) {
  AssignmentFields written;
  for (const PartitionId& partition : partitions) {
    const TopicImage* topic = image.topic(partition.topic);
    if (topic == nullptr) continue;
    if (written.topics.empty() || written.topics.back().name != topic->name) {
      written.topics.push_back({.name = topic->name});
    }
    written.topics.back().partitions.push_back(partition.index);
  }
  const Result<Version> theirs = embedded_version(metadata);
  const Version version = theirs ? *theirs : Version{0};
  return encode_after(version, written, {.version = version});
}

}  // namespace reprise
