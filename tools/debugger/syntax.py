"""The expression language: a little of Python's syntax, and gdb's `%7`, `$v8`, `::x`, `*p`, `&x[3]`, `p@8` and `&&`."""

import ast
import keyword
import re
import warnings

from attrs import frozen

LONGEST_EXPRESSION = 400  # Also bounds the depth of the tree.

# Python's parser takes these letters for parts of a name, and no kernel would begin one with them.
_SIGILS = {"%": "\u01c2", "$": "\u01c1", "::": "\u01c3"}
_NO_KEYWORD = "\u01c0"
_C_OPERATORS = {"->": ".", "&&": " and ", "||": " or ", "!": " not "}
_OPERATOR_WORDS = ("and", "or", "not")
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\w+#\d+|\w+@\d+(?=\[)|\w+|->|&&|\|\||!=|::|\*\*|\s+|.""", re.DOTALL)


@frozen
class Expression:
    text: str
    tree: ast.expr

    @classmethod
    def parse(cls, text: str) -> "Expression":
        text = text.strip()
        if not text:
            raise ValueError("an expression is missing")
        if len(text) > LONGEST_EXPRESSION:
            raise ValueError(f"an expression may have at most {LONGEST_EXPRESSION} characters")
        try:
            with warnings.catch_warnings(action="ignore"):
                return cls(text, ast.parse(_as_python(text), mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            hint = "; write == to compare, since a recorded run cannot be changed" * bool(
                re.search(r"\w *= *[^=]", text)
            )
            raise ValueError(f"cannot read `{text}` as an expression{hint}") from None

    def names(self) -> set[str]:
        functions = {node.func for node in ast.walk(self.tree) if isinstance(node, ast.Call)}
        return {written(node) for node in ast.walk(self.tree) if isinstance(node, ast.Name) and node not in functions}


def as_name(key: str) -> str:
    """`mask mode` is written `mask_mode`, and `queue[0]` is `queue_0`."""
    return key if key.isidentifier() else re.sub(r"\W+", "_", key).strip("_")


def written(node: ast.expr) -> str:
    """A part of an expression, as the user would write it."""
    text = node.id if isinstance(node, ast.Name) else re.sub(r"\+(?! )(?<!\de\+)", "*", ast.unparse(node))
    for sigil, letter in _SIGILS.items():
        text = text.replace(letter, sigil)
    return text.replace("await ", "&").replace(_NO_KEYWORD, "")


def _as_python(text: str) -> str:
    pieces: list[str] = []
    previous, after_operand = "", False
    for token in _TOKEN.findall(text):
        if token.isspace():
            pieces.append(" ")
            continue
        token = token.lower() if token.lower() in _OPERATOR_WORDS else token
        is_word = token not in _OPERATOR_WORDS and (token[-1].isalnum() or token[-1] == "_")
        if token in _SIGILS and not after_operand and not (token == "::" and previous in ("[", ",")):
            pieces.append(_SIGILS[token])
        elif token == "+" and not after_operand:
            pieces.append(" ")
        elif token == "*" and not after_operand:
            pieces.append("+")  # Python has no dereference, and nobody needs its unary plus.
        elif token == "&" and not after_operand:
            pieces.append("await ")  # It binds as C's & does.
        elif is_word and re.fullmatch(r"\w+[#@]\d+", token):
            pieces.append(as_name(token))  # As the trace names a queue's buffers.
        elif token == "#":
            raise SyntaxError  # Python would take the rest for a comment.
        elif is_word and keyword.iskeyword(token) and token not in ("True", "False", "None"):
            pieces.append(_NO_KEYWORD + token)  # C code may well have a variable called `in`.
        else:
            pieces.append(_C_OPERATORS.get(token, token))
        previous, after_operand = token, is_word or token[-1] in ")]'\""
    return "".join(pieces).strip()
