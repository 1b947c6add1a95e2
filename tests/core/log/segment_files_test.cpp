#include "core/log/segment_files.hpp"

#include <limits>

#include <gtest/gtest.h>

namespace reprise {
namespace {

TEST(SegmentFiles, ANameGivesItsBaseBack) {
  EXPECT_EQ(segment_path("orders-0", Offset{42}, ".log"), "orders-0/00000000000000000042.log");
  for (const Offset base : {Offset{0}, Offset{std::numeric_limits<std::int64_t>::max()}}) {
    for (const std::string_view suffix : segment_suffixes) {
      EXPECT_EQ(base_of_segment_file(segment_file_name(base, suffix)), base);
    }
  }
}

TEST(SegmentFiles, OtherFilesAreNotTakenForThem) {
  for (const std::string_view name :
       {"", ".log", "42.log", "00000000000000000042", "00000000000000000042.log.bak",
        "000000000000000000042.log", "-0000000000000000000.log", "0000000000000000004x.log",
        "99999999999999999999.log"}) {
    EXPECT_EQ(base_of_segment_file(name), std::nullopt) << name;
  }
}

}  // namespace
}  // namespace reprise
