#include "core/access/quota_meter.hpp"

#include <gtest/gtest.h>

namespace reprise::access {
namespace {

using namespace std::chrono_literals;

QuotaName called(std::string name) {
  return {QuotaName::Kind::named, std::move(name)};
}

Allowance allowance_in(const AccessImage& image, std::string_view user, std::string_view client) {
  return allowance_of(image, Traffic::produce, user, client).value_or(Allowance{});
}

TEST(Quotas, TheMostSpecificApplies) {
  const QuotaName each{QuotaName::Kind::fallback};
  const std::vector<QuotaEntity> weakest_first{{{}, each},
                                               {{}, called("app")},
                                               {each, {}},
                                               {each, each},
                                               {each, called("app")},
                                               {called("alice"), {}},
                                               {called("alice"), each},
                                               {called("alice"), called("app")}};
  AccessImage image;
  for (std::int64_t rate = 1; const QuotaEntity& entity : weakest_first) {
    image.apply(QuotaChanged{entity, Traffic::produce, rate});
    EXPECT_EQ(allowance_in(image, "alice", "app").bytes_per_second, rate++);
  }
  EXPECT_FALSE(allowance_of(image, Traffic::fetch, "alice", "app"));
}

TEST(Quotas, AUsersClientsShareOneAccountAndTwoUsersDoNot) {
  AccessImage image;
  image.apply(QuotaChanged{{.user = {QuotaName::Kind::fallback}}, Traffic::produce, 1000});
  EXPECT_EQ(allowance_in(image, "alice", "a").account, allowance_in(image, "alice", "b").account);
  EXPECT_NE(allowance_in(image, "alice", "a").account, allowance_in(image, "bob", "a").account);
}

TEST(QuotaMeter, ABurstIsFreeAndWhatExceedsItIsWaitedFor) {
  QuotaMeter meter{{.quota_windows = 3, .quota_window_seconds = 1}};
  const Allowance allowance{.bytes_per_second = 1000};
  const Instant start{};
  EXPECT_EQ(meter.charge(allowance, 2000, start), 0ms);
  EXPECT_EQ(meter.charge(allowance, 500, start), 500ms);
  EXPECT_EQ(meter.charge(allowance, 1000, start + 500ms), 1s);
  EXPECT_EQ(meter.charge(allowance, 3000, start + 1h), 1s) << "silence earns one burst, no more";
}

TEST(QuotaMeter, ForgetsClientsThatHaveGoneQuietAndNotThoseInDebt) {
  QuotaMeter meter{{.quota_windows = 2, .quota_window_seconds = 1}};
  const Allowance debtor{.bytes_per_second = 1};
  Instant now{};
  meter.charge(debtor, 100'001, now);
  for (int client = 0; client < 1000; ++client) {
    meter.charge({Traffic::produce, {.client_id = called(std::to_string(client))}, 1000}, 10, now);
    now += 1s;
  }
  EXPECT_LT(meter.account_count(), 100);
  EXPECT_EQ(meter.charge(debtor, 0, now), 99'000s);
}

}  // namespace
}  // namespace reprise::access
