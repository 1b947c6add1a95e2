#include "core/base/decoder.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace reprise {

Result<void> Decoder::status() const {
  if (fault_ == nullptr) return {};
  return fail(ErrorCode::invalid_request, "{} at byte {}", fault_, position_);
}

void Decoder::skip_tagged_fields() {
  for (std::uint32_t left = get_varint(); left > 0 && fault_ == nullptr; --left) {
    get_varint();
    take(get_varint());
  }
}

void Decoder::get(bool& flag) {
  std::int8_t number = 0;
  get(number);
  flag = number != 0;
}

void Decoder::get(double& number) {
  std::uint64_t bits = 0;
  get(bits);
  number = std::bit_cast<double>(bits);
}

void Decoder::get(Uuid& uuid) {
  std::ranges::copy(take(uuid.bytes.size()), uuid.bytes.begin());
}

void Decoder::get(std::string& text) {
  const std::size_t length = get_length(true);
  if (length > std::numeric_limits<std::int16_t>::max()) refuse("a string is too long");
  text = take(length);
}

void Decoder::get(Bytes& bytes) {
  bytes = take_slice(get_length(false));
}

void Decoder::get(Chunk& chunk) {
  chunk = skip_null(false) ? Bytes{} : take_slice(get_length(false));
}

std::uint32_t Decoder::get_varint() {
  std::uint32_t number = 0;
  for (unsigned shift = 0; shift < 32; shift += 7) {
    std::uint8_t byte = 0;
    get(byte);
    number |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return number;
  }
  refuse("a variable-length number is too long");
  return 0;
}

std::int64_t Decoder::get_nullable_length(bool is_string) {
  if (encoding_.flexible) return std::int64_t{get_varint()} - 1;
  if (is_string) {
    std::int16_t length = 0;
    get(length);
    return length;
  }
  std::int32_t length = 0;
  get(length);
  return length;
}

std::size_t Decoder::get_length(bool is_string) {
  const std::int64_t length = get_nullable_length(is_string);
  if (length < 0) refuse("a required field is null");
  return fault_ == nullptr ? static_cast<std::size_t>(length) : 0;
}

std::size_t Decoder::get_count() {
  const std::size_t count = get_length(false);
  if (count > input_.size() - position_) refuse("an array is longer than its message");
  if (count > elements_left_) refuse("the message has too many elements");
  if (fault_ != nullptr) return 0;
  elements_left_ -= count;
  return count;
}

bool Decoder::skip_null(bool is_string) {
  const std::size_t start = position_;
  if (get_nullable_length(is_string) < 0) return true;
  position_ = start;
  return false;
}

Bytes Decoder::take_slice(std::size_t count) {
  const std::size_t start = position_;
  return input_.slice(start, take(count).size());
}

}  // namespace reprise
