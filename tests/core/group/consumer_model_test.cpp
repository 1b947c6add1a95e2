// Any sequence of events, beside clients of both protocols that know what they consume.
#include <algorithm>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/core/group/consumer_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

struct ModelConsumer {
  bool is_running = false;
  bool is_classic = false;
  std::string id;
  std::optional<std::string> instance_id;
  std::vector<std::string> topics;
  std::string pattern;
  std::string assignor;

  std::int32_t epoch = 0;
  bool must_say_everything = true;
  // It goes on consuming what it has been told to give up, until it gets round to that.
  PartitionSet assigned;
  PartitionSet consumed;

  void hear(const PartitionSet& assignment) {
    assigned = assignment;
    consumed.insert(assigned.begin(), assigned.end());
  }
  void start_over() {
    epoch = 0;
    must_say_everything = true;
    assigned.clear();
    consumed.clear();
  }
};

// A commit that may arrive at any later time.
struct DelayedCommit {
  std::string member;
  std::int32_t epoch = 0;
  PartitionId partition;
};

class ConsumerStory {
 public:
  void take_step(std::uint64_t seed) {
    sim::RandomStream random{seed, "step"};
    const std::size_t number = random.below(clients_.size());
    ModelConsumer& client = clients_[number];
    const std::uint64_t choice = random.below(40);
    if (choice < 3) {
      change_a_topic(random);
    } else if (choice < 5) {
      fail_over(random);
    } else if (choice < 7) {
      rig_.pass(random.duration(0s, 30s));
    } else if (!client.is_running) {
      start(client, number, random);
    } else if (choice < 9) {
      stop(client, random);
    } else if (choice < 11) {
      subscribe(client, random);
    } else if (choice < 19) {
      client.consumed = client.assigned;
    } else {
      call(client, random.one_in(5));
    }
    check_that_nothing_is_shared();
    check_delayed_commits();
    if (!client.consumed.empty() && client.epoch > 0) {
      commits_.push_back({client.id, client.epoch, *client.consumed.rbegin()});
    }
  }

  // With no more trouble, whatever anybody subscribes to comes to be consumed.
  void check_that_it_settles() {
    for (int round = 0; round < 20; ++round) {
      for (ModelConsumer& client : clients_) {
        if (!client.is_running) continue;
        client.consumed = client.assigned;
        call(client, false);
        check_that_nothing_is_shared();
      }
      rig_.pass(5s);
    }
    PartitionSet consumed;
    PartitionSet wanted;
    for (const ModelConsumer& client : clients_) {
      if (!client.is_running || !is_member(client)) continue;
      consumed.insert(client.consumed.begin(), client.consumed.end());
      wanted.merge(wanted_by(client));
    }
    RC_ASSERT(rig_.spell(consumed) == rig_.spell(wanted));
    if (rig_.group && !rig_.group->is_empty()) RC_ASSERT(rig_.group->state_name() == "Stable");
  }

 private:
  static std::string any_topic(Random& random) {
    return {static_cast<char>('a' + random.below(3))};
  }

  void change_a_topic(Random& random) {
    const std::string name = any_topic(random);
    if (rig_.image.topic(name) == nullptr || !random.one_in(4)) {
      return rig_.size_topic(name, static_cast<std::int32_t>(random.between(1, 7)));
    }
    rig_.delete_topic(name);
  }

  void fail_over(Random& random) {
    if (!rig_.group) return;
    const ConsumerRoster::Contents before = rig_.consumers().roster().contents();
    rig_.compact(random.below(rig_.log.size() + 1));
    rig_.fail_over();
    const bool is_same = rig_.consumers().roster().contents() == before;
    RC_ASSERT(is_same);
  }

  void start(ModelConsumer& client, std::size_t number, Random& random) {
    client = {.is_running = true, .is_classic = random.one_in(3)};
    client.id = fmt::format("member-{}", ++started_);
    if (!client.is_classic && random.one_in(2)) client.instance_id = fmt::format("pod-{}", number);
    subscribe(client, random);
  }

  static void subscribe(ModelConsumer& client, Random& random) {
    client.topics = {any_topic(random), any_topic(random)};
    client.pattern = !client.is_classic && random.one_in(4) ? "[bc]" : "";
    client.assignor = random.one_in(3) ? "range" : "uniform";
    client.must_say_everything = true;
  }

