// Two replicas in one process, with the test as their network and their controller.
#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "core/log/data_folder.hpp"
#include "core/replica/fetch_session.hpp"
#include "core/replica/headroom.hpp"
#include "core/replica/producer_census.hpp"
#include "sim/world/world.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

constexpr TopicId orders{{1}};
constexpr NodeId one{1};
constexpr NodeId two{2};

class Side {
 public:
  Side(const Env& env, NodeId self, std::int32_t partitions)
      : env_(env),
        host_{env, self, 30s, [](NodeId, BrokerEpoch) { return true; }, headroom_, census_} {
    folder_ = DataFolder::open(env, {fmt::format("data-{}", self), self, 0, 5s}).value();
    for (std::int32_t index = 0; index < partitions; ++index) {
      folder_->create(std::array{WantedLog{orders, {"orders", index}}}).value();
      replicas.push_back(
          std::make_shared<Replica>(host_, folder_->find(orders, index), ProducerId{0}));
    }
  }

  Replica* operator->() { return replicas.front().get(); }

  void learns(const PartitionState& state, const SettingValues& settings = {}) {
    for (const auto& replica : replicas) replica->update(state, resolve_topic_settings(settings));
  }

  Result<Appended> append(std::size_t bytes = 1, const ProducerSequence& producer = {}) {
    const Record record{.timestamp = env_.clock.wall(), .value = Bytes{std::string(bytes, 'x')}};
    Result<Appended> appended = replicas.front()->append(
        build_batch(std::array{record}, Compression::none, producer), Acks::all);
    sleep_for(env_, 100ms);
    return appended;
  }

  // What it answers to a fetch that names these positions, and builds on the last.
  std::vector<PartitionNews> serve(std::vector<Position> positions) {
    const ReplicaFetch request{.serial = ++serial_,
                               .max_bytes = 1'000'000,
                               .max_partition_bytes = 1'000'000,
                               .positions = std::move(positions)};
    std::vector<PartitionNews> news = session.serve(request).news;
    for (PartitionNews& item : news) {
      const auto* range = std::get_if<FileRange>(&item.records);
      if (range == nullptr) continue;
      item.records = await(env_, range->file->read(range->position, range->size)).value();
    }
    return news;
  }

  void fetch_from(Side& leader, int rounds = 4) {
    Replica& replica = *replicas.front();
    for (int round = 0; round < rounds; ++round) {
      for (const PartitionNews& news : leader.serve({replica.position()})) {
        replica.take(news).value();
      }
      replica.repair();
      sleep_for(env_, 100ms);
    }
  }

 private:
  const Env& env_;
  Headroom headroom_;
  ProducerCensus census_;
  const ReplicaHost host_;
  std::unique_ptr<DataFolder> folder_;
  std::int64_t serial_ = 0;
  const FindReplica find_ = [this](const PartitionId& id) {
    ++lookups;
    return replicas.at(id.index);
  };

 public:
  std::vector<std::shared_ptr<Replica>> replicas;
  int lookups = 0;
  Throttle throttle;
  FetchSession session{env_, find_, throttle, {host_.self == one ? two : one, {1}}};
};

PartitionState led_by(NodeId leader, std::int32_t epoch, std::vector<NodeId> isr = {one, two}) {
  return {.replicas = {one, two},
          .isr = std::move(isr),
          .leader = leader,
          .leader_epoch = {epoch},
          .partition_epoch = {epoch}};
}

// Broker 1 leads, in epoch 0.
void with_two_sides(const std::function<void(const Env&, Side&, Side&)>& story,
                    std::int32_t partitions = 1) {
  sim::World world{{.rare_turns = false}};
  world.run([&](const Env& env) {
    Side a{env, one, partitions};
    Side b{env, two, partitions};
    a.learns(led_by(one, 0));
    b.learns(led_by(one, 0));
    story(env, a, b);
  });
}

ErrorCode fate_of(const Appended& appended, Side& side) {
  const Error undecided{ErrorCode::request_timed_out, ""};
  return side->outcome(appended, Acks::all).value_or(undecided).code();
}

TEST(Replica, AcknowledgesOnlyWhatTheFollowerHasSynced) {
  with_two_sides([](const Env&, Side& a, Side& b) {
    const Appended appended = a.append().value();
    b->take(a.serve({b->position()}).at(0)).value();
    a.serve({b->position()});
    EXPECT_EQ(fate_of(appended, a), ErrorCode::request_timed_out);
    EXPECT_EQ(a->read({0}, 1000, true)->size, 0U);

    b.fetch_from(a);
    EXPECT_EQ(fate_of(appended, a), ErrorCode::none);
    EXPECT_EQ(b->high_watermark().value, 1);
  });
}

TEST(Replica, FailsAWaitingWriteWhoseOffsetIsCommittedOverAnotherRecord) {
  with_two_sides([](const Env&, Side& a, Side& b) {
    const Appended waiting = a.append().value();
    b.learns(led_by(two, 1));
    b.append().value();
    a.learns(led_by(two, 1));
    a.fetch_from(b);
    ASSERT_EQ(a->high_watermark().value, 1);
    EXPECT_EQ(fate_of(waiting, a), ErrorCode::not_leader_or_follower);
  });
}

