// What can go wrong under a user's settings, how, and which other settings would prevent it.
#pragma once

#include <array>
#include <functional>

#include "sim/inquiry/fault_classes.hpp"
#include "sim/inquiry/safe_choices.hpp"
#include "sim/scenario/player.hpp"
#include "sim/shrink/write_up.hpp"

namespace reprise::sim {

enum class Harm {
  lost,         // An acknowledged record is gone, or is never processed.
  doubled,      // The log has it twice.
  reordered,    // Among the records of one producer.
  reprocessed,  // The consumer is given it again.
  other,        // Any other anomaly, in a run with none of the first three.
};
inline constexpr auto harm_names =
    std::to_array<std::string_view>({"lost", "doubled", "reordered", "reprocessed", "other"});

constexpr std::string_view name_of(Harm harm) {
  return harm_names.at(static_cast<std::size_t>(harm));
}

struct Counterexample {
  Harm harm{};
  std::int64_t runs = 0;  // That showed it.
  WriteUp written;
  // With these, none of the class's runs showed it, and none of them can be left out. Empty: no
  // setting prevents it.
  std::vector<SafeChoice> cure;
};

struct ClassAnswer {
  const FaultClass* fault_class = nullptr;
  Duration longest_stall{};
  std::vector<Counterexample> found;
};

struct Answer {
  std::int64_t runs_a_class = 0;
  std::vector<ClassAnswer> classes;
  std::vector<std::string> unmodelled;
};

struct InquiryOptions {
  Player player = play_here;
  std::span<const FaultClass> classes = fault_classes();
  std::int64_t runs_a_class = 40;
  std::function<void(double done, std::string_view doing)> on_progress;
};

Result<Answer> inquire(const Question& question, const InquiryOptions& options = {});

}  // namespace reprise::sim
