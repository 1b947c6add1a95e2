// Who may do what, by Kafka's rules. A super user may do everything. For anyone else, an ACL that
// denies wins over any that allows, and what none allows is denied. Nothing here keeps state.
#pragma once

#include <string_view>

#include "core/access/access_settings.hpp"
#include "core/metadata/image.hpp"

namespace reprise::access {

struct Caller {
  std::string_view principal = anonymous_user;
  std::string_view host;  // An IP address.
};

struct Resource {
  ResourceKind type = ResourceKind::cluster;
  std::string_view name = cluster_resource_name;
};

bool allows(const AccessSettings& settings, const Image& image, const Caller& caller,
            Operation operation, const Resource& resource);

// Whether there is any resource of the type on which the operation is allowed.
bool allows_some(const AccessSettings& settings, const Image& image, const Caller& caller,
                 Operation operation, ResourceKind type);

// Whether the caller may speak as a node: as a super user, or by an ACL that allows CLUSTER_ACTION.
// Unlike all else, this is not granted for want of an authorizer or of ACLs.
bool has_cluster_authority(const AccessSettings& settings, const Image& image,
                           const Caller& caller);

}  // namespace reprise::access
