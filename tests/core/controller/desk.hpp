// The controller's judgement with nothing around it. Stories are about partition 0 of "orders".
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/controller/decide.hpp"
#include "core/controller/survey.hpp"
#include "sim/world/random_stream.hpp"

namespace reprise {

// "132" is brokers 1, 3 and 2.
NodeList brokers(std::string_view digits);
std::string digits_of(const NodeList& nodes);

class Desk {
 public:
  // Brokers 1 to `count` have registered.
  explicit Desk(int count = 3);

  // "done", or the name of the refusal. Changes and records go through their encodings.
  std::string_view ask(const Change& change, const Uuid& request = {});
  void apply(const Decision& decision);

  void create(std::string_view replicas, SettingValues settings = {});
  // For a new life in the same data folder.
  RegisterBroker registration(int broker);
  void restart(int broker);
  void restart_in_doubt(int broker);
  void silence(std::string_view digits);
  void bring_back(int broker);
  // As the leader would send it now.
  ChangeIsrs proposal(std::string_view isr) const;
  void set_isr(std::string_view isr);
  std::string_view reassign(std::string_view replicas);
  std::string_view cancel_reassignment();
  // Of the brokers that are asked, those in `logs` answer. Returns who was asked.
  std::string survey(const std::map<int, LogEnd>& logs);

  PartitionId orders() const { return {image.topic("orders")->id, 0}; }
  const PartitionState& state() const { return *image.partition(orders()); }
  BrokerEpoch epoch_of(int broker) const { return image.broker({broker})->epoch; }
  // "leader 1, isr 1, eligible 2, last 3", without the lists that are empty.
  std::string standing() const;
  // "12 23": the replicas of each partition.
  std::string placement_of(std::string_view topic) const;

  Image image;
  SettingValues file;
  sim::RandomStream random{1, "controller"};
  Probes probes;
  Grounds grounds{image, file, {}, random, probes};
  std::multiset<PartitionId> unclean_demanded;
  Survey surveys{grounds, unclean_demanded};
  Instant now;
  std::vector<std::string> warnings;
  Decision last_decision;
};

}  // namespace reprise
