// All that an agent needs in order to play. Values are for the side to move.
#pragma once

#include <memory>

#include "features/encoder.hpp"
#include "games/game.hpp"
#include "models/head.hpp"
#include "models/model.hpp"

namespace tdplay {

// Which moves the rules look into, for a forced capture or a reply that wins.
enum class Tactics : uint8_t { none, all, best };

struct ValueFunction {
  const GameInfo* game;
  int view;
  size_t cells;
  size_t observation_size;
  std::shared_ptr<const Encoder> encoder;  // each thread works on a copy
  std::shared_ptr<Model> model;
  Head head;
  float discount;
  float draw;  // what a draw is worth to each side
  Tactics tactics;
};

// One thread's encoder and workspace.
struct Evaluator {
  explicit Evaluator(const ValueFunction& function)
      : function(function),
        encoder(function.encoder->copy()),
        workspace(function.model->workspace()) {}

  const float* forward() { return workspace->forward(features); }

  // The raw outputs of each successor.
  const float* score(const CellBatch& successors) {
    scored += successors.ends.size();
    if (plain_weights == nullptr) {
      encoder->encode(successors, features);
      return forward();
    }
    encoder->sum(successors, plain_weights, sums.reset(successors.ends.size() + 1));
    return sums.data() + 1;
  }

  const ValueFunction& function;
  const float* plain_weights = function.model->plain_weights();
  Scratch<float> sums;
  std::unique_ptr<Encoder> encoder;
  std::unique_ptr<Workspace> workspace;
  FeatureBatch features;
  uint64_t scored = 0;  // successors, in all
};

}  // namespace tdplay