TEST(Replica, CountsNothingOfAFollowerThatDivergesOrIsInAnotherEpoch) {
  with_two_sides([](const Env&, Side& a, Side& b) {
    a.append().value();
    b.learns(led_by(two, 1));
    b.append().value();
    EXPECT_TRUE(b.serve({a->position()}).empty());

    a.learns(led_by(two, 1));
    const PartitionNews news = b.serve({a->position()}).at(0);
    EXPECT_TRUE(news.divergence);
    EXPECT_FALSE(a->agreed_holding());
    EXPECT_EQ(b->high_watermark().value, 0);
  });
}

TEST(Replica, DropsASlowAnswerFromADeposedLeader) {
  with_two_sides([](const Env&, Side& a, Side& b) {
    a.append().value();
    const PartitionNews slow = a.serve({b->position()}).at(0);
    b.learns(led_by(one, 2));
    b->take(slow).value();
    EXPECT_EQ(b->log()->end().value, 0);
  });
}

TEST(Replica, RecognisesARetryOfABatchThatWasDeletedBeforeItCouldFetchIt) {
  with_two_sides([](const Env& env, Side& a, Side& b) {
    const ProducerSequence first{{7}, {0}, 0};
    PartitionState state = led_by(one, 1, {one});
    a.learns(state);
    a.append(1, first).value();
    state.deleted_below = {1};
    a.learns(state);
    sleep_for(env, 5s);
    ASSERT_EQ(a->log()->floor().value, 1);

    b.learns(state);
    b.fetch_from(a);
    b.learns(led_by(two, 2));
    EXPECT_EQ(b.append(1, first)->base_offset.value, 0);
    EXPECT_EQ(b->log()->end().value, 1);
  });
}

TEST(Replica, NeverGivesTheOffsetsOfDeletedRecordsToNewOnes) {
  with_two_sides([](const Env&, Side& /*a*/, Side& b) {
    PartitionState after_unclean_election = led_by(two, 1, {two});
    after_unclean_election.deleted_below = {50};
    b.learns(after_unclean_election);
    EXPECT_EQ(b.append().code(), ErrorCode::not_leader_or_follower);
    b->repair();
    EXPECT_EQ(b.append()->base_offset.value, 50);
  });
}

// Each announcement brings the follower's position back, so a second would begin an endless loop.
TEST(Replica, AnnouncesOnlyOnceThatAnEligibleFollowerCouldReplaceItsDamagedLog) {
  with_two_sides([](const Env& env, Side& a, Side& b) {
    a.append().value();
    PartitionState state = led_by(one, 1, {one});
    state.min_isr = 2;
    state.eligible = {two};
    a.learns(state);
    b.learns(state);
    const FileRange batch = a->log()->read({0}, {1}, 1000, true).value();
    await(env, batch.file->write(batch.size - 1, {Bytes{"?"}})).value();
    ASSERT_FALSE(a->log()->read_batches({0}, {1}, 1000));
    EXPECT_FALSE(a->has_damage_to_report());

    int announcements = 0;
    a->observe([&] { ++announcements; });
    for (int i = 0; i < 3; ++i) a->on_follower({two, {1}}, b->position().holding);
    a->observe(nullptr);
    EXPECT_TRUE(a->has_damage_to_report());
    EXPECT_EQ(announcements, 1);
  });
}

TEST(FetchSession, LooksOnlyAtPartitionsThatHaveNews) {
  const auto story = [](const Env&, Side& a, Side& b) {
    std::vector<Position> all;
    all.reserve(b.replicas.size());
    for (const auto& replica : b.replicas) all.push_back(replica->position());
    EXPECT_EQ(a.serve(all).size(), all.size());

    a.lookups = 0;
    EXPECT_TRUE(a.serve({}).empty());
    a.append().value();
    a.session.on_change(a->id());
    EXPECT_EQ(a.serve({}).size(), 1U);
    EXPECT_EQ(a.lookups, 1);
  };
  with_two_sides(story, 20);
}

TEST(FetchSession, ThrottlesOnlyAFollowerThatIsNotInSync) {
  with_two_sides([](const Env& env, Side& a, Side& b) {
    const SettingValues throttled{{"leader.replication.throttled.replicas", "*"}};
    a.learns(led_by(one, 1, {one}), throttled);
    b.learns(led_by(one, 1, {one}));
    for (int i = 0; i < 20; ++i) a.append(930).value();
    a.throttle.set_rate(2000, env.clock.now());
    b.fetch_from(a, 30);
    EXPECT_THAT(b->log()->end().value, testing::AllOf(testing::Ge(5), testing::Le(8)));

    a.learns(led_by(one, 2), throttled);
    b.learns(led_by(one, 2));
    b.fetch_from(a, 1);
    EXPECT_EQ(b->log()->end().value, 20);
  });
}

}  // namespace
}  // namespace reprise
