#include "core/env/wait.hpp"
#include "tests/net/client/client_rig.hpp"

namespace reprise::client {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class GroupMembers : public ClientRig, public testing::WithParamInterface<std::string> {
 protected:
  TestMember& join(SettingValues config = {}, const std::string& pattern = "") {
    if (GetParam() == "consumer") config["group.protocol"] = "consumer";
    if (GetParam() == "cooperative") config["partition.assignment.strategy"] = "cooperative-sticky";
    return start_member(config, pattern);
  }

  bool comes_to_hold(const TestMember& member, std::size_t partitions) {
    return eventually([&] { return member.held.size() == partitions; });
  }

  bool come_to_share(const TestMember& one, const TestMember& other) {
    return eventually([&] { return one.held.size() == 2 && other.held.size() == 2; });
  }

  bool comes_to_read(const TestMember& member, std::size_t records) {
    return eventually([&] { return member.values.size() >= records; });
  }
};

INSTANTIATE_TEST_SUITE_P(Protocols, GroupMembers,
                         testing::Values("eager", "cooperative", "consumer"),
                         [](const auto& test) { return test.param; });

TEST_P(GroupMembers, HandPartitionsOverWithoutRepeatingARecord) {
  produce_to_all("a");
  TestMember& first = join({{"auto.commit.interval.ms", "600000"}});
  ASSERT_TRUE(comes_to_read(first, 4));

  TestMember& second = join();
  ASSERT_TRUE(eventually([&] {
    EXPECT_LE(first.held.size() + second.held.size(), 4U);
    return first.held.size() == 2 && second.held.size() == 2;
  }));
  EXPECT_EQ(first.revoked, GetParam() == "eager" ? 4U : 2U);
  produce_to_all("b");
  ASSERT_TRUE(comes_to_read(first, 6) && comes_to_read(second, 2));

  const Duration closed_at = cluster.world().now();
  have(first, [](const Env&, Consumer& consumer) { consumer.close(); });
  ASSERT_TRUE(comes_to_hold(second, 4));
  EXPECT_LT(cluster.world().now() - closed_at, session_timeout / 2);
  produce_to_all("c");
  cluster.world().run_for(2s);
  EXPECT_EQ(first.values.size(), 6U);
  EXPECT_EQ(second.values.size(), 6U);
  EXPECT_EQ(first.lost + second.lost, 0U);
  EXPECT_EQ(committed_total(), 12);
}

TEST_P(GroupMembers, KeepTheirPartitionsAndOffsetsWhenTheCoordinatorLosesPower) {
  produce_to_all("a");
  TestMember& member = join({{"enable.auto.commit", "false"}});
  ASSERT_TRUE(comes_to_read(member, 4));
  have(member, [](const Env&, Consumer& consumer) { EXPECT_FALSE(consumer.commit().error); });

  cluster.power_loss(group_coordinator(), 5min);
  EXPECT_EQ(committed_total(), 4);
  produce_to_all("b");
  ASSERT_TRUE(comes_to_read(member, 8));
  have(member, [](const Env&, Consumer& consumer) {
    EXPECT_FALSE(consumer.commit().error);
    EXPECT_EQ(consumer.committed({{"orders", 0}})->at({"orders", 0}).offset.value, 2);
  });
  cluster.world().run_for(2 * session_timeout);
  EXPECT_EQ(member.values.size(), 8U);
  EXPECT_EQ(member.lost + member.revoked, 0U);
}

TEST_P(GroupMembers, DoNotWaitForACoordinatorThatIsPaused) {
  TestMember& first = join({{"request.timeout.ms", "600000"}});
  ASSERT_TRUE(comes_to_hold(first, 4));
  cluster.node(group_coordinator()).machine().pause();
  EXPECT_TRUE(come_to_share(first, join({{"request.timeout.ms", "600000"}})));
  EXPECT_EQ(first.lost, 0U);
}

TEST_P(GroupMembers, OneThatWasPausedCannotCommitAndHearsWhatItLost) {
  produce_to_all("a");
  TestMember& zombie = join({{"enable.auto.commit", "false"}});
  ASSERT_TRUE(comes_to_read(zombie, 4));
  bool is_working = false;
  CommitOutcome outcome;
  zombie.errand = [&](const Env& env, Consumer& consumer) {
    is_working = true;
    sleep_for(env, 1s);
    outcome = consumer.commit();
  };
  ASSERT_TRUE(eventually([&] { return is_working; }));
  const sim::Remedy resume = machine_of(zombie).pause();

  produce_to_all("b");
  TestMember& heir = join();
  ASSERT_TRUE(comes_to_read(heir, 8));
  resume();
  ASSERT_TRUE(come_to_share(zombie, heir));
  EXPECT_EQ(outcome.error.value_or(Error{}).code, ErrorCode::unknown_member_id);
  EXPECT_FALSE(outcome.maybe_written);
  EXPECT_EQ(zombie.lost, 4U);
  EXPECT_EQ(committed_total(), 8);
}

TEST_P(GroupMembers, StayThroughLongWorkButNotPastThePollInterval) {
  TestMember& slow = join({{"max.poll.interval.ms", "15000"}});
  TestMember& other = join();
  ASSERT_TRUE(come_to_share(slow, other));
  have(slow, [](const Env& env, Consumer&) { sleep_for(env, 2 * session_timeout); });
  EXPECT_EQ(other.held.size(), 2U);

  have(slow, [](const Env& env, Consumer&) { sleep_for(env, 3 * session_timeout); });
  EXPECT_EQ(other.held.size(), 4U);
  ASSERT_TRUE(come_to_share(slow, other));
  EXPECT_EQ(slow.lost, 2U);
}

TEST_P(GroupMembers, AStaticOneGetsItsPartitionsBackAndDisturbsNobody) {
  TestMember& before = join({{"group.instance.id", "a"}});
  TestMember& other = join({{"group.instance.id", "b"}});
  ASSERT_TRUE(come_to_share(before, other));
  cluster.world().run_for(2s);
  const std::set<TopicPartition> partitions = before.held;
  const std::size_t revoked = other.revoked;

  have(before, [](const Env&, Consumer& consumer) { consumer.close(); });
  TestMember& after = join({{"group.instance.id", "a"}});
  cluster.world().run_for(2 * session_timeout);
  EXPECT_EQ(after.held, partitions);
  EXPECT_EQ(other.revoked, revoked);
}

TEST_P(GroupMembers, OfTwoWithOneInstanceIdOnlyOneConsumes) {
  TestMember& older = join({{"group.instance.id", "a"}});
  ASSERT_TRUE(comes_to_hold(older, 4));
  TestMember& newer = join({{"group.instance.id", "a"}});
  cluster.world().run_for(3s);

  const bool older_stays = GetParam() == "consumer";
  const TestMember& loser = older_stays ? newer : older;
  EXPECT_EQ((older_stays ? older : newer).held.size(), 4U);
  EXPECT_THAT(loser.held, IsEmpty());
  EXPECT_EQ(loser.error.value_or(Error{}).code,
            older_stays ? ErrorCode::unreleased_instance_id : ErrorCode::fenced_instance_id);
}

TEST_P(GroupMembers, FollowNewPartitionsAndNewTopicsThatMatch) {
  TestMember& member = join({}, "orders.*");
  ASSERT_TRUE(comes_to_hold(member, 4));
  cluster.create_topic("back-orders");
  cluster.create_topic("orders-eu");
  ASSERT_TRUE(comes_to_hold(member, 5));
  cluster.run([&](const Env& env) { ASSERT_TRUE(admin(env).create_partitions("orders", 6)); });
  ASSERT_TRUE(comes_to_hold(member, 7));

  cluster.produce("orders-eu", "abroad");
  cluster.produce("orders", "sixth", 5);
  ASSERT_TRUE(comes_to_read(member, 2));
  EXPECT_THAT(member.values, UnorderedElementsAre("abroad", "sixth"));
}

TEST_P(GroupMembers, ReadARecreatedTopicFromItsStart) {
  produce_to_all("a");
  TestMember& member = join({{"allow.auto.create.topics", "false"}});
  ASSERT_TRUE(comes_to_read(member, 4));
  cluster.world().run_for(1s);
  cluster.run([&](const Env& env) { ASSERT_TRUE(admin(env).delete_topic("orders", {})); });
  cluster.create_topic("orders");
  cluster.produce("orders", "anew");
  ASSERT_TRUE(comes_to_read(member, 5) && comes_to_hold(member, 1));
  EXPECT_EQ(member.values.back(), "anew");
}

TEST_P(GroupMembers, AreSeenByAnOperatorWhoMayDeleteOnlyWhatIsUnused) {
  produce_to_all("a");
  TestMember& member = join();
  ASSERT_TRUE(comes_to_read(member, 4));
  cluster.run([&](const Env& env) {
    Admin asker = admin(env);
    EXPECT_THAT(asker.list_groups().value(),
                ElementsAre(testing::Field(&GroupListing::group_id, "readers")));
    const GroupDescription group = asker.describe_group("readers").value();
    EXPECT_EQ(group.state, "Stable");
    EXPECT_EQ(group.protocol == GroupProtocol::consumer, GetParam() == "consumer");
    EXPECT_THAT(group.members.at(0).assignment, testing::UnorderedElementsAreArray(member.held));
    EXPECT_EQ(asker.delete_group("readers").code(), ErrorCode::non_empty_group);
    EXPECT_EQ(asker.delete_offsets("readers", {{"orders", 0}}).code(),
              ErrorCode::group_subscribed_to_topic);
  });

  have(member, [](const Env&, Consumer& consumer) { consumer.close(); });
  cluster.run([&](const Env& env) {
    Admin asker = admin(env);
    EXPECT_TRUE(asker.delete_offsets("readers", {{"orders", 0}}));
    EXPECT_EQ(asker.group_offsets("readers")->size(), 3U);
    EXPECT_TRUE(asker.delete_group("readers"));
    EXPECT_EQ(asker.describe_group("readers").code(), ErrorCode::group_id_not_found);
  });
}

}  // namespace
}  // namespace reprise::client
