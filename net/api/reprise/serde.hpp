// Between values and bytes. Specialise Serde for a type of your own.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace reprise::inline v1 {

template <class T>
struct Serde;

template <>
struct Serde<std::string> {
  static std::string encode(const std::string& text) { return text; }
  static std::optional<std::string> decode(std::string_view bytes) { return std::string{bytes}; }
};

// Big-endian, as Java's IntegerSerializer and its like write them.
template <std::integral Number>
  requires(!std::same_as<Number, bool>)
struct Serde<Number> {
  static std::string encode(Number number) {
    std::string bytes(sizeof(Number), '\0');
    std::uint64_t bits = static_cast<std::make_unsigned_t<Number>>(number);
    for (std::size_t place = bytes.size(); place-- > 0; bits >>= 8U) {
      bytes[place] = static_cast<char>(bits & 0xffU);
    }
    return bytes;
  }

  static std::optional<Number> decode(std::string_view bytes) {
    if (bytes.size() != sizeof(Number)) return std::nullopt;
    std::uint64_t bits = 0;
    for (const char byte : bytes) bits = bits << 8U | static_cast<unsigned char>(byte);
    return static_cast<Number>(bits);
  }
};

template <>
struct Serde<double> {
  static std::string encode(double number) {
    return Serde<std::uint64_t>::encode(std::bit_cast<std::uint64_t>(number));
  }

  static std::optional<double> decode(std::string_view bytes) {
    const std::optional<std::uint64_t> bits = Serde<std::uint64_t>::decode(bytes);
    return bits ? std::optional{std::bit_cast<double>(*bits)} : std::nullopt;
  }
};

template <class T>
std::string serialize(const T& value) {
  if constexpr (std::convertible_to<const T&, std::string_view>) {
    return std::string{std::string_view{value}};
  } else {
    return Serde<T>::encode(value);
  }
}

// Nothing for a null, and for bytes that are no T.
template <class T>
std::optional<T> deserialize(const std::optional<std::string>& bytes) {
  return bytes ? Serde<T>::decode(*bytes) : std::nullopt;
}

}  // namespace reprise::inline v1
