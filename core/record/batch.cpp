#include "core/record/batch.hpp"

#include <array>
#include <limits>

#include "core/base/big_endian.hpp"
#include "core/base/crc32c.hpp"

namespace reprise {
namespace {

constexpr std::size_t magic_position = 16;
constexpr std::size_t checksummed_from = 21;

using EncodedHeader = std::array<char, BatchHeader::encoded_size>;

void for_each_header_field(auto& header, auto visit) {
  visit(header.base_offset.value);
  visit(header.length);
  visit(header.leader_epoch.value);
  visit(header.magic);
  visit(header.crc);
  visit(header.attributes);
  visit(header.last_offset_delta);
  visit(header.base_timestamp.value);
  visit(header.max_timestamp.value);
  visit(header.producer_id.value);
  visit(header.producer_epoch.value);
  visit(header.base_sequence);
  visit(header.record_count);
}

EncodedHeader header_bytes(const BatchHeader& header) {
  EncodedHeader bytes;
  char* next = bytes.data();
  for_each_header_field(header, [&](auto number) {
    store_big_endian(next, number);
    next += sizeof number;
  });
  return bytes;
}

}  // namespace

std::uint32_t Batch::checksum() const {
  const EncodedHeader bytes = header_bytes(header);
  const ByteView covered{bytes.begin() + checksummed_from, bytes.end()};
  return crc32c(records.view(), crc32c(covered));
}

void Batch::set_records(Bytes packed, Compression codec) {
  records = std::move(packed);
  header.attributes &= ~BatchHeader::compression_bits;
  header.attributes |= static_cast<std::uint16_t>(codec);
  header.length = static_cast<std::int32_t>(BatchHeader::encoded_size - BatchHeader::prefix_size +
                                            records.size());
  header.crc = checksum();
}

Bytes Batch::encode() const {
  return join(std::array{encode_header(header), records});
}

Bytes encode_header(const BatchHeader& header) {
  const auto bytes = std::make_shared<const EncodedHeader>(header_bytes(header));
  return {bytes, ByteView{bytes->data(), bytes->size()}};
}

Result<BatchHeader> parse_header(ByteView bytes) {
  if (bytes.size() > magic_position && bytes[magic_position] != 2) {
    const bool is_old_format = bytes[magic_position] == 0 || bytes[magic_position] == 1;
    return fail(is_old_format ? ErrorCode::invalid_record : ErrorCode::corrupt_message,
                "record format {} is not supported, only format 2", int{bytes[magic_position]});
  }
  if (bytes.size() < BatchHeader::encoded_size) {
    return fail(ErrorCode::corrupt_message, "{} bytes are too few for a batch", bytes.size());
  }

  BatchHeader header;
  const char* next = bytes.data();
  for_each_header_field(header, [&]<class Number>(Number& number) {
    number = load_big_endian<Number>(next);
    next += sizeof number;
  });

  if (header.length < 0 || header.size() < BatchHeader::encoded_size) {
    return fail(ErrorCode::corrupt_message, "a batch cannot have a length of {}", header.length);
  }
  constexpr std::int64_t highest_offset = std::numeric_limits<std::int64_t>::max() / 2;
  if (header.last_offset_delta < 0 || header.base_offset.value > highest_offset) {
    return fail(ErrorCode::invalid_record, "a batch cannot span {} offsets from {}",
                std::int64_t{header.last_offset_delta} + 1, header.base_offset);
  }
  return header;
}

Result<Batch> parse_batch(const Bytes& bytes) {
  const BatchHeader header = TRY(parse_header(bytes.view()));
  if (header.size() > bytes.size()) {
    return fail(ErrorCode::corrupt_message, "a batch of {} bytes ends after {}", header.size(),
                bytes.size());
  }
  if (crc32c(bytes.view().substr(checksummed_from, header.size() - checksummed_from)) !=
      header.crc) {
    return fail(ErrorCode::corrupt_message, "a batch does not match its checksum");
  }
  constexpr std::size_t start = BatchHeader::encoded_size;
  return Batch{header, bytes.slice(start, header.size() - start)};
}

}  // namespace reprise
