#include "net/kafka/consumer_session.hpp"

#include <algorithm>
#include <limits>

namespace reprise::kafka {
namespace {

constexpr std::int32_t opening_epoch = 0;
constexpr std::int32_t closing_epoch = -1;
constexpr std::int32_t greatest_session_number = std::numeric_limits<std::int32_t>::max();

// They need not exist, so only this bounds them. A client with more does without a session.
constexpr std::size_t most_partitions_in_a_session = 20'000;
constexpr std::size_t longest_name_in_a_session = 249;

}  // namespace

Result<wire::FetchRequest> ConsumerSession::expand(const wire::FetchRequest& request,
                                                   Version version, Random& random) {
  is_answering_ = false;
  if (request.session_epoch == closing_epoch) {
    if (request.session_id == id_) *this = {};
    return request;
  }
  const bool opens = request.session_epoch == opening_epoch;
  if (opens) {
    *this = {};
    id_ = static_cast<std::int32_t>(random.between(1, greatest_session_number));
    names_topics_by_id_ = version >= wire::FetchRequest::topic_ids_from;
  } else {
    TRY(check_sequel(request, version));
  }
  next_epoch_ = next_epoch_ == greatest_session_number ? 1 : next_epoch_ + 1;
  take_changes(request);

  const auto is_too_long = [](const auto& topic) {
    return topic.name.size() > longest_name_in_a_session;
  };
  const bool is_too_big = entries_.size() > most_partitions_in_a_session ||
                          std::ranges::any_of(request.topics, is_too_long);
  if (entries_.empty() || is_too_big) *this = {};
  if (is_too_big && !opens) return Error{ErrorCode::fetch_session_id_not_found};
  is_answering_ = id_ != 0;
  wire::FetchRequest whole = request;
  if (!opens) whole.topics = topics_in_turn();
  return whole;
}

Result<void> ConsumerSession::check_sequel(const wire::FetchRequest& request,
                                           Version version) const {
  if (id_ == 0 || request.session_id != id_) return Error{ErrorCode::fetch_session_id_not_found};
  if (request.session_epoch != next_epoch_) return Error{ErrorCode::invalid_fetch_session_epoch};
  if (names_topics_by_id_ == (version >= wire::FetchRequest::topic_ids_from)) return {};
  return Error{ErrorCode::fetch_session_topic_id_error};
}

void ConsumerSession::take_changes(const wire::FetchRequest& request) {
  for (const auto& topic : request.topics) {
    if (topic.name.size() > longest_name_in_a_session) continue;
    for (const auto& wanted : topic.partitions) {
      const auto [entry, is_new] = entries_.try_emplace({topic.name, topic.id, wanted.index});
      entry->second.wanted = wanted;
      if (is_new) entry->second.turn = ++turns_;
    }
  }
  if (request.session_epoch == opening_epoch) return;
  for (const auto& topic : request.forgotten_topics) {
    for (const std::int32_t index : topic.partitions) entries_.erase({topic.name, topic.id, index});
  }
}

std::vector<wire::FetchRequest::Topic> ConsumerSession::topics_in_turn() const {
  std::vector<const std::pair<const Key, Entry>*> in_turn;
  in_turn.reserve(entries_.size());
  for (const auto& entry : entries_) in_turn.push_back(&entry);
  std::ranges::sort(in_turn, {}, [](const auto* entry) { return entry->second.turn; });

  std::vector<wire::FetchRequest::Topic> topics;
  for (const auto* entry : in_turn) {
    const Key& key = entry->first;
    if (topics.empty() || topics.back().name != key.name || topics.back().id != key.id) {
      topics.push_back({key.name, key.id});
    }
    topics.back().partitions.push_back(entry->second.wanted);
  }
  return topics;
}

void ConsumerSession::abridge(wire::FetchResponse& response) {
  if (!is_answering_) return;
  response.session_id = id_;
  for (auto& topic : response.topics) {
    std::erase_if(topic.partitions, [&](const auto& fetched) {
      return !note_news(entries_.at({topic.name, topic.id, fetched.index}), fetched);
    });
  }
  std::erase_if(response.topics, [](const auto& topic) { return topic.partitions.empty(); });
}

// The end of an error is news too.
bool ConsumerSession::note_news(Entry& entry, const wire::FetchResponse::Partition& fetched) {
  const Bounds bounds{fetched.log_start_offset, fetched.last_stable_offset, fetched.high_watermark};
  const bool has_failed = fetched.error != ErrorCode::none;
  const bool has_records = size_of(fetched.records) > 0;
  const bool has_moved = entry.told != bounds;
  entry.told = has_failed ? std::nullopt : std::optional{bounds};
  if (has_records) entry.turn = ++turns_;
  return has_failed || has_records || has_moved || fetched.diverging_epoch;
}

}  // namespace reprise::kafka
