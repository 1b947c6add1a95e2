// What the generators choose from.
#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>
#include <reprise/cluster.hpp>

#include "core/base/text.hpp"

namespace reprise::testkit::inline v1 {
namespace {

// Any length, to say that it has one.
constexpr Milliseconds a_while{1000};

std::vector<std::string> nodes_of_note(const Plan& plan) {
  std::vector<std::string> targets{"controller"};
  for (const NewTopic& topic : plan.topics) {
    targets.push_back(fmt::format("leader:{}-0", topic.name));
  }
  if (!plan.group.empty()) targets.push_back("coordinator:" + plan.group);
  for (int id = 1; id <= plan.brokers; ++id) targets.push_back(fmt::format("broker:{}", id));
  return targets;
}

std::vector<Fault> faults_of_apps(const Plan& plan) {
  std::vector<Fault> faults;
  for (int index = 0; index < plan.apps; ++index) {
    const std::string app = plan.apps == 1 ? "app" : fmt::format("app:{}", index);
    for (const char* what : {"crash", "pause", "isolate", "power-loss", "crash", "stop"}) {
      faults.push_back({.what = what, .target = app, .lasts = a_while});
    }
    faults.push_back({.what = "reset", .target = app});
  }
  return faults;
}

std::vector<Fault> faults_of_the_cluster(const Plan& plan) {
  const Properties guarded{{"guarded", "true"}};
  std::vector<Fault> faults;
  for (const std::string& target : nodes_of_note(plan)) {
    for (const char* what : {"crash", "power-loss", "stop"}) {
      faults.push_back({.what = what, .target = target, .lasts = a_while, .options = guarded});
    }
    for (const char* what : {"pause", "isolate", "slow-network"}) {
      faults.push_back({.what = what, .target = target, .lasts = a_while});
    }
  }
  for (int id = 1; id <= plan.brokers && plan.brokers > 1; ++id) {
    faults.push_back({.what = "lag", .target = fmt::format("broker:{}", id), .lasts = a_while});
  }
  for (const char* api : {"Produce", "Produce", "OffsetCommit", "TxnOffsetCommit", "EndTxn"}) {
    for (const char* what : {"drop-request", "drop-response", "delay-request"}) {
      faults.push_back({.what = what, .target = "all", .options = {{"api", api}}});
    }
  }
  return faults;
}

}  // namespace

// The app's come first, where shrinking ends; and so often that they are about half of all.
std::vector<Fault> possible_faults(const Plan& plan, const std::vector<std::string>& kinds) {
  const std::vector<Fault> of_apps = faults_of_apps(plan);
  const std::vector<Fault> of_cluster = faults_of_the_cluster(plan);
  std::vector<Fault> faults;
  while (!of_apps.empty() && faults.size() < of_cluster.size()) {
    faults.insert(faults.end(), of_apps.begin(), of_apps.end());
  }
  faults.insert(faults.end(), of_cluster.begin(), of_cluster.end());

  for (const std::string& kind : kinds) {
    if (std::ranges::count(faults, kind, &Fault::what) > 0) continue;
    throw std::invalid_argument{fmt::format("no {} fault is drawn for this Plan", quote(kind))};
  }
  const auto is_unwanted = [&](const Fault& fault) {
    return !kinds.empty() && std::ranges::count(kinds, fault.what) == 0;
  };
  std::erase_if(faults, is_unwanted);
  return faults;
}

Choices harmless_broker_settings() {
  return {{"broker.session.timeout.ms", {"3000", "9000"}},
          {"group.initial.rebalance.delay.ms", {"500", "3000"}},
          {"log.index.interval.bytes", {"256"}},
          {"log.segment.bytes", {"4096", "65536"}},
          {"offsets.topic.num.partitions", {"1", "5"}},
          {"replica.fetch.max.bytes", {"1024"}},
          {"replica.lag.time.max.ms", {"2000", "10000"}}};
}

}  // namespace reprise::testkit::inline v1
