#include "core/broker/broker.hpp"

#include <set>

#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "net/peer/dialer.hpp"
#include "sim/world/world.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

class OneBroker : public testing::Test {
 protected:
  // Ends as a crash would.
  void live(const std::function<void(const Env&, Broker&)>& story) {
    const std::vector<SettingAssignment> given{{"log.dirs", "data"},
                                               {"log.retention.check.interval.ms", "1000"}};
    world.run(machine, [&](const Env& env) {
      const BrokerSettings settings = load_broker_settings(given).value().settings;
      const ClaimedFolder claim = claim_folder(env, settings.log_dir, settings.node_id).value();
      const auto broker = Broker::open(env, settings, claim, peer::dialer(env)).value();
      wait(env, broker->changed(), [&] { return broker->has_joined(); });
      sleep_for(env, 1s);  // For the election of replicas that are in doubt.
      story(env, *broker);
    });
  }

  // With acks=all.
  static Result<void> produce(const Env& env, Broker& broker, std::string_view topic) {
    const auto replica = TRY(broker.leader(topic, 0));
    const Record record{.timestamp = env.clock.wall(), .value = Bytes{"x"}};
    const Batch batch = TRY(replica->admit(build_batch(std::array{record}).encode()));
    const Appended appended = TRY(replica->append(batch, Acks::all));
    wait(env, replica->changed(),
         [&] { return replica->outcome(appended, Acks::all).has_value(); });
    return *replica->outcome(appended, Acks::all);
  }

  static Replica& replica_of(Broker& broker, std::string_view topic) {
    return *broker.leader(topic, 0).value();
  }

  sim::World world{{.rare_turns = false}};
  sim::Machine& machine = world.machine("broker");
};

TEST_F(OneBroker, LeadsInANewEpochAfterEachStart) {
  live([](const Env& env, Broker& broker) {
    broker.request(CreateTopic{"orders"}).value();
    produce(env, broker, "orders").value();
  });
  machine.power_loss();
  live([](const Env& env, Broker& broker) {
    produce(env, broker, "orders").value();
    const Replica& replica = replica_of(broker, "orders");
    EXPECT_EQ(replica.leader_epoch().value, 1);
    EXPECT_EQ(replica.end_of_epoch({0}), (EpochEnd{{0}, {1}}));
    EXPECT_EQ(replica.check_leader({0}).code(), ErrorCode::fenced_leader_epoch);
  });
}

TEST_F(OneBroker, AppliesRetentionFromADefaultThatIsSetWhileItRuns) {
  live([](const Env& env, Broker& broker) {
    broker.request(CreateTopic{"short"}).value();
    broker.request(CreateTopic{.name = "kept", .settings = {{"retention.ms", "-1"}}}).value();
    produce(env, broker, "short").value();
    produce(env, broker, "kept").value();
    broker.request(EditBrokerSettings{{}, {{{"log.retention.ms", "5000"}}}}).value();

    sleep_for(env, 3s);
    EXPECT_EQ(replica_of(broker, "short").start_offset().value, 0);
    sleep_for(env, 10s);
    EXPECT_EQ(replica_of(broker, "short").start_offset().value, 1);
    EXPECT_EQ(replica_of(broker, "kept").start_offset().value, 0);
  });
  EXPECT_FALSE(machine.drive().exists("data/short-0/00000000000000000000.log"));
}

TEST_F(OneBroker, KeepsItsHighWatermarkWhenCachingStops) {
  live([](const Env& env, Broker& broker) {
    broker.request(CreateTopic{.name = "orders", .settings = {{"write.caching", "true"}}}).value();
    produce(env, broker, "orders").value();
    Replica& replica = replica_of(broker, "orders");
    replica.update(broker.image().topic("orders")->partitions[0],
                   resolve_topic_settings(SettingValues{}));
    EXPECT_EQ(replica.high_watermark().value, 1);
  });
}

TEST_F(OneBroker, NeverHandsOutAProducerIdTwice) {
  std::set<ProducerId> seen;
  for (int life = 0; life < 5; ++life) {
    live([&](const Env& env, Broker& broker) {
      Scope clients{env};
      for (int i = 0; i < 3; ++i) {
        clients.spawn([&] { EXPECT_TRUE(seen.insert(broker.new_producer_id().value()).second); });
      }
      clients.join();
    });
    machine.power_loss();
  }
}

