#include "net/node/node.hpp"

#include <algorithm>

#include "core/broker/broker.hpp"
#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "core/log/data_folder.hpp"
#include "net/kafka/conversation.hpp"
#include "net/kafka/node_authority.hpp"
#include "net/kafka/server.hpp"
#include "net/node/health.hpp"
#include "net/node/listeners.hpp"
#include "net/peer/dialer.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

bool may_pass(ErrorCode trouble) {
  return trouble == ErrorCode::kafka_storage_error || trouble == ErrorCode::stale_broker_epoch;
}

// Holds the listeners and the lock on the data folder, and runs one Broker after another on them.
class Node {
 public:
  Node(const Env& env, BrokerSettings settings, const NodeHooks& hooks, Listeners listeners)
      : env_(env),
        settings_(std::move(settings)),
        hooks_(hooks),
        listeners_(std::move(listeners)),
        health_(env),
        seating_(settings_.access),
        budget_(env, settings_.queued_max_request_bytes),
        conversations_(env),
        servers_(env) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  ~Node() {
    servers_.stop();
    close_broker();
  }

  Result<void> run() {
    start_servers();
    claim_ = TRY(claim_folder(env_, settings_.log_dir, settings_.node_id));
    if (hooks_.on_claim) hooks_.on_claim();
    for (;;) {
      Result<void> outcome = run_broker();
      if (outcome || must_stop_ || !may_pass(outcome.code())) return outcome;
      trouble_ = outcome;
      TRY(prepare_to_reopen());
    }
  }

 private:
  void start_servers() {
    servers_.spawn([this] {
      hooks_.await_stop();
      must_stop_ = true;
      changed_.notify();
    });
    if (listeners_.http) servers_.spawn([this] { serve_http(); });
    for (std::size_t i = 0; i < listeners_.kafka.size(); ++i) {
      servers_.spawn([this, i] { serve_kafka(*listeners_.kafka[i], settings_.listeners[i]); });
    }
  }

  void serve_http() {
    const bool has_console = settings_.serves_console && hooks_.open_console;
    const http::Handler console = has_console ? hooks_.open_console(settings_) : nullptr;
    http::serve(env_, *listeners_.http, [&](const http::Request& request) {
      const bool is_probe = request.path.starts_with("/health") || request.path == "/metrics";
      if (console && !is_probe) return console(request);
      return health_.answer(request, {.readiness = broker_ ? broker_->readiness() : trouble_,
                                      .connections = conversations_.size(),
                                      .request_bytes = budget_.held()});
    });
  }

  void serve_kafka(Listener& listener, const ListenerSettings& settings) {
    kafka::accept_connections(env_, listener, settings.name, [&](const auto& connection) {
      conversations_.spawn([this, &settings, connection] { welcome(settings, connection); });
    });
  }

  // A node that is about to be ready lets a client wait. Otherwise the client should try another.
  void welcome(const ListenerSettings& listener, const std::shared_ptr<Connection>& connection) {
    const auto is_open = [&] { return listener.is_controller ? broker_ != nullptr : is_serving_; };
    if (!wait_until(env_, changed_, env_.clock.after(has_served_ ? 0s : 2s), is_open)) return;
    kafka::converse(env_, *broker_, listener, seating_, budget_, connection);
  }

  // Returns when it has stopped cleanly, or has failed and handed over.
  Result<void> run_broker() {
    broker_ = TRY(Broker::open(env_, settings_, claim_, peer::dialer(env_, papers())));
    health_.watch(broker_.get());
    if (hooks_.on_broker) hooks_.on_broker(broker_.get());
    changed_.notify();

    wait_for_broker([&] { return broker_->has_joined(); });
    if (broker_->has_joined()) begin_serving();
    const Instant began = env_.clock.now();
    wait_for_broker([] { return false; });
    if (env_.clock.now() - began > 1min) pause_ = shortest_pause;

    const Result<void> health = broker_->health();
    if (health.code() != ErrorCode::inconsistent_cluster_id) broker_->hand_over();
    TRY(health);
    servers_.stop();
    conversations_.stop();
    health_.watch(nullptr);
    listeners_ = {};
    TRY(broker_->stop());
    env_.log.info("stopped, with all data synced");
    return {};
  }

