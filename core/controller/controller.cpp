#include "core/controller/controller.hpp"

#include "core/controller/decide.hpp"
#include "core/quorum/quorum.hpp"

namespace reprise {

Result<std::unique_ptr<Controller>> Controller::load(const Env& env, Quorum& quorum) {
  TRY(quorum.wait_until_committed(quorum.end()));
  Image image;
  for (Offset next{0}; next < quorum.committed();) {
    const CommittedEntries read = TRY(quorum.read(next));
    for (const Bytes& entry : read.entries) image.apply(TRY(decode_metadata_record(entry)));
    next = read.next;
  }
  return std::make_unique<Controller>(env, quorum, std::move(image));
}

Controller::Answer Controller::handle(const Change& change, Effect effect) {
  Result<Decision> decision = decide(image_, change, env_.random);
  if (decision && effect == Effect::apply) {
    if (const Result<void> proposed = propose(*decision); !proposed) return {proposed.error()};
  }
  if (std::holds_alternative<ReserveProducerIds>(change) &&
      !env_.safeguards.guard_against(Safeguard::producer_id_reused)) {
    return {std::move(decision)};
  }

  const Offset end = quorum_.end();
  const Result<void> committed = quorum_.wait_until_committed(end);
  if (!committed) return {committed.error()};
  return {std::move(decision), end};
}

Result<void> Controller::propose(const Decision& decision) {
  std::vector<Bytes> entries;
  entries.reserve(decision.size());
  for (const MetadataRecord& record : decision) entries.push_back(encode_metadata_record(record));
  TRY(quorum_.propose(entries));
  for (const MetadataRecord& record : decision) image_.apply(record);
  return {};
}

}  // namespace reprise
