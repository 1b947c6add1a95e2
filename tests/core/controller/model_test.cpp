// Any sequence of changes, beside a count of the records that each replica really holds.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/core/controller/desk.hpp"

namespace reprise {
namespace {

constexpr int broker_count = 5;

bool is_within(const NodeList& some, const NodeList& all) {
  return without(some, all).empty();
}

NodeList keepers_of(const PartitionState& state) {
  NodeList keepers = state.isr;
  keepers.insert(keepers.end(), state.eligible.begin(), state.eligible.end());
  keepers.insert(keepers.end(), state.last_eligible.begin(), state.last_eligible.end());
  return keepers;
}

void check_lists(const Image& image, const PartitionState& state) {
  const NodeList keepers = keepers_of(state);
  RC_ASSERT(!keepers.empty() && !has_repeats(keepers) && is_within(keepers, state.replicas));
  RC_ASSERT(!has_repeats(state.replicas));
  RC_ASSERT(live_among(image, state.isr).size() == state.isr.size());
  if (state.leader.known()) {
    RC_ASSERT(is_among(state.leader, state.isr));
  } else {
    RC_ASSERT(state.isr.empty() && live_among(image, state.eligible).empty());
  }
  RC_ASSERT(state.min_isr >= 1 && state.min_isr <= std::ssize(target_replicas(state)));
  RC_ASSERT(std::ssize(state.isr) < state.min_isr || keepers.size() == state.isr.size());

  RC_ASSERT(state.original.empty() == (state.adding.empty() && state.removing.empty()));
  RC_ASSERT(is_within(state.original, state.replicas));
  RC_ASSERT(is_within(state.adding, without(target_replicas(state), state.original)));
  RC_ASSERT(is_within(state.removing, state.replicas));
}

void check_epochs(const PartitionState& before, const PartitionState& after) {
  RC_ASSERT(after == before || after.partition_epoch > before.partition_epoch);
  RC_ASSERT(after.leader_epoch >= before.leader_epoch);
  if (after.leader != before.leader || !is_within(before.replicas, after.replicas)) {
    RC_ASSERT(after.leader_epoch > before.leader_epoch);
  }
}

class Story : public Desk {
 public:
  Story() : Desk(broker_count) { create("123"); }

  void take_step(std::uint64_t seed) {
    sim::RandomStream dice{seed, "step"};
    const PartitionState before = state();
    act(dice, static_cast<int>(dice.between(1, broker_count)));
    check_lists(image, state());
    check_epochs(before, state());
    for (const NodeId broker : without(keepers_of(state()), state().last_eligible)) {
      RC_ASSERT(held_[broker.value] == committed_);
    }
    RC_ASSERT(review_settings(grounds).empty());
  }

 private:
  void act(Random& dice, int broker) {
    const bool is_live = image.broker({broker})->is_live();
    switch (dice.below(14)) {
      case 0:
        return is_live ? silence(std::to_string(broker)) : bring_back(broker);
      case 1:
        return restart(broker);
      case 2:
        held_[broker] = dice.between(0, held_[broker]);
        return restart_in_doubt(broker);
      case 3:
        held_[broker] = dice.between(0, held_[broker]);
        return request(ReportDamage{{broker}, epoch_of(broker), {orders()}});
      case 4:
        return request(RetireBroker{{broker}, epoch_of(broker)});
      case 5:
        return request(Reassign{{"orders", 0}, some_of(dice, brokers("12345"))});
      case 6:
        return request(Reassign{{"orders", 0}});
      case 7:
        return edit_min_isr(dice, broker);
      case 8:
        return request(ElectLeader{{"orders", 0}});
      case 9:
        return churn_topics(dice);
      case 10:
      case 11:
        return change_isr(dice);
      default:
        return state().leader.known() ? write() : compare_logs();
    }
  }

  void request(const Change& change) { ask(change, random.uuid()); }

  static NodeList some_of(Random& dice, const NodeList& nodes) {
    NodeList some;
    for (const NodeId node : nodes) {
      if (dice.one_in(3)) continue;
      some.insert(some.begin() + dice.between(0, std::ssize(some)), node);
    }
    return some;
  }

  void edit_min_isr(Random& dice, int broker) {
    const SettingEdits edits{{{"min.insync.replicas", std::to_string(dice.between(1, 3))}}};
    if (dice.one_in(3)) return request(EditTopicSettings{"orders", edits});
    request(EditBrokerSettings{dice.one_in(2) ? NodeId{broker} : NodeId{}, edits});
  }

  void churn_topics(Random& dice) {
    request(ReserveProducerIds{{1}});
    const std::string name = dice.one_in(2) ? "left" : "right";
    if (const TopicImage* topic = image.topic(name)) return request(DeleteTopic{topic->id});
    request(CreateTopic{.name = name, .partitions = 2, .settings = {{"retention.ms", "5"}}});
  }

  void change_isr(Random& dice) {
    if (!state().leader.known()) return;
    NodeList isr = some_of(dice, without(state().replicas, {state().leader}));
    for (const NodeId follower : isr) held_[follower.value] = committed_;
    isr.push_back(state().leader);
    set_isr(digits_of(isr));
  }

  void write() {
    if (std::ssize(state().isr) < state().min_isr) return;
    ++committed_;
    for (const NodeId member : state().isr) held_[member.value] = committed_;
  }

  // Records are lost only if every one of the last eligible has lost them.
  void compare_logs() {
    std::map<int, LogEnd> logs;
    for (const NodeId broker : state().replicas) {
      logs[broker.value] = {LogCondition::sound, {0}, {held_[broker.value]}};
    }
    const NodeList last_eligible = state().last_eligible;
    survey(logs);
    if (!state().leader.known()) return;
    committed_ = held_[state().leader.value];
    for (const NodeId broker : last_eligible) RC_ASSERT(committed_ >= held_[broker.value]);
    for (auto& [broker, held] : held_) held = std::min(held, committed_);
  }

  std::int64_t committed_ = 0;
  std::map<int, std::int64_t> held_;
};

std::vector<std::uint64_t> any_steps() {
  const auto seed = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
  return *rc::gen::scale(3,
                         rc::gen::container<std::vector<std::uint64_t>>(rc::gen::noShrink(seed)));
}

RC_GTEST_PROP(ControllerModel, ElectsOnlyReplicasThatHoldAllThatIsCommitted, ()) {
  Story story;
  for (const std::uint64_t step : any_steps()) story.take_step(step);
}

RC_GTEST_PROP(ControllerModel, HasASnapshotThatGivesTheSameImage, ()) {
  Story story;
  for (const std::uint64_t step : any_steps()) story.take_step(step);
  Desk restored{0};
  restored.apply(story.image.snapshot());
  const bool is_same = restored.image == story.image;
  RC_ASSERT(is_same);
}

}  // namespace
}  // namespace reprise
