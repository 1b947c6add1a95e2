// Quorums under faults drawn from a seed. QUORUM_SEEDS=FIRST-LAST runs others than CI's.
#include <cstdlib>

#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "tests/core/quorum/rig.hpp"

namespace reprise {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

// Two to five voters, a spare controller and a broker. The faults begin before the founding.
class Storm {
 public:
  explicit Storm(std::uint64_t seed)
      : random_(seed, "storm"),
        voters_(std::array{2, 3, 3, 3, 4, 5}[random_.below(6)]),
        rig_(voters_, {.seed = seed}) {
    rig_.make_spare(spare());
    const std::int64_t snapshot_bytes = random_.between(200, 3000);
    const int haste = random_.one_in(3) ? 4 : 1;
    for (int id = 1; id <= nodes(); ++id) {
      QuorumSettings& settings = rig_.node(id).settings;
      settings.bytes_between_snapshots = snapshot_bytes;
      settings.election_timeout /= haste;
      settings.fetch_timeout /= haste;
      rig_.start(id);
    }
  }

  // Returns the anomalies.
  std::vector<std::string> blow(int faults) {
    for (int fault = 0; fault < faults; ++fault) {
      const std::int64_t longest = std::array{20, 200, 200, 3000}[random_.below(4)];
      for (int write = 0; write < 3; ++write) {
        for (int id = 1; id <= spare(); ++id) rig_.propose(id, std::to_string(++entries_));
        rig_.world.run_for(random_.duration({}, milliseconds{longest}) / 3);
      }
      strike(random_.one_in(2) && rig_.leader() != 0 ? rig_.leader() : any_node());
      if (random_.one_in(2)) mend_one();
    }
    while (!remedies_.empty()) mend_one();
    check_recovery();
    return rig_.anomalies;
  }

 private:
  int spare() const { return voters_ + 1; }
  int nodes() const { return voters_ + 2; }
  int any_node() { return static_cast<int>(random_.between(1, nodes())); }

  void strike(int id) {
    sim::Machine& machine = rig_.machine(id);
    const auto kind = random_.below(13);
    rig_.world.record("strike", id, kind);
    if (kind < 4) return bring_down(id, kind);
    if (kind == 4) return remedies_.push_back(machine.pause());
    if (kind == 5) return remedies_.push_back(machine.drive().afflict({.delay = seconds{1}}));
    if (kind == 6) return remedies_.push_back(rig_.cut({id}, {any_node()}, random_.one_in(2)));
    if (kind == 7) {
      return remedies_.push_back(rig_.cut({id}, {1, 2, 3, 4, 5, 6}, random_.one_in(2)));
    }
    if (kind == 11) return delay_messages_from(id);
    if (kind == 12) return fail_disk(id);
    if (rig_.node(id).quorum == nullptr) return;
    if (kind == 8) return hand_over(id);
    if (kind == 9) return change_spare(id);
    if (!machine.paused() && may_destroy(id)) rot(id);
  }

  void delay_messages_from(int id) {
    const sim::Machines slow{{rig_.machine(id).name()}};
    const Duration delay = random_.duration({}, seconds{2});
    remedies_.push_back(rig_.world.network().hinder(
        {.from = slow, .to = slow.others(), .one_way = true, .delay = delay}));
  }

  void fail_disk(int id) {
    const sim::Remedy mend_disk = rig_.machine(id).drive().afflict(
        {.failing = {sim::DiskOperation::write, sim::DiskOperation::rename}, .one_in = 3});
    remedies_.emplace_back([this, id, mend_disk] {
      mend_disk();
      rig_.machine(id).crash();
      rig_.start(id);
    });
  }

  void rot(int id) {
    rig_.run(id, [&](const Env&, Quorum&) {
      const auto log = rig_.node(id).folder->find(Quorum::log_topic, 0);
      if (log) log->condemn({ErrorCode::corrupt_message, "it has rotted"});
    });
    rig_.soon([&] { return !rig_.votes(id); });
  }

  void bring_down(int id, std::uint64_t kind) {
    if (kind == 0 && may_destroy(id)) rig_.wipe(id);
    if (kind == 1) rig_.machine(id).crash();
    if (rig_.machine(id).running()) rig_.machine(id).power_loss();
    remedies_.emplace_back([this, id] { restart(id); });
    if (random_.one_in(2)) restart(id);
  }

  void restart(int id) {
    if (!rig_.machine(id).running()) rig_.start(id);
  }

  void hand_over(int id) {
    rig_.node(id).spawn(
        [](const Env& env, Quorum& quorum) { quorum.hand_over(env.clock.after(seconds{2})); });
    remedies_.emplace_back([this, id] {
      rig_.machine(id).crash();
      rig_.start(id);
    });
  }

  void change_spare(int through) {
    if (rig_.node(spare()).quorum == nullptr) return;
    const Voter voter = rig_.identity_of(spare());
    rig_.node(through).spawn([voter, adds = random_.one_in(2)](const Env& env, Quorum& quorum) {
      const Instant deadline = env.clock.after(seconds{3});
      const Result<void> changed = adds
                                       ? quorum.add_voter(voter, deadline)
                                       : quorum.remove_voter(voter.node, voter.directory, deadline);
      env.log.info("{} the spare: {}", adds ? "adding" : "removing", name_of(changed.code()));
    });
  }

  // One voter's memory at a time, and neither of two.
  bool may_destroy(int id) {
    if (id > spare()) return true;
    if (voters_ == 2 || (destroyed_ != 0 && !is_restored(destroyed_))) return false;
    destroyed_ = id;
    return true;
  }

  bool is_restored(int id) { return rig_.votes(id) && rig_.quorum(id).has_caught_up(); }

