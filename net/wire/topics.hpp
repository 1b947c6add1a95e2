// Most messages about partitions group them by topic, in one of these two ways.
#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

template <class Partition>
struct NamedTopic {
  std::string name;
  std::vector<Partition> partitions;

  void fields(auto& f) {
    f(name);
    f(partitions);
  }
};

// Produce and Fetch both went over from names to ids in this version.
constexpr Version first_version_with_topic_ids = 13;

template <class Partition>
struct IdentifiedTopic {
  std::string name;
  TopicId id;
  std::vector<Partition> partitions;

  void fields(auto& f) {
    f(name, until(first_version_with_topic_ids - 1));
    f(id, since(first_version_with_topic_ids));
    f(partitions);
  }
};

// What became of a change to one partition.
struct PartitionOutcome {
  std::int32_t index = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;

  void fields(auto& f) {
    f(index);
    f(error);
    f(error_message);
  }
};

}  // namespace reprise::wire
