#include "net/client/cursor.hpp"

#include <algorithm>
#include <utility>

namespace reprise::client {

CommittedOffset Cursor::to_commit() const {
  return {.offset = position(),
          .leader_epoch = fetched.empty() ? last_epoch : fetched.front().epoch,
          .topic_id = topic_id};
}

void Cursor::move_to(Offset offset) {
  *this = {
      .topic_id = topic_id, .is_placed = true, .next_fetch = offset, .generation = generation + 1};
}

Result<void> Cursor::absorb(const Bytes& batches, AbortFilter filter) {
  for (Bytes rest = batches; rest.size() >= BatchHeader::encoded_size;) {
    const BatchHeader header = TRY(parse_header(rest.view()));
    if (header.size() > rest.size()) break;
    const Batch batch = TRY(parse_batch(rest));
    rest = rest.from(header.size());
    const bool is_readable = filter.lets_through(batch) && header.record_count > 0;
    if (header.next_offset() <= next_fetch) continue;

    std::vector<Record> records;
    if (is_readable) records = TRY(read_records(batch));
    for (Record& record : records) {
      if (record.offset >= next_fetch) fetched.push_back({std::move(record), header.leader_epoch});
    }
    next_fetch = header.next_offset();
    last_epoch = header.leader_epoch;
  }
  return {};
}

std::vector<Record> Cursor::take(std::ptrdiff_t most) {
  const auto end = fetched.begin() + std::min(most, std::ssize(fetched));
  std::vector<Record> records(std::make_move_iterator(fetched.begin()),
                              std::make_move_iterator(end));
  fetched.erase(fetched.begin(), end);
  return records;
}

}  // namespace reprise::client
