// How records of the offsets topic are framed, which is as in Kafka. A key is its type, the group's
// id, and whatever else the type adds. A value is its version and then its fields. So a layout is
// a pair of structs:
//
//   struct SomeKey { static constexpr std::int16_t type = 3; std::string group_id; ... };
//   struct SomeValue { static constexpr ValueLayout layout{.newest = 0, .flexible_from = 0}; ... };
#pragma once

#include <string>

#include "core/base/decoder.hpp"
#include "core/base/encoder.hpp"
#include "core/record/records.hpp"

namespace reprise {

struct ValueLayout {
  Version newest = 0;
  Version flexible_from = 0;

  constexpr Encoding encoding(Version version) const { return {version, version >= flexible_from}; }
};

// A record as it is replayed.
class GroupRecord {
 public:
  static Result<GroupRecord> parse(const Record& record);

  std::int16_t type() const { return type_; }
  const std::string& group_id() const { return group_id_; }
  bool is_tombstone() const { return !value_; }

  template <class Key>
  Result<Key> key() const {
    return decode<Key>(key_, {});
  }

  // Not of a tombstone.
  template <class Value>
  Result<Value> value() const {
    const Version version = TRY(version_up_to(Value::layout.newest));
    return decode<Value>(value_->from(sizeof version), Value::layout.encoding(version),
                         value_->size());
  }

 private:
  Result<Version> version_up_to(Version newest) const;

  std::int16_t type_ = 0;
  std::string group_id_;
  Bytes key_;
  std::optional<Bytes> value_;
};

template <class Fields>
Bytes encode_after(std::int16_t prefix, const Fields& fields, Encoding encoding) {
  Encoder encoder{encoding};
  encoder(prefix);
  encoder(fields);
  return encoder.take_bytes();
}

template <class Key>
Record group_tombstone(const Key& key) {
  return {.key = encode_after(Key::type, key, {})};
}

template <class Key, class Value>
Record group_record(const Key& key, const Value& value, Version version = Value::layout.newest) {
  Record record = group_tombstone(key);
  record.value = encode_after(version, value, Value::layout.encoding(version));
  return record;
}

}  // namespace reprise
