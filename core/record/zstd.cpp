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

}  // namespace

std::unique_ptr<Decompressor> open_zstd(ByteView compressed, std::size_t limit) {
  return std::make_unique<ZstdDecompressor>(compressed, limit);
}

std::string compress_zstd(ByteView content) {
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  const std::size_t size = ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(),
                                         ZSTD_CLEVEL_DEFAULT);
  invariant(ZSTD_isError(size) == 0, "zstd keeps within its bound");
  frame.resize(size);
  return frame;
}

}  // namespace reprise
