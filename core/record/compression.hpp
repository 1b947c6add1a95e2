// The four codecs, in the framing that Kafka's clients use. We read only what all of those clients
// can read, because a stored batch goes to every consumer as it came.
#pragma once

#include <memory>
#include <string>

#include "core/record/batch.hpp"

namespace reprise {

// Gives out the content piece by piece, so that memory does not grow with it.
class Decompressor {
 public:
  virtual ~Decompressor() = default;

  // The next piece, valid until the next call; empty at the end. Damage is invalid_record, and
  // content beyond the limit message_too_large.
  Result<ByteView> next();

 protected:
  explicit Decompressor(std::size_t limit) : limit_(limit) {}

  // Refuses to go on if that many more bytes would break the limit.
  Result<void> allow(std::size_t bytes) const;

 private:
  virtual Result<ByteView> next_piece() = 0;

  std::size_t limit_;
  std::size_t given_ = 0;
};

// `compressed` must outlive the result. The codec is not Compression::none.
Result<std::unique_ptr<Decompressor>> open_decompressor(Compression codec, ByteView compressed,
                                                        std::size_t limit);

// As Kafka numbers them, and with its defaults.
struct CompressionLevels {
  int gzip = -1;
  int lz4 = 9;
  int zstd = 3;
};

// Takes the content piece by piece, so that memory grows only with what comes out.
class Compressor {
 public:
  virtual ~Compressor() = default;

  // Both fail with message_too_large once more than the limit has come out.
  Result<void> add(ByteView content);
  Result<Bytes> finish();

 protected:
  explicit Compressor(std::size_t limit) : limit_(limit) {}

 private:
  virtual void pack(ByteView content, bool is_last, std::string& out) = 0;
  Result<void> pack_pending(bool is_last);

  std::size_t limit_;
  std::string pending_;
  std::string packed_;
};

std::unique_ptr<Compressor> open_compressor(Compression codec, const CompressionLevels& levels,
                                            std::size_t limit);

Result<Bytes> decompress(Compression codec, const Bytes& compressed, std::size_t limit);
Bytes compress(Compression codec, const Bytes& content);

}  // namespace reprise
