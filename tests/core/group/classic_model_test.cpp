// Clients that take their turns in any order, pause, restart and leave, while the coordinator
// fails.
#include <array>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/core/group/classic_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

struct ModelClient {
  Join join;
  MemberClaim claim;
  std::optional<Future<Joined>> joining;
  std::optional<Future<Synced>> syncing;
  // What the join gave it to do.
  std::optional<std::vector<Sync::Assignment>> to_sync;
  // It begins with the number of the round in which a leader assigned it.
  std::optional<std::string> share;
};

class ClassicModel {
 public:
  static constexpr std::size_t size = 4;

  ClassicModel() {
    for (std::size_t i = 0; i < size; ++i) restart(i);
  }

  void restart(std::size_t i) {
    if (clients_[i].share) zombies_.push_back({clients_[i].claim, *clients_[i].share});
    const std::string name = fmt::format("client{}", i);
    Join join = i % 2 == 0 ? ClassicRig::newcomer(name) : ClassicRig::static_newcomer(name);
    join.can_be_told_its_id = i < 2;
    const MemberClaim claim{.instance_id = join.member.instance_id};
    clients_[i] = {.join = std::move(join), .claim = claim};
  }

  void leave(std::size_t i) {
    rig.leave(clients_[i].claim);
    restart(i);
  }

  void take_turn(std::size_t i) {
    ModelClient& client = clients_[i];
    if (client.joining) {
      if (client.joining->ready()) on_joined(client);
    } else if (client.syncing) {
      if (client.syncing->ready()) on_synced(client);
    } else if (client.to_sync) {
      client.syncing = rig.sync(client.claim, *std::exchange(client.to_sync, {}));
    } else if (!client.share) {
      client.joining = rig.join(client.join, client.claim.member_id);
    } else if (const ErrorCode error = rig.heartbeat(client.claim); error != ErrorCode::none) {
      on_error(client, error);
    }
  }

  // Once anybody has been handed a share of a later round, no earlier one can be committed for.
  void check_fencing() {
    for (const auto& [claim, share] : zombies_) {
      const bool is_outdated = std::stoi(share) < latest_round_heard_;
      RC_ASSERT(!is_outdated || rig.commit(claim, true) != ErrorCode::none);
    }
  }

  bool all_share_one_round() const {
    return std::ranges::all_of(clients_, [&](const ModelClient& client) {
      return client.share && std::stoi(*client.share) == latest_round_heard_;
    });
  }

  bool anybody_waits() const {
    return std::ranges::any_of(clients_, [](const ModelClient& client) {
      return (client.joining && !client.joining->ready()) ||
             (client.syncing && !client.syncing->ready());
    });
  }

  ClassicRig rig{{{"group.initial.rebalance.delay.ms", "500"}}};

 private:
  void on_error(ModelClient& client, ErrorCode error) {
    // The latest holder of an instance id would die of it.
    RC_ASSERT(error != ErrorCode::fenced_instance_id);
    if (client.share) zombies_.push_back({client.claim, *client.share});
    client.share.reset();
    if (error == ErrorCode::unknown_member_id) client.claim.member_id.clear();
  }

  void on_joined(ModelClient& client) {
    const Joined joined = std::exchange(client.joining, {})->take().value();
    if (joined.error == ErrorCode::member_id_required) client.claim.member_id = joined.member_id;
    if (joined.error != ErrorCode::none) return on_error(client, joined.error);
    client.claim.member_id = joined.member_id;
    client.claim.generation = joined.generation;
    client.to_sync.emplace();
    if (joined.members.empty() || joined.skips_assignment) return;
    ++rounds_;
    for (const Joined::Member& member : joined.members) {
      client.to_sync->push_back({member.id, Bytes{fmt::format("{} {}", rounds_, member.id)}});
    }
  }

  void on_synced(ModelClient& client) {
    const Result<Synced> synced = std::exchange(client.syncing, {})->take();
    if (!synced) return on_error(client, synced.code());
    if (synced->assignment.empty()) return;
    client.share = synced->assignment.view();
    latest_round_heard_ = std::max(latest_round_heard_, std::stoi(*client.share));
  }

  std::array<ModelClient, size> clients_;
  std::vector<std::pair<MemberClaim, std::string>> zombies_;
  int rounds_ = 0;
  int latest_round_heard_ = 0;
};

void stir(ClassicModel& model) {
  sim::RandomStream dice{*rc::gen::arbitrary<std::uint64_t>(), "turns"};
  for (int turns = 6 * *rc::gen::inRange(0, 100); turns > 0; --turns) {
    const std::size_t client = dice.below(ClassicModel::size);
    const std::uint64_t roll = dice.below(100);
    if (roll < 2) {
      model.restart(client);
    } else if (roll < 3) {
      model.leave(client);
    } else if (roll < 5) {
      model.rig.fail_over();
    } else if (roll < 6) {
      model.rig.pass(std::chrono::seconds{dice.below(40)});
    } else {
      model.take_turn(client);
      model.rig.pass(100ms);
    }
    model.check_fencing();
  }
}

RC_GTEST_PROP(ClassicGroup, FencesZombiesAndSettlesOnceItIsLeftInPeace, ()) {
  ClassicModel model;
  stir(model);
  for (int second = 0; second < 120; ++second) {
    for (std::size_t i = 0; i < ClassicModel::size; ++i) model.take_turn(i);
    model.rig.pass(1s);
  }
  model.check_fencing();
  RC_ASSERT(model.rig.group().is_stable());
  RC_ASSERT(model.all_share_one_round());
  RC_ASSERT(model.rig.replayed()->roster().members.size() == ClassicModel::size);
}

RC_GTEST_PROP(ClassicGroup, AnswersEverybodyAndEmptiesOnceAllHaveFallenSilent, ()) {
  ClassicModel model;
  stir(model);
  model.rig.pass(3min);
  RC_ASSERT(!model.anybody_waits());
  RC_ASSERT(model.rig.group().is_empty());
  RC_ASSERT(model.rig.replayed()->is_empty());
  RC_ASSERT(!model.rig.group().next_deadline());
}

}  // namespace
}  // namespace reprise
