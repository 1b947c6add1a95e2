#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/cleaner/key_map.hpp"
#include "core/record/batch.hpp"

namespace reprise {

// All that compaction needs to know of a record.
struct KeyedRecord {
  Offset offset;
  Timestamp create_time;
  std::optional<KeyDigest> key;
  bool is_tombstone = false;
};

// A batch whose records are being looked at, on a worker. A small one is unpacked once. A large one
// is unpacked in pieces whenever it is gone through, so that memory does not grow with it.
class OpenBatch {
 public:
  static Result<OpenBatch> open(const Batch& batch);

  Result<void> for_each(KeyHasher& hasher,
                        const std::function<void(const KeyedRecord&)>& visit) const;

  // With only the records that `kept` marks, at least one, and perhaps a delete horizon. They keep
  // their offsets, timestamps and all else, and the batch its span and its codec.
  Result<Batch> thinned(const std::vector<bool>& kept, std::optional<Timestamp> horizon) const;

 private:
  OpenBatch(Batch batch, Bytes content, Compression codec)
      : batch_(std::move(batch)), content_(std::move(content)), codec_(codec) {}

  Batch batch_;
  Bytes content_;
  Compression codec_;  // Of `content_`.
};

// The batch without any of its records.
Batch header_only(const Batch& batch);

}  // namespace reprise
