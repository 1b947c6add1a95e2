#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "sim/scenario/chaos_aims.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;

bool is_outage(FaultKind kind) {
  return kind == FaultKind::crash || kind == FaultKind::power_loss || kind == FaultKind::stop;
}

bool can_besiege(FaultKind kind) {
  return takes_down(kind) || kind == FaultKind::pause || kind == FaultKind::isolate ||
         kind == FaultKind::partition || kind == FaultKind::lag || kind == FaultKind::disk_full;
}

bool can_silence_a_client(FaultKind kind) {
  return kind == FaultKind::crash || kind == FaultKind::pause || kind == FaultKind::isolate;
}

// Most of what can go wrong in a cluster takes a change of leader, or of an ISR, to come out.
std::size_t weight_of(FaultKind kind) {
  if (kind == FaultKind::crash || kind == FaultKind::power_loss) return 4;
  return can_besiege(kind) ? 2 : 1;
}

class FaultDrawer {
 public:
  FaultDrawer(Plan& plan, const Plan& given, const Mix& mix, std::uint64_t seed)
      : plan_(plan),
        given_(given),
        mix_(mix),
        every_(mix.siege ? mix.every / 3 : mix.every),
        random_(seed, "chaos/faults") {
    for (const FaultKind kind : mix.kinds) kinds_.insert(kinds_.end(), weight_of(kind), kind);
    std::ranges::copy_if(kinds_, std::back_inserter(outages_), is_outage);
  }

  void draw_all() {
    if (!outages_.empty() && random_.one_in(6)) strike_start_ups();
    const Duration end = mix_.siege ? plan_.duration / 4 : plan_.duration;
    // The first comes within the run, however short that is.
    now_ = aims_.up_to(std::min(2 * every_, end - 1us));
    for (; now_ < end; now_ += aims_.up_to(2 * every_)) draw(pick_from(random_, kinds_));
    now_ = end;
    if (mix_.siege) lay_siege();
    if (std::ranges::count(kinds_, FaultKind::pause) > 0 && random_.one_in(4)) hang_a_member();
    if (plan_.app) strike_the_app();
  }

 private:
  void draw(FaultKind kind) {
    if (is_operators(kind)) return draw_operation(kind);
    Fault fault = fault_of(kind);
    if (lasts(kind)) {
      fault.length = random_.one_in(2) ? aims_.up_to(3 * every_) : aims_.of_any_scale(every_);
    }
    if (kind == FaultKind::corrupt) fault.length = aims_.of_any_scale(every_);
    add(fault);
    const bool is_restart = takes_down(kind) && !is_client(fault.target);
    if (is_restart && !outages_.empty() && random_.one_in(3)) strike_start_ups();
    if (!outages_.empty() && random_.one_in(4)) strike_a_leader_soon(fault);
    if (can_silence_a_client(kind) && random_.one_in(3)) silence_a_client(kind);
    if (strikes_requests(kind) && !outages_.empty() && random_.one_in(2)) stir_up(fault);
    if (takes_down(kind) && fault.on && random_.one_in(4)) repeat(fault);
    if (kind == FaultKind::partition && random_.one_in(4)) depose_a_mute_leader();
  }

  // A producer hears nothing of what its leader replicates, and must settle that with the next one.
  void depose_a_mute_leader() {
    if (plan_.producers.empty()) return;
    const std::int64_t index = random_.between(0, std::ssize(plan_.producers) - 1);
    const Target producer{Target::Kind::producer, index};
    const std::string& topic = plan_.producers[static_cast<std::size_t>(index)].topic;
    const auto its_plan = std::ranges::find(plan_.topics, topic, &TopicPlan::name);
    const Target leader = aims_.a_leader_of(*its_plan);
    const Duration mute = every_ + aims_.up_to(2 * every_);
    const Duration away = 3 * every_ + aims_.up_to(3 * every_);
    const FaultKind cut = FaultKind::partition;
    add({.kind = cut,
         .at = now_,
         .length = mute + away,
         .groups = {{leader}, {producer}},
         .one_way = true});
    add({.kind = cut, .at = now_, .after = mute, .length = away, .target = leader});
    // Healing would deliver the answers after all.
    if (std::ranges::count(kinds_, FaultKind::reset) == 0) return;
    add({.kind = FaultKind::reset, .at = now_, .after = mute + away - 1ms, .target = producer});
  }

  // Many requests are sent only when a node goes or comes, and a late one does harm only if things
  // have changed again by the time that it arrives.
  void stir_up(const Fault& snare) {
    const Target victim = random_.one_in(2) ? aims_.a_follower() : aims_.a_node_of_note();
    Duration after{};
    for (int times = 0; times < 2; ++times) {
      const Duration length = aims_.of_any_scale(every_ / 2);
      const FaultKind kind = pick_from(random_, outages_);
      add({.kind = kind, .at = now_, .after = after, .length = length, .target = victim});
      after += length + aims_.up_to(snare.delay.value_or(every_));
    }
  }

