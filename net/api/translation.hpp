// Between the public types and the inner ones.
#pragma once

#include <vector>

#include <reprise/context.hpp>
#include <reprise/expected.hpp>
#include <reprise/records.hpp>

#include "core/base/settings.hpp"
#include "core/record/records.hpp"
#include "net/client/group.hpp"

namespace reprise::inline v1 {

ClientError outer(const Error& error);
Expected<> outer(const Result<void>& result);
Partition outer(const TopicPartition& partition);
std::vector<Partition> outer(const std::vector<TopicPartition>& partitions);
Offsets outer(const client::GroupOffsets& offsets);
ConsumerRecord outer(const TopicPartition& partition, const Record& record);

TopicPartition inner(const Partition& partition);
std::vector<TopicPartition> inner(const std::vector<Partition>& partitions);
client::GroupOffsets inner(const Offsets& offsets);

// The properties, over the context's defaults.
SettingValues settings_from(const Context& context, const Properties& properties);

template <class T>
T or_throw(Result<T> result) {
  if (!result) throw ClientException{outer(result.error())};
  return std::move(result).value();
}

// The error, or what `convert` makes of the value.
template <class T, class Convert>
auto outer(const Result<T>& result, const Convert& convert)
    -> Expected<decltype(convert(*result))> {
  if (!result) return outer(result.error());
  return convert(*result);
}

}  // namespace reprise::inline v1
