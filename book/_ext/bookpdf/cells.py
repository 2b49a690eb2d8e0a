"""What is printed of a code cell."""

import ast

from docutils import nodes

from .markup import of_class, replace
from .outputs import from_html

UNPRINTED = {"tag_hidden", "tag_guard", "tag_check"}
OTHER_FORMS = ["image/png", "image/jpeg", "text/latex", "text/markdown", "text/plain"]


def prepare(page, folder):
    """Leave only what a reader of paper needs. Figures are written to the folder."""
    for cell in of_class(page, "cell"):
        tags = set(cell["classes"])
        is_solution = "tag_solution" in tags
        if tags & UNPRINTED or ("tag_hide-cell" in tags and not is_solution):
            cell.parent.remove(cell)
            continue
        for source in of_class(cell, "cell_input"):
            block = source.next_node(nodes.literal_block)
            cell["answers_a_stub"] = ".verify(" in block.astext()
            code = without_checks(block.astext()) if is_solution else block.astext()
            if "tag_hide-input" in tags or not code:
                cell.remove(source)
            else:
                block.rawsource, block[:] = code, [nodes.Text(code)]
        for bundle in list(cell.findall(is_bundle)):
            replace(bundle, printed_form(bundle, folder))
        cell["classes"] = ["tag_solution"] if is_solution else []


def without_checks(code):
    """Return a solution's code without its heading, its guards and calls of verify."""
    lines = dict(enumerate(code.splitlines(), start=1))
    for statement in filter(is_check, ast.walk(ast.parse(code))):
        for number in range(statement.lineno, statement.end_lineno + 1):
            lines.pop(number, None)
    rest = "\n".join(line for line in lines.values() if line != "# Solution").strip()
    try:
        return rest if ast.parse(rest).body else ""
    except SyntaxError:  # a guard was the whole of a loop
        return code


def is_check(statement):
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(attr="verify"))):
            return True
        case ast.With([ast.withitem(ast.Call(ast.Attribute(attr="guard")))]):
            return True
    return False


def is_bundle(node):
    return isinstance(node, nodes.container) and node.get("nb_element") == "mime_bundle"


def printed_form(bundle, folder):
    """Choose one of the forms in which a cell gave an output."""
    forms = {form["mime_type"]: form for form in bundle.children}
    if "text/html" in forms:
        return from_html(forms["text/html"].astext(), folder)
    for name in OTHER_FORMS:
        if name in forms:
            return forms[name].children
    return []
