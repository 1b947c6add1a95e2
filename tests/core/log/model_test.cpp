// The log against a list of batches, under any mix of operations, with crashes, power losses and
// failed syncs that strike in the middle of them, and of recovery. The model runs in a task, so it
// objects with invariant(), which the world throws on to RapidCheck.
#include <set>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/log/rewrite.hpp"
#include "tests/core/log/log_story.hpp"

namespace reprise {
namespace {

enum class Action {
  append,
  transact,
  end_transaction,
  skip,
  compact,
  sync,
  roll,
  truncate,
  trim,
  request_trim,
  restart,
  rot,
  condemn,
  checkpoint,
  switch_caching,
  verify
};

enum class Ending { crash, power_loss, failed_sync };

struct Step {
  Action action = Action::append;
  std::uint32_t draw = 0;  // From which the action takes its sizes and offsets.
};

// One run of a process: its steps, and the fault that ends it, done or not.
struct Life {
  std::vector<Step> steps;
  Ending ending = Ending::crash;
  int microseconds = 0;
};

std::ostream& operator<<(std::ostream& out, const Life& life) {
  for (const Step& step : life.steps) {
    out << static_cast<int>(step.action) << ':' << step.draw << ' ';
  }
  return out << "ending " << static_cast<int>(life.ending) << " at " << life.microseconds;
}

rc::Gen<Life> any_life() {
  const auto action = rc::gen::weightedElement<Action>({{14, Action::append},
                                                        {8, Action::transact},
                                                        {7, Action::end_transaction},
                                                        {1, Action::skip},
                                                        {4, Action::compact},
                                                        {5, Action::sync},
                                                        {4, Action::roll},
                                                        {2, Action::truncate},
                                                        {1, Action::trim},
                                                        {1, Action::request_trim},
                                                        {1, Action::restart},
                                                        {1, Action::rot},
                                                        {1, Action::condemn},
                                                        {1, Action::checkpoint},
                                                        {2, Action::switch_caching},
                                                        {2, Action::verify}});
  const auto draw = rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, 1'000'000U));
  const auto time = rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, 400'000));
  const auto steps = rc::gen::container<std::vector<Step>>(rc::gen::construct<Step>(action, draw));
  const auto ending = rc::gen::element(Ending::crash, Ending::power_loss, Ending::failed_sync);
  return rc::gen::construct<Life>(rc::gen::scale(0.4, steps), ending, time);
}

class Model {
 public:
  explicit Model(LogRig& rig) : rig_(rig) {}

  void live(const Life& life) {
    rig_.world.after(std::chrono::microseconds{life.microseconds}, [&] { strike(life.ending); });
    rig_.world.run(rig_.machine, [&](const Env& env) {
      const Instant over = env.clock.after(std::chrono::seconds{1});
      const Result<ClaimedFolder> claim = claim_folder(env, "data", rig_.folder_settings.node);
      if (claim) use_folder(env, *claim, life.steps, over);
      sleep_until(env, over);
      rig_.drive.fails = nullptr;
      promised_.written = promised_.synced;
      await(env, env.disk.settle()).value();
      if (claim) invariant(use_folder(env, *claim, {}, over), "a folder opens again");
    });
    if (life.ending != Ending::crash) promised_.written = promised_.synced;
  }

  // Whatever recovery found must be among what the faults allowed. From here on it is the truth.
  void adopt(const OpenLog& open) {
    Log& log = open.log;
    const bool has_restarted = next_origin_ && log.end() == next_origin_->offset &&
                               log.epochs().latest().epoch == next_origin_->epoch_before;
    if (has_restarted) begin_story();
    next_origin_.reset();
    invariant(log.end() >= promised_.written, "what was promised survives");
    invariant(log.end() >= promised_.held || log.in_doubt(), "a log that lost what it held knows");
    invariant(may_doubt_ || !log.in_doubt(), "doubt has a cause");
    invariant(log.end() <= story_.end(), "nothing that was cut comes back");
    invariant(log.committed() <= log.end(), "only what is there is committed");
    if (cut_to_ && has_rot_) salvage_rot(open);

    must(open, log.writable());
    invariant(log.synced() == log.end(), "all that is recovered is synced");
    invariant(log.start() >= lowest_start_, "what was trimmed stays away");
    finish_cut(log.end());
    story_.settle_doom(log);
    lowest_start_ = log.start();
    remember_promises(log);
    log.settle_doubt();
    verify(open, 0);
  }

 private:
  using Fate = LogStory::Fate;
  struct FolderFailed {};

  // What survives a power loss; a crash; and either, or else leaves the log in doubt.
  struct Promises {
    Offset synced{0};
    Offset written{0};
    Offset held{0};
  };

  void strike(Ending ending) {
    if (ending == Ending::crash) rig_.machine.crash();
    if (ending == Ending::power_loss) rig_.machine.power_loss();
    if (ending == Ending::failed_sync) rig_.fail_next_sync_of("");
  }

