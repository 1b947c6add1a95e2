// What producers and consumers ask of a leader.
#include <algorithm>
#include <numeric>

#include "core/env/wait.hpp"
#include "core/record/admission.hpp"
#include "core/replica/headroom.hpp"
#include "core/replica/packing.hpp"
#include "core/replica/producer_census.hpp"
#include "core/replica/replica_transactions.hpp"

namespace reprise {
namespace {

// A hop to a worker and back costs as much as checking some 100 KB of plain records, and pays only
// where there is a core to hop to. Compressed bytes cost twenty times more, and can unpack to any
// size.
constexpr std::size_t most_plain_bytes_inline = 128 * 1024;
constexpr std::size_t most_plain_bytes_on_few_cores = 1024 * 1024;
constexpr std::size_t most_compressed_bytes_inline = 16 * 1024;
constexpr std::size_t most_unpacked_bytes_inline = 128 * 1024;

bool is_quick_to_check(const Bytes& bytes, bool has_spare_cores) {
  const Result<BatchHeader> header = parse_header(bytes.view());
  const bool compressed = header && header->compression() != Compression::none;
  if (compressed) return bytes.size() <= most_compressed_bytes_inline;
  return bytes.size() <=
         (has_spare_cores ? most_plain_bytes_inline : most_plain_bytes_on_few_cores);
}

AdmissionRules rules_of(const TopicSettings& settings, Timestamp now) {
  return {.max_batch_bytes = static_cast<std::size_t>(settings.max_message_bytes),
          .keys_required = settings.compacts(),
          .now = now,
          .log_append_time = settings.uses_log_append_time(),
          .max_ms_before = settings.timestamp_before_max_ms,
          .max_ms_after = settings.timestamp_after_max_ms,
          .compression = codec_of(settings),
          .levels = levels_of(settings)};
}

// A marker is never refused, or its transaction could not end.
Result<void> admit_producer(const ReplicaHost& host, const Producers& known,
                            const BatchHeader& header) {
  if (!header.producer_id.known() || known.find(header.producer_id) != nullptr) return {};
  if (host.census.is_full() && !header.is_control()) {
    return fail(ErrorCode::policy_violation,
                "broker {} remembers as many producers as producer.state.max.count allows",
                host.self);
  }
  host.census.count_newcomer();
  return {};
}

}  // namespace

Result<void> Replica::check_leader(LeaderEpoch epoch) const {
  TRY(in_service_);
  TRY(log_->readable());
  if (epoch.known() && epoch != state_.leader_epoch) {
    const bool is_old = epoch < state_.leader_epoch;
    return fail(is_old ? ErrorCode::fenced_leader_epoch : ErrorCode::unknown_leader_epoch,
                "the leader's epoch is {}, and not {}", state_.leader_epoch, epoch);
  }
  if (leads()) return {};
  return fail(ErrorCode::not_leader_or_follower, "broker {} does not lead {}", host_.self,
              to_string(log_->identity().name));
}

Result<void> Replica::check_watermark_is_current() const {
  TRY(check_leader());
  if (high_watermark_ >= leader_->epoch_start()) return {};
  if (!is_guarded(Safeguard::hw_goes_backwards)) return {};
  env_.probes.reached("a new leader withholds its watermark");
  return fail(ErrorCode::offset_not_available,
              "the new leader does not know yet how much is committed");
}

Result<Batch> Replica::admit(const Bytes& bytes) const {
  const AdmissionRules rules = rules_of(settings_, env_.clock.wall());
  const bool is_quick =
      is_quick_to_check(bytes, host_.has_spare_cores) && !must_repack(bytes, rules);
  if (is_quick && !env_.probes.takes("check a batch on a worker")) {
    AdmissionRules hurried = rules;
    hurried.max_uncompressed_bytes = std::max(bytes.size(), most_unpacked_bytes_inline);
    Result<Batch> batch = admit_batch(bytes, hurried);
    if (batch.code() != ErrorCode::message_too_large) return batch;
  }
  return offload(env_, [bytes, rules] { return admit_batch(bytes, rules); });
}

Result<Appended> Replica::append(Batch batch, Acks acks, const std::optional<Voucher>& voucher) {
  TRY(check_leader());
  TRY(log_->writable());
  if (acks == Acks::all && !has_enough_in_sync()) {
    return fail(ErrorCode::not_enough_replicas, "{} replica(s) are in sync, and {} must be",
                state_.isr.size(), state_.min_isr);
  }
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
    if (log_->producers().has_run_ahead_of(header.producer_id, *original)) {
      env_.probes.reached("a retry is recognised after its producer has run ahead");
    }
    return Appended{original->base_offset, original->next_offset(), stamp(original->max_timestamp),
                    state_.leader_epoch};
  }
  TRY(check_against_transactions(env_, *this, header, voucher));
  if (!host_.headroom.admits_producers()) {
    env_.probes.reached("a nearly full disk refuses a batch");
    return fail(ErrorCode::kafka_storage_error, "the disk of broker {} is nearly full", host_.self);
  }
  TRY(admit_producer(host_, log_->producers(), header));
  host_.headroom.charge(header.size());
  log_->append(batch);
  return Appended{header.base_offset, header.next_offset(), stamp(header.max_timestamp),
                  state_.leader_epoch};
}

