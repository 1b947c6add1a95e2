#include "real/bridge/outside_app.hpp"

#include <csignal>

#include <fmt/core.h>

#include "core/env/wait.hpp"
#include "sim/cluster/stage.hpp"

namespace reprise::bridge {

void OutsideApp::play(const Env& env, sim::Actor& self) {
  env_ = &env;
  actor_ = &self;
  self.await_stop(env);
  if (process_) process_->send(SIGTERM);
  wait_until(env, buried_, env.clock.after(sim::Stage::time_to_stop), [&] { return !process_; });
}

Network* OutsideApp::network() const {
  return actor_ != nullptr && actor_->running() ? &env_->network : nullptr;
}

void OutsideApp::follow(sim::Cluster& cluster) {
  if (!command_ || actor_ == nullptr) return;
  if (process_ && (!actor_->running() || actor_->lives() != life_)) bury(cluster);
  if (const auto status = process_ ? process_->exit_status() : std::nullopt) {
    const bool did_as_told = actor_->stop_asked() && (*status == 0 || *status == 128 + SIGTERM);
    if (!did_as_told) note_exit(cluster, *status);
    bury(cluster);
  }
  const bool is_wanted = actor_->running() && !actor_->stop_asked() && !has_ended();
  if (!process_ && is_wanted && cluster.world().now() >= may_start_at_) start();
  if (process_ && is_frozen_ != actor_->machine().paused()) set_frozen(cluster, !is_frozen_);
}

void OutsideApp::start() {
  std::fflush(nullptr);
  process_.emplace(*command_);
  life_ = actor_->lives();
  is_frozen_ = false;
  if (plan_.session_timeout) members_ = std::make_shared<MembersByGroup>();
}

void OutsideApp::note_exit(sim::Cluster& cluster, int status) {
  constexpr std::chrono::milliseconds restart_delay{500};
  cluster.note(fmt::format("app exits with status {}", status),
               status == 0 ? sim::Event::Role::routine : sim::Event::Role::fault);
  may_start_at_ = cluster.world().now() + restart_delay;
  if (!plan_.restarts) last_status_ = status;
}

void OutsideApp::bury(sim::Cluster& cluster) {
  process_.reset();
  buried_.notify();
  await_return(cluster);
}

void OutsideApp::set_frozen(sim::Cluster& cluster, bool is_frozen) {
  is_frozen_ = is_frozen;
  process_->send(is_frozen ? SIGSTOP : SIGCONT);
  if (is_frozen) {
    await_return(cluster);
  } else if (is_silent_) {
    *is_silent_ = false;
  }
}

// Only a thaw counts as one. A new process has members of its own.
void OutsideApp::await_return(sim::Cluster& cluster) {
  if (!members_) return;
  is_silent_ = std::make_shared<bool>(true);
  const auto give_up = [&cluster, is_silent = is_silent_, members = members_] {
    if (*is_silent) remove_members(cluster, *members);
  };
  cluster.world().after(*plan_.session_timeout, give_up);
}

}  // namespace reprise::bridge
