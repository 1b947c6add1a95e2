#include "core/log/file_cursor.hpp"

#include <algorithm>

#include "core/log/file_read.hpp"

namespace reprise {

Result<Bytes> FileCursor::peek(std::size_t count) {
  if (count > rest_.size) return Bytes{};
  if (count > buffered_.size()) {
    const std::size_t wanted = std::min<std::uint64_t>(std::max(count, read_ahead_), rest_.size);
    buffered_ = TRY(read_file(env_, *rest_.file, rest_.position, wanted));
  }
  return count > buffered_.size() ? Bytes{} : buffered_.slice(0, count);
}

void FileCursor::skip(std::size_t count) {
  rest_.position += count;
  rest_.size -= std::min<std::uint64_t>(count, rest_.size);
  buffered_ = buffered_.from(std::min(count, buffered_.size()));
}

}  // namespace reprise
