#include "sim/inquiry/fault_classes.hpp"

#include "sim/world/random_stream.hpp"

namespace reprise::sim {

class Incident {
 public:
  Incident(const Model& model, std::uint64_t seed)
      : model_(model), plan_(model.plan), random_(seed, "incident") {
    plan_.producers.front().start = group_has_formed;
    now_ = group_has_formed + between(moment, moment * 6);
  }

  Plan finish() {
    Duration end = now_;
    for (const Fault& fault : plan_.faults) {
      end = std::max(end, fault.at + fault.length.value_or(Duration{}));
    }
    plan_.duration = std::chrono::ceil<std::chrono::seconds>(end + moment * 2);
    return plan_;
  }

  void crash_leader() { strike_leader(FaultKind::crash); }
  void freeze_leader() { strike_leader(FaultKind::pause); }
  void cut_leaders_power() { strike_leader(FaultKind::power_loss); }
  void wipe_leader() { strike_leader(FaultKind::wipe); }
  void cut_all_power() { add(FaultKind::power_loss, {Target::Kind::all}, brief()); }

  void restart_in_turn() {
    for (std::int64_t broker = 1; broker <= plan_.brokers; ++broker) {
      const Duration length = brief();
      add(FaultKind::stop, {Target::Kind::broker, broker}, length);
      now_ += length + moment * 5;
    }
  }

  void split_network() {
    Fault& fault = add(FaultKind::isolate, leader(), outage());
    if (!random_.one_in(3)) fault.with = {{Target::Kind::producer, 0}};
  }

  void lose_messages() {
    for (int times = 0; times < 3; ++times) {
      const bool is_late = random_.one_in(2);
      const FaultKind lost = random_.one_in(3) ? FaultKind::drop_request : FaultKind::drop_response;
      Fault& fault = add(is_late ? FaultKind::delay_request : lost, leader(), std::nullopt);
      if (is_late) {
        fault.delay = brief();
        fault.hang_up = true;
      } else if (random_.one_in(2)) {
        now_ += moment / 2;
        add(FaultKind::reset, {Target::Kind::producer, 0}, std::nullopt);
      }
      now_ += between(moment, moment * 3);
    }
  }

  void lag_then_crash() { lag_then(FaultKind::crash); }
  void lag_then_wipe() { lag_then(FaultKind::wipe); }

  void crash_consumer() {
    for (int times = 0; times < 2; ++times) {
      const Duration length = brief();
      add(FaultKind::crash, {Target::Kind::consumer, 0}, length);
      now_ += length + between(moment, moment * 10);
    }
  }

 private:
  static constexpr Duration moment = std::chrono::seconds{1};
  static constexpr Duration group_has_formed = std::chrono::seconds{5};
  static constexpr Duration longest_timeout = std::chrono::minutes{2};

  static Target leader() { return {Target::Kind::leader, 1, {question_topic, 0}}; }

  Duration between(Duration least, Duration most) {
    constexpr std::chrono::milliseconds unit{1};
    return unit * random_.between(least / unit, most / unit);
  }

  Duration brief() { return between(moment / 5, moment * 3); }

  Duration beyond(Duration timeout) {
    timeout = std::min(timeout, longest_timeout);
    return between(timeout * 3 / 2, timeout * 2) + moment;
  }

  // Too short for the controller to notice, or long enough.
  Duration outage() { return random_.one_in(3) ? brief() : beyond(model_.session_timeout); }

  Fault& add(FaultKind kind, const Target& target, std::optional<Duration> length) {
    return plan_.faults.emplace_back(
        Fault{.kind = kind, .at = now_, .length = length, .target = target});
  }

  void strike_leader(FaultKind kind) { add(kind, leader(), outage()); }

  // The followers are still in the ISR by then, or have been dropped from it.
  void lag_then(FaultKind kind) {
    const Duration length = random_.one_in(2) ? brief() : beyond(model_.replica_lag_max);
    add(FaultKind::lag, {Target::Kind::all}, length + moment / 10);
    now_ += length;
    strike_leader(kind);
  }

  const Model& model_;
  Plan plan_;
  RandomStream random_;
  Duration now_{};
};

std::span<const FaultClass> fault_classes() {
  static constexpr FaultClass classes[] = {
      {"broker-crash", "The leader is killed", &Incident::crash_leader},
      {"rolling-restart", "Each broker is stopped and started in turn", &Incident::restart_in_turn},
      {"frozen-broker", "The leader hangs, and then goes on", &Incident::freeze_leader},
      {"power-cut-one", "The leader loses power", &Incident::cut_leaders_power},
      {"power-cut-all", "Every node loses power at once", &Incident::cut_all_power},
      {"lost-disk", "The leader comes back with an empty disk", &Incident::wipe_leader},
      {"network-split", "The leader is cut off, often with the producer", &Incident::split_network},
      {"lost-messages", "Requests and answers are lost or late", &Incident::lose_messages},
      {"lag-then-crash", "Followers lag, and the leader is killed", &Incident::lag_then_crash},
      {"lag-then-lost-disk", "Followers lag, and the leader loses its disk",
       &Incident::lag_then_wipe},
      {"consumer-crash", "The consumer is killed at its work", &Incident::crash_consumer},
  };
  return classes;
}

Scenario draw_incident(const FaultClass& fault_class, const Model& model, std::uint64_t seed) {
  Incident incident{model, seed};
  (incident.*fault_class.draw)();
  return {.name = std::string{fault_class.name}, .seed = seed, .plan = incident.finish()};
}

}  // namespace reprise::sim
