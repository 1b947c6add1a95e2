#include "core/broker/metadata_feed.hpp"

#include "core/quorum/quorum.hpp"

namespace reprise {
namespace {

void note_record(const MetadataRecord& record, Touched& touched) {
  const auto note = [&]<class Content>(const Content& content) {
    if constexpr (std::is_same_v<Content, PartitionChanged>) {
      touched.partitions.insert({content.topic, content.index});
    } else if constexpr (requires { content.topic; }) {
      touched.topics.insert(content.topic);
    } else if constexpr (std::is_same_v<Content, BrokerSettingsReplaced>) {
      touched.everything = true;
    } else if constexpr (std::is_same_v<Content, BrokerRegistered> ||
                         std::is_same_v<Content, BrokerUnregistered> ||
                         std::is_same_v<Content, BrokerStatusChanged>) {
      touched.brokers = true;
    }
  };
  std::visit(note, record);
}

bool reshapes_a_topic(const MetadataRecord& record, const Image& before) {
  const auto* changed = std::get_if<PartitionChanged>(&record);
  if (changed == nullptr) return std::holds_alternative<TopicDeleted>(record);
  return before.partition({changed->topic, changed->index}) == nullptr;
}

}  // namespace

Result<Touched> MetadataFeed::advance() {
  const CommittedEntries read = TRY(quorum_.read(end_));
  std::vector<MetadataRecord> records;
  records.reserve(read.entries.size());
  for (const Bytes& entry : read.entries) records.push_back(TRY(decode_metadata_record(entry)));

  Touched touched{.everything = read.start_afresh, .brokers = read.start_afresh};
  if (read.start_afresh) image_ = {};
  for (const MetadataRecord& record : records) {
    touched.topic_shapes = touched.topic_shapes || reshapes_a_topic(record, image_);
    image_.apply(record);
    if (!touched.everything || !touched.brokers) note_record(record, touched);
  }
  end_ = read.next;
  return touched;
}

void MetadataFeed::snapshot_if_due() {
  if (!quorum_.wants_snapshot()) return;
  std::vector<Bytes> entries;
  for (const MetadataRecord& record : image_.snapshot()) {
    entries.push_back(encode_metadata_record(record));
  }
  const Result<void> saved = quorum_.save_snapshot(end_, entries);
  if (!saved) env_.log.warning("cannot save a snapshot of the metadata: {}", saved.error().message);
}

}  // namespace reprise
