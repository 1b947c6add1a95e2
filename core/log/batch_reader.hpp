#pragma once

#include <vector>

#include "core/env/env.hpp"
#include "core/record/batch.hpp"

namespace reprise {

// Reads the batches in a range of a file, many at a time, and verifies them. Where they are large,
// a worker does that.
class BatchReader {
 public:
  BatchReader(const Env& env, FileRange range, Offset first)
      : env_(env), rest_(std::move(range)), next_offset_(first) {}

  // None at the range's end, and none at a batch that is cut short, fails its checksum or does not
  // begin where the last one ended.
  Result<std::vector<Batch>> next();

 private:
  Result<Bytes> read_ahead();

  const Env& env_;
  FileRange rest_;
  Offset next_offset_;
};

}  // namespace reprise
