#include "net/console/bodies.hpp"

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/access/base64.hpp"
#include "core/base/text.hpp"

namespace reprise::console {
namespace {

using nlohmann::json;

constexpr std::int64_t most_int32 = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t most_int64 = std::numeric_limits<std::int64_t>::max();

// A place in a body, which may be empty. The first fault sticks, and reading goes on with blanks,
// so callers ask once, at the end.
class Member {
 public:
  Member(const json* value, std::string name, std::optional<Error>& fault)
      : value_(value), name_(std::move(name)), fault_(fault) {}

  bool is_given() const { return value_ != nullptr && !value_->is_null(); }
  const std::string& name() const { return name_; }

  Member operator[](const std::string& name) const {
    const bool is_there = is_given() && value_->is_object() && value_->contains(name);
    return {is_there ? &value_->at(name) : nullptr, name, fault_};
  }

  // A misspelt member must not pass for one that was left out.
  void allow_only(std::initializer_list<std::string_view> names) const {
    for (const Member& member : members()) {
      if (std::ranges::count(names, member.name_) > 0) continue;
      member.refuse(fmt::format("left out: there are only {}", fmt::join(names, ", ")));
    }
  }

  std::vector<Member> members() const {
    std::vector<Member> all;
    if (!is_given() || !expect(value_->is_object(), "an object")) return all;
    for (const auto& item : value_->items()) all.emplace_back(&item.value(), item.key(), fault_);
    return all;
  }

  std::vector<Member> items() const {
    std::vector<Member> all;
    if (!is_given() || !expect(value_->is_array(), "a list")) return all;
    for (const json& item : *value_) all.emplace_back(&item, name_, fault_);
    return all;
  }

  std::string text(std::size_t longest = 32'000) const {
    if (!expect(is_given() && value_->is_string(), "text")) return {};
    const auto& text = value_->get_ref<const std::string&>();
    return expect(text.size() <= longest, fmt::format("at most {} bytes", longest)) ? text : "";
  }

  std::int64_t number(std::int64_t least, std::int64_t most) const {
    std::optional<std::int64_t> number;
    if (is_given() && value_->is_number_integer()) number = parse_integer(value_->dump());
    if (is_given() && value_->is_string()) number = parse_integer(text());
    if (number && *number >= least && *number <= most) return *number;
    refuse(fmt::format("a whole number from {} to {}", least, most));
    return least;
  }

  std::int32_t partition() const { return static_cast<std::int32_t>(number(0, most_int32)); }
  Offset offset() const { return {number(0, most_int64)}; }

  bool flag() const {
    return is_given() && expect(value_->is_boolean(), "true or false") && value_->get<bool>();
  }

  std::size_t choice(std::initializer_list<std::string_view> choices) const {
    const auto* chosen = std::ranges::find(choices, text());
    if (chosen != choices.end()) return static_cast<std::size_t>(chosen - choices.begin());
    refuse(fmt::format("one of {}", fmt::join(choices, ", ")));
    return 0;
  }

  std::optional<Bytes> bytes() const {
    if (!is_given()) return std::nullopt;
    if (value_->is_string()) return Bytes{text(most_int32)};
    const Member encoded = (*this)["base64"];
    std::optional<std::string> bytes;
    if (encoded.is_given()) bytes = from_base64(encoded.text(most_int32));
    expect(bytes.has_value(), R"(null, text, or {"base64": ...} with valid base 64)");
    return Bytes{std::move(bytes).value_or("")};
  }

  bool expect(bool holds, std::string_view what) const {
    if (!holds) refuse(what);
    return holds;
  }

 private:
  void refuse(std::string_view what) const {
    if (!fault_) fault_ = fail(ErrorCode::invalid_request, "{} must be {}", quote(name_), what);
  }

