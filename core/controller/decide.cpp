#include "core/controller/decide.hpp"

namespace reprise {
namespace {

// These are frequent, and a second copy is harmless by its nature.
bool is_safe_to_repeat(const Change& change) {
  return std::holds_alternative<ChangeIsrs>(change) ||
         std::holds_alternative<DeleteRecords>(change) ||
         std::holds_alternative<ReserveProducerIds>(change);
}

}  // namespace

Result<Decision> decide(const Grounds& grounds, const Change& change, const Uuid& request) {
  const bool is_remembered = request.known() && !is_safe_to_repeat(change);
  if (is_remembered && grounds.image.has_granted(request)) {
    grounds.probes.reached("controller-recognises-repeated-request");
    return Decision{};
  }
  const auto judge_any = [&](const auto& content) { return judge(grounds, content); };
  Decision decision = TRY(std::visit(judge_any, change));
  if (is_remembered && !decision.empty()) decision.emplace_back(RequestGranted{request});
  return decision;
}

}  // namespace reprise
