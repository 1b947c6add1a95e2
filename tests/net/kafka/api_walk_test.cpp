// Every API, asked by those who may not and by one who just may.
#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "net/kafka/apis.hpp"
#include "tests/net/kafka/group_requests.hpp"
#include "tests/net/kafka/guarded_node.hpp"

namespace reprise::kafka {
namespace {

// What a response holds, however deep.
struct Gist {
  bool has_refusal = false;
  std::set<std::string> texts;

  template <class Field>
  void operator()(const Field& field, auto... /*versions*/) {
    if constexpr (std::is_same_v<Field, ErrorCode>) {
      has_refusal = has_refusal || name_of(field).ends_with("AUTHORIZATION_FAILED");
    } else if constexpr (std::is_same_v<Field, std::string>) {
      texts.insert(field);
    } else if constexpr (HasFields<Field>) {
      Field{field}.fields(*this);
    } else if constexpr (requires { field.has_value(); }) {
      if (field) (*this)(*field);
    } else if constexpr (requires { field.capacity(); }) {
      for (const auto& item : field) (*this)(item);
    }
  }
};

struct Door {
  wire::Api api;
  std::vector<Acl> needs;  // Each of them.
  std::function<void(TestClient&)> knock;
  std::function<Gist(TestClient&)> ask;
  std::string listed;  // A listing refuses nobody, and leaves this out instead.

  bool opens_to(TestClient& client) const {
    const Gist gist = ask(client);
    return !gist.has_refusal && (listed.empty() || gist.texts.contains(listed));
  }
};

class ApiWalk : public testing::Test {
 protected:
  using enum Operation;

  ApiWalk() : orders_(node_.add_topic("orders")) {
    node_.add_topic("doomed");
    node_.as("root", set_up_coordinators);
    add_record_doors();
    add_group_doors();
    add_offset_doors();
    add_transaction_doors();
    add_topic_doors();
    add_cluster_doors();
    add_access_doors();
  }

  bool opens(const Door& door, const std::string& user) {
    bool is_open = false;
    node_.as(user, [&](TestClient& client) { is_open = door.opens_to(client); });
    return is_open;
  }

  // Any change to the metadata or to the records moves one of these.
  std::pair<Offset, Offset> log_ends() {
    const auto quorum = node_.call_as("root", quorum_question());
    const auto fetched = node_.call_as("root", fetch_request(orders_, {0}));
    return {first_partition(quorum).high_watermark, first_partition(fetched).high_watermark};
  }

  GuardedNode node_;
  TopicId orders_;
  std::vector<Door> doors_;

 private:
  static Acl on_topic(Operation operation, std::string_view name = "orders") {
    return allowing(operation, ResourceKind::topic, name);
  }
  static Acl on_group(Operation operation) {
    return allowing(operation, ResourceKind::group, "billing");
  }
  static Acl on_id(Operation operation) {
    return allowing(operation, ResourceKind::transactional_id, "invoicer");
  }
  static Acl on_cluster(Operation operation) {
    return allowing(operation, ResourceKind::cluster, cluster_resource_name);
  }
  static wire::DescribeQuorumRequest quorum_question() {
    return {{{std::string{wire::DescribeQuorumRequest::metadata_topic}, {{0}}}}};
  }

