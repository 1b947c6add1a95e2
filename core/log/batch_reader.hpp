#pragma once

#include <vector>

#include "core/env/env.hpp"
#include "core/log/note_file.hpp"
#include "core/record/batch.hpp"

namespace reprise {

// Reads the batches in a range of a file, many at a time, and verifies them. Where they are large,
// a worker does that.
class BatchReader {
 public:
  BatchReader(const Env& env, FileRange range, Offset first, NoteFile<Gap>& gaps)
      : env_(env), rest_(std::move(range)), next_offset_(first), gaps_(gaps) {}

  // None at the range's end, and none at a batch that is cut short, fails its checksum or does not
  // begin where the batch or the gap before it ended.
  Result<std::vector<Batch>> next();

 private:
  Result<Bytes> read_ahead();

  const Env& env_;
  FileRange rest_;
  Offset next_offset_;
  GapCursor gaps_;
};

}  // namespace reprise
