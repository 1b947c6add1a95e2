// DescribeUserScramCredentials and AlterUserScramCredentials.
#include "core/access/scram.hpp"
#include "core/access/scram_text.hpp"
#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/node_authority.hpp"
#include "net/kafka/permits.hpp"
#include "net/kafka/topic_changes.hpp"

namespace reprise::kafka {
namespace {

using CredentialEdits = wire::AlterUserScramCredentialsRequest;
using DescribedUser = wire::DescribeUserScramCredentialsResponse::User;

using access::least_scram_iterations;
using access::most_scram_iterations;

constexpr std::size_t longest_name_or_salt = 1024;

struct UserEdit {
  std::string name;
  Result<CredentialChanged> wanted;
};

DescribedUser describe_user(const AccessImage& image, const std::string& name) {
  const auto found = image.users.find(name);
  if (found == image.users.end()) {
    return {name, ErrorCode::resource_not_found, "the user has no credential"};
  }
  DescribedUser user{.name = name};
  for (const auto& [mechanism, credential] : found->second) {
    user.credentials.push_back({mechanism, credential.iterations});
  }
  return user;
}

Result<void> check_user_and_mechanism(const std::string& user, ScramMechanism mechanism) {
  if (user.empty() || user.size() > longest_name_or_salt) {
    return fail(ErrorCode::unacceptable_credential, "a user's name has 1 to {} bytes",
                longest_name_or_salt);
  }
  if (mechanism == ScramMechanism::sha256 || mechanism == ScramMechanism::sha512) return {};
  return Error{ErrorCode::unsupported_sasl_mechanism, "there are SCRAM-SHA-256 and SCRAM-SHA-512"};
}

// With no ACLs any client may set credentials, but must not so come to be heard as a node.
Result<void> permit_change_of(const Context& context, const std::string& user) {
  const Broker& broker = context.broker;
  if (broker.settings().access.is_enforced || !could_log_in_as_node(broker, "User:" + user)) {
    return {};
  }
  if (could_log_in_as_node(broker, context.principal)) return {};
  return Error{ErrorCode::cluster_authorization_failed,
               "only a node's user or a super user may change the credentials of such a user"};
}

Result<CredentialChanged> credential_edit(const CredentialEdits::Deletion& deletion) {
  TRY(check_user_and_mechanism(deletion.user, deletion.mechanism));
  return CredentialChanged{deletion.user, deletion.mechanism};
}

Result<CredentialChanged> credential_edit(const CredentialEdits::Upsertion& upsertion) {
  const auto& [user, mechanism, iterations, salt, salted] = upsertion;
  TRY(check_user_and_mechanism(user, mechanism));
  if (iterations < least_scram_iterations || iterations > most_scram_iterations) {
    return fail(ErrorCode::unacceptable_credential, "a credential has {} to {} iterations",
                least_scram_iterations, most_scram_iterations);
  }
  if (salt.empty() || salt.size() > longest_name_or_salt || salted.empty()) {
    return fail(ErrorCode::unacceptable_credential,
                "a credential needs a salted password, and a salt of 1 to {} bytes",
                longest_name_or_salt);
  }
  return CredentialChanged{
      user, mechanism,
      credential_of(mechanism, std::string{salt.view()}, iterations, salted.view())};
}

}  // namespace

wire::DescribeUserScramCredentialsResponse handle(
    const Context& context, const wire::DescribeUserScramCredentialsRequest& request) {
  wire::DescribeUserScramCredentialsResponse response;
  report(response, permit(context, Operation::describe, the_cluster));
  if (response.error != ErrorCode::none) return response;

  AdminRequest::try_to_catch_up(context);
  const AccessImage& image = context.broker.image().access();
  if (!request.users || request.users->empty()) {
    for (const auto& user : image.users) response.users.push_back(describe_user(image, user.first));
    return response;
  }
  for (const auto& [user, is_only_one] : first_mentions(*request.users)) {
    const DescribedUser twice{user.name, ErrorCode::duplicate_resource, "the user is named twice"};
    response.users.push_back(is_only_one ? describe_user(image, user.name) : twice);
  }
  return response;
}

wire::AlterUserScramCredentialsResponse handle(const Context& context,
                                               const CredentialEdits& request) {
  const Result<void> permitted = permit(context, Operation::alter, the_cluster);
  std::vector<UserEdit> edits;
  const auto add_all = [&](const auto& entries) {
    for (const auto& entry : entries) {
      edits.push_back({entry.user, permitted ? credential_edit(entry) : permitted.error()});
    }
  };
  add_all(request.deletions);
  add_all(request.upsertions);

  const AdminRequest admin{context};
  const auto carry_out = [&](const Mention<UserEdit>& mention) -> Result<void> {
    const CredentialChanged wanted = TRY(mention.item.wanted);
    if (!mention.is_only_one) {
      return Error{ErrorCode::duplicate_resource, "the user is named twice"};
    }
    TRY(permit_change_of(context, wanted.user));
    TRY(admin.ask(EditCredential{wanted}));
    return {};
  };
  wire::AlterUserScramCredentialsResponse response;
  for (const Mention<UserEdit>& mention : first_mentions(edits)) {
    response.outcomes.push_back({mention.item.name});
    report(response.outcomes.back(), carry_out(mention));
  }
  return response;
}

}  // namespace reprise::kafka
