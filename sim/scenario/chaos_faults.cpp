// Most bugs live in windows of a millisecond, which a fault at a random time seldom hits. So many
// are aimed: just after a request, just after its answer, or into a node's start-up.
#include <algorithm>
#include <utility>

#include "sim/scenario/chaos.hpp"

namespace reprise::sim {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

class FaultDrawer {
 public:
  FaultDrawer(Plan& plan, const Chaos& chaos, std::uint64_t seed)
      : plan_(plan), every_(chaos.every), random_(seed, "chaos/faults") {
    for (const FaultKind kind : chaos.faults) {
      if (!random_.one_in(3)) kinds_.push_back(kind);
    }
    if (kinds_.empty()) kinds_.push_back(pick_from(random_, chaos.faults));
    std::ranges::copy_if(kinds_, std::back_inserter(outages_), takes_down);
  }

  void draw_all() {
    if (!outages_.empty() && random_.one_in(6)) strike_start_ups();
    // The first comes within the run, however short that is.
    now_ = up_to(std::min(2 * every_, plan_.duration - microseconds{1}));
    for (; now_ < plan_.duration; now_ += up_to(2 * every_)) {
      const FaultKind kind = pick_from(random_, kinds_);
      if (takes_down(kind)) draw_outage(kind);
      if (strikes_links(kind)) draw_link_fault(kind);
      if (is_operators(kind)) draw_operation(kind);
    }
  }

 private:
  Duration up_to(Duration most) {
    return microseconds{random_.between(0, std::chrono::floor<microseconds>(most).count())};
  }

  // Each order of magnitude below `most` is as likely as the next.
  Duration of_any_scale(Duration most) { return up_to(most / pick(random_, {1, 8, 64})); }

  Target any_broker() { return {Target::Kind::broker, random_.between(1, plan_.brokers)}; }

  std::optional<Target> any_client() {
    const std::int64_t producers = std::ssize(plan_.producers);
    const std::int64_t clients = producers + std::ssize(plan_.consumers);
    if (clients == 0) return std::nullopt;
    const std::int64_t index = random_.between(0, clients - 1);
    if (index < producers) return Target{Target::Kind::producer, index};
    return Target{Target::Kind::consumer, index - producers};
  }

  Fault outage(FaultKind kind) {
    Fault fault{.kind = kind, .at = now_, .length = of_any_scale(every_)};
    fault.target = any_broker();
    return fault;
  }

  void aim(Fault& fault, const char* api) {
    fault.on = {pick(random_, {EventKind::request, EventKind::response}), api};
    fault.after = of_any_scale(milliseconds{8});
  }

  void draw_outage(FaultKind kind) {
    Fault fault = outage(kind);
    if (kind == FaultKind::crash && random_.one_in(6)) {
      fault.target = any_client().value_or(fault.target);
    } else if (random_.one_in(2)) {
      aim(fault, pick(random_, {"Produce", "Produce", "Produce", "InitProducerId"}));
    }
    plan_.faults.push_back(fault);
    if (!is_client(fault.target) && random_.one_in(3)) strike_start_ups();
  }

  // The next few starts, each during recovery or just after it.
  void strike_start_ups() {
    for (std::int64_t nth = 1, count = random_.between(1, 3); nth <= count; ++nth) {
      Fault fault = outage(pick_from(random_, outages_));
      const bool in_recovery = !random_.one_in(3);
      fault.on = {in_recovery ? EventKind::start : EventKind::ready, "", nth};
      fault.after = of_any_scale(milliseconds{in_recovery ? 200 : 1000});
      fault.length = of_any_scale(milliseconds{100});
      plan_.faults.push_back(fault);
    }
  }

  void draw_link_fault(FaultKind kind) {
    Fault fault{.kind = kind, .at = now_, .target = any_broker()};
    const std::optional<Target> client = any_client();
    if (client && random_.one_in(2)) fault.with = {*client};
    if (lasts(kind)) fault.length = up_to(2 * every_);
    if (random_.one_in(2)) aim(fault, "Produce");
    plan_.faults.push_back(fault);
  }

  // What is deleted cannot be missed, so the first of several topics keeps all its records.
  const TopicPlan& topic_for(FaultKind kind) {
    const bool deletes = kind == FaultKind::trim || kind == FaultKind::recreate_topic;
    const std::int64_t last = std::ssize(plan_.topics) - 1;
    const std::int64_t index = random_.between(deletes && last > 0 ? 1 : 0, last);
    return plan_.topics[static_cast<std::size_t>(index)];
  }

  void draw_operation(FaultKind kind) {
    const TopicPlan& topic = topic_for(kind);
    Fault fault{.kind = kind, .at = now_, .topic = topic.name};
    const char* api = "CreatePartitions";
    if (kind == FaultKind::recreate_topic) api = pick(random_, {"DeleteTopics", "CreateTopics"});
    if (kind == FaultKind::trim) {
      api = "DeleteRecords";
      fault.percent = pick(random_, {10, 50, 90, 100});
    }
    if (kind == FaultKind::alter_config) {
      api = "IncrementalAlterConfigs";
      fault.config = draw_alteration(topic);
      if (fault.config.empty()) return;
    }
    plan_.faults.push_back(fault);

    if (outages_.empty() || random_.one_in(2)) return;
    Fault interruption = outage(pick_from(random_, outages_));
    aim(interruption, api);
    plan_.faults.push_back(interruption);
  }

  SettingValues draw_alteration(const TopicPlan& topic) {
    const char* name = pick(random_, {"segment.bytes", "segment.ms", "index.interval.bytes"});
    const char* value = pick(random_, {"512", "3000", "100000"});
    if (topic.config.contains(name) || sets_topic_default(plan_.config, name)) return {};
    return {{name, value}};
  }

  Plan& plan_;
  const Duration every_;
  RandomStream random_;
  std::vector<FaultKind> kinds_;
  std::vector<FaultKind> outages_;
  Duration now_{};
};

}  // namespace

void draw_faults(Plan& plan, const Chaos& chaos, std::uint64_t seed) {
  if (!chaos.faults.empty()) FaultDrawer{plan, chaos, seed}.draw_all();
}

}  // namespace reprise::sim
