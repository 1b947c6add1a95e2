// Two more walks over a message's fields: one fills them at random, the other prints them.
#pragma once

#include <random>
#include <string>

#include "net/wire/messages.hpp"

namespace reprise::wire {

template <class... Request>
struct Requests {};

using EveryRequest = Requests<
    AddOffsetsToTxnRequest, AddPartitionsToTxnRequest, AddRaftVoterRequest,
    AlterClientQuotasRequest, AlterConfigsRequest, AlterPartitionReassignmentsRequest,
    AlterUserScramCredentialsRequest, ApiVersionsRequest, ConsumerGroupDescribeRequest,
    ConsumerGroupHeartbeatRequest, CreateAclsRequest, CreatePartitionsRequest, CreateTopicsRequest,
    DeleteAclsRequest, DeleteGroupsRequest, DeleteRecordsRequest, DeleteTopicsRequest,
    DescribeAclsRequest, DescribeClientQuotasRequest, DescribeClusterRequest,
    DescribeConfigsRequest, DescribeGroupsRequest, DescribeLogDirsRequest, DescribeProducersRequest,
    DescribeQuorumRequest, DescribeTopicPartitionsRequest, DescribeTransactionsRequest,
    DescribeUserScramCredentialsRequest, ElectLeadersRequest, EndTxnRequest, FetchRequest,
    FindCoordinatorRequest, HeartbeatRequest, IncrementalAlterConfigsRequest, InitProducerIdRequest,
    JoinGroupRequest, LeaveGroupRequest, ListGroupsRequest, ListOffsetsRequest,
    ListPartitionReassignmentsRequest, ListTransactionsRequest, MetadataRequest,
    OffsetCommitRequest, OffsetDeleteRequest, OffsetFetchRequest, OffsetForLeaderEpochRequest,
    ProduceRequest, RemoveRaftVoterRequest, SaslAuthenticateRequest, SaslHandshakeRequest,
    SyncGroupRequest, TxnOffsetCommitRequest, UnregisterBrokerRequest, WriteTxnMarkersRequest>;

// What to choose from, so that a request gets past a broker's first checks. Most numbers are then
// small, and the others extreme.
struct Plausible {
  std::vector<std::string> texts;  // The first is chosen half of the time.
  Uuid id;
  Bytes bytes;
};

// Gives a value to each field that a version has, and leaves the others at their defaults.
class Filler {
 public:
  Filler(std::uint64_t seed, Version version, const Plausible* plausible = nullptr)
      : random_(seed), version_(version), plausible_(plausible) {}

  template <class T>
  void operator()(T& field, Presence presence = always()) {
    if (presence.versions.contains(version_)) fill(field);
  }

  template <class T>
  void operator()(std::optional<T>& field, Presence presence = always()) {
    if (!presence.versions.contains(version_)) return;
    if (version_ < presence.first_nullable || below(4) > 0) fill(field.emplace());
  }

  template <class T>
  void operator()(std::optional<T>& field, Tagged tag) {
    if (version_ >= tag.since && below(2) > 0) fill(field.emplace());
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  // Now and then long enough for a length of two bytes, and for bytes to be passed on uncopied.
  std::string any_text() {
    if (plausible_) return plausible_->texts[below(2) * below(plausible_->texts.size())];
    std::string text(below(40) == 0 ? below(3000) : below(6), ' ');
    for (char& c : text) c = static_cast<char>('a' + below(26));
    return text;
  }

  template <class Number>
  std::uint64_t plausible_bits(Number preset) {
    constexpr std::uint64_t least = std::uint64_t{1} << (8 * sizeof(Number) - 1);
    constexpr std::uint64_t minus_one = ~std::uint64_t{0};
    const std::uint64_t usual = static_cast<std::make_unsigned_t<Number>>(preset);
    const std::uint64_t choices[] = {usual, usual,    usual,  0,         0,     0,        1,
                                     1,     below(9), 10'000, minus_one, least, least - 1};
    return choices[below(std::size(choices))];
  }

  void fill(bool& flag) { flag = below(2) == 0; }
  void fill(std::string& text) { text = any_text(); }
  void fill(Bytes& bytes) { bytes = plausible_ ? plausible_->bytes : Bytes{any_text()}; }
  void fill(double& number) { number = static_cast<double>(below(1000)); }
  void fill(Chunk& chunk) { chunk = Bytes{any_text()}; }
  void fill(HasFields auto& message) { message.fields(*this); }

  void fill(Uuid& uuid) {
    for (std::uint8_t& byte : uuid.bytes) fill(byte);
    if (plausible_ && below(8) > 0) uuid = plausible_->id;
  }

  template <class Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void fill(Number& number) {
    number = static_cast<Number>(plausible_ ? plausible_bits(number) : random_());
  }

  template <class Tag, class Number>
  void fill(Id<Tag, Number>& id) {
    fill(id.value);
  }

  template <class T>
  void fill(std::vector<T>& items) {
    items.resize(plausible_ && below(2) > 0 ? 1 : below(4));
    for (T& item : items) fill(item);
  }

  std::mt19937_64 random_;
  Version version_;
  const Plausible* plausible_;
};

// Prints every field, whatever the version, so that equal text means equal messages.
class Printer {
 public:
  void operator()(auto& field, auto... /*presence*/) {
    print(field);
    text += ' ';
  }

  std::string text;

 private:
  void print(const std::string& string) { text += '"' + string + '"'; }
  void print(const Bytes& bytes) { print(std::string{bytes.view()}); }
  void print(const Chunk& chunk) { print(std::get<Bytes>(chunk)); }
  void print(double number) { text += std::to_string(number); }
  void print(const Uuid& uuid) { text += to_string(uuid); }

  template <class Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  void print(Number number) {
    text += std::to_string(static_cast<std::int64_t>(number));
  }

  template <class Tag, class Number>
  void print(Id<Tag, Number> id) {
    print(id.value);
  }

  template <class T>
  void print(std::optional<T>& value) {
    if (value) return print(*value);
    text += "null";
  }

  template <class T>
  void print(std::vector<T>& items) {
    text += '[';
    for (T& item : items) (*this)(item);
    text += ']';
  }

  void print(HasFields auto& message) {
    text += '{';
    message.fields(*this);
    text += '}';
  }
};

template <class Message>
Message any_message(std::uint64_t seed, Version version) {
  Message message;
  Filler{seed, version}(message);
  return message;
}

template <class Message>
std::string printed(Message message) {
  Printer printer;
  printer(message);
  return printer.text;
}

// What a peer would receive.
inline Bytes joined(const std::vector<Chunk>& chunks) {
  std::vector<Bytes> pieces;
  pieces.reserve(chunks.size());
  for (const Chunk& chunk : chunks) pieces.push_back(std::get<Bytes>(chunk));
  return join(pieces);
}

}  // namespace reprise::wire
