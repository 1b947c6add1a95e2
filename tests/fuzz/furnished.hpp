#pragma once

#include "core/base/ids.hpp"
#include "tests/stage/stage.hpp"

namespace reprise::fuzz {

// A data folder with some of everything, as a crash has left it. Its plain topic, its group and its
// open transaction are all called "x", so that a request with that name in every field gets far.
// The topic "y" has been compacted.
struct Furnished {
  Stage::Files files;
  TopicId topic;
};

const Furnished& furnished();

}  // namespace reprise::fuzz