  static void set_up_coordinators(TestClient& client) {
    using Find = wire::FindCoordinatorRequest;
    client.call(Find{.keys = {"billing"}});
    client.call(Find{.key_type = Find::KeyType::transaction, .keys = {"invoicer"}});
    sleep_for(client.env, std::chrono::seconds{1});
    const auto committed = client.call(billing::commit_request(1), billing::by_name);
    ASSERT_EQ(first_partition(committed).error, ErrorCode::none);
    ASSERT_EQ(client.call(wire::InitProducerIdRequest{"invoicer", 60'000}).error, ErrorCode::none);
  }

  template <class Request>
  Door& add(const Request& request, std::vector<Acl> needs,
            Version version = Request::api.versions.newest) {
    const auto knock = [=](TestClient& client) { client.send(request, version); };
    const auto ask = [=](TestClient& client) {
      Gist gist;
      gist(client.call(request, version));
      return gist;
    };
    return doors_.emplace_back(Door{Request::api, std::move(needs), knock, ask});
  }

  void add_record_doors() {
    wire::ProduceRequest produce = produce_request(orders_, batch_of({"a"}));
    wire::FetchRequest fetch = fetch_request(orders_, {0});
    produce.topics.at(0).name = fetch.topics.at(0).name = "orders";
    for (const Version version : {Version{12}, Version{13}}) {
      add(produce, {on_topic(write)}, version);
      add(fetch, {on_topic(read)}, version);
    }
    add(wire::ListOffsetsRequest{.topics = {{"orders", {{}}}}}, {on_topic(describe)});
    add(wire::OffsetForLeaderEpochRequest{.topics = {{"orders", {{}}}}}, {on_topic(describe)});
    add(wire::DeleteRecordsRequest{{{"orders", {{}}}}}, {on_topic(remove)});
    add(wire::DescribeProducersRequest{{{"orders", {0}}}}, {on_topic(read)});
    add(wire::InitProducerIdRequest{}, {on_topic(write)});
    add(wire::InitProducerIdRequest{}, {on_cluster(idempotent_write)});
  }

  void add_group_doors() {
    add(wire::FindCoordinatorRequest{.keys = {"billing"}}, {on_group(describe)});
    add(wire::FindCoordinatorRequest{.key = "billing"}, {on_group(describe)}, 3);
    add(billing::join_request("stranger"), {on_group(read)});
    add(billing::sync_request({}), {on_group(read)});
    add(billing::heartbeat_request({}), {on_group(read)});
    add(wire::LeaveGroupRequest{.group_id = "billing", .members = {{"stranger"}}},
        {on_group(read)});
    add(wire::DescribeGroupsRequest{{"billing"}}, {on_group(describe)});
    add(wire::ListGroupsRequest{}, {on_group(describe)}).listed = "billing";
    add(wire::ListGroupsRequest{}, {on_cluster(describe)}).listed = "billing";
    add(wire::ConsumerGroupDescribeRequest{{"billing"}}, {on_group(describe)});
    const wire::ConsumerGroupHeartbeatRequest heartbeat{
        .group_id = "billing", .member_id = "stranger", .member_epoch = 1, .topics = {{"orders"}}};
    add(heartbeat, {on_group(read), on_topic(describe)});
  }

  void add_offset_doors() {
    wire::OffsetCommitRequest commit = billing::commit_request(2);
    wire::OffsetFetchRequest fetch = billing::offsets_request();
    commit.topics.at(0).id = fetch.groups.at(0).topics.value().at(0).id = orders_;
    for (const Version version : {Version{9}, Version{10}}) {
      add(commit, {on_group(read), on_topic(read)}, version);
      add(fetch, {on_group(describe), on_topic(describe)}, version);
    }
    const wire::OffsetFetchRequest everything{.groups = {{.group_id = "billing"}}};
    add(everything, {on_group(describe), on_topic(describe)}, 9).listed = "orders";
    add(wire::OffsetDeleteRequest{"billing", {{"orders", {{0}}}}},
        {on_group(remove), on_topic(read)});
    add(wire::DeleteGroupsRequest{{"billing"}}, {on_group(remove)});
  }

  void add_transaction_doors() {
    using Find = wire::FindCoordinatorRequest;
    add(Find{.key_type = Find::KeyType::transaction, .keys = {"invoicer"}}, {on_id(describe)});
    add(wire::InitProducerIdRequest{"invoicer", 60'000}, {on_id(write)});
    const wire::AddPartitionsToTxnRequest enlist{
        .transactions = {{.transactional_id = "invoicer", .topics = {{"orders", {0}}}}},
        .transactional_id = "invoicer",
        .topics = {{"orders", {0}}}};
    add(enlist, {on_id(write), on_topic(write)}, 3);
    add(enlist, {on_cluster(cluster_action)});
    add(wire::AddOffsetsToTxnRequest{.transactional_id = "invoicer", .group_id = "billing"},
        {on_id(write), on_group(read)});
    const wire::TxnOffsetCommitRequest commit{.transactional_id = "invoicer",
                                              .group_id = "billing",
                                              .topics = {{"orders", orders_, {{}}}}};
    add(commit, {on_id(write), on_group(read), on_topic(read)});
    add(wire::EndTxnRequest{"invoicer"}, {on_id(write)});
    add(wire::WriteTxnMarkersRequest{{{.topics = {{"orders", {7}}}}}}, {on_cluster(alter)});
    add(wire::DescribeTransactionsRequest{{"invoicer"}}, {on_id(describe)});
    add(wire::ListTransactionsRequest{}, {on_id(describe)}).listed = "invoicer";

    Batch batch = parse_batch(batch_of({"a"}, Compression::none, {{7}, {0}, 0})).value();
    batch.header.attributes |= BatchHeader::transactional_bit;
    batch.header.crc = batch.checksum();
    wire::ProduceRequest produce = produce_request(orders_, batch.encode());
    produce.transactional_id = "invoicer";
    add(produce, {on_id(write), on_topic(write)});
  }

  void add_topic_doors() {
    using Wanted = std::vector<wire::MetadataRequest::Topic>;
    add(wire::MetadataRequest{}, {on_topic(describe)}).listed = "orders";
    add(wire::MetadataRequest{Wanted{{.name = "orders"}}}, {on_topic(describe)});
    add(wire::MetadataRequest{Wanted{{.id = orders_}}}, {on_topic(describe)});
    add(wire::MetadataRequest{Wanted{{.name = "new"}}},
        {on_topic(describe, "new"), on_topic(create, "new")});
    add(wire::DescribeTopicPartitionsRequest{}, {on_topic(describe)}).listed = "orders";
    add(wire::DescribeTopicPartitionsRequest{{{"orders"}}}, {on_topic(describe)});
    add(wire::CreateTopicsRequest{{{.name = "one"}}}, {on_topic(create, "one")}, 4);
    add(wire::CreateTopicsRequest{{{.name = "two"}}}, {on_cluster(create)}, 4);
    add(wire::CreatePartitionsRequest{{{"orders", 2}}}, {on_topic(alter)});
    add(wire::DeleteTopicsRequest{{{"doomed"}}}, {on_topic(remove, "doomed")});

    for (const auto type : {wire::ResourceType::topic, wire::ResourceType::broker}) {
      const bool is_topic = type == wire::ResourceType::topic;
      const std::string name = is_topic ? "orders" : "1";
      const auto on_it = [&](Operation operation) {
        return is_topic ? on_topic(operation) : on_cluster(operation);
      };
      add(wire::DescribeConfigsRequest{{{type, name}}}, {on_it(describe_configs)});
      add(wire::AlterConfigsRequest{{{type, name}}}, {on_it(alter_configs)});
      add(wire::IncrementalAlterConfigsRequest{{{type, name}}}, {on_it(alter_configs)});
    }
  }

  void add_cluster_doors() {
    add(wire::DescribeLogDirsRequest{}, {on_cluster(describe)});
    add(wire::ElectLeadersRequest{}, {on_cluster(alter)});
    add(wire::AlterPartitionReassignmentsRequest{}, {on_cluster(alter)});
    add(wire::ListPartitionReassignmentsRequest{}, {on_cluster(describe)});
    add(quorum_question(), {on_cluster(describe)});
    add(wire::AddRaftVoterRequest{}, {on_cluster(alter)});
    add(wire::RemoveRaftVoterRequest{.voter = {2}}, {on_cluster(alter)});
    add(wire::UnregisterBrokerRequest{{2}}, {on_cluster(alter)});
  }

  void add_access_doors() {
    add(wire::DescribeAclsRequest{}, {on_cluster(describe)});
    add(wire::CreateAclsRequest{{on_topic(all)}}, {on_cluster(alter)});
    add(wire::DeleteAclsRequest{{AclFilter{}}}, {on_cluster(alter)});
    add(wire::DescribeClientQuotasRequest{}, {on_cluster(describe_configs)});
    add(wire::AlterClientQuotasRequest{{{{{"user", "bob"}}, {{"producer_byte_rate", 1}}}}},
        {on_cluster(alter_configs)});
    add(wire::DescribeUserScramCredentialsRequest{}, {on_cluster(describe)});
    add(wire::AlterUserScramCredentialsRequest{{{"bob"}}}, {on_cluster(alter)});
  }
};

TEST_F(ApiWalk, KnowsEveryApiThatIsServed) {
  const std::set<std::string_view> open_to_all{"ApiVersions", "DescribeCluster", "SaslHandshake",
                                               "SaslAuthenticate"};
  for (const ServedApi& served : served_apis()) {
    const auto is_its = [&](const Door& door) { return door.api.key == served.api.key; };
    EXPECT_TRUE(open_to_all.contains(served.api.name) || std::ranges::any_of(doors_, is_its))
        << "say here which ACLs " << served.api.name << " needs";
  }
}

TEST_F(ApiWalk, NothingIsAnsweredBeforeALogin) {
  node_.with_client([&](TestClient& other) {
    for (const Door& door : doors_) {
      TestClient client{other.env, "broker", GuardedNode::users_port};
      door.knock(client);
      EXPECT_TRUE(client.is_hung_up_on()) << door.api.name;
    }
  });
}

TEST_F(ApiWalk, NothingOpensToAnAnonymousOrAnUnauthorisedUser) {
  const auto before = log_ends();
  for (const Door& door : doors_) {
    EXPECT_FALSE(opens(door, "ANONYMOUS")) << door.api.name;
    EXPECT_FALSE(opens(door, "alice")) << door.api.name;
  }
  EXPECT_EQ(log_ends(), before);
}

TEST_F(ApiWalk, EachOpensToExactlyTheAclsThatItNeeds) {
  for (const Door& door : doors_) {
    for (const Acl& withheld : door.needs) {
      std::vector<Acl> others = door.needs;
      std::erase(others, withheld);
      node_.grant(others);
      EXPECT_FALSE(opens(door, "alice")) << door.api.name << " without " << withheld.name;
      node_.revoke_all();
    }
    node_.grant(door.needs);
    EXPECT_TRUE(opens(door, "alice")) << door.api.name;
    node_.revoke_all();
  }
}

}  // namespace
}  // namespace reprise::kafka
