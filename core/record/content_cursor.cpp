#include "core/record/content_cursor.hpp"

#include "core/record/record_walk.hpp"

namespace reprise {

ContentCursor::ContentCursor(ByteView records, Compression codec)
    : records_(records), codec_(codec), piece_(codec == Compression::none ? records : ByteView{}) {}

Result<void> ContentCursor::move_to(std::size_t position) {
  invariant(position >= piece_position_, "a cursor goes only forward");
  while (position >= piece_position_ + piece_.size()) {
    TRY(load_piece());
    if (piece_.empty()) return fail(ErrorCode::invalid_record, "a batch ends within a record");
  }
  return {};
}

Result<void> ContentCursor::load_piece() {
  piece_position_ += std::exchange(piece_, {}).size();
  if (codec_ == Compression::none) return {};
  if (!source_) source_ = TRY(open_decompressor(codec_, records_, largest_content));
  piece_ = TRY(source_->next());
  return {};
}

}  // namespace reprise
