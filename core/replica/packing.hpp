// How a topic wants its batches compressed.
#pragma once

#include <optional>

#include "core/metadata/topic_settings.hpp"
#include "core/record/compression.hpp"

namespace reprise {

// Nothing if they stay as their producers sent them.
inline std::optional<Compression> codec_of(const TopicSettings& settings) {
  const std::string& type = settings.compression_type;
  if (type == "uncompressed") return Compression::none;
  if (type == "gzip") return Compression::gzip;
  if (type == "snappy") return Compression::snappy;
  if (type == "lz4") return Compression::lz4;
  if (type == "zstd") return Compression::zstd;
  return std::nullopt;
}

inline CompressionLevels levels_of(const TopicSettings& settings) {
  return {.gzip = settings.gzip_level, .lz4 = settings.lz4_level, .zstd = settings.zstd_level};
}

}  // namespace reprise
