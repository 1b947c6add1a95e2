// What a log remembers of transactions that have ended. Open ones are part of its Producers.
#pragma once

#include <optional>
#include <vector>

#include "core/base/ids.hpp"
#include "core/log/sealed.hpp"

namespace reprise {

struct AbortedTransaction {
  ProducerId producer;
  Offset first;
  Offset marker;

  void fields(auto& f) {
    f(producer);
    f(first);
    f(marker);
  }
  bool operator==(const AbortedTransaction&) const = default;
};

// Kept beside the segment that holds the marker.
struct AbortNote {
  static constexpr Format format{"RPAB", 1};

  ProducerId producer;
  Offset first;
  Offset marker;
  // No transaction with a later marker has records below this, so a search can end here.
  Offset decided_below;

  Offset last_offset() const { return marker; }

  void fields(auto& f) {
    f(producer);
    f(first);
    f(marker);
    f(decided_below);
  }
};

struct EndedTransaction {
  Offset first;
  Offset marker;
  std::optional<AbortNote> abort;
};

// Transactions whose markers are not committed, and so could still be cut. Only those are kept that
// may become the oldest: both of their offsets rise from one to the next.
class UnstableTransactions {
 public:
  void add(const EndedTransaction& ended);
  void on_committed(Offset committed);
  void on_cut(Offset end);

  // Where the oldest begins; none if there is none.
  Offset oldest() const { return spans_.empty() ? Offset{} : spans_.front().first; }

  void fields(auto& f) { f(spans_); }

 private:
  struct Span {
    Offset first;
    Offset marker;

    void fields(auto& f) {
      f(first);
      f(marker);
    }
  };

  std::vector<Span> spans_;
};

}  // namespace reprise
