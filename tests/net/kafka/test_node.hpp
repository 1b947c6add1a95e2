// Whole nodes in a simulated world, and clients that speak to them in bare requests.
//
//   TestNode node{{{"num.partitions", "3"}}};
//   node.create_topic("orders");
//   const auto response = node.call(wire::MetadataRequest{});
#pragma once

#include <functional>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "core/broker/broker_settings.hpp"
#include "core/record/records.hpp"
#include "net/wire/channel.hpp"
#include "net/wire/messages.hpp"
#include "sim/world/world.hpp"

namespace reprise {

inline void PrintTo(ErrorCode code, std::ostream* out) {
  *out << name_of(code);
}

template <class Tag, class Number>
void PrintTo(Id<Tag, Number> id, std::ostream* out) {
  *out << id.value;
}

}  // namespace reprise

namespace reprise::kafka {

// One connection, for use in a task.
class TestClient {
 public:
  explicit TestClient(const Env& client_env, const std::string& host = "broker",
                      std::uint16_t port = 9092);

  template <class Request>
  wire::Ticket<Request> send(const Request& request,
                             Version version = Request::api.versions.newest) {
    return channel_.send(request, version, deadline()).value();
  }

  template <class Request>
  typename Request::Response receive(wire::Ticket<Request> ticket) {
    return channel_.receive(ticket, deadline()).value();
  }

  template <class Request>
  typename Request::Response call(const Request& request,
                                  Version version = Request::api.versions.newest) {
    return receive(send(request, version));
  }

  template <class Request>
  Result<typename Request::Response> try_call(const Request& request, Version version) {
    return channel_.call(request, version, deadline());
  }

  // False if the node has not taken the request in that time, which ends the connection.
  template <class Request>
  bool can_send(const Request& request, Version version, std::chrono::milliseconds patience) {
    return channel_.send(request, version, env.clock.after(patience)).ok();
  }

  void send_bytes(std::string bytes);
  // Whether the next thing to arrive is the end of the connection.
  bool is_hung_up_on() { return bytes_before_hang_up() == 0; }
  // Reads to the end of the connection, which must come.
  std::size_t bytes_before_hang_up();

  const Env& env;

 private:
  Instant deadline() const { return env.clock.after(std::chrono::minutes{20}); }

  std::shared_ptr<Connection> connection_;
  wire::Channel channel_;
};

// What one node and a cluster have in common. Requests go to one of the brokers.
class TestWorld {
 public:
  // Runs the story in a task on another machine. Further clients can be made from `client.env`.
  void with_client(const std::function<void(TestClient& client)>& story);

  // On a connection of its own.
  template <class Request>
  typename Request::Response call(const Request& request,
                                  Version version = Request::api.versions.newest) {
    typename Request::Response response;
    with_client([&](TestClient& client) { response = client.call(request, version); });
    return response;
  }

  // These expect success.
  TopicId create_topic(const std::string& name, std::int32_t partitions = 1,
                       std::vector<wire::ConfigValue> configs = {});
  Offset produce(const TopicId& topic, const Bytes& batch, std::int32_t partition = 0);
  std::vector<std::string> values_in(const TopicId& topic, std::int32_t partition = 0);

  // The node's log lines at that level or above.
  std::vector<std::string> logged(Level level = Level::warning) const;

  sim::World& world() { return world_; }

 protected:
  TestWorld(std::uint64_t seed, std::string host_to_call);

  // Kills what runs there. Later settings win.
  void boot(const std::string& host, const std::vector<SettingValues>& settings);
  void wait_until_all_serve();
  void send_calls_to(std::string host) { host_to_call_ = std::move(host); }

 private:
  std::string host_to_call_;
  std::vector<std::pair<Level, std::string>> log_;
  std::set<std::string> starting_;
  sim::World world_;
};

class TestNode : public TestWorld {
 public:
  static constexpr NodeId id{1};

  // Listens on broker:9092 and keeps its data in "data", unless the settings say otherwise.
  explicit TestNode(SettingValues settings = {}, std::uint64_t seed = 1);

  // Kills the node if it is running, and waits until it serves again.
  void restart();

  sim::Machine& machine() { return world().machine("broker"); }

 private:
  SettingValues settings_;
};

// Brokers 1 to 3 on "broker-1" and so on, and the only voter, 9, on "controller".
class TestCluster : public TestWorld {
 public:
  static constexpr std::chrono::seconds lease{3};

  TestCluster();

  static std::string host_of(int broker) { return "broker-" + std::to_string(broker); }
  sim::Machine& machine(int broker) { return world().machine(host_of(broker)); }

  // From now on, requests go to this broker.
  TestCluster& at(int broker);

  // Both wait until it serves. The second is node 8, on "spare", and no voter.
  void restart(int broker, const SettingValues& settings = {});
  void start_spare_controller();
  // From the other nodes, but not from clients.
  sim::Remedy cut_off(int broker);

  // With one partition, which the first replica leads. Returns when all brokers know of it.
  TopicId place_topic(const std::string& name, std::vector<NodeId> replicas,
                      std::vector<wire::ConfigValue> configs = {});
  // Of the first topic, as the broker tells it.
  wire::MetadataResponse::Partition partition();
  // Asks again and again, for up to a minute.
  bool eventually(const std::function<bool()>& holds);
  bool comes_to_be_led_by(NodeId leader);
};

std::vector<NodeId> nodes(const std::vector<int>& ids);

// Records with these values, keys, and timestamps from `time` on.
Bytes batch_of(const std::vector<std::string>& values, Compression codec = Compression::none,
               ProducerSequence producer = {}, Timestamp time = {1000});

// For the newest versions, which name a topic by its id. The batch is sent with acks=all.
wire::ProduceRequest produce_request(const TopicId& topic, const Bytes& batch,
                                     std::int32_t partition = 0);
wire::FetchRequest fetch_request(const TopicId& topic, Offset from, std::int32_t partition = 0);

// The first partition of the first topic, in a request or a response.
auto& first_partition(auto& message) {
  return message.topics.at(0).partitions.at(0);
}

template <class Message>
auto first_partition(Message&& message)
  requires(!std::is_reference_v<Message>)
{
  return message.topics.at(0).partitions.at(0);
}

std::vector<Batch> batches_in(const Chunk& records);
std::vector<std::string> values_in(const Chunk& records);

}  // namespace reprise::kafka
