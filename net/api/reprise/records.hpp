// What producers, consumers and the admin client speak of. A std::string here holds any bytes.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <reprise/serde.hpp>

namespace reprise::inline v1 {

struct Partition {
  std::string topic;
  std::int32_t index = 0;

  auto operator<=>(const Partition&) const = default;
};

struct Header {
  std::string name;
  std::optional<std::string> value{};

  bool operator==(const Header&) const = default;
};

struct ProducerRecord {
  std::string topic;
  std::optional<std::string> key{};
  std::optional<std::string> value{};  // Null is a tombstone.
  std::vector<Header> headers{};
  std::optional<std::int32_t> partition{};  // Left out, the partitioner chooses.
  std::optional<std::int64_t> timestamp{};  // Milliseconds since 1970. Left out, it is now.
};

// Where a group goes on reading.
struct NextOffset {
  std::int64_t offset = 0;
  std::int32_t leader_epoch = -1;  // With it, a reader notices if the log is cut before there.
  std::string metadata{};

  bool operator==(const NextOffset&) const = default;
};

using Offsets = std::map<Partition, NextOffset>;

struct ConsumerRecord {
  Partition partition;
  std::int64_t offset = 0;
  std::int64_t timestamp = 0;
  std::optional<std::string> key{};
  std::optional<std::string> value{};
  std::vector<Header> headers{};

  template <class T>
  std::optional<T> key_as() const {
    return deserialize<T>(key);
  }
  template <class T>
  std::optional<T> value_as() const {
    return deserialize<T>(value);
  }
};

// Who commits, so that the group can refuse a member that it has replaced.
struct GroupIdentity {
  std::string group_id;
  std::string member_id{};
  std::int32_t generation = -1;
  std::optional<std::string> instance_id{};
};

}  // namespace reprise::inline v1
