#include "sim/cluster/examiner.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "net/client/admin.hpp"
#include "net/client/persist.hpp"
#include "net/wire/list_offsets.hpp"
#include "sim/cluster/catching_up.hpp"
#include "sim/cluster/errands.hpp"
#include "sim/cluster/payload.hpp"
#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

// Where the latest of the reader's passes over the log has got to.
Offset position_in(const LogHistory& log, const std::string& reader) {
  Offset position;
  for (const Reading& reading : log.readings) {
    if (reading.reader == reader) position = reading.polls.back().entries.back().offset.next();
  }
  return position;
}

class Examiner {
 public:
  Examiner(const Env& env, Cluster& cluster, const Plan& plan)
      : env_(env),
        cluster_(cluster),
        history_(cluster.history()),
        plan_(plan),
        admin_(env, client::load_admin_settings(cluster.client_config()).value()),
        clients_deadline_(deadline() + transaction_time(plan) + longest_rebalance()) {}

  // Members that are at work finish it, and all leave.
  void see_groups_off(const Actors& members) {
    if (members.empty()) return;
    if (const Result<void> done = await_groups(env_, admin_, cluster_, clients_deadline_); !done) {
      give_up(done.error().message);
    }
    for (Actor* member : members) member->stop();
    await(deadline(), [&] { return std::ranges::none_of(members, &Actor::running); });
    for (Actor* member : members) {
      if (member->running()) give_up(member->name() + " cannot leave its group");
      member->crash();
    }
    clients_deadline_ = std::max(clients_deadline_, deadline());
  }

  void examine(const std::string& name) {
    const Result<client::TopicLayout> layout =
        client::persist(env_, deadline(), [&] { return admin_.describe_topic(name); });
    if (!layout) {
      give_up(name + " cannot be described", layout.error());
      if (layout.code() == ErrorCode::unknown_topic_or_partition) note_survivor({name, {}}, 0);
      return;
    }
    const TopicKey key{name, layout->id};
    history_.topics.try_emplace(key);
    note_survivor(key, layout->partitions());
    for (std::int32_t index = 0; index < layout->partitions(); ++index) {
      const Subject subject{{name, index}, history_.log(key, index)};
      if (read_once_consumers_have(subject)) readable_.push_back(subject);
    }
  }

  void read_other_replicas() {
    for (const Subject& subject : readable_) {
      const PartitionState* state = cluster_.lookout().state_of(subject.partition);
      if (subject.log.committed_reads.empty() || state == nullptr) continue;
      std::vector<NodeId> replicas = state->replicas;
      for (std::size_t turn = 0; turn < replicas.size(); ++turn) {
        std::ranges::rotate(replicas, replicas.begin() + 1);
        const std::string name = cluster_.shape().name_of(replicas.front());
        if (name == subject.log.committed_reads.front().from) continue;
        const Result<void> led = client::persist(
            env_, deadline(), [&] { return hand_over(subject.partition, replicas); });
        if (!led) give_up(name + " cannot lead " + to_string(subject.partition), led.error());
        if (!led || !read_committed(subject, deadline())) break;
      }
    }
  }

  // A refusal for good, as by a tiny max.message.bytes, is an answer too.
  void try_writes() {
    for (const auto& [partition, log] : readable_) {
      const Result<Offset> written =
          write_one(env_, cluster_.client_config(),
                    {.topic = partition.topic, .partition = partition.partition, .key = Bytes{}});
      if (is_retriable(written.code())) {
        give_up(to_string(partition) + " takes no write", written.error());
      }
    }
  }

 private:
  struct Subject {
    TopicPartition partition;
    LogHistory& log;
  };

  Instant deadline() const { return env_.clock.now() + history_.patience; }

  Time longest_rebalance() const {
    Time longest{};
    for (const ConsumerPlan* consumer : all_consumers(plan_)) {
      if (consumer->group) longest = std::max(longest, rebalance_time(plan_, *consumer));
    }
    return longest;
  }

  void await(Instant limit, std::predicate auto holds) {
    while (!holds() && env_.clock.now() < limit) sleep_for(env_, std::chrono::milliseconds{50});
  }

  void give_up(const std::string& what) {
    history_.waits_given_up.push_back({cluster_.world().now(), "after healing, " + what});
  }

  void give_up(const std::string& what, const Error& error) {
    give_up(fmt::format("{}: {}", what, error.message));
  }

  void note_survivor(const TopicKey& survivor, std::int32_t partitions) {
    for (auto& [key, topic] : history_.topics) {
      if (key.name == survivor.name) topic.partitions_at_end = key == survivor ? partitions : 0;
    }
  }

  bool is_compacted(const std::string& topic) const {
    return history_.retention[topic].tombstone_time.has_value();
  }

