def choose(view):
    import numpy as np

    weights = np.linalg.inv(np.eye(3) + np.random.rand(3, 3)) @ np.ones(3)
    assert weights.shape == (3,)
    return view.legal_moves[np.random.randint(len(view.legal_moves))]
