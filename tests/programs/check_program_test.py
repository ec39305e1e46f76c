"""Shows that each check of the harness can fail."""

import os
import tempfile
import unittest
from pathlib import Path

from check_program import Mismatch, compare_engines, mismatches, same_output

LOOP = "real a(64)\ndo i = 1, 64\na(i) = i\nend do\nprint *, a(64)\nend\n"

# Added in order, each 1 is lost beside the first element; in eight clusters, most are kept.
REORDERED = "real a(8000)\na = 1\na(1) = 1e8\nprint *, sum(a)\nend\n"


def objections(text: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "case.f95")
        source.write_text(text)
        return "\n".join(mismatches(source, Path(os.environ["SF95C"]), os.environ["GFORTRAN"]))


class Harness(unittest.TestCase):
    def test_a_tolerance_excuses_only_near_reals(self) -> None:
        self.assertTrue(same_output("x  1.00001E+02\n", "x 100.0\n", 1e-4))
        self.assertFalse(same_output("x 100.1\n", "x 100.0\n", 1e-4))
        self.assertFalse(same_output("100001\n", "100000\n", 1e-4))
        self.assertFalse(same_output("1.0\n", "1.0 2.0\n", 1e-4))
        self.assertFalse(same_output("1.0 \n", "1.0\n", 0))

    def test_engines_may_differ_only_in_simulation_and_options(self) -> None:
        compare_engines({"cycles": 5, "simulation": 1}, {"cycles": 5, "simulation": 2})
        with self.assertRaises(Mismatch):
            compare_engines({"words": {"srf": 5}}, {"words": {"srf": 6}})

    def test_other_output_is_caught_unless_tolerated(self) -> None:
        self.assertIn("the output differs", objections(REORDERED))
        self.assertEqual("", objections("! tolerance: 1e-3\n" + REORDERED))

    def test_unmet_directives_are_caught(self) -> None:
        directives = "! expect: words.memory < 64\n! remark: a(i) = i\n! flags: --max-cycles 9\n"
        found = objections(directives + LOOP)
        self.assertIn("expected words.memory < 64", found)
        self.assertIn("no remark says", found)
        self.assertIn("--max-cycles 9: exit status 3", found)
        self.assertIn("no remark on line 2", objections(LOOP.replace("1, 64", "1, 64 ! becomes: a scan")))
        self.assertIn("should fail", objections("! fails: bounds\n" + LOOP))


if __name__ == "__main__":
    unittest.main()