  // Returns whether the folder was still healthy at the end.
  bool use_folder(const Env& env, const ClaimedFolder& claim, const std::vector<Step>& steps,
                  Instant over) {
    const auto opened = DataFolder::open(env, rig_.folder_settings, claim);
    if (!opened || !(*opened)->create(logs_of_orders({0}))) return false;
    DataFolder& folder = **opened;
    const OpenLog open{env, folder, *folder.find(orders_id, 0)};
    settings_ = rig_.log_settings;
    open.log.configure(settings_);
    Scope cleaner{env};
    try {
      adopt(open);
      for (const Step& step : steps) {
        must(open, folder.health());
        take(open, step, cleaner);
      }
      wait_until(env, folder.failure(), over, [&] { return !folder.health(); });
    } catch (const FolderFailed&) {
      invariant(!folder.health(), "only a failed disk makes an operation fail");
    } catch (const Cancelled&) {
      remember_promises(open.log);
      throw;
    }
    remember_promises(open.log);
    return folder.health().ok();
  }

  static void must(const OpenLog& open, const Result<void>& outcome) {
    if (!open.folder.health()) throw FolderFailed{};
    outcome.value();
  }

  void remember_promises(const Log& log) {
    if (next_origin_) return;
    const Offset limit = cut_to_.value_or(story_.end());
    promised_ = {std::min(log.synced(), limit), std::min(log.written(), limit),
                 std::min(log.held(), limit)};
    // What follows a gap survives a crash only once it is synced.
    const auto gap = skipped_from_.lower_bound(log.synced());
    if (gap != skipped_from_.end()) promised_.written = std::min(promised_.written, *gap);
  }

  void begin_cut(const Log& log, Offset offset) {
    cut_to_ = story_.boundary_below(offset);
    lowest_start_ = std::min(lowest_start_, *cut_to_);
    remember_promises(log);
  }

  void finish_cut(Offset end) {
    while (story_.end() > end) story_.entries.pop_back();
    invariant(story_.end() == end, "a log ends between two batches");
    skipped_from_.erase(skipped_from_.lower_bound(end), skipped_from_.end());
    cut_to_.reset();
    has_rot_ = false;
    epoch_ = epoch_.next();
  }

  void begin_story() {
    story_ = {*std::exchange(next_origin_, std::nullopt)};
    skipped_from_.clear();
    lowest_start_ = highest_start_ = story_.end();
    promised_ = {story_.end(), story_.end(), story_.end()};
  }

  void take(const OpenLog& open, const Step& step, Scope& cleaner) {
    Log& log = open.log;
    const Offset somewhere = log.floor() + step.draw % (log.end() - log.floor() + 1);
    switch (step.action) {
      case Action::append:
        return append(open, step.draw);
      case Action::transact:
        return story_.entries.push_back({open.transact(10 + step.draw % 3, "x", epoch_)});
      case Action::end_transaction:
        return story_.entries.push_back(
            {open.end_transaction(10 + step.draw % 3, step.draw % 2 == 0, epoch_)});
      case Action::skip:
        return skip(log, step.draw);
      case Action::compact:
        if (cleaner.size() == 0) cleaner.spawn([this, &open, step] { compact(open, step.draw); });
        if (step.draw % 3 == 0) cleaner.join();
        return;
      case Action::sync:
        wait(open.env, log.progress(), [&] { return log.held() == log.end() || !log.writable(); });
        return log.note_committed(log.held());
      case Action::roll:
        return log.roll();
      case Action::truncate:
        return truncate(open, somewhere);
      case Action::trim:
        return trim(open, somewhere);
      case Action::request_trim:
        highest_start_ = std::max(highest_start_, somewhere);
        return log.request_trim(somewhere);
      case Action::restart:
        return restart(open, step.draw);
      case Action::rot:
        cleaner.join();
        return rot(open, step.draw);
      case Action::condemn:
        return condemn(open);
      case Action::checkpoint:
        must(open, open.folder.checkpoint_everything());
        return log.configure(settings_);
      case Action::switch_caching:
        settings_.caches_writes = !settings_.caches_writes;
        may_doubt_ = true;
        return log.configure(settings_);
      case Action::verify:
        return verify(open, step.draw);
    }
  }

  void append(const OpenLog& open, std::uint32_t draw) {
    const std::size_t size = draw % 23 == 0 ? 40'000 : draw % 700;
    const std::vector values(1 + draw % 3, fmt::format("{:{}}", ++serial_, size + 1));
    const ProducerSequence producer{{draw % 5}, {0}, serial_};
    const bool is_idempotent = draw % 7 < 3;
    story_.entries.push_back({open.append(values, {draw % 1000},
                                          is_idempotent ? producer : ProducerSequence{}, epoch_)});
  }

