#include "net/console/sieve.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include <re2/re2.h>

#include "core/record/record_walk.hpp"

namespace reprise::console {
namespace {

constexpr std::size_t most_headers_shown = 64;
constexpr std::size_t unpacked_bytes_at_a_time = 4 * 1024 * 1024;

// Where the parts of a record lie in its batch's content.
struct Sighting {
  RecordOutline outline;
  std::vector<std::pair<Extent, Extent>> headers;
  std::size_t header_count = 0;
};

class BatchSifter {
 public:
  BatchSifter(const Sieve& sieve, const BatchHeader& header, ByteView content, Sifted& sifted)
      : sieve_(sieve), header_(header), content_(content), sifted_(sifted) {}

  Result<void> run() {
    const std::size_t room = sieve_.most_records - sifted_.records.size();
    std::deque<Sighting> matches = TRY(first_matches(room));
    if (sieve_.order == Order::newest_first) std::ranges::reverse(matches);
    for (const Sighting& match : matches) sifted_.records.push_back(excerpts_of(match));
    return {};
  }

 private:
  // First in the sieve's order, though a batch can only be walked forwards.
  Result<std::deque<Sighting>> first_matches(std::size_t most) {
    RecordWalk walk{content_, Compression::none, header_.record_count, largest_content};
    std::deque<Sighting> matches;
    Sighting next;
    bool has_matching_header = false;
    const auto note_header = [&](Extent key, Extent value) {
      has_matching_header = has_matching_header || has_needle(key) || has_needle(value);
      if (++next.header_count <= most_headers_shown) next.headers.emplace_back(key, value);
    };
    while (walk.next(next.outline, note_header)) {
      const bool is_wanted = std::exchange(has_matching_header, false) || is_match(next.outline);
      if (is_in_range(next.outline)) {
        ++sifted_.records_seen;
        if (is_wanted) matches.push_back(next);
      }
      if (matches.size() > most) matches.pop_front();
      if (matches.size() == most && sieve_.order == Order::oldest_first) return matches;
      next = {};
    }
    TRY(walk.finish());
    return matches;
  }

  bool is_in_range(const RecordOutline& record) const {
    if (record.offset_delta < 0 || record.offset_delta > header_.last_offset_delta) return false;
    const Offset offset = header_.base_offset + record.offset_delta;
    return offset >= sifted_.rest.from && offset < sifted_.rest.to;
  }

  bool is_match(const RecordOutline& record) const {
    return !sieve_.needle || has_needle(record.key) || has_needle(record.value);
  }

  bool has_needle(Extent extent) const {
    return sieve_.needle && !extent.is_null() && sieve_.needle->is_in(bytes_at(extent));
  }

  // The walk tells of a header before it knows that the record is whole.
  ByteView bytes_at(Extent extent) const {
    return content_.substr(std::min(extent.position, content_.size()),
                           static_cast<std::size_t>(extent.size));
  }

  std::optional<Excerpt> excerpt_at(Extent extent, std::size_t most) const {
    if (extent.is_null()) return std::nullopt;
    const ByteView whole = bytes_at(extent);
    return Excerpt{std::string{whole.substr(0, most)}, whole.size()};
  }

  FoundRecord excerpts_of(const Sighting& sighting) const {
    const RecordOutline& outline = sighting.outline;
    const std::optional<Timestamp> time =
        header_.has_log_append_time() ? header_.max_timestamp : create_time(header_, outline);
    FoundRecord record{.offset = header_.base_offset + outline.offset_delta,
                       .timestamp = time.value_or(Timestamp{}),
                       .key = excerpt_at(outline.key, sieve_.excerpt_bytes),
                       .value = excerpt_at(outline.value, sieve_.excerpt_bytes),
                       .header_count = sighting.header_count};
    for (const auto& [key, value] : sighting.headers) {
      const std::size_t share = sieve_.excerpt_bytes / sighting.headers.size();
      record.headers.push_back({*excerpt_at(key, share), excerpt_at(value, share)});
    }
    return record;
  }

  const Sieve& sieve_;
  const BatchHeader& header_;
  ByteView content_;
  Sifted& sifted_;
};

Result<void> sift_batch(const Sieve& sieve, const Batch& batch, Sifted& sifted) {
  const Result<Bytes> content =
      decompress(batch.header.compression(), batch.records, largest_unpacked_batch);
  // A failure may have cost as much work as the limit allows.
  sifted.unpacked_bytes += content ? content->size() : largest_unpacked_batch;
  if (!content) return content.error();
  return BatchSifter{sieve, batch.header, content->view(), sifted}.run();
}

// What is left of `range` once the search has been through `passed`.
OffsetRange beyond(OffsetRange range, OffsetRange passed, Order order) {
  if (order == Order::newest_first) return {range.from, std::max(range.from, passed.from)};
  return {std::min(range.to, passed.to), range.to};
}

re2::RE2::Options as_plain_text() {
  re2::RE2::Options options;
  options.set_literal(true);
  options.set_case_sensitive(false);
  options.set_log_errors(false);
  return options;
}

}  // namespace

Needle::Needle(const std::string& text)
    : pattern_(std::make_shared<const re2::RE2>(text, as_plain_text())) {}

bool Needle::is_in(ByteView bytes) const {
  return re2::RE2::PartialMatch({bytes.data(), bytes.size()}, *pattern_);
}

Sifted sift(const Sieve& sieve, std::vector<Batch> batches, OffsetRange range) {
  Sifted sifted{.rest = range};
  if (sieve.order == Order::newest_first) std::ranges::reverse(batches);
  for (const Batch& batch : batches) {
    const BatchHeader& header = batch.header;
    if (const Result<void> outcome = sift_batch(sieve, batch, sifted); !outcome) {
      sifted.faults.push_back(fmt::format("offsets {} to {} cannot be shown: {}",
                                          header.base_offset, header.last_offset(),
                                          outcome.error().message));
    }
    if (sifted.records.size() == sieve.most_records) {
      const Offset last = sifted.records.back().offset;
      sifted.rest = beyond(range, {last, last + 1}, sieve.order);
      return sifted;
    }
    if (sifted.unpacked_bytes >= unpacked_bytes_at_a_time) {
      sifted.rest = beyond(range, {header.base_offset, header.next_offset()}, sieve.order);
      return sifted;
    }
  }
  sifted.rest = beyond(range, range, sieve.order);
  return sifted;
}

}  // namespace reprise::console
