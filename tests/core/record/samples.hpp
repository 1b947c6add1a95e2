#pragma once

#include <array>
#include <ostream>
#include <string>

#include "core/record/records.hpp"

namespace reprise {

inline std::ostream& operator<<(std::ostream& out, ErrorCode code) {
  return out << name_of(code);
}

inline constexpr std::array real_codecs{Compression::gzip, Compression::snappy, Compression::lz4,
                                        Compression::zstd};
inline constexpr std::array all_codecs{Compression::none, Compression::gzip, Compression::snappy,
                                       Compression::lz4, Compression::zstd};

inline Record record_at(std::int64_t time, std::string value = "v") {
  return {.timestamp = {time}, .key = Bytes{"k"}, .value = Bytes{std::move(value)}};
}

// Text that compresses a little, as logs do.
inline std::string numbered_lines(std::size_t size) {
  std::string text;
  for (std::size_t line = 0; text.size() < size; ++line) {
    text += fmt::format("line {}\n", line * line);
  }
  return text.substr(0, size);
}

// Makes the length and the checksum agree with whatever a test did to the batch.
inline Bytes sealed(Batch batch) {
  batch.header.length = static_cast<std::int32_t>(BatchHeader::encoded_size -
                                                  BatchHeader::prefix_size + batch.records.size());
  batch.header.crc = batch.checksum();
  return batch.encode();
}

}  // namespace reprise
