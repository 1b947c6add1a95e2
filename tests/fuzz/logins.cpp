// Both ends of SASL hear the input's lines as the other's tokens. Nobody knows the password.
#include "core/access/sasl.hpp"
#include "core/access/scram.hpp"
#include "sim/world/world.hpp"
#include "tests/fuzz/targets.hpp"

namespace reprise::fuzz {
namespace {

constexpr std::string_view secret = "a password that no fuzzer will guess \x01\x02\x03";

// A '$' stands for the nonce in the token that is being answered.
class Impostor {
 public:
  explicit Impostor(ByteView lines) : lines_(lines) {}

  Result<std::string> answer(std::string_view token) {
    if (lines_.empty()) return Error{ErrorCode::network_exception, "it has no more to say"};
    std::string line{lines_.substr(0, lines_.find('\n'))};
    lines_.remove_prefix(std::min(lines_.size(), line.size() + 1));
    const std::size_t nonce = token.find("r=");
    if (nonce != std::string::npos && line.find('$') != std::string::npos) {
      const std::string_view rest = token.substr(nonce + 2);
      line.replace(line.find('$'), 1, rest.substr(0, rest.find(',')));
    }
    return line;
  }

  access::SwapTokens as_swap() {
    return [this](const std::string& token) { return answer(token); };
  }
  bool is_heard_out() const { return lines_.empty(); }

 private:
  ByteView lines_;
};

bool pose_as_a_client(const Env& env, SaslMechanism mechanism, ByteView lines) {
  const auto account_of = [](const std::string& user) {
    access::Account account;
    for (const auto hash : {ScramMechanism::sha256, ScramMechanism::sha512}) {
      const std::string salted = salted_password(hash, secret, "salt", 1);
      if (user == "x") account.credentials.emplace(hash, credential_of(hash, "salt", 1, salted));
    }
    return account;
  };
  Impostor client{lines};
  const Result<std::string> first = client.answer("");
  if (!first) return false;
  const auto user = access::verify_login(env, mechanism, {account_of}, *first, client.as_swap());
  require(!user, "a client needs the password");
  return client.is_heard_out();
}

bool pose_as_a_server(const Env& env, ByteView lines) {
  const Login login{
      .mechanism = SaslMechanism::scram_sha_256, .user = "x", .password = std::string{secret}};
  Impostor server{lines};
  require(!access::prove_login(env, login, server.as_swap()), "a server needs the password");
  return server.is_heard_out();
}

}  // namespace

// The first byte chooses the part.
bool take_login(ByteView input) {
  if (input.empty()) return false;
  const int part = input.front() & 3;
  bool is_heard_out = false;
  sim::World{}.run([&](const Env& env) {
    is_heard_out = part == 3 ? pose_as_a_server(env, input.substr(1))
                             : pose_as_a_client(env, SaslMechanism{part}, input.substr(1));
  });
  return is_heard_out;
}

Seeds seeds_of_logins() {
  using namespace std::string_literals;
  const std::string proof(43, 'A');
  return {"0x\0x\0guess"s, "1n,,n=x,r=abc\nc=biws,r=$,p=" + proof + "=",
          "2n,a=x,n=x,r=abc,tokenauth=false\nc=bixhPXgs,r=$,p=" + proof + proof + "==",
          "3r=$more,s=c2FsdA==,i=4096\nv=" + proof + "="};
}

}  // namespace reprise::fuzz
