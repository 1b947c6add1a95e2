#include "tests/soak/testimony.hpp"

#include <gmock/gmock.h>

#include "sim/check/checkers.hpp"

namespace reprise::soak {
namespace {

using testing::Contains;

const std::string sends = "send a 1 11\nsend b 2 22\nack a 3 0 0 900\nack b 4 0 1 900\n";
const std::string reads = "read a 5 0 0 900 11\nread b 6 0 1 900 22\n";
const std::string first_kept = "kept a 7 0 0 900 11\n";
const std::string both_kept = first_kept + "kept b 7 0 1 900 22\n";

std::vector<std::string> verdict_on(const std::string& work, const std::string& kept) {
  std::vector<std::string> kinds;
  for (const sim::Anomaly& anomaly : sim::check(history_of({{"java", work}, {"kept", kept}}))) {
    kinds.emplace_back(name_of(anomaly.kind));
  }
  return kinds;
}

TEST(Testimony, OfASoundRunHasNoAnomaly) {
  EXPECT_THAT(verdict_on(sends + reads + "read b 9 0", both_kept), testing::IsEmpty());
}

TEST(Testimony, ShowsTheCheckersWhatWentWrong) {
  EXPECT_THAT(verdict_on(sends + reads, first_kept), Contains("lost-write"));
  EXPECT_THAT(verdict_on(sends + reads, ""), Contains("lost-write"));
  EXPECT_THAT(verdict_on(sends + reads, both_kept + "kept a 7 0 2 900 11\n"),
              Contains("duplicate"));
  EXPECT_THAT(verdict_on(sends + "read a 5 0 0 900 11\n", both_kept), Contains("unseen"));
  EXPECT_THAT(verdict_on(sends + "read a 5 0 0 900 99\n", both_kept), Contains("corrupt-read"));
  EXPECT_THAT(verdict_on(sends + "send c 3 33\nfail c 5\n" + reads, both_kept), Contains("stall"));
}

}  // namespace
}  // namespace reprise::soak
