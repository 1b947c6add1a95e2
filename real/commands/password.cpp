#include "real/commands/password.hpp"

#include <fstream>
#include <iostream>

#include <openssl/evp.h>
#include <unistd.h>

#include "core/base/text.hpp"
#include "real/runtime/descriptor.hpp"

namespace reprise::cli {
namespace {

constexpr int longest_password = 1023;

// OpenSSL gives the terminal its echo back, even after a signal.
Result<std::string> ask_for_password() {
  char typed[longest_password + 1]{};
  const int twice = 1;
  if (EVP_read_pw_string(typed, longest_password, "Password: ", twice) == 0) return typed;
  return bad_usage("no password was typed twice alike");
}

Result<std::string> password_in(std::istream& file) {
  char line[longest_password + 1]{};
  if (!file.getline(line, sizeof line) && file.gcount() == longest_password) {
    return bad_usage("a password may have {} bytes", longest_password);
  }
  std::string password = line;
  if (password.ends_with('\r')) password.pop_back();
  return password;
}

Result<std::string> obtain_password(const Arguments& arguments) {
  if (!arguments.has("--password-file")) {
    return ::isatty(STDIN_FILENO) != 0 ? ask_for_password() : password_in(std::cin);
  }
  const std::string path = arguments.text("--password-file");
  std::ifstream file{path};
  if (!file) return bad_usage("cannot read {}: {}", quote(path), real::cause_of(errno));
  return password_in(file);
}

}  // namespace

Result<std::string> read_password(const Arguments& arguments) {
  std::string password = TRY(obtain_password(arguments));
  if (!password.empty()) return password;
  return bad_usage("the password is empty; give it on standard input, or with --password-file");
}

}  // namespace reprise::cli
