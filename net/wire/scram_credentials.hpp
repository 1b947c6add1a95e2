#pragma once

#include "core/metadata/access_records.hpp"
#include "net/wire/api.hpp"

namespace reprise::wire {

struct DescribeUserScramCredentialsResponse {
  struct Credential {
    ScramMechanism mechanism = ScramMechanism::sha256;
    std::int32_t iterations = 0;

    void fields(auto& f) {
      f(mechanism);
      f(iterations);
    }
  };

  struct User {
    std::string name;
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<Credential> credentials;

    void fields(auto& f) {
      f(name);
      f(error);
      f(error_message);
      f(credentials);
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<User> users;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(error_message);
    f(users);
  }
};

struct DescribeUserScramCredentialsRequest {
  static constexpr Api api{
      .key = 50, .name = "DescribeUserScramCredentials", .versions = {0, 0}, .flexible_from = 0};
  using Response = DescribeUserScramCredentialsResponse;

  struct User {
    std::string name;

    void fields(auto& f) { f(name); }
  };

  // Null or empty asks about all of them.
  std::optional<std::vector<User>> users;

  void fields(auto& f) { f(users); }
};

struct AlterUserScramCredentialsResponse {
  struct Outcome {
    std::string user;
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;

    void fields(auto& f) {
      f(user);
      f(error);
      f(error_message);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Outcome> outcomes;  // One for each user.

  void fields(auto& f) {
    f(throttle_time_ms);
    f(outcomes);
  }
};

struct AlterUserScramCredentialsRequest {
  static constexpr Api api{
      .key = 51, .name = "AlterUserScramCredentials", .versions = {0, 0}, .flexible_from = 0};
  using Response = AlterUserScramCredentialsResponse;

  struct Deletion {
    std::string user;
    ScramMechanism mechanism = ScramMechanism::sha256;

    void fields(auto& f) {
      f(user);
      f(mechanism);
    }
  };

  struct Upsertion {
    std::string user;
    ScramMechanism mechanism = ScramMechanism::sha256;
    std::int32_t iterations = 0;
    Bytes salt;
    Bytes salted_password;

    void fields(auto& f) {
      f(user);
      f(mechanism);
      f(iterations);
      f(salt);
      f(salted_password);
    }
  };

  // Kafka lets one request name a user only once.
  std::vector<Deletion> deletions;
  std::vector<Upsertion> upsertions;

  void fields(auto& f) {
    f(deletions);
    f(upsertions);
  }
};

}  // namespace reprise::wire
