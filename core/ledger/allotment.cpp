#include "core/ledger/allotment.hpp"

namespace reprise {

Allotment::Share::~Share() {
  if (of_ != nullptr) of_->used_ -= bytes_;
}

// Few responses have room for a message, so the log tells it too.
Result<void> Allotment::check_room(Asker asker) const {
  const std::size_t counted = asker == Asker::newcomer ? used_ : used_ / 2;
  if (counted < limit_) return {};
  Error refusal = fail(ErrorCode::policy_violation, "the coordinator holds {} bytes, and {} is {}",
                       used_, setting_, limit_);
  log_.warning("refused a client: {}", refusal.message);
  return refusal;
}

void Allotment::resize(Share& share, std::size_t bytes) {
  share.of_ = this;
  used_ = used_ - share.bytes_ + bytes;
  share.bytes_ = bytes;
}

}  // namespace reprise
