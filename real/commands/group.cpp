// `reprise group`
#include "net/admin/groups.hpp"
#include "net/admin/offset_reset.hpp"
#include "real/commands/call.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/spelling.hpp"

namespace reprise::cli {
namespace {

Table lag_table(const std::vector<admin::GroupView>& groups) {
  Table table{{"group", "topic", "partition", "committed", "end", "lag", "member"}};
  for (const admin::GroupView& group : groups) {
    for (const admin::GroupPosition& one : group.positions) {
      table.add({group.id, one.partition.topic, one.partition.partition, one.committed, one.end,
                 one.lag(), one.member.empty() ? Cell{} : Cell{one.member}});
    }
  }
  return table;
}

Result<void> group_list(Call& call) {
  Table table{{"group", "state", "type", "members", "lag"}};
  for (const admin::GroupView& group : TRY(call.ask(admin::describe_groups))) {
    table.add({group.id, group.state, group.type, group.members.size(), group.lag()});
  }
  call.output.table(table);
  return {};
}

Result<void> group_lag(Call& call) {
  if (call.arguments.has("group")) {
    const admin::GroupView group =
        TRY(call.ask(admin::describe_group, call.arguments.text("group")));
    call.output.table(lag_table({group}));
  } else {
    call.output.table(lag_table(TRY(call.ask(admin::describe_groups))));
  }
  return {};
}

Result<void> group_describe(Call& call) {
  const admin::GroupView group = TRY(call.ask(admin::describe_group, call.arguments.text("group")));
  Table members{{"member", "instance", "client_id", "host", "partitions"}};
  for (const admin::MemberView& one : group.members) {
    members.add({one.id, one.instance_id, one.client_id, one.host, one.assignment.size()});
  }
  call.output.findings({{{"group", group.id},
                         {"state", group.state},
                         {"type", group.type},
                         {"assignor", group.assignor},
                         {"coordinator", group.coordinator},
                         {"lag", group.lag()}},
                        {{"members", members}, {"partitions", lag_table({group})}}});
  return {};
}

Result<admin::ResetTarget> reset_target_of(const Call& call) {
  constexpr std::int64_t furthest = std::numeric_limits<std::int64_t>::max();
  const Arguments& arguments = call.arguments;
  TRY(arguments.at_most_one_of("--to", "--shift"));
  if (const auto shift = TRY(arguments.number("--shift", -furthest, furthest))) {
    return admin::ResetTarget{admin::ResetTo::shift, *shift};
  }
  if (!arguments.has("--to")) return bad_usage("give --to or --shift");
  return parse_log_position(arguments.text("--to"), call.env.clock.wall());
}

Result<void> group_reset(Call& call) {
  const admin::ResetTarget target = TRY(reset_target_of(call));
  const std::vector<admin::TopicChoice> topics = TRY(parse_topics(call.arguments.all("--topic")));
  const admin::ResetPlan plan =
      TRY(call.ask(admin::plan_reset, call.arguments.text("group"), topics, target));
  const bool is_dry = call.arguments.has("--dry-run");
  if (!is_dry) TRY(call.ask(admin::apply_reset, plan));

  Table table{{"topic", "partition", "old_offset", "new_offset"}};
  for (const auto& [partition, from, to] : plan.changes) {
    table.add({partition.topic, partition.partition, from, to});
  }
  call.output.table(table);
  if (is_dry) remark("a dry run: no offset was moved");
  return {};
}

Result<void> group_delete(Call& call) {
  const std::vector<std::string>& groups = call.arguments.all("groups");
  for (const std::string& group : groups) TRY(call.ask(admin::delete_group, group));
  call.output.outcome("deleted " + count_of(std::ssize(groups), "group"), {{"deleted", groups}});
  return {};
}

}  // namespace

Command group_command() {
  const Option group{"group", "GROUP", "The group's id", Occurs::once};
  const Command list{"list", "List the groups", "reprise group list"};
  const Command lag{"lag",
                    "Show how far behind groups are, partition by partition",
                    "reprise group lag billing\nreprise group lag --json",
                    {{"group", "GROUP", "Only this one"}}};
  const Command describe{
      "describe", "Show a group's members and offsets", "reprise group describe billing", {group}};
  const Command reset{
      "reset",
      "Move the offsets of a group that has no members",
      "reprise group reset billing --to 2025-01-31T09:30:00Z --dry-run\n"
      "reprise group reset billing --topic orders:0,2 --shift -100",
      {group,
       {"--to", "earliest|latest|OFFSET|TIME", "Where to; 2h is two hours ago"},
       {"--shift", "N", "How far, forwards or back"},
       {"-t,--topic", "TOPIC[:P,P]", "Else all that it has offsets for", Occurs::any_times},
       {"--dry-run", "", "Only show where they would go"}}};
  const Command remove{"delete",
                       "Delete groups, with their offsets",
                       "reprise group delete billing",
                       {{"groups", "GROUP", "Their ids", Occurs::at_least_once}}};
  return command_family(
      "group", "Look at consumer groups, and move their offsets",
      {calling_cluster(list, group_list), calling_cluster(lag, group_lag),
       calling_cluster(describe, group_describe), calling_cluster(reset, group_reset),
       calling_cluster(remove, group_delete)});
}

}  // namespace reprise::cli
