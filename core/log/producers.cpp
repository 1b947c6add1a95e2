#include "core/log/producers.hpp"

#include <algorithm>

#include "core/record/marker.hpp"

namespace reprise {
namespace {

// As many as a producer may have in flight to one leader.
constexpr std::ptrdiff_t batches_per_leader = 5;
// Java's producer writes on to a new leader while a deposed one still holds its requests, which it
// retries much later. So the last batches of earlier leader epochs are remembered too.
constexpr std::size_t remembered_batches = 4 * batches_per_leader;

bool has_sequence(const BatchHeader& header) {
  return header.base_sequence >= 0 && !header.is_control();
}

// Sequences wrap from 2^31-1 to 0.
std::int32_t sequence_after(const RecentBatch& batch) {
  const std::int64_t next = std::int64_t{batch.base_sequence} + batch.last_offset_delta + 1;
  return static_cast<std::int32_t>(next % (std::int64_t{1} << 31));
}

std::optional<RecentBatch> original_of(const BatchHeader& header, const ProducerState& producer) {
  for (const RecentBatch& batch : producer.batches) {
    if (batch.base_sequence == header.base_sequence &&
        batch.last_offset_delta == header.last_offset_delta) {
      return batch;
    }
  }
  return std::nullopt;
}

void remember(const RecentBatch& batch, std::vector<RecentBatch>& batches) {
  const auto of_its_leader =
      std::ranges::find(batches, batch.leader_epoch, &RecentBatch::leader_epoch);
  if (batches.end() - of_its_leader == batches_per_leader) batches.erase(of_its_leader);
  if (batches.size() == remembered_batches) batches.erase(batches.begin());
  batches.push_back(batch);
}

}  // namespace

Producers::Producers(Safeguards safeguards, const ProducerSnapshot& snapshot)
    : safeguards_(safeguards), highest_forgotten_(snapshot.highest_forgotten) {
  for (const ProducerState& producer : snapshot.producers) {
    producers_[producer.id] = producer;
    if (producer.transaction_start.known()) open_.emplace(producer.transaction_start, producer.id);
  }
}

const ProducerState* Producers::find(ProducerId id) const {
  const auto found = producers_.find(id);
  return found == producers_.end() ? nullptr : &found->second;
}

Result<std::optional<RecentBatch>> Producers::check(const BatchHeader& header,
                                                    ProducerId inherited) const {
  if (!header.producer_id.known()) return std::nullopt;
  const auto found = producers_.find(header.producer_id);
  if (found == producers_.end()) {
    if (has_sequence(header) && header.producer_id >= inherited) TRY(check_unknown(header));
    return std::nullopt;
  }

  const ProducerState& producer = found->second;
  if (header.producer_epoch < producer.epoch) {
    return fail(ErrorCode::invalid_producer_epoch, "producer {} has moved on from epoch {} to {}",
                producer.id, header.producer_epoch, producer.epoch);
  }
  if (!has_sequence(header)) return std::nullopt;
  const bool same_epoch = header.producer_epoch == producer.epoch;
  if (same_epoch && safeguards_.guard_against(Safeguard::retry_not_recognised)) {
    if (const auto original = original_of(header, producer)) return original;
  }
  const bool goes_on = same_epoch && !producer.batches.empty();
  const std::int32_t expected = goes_on ? sequence_after(producer.batches.back()) : 0;
  if (header.base_sequence == expected) return std::nullopt;
  return fail(ErrorCode::out_of_order_sequence_number, "producer {} sent sequence {}, not {}",
              header.producer_id, header.base_sequence, expected);
}

bool Producers::has_run_ahead_of(ProducerId id, const RecentBatch& original) const {
  const auto follows = [&](const RecentBatch& batch) {
    return batch.base_offset > original.base_offset;
  };
  return std::ranges::count_if(producers_.at(id).batches, follows) >= batches_per_leader;
}

// A producer that cannot have been forgotten is new here, and a batch from the middle of its
// stream has overtaken the first. Once accepted, it would shut the first out for good.
Result<void> Producers::check_unknown(const BatchHeader& header) const {
  if (header.base_sequence == 0 || header.producer_id <= highest_forgotten_) return {};
  if (!safeguards_.guard_against(Safeguard::first_batch_overtaken)) return {};
  // Clients take an out-of-order error as fatal sooner than this one.
  return fail(ErrorCode::unknown_producer_id, "producer {} is new here, yet sent sequence {}",
              header.producer_id, header.base_sequence);
}

std::optional<EndedTransaction> Producers::record(const Batch& batch, Timestamp now) {
  const BatchHeader& header = batch.header;
  if (!header.producer_id.known()) return std::nullopt;
  ProducerState& producer = producers_[header.producer_id];
  producer.id = header.producer_id;
  producer.last_seen = now;
  if (header.is_control()) return record_marker(producer, batch);
  record_data(producer, header);
  return std::nullopt;
}

void Producers::record_data(ProducerState& producer, const BatchHeader& header) {
  if (producer.epoch != header.producer_epoch) producer.batches.clear();
  producer.epoch = header.producer_epoch;
  if (header.is_transactional() && header.record_count > 0 && !producer.transaction_start.known()) {
    producer.transaction_start = header.base_offset;
    open_.emplace(header.base_offset, producer.id);
  }
  if (!has_sequence(header)) return;
  remember({header.base_sequence, header.last_offset_delta, header.base_offset,
            header.max_timestamp, header.leader_epoch},
           producer.batches);
}

// Compaction leaves a marker's header alone only when none of its records is left to hide.
std::optional<EndedTransaction> Producers::record_marker(ProducerState& producer,
                                                         const Batch& batch) {
  const Offset offset = batch.header.base_offset;
  const std::optional<Marker> marker = read_marker(batch);
  if (batch.header.producer_epoch > producer.epoch) {
    producer.epoch = batch.header.producer_epoch;
    producer.batches.clear();
  }
  producer.last_marker = offset;
  if (marker) {
    producer.coordinator_epoch = std::max(producer.coordinator_epoch, marker->coordinator_epoch);
  }
  if (!producer.transaction_start.known()) return std::nullopt;

  EndedTransaction ended{std::exchange(producer.transaction_start, Offset{}), offset};
  open_.erase({ended.first, producer.id});
  if (marker && !marker->commits) {
    const Offset decided_below = open_.empty() ? offset + 1 : oldest_open();
    ended.abort = AbortNote{producer.id, ended.first, offset, decided_below};
  }
  return ended;
}

bool Producers::forget_where(auto is_due) {
  const auto forget = [&](const auto& entry) {
    if (entry.second.transaction_start.known() || !is_due(entry.second)) return false;
    highest_forgotten_ = std::max(highest_forgotten_, entry.first);
    return true;
  };
  return std::erase_if(producers_, forget) > 0;
}

bool Producers::expire(Timestamp now, std::chrono::milliseconds lifetime) {
  return forget_where([&](const ProducerState& producer) {
    return now.value - producer.last_seen.value >= lifetime.count();
  });
}

// A producer may still retry a batch whose records are gone, so only expire() forgets it.
void Producers::on_trim(Offset start) {
  if (safeguards_.guard_against(Safeguard::producer_state_dropped)) return;
  forget_where([&](const ProducerState& producer) {
    return producer.last_marker < start &&
           (producer.batches.empty() || producer.batches.back().next_offset() <= start);
  });
}

ProducerSnapshot Producers::snapshot() const {
  ProducerSnapshot snapshot{.highest_forgotten = highest_forgotten_};
  for (const auto& [id, producer] : producers_) snapshot.producers.push_back(producer);
  return snapshot;
}

}  // namespace reprise
