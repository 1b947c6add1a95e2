#include "sim/check/offset_register.hpp"

#include <algorithm>
#include <utility>

namespace reprise::sim {

OffsetRegister::OffsetRegister(const History& history, const Fates& fates,
                               const GroupProgress& progress) {
  for (Commit commit : progress.commits) {
    if (commit.outcome == Outcome::refused || fates.of(commit.transaction) == Fate::aborted) {
      continue;
    }
    if (commit.transaction.known()) {
      const std::optional<Time> committed = history.transaction(commit.transaction).committed_at;
      commit.outcome = committed ? Outcome::acknowledged : Outcome::unknown;
      commit.answered_at = committed.value_or(Time{});
      commit.may_be_late = false;
    }
    commits_.push_back(std::move(commit));
  }
}

const Commit* OffsetRegister::last_acknowledged(Time time) const {
  const auto found = std::find_if(commits_.rbegin(), commits_.rend(), [&](const Commit& commit) {
    return commit.outcome == Outcome::acknowledged && commit.answered_at < time;
  });
  return found == commits_.rend() ? nullptr : &*found;
}

std::vector<Offset> OffsetRegister::values_between(Time from, Time until) const {
  const Commit* last = last_acknowledged(from);
  std::vector<Offset> values;
  if (last == nullptr) values.emplace_back();
  for (const Commit& commit : commits_) {
    if (commit.asked_at > until) break;
    const bool is_older = last != nullptr && &commit < last;
    const bool may_land_later = is_older && commit.may_be_late && commit.member == last->member;
    if (!is_older || may_land_later) values.push_back(commit.offset);
  }
  return values;
}

Offset OffsetRegister::least_between(Time from, Time until) const {
  return std::ranges::min(values_between(from, until));
}

}  // namespace reprise::sim
