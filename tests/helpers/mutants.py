"""Every version of a function that is one small mechanical change away from it."""

import ast
import copy
from itertools import product

FAMILIES = [
    [ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow],
    [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq],
    [ast.And, ast.Or],
    [ast.BitAnd, ast.BitOr],
]
ATTRIBUTES = [
    {"min", "max", "sum", "mean", "argmin", "argmax"},
    {"cdf", "pdf", "ppf", "sf"},
    {"log", "log10", "exp", "sqrt"},
]
SLICES = [":", "1:", ":-1", "2:", "::-1"]


def expression(text):
    return ast.parse(text, mode="eval").body


def changed(node, **fields):
    return type(node)(**vars(node) | fields)


def others(operator):
    kind = type(operator)
    return [other() for each in FAMILIES if kind in each for other in each if other is not kind]


def replacements(node, names):
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            yield from (changed(node, op=op) for op in others(node.op))
        case ast.Compare(ops=[op]):
            yield from (changed(node, ops=[other]) for other in others(op))
        case ast.Constant(value=int() | float() as number):
            yield from (ast.Constant(x) for x in {number + 1, number - 1, 0} - {number})
        case ast.Name(id=name, ctx=ast.Load()) if name in names:
            yield from (expression(other) for other in sorted(names - {name}))
        case ast.Attribute(attr=name):
            alike = (x for each in ATTRIBUTES if name in each for x in sorted(each - {name}))
            yield from (changed(node, attr=other) for other in alike)
        case ast.Slice():
            yield from (expression(f"x[{text}]").slice for text in SLICES)
        case ast.UnaryOp():
            yield node.operand
        case ast.If() | ast.IfExp():
            yield from (changed(node, test=ast.Constant(x)) for x in (True, False))
            yield changed(node, test=ast.UnaryOp(ast.Not(), node.test))
        case ast.For():
            whole = ast.unparse(node.iter)
            yield from (changed(node, iter=expression(f"[*{whole}][{x}]")) for x in SLICES[1:3])
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right, changed(node, left=node.right, right=node.left))
    if isinstance(node, ast.Assign | ast.AugAssign):
        yield ast.Pass()


def mutants_of(source):
    """Return the text of each mutant of the function that opens this source."""
    function = ast.parse(source).body[0]
    nodes = list(ast.walk(function))
    names = {x.arg for x in nodes if isinstance(x, ast.arg)}
    names |= {x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)}
    texts = set()
    for node in nodes:
        # A slip is made in one place, or wherever the same words are written.
        alike = [x for x in nodes if type(x) is type(node) and ast.dump(x) == ast.dump(node)]
        for other, places in product(replacements(node, names), [[node], alike][: len(alike)]):
            # To deepcopy, its memo says that these nodes have been copied already.
            mutant = copy.deepcopy(function, dict.fromkeys(map(id, places), other))
            texts.add(ast.unparse(ast.fix_missing_locations(mutant)))
    return sorted(texts - {ast.unparse(function)})
