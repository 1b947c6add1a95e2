// Three replicas against a model, which is the log as it would be with no compaction.
#include <algorithm>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/core/cleaner/trio.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

enum class Deed {
  write,
  write_in_transaction,
  end_transaction,
  fetch,
  pass,
  elect,
  reassign,
  restart,
  expire
};

struct Step {
  Deed deed;
  std::uint32_t draw;
};

// A process's steps, and when the power fails, if they have not ended by then.
struct Stint {
  std::vector<Step> steps;
  int milliseconds;
};

void showValue(const Stint& stint, std::ostream& out) {  // NOLINT(readability-identifier-naming)
  for (const auto& [deed, draw] : stint.steps) out << static_cast<int>(deed) << ':' << draw << ' ';
  out << "for " << stint.milliseconds << " ms";
}

rc::Gen<Stint> any_stint() {
  const auto deed = rc::gen::weightedElement<Deed>({{6, Deed::write},
                                                    {4, Deed::write_in_transaction},
                                                    {3, Deed::end_transaction},
                                                    {6, Deed::fetch},
                                                    {6, Deed::pass},
                                                    {1, Deed::elect},
                                                    {2, Deed::reassign},
                                                    {1, Deed::restart},
                                                    {1, Deed::expire}});
  const auto step = rc::gen::construct<Step>(deed, rc::gen::inRange(0U, 1U << 30U));
  const auto steps = rc::gen::resize(
      40, rc::gen::container<std::vector<Step>>(rc::gen::resize(rc::kNominalSize, step)));
  return rc::gen::construct<Stint>(steps,
                                   rc::gen::resize(rc::kNominalSize, rc::gen::inRange(1, 12'000)));
}

class CompactionModel {
 public:
  explicit CompactionModel(TrioPlan& plan) : plan_(plan) {}

  // What the leader had not synced may be gone.
  void resume(Trio& trio) {
    const Offset end = trio.log(trio.leader()).end();
    std::erase_if(history_, [&](const Batch& batch) { return batch.header.base_offset >= end; });
  }

  void take(Trio& trio, const Step& step) {
    const ProducerId producer{step.draw % 2};
    const int follower = (trio.leader() + 1 + static_cast<int>(step.draw % 2)) % 3;
    const std::uint32_t draw = step.draw / 2;
    switch (step.deed) {
      case Deed::write:
        return history_.push_back(trio.write(words_for(draw), Compression(draw % 5)));
      case Deed::write_in_transaction:
        return history_.push_back(trio.write_in_transaction(producer, words_for(draw)));
      case Deed::end_transaction:
        return history_.push_back(trio.end_transaction(producer, draw % 3 != 0));
      case Deed::fetch:
        return trio.fetch(follower, draw % 300);
      case Deed::pass:
        return trio.pass(std::chrono::milliseconds{draw % 2500}, followers_of(trio, draw / 2500));
      case Deed::elect:
        trio.assign({{0}, {1}, {2}});
        trio.catch_up(follower);
        return trio.elect(follower);
      case Deed::reassign:
        return trio.assign(replicas_for(trio, draw));
      case Deed::restart:
        return trio.restart(follower);
      case Deed::expire:
        return trio[static_cast<int>(draw % 3)].expire(1ms);
    }
  }

  // Once all have caught up, and again when compaction has nothing left to do.
  void verify(Trio& trio) {
    trio.assign({{0}, {1}, {2}});
    for (const ProducerId producer : {ProducerId{0}, ProducerId{1}}) {
      if (open_transactions().contains(producer)) {
        history_.push_back(trio.end_transaction(producer, false));
      }
    }
    history_.push_back(trio.write({"last=1"}));
    const std::vector<int> followers = followers_of(trio, 3);
    for (const int index : followers) trio.catch_up(index);
    for (const int index : {0, 1, 2}) verify_replica(trio, index);

    const Table expected = table_of(history_, aborted());
    const auto is_fully_compacted = [&](int index) {
      const auto is_record = [](const std::string& word) {
        return word != "-" && word != "commit" && word != "abort";
      };
      return std::ranges::count_if(trio.words(index), is_record) == std::ssize(expected);
    };
    for (int seconds = 0; !std::ranges::all_of(std::array{0, 1, 2}, is_fully_compacted);
         ++seconds) {
      invariant(seconds < 120, "in the end, each replica has one record for each key");
      trio.pass(1s, followers);
    }
    for (const int index : {0, 1, 2}) verify_replica(trio, index);
  }

 private:
  Words words_for(std::uint32_t draw) {
    Words words(1 + draw % 3);
    for (std::string& word : words) {
      draw /= 16;
      word = fmt::format("key{}", draw % 5);
      if (draw % 4 != 0) word += fmt::format("={}", ++serial_);
    }
    return words;
  }

  static std::vector<int> followers_of(const Trio& trio, std::uint32_t draw) {
    std::vector<int> followers;
    if (draw % 4 != 0) followers.push_back((trio.leader() + 1) % 3);
    if (draw % 4 != 1) followers.push_back((trio.leader() + 2) % 3);
    return followers;
  }

  std::vector<NodeId> replicas_for(const Trio& trio, std::uint32_t draw) const {
    std::vector<NodeId> replicas{plan_.state.leader};
    if (draw % 3 == 0) return replicas;
    for (const int index : followers_of(trio, draw / 3)) replicas.push_back({index});
    return replicas;
  }

  std::map<ProducerId, Offset> open_transactions(
      std::vector<AbortedTransaction>* aborts = nullptr) const {
    std::map<ProducerId, Offset> open;
    for (const Batch& batch : history_) {
      const BatchHeader& header = batch.header;
      if (!header.is_transactional()) continue;
      const Offset first = open.emplace(header.producer_id, header.base_offset).first->second;
      const std::optional<Marker> marker = read_marker(batch);
      if (!marker) continue;
      open.erase(header.producer_id);
      if (aborts != nullptr && !marker->commits) {
        aborts->push_back({header.producer_id, first, header.base_offset});
      }
    }
    return open;
  }

  std::vector<AbortedTransaction> aborted() const {
    std::vector<AbortedTransaction> aborts;
    open_transactions(&aborts);
    return aborts;
  }

  void verify_replica(Trio& trio, int index) const {
    const Log& log = trio.log(index);
    invariant(!log.damage(), "a sound log is not taken for damaged");
    invariant(!log.producers().oldest_open().known(), "no transaction is left open");
    invariant(trio.table(index) == table_of(history_, aborted()), "each key has its last value");
    for (const Batch& batch : history_) {
      invariant(log.epochs().at(batch.header.base_offset) == batch.header.leader_epoch,
                "every offset has its epoch, even in a gap");
    }

    std::map<Offset, Record> written;
    for (const Batch& batch : history_) {
      for (const Record& record : read_records(batch).value()) written[record.offset] = record;
    }
    for (const Batch& batch : trio.batches(index)) {
      for (const Record& record : read_records(batch).value()) {
        invariant(record == written[record.offset], "a record that stays is as it was written");
      }
    }
  }

  TrioPlan& plan_;
  std::vector<Batch> history_;
  int serial_ = 0;
};

RC_GTEST_PROP(CompactionModel, EveryReplicaHasTheLastCommittedValueOfEachKey,
              (std::uint64_t seed)) {
  const auto stints = *rc::gen::resize(4, rc::gen::container<std::vector<Stint>>(any_stint()));
  TrioPlan plan;
  plan.topic["segment.bytes"] = *rc::gen::element<std::string>("128", "400", "100000");
  plan.topic["delete.retention.ms"] = *rc::gen::element<std::string>("0", "1000");
  plan.cleaner.key_map_bytes = *rc::gen::element(90, 1 << 20);
  CompactionModel model{plan};

  sim::World world{{.seed = seed}};
  sim::Machine& machine = world.machine("brokers");
  for (const Stint& stint : stints) {
    machine.boot([&](const Env& env) {
      Trio trio{env, plan};
      model.resume(trio);
      for (const Step& step : stint.steps) model.take(trio, step);
    });
    world.run_until([&] { return !machine.running(); },
                    std::chrono::milliseconds{stint.milliseconds});
    machine.power_loss();
  }
  world.run(machine, [&](const Env& env) {
    Trio trio{env, plan};
    model.resume(trio);
    model.verify(trio);
  });
}

}  // namespace
}  // namespace reprise
