#include "core/record/compression.hpp"

#include "core/record/codecs.hpp"

namespace reprise {

Error damaged_compression(std::string_view codec, std::string_view fault) {
  return fail(ErrorCode::invalid_record, "the batch cannot be read as {}: {}", codec, fault);
}

Result<ByteView> Decompressor::next() {
  const ByteView piece = TRY(next_piece());
  TRY(allow(piece.size()));
  given_ += piece.size();
  return piece;
}

Result<void> Decompressor::allow(std::size_t bytes) const {
  if (bytes <= limit_ - given_) return {};
  return fail(ErrorCode::message_too_large, "the batch decompresses to more than {} bytes", limit_);
}

Result<std::unique_ptr<Decompressor>> open_decompressor(Compression codec, ByteView compressed,
                                                        std::size_t limit) {
  switch (codec) {
    case Compression::gzip:
      return open_gzip(compressed, limit);
    case Compression::snappy:
      return open_snappy(compressed, limit);
    case Compression::lz4:
      return open_lz4(compressed, limit);
    case Compression::zstd:
      return open_zstd(compressed, limit);
    case Compression::none:
      invariant_failed("only compressed bytes are decompressed");
  }
  return fail(ErrorCode::unsupported_compression_type, "there is no compression type {}",
              static_cast<int>(codec));
}

Result<Bytes> decompress(Compression codec, const Bytes& compressed, std::size_t limit) {
  if (codec == Compression::none) return compressed;
  const std::unique_ptr<Decompressor> source =
      TRY(open_decompressor(codec, compressed.view(), limit));
  std::string content;
  while (true) {
    const ByteView piece = TRY(source->next());
    if (piece.empty()) return Bytes{std::move(content)};
    content += piece;
  }
}

Bytes compress(Compression codec, const Bytes& content) {
  switch (codec) {
    case Compression::none:
      return content;
    case Compression::gzip:
      return Bytes{compress_gzip(content.view())};
    case Compression::snappy:
      return Bytes{compress_snappy(content.view())};
    case Compression::lz4:
      return Bytes{compress_lz4(content.view())};
    case Compression::zstd:
      return Bytes{compress_zstd(content.view())};
  }
  invariant_failed("a producer chooses a codec that exists");
}

}  // namespace reprise
