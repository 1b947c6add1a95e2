// A node with ACLs on. Anonymous clients come in by port 9092, and users by 9093.
#pragma once

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {

class GuardedNode : public TestNode {
 public:
  static constexpr std::uint16_t users_port = 9093;

  explicit GuardedNode(SettingValues settings = {});

  // The user is "root", a super user; "alice"; or "ANONYMOUS".
  void as(const std::string& user, const std::function<void(TestClient& client)>& story);

  template <class Request>
  typename Request::Response call_as(const std::string& user, const Request& request,
                                     Version version = Request::api.versions.newest) {
    typename Request::Response response;
    as(user, [&](TestClient& client) { response = client.call(request, version); });
    return response;
  }

  // These act as root, and expect success.
  TopicId add_topic(const std::string& name);
  void grant(const std::vector<Acl>& acls);
  void revoke_all();
};

// For alice.
Acl allowing(Operation operation, ResourceKind kind, std::string_view name);

}  // namespace reprise::kafka
