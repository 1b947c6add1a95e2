#include "core/record/record_walk.hpp"

namespace reprise {

RecordWalk::RecordWalk(ByteView records, Compression codec, std::int32_t count,
                       std::size_t max_uncompressed_bytes)
    : records_left_(count) {
  if (count < 0) refuse("a batch has a negative number of records");
  if (codec == Compression::none) {
    next_ = records.begin();
    end_ = records.end();
    piece_end_position_ = records.size();
  } else if (auto opened = open_decompressor(codec, records, max_uncompressed_bytes)) {
    source_ = std::move(*opened);
  } else {
    fault_ = opened.error();
  }
}

Result<void> RecordWalk::finish() {
  if (next_ != end_ || load_piece()) refuse("bytes follow the last record of a batch");
  if (fault_) return *fault_;
  return {};
}

void RecordWalk::skip_across_pieces(std::ptrdiff_t count) {
  while (count > end_ - next_) {
    count -= end_ - next_;
    next_ = end_;
    if (!require_piece()) return;
  }
  next_ += count;
}

bool RecordWalk::load_piece() {
  if (source_ == nullptr || fault_) return false;
  const Result<ByteView> piece = source_->next();
  if (!piece) {
    fault_ = piece.error();
    return false;
  }
  next_ = piece->begin();
  end_ = piece->end();
  piece_end_position_ += piece->size();
  return !piece->empty();
}

bool RecordWalk::require_piece() {
  if (load_piece()) return true;
  refuse("a batch ends before its last record does");
  return false;
}

void RecordWalk::refuse(const char* fault) {
  if (!fault_) fault_ = Error{ErrorCode::invalid_record, fault};
}

}  // namespace reprise
