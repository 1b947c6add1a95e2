#include "net/console/search.hpp"

#include <algorithm>
#include <utility>

#include "core/env/wait.hpp"
#include "net/admin/topics.hpp"
#include "net/console/partition_reader.hpp"
#include "net/wire/list_offsets.hpp"

namespace reprise::console {
namespace {

constexpr std::size_t bytes_per_fetch = 4 * 1024 * 1024;
constexpr std::size_t most_faults_told = 10;

Offset offset_or(const OffsetsByPartition& offsets, std::int32_t partition, Offset fallback) {
  const auto found = offsets.find(partition);
  return found == offsets.end() ? fallback : found->second;
}

class Searcher {
 public:
  Searcher(admin::Cluster& cluster, const Search& wanted, admin::TopicView topic)
      : cluster_(cluster),
        wanted_(wanted),
        topic_(std::move(topic)),
        sieve_{wanted.order, std::nullopt, wanted.most_records, wanted.excerpt_bytes} {
    if (!wanted.text.empty()) sieve_.needle.emplace(wanted.text);
  }

  Result<Findings> run() {
    TRY(open_partitions());
    deadline_ = env_.clock.after(longest_search);
    while (findings_.records.size() < wanted_.most_records) {
      // The next record is known only when every partition has shown its own.
      while (may_go_on() && std::ranges::any_of(parts_, &Part::is_hungry)) TRY(feed_the_hungry());
      PartitionReader* reader = first_in_order();
      if (reader == nullptr) break;
      findings_.records.push_back(reader->take());
    }
    findings_.is_complete = parts_.size() == topic_.partitions.size();
    for (const Part& part : parts_) {
      findings_.rest[part.place.index] = part.reader.rest();
      if (!part.reader.rest().is_empty()) findings_.is_complete = false;
    }
    return std::move(findings_);
  }

 private:
  struct Part {
    const admin::PartitionView& place;
    PartitionReader reader;
    std::int64_t meals = 0;
    bool has_failed = false;

    bool is_hungry() const { return !has_failed && reader.is_hungry(); }
  };

  wire::Isolation isolation() const {
    return wanted_.is_committed_only ? wire::Isolation::read_committed
                                     : wire::Isolation::read_uncommitted;
  }

  Result<void> open_partitions() {
    using Question = wire::ListOffsetsRequest;
    const auto list = [&](Timestamp time) {
      return admin::list_offsets(cluster_, {&topic_, 1}, time, isolation());
    };
    const admin::ListedOffsets starts =
        list(wanted_.since.known() ? wanted_.since : Question::earliest);
    const admin::ListedOffsets ends = list(Question::latest);
    Result<void> outcome;
    for (const admin::PartitionView& place : topic_.partitions) {
      const TopicPartition name{topic_.name, place.index};
      outcome = open_partition(place, starts.at(name), ends.at(name));
      if (!outcome) note_fault(place.index, outcome.error().message);
    }
    return parts_.empty() ? outcome : Result<void>{};
  }

  Result<void> open_partition(const admin::PartitionView& place, const Result<Offset>& listed_start,
                              const Result<Offset>& listed_end) {
    const Offset start = TRY(listed_start);
    const Offset end = TRY(listed_end);
    const Offset lowest = start.known() ? start : end;  // No record is as late as `since`.
    const OffsetRange range{std::max(lowest, offset_or(wanted_.from, place.index, lowest)),
                            std::min(end, offset_or(wanted_.to, place.index, end))};
    const auto share = static_cast<std::int64_t>(wanted_.most_records / topic_.partitions.size());
    parts_.push_back({place, {place.index, range, wanted_.order, 2 * share + 1}});
    findings_.ends[place.index] = end;
    return {};
  }

  // Bytes end it only once it has got somewhere, or a huge batch would end every try alike.
  bool may_go_on() const {
    return env_.clock.now() < deadline_ && (bytes_ < most_bytes_searched || !has_advanced_);
  }

