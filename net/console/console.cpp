#include "net/console/console.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/base/text.hpp"
#include "core/broker/broker_settings.hpp"
#include "core/env/wait.hpp"
#include "net/console/bodies.hpp"
#include "net/console/documents.hpp"
#include "net/console/routes.hpp"
#include "net/http/guard.hpp"
#include "net/http/parameters.hpp"

namespace reprise::console {
namespace {

constexpr std::string_view api_prefix = "/api/v1/";

// Only our own files run, and even those cannot turn text into markup.
constexpr const char* content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

unsigned status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::sasl_authentication_failed:
      return 401;
    case ErrorCode::topic_authorization_failed:
    case ErrorCode::group_authorization_failed:
    case ErrorCode::cluster_authorization_failed:
      return 403;
    case ErrorCode::unknown_topic_or_partition:
    case ErrorCode::group_id_not_found:
    case ErrorCode::offset_out_of_range:
      return 404;
    case ErrorCode::topic_already_exists:
    case ErrorCode::non_empty_group:
      return 409;
    case ErrorCode::unknown_server_error:
      return 500;
    default:
      return is_retriable(code) ? 503 : 400;
  }
}

http::Response failure(unsigned status, const Error& error) {
  return {status, error_document(error), "application/json"};
}

http::Response failure(const Error& error) {
  const unsigned status = status_of(error.code);
  if (status != 403) return failure(status, error);
  return failure(status, {error.code, "the ACLs do not allow this: " + error.message});
}

http::Response refusal(unsigned status, std::string reason) {
  return failure(status, {ErrorCode::invalid_request, std::move(reason)});
}

const char* media_type_of(std::string_view file) {
  if (file.ends_with(".html")) return "text/html; charset=utf-8";
  if (file.ends_with(".css")) return "text/css; charset=utf-8";
  return file.ends_with(".svg") ? "image/svg+xml" : "text/javascript; charset=utf-8";
}

// A cookie belongs to a host, whatever the port, and a host may have several nodes.
std::string cookie_name(const http::Request& request) {
  const std::string_view host = request.host;
  return fmt::format("reprise-session-{}",
                     parse_integer(host.substr(host.rfind(':') + 1)).value_or(0));
}

std::string token_in(const http::Request& request) {
  return http::cookie(request, cookie_name(request)).value_or("");
}

class Counted {
 public:
  explicit Counted(std::size_t& count) : count_(count) { ++count_; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --count_; }

 private:
  std::size_t& count_;
};

class Console {
 public:
  Console(const Env& env, Options options)
      : env_(env), options_(std::move(options)), visits_(env, options_.entrance) {}

  http::Response answer(const http::Request& request) {
    http::Response response = dispatch(request);
    response.headers.push_back({"Content-Security-Policy", content_policy});
    response.headers.push_back({"Cross-Origin-Resource-Policy", "same-origin"});
    response.headers.push_back({"Cache-Control", "no-store"});
    return response;
  }

 private:
  http::Response dispatch(const http::Request& request) {
    if (!http::is_for_our_host(request, options_.hosts)) {
      return refusal(403, fmt::format("the console does not answer to {}; if that name is "
                                      "yours, add it to http.console.hosts",
                                      quote(request.host)));
    }
    // A link from elsewhere may lead to the page, which holds nothing.
    const bool is_api = request.path.starts_with(api_prefix);
    if ((is_api || !request.origin.empty()) && http::is_from_foreign_page(request)) {
      return refusal(403, "the console takes no requests from other pages");
    }
    if (!is_api) return answer_file(request);
    if (request.method == "POST" && !request.content_type.starts_with("application/json")) {
      return refusal(415, "send JSON, with Content-Type: application/json");
    }
    const std::string_view name = std::string_view{request.path}.substr(api_prefix.size());
    return name == "session" ? answer_session(request) : answer_route(name, request);
  }

  http::Response answer_file(const http::Request& request) const {
    const std::string name = request.path == "/" ? "/index.html" : request.path;
    const auto file = std::ranges::find_if(
        options_.files, [&](const PageFile& one) { return name == fmt::format("/{}", one.name); });
    if (file == options_.files.end()) return {404, "there is no such page: the console is at /\n"};
    if (request.method != "GET") return {405, "only GET and HEAD are served\n"};
    return {200, std::string{file->text}, media_type_of(name)};
  }

