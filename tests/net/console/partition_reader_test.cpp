#include "net/console/partition_reader.hpp"

#include <algorithm>

#include <gmock/gmock.h>

#include "core/record/records.hpp"

namespace reprise::console {
namespace {

constexpr std::size_t batches_in_a_fetch = 3;

// As a leader would answer, whose log has one record at each of these offsets.
wire::FetchResponse::Partition fetched_from(const std::vector<Offset>& log, Offset from) {
  const std::vector<Record> records{{.timestamp = {1}, .value = Bytes{"a"}}};
  std::vector<Bytes> batches;
  for (const Offset offset : log) {
    if (offset < from || batches.size() == batches_in_a_fetch) continue;
    Batch batch = build_batch(records);
    batch.header.base_offset = offset;
    batches.push_back(batch.encode());
  }
  return {.records = join(batches)};
}

std::vector<Offset> read_through(const std::vector<Offset>& log, Order order, int most_fetches) {
  PartitionReader reader{0, {log.front(), log.back() + 1}, order, 50};
  std::vector<Offset> offsets;
  for (int fetches = 0; fetches < most_fetches && reader.is_hungry(); ++fetches) {
    const auto haul = reader.receive(fetched_from(log, reader.fetch_offset()), 1000).value();
    if (!haul) continue;
    Sifted sifted = sift({.order = order, .most_records = 2}, haul->batches, haul->range);
    reader.absorb(sifted);
    while (reader.next() != nullptr) offsets.push_back(reader.take().offset);
  }
  return offsets;
}

TEST(PartitionReader, CrossesTheGapsOfACompactedLogInFewFetches) {
  const Offset start{(std::int64_t{1} << 60) + 1};
  std::vector<Offset> log;
  for (const std::int64_t island : {0, 1'000, 1'000'000'000}) {
    for (std::int64_t place = 0; place < 7; ++place) log.push_back(start + island + place);
  }
  EXPECT_EQ(read_through(log, Order::oldest_first, 11), log);
  const std::vector<Offset> newest_first = read_through(log, Order::newest_first, 200);
  std::ranges::reverse(log);
  EXPECT_EQ(newest_first, log);
}

}  // namespace
}  // namespace reprise::console
