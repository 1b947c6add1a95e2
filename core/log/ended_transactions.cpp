#include "core/log/ended_transactions.hpp"

#include <algorithm>

namespace reprise {

// One that began later and ended sooner is never the oldest. Nor is it after a cut, which either
// opens the new one again or drops both.
void UnstableTransactions::add(const EndedTransaction& ended) {
  while (!spans_.empty() && spans_.back().first >= ended.first) spans_.pop_back();
  spans_.push_back({ended.first, ended.marker});
}

void UnstableTransactions::on_committed(Offset committed) {
  spans_.erase(spans_.begin(), std::ranges::lower_bound(spans_, committed, {}, &Span::marker));
}

void UnstableTransactions::on_cut(Offset end) {
  spans_.erase(std::ranges::lower_bound(spans_, end, {}, &Span::marker), spans_.end());
}

}  // namespace reprise
