// A classic group with a clock that the test turns, and the log that it has written.
#pragma once

#include "core/group/classic_group.hpp"
#include "sim/world/random_stream.hpp"

namespace reprise {

class ClassicRig : private Logger {
 public:
  static constexpr std::chrono::seconds session{10};
  static constexpr std::chrono::seconds rebalance_timeout{30};

  // There is no initial delay, unless the settings ask for one.
  explicit ClassicRig(SettingValues values = {}, Safeguards safeguards = {})
      : settings_(settings_with(std::move(values))),
        host_{settings_, image_, random_, probes_, *this, safeguards} {}

  // A consumer's first join, with the protocol "range".
  static Join newcomer(const std::string& name,
                       const std::vector<std::string>& topics = {"orders"}) {
    Encoder subscription{{}};
    subscription(Version{0});
    subscription(topics);
    return {.member = {.client_id = name,
                       .session_timeout = session,
                       .rebalance_timeout = rebalance_timeout,
                       .protocols = {{"range", subscription.take_bytes()}}},
            .protocol_type = "consumer",
            .can_skip_assignment = true};
  }

  static Join static_newcomer(const std::string& name) {
    Join join = newcomer(name);
    join.member.instance_id = name;
    return join;
  }

  ClassicGroup& group() { return *group_; }
  Timestamp wall() const { return {std::chrono::duration_cast<Millis>(now_ - Instant{}).count()}; }

  Future<Joined> join(Join join, const std::string& id = "") {
    join.member.id = id;
    return happen([&](GroupStep& step) { return group_->join(std::move(join), step); });
  }

  Future<Synced> sync(const MemberClaim& claim, std::vector<Sync::Assignment> assignments = {}) {
    const Sync sync{.claim = claim, .assignments = std::move(assignments)};
    return happen([&](GroupStep& step) { return group_->sync(sync, step); });
  }

  ErrorCode heartbeat(const MemberClaim& claim) {
    return happen([&](GroupStep& step) { return group_->heartbeat(claim, step).code(); });
  }

  ErrorCode leave(const MemberClaim& claim) {
    return happen([&](GroupStep& step) { return group_->leave({&claim, 1}, step).front(); });
  }

  ErrorCode commit(const MemberClaim& claim, bool is_transactional = false) {
    return group_->check_commit({claim, is_transactional}, {}, now_).code();
  }

  void pass(Duration time) {
    const Instant until = now_ + time;
    while (group_->next_deadline() && *group_->next_deadline() <= until) {
      now_ = *group_->next_deadline();
      GroupStep step{now_, wall()};
      group_->on_time(step);
      keep(step);
      invariant(group_->next_deadline() != now_, "a deadline that has come is put off");
    }
    now_ = until;
  }

  // What a new coordinator would find.
  std::unique_ptr<ClassicGroup> replayed() const {
    auto group = std::make_unique<ClassicGroup>(host_, "billing");
    for (const Record& record : log_) group->replay(GroupRecord::parse(record).value()).value();
    return group;
  }

  void fail_over() {
    group_->abandon(ErrorCode::not_coordinator);
    group_ = replayed();
    GroupStep step{now_, wall()};
    group_->on_loaded(step);
    keep(step);
  }

  GroupSettings& settings() { return settings_; }

 private:
  using Millis = std::chrono::milliseconds;

  static GroupSettings settings_with(SettingValues values) {
    values.try_emplace("group.initial.rebalance.delay.ms", "0");
    return read_settings(declared_group_settings(), values).value();
  }

  bool enabled(Level /*level*/) const override { return false; }
  void write(Level /*level*/, std::string_view /*line*/) override {}

  void keep(const GroupStep& step) {
    log_.insert(log_.end(), step.records.begin(), step.records.end());
  }

  template <class Event>
  std::invoke_result_t<Event, GroupStep&> happen(Event event) {
    GroupStep step{now_, wall()};
    auto answer = event(step);
    keep(step);
    pass({});
    return answer;
  }

  GroupSettings settings_;
  Image image_;
  sim::RandomStream random_{1, "classic group"};
  Probes probes_;
  GroupHost host_;
  std::unique_ptr<ClassicGroup> group_ = std::make_unique<ClassicGroup>(host_, "billing");
  std::vector<Record> log_;
  Instant now_;
};

}  // namespace reprise
