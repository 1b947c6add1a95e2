// When a consumer group needs a new assignment, and what it gives the assignor to make one.
#include <algorithm>
#include <tuple>

#include "core/group/consumer_group.hpp"

namespace reprise {
namespace {

// Leaves the broker to other work between two steps of a search.
constexpr std::chrono::milliseconds search_pause{10};
constexpr std::size_t most_members_assigned_at_once = 200;
constexpr std::chrono::seconds between_large_assignments{1};

using MemberEntry = ConsumerRoster::Members::value_type;

// Static members go by their instance ids, so that one who is replaced keeps its place.
std::vector<const MemberEntry*> in_assignors_order(const ConsumerRoster::Members& members) {
  std::vector<const MemberEntry*> ordered;
  ordered.reserve(members.size());
  for (const MemberEntry& entry : members) ordered.push_back(&entry);
  std::ranges::sort(ordered, {}, [](const MemberEntry* entry) {
    const std::optional<std::string>& instance_id = entry->second.profile.instance_id;
    return std::pair<bool, std::string_view>{!instance_id,
                                             instance_id ? *instance_id : entry->first};
  });
  return ordered;
}

// Members mostly subscribe alike, so each distinct subscription is looked up only once.
std::vector<TopicToAssign> topics_to_assign(const ConsumerRoster& roster, const Image& image,
                                            std::span<const MemberEntry* const> members) {
  using Subscription = std::tuple<const std::vector<std::string>&, const std::string&>;
  std::map<Subscription, std::vector<TopicToAssign*>> subscriptions;
  std::map<std::string_view, TopicToAssign> by_name;

  for (std::size_t at = 0; at < members.size(); ++at) {
    const MemberProfile& profile = members[at]->second.profile;
    const auto [entry, is_new] = subscriptions.try_emplace({profile.topics, profile.pattern});
    for (const std::string& name : is_new ? roster.subscription_of(profile) : TopicNames{}) {
      const TopicImage* topic = image.topic(name);
      if (topic == nullptr) continue;
      TopicToAssign& assignable = by_name[topic->name];
      assignable.id = topic->id;
      assignable.partitions = static_cast<std::int32_t>(topic->partitions.size());
      entry->second.push_back(&assignable);
    }
    for (TopicToAssign* topic : entry->second) topic->subscribers.push_back(at);
  }

  std::vector<TopicToAssign> topics;
  topics.reserve(by_name.size());
  for (auto& [name, topic] : by_name) topics.push_back(std::move(topic));
  return topics;
}

}  // namespace

// Groups look at the change when they are next heard from, and so not all at once.
void ConsumerGroup::on_topics_changed(GroupStep& /*step*/) {
  are_topics_stale_ = true;
  are_matches_stale_ = true;
}

void ConsumerGroup::catch_up(GroupStep& step) {
  if (are_matches_stale_ && searches_.empty()) {
    are_matches_stale_ = false;
    for (std::string& pattern : roster_.patterns()) searches_.try_emplace(std::move(pattern));
    if (!searches_.empty()) search(std::string{searches_.begin()->first}, step);
  }
  // The hash must be of the very topics that are assigned, though word of a change may be late.
  are_topics_stale_ |= needs_targets();
  begin_epoch_if_needed(step);
  if (needs_targets() && !puts_off_assigning(step.now)) assign_targets(step);
}

// An assignment visits every member. One for each who joins would cost their number squared.
bool ConsumerGroup::puts_off_assigning(Instant now) const {
  if (roster_.members().size() > most_members_assigned_at_once) return now < next_assignment_;
  return host().probes.takes("put off an assignment");
}

void ConsumerGroup::search(const std::string& pattern, GroupStep& step) {
  next_search_ = step.now + search_pause;
  std::optional<PatternSearch>& under_way = searches_.at(pattern);
  if (!under_way) {
    Result<PatternSearch> begun = PatternSearch::begin(pattern);
    // Another release of RE2 may have taken what this one refuses. Its last matches then stand.
    if (!begun) {
      searches_.erase(pattern);
      return;
    }
    under_way = std::move(begun).value();
  }
  if (std::optional<TopicNames> matches = under_way->step(host().image)) {
    searches_.erase(pattern);
    needs_epoch_ |= roster_.set_matches(pattern, std::move(*matches), step);
  }
}

void ConsumerGroup::begin_epoch_if_needed(GroupStep& step) {
  if (!needs_epoch_ && !are_topics_stale_) return;
  const std::int64_t hash = hash_of_topics();
  if (needs_epoch_ || hash != roster_.contents().topics_hash) {
    roster_.set_epoch(roster_.contents().epoch + 1, hash, step);
  }
  needs_epoch_ = false;
  are_topics_stale_ = false;
}

// FNV-1a, but 0 for no topics.
std::int64_t ConsumerGroup::hash_of_topics() const {
  constexpr std::uint64_t basis = 0xcbf29ce484222325;
  constexpr std::uint64_t prime = 0x100000001b3;
  std::uint64_t hash = basis;
  for (const std::string& name : roster_.subscribed_topics()) {
    const TopicImage* topic = host().image.topic(name);
    if (topic == nullptr) continue;
    for (const std::uint8_t byte : topic->id.bytes) hash = (hash ^ byte) * prime;
    hash = (hash ^ topic->partitions.size()) * prime;
  }
  return static_cast<std::int64_t>(hash ^ basis);
}

void ConsumerGroup::assign_targets(GroupStep& step) {
  next_assignment_ = step.now + between_large_assignments;
  const std::vector<const MemberEntry*> members = in_assignors_order(roster_.members());
  const std::vector<TopicToAssign> topics = topics_to_assign(roster_, host().image, members);
  std::vector<const PartitionSet*> before;
  before.reserve(members.size());
  for (const MemberEntry* entry : members) before.push_back(&entry->second.target);

  std::vector<PartitionSet> targets = assignor() == "range" ? assign_ranges(topics, members.size())
                                                            : assign_uniformly(topics, before);
  for (std::size_t at = 0; at < members.size(); ++at) {
    roster_.set_target(members[at]->first, std::move(targets[at]), step);
  }
  roster_.set_assignment_epoch(roster_.contents().epoch, step);
}

// A tie goes to the one that the setting lists first.
std::string_view ConsumerGroup::assignor() const {
  const std::vector<std::string>& offered = host().settings.consumer_assignors;
  if (offered.empty()) return "uniform";
  return *std::ranges::max_element(
      offered, {}, [&](const std::string& name) { return roster_.votes_for(name); });
}

bool ConsumerGroup::needs_targets() const {
  return roster_.contents().assignment_epoch < roster_.contents().epoch;
}

bool ConsumerGroup::is_stable() const {
  return std::ranges::all_of(roster_.members(), [&](const MemberEntry& entry) {
    return entry.second.holdings.has_reached(roster_.contents().epoch);
  });
}

std::string_view ConsumerGroup::state_name() const {
  if (is_empty()) return "Empty";
  if (needs_targets()) return "Assigning";
  return is_stable() ? "Stable" : "Reconciling";
}

}  // namespace reprise
