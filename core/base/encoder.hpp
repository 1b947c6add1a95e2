#pragma once

#include <bit>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "core/base/big_endian.hpp"
#include "core/base/bytes.hpp"
#include "core/base/fields.hpp"
#include "core/base/ids.hpp"

namespace reprise {

// Writes fields (see fields.hpp). File ranges and large Bytes are passed on, not copied.
class Encoder {
 public:
  explicit Encoder(Encoding encoding);

  void switch_to(Encoding encoding) { encoding_ = encoding; }

  template <class T>
  void operator()(const T& field, Presence presence = always()) {
    if (presence.versions.contains(encoding_.version)) put(field);
  }

  template <class T>
  void operator()(const std::optional<T>& field, Presence presence = always()) {
    if (!presence.versions.contains(encoding_.version)) return;
    if (field) return put(*field);
    const bool nullable = encoding_.version >= presence.first_nullable;
    put_length(nullable ? -1 : 0, std::is_same_v<T, std::string>);
  }

  template <HasFields T>
  void operator()(const std::optional<T>& field, Presence presence = always()) {
    if (!presence.versions.contains(encoding_.version)) return;
    put(static_cast<std::int8_t>(field ? 1 : -1));
    if (field) put(*field);
  }

  template <class T>
  void operator()(const std::optional<T>& /*written after its struct*/, Tagged) {}

  void put_varint(std::uint32_t number);

  std::size_t size() const { return flushed_size_ + text_.size(); }
  std::vector<Chunk> take_chunks();
  // In one piece. The message must hold no file range.
  Bytes take_bytes();

 private:
  void put(bool flag) { text_ += static_cast<char>(flag); }
  void put(std::integral auto number) { append_big_endian(text_, number); }
  void put(double number) { put(std::bit_cast<std::uint64_t>(number)); }
  void put(const Uuid& uuid);
  void put(const std::string& text);
  void put(const Bytes& bytes);
  void put(const Chunk& chunk);

  template <class Enum>
    requires std::is_enum_v<Enum>
  void put(Enum choice) {
    put(static_cast<std::underlying_type_t<Enum>>(choice));
  }

  template <class Tag, class Number>
  void put(Id<Tag, Number> id) {
    put(id.value);
  }

  template <class T>
  void put(const std::vector<T>& items) {
    put_length(static_cast<std::int64_t>(items.size()), false);
    for (const T& item : items) put(item);
  }

  template <HasFields T>
  void put(const T& constant) {
    T& message = const_cast<T&>(constant);  // One list of fields serves both directions.
    message.fields(*this);
    if (encoding_.flexible) put_tagged_fields(message);
  }

  void put_tagged_fields(HasFields auto& message) {
    std::uint32_t count = 0;
    for_each_tagged(message, encoding_.version,
                    [&](std::uint32_t, auto& field) { count += field.has_value(); });
    put_varint(count);
    for_each_tagged(message, encoding_.version, [&](std::uint32_t tag, auto& field) {
      if (!field) return;
      Encoder inner{encoding_};
      inner.put(*field);
      put_tagged(tag, inner.take_bytes());
    });
  }

  void put_tagged(std::uint32_t tag, const Bytes& content);
  void put_length(std::int64_t length, bool is_string);
  void pass_on(Chunk chunk);
  void flush();

  Encoding encoding_;
  std::string text_;
  std::vector<Chunk> chunks_;
  std::size_t flushed_size_ = 0;
};

template <class T>
Bytes encode(const T& message, Encoding encoding) {
  Encoder encoder{encoding};
  encoder(message);
  return encoder.take_bytes();
}

}  // namespace reprise
