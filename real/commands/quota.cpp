// `reprise quota`
#include <algorithm>
#include <cmath>

#include "net/wire/client_quotas.hpp"
#include "real/commands/call.hpp"
#include "real/commands/commands.hpp"

namespace reprise::cli {
namespace {

using QuotaListing = wire::DescribeClientQuotasResponse::Entry;
using QuotaEdits = std::vector<wire::AlterClientQuotasRequest::Edit>;

Cell entity_name(const QuotaListing& quota, std::string_view type) {
  const auto part = std::ranges::find(quota.entity, type, &wire::EntityPart::type);
  return part == quota.entity.end() ? Cell{} : Cell{part->name.value_or("<default>")};
}

Cell quota_rate(const QuotaListing& quota, std::string_view key) {
  for (const auto& one : quota.values) {
    if (one.key == key) return std::llround(one.value);
  }
  return {};
}

Result<void> quota_list(Call& call) {
  Table table{{"user", "client_id", "produce_rate", "consume_rate"}};
  const auto response = TRY(call.request(wire::DescribeClientQuotasRequest{}));
  for (const QuotaListing& quota : response.entries.value_or(std::vector<QuotaListing>{})) {
    // Kafka has quotas of addresses too.
    if (std::ranges::count(quota.entity, "ip", &wire::EntityPart::type) > 0) continue;
    table.add({entity_name(quota, wire::user_entity), entity_name(quota, wire::client_entity),
               quota_rate(quota, wire::producer_byte_rate),
               quota_rate(quota, wire::consumer_byte_rate)});
  }
  call.output.table(table);
  return {};
}

Result<void> edit_quotas(Call& call, const QuotaEdits& edits) {
  const Arguments& arguments = call.arguments;
  std::vector<wire::EntityPart> entity;
  for (const std::string_view type : {wire::user_entity, wire::client_entity}) {
    const std::string named = fmt::format("--{}", type);
    const std::string fallback = fmt::format("--default-{}", type);
    TRY(arguments.at_most_one_of(named, fallback));
    if (arguments.has(named)) entity.push_back({std::string{type}, arguments.text(named)});
    if (arguments.has(fallback)) entity.push_back({std::string{type}, std::nullopt});
  }
  if (entity.empty()) {
    return bad_usage("give --user, --default-user, --client-id or --default-client-id");
  }
  TRY(call.request(wire::AlterClientQuotasRequest{{{entity, edits}}}));
  return {};
}

Result<void> quota_set(Call& call) {
  constexpr std::int64_t highest_exact = 1LL << 53;
  const auto produce = TRY(call.arguments.number("--produce-rate", 1, highest_exact));
  const auto consume = TRY(call.arguments.number("--consume-rate", 1, highest_exact));
  QuotaEdits edits;
  if (produce) {
    edits.push_back({std::string{wire::producer_byte_rate}, static_cast<double>(*produce)});
  }
  if (consume) {
    edits.push_back({std::string{wire::consumer_byte_rate}, static_cast<double>(*consume)});
  }
  if (edits.empty()) return bad_usage("give --produce-rate or --consume-rate");
  TRY(edit_quotas(call, edits));
  call.output.outcome("the quota is set", {{"produce_rate", produce}, {"consume_rate", consume}});
  return {};
}

Result<void> quota_delete(Call& call) {
  const QuotaEdits edits{{.key = std::string{wire::producer_byte_rate}, .removes = true},
                         {.key = std::string{wire::consumer_byte_rate}, .removes = true}};
  TRY(edit_quotas(call, edits));
  call.output.outcome("the quota is deleted", {{"deleted", true}});
  return {};
}

}  // namespace

Command quota_command() {
  std::vector<Option> options{{"--user", "NAME", "For this user"},
                              {"--default-user", "", "For each user that has none of its own"},
                              {"--client-id", "ID", "For this client.id"},
                              {"--default-client-id", "", "For each that has none of its own"}};
  const Command list{"list", "List the quotas", "reprise quota list"};
  const Command remove{"delete", "Delete a quota", "reprise quota delete --user alice", options};
  options.push_back({"--produce-rate", "BYTES", "What it may write a second, to each broker"});
  options.push_back({"--consume-rate", "BYTES", "What it may read a second, from each broker"});
  const Command set{"set", "Set a quota",
                    "reprise quota set --user alice --produce-rate 1000000\n"
                    "reprise quota set --default-client-id --consume-rate 5000000",
                    options};
  return command_family("quota", "Limit how fast clients may write and read",
                        {calling_cluster(list, quota_list), calling_cluster(set, quota_set),
                         calling_cluster(remove, quota_delete)});
}

}  // namespace reprise::cli
