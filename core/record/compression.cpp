#include "core/record/compression.hpp"

#include <limits>

#include "core/record/codecs.hpp"

namespace reprise {
namespace {

// Up to this much goes to a codec in one piece. zstd then notes the size in its frame, without
// which some clients unpack no more than a megabyte.
constexpr std::size_t most_pending_bytes = 16 * 1024 * 1024;

class PlainCopier final : public Compressor {
 public:
  explicit PlainCopier(std::size_t limit) : Compressor(limit) {}

 private:
  void pack(ByteView content, bool /*is_last*/, std::string& out) override { out += content; }
};

}  // namespace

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

Result<void> Compressor::add(ByteView content) {
  while (pending_.size() + content.size() > most_pending_bytes) {
    const std::size_t room = most_pending_bytes - pending_.size();
    pending_ += content.substr(0, room);
    content.remove_prefix(room);
    TRY(pack_pending(false));
  }
  pending_ += content;
  return {};
}

Result<Bytes> Compressor::finish() {
  TRY(pack_pending(true));
  packed_.shrink_to_fit();
  return Bytes{std::move(packed_)};
}

Result<void> Compressor::pack_pending(bool is_last) {
  pack(pending_, is_last, packed_);
  pending_.clear();
  if (packed_.size() <= limit_) return {};
  return fail(ErrorCode::message_too_large, "packed anew, the records take more than {} bytes",
              limit_);
}

std::unique_ptr<Compressor> open_compressor(Compression codec, const CompressionLevels& levels,
                                            std::size_t limit) {
  switch (codec) {
    case Compression::none:
      return std::make_unique<PlainCopier>(limit);
    case Compression::gzip:
      return start_gzip(levels.gzip, limit);
    case Compression::snappy:
      return start_snappy(limit);
    case Compression::lz4:
      return start_lz4(levels.lz4, limit);
    case Compression::zstd:
      return start_zstd(levels.zstd, limit);
  }
  invariant_failed("only a codec that exists is chosen");
}

Bytes compress(Compression codec, const Bytes& content) {
  if (codec == Compression::none) return content;
  const auto compressor = open_compressor(codec, {}, std::numeric_limits<std::size_t>::max());
  compressor->add(content.view()).value();
  return compressor->finish().value();
}

}  // namespace reprise