  // At the same delicate moment of the next few times, since few are delicate enough.
  void repeat(Fault fault) {
    fault.length = aims_.of_any_scale(every_ / 4);
    for (std::int64_t times = random_.between(1, 3); times > 0 && fault.on; --times) {
      ++fault.on->nth;
      add(fault);
    }
  }

  // It is what the run is about. A real program needs a while to get going, and to come back.
  void strike_the_app() {
    std::vector<FaultKind> kinds;
    std::ranges::copy_if(kinds_, std::back_inserter(kinds), can_silence_a_client);
    if (kinds.empty()) return;
    Duration at = plan_.duration / 4 + aims_.up_to(std::min(every_, plan_.duration / 2));
    for (; at < plan_.duration; at += every_ + aims_.up_to(2 * every_)) {
      add({.kind = pick_from(random_, kinds),
           .at = at,
           .length = aims_.up_to(every_),
           .target = {Target::Kind::app, 0}});
    }
  }

  // One that its group can put out within the run, and do without.
  void hang_a_member() {
    for (ConsumerPlan& member : plan_.consumers) {
      const auto peers = std::ranges::count(plan_.consumers, member.group, &ConsumerPlan::group);
      if (!member.group || peers < 2 || !member.config.contains("max.poll.interval.ms")) continue;
      member.hangs = true;
      return;
    }
  }

  // Mostly amid its dealings with a coordinator, and for about as long as a session may last.
  void silence_a_client(FaultKind kind) {
    const std::optional<Target> client = aims_.a_coordinated_client();
    if (!client) return;
    Fault fault{.kind = kind, .at = now_, .target = *client};
    fault.length = aims_.up_to(3 * every_);
    if (!random_.one_in(3)) aims_.after_request(fault, aims_.a_coordinators_api());
    add(fault);
  }

  // While that fault is at work, or just as it ends and its victim catches up.
  void strike_a_leader_soon(const Fault& first) {
    Fault fault{.kind = pick_from(random_, outages_), .at = now_, .target = aims_.a_leader()};
    const Duration length = first.length.value_or(Duration{});
    fault.after = random_.one_in(2) ? aims_.up_to(length) : length + aims_.of_any_scale(200ms);
    fault.length = aims_.of_any_scale(2 * every_);
    add(fault);
  }

  Fault fault_of(FaultKind kind) {
    Fault fault{.kind = kind, .at = now_, .target = aims_.a_node_of_note()};
    if (takes_down(kind) || kind == FaultKind::pause) shape_process_fault(fault);
    if (strikes_links(kind)) shape_link_fault(fault);
    if (strikes_requests(kind)) shape_request_fault(fault);
    if (strikes_disks(kind)) shape_disk_fault(fault);
    if (strikes_clocks(kind)) shape_clock_fault(fault);
    return fault;
  }

  void add(Fault fault) {
    // As a scenario file would mean it.
    if (fault.kind == FaultKind::corrupt && !fault.metadata && names_partition(fault.target)) {
      fault.topic = fault.target.partition.topic;
      fault.partition = fault.target.partition.partition;
    }
    fault.guarded = takes_down(fault.kind) || fault.kind == FaultKind::disk_full ||
                    fault.kind == FaultKind::disk_error;
    plan_.faults.push_back(std::move(fault));
  }

  void lay_siege() {
    std::vector<FaultKind> kinds;
    std::ranges::copy_if(mix_.kinds, std::back_inserter(kinds), can_besiege);
    if (kinds.empty()) return;
    Fault fault{.kind = pick_from(random_, kinds), .at = now_};
    fault.target = fault.kind == FaultKind::lag ? aims_.a_follower() : aims_.a_node_of_note();
    add(fault);
  }

  void shape_process_fault(Fault& fault) {
    const bool may_strike_client = fault.kind == FaultKind::crash || fault.kind == FaultKind::pause;
    if (fault.kind == FaultKind::corrupt) {
      fault.metadata = plan_.nodes() > 1 && random_.one_in(keeps_two_copies(plan_) ? 4 : 1);
      fault.target = fault.metadata ? aims_.any_node() : aims_.a_follower();
      fault.tail = random_.one_in(3);
      fault.unreadable = random_.one_in(3);
      using enum HarmedFile;
      if (random_.one_in(2)) fault.file = pick(random_, {partition_meta, checkpoint, identity});
    } else if (may_strike_client && random_.one_in(8)) {
      fault.target = aims_.any_client().value_or(fault.target);
    } else if (is_outage(fault.kind) && random_.one_in(8)) {
      fault.target = {Target::Kind::all};
    } else if (random_.one_in(2)) {
      aims_.at_a_delicate_moment(fault);
    }
  }

