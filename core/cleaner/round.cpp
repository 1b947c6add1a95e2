#include "core/cleaner/round.hpp"

#include <algorithm>
#include <limits>

#include "core/cleaner/dirt.hpp"
#include "core/cleaner/sieve.hpp"
#include "core/env/wait.hpp"
#include "core/log/rewrite.hpp"
#include "core/replica/headroom.hpp"

namespace reprise {
namespace {

constexpr std::uint64_t bytes_sifted_at_once = 1024 * 1024;

// Batches in order, and the aborted transactions among them.
struct Portion {
  std::vector<Batch> batches;
  std::vector<AbortedTransaction> aborted;

  // Calls `visit(batch, is_aborted)` until it fails.
  Result<void> for_each(const auto& visit) const {
    std::map<std::pair<ProducerId, Offset>, Offset> first_by_marker;
    for (const auto& [producer, first, marker] : aborted) {
      first_by_marker[{producer, marker}] = first;
    }
    for (const Batch& batch : batches) {
      const BatchHeader& header = batch.header;
      const auto next = first_by_marker.upper_bound({header.producer_id, header.base_offset});
      const bool is_aborted = header.is_transactional() && next != first_by_marker.end() &&
                              next->first.first == header.producer_id &&
                              next->second <= header.base_offset;
      TRY(visit(batch, is_aborted));
    }
    return {};
  }
};

// Returns the first offset below `below` that found no room, or else `below`.
Result<Offset> map_keys(const Portion& portion, Offset from, Offset below, const KeySecret& secret,
                        Safeguards safeguards, KeyMap& keys) {
  KeyHasher hasher{secret};
  const auto note = [&](const KeyedRecord& record) {
    if (record.offset < from || record.offset >= below || !record.key) return;
    if (!keys.put(*record.key, record.offset)) below = record.offset;
  };
  const auto map_batch = [&](const Batch& batch, bool is_aborted) -> Result<void> {
    if (batch.header.is_control() || batch.header.base_offset >= below) return {};
    if (is_aborted && safeguards.guard_against(Safeguard::clean_past_hw)) return {};
    return TRY(OpenBatch::open(batch)).for_each(hasher, note);
  };
  TRY(portion.for_each(map_batch));
  return below;
}

Result<std::vector<Batch>> sift_all(const Portion& portion, Sieve& sieve) {
  std::vector<Batch> left;
  const auto sift_batch = [&](const Batch& batch, bool is_aborted) -> Result<void> {
    std::optional<Batch> sifted = TRY(sieve.sift(batch, is_aborted));
    if (sifted) left.push_back(std::move(*sifted));
    return {};
  };
  TRY(portion.for_each(sift_batch));
  return left;
}

std::uint64_t size_of_all(const std::vector<Batch>& batches) {
  std::uint64_t bytes = 0;
  for (const Batch& batch : batches) bytes += batch.header.size();
  return bytes;
}

// Each producer's last marker, and the batches of which a retry may yet come.
std::set<Offset> last_words_in(const Log& log, Offset from, Offset to) {
  std::set<Offset> offsets;
  const auto keep = [&](Offset offset) {
    if (from <= offset && offset < to) offsets.insert(offset);
  };
  for (const auto& [id, producer] : log.producers().all()) {
    for (const RecentBatch& batch : producer.batches) keep(batch.base_offset);
    keep(producer.last_marker);
  }
  return offsets;
}

Timestamp horizon_at(Timestamp now, std::chrono::milliseconds retention) {
  Timestamp sum;
  const bool overflows = __builtin_add_overflow(now.value, retention.count(), &sum.value);
  return overflows ? Timestamp{std::numeric_limits<std::int64_t>::max()} : sum;
}

class CompactionRound {
 public:
  CompactionRound(const Env& env, Replica& replica, Throttle& throttle)
      : env_(env), replica_(replica), log_(*replica.log()), throttle_(throttle) {
    env.random.secret_bytes(secret_);
  }

  Result<RoundOutcome> run(Offset below, std::int64_t key_map_bytes);
  // Whether something came between that explains an error.
  bool is_overtaken() const {
    return !is_standing() || run_is_overtaken_ || log_.floor() > reading_from_;
  }

 private:
  bool is_standing() const {
    return sound_since_ && replica_.sound_since() == sound_since_ && replica_.settings().compacts();
  }
  Result<void> check_standing() const;

  Result<void> fill_map(Offset below, std::size_t capacity);
  Result<void> sift_log();
  Result<Offset> sift_next_run();
  Result<SieveRules> rules_for(Segment& first, Offset end) const;
  Result<bool> would_change(const SieveRules& rules, Offset from, Offset end);
  Result<Offset> rewrite(const SieveRules& rules, Offset from, Offset end);
  Result<void> sift_into(Rewrite& run, const SieveRules& rules);