  http::Response answer_route(std::string_view name, const http::Request& request) {
    if (options_.entrance.kind == Entrance::Kind::closed) {
      return refusal(403, options_.entrance.reason);
    }
    const std::shared_ptr<Visit> visit = visits_.find(token_in(request));
    if (!visit) return failure({ErrorCode::sasl_authentication_failed, "sign in first"});
    for (const Route& route : routes()) {
      if (route.name == name && route.method == request.method) return take(route, *visit, request);
    }
    if (std::ranges::count(routes(), name, &Route::name) > 0) {
      return refusal(405, fmt::format("this route takes no {}", quote(request.method)));
    }
    return refusal(404, fmt::format("there is no route {}", quote(request.path)));
  }

  http::Response take(const Route& route, Visit& visit, const http::Request& request) {
    if (requests_ == most_requests_at_once) return refusal(429, "the console is busy; try again");
    const Counted counted{requests_};
    const Instant patience = env_.clock.after(std::chrono::seconds{1});
    Result<http::Response> response = route.answer(visit, request);
    // A connection that has lain idle may be found dead.
    if (route.effect == Effect::reads && admin::may_pass(response.code()) &&
        env_.clock.now() < patience) {
      response = route.answer(visit, request);
    }
    if (response) return std::move(*response);
    if (response.code() == ErrorCode::sasl_authentication_failed) {
      // With no login to fail, it is TLS that has.
      if (options_.entrance.kind == Entrance::Kind::open) return failure(503, response.error());
      visits_.sign_out(token_in(request));
    }
    return failure(response.error());
  }

  http::Response answer_session(const http::Request& request) {
    if (request.method == "GET") return session_of(token_in(request));
    if (request.method == "POST") return sign_in(request);
    if (request.method != "DELETE") return refusal(405, "use GET, POST or DELETE");
    visits_.sign_out(token_in(request));
    return with_cookie(request, "");
  }

  http::Response sign_in(const http::Request& request) {
    if (sign_ins_ == most_sign_ins_at_once) return refusal(429, "the console is busy; try again");
    const Counted counted{sign_ins_};
    const Result<Credentials> given = read_credentials(request.body);
    if (!given) return failure(given.error());
    const Result<std::string> token = visits_.sign_in(given->user, given->password);
    if (!token) {
      // Its place stays taken meanwhile, which bounds the rate of guesses.
      sleep_for(env_, std::chrono::milliseconds{500});
      return failure(token.error());
    }
    visits_.sign_out(token_in(request));
    env_.log.info("{} signed in to the console", quote(given->user));
    return with_cookie(request, *token);
  }

  http::Response session_of(std::string_view token) {
    const std::shared_ptr<Visit> visit = visits_.find(token);
    return json_response(session_document(options_.entrance, visit.get(), options_.is_simulated));
  }

  // No token takes the cookie away.
  http::Response with_cookie(const http::Request& request, const std::string& token) {
    const bool is_secure = options_.has_tls || request.origin.starts_with("https://");
    http::Response response = session_of(token);
    response.headers.push_back(
        {"Set-Cookie",
         fmt::format("{}={}; Path=/; HttpOnly; SameSite=Strict{}{}", cookie_name(request), token,
                     is_secure ? "; Secure" : "", token.empty() ? "; Max-Age=0" : "")});
    return response;
  }

  const Env& env_;
  const Options options_;
  Visits visits_;
  std::size_t requests_ = 0;
  std::size_t sign_ins_ = 0;
};

}  // namespace

Options options_for(const BrokerSettings& node, std::span<const PageFile> files) {
  Options options{entrance_of(node), files, node.console_hosts,
                  uses_tls(node.http_security.protocol)};
  // Some browsers let any page call 0.0.0.0, which names no host.
  const std::string bound = node.http_listener ? node.http_listener->host : "";
  if (!bound.empty() && bound != "0.0.0.0" && bound != "::") options.hosts.push_back(bound);
  return options;
}

http::Handler open(const Env& env, Options options) {
  const auto console = std::make_shared<Console>(env, std::move(options));
  return [console](const http::Request& request) { return console->answer(request); };
}

}  // namespace reprise::console