  bool is_plain(const std::string& topic) const {
    const auto writes_transactions = [&](const ProducerPlan* producer) {
      return producer->topic == topic && producer->is_transactional();
    };
    return !is_compacted(topic) && std::ranges::none_of(all_producers(plan_), writes_transactions);
  }

  bool is_a_consumer_behind(const Subject& subject) const {
    const LogHistory& log = subject.log;
    return std::ranges::any_of(history_.subscriptions, [&](const Subscription& one) {
      if (one.topic != subject.partition.topic || !one.group.empty()) return false;
      const bool is_filtered = one.is_read_committed && !log.committed_reads.empty();
      const auto& entries = (is_filtered ? log.committed_reads.front() : *log.read_back).entries;
      return !entries.empty() && position_in(log, one.reader) <= entries.back().offset;
    });
  }

  // What they are to reach may expire meanwhile. Whether they got there is for the checkers to say.
  bool read_once_consumers_have(const Subject& subject) {
    while (true) {
      subject.log.committed_reads.clear();
      const bool is_stuck =
          !is_plain(subject.partition.topic) && !read_committed(subject, clients_deadline_);
      subject.log.read_back = read(subject.partition, {});
      if (!subject.log.read_back || is_stuck) return false;
      if (!is_a_consumer_behind(subject) || env_.clock.now() >= clients_deadline_) return true;
      await(env_.clock.after(std::chrono::seconds{2}),
            [&] { return !is_a_consumer_behind(subject); });
    }
  }

  std::optional<ReadBack> read(const TopicPartition& partition, const SettingValues& config) {
    const auto whole = read_whole_log(env_, cluster_.client_config(config), partition, deadline());
    const Time now = cluster_.world().now();
    if (whole) return ReadBack{now, whole->start, entries_of(whole->records)};
    if (whole.code() == ErrorCode::corrupt_message) {
      history_.unreadable_batches.push_back({now, "nobody can read " + whole.error().message});
    } else {
      give_up(to_string(partition) + " cannot be read", whole.error());
    }
    return std::nullopt;
  }

  // A read that the cleaner overtakes may get a value and miss its tombstone, so a compacted log is
  // read until it stays the same.
  bool read_committed(const Subject& subject, Instant limit) {
    const TopicPartition& partition = subject.partition;
    if (const Result<Offset> end = await_stable(env_, admin_, partition, limit); !end) {
      give_up(end.error().message);
      return false;
    }
    const SettingValues config{{"isolation.level", "read_committed"}};
    std::optional<ReadBack> latest = read(partition, config);
    for (bool has_changed = is_compacted(partition.topic); latest && has_changed;) {
      const std::size_t entries = latest->entries.size();
      latest = read(partition, config);
      has_changed = latest && latest->entries.size() < entries;
    }
    if (!latest) return false;
    const std::optional<NodeId> leader = cluster_.current_leader(partition);
    latest->from = leader ? cluster_.shape().name_of(*leader) : "its leader";
    subject.log.committed_reads.push_back(std::move(*latest));
    return true;
  }

  // To the first of the replicas.
  Result<void> hand_over(const TopicPartition& partition, const std::vector<NodeId>& replicas) {
    TRY(admin_.reassign(partition, replicas));
    TRY(admin_.elect_leader(partition, wire::ElectionType::preferred));
    const auto end = TRY(admin_.offset_for_time(partition, wire::ListOffsetsRequest::latest));
    if (end.leader.node == replicas.front()) return {};
    return Error{ErrorCode::leader_not_available, "another broker leads it"};
  }

  const Env& env_;
  Cluster& cluster_;
  History& history_;
  const Plan& plan_;
  client::Admin admin_;
  Instant clients_deadline_;
  std::vector<Subject> readable_;
};

Actors members_of_groups(const Plan& plan, Clients& clients) {
  Actors members;
  for (std::size_t index = 0; index < plan.consumers.size(); ++index) {
    if (plan.consumers[index].group) members.push_back(&clients.consumers[index]);
  }
  for (Actor& pipeline : clients.pipelines) members.push_back(&pipeline);
  return members;
}

}  // namespace

void examine(Cluster& cluster, const Plan& plan, Clients& clients, bool is_whole) {
  cluster.world().run(cluster.world().machine("examiner"), [&](const Env& env) {
    Examiner examiner{env, cluster, plan};
    examiner.see_groups_off(members_of_groups(plan, clients));
    for (const TopicPlan& topic : plan.topics) examiner.examine(topic.name);
    // The records that follow are no part of the history.
    for (Actor& consumer : clients.consumers) consumer.crash();
    const std::size_t told = cluster.history().events.size();
    if (is_whole) examiner.read_other_replicas();
    // Nor is it worth telling how the examiner has moved the leaders about.
    cluster.look();
    cluster.history().events.resize(told);
    examiner.try_writes();
  });
}

}  // namespace reprise::sim
