// A message, on the wire or on disk, is a struct that lists its fields once:
//
//   void fields(auto& f) { f(group_id); f(instance_id, since(3)); f(leader, tagged(0, 12)); }
//
// Encoder and Decoder walk that list, for every version, in Kafka's encoding. A field is a bool, an
// integer, a double, an enum, an Id, a Uuid, a string, Bytes, a Chunk (which decodes as Bytes, and
// null as empty), another such struct, or a vector of these. A nullable field is a std::optional.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace reprise {

using Version = std::int16_t;

struct Versions {
  Version oldest = 0;
  Version newest = std::numeric_limits<Version>::max();

  constexpr bool contains(Version version) const { return oldest <= version && version <= newest; }
};

// Flexible encodings have variable-length sizes, and tagged fields after every struct.
struct Encoding {
  Version version = 0;
  bool flexible = false;
};

// In which versions a field exists, and from which an optional one may be null.
struct Presence {
  Versions versions;
  Version first_nullable = 0;

  constexpr Presence nullable_from(Version version) const { return {versions, version}; }
};

constexpr Presence always() {
  return {};
}
constexpr Presence since(Version oldest) {
  return {.versions = {.oldest = oldest}};
}
constexpr Presence until(Version newest) {
  return {.versions = {.newest = newest}};
}
constexpr Presence between(Version oldest, Version newest) {
  return {.versions = {oldest, newest}};
}

// A tagged field is a std::optional, sent when it has a value. List tags in rising order.
struct Tagged {
  std::uint32_t tag = 0;
  Version since = 0;
};

constexpr Tagged tagged(std::uint32_t tag, Version since) {
  return {tag, since};
}

struct IgnoreFields {
  void operator()(auto&&...) const {}
};

template <class T>
concept HasFields = requires(T message, IgnoreFields ignore) { message.fields(ignore); };

// Calls `visit(tag, field)` for each tagged field that `message` has in `version`.
void for_each_tagged(HasFields auto& message, Version version, auto visit) {
  auto only_tagged = [&]<class... Options>(auto& field, Options... options) {
    if constexpr ((std::is_same_v<Options, Tagged> || ...)) {
      const Tagged where{options...};
      if (version >= where.since) visit(where.tag, field);
    }
  };
  message.fields(only_tagged);
}

}  // namespace reprise
