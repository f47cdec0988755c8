"""The cell in which a learner answers, made from the cell that holds the solution."""

import ast

from nbformat import from_dict
from nbgrader.preprocessors import ClearSolutions

from ascertain.course.notebooks import code
from ascertain.course.sources import checked_names, is_check

_STUB = "...  # YOUR ANSWER"


def blank_cell(source: str) -> str:
    """Strip an answer cell with nbgrader, leaving ``...`` for each thing that it checks."""
    stripper = ClearSolutions(code_stub={"python": _STUB}, enforce_metadata=False)
    try:
        stripped = stripper.preprocess_cell(from_dict(code(source)), {"language": "python"}, 0)[
            0
        ].source
        statements = ast.parse(stripped).body
    except (RuntimeError, SyntaxError) as error:
        raise ValueError(f"The solution markers do not pair up ({error}) in:\n{source}") from None
    names = checked_names(stripped)
    commented = "#" in stripped.replace(_STUB, "")
    only_names = names and all(map(str.isidentifier, names))
    if commented or not only_names or not all(map(_is_empty, statements)):
        raise ValueError(
            "This cell would give its answer away. Put all but check(id, name) and a function's "
            f"first line between ### BEGIN SOLUTION and ### END SOLUTION:\n{source}"
        )
    functions = {each.name for each in statements if isinstance(each, ast.FunctionDef)}
    blanks = [f"{name} = {_STUB}" for name in names if name not in functions]
    lines = [line for line in stripped.splitlines() if line != _STUB]
    return "\n".join([*blanks, *(line.replace(_STUB, f"return {_STUB}") for line in lines)])


def _is_empty(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef):
        return all(map(_is_empty, statement.body))
    return is_check(statement) or ast.unparse(statement) == "..."