  std::uint64_t portion_bytes() const;
  Result<Portion> portion_of(std::vector<Batch> batches);
  Result<std::vector<Batch>> sift(std::vector<Batch> batches, const std::shared_ptr<Sieve>& sieve);
  Result<void> find_room_for(std::uint64_t bytes);
  void pay_for(std::uint64_t bytes);

  const Env& env_;
  Replica& replica_;
  Log& log_;
  Throttle& throttle_;
  const std::optional<std::int64_t> sound_since_ = replica_.sound_since();
  KeySecret secret_{};
  // Shared with one worker's job at a time.
  std::shared_ptr<KeyMap> keys_;
  Offset reading_from_;
  bool run_is_overtaken_ = false;
  Timestamp purge_due_;
  RoundOutcome outcome_;
};

Result<RoundOutcome> CompactionRound::run(Offset below, std::int64_t key_map_bytes) {
  const std::size_t capacity =
      env_.probes.takes("a tiny key map") ? 2 : KeyMap::capacity_of(key_map_bytes);
  TRY(fill_map(std::min(below, log_.segments().back()->base()), capacity));
  TRY(sift_log());
  // Giving that much memory back takes milliseconds.
  await(env_, env_.workers.run([keys = std::move(keys_)]() mutable { keys.reset(); })).value();
  TRY(check_standing());
  CompactionMarks marks = log_.marks();
  marks.compacted_below = std::max(marks.compacted_below, outcome_.compacted_below);
  marks.purge_due = purge_due_;
  log_.set_marks(marks);
  return outcome_;
}

Result<void> CompactionRound::check_standing() const {
  if (is_standing()) return {};
  return fail(ErrorCode::kafka_storage_error, "the log has changed under the cleaner");
}

Result<void> CompactionRound::fill_map(Offset below, std::size_t capacity) {
  Offset next = std::max(log_.marks().compacted_below, log_.floor());
  const auto offsets = static_cast<std::size_t>(std::max<std::int64_t>(below - next, 0));
  capacity = std::min(capacity, offsets);
  keys_ = offload(env_, [capacity] { return std::make_shared<KeyMap>(capacity); });

  while (next < below) {
    TRY(check_standing());
    reading_from_ = std::max(next, log_.floor());
    std::vector<Batch> batches =
        TRY(log_.read_batches(reading_from_, log_.written(), portion_bytes()));
    if (batches.empty()) break;
    next = batches.back().header.next_offset();
    auto job = [portion = TRY(portion_of(std::move(batches))), from = reading_from_, below,
                secret = secret_, safeguards = env_.safeguards,
                keys = keys_] { return map_keys(portion, from, below, secret, safeguards, *keys); };
    const Offset mapped_below = TRY(offload(env_, std::move(job)));
    if (mapped_below < below) env_.probes.reached("the key map is full");
    below = mapped_below;
  }
  outcome_.compacted_below = below;
  return {};
}

// Retention may take the oldest segments at any time, which leaves the rest to be done.
Result<void> CompactionRound::sift_log() {
  reading_from_ = log_.floor();
  while (reading_from_ < outcome_.compacted_below) {
    TRY(check_standing());
    const Result<Offset> end = sift_next_run();
    if (!end && log_.floor() <= reading_from_) return end.error();
    reading_from_ = std::max(end ? *end : reading_from_, log_.floor());
  }
  return {};
}

Result<Offset> CompactionRound::sift_next_run() {
  constexpr std::size_t most_merged = 1000;
  auto segment = std::ranges::lower_bound(log_.segments(), reading_from_, {}, &Segment::base);
  const std::shared_ptr<Segment> first = *segment;
  std::vector<SegmentSummary> ahead;
  for (; (*segment)->base() < outcome_.compacted_below && ahead.size() < most_merged; ++segment) {
    ahead.push_back((*segment)->summary());
  }
  const std::size_t count = count_to_merge(ahead, replica_.settings());
  const Offset end = ahead[count - 1].end;

  const SieveRules rules = TRY(rules_for(*first, end));
  if (count == 1 && !TRY(would_change(rules, first->base(), end))) return end;
  return rewrite(rules, first->base(), end);
}

Result<SieveRules> CompactionRound::rules_for(Segment& first, Offset end) const {
  const ProducerSnapshot at_base = TRY(first.producers_at_base());
  const Timestamp now = env_.clock.wall();
  // Every purge must move the log's mark, by which readers and followers notice it.
  const Offset purgeable = replica_.purgeable_below();
  SieveRules rules{.safeguards = env_.safeguards,
                   .mapped_below = outcome_.compacted_below,
                   .purgeable_below = purgeable > log_.purged_below() ? purgeable : Offset{0},
                   .now = now,
                   .horizon = horizon_at(now, replica_.settings().delete_retention),
                   .last_words = last_words_in(log_, first.base(), end)};
  for (const ProducerState& producer : at_base.producers) {
    if (producer.transaction_start.known()) rules.open_at_base.insert(producer.id);
  }
  return rules;
}

// Most old segments of a large log lose nothing in a round, and then are only read.
Result<bool> CompactionRound::would_change(const SieveRules& rules, Offset from, Offset end) {
  const auto sieve = std::make_shared<Sieve>(rules, secret_, keys_);
  while (from < end && !sieve->findings().has_changed) {
    TRY(check_standing());
    std::vector<Batch> batches = TRY(log_.read_batches(from, end, portion_bytes()));
    if (batches.empty()) break;
    from = batches.back().header.next_offset();
    TRY(sift(std::move(batches), sieve));
  }
  if (sieve->findings().has_changed) return true;
  purge_due_ = std::max(purge_due_, sieve->findings().purge_due);
  return false;
}

Result<Offset> CompactionRound::rewrite(const SieveRules& rules, Offset from, Offset end) {
  TRY(check_standing());
  const auto most_bytes = static_cast<std::uint64_t>(replica_.settings().segment_bytes);
  const std::unique_ptr<Rewrite> run = TRY(Rewrite::begin(log_, from, end, most_bytes));
  if (!run || run->base() != from) {
    return fail(ErrorCode::kafka_storage_error, "no finished segment begins at offset {}", from);
  }
  const Offset run_end = run->end();
  const Result<void> done = sift_into(*run, rules);
  if (done) return run_end;
  run_is_overtaken_ = run->overtaken();
  return done.error();
}

Result<void> CompactionRound::sift_into(Rewrite& run, const SieveRules& rules) {
  const auto sieve = std::make_shared<Sieve>(rules, secret_, keys_);
  for (;;) {
    std::vector<Batch> batches = TRY(run.read(portion_bytes()));
    if (batches.empty()) break;
    outcome_.bytes_before += size_of_all(batches);
    const std::vector<Batch> left = TRY(sift(std::move(batches), sieve));
    TRY(find_room_for(size_of_all(left)));
    for (const Batch& batch : left) TRY(run.keep(batch));
    outcome_.bytes_after += size_of_all(left);
    pay_for(size_of_all(left));
  }

  TRY(check_standing());
  const Findings& findings = sieve->findings();
  CompactionMarks marks;
  if (findings.purged_below.known()) {
    env_.probes.reached("a tombstone or a marker is purged");
    marks.purged_below = std::max(findings.purged_below, log_.purged_below() + 1);
    marks.sparse_below = marks.purged_below;
  }
  if (run.segment_count() > 1) env_.probes.reached("segments are merged");
  TRY(run.commit(marks));
  purge_due_ = std::max(purge_due_, findings.purge_due);
  return {};
}

std::uint64_t CompactionRound::portion_bytes() const {
  return env_.probes.takes("compact one batch at a time") ? 1 : bytes_sifted_at_once;
}

Result<Portion> CompactionRound::portion_of(std::vector<Batch> batches) {
  Portion portion{std::move(batches)};
  portion.aborted = TRY(log_.aborted_between(portion.batches.front().header.base_offset,
                                             portion.batches.back().header.next_offset()));
  pay_for(size_of_all(portion.batches));
  return portion;
}

Result<std::vector<Batch>> CompactionRound::sift(std::vector<Batch> batches,
                                                 const std::shared_ptr<Sieve>& sieve) {
  Portion whole = TRY(portion_of(std::move(batches)));
  return offload(env_, [portion = std::move(whole), sieve] { return sift_all(portion, *sieve); });
}

// What keeps nothing needs no room, and frees some.
Result<void> CompactionRound::find_room_for(std::uint64_t bytes) {
  replica_.headroom().charge(bytes);
  if (bytes == 0 || replica_.headroom().admits_copies()) return {};
  env_.probes.reached("compaction has no room");
  return fail(ErrorCode::kafka_storage_error, "the disk is nearly full");
}

void CompactionRound::pay_for(std::uint64_t bytes) {
  constexpr std::chrono::milliseconds pause{20};
  throttle_.charge(bytes);
  while (throttle_.allowance(env_.clock.now()) <= 0 && is_standing()) sleep_for(env_, pause);
}

}  // namespace

Result<std::optional<RoundOutcome>> run_round(const Env& env, Replica& replica, Offset below,
                                              std::int64_t key_map_bytes, Throttle& throttle) {
  CompactionRound round{env, replica, throttle};
  const Result<RoundOutcome> outcome = round.run(below, key_map_bytes);
  if (outcome) return *outcome;
  if (!round.is_overtaken()) return outcome.error();
  env.probes.reached("a round of compaction is overtaken");
  return std::nullopt;
}

}  // namespace reprise
