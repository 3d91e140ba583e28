"""Checkers boards as plain dictionaries: square -> b, w, or a capital for a king."""

from hypothesis import strategies as st


def pieces_of(position):
    pieces = {}
    for field in position.notation.split(":")[1:]:
        for entry in filter(None, field[1:].split(",")):
            pieces[int(entry.lstrip("K"))] = field[0] if "K" in entry else field[0].lower()
    return pieces


def entries(pieces, side):
    return [
        f"{'K' * piece.isupper()}{square}"
        for square, piece in sorted(pieces.items())
        if piece.upper() == side
    ]


def fen(mover, pieces):
    return f"{mover}:W{','.join(entries(pieces, 'W'))}:B{','.join(entries(pieces, 'B'))}"


@st.composite
def boards(draw):
    rng = draw(st.randoms(use_true_random=True))
    counts = [draw(st.integers(1, 12)) for _ in "bw"]
    squares, pieces = rng.sample(range(1, 33), sum(counts)), {}
    for square, side in zip(squares, "b" * counts[0] + "w" * counts[1], strict=True):
        crowned = square > 28 if side == "b" else square < 5
        pieces[square] = side.upper() if crowned or rng.random() < 0.4 else side
    return pieces
