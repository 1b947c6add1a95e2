#include "core/access/access_settings.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace reprise {
namespace {

void store_authorizer(AccessSettings& settings, std::string_view value) {
  settings.is_enforced = !value.empty();
}

// Semicolons part them, because the name in a certificate has commas.
void store_super_users(AccessSettings& settings, std::string_view value) {
  while (!value.empty()) {
    const std::size_t size = std::min(value.find(';'), value.size());
    const std::string_view user = trimmed(value.substr(0, size));
    if (!user.empty()) settings.super_users.emplace_back(user);
    value.remove_prefix(std::min(size + 1, value.size()));
  }
}

// An IPv4 literal, or an IPv6 one without brackets.
bool looks_like_ip_address(std::string_view host) {
  const bool is_six = host.find(':') != std::string_view::npos;
  const std::string_view allowed = is_six ? "0123456789abcdef:." : "0123456789.";
  return !host.empty() && host.find_first_not_of(allowed) == std::string_view::npos;
}

constexpr Declared<AccessSettings> access_table[] = {
    {into<&AccessSettings::is_open_without_acl>,
     {.name = "allow.everyone.if.no.acl.found",
      .type = SettingType::boolean,
      .fallback = "false",
      .meaning = "Whether a resource that no ACL covers is open to all, and not to super users "
                 "alone."}},
    {store_authorizer,
     {.name = "authorizer.class.name",
      .fallback = "",
      .meaning = "org.apache.kafka.metadata.authorizer.StandardAuthorizer, or just "
                 "StandardAuthorizer, enforces ACLs. Empty lets every client do everything."}},
    {into<&AccessSettings::max_connections>,
     {.name = "max.connections",
      .type = SettingType::int32,
      .fallback = "2147483647",
      .least = 0,
      .meaning = "How many connections clients may have to this broker. Other nodes' do not "
                 "count."}},
    {into<&AccessSettings::max_connections_per_host>,
     {.name = "max.connections.per.ip",
      .type = SettingType::int32,
      .fallback = "2147483647",
      .least = 0,
      .meaning = "How many of them may come from one IP address."}},
    {nullptr,
     {.name = "max.connections.per.ip.overrides",
      .fallback = "",
      .meaning = "Other limits for some IP addresses, such as 10.0.0.7:500,10.0.0.8:0."}},
    {into<&AccessSettings::quota_windows>,
     {.name = "quota.window.num",
      .type = SettingType::int32,
      .fallback = "11",
      .least = 1,
      .meaning = "A client that has been quiet may use this many windows of its quota, less one, "
                 "at once."}},
    {into<&AccessSettings::quota_window_seconds>,
     {.name = "quota.window.size.seconds",
      .type = SettingType::int32,
      .fallback = "1",
      .least = 1,
      .meaning = "The length of such a window."}},
    {store_super_users,
     {.name = "super.users",
      .fallback = "",
      .meaning = "Those whom no ACL binds, such as User:admin;User:CN=node,O=Example."}},
};

}  // namespace

std::span<const Declared<AccessSettings>> declared_access_settings() {
  return access_table;
}

Result<std::map<std::string, std::int64_t, std::less<>>> parse_host_limits(std::string_view text) {
  std::map<std::string, std::int64_t, std::less<>> limits;
  for (const std::string& item : list_items(text)) {
    const std::size_t colon = item.rfind(':');
    std::string host = lower_case(item.substr(0, colon));
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    const std::int64_t limit = parse_integer(item.substr(colon + 1)).value_or(-1);
    if (colon == std::string::npos || limit < 0 || !looks_like_ip_address(host)) {
      return fail(ErrorCode::invalid_config, "cannot hold {}: write IP:COUNT, such as 10.0.0.7:500",
                  quote(item));
    }
    limits[host] = limit;
  }
  return limits;
}

}  // namespace reprise
