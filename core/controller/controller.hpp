#pragma once

#include <memory>

#include "core/controller/changes.hpp"
#include "core/env/env.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

class Quorum;

// The only writer of the metadata log, on the quorum's leader. It decides against an image that
// includes what it has proposed and is not yet committed, so changes need not wait for each other;
// and it answers only when all that it went by is committed.
class Controller {
 public:
  static Result<std::unique_ptr<Controller>> load(const Env& env, Quorum& quorum);

  struct Answer {
    Result<Decision> decision;
    // A broker whose image has reached this offset sees what the controller saw and did.
    Offset visible_at{0};
  };
  Answer handle(const Change& change, Effect effect);

  Controller(const Env& env, Quorum& quorum, Image image)
      : env_(env), quorum_(quorum), image_(std::move(image)) {}

 private:
  Result<void> propose(const Decision& decision);

  const Env& env_;
  Quorum& quorum_;
  Image image_;
};

}  // namespace reprise