// librdkafka's producer dies if it is refused there.
TEST_F(OneBroker, LetsAProducerGoOnWithItsSequenceOnlyInARecreatedTopic) {
  live([](const Env&, Broker& broker) {
    const ProducerId producer = broker.new_producer_id().value();
    const Batch midstream =
        build_batch(std::array{Record{}}, Compression::none, {producer, {0}, 7});
    broker.request(CreateTopic{"orders"}).value();
    EXPECT_EQ(replica_of(broker, "orders").append(midstream, Acks::all).code(),
              ErrorCode::unknown_producer_id);

    broker.request(DeleteTopic{broker.image().topic("orders")->id}).value();
    broker.request(CreateTopic{"orders"}).value();
    broker.request(CreateTopic{"other"}).value();
    EXPECT_TRUE(replica_of(broker, "orders").append(midstream, Acks::all));
    EXPECT_FALSE(replica_of(broker, "other").append(midstream, Acks::all));
  });
}

TEST_F(OneBroker, RemovesAtStartTheFolderOfADeletedTopic) {
  live([&](const Env& env, Broker& broker) {
    broker.request(CreateTopic{"orders"}).value();
    produce(env, broker, "orders").value();
    machine.drive().fails = [](sim::DiskOperation operation, std::string_view path) {
      return operation == sim::DiskOperation::rename && path.find("orders-0") != std::string::npos;
    };
    broker.request(DeleteTopic{broker.image().topic("orders")->id}).value();
  });
  machine.drive().fails = nullptr;
  ASSERT_TRUE(machine.drive().exists("data/orders-0"));
  live([&](const Env&, Broker& broker) {
    EXPECT_FALSE(machine.drive().exists("data/orders-0"));
    broker.request(CreateTopic{"orders"}).value();
    EXPECT_EQ(replica_of(broker, "orders").high_watermark().value, 0);
  });
}

TEST_F(OneBroker, ServesItsOtherPartitionsBesideADamagedOne) {
  live([](const Env& env, Broker& broker) {
    for (const char* topic : {"damaged", "whole"}) {
      broker.request(CreateTopic{topic}).value();
      produce(env, broker, topic).value();
    }
    broker.stop().value();
  });
  machine.drive().write("data/damaged-0/00000000000000000000.log", "");
  live([](const Env& env, Broker& broker) {
    EXPECT_EQ(produce(env, broker, "damaged").code(), ErrorCode::kafka_storage_error);
    EXPECT_TRUE(produce(env, broker, "whole"));
    broker.request(DeleteTopic{broker.image().topic("damaged")->id}).value();
  });
  EXPECT_FALSE(machine.drive().exists("data/damaged-0"));
}

TEST_F(OneBroker, TakesOfflineALogWhoseEpochIsAheadOfTheMetadata) {
  live([](const Env& env, Broker& broker) {
    broker.request(CreateTopic{.name = "orders", .settings = {{"write.caching", "true"}}}).value();
    sleep_for(env, 10s);  // Until it caches, the journal would have a good copy.
    produce(env, broker, "orders").value();
  });
  machine.drive().overwrite("data/orders-0/00000000000000000000.log", 12, "\1");
  live([](const Env& env, Broker& broker) {
    EXPECT_EQ(produce(env, broker, "orders").code(), ErrorCode::kafka_storage_error);
  });
}

TEST_F(OneBroker, AcknowledgesNothingOnceItsDiskHasFailed) {
  live([&](const Env& env, Broker& broker) {
    broker.request(CreateTopic{"orders"}).value();
    produce(env, broker, "orders").value();
    machine.drive().fails = [](sim::DiskOperation operation, std::string_view) {
      return operation == sim::DiskOperation::sync;
    };
    EXPECT_EQ(produce(env, broker, "orders").code(), ErrorCode::kafka_storage_error);
    machine.drive().fails = nullptr;

    EXPECT_EQ(produce(env, broker, "orders").code(), ErrorCode::kafka_storage_error);
    EXPECT_EQ(broker.request(CreateTopic{"more"}).code(), ErrorCode::kafka_storage_error);
    EXPECT_GT(replica_of(broker, "orders").read({0}, 1000, true)->size, 0U);
    EXPECT_FALSE(broker.health());
    EXPECT_FALSE(broker.stop());
  });
}

}  // namespace
}  // namespace reprise
