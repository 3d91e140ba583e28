"""Learns tic-tac-toe by self-play, tests the agent, and shows a game against a random player."""

import tdplay

game = tdplay.game("tictactoe")
agent = tdplay.Agent(game, seed=0)
agent.train(games=100_000, progress=False)

for opponent in (tdplay.players.Random(), tdplay.players.Perfect()):
    print(f"Against {opponent}: {tdplay.match(agent, opponent, games=1_000)}")

seats = (agent, tdplay.players.Random(seed=1))
position = game.start()
while position.outcome is None:
    move = seats[position.mover].move(position)
    value = agent.analyze(position)[move]
    position = position.play(move)
    print(f"\nMove {move}, worth {value:+z.2f} to the side making it:\n{position}")
