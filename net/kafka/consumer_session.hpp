// An incremental fetch session: the client names only the partitions whose positions have moved,
// and hears only of those that have news. Unlike Kafka's, it belongs to its connection. So there is
// no cache to size or to evict from, and no client can disturb another's.
#pragma once

#include <map>
#include <string>

#include "core/env/random.hpp"
#include "net/wire/fetch.hpp"

namespace reprise::kafka {

class ConsumerSession {
 public:
  // Begins, continues or ends the session, as the request says. Returns the request with all that
  // it stands for spelt out.
  Result<wire::FetchRequest> expand(const wire::FetchRequest& request, Version version,
                                    Random& random);
  // Takes the answer to that, and leaves out what the client knows already.
  void abridge(wire::FetchResponse& response);

 private:
  struct Key {
    std::string name;
    TopicId id;
    std::int32_t index = 0;

    auto operator<=>(const Key&) const = default;
  };

  struct Bounds {
    Offset start;
    Offset last_stable;
    Offset high_watermark;

    bool operator==(const Bounds&) const = default;
  };

  struct Entry {
    wire::FetchRequest::Partition wanted;
    std::optional<Bounds> told;
    // The lowest is read first. One that has had records goes to the back, so that none starves.
    std::uint64_t turn = 0;
  };

  Result<void> check_sequel(const wire::FetchRequest& request, Version version) const;
  void take_changes(const wire::FetchRequest& request);
  std::vector<wire::FetchRequest::Topic> topics_in_turn() const;
  bool note_news(Entry& entry, const wire::FetchResponse::Partition& fetched);

  std::int32_t id_ = 0;  // 0: none.
  std::int32_t next_epoch_ = 0;
  bool names_topics_by_id_ = false;
  bool is_answering_ = false;  // Whether the latest request is part of it.
  std::uint64_t turns_ = 0;
  std::map<Key, Entry> entries_;
};

}  // namespace reprise::kafka
