#pragma once

#include <set>

#include "core/env/env.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

class Quorum;

// What some records have changed.
struct Touched {
  bool everything = false;
  bool brokers = false;
  bool topic_shapes = false;  // A topic has come, gone or grown.
  std::set<TopicId> topics;   // As a whole.
  std::set<PartitionId> partitions;
};

// This node's image of the cluster, which follows the committed metadata log. For one task.
class MetadataFeed {
 public:
  MetadataFeed(const Env& env, Quorum& quorum) : env_(env), quorum_(quorum) {}

  const Image& image() const { return image_; }
  // The offset that the image has reached.
  Offset end() const { return end_; }

  // Waits for the disk, and takes in some of what is committed beyond end().
  Result<Touched> advance();
  void snapshot_if_due();

 private:
  const Env& env_;
  Quorum& quorum_;
  Image image_;
  Offset end_{0};
};

}  // namespace reprise
