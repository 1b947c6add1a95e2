#include <array>
#include <span>

#include <zlib.h>

#include "core/record/codecs.hpp"

namespace reprise {
namespace {

// zlib's way of asking for a gzip header and trailer.
constexpr int gzip_window_bits = MAX_WBITS + 16;

void feed(z_stream& stream, ByteView input) {
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
  stream.avail_in = static_cast<uInt>(input.size());
}

void drain_into(z_stream& stream, std::span<char> output) {
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
}

class GzipDecompressor final : public Decompressor {
 public:
  GzipDecompressor(ByteView compressed, std::size_t limit) : Decompressor(limit) {
    feed(stream_, compressed);
    invariant(inflateInit2(&stream_, gzip_window_bits) == Z_OK, "zlib has memory");
  }
  GzipDecompressor(const GzipDecompressor&) = delete;
  GzipDecompressor& operator=(const GzipDecompressor&) = delete;
  ~GzipDecompressor() override { inflateEnd(&stream_); }

 private:
  Result<ByteView> next_piece() override {
    if (ended_) return ByteView{};
    drain_into(stream_, piece_);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    ended_ = status == Z_STREAM_END;
    if (stream_.msg != nullptr) return damaged_compression("gzip", stream_.msg);
    if (!ended_ && stream_.avail_out > 0) return damaged_compression("gzip", "it ends early");
    if (ended_ && stream_.avail_in > 0) return damaged_compression("gzip", "bytes follow its end");
    return ByteView{piece_.data(), piece_.size() - stream_.avail_out};
  }

  z_stream stream_{};
  bool ended_ = false;
  std::array<char, decompressed_piece_bytes> piece_;
};

class GzipCompressor final : public Compressor {
 public:
  GzipCompressor(int level, std::size_t limit) : Compressor(limit) {
    constexpr int memory_level = 8;
    const int started = deflateInit2(&stream_, level, Z_DEFLATED, gzip_window_bits, memory_level,
                                     Z_DEFAULT_STRATEGY);
    invariant(started == Z_OK, "zlib has memory");
  }
  GzipCompressor(const GzipCompressor&) = delete;
  GzipCompressor& operator=(const GzipCompressor&) = delete;
  ~GzipCompressor() override { deflateEnd(&stream_); }

 private:
  void pack(ByteView content, bool is_last, std::string& out) override {
    feed(stream_, content);
    do {
      const std::size_t used = out.size();
      out.resize(used + deflateBound(&stream_, stream_.avail_in));
      drain_into(stream_, std::span{out}.subspan(used));
      const int status = deflate(&stream_, is_last ? Z_FINISH : Z_NO_FLUSH);
      invariant(status != Z_STREAM_ERROR, "zlib's stream is sound");
      out.resize(out.size() - stream_.avail_out);
      if (status == Z_STREAM_END) return;
    } while (stream_.avail_out == 0);
  }

  z_stream stream_{};
};

}  // namespace

std::unique_ptr<Decompressor> open_gzip(ByteView compressed, std::size_t limit) {
  return std::make_unique<GzipDecompressor>(compressed, limit);
}

std::unique_ptr<Compressor> start_gzip(int level, std::size_t limit) {
  return std::make_unique<GzipCompressor>(level, limit);
}

}  // namespace reprise