  // As a follower does where its leader's log has a gap.
  void skip(Log& log, std::uint32_t draw) {
    if (draw % 2 == 0) epoch_ = epoch_.next();
    Batch missed = batch_of(std::vector<std::string>(1 + draw % 3));
    missed.header.base_offset = log.end();
    missed.header.leader_epoch = epoch_;
    story_.entries.push_back({missed, Fate::gone});
    skipped_from_.insert(log.end());
    log.skip_gaps({{{log.end(), missed.header.next_offset()}}, {{epoch_, log.end()}}});
  }

  // Beside the other steps.
  void compact(const OpenLog& open, std::uint32_t draw) {
    const Result<void> outcome = rewrite(open.log, draw);
    if (open.folder.health()) story_.settle_doom(outcome ? Fate::gone : Fate::kept);
  }

  Result<void> rewrite(Log& log, std::uint32_t draw) {
    const Offset from = log.segments()[draw / 3 % log.segments().size()]->base();
    const auto run = TRY(Rewrite::begin(log, from, log.written(), draw % 5000));
    while (run) {
      std::vector<Batch> batches = TRY(run->read(draw % 1000));
      if (batches.empty()) return run->commit({});
      std::erase_if(batches, [&](const Batch& batch) {
        return (draw + batch.header.base_offset.value) % 4 != 0 &&
               story_.doom(batch.header.base_offset);
      });
      for (const Batch& batch : batches) TRY(run->keep(batch));
    }
    return {};
  }

  void truncate(const OpenLog& open, Offset offset) {
    begin_cut(open.log, offset);
    must(open, open.log.truncate(offset));
    invariant(open.log.end() <= offset && open.log.end() >= story_.boundary_below(offset),
              "a cut drops what it was asked to");
    finish_cut(open.log.end());
  }

  void trim(const OpenLog& open, Offset offset) {
    open.wait_until_written();
    highest_start_ = std::max(highest_start_, offset);
    must(open, open.log.trim(offset));
    lowest_start_ = std::max(lowest_start_, offset);
  }

  // Often where an old segment begins, whose file could pass for the new log's.
  void restart(const OpenLog& open, std::uint32_t draw) {
    const Segments& segments = open.log.segments();
    const Offset offset =
        draw % 2 == 0 ? segments[draw / 2 % segments.size()]->base() : Offset{draw % 60};
    remember_promises(open.log);
    next_origin_ = {offset, offset.value > 0 ? epoch_.next() : LeaderEpoch{}};
    if (offset.value > 0) next_origin_->producers = story_.producers_at(story_.end());
    for (ProducerState& producer : next_origin_->producers.producers) {
      producer.transaction_start = std::min(producer.transaction_start, offset - 1);
    }
    epoch_ = epoch_.next().next();
    must(open, open.log.restart_at(*next_origin_));
    begin_story();
  }

  void condemn(const OpenLog& open) {
    remember_promises(open.log);
    next_origin_ = LogOrigin{};
    may_doubt_ = true;
    open.log.condemn({});
    must(open, open.log.salvage());
    begin_story();
  }

  void rot(const OpenLog& open, std::uint32_t draw) {
    must(open, open.folder.checkpoint_everything());
    open.log.configure(settings_);
    const std::shared_ptr<Segment> segment = open.log.segments()[draw % open.log.segments().size()];
    if (segment->empty()) return;
    begin_cut(open.log, segment->base());
    has_rot_ = may_doubt_ = true;
    rig_.drive.flip_bit(segment->path(), draw % (std::uint64_t{segment->summary().size} * 8));
    salvage_rot(open);
    invariant(open.log.end() == segment->base(), "a salvage keeps all before the bad segment");
    finish_cut(open.log.end());
  }

  void salvage_rot(const OpenLog& open) {
    must(open, open.log.scrub([](const Batch&) {}));
    must(open, open.log.salvage());
    invariant(open.log.end() >= *cut_to_ && !open.log.in_doubt(), "a salvaged log is sound");
  }

  // A trim that was asked for may take effect at any wait.
  void verify(const OpenLog& open, std::uint32_t draw) const {
    open.wait_until_written();
    must(open, {});
    const Offset start = open.log.start();
    invariant(start >= lowest_start_ && start <= highest_start_, "the starts agree");
    story_.verify(open, draw);
  }

  LogRig& rig_;
  LogStory story_;
  std::set<Offset> skipped_from_;
  LogSettings settings_;
  Promises promised_;
  Offset lowest_start_{0};
  Offset highest_start_{0};
  // What the operation under way leads to, if it takes effect.
  std::optional<Offset> cut_to_;
  std::optional<LogOrigin> next_origin_;
  bool has_rot_ = false;
  bool may_doubt_ = false;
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

  rig.folder_settings.scrub_interval = std::chrono::milliseconds{*rc::gen::element(0, 100)};

  Model model{rig};
  for (const Life& life : lives) model.live(life);
  rig.run([&](const OpenLog& open) { model.adopt(open); });
}

}  // namespace
}  // namespace reprise
