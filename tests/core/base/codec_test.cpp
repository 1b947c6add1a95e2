#include <gtest/gtest.h>

#include "core/base/crc32c.hpp"
#include "core/base/decoder.hpp"
#include "core/base/encoder.hpp"

namespace reprise {
namespace {

using namespace std::string_literals;

struct Parcel {
  std::int16_t weight = 7;
  std::optional<std::string> label;
  std::vector<NodeId> stops;
  std::optional<std::int32_t> insurance;

  void fields(auto& f) {
    f(weight, since(1));
    f(label, always().nullable_from(1));
    f(stops);
    f(insurance, tagged(4, 3));
  }
  bool operator==(const Parcel&) const = default;
};

struct Freight {
  Chunk cargo;
  bool is_last = true;

  void fields(auto& f) {
    f(cargo);
    f(is_last);
  }
};

constexpr Encoding classic{.version = 1};
constexpr Encoding flexible{.version = 3, .flexible = true};

std::string fault_in_parcel(std::string bytes, Encoding encoding, std::size_t element_limit = 100) {
  const Result<Parcel> parcel = decode<Parcel>(Bytes{std::move(bytes)}, encoding, element_limit);
  return parcel ? "none" : parcel.error().message;
}

TEST(Codec, ClassicLengthsHaveFixedWidths) {
  const Parcel parcel{.weight = 258, .label = "hi", .stops = {{1}}};
  const Bytes bytes = encode(parcel, classic);
  EXPECT_EQ(bytes.view(),
            "\1\2"
            "\0\2hi"
            "\0\0\0\1"
            "\0\0\0\1"s);
  EXPECT_EQ(decode<Parcel>(bytes, classic).value(), parcel);
}

TEST(Codec, FlexibleLengthsAreVarintsAndTagsFollowTheStruct) {
  const Parcel parcel{.weight = 258, .label = std::string(127, 'x'), .insurance = 9};
  const Bytes bytes = encode(parcel, flexible);
  EXPECT_EQ(bytes.view(), "\1\2\x80\1" + *parcel.label +
                              "\1"
                              "\1\4\4\0\0\0\x09"s);
  EXPECT_EQ(decode<Parcel>(bytes, flexible).value(), parcel);
}

TEST(Codec, AFieldThatAVersionLacksKeepsItsDefault) {
  const Parcel parcel{.weight = 1, .label = "", .insurance = 9};
  EXPECT_EQ(decode<Parcel>(encode(parcel, {0}), {0})->weight, 7);
  EXPECT_EQ(decode<Parcel>(encode(parcel, {2, true}), {2, true})->insurance, std::nullopt);
}

TEST(Codec, NullIsWrittenAsEmptyAndRefusedWhereItIsNotAllowed) {
  EXPECT_EQ(encode(Parcel{}, classic).view(), "\0\7\xff\xff\0\0\0\0"s);
  EXPECT_EQ(encode(Parcel{}, {0}).view(), "\0\0\0\0\0\0"s);
  EXPECT_EQ(fault_in_parcel("\xff\xff\0\0\0\0"s, {0}), "a required field is null at byte 2");
}

TEST(Codec, UnknownTagsAndTrailingBytesAreSkipped) {
  const Bytes bytes{
      "\0\1\0\1"
      "\2"
      "\1\3abc"
      "\4\4\0\0\0\2"
      "more"s};
  EXPECT_EQ(decode<Parcel>(bytes, flexible).value(), (Parcel{.weight = 1, .insurance = 2}));
}

TEST(Codec, AnnouncedSizesAreNotTrusted) {
  EXPECT_EQ(fault_in_parcel("\0\1\x7f\xff"s, classic), "the message ends early at byte 4");
  EXPECT_EQ(fault_in_parcel("\0\1\0\0\x7f\xff\xff\xff"s, classic),
            "an array is longer than its message at byte 8");
  EXPECT_EQ(fault_in_parcel("\0\1\xff\xff\xff\xff\xff\1"s, flexible),
            "a variable-length number is too long at byte 7");
  EXPECT_EQ(fault_in_parcel("\0\1\0\1\xff\xff\xff\xff\x0f"s, flexible),
            "the message ends early at byte 9");
  EXPECT_EQ(fault_in_parcel("\0\1\0\1\1\4\1\0"s, flexible), "the message ends early at byte 8");
}

TEST(Codec, AMessageHoldsOnlySoManyElements) {
  const std::string three{encode(Parcel{.stops = {{1}, {2}, {3}}}, classic).view()};
  EXPECT_EQ(fault_in_parcel(three, classic, 3), "none");
  EXPECT_EQ(fault_in_parcel(three, classic, 2), "the message has too many elements at byte 8");
}

TEST(Codec, FileRangesAndLargeBytesArePassedOnUncopied) {
  const Bytes large{std::string(10'000, 'x')};
  for (const Chunk& cargo : {Chunk{large}, Chunk{FileRange{.position = 5, .size = 10'000}}}) {
    Encoder encoder{classic};
    encoder(Freight{cargo});
    EXPECT_EQ(encoder.size(), 4 + 10'000 + 1);
    const std::vector<Chunk> chunks = encoder.take_chunks();
    ASSERT_EQ(chunks.size(), 3);
    EXPECT_EQ(chunks[1], cargo);
    const auto* bytes = std::get_if<Bytes>(&chunks[1]);
    EXPECT_TRUE(bytes == nullptr || bytes->data() == large.data());
  }
}

TEST(Codec, DecodedBytesAreSlicesOfTheInput) {
  const Bytes input{"\0\0\0\3abc\1"s};
  const Bytes cargo = std::get<Bytes>(decode<Freight>(input, classic)->cargo);
  EXPECT_EQ(cargo.view(), "abc");
  EXPECT_TRUE(cargo.data() == input.data() + 4);
  EXPECT_EQ(size_of(decode<Freight>(Bytes{"\xff\xff\xff\xff\1"}, classic)->cargo), 0);
}

TEST(Crc32c, MatchesTheStandardCheckValueInOnePieceOrTwo) {
  EXPECT_EQ(crc32c("123456789"), 0xe3069283);
  EXPECT_EQ(crc32c("6789", crc32c("12345")), 0xe3069283);
}

}  // namespace
}  // namespace reprise
