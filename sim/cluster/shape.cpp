#include "sim/cluster/shape.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "sim/cluster/actor.hpp"

namespace reprise::sim {
namespace {

constexpr std::uint16_t kafka_port = 9092;
constexpr std::uint16_t controller_port = 9093;
constexpr std::uint16_t gate_port = 9094;
constexpr std::string_view client_user = "client";
constexpr std::string_view client_password = "of-clients";

std::string joined_by_commas(const std::vector<std::string>& items) {
  return fmt::to_string(fmt::join(items, ","));
}

std::string list_voters(const Shape& shape) {
  std::vector<std::string> voters;
  for (const NodeId id : shape.nodes()) {
    if (!shape.is_voter(id)) continue;
    voters.push_back(fmt::format("{}@{}:{}", id, machine_name(shape.name_of(id)), controller_port));
  }
  return joined_by_commas(voters);
}

void open_gate(const Shape& shape, NodeId id, SettingValues& place) {
  const Address& outside = shape.outside_addresses.at(static_cast<std::size_t>(id.value - 1));
  place["listeners"] += fmt::format(",OUTSIDE://:{}", gate_port);
  place["advertised.listeners"] = fmt::format(
      "PLAINTEXT://{},OUTSIDE://{}", to_string(shape.kafka_address(id)), to_string(outside));
  place["inter.broker.listener.name"] = "PLAINTEXT";
  place["listener.security.protocol.map"] =
      "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,OUTSIDE:PLAINTEXT";
}

// Clients and nodes share one listener, so all of them log in. The gate stays open.
void demand_logins(SettingValues& place) {
  place["listener.security.protocol.map"] =
      "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT,OUTSIDE:PLAINTEXT";
  place["sasl.jaas.config"] = "Simulated required username=node password=of-nodes;";
  place["sasl.initial.users"] = fmt::format("{}:{}", client_user, client_password);
}

Result<SecurityProtocol> protocol_in(const std::vector<SettingAssignment>& given) {
  SecurityProtocol protocol = SecurityProtocol::plaintext;
  for (const auto& [key, value, origin] : given) {
    if (key != "security.inter.broker.protocol") continue;
    protocol = parse_security_protocol(value).value_or(SecurityProtocol::plaintext);
    if (!uses_tls(protocol)) continue;
    return fail(ErrorCode::invalid_config,
                "{}: the simulator has no TLS: set {} to PLAINTEXT or SASL_PLAINTEXT", origin, key);
  }
  return protocol;
}

SettingValues place_of(const Shape& shape, NodeId id) {
  SettingValues place{{"node.id", fmt::to_string(id.value)}, {"http.listener", ""}};
  std::vector<std::string> roles;
  std::vector<std::string> listeners;
  if (shape.is_broker(id)) {
    roles.emplace_back("broker");
    listeners.push_back(fmt::format("PLAINTEXT://:{}", kafka_port));
    if (shape.racks > 0) {
      place["broker.rack"] = fmt::format("rack-{}", (id.value - 1) % shape.racks + 1);
    }
  }
  if (shape.is_voter(id)) roles.emplace_back("controller");
  // A lone node is set up as `reprise serve` is by default.
  if (shape.nodes().size() > 1) {
    place["controller.quorum.voters"] = list_voters(shape);
    if (shape.is_voter(id)) listeners.push_back(fmt::format("CONTROLLER://:{}", controller_port));
  }
  place["process.roles"] = joined_by_commas(roles);
  place["listeners"] = joined_by_commas(listeners);
  if (shape.is_broker(id) && !shape.outside_addresses.empty()) open_gate(shape, id, place);
  return place;
}

}  // namespace

std::vector<NodeId> Shape::nodes() const {
  std::vector<NodeId> ids;
  for (NodeId id{1}; id.value <= brokers + controllers; id = id.next()) ids.push_back(id);
  return ids;
}

std::string Shape::name_of(NodeId id) const {
  return fmt::format("{} {}", is_broker(id) ? "broker" : "controller", id);
}

Address Shape::kafka_address(NodeId id) const {
  return {machine_name(name_of(id)), kafka_port};
}

Address Shape::gate_address(NodeId id) const {
  return {machine_name(name_of(id)), gate_port};
}

Shape shape_of(const Plan& plan) {
  return {static_cast<int>(plan.brokers), static_cast<int>(plan.controllers),
          static_cast<int>(plan.voter_count()), static_cast<int>(plan.racks)};
}

bool is_set_by_simulator(std::string_view broker_setting) {
  constexpr auto names = std::to_array<std::string_view>(
      {"advertised.listeners", "broker.id", "controller.listener.names",
       "controller.quorum.bootstrap.servers", "controller.quorum.voters", "http.listener",
       "inter.broker.listener.name", "listener.security.protocol.map", "listeners", "node.id",
       "process.roles", "sasl.initial.users", "sasl.jaas.config"});
  return std::ranges::count(names, broker_setting) > 0;
}

SettingValues client_login_at(const BrokerSettings& broker) {
  const ListenerSecurity& security = broker.listeners.front().security;
  if (!uses_sasl(security.protocol)) return {};
  return {{"security.protocol", std::string{name_of(security.protocol)}},
          {"sasl.mechanism", std::string{name_of(security.mechanisms.front())}},
          {"sasl.username", std::string{client_user}},
          {"sasl.password", std::string{client_password}}};
}

Result<LoadedSettings> load_node_settings(const Shape& shape, NodeId id,
                                          std::vector<SettingAssignment> given) {
  for (const auto& [key, value, origin] : given) {
    if (!is_set_by_simulator(key)) continue;
    return fail(ErrorCode::invalid_config, "{}: the simulator sets {} itself: remove it", origin,
                key);
  }
  SettingValues place = place_of(shape, id);
  if (uses_sasl(TRY(protocol_in(given)))) demand_logins(place);
  for (const auto& [key, value] : place) given.push_back({key, value, "the simulator"});
  return load_broker_settings(given);
}

Result<LoadedSettings> load_node_settings(const Shape& shape, NodeId id,
                                          const SettingValues& config) {
  std::vector<SettingAssignment> given;
  for (const auto& [key, value] : config) given.push_back({key, value, "config"});
  return load_node_settings(shape, id, std::move(given));
}

}  // namespace reprise::sim
