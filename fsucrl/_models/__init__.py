"""MDPs, options and the SMDPs that they make."""

from .mdp import MDP
from .option import Option, primitive_options
from .smdp import SMDP

Model = MDP | SMDP


def primitive(model: object) -> MDP:
    """Return the MDP under a model, refusing anything that is not a model."""
    if isinstance(model, SMDP):
        return model.mdp
    if isinstance(model, MDP):
        return model
    raise ValueError(f"the model is a {type(model).__name__}; give an fs.MDP or an fs.SMDP")


__all__ = ["MDP", "SMDP", "Model", "Option", "primitive", "primitive_options"]
