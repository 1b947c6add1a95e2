#include "core/access/authorizer.hpp"

#include <algorithm>

namespace reprise::access {
namespace {

// From the weakest to the strongest.
enum class Finding { no_acl, not_for_caller, allowed, denied };

bool is_super_user(const AccessSettings& settings, const Caller& caller) {
  return std::ranges::find(settings.super_users, caller.principal) != settings.super_users.end();
}

// Whoever may use or change a thing may look at it. A denial implies nothing.
bool covers_operation(const Acl& acl, Operation wanted) {
  if (acl.operation == wanted || acl.operation == Operation::all) return true;
  if (acl.permission == Permission::deny) return false;
  if (wanted == Operation::describe_configs) return acl.operation == Operation::alter_configs;
  if (wanted != Operation::describe) return false;
  return acl.operation == Operation::read || acl.operation == Operation::write ||
         acl.operation == Operation::remove || acl.operation == Operation::alter;
}

bool covers_caller(const Acl& acl, const Caller& caller) {
  return (acl.principal == caller.principal || acl.principal == every_user) &&
         (acl.host == caller.host || acl.host == acl_wildcard);
}

// Weighs the ACLs that bear on one caller's operation.
class Hearing {
 public:
  Hearing(const Image& image, const Caller& caller, Operation operation, ResourceKind type)
      : literal_(acls_of(image, type, PatternType::literal)),
        prefixed_(acls_of(image, type, PatternType::prefixed)),
        caller_(caller),
        operation_(operation) {}

  Finding on_name(std::string_view name) const {
    return std::max(on_literal(name), on_all_beginning(name));
  }

  // By the ACLs that cover every name with this beginning.
  Finding on_all_beginning(std::string_view text) const {
    Finding finding = on_literal(acl_wildcard);
    if (prefixed_ == nullptr) return finding;
    // The entry at or below the text is a prefix of it, or else shows how much of the text any
    // earlier prefix can have. So the cost follows the ACLs that match, and not all that there are.
    for (auto next = prefixed_->upper_bound(text); next != prefixed_->begin();) {
      const auto& [prefix, acls] = *std::prev(next);
      const auto shared = std::ranges::mismatch(text, prefix).in1 - text.begin();
      const bool is_prefix = shared == std::ssize(prefix);
      if (is_prefix) finding = std::max(finding, weigh(acls));
      text = text.substr(0, is_prefix ? shared - 1 : shared);
      next = prefixed_->upper_bound(text);
    }
    return finding;
  }

  bool allows_some() const {
    const auto by_name = [this](const auto& entry) {
      const bool is_all = entry.first == acl_wildcard;
      return (is_all ? weigh(entry.second) : on_name(entry.first)) == Finding::allowed;
    };
    const auto by_prefix = [this](const auto& entry) {
      return on_all_beginning(entry.first) == Finding::allowed;
    };
    return (literal_ != nullptr && std::ranges::any_of(*literal_, by_name)) ||
           (prefixed_ != nullptr && std::ranges::any_of(*prefixed_, by_prefix));
  }

 private:
  static const AccessImage::AclsByName* acls_of(const Image& image, ResourceKind type,
                                                PatternType pattern) {
    const auto found = image.access().acls.find({type, pattern});
    return found == image.access().acls.end() ? nullptr : &found->second;
  }

  Finding on_literal(std::string_view name) const {
    if (literal_ == nullptr) return Finding::no_acl;
    const auto found = literal_->find(name);
    return found == literal_->end() ? Finding::no_acl : weigh(found->second);
  }

  Finding weigh(const std::set<Acl>& acls) const {
    Finding finding = Finding::not_for_caller;
    for (const Acl& acl : acls) {
      if (!covers_operation(acl, operation_) || !covers_caller(acl, caller_)) continue;
      if (acl.permission == Permission::deny) return Finding::denied;
      finding = Finding::allowed;
    }
    return finding;
  }

  const AccessImage::AclsByName* literal_;
  const AccessImage::AclsByName* prefixed_;
  const Caller& caller_;
  Operation operation_;
};

}  // namespace

bool allows(const AccessSettings& settings, const Image& image, const Caller& caller,
            Operation operation, const Resource& resource) {
  if (!settings.is_enforced || is_super_user(settings, caller)) return true;
  const Finding finding = Hearing{image, caller, operation, resource.type}.on_name(resource.name);
  return finding == Finding::no_acl ? settings.is_open_without_acl : finding == Finding::allowed;
}

bool allows_some(const AccessSettings& settings, const Image& image, const Caller& caller,
                 Operation operation, ResourceKind type) {
  if (!settings.is_enforced || is_super_user(settings, caller)) return true;
  const Hearing hearing{image, caller, operation, type};
  if (settings.is_open_without_acl && hearing.on_all_beginning("") == Finding::no_acl) return true;
  return hearing.allows_some();
}

bool has_cluster_authority(const AccessSettings& settings, const Image& image,
                           const Caller& caller) {
  if (is_super_user(settings, caller)) return true;
  const Hearing hearing{image, caller, Operation::cluster_action, ResourceKind::cluster};
  return settings.is_enforced && hearing.on_name(cluster_resource_name) == Finding::allowed;
}

}  // namespace reprise::access
