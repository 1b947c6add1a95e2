#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using wire::ConfigSource;
using wire::ResourceType;

class Configs : public testing::Test {
 protected:
  using Edit = wire::IncrementalAlterConfigsRequest::Config;
  using Operation = wire::IncrementalAlterConfigsRequest::Operation;
  using Described = wire::DescribeConfigsResponse::Config;

  struct Owner {
    ResourceType type;
    std::string name;
  };

  wire::DescribeConfigsResponse::Resource describe(const Owner& owner,
                                                   const std::vector<std::string>& keys = {}) {
    const wire::DescribeConfigsRequest request{{{owner.type, owner.name, keys}}, true, true};
    return node.call(request).resources.at(0);
  }

  Described setting(const Owner& owner, const std::string& key) {
    return describe(owner, {key}).configs.at(0);
  }

  ErrorCode edit(const Owner& owner, const std::vector<Edit>& edits, bool validate_only = false) {
    const wire::IncrementalAlterConfigsRequest request{{{owner.type, owner.name, edits}},
                                                       validate_only};
    return node.call(request).resources.at(0).error;
  }

  ErrorCode replace(const Owner& owner, const std::vector<wire::ConfigValue>& values) {
    return node.call(wire::AlterConfigsRequest{{{owner.type, owner.name, values}}})
        .resources.at(0)
        .error;
  }

  TestNode node{{{"log.retention.hours", "1"}, {"ssl.key.password", "hunter2"}}};
  const TopicId orders_id = node.create_topic("orders", 1, {{"segment.ms", "5000"}});
  const Owner orders{ResourceType::topic, "orders"};
  const Owner broker{ResourceType::broker, "1"};
  const Owner cluster{ResourceType::broker, ""};
};

TEST_F(Configs, EachValueSaysWhereItComesFrom) {
  EXPECT_EQ(setting(orders, "segment.ms").source, ConfigSource::dynamic_topic);
  EXPECT_EQ(setting(orders, "cleanup.policy").source, ConfigSource::default_value);
  const Described retention = setting(orders, "retention.ms");
  EXPECT_EQ(retention.value, "3600000");
  EXPECT_EQ(retention.source, ConfigSource::static_broker);
  EXPECT_EQ(retention.type, wire::ConfigType::int64);
  EXPECT_EQ(retention.synonyms.at(0).name, "log.retention.hours");
  EXPECT_TRUE(retention.documentation);
}

TEST_F(Configs, NullOrEmptyKeysAskForAll) {
  const wire::DescribeConfigsRequest null_keys{{{orders.type, orders.name, std::nullopt}}};
  const std::vector<Described> all = node.call(null_keys, 1).resources.at(0).configs;
  EXPECT_GT(all.size(), 30);
  EXPECT_THAT(all, testing::Each(testing::Field(&Described::synonyms, IsEmpty())));
  EXPECT_EQ(describe(orders).configs.size(), all.size());
  EXPECT_EQ(describe(orders, {"retention.ms", "no.such.key"}).configs.size(), 1);
}

TEST_F(Configs, BrokerShowsWhatIsFixedAndNoSecret) {
  EXPECT_TRUE(setting(broker, "log.dirs").read_only);
  EXPECT_FALSE(setting(broker, "message.max.bytes").read_only);
  const Described secret = setting(broker, "ssl.key.password");
  EXPECT_TRUE(secret.is_sensitive);
  EXPECT_EQ(secret.source, ConfigSource::static_broker);
  EXPECT_EQ(secret.synonyms.at(0).value, std::nullopt);
  for (const Described& described : describe(broker).configs) EXPECT_NE(described.value, "hunter2");
}

TEST_F(Configs, BrokerOverridesClusterWhichOverridesTheFile) {
  EXPECT_THAT(describe(cluster).configs, IsEmpty());
  ASSERT_EQ(edit(cluster, {{"log.retention.ms", Operation::set, "7"}}), ErrorCode::none);
  EXPECT_THAT(describe(cluster).configs, ElementsAre(testing::Field(&Described::value, "7")));
  EXPECT_EQ(setting(orders, "retention.ms").source, ConfigSource::dynamic_default_broker);
  ASSERT_EQ(edit(broker, {{"log.retention.ms", Operation::set, "8"}}), ErrorCode::none);
  node.restart();
  EXPECT_EQ(setting(orders, "retention.ms").value, "8");
  ASSERT_EQ(edit(broker, {{"log.retention.ms", Operation::remove}}), ErrorCode::none);
  EXPECT_EQ(setting(orders, "retention.ms").value, "7");
}

