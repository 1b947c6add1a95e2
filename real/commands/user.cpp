// `reprise user`
#include <algorithm>
#include <array>

#include "core/access/scram.hpp"
#include "core/access/scram_text.hpp"
#include "core/base/text.hpp"
#include "net/wire/scram_credentials.hpp"
#include "real/commands/call.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/password.hpp"

namespace reprise::cli {
namespace {

using UserListing = wire::DescribeUserScramCredentialsResponse::User;

constexpr ScramMechanism both_mechanisms[] = {ScramMechanism::sha256, ScramMechanism::sha512};

std::string mechanism_name(ScramMechanism mechanism) {
  return mechanism == ScramMechanism::sha256 ? "SCRAM-SHA-256" : "SCRAM-SHA-512";
}

Result<std::vector<ScramMechanism>> chosen_mechanisms(const Arguments& arguments) {
  const std::string name = arguments.text("--mechanism");
  std::vector<ScramMechanism> chosen;
  for (const ScramMechanism one : both_mechanisms) {
    if (name.empty() || lower_case(name) == lower_case(mechanism_name(one))) chosen.push_back(one);
  }
  if (!chosen.empty()) return chosen;
  return bad_usage("--mechanism cannot be {}: write SCRAM-SHA-256 or SCRAM-SHA-512", quote(name));
}

Result<std::vector<UserListing>> list_users(Call& call) {
  auto users = TRY(call.request(wire::DescribeUserScramCredentialsRequest{})).users;
  std::ranges::sort(users, {}, &UserListing::name);
  return users;
}

// None if there is no such user.
Result<std::vector<ScramMechanism>> mechanisms_of(Call& call, const std::string& name) {
  std::vector<ScramMechanism> mechanisms;
  for (const UserListing& user : TRY(list_users(call))) {
    if (user.name != name) continue;
    for (const auto& credential : user.credentials) mechanisms.push_back(credential.mechanism);
  }
  return mechanisms;
}

// One request may name a user only once.
Result<void> delete_credential(Call& call, const std::string& name, ScramMechanism mechanism) {
  TRY(call.request(wire::AlterUserScramCredentialsRequest{.deletions = {{name, mechanism}}}));
  return {};
}

Result<void> store_credential(Call& call, const std::string& name, ScramMechanism mechanism,
                              std::int32_t iterations, const std::string& password) {
  std::array<std::uint8_t, 32> random{};
  call.env.random.secret_bytes(random);
  const std::string salt{random.begin(), random.end()};
  const Bytes salted{salted_password(mechanism, password, salt, iterations)};
  const wire::AlterUserScramCredentialsRequest request{
      .upsertions = {{name, mechanism, iterations, Bytes{salt}, salted}}};
  TRY(call.request(request));
  return {};
}

Result<void> store_user(Call& call, bool may_exist) {
  const std::string name = call.arguments.text("name");
  const std::vector<ScramMechanism> mechanisms = TRY(chosen_mechanisms(call.arguments));
  const auto iterations = static_cast<std::int32_t>(
      TRY(call.arguments.number("--iterations", access::least_scram_iterations,
                                access::most_scram_iterations))
          .value_or(8192));
  const std::string password = TRY(read_password(call.arguments));
  const std::vector<ScramMechanism> present = TRY(mechanisms_of(call, name));
  if (!present.empty() && !may_exist) {
    return fail(ErrorCode::invalid_request,
                "user {} exists; change its password with `reprise user set`", quote(name));
  }

  Cell::Texts stored;
  for (const ScramMechanism one : mechanisms) {
    TRY(store_credential(call, name, one, iterations, password));
    stored.push_back(mechanism_name(one));
  }
  // The old password must not live on under the other mechanism.
  for (const ScramMechanism one : present) {
    if (std::ranges::count(mechanisms, one) == 0) TRY(delete_credential(call, name, one));
  }
  call.output.outcome(
      fmt::format("{} user {}", present.empty() ? "created" : "set the password of", name),
      {{"user", name}, {"created", present.empty()}, {"mechanisms", stored}});
  return {};
}

Result<void> user_list(Call& call) {
  Table table{{"user", "mechanisms"}};
  for (const UserListing& user : TRY(list_users(call))) {
    Cell::Texts mechanisms;
    for (const auto& one : user.credentials) mechanisms.push_back(mechanism_name(one.mechanism));
    std::ranges::sort(mechanisms);
    table.add({user.name, mechanisms});
  }
  call.output.table(table);
  return {};
}

Result<void> user_delete(Call& call) {
  const std::string name = call.arguments.text("name");
  const std::vector<ScramMechanism> present = TRY(mechanisms_of(call, name));
  if (present.empty()) return fail(ErrorCode::invalid_request, "there is no user {}", quote(name));
  for (const ScramMechanism one : present) TRY(delete_credential(call, name, one));
  call.output.outcome("deleted user " + name, {{"deleted", name}});
  return {};
}

}  // namespace

Command user_command() {
  const Option name{"name", "NAME", "The user", Occurs::once};
  const std::vector<Option> credential{
      name,
      {"--password-file", "FILE", "Else the password is read from standard input"},
      {"--mechanism", "SCRAM-SHA-256|SCRAM-SHA-512", "Else both"},
      {"--iterations", "N", "Of the password's hash (8192)"}};
  const Command list{"list", "List the users", "reprise user list"};
  const Command create{"create", "Create a user",
                       "reprise user create alice\n"
                       "reprise user create billing --password-file /run/secrets/billing",
                       credential};
  const Command set{"set", "Give a user a password, whether it exists or not",
                    "reprise user set alice", credential};
  const Command remove{
      "delete", "Delete a user's credentials", "reprise user delete alice", {name}};
  return command_family(
      "user", "Manage the users who log in with SCRAM",
      {calling_cluster(list, user_list),
       calling_cluster(create, [](Call& call) { return store_user(call, false); }),
       calling_cluster(set, [](Call& call) { return store_user(call, true); }),
       calling_cluster(remove, user_delete)});
}

}  // namespace reprise::cli
