// `reprise cluster`, with its `health` and `elect`.
#include "net/admin/health.hpp"
#include "net/admin/moves.hpp"
#include "real/commands/call.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/spelling.hpp"

namespace reprise::cli {
namespace {

Findings findings_of(const admin::Health& health) {
  Table brokers{{"broker", "address", "rack", "live", "replicas", "leaders"}};
  for (const admin::BrokerView& one : health.brokers) {
    const Cell address = one.address.port == 0 ? Cell{} : Cell{to_string(one.address)};
    brokers.add({one.id, address, one.rack, one.is_live, one.replicas, one.leaders});
  }
  Table problems{{"problem"}};
  for (const std::string& problem : health.problems()) problems.add({problem});
  const admin::QuorumView quorum = health.quorum.value_or(admin::QuorumView{});
  std::vector<NodeId> voters;
  voters.reserve(quorum.voters.size());
  for (const admin::QuorumNode& voter : quorum.voters) voters.push_back(voter.id);
  return {{{"healthy", problems.rows.empty()},
           {"cluster_id", health.cluster_id},
           {"controller", quorum.leader},
           {"voters", voters},
           {"topics", health.topics},
           {"partitions", health.partitions},
           {"offline", health.offline.size()},
           {"under_replicated", health.under_replicated.size()},
           {"moving", health.moving}},
          {{"brokers", brokers}, {"problems", problems}}};
}

Result<admin::Health> await_health(Call& call, Instant deadline) {
  while (true) {
    Result<admin::Health> health = call.ask(admin::check_health);
    const bool may_improve = health ? !health->problems().empty() : admin::may_pass(health.code());
    if (!may_improve || call.env.clock.now() >= deadline) return health;
    sleep_for(call.env, 2 * Call::pause);
  }
}

Result<void> cluster_health(Call& call) {
  const auto wait = TRY(parse_period(call.arguments.text("--wait", "0s")));
  const admin::Health health = TRY(await_health(call, call.env.clock.after(wait)));
  call.output.findings(findings_of(health));
  if (health.quorum_error && !admin::may_pass(health.quorum_error->code)) {
    remark("the quorum is left out: " + health.quorum_error->message);
  }
  const std::vector<std::string> problems = health.problems();
  if (problems.empty()) return {};
  return fail(ErrorCode::broker_not_available, "the cluster is not healthy: {}", problems.front());
}

Result<void> cluster_elect(Call& call) {
  const std::vector<admin::TopicChoice> chosen = TRY(parse_topics(call.arguments.all("--topic")));
  const bool is_unclean = call.arguments.has("--unclean");
  if (is_unclean && chosen.empty()) {
    return bad_usage("an unclean election may lose records; name its partitions with --topic");
  }
  const std::vector<admin::TopicView> topics =
      TRY(chosen.empty() ? call.ask(admin::list_topics) : call.ask(admin::find_topics, chosen));
  const auto type = is_unclean ? wire::ElectionType::unclean : wire::ElectionType::preferred;

  Table table{{"topic", "partition", "elected", "reason"}};
  std::int64_t failures = 0;
  for (const auto& [partition, outcome] : TRY(call.ask(admin::elect_leaders, topics, type))) {
    table.add({partition.topic, partition.partition, outcome.ok(),
               outcome ? Cell{} : Cell{outcome.error().message}});
    if (!outcome) ++failures;
  }
  call.output.table(table);
  if (table.rows.empty()) remark("no partition needs an election");
  if (failures == 0) return {};
  return fail(ErrorCode::leader_not_available, "{} failed", count_of(failures, "election"));
}

}  // namespace

Command cluster_command() {
  const Command health{"health",
                       "Show the brokers and the quorum, and fail if anything is wrong",
                       "reprise cluster health\nreprise cluster health --wait 2m",
                       {{"--wait", "DURATION", "Give it so long to become healthy"}}};
  const Command elect{"elect",
                      "Give leadership back to each partition's first replica",
                      "reprise cluster elect\nreprise cluster elect --unclean --topic orders:3",
                      {{"-t,--topic", "TOPIC[:P,P]", "Only these", Occurs::any_times},
                       {"--unclean", "", "Bring offline partitions back, even at a loss"}}};
  return command_family(
      "cluster", "Operate a cluster",
      {calling_cluster(health, cluster_health), cluster_rebalance_command(),
       cluster_decommission_command(), cluster_moves_command(),
       calling_cluster(elect, cluster_elect), cluster_voters_command(), cluster_local_command()});
}

}  // namespace reprise::cli