TEST_F(Configs, ChangeAppliesToTheNextProduce) {
  const auto produce = [&] {
    const Bytes batch = batch_of({std::string(500, 'a')});
    return first_partition(node.call(produce_request(orders_id, batch))).error;
  };
  ASSERT_EQ(edit(cluster, {{"message.max.bytes", Operation::set, "200"}}), ErrorCode::none);
  EXPECT_EQ(produce(), ErrorCode::message_too_large);
  ASSERT_EQ(edit(orders, {{"max.message.bytes", Operation::set, "2000"}}), ErrorCode::none);
  EXPECT_EQ(produce(), ErrorCode::none);
}

TEST_F(Configs, AValueWithoutEffectIsLogged) {
  ASSERT_EQ(edit(orders, {{"preallocate", Operation::set, "true"}}), ErrorCode::none);
  EXPECT_THAT(node.logged(Level::info), testing::Contains(HasSubstr("preallocate")));
}

TEST_F(Configs, ListsGrowFromTheirDefaultAndShrink) {
  ASSERT_EQ(edit(orders, {{"cleanup.policy", Operation::append, "compact,delete"}}),
            ErrorCode::none);
  EXPECT_EQ(setting(orders, "cleanup.policy").value, "delete,compact");
  ASSERT_EQ(edit(orders, {{"cleanup.policy", Operation::subtract, "delete"}}), ErrorCode::none);
  EXPECT_EQ(setting(orders, "cleanup.policy").value, "compact");
  EXPECT_EQ(setting(orders, "segment.ms").value, "5000");
}

TEST_F(Configs, AlterConfigsResetsWhatItLeavesOut) {
  ASSERT_EQ(replace(orders, {{"retention.bytes", "9"}}), ErrorCode::none);
  EXPECT_EQ(setting(orders, "retention.bytes").value, "9");
  EXPECT_EQ(setting(orders, "segment.ms").source, ConfigSource::default_value);
  EXPECT_EQ(replace(orders, {{"retention.bytes", std::nullopt}}), ErrorCode::invalid_request);
}

TEST_F(Configs, ValidateOnlyJudgesAndChangesNothing) {
  EXPECT_EQ(edit(orders, {{"segment.ms", Operation::set, "1"}}, true), ErrorCode::none);
  EXPECT_EQ(edit(orders, {{"segment.ms", Operation::set, "0"}}, true), ErrorCode::invalid_config);
  EXPECT_EQ(setting(orders, "segment.ms").value, "5000");
}

TEST_F(Configs, OneBadEditStopsThemAll) {
  const std::pair<Edit, ErrorCode> cases[] = {
      {{"retention.ms", Operation::set, "soon"}, ErrorCode::invalid_config},
      {{"retension.ms", Operation::set, "1"}, ErrorCode::invalid_config},
      {{"retention.ms", Operation::append, "1"}, ErrorCode::invalid_config},
      {{"cleanup.policy", Operation::append, "shred"}, ErrorCode::invalid_config},
      {{"retention.ms", Operation::set, std::nullopt}, ErrorCode::invalid_request},
      {{"retention.ms", Operation{9}, "1"}, ErrorCode::invalid_request},
      {{"segment.ms", Operation::remove}, ErrorCode::invalid_request},
  };
  for (const auto& [bad, code] : cases) {
    EXPECT_EQ(edit(orders, {{"segment.ms", Operation::set, "1"}, bad}), code) << bad.name;
  }
  EXPECT_EQ(edit(broker, {{"log.dirs", Operation::set, "a"}}), ErrorCode::invalid_config);
  EXPECT_EQ(setting(orders, "segment.ms").value, "5000");
}

TEST_F(Configs, UnknownResourcesGetKafkasCodes) {
  const std::pair<Owner, ErrorCode> cases[] = {
      {{ResourceType::topic, "missing"}, ErrorCode::unknown_topic_or_partition},
      {{ResourceType::broker, "2"}, ErrorCode::invalid_request},
      {{ResourceType::broker, "one"}, ErrorCode::invalid_request},
      {{ResourceType::broker_logger, "1"}, ErrorCode::invalid_request},
      {{ResourceType::topic, "../a"}, ErrorCode::invalid_topic_exception},
  };
  for (const auto& [owner, code] : cases) {
    EXPECT_EQ(describe(owner).error, code) << owner.name;
    EXPECT_EQ(edit(owner, {}), code) << owner.name;
    EXPECT_EQ(replace(owner, {}), code) << owner.name;
  }
}

TEST_F(Configs, ResourceNamedTwiceIsDescribedOnceAndNotAltered) {
  const wire::DescribeConfigsRequest::Resource asked{orders.type, orders.name};
  EXPECT_EQ(node.call(wire::DescribeConfigsRequest{{asked, asked}}).resources.size(), 1);
  const wire::AlterConfigsRequest::Resource emptied{orders.type, orders.name};
  const auto altered = node.call(wire::AlterConfigsRequest{{emptied, emptied}});
  EXPECT_EQ(altered.resources.at(1).error, ErrorCode::invalid_request);
  EXPECT_EQ(setting(orders, "segment.ms").value, "5000");
}

}  // namespace
}  // namespace reprise::kafka
