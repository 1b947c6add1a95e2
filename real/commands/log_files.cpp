#include "real/commands/log_files.hpp"

#include "core/log/segment_files.hpp"
#include "real/runtime/descriptor.hpp"

namespace reprise::cli {
namespace {

Result<std::uint64_t> open_to_read(std::ifstream& file, const std::filesystem::path& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error) return real::disk_error("read", path.native(), error.value());
  file.open(path, std::ios::binary);
  if (!file) return real::disk_error("read", path.native());
  return size;
}

// Fills what follows the first `start` bytes.
Result<void> read_into(std::string& bytes, std::size_t start, std::ifstream& file,
                       const std::filesystem::path& path) {
  if (file.read(bytes.data() + start, static_cast<std::streamsize>(bytes.size() - start))) {
    return {};
  }
  return real::disk_error("read", path.native(), EIO);
}

}  // namespace

Result<SegmentScan> SegmentScan::open(const std::filesystem::path& path) {
  SegmentScan scan;
  scan.path_ = path;
  scan.size_ = TRY(open_to_read(scan.file_, path));
  return scan;
}

Result<std::optional<Batch>> SegmentScan::next() {
  if (position_ == size_) return std::nullopt;
  Result<Batch> batch = read_batch();
  if (batch.code() == ErrorCode::kafka_storage_error) return batch.error();
  if (!batch) {
    return fail(ErrorCode::corrupt_message, "{} has a bad batch at byte {}: {}", path_.native(),
                position_, batch.error().message);
  }
  position_ += batch->header.size();
  return std::move(batch).value();
}

Result<Batch> SegmentScan::read_batch() {
  const std::uint64_t left = size_ - position_;
  std::string bytes(std::min<std::uint64_t>(left, BatchHeader::encoded_size), '\0');
  TRY(read_into(bytes, 0, file_, path_));
  const BatchHeader header = TRY(parse_header(bytes));
  if (header.size() > left) return Error{ErrorCode::corrupt_message, "it is cut short"};
  bytes.resize(header.size());
  TRY(read_into(bytes, BatchHeader::encoded_size, file_, path_));
  return parse_batch(Bytes{std::move(bytes)});
}

std::map<Offset, std::filesystem::path> segments_in(const std::filesystem::path& folder) {
  std::map<Offset, std::filesystem::path> segments;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    const std::string name = entry.path().filename();
    const std::optional<Offset> base = base_of_segment_file(name);
    if (base && name.ends_with(records_suffix)) segments[*base] = entry.path();
  }
  return segments;
}

Result<Bytes> content_of(const std::filesystem::path& path) {
  std::ifstream file;
  std::string bytes(TRY(open_to_read(file, path)), '\0');
  TRY(read_into(bytes, 0, file, path));
  return Bytes{std::move(bytes)};
}

}  // namespace reprise::cli
