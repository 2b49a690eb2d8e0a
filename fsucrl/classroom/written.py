"""Finding a student's written answers among the cells of her notebook."""

import contextlib
import copy
import re
from dataclasses import dataclass
from pathlib import Path

from .book import Json
from .handout import make_plain, read_with_appendices
from .orders import tidy
from .tasks import Written, find_tasks

ELSEWHERE = "elsewhere"  # stands for an exercise's number, where her text belongs to none

_HEADING = re.compile(
    r"[#>*_\s]*(?:(?:your |my )?answer (?:to |for )?)?(?:exercise|ex\.?) *(\w+(?:\.\d+)?)"
    r"(?:,? *(?:part *)?\(([a-z])\)|([a-z])\b)?",
    re.I,
)
_PROMPT = re.compile(r"\*\*Your answer[^*\n]*\*\*\s*(Write it here\.)?")


@dataclass
class Questions:
    """A chapter's written exercises, and the cells by which a place in it is known."""

    tasks: dict[str, Written]  # by number, with the text of the handout
    number_by_source: dict[str, str]  # for each given cell; empty outside a written exercise
    number_by_id: dict[str, str]

    def answers(self, notebook: Json) -> dict[str, list[Json]]:
        """Return the cells that she added or changed, by the exercise that they come under."""
        found: dict[str, list[Json]] = {}
        number = ""
        for cell in notebook["cells"] if self.tasks else []:
            source = tidy(cell["source"])
            place = self.number_by_id.get(str(cell.get("id")))
            if (given := _without_links(source)) in self.number_by_source:
                is_shared = _PROMPT.fullmatch(source) and not _HEADING.match(source)
                number = number if is_shared else self.number_by_source[given]
                continue
            is_text = cell.get("cell_type") != "code"
            named = self._named_number(source) if is_text else None
            number = named or (number if place is None else place)
            source = self._her_words(source, number) if is_text else source
            if source and (number or (is_text and place is None)):
                found.setdefault(number or ELSEWHERE, []).append({**cell, "source": source})
        return found

    def _her_words(self, source: str, number: str) -> str:
        """Leave out the prompt, and the statement if she has typed under it."""
        for given in self.tasks[number].cells[:-1] if number else []:
            source = source.removeprefix(tidy(given["source"]))
        return _PROMPT.sub("", source).strip()

    def _named_number(self, source: str) -> str | None:
        """Return the written exercise that a cell names at its start, if it does."""
        heading = _HEADING.match(source)
        if not heading:
            return None
        part = heading[2] or heading[3]
        number = heading[1].upper() + (f" ({part.lower()})" if part else "")
        candidates = [one for one in self.tasks if one == number or one.startswith(f"{number} ")]
        return candidates[0] if len(candidates) == 1 else None


def read_questions(book: Path) -> dict[str, Questions]:
    """Return the written exercises of each notebook that has some."""
    notebooks = read_with_appendices(book)
    written = {name: find_tasks(name, notebook).written for name, notebook in notebooks.items()}
    if not any(written.values()):
        return {}
    originals = copy.deepcopy(notebooks)  # she may have worked in the book's own notebook
    with contextlib.suppress(ValueError):  # a book that has no handouts can still be marked
        make_plain(notebooks, book)
    questions = {}
    for name, tasks in written.items():
        numbers = {id(cell): task.number for task in tasks for cell in task.cells}
        found = Questions({task.number: task for task in tasks}, {}, {})
        for plain, original in zip(notebooks[name]["cells"], originals[name]["cells"], strict=True):
            number = numbers.get(id(plain), "")
            for cell in plain, original:
                found.number_by_source[_without_links(tidy(cell["source"]))] = number
            if "id" in plain:
                found.number_by_id[plain["id"]] = number
        questions[name] = found
    return questions


def _without_links(source: str) -> str:
    """Leave only the words of each link, since its target depends on the kind of copy."""
    return re.sub(r"\]\([^()\s]*\)|[\[\]]", "", source)
