#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <utility>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

namespace reprise {

// A number that mixes with no other kind of number. As on Kafka's wire, -1 means none.
template <class Tag, class Number>
struct Id {
  Number value = -1;

  constexpr bool known() const { return value >= 0; }
  constexpr Id next() const { return {static_cast<Number>(value + 1)}; }
  auto operator<=>(const Id&) const = default;
};

using Offset = Id<struct OffsetTag, std::int64_t>;
using NodeId = Id<struct NodeIdTag, std::int32_t>;
using LeaderEpoch = Id<struct LeaderEpochTag, std::int32_t>;
// Rises with every change to a partition's state, and not only with those of its leader.
using PartitionEpoch = Id<struct PartitionEpochTag, std::int32_t>;
// Rises whenever a broker registers, so it tells one life of a broker from the next.
using BrokerEpoch = Id<struct BrokerEpochTag, std::int64_t>;
using ProducerId = Id<struct ProducerIdTag, std::int64_t>;
using ProducerEpoch = Id<struct ProducerEpochTag, std::int16_t>;

// Milliseconds since 1970, as records carry them.
using Timestamp = Id<struct TimestampTag, std::int64_t>;

constexpr Offset operator+(Offset offset, std::int64_t records) {
  return {offset.value + records};
}
constexpr Offset operator-(Offset offset, std::int64_t records) {
  return {offset.value - records};
}
constexpr std::int64_t operator-(Offset later, Offset earlier) {
  return later.value - earlier.value;
}

// All zeros means none.
struct Uuid {
  std::array<std::uint8_t, 16> bytes{};

  bool known() const { return *this != Uuid{}; }
  bool operator==(const Uuid& other) const { return halves() == other.halves(); }
  // In the order of the bytes. Ids are the keys of busy maps, and this spares them a memcmp().
  std::strong_ordering operator<=>(const Uuid& other) const { return halves() <=> other.halves(); }

  std::pair<std::uint64_t, std::uint64_t> halves() const {
    return {boost::endian::load_big_u64(bytes.data()), boost::endian::load_big_u64(&bytes[8])};
  }
};

using TopicId = Uuid;

// As Kafka prints them: 22 characters of URL-safe base 64.
std::string to_string(const Uuid& uuid);

struct TopicPartition {
  std::string topic;
  std::int32_t partition = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

// "orders-0"
std::string to_string(const TopicPartition& name);

// Unlike a name, this is never used again.
struct PartitionId {
  TopicId topic;
  std::int32_t index = 0;

  void fields(auto& f) {
    f(topic);
    f(index);
  }
  auto operator<=>(const PartitionId&) const = default;
};

}  // namespace reprise

template <class Tag, class Number>
struct fmt::formatter<reprise::Id<Tag, Number>> : fmt::formatter<long long> {
  auto format(reprise::Id<Tag, Number> id, format_context& context) const {
    return formatter<long long>::format(id.value, context);
  }
};
