#include "real/commands/mover.hpp"

#include <algorithm>

#include "real/commands/spelling.hpp"

namespace reprise::cli {
namespace {

std::int64_t bytes_left_of(const admin::Moves& moves) {
  std::int64_t sum = 0;
  for (const auto& [partition, move] : moves) sum += move.bytes_left;
  return sum;
}

}  // namespace

std::vector<Option> Mover::options() {
  return {{"--dry-run", "", "Only show what would move"},
          {"--batch", "N", "How many partitions move at a time (50)"},
          {"--stuck-after", "DURATION", "Give up if nothing gains for so long (1m)"}};
}

Result<Mover> Mover::for_call(Call& call) {
  const std::int64_t batch_size = TRY(call.arguments.number("--batch", 1)).value_or(50);
  const auto patience = TRY(parse_period(call.arguments.text("--stuck-after", "1m")));
  return Mover{call, static_cast<std::size_t>(batch_size), patience};
}

Result<void> Mover::carry_out(const admin::Placement& plan) {
  const ProgressLine line;
  std::size_t begun = 0;
  auto next = plan.begin();
  do {
    admin::Placement batch;
    while (next != plan.end() && batch.size() < batch_size_) batch.insert(*next++);
    begun += batch.size();
    TRY(call_.ask(admin::start_moves, batch));
    TRY(await_moves(line, begun, plan.size()));
    line.clear();
    if (begun > 0) remark(fmt::format("{} of {} partitions are in place", begun, plan.size()));
  } while (next != plan.end());
  return elect_first_replicas(plan);
}

// A copy that grows no faster than its leader does not gain.
Result<void> Mover::await_moves(const ProgressLine& line, std::size_t begun, std::size_t total) {
  const Env& env = call_.env;
  std::optional<std::pair<std::size_t, std::int64_t>> least_left;
  Instant stuck_at;
  for (auto pause = Call::pause;; pause = std::min(2 * pause, 10 * Call::pause)) {
    const admin::Moves moves = TRY(call_.ask(admin::follow_moves));
    if (moves.empty()) return {};
    const std::pair left{moves.size(), bytes_left_of(moves)};
    if (!least_left || left < *least_left) {
      least_left = left;
      stuck_at = env.clock.after(patience_);
    } else if (env.clock.now() >= stuck_at) {
      line.clear();
      return explain_standstill(moves);
    }
    const std::size_t done = begun - std::min(begun, moves.size());
    line.show(static_cast<double>(done) / static_cast<double>(std::max<std::size_t>(total, 1)),
              fmt::format("{} moving, {} MB to copy", moves.size(), left.second / 1'000'000));
    sleep_for(env, pause);
  }
}

Error Mover::explain_standstill(const admin::Moves& moves) {
  for (const auto& [partition, move] : moves) {
    remark(fmt::format("{}: {}", to_string(partition), move.waits_for));
  }
  return fail(ErrorCode::reassignment_in_progress,
              "stuck on {}; mend the cause and run this again, or undo with `reprise cluster moves "
              "--cancel`",
              count_of(std::ssize(moves), "partition"));
}

// A leader that stays where it is harms nothing, so that is only remarked on.
Result<void> Mover::elect_first_replicas(const admin::Placement& plan) {
  if (plan.empty()) return {};
  std::vector<admin::TopicView> topics = TRY(call_.ask(admin::list_topics));
  for (admin::TopicView& topic : topics) {
    std::erase_if(topic.partitions, [&](const admin::PartitionView& one) {
      return !plan.contains({topic.name, one.index});
    });
  }
  const admin::Elections elections =
      TRY(call_.ask(admin::elect_leaders, topics, wire::ElectionType::preferred));
  for (const auto& [partition, outcome] : elections) {
    if (outcome) continue;
    remark(fmt::format("{} keeps its leader: {}", to_string(partition), outcome.error().message));
  }
  return {};
}

}  // namespace reprise::cli
