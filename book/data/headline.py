"""Draw the README's figure from the stored runs of Room-C2."""

from pathlib import Path

import fsucrl as fs

fs.plots.use_style()
ax = fs.paper.results("room-c2").plot(labels=["SUCRLv2", "SUCRLv3", "UCRL", "FSUCRLv2"])
ax.set_title(
    "Four rooms, 14 × 14 (Room-C2). FSUCRLv1, whose regret is linear, is left out",
    size=10,
)
ax.figure.savefig(Path(__file__).parents[1] / "_static" / "headline.png", dpi=160)
