"""The manual is true: its tutorials run as printed, its scenarios and commands are valid, and its links resolve.

THRONG_BIN names the binary. A tutorial is run from its Markdown, where a fenced block is one of these:

    console   commands after `$ `, each with what it prints. An `error:` there means the exit status 2, and else 0
    diff      a change to the file that the paragraph above it names
    toml      text for the end of the file that the paragraph above it names
"""

import ast
import functools
import operator
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import tomllib
import unittest
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "python/README.md", *sorted((ROOT / "docs").rglob("*.md"))]

# Another device rounds differently, which changes each person's path. So of what `throng run` prints, a time may be
# off by this many seconds, and any other number by this share. All else that the tutorial quotes must be exact.
TIME_TOLERANCE_S = 10.0
TOLERANCE = 0.15
# The tutorial says that it leaves out the lines that name the device and show progress.
UNQUOTED = re.compile(
    r"\S+: \d+ people on \d+ m2, model \S+, (\d+ runs )?on |\d+ of \d+ runs finished|[\d.]+ s simulated"
)
# These are not compared, since rounding alone moves them by more than that.
UNSTABLE = re.compile(
    r"""(?<=after\ )[\d.]+(?=\ s;\ start)  # the wall time
    | (?<=too\ few\ seeds:\ take\ )\d+     # goes with the square of a scatter that few runs tell only roughly
    | [\d.]+(?=\ at\ the\ peak)            # a flow over a few people
    | (?<=\ s\ at\ \()[\d., ]+             # the worst cell of a jam, whose exit is compared
    """,
    re.VERBOSE,
)
NUMBER = r"\d+(?:\.\d+)?"

# Where a fragment of TOML may stand: at the top of a scenario, in a crowd, or in a city.
SETTINGS = ["{}", "[[crowds]]\n{}", "{}\n[city]\npeople = 1\n"]
# A key that no table has. Where `check` does not report it, `check` has not read that table.
CANARY = "canary"


@dataclass
class Block:
    """A fenced block, or with no language an indented one."""

    place: str
    language: str
    text: str
    paragraph_above: str


@dataclass
class Page:
    blocks: list[Block]
    # The page with the lines of its blocks left empty.
    prose: str


@functools.cache
def read(path):
    text = path.read_text(encoding="utf-8")
    blocks = []

    def take(found):
        line = text.count("\n", 0, found.start()) + 1
        above = text[: found.start()].rstrip().rpartition("\n\n")[2]
        blocks.append(Block(place(path, line), found["language"] or "", found["fenced"] or found[0], above))
        return "\n" * found[0].count("\n")

    prose = re.sub(r"^```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^```$|(?<=\n\n)(?: {4}.*\n)+", take, text, flags=re.M)
    assert "```" not in prose and "~~~" not in prose, f"{path} has a fence that is indented, of tildes or left open"
    return Page(blocks, prose)


def place(path, line):
    return f"{path.relative_to(ROOT).as_posix()}:{line}"


def matches_in_prose(pattern, path):
    prose = read(path).prose
    for found in re.finditer(pattern, prose):
        yield place(path, prose.count("\n", 0, found.start()) + 1), found[1]