  // The next few starts, each during recovery or just after it.
  void strike_start_ups() {
    for (std::int64_t nth = 1, count = random_.between(1, 3); nth <= count; ++nth) {
      Fault fault{.kind = pick_from(random_, outages_), .at = now_};
      fault.length = aims_.of_any_scale(100ms);
      aims_.into_a_start(fault, nth);
      add(fault);
    }
  }

  void shape_link_fault(Fault& fault) {
    const std::optional<Target> other = random_.one_in(2) ? aims_.any_client() : aims_.any_node();
    if (fault.kind == FaultKind::partition && random_.one_in(2)) return draw_groups(fault);
    if (fault.kind == FaultKind::lag) {
      fault.target = aims_.a_follower();
      if (random_.one_in(2)) draw_slowness(fault);
      return;
    }
    if (other && random_.one_in(2)) fault.with = {*other};
    if (fault.kind == FaultKind::slow_network) draw_slowness(fault);
    if (fault.kind == FaultKind::isolate || fault.kind == FaultKind::partition) {
      fault.one_way = random_.one_in(4);
    }
    if (random_.one_in(3)) aims_.at_a_delicate_moment(fault);
  }

  // Those in neither group reach both.
  void draw_groups(Fault& fault) {
    fault.target = {};
    fault.groups.resize(2);
    const std::int64_t first = random_.between(0, plan_.nodes() - 1);
    for (std::int64_t i = 0; i < plan_.nodes(); ++i) {
      const std::uint64_t side = i < 2 ? static_cast<std::uint64_t>(i) : random_.below(3);
      const Target node{Target::Kind::broker, (first + i) % plan_.nodes() + 1};
      if (side < 2) fault.groups[side].push_back(node);
    }
    fault.one_way = random_.one_in(3);
  }

  void draw_slowness(Fault& fault) {
    fault.delay = 1ms + aims_.of_any_scale(every_);
    if (random_.one_in(3)) fault.bandwidth = pick(random_, {3'000, 30'000});
  }

  void shape_request_fault(Fault& fault) {
    fault.target = {Target::Kind::all};
    fault.api = aims_.any_api();
    fault.count = pick(random_, {1, 1, 3, 20});
    if (fault.kind != FaultKind::delay_request) return;
    fault.delay = 1ms + aims_.up_to(pick(random_, {1, 2, 5}) * every_);  // Some outlast retries.
    fault.hang_up = random_.one_in(2);
  }

