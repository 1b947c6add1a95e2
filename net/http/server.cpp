#include "net/http/server.hpp"

#include <list>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/serializer.hpp>
#include <boost/beast/http/string_body.hpp>

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"

namespace reprise::http {
namespace {

namespace beast = boost::beast::http;
using Parser = beast::request_parser<beast::string_body>;
using Fault = boost::beast::error_code;
using Connections = std::list<std::shared_ptr<Connection>>;

struct Framing {
  bool keep_alive = false;
  bool head_only = false;
};

Bytes serialize(const Response& response, Framing framing) {
  constexpr unsigned http_1_1 = 11;
  beast::response<beast::string_body> message{beast::int_to_status(response.status), http_1_1};
  message.set(beast::field::content_type, response.content_type);
  message.set("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : response.headers) message.insert(name, value);
  message.keep_alive(framing.keep_alive);
  message.content_length(response.body.size());
  if (!framing.head_only) message.body() = response.body;

  std::string text;
  beast::response_serializer<beast::string_body> serializer{message};
  for (Fault fault; !serializer.is_done() && !fault;) {
    serializer.next(fault, [&](Fault&, const auto& buffers) {
      const std::size_t before = text.size();
      for (const boost::asio::const_buffer buffer : buffers) {
        text.append(static_cast<const char*>(buffer.data()), buffer.size());
      }
      serializer.consume(text.size() - before);
    });
  }
  return Bytes{std::move(text)};
}

Request to_request(beast::request<beast::string_body> message) {
  const std::string target{message.target()};
  const std::size_t mark = target.find('?');
  const bool is_head = message.method() == beast::verb::head;
  return {.method = is_head ? "GET" : std::string{message.method_string()},
          .path = target.substr(0, mark),
          .query = mark == std::string::npos ? "" : target.substr(mark + 1),
          .body = std::move(message.body()),
          .host = std::string{message[beast::field::host]},
          .origin = std::string{message[beast::field::origin]},
          .fetch_site = std::string{message["Sec-Fetch-Site"]},
          .cookies = std::string{message[beast::field::cookie]},
          .content_type = std::string{message[beast::field::content_type]}};
}

Response refusal(Fault fault) {
  if (fault == beast::error::header_limit) return {431, "the request's header is too large\n"};
  if (fault == beast::error::body_limit) return {413, "the request's body is too large\n"};
  return {400, fmt::format("this is no HTTP request: {}\n", fault.message())};
}

class Conversation {
 public:
  Conversation(const Env& env, Connection& connection, const Handler& handler)
      : env_(env), connection_(connection), handler_(handler) {}

  // Returns whether the connection may carry another.
  bool answer_one_request() {
    Parser parser;
    parser.header_limit(max_header_bytes);
    parser.body_limit(max_body_bytes);
    const Result<Fault> fault = read_into(parser);
    if (!fault) return false;
    if (*fault) {
      refuse(*fault);
      return false;
    }
    const Framing framing{.keep_alive = parser.keep_alive() && parser.get().version() > 10,
                          .head_only = parser.get().method() == beast::verb::head};
    return send(handler_(to_request(parser.release())), framing) && framing.keep_alive;
  }

 private:
  // An error is the connection's, a Fault the request's.
  Result<Fault> read_into(Parser& parser) {
    const Instant deadline = env_.clock.after(client_timeout);
    for (bool starved = unparsed_.empty(); !parser.is_done();) {
      // Beast bounds the header, but not the line that announces a chunk.
      if (starved && unparsed_.size() > max_header_bytes) return Fault{beast::error::header_limit};
      if (starved) unparsed_ += TRY(receive(deadline)).view();
      Fault fault;
      unparsed_.erase(0, parser.put(boost::asio::buffer(unparsed_), fault));
      if (fault && fault != beast::error::need_more) return fault;
      starved = fault || unparsed_.empty();
    }
    return Fault{};
  }

  // Closing with bytes unread would reset the stream, and the client might never see why.
  void refuse(Fault fault) {
    env_.log.debug("HTTP client {}: {}", to_string(connection_.peer()), fault.message());
    if (!send(refusal(fault), {})) return;
    const Instant deadline = env_.clock.after(std::chrono::seconds{1});
    while (receive(deadline)) continue;
  }

  // Yields first, so that a client whose bytes are always there cannot keep the thread.
  Result<Bytes> receive(Instant deadline) {
    yield(env_);
    if (env_.clock.now() >= deadline) return Error{ErrorCode::request_timed_out, "timed out"};
    return await_until(env_, connection_.receive(1, max_header_bytes), deadline);
  }

  Result<void> send(const Response& response, Framing framing) {
    return await_until(env_, connection_.send({serialize(response, framing)}),
                       env_.clock.after(client_timeout));
  }

  const Env& env_;
  Connection& connection_;
  const Handler& handler_;
  std::string unparsed_;
};

// `open` is kept in the order in which its connections were last answered.
void converse(const Env& env, const std::shared_ptr<Connection>& connection, const Handler& handler,
              Connections& open) {
  Conversation conversation{env, *connection, handler};
  while (conversation.answer_one_request()) {
    if (open.remove(connection) > 0) open.push_back(connection);
  }
  connection->close();
  open.remove(connection);
}

}  // namespace

void serve(const Env& env, Listener& listener, const Handler& handler) {
  Connections open;
  Scope conversations{env};
  while (true) {
    const Result<std::shared_ptr<Connection>> accepted = await(env, listener.accept());
    if (!accepted) {
      env.log.warning("cannot accept an HTTP connection: {}", accepted.error().message);
      sleep_for(env, std::chrono::seconds{1});
      continue;
    }
    if (open.size() == max_connections) {
      open.front()->close();
      open.pop_front();
    }
    open.push_back(*accepted);
    conversations.spawn([&, connection = *accepted] { converse(env, connection, handler, open); });
    yield(env);
  }
}

}  // namespace reprise::http
