#pragma once

#include <chrono>
#include <vector>

#include "net/admin/moves.hpp"
#include "real/commands/call.hpp"
#include "real/commands/progress_line.hpp"

namespace reprise::cli {

// Carries out a plan, a batch of partitions at a time, and says how far it has come.
class Mover {
 public:
  static std::vector<Option> options();
  static Result<Mover> for_call(Call& call);

  // It waits for the moves that were under way before, too.
  Result<void> carry_out(const admin::Placement& plan);

 private:
  Mover(Call& call, std::size_t batch_size, std::chrono::milliseconds patience)
      : call_(call), batch_size_(batch_size), patience_(patience) {}

  Result<void> await_moves(const ProgressLine& line, std::size_t begun, std::size_t total);
  static Error explain_standstill(const admin::Moves& moves);
  Result<void> elect_first_replicas(const admin::Placement& plan);

  Call& call_;
  std::size_t batch_size_;
  std::chrono::milliseconds patience_;
};

}  // namespace reprise::cli
