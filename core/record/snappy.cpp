// Snappy comes as one raw block (librdkafka, franz-go), or in xerial's framing (Java, sarama,
// kafka-python): a header, then blocks that each follow their size.
#include <utility>

#include <snappy.h>

#include "core/base/big_endian.hpp"
#include "core/record/codecs.hpp"

namespace reprise {
namespace {

constexpr ByteView xerial_magic{"\x82SNAPPY\0", 8};
constexpr std::int32_t xerial_version = 1;
constexpr std::size_t xerial_header_bytes = xerial_magic.size() + 2 * sizeof xerial_version;
constexpr std::size_t xerial_block_bytes = 32 * 1024;

// Snappy's best is to copy 64 bytes with an instruction of 3.
constexpr std::size_t snappy_best_ratio = 22;

// A block cannot be read in pieces, so memory is bounded by that ratio instead.
class SnappyDecompressor final : public Decompressor {
 public:
  SnappyDecompressor(ByteView compressed, std::size_t limit)
      : Decompressor(limit),
        framed_(is_framed(compressed)),
        rest_(compressed.substr(framed_ ? xerial_header_bytes : 0)) {}

 private:
  static bool is_framed(ByteView compressed) {
    return compressed.size() >= xerial_header_bytes && compressed.starts_with(xerial_magic) &&
           load_big_endian<std::int32_t>(&compressed[xerial_magic.size()]) >= xerial_version;
  }

  Result<ByteView> next_piece() override {
    while (!rest_.empty()) {
      const ByteView block = TRY(take_block());
      const ByteView piece = TRY(expand(block));
      if (!piece.empty()) return piece;
    }
    return ByteView{};
  }

  Result<ByteView> take_block() {
    if (!framed_) return std::exchange(rest_, {});
    if (rest_.size() < sizeof(std::uint32_t)) return damaged_compression("snappy", "it ends early");
    const auto size = load_big_endian<std::uint32_t>(&rest_.front());
    rest_.remove_prefix(sizeof size);
    if (rest_.size() < size) return damaged_compression("snappy", "it ends early");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  Result<ByteView> expand(ByteView block) {
    std::size_t size = 0;
    if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) ||
        size > block.size() * snappy_best_ratio) {
      return damaged_compression("snappy", "a block claims a size that it cannot have");
    }
    TRY(allow(size));
    if (piece_.size() < size) piece_.resize(size);
    if (!snappy::RawUncompress(block.data(), block.size(), piece_.data())) {
      return damaged_compression("snappy", "a block is damaged");
    }
    return ByteView{piece_.data(), size};
  }

  bool framed_;
  ByteView rest_;
  std::string piece_;
};

class SnappyCompressor final : public Compressor {
 public:
  explicit SnappyCompressor(std::size_t limit) : Compressor(limit) {}

 private:
  void pack(ByteView content, bool /*is_last*/, std::string& out) override {
    if (out.empty()) {
      out += xerial_magic;
      append_big_endian(out, xerial_version);
      append_big_endian(out, xerial_version);  // The oldest that can read this.
    }
    std::string block;
    for (std::size_t start = 0; start < content.size(); start += xerial_block_bytes) {
      const ByteView part = content.substr(start, xerial_block_bytes);
      snappy::Compress(part.data(), part.size(), &block);
      append_big_endian(out, static_cast<std::uint32_t>(block.size()));
      out += block;
    }
  }
};

}  // namespace

std::unique_ptr<Decompressor> open_snappy(ByteView compressed, std::size_t limit) {
  return std::make_unique<SnappyDecompressor>(compressed, limit);
}

std::unique_ptr<Compressor> start_snappy(std::size_t limit) {
  return std::make_unique<SnappyCompressor>(limit);
}

}  // namespace reprise
