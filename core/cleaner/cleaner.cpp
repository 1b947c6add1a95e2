#include "core/cleaner/cleaner.hpp"

#include <algorithm>
#include <tuple>

#include "core/cleaner/dirt.hpp"
#include "core/cleaner/round.hpp"
#include "core/env/wait.hpp"

namespace reprise {
namespace {

Dirt dirt_of(const Replica& replica, Timestamp now) {
  const Log& log = *replica.log();
  std::vector<SegmentSummary> segments;
  segments.reserve(log.segments().size());
  for (const auto& segment : log.segments()) segments.push_back(segment->summary());
  return survey_dirt({.segments = segments,
                      .compacted_below = log.marks().compacted_below,
                      .cleanable_below = replica.cleanable_below(),
                      .compacted_by_any = replica.compacted().by_any,
                      .now = now},
                     replica.settings());
}

// Whether all that waits to be purged could go now. One round then does for a log that is idle.
bool is_purge_due(const Replica& replica, Timestamp now) {
  const CompactionMarks& marks = replica.log()->marks();
  if (!marks.purge_due.known() || now < marks.purge_due) return false;
  const Offset purgeable = replica.purgeable_below();
  return purgeable >= marks.compacted_below && purgeable > marks.purged_below;
}

}  // namespace

Cleaner::Cleaner(const Env& env, ListReplicas list, const CleanerSettings& settings)
    : env_(env), list_(std::move(list)), settings_(settings), tasks_(env) {
  throttle_.set_rate(settings.bytes_per_second, env.clock.now());
  if (settings.enabled) tasks_.spawn([this] { keep_cleaning(); });
}

// Even a busy cleaner rests a little, so that rounds which find nothing to wait for cannot spin.
void Cleaner::keep_cleaning() {
  constexpr std::chrono::milliseconds least_rest{10};
  for (bool was_busy = false;;) {
    sleep_until(env_,
                env_.clock.after(was_busy ? least_rest : std::max(settings_.backoff, least_rest)));
    was_busy = false;
    for (const Chore& found : find_chores()) {
      // The rounds before it have taken time.
      const std::optional<Chore> chore = chore_for(found.replica);
      if (chore && carry_out(*chore)) was_busy = true;
    }
  }
}

std::vector<Cleaner::Chore> Cleaner::find_chores() {
  constexpr std::size_t surveyed_at_once = 256;
  std::erase_if(resting_, [&](const auto& entry) { return entry.second <= env_.clock.now(); });
  std::vector<Chore> chores;
  std::size_t surveyed = 0;
  for (const std::shared_ptr<Replica>& replica : list_()) {
    if (std::optional<Chore> chore = chore_for(replica)) chores.push_back(std::move(*chore));
    if (++surveyed % surveyed_at_once == 0) yield(env_);
  }
  std::ranges::sort(chores, {}, [](const Chore& chore) {
    return std::tuple{-chore.dirty_ratio, chore.replica->id()};
  });
  return chores;
}

std::optional<Cleaner::Chore> Cleaner::chore_for(const std::shared_ptr<Replica>& replica) {
  if (!replica->settings().compacts() || !replica->sound_since()) return std::nullopt;
  if (resting_.contains(replica->id())) return std::nullopt;

  Log& log = *replica->log();
  const Timestamp now = env_.clock.wall();
  const Dirt dirt = dirt_of(*replica, now);
  if (dirt.wants_roll) log.roll();

  const Offset compacted = log.marks().compacted_below;
  if (dirt.due_below) return Chore{replica, *dirt.due_below, dirt.ratio};
  if (is_purge_due(*replica, now)) return Chore{replica, compacted};
  if (dirt.cleanable_end > compacted && env_.probes.takes("an early round of compaction")) {
    return Chore{replica, dirt.cleanable_end, dirt.ratio};
  }
  return std::nullopt;
}

bool Cleaner::carry_out(const Chore& chore) {
  constexpr std::chrono::milliseconds rest_after_failure = std::chrono::seconds{5};
  const std::string name = to_string(chore.replica->log()->identity().name);
  const Result<std::optional<RoundOutcome>> round =
      run_round(env_, *chore.replica, chore.below, settings_.key_map_bytes, throttle_);
  if (!round) {
    env_.log.warning("{} cannot be compacted: {}", name, round.error().message);
    resting_[chore.replica->id()] =
        env_.clock.after(std::max(rest_after_failure, settings_.backoff));
    return false;
  }
  if (!*round) return false;

  const RoundOutcome& outcome = **round;
  env_.log.debug("{} is compacted below offset {}: {} bytes became {}", name,
                 outcome.compacted_below, outcome.bytes_before, outcome.bytes_after);
  return true;
}

}  // namespace reprise
