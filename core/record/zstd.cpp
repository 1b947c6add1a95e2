#include <array>

#include <zstd.h>

#include "core/record/codecs.hpp"

namespace reprise {
namespace {

// The library reserves the window that a frame announces (refusing more than 128 MiB, as every
// consumer would), and touches only as much of it as it has decompressed.
class ZstdDecompressor final : public Decompressor {
 public:
  ZstdDecompressor(ByteView compressed, std::size_t limit)
      : Decompressor(limit), input_{compressed.data(), compressed.size(), 0} {
    invariant(context_ != nullptr, "zstd has memory");
  }
  ZstdDecompressor(const ZstdDecompressor&) = delete;
  ZstdDecompressor& operator=(const ZstdDecompressor&) = delete;
  ~ZstdDecompressor() override { ZSTD_freeDCtx(context_); }

 private:
  Result<ByteView> next_piece() override {
    while (in_frame_ || input_.pos < input_.size) {
      ZSTD_outBuffer output{piece_.data(), piece_.size(), 0};
      const std::size_t wanted = ZSTD_decompressStream(context_, &output, &input_);
      if (ZSTD_isError(wanted) != 0) return damaged_compression("zstd", ZSTD_getErrorName(wanted));
      in_frame_ = wanted > 0;
      if (output.pos > 0) return ByteView{piece_.data(), output.pos};
      if (in_frame_ && input_.pos == input_.size) {
        return damaged_compression("zstd", "it ends early");
      }
    }
    return ByteView{};
  }

  ZSTD_inBuffer input_;
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
  bool in_frame_ = true;
  std::array<char, decompressed_piece_bytes> piece_;
};

class ZstdCompressor final : public Compressor {
 public:
  ZstdCompressor(int level, std::size_t limit) : Compressor(limit) {
    invariant(context_ != nullptr, "zstd has memory");
    ZSTD_CCtx_setParameter(context_, ZSTD_c_compressionLevel, level);
  }
  ZstdCompressor(const ZstdCompressor&) = delete;
  ZstdCompressor& operator=(const ZstdCompressor&) = delete;
  ~ZstdCompressor() override { ZSTD_freeCCtx(context_); }

 private:
  void pack(ByteView content, bool is_last, std::string& out) override {
    ZSTD_inBuffer input{content.data(), content.size(), 0};
    std::size_t held_back = 0;
    do {
      const std::size_t used = out.size();
      out.resize(used + held_back + ZSTD_compressBound(input.size - input.pos));
      ZSTD_outBuffer output{out.data(), out.size(), used};
      held_back =
          ZSTD_compressStream2(context_, &output, &input, is_last ? ZSTD_e_end : ZSTD_e_continue);
      invariant(ZSTD_isError(held_back) == 0, "zstd has memory");
      out.resize(output.pos);
    } while (input.pos < input.size || (is_last && held_back > 0));
  }

  ZSTD_CCtx* context_ = ZSTD_createCCtx();
};

}  // namespace

std::unique_ptr<Decompressor> open_zstd(ByteView compressed, std::size_t limit) {
  return std::make_unique<ZstdDecompressor>(compressed, limit);
}

std::unique_ptr<Compressor> start_zstd(int level, std::size_t limit) {
  return std::make_unique<ZstdCompressor>(level, limit);
}

}  // namespace reprise
