#include "net/console/partition_reader.hpp"

#include <algorithm>
#include <utility>

#include "net/client/abort_filter.hpp"

namespace reprise::console {
namespace {

// Up to the one that reaches `end`. The broker may have cut the last one short.
Result<std::vector<Batch>> whole_batches(Bytes rest, Offset end) {
  std::vector<Batch> batches;
  while (rest.size() >= BatchHeader::encoded_size) {
    const BatchHeader header = TRY(parse_header(rest.view()));
    if (header.size() > rest.size()) break;
    batches.push_back(TRY(parse_batch(rest)));
    if (header.next_offset() >= end) break;
    rest = rest.from(header.size());
  }
  return batches;
}

std::vector<Batch> readable_batches(const std::vector<Batch>& all, Offset end,
                                    const wire::FetchResponse::Partition& answer) {
  client::AbortFilter filter;
  if (answer.aborted_transactions) {
    for (const auto& [producer, first] : *answer.aborted_transactions) filter.add(producer, first);
  }
  std::vector<Batch> readable;
  for (const Batch& batch : all) {
    if (filter.lets_through(batch) && batch.header.base_offset < end) readable.push_back(batch);
  }
  return readable;
}

}  // namespace

Offset PartitionReader::fetch_offset() const {
  if (order_ == Order::oldest_first) return unread_.from;
  return std::max(unread_.from, unread_.to - window_);
}

Result<std::optional<PartitionReader::Haul>> PartitionReader::receive(
    const wire::FetchResponse::Partition& answer, std::size_t most_bytes) {
  const Offset asked = fetch_offset();
  const auto* bytes = std::get_if<Bytes>(&answer.records);
  const std::vector<Batch> all = TRY(whole_batches(bytes ? *bytes : Bytes{}, unread_.to));
  if (all.empty()) return std::nullopt;

  const Offset reached = std::min(all.back().header.next_offset(), unread_.to);
  if (order_ == Order::oldest_first) {
    return Haul{readable_batches(all, reached, answer), {asked, reached}};
  }
  if (reached < unread_.to) {
    window_ = std::max<std::int64_t>(1, (unread_.to - asked) / 2);
    return std::nullopt;
  }
  std::size_t weight = 0;
  for (const Batch& batch : all) {
    if (batch.header.base_offset < reached) weight += batch.header.size();
  }
  constexpr std::int64_t widest = std::int64_t{1} << 40;
  if (weight < most_bytes / 4) window_ = std::min(window_ * 4, widest);

  const Offset lowest = std::clamp(all.front().header.base_offset, unread_.from, asked);
  return Haul{readable_batches(all, reached, answer), {lowest, reached}};
}

void PartitionReader::absorb(Sifted& sifted) {
  if (order_ == Order::newest_first) {
    unread_.to = sifted.rest.to;
  } else {
    unread_.from = sifted.rest.from;
  }
  for (FoundRecord& record : sifted.records) {
    record.partition = index_;
    found_.push_back(std::move(record));
  }
}

FoundRecord PartitionReader::take() {
  FoundRecord record = std::move(found_.front());
  found_.pop_front();
  return record;
}

OffsetRange PartitionReader::rest() const {
  if (found_.empty()) return unread_;
  const Offset next = found_.front().offset;
  if (order_ == Order::newest_first) return {unread_.from, next + 1};
  return {next, unread_.to};
}

}  // namespace reprise::console
