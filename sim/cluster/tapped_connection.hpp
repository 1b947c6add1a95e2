#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/cluster/actor.hpp"
#include "sim/cluster/frame_scanner.hpp"
#include "sim/cluster/on_completion.hpp"
#include "sim/cluster/triggers.hpp"

namespace reprise::sim {

// A connection that a node has accepted, as through a proxy. It announces requests and responses,
// and springs the node's snares on them.
//
// Requests between nodes are independent, so one alone can be lost or overtaken. Kafka's are
// answered in order: when one is lost, so is its connection, and a delayed one holds up the rest.
class TappedConnection final : public Connection,
                               public std::enable_shared_from_this<TappedConnection> {
 public:
  TappedConnection(std::shared_ptr<Connection> inner, Triggers& triggers, Actor& node);
  ~TappedConnection() override { close(); }

  Future<Bytes> receive(std::size_t at_least, std::size_t at_most) override;
  Future<void> send(std::vector<Chunk> chunks) override;
  void close() override;
  Address peer() const override { return inner_->peer(); }

 private:
  struct Request {
    std::int16_t key;
    std::int32_t id;
    std::string_view api;

    bool is_from_node() const;
  };

  struct Delayed {
    Request request;
    Bytes frame;
  };

  struct Wanted {
    std::size_t at_least;
    std::size_t at_most;
    std::optional<Promise<Bytes>> promise;
  };

  std::optional<Result<Bytes>> try_to_receive();
  void go_on_receiving();
  void take_in(const Bytes& bytes);
  void judge(Request request, Bytes frame);
  void delay(Request request, Bytes frame, Duration until);
  void admit(Bytes bytes);
  void announce(Request request);
  Bytes take_admitted(std::size_t at_most);
  void hang_up();
  bool lingers() const;

  std::optional<Request> announce_response(std::int32_t id);
  const Snare* spring(bool on_response, Request request);

  Triggers& triggers_;
  Actor& node_;
  World& world_;
  std::shared_ptr<Connection> inner_;

  FrameScanner requests_;
  FrameScanner responses_;
  std::deque<Request> unanswered_;

  std::optional<Future<Bytes>> reading_;
  OnCompletion on_read_{[this] { go_on_receiving(); }};
  std::optional<Error> end_;  // Of the stream from the peer.
  std::vector<Bytes> frame_;  // As far as it has come.
  bool withholds_frame_ = false;
  std::multimap<Duration, Delayed> delayed_;
  Duration linger_until_{};
  std::deque<Bytes> admitted_;
  std::size_t admitted_size_ = 0;
  std::optional<Wanted> wanted_;
};

}  // namespace reprise::sim
