// How the messages about a group's offsets name partitions.
#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

// By name and, from that version on, by id.
template <class Partition, Version FirstWithIds>
struct GroupTopic {
  static constexpr Version first_with_ids = FirstWithIds;

  std::string name;
  TopicId id;
  std::vector<Partition> partitions;

  void fields(auto& f) {
    f(name, until(first_with_ids - 1));
    f(id, since(first_with_ids));
    f(partitions);
  }
};

// What became of a change to one partition's offset.
struct OffsetOutcome {
  std::int32_t index = 0;
  ErrorCode error = ErrorCode::none;

  void fields(auto& f) {
    f(index);
    f(error);
  }
};

}  // namespace reprise::wire
