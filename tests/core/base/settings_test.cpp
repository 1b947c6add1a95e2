#include "core/base/settings.hpp"

#include <gmock/gmock.h>

#include "core/base/nearest_name.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

struct KettleSettings {
  bool whistles = false;
  std::chrono::milliseconds boil{};
  std::vector<std::string> teas;
  std::optional<std::string> owner;
};

constexpr Declared<KettleSettings> kettle_table[] = {
    {into<&KettleSettings::whistles>,
     {.name = "whistles", .type = SettingType::boolean, .fallback = "true"}},
    {into<&KettleSettings::boil>,
     {.name = "boil.ms",
      .aliases = {{{"boil.minutes", 60'000}}},
      .type = SettingType::int64,
      .fallback = "500",
      .least = -1}},
    {into<&KettleSettings::teas>,
     {.name = "teas", .type = SettingType::list, .choices = "Assam, green"}},
    {into<&KettleSettings::owner>, {.name = "owner"}},
    {nullptr, {.name = "fill", .type = SettingType::real, .least = 0, .most = 1}},
};

KettleSettings kettle(const SettingValues& values) {
  return read_settings(kettle_table, values).value();
}

std::string kettle_error(const std::string& name, const std::string& value) {
  return read_settings(kettle_table, {{name, value}}).error().message;
}

TEST(Settings, DefaultsComeFromTheTable) {
  EXPECT_TRUE(kettle({}).whistles);
  EXPECT_EQ(kettle({}).boil, 500ms);
  EXPECT_EQ(kettle({}).owner, std::nullopt);
}

TEST(Settings, BlanksAndTheCaseOfABooleanDoNotMatter) {
  const KettleSettings read =
      kettle({{"whistles", " FALSE "}, {"boil.ms", "+7"}, {"teas", "green , Assam,"}});
  EXPECT_FALSE(read.whistles);
  EXPECT_EQ(read.boil, 7ms);
  EXPECT_THAT(read.teas, testing::ElementsAre("green", "Assam"));
}

TEST(Settings, AliasCountsInItsOwnUnitAndYieldsToTheName) {
  EXPECT_EQ(kettle({{"boil.minutes", "2"}}).boil, 2min);
  EXPECT_EQ(kettle({{"boil.minutes", "-1"}}).boil, -1ms);
  EXPECT_EQ(kettle({{"boil.minutes", "2"}, {"boil.ms", "9"}}).boil, 9ms);
  EXPECT_THAT(kettle_error("boil.minutes", "9000000000000000"), testing::HasSubstr("2147483647"));
}

TEST(Settings, WrongValueIsToldWhatWouldDo) {
  EXPECT_EQ(kettle_error("whistles", "yes"), R"(whistles cannot be "yes": use true or false)");
  EXPECT_EQ(kettle_error("teas", "green,mud"),
            R"(teas cannot be "green,mud": use any of Assam and green, with commas)");
  EXPECT_EQ(kettle_error("fill", "nan"), R"(fill cannot be "nan": use a number from 0 to 1)");
  EXPECT_THAT(kettle_error("boil.ms", "5 # quick"), testing::HasSubstr("a line of its own"));
}

TEST(Settings, NumberIsWholeAndInRange) {
  for (const char* wrong : {"", "-2", "+-1", "1.0", "1e3", "1,000", "5s", "9223372036854775808"}) {
    EXPECT_THAT(kettle_error("boil.ms", wrong), testing::EndsWith("a whole number from -1 up"));
  }
}

TEST(Settings, NearestNameIsOfferedOnlyWhenItIsNear) {
  constexpr std::string_view known[] = {"log.dirs", "listeners", "node.id"};
  EXPECT_EQ(suggest_nearest_name("listners", known), "; did you mean listeners?");
  EXPECT_EQ(suggest_nearest_name("NODE_ID", known), "; did you mean node.id?");
  EXPECT_EQ(suggest_nearest_name("zookeeper.connect", known), "");
}

}  // namespace
}  // namespace reprise
