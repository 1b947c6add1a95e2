// How nodes talk to each other. A message is a struct with fields, an API and a response:
//
//   struct Ping {
//     static constexpr PeerApi api{10'999, "Ping"};
//     using Response = Done;
//     void fields(auto& f) {}
//   };
//
// Requests on one link are handled side by side, so one that waits holds back no other. Any of
// them may be lost, overtaken, or handled long after its caller has given up.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/base/decoder.hpp"
#include "core/base/encoder.hpp"
#include "core/env/env.hpp"
#include "core/peer/peer_address.hpp"

namespace reprise {

struct PeerApi {
  // Beyond Kafka's keys. The quorum's count from here, the controller's from 10'100, those of
  // replication from 10'200, and those of transactions from 10'300.
  static constexpr std::int16_t first_key = 10'000;

  std::int16_t key = 0;
  std::string_view name;
  Version version = 0;  // The one that is sent. Older ones are understood too.
};

// The response that says nothing more.
struct Done {
  void fields(auto& /*f*/) {}
};

// Carries requests to one address, over one connection at a time. `net/peer` makes them.
class Line {
 public:
  virtual ~Line() = default;
  virtual Result<Bytes> exchange(const PeerApi& api, std::vector<Chunk> request,
                                 Instant deadline) = 0;
};

// Which of a node's listeners is meant. Each may ask for another login.
enum class PeerRole { controller, broker };

using Dialer = std::function<std::shared_ptr<Line>(const Address&, PeerRole)>;

class Peers;

// The way to one node. Copies share its connection, and many tasks may call at once.
class PeerLink {
 public:
  // Besides the handler's own errors: broker_not_available if nothing listens there, or another
  // node does; inconsistent_cluster_id; network_exception; request_timed_out.
  template <class Request>
  Result<typename Request::Response> call(const Request& request, Instant deadline) const {
    Encoder encoder = begin(Request::api);
    encoder(request);
    Decoder decoder = TRY(exchange(Request::api, encoder, deadline));
    typename Request::Response response;
    decoder(response);
    TRY(decoder.status());
    return response;
  }

  const PeerAddress& peer() const { return peer_; }

 private:
  friend Peers;
  PeerLink(Peers& peers, PeerAddress peer, std::shared_ptr<Line> line)
      : peers_(&peers), peer_(std::move(peer)), line_(std::move(line)) {}

  Encoder begin(const PeerApi& api) const;
  Result<Decoder> exchange(const PeerApi& api, Encoder& request, Instant deadline) const;

  Peers* peers_;
  PeerAddress peer_;
  std::shared_ptr<Line> line_;  // Null to this node itself.
};

class Peers {
 public:
  Peers(const Env& env, NodeId self, Dialer dialer)
      : env_(env), self_(self), dialer_(std::move(dialer)) {}

  NodeId self() const { return self_; }
  // From then on, nodes that know of another cluster are refused, and refuse this one.
  void join_cluster(const Uuid& cluster) { cluster_ = cluster; }

  // Connects when it is first used. A call to this node itself runs the handler in the caller's
  // task, with no deadline.
  PeerLink link_to(const PeerAddress& peer, PeerRole role = PeerRole::controller);

  // Whether the machine answers that nothing listens there. That proves a process dead, which
  // silence never does.
  bool is_refused_at(const Address& address, Instant deadline) const;

  // The handler takes a Request and returns a Result of its response. It may wait, though never for
  // ever, and is cancelled if the connection ends.
  template <class Request>
  void serve(const auto& handler) {
    add(Request::api, [handler](Decoder& decoder, Encoder& encoder) -> Result<void> {
      Request request;
      decoder(request);
      TRY(decoder.status());
      const Result<typename Request::Response> response = handler(request);
      if (!response) return response.error();
      encoder(*response);
      return {};
    });
  }

  // What a Line at the other end returns.
  std::vector<Chunk> answer(std::int16_t key, Version version, Bytes request);

 private:
  friend PeerLink;
  using Handler = std::function<Result<void>(Decoder&, Encoder&)>;
  struct Service {
    PeerApi api;
    Handler handler;
  };

  void add(const PeerApi& api, Handler handler);
  Result<void> dispatch(std::int16_t key, Decoder& request, Version version, Encoder& response);

  const Env& env_;
  const NodeId self_;
  const Dialer dialer_;
  Uuid cluster_;
  std::map<std::int16_t, Service> services_;
};

}  // namespace reprise