  // Those of one leader, in one fetch. The first in a fetch is sure of a batch, so they take turns.
  Result<void> feed_the_hungry() {
    std::vector<Part*> hungry;
    for (Part& part : parts_) {
      if (part.is_hungry()) hungry.push_back(&part);
    }
    std::ranges::sort(hungry, {},
                      [](const Part* part) { return std::pair{part->meals, part->place.index}; });
    const NodeId leader = hungry.front()->place.leader;
    std::erase_if(hungry, [&](const Part* part) { return part->place.leader != leader; });

    const std::size_t portion =
        std::clamp<std::size_t>(bytes_per_fetch / hungry.size(), 32 * 1024, 1024 * 1024);
    const Result<wire::FetchResponse> response = cluster_.ask(leader, fetch_for(hungry, portion));
    for (Part* part : hungry) {
      Result<void> fed =
          response ? feed(*part, *response, portion, part == hungry.front()) : response.error();
      if (!fed && !is_retriable(fed.code()) && fed.code() != ErrorCode::offset_out_of_range) {
        return fed;
      }
      if (!fed) note_fault(part->place.index, fed.error().message);
      part->has_failed = !fed;
    }
    return {};
  }

  wire::FetchRequest fetch_for(const std::vector<Part*>& parts, std::size_t portion) const {
    wire::FetchRequest request{.max_bytes = static_cast<std::int32_t>(bytes_per_fetch),
                               .isolation = isolation(),
                               .topics = {{topic_.name, topic_.id}}};
    for (const Part* part : parts) {
      request.topics[0].partitions.push_back({.index = part->place.index,
                                              .current_leader_epoch = part->place.epoch,
                                              .fetch_offset = part->reader.fetch_offset(),
                                              .max_bytes = static_cast<std::int32_t>(portion)});
    }
    return request;
  }

  Result<void> feed(Part& part, const wire::FetchResponse& response, std::size_t portion,
                    bool is_first) {
    const auto* answer = client::find_answer(response, {topic_.name, part.place.index}, topic_.id);
    if (answer == nullptr) return Error{ErrorCode::network_exception, "the leader left it out"};
    TRY(client::check_answer(*answer));
    if (is_first && size_of(answer->records) == 0) {
      return Error{ErrorCode::offset_not_available, "the leader has no more to give just now"};
    }
    if (!is_first && !may_go_on()) return {};
    bytes_ += size_of(answer->records);
    std::optional<PartitionReader::Haul> haul = TRY(part.reader.receive(*answer, portion));
    if (is_first || haul) ++part.meals;
    if (!haul) return {};

    Sifted sifted = offload(env_, [sieve = sieve_, haul = std::move(*haul)] {
      return sift(sieve, haul.batches, haul.range);
    });
    part.reader.absorb(sifted);
    has_advanced_ = true;
    bytes_ += sifted.unpacked_bytes - std::min(sifted.unpacked_bytes, size_of(answer->records));
    findings_.records_seen += sifted.records_seen;
    for (const std::string& fault : sifted.faults) note_fault(part.place.index, fault);
    return {};
  }

  PartitionReader* first_in_order() {
    PartitionReader* first = nullptr;
    for (Part& part : parts_) {
      const FoundRecord* next = part.reader.next();
      if (next != nullptr && (first == nullptr || comes_before(*next, *first->next()))) {
        first = &part.reader;
      }
    }
    return first;
  }

  bool comes_before(const FoundRecord& one, const FoundRecord& other) const {
    return wanted_.order == Order::newest_first ? one.timestamp > other.timestamp
                                                : one.timestamp < other.timestamp;
  }

  void note_fault(std::int32_t partition, std::string_view reason) {
    if (findings_.faults.size() == most_faults_told) return;
    findings_.faults.push_back(fmt::format("partition {}: {}", partition, reason));
  }

  admin::Cluster& cluster_;
  const Env& env_ = cluster_.env();
  const Search& wanted_;
  const admin::TopicView topic_;
  Sieve sieve_;
  std::vector<Part> parts_;
  Findings findings_;
  Instant deadline_;
  std::size_t bytes_ = 0;  // As fetched or as unpacked, whichever is more.
  bool has_advanced_ = false;
};

}  // namespace

Result<Findings> search(admin::Cluster& cluster, const Search& wanted) {
  admin::TopicView whole = TRY(admin::find_topic(cluster, wanted.topic));
  admin::TopicView topic = TRY(admin::narrow(std::move(whole), wanted.partitions));
  return Searcher{cluster, wanted, std::move(topic)}.run();
}

}  // namespace reprise::console
