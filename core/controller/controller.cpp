#include "core/controller/controller.hpp"

#include "core/controller/office.hpp"
#include "core/env/wait.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {

// Where requests find the office.
struct Controller::Seat {
  std::shared_ptr<Office> office;
  Signal taken;

  // A new leader is known a little before it is in office.
  template <class Request>
  Result<typename Request::Response> answer(const Env& env, const Request& request) {
    constexpr std::chrono::milliseconds patience{100};
    const auto is_taken = [&] { return office != nullptr && office->is_held(); };
    if (!wait_until(env, taken, env.clock.after(patience), is_taken)) {
      return fail(ErrorCode::not_controller, "this node is not the controller");
    }
    const std::shared_ptr<Office> term = office;  // Which may end during the answer.
    return term->answer(request);
  }
};

Controller::Controller(const Env& env, Quorum& quorum, Peers& peers, ControllerSettings settings)
    : env_(env),
      quorum_(quorum),
      peers_(peers),
      settings_(std::move(settings)),
      seat_(std::make_shared<Seat>()),
      tasks_(env) {
  const auto answer = [&env, seat = seat_](const auto& request) {
    return seat->answer(env, request);
  };
  peers.serve<ChangeRequest>(answer);
  peers.serve<BrokerHeartbeat>(answer);
  tasks_.spawn([this] { serve_terms(); });
}

Controller::~Controller() {
  tasks_.stop();
  seat_->office.reset();
}

void Controller::serve_terms() {
  for (;;) {
    wait(env_, quorum_.progress(), [&] { return quorum_.leads(); });
    const auto office = std::make_shared<Office>(env_, quorum_, peers_, settings_);
    if (const Result<void> taken = office->take(); !taken) {
      env_.log.error("cannot act as the controller: {}", taken.error().message);
      const auto is_over = [&] { return !office->is_held(); };
      wait_until(env_, quorum_.progress(), env_.clock.after(std::chrono::seconds{1}), is_over);
      continue;
    }
    seat_->office = office;
    seat_->taken.notify();
    office->hold();
    seat_->office.reset();
  }
}

}  // namespace reprise
