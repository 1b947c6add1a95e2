// `reprise cluster local`
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <deque>
#include <filesystem>

#include "core/env/scope.hpp"
#include "net/client/run_until.hpp"
#include "real/bridge/process_tree.hpp"
#include "real/commands/call.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/spelling.hpp"
#include "real/runtime/reserved_port.hpp"

namespace reprise::cli {
namespace {

constexpr std::int64_t most_local_brokers = 20;
// From a broker's Kafka port, so that 9092 comes with the usual 9644.
constexpr std::int64_t controller_port_distance = 100;
constexpr std::int64_t http_port_distance = 552;

struct LocalNode {
  std::int64_t id = 0;
  std::string kafka;
  std::string controller;
  std::string http;
  bridge::Command command;
  std::unique_ptr<bridge::ProcessTree> process;
  std::optional<Instant> restart_at;
};

class LocalCluster {
 public:
  Result<void> plan(const Arguments& arguments) {
    constexpr std::int64_t highest_port = 65'535 - http_port_distance - most_local_brokers;
    const std::int64_t count =
        TRY(arguments.number("--brokers", 1, most_local_brokers)).value_or(3);
    const std::int64_t first_port = TRY(arguments.number("--port", 0, highest_port)).value_or(9092);
    TRY(parse_pairs("--set", arguments.all("--set")));
    std::vector<std::string> voters;
    for (std::int64_t i = 0; i < count; ++i) {
      const auto address = [&](std::int64_t distance) {
        if (first_port == 0) return to_string(ports_.emplace_back().address());
        return fmt::format("127.0.0.1:{}", first_port + distance + i);
      };
      nodes_.push_back(
          {i + 1, address(0), address(controller_port_distance), address(http_port_distance)});
      if (i < (count < 3 ? 1 : 3)) {
        voters.push_back(fmt::format("{}@{}", i + 1, nodes_.back().controller));
      }
    }
    for (LocalNode& node : nodes_) node.command = command_of(node, voters, arguments);
    return {};
  }

  Result<void> run(real::Runtime& runtime, const Output& output) {
    const Env& env = runtime.env();
    Scope listener{env};
    listener.spawn([&] {
      runtime.wait_for_stop_signal();
      is_stopped_ = true;
    });
    for (LocalNode& node : nodes_) {
      node.process = std::make_unique<bridge::ProcessTree>(node.command);
    }
    Result<void> started = await_brokers(env);
    if (started && !is_stopped_) {
      announce(output);
      while (!is_stopped_) keep_running(env);
    }
    stop(env);
    return started;
  }

 private:
  static bridge::Command command_of(const LocalNode& node, const std::vector<std::string>& voters,
                                    const Arguments& arguments) {
    const bool is_voter = node.id <= std::ssize(voters);
    const std::string controller_listener = is_voter ? ",CONTROLLER://" + node.controller : "";
    std::vector<std::string> settings{
        fmt::format("node.id={}", node.id),
        is_voter ? "process.roles=broker,controller" : "process.roles=broker",
        "listeners=PLAINTEXT://" + node.kafka + controller_listener,
        "advertised.listeners=PLAINTEXT://" + node.kafka,
        "controller.listener.names=CONTROLLER",
        fmt::format("controller.quorum.voters={}", fmt::join(voters, ",")),
        fmt::format("log.dirs={}/{}", arguments.text("--dir", "cluster"), node.id),
        "http.listener=" + node.http};
    std::ranges::copy(arguments.all("--set"), std::back_inserter(settings));
    bridge::Command command{{std::filesystem::read_symlink("/proc/self/exe"), "serve"}};
    for (const std::string& setting : settings) command.words.push_back("--set=" + setting);
    return command;
  }

  std::string bootstrap_servers() const {
    std::vector<std::string> servers;
    servers.reserve(nodes_.size());
    for (const LocalNode& node : nodes_) servers.push_back(node.kafka);
    return fmt::to_string(fmt::join(servers, ","));
  }

