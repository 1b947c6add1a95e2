#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "core/record/compression.hpp"

namespace reprise {

// What a topic asks of a producer's batch.
struct AdmissionRules {
  std::size_t max_batch_bytes = std::numeric_limits<std::int32_t>::max();
  std::size_t max_uncompressed_bytes = std::numeric_limits<std::int32_t>::max();
  bool keys_required = false;
  Timestamp now;
  // Stamp the batch with `now`, whatever its records say.
  bool log_append_time = false;
  // Otherwise, how far a record's timestamp may lie from `now`.
  std::int64_t max_ms_before = std::numeric_limits<std::int64_t>::max();
  std::int64_t max_ms_after = std::numeric_limits<std::int64_t>::max();
  // The codec to store, whichever the producer chose.
  std::optional<Compression> compression;
  CompressionLevels levels;
};

// Whether admitting these bytes means packing them anew, which is a worker's job.
bool must_repack(const Bytes& bytes, const AdmissionRules& rules);

// Checks that `bytes` are exactly one batch that a producer may write, down to each record inside
// its compression. The records are returned as they came, unless the rules name another codec, and
// the header's timestamp is put right. Breaking either size limit, before or after packing, is
// message_too_large.
Result<Batch> admit_batch(const Bytes& bytes, const AdmissionRules& rules);

}  // namespace reprise
