#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "core/env/clock.hpp"

namespace reprise {

// By when the members of a consumer group must have done what, or be removed.
class MemberTimers {
 public:
  // To rebalance is to give up revoked partitions or, in the classic protocol, to join again.
  enum class Duty { heartbeat, rebalance, sync };
  using Timer = std::pair<std::string, Duty>;

  void set(const std::string& member, Duty duty, Instant due) {
    cancel(member, duty);
    set_unless_running(member, duty, due);
  }

  void set_unless_running(const std::string& member, Duty duty, Instant due) {
    if (due_.emplace(Timer{member, duty}, due).second) in_order_.emplace(due, Timer{member, duty});
  }

  void cancel(const std::string& member, Duty duty) {
    const auto timer = due_.find({member, duty});
    if (timer == due_.end()) return;
    in_order_.erase({timer->second, timer->first});
    due_.erase(timer);
  }

  void cancel_all(const std::string& member) {
    for (const Duty duty : {Duty::heartbeat, Duty::rebalance, Duty::sync}) cancel(member, duty);
  }

  std::optional<Instant> next_due() const {
    if (in_order_.empty()) return std::nullopt;
    return in_order_.begin()->first;
  }

  std::optional<Timer> first_overdue(Instant now) const {
    if (in_order_.empty() || in_order_.begin()->first > now) return std::nullopt;
    return in_order_.begin()->second;
  }

 private:
  std::map<Timer, Instant> due_;
  std::set<std::pair<Instant, Timer>> in_order_;
};

}  // namespace reprise