  void mend_one() {
    if (remedies_.empty()) return;
    const auto chosen = remedies_.begin() + random_.between(0, std::ssize(remedies_) - 1);
    const sim::Remedy remedy = *chosen;
    remedies_.erase(chosen);
    remedy();
  }

  void check_recovery() {
    if (!rig_.write("last")) rig_.anomalies.emplace_back("no progress");
    for (int id = 1; id <= nodes(); ++id) {
      if (rig_.soon([&] { return rig_.is_level(id) && (id > voters_ || rig_.votes(id)); })) {
        continue;
      }
      const Result<void>& outcome = rig_.node(id).outcome;
      rig_.anomalies.push_back(
          fmt::format("node {} does not recover {}", id, outcome ? "" : outcome.error().message));
    }
    for (const Bytes& entry : rig_.acknowledged) {
      if (std::ranges::count(rig_.agreed, entry) > 0) continue;
      rig_.anomalies.push_back(fmt::format("{} is lost", entry.view()));
    }
  }

  sim::RandomStream random_;
  int voters_;
  int entries_ = 0;
  int destroyed_ = 0;
  std::vector<sim::Remedy> remedies_;
  Rig rig_;
};

std::pair<std::uint64_t, std::uint64_t> storm_seeds() {
  const char* given = std::getenv("QUORUM_SEEDS");  // NOLINT(concurrency-mt-unsafe): one thread.
  if (given == nullptr) return {1, 8};
  const std::string range = given;
  return {std::stoull(range), std::stoull(range.substr(range.find('-') + 1))};
}

TEST(QuorumStorm, LosesNothingAndRecovers) {
  const auto [first, last] = storm_seeds();
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    EXPECT_NO_THROW(EXPECT_THAT(Storm{seed}.blow(25), testing::IsEmpty()));
  }
}

// Every voter loses power the moment that an entry is acknowledged.
bool is_entry_lost_in_blackout(std::uint64_t seed, Safeguards safeguards) {
  Rig rig{3, {.seed = seed, .safeguards = safeguards}};
  rig.start({1, 2, 3});
  EXPECT_TRUE(rig.write("before"));
  for (const int id : {1, 2, 3}) rig.machine(id).drive().afflict({.delay = milliseconds{100}});
  EXPECT_TRUE(rig.write("at stake"));
  for (const int id : {1, 2, 3}) rig.machine(id).power_loss();
  rig.start({1, 2, 3});
  EXPECT_TRUE(rig.write("after") || !rig.anomalies.empty());
  return !rig.anomalies.empty();
}

TEST(QuorumBlackout, LosesAnEntryOnlyIfVotersReplyBeforeTheySync) {
  const Safeguards rash = Safeguards{}.without(Safeguard::raft_reply_before_sync);
  int losses = 0;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    EXPECT_FALSE(is_entry_lost_in_blackout(seed, {}));
    losses += is_entry_lost_in_blackout(seed, rash) ? 1 : 0;
  }
  EXPECT_GT(losses, 0);
}

// Node 1 and a rival each lead for a moment, and write one record that nobody else gets. Node 1
// returns and spreads its old record; then only the rival and the third voter are left.
bool is_old_entry_overwritten(Safeguards safeguards) {
  Rig rig{3, {.safeguards = safeguards, .rare_turns = false}};
  rig.world.probes().always_take("tiny metadata fetch");
  rig.start({1, 2, 3});
  EXPECT_TRUE(rig.write("before"));
  const auto strand = [&](int id) {
    const sim::Remedy mend = rig.cut({id}, {1, 2, 3});
    rig.propose(id, "old");
    rig.world.run_for(milliseconds{200});
    rig.machine(id).power_loss();
    mend();
  };
  rig.world.run_for(seconds{1});
  const Offset shared = rig.quorum(1).end();
  strand(1);
  rig.soon([&] { return rig.quorum(2).end() > shared || rig.quorum(3).end() > shared; });
  const int rival = rig.quorum(2).end() > shared ? 2 : 3;
  const int third = 5 - rival;
  strand(rival);

  rig.start(1);
  EXPECT_TRUE(rig.soon([&] { return rig.agreed.back().view() == "old"; }));
  for (const int id : {1, third}) rig.machine(id).power_loss();
  rig.start({rival, third});
  rig.write("after");
  return !rig.anomalies.empty();
}

TEST(QuorumRivals, OverwriteACommittedEntryOnlyIfAnOldEpochIsCommitted) {
  EXPECT_FALSE(is_old_entry_overwritten({}));
  EXPECT_TRUE(is_old_entry_overwritten(Safeguards{}.without(Safeguard::old_epoch_commit)));
}

// Whichever of three nodes is struck, and at whichever step.
TEST(QuorumStorm, FoundsOneClusterWhateverInterruptsIt) {
  const auto [first, last] = storm_seeds();
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Rig rig{3, {.seed = seed}};
    sim::RandomStream random{seed, "founding"};
    rig.start({1, 2, 3, 4});
    rig.soon([&] { return rig.node(1).quorum != nullptr && rig.quorum(1).epoch().value > 0; });
    rig.world.run_for(random.duration({}, milliseconds{30}));

    const auto victim = static_cast<int>(1 + seed % 3);
    rig.machine(victim).power_loss();
    if (seed % 4 != 0) rig.wipe(victim);
    rig.start(victim);
    EXPECT_TRUE(rig.write("a"));
    EXPECT_TRUE(rig.soon([&] { return rig.votes(victim) && rig.is_level(4); }));
    EXPECT_THAT(rig.anomalies, testing::IsEmpty());
  }
}

}  // namespace
}  // namespace reprise
