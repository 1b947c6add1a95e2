#include "real/bridge/pacer.hpp"

#include <algorithm>
#include <utility>

namespace reprise::bridge {

Pacer::Pacer(real::Loop& loop, sim::World& world, std::function<void()> between_instants)
    : loop_(loop),
      world_(world),
      between_instants_(std::move(between_instants)),
      world_began_(loop.now() - world.now()) {
  world_.set_pacer([this](Duration due) { return await(due); });
}

void Pacer::catch_up() {
  sim::Timeline& timeline = world_.timeline();
  timeline.skip_to(std::min({loop_.now() - world_began_, timeline.next_due(), due_}));
}

bool Pacer::await(Duration due) {
  due_ = due;
  const std::uint64_t scheduled = world_.timeline().scheduled();
  const auto is_disturbed = [&] { return world_.timeline().scheduled() != scheduled; };
  between_instants_();

  const Instant deadline = world_began_ + due;
  // A world that has fallen behind never waits, and must still hear its clients.
  if (loop_.now() >= deadline) loop_.poll();
  const Clock::Timer alarm = loop_.call_at(deadline, [] {});
  loop_.run_until([&] { return is_disturbed() || loop_.now() >= deadline; });
  loop_.cancel(alarm);
  return !is_disturbed();
}

}  // namespace reprise::bridge
