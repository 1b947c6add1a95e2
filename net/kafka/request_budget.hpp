// The one budget for all the memory that a node's clients keep in use: requests that are arriving
// or await their answers, and replies that await their readers. Other nodes are not held to it.
//
//   a small request    never waits for room, so heartbeats and polls get through
//   a middling one     may have its whole size advanced, and then arrives without a copy. Advances
//                      take a quarter of the budget at most, so mere announcements starve nobody
//   any other          is charged piece by piece, as it arrives, and waits for room
//
// Unfinished requests could fill the budget and wait for each other. So one at a time may overdraw
// it. And while anybody waits, clients that sit on memory for long lose their connections.
#pragma once

#include <list>
#include <optional>

#include "core/env/env.hpp"

namespace reprise::kafka {

class RequestBudget {
 public:
  // How long a client may take over one request or reply while others wait for room.
  static constexpr std::chrono::seconds patience{5};

  // Bytes that count for as long as this lives.
  class Charge {
   public:
    Charge() = default;
    Charge(Charge&& other) noexcept;
    Charge& operator=(Charge&&) = delete;
    ~Charge();

    std::size_t bytes() const { return bytes_; }
    // The bytes for which it was an advance have come.
    void settle();

   private:
    friend RequestBudget;
    Charge(RequestBudget& budget, std::size_t bytes);

    RequestBudget* budget_ = nullptr;
    std::size_t bytes_ = 0;
    bool is_advance_ = false;
    bool overdraws_ = false;
  };

  // While this lives, memory waits for the client: for the rest of a request, or for it to read
  // `unread` bytes of a reply.
  class Debt {
   public:
    Debt(RequestBudget& budget, Connection& connection, std::size_t unread = 0);
    Debt(const Debt&) = delete;
    Debt& operator=(const Debt&) = delete;
    ~Debt();

    // The budget has closed the connection.
    bool is_called_in() const { return !place_; }

   private:
    friend RequestBudget;
    void strike_off();

    RequestBudget& budget_;
    Connection& connection_;
    const Charge reply_;
    const Instant since_;
    std::optional<std::list<Debt*>::iterator> place_;
  };

  // A limit of 0 or less is none.
  RequestBudget(const Env& env, std::int64_t limit);

  std::size_t held() const { return held_; }
  bool is_spent() const { return held_ >= limit_; }
  bool is_small(std::size_t request_bytes) const;

  // Whether or not there is room.
  Charge charge(std::size_t bytes) { return {*this, bytes}; }
  // Nothing if the request has to be charged as it arrives.
  std::optional<Charge> advance(std::size_t request_bytes);
  bool can_raise(const Charge& charge) const;
  // Waits until it can.
  void raise(Charge& charge, std::size_t bytes);

 private:
  void call_in(Debt& debt);
  void call_in_overdue();
  void limit_unread_replies();

  const Env& env_;
  const std::size_t limit_;
  std::size_t held_ = 0;
  // Parts of that.
  std::size_t advanced_ = 0;
  std::size_t unread_ = 0;
  bool is_overdrawn_ = false;
  std::list<Debt*> debts_;  // The oldest first.
  Signal released_;
};

}  // namespace reprise::kafka