  const json* value_;
  std::string name_;
  std::optional<Error>& fault_;
};

template <class Wish>
Result<Wish> read_body(std::string_view text, Wish (*read)(const Member&)) {
  const json body = json::parse(text, nullptr, false);
  if (!body.is_object()) return Error{ErrorCode::invalid_request, "send one JSON object"};
  std::optional<Error> fault;
  Wish wish = read({&body, "the body", fault});
  if (fault) return *fault;
  return wish;
}

Credentials credentials_in(const Member& body) {
  body.allow_only({"user", "password"});
  return {body["user"].text(1024), body["password"].text(1024)};
}

client::NewTopic new_topic_in(const Member& body) {
  body.allow_only({"name", "partitions", "replicas"});
  client::NewTopic topic{body["name"].text()};
  if (const Member count = body["partitions"]; count.is_given()) {
    topic.partitions = static_cast<std::int32_t>(count.number(1, most_int32));
  }
  if (const Member count = body["replicas"]; count.is_given()) {
    topic.replicas = static_cast<std::int16_t>(count.number(1, 32767));
  }
  return topic;
}

SettingsWish settings_wish_in(const Member& body) {
  body.allow_only({"topic", "changes"});
  SettingsWish wish{body["topic"].text()};
  for (const Member& change : body["changes"].members()) {
    if (!change.expect(change.name().size() <= 1024, "the name of a setting")) break;
    wish.changes[change.name()] = change.is_given() ? std::optional{change.text()} : std::nullopt;
  }
  return wish;
}

OffsetsByPartition offsets_in(const Member& object) {
  OffsetsByPartition offsets;
  for (const Member& member : object.members()) {
    const std::int64_t index = parse_integer(member.name()).value_or(-1);
    member.expect(index >= 0 && index <= most_int32, "the number of a partition");
    offsets[static_cast<std::int32_t>(index)] = member.offset();
  }
  return offsets;
}

std::vector<std::int32_t> partition_if_given(const Member& member) {
  if (!member.is_given()) return {};
  return {member.partition()};
}

Search search_in(const Member& body) {
  body.allow_only(
      {"topic", "partition", "order", "from", "to", "since", "text", "committed_only", "limit"});
  Search wanted{.topic = body["topic"].text(),
                .partitions = partition_if_given(body["partition"]),
                .from = offsets_in(body["from"]),
                .to = offsets_in(body["to"]),
                .is_committed_only = body["committed_only"].flag(),
                .most_records = 50};
  if (body["order"].is_given() && body["order"].choice({"newest", "oldest"}) == 1) {
    wanted.order = Order::oldest_first;
  }
  if (body["since"].is_given()) wanted.since = {body["since"].number(0, most_int64)};
  if (body["text"].is_given()) wanted.text = body["text"].text(256);
  if (body["limit"].is_given()) {
    wanted.most_records = static_cast<std::size_t>(body["limit"].number(1, 500));
  }
  constexpr std::size_t bytes_of_all_values = 256 * 1024;
  wanted.excerpt_bytes = bytes_of_all_values / wanted.most_records;
  return wanted;
}

client::ProducerRecord new_record_in(const Member& body) {
  body.allow_only({"topic", "partition", "key", "value", "headers"});
  client::ProducerRecord record{
      .topic = body["topic"].text(), .key = body["key"].bytes(), .value = body["value"].bytes()};
  if (body["partition"].is_given()) record.partition = body["partition"].partition();
  for (const Member& header : body["headers"].items()) {
    header.allow_only({"key", "value"});
    record.headers.push_back({Bytes{header["key"].text()}, header["value"].bytes()});
  }
  return record;
}

ResetWish reset_wish_in(const Member& body) {
  using admin::ResetTo;
  body.allow_only({"group", "topic", "partition", "to", "value"});
  ResetWish wish{body["group"].text()};
  if (body["topic"].is_given() || body["partition"].is_given()) {
    wish.topics.push_back({body["topic"].text(), partition_if_given(body["partition"])});
  }
  constexpr ResetTo kinds[] = {ResetTo::earliest, ResetTo::latest, ResetTo::offset, ResetTo::time,
                               ResetTo::shift};
  const ResetTo kind = kinds[body["to"].choice({"earliest", "latest", "offset", "time", "shift"})];
  wish.target.kind = kind;
  if (kind != ResetTo::earliest && kind != ResetTo::latest) {
    wish.target.value = body["value"].number(kind == ResetTo::shift ? -most_int64 : 0, most_int64);
  }
  return wish;
}

admin::ResetPlan reset_plan_in(const Member& body) {
  body.allow_only({"group", "changes"});
  admin::ResetPlan plan{body["group"].text()};
  for (const Member& change : body["changes"].items()) {
    change.allow_only({"topic", "partition", "from", "to"});
    plan.changes.push_back({.partition = {change["topic"].text(), change["partition"].partition()},
                            .to = change["to"].offset()});
  }
  body["changes"].expect(!plan.changes.empty(), "a list of at least one");
  return plan;
}

}  // namespace

Result<Credentials> read_credentials(std::string_view body) {
  // Anyone may send this, so it must be cheap to refuse.
  if (body.size() > 16 * 1024) return Error{ErrorCode::invalid_request, "the body is too long"};
  return read_body(body, credentials_in);
}

Result<client::NewTopic> read_new_topic(std::string_view body) {
  return read_body(body, new_topic_in);
}

Result<SettingsWish> read_settings_wish(std::string_view body) {
  return read_body(body, settings_wish_in);
}

Result<Search> read_search(std::string_view body) {
  return read_body(body, search_in);
}

Result<client::ProducerRecord> read_new_record(std::string_view body) {
  return read_body(body, new_record_in);
}

Result<ResetWish> read_reset_wish(std::string_view body) {
  return read_body(body, reset_wish_in);
}

Result<admin::ResetPlan> read_reset_plan(std::string_view body) {
  return read_body(body, reset_plan_in);
}

}  // namespace reprise::console