  // Every broker must know of all, or a topic made at once would miss some.
  bool is_up(admin::Cluster& cluster) const {
    const Result<std::vector<NodeId>> live = cluster.live_brokers();
    if (!live || live->size() < nodes_.size()) return false;
    wire::MetadataRequest about_no_topic;
    about_no_topic.topics.emplace();
    return std::ranges::all_of(*live, [&](NodeId broker) {
      const auto seen = cluster.ask(broker, about_no_topic);
      return seen && seen->brokers.size() >= nodes_.size();
    });
  }

  Result<void> await_brokers(const Env& env) {
    admin::Cluster cluster{
        env, TRY(client::load_admin_settings({{"bootstrap.servers", bootstrap_servers()}}))};
    bool is_ready = false;
    while (!is_ready && !is_stopped_) {
      sleep_for(env, Call::pause);
      client::run_until(env, env.clock.after(std::chrono::seconds{2}),
                        [&] { is_ready = is_up(cluster); });
      for (LocalNode& node : nodes_) {
        const std::optional<int> status = node.process->exit_status();
        if (!status) continue;
        return fail(*status == 2 ? ErrorCode::invalid_config : ErrorCode::broker_not_available,
                    "broker {} did not start; it has said why above", node.id);
      }
    }
    return {};
  }

  void announce(const Output& output) const {
    Table brokers{{"broker", "kafka", "http"}};
    for (const LocalNode& node : nodes_) brokers.add({node.id, node.kafka, "http://" + node.http});
    output.findings({{{"bootstrap_servers", bootstrap_servers()}}, {{"brokers", brokers}}});
    std::fflush(stdout);
  }

  void keep_running(const Env& env) {
    constexpr std::chrono::seconds downtime{5};
    for (LocalNode& node : nodes_) {
      const std::optional<int> status = node.process->exit_status();
      if (status && !node.restart_at) {
        remark(fmt::format("broker {} has ended with status {}; it starts again in {} seconds",
                           node.id, *status, downtime.count()));
        node.restart_at = env.clock.after(downtime);
      } else if (node.restart_at && env.clock.now() >= *node.restart_at) {
        node.process = std::make_unique<bridge::ProcessTree>(node.command);
        node.restart_at.reset();
      }
    }
    sleep_for(env, Call::pause);
  }

  // What has not ended by the deadline is killed with its tree.
  void stop(const Env& env) {
    const Instant deadline = env.clock.after(std::chrono::minutes{1});
    for (LocalNode& node : nodes_) node.process->send(SIGTERM);
    for (LocalNode& node : nodes_) {
      while (!node.process->exit_status() && env.clock.now() < deadline) {
        sleep_for(env, Call::pause);
      }
    }
  }

  std::deque<real::ReservedPort> ports_;
  std::vector<LocalNode> nodes_;
  bool is_stopped_ = false;
};

Result<void> cluster_local(const Arguments& arguments) {
  LocalCluster cluster;
  TRY(cluster.plan(arguments));
  Result<void> outcome;
  real::Runtime runtime{{.log_level = Level::warning, .catch_stop_signals = true}};
  runtime.run([&](const Env&) { outcome = cluster.run(runtime, Output{arguments.has("--json")}); });
  return outcome;
}

}  // namespace

Command cluster_local_command() {
  return {"local",
          "Run a cluster of real processes on this machine",
          "reprise cluster local --brokers 3\n"
          "reprise cluster local --port 0 --dir /tmp/trial --set num.partitions=6 --json",
          {{"--brokers", "N", "How many (3)"},
           {"--port", "P", "The first for Kafka (9092); 0 picks free ports"},
           {"--dir", "DIR", "Where their data is kept (cluster)"},
           {"--set", "KEY=VALUE", "A setting of every broker", Occurs::any_times},
           json_option()},
          cluster_local};
}

}  // namespace reprise::cli
