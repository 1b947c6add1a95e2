#include "sim/cluster/nemesis.hpp"

#include <algorithm>
#include <utility>

namespace reprise::sim {
namespace {

bool has_sides(FaultKind kind) {
  return kind == FaultKind::isolate || kind == FaultKind::partition;
}

// Fills in the groups of a partition. False if one of its targets is nobody yet.
bool take_sides(Spell& spell, const Cast& cast) {
  const Fault& fault = spell.fault;
  for (const std::vector<Target>& targets : fault.groups) {
    std::optional<Actors> group = cast.resolve_all(targets);
    if (!group) return false;
    spell.groups.push_back(std::move(*group));
  }
  if (fault.groups.empty()) {
    spell.groups = {spell.struck, without(cast.resolve({Target::Kind::all}), spell.struck)};
  }
  const std::optional<Actors> bridge = cast.resolve_all(fault.bridge);
  if (!bridge) return false;
  for (Actors& group : spell.groups) group = without(std::move(group), *bridge);
  spell.struck = spell.groups.front();
  return true;
}

}  // namespace

Nemesis::Nemesis(Cluster& cluster, Clients& clients, Operator& hands, const Plan& plan)
    : cluster_(cluster),
      world_(cluster.world()),
      clients_(clients),
      operator_(hands),
      plan_(plan),
      random_(world_.stream("nemesis")) {
  for (std::size_t place = 0; place < plan.faults.size(); ++place) {
    const Fault& fault = plan.faults[place];
    if (fault.kind == FaultKind::add_broker) {
      for (Actor* broker : without(Cast{cluster, clients}.resolve(fault.target), late_brokers_)) {
        broker->withhold();
        late_brokers_.push_back(broker);
      }
    }
    if (fault.at == Duration::zero()) {
      schedule(place);  // In time for the nodes' first start.
    } else {
      world_.after(fault.at, [this, place] { schedule(place); });
    }
  }
}

void Nemesis::add(Fault fault) {
  const std::size_t place = plan_.faults.size() + added_.size();
  world_.after(fault.at - world_.now(), [this, place] { schedule(place); });
  added_.push_back(std::move(fault));
}

const Fault& Nemesis::fault_at(std::size_t place) const {
  return place < plan_.faults.size() ? plan_.faults[place] : added_[place - plan_.faults.size()];
}

Time Nemesis::latest_end(std::size_t place) const {
  return place < plan_.faults.size() ? plan_.duration : std::chrono::years{10};
}

void Nemesis::schedule(std::size_t place) {
  const Fault& fault = fault_at(place);
  const auto strike_soon = [this, place, after = fault.after](Actor* event_node) {
    world_.after(after, [this, place, event_node] { strike(place, event_node); });
  };
  if (!fault.on) return strike_soon(nullptr);

  const auto counts_at = [this, &where = fault.on->node](const Actor& node) {
    return !where || std::ranges::count(Cast{cluster_, clients_}.resolve(*where), &node) > 0;
  };
  cluster_.triggers().arm(*fault.on, [strike_soon](Actor& node) { strike_soon(&node); }, counts_at);
}

void Nemesis::strike(std::size_t place, Actor* event_node) {
  const bool is_overdue = plan_.app && world_.now() > latest_end(place);
  if (place < dropped_ || is_overdue) return;
  std::optional<Spell> spell = aim(place, Cast{cluster_, clients_, event_node});
  if (!spell) {
    constexpr std::chrono::milliseconds until_next_look{20};
    world_.after(until_next_look, [this, place, event_node] { strike(place, event_node); });
  } else if (!spell->fault.guarded || cluster_.may_strike(spell->fault, spell->struck)) {
    begin(std::move(*spell));
  }
}

// Nothing, as long as there is nothing to strike.
std::optional<Spell> Nemesis::aim(std::size_t place, const Cast& cast) {
  const Fault& fault = fault_at(place);
  Spell spell{.fault = fault, .from = world_.now(), .place = place};
  if (is_operators(fault.kind)) return spell;

  std::vector<Target> targets{fault.target};
  if (has_sides(fault.kind)) targets.insert(targets.end(), fault.with.begin(), fault.with.end());
  const std::optional<Actors> struck = cast.resolve_all(targets);
  const std::optional<Actors> others = cast.resolve_all(fault.with);
  if (!struck || !others) return std::nullopt;
  spell.struck = *struck;
  if (!has_sides(fault.kind)) spell.others = *others;

  if (fault.kind == FaultKind::partition && !take_sides(spell, cast)) return std::nullopt;
  if (fault.kind == FaultKind::corrupt) {
    const bool is_broker = cluster_.ids_of(*struck).front().value <= plan_.brokers;
    if (!is_broker && fault.topic.empty()) spell.fault.metadata = true;
    if (!choose_log(spell.fault, *struck->front(), random_)) return std::nullopt;
  }
  return spell;
}

void Nemesis::begin(Spell spell) {
  const std::size_t index = spells_.size();
  const Fault& fault = spells_.emplace_back(std::move(spell)).fault;
  world_.record("fault", static_cast<int>(fault.kind));
  if (!strikes_requests(fault.kind)) spells_[index].fired_at = world_.now();
  end_calm();
  in_force_[index] = bring_about(index);
  if (on_change) on_change();

  if (!lasts(fault.kind)) return lift(index);
  const Duration time_left = latest_end(spells_[index].place) - world_.now();
  world_.after(std::min(fault.length.value_or(time_left), time_left),
               [this, index] { lift(index); });
}

Remedy Nemesis::bring_about(std::size_t index) {
  const Spell& spell = spells_[index];
  const FaultKind kind = spell.fault.kind;
  if (takes_down(kind) || kind == FaultKind::pause) return strike_processes(cluster_, spell);
  if (strikes_links(kind)) return strike_links(cluster_, spell);
  if (strikes_disks(kind)) return strike_disks(cluster_, spell);
  if (strikes_clocks(kind)) return strike_clocks(cluster_, spell);
  if (strikes_requests(kind)) {
    return strike_requests(
        cluster_, spell,
        {.latest_release = latest_end(spell.place),
         .on_first_catch = [this, index] { spells_[index].fired_at = world_.now(); },
         .on_spent = [this, index] { lift(index); }});
  }
  if (kind == FaultKind::add_broker) {
    start_late_broker(*spell.struck.front());
  } else {
    operator_.submit(spell.fault);
  }
  return [] {};
}

void Nemesis::start_late_broker(Actor& broker) {
  if (std::erase(late_brokers_, &broker) == 0) return;
  cluster_.note(broker.name() + " is added to the cluster");
  broker.release();
}

void Nemesis::lift(std::size_t index) {
  const auto remedy = in_force_.extract(index);
  if (remedy.empty()) return;
  remedy.mapped()();
  spells_[index].until = calm_since_ = world_.now();
  if (on_change) on_change();
}

void Nemesis::heal() {
  dropped_ = plan_.faults.size() + added_.size();
  operator_.heal();
  while (!late_brokers_.empty()) start_late_broker(*late_brokers_.front());
  while (!in_force_.empty()) lift(in_force_.begin()->first);
}

void Nemesis::end_calm() {
  if (in_force_.empty()) cluster_.history().calms.push_back({calm_since_, world_.now()});
  calm_since_ = world_.now();
}

std::vector<Strike> Nemesis::strikes() const {
  std::vector<Strike> fired;
  for (const Spell& spell : spells_) {
    if (!spell.fired_at) continue;
    Strike strike{.place = spell.place,
                  .kind = std::string{name_of(spell.fault.kind)},
                  .from = *spell.fired_at,
                  .until = spell.until.value_or(world_.now())};
    for (const Actor* victim : spell.struck) strike.victims.push_back(victim->name());
    fired.push_back(std::move(strike));
  }
  return fired;
}

bool Nemesis::is_impaired(const Actor& actor) const {
  if (!actor.running() || actor.stop_asked()) return true;
  return std::ranges::any_of(in_force_, [&](const auto& entry) {
    const Spell& spell = spells_[entry.first];
    const FaultKind kind = spell.fault.kind;
    const bool is_of_links = strikes_links(kind) && kind != FaultKind::lag;
    return !is_of_links && std::ranges::count(spell.struck, &actor) > 0;
  });
}

bool Nemesis::can_talk(const Actor& one, const Actor& other) const {
  return world_.network().is_clear(one.machine().name(), other.machine().name());
}

}  // namespace reprise::sim