  void shape_disk_fault(Fault& fault) {
    if (fault.kind == FaultKind::slow_disk) fault.delay = 1ms + aims_.of_any_scale(every_);
    if (fault.kind == FaultKind::disk_full) {
      fault.free_bytes = pick(random_, {0, 0, 500, 8'000, 14'000, 35'000});
    }
    if (fault.kind == FaultKind::disk_error) {
      fault.failing.writes = random_.one_in(2);
      fault.failing.syncs = !fault.failing.writes || random_.one_in(2);
      fault.failing.reads = keeps_two_copies(plan_) && random_.one_in(4);
      fault.one_in = pick(random_, {1, 4, 20});
    }
    if (random_.one_in(4)) aims_.into_a_start(fault, 1);
  }

  void shape_clock_fault(Fault& fault) {
    const Duration size = pick<Duration>(random_, {50ms, 3s, 10min});
    fault.offset = random_.one_in(2) ? size : -size;
    if (fault.kind == FaultKind::clock_skew) fault.rate = pick(random_, {0.3, 0.9, 1.1, 3.0});
    if (random_.one_in(6)) fault.target = aims_.any_client().value_or(fault.target);
  }

  bool suits_topic(FaultKind kind, const TopicPlan& topic) const {
    // A check misses what is deleted, and a client may take minutes to notice a new partition.
    const bool reshapes = kind == FaultKind::trim || kind == FaultKind::recreate_topic ||
                          kind == FaultKind::add_partitions;
    if (reshapes && is_checked(plan_, topic.name)) return false;
    if (kind != FaultKind::trim && kind != FaultKind::recreate_topic) return true;
    // What is deleted cannot be missed, so the first of several topics keeps all its records.
    if (plan_.topics.size() > 1 && &topic == &plan_.topics.front()) return false;
    if (kind == FaultKind::trim) return settings_of(topic, plan_).deletes();
    return !is_known_by_name_alone(topic.name);
  }

  // A classic commit has no topic id, and nor has the Produce of the first transaction protocol.
  // What either means for a deleted topic would go to its successor.
  bool is_known_by_name_alone(const std::string& topic) const {
    const auto commits = [&](const ConsumerPlan* consumer) {
      return consumer->topic == topic && consumer->group;
    };
    const auto writes_by_name = [&](const ProducerPlan* producer) {
      return producer->topic == topic && uses_old_transactions(*producer);
    };
    return std::ranges::any_of(all_consumers(plan_), commits) ||
           std::ranges::any_of(all_producers(plan_), writes_by_name);
  }

  void draw_operation(FaultKind kind) {
    std::vector<const TopicPlan*> suitable;
    for (const TopicPlan& one : plan_.topics) {
      if (suits_topic(kind, one)) suitable.push_back(&one);
    }
    if (suitable.empty()) return;
    const TopicPlan& topic = *pick_from(random_, suitable);
    Fault fault{.kind = kind, .at = now_, .topic = topic.name};
    if (kind == FaultKind::trim) fault.percent = pick(random_, {10, 50, 90, 100});
    if (kind == FaultKind::reassign) draw_move(fault, topic);
    if (kind == FaultKind::alter_access && random_.one_in(2)) fault.bandwidth = 30'000;
    if (kind == FaultKind::alter_config) {
      fault.config = draw_alteration();
      if (is_given(topic, fault.config.begin()->first)) return;
    }
    add(fault);
    if (kind == FaultKind::reassign && random_.one_in(4)) {
      add({.kind = kind,
           .at = now_,
           .after = aims_.of_any_scale(every_),
           .topic = topic.name,
           .partition = fault.partition,
           .cancel = true});
    }

    if (outages_.empty() || random_.one_in(2)) return;
    Fault interruption{.kind = pick_from(random_, outages_), .at = now_};
    interruption.length = aims_.of_any_scale(every_);
    interruption.target = random_.one_in(2) ? Target{Target::Kind::event} : aims_.a_node_of_note();
    aims_.after_request(interruption, api_of(kind));
    add(interruption);
  }

  const char* api_of(FaultKind kind) {
    if (kind == FaultKind::recreate_topic) return pick(random_, {"DeleteTopics", "CreateTopics"});
    if (kind == FaultKind::trim) return "DeleteRecords";
    if (kind == FaultKind::alter_config) return "IncrementalAlterConfigs";
    if (kind == FaultKind::alter_access) return pick(random_, {"CreateAcls", "DeleteAcls"});
    if (kind == FaultKind::reassign) return "AlterPartitionReassignments";
    return kind == FaultKind::elect ? "ElectLeaders" : "CreatePartitions";
  }

  // Never to fewer brokers than min.insync.replicas may ask for, which would lower that.
  void draw_move(Fault& fault, const TopicPlan& topic) {
    if (random_.one_in(3)) fault.bandwidth = pick(random_, {5'000, 50'000});
    if (random_.one_in(4)) return;
    fault.partition = random_.between(0, topic.partitions - 1);
    std::vector<std::int64_t> brokers(static_cast<std::size_t>(plan_.brokers));
    std::iota(brokers.begin(), brokers.end(), 1);
    const std::int64_t usual = replicas_of(topic, plan_);
    const std::int64_t count =
        std::max(usual + pick(random_, {-1, 0, 0, 1}), std::min<std::int64_t>(usual, 2));
    while (std::ssize(fault.to) < count && !brokers.empty()) {
      fault.to.push_back(pick_from(random_, brokers));
      std::erase(brokers, fault.to.back());
    }
  }

  bool is_given(const TopicPlan& topic, const std::string& setting) const {
    const auto as_given = std::ranges::find(given_.topics, topic.name, &TopicPlan::name);
    return as_given->config.contains(setting) || sets_topic_default(given_.config, setting);
  }

  SettingValues draw_alteration() {
    const auto caching = plan_.config.find("log.write.caching");
    const bool caches = caching != plan_.config.end() && caching->second == "true";
    if (caches && random_.one_in(2)) return {{"write.caching", pick(random_, {"true", "false"})}};
    if (keeps_two_copies(plan_) && random_.one_in(2)) {
      return {{"min.insync.replicas", pick(random_, {"2", "3"})}};
    }
    const char* name = pick(random_, {"segment.bytes", "segment.ms", "index.interval.bytes"});
    const char* value = pick(random_, {"512", "3000", "100000"});
    return {{name, value}};
  }

  Plan& plan_;
  const Plan& given_;
  const Mix& mix_;
  const Duration every_;
  RandomStream random_;
  Aims aims_{plan_, random_};
  std::vector<FaultKind> kinds_;  // Each as often as it weighs.
  std::vector<FaultKind> outages_;
  Duration now_{};
};

}  // namespace

void draw_faults(Plan& plan, const Plan& given, const Mix& mix, std::uint64_t seed) {
  if (!mix.kinds.empty()) FaultDrawer{plan, given, mix, seed}.draw_all();
}

}  // namespace reprise::sim
