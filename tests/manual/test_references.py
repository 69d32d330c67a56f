"""What the pages point to exists: other pages, their headings, and the options of commands."""
import re
import subprocess
import unittest
from functools import cache

from harness import TWINQ
from pages import INDEX, PAGES, README, REFERENCE, code, prose

OPTION = r"(?<![\w=-])--[a-z][a-z0-9-]*"


def links(page):
    """Each relative link, as the file and the anchor."""
    for target in re.findall(r"\]\(([^)\s:]+)\)", re.sub(r"`[^`]+`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@cache
def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def help_of(*command):
    return subprocess.run([TWINQ, *command, "--help"], capture_output=True, text=True,
                          check=True).stdout


def options_by_command():
    commands = re.findall(r"^  ([a-z-]+) ", help_of(), re.M)
    return {command: set(re.findall(OPTION, "".join(
        re.findall(r"^ {2,6}-.*?(?:  |$)", help_of(command), re.M)))) for command in commands}


def commands_shown(page):
    """Each command with the rest of its line, which may be continued, less quoted words."""
    for text in code(page):
        text = re.sub(r"\\\n|\n +(?=\[)|'[^'\n]*'|\[[^]\n]*\|", " ", text)
        yield from re.findall(r"\btwinq ([a-z][a-z-]*)([^\n|;#]*)", text)


class ReferencesTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.options = options_by_command()

    def test_links_lead_somewhere(self):
        self.assertEqual([f"{page.name}: {path.name}#{anchor}"
                          for page in PAGES for path, anchor in links(page)
                          if not path.exists() or anchor and anchor not in anchors(path)], [])

    def test_the_index_has_every_page(self):
        self.assertEqual(set(PAGES) - {path for path, _ in links(INDEX)}, {README, INDEX})

    def test_every_option_shown_exists(self):
        shown = {(page.name, command, option)
                 for page in PAGES for command, rest in commands_shown(page)
                 for option in re.findall(OPTION, rest) if command in self.options}
        self.assertIn(("plan.md", "plan", "--target"), shown)
        self.assertEqual(sorted(each for each in shown if each[2] not in self.options[each[1]]), [])

    def test_every_option_is_described(self):
        """Many options set the key of the same name, and are described as that."""
        words = {word.replace("_", "-") for page in REFERENCE for text in code(page)
                 for word in re.findall(r"\w[\w-]*", text)}
        self.assertEqual({f"{command} {option}" for command, options in self.options.items()
                          for option in options if option[2:] not in words}, set())
