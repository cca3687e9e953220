"""Divides text into prose and the parts of Markdown that are not passages.

This is looser than CommonMark on purpose: the same file may be plain text, where indenting does not make code.
"""

import re
from dataclasses import dataclass
from typing import Literal

from .prose import ends_sentence

HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+\S")
UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
RULE = re.compile(r" {0,3}([-*_=])(?:[ \t]*+\1){2,}+\s*")
FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)[^`]*")

Kind = Literal["prose", "heading", "code", "rule"]


@dataclass
class Block:
    kind: Kind  # tables and front matter count as code
    lines: list[str]
    spaced: bool  # after a blank line
    level: int = 0  # of a heading

    @property
    def raw(self) -> list[str]:
        return [""] * self.spaced + self.lines


def raw_lines(blocks: list[Block]) -> list[str]:
    return [line for block in blocks for line in block.raw]


def find_blocks(lines: list[str]) -> list[Block]:
    blocks: list[Block] = []
    stripped = [line.strip() for line in lines]
    last = {line: number for number, line in enumerate(stripped)}
    number, spaced = 0, False
    while number < len(lines):
        line, start = lines[number], number
        number += 1
        if not line.strip():
            spaced = bool(blocks)
            continue
        above = blocks[-1] if blocks and not spaced and blocks[-1].kind == "prose" else None
        fence = match[1] if (match := FENCE.fullmatch(line)) else None
        if not blocks and stripped[start] == "---" and re.match(r"[\w-]+:", "".join(lines[number : number + 1])):
            fence = "---"
        if fence and last.get(fence, 0) > start:
            number = stripped.index(fence, number) + 1
            blocks.append(Block("code", lines[start:number], spaced))
        elif heading := HEADING.match(line):
            blocks.append(Block("heading", [line], spaced, len(heading[1])))
        elif above and len(above.lines) == 1 and UNDERLINE.fullmatch(line) and not ends_sentence(above.lines[0]):
            blocks[-1] = Block("heading", [*above.lines, line], above.spaced, 1 if "=" in line else 2)
        elif RULE.fullmatch(line):
            blocks.append(Block("rule", [line], spaced))
        elif above:
            above.lines.append(line)
        else:
            blocks.append(Block("prose", [line], spaced))
        spaced = False
    for block in blocks:
        if len(block.lines) > 1 and all(line.lstrip().startswith("|") for line in block.lines):
            block.kind = "code"
    return blocks


def count_title(blocks: list[Block]) -> int:
    """How many blocks stay on top: those before any prose, up to a heading that has a peer further down."""
    for number, block in enumerate(blocks):
        if block.kind == "prose" or (block.level and any(0 < b.level <= block.level for b in blocks[number + 1 :])):
            return number
    return len(blocks)
