// The records that workloads send: each unique, and recognisable wherever it turns up.
#pragma once

#include <span>
#include <vector>

#include "core/env/random.hpp"
#include "net/client/delivery.hpp"
#include "sim/check/history.hpp"

namespace reprise::sim {

// Its value is `size` bytes long, or as long as it takes to be unique.
client::ProducerRecord make_record(RecordId id, std::size_t size, Random& random);

// The same under one of a few keys, so that a header has to tell it apart. No size: a tombstone.
client::ProducerRecord make_keyed_record(RecordId id, KeyId key, std::optional<std::size_t> size,
                                         Random& random);

// Leaves it only text: the value keeps its size, and each of these headers holds the id.
void make_readable(client::ProducerRecord& record, RecordId id,
                   std::span<const std::string> id_headers);

// With `bytes` and `digest` filled in.
Send describe_record(const client::ProducerRecord& record);

std::vector<Entry> entries_of(std::span<const Record> records);

}  // namespace reprise::sim
