#include "real/bridge/sim_routes.hpp"

#include <algorithm>
#include <span>

#include <nlohmann/json.hpp>

#include "core/env/wait.hpp"
#include "net/http/guard.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::bridge {
namespace {

using Json = nlohmann::ordered_json;

http::Response with_json(unsigned status, const Json& json) {
  return {status, json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n',
          "application/json"};
}

http::Response refusal(unsigned status, std::string_view reason) {
  return with_json(status, {{"error", reason}});
}

Result<sim::Value> value_of(const Json& json, const std::string& key, int depth) {
  using Type = sim::Value::Type;
  constexpr int deepest = 4;
  if (depth > deepest || json.is_null()) {
    return fail(ErrorCode::invalid_config, "no fault has a null, or tables so deep");
  }
  sim::Value value{json.is_array() ? Type::list : Type::table, key, "the request"};
  if (json.is_structured()) {
    for (const auto& item : json.items()) {
      value.items.push_back(
          TRY(value_of(item.value(), json.is_array() ? key : item.key(), depth + 1)));
    }
    return value;
  }
  value.text = json.is_string() ? json.get<std::string>() : json.dump();
  if (json.is_string()) value.type = Type::string;
  if (json.is_boolean()) value.type = Type::boolean;
  if (json.is_number()) value.type = json.is_number_integer() ? Type::integer : Type::real;
  return value;
}

Result<sim::Fault> read_posted_fault(const std::string& body, sim::Cluster& cluster,
                                     const sim::Scenario& scenario) {
  constexpr std::size_t longest = 16 * 1024;
  const Json json = body.size() > longest ? Json{} : Json::parse(body, nullptr, false);
  if (!json.is_object()) {
    return Error{ErrorCode::invalid_config,
                 R"(send one short JSON object, as in {"do": "crash", "target": "broker:1"})"};
  }
  return sim::read_added_fault(TRY(value_of(json, "fault", 0)), scenario, cluster.present_topics());
}

double seconds_of(sim::Time time) {
  return static_cast<double>(time / std::chrono::milliseconds{1}) / 1000;
}

Json ids_as_json(const std::vector<NodeId>& ids) {
  Json numbers = Json::array();
  for (const NodeId id : ids) numbers.push_back(id.value);
  return numbers;
}

Json id_or_null(NodeId id) {
  return id.known() ? Json(id.value) : Json{};
}

Json nodes_of(sim::Cluster& cluster) {
  Json nodes = Json::array();
  for (const NodeId id : cluster.shape().nodes()) {
    const sim::Actor& node = cluster.node(id);
    const char* state = node.machine().paused() ? "frozen" : "running";
    nodes.push_back({{"id", id.value}, {"state", node.running() ? state : "down"}});
    if (!cluster.shape().is_broker(id)) continue;
    const auto index = static_cast<std::size_t>(id.value - 1);
    nodes.back()["address"] = to_string(cluster.shape().outside_addresses.at(index));
  }
  return nodes;
}

Json partitions_of(sim::Cluster& cluster) {
  Json partitions = Json::object();
  for (const sim::TopicPlan& topic : cluster.present_topics()) {
    for (std::int32_t index = 0; index < topic.partitions; ++index) {
      const TopicPartition name{topic.name, index};
      const PartitionState& state = *cluster.lookout().state_of(name);
      partitions[to_string(name)] = {{"leader", id_or_null(state.leader)},
                                     {"epoch", state.leader_epoch.value},
                                     {"replicas", ids_as_json(state.replicas)},
                                     {"isr", ids_as_json(state.isr)}};
    }
  }
  return partitions;
}

Json faults_of(const sim::Nemesis& nemesis) {
  Json faults = Json::array();
  for (const sim::Spell& spell : nemesis.spells()) {
    if (spell.until) continue;
    faults.push_back({{"do", sim::name_of(spell.fault.kind)},
                      {"target", sim::name_of(spell.fault.target)},
                      {"since", seconds_of(spell.from)}});
  }
  return faults;
}

Json story_of(const sim::History& history) {
  constexpr std::size_t most_events = 200;
  const std::span<const sim::Event> events = history.events;
  Json story = Json::array();
  for (const sim::Event& event : events.last(std::min(events.size(), most_events))) {
    story.push_back({{"t", seconds_of(event.at)}, {"text", event.text}});
  }
  return story;
}

http::Response state_of(sim::Stage& stage) {
  sim::Cluster& cluster = stage.cluster();
  cluster.look();
  return with_json(200,
                   {{"t", seconds_of(cluster.world().now())},
                    {"seed", cluster.world().seed()},
                    {"is_whole", !cluster.lookout().what_is_amiss()},
                    {"controller", id_or_null(cluster.current_controller().value_or(NodeId{}))},
                    {"nodes", nodes_of(cluster)},
                    {"partitions", partitions_of(cluster)},
                    {"faults", faults_of(stage.nemesis())},
                    {"story", story_of(cluster.history())}});
}

void await_next_instant(const Env& env, sim::World& world) {
  const Promise<void> passed;
  world.after(Duration{1}, [passed] { passed.complete({}); });
  await(env, passed.future()).value();
}

}  // namespace

http::Response answer_sim_route(const Env& env, const http::Request& request, sim::Stage& stage,
                                const sim::Scenario& scenario) {
  if (!http::is_for_our_host(request, {}) || http::is_from_foreign_page(request)) {
    return refusal(403, "this is for the console, and for programs on this machine");
  }
  const bool is_state = request.path == "/api/v1/sim/state";
  const bool is_fault = request.path == "/api/v1/sim/faults";
  if (!is_state && !is_fault && request.path != "/api/v1/sim/heal") {
    return refusal(404, "there are GET /api/v1/sim/state, and POST /api/v1/sim/faults and /heal");
  }
  if (request.method != (is_state ? "GET" : "POST")) {
    return refusal(405, is_state ? "use GET" : "use POST");
  }
  if (is_fault) {
    const Result<sim::Fault> fault = read_posted_fault(request.body, stage.cluster(), scenario);
    if (!fault) return refusal(400, fault.error().message);
    stage.nemesis().add(*fault);
  } else if (!is_state) {
    stage.nemesis().heal();
  }
  await_next_instant(env, stage.cluster().world());
  return state_of(stage);
}

}  // namespace reprise::bridge
