"""Random models, and answers for them that share no code with the package."""

import itertools
from fractions import Fraction

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

import fsucrl as fs


def one_action(matrix, rewards, **kwargs):
    return fs.MDP(np.array(matrix)[:, None], np.array(rewards)[:, None], **kwargs)


def random_mdp(seed, n=5, m=3, successors=2, cycle=True):
    """With `cycle`, action 0 can always advance round a ring, so the MDP communicates."""
    rng = np.random.default_rng(seed)
    P = np.zeros((n, m, n))
    for s, a in np.ndindex(n, m):
        ends = rng.choice(n, rng.integers(1, successors + 1), replace=False)
        if cycle and a == 0 and (s + 1) % n not in ends:
            ends[0] = (s + 1) % n
        P[s, a, ends] = rng.dirichlet(np.full(len(ends), 3))
    available = (rng.random((n, m)) < 0.8) | (np.arange(m) == 0)
    rewards = rng.integers(3, size=(n, m)) / 2 if seed % 2 else rng.normal(size=(n, m))
    return fs.MDP(P, rewards, available=available)


def random_option(seed, mdp, start=0):
    rng = np.random.default_rng(seed)
    policy = [rng.choice(np.flatnonzero(row)) for row in mdp.available]
    return fs.Option(start, policy, rng.choice([0.1, 0.4, 1], mdp.n_states))


def random_smdp(seed, n=5):
    """The options come in no particular order of states."""
    mdp = random_mdp(seed, n)
    ring = fs.Option(range(n - 1, -1, -1), [0] * n, {})
    return fs.SMDP(mdp, [random_option(seed + i, mdp, range(n)) for i in range(2)] + [ring])


def ring(rewards, steps, slip=0.0):
    """Action a moves by `steps[a]`, or the other way with probability `slip`."""
    n, m = rewards.shape
    states, moves = np.repeat(np.arange(n), m), np.tile(steps, n)
    places = np.tile(np.arange(n * m), 2), np.append(states + moves, states - moves) % n
    return fs.MDP(sparse.csr_array((np.repeat([1 - slip, slip], n * m), places)), rewards)


def table(model):
    """Return each choice's state, end law, mean reward and mean duration."""
    if isinstance(model, fs.SMDP):
        states = np.array([option.start for option in model.options])
        return states, model.transitions.toarray(), model.rewards, model.durations
    P, R, available = model.to_arrays()
    return np.nonzero(available)[0], P[available], R[available], np.ones(available.sum())


def gain_by_lp(model):
    states, P, R, durations = table(model)
    balance = np.vstack([(np.eye(P.shape[1])[states] - P).T, durations])
    return -linprog(-R, A_eq=balance, b_eq=np.eye(len(balance))[-1]).fun


def diameter_by_lp(model):
    states, P, _, durations = table(model)
    n, longest = P.shape[1], 0
    for target in range(n):
        rows, bounds = states != target, [(0, 0 if s == target else None) for s in range(n)]
        times = linprog(-np.ones(n), (np.eye(n)[states] - P)[rows], durations[rows], bounds=bounds)
        longest = max(longest, times.x.max())
    return longest


def policies(mdp):
    return map(np.array, itertools.product(*map(np.flatnonzero, mdp.available)))


def follow(mdp, policy):
    P, R, _ = mdp.to_arrays()
    return P[np.arange(len(P)), policy], R[np.arange(len(P)), policy]


def limit(P):
    """Return the long-run average of the powers of P, by squaring the lazy chain."""
    P = (P + np.eye(len(P))) / 2
    for _ in range(50):
        P = P @ P
        P /= P.sum(axis=1, keepdims=True)
    return P


def discounted_values(P, r, discount):
    return np.linalg.solve(np.eye(len(P)) - discount * P, r)


def rational_law(P):
    """Return an irreducible chain's stationary law, by elimination in exact fractions."""
    n, rates = len(P), np.array([[Fraction(x) for x in row] for row in P])
    system = rates.T - np.diag(rates.sum(axis=1))
    system = np.column_stack([system, [Fraction(0)] * n])
    system[-1] = Fraction(1)
    for k in range(n):
        system[k] /= system[k, k]
        for i in set(range(n)) - {k}:
            system[i] -= system[i, k] * system[k]
    return system[:, -1]
