#include "tests/real/client/served.hpp"

namespace reprise {
namespace {

using testing::Contains;
using testing::Not;

class RealAdmin : public Served {
 protected:
  // A broker learns of a change some time after the controller has made it.
  bool comes_true(const std::function<bool()>& holds) const {
    for (int tries = 0; tries < 1200 && !holds(); ++tries) {
      context.sleep_for(std::chrono::milliseconds{100});
    }
    return holds();
  }
};

TEST_F(RealAdmin, LooksAfterATopicAllItsLife) {
  EXPECT_THAT(admin.list_topics().value(), Contains(topic));
  EXPECT_EQ(admin.create_topic({topic}).error().name, "TOPIC_ALREADY_EXISTS");
  admin.create_partitions(topic, 4).value();
  EXPECT_TRUE(comes_true([&] { return admin.describe_topic(topic)->size() == 4; }));
  admin.set_topic_config(topic, {{"retention.ms", "12345678"}}).value();
  EXPECT_TRUE(
      comes_true([&] { return admin.topic_config(topic)->at("retention.ms") == "12345678"; }));

  write(0, {"a", "b"});
  admin.delete_records(first, 1).value();
  const OffsetRange range = admin.offsets(first).value();
  EXPECT_EQ(std::pair(range.start, range.end), (std::pair<std::int64_t, std::int64_t>{1, 2}));

  admin.delete_topic(topic).value();
  EXPECT_TRUE(comes_true([&] { return std::ranges::count(*admin.list_topics(), topic) == 0; }));
}

TEST_F(RealAdmin, MovesReplicas) {
  const std::int32_t broker = admin.list_brokers()->back().id;
  admin.reassign(first, {broker}).value();
  EXPECT_TRUE(comes_true([&] { return admin.list_reassignments()->empty(); }));
  admin.elect_preferred_leader(first).value();
  EXPECT_TRUE(comes_true([&] { return admin.describe_topic(topic)->at(0).leader == broker; }));
  EXPECT_EQ(admin.reassign(first, {999}).error().name, "INVALID_REPLICA_ASSIGNMENT");
}

TEST_F(RealAdmin, SetsAndDeletesAGroupsOffsets) {
  const Offsets offsets{{first, {7, -1, "moved"}}};
  admin.set_group_offsets(topic, offsets).value();
  EXPECT_EQ(admin.group_offsets(topic).value(), offsets);
  EXPECT_THAT(admin.list_groups().value(), Contains(topic));
  EXPECT_EQ(admin.describe_group(topic)->state, "Empty");
  admin.delete_group(topic).value();
  EXPECT_THAT(admin.list_groups().value(), Not(Contains(topic)));
}

}  // namespace
}  // namespace reprise
