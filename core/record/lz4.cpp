#include <array>

#include <lz4frame.h>

#include "core/record/codecs.hpp"

namespace reprise {
namespace {

// Java reads one ordinary frame whose blocks are independent and need no dictionary.
bool is_lz4_that_java_reads(ByteView frame) {
  constexpr ByteView magic{"\x04\x22\x4d\x18"};
  constexpr unsigned independent_blocks = 0x20;
  constexpr unsigned dictionary = 0x01;
  if (frame.size() <= magic.size() || !frame.starts_with(magic)) return false;
  const auto flags = static_cast<std::uint8_t>(frame[magic.size()]);
  return (flags & (independent_blocks | dictionary)) == independent_blocks;
}

class Lz4Decompressor final : public Decompressor {
 public:
  Lz4Decompressor(ByteView compressed, std::size_t limit)
      : Decompressor(limit), acceptable_(is_lz4_that_java_reads(compressed)), rest_(compressed) {
    invariant(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION) == 0, "lz4 has memory");
  }
  Lz4Decompressor(const Lz4Decompressor&) = delete;
  Lz4Decompressor& operator=(const Lz4Decompressor&) = delete;
  ~Lz4Decompressor() override { LZ4F_freeDecompressionContext(context_); }

 private:
  Result<ByteView> next_piece() override {
    if (!acceptable_) return damaged_compression("lz4", "it is not a frame of independent blocks");
    while (!ended_) {
      std::size_t written = piece_.size();
      std::size_t read = rest_.size();
      const std::size_t wanted =
          LZ4F_decompress(context_, piece_.data(), &written, rest_.data(), &read, nullptr);
      if (LZ4F_isError(wanted) != 0) return damaged_compression("lz4", LZ4F_getErrorName(wanted));
      rest_.remove_prefix(read);
      ended_ = wanted == 0;
      if (written > 0) return ByteView{piece_.data(), written};
      if (!ended_ && read == 0) return damaged_compression("lz4", "it ends early");
    }
    if (!rest_.empty()) return damaged_compression("lz4", "bytes follow its end");
    return ByteView{};
  }

  bool acceptable_;
  ByteView rest_;
  LZ4F_dctx* context_ = nullptr;
  bool ended_ = false;
  std::array<char, decompressed_piece_bytes> piece_;
};

class Lz4Compressor final : public Compressor {
 public:
  Lz4Compressor(int level, std::size_t limit) : Compressor(limit) {
    // In Kafka the default level stands for the fast algorithm, and all others for the thorough.
    preferences_.compressionLevel = level == CompressionLevels{}.lz4 ? 0 : level;
    preferences_.frameInfo.blockSizeID = LZ4F_max64KB;
    preferences_.frameInfo.blockMode = LZ4F_blockIndependent;
    preferences_.autoFlush = 1;
    invariant(LZ4F_createCompressionContext(&context_, LZ4F_VERSION) == 0, "lz4 has memory");
  }
  Lz4Compressor(const Lz4Compressor&) = delete;
  Lz4Compressor& operator=(const Lz4Compressor&) = delete;
  ~Lz4Compressor() override { LZ4F_freeCompressionContext(context_); }

 private:
  void pack(ByteView content, bool is_last, std::string& out) override {
    std::size_t used = out.size();
    out.resize(used + LZ4F_HEADER_SIZE_MAX + LZ4F_compressBound(content.size(), &preferences_));
    const auto count = [&](std::size_t written) {
      invariant(LZ4F_isError(written) == 0, "lz4 keeps within its bound");
      used += written;
    };
    if (used == 0) count(LZ4F_compressBegin(context_, out.data(), out.size(), &preferences_));
    count(LZ4F_compressUpdate(context_, &out[used], out.size() - used, content.data(),
                              content.size(), nullptr));
    if (is_last) count(LZ4F_compressEnd(context_, &out[used], out.size() - used, nullptr));
    out.resize(used);
  }

  LZ4F_preferences_t preferences_{};
  LZ4F_cctx* context_ = nullptr;
};

}  // namespace

std::unique_ptr<Decompressor> open_lz4(ByteView compressed, std::size_t limit) {
  return std::make_unique<Lz4Decompressor>(compressed, limit);
}

std::unique_ptr<Compressor> start_lz4(int level, std::size_t limit) {
  return std::make_unique<Lz4Compressor>(level, limit);
}

}  // namespace reprise
