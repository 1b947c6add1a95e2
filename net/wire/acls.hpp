#pragma once

#include "core/metadata/acl.hpp"
#include "net/wire/api.hpp"

namespace reprise::wire {

struct DescribeAclsResponse {
  struct Entry {
    std::string principal;
    std::string host;
    Operation operation = Operation::all;
    Permission permission = Permission::allow;

    void fields(auto& f) {
      f(principal);
      f(host);
      f(operation);
      f(permission);
    }
  };

  struct Resource {
    ResourceKind type = ResourceKind::topic;
    std::string name;
    PatternType pattern = PatternType::literal;
    std::vector<Entry> entries;

    void fields(auto& f) {
      f(type);
      f(name);
      f(pattern);
      f(entries);
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Resource> resources;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(error_message);
    f(resources);
  }
};

struct DescribeAclsRequest {
  static constexpr Api api{
      .key = 29, .name = "DescribeAcls", .versions = {1, 3}, .flexible_from = 2};
  using Response = DescribeAclsResponse;

  AclFilter filter;

  void fields(auto& f) { filter.fields(f); }
};

struct CreateAclsResponse {
  struct Outcome {
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;

    void fields(auto& f) {
      f(error);
      f(error_message);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Outcome> outcomes;  // One for each ACL.

  void fields(auto& f) {
    f(throttle_time_ms);
    f(outcomes);
  }
};

struct CreateAclsRequest {
  static constexpr Api api{.key = 30, .name = "CreateAcls", .versions = {1, 3}, .flexible_from = 2};
  using Response = CreateAclsResponse;

  std::vector<Acl> acls;

  void fields(auto& f) { f(acls); }
};

struct DeleteAclsResponse {
  struct Deleted {
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;
    Acl acl;

    void fields(auto& f) {
      f(error);
      f(error_message);
      acl.fields(f);
    }
  };

  struct Outcome {
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<Deleted> deleted;

    void fields(auto& f) {
      f(error);
      f(error_message);
      f(deleted);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Outcome> outcomes;  // One for each filter.

  void fields(auto& f) {
    f(throttle_time_ms);
    f(outcomes);
  }
};

struct DeleteAclsRequest {
  static constexpr Api api{.key = 31, .name = "DeleteAcls", .versions = {1, 3}, .flexible_from = 2};
  using Response = DeleteAclsResponse;

  std::vector<AclFilter> filters;

  void fields(auto& f) { f(filters); }
};

}  // namespace reprise::wire
