#pragma once

#include <span>
#include <vector>

#include "net/kafka/context.hpp"
#include "net/wire/frame.hpp"

namespace reprise::kafka {

struct ServedApi {
  // Decodes the request, handles it, and appends the response. Fails if it cannot be decoded.
  using Answer = Result<void> (*)(const Context&, const wire::RequestFrame&,
                                  std::vector<Chunk>& reply);

  wire::Api api;
  // Null for Produce, which a connection pipelines.
  Answer answer = nullptr;
  Version advertised_from = api.versions.oldest;
};

// All that is served, and so all that is advertised. In the order of their keys.
std::span<const ServedApi> served_apis();

// Null for an API that is not served.
const ServedApi* find_api(std::int16_t key);

// The answer to an ApiVersions request that is too new to read: in version 0, it tells the client
// which versions to try instead.
Result<void> refuse_api_versions(std::int32_t correlation_id, std::vector<Chunk>& reply);

}  // namespace reprise::kafka
