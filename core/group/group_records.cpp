#include "core/group/group_records.hpp"

namespace reprise {

Result<GroupRecord> GroupRecord::parse(const Record& record) {
  if (!record.key) return Error{ErrorCode::corrupt_message, "a group's record has no key"};
  GroupRecord parsed;
  Decoder decoder{*record.key, {}};
  decoder(parsed.type_);
  parsed.key_ = decoder.rest();
  decoder(parsed.group_id_);
  TRY(decoder.status());
  // So that what a group keeps of it does not hold on to all that was read with it.
  if (record.value) parsed.value_ = Bytes::copy_of(record.value->view());
  return parsed;
}

Result<Version> GroupRecord::version_up_to(Version newest) const {
  const Version version = TRY(decode<Version>(*value_, {}));
  if (version < 0 || version > newest) {
    return fail(ErrorCode::unsupported_version,
                "version {} of group records of type {} is unknown to this release", version,
                type_);
  }
  return version;
}

}  // namespace reprise
