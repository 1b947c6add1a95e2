#pragma once

#include <memory>

#include "core/record/compression.hpp"

namespace reprise {

// Goes forward through a batch's uncompressed records, holding one piece at a time. Behind a
// RecordWalk, it fetches the bytes of which that gives the places.
class ContentCursor {
 public:
  // `records` must outlive the cursor.
  ContentCursor(ByteView records, Compression codec);

  // Gives `take`, which returns a Result<void>, the bytes from `from` to `to` in pieces. `from` is
  // not before the end of the last read.
  Result<void> read(std::size_t from, std::size_t to, const auto& take) {
    while (from < to) {
      TRY(move_to(from));
      const ByteView part = piece_.substr(from - piece_position_, to - from);
      TRY(take(part));
      from += part.size();
    }
    return {};
  }

  // The same, for all that there is. Nothing has been read before.
  Result<void> read_rest(const auto& take) {
    do {
      TRY(take(piece_));
      TRY(load_piece());
    } while (!piece_.empty());
    return {};
  }

 private:
  Result<void> move_to(std::size_t position);
  Result<void> load_piece();

  const ByteView records_;
  const Compression codec_;
  std::unique_ptr<Decompressor> source_;
  ByteView piece_;
  std::size_t piece_position_ = 0;
};

}  // namespace reprise
