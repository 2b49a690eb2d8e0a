"""MDPs, options and the SMDPs that they make."""

from .mdp import MDP, check_mdp
from .option import Option, primitive_options
from .smdp import SMDP, check_smdp

Model = MDP | SMDP


def primitive(model: object) -> MDP:
    """Return the MDP under a model, refusing anything that is not a model."""
    if isinstance(model, SMDP):
        return model.mdp
    if isinstance(model, MDP):
        return model
    raise ValueError(f"the model is a {type(model).__name__}; give an fs.MDP or an fs.SMDP")


__all__ = [
    "MDP",
    "SMDP",
    "Model",
    "Option",
    "check_mdp",
    "check_smdp",
    "primitive",
    "primitive_options",
]
