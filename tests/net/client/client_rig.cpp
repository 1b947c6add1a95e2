#include "tests/net/client/client_rig.hpp"

#include <algorithm>

#include "net/client/persist.hpp"

namespace reprise::client {
namespace {

using namespace std::chrono_literals;

sim::ClusterOptions three_brokers() {
  return {.brokers = 3,
          .config = {{"default.replication.factor", "3"},
                     {"min.insync.replicas", "2"},
                     {"offsets.topic.num.partitions", "1"},
                     {"transaction.state.log.num.partitions", "1"},
                     {"transaction.abort.timed.out.transaction.cleanup.interval.ms", "500"},
                     {"transaction.remove.expired.transaction.cleanup.interval.ms", "1000"},
                     {"transactional.id.expiration.ms", "60000"},
                     {"group.initial.rebalance.delay.ms", "0"},
                     {"group.consumer.heartbeat.interval.ms", "500"},
                     {"group.consumer.session.timeout.ms", "6000"}},
          .rare_turns = false};
}

RebalanceListener listener_for(TestMember& member) {
  const auto drop = [&member](std::size_t& count) {
    return [&member, &count](const std::vector<TopicPartition>& partitions) {
      for (const TopicPartition& one : partitions) EXPECT_EQ(member.held.erase(one), 1U);
      count += partitions.size();
    };
  };
  const auto take = [&member](const std::vector<TopicPartition>& partitions) {
    for (const TopicPartition& one : partitions) EXPECT_TRUE(member.held.insert(one).second);
  };
  return {take, drop(member.revoked), drop(member.lost)};
}

void add_values(const std::vector<PolledRecords>& all, std::vector<std::string>& values) {
  for (const PolledRecords& polled : all) {
    for (const Record& record : polled.records) values.emplace_back(record.value->view());
  }
}

void play_member(const Env& env, const ConsumerSettings& settings, const std::string& pattern,
                 TestMember& member) {
  Consumer consumer{env, settings};
  ASSERT_TRUE(pattern.empty() ? consumer.subscribe({"orders"}, listener_for(member))
                              : consumer.subscribe_to_pattern(pattern, listener_for(member)));
  while (true) {
    const Result<std::vector<PolledRecords>> polled = consumer.poll(200ms);
    if (polled) {
      add_values(*polled, member.values);
    } else {
      member.error = polled.error();
      sleep_for(env, 200ms);
    }
    if (member.errand) member.errand(env, consumer);
    member.errand = nullptr;
  }
}

}  // namespace

ClientRig::ClientRig() : cluster(three_brokers()) {
  cluster.create_topic("orders", 4);
}

ProducerSettings ClientRig::producer_settings(SettingValues config) const {
  return load_producer_settings(cluster.client_config(std::move(config))).value();
}

ConsumerSettings ClientRig::consumer_settings(SettingValues config) const {
  config.try_emplace("auto.offset.reset", "earliest");
  if (config.contains("group.id") && !config.contains("group.protocol")) {
    config.try_emplace("session.timeout.ms", "6000");
    config.try_emplace("heartbeat.interval.ms", "500");
  }
  return load_consumer_settings(cluster.client_config(std::move(config))).value();
}

Admin ClientRig::admin(const Env& env) const {
  return {env,
          load_admin_settings(cluster.client_config({{"request.timeout.ms", "2000"}})).value()};
}

TestMember& ClientRig::start_member(const SettingValues& config, const std::string& pattern) {
  TestMember& member = members.emplace_back();
  member.host = fmt::format("member-{}", members.size());
  SettingValues all = config;
  all.insert({{"group.id", "readers"},
              {"auto.commit.interval.ms", "500"},
              {"metadata.max.age.ms", "2000"}});
  machine_of(member).boot([&member, pattern, settings = consumer_settings(all)](const Env& env) {
    play_member(env, settings, pattern, member);
  });
  return member;
}

void ClientRig::have(TestMember& member, std::function<void(const Env&, Consumer&)> errand) {
  member.errand = std::move(errand);
  ASSERT_TRUE(eventually([&] { return !member.errand; }));
}

bool ClientRig::eventually(const std::function<bool()>& holds) {
  return cluster.world().run_until(holds, 60s);
}

void ClientRig::produce_to_all(const std::string& value) {
  cluster.run([&](const Env& env) {
    Producer producer{env, producer_settings({})};
    for (std::int32_t index = 0; index < 4; ++index) {
      const Bytes numbered{fmt::format("{}{}", value, index)};
      ASSERT_TRUE(producer.send({.topic = "orders", .partition = index, .value = numbered}));
    }
    producer.flush();
  });
}

std::vector<std::string> ClientRig::visible(const Env& env, const std::string& topic,
                                            const std::string& isolation) const {
  Consumer consumer{env, consumer_settings({{"isolation.level", isolation}})};
  consumer.assign_all(topic);
  std::vector<std::string> values;
  for (const Instant end = env.clock.after(3s); env.clock.now() < end;) {
    add_values(consumer.poll(1s).value(), values);
  }
  std::ranges::sort(values);
  return values;
}

std::int64_t ClientRig::committed_total() {
  std::int64_t total = 0;
  cluster.run([&](const Env& env) {
    Admin asker = admin(env);
    const GroupOffsets offsets =
        client::persist(env, [&] { return asker.group_offsets("readers", true); }).value();
    for (const auto& [partition, committed] : offsets) total += committed.offset.value;
  });
  return total;
}

}  // namespace reprise::client