  peer::Papers papers() const {
    const auto pass_for = [this](const Address& callee) {
      return broker_ ? kafka::pass_for(*broker_, callee) : "";
    };
    return {settings_.security.to_controllers, settings_.security.to_brokers, pass_for};
  }

  void wait_for_broker(const std::function<bool()>& holds) {
    const Watch watch{broker_->changed(), env_.tasks.current()};
    wait(env_, changed_, [&] { return holds() || must_stop_ || !broker_->health(); });
  }

  void begin_serving() {
    is_serving_ = has_served_ = true;
    changed_.notify();
    for (std::size_t i = 0; i < listeners_.kafka.size(); ++i) {
      const ListenerSettings& listener = settings_.listeners[i];
      env_.log.info("{} listener {} on {}, advertised as {}",
                    listener.is_controller ? "controller" : "Kafka", listener.name,
                    to_string(listeners_.kafka[i]->address()), to_string(listener.advertised));
    }
    if (listeners_.http) env_.log.info("HTTP on {}", to_string(listeners_.http->address()));
    env_.log.info("ready: cluster {}, {} topic(s), {} partition(s), data in {}",
                  to_string(broker_->cluster_id()), broker_->image().topics().size(),
                  broker_->image().partition_count(), settings_.log_dir);
    if (hooks_.on_ready) hooks_.on_ready(listeners_.addresses);
  }

  // Waits until the disk works.
  Result<void> prepare_to_reopen() {
    // What it knows of the cluster is going stale. That matters only if there are other brokers.
    if (!is_serving_ || broker_->image().brokers().size() > 1) close_broker();
    env_.log.error("{}; this node is out of service, and will try again by itself",
                   trouble_.error().message);
    do {
      const auto is_over = [&] { return must_stop_; };
      if (wait_until(env_, changed_, env_.clock.after(pause_), is_over)) return trouble_;
    } while (!probe_disk(env_, settings_.log_dir));
    pause_ = std::min(pause_ * 2, longest_pause);
    env_.probes.reached("a node opens its data folder again");
    close_broker();
    return await(env_, env_.disk.settle());
  }

  void close_broker() {
    const std::unique_ptr<Broker> closing = std::move(broker_);
    is_serving_ = false;
    if (closing && hooks_.on_broker) hooks_.on_broker(nullptr);
    health_.watch(nullptr);
    conversations_.stop();
  }

  static constexpr std::chrono::seconds shortest_pause{1};
  static constexpr std::chrono::seconds longest_pause{8};

  const Env& env_;
  const BrokerSettings settings_;
  const NodeHooks& hooks_;
  Listeners listeners_;
  ClaimedFolder claim_;
  std::unique_ptr<Broker> broker_;
  // Why there is no broker, when there is none.
  Result<void> trouble_ = Error{ErrorCode::broker_not_available, "recovering the data folder"};
  bool is_serving_ = false;
  bool has_served_ = false;
  bool must_stop_ = false;
  std::chrono::seconds pause_ = shortest_pause;
  Signal changed_;
  HealthRoutes health_;
  kafka::Seating seating_;
  kafka::RequestBudget budget_;
  Scope conversations_;
  Scope servers_;
};

}  // namespace

Result<void> run_node(const Env& env, BrokerSettings settings, const NodeHooks& hooks) {
  // Before the data folder, so that a taken port leaves nothing behind.
  Listeners listeners = TRY(bind_listeners(env, settings));
  return Node{env, std::move(settings), hooks, std::move(listeners)}.run();
}

}  // namespace reprise
