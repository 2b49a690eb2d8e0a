"""Models as pictures: floor plans, boxes of continuous states, and small diagrams."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch, Polygon, Rectangle

from .._checks import Floats, Ints, floats, whole
from .._models import MDP, SMDP, Model, Option, primitive
from ..domains._layouts import Graph, Map, Plane
from ._diagram import diagram
from ._style import INK, PALETTE

_FLOOR, _WALL, _LINE, _INNER = "#f6f8fa", "#3d4651", "#d5dbe1", "#cde4f4"
_FILLS, _NAMED, _HOLE = {"S": "#b5e3d2", "G": "#ffd470"}, "#e6d5ee", "#aab4bf"
_HUES = (*PALETTE, "#7b52ab", "#8c6d31", "#57606a", "#b5bd00", "#a50f15", "#00a0a8")
_HEAT = ListedColormap(plt.colormaps["YlGnBu"](np.linspace(0, 0.86, 256)))  # lighter than a wall
_MAX_DIAGRAM = 30


def draw(model: Model, policy: Any, values: Any, option: Any, ax: Axes | None) -> Axes:
    """Draw a model in whichever way suits its layout."""
    mdp = primitive(model)
    actions, chosen, ends = np.full(mdp.n_states, -1), None, None
    if policy is not None and option is not None:
        raise ValueError("both policy and option are given; draw one at a time")
    if policy is not None:
        rows = model._choose(policy)
        pairs = model._nodes.pair[model._nodes.offsets[rows[rows >= 0]]]
        actions[rows >= 0] = pairs % mdp.n_actions
        chosen = rows if isinstance(model, SMDP) else None
    if option is not None:
        option = _option(model, option)
        actions, ends = _footprint(mdp, option)
    if values is not None:
        values = floats("values", values)
        if values.shape == mdp.available.shape:
            values = values.sum(axis=1)
        if values.shape != (mdp.n_states,):
            raise ValueError(
                f"values has shape {values.shape}; give one for each of the {mdp.n_states} states, "
                f"or counts of shape {mdp.available.shape}"
            )
    if isinstance(mdp._layout, Plane):
        return _plane(mdp, actions, values, ax)
    if not isinstance(mdp._layout, Map):
        return _graph(mdp, actions, values, chosen, ends, ax)
    names = None
    if isinstance(model, SMDP) and chosen is not None:
        names = [(model._option_names[o] or "unnamed") if o >= 0 else None for o in chosen]
    return _map(mdp._layout, actions, values, names, option, ends, ax)


def _option(model: Model, option: Any) -> Option:
    if isinstance(option, Option):
        return option
    if not isinstance(model, SMDP):
        raise ValueError(f"option is {option!r}; give an fs.Option, or call plot on an SMDP")
    return model.options[whole("option", option, 0, len(model.durations) - 1)]


def _footprint(mdp: MDP, option: Option) -> tuple[Ints, Floats]:
    """Return an option's action in each state (or -1), and β wherever it can arrive (or NaN)."""
    states, pairs, chances = option._declared(mdp)
    actions, beta = np.full(mdp.n_states, -1), np.ones(mdp.n_states)
    actions[states], beta[states] = np.where(pairs >= 0, pairs % mdp.n_actions, -1), chances
    arrives = np.bincount(mdp._transitions[pairs[pairs >= 0]].indices, minlength=mdp.n_states)
    return actions, np.where(arrives > 0, beta, np.nan)


