// One file implements each codec. Others use them through compression.hpp.
#pragma once

#include <memory>
#include <string>

#include "core/record/compression.hpp"

namespace reprise {

// How much a decompressor gives out at a time, where the format leaves it the choice.
constexpr std::size_t decompressed_piece_bytes = 64 * 1024;

Error damaged_compression(std::string_view codec, std::string_view fault);

std::unique_ptr<Decompressor> open_gzip(ByteView compressed, std::size_t limit);
std::unique_ptr<Decompressor> open_snappy(ByteView compressed, std::size_t limit);
std::unique_ptr<Decompressor> open_lz4(ByteView compressed, std::size_t limit);
std::unique_ptr<Decompressor> open_zstd(ByteView compressed, std::size_t limit);

std::unique_ptr<Compressor> start_gzip(int level, std::size_t limit);
std::unique_ptr<Compressor> start_snappy(std::size_t limit);
std::unique_ptr<Compressor> start_lz4(int level, std::size_t limit);
std::unique_ptr<Compressor> start_zstd(int level, std::size_t limit);

}  // namespace reprise