  void stop(ModelConsumer& client, Random& random) {
    client.is_running = false;
    client.start_over();
    if (random.one_in(3) || !rig_.group) return;
    if (client.is_classic) {
      rig_.leave({{.member_id = client.id}});
    } else {
      const std::int32_t epoch = client.instance_id ? -2 : -1;
      rig_.tell({.member_id = client.id, .epoch = epoch, .instance_id = client.instance_id});
    }
  }

  void call(ModelConsumer& client, bool is_answer_lost) {
    if (client.is_classic) return call_as_classic(client, is_answer_lost);
    ConsumerHeartbeat heartbeat;
    if (client.must_say_everything) {
      heartbeat = ConsumerRig::first_heartbeat(client.id, client.topics);
      heartbeat.pattern = client.pattern;
      heartbeat.assignor = client.assignor;
    }
    heartbeat.member_id = client.id;
    heartbeat.instance_id = client.instance_id;
    heartbeat.epoch = client.epoch;
    heartbeat.owned = client.consumed;
    const Result<ConsumerAnswer> answer = rig_.send(heartbeat);

    client.must_say_everything = is_answer_lost;
    if (is_answer_lost) return;
    if (!answer) return client.start_over();
    client.epoch = answer->epoch;
    if (answer->assignment) client.hear(*answer->assignment);
  }

  void call_as_classic(ModelConsumer& client, bool is_answer_lost) {
    // Alone, it would make the group a classic one.
    if (!rig_.group || rig_.group->is_empty()) return client.start_over();
    if (!client.must_say_everything) {
      const ErrorCode error = rig_.classic_beat(client.id, client.epoch);
      if (error == ErrorCode::none) return;
      if (error != ErrorCode::rebalance_in_progress) return client.start_over();
    }
    client.must_say_everything = true;
    const Joined joined =
        rig_.send(rig_.classic_join(client.id, client.consumed, client.topics)).take().value();
    if (is_answer_lost) return;
    client.epoch = joined.generation;
    const MemberClaim claim{.member_id = client.id, .generation = client.epoch};
    client.hear(rig_.sync({.claim = claim}).value());
    client.must_say_everything = false;
  }

  bool is_member(const ModelConsumer& client) const {
    return rig_.group && rig_.consumers().roster().member(client.id) != nullptr;
  }

  PartitionSet wanted_by(const ModelConsumer& client) const {
    PartitionSet wanted;
    for (const auto& [name, topic] : rig_.image.topics()) {
      const bool matches = !client.pattern.empty() && name != "a";
      if (!matches && std::ranges::count(client.topics, name) == 0) continue;
      for (int index = 0; index < std::ssize(topic.partitions); ++index) {
        wanted.insert({topic.id, index});
      }
    }
    return wanted;
  }

  // One that has been removed gives up everything, as its own timer would make it.
  void check_that_nothing_is_shared() {
    PartitionSet all;
    for (ModelConsumer& client : clients_) {
      if (!is_member(client)) {
        client.assigned.clear();
        client.consumed.clear();
      }
      for (const PartitionId& partition : client.consumed) {
        if (rig_.image.topic(partition.topic) != nullptr) RC_ASSERT(all.insert(partition).second);
      }
    }
  }

  void check_delayed_commits() {
    if (commits_.size() > 20) commits_.erase(commits_.begin());
    for (const DelayedCommit& commit : commits_) {
      const PartitionId& partition = commit.partition;
      const bool is_anothers = std::ranges::any_of(clients_, [&](const ModelConsumer& client) {
        return client.id != commit.member && client.consumed.contains(partition);
      });
      if (!is_anothers || rig_.image.topic(partition.topic) == nullptr) continue;
      const bool is_refused =
          rig_.commit(commit.member, commit.epoch, {partition}) != ErrorCode::none;
      RC_ASSERT(is_refused);
    }
  }

  ConsumerRig rig_{{{"group.consumer.migration.policy", "upgrade"}}};
  std::vector<ModelConsumer> clients_{5};
  std::vector<DelayedCommit> commits_;
  int started_ = 0;
};

RC_GTEST_PROP(ConsumerModel, SharesNoPartitionReplaysTheSameAndSettles, ()) {
  const auto seed = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
  const auto steps = rc::gen::container<std::vector<std::uint64_t>>(rc::gen::noShrink(seed));
  ConsumerStory story;
  for (const std::uint64_t step : *rc::gen::scale(4, steps)) story.take_step(step);
  story.check_that_it_settles();
}

}  // namespace
}  // namespace reprise
