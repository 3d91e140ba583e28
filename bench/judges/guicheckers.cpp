// Drives GuiCheckers, whose source checkers.py downloads. Each line of input is the moves of a game
// so far, and the answer is the engine's next move at the depth given as the argument.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <iostream>
#include <sstream>
#include <string>

#define time(unused) 0  // the seed of its choice among equal moves

void DisplayText(const char*) {}
#include "ai.cpp"

namespace {

std::string name_of(const SMove& move) {
  const auto number = [](int square) { return std::to_string(FlipX(BoardLocTo32[square]) + 1); };
  const int from = move.SrcDst % 64;
  const int to = move.SrcDst / 64 % 64;
  if (move.SrcDst < 64 * 64) return number(from) + '-' + number(to);
  std::string name = number(from) + 'x' + number(to);
  for (const auto* landing = move.cPath; *landing != 0; ++landing) name += 'x' + number(*landing);
  return name;
}

// It keeps the list of moves too, from which the engine finds repetitions.
bool play(const std::string& name) {
  CMoveList legal;
  g_CBoard.SideToMove == WHITE ? legal.FindMovesWhite(g_CBoard.Sqs, g_CBoard.C)
                               : legal.FindMovesBlack(g_CBoard.Sqs, g_CBoard.C);
  for (SMove* move = legal.Moves + 1; move <= legal.Moves + legal.nMoves; ++move) {
    if (name_of(*move) != name) continue;
    g_CBoard.DoMove(*move, SEARCHED);
    g_GameMoves[g_nMoves] = *move;
    g_GameMoves[++g_nMoves].SrcDst = 0;
    return true;
  }
  return false;
}

std::string answer(const std::string& game) {
  NewGame();
  g_CBoard.StartPosition(1);
  g_StartBoard = g_CBoard;
  std::istringstream moves(game);
  for (std::string name; moves >> name;) {
    if (!play(name)) return "illegal:" + name;
  }
  // No answer may depend on the games that came before.
  std::memset(TTable, 0, HASHTABLESIZE * sizeof *TTable);
  g_ucAge = 0;
  const int played = g_nMoves;
  ComputerMove(g_CBoard.SideToMove, g_CBoard);
  return g_nMoves > played ? name_of(g_GameMoves[played]) : "none";
}

}  // namespace

int main(int, char** arguments) {
  std::cout.setstate(std::ios::failbit);  // silences the engine
  InitEngine("no book", "data/2pc.cdb", "data/3pc.cdb", "data/4pc.cdb");
  if (g_bDatabases == 0) return 1;
  g_MaxDepth = std::atoi(arguments[1]);
  fMaxSeconds = 1e6;
  for (std::string game; std::getline(std::cin, game); std::fflush(stdout))
    std::puts(answer(game).c_str());
}
