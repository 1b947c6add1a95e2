#include "net/client/fetch_session.hpp"

#include <limits>
#include <utility>

#include "net/client/metadata.hpp"

namespace reprise::client {

void FetchSession::abridge(wire::FetchRequest& request) {
  if (replaces_a_topic(request)) next_epoch_ = 0;
  sent_epoch_ = std::exchange(next_epoch_, 0);
  request.session_id = id_;
  request.session_epoch = sent_epoch_;

  std::map<Key, Wish> former = std::exchange(wishes_, {});
  if (sent_epoch_ == 0) former.clear();
  for (wire::FetchRequest::Topic& topic : request.topics) {
    std::vector<wire::FetchRequest::Partition> changed;
    for (const wire::FetchRequest::Partition& one : topic.partitions) {
      const Key key{{topic.name, one.index}, topic.id};
      const Wish wish{one.current_leader_epoch, one.fetch_offset, one.last_fetched_epoch,
                      one.max_bytes};
      wishes_.emplace(key, wish);
      const auto known = former.extract(key);
      if (!known || known.mapped() != wish) changed.push_back(one);
    }
    topic.partitions = std::move(changed);
  }
  std::erase_if(request.topics, [](const auto& topic) { return topic.partitions.empty(); });
  for (const auto& [key, wish] : former) {
    const auto& [partition, id] = key;
    entry_for(request.forgotten_topics, partition.topic, id)
        .partitions.push_back(partition.partition);
  }
}

void FetchSession::follow(const wire::FetchResponse& response) {
  if (response.error == ErrorCode::fetch_session_id_not_found) id_ = 0;
  if (response.error != ErrorCode::none) return;
  id_ = response.session_id;
  if (id_ == 0) return;
  next_epoch_ = sent_epoch_ == std::numeric_limits<std::int32_t>::max() ? 1 : sent_epoch_ + 1;
}

// Versions that go by names could not tell what is forgotten from what is added.
bool FetchSession::replaces_a_topic(const wire::FetchRequest& request) const {
  for (const wire::FetchRequest::Topic& topic : request.topics) {
    const auto known = wishes_.lower_bound({{topic.name, 0}, TopicId{}});
    if (known == wishes_.end()) continue;
    const auto& [partition, id] = known->first;
    if (partition.topic == topic.name && id != topic.id) return true;
  }
  return false;
}

}  // namespace reprise::client
