#include "sim/scenario/fault_keys.hpp"

namespace reprise::sim {
namespace {

std::vector<std::string_view> own_keys_of(FaultKind kind) {
  using enum FaultKind;
  switch (kind) {
    case corrupt:
      return {"topic", "partition", "metadata", "tail", "file", "unreadable"};
    case isolate:
      return {"one_way"};
    case partition:
      return {"groups", "bridge", "one_way"};
    case lag:
    case slow_network:
      return {"delay", "bandwidth"};
    case drop_request:
    case drop_response:
      return {"api", "count"};
    case delay_request:
      return {"api", "count", "delay", "hang_up"};
    case slow_disk:
      return {"delay"};
    case disk_full:
      return {"free"};
    case disk_error:
      return {"fails", "one_in"};
    case clock_skew:
      return {"rate", "offset"};
    case clock_jump:
      return {"offset"};
    case add_partitions:
      return {"count"};
    case trim:
      return {"partition", "percent"};
    case alter_config:
      return {"config"};
    case reassign:
      return {"partition", "to", "throttle", "cancel"};
    case elect:
      return {"partition", "unclean"};
    case alter_access:
      return {"throttle"};
    default:
      return {};
  }
}

}  // namespace

std::vector<std::string_view> keys_of(FaultKind kind) {
  std::vector<std::string_view> keys{"do", "at", "on", "after", "target", "guarded"};
  if (lasts(kind)) keys.emplace_back("for");
  if (strikes_links(kind) || strikes_requests(kind)) keys.emplace_back("with");
  if (is_operators(kind)) keys.emplace_back("topic");
  for (const std::string_view key : own_keys_of(kind)) keys.push_back(key);
  return keys;
}

std::string_view subject_key_of(EventKind event) {
  if (event == EventKind::request || event == EventKind::response) return "api";
  if (event == EventKind::reached) return "branch";
  return event == EventKind::elected ? "of" : "";
}

}  // namespace reprise::sim
