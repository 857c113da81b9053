"""A calculation as a tree over printed figures, with its program and its formula."""

from dataclasses import dataclass

from finreason.rules.programs.language import Program, Step, operand_literal

SYMBOLS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "exp": "^", "greater": ">"}

_PRECEDENCE = {"greater": 0, "add": 1, "subtract": 1, "multiply": 2, "divide": 2, "exp": 3}


@dataclass(frozen=True)
class Leaf:
    text: str


@dataclass(frozen=True)
class Operation:
    operator: str
    left: "Node"
    right: "Node"


Node = Leaf | Operation


def to_program(root: Node) -> Program:
    steps: list[Step] = []

    def write(node: Node) -> str:
        if isinstance(node, Leaf):
            return node.text
        step = Step(node.operator, write(node.left), write(node.right))
        if step not in steps:
            steps.append(step)
        return f"#{steps.index(step)}"

    write(Operation("multiply", root, Leaf("const_1")) if isinstance(root, Leaf) else root)
    return tuple(steps)


def formula(node: Node, outer: float = -1) -> str:
    """As an analyst would write it: `(153.7 - 139.9) / 139.9`."""
    if isinstance(node, Leaf):
        literal = operand_literal(node.text)
        return f"({literal})" if literal.startswith("-") and outer >= 0 else literal
    level = _PRECEDENCE[node.operator]
    left, right = formula(node.left, level), formula(node.right, level + 0.5)
    text = f"{left} {SYMBOLS[node.operator]} {right}"
    return f"({text})" if level < outer else text
