// Three replicas of a compacted partition in one process, each with its folder and its cleaner. The
// test is their network and their controller.
#pragma once

#include <array>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "core/cleaner/cleaner.hpp"
#include "core/env/wait.hpp"
#include "core/log/data_folder.hpp"
#include "sim/world/world.hpp"

namespace reprise {

using Table = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

// "a=1" is a record, and "a" a tombstone.
Batch batch_from(const Words& words, Timestamp time, Compression codec = Compression::none,
                 ProducerSequence producer = {});
// In that notation, with "commit" and "abort" for markers, and "-" for a batch with no records.
Words words_of(const std::vector<Batch>& batches);
// What a consumer of committed records makes of them.
Table table_of(const std::vector<Batch>& batches, const std::vector<AbortedTransaction>& aborted);

// What outlives the process.
struct TrioPlan {
  PartitionState state{
      .replicas = {{0}, {1}, {2}}, .isr = {{0}}, .leader = {0}, .leader_epoch = {0}};
  // Every record is soon due for compaction, and every tombstone for its purge.
  SettingValues topic{{"cleanup.policy", "compact"},
                      {"max.compaction.lag.ms", "500"},
                      {"delete.retention.ms", "2000"}};
  CleanerSettings cleaner{
      .enabled = true, .backoff = std::chrono::milliseconds{100}, .key_map_bytes = 1 << 20};

  static TrioPlan alone();
};

class Trio {
 public:
  Trio(const Env& process, TrioPlan& plan);
  ~Trio();

  Replica& operator[](int index) const;
  Log& log(int index) const { return *(*this)[index].log(); }
  int leader() const { return plan_.state.leader.value; }

  // The first tells all of the plan as it is now. The others change it first.
  void announce();
  void elect(int index, std::vector<NodeId> isr = {});
  void assign(std::vector<NodeId> replicas);
  // As after a crash, for a follower.
  void restart(int index);

  // On the leader. Each returns the batch as it is in the log.
  Batch append(Batch batch);
  Batch write(const Words& words, Compression codec = Compression::none);
  Batch write_in_transaction(ProducerId producer, const Words& words);
  Batch end_transaction(ProducerId producer, bool commits);

  // One fetch, of one batch unless more is allowed, and any repair that it calls for.
  void fetch(int index, std::int64_t max_bytes = 1);
  void catch_up(int index);
  // Time goes by, while these followers fetch.
  void pass(Duration span, const std::vector<int>& followers = {});

  std::vector<Batch> batches(int index) const;
  Words words(int index) const { return words_of(batches(index)); }
  Table table(int index) const;

  const Env& env;

 private:
  struct Member;

  TrioPlan& plan_;
  std::array<std::unique_ptr<Member>, 3> members_;
};

// In a world of its own.
void with_trio(TrioPlan plan, const std::function<void(Trio&)>& story, Safeguards safeguards = {});

template <class Tag, class Number>
void PrintTo(Id<Tag, Number> id, std::ostream* out) {
  *out << id.value;
}

}  // namespace reprise
