#include <algorithm>

#include "net/kafka/apis.hpp"
#include "net/kafka/handlers.hpp"

namespace reprise::kafka {
namespace {

bool is_letter_or_digit(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

bool is_software_label(std::string_view label) {
  const auto is_allowed = [](char c) { return is_letter_or_digit(c) || c == '.' || c == '-'; };
  return !label.empty() && is_letter_or_digit(label.front()) && is_letter_or_digit(label.back()) &&
         std::ranges::all_of(label, is_allowed);
}

ErrorCode check_introduction(const Context& context, const wire::ApiVersionsRequest& request) {
  const bool names_software = context.version >= 3;
  if (names_software &&
      !(is_software_label(request.software_name) && is_software_label(request.software_version))) {
    return ErrorCode::invalid_request;
  }
  if (request.cluster_id.has_value() != request.node_id.known()) return ErrorCode::invalid_request;
  // The address that a client has for another broker may since have become ours.
  const bool expects_another =
      request.cluster_id && (*request.cluster_id != to_string(context.broker.cluster_id()) ||
                             request.node_id != context.broker.settings().node_id);
  return expects_another ? ErrorCode::rebootstrap_required : ErrorCode::none;
}

// Clients choose their protocols by these. They are fixed, so they have only one epoch.
void add_features(wire::ApiVersionsResponse& response) {
  constexpr std::pair<std::string_view, std::int16_t> levels[] = {{"group.version", 1},
                                                                  {"transaction.version", 2}};
  response.finalized_features_epoch = 0;
  response.supported_features.emplace();
  response.finalized_features.emplace();
  for (const auto& [name, level] : levels) {
    response.supported_features->push_back({std::string{name}, level, level});
    response.finalized_features->push_back({std::string{name}, level, level});
  }
}

}  // namespace

wire::ApiVersionsResponse handle(const Context& context, const wire::ApiVersionsRequest& request) {
  wire::ApiVersionsResponse response{.error = check_introduction(context, request)};
  if (response.error != ErrorCode::none) return response;
  for (const ServedApi& entry : served_apis()) {
    response.apis.push_back({entry.api.key, entry.advertised_from, entry.api.versions.newest});
  }
  add_features(response);
  return response;
}

}  // namespace reprise::kafka
