#include "net/kafka/request_budget.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/env/wait.hpp"

namespace reprise::kafka {
namespace {

// These shrink with a small budget.
constexpr std::size_t largest_small_request = 32 * 1024;
constexpr std::size_t largest_advance = 4 * 1024 * 1024;
// However small the budget, another node must be able to log in and to knock.
constexpr std::size_t always_small_request = 512;

}  // namespace

RequestBudget::Charge::Charge(RequestBudget& budget, std::size_t bytes)
    : budget_(&budget), bytes_(bytes) {
  budget.held_ += bytes;
}

RequestBudget::Charge::Charge(Charge&& other) noexcept
    : budget_(std::exchange(other.budget_, nullptr)),
      bytes_(other.bytes_),
      is_advance_(std::exchange(other.is_advance_, false)),
      overdraws_(other.overdraws_) {}

RequestBudget::Charge::~Charge() {
  if (budget_ == nullptr) return;
  settle();
  budget_->held_ -= bytes_;
  if (overdraws_) budget_->is_overdrawn_ = false;
  if (overdraws_ || !budget_->is_spent()) budget_->released_.notify();
}

void RequestBudget::Charge::settle() {
  if (std::exchange(is_advance_, false)) budget_->advanced_ -= bytes_;
}

RequestBudget::Debt::Debt(RequestBudget& budget, Connection& connection, std::size_t unread)
    : budget_(budget),
      connection_(connection),
      reply_(budget, unread),
      since_(budget.env_.clock.now()),
      place_(budget.debts_.insert(budget.debts_.end(), this)) {
  budget_.unread_ += unread;
  budget_.limit_unread_replies();
}

RequestBudget::Debt::~Debt() {
  if (place_) strike_off();
}

void RequestBudget::Debt::strike_off() {
  budget_.debts_.erase(*place_);
  budget_.unread_ -= reply_.bytes_;
  place_.reset();
}

RequestBudget::RequestBudget(const Env& env, std::int64_t limit)
    : env_(env), limit_(limit > 0 ? limit : std::numeric_limits<std::int64_t>::max()) {}

bool RequestBudget::is_small(std::size_t request_bytes) const {
  return request_bytes <= std::clamp(limit_ / 16, always_small_request, largest_small_request);
}

std::optional<RequestBudget::Charge> RequestBudget::advance(std::size_t request_bytes) {
  const bool is_middling = request_bytes <= std::min(limit_ / 8, largest_advance);
  const bool fits = held_ + request_bytes <= limit_ && advanced_ + request_bytes <= limit_ / 4;
  if (!is_middling || !fits) return std::nullopt;
  Charge whole = charge(request_bytes);
  whole.is_advance_ = true;
  advanced_ += request_bytes;
  return whole;
}

bool RequestBudget::can_raise(const Charge& charge) const {
  return !is_spent() || !is_overdrawn_ || charge.overdraws_;
}

void RequestBudget::raise(Charge& charge, std::size_t bytes) {
  constexpr std::chrono::milliseconds between_looks{500};
  while (!can_raise(charge)) {
    env_.probes.reached("a request waits for memory");
    call_in_overdue();
    wait_until(env_, released_, env_.clock.after(between_looks), [&] { return can_raise(charge); });
  }
  if (is_spent()) {
    env_.probes.reached("a request overdraws the budget");
    is_overdrawn_ = charge.overdraws_ = true;
    call_in_overdue();
  }
  charge.bytes_ += bytes;
  held_ += bytes;
}

void RequestBudget::call_in(Debt& debt) {
  env_.probes.reached("a client that holds memory is cut off");
  debt.strike_off();
  debt.connection_.close();
}

void RequestBudget::call_in_overdue() {
  while (!debts_.empty() && env_.clock.now() - debts_.front()->since_ >= patience) {
    call_in(*debts_.front());
  }
}

// A small request can ask for a large reply, and waits for nothing. So this cannot be patient.
void RequestBudget::limit_unread_replies() {
  for (auto next = debts_.begin(); unread_ > limit_ && *next != debts_.back();) {
    Debt& debt = **next;
    ++next;
    if (debt.reply_.bytes_ > 0) call_in(debt);
  }
}

}  // namespace reprise::kafka
