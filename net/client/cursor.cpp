#include "net/client/cursor.hpp"

#include <utility>

namespace reprise::client {

void Cursor::move_to(Offset offset) {
  *this = {.topic_id = topic_id, .next_fetch = offset, .generation = generation + 1};
}

Result<void> Cursor::absorb(const Bytes& batches) {
  for (Bytes rest = batches; rest.size() >= BatchHeader::encoded_size;) {
    const BatchHeader header = TRY(parse_header(rest.view()));
    if (header.size() > rest.size()) break;
    const Batch batch = TRY(parse_batch(rest));
    rest = rest.from(header.size());
    if (header.next_offset() <= next_fetch) continue;

    std::vector<Record> records;
    if (!header.is_control()) records = TRY(read_records(batch));
    for (Record& record : records) {
      if (record.offset >= next_fetch) fetched.push_back(std::move(record));
    }
    next_fetch = header.next_offset();
    last_epoch = header.leader_epoch;
  }
  return {};
}

}  // namespace reprise::client
