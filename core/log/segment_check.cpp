// How a Segment makes sure of the bytes that it hands out. A batch's checksum covers neither its
// offset, its length nor its epoch. The first must follow from the batch or gap before, the second
// decides what the checksum is taken of, and the third is compared with the log's own record of its
// epochs.
#include "core/log/batch_reader.hpp"
#include "core/log/segment.hpp"

namespace reprise {

Result<Segment::Run> Segment::read(const Selection& selection, const LeaderEpochs& epochs) {
  Run run = TRY(locate(selection, epochs));
  FileRange& range = run.range;
  if (range.size == 0 || trusted_.covers(range.position, range.position + range.size)) return run;

  env_.probes.reached("old bytes are checked before they are served");
  range.size = TRY(check(run, epochs, [](const Batch&) {}));
  return run;
}

Result<Segment::Run> Segment::read_batches(const Selection& selection, const LeaderEpochs& epochs,
                                           std::vector<Batch>& batches) {
  Run run = TRY(locate(selection, epochs));
  run.range.size = TRY(check(run, epochs, [&](const Batch& batch) { batches.push_back(batch); }));
  return run;
}

Result<void> Segment::scrub(const LeaderEpochs& epochs, const BatchVisitor& visit) {
  TRY(producers_at_base());
  TRY(noting_damage(gaps_.scrub()));
  TRY(noting_damage(aborts_.scrub()));
  if (written_size_ == 0) return {};
  const auto file = TRY(file_.open());
  TRY(check({{file, 0, written_size_}, base()}, epochs, visit));
  return {};
}

// Returns how many of the run's first bytes are good. It is an error if there are none.
Result<std::uint64_t> Segment::check(const Run& run, const LeaderEpochs& epochs,
                                     const BatchVisitor& visit) {
  BatchReader reader{env_, run.range, run.first, gaps_};
  std::uint64_t good = 0;
  for (bool sound = true; sound && good < run.range.size && !retired();) {
    const std::vector<Batch> batches = TRY(noting_damage(reader.next()));
    sound = !batches.empty();
    for (const Batch& batch : batches) {
      sound = epochs.agree_with(batch.header);
      if (!sound) break;
      good += batch.header.size();
      visit(batch);
    }
  }

  if (good < run.range.size) {
    const Error error = bad_batch_at(run.range.position + good);
    if (good == 0) return error;
  }
  trusted_.add(run.range.position, run.range.position + good);
  return good;
}

Error Segment::bad_batch_at(std::uint64_t position) {
  return mark_damaged(fmt::format("{} has a bad batch at byte {}", path(), position));
}

Error Segment::mark_damaged(std::string what) {
  Error error{ErrorCode::corrupt_message, std::move(what)};
  if (!damage_) damage_ = error;
  trusted_ = {};
  return error;
}

}  // namespace reprise
