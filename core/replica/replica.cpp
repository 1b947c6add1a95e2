#include "core/replica/replica.hpp"

#include <algorithm>
#include <numeric>

#include "core/env/wait.hpp"
#include "core/log/log.hpp"
#include "core/log/retention.hpp"
#include "core/record/admission.hpp"

namespace reprise {
namespace {

// A hop to a worker and back costs as much as checking some 100 KB of plain records, and there are
// few cores to hop to. Compressed bytes cost twenty times more, and can unpack to any size.
constexpr std::size_t most_plain_bytes_inline = 1024 * 1024;
constexpr std::size_t most_compressed_bytes_inline = 16 * 1024;
constexpr std::size_t most_unpacked_bytes_inline = 128 * 1024;

bool is_quick_to_check(const Bytes& bytes) {
  const Result<BatchHeader> header = parse_header(bytes.view());
  const bool compressed = header && header->compression() != Compression::none;
  return bytes.size() <= (compressed ? most_compressed_bytes_inline : most_plain_bytes_inline);
}

AdmissionRules rules_of(const TopicSettings& settings, Timestamp now) {
  return {.max_batch_bytes = static_cast<std::size_t>(settings.max_message_bytes),
          .keys_required = settings.compacts(),
          .now = now,
          .log_append_time = settings.uses_log_append_time(),
          .max_ms_before = settings.timestamp_before_max_ms,
          .max_ms_after = settings.timestamp_after_max_ms};
}

}  // namespace

Replica::Replica(const Env& env, NodeId self, std::shared_ptr<Log> log,
                 ProducerId inherited_producers)
    : env_(env), self_(self), log_(std::move(log)), inherited_producers_(inherited_producers) {}

void Replica::update(const PartitionState& state, const TopicSettings& settings) {
  invariant(state.leader_epoch >= state_.leader_epoch, "a leader epoch never falls");
  invariant(state.isr == std::vector{self_}, "the leader is the only replica in sync");
  watermark_floor_ = high_watermark();
  state_ = state;
  settings_ = settings;
  log_->configure({.segment_bytes = settings.segment_bytes,
                   .segment_age = settings.segment_ms,
                   .index_interval = settings.index_interval_bytes,
                   .caches_writes = settings.caches_writes()});
  changed().notify();
}

Result<void> Replica::check_leader(LeaderEpoch epoch) const {
  TRY(log_->readable());
  if (epoch.known() && epoch != state_.leader_epoch) {
    const bool is_old = epoch < state_.leader_epoch;
    return fail(is_old ? ErrorCode::fenced_leader_epoch : ErrorCode::unknown_leader_epoch,
                "the leader's epoch is {}, and not {}", state_.leader_epoch, epoch);
  }
  if (leads()) return {};
  return fail(ErrorCode::not_leader_or_follower, "broker {} does not lead {}", self_,
              to_string(log_->identity().name));
}

Offset Replica::start_offset() const {
  return log_->start();
}

// The least offset that every replica in sync holds as safely as the topic asks.
Offset Replica::high_watermark() const {
  const Offset held = settings_.caches_writes() ? log_->written() : log_->synced();
  return std::max(held, watermark_floor_);
}

Signal& Replica::changed() {
  return log_->progress();
}

Result<Batch> Replica::admit(const Bytes& bytes) const {
  const AdmissionRules rules = rules_of(settings_, env_.clock.wall());
  if (is_quick_to_check(bytes) && !env_.probes.takes("check a batch on a worker")) {
    AdmissionRules hurried = rules;
    hurried.max_uncompressed_bytes = std::max(bytes.size(), most_unpacked_bytes_inline);
    Result<Batch> batch = admit_batch(bytes, hurried);
    if (batch.code() != ErrorCode::message_too_large) return batch;
  }
  return offload(env_, [bytes, rules] { return admit_batch(bytes, rules); });
}

Result<Appended> Replica::append(Batch batch) {
  TRY(check_leader());
  TRY(log_->writable());
  BatchHeader& header = batch.header;
  header.base_offset = log_->end();
  header.leader_epoch = state_.leader_epoch;
  const auto stamp = [&](Timestamp time) {
    return header.has_log_append_time() ? time : Timestamp{};
  };

  const std::optional<RecentBatch> original =
      TRY(log_->producers().check(header, inherited_producers_));
  if (original) {
    env_.probes.reached("a retry is recognised");
    return Appended{original->base_offset, original->next_offset(), stamp(original->max_timestamp),
                    state_.leader_epoch};
  }
  log_->append(batch);
  return Appended{header.base_offset, header.next_offset(), stamp(header.max_timestamp),
                  state_.leader_epoch};
}

std::optional<Result<void>> Replica::outcome(const Appended& appended, Acks acks) const {
  // In another epoch, the watermark may pass these offsets over other records.
  if (appended.epoch != state_.leader_epoch) {
    return fail(ErrorCode::not_leader_or_follower, "the leader changed during the write");
  }
  const Offset reached = acks == Acks::all ? high_watermark() : log_->written();
  if (reached >= appended.next_offset) return Result<void>{};
  if (!log_->writable()) return log_->writable();
  return std::nullopt;
}

Result<FileRange> Replica::read(Offset from, std::uint64_t max_bytes,
                                bool first_batch_regardless) const {
  return log_->read(from, high_watermark(), max_bytes, first_batch_regardless);
}

Result<std::optional<TimedOffset>> Replica::find_time(Timestamp time) const {
  return log_->find_time(time, high_watermark());
}

Result<std::optional<TimedOffset>> Replica::find_max_timestamp() const {
  Timestamp too_late = log_->max_timestamp();
  std::optional<TimedOffset> best = TRY(find_time(too_late));
  if (best) return best;

  // The log's latest record is deleted, or not yet visible. Close in on the latest that is.
  best = TRY(find_time({0}));
  while (best && best->timestamp.value < too_late.value - 1) {
    const Timestamp middle{std::midpoint(best->timestamp.value, too_late.value)};
    const std::optional<TimedOffset> later = TRY(find_time(middle));
    if (later) {
      best = later;
    } else {
      too_late = middle;
    }
  }
  return best;
}

LeaderEpoch Replica::epoch_at(Offset offset) const {
  return offset >= log_->end() ? state_.leader_epoch : log_->epochs().at(offset);
}

EpochEnd Replica::end_of_epoch(LeaderEpoch epoch) const {
  if (!epoch.known() || epoch > state_.leader_epoch) return {};
  if (epoch == state_.leader_epoch) return {epoch, log_->end()};
  return log_->epochs().end_of(epoch, log_->end());
}

Result<Offset> Replica::delete_records(Offset offset) {
  TRY(check_leader());
  if (!settings_.deletes()) {
    return fail(ErrorCode::policy_violation, "the topic's cleanup.policy does not allow deleting");
  }
  if (offset == Offset{}) offset = high_watermark();
  if (!offset.known() || offset > high_watermark()) {
    return fail(ErrorCode::offset_out_of_range, "offset {} is not from 0 to the high watermark, {}",
                offset, high_watermark());
  }
  TRY(log_->trim(offset));
  return log_->start();
}

void Replica::expire(std::chrono::milliseconds producer_lifetime) {
  log_->expire_producers(producer_lifetime);
  if (!settings_.deletes()) return;
  const Retention retention{settings_.retention_ms, settings_.retention_bytes};
  log_->request_trim(
      retention_point(log_->segments(), retention, env_.clock.wall(), high_watermark()));
}

}  // namespace reprise
