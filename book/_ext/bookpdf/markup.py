"""LaTeX's commands and environments, as nodes of a document."""

from docutils import nodes


def raw(latex):
    return nodes.raw("", latex, format="latex")


def command(name, *arguments):
    """Return a command. An argument is a list of nodes, or a string of LaTeX."""
    node = nodes.inline("", "", raw(f"\\{name}"))
    for argument in arguments:
        content = [raw(argument)] if isinstance(argument, str) else list(argument)
        node.extend([raw("{"), *content, raw("}")])
    return node


def block(name, *arguments):
    """Return a command on a line of its own."""
    return nodes.inline("", "", raw("\n"), command(name, *arguments), raw("%\n"))


def environment(name, children, *arguments):
    begin, end = block("begin", name, *arguments), block("end", name)
    return nodes.container("", begin, *children, end, is_box=True)


def replace(old, new):
    """Replace a node, without handing its ids and classes on as docutils would."""
    old.parent.replace(old, new)


def of_class(tree, name):
    """Return the elements in a tree that have a class."""
    return [node for node in tree.findall(nodes.Element) if name in node["classes"]]
