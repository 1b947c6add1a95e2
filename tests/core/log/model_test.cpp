// The log against a list of batches, under any mix of operations, with crashes and power losses
// that strike in the middle of them, and of recovery. The model runs in a task, so it objects with
// invariant(), which the world throws on to RapidCheck.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/core/log/log_rig.hpp"

namespace reprise {
namespace {

enum class Action { append, sync, roll, truncate, trim, checkpoint, switch_caching, verify };

struct Step {
  Action action = Action::append;
  std::uint32_t draw = 0;  // From which the action takes its sizes and offsets.
};

// One run of a process: its steps, and the fault that ends it, done or not.
struct Life {
  std::vector<Step> steps;
  bool power_is_lost = false;
  int microseconds = 0;
};

std::ostream& operator<<(std::ostream& out, const Life& life) {
  for (const Step& step : life.steps) {
    out << static_cast<int>(step.action) << ':' << step.draw << ' ';
  }
  return out << (life.power_is_lost ? "power loss" : "crash") << " at " << life.microseconds;
}

rc::Gen<Life> any_life() {
  const auto action = rc::gen::weightedElement<Action>({{12, Action::append},
                                                        {5, Action::sync},
                                                        {2, Action::roll},
                                                        {2, Action::truncate},
                                                        {1, Action::trim},
                                                        {1, Action::checkpoint},
                                                        {1, Action::switch_caching},
                                                        {1, Action::verify}});
  const auto draw = rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, 1'000'000U));
  const auto time = rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, 400'000));
  const auto steps = rc::gen::container<std::vector<Step>>(rc::gen::construct<Step>(action, draw));
  return rc::gen::construct<Life>(rc::gen::scale(0.4, steps), rc::gen::arbitrary<bool>(), time);
}

class Model {
 public:
  void live(LogRig& rig, const Life& life) {
    rig.world.after(std::chrono::microseconds{life.microseconds},
                    [&] { life.power_is_lost ? rig.machine.power_loss() : rig.machine.crash(); });
    rig.run([&](const OpenLog& open) {
      try {
        settings_ = rig.log_settings;
        adopt(open);
        for (const Step& step : life.steps) take(open, step);
        sleep_for(open.env, std::chrono::seconds{1});
      } catch (const Cancelled&) {
        synced_ = std::min(open.log.synced(), truncating_to_.value_or(end()));
        written_ = std::min(open.log.written(), truncating_to_.value_or(end()));
        truncating_to_.reset();
        throw;
      }
    });
    if (life.power_is_lost) written_ = synced_;
  }

  // Whatever recovery found must be among what the faults allowed. From here on it is the truth.
  void adopt(const OpenLog& open) {
    const Log& log = open.log;
    log.writable().value();
    invariant(log.end() >= written_, "what was promised survives");
    invariant(log.start() == start_ || log.start() == next_start_,
              "the start is the old or the new");
    invariant(log.synced() == log.end(), "all that is recovered is synced");
    cut_at(log.end());
    start_ = next_start_ = log.start();
    verify(open, 0);
  }

 private:
  Offset end() const { return batches_.empty() ? Offset{0} : batches_.back().header.next_offset(); }

  void cut_at(Offset offset) {
    while (end() > offset) batches_.pop_back();
    epoch_ = epoch_.next();
  }

  Offset offset_from(std::uint32_t draw) const { return start_ + draw % (end() - start_ + 1); }

  void take(const OpenLog& open, const Step& step) {
    switch (step.action) {
      case Action::append:
        return append(open, step.draw);
      case Action::sync:
        return settings_.caches_writes ? open.wait_until_written() : open.wait_until_synced();
      case Action::roll:
        return open.log.roll();
      case Action::truncate:
        return truncate(open, offset_from(step.draw));
      case Action::trim:
        return trim(open, offset_from(step.draw));
      case Action::checkpoint:
        return open.folder.checkpoint_everything().value();
      case Action::switch_caching:
        settings_.caches_writes = !settings_.caches_writes;
        return open.log.configure(settings_);
      case Action::verify:
        return verify(open, step.draw);
    }
  }

