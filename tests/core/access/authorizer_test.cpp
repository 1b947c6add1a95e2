#include "core/access/authorizer.hpp"

#include <algorithm>

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace reprise::access {
namespace {

class Authorizer : public testing::Test {
 protected:
  void add(const Acl& acl) { image_.apply(AclChanged{acl, true}); }

  bool alice_may(Operation operation, std::string_view topic) const {
    return allows(settings_, image_, alice, operation, {ResourceKind::topic, topic});
  }
  bool alice_may_write_some() const {
    return allows_some(settings_, image_, alice, Operation::write, ResourceKind::topic);
  }

  static Acl rule(Permission permission, Operation operation, std::string name,
                  PatternType pattern = PatternType::literal) {
    return {ResourceKind::topic, std::move(name), pattern, "User:alice", "*",
            operation,           permission};
  }

  static constexpr Caller alice{"User:alice", "10.0.0.1"};
  AccessSettings settings_{.is_enforced = true, .super_users = {"User:root"}};
  Image image_;
};

TEST_F(Authorizer, DeniesWhatNothingAllows) {
  EXPECT_FALSE(alice_may(Operation::read, "orders"));
  add(rule(Permission::allow, Operation::read, "orders"));
  EXPECT_TRUE(alice_may(Operation::read, "orders"));
  EXPECT_FALSE(alice_may(Operation::write, "orders"));
  EXPECT_FALSE(alice_may(Operation::read, "orders-eu"));
  EXPECT_FALSE(allows(settings_, image_, alice, Operation::read, {ResourceKind::group, "orders"}));
}

TEST_F(Authorizer, DenialWinsExceptOverASuperUser) {
  add(rule(Permission::allow, Operation::all, "orders-eu"));
  add({.name = "orders",
       .pattern = PatternType::prefixed,
       .principal = "User:*",
       .operation = Operation::write,
       .permission = Permission::deny});
  EXPECT_FALSE(alice_may(Operation::write, "orders-eu"));
  EXPECT_TRUE(alice_may(Operation::read, "orders-eu"));
  EXPECT_TRUE(allows(settings_, image_, {"User:root"}, Operation::write,
                     {ResourceKind::topic, "orders-eu"}));
}

TEST_F(Authorizer, UsingImpliesDescribingButADenialImpliesNothing) {
  add(rule(Permission::allow, Operation::write, "orders"));
  add(rule(Permission::deny, Operation::read, "orders"));
  EXPECT_TRUE(alice_may(Operation::describe, "orders"));
  EXPECT_FALSE(alice_may(Operation::describe_configs, "orders"));
  add(rule(Permission::allow, Operation::alter_configs, "orders"));
  EXPECT_TRUE(alice_may(Operation::describe_configs, "orders"));
}

TEST_F(Authorizer, AnAclForOneHostBindsOnlyThatHost) {
  add({.name = "orders", .principal = "User:alice", .host = "10.0.0.2"});
  EXPECT_FALSE(alice_may(Operation::read, "orders"));
  add({.name = "orders", .principal = "User:alice", .host = "10.0.0.1"});
  EXPECT_TRUE(alice_may(Operation::read, "orders"));
}

TEST_F(Authorizer, AnybodysAclClosesAnOpenResource) {
  settings_.is_open_without_acl = true;
  add({.name = "orders", .principal = "User:bob"});
  EXPECT_FALSE(alice_may(Operation::read, "orders"));
  EXPECT_TRUE(alice_may(Operation::read, "clicks"));
  EXPECT_TRUE(alice_may_write_some());
  add({.name = "*", .principal = "User:bob"});
  EXPECT_FALSE(alice_may_write_some());
}

TEST_F(Authorizer, SomeTopicIsWritableUnlessDenialsCoverAllThatIsAllowed) {
  add(rule(Permission::allow, Operation::write, "orders-", PatternType::prefixed));
  add(rule(Permission::deny, Operation::write, "orders-"));
  add(rule(Permission::deny, Operation::write, "orders-eu", PatternType::prefixed));
  EXPECT_TRUE(alice_may_write_some());
  add(rule(Permission::deny, Operation::all, "o", PatternType::prefixed));
  EXPECT_FALSE(alice_may_write_some());
  add(rule(Permission::allow, Operation::write, "*"));
  EXPECT_TRUE(alice_may_write_some());
}

TEST_F(Authorizer, ClusterAuthorityIsNeverGrantedByDefault) {
  settings_.is_open_without_acl = true;
  EXPECT_FALSE(has_cluster_authority(settings_, image_, alice));
  EXPECT_FALSE(has_cluster_authority({}, image_, alice));
  EXPECT_TRUE(has_cluster_authority(settings_, image_, {"User:root"}));
  add({ResourceKind::cluster, "kafka-cluster", PatternType::literal, "User:alice", "*",
       Operation::cluster_action});
  EXPECT_TRUE(has_cluster_authority(settings_, image_, alice));
}

// Few letters, so that names are often each other's prefixes.
rc::Gen<std::string> short_names() {
  return rc::gen::mapcat(rc::gen::inRange<std::size_t>(1, 6), [](std::size_t size) {
    return rc::gen::container<std::string>(size, rc::gen::element('a', 'b', '*'));
  });
}

TEST_F(Authorizer, TheIndexAgreesWithReadingEveryAcl) {
  EXPECT_TRUE(rc::check([&] {
    image_ = {};
    for (int left = *rc::gen::inRange(0, 25); left > 0; --left) {
      const auto permission = *rc::gen::inRange(0, 4) == 0 ? Permission::deny : Permission::allow;
      const bool is_prefix = *rc::gen::arbitrary<bool>();
      add(rule(permission, Operation::read, *short_names(),
               is_prefix ? PatternType::prefixed : PatternType::literal));
    }
    const std::string topic = *short_names();
    const std::vector<Acl> bearing =
        image_.access().find({.name = topic, .pattern = PatternType::match});
    const bool is_denied = std::ranges::count(bearing, Permission::deny, &Acl::permission) > 0;
    RC_ASSERT(alice_may(Operation::read, topic) == (!bearing.empty() && !is_denied));
  }));
}

}  // namespace
}  // namespace reprise::access
