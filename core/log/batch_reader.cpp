#include "core/log/batch_reader.hpp"

#include <algorithm>

#include "core/env/wait.hpp"
#include "core/log/file_read.hpp"

namespace reprise {
namespace {

constexpr std::uint64_t bytes_read_at_once = 1024 * 1024;
// Below this, the way to a worker and back takes longer than the checksums.
constexpr std::size_t most_bytes_verified_in_place = 64 * 1024;

std::vector<Batch> intact_batches(Bytes rest) {
  std::vector<Batch> batches;
  while (!rest.empty()) {
    Result<Batch> batch = parse_batch(rest);
    if (!batch) break;
    rest = rest.from(batch->header.size());
    batches.push_back(std::move(batch).value());
  }
  return batches;
}

}  // namespace

Result<std::vector<Batch>> BatchReader::next() {
  if (rest_.size == 0) return std::vector<Batch>{};
  const Bytes bytes = TRY(read_ahead());
  const auto verify = [bytes] { return intact_batches(bytes); };
  std::vector<Batch> batches =
      bytes.size() > most_bytes_verified_in_place ? offload(env_, verify) : verify();
  std::size_t in_sequence = 0;
  for (const Batch& batch : batches) {
    next_offset_ = TRY(gaps_.past(next_offset_));
    if (batch.header.base_offset != next_offset_) break;
    rest_.position += batch.header.size();
    rest_.size -= batch.header.size();
    next_offset_ = batch.header.next_offset();
    ++in_sequence;
  }
  batches.resize(in_sequence);
  return batches;
}

// At least one batch, if the range holds it.
Result<Bytes> BatchReader::read_ahead() {
  const std::uint64_t usual = std::min(rest_.size, bytes_read_at_once);
  Bytes bytes = TRY(read_file(env_, *rest_.file, rest_.position, usual));
  const Result<BatchHeader> first = parse_header(bytes.view());
  if (!first || first->size() <= usual || first->size() > rest_.size) return bytes;
  return read_file(env_, *rest_.file, rest_.position, first->size());
}

}  // namespace reprise