def throng(*arguments, folder=None):
    """Returns the exit status, and both streams as a terminal would show them."""
    done = subprocess.run(
        [Path(os.environ["THRONG_BIN"]).resolve(), *arguments],
        cwd=folder,
        env={**os.environ, "NODEVICE_SELECT": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    return done.returncode, done.stdout


def evaluate(node):
    if isinstance(node, ast.Constant):
        return node.value
    operators = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
    return operators[type(node.op)](evaluate(node.left), evaluate(node.right))


class Tutorial(unittest.TestCase):
    maxDiff = None
    page, start = ROOT / "docs/tutorial.md", "plan.dxf"

    def test_its_steps_give_what_it_prints_and_shows(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copy(ROOT / "docs/tutorial" / self.start, self.folder)
        steps = {"console": self.type_commands, "diff": self.change_file, "toml": self.add_to_file}
        for block in read(self.page).blocks:
            self.assertIn(block.language, steps, f"{block.place} is no step that this test can take")
            steps[block.language](block)

        written = {path.name for path in self.folder.rglob("*")}
        pictures = list(matches_in_prose(r"!\[[^]]*\]\(tutorial/([^)]+)\)", self.page))
        named = list(matches_in_prose(r"`([\w./-]+\.(?:png|html|csv|json|toml))`", self.page))
        self.assertTrue(pictures and named)
        for where, name in pictures + named:
            self.assertTrue(name in written or (self.folder / name).exists(), f"{where}: no step writes {name}")

    def type_commands(self, block):
        before, *commands = re.split(r"^\$ ", block.text, flags=re.M)
        self.assertTrue(commands and not before, f"{block.place} does not start with a command")
        for command, _, quoted in (text.partition("\n") for text in commands):
            program, *arguments = shlex.split(command)
            if program == "cat":
                self.assertEqual((self.folder / arguments[0]).read_text(encoding="utf-8"), quoted, block.place)
                continue
            self.assertEqual(program, "throng", block.place)
            status, printed = throng(*arguments, folder=self.folder)
            context = f"{block.place}: `{command}` printed\n{printed}"
            self.assertEqual(status, 2 if re.search("^error:", quoted, re.M) else 0, context)
            printed = "".join(line for line in printed.splitlines(keepends=True) if not UNQUOTED.match(line))
            if arguments[0] == "run":
                self.assert_near(UNSTABLE.sub("N", quoted), UNSTABLE.sub("N", printed), context)
            else:
                self.assertEqual(quoted, printed, context)

    def assert_near(self, quoted, printed, context):
        self.assertEqual(re.sub(NUMBER, "N", quoted), re.sub(NUMBER, "N", printed), context)
        # The ends of an interval of times have no unit after them.
        figure = rf"({NUMBER})(?=( s\b| to {NUMBER}\)|\), 95th)?)"
        for (old, is_time), new in zip(re.findall(figure, quoted), re.findall(NUMBER, printed), strict=True):
            allowed = TIME_TOLERANCE_S if is_time else TOLERANCE * float(old)
            self.assertAlmostEqual(float(old), float(new), delta=allowed, msg=context)

    def file_for(self, block):
        names = re.findall(r"`([\w-]+\.toml)`", block.paragraph_above)
        self.assertEqual(len(names), 1, f"{block.place}: the paragraph above must name one file")
        return self.folder / names[0]

    def change_file(self, block):
        path, lines = self.file_for(block), block.text.splitlines()
        old, new = ("".join(f"{line[1:]}\n" for line in lines if line[:1] != other) for other in "+-")
        text = path.read_text(encoding="utf-8")
        self.assertEqual(text.count(old), 1, f"{block.place} does not fit\n{text}")
        path.write_text(text.replace(old, new), encoding="utf-8")

    def add_to_file(self, block):
        with self.file_for(block).open("a", encoding="utf-8") as file:
            file.write(f"\n{block.text}")

    def test_its_sums_are_right(self):
        sums = list(matches_in_prose(rf"({NUMBER}(?: [-+x/] \(?{NUMBER}\)?)+ = {NUMBER})", self.page))
        self.assertTrue(sums)
        for where, text in sums:
            terms, result = text.split(" = ")
            value = evaluate(ast.parse(terms.replace("x", "*"), mode="eval").body)
            self.assertEqual(f"{value:.{len(result.partition('.')[2])}f}", result, f"{where}: {text}")

    def test_the_simulated_figures_beside_those_sums_are_the_printed_ones(self):
        printed = re.findall(NUMBER, "".join(block.text for block in read(self.page).blocks))
        figures = list(matches_in_prose(rf"= {NUMBER} \| (.*) \|\n", self.page))
        self.assertTrue(figures)
        for where, figure in figures:
            self.assertTrue(figure in printed, f"{where}: no command prints {figure}")


class TutorialForIfc(Tutorial):
    page, start = ROOT / "docs/tutorial-ifc.md", "office.ifc"


class Scenarios(unittest.TestCase):
    def test_whole_ones_pass_check_and_fragments_have_no_unknown_key(self):
        whole = []
        for page in PAGES:
            for block in read(page).blocks:
                with self.subTest(block.place):
                    # A scenario in a block with a mistyped language would go unchecked.
                    self.assertIn(block.language, ["", "console", "diff", "python", "rust", "sql", "toml", "wgsl"])
                    if block.language == "toml":
                        keys = tomllib.loads(block.text).keys()
                        whole.append("city" in keys or {"floors", "crowds"} <= keys)
                        (self.check_whole if whole[-1] else self.check_fragment)(block.text, page)
        self.assertEqual(set(whole), {True, False})

    def check(self, text, page):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "scenario.toml").write_text(text, encoding="utf-8")
            # A model's file is the WGSL that the same page prints.
            for name in re.findall(r'"([\w-]+\.wgsl)"', text):
                [source] = [block.text for block in read(page).blocks if block.language == "wgsl"]
                Path(folder, name).write_text(source, encoding="utf-8")
            return throng("check", "scenario.toml", folder=folder)

    def check_whole(self, text, page):
        status, printed = self.check(text, page)
        self.assertEqual(status, 0, printed)

    def check_fragment(self, text, page):
        marked, tables = re.subn(r"^\[.*\n", rf"\g<0>{CANARY} = 1\n", text, flags=re.M)
        attempts = []
        for setting in SETTINGS:
            status, printed = self.check(setting.format(f"{CANARY} = 1\n{marked}"), page)
            unknown = [path.rpartition(".")[2] for path in re.findall(r"unknown key `([^`]*)`", printed)]
            if status == 2 and unknown == [CANARY] * (tables + 1):
                return
            attempts.append(printed)
        self.fail(f"it should have one unknown key, `{CANARY}`, in each table and no other:\n" + "\n".join(attempts))


class Commands(unittest.TestCase):
    def test_they_use_only_the_subcommands_and_flags_that_help_lists(self):
        listed = re.findall(r"^  ([a-z]+)  ", self.help_of(), re.M)
        lines = [line for page in PAGES for line in self.command_lines(page)]
        self.assertTrue(lines)
        for where, line in lines:
            with self.subTest(where, line=line):
                words = line.split()
                subcommand = [] if words[0].startswith("-") else words[:1]
                self.assertLessEqual(set(subcommand), set(listed))
                options = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", self.help_of(*subcommand), re.M)
                flags = re.findall(r"(?<![^\s\[|])--?[a-zA-Z][\w-]*", line)
                self.assertLessEqual(set(flags), {flag for option in options for flag in option})
                if subcommand == ["new"] and words[1:] and not words[1].isupper():
                    self.assertRegex(self.help_of("new"), rf"possible values:.* {re.escape(words[1])}[],]")

    @staticmethod
    @functools.cache
    def help_of(*subcommand):
        status, printed = throng(*subcommand, "--help")
        assert status == 0, printed
        return printed

    @staticmethod
    def command_lines(page):
        """What follows `throng` in each command of a shell's block, or of code within a sentence."""
        texts = list(matches_in_prose(r"`([^`]+)`", page))
        texts = [(where, text.replace("\n", " ")) for where, text in texts]
        for block in read(page).blocks:
            if block.language in ["", "console"]:
                # A command goes on after a backslash, and a synopsis in lines that start with a bracket.
                texts.append((block.place, re.sub(r"\\\n|\n +(?=\[)", " ", block.text)))
        for where, text in texts:
            # After a flag, as in `cargo test --test throng`, the word is that flag's value.
            for line in re.findall(r"(?<![\w/.-])(?<!--test )(?<!--package )throng +([^\s#`][^\n#`]*)", text):
                yield where, line


class Links(unittest.TestCase):
    def test_relative_ones_lead_to_a_file_and_a_heading(self):
        pages = [*PAGES, ROOT / "CHANGELOG.md"]
        links = [(page, *link) for page in pages for link in matches_in_prose(r"\]\(([^)]*)\)", page)]
        links += [(page, *link) for page in pages for link in matches_in_prose(r"(?m)^\[[^]]+\]: +(\S+)", page)]
        self.assertTrue(links)
        for page, where, link in links:
            if not re.match(r"https?:|mailto:", link):
                with self.subTest(where, link=link):
                    name, _, anchor = unquote(link).partition("#")
                    target = (page.parent / name).resolve() if name else page
                    self.assertTrue(target.exists() and target.is_relative_to(ROOT), "there is no such file")
                    if anchor:
                        self.assertIn(anchor, self.anchors(target))

    @staticmethod
    def anchors(page):
        """As GitHub makes them."""
        anchors = []
        for heading in re.findall(r"^#+ (.*)", read(page).prose, re.M):
            words = re.sub(r"\]\([^)]*\)", "", heading).lower()
            anchor = first = re.sub(r"[^\w -]", "", words).replace(" ", "-")
            repeats = 0
            while anchor in anchors:
                repeats += 1
                anchor = f"{first}-{repeats}"
            anchors.append(anchor)
        return anchors


if __name__ == "__main__":
    unittest.main()
