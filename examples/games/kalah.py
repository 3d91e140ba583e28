"""Kalah, a game with extra turns: a side whose last seed lands in its store moves again."""

import tdplay

STORE = 6


class Kalah:
    """A state is (pits, mover). The mover's six pits and store come first, then the other's."""

    cell_states = 49

    def start(self):
        return (4, 4, 4, 4, 4, 4, 0) * 2, 0

    def successors(self, state):
        return {pit + 1: self.sow(*state, pit) for pit in range(STORE) if state[0][pit]}

    def sow(self, pits, mover, pit):
        pits = list(pits)
        seeds, pits[pit] = pits[pit], 0
        for _ in range(seeds):
            pit = (pit + 1) % 13  # the other side's store is skipped
            pits[pit] += 1
        if pit == STORE:
            return tuple(pits), mover
        if pit < STORE and pits[pit] == 1 and pits[12 - pit]:
            pits[STORE] += 1 + pits[12 - pit]
            pits[pit] = pits[12 - pit] = 0
        return (*pits[7:], *pits[:7]), 1 - mover

    def outcome(self, state):
        pits = state[0]
        if any(pits[:STORE]) and any(pits[7:13]):
            return None
        lead = sum(pits[:7]) - sum(pits[7:])
        return (lead > 0) - (lead < 0)

    def mover(self, state):
        return state[1]

    def cells(self, state):
        return state[0]

    def text(self, state):
        """The first player's pits are always at the bottom."""
        pits, mover = state
        first, second = (pits[7:], pits[:7]) if mover else (pits[:7], pits[7:])
        rows = {
            "pit": range(STORE, 0, -1),
            "Second": second[STORE - 1 :: -1],
            "First": first[:STORE],
            "pit ": range(1, STORE + 1),
        }
        lines = [f"{name:7}" + "".join(f"{n:3}" for n in row) for name, row in rows.items()]
        return "\n".join([*lines, f"Stores: First {first[STORE]}, Second {second[STORE]}"])


if __name__ == "__main__":
    agent = tdplay.Agent(Kalah)
    agent.train(seconds=5)
    print(tdplay.match(agent, tdplay.players.MCTS(50), games=40))
