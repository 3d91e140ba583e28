// Games and positions behind virtual calls, so that Python sees one class of each.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "games/counting.hpp"
#include "learning/policy.hpp"
#include "learning/trainer.hpp"
#include "play/agent_player.hpp"
#include "play/game_batch.hpp"
#include "play/match.hpp"

namespace tdplay {

class AnyPosition {
 public:
  virtual ~AnyPosition() = default;

  virtual std::string notation() const = 0;
  virtual std::string exact_notation() const = 0;
  virtual std::string board() const = 0;
  virtual int mover() const = 0;
  virtual std::optional<float> outcome() const = 0;
  // By seat: the final scores, or none yet; and all that has been gained so far.
  virtual std::vector<float> final_scores() const = 0;
  virtual std::vector<float> scores() const = 0;
  virtual uint64_t key() const = 0;
  virtual bool equals(const AnyPosition& other) const = 0;
  virtual std::vector<std::string> legal_moves() const = 0;
  virtual std::unique_ptr<AnyPosition> play(const std::string& move) const = 0;
  virtual std::vector<std::pair<std::unique_ptr<AnyPosition>, float>> chances() const = 0;
  virtual std::unique_ptr<AnyPosition> roll(const std::vector<int>& dice) const = 0;
  virtual std::vector<int> dice() const = 0;
  virtual std::vector<Branch> read_moves(std::span<const std::string> moves) const = 0;
  virtual uint64_t perft(size_t depth) const = 0;
  virtual std::vector<uint8_t> observation(size_t view) const = 0;
};

namespace players {
struct Random {};
struct Perfect {};
struct Mcts {
  uint32_t simulations;
  float exploration;
};
struct Agent {
  std::shared_ptr<const ValueFunction> function;
  SearchLimits limits;
};
struct Callback {
  std::function<std::string(std::unique_ptr<AnyPosition>)> move;
};
}  // namespace players

struct PlayerSpec {
  std::variant<players::Random, players::Perfect, players::Mcts, players::Agent, players::Callback>
      kind;
};

struct MoveValue {
  std::string move;
  float value;
  std::vector<float> estimate;
  std::vector<std::string> continuation;
};

struct Analysis {
  std::vector<MoveValue> moves;  // best first
  int depth;
  uint64_t nodes;
};

struct BestMove {
  std::unique_ptr<AnyPosition> after;
  float value;  // for the seat that asked
  std::vector<float> estimate;
};

// A player that keeps its buffers between calls. An instance serves one thread at a time.
class AnyPlayer {
 public:
  virtual ~AnyPlayer() = default;
  virtual std::string move(const AnyPosition& position, uint64_t seed, uint64_t draw) = 0;
  // These are for agents only.
  virtual BestMove best(const AnyPosition& position, int seat) = 0;
  virtual PlayedOut play_out(const AnyPosition& position, int seat, float epsilon, uint64_t seed,
                             uint64_t number) = 0;
  virtual void stop() = 0;
  virtual Analysis analyze(const AnyPosition& position) = 0;
  virtual void set_limits(const SearchLimits& limits) = 0;
};

class AnyGameBatch {
 public:
  virtual ~AnyGameBatch() = default;

  virtual size_t size() const = 0;
  virtual int decider(size_t index) const = 0;
  virtual std::unique_ptr<AnyPosition> position(size_t index) const = 0;
  // For side 0; NaN where a game is not over.
  virtual std::vector<float> scores() const = 0;
  virtual Scripts scripts() const = 0;
  virtual GameColumns columns(int view) = 0;
  // The next decision of some games, or else every past decision of all.
  virtual Expansion expand(std::optional<std::span<const int64_t>> games, int view,
                           const ValueFunction* function) = 0;
  virtual void play(size_t index, size_t move) = 0;
  virtual void play_for(std::span<const int64_t> games, const PlayerSpec& spec, uint64_t seed) = 0;
};

using Positions = std::vector<const AnyPosition*>;

struct SelfPlayOptions {
  Policy policy;
  std::vector<const AnyPosition*> starts;
  std::optional<PlayerSpec> opponent;
  std::optional<int> seat;
};

class AnyGame {
 public:
  virtual ~AnyGame() = default;

  virtual const GameInfo& info() const = 0;
  virtual std::unique_ptr<AnyPosition> start() const = 0;
  virtual std::unique_ptr<AnyPosition> parse(const std::string& text) const = 0;
  virtual PlayoutCounts playouts(uint64_t games, uint64_t seed) const = 0;
  virtual void check_laws(uint64_t games, uint64_t seed) const = 0;
  virtual std::unique_ptr<AnyPlayer> player(const PlayerSpec& spec) const = 0;
  // Games at these positions; replayed from scripts, with one start for all or one each; or at the
  // openings of a match.
  virtual std::unique_ptr<AnyGameBatch> batch(const Positions& positions) const = 0;
  virtual std::unique_ptr<AnyGameBatch> batch(const Positions& starts,
                                              std::span<const Branch> branches,
                                              std::span<const uint64_t> ends) const = 0;
  virtual std::unique_ptr<AnyGameBatch> batch(const AnyPosition& start,
                                              const MatchSettings& settings) const = 0;
  virtual ActorFactory actors(const SelfPlayOptions& options) const = 0;
  virtual std::vector<GameResult> match(const std::vector<PlayerSpec>& players,
                                        const AnyPosition& start,
                                        const MatchSettings& settings) const = 0;
};

std::shared_ptr<AnyGame> make_game(std::string_view name, const std::vector<int>& parameters);

}  // namespace tdplay
