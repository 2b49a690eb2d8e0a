"""Make the stored runs of chapter 12: ``python book/data/norm_runs.py [NAME ...]``.

Each run is kept in ``_build/norm_runs`` as it ends, so the same command goes on after
an interruption.
"""

import argparse
from pathlib import Path

import numpy as np

import fsucrl as fs

HERE = Path(__file__).resolve().parent
SEEDS, DELTA = 20, 0.05


def halved(mdp):
    """Halve the rewards. Learners still think that a step may pay 1."""
    P, R, _ = mdp.to_arrays()
    return fs.MDP(P, R / 2)


# name: (the MDP, the p_min that learners are told, the horizon)
PROBLEMS = {
    "river": (fs.domains.river_swim(6), 0.05, 10**7),
    "grid": (fs.domains.noisy_grid(4), 0.1, 10**9),
    "chain": (fs.domains.chain(200), 0.5, 10**8),
    "halved": (halved(fs.domains.chain(50)), 0.5, 10**8),
    "cautious": (halved(fs.domains.chain(50)), 0.25, 10**8),
}


def learners(p_min):
    """Return five unshrunk learners that differ only in their sets for transitions."""
    told = {"p_min": p_min, "delta": DELTA}
    return {
        "UCRL": fs.UCRL(delta=DELTA),
        "Weissman": fs.UCRL(bound="weissman", **told),
        "Bernstein": fs.UCRL(bound="bernstein", delta=DELTA),
        "norm, paper's": fs.UCRL(bound="distribution-norm-paper", **told),
        "norm, McDiarmid": fs.UCRL(bound="distribution-norm", **told),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(PROBLEMS)}; or all")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; -1 for all")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.names) - set(PROBLEMS)):
        parser.error(f"no problem is called {unknown[0]}; use {', '.join(PROBLEMS)}")
    for name in arguments.names or PROBLEMS:
        mdp, p_min, horizon = PROBLEMS[name]
        comparison = fs.compare(
            {label: (learner, mdp) for label, learner in learners(p_min).items()},
            horizon,
            seeds=SEEDS,
            jobs=arguments.jobs,
            store=HERE.parents[1] / "_build" / "norm_runs" / name,
            checkpoints=np.geomspace(1000, horizon, 31).round(),
        )
        if comparison.failures:
            raise SystemExit(f"some runs on {name} failed, so its file was not written")
        comparison.save(HERE / f"norm_{name}.npz", compact=True)
        print(name, comparison, sep="\n", flush=True)


if __name__ == "__main__":
    main()
