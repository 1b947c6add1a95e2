// Judges a program of the user's by what it has made of one topic in another.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "sim/check/anomaly.hpp"

namespace reprise::sim {

enum class Guarantee { exactly_once, at_least_once, at_most_once, ordered };

inline constexpr auto guarantee_names =
    std::to_array<std::string_view>({"exactly-once", "at-least-once", "at-most-once", "ordered"});

constexpr std::string_view name_of(Guarantee guarantee) {
  return guarantee_names[static_cast<std::size_t>(guarantee)];
}

struct DeliveryCheck {
  Guarantee kind = Guarantee::exactly_once;
  std::string from;
  std::string to;
  // What an output shares with its input: "key", "value" or "header:NAME".
  std::string by = "key";

  std::optional<std::string> header() const;
  bool has_valid_mark() const { return by == "key" || by == "value" || header(); }
};

// Returns why nothing could be judged, if that is so.
std::optional<std::string> check_delivery(const DeliveryCheck& check, const History& history,
                                          Findings& findings);

// An app may write to any topic. This leaves the other checkers only the workloads' records.
void forget_foreign_records(History& history);

}  // namespace reprise::sim