def _graph(mdp: MDP, actions: Ints, values: Any, chosen: Any, ends: Any, ax: Axes | None) -> Axes:
    n = mdp.n_states
    if n > _MAX_DIAGRAM and mdp._layout:  # a long row
        return _line(Plane((n,), (-0.5, n - 0.5), ("state",)), actions, values, ax)
    if n > _MAX_DIAGRAM:
        raise ValueError(
            f"the model has {n:,} states and no map, and a diagram holds {_MAX_DIAGRAM} "
            "at most; plot a smaller model, or give its values to Matplotlib's plt.plot"
        )
    names = list(mdp.state_names or map(str, range(n)))
    for s in range(n):
        if values is not None:
            names[s] += f"\n{values[s]:{'.2f' if 0.1 < abs(values).max() < 10 else '.3g'}}"
        names[s] += "" if ends is None or np.isnan(ends[s]) else f"\nβ={ends[s]:.2g}"
        names[s] += "" if chosen is None or chosen[s] < 0 else f"\no={chosen[s]}"
    layout = mdp._layout or Graph(tuple(f"action {a}" for a in range(mdp.n_actions)))
    if ax is None and mdp._layout and n > 8:
        ax = plt.subplots(figsize=(1.1 * n, 2.1), layout="constrained")[1]
    ax = diagram(
        mdp,
        state_names=names,
        action_names=layout.action_names,
        positions=layout.positions,
        policy=actions if actions.max() >= 0 else None,
        highlight=np.flatnonzero(mdp.start if ends is None else actions >= 0).tolist(),
        ax=ax,
    )
    if mdp.n_actions == 1 and (legend := ax.get_legend()):
        legend.remove()
    return ax


def _heat(ax: Axes, table: Floats, **placing: Any) -> np.ndarray:
    """Draw a heat map with its colour bar, and return where it is dark."""
    image = ax.imshow(table, cmap=_HEAT, interpolation="nearest", **placing)
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.045, 1)))
    bar.ax.spines["outline"].set_visible(False)
    return np.ma.filled(image.norm(np.ma.masked_invalid(table)), 0) > 0.64


def _arrows(ax: Axes, x: Any, y: Any, u: Any, v: Any, colors: Any, cell: float) -> None:
    """Draw arrows centred on (x, y). A unit of (u, v) is most of a cell of the given width."""
    shape: dict[str, Any] = {"units": "x", "scale_units": "x", "scale": 1 / (0.58 * cell)}
    shape.update(width=0.058 * cell, headwidth=4.2, headlength=4.2, headaxislength=3.7)
    ax.quiver(x, y, u, v, color=colors, pivot="middle", minlength=1.6, zorder=3, **shape)


