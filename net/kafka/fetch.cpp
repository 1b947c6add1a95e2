#include <algorithm>
#include <deque>

#include "core/broker/meters.hpp"
#include "core/env/wait.hpp"
#include "net/kafka/client_throttle.hpp"
#include "net/kafka/consumer_session.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/leader_finder.hpp"
#include "net/kafka/leader_hints.hpp"

namespace reprise::kafka {
namespace {

using wire::FetchRequest;
using FetchedPartition = wire::FetchResponse::Partition;

// Leaves room in the frame for all that is not records.
constexpr std::int64_t largest_fetch_bytes = 1024 * 1024 * 1024;

// A partition that we lead, and what was last read from it.
struct Source {
  const FetchRequest::Partition& wanted;
  FetchedPartition& fetched;
  std::shared_ptr<Replica> replica;
  // As they were before the read.
  Offset high_watermark;
  Offset visible_end;

  bool has_news() const {
    return replica->high_watermark() != high_watermark ||
           !replica->check_leader(wanted.current_leader_epoch);
  }
};

// A reader may say in which epoch its last record was written, to learn whether that record is in
// this log too. If not, it is told where their histories part.
Result<std::optional<EpochEnd>> find_divergence(const Replica& replica,
                                                const FetchRequest::Partition& wanted) {
  if (!wanted.last_fetched_epoch.known()) return std::nullopt;
  const EpochEnd end = replica.end_of_epoch(wanted.last_fetched_epoch);
  if (!end.epoch.known() || wanted.fetch_offset < replica.start_offset()) {
    return Error{ErrorCode::offset_out_of_range};
  }
  if (end.epoch < wanted.last_fetched_epoch || end.end_offset < wanted.fetch_offset) return end;
  return std::nullopt;
}

// Whether a byte limit or the end of a segment kept the read from reaching all that is visible.
bool was_cut_short(const Source& source) {
  if (source.wanted.fetch_offset >= source.visible_end) return false;
  const Result<FileRange> last_batch = source.replica->read(source.visible_end - 1, 0, true);
  if (last_batch && last_batch->size == 0) return false;
  const auto& range = std::get<FileRange>(source.fetched.records);
  return !last_batch || last_batch->file != range.file ||
         last_batch->position >= range.position + range.size;
}

std::int64_t most_bytes_for(const Context& context, const FetchRequest& request) {
  const std::optional<std::int64_t> burst = ClientThrottle::burst(context, Traffic::fetch);
  return std::min({std::int64_t{request.max_bytes}, context.broker.settings().fetch_max_bytes,
                   largest_fetch_bytes, burst.value_or(largest_fetch_bytes)});
}

class LongPoll {
 public:
  LongPoll(const Context& context, const FetchRequest& request)
      : context_(context), request_(request), most_bytes_(most_bytes_for(context, request)) {}

  wire::FetchResponse run() {
    const BrokerSettings& settings = context_.broker.settings();
    const Instant deadline = context_.env.clock.after(
        std::min(std::chrono::milliseconds{request_.max_wait_ms}, settings.connections_max_idle));
    find_sources();
    read_sources();
    while (!is_worth_sending() && wait_for_news(deadline)) read_sources();
    for (const Source& source : sources_) hand_over(source);
    add_leader_hints(context_, response_);
    response_.throttle_time_ms =
        context_.throttle->charge(context_, Traffic::fetch, static_cast<std::size_t>(bytes_));
    return std::move(response_);
  }

 private:
  // Reserving keeps the places in the response still, so that sources can refer to them.
  void find_sources() {
    LeaderFinder leaders{context_, Operation::read};
    response_.topics.reserve(request_.topics.size());
    for (const FetchRequest::Topic& topic : request_.topics) {
      response_.topics.push_back({.name = topic.name, .id = topic.id});
      std::vector<FetchedPartition>& partitions = response_.topics.back().partitions;
      partitions.reserve(topic.partitions.size());
      for (const FetchRequest::Partition& wanted : topic.partitions) {
        auto replica = context_.version >= FetchRequest::topic_ids_from
                           ? leaders.find(topic.id, wanted.index)
                           : leaders.find(topic.name, wanted.index);
        if (replica.code() == LeaderFinder::named_before) continue;
        partitions.push_back({.index = wanted.index, .error = replica.code()});
        if (replica) {
          sources_.push_back({wanted, partitions.back(), std::move(*replica)});
        } else {
          partitions.back().aborted_transactions.emplace();
          is_urgent_ = true;
        }
      }
    }
  }

