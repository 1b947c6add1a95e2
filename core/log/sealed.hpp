// Everything that Reprise stores in a format of its own is sealed:
//
//   checksum (4) | magic (4) | version (2) | size of the fields (4) | the fields
//
// The checksum is CRC32C over all that follows it. A sealed type declares `static constexpr Format
// format`. Damage is corrupt_message; a version from a later release is unsupported_version.
#pragma once

#include <optional>
#include <string>

#include "core/base/decoder.hpp"
#include "core/base/encoder.hpp"
#include "core/env/env.hpp"

namespace reprise {

struct Format {
  std::string_view magic;
  Version version = 0;
};

constexpr std::size_t seal_size = 14;

// The size of the whole sealed value that starts with these seal_size bytes.
std::size_t sealed_size(ByteView seal);

std::vector<Bytes> seal_fields(Format format, std::vector<Chunk> fields);
Result<Decoder> open_seal(Format format, const Bytes& sealed);

template <class T>
std::vector<Bytes> seal(const T& value) {
  Encoder encoder{{.version = T::format.version, .flexible = true}};
  encoder(value);
  return seal_fields(T::format, encoder.take_chunks());
}

template <class T>
Result<T> unseal(const Bytes& sealed) {
  Decoder decoder = TRY(open_seal(T::format, sealed));
  T value;
  decoder(value);
  TRY(decoder.status());
  return value;
}

// Nothing if there is no such file.
Result<std::optional<Bytes>> read_whole_file(const Env& env, const std::string& path);

template <class T>
Result<std::optional<T>> read_sealed_file(const Env& env, const std::string& path) {
  const std::optional<Bytes> content = TRY(read_whole_file(env, path));
  if (!content) return std::nullopt;
  Result<T> value = unseal<T>(*content);
  if (!value) return fail(value.code(), "{} {}", path, value.error().message);
  return std::move(value).value();
}

// Makes this the file's whole content, and syncs it; but not its name.
Result<void> write_whole_file(const Env& env, const std::string& path, std::vector<Bytes> content);

// Durable when it returns. Until then, a power loss leaves either the old content or the new.
Result<void> replace_file(const Env& env, const std::string& folder, std::string_view name,
                          std::vector<Bytes> content);

// What replace_file() may leave behind.
constexpr std::string_view unfinished_suffix = ".tmp";

std::string path_in(std::string_view folder, std::string_view name);

}  // namespace reprise
