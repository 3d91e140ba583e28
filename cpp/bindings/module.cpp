// The module itself, and the bindings of games, players and matches.
#include "bindings/bindings.hpp"
#include "bindings/partial.hpp"
#include "erasure/any_game.hpp"

namespace tdplay {
namespace {

using Lists = std::vector<std::vector<int>>;

void bind_positions(py::module_& module) {
  py::classh<View>(module, "View")
      .def(py::init([](std::string name, std::vector<int> states, Lists symmetries,
                       Lists neighbours, Lists stacks, std::vector<int> resting, int surface,
                       size_t measures, int rows, int columns, int sides) {
        View view{std::move(name),
                  std::move(states),
                  std::move(symmetries),
                  std::move(neighbours),
                  grid_coordinates(rows, columns),
                  {std::move(stacks), std::move(resting), surface},
                  measures,
                  sides};
        check_view(view);
        return view;
      }))
      .def_readonly("name", &View::name)
      .def_readonly("states", &View::states)
      .def_property_readonly("shape", &View::shape)
      .def_readonly("measures", &View::measures)
      .def_readonly("sides", &View::sides)
      .def_readonly("symmetries", &View::symmetries)
      .def_property_readonly("observation_size", &View::observation_size);

  py::classh<GameInfo>(module, "GameInfo")
      .def(py::init([](std::string name, std::vector<View> views, uint32_t move_cap,
                       int opening_moves, bool has_chance, bool has_rewards, bool is_scoring) {
        require(move_cap > 0 && move_cap <= 100'000, "a game's move cap is between 1 and 100,000");
        require(!views.empty(), "a game needs a view");
        const int players = views[0].sides;
        require(std::ranges::count(views, players, &View::sides) == std::ssize(views) &&
                    (is_scoring || (players == 2 && !has_rewards)),
                "the views and the scores do not fit the players");
        return GameInfo{.name = std::move(name),
                        .views = std::move(views),
                        .players = players,
                        .has_rewards = has_rewards,
                        .max_score = is_scoring ? HUGE_VALF : 1,
                        .move_cap = move_cap,
                        .opening_moves = opening_moves,
                        .has_chance = has_chance,
                        .spaced_moves = true};
      }));

  py::classh<AnyPosition>(module, "Position")
      .def("notation", &AnyPosition::notation)
      .def("exact_notation", &AnyPosition::exact_notation)
      .def("chances", &AnyPosition::chances)
      .def("roll", &AnyPosition::roll)
      .def("dice", &AnyPosition::dice)
      .def("board", &AnyPosition::board)
      .def("mover", &AnyPosition::mover)
      .def("outcome", &AnyPosition::outcome)
      .def("final_scores", &AnyPosition::final_scores)
      .def("scores", &AnyPosition::scores)
      .def("key", &AnyPosition::key)
      .def("equals", &AnyPosition::equals)
      .def("legal_moves", &AnyPosition::legal_moves)
      .def("play", &AnyPosition::play)
      .def("perft", &AnyPosition::perft, WithoutGil());

  module.def("observe", [](const std::vector<const AnyPosition*>& positions, size_t view) {
    std::vector<uint8_t> observations;
    for (const AnyPosition* position : positions) {
      require(position != nullptr, "expected a position");
      std::ranges::copy(position->observation(view), std::back_inserter(observations));
    }
    return array_of<uint8_t>(observations);
  });
}

void bind_players(py::module_& module) {
  py::classh<PlayerSpec>(module, "PlayerSpec")
      .def_static("random", [] { return PlayerSpec{players::Random{}}; })
      .def_static("perfect", [] { return PlayerSpec{players::Perfect{}}; })
      .def_static("mcts",
                  [](uint32_t simulations, float exploration) {
                    return PlayerSpec{players::Mcts{simulations, exploration}};
                  })
      .def_static(
          "agent",
          [](std::shared_ptr<ValueFunction> function, int depth, double seconds, size_t threads) {
            return PlayerSpec{players::Agent{std::move(function), {depth, seconds, threads}}};
          })
      .def_static("callback", [](py::function move) {
        return PlayerSpec{players::Callback{[move = share(std::move(move))](auto position) {
          const py::gil_scoped_acquire gil;
          return py::cast<std::string>((*move)(std::move(position)));
        }}};
      });

  py::classh<AnyPlayer>(module, "Player")
      .def("move", &AnyPlayer::move, WithoutGil())
      .def(
          "best",
          [](AnyPlayer& player, const AnyPosition& position, int seat) {
            BestMove best = player.best(position, seat);
            return std::tuple(std::move(best.after), best.value, std::move(best.estimate));
          },
          WithoutGil())
      .def(
          "play_out",
          [](AnyPlayer& player, const AnyPosition& position, int seat, float epsilon, uint64_t seed,
             uint64_t number) {
            const auto [score, luck] = player.play_out(position, seat, epsilon, seed, number);
            return std::pair(score, std::vector(luck.begin(), luck.end()));
          },
          WithoutGil())
      .def("stop", &AnyPlayer::stop)
      .def("set_limits", [](AnyPlayer& player, int depth, double seconds,
                            size_t threads) { player.set_limits({depth, seconds, threads}); })
      .def(
          "analyze",
          [](AnyPlayer& player, const AnyPosition& position) {
            const Analysis analysis = player.analyze(position);
            std::vector<
                std::tuple<std::string, float, std::vector<float>, std::vector<std::string>>>
                moves;
            moves.reserve(analysis.moves.size());
            for (const auto& [move, value, estimate, line] : analysis.moves)
              moves.emplace_back(move, value, estimate, line);
            return std::tuple(moves, analysis.depth, analysis.nodes);
          },
          WithoutGil());
}

// The columns of `Played`, in games/_played.py.
auto columns_of(const std::vector<GameResult>& results, int players) {
  std::vector<float> scores;
  std::vector<int8_t> verdicts;
  std::vector<uint64_t> signatures;
  std::vector<float> by_seat;
  std::vector<int64_t> moves;
  std::vector<uint8_t> last_cells;
  Scripts scripts;
  for (const GameResult& result : results) {
    scores.push_back(result.score);
    verdicts.push_back(result.verdict);
    signatures.push_back(result.signature);
    if (!result.record) continue;
    const GameRecord& record = *result.record;
    by_seat.insert(by_seat.end(), record.scores.begin(), record.scores.begin() + players);
    moves.push_back(record.moves);
    last_cells.insert(last_cells.end(), record.last_cells.begin(), record.last_cells.end());
    scripts.branches.insert(scripts.branches.end(), record.script.begin(), record.script.end());
    scripts.ends.push_back(scripts.branches.size());
  }
  return py::make_tuple(taken(scripts.branches), taken(scripts.ends), taken(by_seat), taken(moves),
                        taken(last_cells), taken(verdicts), taken(signatures), taken(scores));
}

auto play_match(const AnyGame& game, const std::vector<PlayerSpec>& players,
                const AnyPosition& start, size_t games, uint64_t seed, int opening_moves,
                size_t threads, float epsilon, int keeping, size_t games_per_opening) {
  require(games_per_opening > 0, "an opening is played at least once");
  std::vector<GameResult> results;
  const auto play = [&] {
    const py::gil_scoped_release released;
    results = game.match(players, start,
                         {games, seed, opening_moves, threads, epsilon,
                          static_cast<Keeping>(keeping), games_per_opening, &results});
  };
  return keeping_partial(play, [&] { return columns_of(results, game.info().players); });
}

}  // namespace

void bind_games(py::module_& module) {
  bind_positions(module);
  // A signature can name only the classes that came before it.
  const py::classh<ValueFunction> declared(module, "ValueFunction");
  bind_players(module);
  py::classh<AnyGame>(module, "Game")
      .def("name", [](const AnyGame& game) { return game.info().name; })
      .def("views", [](const AnyGame& game) { return game.info().views; })
      .def("has_chance", [](const AnyGame& game) { return game.info().has_chance; })
      .def("has_rewards", [](const AnyGame& game) { return game.info().has_rewards; })
      .def("max_score", [](const AnyGame& game) { return game.info().max_score; })
      .def("opening_moves", [](const AnyGame& game) { return game.info().opening_moves; })
      .def("start", &AnyGame::start)
      .def("parse", &AnyGame::parse)
      .def("check_laws", &AnyGame::check_laws, WithoutGil())
      .def("player", &AnyGame::player)
      .def("match", &play_match)
      .def("move_cap", [](const AnyGame& game) { return game.info().move_cap; })
      .def(
          "playouts",
          [](const AnyGame& game, uint64_t games, uint64_t seed) {
            const PlayoutCounts counts = game.playouts(games, seed);
            return std::tuple(counts.steps, counts.wins, counts.scores);
          },
          WithoutGil());
  module.def("make_game", &make_game);
}

}  // namespace tdplay

PYBIND11_MODULE(bindings, module) {
  using namespace tdplay;
  set_interrupt_check([] {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  py::register_exception<Diverged>(module, "Diverged", PyExc_ArithmeticError);
  bind_games(module);
  bind_learning(module);
  bind_envs(module);
  bind_control(module);
  bind_fitting(module);
  bind_python_game(module);
  bind_plane_reader(module);
  bind_compiled_game(module);
}
