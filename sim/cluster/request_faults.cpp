#include <algorithm>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/spell.hpp"

namespace reprise::sim {
namespace {

std::string tell_catch(const Snare& snare, std::string_view api, std::string sender,
                       const std::string& node) {
  std::ranges::replace(sender, '-', ' ');
  if (snare.kind == FaultKind::drop_response) {
    return fmt::format("the answer of {} to a {} request from {} is lost", node, api, sender);
  }
  const std::string request = fmt::format("a {} request from {} to {}", api, sender, node);
  if (snare.kind == FaultKind::drop_request) return request + " is lost";
  return fmt::format("{} is delayed by {}{}", request, in_words(snare.delay),
                     snare.hangs_up ? ", and the sender loses its connection" : "");
}

std::shared_ptr<Snare> snare_for(const Fault& fault) {
  auto snare = std::make_shared<Snare>();
  snare->kind = fault.kind;
  snare->api = fault.api;
  snare->catches_left = fault.length ? fault.count : fault.count.value_or(1);
  if (fault.kind == FaultKind::delay_request) {
    snare->delay = fault.delay.value_or(std::chrono::seconds{5});
    snare->hangs_up = fault.hang_up;
  }
  return snare;
}

}  // namespace

// A client is struck as a sender, and a node as a receiver.
Remedy strike_requests(Cluster& cluster, const Spell& spell, Ambush ambush) {
  const bool strikes_sender = is_client(spell.fault.target);
  const Actors& senders = strikes_sender ? spell.struck : spell.others;
  Actors receivers = strikes_sender ? spell.others : spell.struck;
  if (receivers.empty()) {
    for (Actor& node : cluster.nodes()) receivers.push_back(&node);
  }

  const std::shared_ptr<Snare> snare = snare_for(spell.fault);
  if (!senders.empty()) snare->senders = machines_of(senders);
  snare->latest_release = ambush.latest_release;
  const auto caught = std::make_shared<std::int64_t>(0);
  snare->on_catch = [&cluster, &laid = *snare, caught, ambush = std::move(ambush)](
                        std::string_view api, const std::string& sender, const std::string& node) {
    if (++*caught == 1) {
      cluster.note(tell_catch(laid, api, sender, node));
      ambush.on_first_catch();
    }
    if (laid.catches_left == 0) cluster.world().after(laid.delay, ambush.on_spent);
  };

  for (Actor* node : receivers) node->snares().push_back(snare);
  return [&cluster, receivers, snare, caught] {
    for (Actor* node : receivers) node->snares().remove(snare);
    if (*caught < 2) return;
    const char* what = snare->kind == FaultKind::drop_response ? "answers" : "requests";
    const char* fate = snare->kind == FaultKind::delay_request ? "delayed" : "lost";
    cluster.note(fmt::format("no more {} are {}, after {} in all", what, fate, *caught),
                 Event::Role::remedy);
  };
}

}  // namespace reprise::sim
