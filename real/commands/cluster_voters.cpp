// `reprise cluster voters`
#include <algorithm>

#include "net/admin/quorum.hpp"
#include "real/commands/call.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/spelling.hpp"

namespace reprise::cli {
namespace {

Result<NodeId> node_argument(const Call& call) {
  return NodeId{static_cast<std::int32_t>(TRY(call.arguments.number("id", 0)).value_or(0))};
}

Result<void> voters_list(Call& call) {
  const admin::QuorumView quorum = TRY(call.ask(admin::describe_quorum));
  Table table{{"node", "role", "address", "directory", "lag", "in_touch"}};
  const auto add = [&](const admin::QuorumNode& node, const char* role) {
    table.add({node.id, role, node.address ? Cell{to_string(*node.address)} : Cell{},
               node.directory.known() ? Cell{to_string(node.directory)} : Cell{}, node.lag,
               node.is_in_touch});
  };
  for (const auto& node : quorum.voters) add(node, node.id == quorum.leader ? "leader" : "voter");
  for (const auto& node : quorum.observers) add(node, "observer");
  call.output.table(table);
  return {};
}

Result<bool> is_voter(Call& call, NodeId node) {
  const admin::QuorumView quorum = TRY(call.ask(admin::describe_quorum));
  return std::ranges::count(quorum.voters, node, &admin::QuorumNode::id) > 0;
}

// In both of these, an attempt whose answer was lost may have done what the next one finds done.
Result<void> voters_add(Call& call) {
  const NodeId node = TRY(node_argument(call));
  const Address address = TRY(parse_host_and_port(call.arguments.text("address")));
  const bool was_voter = TRY(is_voter(call, node));
  const Result<void> added =
      call.ask(admin::add_voter, node, address, call.arguments.text("--listener", "CONTROLLER"));
  if (was_voter || added.code() != ErrorCode::duplicate_voter) TRY(added);
  call.output.outcome(fmt::format("node {} is now a voter", node), {{"added", node}});
  return {};
}

Result<void> voters_remove(Call& call) {
  const NodeId node = TRY(node_argument(call));
  const bool was_voter = TRY(is_voter(call, node));
  const Result<void> removed = call.ask(admin::remove_voter, node);
  if (!was_voter || removed.code() != ErrorCode::voter_not_found) TRY(removed);
  call.output.outcome(fmt::format("node {} is no longer a voter", node), {{"removed", node}});
  return {};
}

}  // namespace

Command cluster_voters_command() {
  const Option id{"id", "ID", "Its node.id", Occurs::once};
  const Command list{"list", "List the voters and the observers", "reprise cluster voters list"};
  const Command add{"add",
                    "Make a voter of a running controller",
                    "reprise cluster voters add 4 node4.example:9093",
                    {id,
                     {"address", "HOST:PORT", "Of its controller listener", Occurs::once},
                     {"--listener", "NAME", "That listener's name (CONTROLLER)"}}};
  const Command remove{
      "remove", "Take a voter out, live or dead", "reprise cluster voters remove 3", {id}};
  return command_family("voters", "Look at the quorum, and change it",
                        {calling_cluster(list, voters_list), calling_cluster(add, voters_add),
                         calling_cluster(remove, voters_remove)});
}

}  // namespace reprise::cli
