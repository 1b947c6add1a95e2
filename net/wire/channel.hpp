#pragma once

#include <memory>
#include <string>

#include "net/wire/frame.hpp"
#include "net/wire/frame_reader.hpp"

namespace reprise::wire {

// A request that was sent, to be exchanged for its response.
template <class Request>
struct Ticket {
  Correlation correlation;
};

// The asking end of a connection, for tasks. Requests may be pipelined: send several, then receive
// their responses in the same order. One task may send while another receives.
//
// A failure is network_exception or request_timed_out, and closes the channel; except that a
// receive() that has timed out may be repeated.
class Channel {
 public:
  static Result<Channel> connect(const Env& env, const Address& address, Instant deadline,
                                 std::string client_id = "reprise");

  Channel(const Env& env, std::shared_ptr<Connection> connection, std::string client_id);

  // Returns when the request has been handed to the network. If no response will come (a Produce
  // with acks=0), drop the ticket.
  template <class Request>
  Result<Ticket<Request>> send(const Request& request, Version version, Instant deadline) {
    const Correlation correlation{next_correlation_id(), version};
    std::vector<Chunk> frame;
    TRY(encode_request(frame, request, correlation, client_id_));
    TRY(send_frame(std::move(frame), deadline));
    return Ticket<Request>{correlation};
  }

  template <class Request>
  Result<typename Request::Response> receive(Ticket<Request> ticket, Instant deadline) {
    auto response = decode_response<Request>(TRY(receive_frame(deadline)), ticket.correlation);
    if (!response) return close_on_bad_response(response.error());
    return response;
  }

  template <class Request>
  Result<typename Request::Response> call(const Request& request, Version version,
                                          Instant deadline) {
    auto response = receive(TRY(send(request, version, deadline)), deadline);
    if (!response) close();
    return response;
  }

  // Fails whatever is under way in other tasks.
  void close();
  bool is_open() const { return is_open_; }

 private:
  std::int32_t next_correlation_id();
  Result<void> send_frame(std::vector<Chunk> frame, Instant deadline);
  Result<Bytes> receive_frame(Instant deadline);
  Error close_on_bad_response(const Error& error);

  const Env& env_;
  std::shared_ptr<Connection> connection_;
  FrameReader frames_;
  std::string client_id_;
  std::int32_t last_correlation_id_ = 0;
  bool is_open_ = true;
};

}  // namespace reprise::wire
