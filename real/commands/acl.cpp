// `reprise acl`
#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "net/wire/acls.hpp"
#include "real/commands/call.hpp"
#include "real/commands/commands.hpp"

namespace reprise::cli {
namespace {

// "DESCRIBE_CONFIGS" is "describe-configs".
std::string acl_word(std::string_view name) {
  std::string word = lower_case(name);
  std::ranges::replace(word, '_', '-');
  return word;
}

Result<Operation> parse_operation(const std::string& text) {
  std::vector<std::string> known;
  for (auto number = static_cast<int>(Operation::all);
       number <= static_cast<int>(Operation::idempotent_write); ++number) {
    known.push_back(acl_word(name_of(static_cast<Operation>(number))));
    if (known.back() == acl_word(text)) return static_cast<Operation>(number);
  }
  return bad_usage("{} is no operation: write one of {}", quote(text), fmt::join(known, ", "));
}

// Each step below turns every filter into one for each thing that the flags name. What they leave
// out stays open.
using AclFilters = std::vector<AclFilter>;

AclFilters on_resources(const Arguments& arguments) {
  const std::pair<const char*, ResourceKind> kinds[] = {
      {"--topic", ResourceKind::topic},
      {"--group", ResourceKind::group},
      {"--transactional-id", ResourceKind::transactional_id}};
  const auto pattern = arguments.has("--prefixed") ? PatternType::prefixed : PatternType::literal;
  AclFilters filters;
  for (const auto& [flag, kind] : kinds) {
    for (const std::string& name : arguments.all(flag)) filters.push_back({kind, name, pattern});
  }
  if (arguments.has("--cluster")) {
    filters.push_back(
        {ResourceKind::cluster, std::string{cluster_resource_name}, PatternType::literal});
  }
  if (!filters.empty()) return filters;
  return {{.pattern = arguments.has("--prefixed") ? pattern : PatternType::any}};
}

Result<std::set<Operation>> operations_on(ResourceKind kind, const Arguments& arguments) {
  using enum Operation;
  std::set<Operation> operations;
  for (const std::string& text : arguments.all("--operation")) {
    operations.insert(TRY(parse_operation(text)));
  }
  const bool produces = arguments.has("--producer");
  const bool consumes = arguments.has("--consumer");
  if (produces && kind == ResourceKind::topic) operations.insert({write, describe, create});
  if (produces && kind == ResourceKind::transactional_id) operations.insert({write, describe});
  if (consumes && kind == ResourceKind::topic) operations.insert({read, describe});
  if (consumes && kind == ResourceKind::group) operations.insert(read);
  if (!operations.empty()) return operations;
  if (!produces && !consumes) return std::set{any};
  return bad_usage(
      "--producer is for --topic and --transactional-id, and --consumer for --topic and --group");
}

Result<AclFilters> for_operations(const AclFilters& open, const Arguments& arguments) {
  AclFilters filters;
  for (const AclFilter& filter : open) {
    for (const Operation operation : TRY(operations_on(filter.type, arguments))) {
      filters.emplace_back(filter).operation = operation;
    }
  }
  return filters;
}

// A certificate's name has no colon before its first equals sign.
std::string principal_of(const std::string& name) {
  const bool has_type = name.find(':') < name.find('=');
  return has_type ? name : "User:" + name;
}

AclFilters for_principals(const AclFilters& open, const Arguments& arguments) {
  AclFilters filters;
  for (AclFilter filter : open) {
    for (const Permission permission : {Permission::allow, Permission::deny}) {
      filter.permission = permission;
      for (const auto& name :
           arguments.all(permission == Permission::allow ? "--allow" : "--deny")) {
        filters.emplace_back(filter).principal = principal_of(name);
      }
    }
  }
  return filters.empty() ? open : filters;
}

AclFilters from_hosts(const AclFilters& open, const Arguments& arguments) {
  AclFilters filters;
  for (const AclFilter& filter : open) {
    for (const std::string& host : arguments.all("--host")) {
      filters.emplace_back(filter).host = host;
    }
  }
  return filters.empty() ? open : filters;
}

Result<AclFilters> acl_filters_of(const Arguments& arguments) {
  const AclFilters filters = TRY(for_operations(on_resources(arguments), arguments));
  return from_hosts(for_principals(filters, arguments), arguments);
}

Result<void> check_names_a_principal(const Arguments& arguments) {
  if (arguments.has("--allow") || arguments.has("--deny")) return {};
  return bad_usage("say whom it is about, with --allow or --deny");
}

void show_acls(const Call& call, const std::set<Acl>& acls) {
  Table table{{"permission", "principal", "operation", "resource", "name", "pattern", "host"}};
  for (const Acl& acl : acls) {
    table.add({acl_word(name_of(acl.permission)), acl.principal, acl_word(name_of(acl.operation)),
               acl_word(name_of(acl.type)), acl.name, acl_word(name_of(acl.pattern)), acl.host});
  }
  call.output.table(table);
}

Result<void> acl_list(Call& call) {
  std::set<Acl> acls;
  for (const AclFilter& filter : TRY(acl_filters_of(call.arguments))) {
    for (const auto& resource : TRY(call.request(wire::DescribeAclsRequest{filter})).resources) {
      for (const auto& one : resource.entries) {
        acls.insert({resource.type, resource.name, resource.pattern, one.principal, one.host,
                     one.operation, one.permission});
      }
    }
  }
  show_acls(call, acls);
  return {};
}

Result<void> acl_add(Call& call) {
  TRY(check_names_a_principal(call.arguments));
  std::set<Acl> acls;
  for (const AclFilter& one : TRY(acl_filters_of(call.arguments))) {
    if (!one.name) return bad_usage("give --topic, --group, --transactional-id or --cluster");
    if (one.operation == Operation::any) {
      return bad_usage("give --operation, --producer or --consumer");
    }
    if (one.pattern == PatternType::prefixed && one.name->ends_with('*')) {
      return bad_usage("a prefix is taken letter for letter: leave out the *");
    }
    acls.insert({one.type, *one.name, one.pattern, one.principal.value_or(""),
                 one.host.value_or("*"), one.operation, one.permission});
  }
  TRY(call.request(wire::CreateAclsRequest{{acls.begin(), acls.end()}}));
  show_acls(call, acls);
  return {};
}

Result<void> acl_remove(Call& call) {
  TRY(check_names_a_principal(call.arguments));
  if (call.arguments.has("--dry-run")) {
    TRY(acl_list(call));
    remark("a dry run: nothing was removed");
    return {};
  }
  const wire::DeleteAclsRequest request{TRY(acl_filters_of(call.arguments))};
  std::set<Acl> removed;
  for (const auto& outcome : TRY(call.request(request)).outcomes) {
    for (const auto& one : outcome.deleted) {
      TRY(client::check_answer(one));
      removed.insert(one.acl);
    }
  }
  show_acls(call, removed);
  if (removed.empty()) remark("no ACL matched");
  return {};
}

}  // namespace

Command acl_command() {
  constexpr Occurs many = Occurs::any_times;
  std::vector<Option> options{
      {"--allow", "NAME", "A user who may; * is every user", many},
      {"--deny", "NAME", "A user who may not, whatever else allows it", many},
      {"--topic", "NAME", "On this topic; * is all", many},
      {"--group", "NAME", "On this group", many},
      {"--transactional-id", "ID", "On this transactional id", many},
      {"--cluster", "", "On the cluster itself"},
      {"--prefixed", "", "On all whose names begin so"},
      {"--operation", "NAME", "Such as read, write, create, delete, alter, describe or all", many},
      {"--producer", "", "The operations that a producer needs"},
      {"--consumer", "", "The operations that a consumer needs"},
      {"--host", "ADDRESS", "From this IP address", many}};
  const Command list{"list", "List the ACLs that match",
                     "reprise acl list\nreprise acl list --topic orders", options};
  const Command add{"add", "Add ACLs",
                    "reprise acl add --allow alice --producer --topic orders\n"
                    "reprise acl add --allow bob --consumer --topic orders --group billing\n"
                    "reprise acl add --deny '*' --operation delete --topic prod- --prefixed",
                    options};
  options.push_back({"--dry-run", "", "Only show what would go"});
  const Command remove{"remove", "Remove the ACLs that match",
                       "reprise acl remove --allow alice --producer --topic orders\n"
                       "reprise acl remove --allow alice --dry-run",
                       options};
  return command_family("acl", "Say who may do what",
                        {calling_cluster(list, acl_list), calling_cluster(add, acl_add),
                         calling_cluster(remove, acl_remove)});
}

}  // namespace reprise::cli
