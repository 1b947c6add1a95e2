#include "sim/kit/plan_reader.hpp"

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace reprise::testkit {
namespace {

using sim::Value;

template <class T>
T accepted(Result<T> result) {
  if (!result) throw std::invalid_argument{result.error().message};
  return std::move(result).value();
}

class Table {
 public:
  Table(std::string key, std::string origin)
      : value_{Value::Type::table, std::move(key), std::move(origin)} {}

  void put(std::string key, const auto& item) {
    add({Value::Type::untyped, std::move(key), value_.origin, fmt::to_string(item)});
  }
  void put(std::string key, Milliseconds time) {
    put(std::move(key), fmt::format("{}ms", time.count()));
  }
  void put(std::string key, const Properties& properties) {
    Table table{std::move(key), value_.origin};
    for (const auto& [name, text] : properties) table.put(name, text);
    add(table.value());
  }
  void add(Value item) { value_.items.push_back(std::move(item)); }

  template <class T>
  void put_each(const std::string& key, const std::vector<T>& items, std::string_view member,
                Value (*convert)(const T&, std::string origin)) {
    Value list{Value::Type::list, key, value_.origin};
    for (const T& item : items) {
      list.items.push_back(convert(item, fmt::format("Plan::{}[{}]", member, list.items.size())));
    }
    add(std::move(list));
  }

  const Value& value() const { return value_; }

 private:
  Value value_;
};

Value topic_table(const NewTopic& topic, std::string origin) {
  Table table{"topic", std::move(origin)};
  table.put("name", topic.name);
  if (topic.partitions != -1) table.put("partitions", topic.partitions);
  if (topic.replicas != -1) table.put("replicas", topic.replicas);
  table.put("config", topic.config);
  return table.value();
}

Value feed_table(const Feed& feed, std::string origin) {
  Table table{"producer", std::move(origin)};
  table.put("topic", feed.topic);
  table.put("rate", feed.rate);
  table.put("config", feed.config);
  return table.value();
}

Value fault_table(const Fault& fault, std::string origin) {
  Table table{"fault", std::move(origin)};
  table.put("do", fault.what);
  table.put("at", fault.at);
  if (!fault.target.empty()) table.put("target", fault.target);
  if (fault.lasts) table.put("for", *fault.lasts);
  Value value = table.value();
  for (const auto& [key, text] : fault.options) {
    const Result<void> applied = sim::apply_override(value, fmt::format("{}={}", key, text));
    if (!applied) throw std::invalid_argument{applied.error().message};
  }
  return value;
}

}  // namespace

sim::Scenario scenario_of(const Plan& plan, bool has_program) {
  Table cluster{"cluster", "Plan"};
  cluster.put("brokers", plan.brokers);
  cluster.put("config", plan.config);
  Table app{"app", "Plan"};
  app.put("instances", has_program ? plan.apps : 0);
  if (!plan.group.empty()) app.put("group", plan.group);
  app.put("settle", plan.settle);

  Table root{"", "Plan"};
  root.put("version", sim::scenario_version);
  root.put("seed", plan.seed);
  root.put("duration", plan.duration);
  root.add(cluster.value());
  root.add(app.value());
  root.put_each("topic", plan.topics, "topics", topic_table);
  root.put_each("producer", plan.feeds, "feeds", feed_table);
  root.put_each("fault", plan.faults, "faults", fault_table);
  return accepted(sim::read_scenario("the run", root.value(), sim::AppKind::inside));
}

sim::Fault fault_of(const Fault& fault, const sim::Scenario& scenario,
                    std::span<const sim::TopicPlan> present_topics) {
  return accepted(sim::read_added_fault(fault_table(fault, "the fault"), scenario, present_topics));
}

}  // namespace reprise::testkit
