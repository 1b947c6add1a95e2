#include "core/base/encoder.hpp"

#include <limits>
#include <utility>

namespace reprise {
namespace {

// Below this, copying is cheaper than one more piece in a gathered write.
constexpr std::size_t largest_copied_bytes = 2048;
// Most messages fit in this, and so cost one allocation.
constexpr std::size_t first_capacity = 127;

}  // namespace

Encoder::Encoder(Encoding encoding) : encoding_(encoding) {
  text_.reserve(first_capacity);
}

void Encoder::put_varint(std::uint32_t number) {
  for (; number >= 0x80; number >>= 7U) text_ += static_cast<char>(number | 0x80U);
  text_ += static_cast<char>(number);
}

void Encoder::put(const Uuid& uuid) {
  text_.append(reinterpret_cast<const char*>(uuid.bytes.data()), uuid.bytes.size());
}

void Encoder::put(const std::string& text) {
  // No string that was decoded is longer, but a message that quotes one can be.
  constexpr std::size_t longest = std::numeric_limits<std::int16_t>::max();
  const ByteView kept = ByteView{text}.substr(0, longest);
  put_length(static_cast<std::int64_t>(kept.size()), true);
  text_ += kept;
}

void Encoder::put(const Bytes& bytes) {
  put_length(static_cast<std::int64_t>(bytes.size()), false);
  if (bytes.size() <= largest_copied_bytes) {
    text_ += bytes.view();
  } else {
    pass_on(bytes);
  }
}

void Encoder::put(const Chunk& chunk) {
  if (const auto* bytes = std::get_if<Bytes>(&chunk)) return put(*bytes);
  put_length(static_cast<std::int64_t>(size_of(chunk)), false);
  if (size_of(chunk) > 0) pass_on(chunk);
}

void Encoder::put_tagged(std::uint32_t tag, const Bytes& content) {
  put_varint(tag);
  put_varint(static_cast<std::uint32_t>(content.size()));
  text_ += content.view();
}

void Encoder::put_length(std::int64_t length, bool is_string) {
  invariant(length < std::numeric_limits<std::int32_t>::max(), "a length fits its field");
  if (encoding_.flexible) {
    put_varint(static_cast<std::uint32_t>(length + 1));
  } else if (is_string) {
    put(static_cast<std::int16_t>(length));
  } else {
    put(static_cast<std::int32_t>(length));
  }
}

void Encoder::pass_on(Chunk chunk) {
  flush();
  flushed_size_ += size_of(chunk);
  chunks_.push_back(std::move(chunk));
}

void Encoder::flush() {
  if (text_.empty()) return;
  flushed_size_ += text_.size();
  chunks_.emplace_back(Bytes{std::exchange(text_, {})});
}

std::vector<Chunk> Encoder::take_chunks() {
  flush();
  flushed_size_ = 0;
  return std::exchange(chunks_, {});
}

Bytes Encoder::take_bytes() {
  if (chunks_.empty()) return Bytes{std::exchange(text_, {})};
  std::vector<Bytes> pieces;
  for (Chunk& chunk : take_chunks()) {
    invariant(std::holds_alternative<Bytes>(chunk), "only the Network reads a file range");
    pieces.push_back(std::get<Bytes>(std::move(chunk)));
  }
  return join(pieces);
}

}  // namespace reprise