def _map(
    layout: Map, actions: Ints, values: Any, names: Any, option: Any, ends: Any, ax: Axes | None
) -> Axes:
    cells, keys = layout.cells, list[Any]()
    (height, width), (rows, columns) = cells.shape, np.nonzero(cells >= 0)
    x, y = np.array([columns, rows], float) + 0.5
    if ax is None:
        inches = min(0.5, 4.2 / height, 5.6 / width)
        bar, key = values is not None, names is not None or option is not None
        size = max(inches * width, 3.4 * key) + 0.2 + bar, max(inches * height, bar) + 0.2 + key / 2
        ax = plt.subplots(figsize=size, layout="compressed")[1]
    box = 72 * np.multiply(ax.get_position().size, ax.figure.bbox.size) / ax.figure.dpi
    points = min(box[0] / width, box[1] / height, 36)  # about a cell's side

    fills = np.tile(to_rgba(_FLOOR), (len(x), 1))
    for state, letter in layout.labels.items():
        fills[state] = to_rgba(_FILLS.get(letter, _NAMED))
    colors = np.tile(to_rgba(INK), (len(x), 1))
    goals = [state for state, letter in layout.labels.items() if letter == "G"]
    acting = (actions >= 0) & ~np.isin(np.arange(len(x)), goals)  # a goal's action is no move
    if names is not None:
        for i, name in enumerate(sorted({names[s] for s in np.flatnonzero(acting)})):
            here, hue = acting & (np.array(names) == name), to_rgba(_HUES[i % len(_HUES)])
            fills[here] = 0.42 * np.array(hue) + 0.58
            label = name.replace("$", r"\$")
            keys.append(Patch(fc=fills[here][0], ec=hue, label=label))
            if values is not None:
                ax.scatter(x[here], y[here], (0.75 * points) ** 2, fills[here], lw=0, zorder=2.5)
    if option is not None:
        fills[acting] = to_rgba(_INNER)
        keys += _termination(ax, option, ends, x, y, points, values is None)
    picture = np.tile(to_rgba(_WALL), (height, width, 1))
    picture[rows, columns] = fills
    for place, letter in layout.marks.items():
        picture[place] = to_rgba(_FILLS.get(letter, _HOLE))
    extent = (0, width, height, 0)
    ax.imshow(picture, extent=extent, interpolation="nearest")
    if values is not None:
        dark = _heat(ax, np.where(cells >= 0, values[cells], np.nan), extent=extent)
        colors[dark[rows, columns] & (names is None)] = 1
    if points > 5:
        rule: dict[str, Any] = {"color": _LINE, "lw": 0.6, "alpha": 1 if values is None else 0.3}
        for down, right in (0, 1), (1, 0):  # between two cells that are not both walls
            ys, xs = np.nonzero((cells >= 0) & (np.roll(cells, (down, right), (0, 1)) >= 0))
            (ax.hlines(ys, xs, xs + 1, **rule) if down else ax.vlines(xs, ys, ys + 1, **rule))
    solid: dict[str, Any] = {"color": _WALL, "lw": np.clip(points / 8, 1.5, 3.5), "zorder": 2.2}
    for x0, y0, x1, y1 in layout.walls:
        ax.plot([x0, x1], [y0, y1], c="white", lw=solid["lw"] + 1.6, solid_capstyle="butt")
        ax.plot([x0, x1], [y0, y1], solid_capstyle="butt", **solid)
    ax.add_patch(Rectangle((0, 0), width, height, fill=False, clip_on=False, **solid))
    if acting.any():
        down, right = np.array(layout.steps)[actions[acting]].T
        _arrows(ax, x[acting], y[acting], right, -down, colors[acting], 1)
    letters = {(rows[s], columns[s]): letter for s, letter in layout.labels.items()}
    for (i, j), letter in (letters | layout.marks).items():
        aside = cells[i, j] >= 0 and acting[cells[i, j]]  # leave the middle to the arrow
        at, scale = (0.17, 0.3) if aside else (0.5, 0.52)
        font: dict[str, Any] = {"size": max(scale * points, 5), "weight": "bold", "zorder": 4}
        if aside or (values is not None and cells[i, j] >= 0):
            badge = {"fc": _FILLS.get(letter, _NAMED), "ec": INK, "lw": 0.5}
            font["bbox"] = {"boxstyle": "circle,pad=0.15", **badge}
        ax.text(j + at, i + at, letter, ha="center", va="center_baseline", color=INK, **font)
    if keys:
        tight: dict[str, Any] = {"handlelength": 1, "handletextpad": 0.5, "columnspacing": 1.2}
        tight.update(ncols=max(int(box[0] / 64), 1), borderaxespad=0.3, frameon=False)
        ax.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), **tight)
    ax.set(xlim=(0, width), ylim=(height, 0))
    ax.set_axis_off()
    return ax


def _termination(
    ax: Axes, option: Option, ends: Floats, x: Floats, y: Floats, points: float, tinted: bool
) -> list[Any]:
    """Frame an option's start, and mark its ends by discs of area β. Return the legend's keys."""
    keys: list[Any] = [Patch(fc=_INNER, ec=_LINE, label="inner state")] * tinted
    frame: dict[str, Any] = {"fill": False, "ec": PALETTE[0], "lw": 2}
    if len(starts := np.atleast_1d(option.start)) == 1:
        corner = x[starts[0]] - 0.46, y[starts[0]] - 0.46
        ax.add_patch(Rectangle(corner, 0.92, 0.92, zorder=2.6, **frame))
        keys.insert(0, Patch(label="start", **frame))
    disc: dict[str, Any] = {"fc": "#f7b98b", "ec": PALETTE[1], "lw": 0.8, "zorder": 2.5}
    for s in np.flatnonzero(ends > 0):
        ax.add_patch(Circle((x[s], y[s]), 0.38 * np.sqrt(ends[s]), **disc))
    label = "ends (area: β)" if ((ends > 0) & (ends < 1)).any() else "ends"
    dot = Line2D([], [], ls="", marker="o", ms=10, mfc=disc["fc"], mec=disc["ec"], label=label)
    return [*keys, dot]


