#include "core/base/bytes.hpp"

namespace reprise {

Bytes::Bytes(std::string content) {
  auto owned = std::make_shared<const std::string>(std::move(content));
  view_ = *owned;
  owner_ = std::move(owned);
}

std::size_t total_size(std::span<const Bytes> pieces) {
  std::size_t total = 0;
  for (const Bytes& piece : pieces) total += piece.size();
  return total;
}

Bytes join(std::span<const Bytes> pieces) {
  if (pieces.size() == 1) return pieces.front();
  std::string whole;
  whole.reserve(total_size(pieces));
  for (const Bytes& piece : pieces) whole += piece.view();
  return Bytes{std::move(whole)};
}

std::size_t size_of(const Chunk& chunk) {
  if (const auto* bytes = std::get_if<Bytes>(&chunk)) return bytes->size();
  return std::get<FileRange>(chunk).size;
}

}  // namespace reprise