std::optional<Result<void>> Replica::outcome(const Appended& appended, Acks acks) const {
  // In another epoch, the watermark may pass these offsets over other records.
  if (appended.epoch != state_.leader_epoch && is_guarded(Safeguard::ack_after_demotion)) {
    return fail(ErrorCode::not_leader_or_follower, "the leader changed during the write");
  }
  const Offset reached = acks == Acks::all ? high_watermark() : log_->written();
  if (reached >= appended.next_offset) return Result<void>{};
  if (!in_service_) return in_service_;
  if (!log_->writable()) return log_->writable();
  if (acks == Acks::all && leads() && !has_enough_in_sync()) {
    return fail(ErrorCode::not_enough_replicas_after_append,
                "the batch is appended, but only {} replica(s) are still in sync",
                state_.isr.size());
  }
  return std::nullopt;
}

Result<FileRange> Replica::read(Offset from, std::uint64_t max_bytes,
                                bool first_batch_regardless) const {
  TRY(check_leader());
  if (from < start_offset()) {
    return fail(ErrorCode::offset_out_of_range, "{} starts at offset {}, after {}",
                to_string(log_->identity().name), start_offset(), from);
  }
  const LeaderEpoch epoch = state_.leader_epoch;
  Result<FileRange> range = log_->read(from, high_watermark(), max_bytes, first_batch_regardless);
  if (epoch == state_.leader_epoch) return range;
  return fail(ErrorCode::not_leader_or_follower, "the leader changed during the read");
}

Result<std::optional<TimedOffset>> Replica::find_time(Timestamp time) const {
  // The log searches from its own start, which follows a deletion by one checkpoint.
  wait(env_, changed_,
       [&] { return log_->start() >= state_.deleted_below || !log_->writable() || !leads(); });
  TRY(check_leader());
  if (log_->start() < state_.deleted_below) TRY(log_->writable());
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
  EpochEnd found = log_->epochs().end_of(epoch, log_->end());
  found.end_offset = std::max(found.end_offset, start_offset());
  return found;
}

Result<Offset> Replica::deletion_point(Offset offset) const {
  TRY(check_leader());
  if (!settings_.deletes()) {
    return fail(ErrorCode::policy_violation, "the topic's cleanup.policy does not allow deleting");
  }
  if (offset == Offset{} || offset > high_watermark()) {
    // Clients know no such error here, and try again after this one.
    const Result<void> current = check_watermark_is_current();
    if (!current) return Error{ErrorCode::leader_not_available, current.error().message};
  }
  if (offset == Offset{}) return high_watermark();
  if (offset.known() && offset <= high_watermark()) return offset;
  return fail(ErrorCode::offset_out_of_range, "offset {} is not from 0 to the high watermark, {}",
              offset, high_watermark());
}

}  // namespace reprise