def _line(layout: Plane, actions: Ints, values: Any, ax: Axes | None) -> Axes:
    if values is None and actions.max() < 0:
        raise ValueError("this model has too many arrows for a diagram; give a policy or values")
    ax = ax or plt.subplots(figsize=(5.6, 3), layout="constrained")[1]
    ax.set(xlabel=layout.axis_names[0], xlim=layout.extent)
    ax.locator_params(axis="x", integer=True)
    curve = ax
    if actions.max() >= 0:
        ax.bar(np.arange(len(actions)), actions.clip(min=0), color="#9ccbe9")
        ax.set_ylabel("action", color=PALETTE[0])
        curve = ax if values is None else ax.twinx()
    if values is not None:
        curve.plot(values, "o-", color=PALETTE[1], ms=4)
        curve.set_ylabel("value", color=PALETTE[1])
        curve.grid(visible=curve is ax and plt.rcParams["axes.grid"])
    return ax


def _plane(mdp: MDP, actions: Ints, values: Any, ax: Axes | None) -> Axes:
    layout: Plane = mdp._layout
    if len(layout.shape) == 1:
        return _line(layout, actions, values, ax)
    (nx, ny), (left, right, bottom, top) = layout.shape[:2], layout.extent
    size = 3.3 * nx / ny + 0.8 + 0.8 * (values is not None), 3.9
    ax = ax or plt.subplots(figsize=size, layout="compressed")[1]
    x, y = (np.indices((nx, ny)) + 0.5) / np.reshape([nx, ny], (2, 1, 1))
    x, y, cell = left + x * (right - left), bottom + y * (top - bottom), (right - left) / nx
    dark = np.zeros((nx, ny), bool)
    if values is not None:
        table = values.reshape(nx, ny, -1).max(axis=2)
        dark = _heat(ax, table.T, extent=layout.extent, origin="lower").T
    colors = np.where(dark, "white", INK).ravel()
    if actions.max() >= 0:
        pushes = np.array([*layout.pushes, (0, 0)])[actions].reshape(nx, ny, -1, 2).mean(axis=2)
        _arrows(ax, x, y, pushes[..., 0], pushes[..., 1], colors, cell)
    elif values is None and len(layout.shape) == 2:  # the drift, over all actions, up to a restart
        places, moves = np.indices((nx, ny)).reshape(2, -1).T, mdp._transitions
        onward = moves @ (mdp.start == 0)
        drift = moves @ (places * (mdp.start == 0)[:, None])
        drift -= onward[:, None] * places.repeat(mdp.n_actions, axis=0)
        u, v = 0.6 * drift.reshape(nx * ny, -1, 2).mean(axis=1).T
        _arrows(ax, x, y, u, v, PALETTE[0], cell)
    for polygon in layout.obstacles:
        ax.add_patch(Polygon(polygon, fc=_WALL, ec="white", lw=0.8, zorder=4))
    font: dict[str, Any] = {"ha": "center", "va": "center_baseline", "weight": "bold", "zorder": 6}
    if layout.hole:
        ax.add_patch(Circle(layout.hole[:2], layout.hole[2], fc=_FILLS["G"], ec=INK, zorder=5))
        ax.text(*layout.hole[:2], "G", **font)
    else:  # the goal is the right edge
        ax.add_patch(Rectangle((right, 0), -0.6 * cell, top, fc=_FILLS["G"], ec=INK, zorder=3.5))
        ax.text(right - 0.3 * cell, top / 2, "G", **font)
    if layout.start:
        ax.plot(*layout.start, "o", ms=17, mfc=_FILLS["S"], mec=INK, zorder=5)
        ax.text(*layout.start, "S", **font)
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect=cell * ny / (top - bottom))
    ax.set(xlabel=layout.axis_names[0], ylabel=layout.axis_names[1], facecolor=_FLOOR)
    ax.spines[:].set_visible(True)
    ax.grid(visible=False)
    return ax
