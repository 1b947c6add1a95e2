// One page of a topic's records, from all its partitions together. A search keeps no state between
// pages: it says which offsets it has not come to, and the next one is given those.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "net/admin/cluster.hpp"
#include "net/console/sieve.hpp"

namespace reprise::console {

using OffsetsByPartition = std::map<std::int32_t, Offset>;

struct Search {
  std::string topic;
  std::vector<std::int32_t> partitions;  // Empty is all.
  Order order = Order::newest_first;
  // Each of these narrows it. A partition that they leave out is searched to that end of its log.
  OffsetsByPartition from;
  OffsetsByPartition to;
  Timestamp since;
  std::string text;
  bool is_committed_only = false;
  std::size_t most_records = 0;
  std::size_t excerpt_bytes = 0;
};

struct Findings {
  // Each partition's by offset, and merged by their timestamps.
  std::vector<FoundRecord> records;
  std::map<std::int32_t, OffsetRange> rest;
  OffsetsByPartition ends;
  std::int64_t records_seen = 0;
  // What could not be read. Such a partition keeps its rest.
  std::vector<std::string> faults;
  bool is_complete = false;
};

// It shares a thread with a broker, so a page ends at either of these, however little it holds.
inline constexpr std::size_t most_bytes_searched = 32 * 1024 * 1024;
inline constexpr std::chrono::seconds longest_search{2};

Result<Findings> search(admin::Cluster& cluster, const Search& wanted);

}  // namespace reprise::console
