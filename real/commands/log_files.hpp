// A data folder's files, opened only for reading.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <optional>

#include "core/record/batch.hpp"

namespace reprise::cli {

// The batches of one .log file, in order.
class SegmentScan {
 public:
  static Result<SegmentScan> open(const std::filesystem::path& path);

  // Nothing at the end. A batch that is cut short or fails its checksum is corrupt_message.
  Result<std::optional<Batch>> next();
  // Of the next batch.
  std::uint64_t position() const { return position_; }

 private:
  Result<Batch> read_batch();

  std::filesystem::path path_;
  std::ifstream file_;
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
};

// A partition's .log files, by their base offsets.
std::map<Offset, std::filesystem::path> segments_in(const std::filesystem::path& folder);

Result<Bytes> content_of(const std::filesystem::path& path);

}  // namespace reprise::cli