  void append(const OpenLog& open, std::uint32_t draw) {
    const std::size_t size = draw % 23 == 0 ? 40'000 : draw % 700;
    const std::vector values(1 + draw % 3, fmt::format("{:{}}", ++serial_, size + 1));
    const ProducerId producer{draw % 5};
    const BatchHeader* last = last_batch_of(producer);
    const std::int32_t sequence = last ? last->base_sequence + last->record_count : 0;
    batches_.push_back(open.append(values, {draw % 1000}, {producer, {0}, sequence}, epoch_));
  }

  void truncate(const OpenLog& open, Offset offset) {
    Offset boundary{0};
    for (const Batch& batch : batches_) {
      if (batch.header.next_offset() <= offset) boundary = batch.header.next_offset();
    }
    truncating_to_ = boundary;
    next_start_ = std::min(start_, boundary);
    open.log.truncate(offset).value();
    truncating_to_.reset();
    cut_at(offset);
    start_ = next_start_;
  }

  void trim(const OpenLog& open, Offset offset) {
    open.wait_until_written();
    next_start_ = offset;
    open.log.trim(offset).value();
    start_ = offset;
  }

  const BatchHeader* last_batch_of(ProducerId producer) const {
    const BatchHeader* last = nullptr;
    for (const Batch& batch : batches_) {
      if (batch.header.producer_id == producer) last = &batch.header;
    }
    return last;
  }

  void verify(const OpenLog& open, std::uint32_t draw) const {
    open.wait_until_written();
    invariant(open.log.start() == start_ && open.log.end() == end(), "the offsets agree");
    for (const Batch& batch : batches_) {
      const Offset last = batch.header.last_offset();
      if (last < start_) continue;
      const Batch found = open.log.read_batches(last, end(), draw % 2000).value().front();
      invariant(found.encode() == batch.encode(), "a batch reads back as it was appended");
      invariant(open.log.epochs().at(last) == batch.header.leader_epoch, "the epochs agree");
    }
    for (const Timestamp time : {Timestamp{draw % 1000}, Timestamp{900}}) {
      invariant(open.log.find_time(time, end()).value() == first_at_or_after(time),
                "a lookup by time agrees");
    }
    verify_producers(open.log.producers());
  }

  void verify_producers(const Producers& producers) const {
    std::map<ProducerId, Offset> expected;
    for (const Batch& batch : batches_) {
      expected[batch.header.producer_id] = batch.header.base_offset;
    }
    std::map<ProducerId, Offset> found;
    for (const ProducerState& state : producers.snapshot().producers) {
      found[state.id] = state.batches.back().base_offset;
    }
    invariant(found == expected, "each producer's last batch is known");
  }

  std::optional<TimedOffset> first_at_or_after(Timestamp time) const {
    for (const Batch& batch : batches_) {
      for (const Record& record : read_records(batch).value()) {
        if (record.offset < start_ || record.timestamp < time) continue;
        return TimedOffset{record.offset, record.timestamp};
      }
    }
    return std::nullopt;
  }

  std::vector<Batch> batches_;  // The trimmed ones too.
  LogSettings settings_;
  Offset start_{0};
  Offset next_start_{0};  // If the operation under way takes effect.
  std::optional<Offset> truncating_to_;
  // What the last process promised to survive a power loss, and a crash.
  Offset synced_{0};
  Offset written_{0};
  LeaderEpoch epoch_{0};
  int serial_ = 0;
};

RC_GTEST_PROP(LogModel, HoldsUnderAnyMixOfOperationsAndFaults, (std::uint64_t seed)) {
  const auto lives = *rc::gen::resize(
      8, rc::gen::container<std::vector<Life>>(rc::gen::resize(rc::kNominalSize, any_life())));
  LogRig rig{{.seed = seed}};
  rig.folder_settings.journal_bytes = *rc::gen::element(0, 4096, 1 << 20);
  rig.folder_settings.checkpoint_interval =
      std::chrono::milliseconds{*rc::gen::element(30, 60'000)};
  rig.log_settings = {.segment_bytes = *rc::gen::element(1000, 20'000, 1 << 30),
                      .index_interval = *rc::gen::element(0, 500, 4096)};
  rig.drive.open_file_budget = *rc::gen::element(1, 1000);

  Model model;
  for (const Life& life : lives) model.live(rig, life);
  rig.run([&](const OpenLog& open) { model.adopt(open); });
}

}  // namespace
}  // namespace reprise
