#include "sim/cluster/wiretap.hpp"

#include <optional>
#include <utility>

#include "core/env/wait.hpp"
#include "sim/cluster/on_completion.hpp"
#include "sim/cluster/tapped_connection.hpp"

namespace reprise::sim {
namespace {

class TappedListener final : public Listener {
 public:
  TappedListener(std::shared_ptr<Listener> inner, Triggers& triggers, Actor& node)
      : triggers_(triggers), node_(node), inner_(std::move(inner)) {}

  Future<std::shared_ptr<Connection>> accept() override {
    accepting_ = inner_->accept();
    if (accepting_->ready()) return tap_accepted();
    on_accepted_.watch(accepting_->completion());
    return promise_.future();
  }

  Address address() const override { return inner_->address(); }

 private:
  Result<std::shared_ptr<Connection>> tap_accepted() {
    std::shared_ptr<Connection> connection = TRY(accepting_->take());
    return std::make_shared<TappedConnection>(std::move(connection), triggers_, node_);
  }

  Triggers& triggers_;
  Actor& node_;
  std::optional<Future<std::shared_ptr<Connection>>> accepting_;
  Promise<std::shared_ptr<Connection>> promise_;
  OnCompletion on_accepted_{[this] { std::exchange(promise_, {}).complete(tap_accepted()); }};
  std::shared_ptr<Listener> inner_;  // Last, so that its end is still passed on.
};

}  // namespace

Wiretap::Wiretap(const Env& env, Triggers& triggers, Actor& node)
    : env_(env), triggers_(triggers), node_(node), tapped_{env.clock,  env.disk,  *this,
                                                           env.random, env.tasks, env.workers,
                                                           env.log,    *this,     env.safeguards} {}

Future<std::shared_ptr<Listener>> Wiretap::listen(Address address) {
  std::shared_ptr<Listener> listener = TRY(await(env_, env_.network.listen(std::move(address))));
  return Result<std::shared_ptr<Listener>>{
      std::make_shared<TappedListener>(std::move(listener), triggers_, node_)};
}

Future<std::shared_ptr<Connection>> Wiretap::connect(Address address) {
  return env_.network.connect(std::move(address));
}

void Wiretap::reached(std::string_view branch) {
  env_.probes.reached(branch);
  triggers_.announce(node_, EventKind::reached, branch);
}

}  // namespace reprise::sim
