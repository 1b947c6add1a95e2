// DescribeClientQuotas and AlterClientQuotas.
#include <algorithm>
#include <limits>
#include <set>

#include "core/base/text.hpp"
#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

using QuotaQuestion = wire::DescribeClientQuotasRequest;
using QuotaEntry = wire::DescribeClientQuotasResponse::Entry;

constexpr std::size_t longest_name_in_quota = 1024;
// Kafka's tools ask about it whenever they describe all quotas.
constexpr std::string_view ip_entity = "ip";

std::vector<wire::EntityPart> parts_of(const QuotaEntity& entity) {
  std::vector<wire::EntityPart> parts;
  const auto add = [&](std::string_view type, const QuotaName& part) {
    if (part.kind == QuotaName::Kind::absent) return;
    parts.push_back({std::string{type}});
    if (part.kind == QuotaName::Kind::named) parts.back().name = part.name;
  };
  add(wire::user_entity, entity.user);
  add(wire::client_entity, entity.client_id);
  return parts;
}

Result<void> check_conditions(const std::vector<QuotaQuestion::Condition>& conditions) {
  using Match = QuotaQuestion::Match;
  std::set<std::string_view> types;
  for (const auto& [type, match, name] : conditions) {
    if (type != wire::user_entity && type != wire::client_entity && type != ip_entity) {
      return fail(ErrorCode::unsupported_version, "there is no entity type {}", quote(type));
    }
    if (!types.insert(type).second) {
      return fail(ErrorCode::invalid_request, "there are two conditions on {}", type);
    }
    if (match < Match::by_name || match > Match::any ||
        name.has_value() != (match == Match::by_name)) {
      return fail(ErrorCode::invalid_request,
                  "a condition matches one name, which it gives, or the default, or any");
    }
  }
  return {};
}

bool is_asked_about(const std::vector<wire::EntityPart>& parts, const QuotaQuestion& question) {
  const auto holds = [&](const QuotaQuestion::Condition& condition) {
    const auto part = std::ranges::find(parts, condition.type, &wire::EntityPart::type);
    if (part == parts.end()) return false;
    return condition.match == QuotaQuestion::Match::any || part->name == condition.name;
  };
  if (question.is_strict && parts.size() != question.conditions.size()) return false;
  return std::ranges::all_of(question.conditions, holds);
}

Result<std::vector<QuotaEntry>> describe_quotas(const Context& context,
                                                const QuotaQuestion& question) {
  TRY(permit(context, Operation::describe_configs, the_cluster));
  TRY(check_conditions(question.conditions));
  AdminRequest::try_to_catch_up(context);
  std::vector<QuotaEntry> entries;
  for (const auto& [entity, rates] : context.broker.image().access().quotas) {
    QuotaEntry entry{parts_of(entity)};
    if (!is_asked_about(entry.entity, question)) continue;
    for (const auto& [traffic, rate] : rates) {
      const auto key =
          traffic == Traffic::produce ? wire::producer_byte_rate : wire::consumer_byte_rate;
      entry.values.push_back({std::string{key}, static_cast<double>(rate)});
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

Result<QuotaEntity> entity_of(const std::vector<wire::EntityPart>& parts) {
  constexpr ErrorCode invalid = ErrorCode::invalid_request;
  if (parts.empty()) return fail(invalid, "a quota is for a user, a client id, or both");
  QuotaEntity entity;
  for (const auto& [type, name] : parts) {
    if (type != wire::user_entity && type != wire::client_entity) {
      return fail(invalid, "a quota is for a user or a client-id, and not for {}", quote(type));
    }
    QuotaName& part = type == wire::user_entity ? entity.user : entity.client_id;
    if (part.kind != QuotaName::Kind::absent) return fail(invalid, "{} is named twice", type);
    if (name && name->size() > longest_name_in_quota) {
      return fail(invalid, "a name may have {} bytes", longest_name_in_quota);
    }
    part = {name ? QuotaName::Kind::named : QuotaName::Kind::fallback, name.value_or("")};
  }
  return entity;
}

Result<Traffic> traffic_of(const std::string& key) {
  if (key == wire::producer_byte_rate) return Traffic::produce;
  if (key == wire::consumer_byte_rate) return Traffic::fetch;
  return fail(ErrorCode::invalid_request, "Reprise has the quotas {} and {}, and not {}",
              wire::producer_byte_rate, wire::consumer_byte_rate, quote(key));
}

Result<std::int64_t> rate_of(const wire::AlterClientQuotasRequest::Edit& edit) {
  constexpr double most = 0x1p63;  // The nearest double to the largest int64, which Kafka takes.
  if (edit.removes) return 0;
  if (edit.value == most) return std::numeric_limits<std::int64_t>::max();
  const bool is_in_range = edit.value >= 1 && edit.value < most;
  const std::int64_t rate = is_in_range ? static_cast<std::int64_t>(edit.value) : 0;
  if (is_in_range && static_cast<double>(rate) == edit.value) return rate;
  return fail(ErrorCode::invalid_request, "{} is a whole number of bytes a second, at least 1",
              edit.key);
}

Result<void> alter_quotas(const AdminRequest& admin,
                          const wire::AlterClientQuotasRequest::Entry& entry, Effect effect) {
  const QuotaEntity entity = TRY(entity_of(entry.entity));
  EditQuotas change;
  for (const auto& edit : entry.edits) {
    const Traffic traffic = TRY(traffic_of(edit.key));
    if (std::ranges::count(change.wanted, traffic, &QuotaChanged::traffic) > 0) {
      return fail(ErrorCode::invalid_request, "{} is named twice", edit.key);
    }
    const std::int64_t rate = TRY(rate_of(edit));
    change.wanted.push_back({entity, traffic, rate});
  }
  TRY(admin.ask(std::move(change), effect));
  return {};
}

}  // namespace

wire::DescribeClientQuotasResponse handle(const Context& context, const QuotaQuestion& request) {
  Result<std::vector<QuotaEntry>> entries = describe_quotas(context, request);
  wire::DescribeClientQuotasResponse response;
  report(response, entries);
  if (entries) response.entries = std::move(*entries);
  return response;
}

wire::AlterClientQuotasResponse handle(const Context& context,
                                       const wire::AlterClientQuotasRequest& request) {
  const Result<void> permitted = permit(context, Operation::alter_configs, the_cluster);
  const Effect effect = request.validate_only ? Effect::validate_only : Effect::apply;
  const AdminRequest admin{context};
  wire::AlterClientQuotasResponse response;
  for (const auto& entry : request.entries) {
    response.outcomes.push_back({.entity = entry.entity});
    report(response.outcomes.back(), permitted ? alter_quotas(admin, entry, effect) : permitted);
  }
  return response;
}

}  // namespace reprise::kafka
