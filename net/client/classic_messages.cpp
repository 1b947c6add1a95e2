#include "net/client/classic_messages.hpp"

#include <algorithm>
#include <vector>

#include "core/base/decoder.hpp"
#include "core/base/encoder.hpp"

namespace reprise::client {
namespace {

constexpr Version newest_layout = 3;

struct ListedTopic {
  std::string name;
  std::vector<std::int32_t> partitions;

  void fields(auto& f) {
    f(name);
    f(partitions);
  }
};

struct SubscriptionLayout {
  Version version = newest_layout;
  std::vector<std::string> topics;
  std::optional<Bytes> user_data;
  std::vector<ListedTopic> owned;
  std::int32_t generation = -1;
  std::optional<std::string> rack;

  void fields(auto& f) {
    f(version);
    f(topics);
    f(user_data);
    f(owned, since(1));
    f(generation, since(2));
    f(rack, since(3));
  }
};

struct AssignmentLayout {
  Version version = newest_layout;
  std::vector<ListedTopic> topics;
  std::optional<Bytes> user_data;

  void fields(auto& f) {
    f(version);
    f(topics);
    f(user_data);
  }
};

// Our user data in an assignment.
struct BasisLayout {
  static constexpr std::string_view ours = "reprise-basis-1";

  struct Topic {
    std::string name;
    std::int32_t partitions = 0;

    void fields(auto& f) {
      f(name);
      f(partitions);
    }
  };

  std::string mark;
  bool is_provisional = false;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(mark);
    f(is_provisional);
    f(topics);
  }
};

std::vector<ListedTopic> listed(const std::set<TopicPartition>& partitions) {
  std::vector<ListedTopic> topics;
  for (const auto& [name, index] : partitions) {
    if (topics.empty() || topics.back().name != name) topics.push_back({name});
    topics.back().partitions.push_back(index);
  }
  return topics;
}

std::set<TopicPartition> unlisted(const std::vector<ListedTopic>& topics) {
  std::set<TopicPartition> partitions;
  for (const ListedTopic& topic : topics) {
    for (const std::int32_t index : topic.partitions) partitions.insert({topic.name, index});
  }
  return partitions;
}

// Later versions only ever add fields at the end.
template <class Layout>
Result<Layout> read_versioned(const Bytes& bytes) {
  const Version version = TRY(decode<Version>(bytes, {}));
  return decode<Layout>(bytes, {std::clamp<Version>(version, 0, newest_layout)});
}

}  // namespace

Bytes write_claim(const Claim& claim) {
  const SubscriptionLayout layout{.topics = {claim.topics.begin(), claim.topics.end()},
                                  .owned = listed(claim.owned),
                                  .generation = claim.generation};
  return encode(layout, {newest_layout});
}

Result<Claim> read_claim(const Bytes& bytes) {
  const auto layout = TRY(read_versioned<SubscriptionLayout>(bytes));
  return Claim{
      {layout.topics.begin(), layout.topics.end()}, unlisted(layout.owned), layout.generation};
}

Bytes write_share(const Share& share) {
  AssignmentLayout layout{.topics = listed(share.partitions)};
  if (share.basis) {
    BasisLayout basis{std::string{BasisLayout::ours}, share.is_provisional};
    for (const auto& [name, count] : *share.basis) basis.topics.push_back({name, count});
    layout.user_data = encode(basis, {});
  }
  return encode(layout, {newest_layout});
}

// A member that the leader left out gets no bytes at all.
Result<Share> read_share(const Bytes& bytes) {
  if (bytes.empty()) return Share{};
  const auto layout = TRY(read_versioned<AssignmentLayout>(bytes));
  Share share{unlisted(layout.topics)};
  const Result<BasisLayout> basis = decode<BasisLayout>(layout.user_data.value_or(Bytes{}), {});
  if (!basis || basis->mark != BasisLayout::ours) return share;
  share.is_provisional = basis->is_provisional;
  share.basis.emplace();
  for (const auto& [name, count] : basis->topics) share.basis->emplace(name, count);
  return share;
}

}  // namespace reprise::client
