#include "core/record/compression.hpp"

#include <gtest/gtest.h>
#include <lz4frame.h>
#include <snappy.h>

#include "tests/core/record/samples.hpp"

namespace reprise {
namespace {

using namespace std::string_literals;

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

TEST(Compression, EveryCodecGivesBackWhatItWasGiven) {
  for (const Compression codec : all_codecs) {
    for (const std::size_t size : {0U, 1U, 65'535U, 65'536U, 65'537U, 300'000U}) {
      const Bytes content{numbered_lines(size)};
      EXPECT_TRUE(decompress(codec, compress(codec, content), size).value() == content)
          << "codec " << static_cast<int>(codec) << ", " << size << " bytes";
    }
  }
}

TEST(Compression, ContentComesInSmallPiecesAndStopsAtTheLimit) {
  const Bytes zeros{std::string(8'000'000, '\0')};
  for (const Compression codec : real_codecs) {
    const Bytes bomb = compress(codec, zeros);
    const auto source = open_decompressor(codec, bomb.view(), 1'000'000).value();
    std::size_t given = 0;
    Result<ByteView> piece = source->next();
    for (; piece && !piece->empty(); piece = source->next()) {
      EXPECT_LE(piece->size(), 64 * 1024);
      given += piece->size();
    }
    EXPECT_EQ(piece.code(), ErrorCode::message_too_large);
    EXPECT_LE(given, 1'000'000);
  }
}

TEST(Compression, PackingStopsAtItsLimitLongBeforeTheContentEnds) {
  const std::string megabyte(1'000'000, 'x');
  const auto packer = open_compressor(Compression::none, {}, 1000);
  int added = 0;
  while (added < 100 && packer->add(megabyte)) ++added;
  EXPECT_LT(added, 20);
}

TEST(Compression, AStreamThatIsCutShortOrRunsOnIsRefused) {
  constexpr std::size_t empty_xerial_stream = 16;
  for (const Compression codec : real_codecs) {
    const Bytes whole = compress(codec, Bytes{numbered_lines(200)});
    for (std::size_t size = 1; size < whole.size(); ++size) {
      if (codec == Compression::snappy && size == empty_xerial_stream) continue;
      EXPECT_EQ(decompress(codec, whole.slice(0, size), no_limit).code(), ErrorCode::invalid_record)
          << "codec " << static_cast<int>(codec) << ", cut to " << size;
    }
    const Bytes longer{std::string{whole.view()} + "more"};
    EXPECT_EQ(decompress(codec, longer, no_limit).code(), ErrorCode::invalid_record);
  }
}

TEST(Compression, SnappyIsReadRawAndWrittenInBigEndianXerialFraming) {
  const std::string text = numbered_lines(100'000);
  std::string raw;
  snappy::Compress(text.data(), text.size(), &raw);
  EXPECT_EQ(decompress(Compression::snappy, Bytes{raw}, no_limit)->view(), text);

  EXPECT_EQ(compress(Compression::snappy, Bytes{"hi"}).view(),
            "\x82SNAPPY\0"
            "\0\0\0\1"
            "\0\0\0\1"
            "\0\0\0\4"
            "\2\4hi"s);
}

TEST(Compression, ASnappyBlockIsNotBelievedAboutItsSize) {
  const Bytes claims_4_gib{"\xff\xff\xff\xff\x0f\4hi"};
  EXPECT_EQ(decompress(Compression::snappy, claims_4_gib, no_limit).error().message,
            "the batch cannot be read as snappy: a block claims a size that it cannot have");
}

TEST(Compression, Lz4IsWrittenWithIndependentBlocksAndItsDescriptorChecksum) {
  const Bytes frame = compress(Compression::lz4, Bytes{numbered_lines(200'000)});
  EXPECT_EQ(frame.view().substr(0, 7), "\x04\x22\x4d\x18\x60\x40\x82");
}

TEST(Compression, Lz4WithLinkedBlocksIsRefusedBecauseJavaCouldNotConsumeIt) {
  const std::string text = numbered_lines(200'000);
  LZ4F_preferences_t linked{};
  linked.frameInfo.blockMode = LZ4F_blockLinked;
  std::string frame(LZ4F_compressFrameBound(text.size(), &linked), '\0');
  frame.resize(LZ4F_compressFrame(frame.data(), frame.size(), text.data(), text.size(), &linked));
  EXPECT_EQ(decompress(Compression::lz4, Bytes{frame}, no_limit).code(), ErrorCode::invalid_record);
}

TEST(Compression, ZstdMayComeInSeveralFrames) {
  const Bytes frames = join(std::array{compress(Compression::zstd, Bytes{"one "}),
                                       compress(Compression::zstd, Bytes{"two"})});
  EXPECT_EQ(decompress(Compression::zstd, frames, no_limit)->view(), "one two");
}

}  // namespace
}  // namespace reprise
