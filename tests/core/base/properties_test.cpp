#include "core/base/properties.hpp"

#include <gmock/gmock.h>

namespace reprise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using namespace std::string_view_literals;

// "LINE key=value"
std::vector<std::string> read_properties(std::string_view content) {
  std::vector<std::string> lines;
  for (const auto& [key, value, origin] : parse_properties(content, "f").value()) {
    lines.push_back(fmt::format("{} {}={}", origin.substr(2), key, value));
  }
  return lines;
}

std::string properties_error(std::string_view content) {
  return parse_properties(content, "server.properties").error().message;
}

TEST(Properties, SeparatorIsEqualsColonOrBlank) {
  EXPECT_THAT(read_properties("a=1\nb:2\nc 3\n  d \t= 4  \ne\nf==x:y"),
              ElementsAre("1 a=1", "2 b=2", "3 c=3", "4 d=4", "5 e=", "6 f==x:y"));
}

TEST(Properties, CommentsAndBlankLinesCountButSayNothing) {
  EXPECT_THAT(read_properties("# a=1\n\n  ! b=2\n \t\nc=3 # stays"), ElementsAre("5 c=3 # stays"));
  EXPECT_THAT(read_properties(""), IsEmpty());
}

TEST(Properties, LinesEndInAnyOfThreeWays) {
  EXPECT_THAT(read_properties("a=1\r\n\r\nb=2\rc=3\n\rd=4"),
              ElementsAre("1 a=1", "3 b=2", "4 c=3", "6 d=4"));
}

TEST(Properties, BackslashContinuesAValueButNotAComment) {
  EXPECT_THAT(read_properties("a=1,\\\r\n   2,\\\n #3\n# no \\\nb=c:\\\\\nd=\\"),
              ElementsAre("1 a=1,2,#3", "5 b=c:\\", "6 d="));
}

TEST(Properties, BlankAfterAContinuationIsRefused) {
  EXPECT_THAT(properties_error("a=1\nb=2,\\ \n  3"),
              HasSubstr("server.properties:2: a backslash continues"));
}

TEST(Properties, EscapesAreJavas) {
  EXPECT_THAT(read_properties(R"(a\=b\ c=x\ty\:\u00e9\uD83D\uDE00)"),
              ElementsAre("1 a=b c=x\ty:é😀"));
  EXPECT_THAT(properties_error("\nlog.dirs=C:\\users"),
              HasSubstr("server.properties:2: \\u takes"));
  EXPECT_THAT(properties_error("a=\\u00"), HasSubstr("four hexadecimal digits"));
}

TEST(Properties, ByteOrderMarkNamesTheEncoding) {
  EXPECT_THAT(read_properties("\xef\xbb\xbfk=é"), ElementsAre("1 k=é"));
  EXPECT_THAT(read_properties("\xff\xfek\0=\0\xe9\0"sv), ElementsAre("1 k=é"));
  EXPECT_THAT(read_properties("\xfe\xff\0k\0=\0\xe9"sv), ElementsAre("1 k=é"));
}

TEST(Properties, Latin1AndUtf8MayShareAFile) {
  EXPECT_THAT(read_properties("# caf\xe9\na=caf\xe9\nb=café"), ElementsAre("2 a=café", "3 b=café"));
}

TEST(Properties, BinaryFileIsRefused) {
  EXPECT_THAT(properties_error("PK\3\4\0\0"sv), HasSubstr("no properties file"));
}

TEST(Properties, EveryShortTextIsReadOrRefusedByLine) {
  constexpr std::string_view alphabet = "u\\= \n#\xe9";
  for (std::size_t number = 1; number < 20'000; ++number) {
    std::string text;
    for (std::size_t rest = number; rest > 0; rest = (rest - 1) / alphabet.size()) {
      text += alphabet[(rest - 1) % alphabet.size()];
    }
    const auto read = parse_properties(text, "f");
    ASSERT_TRUE(read.ok() || read.error().message.starts_with("f:")) << text;
  }
}

}  // namespace
}  // namespace reprise
