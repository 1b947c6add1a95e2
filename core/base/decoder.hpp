#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "core/base/big_endian.hpp"
#include "core/base/bytes.hpp"
#include "core/base/fields.hpp"
#include "core/base/ids.hpp"
#include "core/base/result.hpp"

namespace reprise {

// Reads fields (see fields.hpp) from untrusted input. The first fault sticks and ends all further
// reading, so callers ask for status() once, at the end. Bytes are slices of the input.
class Decoder {
 public:
  // An element of one byte can take a hundred in memory, so a message may hold only so many.
  static constexpr std::size_t default_element_limit = 1'000'000;

  Decoder(Bytes input, Encoding encoding, std::size_t element_limit = default_element_limit)
      : input_(std::move(input)), encoding_(encoding), elements_left_(element_limit) {}

  void switch_to(Encoding encoding) { encoding_ = encoding; }

  template <class T>
  void operator()(T& field, Presence presence = always()) {
    if (presence.versions.contains(encoding_.version)) get(field);
  }

  template <class T>
  void operator()(std::optional<T>& field, Presence presence = always()) {
    if (!presence.versions.contains(encoding_.version)) return;
    const bool nullable = encoding_.version >= presence.first_nullable;
    if (nullable && skip_null(std::is_same_v<T, std::string>)) {
      field.reset();
    } else {
      get(field.emplace());
    }
  }

  template <HasFields T>
  void operator()(std::optional<T>& field, Presence presence = always()) {
    if (!presence.versions.contains(encoding_.version)) return;
    std::int8_t sign = -1;
    get(sign);
    field.reset();
    if (sign >= 0) get(field.emplace(T{}));
  }

  template <class T>
  void operator()(std::optional<T>& /*read after its struct*/, Tagged) {}

  void skip_tagged_fields();

  Result<void> status() const;
  Bytes rest() const { return input_.from(position_); }

 private:
  void get(bool& flag);
  void get(double& number);
  void get(Uuid& uuid);
  void get(std::string& text);
  void get(Bytes& bytes);
  void get(Chunk& chunk);

  template <std::integral Number>
  void get(Number& number) {
    const ByteView bytes = take(sizeof number);
    if (!bytes.empty()) number = load_big_endian<Number>(bytes.data());
  }

  template <class Enum>
    requires std::is_enum_v<Enum>
  void get(Enum& choice) {
    std::underlying_type_t<Enum> number{};
    get(number);
    choice = static_cast<Enum>(number);
  }

  template <class Tag, class Number>
  void get(Id<Tag, Number>& id) {
    get(id.value);
  }

  template <class T>
  void get(std::vector<T>& items) {
    constexpr std::size_t most_on_trust = 16;
    const std::size_t count = get_count();
    items.clear();
    items.reserve(std::min(count, most_on_trust));
    while (items.size() < count && fault_ == nullptr) get(items.emplace_back());
  }

  void get(HasFields auto& message) {
    message.fields(*this);
    if (!encoding_.flexible) return;
    for (std::uint32_t left = get_varint(); left > 0 && fault_ == nullptr; --left) {
      get_tagged_field(message);
    }
  }

  void get_tagged_field(HasFields auto& message) {
    const std::uint32_t tag = get_varint();
    Decoder inner{take_slice(get_varint()), encoding_, elements_left_};
    for_each_tagged(message, encoding_.version, [&](std::uint32_t known, auto& field) {
      if (known == tag) inner.get(field.emplace());
    });
    elements_left_ = inner.elements_left_;
    if (inner.fault_ != nullptr) refuse(inner.fault_);
  }

  std::uint32_t get_varint();
  std::int64_t get_nullable_length(bool is_string);
  std::size_t get_length(bool is_string);
  std::size_t get_count();
  bool skip_null(bool is_string);
  Bytes take_slice(std::size_t count);

  ByteView take(std::size_t count) {
    if (count > input_.size() - position_) refuse("the message ends early");
    if (fault_ != nullptr) return {};
    position_ += count;
    return {input_.data() + position_ - count, count};
  }

  void refuse(const char* fault) {
    if (fault_ == nullptr) fault_ = fault;
  }

  Bytes input_;
  Encoding encoding_;
  std::size_t elements_left_;
  std::size_t position_ = 0;
  const char* fault_ = nullptr;
};

// Whatever follows the message is ignored, as Kafka ignores it.
template <class T>
Result<T> decode(Bytes input, Encoding encoding,
                 std::size_t element_limit = Decoder::default_element_limit) {
  T message{};
  Decoder decoder{std::move(input), encoding, element_limit};
  decoder(message);
  TRY(decoder.status());
  return message;
}

}  // namespace reprise
