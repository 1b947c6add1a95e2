#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/ledger/shards.hpp"
#include "core/txn/broker_links.hpp"
#include "core/txn/txn_messages.hpp"

namespace reprise {

// The markers of one transaction, on their way. Dropping it calls off those not yet sent.
struct MarkerErrand {
  Marker marker;
  bool raised_epoch = false;
  // Called once all are committed. It must not wait.
  std::function<void()> on_done;
  std::size_t missing = 0;
};

// Carries the markers of all of this broker's coordinators: to all leaders side by side, those for
// one broker in one request, and again and again until each is committed or its topic is gone.
class MarkerCourier {
 public:
  MarkerCourier(const CoordinatorHost& host, BrokerLinks& links);

  // Never waits.
  void send(const std::shared_ptr<MarkerErrand>& errand, const std::set<TopicPartition>& to);
  // What has failed may succeed now.
  void on_metadata();

 private:
  struct Parcel {
    std::weak_ptr<MarkerErrand> errand;
    TopicPartition to;
    MarkerOrder order;  // As last addressed.
    Instant complain_at;
  };

  struct Route {
    std::deque<Parcel> waiting;
    int trips = 0;
  };

  void keep_sorting();
  void sort(Parcel parcel);
  void set_out(NodeId broker, Route& route);
  void make_trip(NodeId broker, std::vector<Parcel> parcels);
  Result<MarkersResponse> call(NodeId broker, const std::vector<Parcel>& parcels);
  void take_receipt(Parcel parcel, const MarkerReceipt& receipt);
  void try_later(Parcel parcel, ErrorCode why);
  static void tick_off(const Parcel& parcel);

  const CoordinatorHost& host_;
  const Env& env_;
  BrokerLinks& links_;
  std::vector<Parcel> unsorted_;
  std::vector<Parcel> failed_;
  Instant retry_at_;
  std::map<NodeId, Route> routes_;
  std::int64_t requests_sent_ = 0;
  Signal changed_;
  Scope tasks_;
};

}  // namespace reprise
