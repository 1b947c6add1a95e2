#include "tests/core/controller/desk.hpp"

#include "core/controller/messages.hpp"

namespace reprise {

NodeList brokers(std::string_view digits) {
  NodeList nodes;
  for (const char digit : digits) nodes.push_back({digit - '0'});
  return nodes;
}

std::string digits_of(const NodeList& nodes) {
  std::string digits;
  for (const NodeId node : nodes) digits += std::to_string(node.value);
  return digits;
}

Desk::Desk(int count) {
  for (int broker = 1; broker <= count; ++broker) restart(broker);
}

std::string_view Desk::ask(const Change& change, const Uuid& request) {
  last_decision.clear();
  const Change received = decode_change(encode_change(change)).value();
  const Result<Decision> decision = decide(grounds, received, request);
  if (!decision) return name_of(decision.code());
  apply(*decision);
  return "done";
}

void Desk::apply(const Decision& decision) {
  for (const MetadataRecord& record : decision) {
    const MetadataRecord decoded = decode_metadata_record(encode_metadata_record(record)).value();
    invariant(decoded == record, "a record survives its encoding");
    image.apply(decoded);
  }
  last_decision = decision;
}

void Desk::create(std::string_view replicas, SettingValues settings) {
  const CreateTopic topic{"orders", {}, {}, {brokers(replicas)}, std::move(settings)};
  invariant(ask(topic) == "done", "the story's topic is created");
}

RegisterBroker Desk::registration(int broker) {
  const BrokerImage* old = image.broker({broker});
  BrokerRegistered life{.id = {broker}, .directory = random.uuid()};
  if (old != nullptr) life = *old;
  life.incarnation = random.uuid();
  return {life};
}

void Desk::restart(int broker) {
  invariant(ask(registration(broker)) == "done", "a broker with its folder registers");
}

void Desk::restart_in_doubt(int broker) {
  const RegisterBroker doubtful{registration(broker).broker, {orders()}};
  invariant(ask(doubtful) == "done", "a broker in doubt registers");
}

void Desk::silence(std::string_view digits) {
  apply(fence(grounds, brokers(digits)));
}

void Desk::bring_back(int broker) {
  apply(unfence(grounds, {broker}));
}

ChangeIsrs Desk::proposal(std::string_view isr) const {
  IsrProposal proposal{orders(), state().leader_epoch, state().partition_epoch};
  for (const NodeId node : brokers(isr)) proposal.isr.push_back({node, epoch_of(node.value)});
  return {state().leader, epoch_of(state().leader.value), {proposal}};
}

void Desk::set_isr(std::string_view isr) {
  invariant(ask(proposal(isr)) == "done", "a leader is heard");
}

std::string_view Desk::reassign(std::string_view replicas) {
  return ask(Reassign{{"orders", 0}, brokers(replicas)});
}

std::string_view Desk::cancel_reassignment() {
  return ask(Reassign{{"orders", 0}});
}

std::string Desk::survey(const std::map<int, LogEnd>& logs) {
  if (state().leader.known()) return "";
  NodeList asked;
  for (const auto& [broker, requests] : surveys.questions({orders()})) {
    asked.push_back(broker);
    const auto log = logs.find(broker.value);
    if (log == logs.end()) continue;
    const Survey::Outcome outcome =
        surveys.hear(broker, requests.front(), {epoch_of(broker.value), {log->second}}, now);
    apply(outcome.decision);
    warnings.insert(warnings.end(), outcome.warnings.begin(), outcome.warnings.end());
  }
  return digits_of(asked);
}

std::string Desk::standing() const {
  const PartitionState& shown = state();
  std::string text = shown.leader.known() ? fmt::format("leader {}", shown.leader) : "no leader";
  const auto add = [&](std::string_view name, NodeList nodes) {
    std::ranges::sort(nodes);
    if (!nodes.empty()) text += fmt::format(", {} {}", name, digits_of(nodes));
  };
  add("isr", shown.isr);
  add("eligible", shown.eligible);
  add("last", shown.last_eligible);
  add("adding", shown.adding);
  add("removing", shown.removing);
  return text;
}

std::string Desk::placement_of(std::string_view topic) const {
  std::string text;
  for (const PartitionState& partition : image.topic(topic)->partitions) {
    if (!text.empty()) text += ' ';
    text += digits_of(partition.replicas);
  }
  return text;
}

}  // namespace reprise
