#include "core/base/text.hpp"

#include <algorithm>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/base/ids.hpp"

namespace reprise {
namespace {

TEST(Text, OrdinaryTextInAnyLanguageStaysAsItIs) {
  EXPECT_EQ(printable("orders, Bestellungen für 注文 🙂"), "orders, Bestellungen für 注文 🙂");
}

TEST(Text, CannotStartALineOrDriveATerminal) {
  EXPECT_EQ(printable("a\r\nb"), R"(a\x0d\x0ab)");
  EXPECT_EQ(printable("\x1b[2J\x7f"), R"(\x1b[2J\x7f)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable(std::string{'\0'}), R"(\x00)");
}

TEST(Text, BrokenUtf8IsShownByteByByte) {
  EXPECT_EQ(printable("caf\xe9 noir"), R"(caf\xe9 noir)");
  EXPECT_EQ(printable("\xc0\x80"), R"(\xc0\x80)");
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");
  EXPECT_EQ(printable("\xe6\xb3"), R"(\xe6\xb3)");
}

TEST(Text, AQuotationIsCutShort) {
  EXPECT_EQ(quote("a\n"), R"("a\x0a")");
  EXPECT_EQ(quote(std::string(300, 'x')), '"' + std::string(300, 'x') + '"');
  EXPECT_EQ(quote(std::string(301, 'x')), '"' + std::string(300, 'x') + "...\"");
}

RC_GTEST_PROP(Text, AnyBytesBecomePrintable, (const std::string& bytes)) {
  const std::string text = printable(bytes);
  RC_ASSERT(std::ranges::none_of(text, [](unsigned char c) { return c < 0x20; }));
  RC_ASSERT(printable(text) == text);
}

TEST(Text, IdsArePrintedAsKafkaPrintsThem) {
  Uuid one;
  one.bytes.back() = 1;
  EXPECT_EQ(to_string(one), "AAAAAAAAAAAAAAAAAAAAAQ");
  Uuid all;
  all.bytes.fill(0xff);
  EXPECT_EQ(to_string(all), "_____________________w");
  EXPECT_EQ(to_string(TopicPartition{"orders", 3}), "orders-3");
}

}  // namespace
}  // namespace reprise
