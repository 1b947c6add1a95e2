// How a replica takes over its leader's log, and how it is repaired when it cannot simply append.
#include <algorithm>

#include "core/controller/log_ends.hpp"
#include "core/replica/divergence.hpp"
#include "core/replica/replica.hpp"

namespace reprise {

// A damaged replica turns to its leader only once nobody counts on what it is about to drop.
NodeId Replica::source() const {
  const bool is_fit = log_->damage() ? damage_is_reported_ : log_->writable().ok();
  return is_fit && in_service_ && !repair_ && !is_named_leader() ? state_.leader : NodeId{};
}

Holding Replica::holding() const {
  return {id(), state_.leader_epoch, log_->held(), log_->synced()};
}

Position Replica::position() const {
  return {.holding = holding(),
          .end = log_->end(),
          .last_epoch = log_->epochs().latest().epoch,
          .is_throttled = throttled_as_follower_,
          .is_damaged = log_->damage().has_value(),
          .compacted_below = log_->saved_marks().compacted_below};
}

std::optional<Holding> Replica::agreed_holding() const {
  if (!heard_ || log_->damage() || !source().known()) return std::nullopt;
  return holding();
}

Result<void> Replica::take(const PartitionNews& news) {
  const bool is_stale =
      news.leader_epoch != state_.leader_epoch && is_guarded(Safeguard::stale_epoch_fetch);
  if (is_stale || !source().known() || news.from != log_->end()) return {};

  // The leader has answered, and so is more than a name in the metadata.
  if (log_->damage()) {
    repair_ = Salvage{};
    fits_purge_ = {};
    advance();
    return {};
  }
  // A trim has taken the damage since we asked.
  if (news.is_to_damaged) return {};
  if (news.origin || news.divergence) {
    if (!is_guarded(Safeguard::diverged_fetch_counted)) {
      raise_watermark(std::min(news.leader.high_watermark, log_->held()));
    }
    const LogOutline ours{log_->epochs(), log_->floor(), log_->end()};
    repair_ = news.origin ? *news.origin : cut_at(cut_for(*news.divergence, ours, env_.safeguards));
    fits_purge_ = news.origin ? news.leader.purged_below : Offset{};
  } else {
    repair_ = prepare_to_copy(news.leader);
  }
  if (repair_) {
    heard_.reset();
    advance();
    return {};
  }

  heard_ = news.leader;
  if (std::exchange(leader_allows_caching_, heard_->caches_writes) != heard_->caches_writes) {
    configure_log();
  }
  Result<void> appended = append_copies(news);
  advance();
  return appended;
}

// The checksum covers neither offset nor epoch, and the leader's kernel may have read these bytes
// long after the leader chose them. So there is a gap only where the leader has named one.
Result<void> Replica::append_copies(const PartitionNews& news) {
  const auto skip_gaps = [&] {
    if (news.omissions) log_->skip_gaps(*news.omissions);
  };
  skip_gaps();
  for (Bytes batches = std::get<Bytes>(news.records); !batches.empty();) {
    const Batch batch = TRY(parse_batch(batches));
    const BatchHeader& header = batch.header;
    const bool is_from_later_leader =
        header.leader_epoch > state_.leader_epoch && is_guarded(Safeguard::stale_epoch_fetch);
    if (header.base_offset != log_->end() || is_from_later_leader ||
        header.leader_epoch < log_->epochs().latest().epoch) {
      return fail(ErrorCode::corrupt_message, "a batch of offset {} and epoch {} does not follow",
                  header.base_offset, header.leader_epoch);
    }
    log_->append(batch);
    skip_gaps();
    batches = batches.from(header.size());
  }
  return {};
}

Replica::Repair Replica::cut_at(Offset offset) const {
  if (offset < log_->floor() || has_compacted_past(offset)) return LogOrigin{};
  return offset;
}

// A bad batch is better than no partition: the last replica in sync goes on leading if it can,
// until there is another that could take over.
bool Replica::has_damage_to_report() const {
  if (!log_->damage() || damage_is_reported_ || repair_ || !in_service_) return false;
  if (!leader_ || !log_->readable()) return true;
  return state_.isr.size() > 1 || leader_->hears_any_of(state_.eligible, host_.is_live);
}

void Replica::on_damage_reported() {
  damage_is_reported_ = log_->damage().has_value();
  settle_role();
}

std::optional<Replica::Repair> Replica::repair_due() {
  if (damage_is_reported_) {
    // Only an unclean election, which accepts the loss, makes a leader of a log that is closed.
    if (is_named_leader() && !log_->readable()) return Salvage{};
    const bool is_counted_on =
        is_among(host_.self, state_.isr) || is_among(host_.self, state_.eligible);
    if (is_counted_on) damage_is_reported_ = false;
  }
  // A leader that has lost even deleted records must not give their offsets to new ones.
  if (is_named_leader() && log_->writable() && log_->end() < state_.deleted_below) {
    return LogOrigin{state_.deleted_below, state_.leader_epoch, log_->producers().snapshot()};
  }
  return is_named_leader() && !leader_ ? marks_to_lower() : std::nullopt;
}

void Replica::repair() {
  if (!needs_repair() || !in_service_) return;
  repair_has_begun_ = true;
  ++repairs_;
  // Whatever else goes wrong shows again in the next fetch. A failed disk is the broker's matter.
  if (!carry_out(*repair_) && !log_->writable() && !log_->damage()) return;
  repair_.reset();
  repair_has_begun_ = false;
  damage_is_reported_ = false;
  high_watermark_ = std::clamp(high_watermark_, log_->start(), log_->end());
  settle_role();
}

Result<void> Replica::carry_out(const Repair& repair) {
  if (const auto* marks = std::get_if<CompactionMarks>(&repair)) return log_->save_marks(*marks);
  const std::string name = to_string(log_->identity().name);
  if (const auto* offset = std::get_if<Offset>(&repair)) {
    env_.probes.reached("a follower cuts its log");
    env_.log.info("{}: dropping offsets {} to {}, which the leader does not have", name, *offset,
                  log_->end() - 1);
    return log_->truncate(*offset);
  }
  if (const auto* origin = std::get_if<LogOrigin>(&repair)) {
    env_.probes.reached("a replica starts again at its leader's start");
    env_.log.info("{}: the log ended at offset {}, and starts again at {}", name, log_->end(),
                  origin->offset);
    high_watermark_ = std::min(high_watermark_, origin->offset);
    return log_->restart_at(*origin);
  }
  env_.probes.reached("a damaged replica is repaired");
  env_.log.warning("{}: dropping what is damaged; broker {} leads", name, state_.leader);
  return log_->salvage();
}

LogEnd Replica::log_end(LeaderEpoch leaderless_epoch) const {
  if (state_.leader_epoch != leaderless_epoch || repair_) return {};
  LogCondition condition = LogCondition::sound;
  if (log_->damage()) condition = log_->readable() ? LogCondition::flawed : LogCondition::unusable;
  return {condition, log_->epochs().latest().epoch, log_->end()};
}

}  // namespace reprise