  void read_sources() {
    bytes_ = 0;
    for (Source& source : sources_) {
      source.fetched = {.index = source.wanted.index};
      const Result<void> outcome = read(source);
      if (!outcome) source.fetched = {.index = source.wanted.index, .error = outcome.code()};
      is_urgent_ = is_urgent_ || !outcome || source.fetched.diverging_epoch;
    }
  }

  Result<void> read(Source& source) {
    const Replica& replica = *source.replica;
    FetchedPartition& fetched = source.fetched;
    if (is_from_a_follower()) return Error{ErrorCode::not_leader_or_follower};
    TRY(replica.check_leader(source.wanted.current_leader_epoch));
    source.high_watermark = replica.high_watermark();
    source.visible_end = reads_committed() ? replica.last_stable_offset() : source.high_watermark;
    if (reads_committed()) fetched.aborted_transactions.emplace();

    if (const std::optional<EpochEnd> parting = TRY(find_divergence(replica, source.wanted))) {
      fetched.diverging_epoch = {parting->epoch, parting->end_offset};
    } else {
      fetched.records = TRY(read_records_of(source));
      bytes_ += static_cast<std::int64_t>(size_of(fetched.records));
    }
    fetched.high_watermark = replica.high_watermark();
    fetched.last_stable_offset = replica.last_stable_offset();
    fetched.log_start_offset = replica.start_offset();
    return {};
  }

  // The response's first batch may break both limits, or a consumer could never get past it.
  Result<FileRange> read_records_of(Source& source) const {
    const Offset from = source.wanted.fetch_offset;
    if (!reads_committed()) return source.replica->read(from, room_for(source), bytes_ == 0);
    StableRange stable = TRY(source.replica->read_committed(from, room_for(source), bytes_ == 0));
    for (const AbortedTransaction& aborted : stable.aborted) {
      source.fetched.aborted_transactions->push_back({aborted.producer, aborted.first});
    }
    return std::move(stable.records);
  }

  void hand_over(const Source& source) const {
    Chunk& records = source.fetched.records;
    const auto bytes = static_cast<std::int64_t>(size_of(records));
    if (bytes == 0) return;
    context_.broker.meters().topics[source.replica->id().topic].bytes_out += bytes;
    records = source.replica->log()->to_send(std::get<FileRange>(std::move(records)));
  }

  bool reads_committed() const { return request_.isolation == wire::Isolation::read_committed; }

  // Our followers do not use this API, so no client is one.
  bool is_from_a_follower() const {
    return request_.replica_state ? request_.replica_state->id.known()
                                  : request_.replica_id.known();
  }

  std::uint64_t room_for(const Source& source) const {
    const std::int64_t room = std::min<std::int64_t>(most_bytes_ - bytes_, source.wanted.max_bytes);
    return static_cast<std::uint64_t>(std::max<std::int64_t>(room, 0));
  }

  // A consumer that has a backlog is never kept waiting for min_bytes.
  bool is_worth_sending() const {
    return is_urgent_ || bytes_ >= request_.min_bytes ||
           std::ranges::any_of(sources_, was_cut_short);
  }

  // Returns false at the deadline.
  bool wait_for_news(Instant deadline) {
    const Env& env = context_.env;
    if (env.clock.now() >= deadline) return false;
    const Alarm alarm{env, deadline};
    std::deque<Watch> watches;
    for (const Source& source : sources_) {
      watches.emplace_back(source.replica->changed(), env.tasks.current());
    }
    while (std::ranges::none_of(sources_, &Source::has_news)) {
      if (env.clock.now() >= deadline) return false;
      env.tasks.park();
    }
    return true;
  }

  const Context& context_;
  const FetchRequest& request_;
  const std::int64_t most_bytes_;
  wire::FetchResponse response_;
  std::vector<Source> sources_;
  std::int64_t bytes_ = 0;
  // The response holds something that the client must act on, such as an error.
  bool is_urgent_ = false;
};

}  // namespace

wire::FetchResponse handle(const Context& context, const wire::FetchRequest& request) {
  ConsumerSession& session = *context.fetch_session;
  const Result<FetchRequest> whole = session.expand(request, context.version, context.env.random);
  if (!whole) return {.error = whole.code()};
  wire::FetchResponse response = LongPoll{context, *whole}.run();
  session.abridge(response);
  return response;
}

}  // namespace reprise::kafka
